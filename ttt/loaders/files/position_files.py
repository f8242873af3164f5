"""Files with a position on each row, and perhaps a move."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ttt.core.game import Array, Game, GameLike, given_game
from ttt.core.notation import Marks
from ttt.core.solver import GRADES
from ttt.loaders.files.columns import log_layout, position_sheet
from ttt.loaders.files.csv_reader import Input, wanting
from ttt.loaders.files.readings import NO_MOVE, Options
from ttt.loaders.files.rows import grades, read_entries, require_known_turns, texts

LARGE = 3_000_000
"""Rows past which a table uses categories and small integers, to fit in memory."""


def read_positions(
    path: Input,
    *,
    game: GameLike | None = None,
    first_cell: int | None = None,
    marks: Marks | None = None,
    to_move: str | None = None,
    skip_bad: bool = False,
    move_column: str | int | None = None,
) -> pd.DataFrame:
    """From a file or a DataFrame: board, to_move, and move and grade (NA if there is no move)."""
    game = given_game(game)
    options = Options(game, first_cell, marks, to_move, bool(skip_bad), move_column)
    with wanting("board,to_move,move\n....X....,O,0\nO...X....,X,8", "ttt.read_positions"):
        sheet = position_sheet(path, game)
        layout = log_layout(sheet, options)
        reading = read_entries(sheet, layout, options)
        if reading.bad.all():
            raise reading.error()
        reading.skip(reading.bad, skip_bad)
    require_known_turns(reading)
    columns = graded(reading.records[~reading.bad], sheet.game, "string")
    columns["move"] = pd.arrays.IntegerArray(columns["move"], columns["move"] == NO_MOVE)
    table = pd.DataFrame(columns, copy=False)
    said = {sheet.path.name: sheet.account(layout.roles) | reading.conventions}
    skipped = int(reading.bad.sum())
    table.attrs = {"skipped": skipped, "passed_over": sheet.passed_over, "columns": said}
    return table


def text_column(words: Sequence[str] | Array, picks: Array, dtype: Any = str) -> Any:
    """The word that each row picks, or NA for -1. The words must all differ."""
    index = words if isinstance(words, pd.Index) else pd.Index(words, dtype=dtype)
    column = pd.Categorical.from_codes(picks, index)
    return column if len(picks) > LARGE else column.categories.array.take(picks, allow_fill=True)


def compact(numbers: Array, small: type = np.int8) -> Array:
    """A column of whole numbers."""
    return numbers.astype(small if len(numbers) > LARGE else int)


def graded(entries: Array, game: Game, dtype: Any = str) -> dict[str, Any]:
    """The columns board, to_move, move and grade."""
    boards = np.unique(entries["board"])
    picks = boards.searchsorted(entries["board"])
    return {
        "board": text_column(texts(boards, game), picks, dtype),
        "to_move": text_column(["X", "O"], (entries["turn"] == b"O").view(np.int8), dtype),
        "move": compact(entries["cell"]),
        "grade": text_column(GRADES, grades(entries, game), dtype),
    }
