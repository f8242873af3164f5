"""Every position of a game, numbered, with the moves that join them.

A position is two bit masks: the mover's cells and the opponent's. Read as a number in base 3
(0 empty, 1 mine, 2 theirs) it also has a *code*, which indexes a dense array. A move then costs
an addition and a look-up, and no table of moves is ever stored.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache

import numpy as np

from ttt.core.game import Array, Game
from ttt.core.positions import Positions

BATCH = 8192
"""Positions handled at once: few enough to stay in the processor's cache."""

NOWHERE = -1
"""Where a taken cell leads. An array over positions ends with a spare slot for it."""


def batches(ids: Array) -> Iterator[Array]:
    """Position numbers, a batch at a time."""
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))


class Graph:
    """The unfinished positions are numbered first, in order of moves made; then the finished."""

    def __init__(self, game: Game) -> None:
        self.game = game
        n = game.n_cells
        masks = np.arange(2**n)
        self._powers = 3 ** np.arange(n)
        self._cells = (masks[:, None] >> np.arange(n) & 1).astype(bool)
        self._ternary = self._cells @ self._powers
        # A taken cell steps past the largest code, which clipping turns into an impossible board.
        self._steps = np.where(self._cells, 3**n, 2 * self._powers)
        lines = np.array([sum(1 << cell for cell in line) for line in game.lines])
        self._has_line = (masks[:, None] & lines == lines).any(axis=1)

        unfinished, finished = self._enumerate()
        self._starts = np.cumsum([0] + [layer.shape[1] for layer in unfinished])
        self._mine, self._theirs = np.concatenate(unfinished + finished, axis=1)
        self.size = len(self._mine)
        self.n_unfinished = int(self._starts[-1])
        self._number = np.full(3**n, NOWHERE, np.int32)
        for ids in batches(np.arange(self.size, dtype=np.int32)):
            self._number[self._code(self._mine[ids], self._theirs[ids])] = ids

    def _enumerate(self) -> tuple[list[Array], list[Array]]:
        """The (mine, theirs) masks of the unfinished and the finished positions, move by move."""
        n, half = self.game.n_cells, (self.game.n_cells + 1) // 2
        digits = np.arange(3**half)[:, None] // 3 ** np.arange(half) % 3
        decode = (np.stack([digits == 1, digits == 2]) @ 2 ** np.arange(half)).astype(np.uint16)
        unfinished, finished = [np.zeros((2, 1), np.uint16)], []
        for moves_made in range(1, n + 1):
            seen = np.zeros(3**n, bool)
            for start in range(0, unfinished[-1].shape[1], BATCH):
                mine, theirs = unfinished[-1][:, start : start + BATCH]
                seen.put(self._child_codes(mine, theirs), True, mode="clip")
            high, low = np.divmod(np.flatnonzero(seen[:-1]), 3**half)
            layer = decode.take(low, axis=1) | decode.take(high, axis=1) << half
            over = self._has_line[layer[1]] | (moves_made == n)
            unfinished.append(layer.compress(~over, axis=1))
            finished.append(layer.compress(over, axis=1))
        return unfinished, finished

    def _code(self, mine: Array, theirs: Array) -> Array:
        return self._ternary.take(mine) + 2 * self._ternary.take(theirs)

    def _child_codes(self, mine: Array, theirs: Array) -> Array:
        codes = self._steps.take(mine | theirs, axis=0)
        codes += self._code(theirs, mine)[:, None]
        return codes

    def layer(self, moves_made: int) -> Array:
        """The unfinished positions after so many moves."""
        return np.arange(self._starts[moves_made], self._starts[moves_made + 1])

    @property
    def unfinished(self) -> Array:
        return np.arange(self.n_unfinished)

    def turns_of(self, seat: str) -> Array:
        """The unfinished positions in which this seat is to move."""
        return np.concatenate([self.layer(n) for n in range(seat == "O", self.game.n_cells, 2)])

    @property
    def finished(self) -> slice:
        return slice(self.n_unfinished, self.size)

    def children(self, ids: Array) -> Array:
        """(positions, cells): the position that each move leads to, or NOWHERE."""
        return self._number.take(self._child_codes(self._mine[ids], self._theirs[ids]), mode="clip")

    def positions(self, ids: Array) -> Positions:
        """The positions with these numbers."""
        mine, theirs = (self._cells.take(side[ids], axis=0) for side in (self._mine, self._theirs))
        return Positions(self.game, mine, theirs)

    @cached_property
    def everywhere(self) -> Positions:
        """All the unfinished positions. They are shared, so they cannot be changed."""
        found = self.positions(self.unfinished)
        for side in (found.mine, found.theirs, found.empty):
            side.flags.writeable = False
        return found

    def find(self, positions: Positions) -> Array:
        """The numbers of these positions."""
        ids = self._number[(positions.mine + 2 * positions.theirs) @ self._powers]
        if (ids == NOWHERE).any():
            raise ValueError(f"No game can reach {next(iter(positions[ids == NOWHERE]))}.")
        return ids

    def moves_made(self, ids: Array | slice) -> Array:
        return np.bitwise_count(self._mine[ids] | self._theirs[ids]).astype(np.int8)

    def is_lost(self, ids: Array | slice) -> Array:
        """Whether the move that led here made a line."""
        return self._has_line[self._theirs[ids]]

    @cached_property
    def results(self) -> Array:
        """For each finished position: +1 if X has won, -1 if O has, 0 for a draw."""
        x_moved_last = self.moves_made(self.finished) % 2
        return self.is_lost(self.finished) * (2 * x_moved_last - 1)

    def images(self, ids: Array) -> Array:
        """(symmetries, positions): each position's number once it is turned or flipped."""
        mine, theirs = self._mine[ids], self._theirs[ids]
        codes = self._turned.take(mine, axis=1) + 2 * self._turned.take(theirs, axis=1)
        return self._number.take(codes)

    @cached_property
    def _turned(self) -> Array:
        return np.stack([self._cells[:, cells] @ self._powers for cells in self.game.symmetries])


@lru_cache(maxsize=4)
def graph_of(game: Game) -> Graph:
    """The game's graph, built once."""
    return Graph(game)
