"""Exact answers about players, each from a pass over the positions that play can reach."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ttt.adapters.evidence import question
from ttt.core.game import SEATS, Array, Game
from ttt.core.graph import Graph, graph_of
from ttt.core.solver import solve
from ttt.judge.passes import enough_moves, payoff, results_for
from ttt.players.base import Player
from ttt.players.walk import Moves
from ttt.roster import PlayerLike, player, players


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


def odds(x: PlayerLike, o: PlayerLike, *, game: Game | None = None) -> Outcomes:
    """The exact chances that x, moving first, wins, draws and loses."""
    return _push_forward(players(x, o, game=game), float, lambda chance: chance)


def count_games(x: PlayerLike, o: PlayerLike, *, game: Game | None = None) -> Outcomes:
    """How many different games the two can play, by result for x."""
    return _push_forward(players(x, o, game=game), int, lambda chance: chance > 0)


@question()
def _push_forward(pair: list[Player], kind: type, share: Callable[[Any], Array]) -> Outcomes:
    graph = graph_of(pair[0].game)
    amounts: Array = np.zeros(graph.size, kind)
    amounts[0] = 1
    for moves in enough_moves(graph, dict(zip(SEATS, pair, strict=True))):
        np.add.at(
            amounts, moves.target.ravel(), (amounts[moves.source] * share(moves.chance)).ravel()
        )
    return tally(graph, amounts)


@question()
def ceiling(
    opponent: PlayerLike = "random", *, safe: bool = True, game: Game | None = None
) -> dict[str, float]:
    """The highest chance of beating this opponent, as X and as O.

    If `safe`, the best among players that never step into a lost position when they can help it.
    """
    opponent = player(opponent, game=game)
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


def _blunders(graph: Graph, moves: Moves) -> Array:
    arriving = solve(graph.game).arriving
    return (arriving[moves.target] < 0) & (arriving[moves.source] <= 0)
