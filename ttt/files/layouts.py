"""Where a file of positions keeps its boards, its moves and its turns."""

import re
from collections import Counter
from dataclasses import replace

from ttt.files.headers import ADVICE, BOARD, INDEXES, MARKS, TURN, by_cell, is_board
from ttt.files.move_columns import is_cell_like, named_move, other_move, shows_the_move, words_in
from ttt.files.options import Options
from ttt.files.rows import Layout
from ttt.files.sheets import Sheet
from ttt.support.notation import Marks, plain

_NUMERIC_MARKS = [(1, -1, 0), (1, 0, -1), (1, 2, 0), (1, 0, 2)]
"""(X, O, empty). No file can show which player is called X, so 1 always is."""

_TURN_NAME = re.compile(r"(whose|next|current|player|side|mark)*(turn|tomove|toplay|mover)")


def find_layout(sheet: Sheet, options: Options) -> Layout:
    """Find the board, the move and the turn: by name if there is a header, else by content."""
    if sheet.header and all(any(row[len(sheet.header) :]) for row in sheet.first_rows):
        count = f"{len(sheet.header)} columns, but the rows have {len(sheet.first_rows[0])} fields"
        raise sheet.error(f"the header names {count}. Name each one, or put the board in quotes.")
    # A column called "player" or "turn" may hold names or move numbers instead.
    turns = [*(t for t in TURN if t in sheet.header), *filter(_TURN_NAME.fullmatch, sheet.header)]
    turns = [t for t in turns if sheet.mostly(sheet.header.index(t), lambda f: plain(f) in MARKS)]
    turn = sheet.column("tomove", *turns)
    move = named_move(sheet, options)
    board = _board(sheet, {turn, *(move or []), sheet.column(*ADVICE)})
    marks = _plausible_marks(sheet, board, options.marks)
    layout = Layout(board, marks, turn, move or [], [])
    spare, blocks = spare_columns(sheet, layout), number_blocks(sheet, layout)
    if not (sheet.header or blocks):
        layout = replace(layout, turn=_unnamed_turn(sheet, spare))
    if move is None:
        spare = [c for c in spare if c != layout.turn and not any(c in block for block in blocks)]
        layout = replace(layout, move=other_move(sheet, options, layout, spare))
    return replace(layout, per_cell=blocks[0]) if blocks and not layout.move else layout


def spare_columns(sheet: Sheet, layout: Layout) -> list[int]:
    """Those that have no part yet. With no header, what stands before the board is an id."""
    start, used = 0 if sheet.header else layout.board[-1] + 1, [*layout.board, *layout.move]
    return [c for c in range(start, sheet.width) if c not in used and c != layout.turn]


def number_blocks(sheet: Sheet, layout: Layout) -> list[list[int]]:
    """The sets of spare columns that have one for each cell: two at most."""
    spare = spare_columns(sheet, layout)
    if sheet.header:
        first = _by_cell(sheet, spare)
        return list(filter(None, [first, _by_cell(sheet, [c for c in spare if c not in first])]))
    filled = [c for c in spare if any(sheet.top(c))]
    numeric = [c for c in filled if re.search(r"\d", "".join(sheet.top(c)))]
    fitting = [columns for columns in (spare, filled) if len(columns) == sheet.game.n_cells]
    return fitting[:1] if len(numeric) > 2 else []


def log_layout(sheet: Sheet, options: Options) -> Layout:
    """The layout of a file whose boards may be those after the moves."""
    layout = find_layout(sheet, options)
    if layout.move and shows_the_move(sheet, options, layout):
        return replace(layout, after=True, turn=None)  # The new mark says who moved.
    return layout


def _board(sheet: Sheet, used: set[int | None]) -> list[int]:
    game = sheet.game
    if (named := sheet.column(*BOARD)) is not None:
        return [named]
    for column in range(sheet.width):
        if sheet.mostly(column, lambda text: is_board(text, game)):
            return [column]
    free = [c for c in range(sheet.width) if c not in used]
    free = [c for c in free if not sheet.header or sheet.name(c) not in ("", *INDEXES)]
    if len(free) < game.n_cells:
        raise sheet.error(
            f"found neither a column of boards nor {game.n_cells} columns of cells. Name the "
            "column 'board', or pass game= for another size."
        )
    return _by_cell(sheet, free) or free[: game.n_cells]


def _plausible_marks(sheet: Sheet, board: list[int], given: Marks | None) -> list[Marks | None]:
    text = " ".join(plain(field) for column in board for field in sheet.top(column))
    written = Counter(re.findall(r"-1|[xo012]", re.sub(r"np\.\w+|\.0+\b|none", "", text)))
    if given is not None or 10 * (written["x"] + written["o"]) >= written.total():
        return [given]
    # With -1 about, a 2 is a typo, and the other way round; but "-1" may be an empty cell and an X.
    return [m for m in _NUMERIC_MARKS if "2" in written or "-1" not in written or -1 in m]


def _by_cell(sheet: Sheet, columns: list[int]) -> list[int]:
    """Of ten slots, the first may be there only so that the cells can count from 1."""
    found = by_cell(sheet.header, columns, sheet.game)
    later = by_cell(sheet.header, [c for c in columns if c not in found[:1]], sheet.game)
    if later and later[:-1] == found[1:]:
        first, last = (len(set(sheet.top(column))) for column in (found[0], later[-1]))
        if first == 1 < last:
            raise sheet.error(f"is {sheet.label(found[0])} a cell, or a slot? Keep only the cells.")
    return found


def _unnamed_turn(sheet: Sheet, spare: list[int]) -> int | None:
    """A column of X and O, or one of numeric marks between the cells and the move."""
    lettered = [c for c in spare if set() < words_in(sheet, c) <= {"x", "o"}]
    numbers = [c for c in spare if is_cell_like(sheet, c) or "-1" in map(plain, sheet.top(c))]
    if not lettered and len(numbers) == 2 and spare[0] > 2 and words_in(sheet, numbers[0]) <= MARKS:
        return numbers[0]
    return next(iter(lettered), None)
