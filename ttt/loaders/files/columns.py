"""Which columns hold the game, the board, the move and the turn: by name, or else by content."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice, pairwise

import numpy as np

from ttt.core.game import STANDARD, Array, Game, coordinates, written
from ttt.core.notation import LETTERS, Marks, plain
from ttt.loaders.files import headers
from ttt.loaders.files.csv_reader import Input, Sheet, read_sheet
from ttt.loaders.files.headers import MARKS, by_cell, is_board, name_of
from ttt.loaders.files.readings import BLANKS, NO_MOVE, PAIR, Options
from ttt.loaders.files.rows import Layout, every_reading, is_marked

_NUMERIC_MARKS = [(1, -1, 0), (1, 0, -1), (1, 2, 0), (1, 0, 2)]
"""(X, O, empty). No file can show which player is called X, so 1 always is."""

_TURN_NAME = re.compile(r"(whose|next|current|player|side|mark)*(turn|tomove|toplay|mover)")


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
    rows = sheet.texts(*map(sheet.column, (*headers.SIZE, "rules")))
    games = set()
    for words in dict.fromkeys(rows):
        try:
            games.add(Game.parse(" ".join(map(plain, words.split()))))
        except ValueError as error:
            sheet.refuse(rows == words, f"bad rows, cols or k ({error}). Is it cut short?")
        if len(games) > 1:
            sheet.refuse(rows == words, "rows, cols, k and rules must be the same on every row.")
    return games.pop()


def find_layout(sheet: Sheet, options: Options) -> Layout:
    """Find the board, the move and the turn: by name if there is a header, else by content."""
    if sheet.header and all(any(row[len(sheet.header) :]) for row in sheet.first_rows):
        count = f"{len(sheet.header)} columns, but the rows have {len(sheet.first_rows[0])} fields"
        raise sheet.error(f"the header names {count}. Name each one, or put the board in quotes.")
    # A column called "player" or "turn" may hold names or move numbers instead.
    turns = [name for name in headers.TURN if name in sheet.header]
    turns += filter(_TURN_NAME.fullmatch, sheet.header)
    turns = [t for t in turns if sheet.mostly(sheet.header.index(t), lambda f: plain(f) in MARKS)]
    turn = sheet.column("tomove", *turns)
    move = named_move(sheet, options)
    board = _board(sheet, {turn, *(move or []), sheet.column(*headers.ADVICE)})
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
    """The columns with no role yet. With no header, those before the board are ids."""
    start, used = 0 if sheet.header else layout.board[-1] + 1, [*layout.board, *layout.move]
    return [c for c in range(start, sheet.width) if c not in used and c != layout.turn]


def number_blocks(sheet: Sheet, layout: Layout) -> list[list[int]]:
    """The sets of spare columns that have one for each cell: two at most."""
    spare = spare_columns(sheet, layout)
    if sheet.header:
        first = _by_cell(sheet, spare)
        return list(filter(None, [first, _by_cell(sheet, [c for c in spare if c not in first])]))
    filled = [c for c in spare if any(sheet.top(c))]
    fitting = [columns for columns in (spare, filled) if len(columns) == sheet.game.n_cells]
    return fitting[:1] if sum(map(sheet.has_digits, spare)) > 2 else []


def log_layout(sheet: Sheet, options: Options) -> Layout:
    """The layout of a file whose boards may be those after the moves, with each move a new mark."""
    layout = find_layout(sheet, options)
    trials = _trials(sheet, options, layout)
    taken = max(trials, key=lambda trial: _share(trial, marked=True))
    if _share(taken, marked=True) < max(_MOST, *(_share(trial, marked=False) for trial in trials)):
        return layout
    before = max(_new_marks(trial, later=False) for trial in trials)
    if "after" in sheet.name(layout.board[0]) or _new_marks(taken, later=True) > before:
        return replace(layout, after=True, turn=None)  # The mark just placed gives the turn.
    return layout


def _board(sheet: Sheet, used: set[int | None]) -> list[int]:
    game = sheet.game
    if (named := sheet.column(*headers.BOARD)) is not None:
        return [named]
    for column in range(sheet.width):
        if sheet.mostly(column, lambda text: is_board(text, game)):
            return [column]
    free = [c for c in range(sheet.width) if c not in used]
    free = [c for c in free if not sheet.header or sheet.name(c) not in ("", *headers.INDEXES)]
    if len(free) < game.n_cells:
        raise sheet.error(
            f"found neither a column of boards nor {game.n_cells} columns of cells. Name the "
            "column 'board', or pass game= for another size."
        )
    return _by_cell(sheet, free) or free[: game.n_cells]


def _plausible_marks(sheet: Sheet, board: list[int], given: Marks | None) -> list[Marks | None]:
    text = " ".join(plain(field) for column in board for field in sheet.top(column))
    seen = Counter(re.findall(r"-1|[xo012]", re.sub(r"np\.\w+|\.0+\b|none", "", text)))
    if given is not None or 10 * (seen["x"] + seen["o"]) >= seen.total():
        return [given]
    # A file that has -1 and no 2 uses -1 as a mark. With a 2, "-1" may be a dash and then a 1.
    return [m for m in _NUMERIC_MARKS if "2" in seen or "-1" not in seen or -1 in m]


def _by_cell(sheet: Sheet, columns: list[int]) -> list[int]:
    """A column for each cell. A list padded so that its cells count from 1 is refused."""
    found = by_cell(sheet.header, columns, sheet.game)
    later = by_cell(sheet.header, [c for c in columns if c not in found[:1]], sheet.game)
    if later and later[:-1] == found[1:]:
        first, last = (len(set(sheet.top(column))) for column in (found[0], later[-1]))
        if first == 1 < last:
            raise sheet.error(
                f"there is one numbered column more than the board has cells, and the first, "
                f"{sheet.label(found[0])}, never changes. If it is only padding, remove it."
            )
    return found


def _unnamed_turn(sheet: Sheet, spare: list[int]) -> int | None:
    """A column of X and O, or one of numeric marks between the cells and the move."""
    lettered = [c for c in spare if set() < words_in(sheet, c) <= {"x", "o"}]
    numbers = [c for c in spare if is_cell_like(sheet, c) or "-1" in map(plain, sheet.top(c))]
    if not lettered and len(numbers) == 2 and spare[0] > 2 and words_in(sheet, numbers[0]) <= MARKS:
        return numbers[0]
    return next(iter(lettered), None)


_LABELS = (*headers.RESULT, "label", "reward", "score", "value", "level", "moves", "movesmade")
_NOT_MOVES = (*headers.INDEXES, *headers.ORDER, *headers.TURN, *headers.SIZE, *_LABELS)
_MOVE_NAME = re.compile(r"best|.*(move|action)(played|made|taken|chosen|index|idx)?")
_MOST = 0.8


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
    column = sheet.column(*headers.MOVE)
    row, col = sheet.column("row"), sheet.column("col", "column")
    if row is not None and col is not None and (column is None or is_counter(sheet.top(column))):
        return [row, col]
    return None if column is None else [column]


def other_move(sheet: Sheet, options: Options, layout: Layout, spare: list[int]) -> list[int]:
    """The move, where no name is plain: the one column that can be it. If several can, ask."""

    def is_legal(column: int) -> bool:
        trials = _trials(sheet, options, replace(layout, move=[column]))
        return any(_share(trial, marked=False) >= _MOST for trial in trials)

    named = [c for c in spare if _MOVE_NAME.fullmatch(sheet.name(c))]
    found = _could_be_moves(sheet, spare)
    few = [c for c in found if set() < words_in(sheet, c) <= {"0", "1", "2"} and c not in named]
    if len(sheet.first_rows) > 20:  # In this many rows, a column of 0 and 1 is a label.
        found = [c for c in found if c not in few or "2" in words_in(sheet, c)]
    if sheet.header:
        found = [c for c in found if c in named or (sheet.name(c) and is_legal(c))]
        sure = set(found) <= set(named)
    else:  # A caller who says how cells are counted has said that there are moves.
        sure = options.first_cell is not None or all(c not in few and is_legal(c) for c in found)
    if len(found) > 1 or not sure:
        answer = "Call the move's column 'move' in the header, and remove or rename any other"
        if options.skip_bad is not None:  # A reader with skip_bad also has move_column.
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


def is_counter(texts: list[str]) -> bool:
    """Whether these number the moves of games, upward or downward."""
    if not all(plain(text).isdecimal() and len(text) < 9 for text in texts):
        return False
    return all(abs(a - b) == 1 or min(a, b) < 2 for a, b in pairwise(int(plain(t)) for t in texts))


def words_in(sheet: Sheet, column: int) -> set[str]:
    """What a column holds in the first rows, blanks aside."""
    return set(map(plain, sheet.top(column))) - BLANKS


def is_cell_like(sheet: Sheet, column: int) -> bool:
    """Whether nearly all of a column's first fields could name a cell."""
    words = [word for word in map(plain, sheet.top(column)) if word not in BLANKS]
    if not words and (sheet.name(column) or any(sheet.top(column))):
        # Blank so far, but later rows may have moves.
        return len(sheet.lines) > len(sheet.first_rows)
    cells = [w for w in words if re.fullmatch(r"[a-p]?\d\d?", w) or PAIR.fullmatch(w)]
    return len(cells) > _MOST * len(words) or (bool(cells) and len(words) - len(cells) == 1)


def _could_be_moves(sheet: Sheet, columns: Iterable[int]) -> list[int]:
    free = [c for c in columns if sheet.name(c) not in _NOT_MOVES]
    free = [c for c in free if not sheet.name(c).startswith(("last", "prev"))]
    return [c for c in free if sheet.name(c) in headers.ADVICE or is_cell_like(sheet, c)]


def _trials(sheet: Sheet, options: Options, layout: Layout) -> list[Array]:
    """Under each convention, the entries of the first rows that have a move or cannot be read."""
    readings = every_reading(sheet, replace(layout, turn=None), options, on_trial=True)
    return [reading.records[reading.records["cell"] != NO_MOVE] for reading in readings]


def _share(trial: Array, marked: bool) -> float:
    """The share of the moves that are on marked cells, or on empty ones."""
    fitting = (trial["turn"] != b"") & (is_marked(trial["board"], trial["cell"]) == marked)
    return int(fitting.sum()) / max(1, len(trial))


def _new_marks(trial: Array, later: bool) -> int:
    """How often neighbouring boards differ by the later one's move, or by the earlier one's."""
    rows = trial[trial["turn"] != b""]
    in_order = rows["board"][:-1] < rows["board"][1:]
    before, after = np.where(in_order, [rows[:-1], rows[1:]], [rows[1:], rows[:-1]])
    is_new = is_marked(after["board"] ^ before["board"], (after if later else before)["cell"])
    return int((is_new & (before["board"] & ~after["board"] == 0)).sum())
