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
        self._empty_first = np.argsort(self._cells, kind="stable").astype(np.int8)

        mine, theirs, self._has_line = _legal_positions(game, self._cells)
        moves_made = np.bitwise_count(mine | theirs)
        stage = moves_made + (self._has_line[theirs] | (moves_made == n)) * np.uint8(n + 1)
        order = np.argsort(stage, kind="stable")
        self._mine, self._theirs = mine.take(order), theirs.take(order)
        self._starts = np.searchsorted(stage.take(order), np.arange(n + 1, dtype=np.uint8))
        self.size, self.n_unfinished = len(order), int(self._starts[-1])
        del order, mine, theirs
        self._number = np.full(3**n, NOWHERE, np.int32)
        for start in range(0, self.size, BATCH):
            codes = self._code(
                self._mine[start : start + BATCH], self._theirs[start : start + BATCH]
            )
            self._number[codes] = np.arange(start, start + len(codes))

    def _code(self, mine: Array, theirs: Array) -> Array:
        return self._ternary.take(mine) + 2 * self._ternary.take(theirs)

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
        mine, theirs = self._mine[ids], self._theirs[ids]
        codes = self._steps.take(mine | theirs, axis=0) + self._code(theirs, mine)[:, None]
        return self._number.take(codes, mode="clip")

    def moves(self, ids: Array) -> tuple[Array, Array]:
        """(moves, positions): each legal move's cell, and where it leads. All from one layer."""
        mine, theirs = self._mine[ids], self._theirs[ids]
        taken = mine | theirs
        free = self.game.n_cells - int(taken[0]).bit_count()
        cells = self._empty_first.take(taken, axis=0)[:, :free].T.copy()
        codes = (2 * self._powers).take(cells, mode="wrap")
        codes += self._code(theirs, mine)
        return cells, self._number.take(codes, mode="wrap")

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
        return self._number.take(self.turned_codes(ids))

    def turned_codes(self, ids: Array) -> Array:
        """(symmetries, positions): the codes of `images`, which are in the same order."""
        mine, theirs = self._mine[ids], self._theirs[ids]
        return self._turned.take(mine, axis=1) + 2 * self._turned.take(theirs, axis=1)

    @cached_property
    def _turned(self) -> Array:
        return np.stack(
            [self._cells[:, cells] @ self._powers for cells in self.game.symmetries], dtype=np.int32
        )


def _legal_positions(game: Game, cells: Array) -> tuple[Array, Array, Array]:
    """The (mine, theirs) masks of every position, in order of code; and which masks hold a line.

    They have as many marks as I do, or one more. I have no line, and if they have any, then one of
    their marks is on all of them: it was their last move.
    """
    masks, half = np.arange(len(cells)), (game.n_cells + 1) // 2
    lines = np.array([sum(1 << cell for cell in line) for line in game.lines])
    held = masks[:, None] & lines == lines
    has_line, one_move_made_all = (
        held.any(axis=1),
        np.bitwise_and.reduce(np.where(held, lines, -1), axis=1) != 0,
    )

    digits = np.arange(3**half)[:, None] // 3 ** np.arange(half) % 3
    halves = (np.stack([digits == 1, digits == 2]) @ 2 ** np.arange(half)).astype(np.uint16)
    leads = (digits == 2).sum(axis=1) - (digits == 1).sum(axis=1)
    # Each top half of the board goes with the bottom halves that even up its count of marks.
    fitting = {lead: halves[:, np.isin(leads + lead, (0, 1))] for lead in set(leads.tolist())}
    tops = halves[:, : 3 ** (game.n_cells - half)] << half
    bottoms = [fitting[lead] for lead in leads[: tops.shape[1]].tolist()]
    mine, theirs = np.concatenate(bottoms, axis=1) | tops.repeat(
        [b.shape[1] for b in bottoms], axis=1
    )
    legal = ~has_line[mine] & one_move_made_all[theirs]
    return mine[legal], theirs[legal], has_line


@lru_cache(maxsize=4)
def graph_of(game: Game) -> Graph:
    """The game's graph, built once."""
    return Graph(game)
