"""Exact answers about players, each from a pass over the positions that play can reach."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ttt.asking.evidence import gather_evidence
from ttt.core.enumeration import Graph, graph_of
from ttt.core.game import SEATS, Array, Game
from ttt.core.solver import solve
from ttt.judge.passes import backed_up, enough_moves, payoff, results_for
from ttt.players.base import Player
from ttt.players.levels import level
from ttt.players.walk import Moves


class Outcomes(NamedTuple):
    """Wins, draws and losses from one side: counts of games, or probabilities."""

    win: float
    draw: float
    loss: float

    def __repr__(self) -> str:
        win, draw, loss = (round(amount, 6) if amount > 1e-4 else amount for amount in self)
        return f"Outcomes({win=}, {draw=}, {loss=})"

    def flipped(self) -> "Outcomes":
        """The same games from the other side."""
        return Outcomes(self.loss, self.draw, self.win)


def tally(graph: Graph, amounts: Array) -> Outcomes:
    """Add up what has arrived in the finished positions, by result."""
    arrived = amounts[graph.finished]
    return Outcomes(*(arrived[graph.results == result].sum().item() for result in (1, 0, -1)))


def odds(x: Player, o: Player) -> Outcomes:
    """The chances that x, moving first, wins, draws and loses."""
    return _push_forward([x, o], float, lambda chance: chance)


def count_games(x: Player, o: Player) -> Outcomes:
    """How many different games the two can play, by result for x."""
    return _push_forward([x, o], int, lambda chance: chance > 0)


@gather_evidence()
def _push_forward(pair: list[Player], kind: type, share: Callable[[Any], Array]) -> Outcomes:
    graph = graph_of(pair[0].game)
    amounts: Array = np.zeros(graph.size, kind)
    amounts[0] = 1
    for moves in enough_moves(graph, dict(zip(SEATS, pair, strict=True))):
        np.add.at(
            amounts, moves.target.ravel(), (amounts[moves.source] * share(moves.chance)).ravel()
        )
    return tally(graph, amounts)


@gather_evidence()
def ceiling(opponent: Player, safe: bool = True) -> dict[str, float]:
    """By seat, the highest chance of beating this opponent. If `safe`, without any blunder."""
    graph, best = graph_of(opponent.game), {}
    for side, their_side in (SEATS, SEATS[::-1]):
        wins = payoff(graph, results_for(graph, side) == 1)
        for moves in reversed(list(enough_moves(graph, {their_side: opponent}))):
            if safe and moves.seat == side:
                wins[moves.source] = (wins[moves.target] * ~_blunders(graph, moves)).max(axis=0)
            else:
                moves.back_up(wins)
        best[side] = float(wins[0])
    return best


def against_random(subject: Player, seat: str) -> tuple[Outcomes, float | None]:
    """Its chances against `random`, and its wins as a share of the ceiling, if that is above 0."""
    careless, most = _random_and_ceiling(subject.game)
    rates = odds(subject, careless) if seat == "X" else odds(careless, subject).flipped()
    return rates, rates.win / most[seat] if most[seat] else None


@lru_cache(maxsize=4)
def _random_and_ceiling(game: Game) -> tuple[Player, dict[str, float]]:
    careless = level("random", game)
    return careless, ceiling(careless)


@gather_evidence()
def exploitability(subject: Player) -> float:
    """The best opponent's mean score, counting a win as 1 and a loss as -1, over both seats."""
    graph, total = graph_of(subject.game), 0.0
    for seat in SEATS:
        steps = enough_moves(graph, {seat: subject})
        total += float(backed_up(graph, steps, -results_for(graph, seat))[0])
    return abs(round(total / len(SEATS), 14))  # So that optimal play gives exactly 0.


def _blunders(graph: Graph, moves: Moves) -> Array:
    arriving = solve(graph.game).arriving
    return (arriving[moves.target] < 0) & (arriving[moves.source] <= 0)
