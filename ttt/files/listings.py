"""Every shape of a player's file, brought to one: a row for each board, move and number."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ttt.core.game import MAX_TABLE_CELLS, STANDARD, coordinates, require_at_most
from ttt.files.json_tables import json_sheet
from ttt.files.layouts import INDEXES, find_layout
from ttt.files.options import Options
from ttt.files.positions import position_sheet
from ttt.files.readings import account
from ttt.files.rows import SIZE, Layout
from ttt.files.sheets import JSON, RAGGED, Sheet, read_text

PROBABILITIES = ("probability", "prob", "p", "chance")
CHANCES = (*PROBABILITIES, "weight", "count", "beads")
VALUES = ("value", "q", "qvalue", "qval", "values", "qvalues")


class Listing(NamedTuple):
    """A file's rows, and where their numbers are."""

    sheet: Sheet
    layout: Layout
    column: int | None
    name: str
    """What the file calls its numbers."""
    is_learner: bool
    """A learner's table may be partial, and hold anything on taken cells."""
    said: dict[str, str]
    """Which of the file's own columns were read as what."""


def read_listing(path: Path, options: Options, values: bool | None) -> Listing:
    """A table in JSON, or in CSV with a row for each board or for each move."""
    if JSON.match(text := read_text(path)):
        sheet = json_sheet(path, text, options.game or STANDARD)
        name = "beads" if "beads" in path.stem.lower() else ""
        return Listing(sheet, _layout(sheet, options), 2, name, True, {})
    del text
    sheet = position_sheet(path, options.game)
    layout = _layout(sheet, options)
    columns = layout.per_cell or _number_column(sheet, layout, values)
    said = account(sheet, layout.roles | {"numbers": columns, "size": [*map(sheet.column, SIZE)]})
    name = sheet.name(columns[0]).rstrip("0123456789") if columns else ""
    if layout.per_cell:
        sheet, layout = _lengthened(sheet, layout)
        return Listing(sheet, layout, layout.move[0] + 1, name, True, said)
    is_learner = bool(values or (columns and name not in CHANCES))
    return Listing(sheet, layout, next(iter(columns), None), name, is_learner, said)


def _layout(sheet: Sheet, options: Options) -> Layout:
    require_at_most(sheet.game, MAX_TABLE_CELLS, "A table of moves")
    layout = find_layout(sheet, options)
    if not layout.move and not layout.per_cell:
        raise sheet.error("a player needs moves. Add a column called 'move'.")
    return layout


def _number_column(sheet: Sheet, layout: Layout, values: bool | None) -> list[int]:
    """The column that tells a board's moves apart, if one does."""
    chances, valued = sheet.column(*CHANCES), sheet.column(*VALUES)
    if chances is not None and not (values and valued is not None):
        return [chances]
    used = (*layout.board, *layout.move, layout.turn)
    spare = [c for c in range(sheet.width) if c not in used and sheet.name(c) not in INDEXES + SIZE]
    spare = [c for c in spare if (sheet.name(c) if sheet.header else c > layout.board[-1])]
    spare = spare if valued is None else [valued]
    spare = [c for c in spare if c == valued or re.search(r"\d", "".join(sheet.top(c)))]
    if values is None and not (spare and _offers_a_choice(sheet, layout)):
        return []
    if len(spare) > 1 or (values and not spare):
        raise sheet.error(
            f"which column holds the moves' numbers? {sheet.label(*spare) or 'None'} could. "
            "Call it 'value' if the highest is played, or 'probability' if they are chances."
        )
    return spare


def _offers_a_choice(sheet: Sheet, layout: Layout) -> bool:
    """Whether any board has two moves. If none has, a value beside the move is only a remark."""
    moves: dict[int, int] = {}
    rows = zip(sheet.fields(*layout.board, layout.turn), sheet.fields(*layout.move), strict=True)
    return any(moves.setdefault(hash(board), hash(move)) != hash(move) for board, move in rows)


def _lengthened(sheet: Sheet, layout: Layout) -> tuple[Sheet, Layout]:
    """From a column for each cell to a row for each. The number comes last."""
    width, cells = len(layout.board) + 1, list(coordinates(sheet.game))

    def rows() -> Iterator[list[str]]:
        for fields in sheet.fields(*layout.board, layout.turn, *layout.per_cell):
            for cell, number in zip(cells, fields[width:], strict=True):
                yield [*fields[:width], cell, number]

    if (ragged := sheet.ragged(max(layout.per_cell))).any():
        raise sheet.error(RAGGED, sheet.lines[ragged.argmax()])
    long = Sheet(sheet.path, sheet.game, [], rows, sheet.lines.repeat(len(cells)))
    return long, replace(layout, board=list(range(width - 1)), turn=width - 1, move=[width])
