"""Games given as their moves alone: finding each one's, without mistaking other numbers."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from ttt.core.board import Board
from ttt.core.game import SEATS, Array, Game
from ttt.core.graph import batches
from ttt.files.entries import ENTRY
from ttt.files.headers import ADVICE, ID, LIST, MOVES, ORDER, TURN
from ttt.files.layouts import named_move
from ttt.files.options import Options
from ttt.files.readings import NO_MOVE, Reading, cell_reader, read_each, settle
from ttt.files.rows import in_pairs
from ttt.files.sheets import Sheet, remembered
from ttt.support.notation import plain

GAP = "A move is missing. Blanks may only follow a game's last move."
_FIRST = ("first", "starter", "firstplayer", "startingplayer")
_WORD = re.compile(r"[^][(){}'\"\s,;]+")
_JOINED = re.compile(r"\w+(( ?)(?:-+>|[-–—>→/|:])\2)\w+(?:\1\w+)*")
_SEVERAL = re.compile(r"\A(?! *\d[-:/]\d *\Z)(?s:.*?)\d\W++\w?\d")
"""Two moves or more, but not a score such as 1-0."""
_PAIRS = re.compile(r"(?=(?:[^(\[]*+.){2})\W*(?:[(\[] *\d, *\d *[)\]]\W*?)+|\d,\d(?:[ ;]+\d,\d)+")
"""As in (0, 2) (1, 1) or 0,2 1,1. A lone (0, 2) is a list of two cells."""


@dataclass
class Games:
    """One file's games."""

    reading: Reading
    entries: Array
    """The moves of the good games, game by game."""
    lengths: Array
    rows: Array
    """The row on which each good game starts."""
    skipped: int
    """The rows of the bad games."""
    roles: dict[str, list[Any]]
    passed_over: int = 0
    """The good games' rows that hold no move."""


@dataclass
class _Lists:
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


def first_rows(game_of_row: Array) -> Array:
    """The row on which each game first appears."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(game_of_row), prepend=-1)).astype(np.int32)


def read_lists(sheet: Sheet, options: Options) -> Games:
    """Replay every game, with cells counted in the one way that fits."""
    game, lists = sheet.game, _find_lists(sheet, options)
    of_row = lists.game_of_row
    rows = np.arange(len(sheet.lines), dtype=np.int32) if of_row is None else first_rows(of_row)
    lines = sheet.lines if of_row is None else sheet.lines[rows]
    starts = {seat: Board.empty(game=game, to_move=seat) for seat in SEATS}

    def replayed(read_cell: Callable[[str], int], fields: tuple[str, ...]) -> tuple[str, bytes]:
        movers = options.to_move or fields[0].strip().upper() or "X"
        if movers not in "XO" * game.n_cells:
            raise ValueError(f"X and O must take turns; here the movers are {movers[:20]!r}.")
        cells = list(map(read_cell, lists.words(fields[2:])))
        return movers[0], _replay(starts[movers[0]], cells, fields[1].strip().upper())

    def read(first: int) -> Reading:
        replay = partial(replayed, cell_reader(game, first, lists.pairs))
        record = np.dtype([("turn", "S1"), ("cells", f"S{game.n_cells}")])
        return read_each(replay, lists.written(), record, lines, first_cell=first)

    reading = settle(sheet, [read(first) for first in options.first_cells])
    lengths = np.strings.str_len(reading.records["cells"]).astype(np.int8)[~reading.bad]
    entries, filled = np.empty(lengths.sum(), ENTRY), 0
    for part in batches(reading.records):
        more = _unfolded(part, game)
        entries[filled : (filled := filled + len(more))] = more
    skipped = int((reading.bad if of_row is None else reading.bad[of_row]).sum())
    blanks = 0 if of_row is None else len(of_row) - skipped - len(entries)
    return Games(reading, entries, lengths, rows[~reading.bad], skipped, lists.roles, blanks)


def _replay(board: Board, cells: list[int], winner: str) -> bytes:
    """The cells of a legal game, counted from 1 so that zeros can pad them."""
    while cells and cells[-1] == NO_MOVE:
        cells.pop()
    if not cells or NO_MOVE in cells:
        raise ValueError(GAP)
    for cell in cells:
        board = board.play(cell)
    if winner in SEATS and board.is_over and board.winner != winner:
        raise ValueError(
            f'These moves do not make {winner} the winner. If O began, pass to_move="O".'
        )
    return bytes([cell + 1 for cell in cells])


def _unfolded(games: Array, game: Game) -> Array:
    """An entry for each move."""
    cells = games.view(np.int8).reshape(len(games), 1 + game.n_cells)[:, 1:] - 1
    by_o = (games["turn"] == b"O")[:, None] ^ (np.arange(game.n_cells) % 2 == 1)
    added = 3 ** cells.clip(0).astype(np.int32) * (1 + by_o)
    entries = np.zeros(cells.shape, ENTRY)
    entries["board"], entries["cell"] = added.cumsum(axis=1) - added, cells
    entries["turn"] = np.where(by_o, b"O", b"X")
    return entries[cells >= 0]


def _find_lists(sheet: Sheet, options: Options) -> _Lists:
    told = {"first mover": [sheet.column(*_FIRST, "tomove")], "winner": [sheet.column("winner")]}
    found = (re.fullmatch(r"(?:move|m|turn|ply)(\d\d?)", name) for name in sheet.header)
    numbered = {int(name[1]): column for column, name in enumerate(found) if name}
    listed = sheet.column(*MOVES)
    if options.move_column is None and numbered:
        columns = [numbered[number] for number in sorted(numbered)]
        written = partial(sheet.fields, *told["first mover"], *told["winner"], *columns)
        return _Lists(written, list, {"moves": columns} | told, in_pairs(sheet, columns[:1]))
    if options.move_column is not None or listed is None:
        move = named_move(sheet, options) or _only_move(sheet)
        if move and not any(map(LIST.fullmatch, sheet.top(move[0]))):
            return _one_on_each_row(sheet, move)
        listed = next(iter(move), None)
    if listed is not None and len(sheet.header) != 1:
        return _in_one_column(sheet, listed, told)
    if listed is None and any(sheet.header):
        raise sheet.error("no column holds the moves. Call it 'moves', or them 'move1', 'move2'...")
    return _in_whole_rows(sheet)


def _only_move(sheet: Sheet) -> list[int]:
    found = [c for c, name in enumerate(sheet.header) if name in ADVICE or name.endswith("move")]
    found = [column for column in found if sheet.name(column) != "tomove"]
    if len(found) > 1:
        raise sheet.error(f"{sheet.label(*found)} could be the move. Say which with move_column=.")
    return found


def _words(text: str, pairs: bool = False) -> list[str]:
    """The moves in a list."""
    if pairs:
        return re.findall(r"\b\w+ *, *\w+|[^][()\s,;]+", text)
    if joined := _JOINED.fullmatch(text.strip()):
        return joined[0].split(joined[1])
    return [text] if text.count("(") + text.count("[") > 1 else _WORD.findall(text)


def _in_one_column(sheet: Sheet, column: int, told: dict[str, list[Any]]) -> _Lists:
    if (long := sheet.ragged(0)).any():
        fault = "more fields than the header has. Put the moves in quotes."
        raise sheet.error(fault, sheet.lines[long.argmax()])
    if len(sheet.lines) > 1 and all(plain(t) in [*"56789"] for [t] in sheet.fields(column)):
        raise sheet.error("'moves' seems to count the moves. It must list them, as in 4 0 8 2.")
    pairs = any(map(_PAIRS.fullmatch, sheet.top(column)))
    written = partial(sheet.fields, *told["first mover"], *told["winner"], column)
    return _Lists(written, lambda one: _words(one[0], pairs), {"moves": [column]} | told, pairs)


def _in_whole_rows(sheet: Sheet) -> _Lists:
    """With no header, or with nothing in it but 'moves'."""
    rows = [[text for text in map(plain, row) if text] for row in sheet.first_rows]
    pairs = any(_PAIRS.fullmatch(",".join(row)) for row in rows)
    held = [c for c in range(sheet.width) if re.search(r"\d", "".join(sheet.top(c)))]

    def words(row: Sequence[str]) -> list[str]:
        if sheet.header or pairs:
            return _words(",".join(filter(None, row)), pairs)
        # Beside a whole list of moves, a lone number is an id or a result; so is a last word.
        lists = [text for text in row if _SEVERAL.search(text)]
        gapped = " ".join(text.strip() or "?" * (c in held) for c, text in enumerate(row))
        found = _words(lists[0] if len(lists) == 1 else gapped.rstrip("? "))
        return found[:-1] if len(found) > 1 and found[-1].isalpha() else found

    if not sheet.header and len(rows) > 1 and len(rows[0]) > 2 and _counts_up(rows[0]):
        fault = "is this a header or a game? Use a header of move1, move2..."
        raise sheet.error(fault, sheet.lines[0])
    ends = [moves[-2:] for moves in map(words, sheet.first_rows) if moves[1:] and not sheet.header]
    if len(ends) > 3 and all(a != "-1" and plain(b) in ("-1", "0", "1", "2") for a, b in ends):
        raise sheet.error("is each row's last number a move or a result? Add a header that says.")
    roles = {"moves": [c for c in held if any(map(_SEVERAL.search, sheet.top(c)))] or held}
    return _Lists(lambda: (("", "", *row) for row in sheet.rows()), words, roles, pairs)


def _one_on_each_row(sheet: Sheet, move: list[int]) -> _Lists:
    def holding(names: tuple[str, ...], pattern: str) -> int | None:
        fits = remembered(lambda fields: re.fullmatch(pattern, plain(fields[0])))
        columns = (sheet.header.index(name) for name in names if name in sheet.header)
        return next((column for column in columns if all(map(fits, sheet.fields(column)))), None)

    turn, order = holding(TURN, "[xo]"), holding(ORDER, "[0-9]{1,9}")
    first, winner = sheet.column(*_FIRST), sheet.column("winner")
    of_row = game_numbers(sheet, sheet.column(*ID))
    number = remembered(lambda fields: int(plain(fields[0]) or 0))
    rows = np.lexsort((np.fromiter(map(number, sheet.fields(order)), np.int32), of_row))
    moves, movers, winners = (
        sheet.texts(*columns)[rows]
        for columns in (move, [first if turn is None else turn], [winner])
    )
    bounds = np.append(0, np.bincount(of_row).cumsum())

    def written() -> Iterator[tuple[str, ...]]:
        for a, b in pairwise(map(int, bounds)):
            yield movers[a] if turn is None else "".join(movers[a:b]), winners[a], *moves[a:b]

    if len(bounds) > 2 and all(_counts_up(fields[2:]) for fields in written()):
        raise sheet.error("'move' seems to count the moves. Add a column 'cell' that names them.")
    roles: dict[str, list[Any]] = {
        "move": move,
        "turn": [turn],
        "order": [order],
        "first mover": [first],
        "winner": [winner],
    }
    return _Lists(written, list, roles, in_pairs(sheet, move), of_row)


def _counts_up(words: Sequence[str]) -> bool:
    return any(all(plain(w) == str(n) for n, w in enumerate(words, start)) for start in (0, 1))
