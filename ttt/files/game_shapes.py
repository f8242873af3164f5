"""The shapes that a file of games can have: a game on each row, or a move on each row."""

import re
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ttt.core.board import Board, beginner
from ttt.core.game import SEATS, Game, coordinates
from ttt.core.notation import plain
from ttt.files.layouts import is_board
from ttt.files.move_lists import move_lists, rows_by_game
from ttt.files.options import Options
from ttt.files.positions import read_entries
from ttt.files.readings import BLANKS, Reading, cell_reader, settle
from ttt.files.sheets import BOARD, Sheet, field, read_sheet

_GAP = "A move is missing. Blanks may only follow a game's last move."
_ID = ("game", "gameid", "gameno", "gamenumber", "match", "matchid", "id")


class Played(NamedTuple):
    """One game, read."""

    boards: tuple[Board, ...]
    cells: tuple[int, ...]


def read_game_sheet(path: Path, game: Game, options: Options) -> tuple[Sheet, Reading[Played]]:
    """One file's games, whichever shape it has."""
    sheet = read_sheet(path, lambda text: _is_data(text, game))
    if sheet.column(*BOARD) is not None or (not sheet.header and _board_column(sheet, game)):
        return sheet, _read_boards(sheet, game, options)
    return sheet, _read_lists(sheet, game, options)


def _is_data(text: str, game: Game) -> bool:
    word = plain(text)
    listed = re.fullmatch(r"[][()\d ,;-]+", word) and not re.search(r"\d{3}", word)
    return bool(listed) or word in BLANKS or word in coordinates(game) or is_board(text, game)


def _board_column(sheet: Sheet, game: Game) -> list[int]:
    """In a file with no header: the columns that hold a board in letters."""
    return [
        column
        for column, text in enumerate(sheet.rows[0][1])
        if is_board(text, game) and not re.search(r"\d", text)
    ]


def id_column(sheet: Sheet, game: Game) -> int | None:
    """The column that tells one game from another."""
    if sheet.header:
        return sheet.column(*_ID)
    return 0 if any(_board_column(sheet, game)) else None


def _read_boards(sheet: Sheet, game: Game, options: Options) -> Reading[Played]:
    """A move on each row, with the board before it."""
    ids = rows_by_game(sheet, id_column(sheet, game))
    rows = read_entries(sheet, game, replace(options, to_move=None))
    spoilt = {ids[line] for line in rows.bad}
    games: dict[str, list[int]] = defaultdict(list)
    for line in rows.good:
        if ids[line] not in spoilt:
            games[ids[line]].append(line)
    if all(entry.move is None for entry in rows.good.values()) and not rows.bad:
        raise sheet.error("found boards but no moves. Add a column called 'move'.")

    reading, leads = Reading[Played]({}, bad=rows.bad), cache(_leads)
    for lines in games.values():
        lines.sort(key=lambda line: -str(rows.good[line].board).count("."))
        if rows.good[lines[-1]].move is None:  # The board on which the game stopped.
            lines.pop()
        entries = [rows.good[line] for line in lines]
        first = next((beginner(e.board) for e in entries if e.turn_known), options.to_move or "X")
        boards = [e.board for e in entries]
        if first == "O":
            boards = [e.board if e.turn_known else Board(str(e.board), "O", game) for e in entries]
        cells = [entry.move for entry in entries if entry.move is not None]
        if len(cells) < len(lines):
            reading.bad[next(n for n in lines if rows.good[n].move is None)] = _GAP
        elif not all(follows := list(map(leads, boards, cells, boards[1:]))):
            stray = lines[follows.index(False) + 1]
            reading.bad[stray] = "This board does not follow from the game's earlier moves."
        elif lines:
            reading.good[lines[0]] = Played(tuple(boards), tuple(cells))
    return reading


def _leads(before: Board, cell: int, after: Board) -> bool:
    """Whether a move can lead to a later board. The file may leave out one side's moves."""
    moved = before.play(cell)
    kept = all(a in (".", b) for a, b in zip(str(moved), str(after), strict=True))
    return kept and beginner(moved) == beginner(after)


def _read_lists(sheet: Sheet, game: Game, options: Options) -> Reading[Played]:
    """Games given as their moves alone."""
    lists = move_lists(sheet, id_column(sheet, game))
    winner, fields_on = sheet.column("winner"), dict(sheet.rows)
    readings = []
    for first in options.first_cells:
        reading, read_cell = Reading[Played]({"first_cell": first}), cache(cell_reader(game, first))
        for line, (moves, movers) in lists.items():
            try:
                cells = [read_cell(word) for word in moves]
                won = field(fields_on[line], winner).strip().upper()
                reading.good[line] = _replayed(game, cells, options.to_move or movers or "X", won)
            except ValueError as error:
                reading.bad[line] = str(error)
        readings.append(reading)
    return settle(sheet, readings)


def _replayed(game: Game, written: list[int | None], movers: str, winner: str) -> Played:
    cells = tuple(cell for cell in written if cell is not None)
    if not cells or None in written[: len(cells)]:
        raise ValueError(_GAP)
    if movers not in "XO" * game.n_cells:
        raise ValueError(f"X and O must take turns; here the movers are {movers[:20]!r}.")
    board, boards = Board.empty(game=game, to_move=movers[0]), []
    for cell in cells:
        boards.append(board)
        board = board.play(cell)
    if winner in SEATS and board.is_over and board.winner != winner:
        raise ValueError(
            f'These moves do not make {winner} the winner. If O began, pass to_move="O".'
        )
    return Played(tuple(boards), cells)
