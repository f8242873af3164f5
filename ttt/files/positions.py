"""Files with a position on each row, and perhaps a move."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from ttt.core.board import Board, beginner, legal_cell, turn_shown
from ttt.core.game import Game
from ttt.core.notation import Marks, board_text, legend, plain
from ttt.files.layouts import Layout, find_layout, plausible_marks, position_sheet, recorded_game
from ttt.files.options import Options
from ttt.files.readings import (
    Reading,
    cell_reader,
    grade_all,
    report_bad_rows,
    settle,
)
from ttt.files.sheets import Sheet, field

if TYPE_CHECKING:
    import pandas as pd


_Written = tuple[tuple[str, ...], str, str]
"""A row's board, turn and move, as the file has them."""


class Entry(NamedTuple):
    """One row, read."""

    board: Board
    move: int | None
    turn_known: bool


def read_positions(
    path: str | os.PathLike[str],
    *,
    game: Game | None = None,
    first_cell: int | None = None,
    marks: Marks | None = None,
    to_move: str | None = None,
    skip_bad: bool = False,
) -> "pd.DataFrame":
    """A row for each row read: board, to_move, move and grade (both NA if there is no move)."""
    import pandas as pd

    sheet, game = position_sheet(path, game)
    reading = read_entries(sheet, game, Options(game, first_cell, marks, to_move))
    report_bad_rows(sheet, reading, skip_bad)
    require_known_turns(sheet, reading.good)
    entries = reading.good.values()
    table = pd.DataFrame(
        {
            "board": pd.array([str(entry.board) for entry in entries], "string"),
            "to_move": pd.array([entry.board.to_move for entry in entries], "string"),
            "move": pd.array([entry.move for entry in entries], "Int64"),
            "grade": pd.array([None] * len(entries), "string"),
        }
    )
    moved = (entry.board for entry in entries if entry.move is not None)
    table.loc[table.move.notna(), "grade"] = grade_all(moved, table.move.dropna(), game)
    table.attrs["skipped"] = len(reading.bad)
    return table


def read_entries(sheet: Sheet, game: Game, options: Options) -> Reading[Entry]:
    """Read every row under each plausible `first_cell` and `marks`, and keep the one that fits."""
    layout = find_layout(sheet, game)
    if options.first_cell is None and (layout.move is None or recorded_game(sheet)):
        options = replace(options, first_cell=0)
    # Large files repeat themselves, so each different row is read once, at its first line.
    firsts: dict[_Written | None, int] = {}
    twins = {
        line: firsts.setdefault(_written(row, sheet, layout), line) for line, row in sheet.rows
    }
    readings = []
    for guess in [options.marks] if options.marks is not None else plausible_marks(sheet, layout):
        read_board = cache(partial(_board, game, legend(guess), options.to_move))
        for first in options.first_cells:
            reading = Reading[Entry]({"marks": guess, "first_cell": first})
            read_cell = cell_reader(game, first)
            for written, line in firsts.items():
                try:
                    if written is None:
                        raise ValueError("This row has too few fields or too many.")
                    board, turn_known = read_board(*written[:2])
                    cell = read_cell(written[2])
                    move = None if cell is None else legal_cell(board, cell)
                    reading.good[line] = Entry(board, move, turn_known)
                except ValueError as error:
                    reading.bad[line] = str(error)
            readings.append(reading)
    best = settle(sheet, readings)
    return Reading(
        best.arguments,
        {line: best.good[twin] for line, twin in twins.items() if twin in best.good},
        {line: best.bad[twin] for line, twin in twins.items() if twin in best.bad},
    )


def require_known_turns(sheet: Sheet, entries: dict[int, Entry]) -> None:
    """Refuse to assume that X began, in a file that suggests otherwise."""
    rows = entries.items()
    unknown = next((line for line, e in rows if not e.turn_known and not e.board.is_over), None)
    o_began = next((line for line, e in rows if e.turn_known and beginner(e.board) == "O"), None)
    if unknown and o_began:
        raise sheet.error(
            f"either side could be to move on {entries[unknown].board}, since O began on line "
            f'{o_began}. Pass to_move="X" or "O", or add a to_move column.',
            unknown,
        )
    assumed = [e for e in entries.values() if not e.turn_known and e.move is not None]
    if len(assumed) >= 10 and 10 * _blunders(assumed, "O") + 10 <= _blunders(assumed, "X"):
        raise sheet.error(
            "on boards with as many X as O, the moves make far more sense for O than for X. "
            'Say whose they are, with to_move="O" or "X".'
        )


def _blunders(entries: list[Entry], mover: str) -> int:
    game = entries[0].board.game
    boards = (Board(str(entry.board), mover, game) for entry in entries)
    return int((grade_all(boards, (entry.move or 0 for entry in entries), game) == "blunder").sum())


def _written(row: tuple[str, ...], sheet: Sheet, layout: Layout) -> _Written | None:
    if len(row) <= max(layout.board) or (sheet.header and any(row[len(sheet.header) :])):
        return None
    board = tuple([field(row, column) for column in layout.board])
    return board, field(row, layout.turn), field(row, layout.move)


def _board(
    game: Game, meanings: Mapping[str, str], to_move: str | None, fields: tuple[str, ...], turn: str
) -> tuple[Board, bool]:
    """A row's board, and whether anything says whose turn it is."""
    text = board_text(fields[0] if len(fields) == 1 else fields, game, meanings)
    shown, stated = turn_shown(text, game), to_move or meanings.get(plain(turn))
    if stated is None:
        raise ValueError(f"{turn[:20]!r} is not a turn. Write X or O, or pass to_move=.")
    board = Board(text, shown or stated.replace(".", "X"), game)
    if stated not in (".", board.to_move) and not (to_move or board.is_over):
        raise ValueError(f"On {text} it can only be {shown}'s turn, not {stated}'s.")
    return board, bool(shown) or stated != "."
