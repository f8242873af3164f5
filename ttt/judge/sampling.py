"""Sampled games, played move by move in large batches, and the intervals that go with them."""

from collections.abc import Callable
from statistics import NormalDist
from typing import TypeAlias

import numpy as np

from ttt.core.game import MAX_TABLE_CELLS, SEATS, Array, Game, whole_number
from ttt.core.graph import Graph, graph_of
from ttt.judge.exact import Outcomes, tally
from ttt.players.base import Player
from ttt.players.evidence import question
from ttt.players.walk import explore
from ttt.roster import PlayerLike, players

_BATCH = 16_384

Step: TypeAlias = Callable[[Array, int, Array], Array]
"""From positions, the moves made so far and a uniform number for each, the next positions."""


@question()
def simulate(
    x: PlayerLike, o: PlayerLike, games: int = 10**6, seed: int = 0, *, game: Game | None = None
) -> Outcomes:
    """Play this many games, and count x's wins, draws and losses."""
    games, pair = whole_number("games", games, 0), players(x, o, game=game)
    graph = graph_of(pair[0].game)
    step = (_by_table if graph.game.n_cells <= MAX_TABLE_CELLS else _by_asking)(graph, pair)
    rng = np.random.default_rng(whole_number("seed", seed, 0))
    arrivals = np.zeros(graph.size, int)
    for played in range(0, games, _BATCH):
        ids = np.zeros(min(_BATCH, games - played), int)
        for moves_made in range(graph.game.n_cells):
            ids = step(ids, moves_made, rng.random(len(ids)))
        np.add.at(arrivals, ids, 1)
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


def _by_table(graph: Graph, pair: list[Player]) -> Step:
    """Walker's alias method: pick one of a position's slots, then one of its two moves."""
    slots, rows = graph.game.n_cells, np.arange(graph.size)
    # A finished game stays where it is.
    chances, targets = np.zeros((graph.size, slots)), np.repeat(rows, slots).reshape(-1, slots)
    for moves in explore(graph, dict(zip(SEATS, pair, strict=True))):
        chances[moves.source, moves.cell] = moves.chance
        targets[moves.source, moves.cell] = moves.target

    # Each round tops up the emptiest slot from the likeliest move that is left.
    left, thresholds, aliases = chances * slots, np.empty(chances.shape), targets.copy()
    for _ in range(slots):
        small, large = np.nanargmin(left, axis=1), np.nanargmax(left, axis=1)
        thresholds[rows, small] = small + left[rows, small]
        aliases[rows, small] = targets[rows, large]
        left[rows, large] -= 1 - left[rows, small]
        left[rows, small] = np.nan
    choices = np.stack([targets, aliases], axis=2)

    def step(ids: Array, moves_made: int, uniform: Array) -> Array:
        uniform *= slots
        entries = ids * slots + uniform.astype(int)
        return choices.take(2 * entries + (uniform >= thresholds.take(entries)))

    return step


def _by_asking(graph: Graph, pair: list[Player]) -> Step:
    """For boards too large to tabulate: ask the mover about each position as it comes."""

    def step(ids: Array, moves_made: int, uniform: Array) -> Array:
        live = np.flatnonzero(ids < graph.n_unfinished)
        totals = pair[moves_made % 2].in_positions(ids[live]).cumsum(axis=1)
        cells = (totals > uniform[live, None] * totals[:, -1:]).argmax(axis=1)
        ids[live] = graph.children(ids[live])[np.arange(len(live)), cells]
        return ids

    return step
