"""The moves that can be made when some seats are filled by players."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol

import numpy as np

from ttt.core.game import SEATS, Array, Game
from ttt.core.graph import NOWHERE, Graph, batches, graph_of
from ttt.players.functions import NoMoveError


class Mover(Protocol):
    """As much of a player as a walk needs."""

    @property
    def game(self) -> Game: ...

    def in_positions(self, ids: Array) -> Array: ...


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


def explore(graph: Graph, movers: Mapping[str, Mover]) -> Iterator[Moves]:
    """Every move that can be made, earliest first. A seat with no player tries everything."""
    reached = np.zeros(graph.size, bool)
    reached[0] = True
    for moves_made in range(graph.game.n_cells):
        seat, layer = SEATS[moves_made % 2], graph.layer(moves_made)
        for ids in batches(layer[reached[layer]]):
            children = graph.children(ids)
            if seat in movers:
                chances = movers[seat].in_positions(ids)
                entries = np.flatnonzero(chances > 0)
                chance = chances.take(entries)
            else:
                entries, chance = np.flatnonzero(children != NOWHERE), None
            rows = entries // graph.game.n_cells
            cells, targets = entries - rows * graph.game.n_cells, children.take(entries)
            reached[targets] = True
            yield Moves(seat, ids[rows].astype(np.int32), cells.astype(np.int8), targets, chance)


def reachable(subject: Mover, side: str) -> Array:
    """The positions in which some opponent can make this player move."""
    steps = explore(graph_of(subject.game), {side: subject})
    return np.unique(np.concatenate([moves.source for moves in steps if moves.seat == side]))


def playable_seats(subject: Mover) -> dict[str, Array]:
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
