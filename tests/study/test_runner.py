import os
import re
import shutil
import signal
import subprocess
import sys
import time

import nbformat
import pandas as pd
import psutil
import pytest
from conftest import ROOT, command, snapshot, ttt_run, words, write_notebook

import ttt
from ttt.roster import NAMES as PLAYERS
from ttt.roster import SELF_TAUGHT

NAMES = sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))


def all_meet(tournament):
    names = set(tournament.x)
    return names >= set(ttt.PLAYERS) and len(tournament) == len(names) ** 2


@pytest.fixture
def copy(reports, tmp_path):
    return shutil.copytree(reports, tmp_path / "reports")


@pytest.mark.parametrize("name", NAMES)
def test_every_notebook_runs_cleanly(reports, name):
    cells = [c for c in nbformat.read(reports / f"{name}.ipynb", 4).cells if c.cell_type == "code"]
    assert all(cell.execution_count for cell in cells)
    assert not [out for cell in cells for out in cell.outputs if out.get("name") == "stderr"]
    assert f"ttt study {name} --seed 1 --quick" in words(reports / f"{name}.html")


def test_the_tournament_uses_the_learners_of_its_own_run(reports):
    tournament = pd.read_csv(reports / "data/tournament.csv")
    assert list(tournament) == ["x", "o", "win", "draw", "loss"] and all_meet(tournament)
    rates = tournament.set_index(["x", "o"]).loc["genetic", "random"].tolist()
    assert rates == pytest.approx(ttt.odds(reports / "data/players/genetic.csv", "random"))
    assert rates != pytest.approx(ttt.odds("genetic", "random"))
    front = words(reports / "index.html")
    assert f"{100 * rates[0]:.1f} / {100 * rates[1]:.1f} / 0" in front
    assert "ttt study --seed 1 --quick" in front and "more than one run" not in front


def test_the_tables_do_not_depend_on_jobs(reports, tmp_path):
    done = ttt_run("study", 3, 4, 5, 8, 9, "--quick", "--seed", 1, "--jobs", 1, "--out", tmp_path)
    assert done.returncode == 0, done.stderr
    tables = list(tmp_path.rglob("*.csv"))
    assert len(tables) > 10
    for table in tables:
        assert table.read_bytes() == (reports / table.relative_to(tmp_path)).read_bytes(), table


def test_running_one_notebook_again_keeps_the_rest_and_owns_up(copy):
    (copy / "notes.txt").write_text("mine")
    before = snapshot(copy)
    assert ttt_run("study", "genetic", "--seed", 2, "--out", copy).returncode == 0
    assert snapshot(copy).keys() == before.keys() and (copy / "notes.txt").read_text() == "mine"
    assert "more than one run" in words(copy / "index.html")
    assert "made with an earlier champion and genetic" in words(copy / "05_tournament.html")


def test_learners_that_run_out_of_budget_are_not_called_unbeatable(tmp_path):
    starved = ["-p", "epochs", 2, "-p", "generations", 1]
    done = ttt_run("study", 3, 4, 5, "--quick", "--out", tmp_path, *starved)
    assert done.returncode == 0, done.stderr
    front = words(tmp_path / "index.html")
    assert front.count("Ran out of budget") == 3
    assert (
        f"{2 + sum(ttt.audit(name).unbeatable for name in SELF_TAUGHT)} of these {len(PLAYERS)}"
        in front
    )
    for name in ("03_neural", "04_genetic"):
        assert "ran out of budget" in words(tmp_path / f"{name}.html")
        assert not re.search(r"(neural|genetic|champion): proved", words(tmp_path / f"{name}.html"))


def test_the_readers_files_are_found_from_where_the_command_was_typed(write, tmp_path):
    write("def choose(b):\n    return b.empty_cells[0] if b.to_move == 'O' else None", "bot.py")
    write("raise RuntimeError('shadowed')", "pandas.py")
    write('x,o,moves\nhuman,"=<img src=x>",b2 a3 c1\n', "mine.csv")
    given = ["-p", "player", "bot.py:choose", "-p", "side", "O", "-p", "games", "mine.csv"]
    script = shutil.which("ttt", path=os.path.dirname(sys.executable))
    done = subprocess.run(
        [script, "study", "06", "07", "--out", "out", *given],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "bot.py:choose as O: beatable" in words(tmp_path / "out/06_your_player.html")
    assert "shipped with the project, trained with seed 0" in words(
        tmp_path / "out/06_your_player.html"
    )
    page = (tmp_path / "out/07_recorded_games.html").read_text("utf-8")
    assert "&lt;img src=x&gt;" in page and "<img src=x>" not in page
    assert "'=<img" in (tmp_path / "out/data/graded_moves.csv").read_text()
    assert 'href="08_' not in page


def test_plain_papermill(tmp_path):
    arguments = [
        "notebooks/05_tournament.ipynb",
        tmp_path / "out.ipynb",
        "-p",
        "seed",
        "1",
        "-p",
        "out",
        tmp_path,
    ]
    subprocess.run(
        [sys.executable, "-m", "papermill", *arguments], cwd=ROOT, check=True, capture_output=True
    )
    assert "shipped with the project" in (tmp_path / "out.ipynb").read_text("utf-8")
    assert all_meet(pd.read_csv(tmp_path / "data/tournament.csv"))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-p", "hiden", 3], "hiden"),
        (["01", "-p", "hidden", 3], "hidden"),
        (["-p", "hidden", "3.5"], "whole number"),
        (["-p", "quick", "maybe"], "true or false"),
        (["-p", "mutation", "nan"], "a number"),
        (["--seed", -1], "seed"),
        (["--jobs", 0], "jobs"),
        (["--quick", "--thorough"], "both"),
        (["99"], "01_boards"),
        (["--out", ROOT], "overwrite the project"),
    ],
)
def test_bad_arguments_are_refused_before_anything_runs(arguments, cause, tmp_path):
    done = ttt_run("study", "--out", tmp_path / "out", *arguments)
    assert done.returncode == 2 and cause in done.stderr and " ..." not in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["index.html", "01_boards.ipynb"])
def test_a_file_of_the_users_is_not_replaced(name, write):
    path = write("mine", name)
    done = ttt_run("study", 1, "--out", path.parent)
    assert done.returncode == 2 and name in done.stderr and path.read_text() == "mine"


SPOIL = "import ttt\nttt.Run(out=out).path('tournament.csv').write_text('half made')"


@pytest.mark.parametrize(
    ("source", "says"),
    [
        ("1 / 0", ["trial failed in cell In [4]", "1 / 0", "ZeroDivisionError"]),
        ("import os\nos._exit(1)", ["trial", "kernel died"]),
        ("raise SystemExit(0)", ["trial", "SystemExit"]),
    ],
)
def test_a_failing_cell_changes_nothing(source, says, copy, tmp_path):
    before = snapshot(copy)
    done = ttt_run(
        "study", write_notebook(tmp_path / "trial.ipynb", SPOIL, source, "pass"), "--out", copy
    )
    assert done.returncode == 1 and all(part in done.stderr for part in says), done.stderr
    assert "Traceback" not in done.stderr and snapshot(copy) == before


@pytest.mark.parametrize("kind", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_changes_nothing_and_leaves_no_process(kind, copy, tmp_path):
    wait = f"def wait(n):\n    open({str(tmp_path)!r} + f'/{{n}}.started', 'w')\n    __import__('time').sleep(600)"
    trial = write_notebook(
        tmp_path / "trial.ipynb", SPOIL, wait, "ttt.Run(jobs=2).sweep(wait, n=[0, 1])"
    )
    before = snapshot(copy)
    study = subprocess.Popen(
        command("study", trial, "--out", copy),
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while len(list(tmp_path.glob("*.started"))) < 2:
        assert study.poll() is None
        time.sleep(0.1)
    family = psutil.Process(study.pid).children(recursive=True)
    study.send_signal(kind)
    errors = study.communicate(timeout=120)[1]
    assert study.returncode == 130 and "Traceback" not in errors and snapshot(copy) == before
    assert len(family) >= 3
    assert not [one for one in family if one.is_running() and one.status() != psutil.STATUS_ZOMBIE]
