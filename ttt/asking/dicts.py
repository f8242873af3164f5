"""A learner's own values, in the shapes that people keep them in."""

import math
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from ttt.core.board import Board, PlayedOnError, board_of, cell_named
from ttt.core.enumeration import graph_of
from ttt.core.game import Array, Game, other
from ttt.core.notation import Marks
from ttt.core.positions import Positions

_SWAP = str.maketrans("XO", "OX")
_KEYS_COMPARED = 200
"""If this many of a dict's last keys are where they were, no key before them has been removed."""

SHAPES = """Values are {board: {cell: value}}, {board: [a value for each cell]} or \
{(board, cell): value}. For anything else, such as values of the board after the move, say how to \
look them up:

    def values(board):
        return {cell: table.get(str(board.play(cell)), 0) for cell in board.legal_cells}

    ttt.Player.from_values(values)"""


def fill(table: Array, values: Mapping[Any, Any], game: Game, marks: Marks | None) -> Array:
    """Write the values that a dict holds into a table of (unfinished positions, cells)."""
    rows: dict[Board, dict[int, Any]] = {}
    for key, given in values.items():
        written, row = _entry(key, given)
        with suppress(PlayedOnError):  # A board played on after its game ended is left out.
            board = Board.parse(written, game=game, marks=marks)
            rows.setdefault(board, {}).update(_by_cell(row, game))
    boards = [board for board in rows if not board.is_over]
    ids = graph_of(game).find(Positions.of(boards, game=game))
    counts = rows_that_count(ids, np.array(list(map(_o_began, boards)), bool))
    given = np.reshape([_row(board, rows[board]) for board in boards], (-1, game.n_cells))
    table[ids[counts]] = given[counts]
    return table


def rows_that_count(ids: Array, o_began: Array) -> Array:
    """The rows that count. Where a position is given for both beginners, X's version does."""
    by_x = np.zeros(ids.max(initial=0) + 1, bool)
    by_x[ids[~o_began]] = True
    return ~(o_began & by_x[ids])


class KeyIndex:
    """Finds one position's entries in a dict whose keys may spell a board in any way."""

    def __init__(self, values: dict[Any, Any], game: Game, marks: Marks | None) -> None:
        self.values, self.game, self.marks = values, game, marks
        self._keys: list[Any] = []
        self._keys_of: dict[Board, list[Any]] = {}

    def row(self, board: Board, default: list[float]) -> list[float]:
        """The values that the dict now holds for a board's position, or else the default."""
        self._catch_up()
        by_x = as_if_x_began(board)
        found: dict[int, Any] = {}
        for key in self._keys_of.get(by_x) or self._keys_of.get(_swapped(by_x), []):
            if key in self.values:
                found |= _by_cell(_entry(key, self.values[key])[1], self.game)
        return _row(board, dict(enumerate(default)) | found)

    def _catch_up(self) -> None:
        """A dict keeps its keys in order, so new ones come last, and a removal shifts the rest."""
        added = max(len(self.values) - len(self._keys), 0)
        newest = list(islice(reversed(self.values), added + _KEYS_COMPARED))[::-1]
        known, new = newest[: len(newest) - added], newest[len(newest) - added :]
        if len(self.values) < len(self._keys) or known != self._keys[-_KEYS_COMPARED:]:
            self._keys, self._keys_of, new = [], {}, list(self.values)
        for key in new:
            written, _ = _entry(key, self.values[key])
            with suppress(PlayedOnError):
                board = Board.parse(written, game=self.game, marks=self.marks)
                self._keys_of.setdefault(board, []).append(key)
            self._keys.append(key)


def on_board(given: Any, board: Board) -> list[float]:
    """One board's values, as a number for every cell. What is missing counts as 0."""
    return _row(board, _by_cell(given, board.game), 0.0)


def default_of(values: Any, game: Game) -> dict[int, Any]:
    """What a defaultdict would hold for each cell, if its learner asked."""
    if (make := getattr(values, "default_factory", None)) is None:
        return {}
    one, again = (
        dict.fromkeys(range(game.n_cells), made) if isinstance(made, Real) else _by_cell(made, game)
        for made in (make(), make())
    )
    if one != again:
        raise ValueError("The dict's default is random. Give it a value for every move first.")
    return one


def _entry(key: Any, given: Any) -> tuple[Any, Any]:
    """An item of a dict, as a board and its values."""
    if isinstance(key, tuple) and len(key) == 2 and isinstance(given, Real):
        return key[0], {key[1]: given}
    return key, given


def _by_cell(given: Any, game: Game) -> dict[int, Any]:
    if isinstance(given, Mapping):
        return default_of(given, game) | {cell_named(move, game): v for move, v in given.items()}
    if (row := np.asarray(given, object)).size != game.n_cells:
        raise ValueError(f"{given!r:.40} is not a value for each cell. {SHAPES}")
    return dict(enumerate(row.flat))


def _row(board: Board, values: dict[int, Any], missing: float = math.nan) -> list[float]:
    """Illegal moves are passed over: tables hold all kinds of things there."""
    row = [missing] * board.game.n_cells
    for cell in values.keys() & board.legal_cells:
        if not isinstance(values[cell], Real) or math.isnan(values[cell]):
            raise ValueError(f"Cell {cell} of {board} has {values[cell]!r:.40}, not a number.")
        row[cell] = float(values[cell])
    return row


def as_if_x_began(board: Board) -> Board:
    """The same position, with the marks swapped if O made the first move."""
    return _swapped(board) if _o_began(board) else board


def _o_began(board: Board) -> bool:
    return str(board).count("X") - str(board).count("O") != (board.to_move == "O")


def _swapped(board: Board) -> Board:
    return board_of(str(board).translate(_SWAP), other(board.to_move), board.game)
