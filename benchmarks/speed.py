"""Race ttt against OpenSpiel in one run, on one core, and print a Markdown table.

Both sides' answers are compared before they are timed. A first call starts with nothing cached, so
it lists the positions too. OpenSpiel's games and tables are always made before its clock starts.
"""

import platform
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.metadata import version
from itertools import accumulate
from typing import Any

import numpy as np
import peer
from threadpoolctl import threadpool_limits

import ttt
from ttt.core import board, enumeration, solver
from ttt.players import levels

Work = Callable[[], object]


def forget() -> None:
    """Drop all that ttt has worked out."""
    for cached in (enumeration.graph_of, solver._solved, levels._as_table):
        cached.cache_clear()
    for one in board._shared.values():
        one._links.clear()
    board._shared.clear()


def seconds(work: Work, before: Work = lambda: None) -> float:
    """The best of at least two runs, and of as many as fit in half a second."""
    times, until = list[float](), time.perf_counter() + 0.5
    while len(times) < 2 or time.perf_counter() < until:
        before()
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def race(name: str, ours: Work, theirs: Work, plain: Work | None = None) -> str:
    """A row of the table."""
    # In turns, so that a slow spell of the machine cannot fall on one side alone.
    turns = [
        (seconds(ours, forget), seconds(ours), seconds(theirs), seconds(plain) if plain else 0)
        for _ in range(4)
    ]
    first, later, best, plainly = np.min(turns, axis=0)
    walk = f"{plainly / later:.0f}×" if plain else ""
    ratios = (f"{best / taken:.3g}× ({1000 * taken:.3g} ms)" for taken in (first, later))
    return f"| {name} | {1000 * best:,.1f} ms | {' | '.join(ratios)} | {walk} |"


def table_races(name: str) -> Iterator[str]:
    """Each of our calls is given an array that it has not seen, as a learning curve would be."""
    positions = ttt.solve().unfinished()
    array = ttt.player(name).probabilities(positions)
    rows = {
        str(one): [(cell, chance) for cell, chance in enumerate(row) if chance]
        for one, row in zip(positions, array.tolist(), strict=True)
    }
    keyed = {peer.key_of(text): row for text, row in rows.items()}
    drawn = {"\n".join([t[:3], t[3:6], t[6:]]).lower(): row for t, row in rows.items()}

    def audit() -> list[float]:
        return list(ttt.audit(ttt.Player.from_table(array)).worst_loss.values())

    def their_audit() -> list[float]:
        return [peer.worst_loss(keyed, seat) for seat in (0, 1)]

    def plain_audit() -> list[float]:
        return [peer.plain_walk(drawn, free) for free in (1, 0)]

    def odds() -> tuple[float, ...]:
        return ttt.odds(player := ttt.Player.from_table(array), player)[::2]

    agree(audit(), their_audit(), plain_audit())
    agree(odds(), peer.rates(keyed), [peer.plain_walk(drawn, None), odds()[1]])
    yield race(f"Audit of `{name}`'s table", audit, their_audit, plain_audit)
    if name == "random":
        theirs, plain = partial(peer.rates, keyed), partial(peer.plain_walk, drawn, None)
        yield race(f"Exact rates of `{name}`'s table", odds, theirs, plain)


def agree(ours: Any, *theirs: Any) -> None:
    """Stop, unless every side has the same answer."""
    for answer in theirs:
        np.testing.assert_allclose(ours, answer, atol=1e-12)


def own_loop(games: int) -> None:
    """Random games, as a reader's own learner would play them."""
    for _ in range(games):
        board = ttt.Board.empty()
        while not board.is_over:
            board = board.play(random.choice(board.empty_cells))


def loop_against_expert(games: int) -> int:
    """X's wins, moving at random against a level."""
    expert, rng, wins = ttt.player("expert"), random.Random(0), 0
    for _ in range(games):
        board = ttt.Board.empty()
        while not board.is_over:
            if board.to_move == "O":
                board = board.play(expert.choose(board, rng))
            else:
                board = board.play(rng.choice(board.legal_cells))
        wins += board.winner == "X"
    return wins


def solve(game: ttt.Game) -> tuple[int, int]:
    """A game's value and its number of positions."""
    solution = ttt.Solution(game)
    return solution.value, solution.n_positions


def races() -> Iterator[str]:
    """The work that both libraries can do."""
    games = partial(ttt.simulate, "random", "random", 10**6)
    yield race("A million random games", games, partial(peer.random_games, 10**6))
    yield from table_races("random")
    yield from table_races("champion")

    for name, game, theirs in (
        ("Solve 3×4", ttt.Game(3, 4, 3), partial(peer.solve, peer.WIDE)),
        ("Solve Connect Four on 4×4", ttt.Game(4, 4, 4, gravity=True), peer.solve_connect_four),
    ):
        agree(solve(game), theirs())
        yield race(name, partial(solve, game), theirs)

    loops = partial(own_loop, 20_000), partial(peer.own_loop, 20_000)
    yield race("A reader's loop, 20,000 games", *loops)
    level = {}
    for one in ttt.solve().unfinished():
        moves = ttt.player("expert").moves(one)
        level[peer.key_of(str(one))] = list(moves), list(accumulate(moves.values()))[:-1]
    our_loop = partial(loop_against_expert, 20_000)
    their_loop = partial(peer.loop_against, level, 20_000)
    agree(our_loop(), their_loop())
    yield race("The same against `expert`", our_loop, their_loop)


def one_board(game: ttt.Game) -> Iterator[str]:
    """What `moves` costs for a learner's whole table, which it reads as it is at each call."""
    positions = ttt.solve(game).unfinished()
    array, boards = np.random.default_rng(0).random(positions.empty.shape), list(positions)
    rows = {str(one): dict(enumerate(row)) for one, row in zip(boards, array.tolist(), strict=True)}
    pairs = {(text, cell): value for text, row in rows.items() for cell, value in row.items()}
    for kind, values in (("an array", array), ("a dict", rows), ("a dict of pairs", pairs)):
        moves = ttt.Player.from_values(values, game=game).moves
        taken = seconds(partial(lambda ask: list(map(ask, boards[:1000])), moves))
        yield f"One board of {game}, from {kind} of values: {taken:.3f} ms."


def main() -> None:
    """Print the table, a row at a time."""
    versions = ", ".join(f"{name} {version(name)}" for name in ("numpy", "open_spiel"))
    print(f"{platform.machine()}, Python {platform.python_version()}, {versions}\n")
    print(
        "| Work | OpenSpiel's time, at its best | Our speed-up, on a first call "
        "| Our speed-up (and time), on later calls | Later calls' speed-up over a plain walk |"
    )
    print("|---|---|---|---|---|")
    with threadpool_limits(1):
        for row in races():
            print(row, flush=True)

    moves = [(one, one.empty_cells[0]) for one in ttt.solve().unfinished()]
    turning = seconds(lambda: [one.canonical() for one, _ in moves])
    playing = seconds(lambda: [one.play(cell) for one, cell in moves])
    print(f"\n`canonical()` takes {turning / playing:.2f} times as long as a move.")
    for game in (ttt.Game(), ttt.Game(3, 4, 3)):
        print(*one_board(game), sep="\n")


if __name__ == "__main__":
    main()
