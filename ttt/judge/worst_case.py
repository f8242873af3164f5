"""Can anyone beat this player? How often, and how soon?"""

from typing import NamedTuple

import numpy as np

from ttt.core.game import Array, Game
from ttt.core.graph import Graph, graph_of
from ttt.core.solver import solve
from ttt.judge.exact import payoff, results_for
from ttt.players.base import Player
from ttt.players.walk import Moves, explore

_TIE_BREAK = 1e-5
"""The cost of an unlikely move, in moves: enough to order games of one length, and no more."""


class WorstCase(NamedTuple):
    """What the strongest opponent can do to one seat."""

    loss: float
    lost_game: tuple[int, ...] | None
    optimal: bool


def worst_case(subject: Player, seat: str) -> WorstCase:
    """Try every sequence of replies against a player in one seat."""
    graph = graph_of(subject.game)
    steps, results = list(explore(graph, {seat: subject})), results_for(graph, seat)
    lost = _shortest_game(graph, steps, results == -1)
    short = payoff(graph, results < due(subject.game, seat))
    optimal = not any(short[moves.target].any() for moves in steps)
    return WorstCase(_highest_chance(graph, steps, results == -1) if lost else 0.0, lost, optimal)


def due(game: Game, side: str) -> int:
    """The result that perfect play can force in a seat."""
    return solve(game).value * (1 if side == "X" else -1)


def _highest_chance(graph: Graph, steps: list[Moves], ends: Array) -> float:
    chance = payoff(graph, ends)
    for moves in reversed(steps):
        moves.back_up(chance)
    return min(float(chance[0]), 1.0)


def _shortest_game(graph: Graph, steps: list[Moves], ends: Array) -> tuple[int, ...] | None:
    distance = payoff(graph, np.where(ends, 0, np.inf))

    def lengths(moves: Moves) -> Array:
        rarity = 0 if moves.chance is None else -np.log(moves.chance)
        return distance[moves.target] + (1 + _TIE_BREAK * rarity)

    for moves in reversed(steps):
        moves.settle(distance, np.minimum, lengths(moves))
    if np.isinf(distance[0]):
        return None
    here, cells = 0, []
    for moves in steps:
        start, stop = moves.source.searchsorted([here, here + 1])
        if start < stop:
            best = start + lengths(moves)[start:stop].argmin()
            here = moves.target[best]
            cells.append(int(moves.cell[best]))
    return tuple(cells)
