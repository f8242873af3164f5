"""The readers' results as DataFrames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ttt.core.game import Array, Game
from ttt.core.solver import GRADES
from ttt.files.entries import grades, texts
from ttt.files.readings import NO_MOVE

LARGE = 3_000_000
"""Rows past which a table uses categories and small integers, to fit in memory."""


def text_column(words: Sequence[str] | Array, picks: Array, dtype: Any = str) -> Any:
    """The word that each row picks, or NA for -1. The words must all differ."""
    index = words if isinstance(words, pd.Index) else pd.Index(words, dtype=dtype)
    column = pd.Categorical.from_codes(picks, index)
    return column if len(picks) > LARGE else column.categories.array.take(picks, allow_fill=True)


def small_numbers(numbers: Array) -> Array:
    """A column of cells or move numbers."""
    return numbers.astype(np.int8 if len(numbers) > LARGE else int)


def graded(entries: Array, game: Game, dtype: Any = str) -> dict[str, Any]:
    """The columns board, to_move, move and grade."""
    boards = np.unique(entries["board"])
    picks = boards.searchsorted(entries["board"])
    grade = np.where(entries["cell"] == NO_MOVE, -1, grades(entries, game))
    return {
        "board": text_column(texts(boards, game), picks, dtype),
        "to_move": text_column(["X", "O"], (entries["turn"] == b"O").view(np.int8), dtype),
        "move": small_numbers(entries["cell"]),
        "grade": text_column(GRADES, grade, dtype),
    }
