"""Time ttt against OpenSpiel in one run, on one core, and print a Markdown table.

Every ttt timing starts cold: positions are enumerated and players are built again each time.
OpenSpiel's games and policies are made before its clock starts.
"""

import json
import platform
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.metadata import version

import pyspiel
from open_spiel.python.algorithms.get_all_states import get_all_states
from threadpoolctl import threadpool_limits

import ttt
from ttt.core import graph, solver

Row = tuple[str, str, str, bool]
"""The work, what was measured, the target, and whether it was met."""

_ALONE = """
import json, resource, sys, time, ttt
started = time.perf_counter()
{code}
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
print(json.dumps([time.perf_counter() - started, peak]))
"""


def seconds(work: Callable[[], object]) -> float:
    """The best of five cold runs."""
    times = []
    for _ in range(5):
        graph.graph_of.cache_clear()
        solver._solved.cache_clear()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def alone(code: str) -> tuple[float, float]:
    """Seconds and peak megabytes, in a new process."""
    # Through a shell, since a direct child starts with this process's peak as its own.
    command = ["sh", "-c", '"$@"; true', "-", sys.executable, "-c", _ALONE.format(code=code)]
    taken, peak = json.loads(subprocess.check_output(command))
    return taken, peak


def race(work: str, ours: float, theirs: float, target: int) -> Row:
    """A row that compares two timings."""
    measured = f"**{theirs / ours:.0f}×** ({1000 * ours:,.1f} ms against {1000 * theirs:,.0f} ms)"
    return work, measured, f"{target}×", theirs / ours >= target


def races() -> list[Row]:
    """The work that both libraries can do."""
    game, wide = pyspiel.load_game("tic_tac_toe"), pyspiel.load_game("mnk(m=4,n=3,k=3)")
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in (0, 1)]
    policy = pyspiel.UniformRandomPolicy(game)

    def their_games() -> None:
        for _ in range(100_000):
            pyspiel.evaluate_bots(game.new_initial_state(), bots, 0)

    return [
        race(
            "A million sampled games",
            seconds(lambda: ttt.simulate("random", "random", 10**6)),
            10 * seconds(their_games),
            20,
        ),
        race(
            "Exact rates for a pair",
            seconds(lambda: ttt.odds("random", "random")),
            seconds(lambda: pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)),
            50,
        ),
        race(
            "Audit, both seats",
            seconds(lambda: ttt.audit("random")),
            seconds(lambda: pyspiel.TabularBestResponseMDP(game, policy).compute_best_responses()),
            50,
        ),
        race(
            "Enumerate and solve 3×4",
            seconds(lambda: ttt.solve(ttt.Game(3, 4, 3)).n_classes),
            seconds(lambda: get_all_states(wide, to_string=str)),
            30,
        ),
    ]


def limits() -> list[Row]:
    """The work that is held to a time or a size."""
    rows = []
    for work, code, most_seconds, most_mb in (
        ("Enumerate and solve 4×4, k=4", "ttt.solve(ttt.Game(4, 4, 4)).n_classes", 6, 600),
        (
            "`expert` against `random` on 4×4",
            "ttt.odds('expert', 'random', game=ttt.Game(4, 4, 4))",
            30,
            2000,
        ),
    ):
        taken, peak = alone(code)
        met = taken < most_seconds and peak < most_mb
        rows.append((work, f"{taken:.1f} s, {peak:.0f} MB", f"{most_seconds} s, {most_mb} MB", met))

    one, ten = (alone(f"ttt.simulate('random', 'random', {n})")[1] for n in (10**6, 10**7))
    memory = f"{ten / one:.2f}× ({ten:.0f} MB against {one:.0f} MB)"
    rows.append(("Memory, ten million games against one", memory, "1.00×", ten / one < 1.01))
    return rows


def reading() -> list[Row]:
    """Reading and grading recorded games, in the bulkier of the two shapes too."""
    games = [" ".join(map(str, ttt.play("random", "random", seed).cells)) for seed in range(5000)]
    taken = {}
    with tempfile.TemporaryDirectory() as folder:
        for count in (50_000, 100_000):
            with open(path := f"{folder}/games.csv", "w") as file:
                file.write("\n".join(["moves", *games * (count // len(games))]))
            taken[count] = alone(f"ttt.read_games({path!r})")[0]
        ttt.read_games(path)[["game", "board", "move"]].to_csv(path, index=False)
        by_move = alone(f"ttt.read_games({path!r})")[0]
    full, growth = taken[100_000], taken[100_000] / taken[50_000]
    return [
        ("Read 100,000 games", f"{full:.1f} s, {growth:.1f}× that for half", "10 s", full < 10),
        ("The same, a move on each row", f"{by_move:.1f} s", "10 s", by_move < 10),
    ]


def study() -> list[Row]:
    """The whole default study, on two cores."""
    with tempfile.TemporaryDirectory() as out:
        started = time.perf_counter()
        command = [sys.executable, "-m", "ttt", "study", "--jobs", "2", "--out", out]
        subprocess.run(command, check=True, capture_output=True)
        taken = time.perf_counter() - started
    return [("The default study, two cores", f"{taken:.0f} s", "180 s", taken < 180)]


def main() -> None:
    """Print the table, a row at a time."""
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "open_spiel"))
    print(f"{platform.machine()}, Python {platform.python_version()}, {versions}\n")
    print("| Work | Measured | Target | Met |\n|---|---|---|---|")
    for part in (races, limits, reading, study):
        with threadpool_limits(1):
            for work, measured, target, met in part():
                print(f"| {work} | {measured} | {target} | {'yes' if met else 'NO'} |", flush=True)


if __name__ == "__main__":
    main()
