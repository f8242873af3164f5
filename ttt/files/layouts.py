"""Where a file of positions keeps its boards, its moves and its turns."""

import os
import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ttt.core.game import STANDARD, Game, common_game, coordinates
from ttt.core.notation import LETTERS, Marks, board_fields, plain
from ttt.files.readings import BLANKS
from ttt.files.sheets import BOARD, MOVE, TURN, Sheet, field, read_sheet

_NUMBERS = {"-1", "0", "1", "2"}
_NUMERIC_MARKS = [(1, -1, 0), (1, 0, -1), (1, 2, 0), (1, 0, 2)]
"""(X, O, empty). No file can show which player is called X, so 1 always is."""


class Layout(NamedTuple):
    """Which columns hold what."""

    board: list[int]
    move: int | None
    turn: int | None


def is_board(text: str, game: Game) -> bool:
    """Whether a field looks like a whole board, legal or not."""
    try:
        fields = [plain(cell) for cell in board_fields(text, game)]
    except ValueError:
        return False
    return 2 * sum(cell in LETTERS or cell.lstrip("-").isdigit() for cell in fields) > len(fields)


def position_sheet(path: str | os.PathLike[str], game: Game | None) -> tuple[Sheet, Game]:
    """The file's rows, split on spaces if nothing else splits them, and the game they are of."""
    size = game or STANDARD

    def is_data(text: str) -> bool:
        word = plain(text)
        return word in LETTERS or bool(re.fullmatch(r"-?\d\d?", word)) or is_board(text, size)

    sheet = read_sheet(path, is_data)
    first = sheet.rows[0][1]
    if len(sheet.header) < 2 and not any(first[1:]) and not is_board(first[0], size):
        sheet = read_sheet(path, is_data, delimiter=" ")
    numbered = [str(cell) for cell in range(size.n_cells)]
    if not sheet.header and " ".join(numbered) in " ".join(sheet.rows[0][1]):  # As pandas writes.
        sheet = replace(sheet, header=list(sheet.rows[0][1]), rows=sheet.rows[1:])
    if not sheet.rows:
        raise sheet.error("there is a header but no rows.")
    return sheet, common_game(game, recorded_game(sheet))


def find_layout(sheet: Sheet, game: Game) -> Layout:
    """Find the board, the move and the turn: by name if there is a header, else by content."""
    top = [fields for _, fields in sheet.rows[:200]]
    width = max(len(sheet.header), *map(len, top))
    columns = [[field(fields, column) for fields in top] for column in range(width)]

    def mostly(column: int, test: Callable[[str], bool]) -> bool:
        return 2 * sum(map(test, columns[column])) > len(top)

    def is_mark(text: str) -> bool:
        return plain(text) in LETTERS or plain(text) in _NUMBERS

    # A column called "player" or "turn" may hold names or move numbers instead.
    turns = [name for name in TURN if name in sheet.header]
    turns = [
        name for name in turns if name == "tomove" or mostly(sheet.header.index(name), is_mark)
    ]
    move, turn = sheet.column(*MOVE), sheet.column(*turns)
    whole = [c for c in range(width) if mostly(c, lambda text: is_board(text, game))]
    if (named := sheet.column(*BOARD)) is not None or whole:
        board = [whole[0] if named is None else named]
    elif names := _cell_names(sheet.header, game):
        board = [sheet.header.index(name) for name in names]
    else:
        unnamed = ("", "id", "index", "game", "gameid", "unnamed0")
        free = [c for c in range(width) if c not in (move, turn)]
        free = [c for c in free if not sheet.header or field(sheet.header, c) not in unnamed]
        board = free[: game.n_cells]
        if len(board) < game.n_cells:
            raise sheet.error(
                f"found neither a column of boards nor {game.n_cells} columns of cells. Name the "
                "column 'board', or pass game= for another size."
            )
    if not sheet.header:
        move, turn = _unnamed_columns(sheet, columns, board[-1] + 1)
    return Layout(board, move, turn)


def _cell_names(header: list[str], game: Game) -> list[str] | None:
    """The header's names for the cells, in order, if they say which cell each one is."""
    stems = dict.fromkeys(name.rstrip("0123456789") for name in header)
    schemes = [
        list(coordinates(game)),
        [row + col for row in "tmb" for col in "lmr"],
        *([f"{s}{first + n}" for n in range(game.n_cells)] for s in stems for first in (0, 1)),
    ]
    return next((s for s in schemes if len(s) == game.n_cells and set(s) <= set(header)), None)


def _unnamed_columns(
    sheet: Sheet, columns: list[list[str]], start: int
) -> tuple[int | None, int | None]:
    """The move and the turn, among the columns after the board."""
    words = {c: set(map(plain, columns[c])) for c in range(start, len(columns))}
    turns = [c for c in words if words[c] - BLANKS and words[c] - BLANKS <= {"x", "o"}]
    moves = [c for c in words if any(re.fullmatch(r"-?[a-p]?\d\d?", word) for word in words[c])]
    if len(moves) == 2 and not turns and words[moves[0]] <= _NUMBERS and start > 2:
        turns = [moves.pop(0)]
    if len(columns[0]) > 20:  # So many rows, and only two values: a label.
        moves = [c for c in moves if not words[c] <= {"-1", "0", "1"}]
    if len(moves) > 1:
        raise sheet.error("several columns could be the move. Add a header that calls one 'move'.")
    return next(iter(moves), None), next(iter(turns), None)


def recorded_game(sheet: Sheet) -> Game | None:
    """The game that the columns rows, cols and k give, if the file has them."""
    columns = [sheet.column(name) for name in ("rows", "cols", "k")]
    if None in columns:
        return None
    sizes = {tuple(field(fields, c) for c in columns): line for line, fields in sheet.rows[::-1]}
    games: set[Game] = set()
    for size, line in sorted(sizes.items(), key=lambda item: item[1]):
        try:
            games.add(Game(*(int(plain(number)) for number in size)))
        except ValueError as error:
            raise sheet.error(f"bad rows, cols or k ({error}). Is it cut short?", line) from None
        if len(games) > 1:
            raise sheet.error("rows, cols and k must be the same on every row.", line)
    return games.pop()


def plausible_marks(sheet: Sheet, layout: Layout) -> list[Marks | None]:
    """The values of marks= that are worth trying."""
    rows = [[field(fields, column) for column in layout.board] for _, fields in sheet.rows[:200]]
    written = {plain(word) for row in rows for text in row for word in re.split(r"[][ ,;]", text)}
    if len(layout.board) == 1:
        written |= {letter for word in written if word != "-1" for letter in word}
    numeric = written & _NUMBERS and not written & {"x", "o"}
    return list(_NUMERIC_MARKS) if numeric else [None]
