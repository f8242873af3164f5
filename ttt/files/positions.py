"""Files with a position on each row, and perhaps a move."""

import os
import re
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ttt.core.board import board_of, legal_cell, turn_shown
from ttt.core.game import STANDARD, Array, Game, common_game
from ttt.core.graph import NOWHERE, graph_of
from ttt.core.solver import GRADES
from ttt.files.entries import ENTRY, board_in, grades, ids_after, o_began, packed, position_ids
from ttt.files.headers import is_board
from ttt.files.layouts import Layout, find_layout, in_pairs, shows_the_move
from ttt.files.options import Options
from ttt.files.readings import (
    NO_MOVE,
    Reading,
    account,
    cell_reader,
    conventions,
    read_each,
    refusal,
    settle,
    skip_bad_rows,
)
from ttt.files.sheets import RAGGED, Sheet, read_sheet, remembered
from ttt.support.notation import LETTERS, Marks, board_text, legend, plain

if TYPE_CHECKING:
    import pandas as pd

SIZE = ("rows", "cols", "k")


def read_positions(
    path: str | os.PathLike[str],
    *,
    game: Game | None = None,
    first_cell: int | None = None,
    marks: Marks | None = None,
    to_move: str | None = None,
    skip_bad: bool = False,
    move_column: str | int | None = None,
) -> "pd.DataFrame":
    """A row for each row read: board, to_move, move and grade (both NA if there is no move)."""
    import pandas as pd

    from ttt.files.frames import graded

    options = Options(game, first_cell, marks, to_move, bool(skip_bad), move_column)
    sheet = position_sheet(Path(path), game)
    layout = log_layout(sheet, options)
    reading = read_entries(sheet, layout, options)
    if reading.bad.all():
        raise refusal(sheet, reading)
    skip_bad_rows(sheet, reading, skipped := int(reading.bad.sum()), skip_bad)
    require_known_turns(sheet, reading)
    columns = graded(reading.records[~reading.bad], sheet.game, "string")
    columns["move"] = pd.arrays.IntegerArray(columns["move"], columns["move"] == NO_MOVE)
    table = pd.DataFrame(columns, copy=False)
    said = {sheet.path.name: account(sheet, layout.roles) | conventions(reading)}
    table.attrs = {"skipped": skipped, "passed_over": sheet.passed_over, "columns": said}
    return table


def position_sheet(path: Path, game: Game | None) -> Sheet:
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
    if not sheet.header and numbered in ",".join(first):  # As pandas writes.
        if len(sheet.lines) == 1:
            raise sheet.error("there is a header but no rows.")
        lines = sheet.lines[1:]
        sheet = replace(sheet, names=first, rows=lambda: islice(rows(), 1, None), lines=lines)
    return replace(sheet, game=common_game(game, _recorded_game(sheet)))


def is_saved_player(sheet: Sheet) -> bool:
    """Whether it has the columns rows, cols and k, as `Player.save` writes them."""
    return set(SIZE) <= set(sheet.header)


def _recorded_game(sheet: Sheet) -> Game | None:
    if not is_saved_player(sheet):
        return None
    read, first = remembered(lambda size: Game(*(int(plain(number)) for number in size))), None
    for line, size in zip(sheet.lines, sheet.fields(*map(sheet.column, SIZE)), strict=True):
        try:
            first = first or read(size)
            if read(size) is not first and read(size) != first:
                break
        except ValueError as error:
            raise sheet.error(f"bad rows, cols or k ({error}). Is it cut short?", line) from None
    else:
        return first
    raise sheet.error("rows, cols and k must be the same on every row.", line)


def log_layout(sheet: Sheet, options: Options) -> Layout:
    """The layout of a file whose boards may be those after the moves."""
    layout = find_layout(sheet, options)
    if layout.move and shows_the_move(sheet, options, layout):
        return replace(layout, after=True, turn=None)  # The new mark says who moved.
    return layout


def read_entries(sheet: Sheet, layout: Layout, options: Options, legal: bool = True) -> Reading:
    """Read every row under each plausible `first_cell` and `marks`, and keep the one that fits."""
    is_open = layout.move and not layout.per_cell and not is_saved_player(sheet)
    firsts = options.first_cells if is_open else [options.first_cell or 0]
    readings = [_read(sheet, layout, options, m, first) for m in layout.marks for first in firsts]
    game, ragged = sheet.game, sheet.ragged(max(layout.board))
    for reading in readings:
        reading.bad &= ~ragged  # That is the cause of whatever else is wrong with such a row.
        reading.refuse(ragged, lambda _: RAGGED)
        if legal:
            entries = reading.records
            illegal = (entries["cell"] != NO_MOVE) & (ids_after(entries, game) == NOWHERE)
            reading.refuse(illegal, lambda one: legal_cell(board_in(one, game), int(one["cell"])))
    return settle(sheet, readings)


def _read(
    sheet: Sheet, layout: Layout, options: Options, marks: Marks | None, first_cell: int
) -> Reading:
    game, meanings, width = sheet.game, legend(marks), len(layout.board)
    read_cell = cell_reader(game, first_cell, in_pairs(sheet, layout.move))
    mark_of = remembered(lambda turn: options.to_move or meanings.get(plain(turn)))
    text_of = remembered(
        lambda cells: board_text(cells if width > 1 else cells[0], game.rows, game.cols, meanings)
    )
    shown_by = remembered(lambda text: turn_shown(text, game))

    def entry(fields: tuple[str, ...]) -> tuple[Any, ...]:
        text, stated = text_of(fields[:width]), mark_of(fields[width])
        shown, cell = shown_by(text), read_cell(" ".join(fields[width + 1 :]))
        if layout.after and cell != NO_MOVE:
            if shown == (stated := text[cell]) or stated == ".":
                raise ValueError(f"{text} cannot be the board after a move in cell {cell}.")
            shown = shown_by(text := f"{text[:cell]}.{text[cell + 1 :]}")
        if stated is None:
            raise ValueError(
                f"{fields[width][:20]!r} is not a turn. Write X or O, or pass to_move=."
            )
        turn = shown or stated.replace(".", "X")
        if stated not in (".", turn) and not (
            options.to_move or board_of(text, turn, game).is_over
        ):
            raise ValueError(f"On {text} it can only be {shown}'s turn, not {stated}'s.")
        return packed(text), turn, bool(shown) or stated != ".", cell

    written = sheet.fields(*layout.board, layout.turn, *layout.move)
    counted = first_cell if layout.move and not layout.per_cell else None
    return read_each(entry, written, ENTRY, sheet.lines, marks=marks, first_cell=counted)


def require_known_turns(sheet: Sheet, reading: Reading) -> None:
    """Refuse to assume that X began, in a file that suggests otherwise."""
    game, entries, lines = sheet.game, reading.records[~reading.bad], reading.lines[~reading.bad]
    unknown = ~entries["turn_known"] & (position_ids(entries, game) < graph_of(game).n_unfinished)
    if unknown.any() and (by_o := o_began(entries, game)).any():
        raise sheet.error(
            f"either side could be to move on {board_in(entries[unknown.argmax()], game)}, since "
            f"O began on line {lines[by_o.argmax()]}. "
            'Pass to_move="X" or "O", or add a to_move column.',
            lines[unknown.argmax()],
        )
    assumed = entries[unknown & (entries["cell"] != NO_MOVE)]
    if 10 * _blunders(assumed, "O", game) + 10 <= _blunders(assumed, "X", game):
        raise sheet.error(
            "on boards with as many X as O, the moves make far more sense for O than for X. "
            'Say whose they are, with to_move="O" or "X".'
        )


def _blunders(entries: Array, mover: str, game: Game) -> int:
    entries["turn"] = mover
    return int((grades(entries, game) == GRADES.index("blunder")).sum())
