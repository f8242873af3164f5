"""Sampled games, played move by move in large batches, and the intervals that go with them."""

from collections.abc import Callable
from statistics import NormalDist
from typing import TypeAlias

import numpy as np

from ttt.asking.evidence import gather_evidence
from ttt.core.arguments import whole_number
from ttt.core.enumeration import Graph, fits_a_table, graph_of
from ttt.core.game import SEATS, Array
from ttt.judge.exact import Outcomes, tally
from ttt.judge.passes import enough_moves
from ttt.players.base import Player

_BATCH = 16_000
_BITS = 28
"""Of chance in each move, which leaves room in 32 to multiply by the number of slots."""

Play: TypeAlias = Callable[[int, np.random.Generator], Array]
"""Plays so many games, and gives the position in which each ends."""


@gather_evidence()
def simulate(x: Player, o: Player, games: int, seed: int) -> Outcomes:
    """Play this many games, and count x's wins, draws and losses."""
    games, graph = whole_number("games", games, 0), graph_of(x.game)
    # The tables need the number of legal moves to fall by one at each turn.
    tabulate = fits_a_table(x.game) and not x.game.gravity
    play = (_by_table if tabulate else _by_asking)(graph, [x, o])
    rng = np.random.Generator(np.random.SFC64(whole_number("seed", seed, 0)))
    arrivals = np.zeros(graph.size, int)
    for played in range(0, games, _BATCH):
        np.add.at(arrivals, play(min(_BATCH, games - played), rng), 1)
    return tally(graph, arrivals)


def interval(count: float, total: float, confidence: float = 0.95) -> tuple[float, float]:
    """Wilson's interval for a rate seen `count` times in `total` trials."""
    if not (0 <= count <= total and total > 0 and 0 < confidence < 1):
        raise ValueError(
            "An interval needs 0 <= count <= total, a trial at least, and a confidence between "
            f"0 and 1; got {count} of {total} at {confidence}."
        )
    z = NormalDist().inv_cdf((1 + confidence) / 2)
    spread = z * (count * (total - count) / total + z * z / 4) ** 0.5
    low, high = ((count + z * z / 2 + sign * spread) / (total + z * z) for sign in (-1, 1))
    return (low if count else 0.0), (high if count < total else 1.0)


def _by_table(graph: Graph, pair: list[Player]) -> Play:
    """Walker's alias method: a random number picks a slot, and then one of the slot's two moves."""
    n_cells = graph.game.n_cells
    # A finished game stays where it is.
    choices = np.arange(graph.size, dtype=np.uint32).repeat(2 * n_cells).reshape(-1, n_cells, 2)
    thresholds = np.zeros((graph.size, n_cells, 2), np.uint32)
    for moves in enough_moves(graph, dict(zip(SEATS, pair, strict=True))):
        assert moves.chance is not None
        left, columns = moves.chance * len(moves.chance), np.arange(len(moves.source))
        done = np.zeros(left.shape, bool)
        for _ in left:  # Each round tops up the emptiest slot from the likeliest move that is left.
            small = np.where(done, np.inf, left).argmin(axis=0)
            large = np.where(done, -np.inf, left).argmax(axis=0)
            share = left[small, columns].clip(0, 1)
            thresholds[moves.source, small, 0] = (small + share) * 2**_BITS
            choices[moves.source, small] = moves.target[[small, large], columns].T
            left[large, columns] -= 1 - share
            done[small, columns] = True
    choices *= 2 * n_cells  # From a position's number to the start of its row.

    def play(games: int, rng: np.random.Generator) -> Array:
        at = np.zeros(games, np.uint32)
        for slots in range(n_cells, 0, -1):
            if slots > 1:
                draw = rng.bit_generator.random_raw(-(-games // 2)).view(np.uint32)[:games] >> 4
                draw *= slots
                at += draw >> _BITS << 1
                at += draw >= thresholds.take(at, mode="wrap")
            at = choices.take(at, mode="wrap")  # "wrap" skips NumPy's check of bounds.
        return at // (2 * n_cells)

    return play


def _by_asking(graph: Graph, pair: list[Player]) -> Play:
    """Ask the mover about each position as it comes."""

    def play(games: int, rng: np.random.Generator) -> Array:
        ids = np.zeros(games, int)
        for moves_made in range(graph.game.n_cells):
            live = np.flatnonzero(ids < graph.n_unfinished)
            totals = pair[moves_made % 2].in_positions(ids[live]).cumsum(axis=1)
            cells = (totals > rng.random(games)[live, None] * totals[:, -1:]).argmax(axis=1)
            ids[live] = graph.children(ids[live])[np.arange(len(live)), cells]
        return ids

    return play
