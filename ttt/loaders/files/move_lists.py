"""Games given as their moves alone: finding each one's moves in a file."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ttt.core.game import Array
from ttt.core.notation import plain
from ttt.loaders.files.columns import is_counter, named_move, only_move, words_in
from ttt.loaders.files.csv_reader import Sheet, remembered
from ttt.loaders.files.headers import ID, LIST, MOVES, ORDER, TURN
from ttt.loaders.files.readings import BLANKS, Options
from ttt.loaders.files.rows import in_pairs

_TOO_LONG = "more fields than the header has. Name each one, or put a list of moves in quotes."
_FIRST = ("first", "starter", "firstplayer", "startingplayer")
_NUMBER, _LAST = "[0-9]{1,9}", 10**9
_WORD = re.compile(r"[^][(){}'\"\s,;]+")
_JOINED = re.compile(r"\w+(( ?)(?:-+>|[-–—>→/|:])\2)\w+(?:\1\w+)*")
_SEVERAL = re.compile(r"\A(?! *\d[-:/]\d *\Z)(?s:.*?)\d\W++\w?\d")
"""Two moves or more, but not a score such as 1-0."""
_PAIRS = re.compile(r"(?=(?:[^(\[]*+.){2})\W*(?:[(\[] *\d, *\d *[)\]]\W*?)+|\d,\d(?:[ ;]+\d,\d)+")
"""As in (0, 2) (1, 1) or 0,2 1,1. A lone (0, 2) is a list of two cells."""


@dataclass
class Lists:
    """Each game as it is written: who made the first moves, who won, then fields of moves."""

    written: Callable[[], Iterator[tuple[str, ...]]]
    words: Callable[[Sequence[str]], Sequence[str]]
    roles: dict[str, list[Any]]
    pairs: bool = False
    game_of_row: Array | None = None


def game_numbers(sheet: Sheet, id_column: int | None) -> Array:
    """For a file with a move on each row: each row's game, numbered as they first appear."""
    if id_column is None:
        raise sheet.error(
            "with a move on each row, a column called 'game' must say which game it is from. "
            "For positions that are not games, use read_positions."
        )
    ids = sheet.texts(id_column)
    given = ids != ""  # Merged cells leave the id on a game's first row only.
    if not given[0] and given.any():
        raise sheet.error("this row does not say which game it is from.", sheet.lines[0])
    given[0] = True
    return pd.factorize(ids[given])[0].astype(np.int32)[given.cumsum(dtype=np.int32) - 1]


def split_at_restarts(of_row: Array, places: Array) -> Array:
    """An id may be used again: a new game begins where the count of moves starts again."""
    by_game = pd.Series(places).groupby(of_row)
    start = by_game.transform("first")
    restarts = (by_game.diff() < 0) & (places == start) & (start == by_game.transform("min"))
    earlier_uses = restarts.groupby(of_row).cumsum().to_numpy()
    return pd.factorize(earlier_uses * len(of_row) + of_row)[0].astype(np.int32)


def first_rows(of_row: Array) -> Array:
    """The row on which each game first appears."""
    is_first = np.diff(np.maximum.accumulate(of_row), prepend=np.int32(-1)) > 0
    return np.arange(len(of_row), dtype=np.int32)[is_first]


def find_lists(sheet: Sheet, options: Options) -> Lists:
    """Where the moves are: in a column for each, in a row for each, or all in one field."""
    first, winner = _first_mover(sheet, *_FIRST, "tomove"), sheet.column("winner")
    told: dict[str, list[Any]] = {"first mover": [first], "winner": [winner]}
    found = (re.fullmatch(r"(?:move|m|turn|ply)?(\d\d?)", name) for name in sheet.header)
    numbered = {int(name[1]): column for column, name in enumerate(found) if name}
    listed = sheet.column(*MOVES)
    if options.move_column is None and numbered:
        if missing := set(range(1, max(numbered))) - numbered.keys():
            raise sheet.error(f"no column holds move {min(missing)}. Call them 'move1', 'move2'...")
        sheet.refuse(sheet.ragged(-1), _TOO_LONG)
        columns = [numbered[number] for number in sorted(numbered)]
        written = partial(sheet.fields, first, winner, *columns)
        return Lists(written, list, {"moves": columns} | told, in_pairs(sheet, columns[:1]))
    if options.move_column is not None or listed is None:
        move = named_move(sheet, options) or only_move(sheet)
        if move and not any(map(LIST.fullmatch, sheet.top(move[0]))):
            return _one_on_each_row(sheet, move)
        listed = next(iter(move), None)
    if listed is not None and len(sheet.header) != 1:
        return _in_one_column(sheet, listed, told)
    if listed is None and any(sheet.header):
        raise sheet.error("no column holds the moves. Call it 'moves', or them 'move1', 'move2'...")
    return _in_whole_rows(sheet)


def _first_mover(sheet: Sheet, *names: str) -> int | None:
    """The column that says which mark began. One called "first" may hold people's names instead."""
    column = sheet.column(*names)
    return column if column is not None and words_in(sheet, column) & {"x", "o"} else None


def _words(text: str, pairs: bool = False) -> list[str]:
    """The moves in a list."""
    if pairs:
        return re.findall(r"\b\w+ *, *\w+|[^][()\s,;]+", text)
    if text.replace(" ", "").isalnum():  # The usual case, so it is tried first.
        return text.split()
    if joined := _JOINED.fullmatch(text.strip()):
        return joined[0].split(joined[1])
    return [text] if text.count("(") + text.count("[") > 1 else _WORD.findall(text)


def _in_one_column(sheet: Sheet, column: int, told: dict[str, list[Any]]) -> Lists:
    sheet.refuse(sheet.ragged(0), _TOO_LONG)
    ids, are_lists = sheet.column(*ID), any(map(_SEVERAL.search, sheet.top(column)))
    if ids is not None and not are_lists and len(set(sheet.top(ids))) < len(sheet.first_rows):
        raise sheet.error("is there a move on each row? Then call that column 'move'.")
    if len(sheet.lines) > 1 and all(plain(t) in [*"56789"] for [t] in sheet.fields(column)):
        raise sheet.error("'moves' seems to count the moves. It must list them, as in 4 0 8 2.")
    pairs = any(map(_PAIRS.fullmatch, sheet.top(column)))
    written = partial(sheet.fields, *told["first mover"], *told["winner"], column)
    return Lists(written, lambda one: _words(one[0], pairs), {"moves": [column]} | told, pairs)


def _in_whole_rows(sheet: Sheet) -> Lists:
    """The games of a file in which each whole row is one list of moves."""
    rows = [[text for text in map(plain, row) if text] for row in sheet.first_rows]
    pairs = any(_PAIRS.fullmatch(",".join(row)) for row in rows)
    held = [c for c in range(sheet.width) if sheet.has_digits(c)]

    def words(row: Sequence[str]) -> list[str]:
        if sheet.header or pairs:
            return _words(",".join(filter(None, row)), pairs)
        # Beside a whole list of moves, a lone number is an id or a result; so is a last word.
        lists = [text for text in row if _SEVERAL.search(text)]
        gapped = " ".join(text.strip() or "?" * (c in held) for c, text in enumerate(row))
        found = _words(lists[0] if len(lists) == 1 else gapped.rstrip("? "))
        return found[:-1] if len(found) > 1 and found[-1].isalpha() else found

    first = [text for text in rows[0] if not text.isalpha()]
    # pandas writes row numbers, and column numbers for a header.
    numbered = first == ["0"] or (len(first) > 2 and _counts_up(first))
    if not sheet.header and numbered and any(words(row)[1:] for row in sheet.first_rows[1:]):
        fault = "is this a header or a game? Use a header of moves, or of move1, move2..."
        raise sheet.error(fault, sheet.lines[0])
    ends = [moves[-2:] for moves in map(words, sheet.first_rows) if moves[1:] and not sheet.header]
    if len(ends) > 3 and all(a != "-1" and plain(b) in ("-1", "0", "1", "2") for a, b in ends):
        raise sheet.error("is each row's last number a move or a result? Add a header that says.")
    roles = {"moves": [c for c in held if any(map(_SEVERAL.search, sheet.top(c)))] or held}
    return Lists(lambda: (("", "", *row) for row in sheet.rows()), words, roles, pairs)


def _holding(sheet: Sheet, names: Sequence[str], move: int, pattern: str, what: str) -> int | None:
    """The first of these columns that mostly fits a pattern. It must do so beside every move."""
    fits = remembered(lambda text: re.fullmatch(pattern, plain(text)))
    for column in (sheet.header.index(name) for name in names if name in sheet.header):
        if sheet.mostly(column, fits):
            rows = sheet.fields(column, move)
            odd = (not fits(text) and plain(cell) not in BLANKS for text, cell in rows)
            sheet.refuse(np.fromiter(odd, bool), f"{sheet.label(column)} must be {what}.")
            return column
    return None


def _one_on_each_row(sheet: Sheet, move: list[int]) -> Lists:
    sheet.refuse(sheet.ragged(-1), _TOO_LONG)
    counter = sheet.column("move")
    counts = counter is not None and counter not in move and is_counter(sheet.top(counter))
    order = _holding(sheet, [*ORDER, *["move"] * counts], move[0], _NUMBER, "the move's number")
    turn = _holding(sheet, TURN, move[0], "[xo]", "X or O")
    first, winner = _first_mover(sheet, *_FIRST), sheet.column("winner")
    of_row = game_numbers(sheet, ids := sheet.column(*ID))
    if of_row[-1] + 1 == len(of_row) > 2 and ids == sheet.column("id"):
        raise sheet.error("'id' differs on every row. Call the column that names the game 'game'.")
    place = remembered(lambda f: int(plain(f[0])) if re.fullmatch(_NUMBER, plain(f[0])) else _LAST)
    places = np.fromiter(map(place, sheet.fields(order)), np.int32)
    of_row = of_row if order is None else split_at_restarts(of_row, places)
    rows = np.lexsort((places, of_row))
    moves, winners = sheet.texts(*move)[rows], sheet.texts(winner)[rows]
    movers = sheet.texts(first if turn is None else turn)[rows]
    bounds = np.append(0, np.bincount(of_row).cumsum())
    gaps = np.zeros(len(bounds), bool) if order is None else _gaps(places[rows], bounds)

    def written() -> Iterator[tuple[str, ...]]:
        for a, b, gapped in zip(map(int, bounds), map(int, bounds[1:]), gaps, strict=False):
            began = movers[a] if turn is None else "".join(movers[a:b])
            yield began, winners[b - 1] or winners[a], *(() if gapped else moves[a:b])

    if len(bounds) > 2 and all(_counts_up(fields[2:]) for fields in written()):
        raise sheet.error("'move' seems to count the moves. Add a column 'cell' that names them.")
    roles = {"turn": [turn], "order": [order], "first mover": [first], "winner": [winner]}
    return Lists(written, list, {"move": move, **roles}, in_pairs(sheet, move), of_row)


def _gaps(places: Array, bounds: Array) -> Array:
    """Which games skip a number, where nearly all count their moves from the same one."""
    starts = places - (np.arange(len(places)) - bounds[:-1].repeat(np.diff(bounds)))
    odd = (starts > np.median(starts)) & (places != _LAST)
    return np.logical_or.reduceat(odd, bounds[:-1]) & (odd.mean() <= 0.2)


def _counts_up(words: Sequence[str]) -> bool:
    return any(all(plain(w) == str(n) for n, w in enumerate(words, start)) for start in (0, 1))
