"""Exact answers about players, each from a pass over the positions that play can reach."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ttt._bots import NoMoveError
from ttt._game import SEATS, Array, Game
from ttt._graph import NOWHERE, Graph, batches, graph_of
from ttt._player import Player
from ttt._roster import PlayerLike, player, players
from ttt._solver import solve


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


class Moves(NamedTuple):
    """The moves open in a batch of positions: an entry for each move, grouped by position."""

    seat: str
    source: Array
    cell: Array
    target: Array
    chance: Array | None
    """None where the mover is free to choose."""

    def settle(self, values: Array, combine: np.ufunc, per_move: Array) -> None:
        """Give each position the sum, the maximum or the minimum over its moves."""
        firsts = np.flatnonzero(np.concatenate(([True], self.source[1:] != self.source[:-1])))
        values[self.source[firsts]] = combine.reduceat(per_move, firsts)

    def back_up(self, values: Array) -> None:
        """One backward step: a player averages over its moves, and a free mover takes the best."""
        if self.chance is None:
            self.settle(values, np.maximum, values[self.target])
        else:
            self.settle(values, np.add, self.chance * values[self.target])


def explore(graph: Graph, movers: dict[str, Player]) -> Iterator[Moves]:
    """Every move that can be made, earliest first. A seat with no player tries everything."""
    reached = np.zeros(graph.size, bool)
    reached[0] = True
    for moves_made in range(graph.game.n_cells):
        seat, layer = SEATS[moves_made % 2], graph.layer(moves_made)
        for ids in batches(layer[reached[layer]]):
            children = graph.children(ids)
            if seat in movers:
                chances = movers[seat].probabilities(graph.positions(ids))
                entries = np.flatnonzero(chances > 0)
                chance = chances.take(entries)
            else:
                entries, chance = np.flatnonzero(children != NOWHERE), None
            rows = entries // graph.game.n_cells
            cells, targets = entries - rows * graph.game.n_cells, children.take(entries)
            reached[targets] = True
            yield Moves(seat, ids[rows].astype(np.int32), cells.astype(np.int8), targets, chance)


def reachable(subject: Player, side: str) -> Array:
    """The positions in which some opponent can make this player move."""
    steps = explore(graph_of(subject.game), {side: subject})
    return np.unique(np.concatenate([moves.source for moves in steps if moves.seat == side]))


def playable_seats(subject: Player) -> dict[str, Array]:
    """The reachable positions of each seat in which it always has a move. There must be one."""
    found, faults = {}, []
    for side in SEATS:
        try:
            found[side] = reachable(subject, side)
        except NoMoveError as fault:
            faults.append(fault)
    if not found:
        raise faults[0]
    return found


def payoff(graph: Graph, at_the_end: Array) -> Array:
    """An array over all positions, filled in for the finished ones."""
    return np.concatenate((np.zeros(graph.n_unfinished), at_the_end))


def results_for(graph: Graph, side: str) -> Array:
    """For each finished position: +1, 0 or -1, from this side."""
    return graph.results if side == "X" else -graph.results


def tally(graph: Graph, amounts: Array) -> Outcomes:
    """Add up what has arrived in the finished positions, by result."""
    arrived = amounts[graph.finished]
    return Outcomes(*(arrived[graph.results == result].sum().item() for result in (1, 0, -1)))


def odds(x: PlayerLike, o: PlayerLike, *, game: Game | None = None) -> Outcomes:
    """The exact chances that x, moving first, wins, draws and loses."""
    return _push_forward(players(x, o, game=game), float, lambda moves: moves.chance)


def count_games(x: PlayerLike, o: PlayerLike, *, game: Game | None = None) -> Outcomes:
    """How many different games the two can play, by result for x."""
    return _push_forward(players(x, o, game=game), int, lambda moves: 1)


def _push_forward(
    pair: list[Player], kind: type, share: Callable[[Moves], Array | int | None]
) -> Outcomes:
    graph = graph_of(pair[0].game)
    amounts: Array = np.zeros(graph.size, kind)
    amounts[0] = 1
    for moves in explore(graph, dict(zip(SEATS, pair, strict=True))):
        np.add.at(amounts, moves.target, amounts[moves.source] * share(moves))
    return tally(graph, amounts)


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
        for moves in reversed(list(explore(graph, {their_side: opponent}))):
            if safe and moves.seat == side:
                moves.settle(wins, np.maximum, wins[moves.target] * ~_blunders(graph, moves))
            else:
                moves.back_up(wins)
        best[side] = float(wins[0])
    return best


def _blunders(graph: Graph, moves: Moves) -> Array:
    arriving = solve(graph.game)._arriving
    return (arriving[moves.target] < 0) & (arriving[moves.source] <= 0)
