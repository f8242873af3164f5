"""What columns are called, and where a file's title and header end and its data begin."""

import re
from collections.abc import Callable

from ttt.core.game import Game, coordinates
from ttt.core.notation import LETTERS, board_fields, plain

# The names that a column goes by, the least mistakable first: "move" may only be a counter.
BOARD = ("board", "boardbefore", "state", "boardstate", "position")
MOVE = ("cell", "square", "move", "action")
ADVICE = ("bestmove", "nextmove", "optimalmove", "best")
MOVES = ("sequence", "movesequence", "movelist", "history", "moves", "cells")
TURN = ("tomove", "currentplayer", "nextplayer", "turn", "side", "mark", "player")
ID = ("game", "gameid", "gameno", "gamenumber", "match", "matchid", "episode", "id")
INDEXES = (*ID, "index", "unnamed0")
ORDER = ("movenumber", "moveno", "movenum", "number", "ply", "step", "turn")
SIZE = ("rows", "cols", "k")
RESULT = ("winner", "result", "outcome", "class")

MARKS = {*LETTERS, "-1", "0", "1", "2"}
LIST = re.compile(r"\W*[a-p]?\d\d?(?:[ ,;>-]+[a-p]?\d\d?){2,}\W*")
_DASHES = r"[-–—=_:~+ ]"
_TO = r"(?:-|–|\.\.|/)"
_UNIT = re.compile(
    rf"{_DASHES}*|[(\[]?(?:[%#]|0{_TO}[18]|1{_TO}9|x/o|text|str(?:ing)?|int(?:eger)?|float|number"
    r"|index|cell|count|m?s|sec(?:ond)?s?|min)[)\]]?|[(\[][a-z /]{0,20}[a-z]{2}[a-z /]{0,20}[)\]]"
)


def name_of(text: str) -> str:
    """A column's name, reduced to lower-case letters and digits."""
    return re.sub(r"[\W_]", "", plain(text))


def is_board(text: str, game: Game, typos: float = 1 / 3) -> bool:
    """Whether a field looks like a whole board, legal or not."""
    try:
        fields = [plain(cell) for cell in board_fields(text, game.rows, game.cols)]
    except ValueError:
        return False
    return sum(f not in MARKS and not f.isdigit() for f in fields) <= typos * len(fields)


def by_cell(header: list[str], columns: list[int], game: Game) -> list[int]:
    """Of these columns, one for each cell, in order, if their names say which is which."""
    named = {header[column]: column for column in reversed(columns) if column < len(header)}
    stems = dict.fromkeys(name.rstrip("0123456789") for name in header if name in named)
    schemes = [
        list(coordinates(game)),
        [row + col for row in "tmb" for col in "lmr"],
        *([f"{s}{first + n}" for n in range(game.n_cells)] for s in stems for first in (0, 1)),
    ]
    fitting = (s for s in schemes if len(s) == game.n_cells and set(s) <= named.keys())
    return [named[name] for name in next(fitting, [])]


def find_header(
    rows: list[list[str]], game: Game, is_data: Callable[[str], bool]
) -> tuple[list[str], int]:
    """The header, if there is one, and the index of the first row of data."""
    header, start = _after_title(rows, game, is_data)
    while header and start < len(rows) and _is_units(rows[start], rows[start + 1 :], game):
        start += 1
    return header, start


def _after_title(
    rows: list[list[str]], game: Game, is_data: Callable[[str], bool]
) -> tuple[list[str], int]:
    for index, row in enumerate(rows):
        if _holds_play(row, game):
            break
        if {*BOARD, *MOVE, *ADVICE, *MOVES, "move1", "winner"} & set(map(name_of, row)):
            return row, index + 1
        words = [word for text in row for word in ([text] if is_data(text) else text.split())]
        if 2 * sum(is_data(word) for word in words if word.strip()) > sum(map(bool, words)):
            break
    else:
        index = min(1, len(rows))  # Nothing looks like data, so it will be refused by line.
    while 0 < index < len(rows) and _is_like(rows[index - 1], rows[index], is_data):
        index -= 1
    if index and _could_head(rows[index - 1], rows[index:]):
        return rows[index - 1], index
    # A title has words in it. Anything else is a bad row, and must not vanish in silence.
    while index and not re.search(r"[^\W\d]{3}", " ".join(rows[index - 1])):
        index -= 1
    return [], index


def _holds_play(row: list[str], game: Game) -> bool:
    """Whether a row has a board or a list of moves, whatever words stand beside it."""
    cells = [plain(text) for text in row[: game.n_cells]]
    spread = len(cells) == game.n_cells and any(cells) and MARKS.issuperset(cells)
    return spread or any(t.strip() and (is_board(t, game, 0) or LIST.fullmatch(t)) for t in row)


def _is_like(row: list[str], data: list[str], is_data: Callable[[str], bool]) -> bool:
    """Whether a row has data in the columns where a row of data has."""
    facing = [text for text, below in zip(row, data, strict=False) if is_data(below)]
    filled = sum(is_data(text) for text in facing if text.strip())
    return filled > 0 and (2 * filled >= len(facing) or all(map(is_data, facing)))


def _could_head(row: list[str], data: list[list[str]]) -> bool:
    """Whether there is a different name for each column, or for all but an index."""
    used = {column for fields in data for column, text in enumerate(fields) if text.strip()}
    given = [name for name in map(name_of, row) if name]
    enough = len(given) + (not name_of(row[0])) >= len(used) > 1
    is_dated = any(name.isdigit() and len(name) > 3 for name in given)
    return enough and len(set(given)) == len(given) and not is_dated


def _is_units(row: list[str], below: list[list[str]], game: Game) -> bool:
    """Whether a row only underlines the header, or gives units. Dashes can also be a board."""
    if not all(_UNIT.fullmatch(plain(text)) for text in row):
        return False
    runs = [text for text in row if re.fullmatch(_DASHES + "{2,}", text.strip())]
    if len(runs) > 1 or not _holds_play(row, game):
        return True
    return not runs and bool(below) and not any("-" in fields or "_" in fields for fields in below)
