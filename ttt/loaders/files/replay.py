"""Playing lists of moves through, to check each game and to get its positions."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ttt.core.board import Board
from ttt.core.enumeration import batches
from ttt.core.game import SEATS, Array, Game
from ttt.loaders.files.csv_reader import Sheet
from ttt.loaders.files.move_lists import find_lists, first_rows
from ttt.loaders.files.readings import NO_MOVE, Options, Reading, cell_reader, settle
from ttt.loaders.files.rows import ENTRY, mark_bits

GAP = "A move is missing. Blanks may only follow a game's last move."


class FileOfGames(NamedTuple):
    """`entries` are the moves of the good games, in order. A bad game has a length of 0."""

    reading: Reading
    entries: Array
    lengths: Array
    game_of_row: Array
    bad_rows: Array
    roles: dict[str, list[Any]]


def read_lists(sheet: Sheet, options: Options) -> FileOfGames:
    """Replay every game, with cells counted in the one way that fits."""
    game, lists = sheet.game, find_lists(sheet, options)
    of_row = lists.game_of_row
    of_row = np.arange(len(sheet.lines), dtype=np.int32) if of_row is None else of_row
    lines = sheet.lines[first_rows(of_row)]
    starts = {seat: Board.empty(game=game, to_move=seat) for seat in SEATS}
    record = np.dtype([("turn", "S1"), ("cells", f"S{game.n_cells}")])

    def replayed(read_cell: Callable[[str], int], fields: tuple[str, ...]) -> tuple[str, bytes]:
        movers = options.to_move or fields[0].strip().upper() or "X"
        if movers not in "XO" * game.n_cells:
            raise ValueError(f"X and O must take turns; here the movers are {movers[:20]!r}.")
        cells = list(map(read_cell, lists.words(fields[2:])))
        return movers[0], _replay(starts[movers[0]], cells, fields[1].strip().upper())

    def read(first: int, games: int | None = None) -> Reading:
        replay = partial(replayed, cell_reader(game, first, lists.pairs))
        return Reading(sheet, replay, lists.written(), record, lines[:games], first_cell=first)

    # A numbering that fails in the first games need not be read on, if the other fits them all.
    hopeful = [first for first in options.first_cells if not read(first, 200).bad.any()]
    readings = {first: read(first) for first in hopeful}
    if all(reading.bad.any() for reading in readings.values()):
        readings = {first: readings.get(first) or read(first) for first in options.first_cells}
    reading = settle(list(readings.values()))
    lengths = np.strings.str_len(reading.records["cells"]).astype(np.int8)
    entries = np.concatenate([_unfolded(part, game) for part in batches(reading.records)])
    return FileOfGames(reading, entries, lengths, of_row, reading.bad[of_row], lists.roles)


def _replay(board: Board, cells: list[int], winner: str) -> bytes:
    """The cells of a legal game, counted from 1 so that zeros can pad them."""
    while cells and cells[-1] == NO_MOVE:
        cells.pop()
    if not cells or NO_MOVE in cells:
        raise ValueError(GAP)
    for cell in cells:
        board = board.play(cell)
    if winner in ("DRAW", "TIE") and board.winner:
        raise ValueError(f"These moves are no draw: {board.winner} wins.")
    if winner in SEATS and board.is_over and board.winner != winner:
        remedy = 'If O began, pass to_move="O".'
        raise ValueError(f"These moves do not make {winner} the winner. {remedy}")
    return bytes([cell + 1 for cell in cells])


def _unfolded(games: Array, game: Game) -> Array:
    """An entry for each move."""
    cells = games.view(np.int8).reshape(len(games), 1 + game.n_cells)[:, 1:] - 1
    by_o = (games["turn"] == b"O")[:, None] ^ (np.arange(game.n_cells) % 2 == 1)
    entries, added = np.zeros(cells.shape, ENTRY), mark_bits(cells, by_o)
    entries["board"], entries["cell"] = added.cumsum(axis=1) - added, cells
    entries["turn"] = np.where(by_o, b"O", b"X")
    return entries[cells != NO_MOVE]
