"""Where a file of positions keeps its boards, its moves and its turns."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from ttt.files.entries import texts
from ttt.files.headers import (
    ADVICE,
    BOARD,
    ID,
    MARKS,
    MOVE,
    ORDER,
    TURN,
    by_cell,
    is_board,
    name_of,
)
from ttt.files.options import Options
from ttt.files.readings import BLANKS, NO_MOVE, PAIR
from ttt.files.rows import Layout, every_reading
from ttt.files.sheets import Sheet
from ttt.support.notation import Marks, plain

_NUMERIC_MARKS = [(1, -1, 0), (1, 0, -1), (1, 2, 0), (1, 0, 2)]
"""(X, O, empty). No file can show which player is called X, so 1 always is."""

INDEXES = (*ID, "index", "unnamed0")
_LABELS = ("class", "label", "winner", "result", "outcome", "reward", "score", "value", "level")
_NOT_MOVES = (*INDEXES, *ORDER, *TURN, *_LABELS, "rows", "cols", "k", "moves", "movesmade")
_MOVE_NAME = re.compile(r"best|.*(move|action)(played|made|taken|chosen|index|idx)?")
_MOST = 0.8

_Trial: TypeAlias = list[tuple[str, int]]
"""Each row's board and move. A row that cannot be read has no board."""


def find_layout(sheet: Sheet, options: Options) -> Layout:
    """Find the board, the move and the turn: by name if there is a header, else by content."""
    if sheet.header and all(any(row[len(sheet.header) :]) for row in sheet.first_rows):
        count = f"{len(sheet.header)} columns, but the rows have {len(sheet.first_rows[0])} fields"
        raise sheet.error(f"the header names {count}. Name each one, or put the board in quotes.")
    # A column called "player" or "turn" may hold names or move numbers instead.
    turns = [name for name in TURN if name in sheet.header]
    turn = sheet.column(
        *(t for t in turns if t == "tomove" or _mostly(sheet, sheet.header.index(t), _is_mark))
    )
    move = named_move(sheet, options)
    board = _board(sheet, {turn, *(move or []), sheet.column(*ADVICE)})
    marks = _plausible_marks(sheet, board, options.marks)
    start = 0 if sheet.header else board[-1] + 1
    spare = [c for c in range(start, sheet.width) if c not in (*board, turn, *(move or []))]
    layout = Layout(board, marks, turn, move or [], [] if move else _per_cell(sheet, spare))
    if not sheet.header and not layout.per_cell:
        layout = replace(layout, turn=_unnamed_turn(sheet, spare))
    if move is None and not layout.per_cell:
        layout = replace(layout, move=_other_move(sheet, options, layout, spare))
    return layout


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
    if row is not None and col is not None and (column is None or _counts(sheet.top(column))):
        return [row, col]
    return None if column is None else [column]


def log_layout(sheet: Sheet, options: Options) -> Layout:
    """The layout of a file whose boards may be those after the moves, with the move a new mark."""
    if not (layout := find_layout(sheet, options)).move:
        return layout
    trials = list(_trials(sheet, options, layout))
    taken = max(trials, key=lambda trial: _share(trial, "XO"))
    is_after = _share(taken, "XO") >= max(_MOST, *(_share(trial, ".") for trial in trials)) and (
        "after" in sheet.name(layout.board[0])
        or _new_marks(taken, later=True) > max(_new_marks(trial, later=False) for trial in trials)
    )
    return replace(layout, after=True, turn=None) if is_after else layout


def _mostly(sheet: Sheet, column: int, test: Callable[[str], object]) -> bool:
    return 2 * sum(bool(test(text)) for text in sheet.top(column)) > len(sheet.first_rows)


def _is_mark(text: str) -> bool:
    return plain(text) in MARKS


def _counts(texts: list[str]) -> bool:
    """Whether these number the moves of games, upward or downward."""
    if not all(plain(text).isdecimal() and len(text) < 9 for text in texts):
        return False
    return all(abs(a - b) == 1 or min(a, b) < 2 for a, b in pairwise(int(plain(t)) for t in texts))


def _board(sheet: Sheet, used: set[int | None]) -> list[int]:
    game = sheet.game
    if (named := sheet.column(*BOARD)) is not None:
        return [named]
    for column in range(sheet.width):
        if _mostly(sheet, column, lambda text: is_board(text, game)):
            return [column]
    free = [c for c in range(sheet.width) if c not in used]
    free = [c for c in free if not sheet.header or sheet.name(c) not in ("", *INDEXES)]
    if len(free) < game.n_cells:
        raise sheet.error(
            f"found neither a column of boards nor {game.n_cells} columns of cells. Name the "
            "column 'board', or pass game= for another size."
        )
    return by_cell(sheet.header, free, game) or free[: game.n_cells]


def _plausible_marks(sheet: Sheet, board: list[int], given: Marks | None) -> list[Marks | None]:
    text = " ".join(plain(field) for column in board for field in sheet.top(column))
    written = Counter(re.findall(r"-1|[xo012]", re.sub(r"np\.\w+|\.0+\b|none", "", text)))
    if given is not None or 10 * (written["x"] + written["o"]) >= written.total():
        return [given]
    # With -1 about, a 2 is a typo, and the other way round; but "-1" may be an empty cell and an X.
    return [m for m in _NUMERIC_MARKS if "2" in written or "-1" not in written or -1 in m]


def _per_cell(sheet: Sheet, spare: list[int]) -> list[int]:
    if sheet.header:
        return by_cell(sheet.header, spare, sheet.game)
    filled = [c for c in spare if any(sheet.top(c))]
    numeric = [c for c in filled if re.search(r"\d", "".join(sheet.top(c)))]
    fitting = (columns for columns in (spare, filled) if len(columns) == sheet.game.n_cells)
    return next(fitting, []) if len(numeric) > 2 else []


def _words(sheet: Sheet, column: int) -> set[str]:
    return set(map(plain, sheet.top(column))) - BLANKS


def _cell_like(sheet: Sheet, column: int) -> bool:
    words = [word for word in map(plain, sheet.top(column)) if word not in BLANKS]
    cells = [w for w in words if re.fullmatch(r"[a-p]?\d\d?", w) or PAIR.fullmatch(w)]
    return len(cells) > _MOST * len(words) or (bool(cells) and len(words) - len(cells) == 1)


def _unnamed_turn(sheet: Sheet, spare: list[int]) -> int | None:
    """A column of X and O, or one of numeric marks between the cells and the move."""
    lettered = [c for c in spare if set() < _words(sheet, c) <= {"x", "o"}]
    numbers = [c for c in spare if _cell_like(sheet, c) or "-1" in map(plain, sheet.top(c))]
    if not lettered and len(numbers) == 2 and spare[0] > 2 and _words(sheet, numbers[0]) <= MARKS:
        return numbers[0]
    return next(iter(lettered), None)


def _other_move(sheet: Sheet, options: Options, layout: Layout, spare: list[int]) -> list[int]:
    """The move, where no name is plain: the one column that can be it. Or a question."""

    def is_legal(column: int) -> bool:
        trials = _trials(sheet, options, replace(layout, move=[column]))
        return any(_share(trial, ".") >= _MOST for trial in trials)

    named = [c for c in spare if _MOVE_NAME.fullmatch(sheet.name(c))]
    spare = [c for c in spare if c != layout.turn and sheet.name(c) not in _NOT_MOVES]
    spare = [c for c in spare if not sheet.name(c).startswith(("last", "prev"))]
    found = [c for c in spare if sheet.name(c) in ADVICE or _cell_like(sheet, c)]
    few = [c for c in found if _words(sheet, c) <= {"0", "1", "2"} and c not in named]
    if len(sheet.first_rows) > 20:  # So many rows, and only two values: a label.
        found = [c for c in found if c not in few or "2" in _words(sheet, c)]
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
