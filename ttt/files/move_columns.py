"""Which column holds the move: by its name, or by trying it on the boards. Or a question."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from ttt.core.game import coordinates
from ttt.files.entries import texts
from ttt.files.headers import ADVICE, INDEXES, MARKS, MOVE, ORDER, TURN, name_of
from ttt.files.options import Options
from ttt.files.readings import BLANKS, NO_MOVE, PAIR
from ttt.files.rows import Layout, every_reading
from ttt.files.sheets import Sheet
from ttt.support.notation import plain

_LABELS = ("class", "label", "winner", "result", "outcome", "reward", "score", "value", "level")
_NOT_MOVES = (*INDEXES, *ORDER, *TURN, *_LABELS, "rows", "cols", "k", "moves", "movesmade")
_MOVE_NAME = re.compile(r"best|.*(move|action)(played|made|taken|chosen|index|idx)?")
_MOST = 0.8

_Trial: TypeAlias = list[tuple[str, int]]
"""Each row's board and move. A row that cannot be read has no board."""


def named_move(sheet: Sheet, options: Options) -> list[int] | None:
    """The columns that the caller or the header plainly calls the move."""
    if (given := options.move_column) is False:
        return []
    if given is not None:
        column = sheet.column(name_of(str(given)))
        if column is None and str(given).isdecimal() and 0 < int(given) <= sheet.width:
            column = int(given) - 1
        if column is None:
            raise sheet.error(f"there is no column {given!r:.40}, which move_column= names.")
        return [column]
    column, row, col = sheet.column(*MOVE), sheet.column("row"), sheet.column("col", "column")
    if row is not None and col is not None and (column is None or is_counter(sheet.top(column))):
        return [row, col]
    return None if column is None else [column]


def other_move(sheet: Sheet, options: Options, layout: Layout, spare: list[int]) -> list[int]:
    """The move, where no name is plain: the one column that can be it. Or a question."""

    def is_legal(column: int) -> bool:
        trials = _trials(sheet, options, replace(layout, move=[column]))
        return any(_share(trial, ".") >= _MOST for trial in trials)

    named = [c for c in spare if _MOVE_NAME.fullmatch(sheet.name(c))]
    found = _could_be_moves(sheet, spare)
    few = [c for c in found if set() < words_in(sheet, c) <= {"0", "1", "2"} and c not in named]
    if len(sheet.first_rows) > 20:  # So many rows, and only two values: a label.
        found = [c for c in found if c not in few or "2" in words_in(sheet, c)]
    if sheet.header:
        found = [c for c in found if c in named or (sheet.name(c) and is_legal(c))]
        sure = set(found) <= set(named)
    else:  # A caller who says how cells are counted has said that there are moves.
        sure = options.first_cell is not None or all(c not in few and is_legal(c) for c in found)
    if len(found) > 1 or not sure:
        answer = "Call the move's column 'move' in the header, and remove or rename any other"
        if options.skip_bad is not None:  # Only the readers that take one take the other.
            answer = "Say which with move_column=, by name or number; or False if none is"
        raise sheet.error(f"{sheet.label(*found)} could be the move. {answer}.")
    return found


def only_move(sheet: Sheet) -> list[int]:
    """With no boards to try it on: the column named like a move, if no other looks like one."""
    names = dict(enumerate(sheet.header))
    found = [c for c, name in names.items() if _MOVE_NAME.fullmatch(name) and name != "tomove"]
    cells = {*map(str, range(sheet.game.n_cells + 1)), *coordinates(sheet.game)}
    for column in _could_be_moves(sheet, (c for c in names if c not in found)) if found else ():
        words = words_in(sheet, column)
        if names[column] and words - MARKS and words <= cells:
            found.append(column)
    if len(found) > 1:
        raise sheet.error(f"{sheet.label(*found)} could be the move. Say which with move_column=.")
    return found


def shows_the_move(sheet: Sheet, options: Options, layout: Layout) -> bool:
    """Whether this is a log of the boards after the moves: each move is the mark that is new."""
    trials = list(_trials(sheet, options, layout))
    taken = max(trials, key=lambda trial: _share(trial, "XO"))
    if _share(taken, "XO") < max(_MOST, *(_share(trial, ".") for trial in trials)):
        return False
    before = max(_new_marks(trial, later=False) for trial in trials)
    return "after" in sheet.name(layout.board[0]) or _new_marks(taken, later=True) > before


def is_counter(texts: list[str]) -> bool:
    """Whether these number the moves of games, upward or downward."""
    if not all(plain(text).isdecimal() and len(text) < 9 for text in texts):
        return False
    return all(abs(a - b) == 1 or min(a, b) < 2 for a, b in pairwise(int(plain(t)) for t in texts))


def words_in(sheet: Sheet, column: int) -> set[str]:
    """What a column holds in the first rows, blanks aside."""
    return set(map(plain, sheet.top(column))) - BLANKS


def is_cell_like(sheet: Sheet, column: int) -> bool:
    """Whether nearly all of that could name a cell."""
    words = [word for word in map(plain, sheet.top(column)) if word not in BLANKS]
    if not words and (sheet.name(column) or any(sheet.top(column))):
        return len(sheet.lines) > len(sheet.first_rows)  # The moves may all come later.
    cells = [w for w in words if re.fullmatch(r"[a-p]?\d\d?", w) or PAIR.fullmatch(w)]
    return len(cells) > _MOST * len(words) or (bool(cells) and len(words) - len(cells) == 1)


def _could_be_moves(sheet: Sheet, columns: Iterable[int]) -> list[int]:
    free = [c for c in columns if sheet.name(c) not in _NOT_MOVES]
    free = [c for c in free if not sheet.name(c).startswith(("last", "prev"))]
    return [c for c in free if sheet.name(c) in ADVICE or is_cell_like(sheet, c)]


def _trials(sheet: Sheet, options: Options, layout: Layout) -> Iterator[_Trial]:
    """The first rows that have a move, or cannot be read, under each convention."""
    for reading in every_reading(sheet.head, replace(layout, turn=None), options):
        rows = reading.records[reading.records["cell"] != NO_MOVE]
        boards = np.where(rows["turn"] == b"", "", texts(rows["board"], sheet.game))
        yield list(zip(boards.tolist(), rows["cell"].tolist(), strict=True))


def _share(trial: _Trial, marks: str) -> float:
    """The share of the moves that are on cells with these marks."""
    return sum(text[cell] in marks for text, cell in trial if text) / max(1, len(trial))


def _new_marks(trial: _Trial, later: bool) -> int:
    """How often neighbouring boards differ by the later one's move, or by the earlier one's."""
    count = 0
    for two in pairwise(row for row in trial if row[0]):
        (before, first), (after, second) = sorted(two, key=lambda row: -row[0].count("."))
        follows = all(old in (".", new) for old, new in zip(before, after, strict=True))
        count += follows and before[cell := second if later else first] != after[cell]
    return count
