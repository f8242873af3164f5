import itertools
import shutil
import subprocess
import sys
import threading
import types

import pytest
from conftest import ROOT, ttt_run

import ttt

CELL = """
class Scale:
    by = {scale}

def helper(n):
    return n * Scale.by + offset {tweak}

def task(n):
    open(log, "a").write(f"{{n}} ")
    if n == 3 and __import__("os").path.exists(log + ".stop"):
        raise KeyboardInterrupt
    return {{"value": helper(n)}}
"""


def test_a_thorough_sweep_resumes_but_not_across_a_change(tmp_path):
    run, log = ttt.Run(out=str(tmp_path), thorough=True), tmp_path / "log"

    def sweep(offset=0, scale=1, tweak="", ns=(1, 2, 3, 4)):
        log.write_text("")
        names = {"__name__": "__main__", "log": str(log), "offset": offset}
        exec(CELL.format(scale=scale, tweak=tweak), names)
        return run.sweep(names["task"], n=ns).value.tolist(), log.read_text().split()

    (tmp_path / "log.stop").touch()
    with pytest.raises(KeyboardInterrupt):
        sweep()
    (tmp_path / "log.stop").unlink()
    assert sweep() == ([1, 2, 3, 4], ["3", "4"])
    assert sweep(ns=(4, 5)) == ([4, 5], ["5"])
    assert sweep(offset=10)[0] == [11, 12, 13, 14]
    assert sweep(scale=2)[0] == [2, 4, 6, 8]
    assert sweep(tweak="+ 1")[0] == [2, 3, 4, 5]
    for file in (tmp_path / ".cache").iterdir():
        file.write_text("{ damaged")
    assert sweep() == ([1, 2, 3, 4], ["1", "2", "3", "4"])


@pytest.mark.parametrize(
    "source",
    [
        "@__import__('functools').cache\ndef helper(): return {}",
        "class Own:\n    @staticmethod\n    def get(): return {}\nhelper = lambda: Own.get()",
        "class Own:\n    @classmethod\n    def get(cls): return {}\nhelper = lambda: Own.get()",
    ],
)
def test_a_change_inside_a_wrapped_helper_is_a_change(source, tmp_path, monkeypatch):
    run = ttt.Run(out=str(tmp_path), thorough=True)
    for value in (1, 2):
        monkeypatch.setitem(sys.modules, "__main__", notebook := types.ModuleType("__main__"))
        exec(source.format(value) + "\ndef task(n): return {'value': helper()}", vars(notebook))
        assert run.sweep(notebook.task, n=[0]).value[0] == value


SCRIPT = """
import functools, numpy as np, own, ttt
class Scale:
    by = np.array([{by}])
@functools.cache
def halve(n): return n if n < 2 else halve(n // 2)
def task(n):
    print("ran")
    return dict(value=Scale.by[0] * own.VALUE * halve(n))
ttt.Run(out="out", thorough=True).sweep(task, n=[1])
"""


def test_a_new_process_reuses_a_result_only_if_nothing_behind_it_changed(tmp_path, write):
    shutil.copytree(ROOT / "ttt", tmp_path / "ttt", ignore=shutil.ignore_patterns("*.pyc"))
    write("VALUE = 1", "own.py")

    def runs(by=1):
        script = [sys.executable, "-c", SCRIPT.format(by=by)]
        return "ran" in subprocess.check_output(script, cwd=tmp_path, text=True)

    assert runs() and not runs() and runs(by=2)
    write("VALUE = 10", "own.py")
    assert runs()
    with (tmp_path / "ttt/core/game.py").open("a") as deep_in_the_package:
        deep_in_the_package.write("# An edit.")
    assert runs()


def test_what_cannot_be_fingerprinted_is_run_every_time(tmp_path):
    run, lock, calls = (
        ttt.Run(out=str(tmp_path), thorough=True),
        threading.Lock(),
        itertools.count(),
    )
    for expected in (0, 1):
        assert run.sweep(lambda n: {"call": lock and next(calls)}, n=[0]).call[0] == expected


@pytest.fixture
def dask(tmp_path):
    """Starts a scheduler on this machine with so many workers, and gives its address."""
    distributed = pytest.importorskip("distributed", reason="Dask is not installed")
    cluster = distributed.LocalCluster(
        n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    )
    workers = []

    def start(count, prelude=""):
        code = f"import sys; {prelude}\nfrom distributed.cli.dask_worker import main; main()"
        options = [
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
            "--no-nanny",
            "--nthreads",
            "2",
        ]
        for _ in range(count):
            arguments = [sys.executable, "-c", code, cluster.scheduler_address, *options]
            workers.append(subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.DEVNULL))
        if count:
            cluster.wait_for_workers(count, timeout=120)
        return cluster

    yield start
    for worker in workers:
        worker.kill()
        worker.wait()
    cluster.close()


def test_a_cluster_gives_the_same_tables(dask, reports, tmp_path):
    cluster = dask(2)
    options = [
        "--quick",
        "--seed",
        1,
        "--out",
        tmp_path / "out",
        "--scheduler",
        cluster.scheduler_address,
    ]
    done = ttt_run("study", 8, 9, *options)
    assert done.returncode == 0, done.stderr
    assert cluster.scheduler.n_tasks >= 15
    tables = list((tmp_path / "out/data").glob("*.csv"))
    assert len(tables) == 5
    for table in tables:
        assert table.read_bytes() == (reports / "data" / table.name).read_bytes(), table


@pytest.mark.parametrize(
    ("workers", "closed", "cause"),
    [(0, False, "no workers"), (0, True, "No Dask scheduler"), (1, False, "cannot import ttt")],
)
def test_a_cluster_that_cannot_work_is_refused(dask, workers, closed, cause, monkeypatch):
    cluster = dask(workers, "sys.modules['ttt'] = None")
    address = cluster.scheduler_address
    if closed:
        cluster.close()
    monkeypatch.setattr("ttt.study.sweeps._WAIT", 3)
    with pytest.raises(ValueError, match=cause):
        ttt.Run(scheduler=address).sweep(dict, n=[1])
