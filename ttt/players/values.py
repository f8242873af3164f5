"""Playing the highest value. A value is not a chance: only the order within a board counts."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np

from ttt.core.board import Board, legal_cell
from ttt.core.game import Array, Game
from ttt.core.graph import graph_of
from ttt.core.notation import Marks
from ttt.core.positions import Positions
from ttt.players.evidence import Evidence, memory_of
from ttt.players.tables import Table, by_position, per_position

SHAPES = """Values are {board: {cell: value}}, {board: [a value for each cell]} or \
{(board, cell): value}. For anything else, such as values of the board after the move, say how to \
look them up:

    def values(board):
        return {cell: table.get(str(board.play(cell)), 0) for cell in board.empty_cells}

    ttt.Player.from_values(values)"""

GAPS = "Some boards have values for only some of their moves. The others count as 0."


def greedy(values: Array, at: Positions) -> Array:
    """Equal chances for the empty cells that share the highest value."""
    by_cell = np.where(at.empty, values, -np.inf).T.copy()  # NumPy reduces a long axis faster.
    if np.isnan(top := by_cell.max(axis=0)).any():
        raise ValueError(f"A value on {next(iter(at[np.isnan(top)]))} is not a number.")
    best = (by_cell == top) & at.empty.T
    return np.ascontiguousarray((best / best.sum(axis=0)).T)


@dataclass(frozen=True, eq=False)
class Values:
    """A learner's own dict or array of values, read afresh for each question."""

    values: Any
    game: Game
    marks: Marks | None = None

    def __call__(self, at: Positions) -> Array:
        return self.table()(at)

    def table(self) -> Table:
        """Its greedy moves as they are now."""
        known = memory_of(self)
        if not known:
            known["table"] = self._read()
        return known["table"]

    def _read(self) -> Table:
        if not isinstance(self.values, Mapping):
            return Table(greedy(*per_position(self.values, self.game)))
        default = _default(self.values, self.game)
        rows: dict[Board, dict[int, Any]] = {}
        for key, given in self.values.items():
            if isinstance(key, tuple) and len(key) == 2 and isinstance(given, Real):
                key, given = key[0], {key[1]: given}
            cells = _default(given, self.game) | _by_cell(given, self.game)
            if not (board := Board.parse(key, game=self.game, marks=self.marks)).is_over:
                rows.setdefault(board, {}).update(cells)
        filled = {board: _row(board, default | cells) for board, cells in rows.items()}
        table, unlisted = by_position(filled, self.game)
        table[list(unlisted)] = _row(Board.empty(game=self.game), default)
        found = Evidence(unlisted=unlisted)
        if any(default.values()):
            found = Evidence(notes={"What its dict lacks has the dict's own default value."})
        elif any(not cells.keys() >= set(board.empty_cells) for board, cells in rows.items()):
            found.notes.add(GAPS)
        return Table(greedy(table, graph_of(self.game).everywhere), found)


def best_cells(values: Callable[[Board], Any], board: Board) -> dict[int, int]:
    """Equal weights for the empty cells to which a function gives the highest value."""
    given = values(board)
    row = _row(board, _default(given, board.game) | _by_cell(given, board.game))
    top = max(row[cell] for cell in board.empty_cells)
    return {cell: 1 for cell in board.empty_cells if row[cell] == top}


def _default(values: Any, game: Game) -> dict[int, Any]:
    """What a defaultdict would hold for each cell, if its learner asked."""
    if (make := getattr(values, "default_factory", None)) is None:
        return {}
    one, again = (
        dict.fromkeys(range(game.n_cells), made)
        if isinstance(made, Real)
        else _default(made, game) | _by_cell(made, game)
        for made in (make(), make())
    )
    if one != again:
        raise ValueError("The dict's default is random. Give it a value for every move first.")
    return one


def _by_cell(given: Any, game: Game) -> dict[int, Any]:
    if isinstance(given, Mapping):
        blank = Board.empty(game=game)
        return {legal_cell(blank, move): value for move, value in given.items()}
    if (row := np.asarray(given, object)).size != game.n_cells:
        raise ValueError(f"{given!r:.40} is not a value for each cell. {SHAPES}")
    return dict(enumerate(row.flat))


def _row(board: Board, values: dict[int, Any]) -> list[float]:
    """Taken cells are passed over: tables hold all kinds of things there."""
    row = [0.0] * board.game.n_cells
    for cell in values.keys() & board.empty_cells:
        if not isinstance(values[cell], Real) or math.isnan(values[cell]):
            raise ValueError(f"Cell {cell} of {board} has {values[cell]!r:.40}, not a number.")
        row[cell] = float(values[cell])
    return row
