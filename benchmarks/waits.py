"""The work that is held to a time or a size, each in a new process. Prints a Markdown table."""

import json
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product
from pathlib import Path

import ttt
from ttt.system.progress import TERMINAL

Row = tuple[str, str, str, bool]
"""The work, what was measured, the target, and whether it was met."""

_ALONE = """
import json, resource, sys, time, ttt
{before}
started = time.perf_counter()
{code}
unit = 1 if sys.platform == "darwin" else 1024
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6
print(json.dumps([time.perf_counter() - started, peak]))
"""

_ROAM = """
import random
for _ in range({}):
    board = ttt.Board.empty(game=ttt.Game(4, 4, 4))
    while not board.is_over:
        board = board.play(random.choice(board.empty_cells))
"""

_MINIMAX = """
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]

def search(board, me):
    them = "O" if me == "X" else "X"
    if any(board[a] == board[b] == board[c] == them for a, b, c in LINES):
        return -1, None
    free = [cell for cell in range(9) if board[cell] == "."]
    scored = [(-search(board[:c] + me + board[c + 1 :], them)[0], c) for c in free]
    return max(scored, default=(0, None))
"""

_FREE = "import random\ndef free(board): return [c for c in range(9) if board[c] == '.']\n"
_BEST = {str(board): ttt.solve().best_moves(board)[0] for board in ttt.solve().unfinished()}
_MOVES = "".join(str(_BEST.get("".join(board), 0)) for board in product(".XO", repeat=9))
_LOOK_UP = f"""
NUMBER = str.maketrans(".XO", "012")
MOVES = "{_MOVES}"
def move(board): return int(MOVES[int(board.translate(NUMBER), 3)])
"""
_SUBMISSIONS = {
    "never loses": [_LOOK_UP],
    "never loses, with `--deterministic`": [_LOOK_UP, "--deterministic"],
    "moves at random": ["def move(board): return random.choice(free(board))"],
    "returns weights": ["def move(board): return dict.fromkeys(free(board), 1)"],
    "has a first-move flag": [
        "opening = [4]\ndef move(board):\n"
        "    return opening.pop() if opening and board[4] == '.' else random.choice(free(board))"
    ],
}


def alone(code: str, before: str = "") -> tuple[float, float]:
    """Seconds and peak megabytes, in a new process."""
    # Through a shell, since a direct child starts with this process's peak as its own.
    script = _ALONE.format(code=code, before=before)
    taken, peak = json.loads(
        subprocess.check_output(["sh", "-c", '"$@"; true', "-", sys.executable, "-c", script])
    )
    return taken, peak


def command(*arguments: object) -> float:
    """Seconds for a ttt command, which may find a player beatable but must not fail."""
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "ttt", *map(str, arguments)], capture_output=True, text=True
    )
    if done.returncode not in ((0, 3) if arguments[0] == "audit" else (0,)):
        raise RuntimeError(done.stderr)
    return time.perf_counter() - started


@contextmanager
def one_core() -> Iterator[None]:
    """Keep to one core, with the processes that are started meanwhile. Only Linux can."""
    if sys.platform != "linux":
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def limits(_: Path) -> Iterator[Row]:
    """Players, the largest board, and memory that must not grow."""
    taken = alone("ttt.player('champion')")[0]
    yield '`ttt.player("champion")`, first call', f"{1000 * taken:.0f} ms", "20 ms", taken < 0.02
    for work, code, most_seconds, most_mb in (
        ("Solve 4×4, k=4", "ttt.solve(ttt.Game(4, 4, 4))", 1.5, 600),
        ("Solve Connect Four on 4×4", "ttt.solve(ttt.Game(4, 4, 4, gravity=True))", 0.5, 400),
        (
            "`expert` against `random` on 4×4",
            "ttt.odds('expert', 'random', game=ttt.Game(4, 4, 4))",
            30,
            2000,
        ),
    ):
        taken, peak = min(alone(code) for _ in range(3))
        met = taken < most_seconds and peak < most_mb
        yield work, f"{taken:.2f} s, {peak:.0f} MB", f"{most_seconds} s, {most_mb} MB", met
    for work, code, few in (
        ("Memory, ten million games against one", "ttt.simulate('random', 'random', {})", 10**6),
        ("Memory, a reader's 200,000 games on 4×4 against 20,000", _ROAM, 20_000),
    ):
        one, ten = (alone(code.format(n))[1] for n in (few, 10 * few))
        yield work, f"{ten / one:.2f}× ({ten:.0f} MB against {one:.0f} MB)", "1.1×", ten / one < 1.1


def reading(folder: Path) -> Iterator[Row]:
    """Reading and grading generated games."""
    games = [" ".join(map(str, ttt.play("random", "random", seed).cells)) for seed in range(5000)]
    path = folder / "games.csv"
    path.write_text("\n".join(["moves", *games * 200]))
    taken, peak = alone(f"ttt.read_games({str(path)!r})")
    yield "Read a million games", f"{taken:.1f} s, {peak:,.0f} MB", "2,000 MB", peak < 2000
    path.write_text("\n".join(["moves", *games * 20]))
    runs = [command("study", 7, "-p", "games", path, "--out", folder / str(n)) for n in range(5)]
    measured = f"{min(runs):.1f} to {max(runs):.1f} s"
    yield "Notebook 7 on 100,000 games", measured, "10 s", max(runs) < 10
    ttt.read_games(path)[["game", "board", "move"]].to_csv(path, index=False)
    taken = alone(f"ttt.read_games({str(path)!r})")[0]
    yield "Read 100,000 games, a move on each row", f"{taken:.1f} s", "10 s", taken < 10


def bots(folder: Path) -> Iterator[Row]:
    """What an audit adds to a bot's own thinking."""
    (path := folder / "bot.py").write_text(_MINIMAX)
    search = runpy.run_path(str(path))["search"]
    started = time.perf_counter()
    ttt.audit(ttt.player(lambda b: search(str(b), b.to_move)[1], deterministic=True))
    once = time.perf_counter() - started
    flags = "--call", "search(board, me)[1]", "--board", "text"
    taken = command("audit", path, *flags)
    measured = f"{taken / once:.1f}× ({taken:.1f} s against {once:.1f} s)"
    yield (
        "Audit a plain minimax, against asking each position once",
        measured,
        "2.5×",
        taken < 2.5 * once,
    )


def marking(folder: Path) -> Iterator[Row]:
    """Ten submissions of each kind. They hardly think, so all the time is counted as ours."""
    for number, (kind, (source, *flags)) in enumerate(_SUBMISSIONS.items()):
        (home := folder / str(number)).mkdir()
        for name in range(10):
            (home / f"{name}.py").write_text(_FREE + source)
        flags += ["--call", "move(board)", "--board", "text", "--out", str(home / "marks")]
        with one_core():
            each = command("mark", home, *flags) / 10
        measured = f"{each:.2f} s on one core, {command('mark', home, *flags) / 10:.2f} s on all"
        yield f"`ttt mark`, for each bot that {kind}", measured, "1.5 s", each < 1.5


def large_class(folder: Path) -> Iterator[Row]:
    """A tiny game, so that any cost which grows faster than the class will show."""
    taken = []
    for size in 100, 1000:
        (home := folder / str(size)).mkdir()
        for name in range(size):
            (home / f"{name}.py").write_text("def move(board): return board.index('.')")
        flags = "--call", "move(board)", "--board", "text", "--game", "2,2,2", "--side", "X"
        taken.append(command("mark", home, *flags, "--samples", 1, "--out", home / "marks"))
    ratio = taken[1] / taken[0]
    yield "`ttt mark`, 1,000 submissions against 100", f"{ratio:.1f}×", "12×", ratio < 12


def study(folder: Path) -> Iterator[Row]:
    """The notebooks, headless, on two cores."""
    for work, chosen, most in (
        ("Notebooks 1 to 5", range(1, 6), 20),
        ("The default study", (), 150),
    ):
        taken = command("study", *chosen, "--jobs", 2, "--out", folder / str(most))
        yield f"{work}, two cores", f"{taken:.0f} s", f"{most} s", taken < most


def main() -> None:
    """Print the table, a row at a time."""
    print("\n| Work | Measured | Target | Met |\n|---|---|---|---|")
    os.environ[TERMINAL] = ""  # No progress bars in the table.
    for part in (limits, reading, bots, marking, large_class, study):
        with tempfile.TemporaryDirectory() as folder:
            for work, measured, target, met in part(Path(folder)):
                print(
                    f"| {work} | {measured} | {target} | {'yes' if met else '**no**'} |", flush=True
                )


if __name__ == "__main__":
    main()
