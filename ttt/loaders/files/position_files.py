"""Files with a position on each row, and perhaps a move."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from ttt.core.game import STANDARD, Array, Game, GameLike, given_game, written
from ttt.core.notation import LETTERS, Marks, plain
from ttt.core.solver import GRADES
from ttt.loaders.files.columns import log_layout
from ttt.loaders.files.csv_reader import Input, Sheet, read_sheet, wanting
from ttt.loaders.files.headers import SIZE, is_board
from ttt.loaders.files.readings import NO_MOVE, Options
from ttt.loaders.files.rows import grades, read_entries, require_known_turns, texts

if TYPE_CHECKING:
    import pandas as pd


def read_positions(
    path: Input,
    *,
    game: GameLike | None = None,
    first_cell: int | None = None,
    marks: Marks | None = None,
    to_move: str | None = None,
    skip_bad: bool = False,
    move_column: str | int | None = None,
) -> "pd.DataFrame":
    """From a file or a DataFrame: board, to_move, and move and grade (NA if there is no move)."""
    import pandas as pd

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


def position_sheet(path: Input, game: Game | None) -> Sheet:
    """The file's rows, split on spaces if nothing else splits them."""
    size = game or STANDARD

    def is_data(text: str) -> bool:
        number = re.fullmatch(r"-?(\d\d?|\d+[.,]\d+(e[-+]?\d+)?)", word := plain(text))
        return word in LETTERS or bool(number) or is_board(text, size)

    sheet = read_sheet(path, size, is_data)
    first = sheet.first_rows[0]
    if len(sheet.header) < 2 and not any(first[1:]) and not is_board(first[0], size):
        sheet = read_sheet(path, size, is_data, delimiter=" ")
    first, rows = sheet.first_rows[0], sheet.rows
    numbered = ",".join(map(str, range(size.n_cells)))
    indexed = not first[0] and len(sheet.lines) > 1 and is_board(sheet.top(0)[1], size, 0)
    indexed = indexed and all(re.fullmatch(r"\d?\d?", text) for text in first)
    # pandas writes row numbers, and column numbers for a header.
    if not sheet.header and (indexed or numbered in ",".join(first)):
        if len(sheet.lines) == 1:
            raise sheet.error("there is a header but no rows.")
        lines = sheet.lines[1:]
        sheet = replace(sheet, names=first, rows=lambda: islice(rows(), 1, None), lines=lines)
    return replace(sheet, game=recorded_game(sheet, game))


def recorded_game(sheet: Sheet, given: Game | None) -> Game:
    """The game that a file was saved for, if it says. That must be the one given, if one is."""
    # A download of the standard game has no size columns.
    is_download = {"helped", "uid"} <= set(sheet.header)
    found = _game_in_columns(sheet) if sheet.is_saved_player else STANDARD if is_download else None
    if found and given and found != given:
        raise ValueError(
            f"Cannot mix {found}, which {sheet.path} is for, and {given}. "
            f"Pass game=ttt.{found!r}, which on a command line is {written(found)}."
        )
    return found or given or STANDARD


def _game_in_columns(sheet: Sheet) -> Game:
    written = sheet.texts(*map(sheet.column, (*SIZE, "rules")))
    games = set()
    for words in dict.fromkeys(written):
        try:
            games.add(Game.parse(" ".join(map(plain, words.split()))))
        except ValueError as error:
            sheet.refuse(written == words, f"bad rows, cols or k ({error}). Is it cut short?")
        if len(games) > 1:
            sheet.refuse(written == words, "rows, cols, k and rules must be the same on every row.")
    return games.pop()


LARGE = 3_000_000
"""Rows past which a table uses categories and small integers, to fit in memory."""


def text_column(words: Sequence[str] | Array, picks: Array, dtype: Any = str) -> Any:
    """The word that each row picks, or NA for -1. The words must all differ."""
    import pandas as pd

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
