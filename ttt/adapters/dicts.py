"""A learner's own values, in the shapes that people keep them in."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np

from ttt.adapters.arrays import blank_table, standing
from ttt.core.board import Board, legal_cell
from ttt.core.game import Array, Game
from ttt.core.graph import graph_of
from ttt.core.positions import Positions
from ttt.support.notation import Marks

SHAPES = """Values are {board: {cell: value}}, {board: [a value for each cell]} or \
{(board, cell): value}. For anything else, such as values of the board after the move, say how to \
look them up:

    def values(board):
        return {cell: table.get(str(board.play(cell)), 0) for cell in board.empty_cells}

    ttt.Player.from_values(values)"""


def as_array(values: Mapping[Any, Any], game: Game, marks: Marks | None) -> Array:
    """(unfinished positions, cells): the values that a dict holds, and NaN where it has none."""
    table = blank_table(game)
    rows: dict[Board, dict[int, Any]] = {}
    for key, given in values.items():
        if isinstance(key, tuple) and len(key) == 2 and isinstance(given, Real):
            key, given = key[0], {key[1]: given}
        board = Board.parse(key, game=game, marks=marks)
        rows.setdefault(board, {}).update(_by_cell(given, game))
    boards = [board for board in rows if not board.is_over]
    ids = graph_of(game).find(Positions.of(boards, game=game))
    counts = standing(ids, np.array([_beginner(board) == "O" for board in boards], bool))
    given = np.reshape([_row(board, rows[board]) for board in boards], (-1, game.n_cells))
    table[ids[counts]] = given[counts]
    return table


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


def _by_cell(given: Any, game: Game) -> dict[int, Any]:
    if isinstance(given, Mapping):
        blank = Board.empty(game=game)
        return default_of(given, game) | {legal_cell(blank, move): v for move, v in given.items()}
    if (row := np.asarray(given, object)).size != game.n_cells:
        raise ValueError(f"{given!r:.40} is not a value for each cell. {SHAPES}")
    return dict(enumerate(row.flat))


def _row(board: Board, values: dict[int, Any], missing: float = math.nan) -> list[float]:
    """Taken cells are passed over: tables hold all kinds of things there."""
    row = [missing] * board.game.n_cells
    for cell in values.keys() & board.empty_cells:
        if not isinstance(values[cell], Real) or math.isnan(values[cell]):
            raise ValueError(f"Cell {cell} of {board} has {values[cell]!r:.40}, not a number.")
        row[cell] = float(values[cell])
    return row


def _beginner(board: Board) -> str:
    """The mark that made the first move."""
    lead = str(board).count("X") - str(board).count("O")
    return {1: "X", 0: board.to_move, -1: "O"}[lead]
