"""Can anyone beat this player? How often, and how soon?"""

from typing import NamedTuple

import numpy as np

from ttt.core.game import Array, Game
from ttt.core.graph import Graph, graph_of
from ttt.core.solver import solve
from ttt.judge.passes import enough_moves, payoff, results_for
from ttt.players.base import Player
from ttt.players.walk import Moves

_TIE_BREAK = 1e-5
"""The cost of an unlikely move, in moves: enough to order games of one length, and no more."""

_SMALLEST = np.finfo(float).tiny


class WorstCase(NamedTuple):
    """What the strongest opponent can do to one seat."""

    loss: float
    lost_game: tuple[int, ...] | None
    optimal: bool


def worst_case(subject: Player, seat: str) -> WorstCase:
    """Try every sequence of replies against a player in one seat."""
    graph = graph_of(subject.game)
    steps, results = list(enough_moves(graph, {seat: subject})), results_for(graph, seat)
    lost, possible = _shortest_game(graph, steps, results == -1), due(subject.game, seat)
    falls_short = _shortest_game(graph, steps, results < possible) if possible else lost
    return WorstCase(
        _highest_chance(graph, steps, results == -1) if lost else 0.0, lost, not falls_short
    )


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

    def lengths(moves: Moves, of: slice | int) -> Array:
        onward = distance.take(moves.target[:, of])
        if moves.chance is not None:
            chance = moves.chance[:, of]
            onward -= _TIE_BREAK * np.log(np.maximum(chance, _SMALLEST))
            np.putmask(onward, chance == 0, np.inf)
        return onward

    for moves in reversed(steps):
        distance[moves.source] = 1 + lengths(moves, slice(None)).min(axis=0)
    if np.isinf(distance[0]):
        return None
    here, cells = 0, []
    for moves in steps:
        if moves.source[0] <= here <= moves.source[-1]:
            column = int(moves.source.searchsorted(here))
            best = lengths(moves, column).argmin()
            here = moves.target[best, column]
            cells.append(int(moves.cell[best, column]))
    return tuple(cells)
