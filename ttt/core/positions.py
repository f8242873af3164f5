"""A batch of positions seen from the mover's side: what rules and learners look at."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, TypeAlias

import numpy as np

from ttt.core.board import Board, BoardLike, board_of
from ttt.core.game import SEATS, Array, Game, GameLike, common_game, given_game


@dataclass(frozen=True, eq=False, repr=False)
class Positions:
    """Many positions. `mine`, `theirs`, `empty` and `legal` are (positions, cells) booleans."""

    game: Game
    mine: Array
    theirs: Array

    @classmethod
    def of(cls, boards: Iterable[BoardLike], *, game: GameLike | None = None) -> "Positions":
        """These boards, each as its mover sees it."""
        boards = list(boards)
        game = common_game(given_game(game), *boards)
        parsed = [b if isinstance(b, Board) else Board.parse(b, game=game) for b in boards]
        marks = np.array([list(str(board)) for board in parsed], str).reshape(-1, game.n_cells)
        mine = marks == np.array([board.to_move for board in parsed], str)[:, None]
        return cls(game, mine, (marks != ".") & ~mine)

    def __len__(self) -> int:
        return len(self.mine)

    def __repr__(self) -> str:
        return f"<{len(self):,} positions of {self.game}>"

    def __getitem__(self, rows: Array | slice | int | np.bool_) -> "Positions":
        """A smaller batch. One number gives a batch of one."""
        mine, theirs = np.atleast_2d(self.mine[rows], self.theirs[rows])
        if mine.ndim != 2 or isinstance(rows, tuple):
            raise ValueError("Pick positions with a number, a slice, a list of numbers or a mask.")
        return Positions(self.game, mine, theirs)

    def __iter__(self) -> Iterator[Board]:
        """Each position as the board on which X began."""
        second = (self.mine.sum(axis=1) < self.theirs.sum(axis=1))[:, None]
        xs, os = np.where(second, self.theirs, self.mine), np.where(second, self.mine, self.theirs)
        letters = np.array(list(".XO"))[xs + 2 * os]
        for row, turn in zip(letters.tolist(), second.ravel().tolist(), strict=True):
            yield board_of("".join(row), SEATS[turn], self.game)

    @cached_property
    def empty(self) -> Array:
        return ~(self.mine | self.theirs)

    @cached_property
    def legal(self) -> Array:
        """The empty cells that may be played. Without gravity, that is all of them."""
        if not self.game.gravity:
            return self.empty
        legal = self.empty.copy()
        legal[:, : -self.game.cols] &= ~self.empty[:, self.game.cols :]  # The cell below is taken.
        return legal

    def highest(self, values: Array, among: Array | None = None) -> Array:
        """For each position, the first cell with the highest value: by default, of the legal."""
        return np.where(self.legal if among is None else among, values, -np.inf).argmax(axis=1)

    def orientations(self, cells: Any = None) -> "Positions | tuple[Positions, Array]":
        """The batch once for each of `game.symmetries`: first as it is, and repeats included.

        `cells` is a move for each position, or (positions, cells) weights. If it is given, the
        result is a pair: the positions, and the moves or weights turned with them.
        """
        symmetries = self.game.symmetries

        def turn(grids: Array) -> Array:
            return np.concatenate([grids[:, source] for source in symmetries])

        turned = Positions(self.game, turn(self.mine), turn(self.theirs))
        if cells is None:
            return turned
        cells = np.asarray(cells)
        if cells.shape == self.mine.shape:
            return turned, turn(cells)
        if cells.shape != (len(self),) or not np.isin(cells, symmetries).all():
            raise ValueError(
                f"cells must be {len(self):,} moves from 0 to {self.game.n_cells - 1}, one for "
                f"each position, or weights shaped {self.mine.shape}."
            )
        return turned, turn(cells[:, None] == np.arange(self.game.n_cells)).argmax(axis=1)

    def lines(self, *, mine: int | None = None, theirs: int | None = None) -> Array:
        """(positions, lines): which lines hold exactly so many marks of each side."""
        my_count, their_count = self._counts
        return (mine is None or my_count == mine) & (
            their_count >= 0 if theirs is None else their_count == theirs
        )

    def through(self, lines: Array) -> Array:
        """(positions, cells): how many of the given lines pass through each legal cell."""
        return (lines.astype(np.float32) @ _lines_by_cells(self.game)) * self.legal

    def along(self, cells: Array) -> Array:
        """(positions, lines): how many of the given cells lie on each line."""
        return cells.astype(np.float32) @ _lines_by_cells(self.game).T

    @cached_property
    def _counts(self) -> tuple[Array, Array]:
        return self.along(self.mine), self.along(self.theirs)


Rule: TypeAlias = Callable[[Positions], Array]
"""From positions to a weight for each cell of each."""


@cache
def _lines_by_cells(game: Game) -> Array:
    matrix = np.zeros((len(game.lines), game.n_cells), np.float32)
    np.put_along_axis(matrix, np.array(game.lines), 1, axis=1)
    return matrix
