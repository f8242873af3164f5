"""Playing the highest value. A value is not a chance: only the order within a board counts."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ttt.adapters.arrays import per_position
from ttt.adapters.dicts import as_array, default_of, on_board
from ttt.adapters.evidence import Evidence, memory_of
from ttt.core.board import Board
from ttt.core.game import Array, Game
from ttt.core.graph import graph_of
from ttt.core.positions import Positions
from ttt.players.tables import Table
from ttt.support.notation import Marks

_GAPS = "Some boards have values for only some of their moves. The others count as 0."


def greedy(values: Array, at: Positions) -> Array:
    """Equal chances for the empty cells that share the highest value."""
    by_cell = np.where(at.empty, values, -np.inf).T.copy()  # NumPy reduces a long axis faster.
    if np.isnan(top := by_cell.max(axis=0)).any():
        raise ValueError(f"A value on {next(iter(at[np.isnan(top)]))} is not a number.")
    best = (by_cell == top) & at.empty.T
    return np.ascontiguousarray((best / best.sum(axis=0)).T)


def partly_known(values: Array, game: Game) -> Table:
    """Greedy play on a table with NaN for the values that are missing. Those count as 0."""
    at, missing = graph_of(game).everywhere, np.isnan(values)
    unlisted = missing.all(axis=1)
    found = Evidence(unlisted=set(np.flatnonzero(unlisted).tolist()))
    if (missing & at.empty)[~unlisted].any():
        found.notes.add(_GAPS)
    return Table(greedy(np.where(missing, 0, values), at), found)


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
        if not (known := memory_of(self)):
            known["table"] = self._read()
        return known["table"]

    def _read(self) -> Table:
        if not isinstance(self.values, Mapping):
            return Table(greedy(*per_position(self.values, self.game)))
        default = on_board(default_of(self.values, self.game), Board.empty(game=self.game))
        values = as_array(self.values, self.game, self.marks)
        if not any(default):
            return partly_known(values, self.game)
        filled, at = np.where(np.isnan(values), default, values), graph_of(self.game).everywhere
        note = "What its dict lacks has the dict's own default value."
        return Table(greedy(filled, at), Evidence(notes={note}))


def best_cells(values: Callable[[Board], Any], board: Board) -> dict[int, int]:
    """Equal weights for the empty cells to which a function gives the highest value."""
    row = on_board(values(board), board)
    top = max(row[cell] for cell in board.empty_cells)
    return {cell: 1 for cell in board.empty_cells if row[cell] == top}
