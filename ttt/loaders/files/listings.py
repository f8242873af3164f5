"""Every shape of a player's CSV or JSON file, as a row for each board, move and number."""

import json
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ttt.core.enumeration import require_small
from ttt.core.game import STANDARD, Game, coordinates
from ttt.loaders.files.columns import find_layout, number_blocks, position_sheet, spare_columns
from ttt.loaders.files.csv_reader import JSON, RAGGED, Input, ShapeError, Sheet, path_of, read_text
from ttt.loaders.files.headers import INDEXES, ORDER, SIZE, is_board
from ttt.loaders.files.readings import Options
from ttt.loaders.files.rows import Layout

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
    said: dict[str, str]
    """Which of the file's own columns were read as what."""
    beside_moves: bool = False
    """Numbers beside a column of moves might be no more than remarks."""


def read_listing(source: Input, options: Options, values: bool | None) -> Listing:
    """A table in JSON, or in CSV with a row for each board or for each move."""
    if JSON.match(text := read_text(source)):
        path = path_of(source)
        sheet = _json_sheet(path, text, options)
        name = "beads" if "beads" in path.stem.lower() else ""
        return Listing(sheet, replace(_layout(sheet, options), is_learner=True), 2, name, {})
    del text
    sheet = position_sheet(source, options.game)
    layout = _with_numbers(sheet, _layout(sheet, options), values)
    columns = layout.per_cell or _number_column(sheet, layout, values)
    game = [sheet.column(name) for name in (*SIZE, "rules")]
    said = sheet.account(layout.roles | {"numbers": columns, "game": game})
    name = _stem(sheet, columns) if columns else ""
    if layout.per_cell:
        sheet, layout = _lengthened(sheet, replace(layout, is_learner=True))
        return Listing(sheet, layout, layout.move[0] + 1, name, said)
    layout = replace(layout, is_learner=bool(values or (columns and name not in CHANCES)))
    return Listing(sheet, layout, next(iter(columns), None), name, said, beside_moves=True)


def _layout(sheet: Sheet, options: Options) -> Layout:
    require_small(sheet.game, "A table of moves")
    layout = find_layout(sheet, options)
    if not layout.move and not layout.per_cell:
        raise sheet.error("a player needs moves. Add a column called 'move'.")
    return layout


def _stem(sheet: Sheet, columns: list[int]) -> str:
    return sheet.name(columns[0]).rstrip("0123456789")


def _with_numbers(sheet: Sheet, layout: Layout, values: bool | None) -> Layout:
    """Choose between a column of moves and a set of numbers for each cell, or between two sets."""
    blocks = number_blocks(sheet, layout) if sheet.header else []
    if values is not None:
        wanted = VALUES if values else CHANCES
        blocks = [block for block in blocks if _stem(sheet, block) in wanted] or blocks
    elif layout.move and all(_stem(sheet, block) not in CHANCES for block in blocks):
        return layout
    rivals = [block[0] for block in blocks] + (layout.move[:1] if values is None else [])
    if len(rivals) > 1:
        raise _two_ways_to_play(sheet, rivals)
    return replace(layout, move=[], per_cell=blocks[0]) if blocks else layout


def _two_ways_to_play(sheet: Sheet, columns: list[int]) -> ValueError:
    return sheet.error(
        f"does it play by {' or by '.join(map(sheet.label, columns))}? Remove the others, "
        "or pass values=True (--values) for values or values=False (--weights) for chances."
    )


def _number_column(sheet: Sheet, layout: Layout, values: bool | None) -> list[int]:
    """The column that tells a board's moves apart, if one does."""
    chances, valued = sheet.column(*CHANCES), sheet.column(*VALUES)
    # Beside values, a column called count may count visits, and not be a weight.
    is_open = values is None and sheet.column(*PROBABILITIES) is None
    if is_open and chances is not None and valued is not None:
        raise _two_ways_to_play(sheet, [valued, chances])
    if (named := valued if values and valued is not None else chances) is not None:
        return [named]
    spare = [c for c in spare_columns(sheet, layout) if sheet.name(c) not in INDEXES + SIZE]
    spare = [c for c in spare if sheet.name(c) or not sheet.header]
    spare = [c for c in spare if c == valued or sheet.has_digits(c)]
    if values is None and spare:
        # A column that is the same for all of a board's moves cannot choose one, so it is ignored.
        varying = _varying(sheet, layout, [*layout.move, *spare])
        if valued is not None:  # Beside values, equal chances would mean other moves.
            varying.update(c for c in spare if sheet.name(c) not in ORDER)
        spare = [c for c in spare if c in varying and varying & {*layout.move}]
    if len(spare) > 1 or (values and not spare):
        raise sheet.error(
            f"which column holds the moves' numbers? {sheet.label(*spare) or 'None'} could. "
            "Call it 'probability' if they are chances. If the highest is played, call it 'value' "
            "and pass values=True (--values)."
        )
    return spare


def _varying(sheet: Sheet, layout: Layout, columns: list[int]) -> set[int]:
    """Those of the columns in which the rows of some board differ."""
    boards = map(hash, sheet.fields(*layout.board, layout.turn))
    first_rows, found = dict[int, tuple[str, ...]](), set[int]()
    for board, row in zip(boards, sheet.fields(*columns), strict=True):
        first = first_rows.setdefault(board, row)
        found.update(c for place, c in enumerate(columns) if row[place] != first[place])
    return found


def _lengthened(sheet: Sheet, layout: Layout) -> tuple[Sheet, Layout]:
    """From a column for each cell to a row for each. The number comes last."""
    width, cells = len(layout.board) + 1, list(coordinates(sheet.game))

    def rows() -> Iterator[list[str]]:
        for fields in sheet.fields(*layout.board, layout.turn, *layout.per_cell):
            for cell, number in zip(cells, fields[width:], strict=True):
                yield [*fields[:width], cell, number]

    sheet.refuse(sheet.ragged(max(layout.per_cell)), RAGGED)
    long = Sheet(sheet.path, sheet.game, [], rows, sheet.lines.repeat(len(cells)))
    return long, replace(layout, board=list(range(width - 1)), turn=width - 1, move=[width])


_LONGEST_KEY = 4000
_KEY = re.compile(r'\s*[{,]\s*("(?:[^"\\]|\\.)*+")\s*:\s*')
_PAIR_KEY = re.compile(r"(.{2,}?)[,;:|_ ] *'?([a-p]?\d\d?|[(\[]\d, *\d[)\]])'?", re.DOTALL)
_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).raw_decode


def _json_sheet(path: Path, text: str, options: Options) -> Sheet:
    """{board: {cell: number}}, {board: [a number for each cell]} or {(board, cell): number}."""
    game = options.game or STANDARD
    typos = 1 if options.marks else 1 / 3  # The caller's own marks may be any letters.

    def rows() -> Iterator[list[str]]:
        for _, key, given in _members(path, text):
            for board, cell, number in _moves(key, given, game):
                yield [board, cell, "" if number is None else str(number)]

    lines, stray = array("i"), None
    for line, key, given in _members(path, text):
        moves = _moves(key, given, game)
        if moves and is_board(moves[0][0], game, typos):
            lines.extend([line] * len(moves))
        elif given != {}:
            stray = stray or f"{path}, line {line}: {key[:60]!r} is not a board with its numbers."
    if stray and lines:
        raise ValueError(f"{stray} If it is only a note about the table, delete that key.")
    if not lines:
        raise ShapeError(stray or f"{path} has no boards with numbers.")
    return Sheet(path, game, ["board", "cell", ""], rows, np.asarray(lines))


def _members(path: Path, text: str) -> Iterator[tuple[int, str, Any]]:
    """The line, key and value of each member of a JSON object, decoded one at a time."""
    line, start, end = 1, 0, 0
    with suppress(ValueError, RecursionError):
        while key := _KEY.match(text, end):
            line, start = line + text.count("\n", start, key.start(1)), key.start(1)
            name, (given, end) = json.loads(key[1]), _decode(text, key.end())
            yield line, name, given
    if text[end:].strip() != "}":
        found = text[max(start, end) :][:60]
        raise ShapeError(f"{path}, line {line}: expected a board and its numbers; found {found!r}.")


def _moves(key: str, given: Any, game: Game) -> list[tuple[str, str, Any]]:
    """The board, cell and number of each move in a member, if it has one of the three shapes."""
    if isinstance(given, dict):
        return [(key, cell, number) for cell, number in given.items()]
    if isinstance(given, list):
        flat = [n for row in given for n in (row if isinstance(row, list) else [row])]
        fits = len(flat) == game.n_cells
        return [(key, *move) for move in zip(coordinates(game), flat, strict=True)] if fits else []
    bare = key[1:-1] if key[:1] + key[-1:] in ("()", "[]") else key
    pair = _PAIR_KEY.fullmatch(re.sub(r"np\.\w+\((.*?)\)", r"\1", bare[:_LONGEST_KEY]))
    return [(re.sub(r"""\A(['"])(.*)\1\Z""", r"\2", pair[1]), pair[2], given)] if pair else []
