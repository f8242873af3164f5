import os
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from hypothesis import HealthCheck, settings

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=300,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("TTT_SKIP_NOTHING"):
        report.outcome = "failed"
    return report


def command(*arguments):
    return [sys.executable, "-m", "ttt", *map(str, arguments)]


def ttt_run(*arguments, **options):
    options.setdefault("input", "")
    return subprocess.run(
        command(*arguments), capture_output=True, text=True, timeout=900, **options
    )


def write_notebook(path, *sources, parameters="seed = 0\nquick = False\njobs = 1\nout = None"):
    cells = [
        nbformat.v4.new_markdown_cell("# A trial"),
        nbformat.v4.new_code_cell(parameters, metadata={"tags": ["parameters"]}),
        *map(nbformat.v4.new_code_cell, sources),
    ]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return path


@pytest.fixture
def write(tmp_path):
    def write(content, name="file.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def reports(tmp_path_factory):
    """The whole study with quick budgets, on a seed that is not the shipped one, then moved."""
    home = tmp_path_factory.mktemp("study")
    done = ttt_run("study", "--quick", "--seed", 1, "--jobs", 2, "--out", "made {here}", cwd=home)
    assert done.returncode == 0, done.stderr
    return (home / "made {here}").rename(home / "moved")


@pytest.fixture(autouse=True)
def no_earlier_run(monkeypatch, tmp_path):
    """Players retrained by another test, or into the checkout's reports/, are not at hand."""
    monkeypatch.setattr("ttt._paths._working_in", [tmp_path])
