"""Every position of a game, numbered, with the moves that join them.

A position is seen from the mover's side, as *mine* and *theirs*. Take "XO..X....", with O to move:

- A set of cells is a *mask*, with bit c for cell c. Mine is cell 1, so its mask is 2. Theirs is
  cells 0 and 4, so 1 + 16. What depends on one set alone, such as whether it holds a line, is
  worked out once for all 512 masks, and then looked up.
- The position's *code* has a digit in base 3 for each cell: 0 if empty, 1 if mine and 2 if theirs.
  Here it is 2 + 1 × 3 + 2 × 81.
- Its *number*, or id, is its place in the list of the positions that a game can reach. One array
  turns codes into numbers.

To list the positions, take each board with the right counts of marks, and drop those on which play
must have gone on after a line was made. With gravity that test is not enough, so every move is
played out instead. The list is sorted by moves made, and so every move leads to a later position:
one pass from the end solves the game.

To make a move, swap mine and theirs, and add a 2 in the digit of the cell. That is so quick that
no table of moves is stored. Each step is done by NumPy, for many positions at once.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise

import numpy as np

from ttt.core.board import Board
from ttt.core.game import SEATS, Array, Game, line_worth, other
from ttt.core.positions import Positions

BATCH = 8192
"""Positions handled at once: few enough to stay in the processor's cache."""

MAX_TABLE_POSITIONS = 200_000
"""The largest game for which a player's every move is held in one table."""

NOWHERE = -1
"""Where an illegal move leads. An array over positions ends with a spare slot for it."""


def batches(ids: Array) -> Iterator[Array]:
    """Position numbers, a batch at a time."""
    return (ids[start : start + BATCH] for start in range(0, len(ids), BATCH))


class Graph:
    """The unfinished positions are numbered first, in order of moves made; then the finished."""

    def __init__(self, game: Game) -> None:
        self.game = game
        masks, cells = np.arange(2**game.n_cells), np.arange(game.n_cells)
        self._powers = 3**cells

        # Tables with a row for each mask.
        self._cells_in = (masks[:, None] >> cells & 1).astype(bool)
        self._code_of = self._cells_in @ self._powers
        lines = np.array([sum(1 << cell for cell in line) for line in game.lines])
        held = masks[:, None] & lines == lines
        self._has_line = held.any(axis=1)
        on_every_line = np.bitwise_and.reduce(np.where(held, lines, -1), axis=1)

        # Tables with a row for each mask of taken cells.
        self._legal = legal = Positions(game, self._cells_in, np.zeros_like(self._cells_in)).legal
        self._n_legal = legal.sum(axis=1, dtype=np.uint8)
        self._legal_cells_first = np.argsort(~legal, kind="stable").astype(np.int8)
        # An illegal move goes past the largest code. Clipped to that, it finds NOWHERE.
        self._added_by_move = np.where(legal, 2 * self._powers, 3**game.n_cells)

        if game.gravity:
            mine, theirs = self._played_out()
        else:
            mine, theirs = _with_fair_counts(game)
            # I have no line, and if they have any, their last move was on all of them.
            possible = ~self._has_line[mine] & (on_every_line != 0)[theirs]
            mine, theirs = mine[possible], theirs[possible]
        self._mine, self._theirs, starts = self._in_stages(mine, theirs)
        self.size, self.n_unfinished = len(mine), starts[-1]
        self._stages = [(first, last) for first, last in pairwise(starts) if first < last]

        self._number_of_code = np.full(3**game.n_cells, NOWHERE, np.int32)
        for start in range(0, self.size, BATCH):
            codes = self._code(*self._masks(slice(start, start + BATCH)))
            self._number_of_code[codes] = np.arange(start, start + len(codes))

    def _masks(self, ids: Array | slice) -> tuple[Array, Array]:
        return self._mine[ids], self._theirs[ids]

    def _code(self, mine: Array, theirs: Array) -> Array:
        return self._code_of.take(mine) + 2 * self._code_of.take(theirs)

    def _played_out(self) -> tuple[Array, Array]:
        """The masks of every position, found by making every move from the empty board on."""
        mine = theirs = np.zeros(1, int)
        layers = [(mine, theirs)]
        for _ in range(self.game.n_cells):
            rows, cells = np.nonzero(self._legal[mine | theirs] & ~self._has_line[theirs, None])
            mine, theirs = theirs[rows], mine[rows] | 1 << cells
            _, distinct = np.unique(self._code(mine, theirs), return_index=True)
            mine, theirs = mine[distinct], theirs[distinct]
            layers.append((mine, theirs))
        mine, theirs = np.hstack(layers).astype(np.uint16)
        return mine, theirs

    def _in_stages(self, mine: Array, theirs: Array) -> tuple[Array, Array, list[int]]:
        """The positions in order, and where each stage starts. The last start is of the finished.

        A *stage* is the unfinished positions with so many moves made and so many to choose from,
        so that their moves fill a rectangular array.
        """
        n_taken = self._cells_in.sum(axis=1)
        sort_key = n_taken * (self.game.n_cells + 1) + self._n_legal
        _, stage_of_taken = np.unique(sort_key, return_inverse=True)
        full = int(stage_of_taken[-1])
        stage = stage_of_taken.astype(np.uint8)[mine | theirs]
        over = np.flatnonzero(self._has_line[theirs] | (stage == full))
        stage[over] = full + np.bitwise_count(mine[over] | theirs[over])
        order = np.argsort(stage, kind="stable")
        starts = np.searchsorted(stage.take(order), np.arange(full + 1, dtype=np.uint8))
        return mine.take(order), theirs.take(order), starts.tolist()

    def stages(self) -> Iterator[tuple[str, Array]]:
        """Each stage, earliest first: the seat that is to move, and the positions."""
        for first, last in self._stages:
            taken = int(self._mine[first] | self._theirs[first])
            yield SEATS[taken.bit_count() % 2], np.arange(first, last)

    @property
    def unfinished(self) -> Array:
        return np.arange(self.n_unfinished)

    def turns_of(self, seat: str) -> Array:
        """The unfinished positions in which this seat is to move."""
        return np.concatenate([ids for mover, ids in self.stages() if mover == seat])

    @property
    def finished(self) -> slice:
        return slice(self.n_unfinished, self.size)

    def children(self, ids: Array) -> Array:
        """(positions, cells): the position that each move leads to, or NOWHERE."""
        mine, theirs = self._masks(ids)
        codes = self._added_by_move.take(mine | theirs, axis=0) + self._code(theirs, mine)[:, None]
        return self._number_of_code.take(codes, mode="clip")

    def moves(self, ids: Array) -> tuple[Array, Array]:
        """(moves, positions): each legal move's cell, and where it leads. All from one stage."""
        mine, theirs = self._masks(ids)
        taken = mine | theirs
        cells = self._legal_cells_first.take(taken, axis=0)[:, : self._n_legal[taken[0]]].T.copy()
        codes = (2 * self._powers).take(cells, mode="wrap")  # Nothing wraps: it spares a check.
        codes += self._code(theirs, mine)
        return cells, self._number_of_code.take(codes, mode="wrap")

    def positions(self, ids: Array) -> Positions:
        """The positions with these numbers."""
        mine, theirs = (self._cells_in.take(masks, axis=0) for masks in self._masks(ids))
        return Positions(self.game, mine, theirs)

    @cached_property
    def everywhere(self) -> Positions:
        """All the unfinished positions. They are shared, so they cannot be changed."""
        found = self.positions(self.unfinished)
        for side in (found.mine, found.theirs, found.empty, found.legal):
            side.flags.writeable = False
        return found

    def find(self, positions: Positions) -> Array:
        """The numbers of these positions."""
        ids = self._number_of_code[(positions.mine + 2 * positions.theirs) @ self._powers]
        if (ids == NOWHERE).any():
            raise ValueError(f"No game can reach {next(iter(positions[ids == NOWHERE]))}.")
        return ids

    def number_of(self, board: Board) -> int:
        """The number of one board's position."""
        digits = str(board).replace(".", "0").replace(board.to_move, "1")
        return int(self._number_of_code[int(digits.replace(other(board.to_move), "2")[::-1], 3)])

    def numbers(self, mine: Array, theirs: Array) -> Array:
        """The numbers of the positions with these masks."""
        return self._number_of_code.take(self._code(mine, theirs))

    def moves_made(self, ids: Array | slice) -> Array:
        return np.bitwise_count(self._mine[ids] | self._theirs[ids]).astype(np.int8)

    def worth(self, ids: Array | slice) -> Array:
        """For the side that moved into each position: +1 if that won, -1 if it lost, else 0."""
        return self._has_line[self._theirs[ids]] * np.int8(line_worth(self.game))

    @cached_property
    def results(self) -> Array:
        """For each finished position: +1 if X has won, -1 if O has, 0 for a draw."""
        x_moved_last = self.moves_made(self.finished) % 2
        return self.worth(self.finished) * (2 * x_moved_last - 1)

    def images(self, ids: Array) -> Array:
        """(symmetries, positions): each position's number once it is turned or flipped."""
        return self._number_of_code.take(self.turned_codes(ids))

    def turned_codes(self, ids: Array) -> Array:
        """(symmetries, positions): the codes of `images`, which are in the same order."""
        mine, theirs = self._masks(ids)
        return self._turned_code_of.take(mine, 1) + 2 * self._turned_code_of.take(theirs, 1)

    @cached_property
    def _turned_code_of(self) -> Array:
        turned = [self._cells_in[:, cells] @ self._powers for cells in self.game.symmetries]
        return np.array(turned, np.int32)


def _with_fair_counts(game: Game) -> tuple[Array, Array]:
    """The masks of the boards on which they have as many marks as I do, or one more, by code.

    To try all the codes would be slow. So every way to fill half the cells is listed, and each
    high half is joined to just the low halves that make up the count.
    """
    n_low = (game.n_cells + 1) // 2
    digits = np.arange(3**n_low)[:, None] // 3 ** np.arange(n_low) % 3
    halves = (np.stack([digits == 1, digits == 2]) @ 2 ** np.arange(n_low)).astype(np.uint16)
    leads = (digits == 2).sum(axis=1) - (digits == 1).sum(axis=1)
    fitting = {lead: halves[:, np.isin(leads + lead, (0, 1))] for lead in set(leads.tolist())}
    highs = halves[:, : 3 ** (game.n_cells - n_low)] << n_low
    lows = [fitting[lead] for lead in leads[: highs.shape[1]].tolist()]
    mine, theirs = np.hstack(lows) | highs.repeat([low.shape[1] for low in lows], axis=1)
    return mine, theirs


@lru_cache(maxsize=4)
def graph_of(game: Game) -> Graph:
    """The game's graph, built once."""
    return Graph(game)


def fits_a_table(game: Game) -> bool:
    """Whether the game has few enough positions to keep a row for each."""
    return graph_of(game).size <= MAX_TABLE_POSITIONS


def require_small(game: Game, what: str) -> None:
    """Refuse a game that does not fit a table."""
    if not fits_a_table(game):
        raise ValueError(
            f"{what} is limited to {MAX_TABLE_POSITIONS:,} positions, and {game} has "
            f"{graph_of(game).size:,}. Any board of up to 12 cells fits, as does 4×4 with gravity."
        )
