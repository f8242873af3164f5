"""The shapes that a file of games can have: a game on each row, or a move on each row."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from ttt._board import Board
from ttt._board_text import Marks, plain
from ttt._game import Game, coordinates
from ttt._layouts import is_board
from ttt._position_files import beginner, read_entries
from ttt._readings import BLANKS, Reading, cell_reader, first_cells, settle
from ttt._sheets import BOARD, MOVE, MOVES, Sheet, field, read_sheet

_GAP = "A move is missing. Blanks may only follow a game's last move."
_ID = ("game", "gameid", "gameno", "gamenumber", "match", "matchid", "id")


class Played(NamedTuple):
    """One game, read."""

    boards: tuple[Board, ...]
    cells: tuple[int, ...]


def read_game_sheet(
    path: Path, game: Game, first_cell: int | None, marks: Marks | None, to_move: str | None
) -> tuple[Sheet, Reading[Played]]:
    """One file's games, whichever shape it has."""
    sheet = read_sheet(path, lambda text: _is_data(text, game))
    if sheet.column(*BOARD) is not None or (not sheet.header and _board_column(sheet, game)):
        return sheet, _read_boards(sheet, game, first_cell, marks, to_move)
    return sheet, _read_lists(sheet, game, first_cell, to_move)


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


def _rows_by_game(sheet: Sheet, game: Game) -> dict[int, str]:
    """For a file with a move on each row: the game that each line belongs to."""
    column = id_column(sheet, game)
    if column is None:
        raise sheet.error(
            "with a move on each row, a column called 'game' must say which game it is from. "
            "For positions that are not games, use read_positions."
        )
    return {line: field(fields, column).strip() for line, fields in sheet.rows}


def _read_boards(
    sheet: Sheet,
    game: Game,
    first_cell: int | None,
    marks: Marks | None,
    to_move: str | None,
) -> Reading[Played]:
    """A move on each row, with the board before it."""
    ids = _rows_by_game(sheet, game)
    rows = read_entries(sheet, game, first_cell, marks, None)
    spoilt = {ids[line] for line in rows.bad}
    games: dict[str, list[int]] = defaultdict(list)
    for line, entry in rows.good.items():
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
        first = next((beginner(e.board) for e in entries if e.turn_known), to_move or "X")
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


@lru_cache(maxsize=2**17)
def after_move(board: Board, cell: int) -> Board:
    """`Board.play`, remembered: a large file makes the same few moves over and over."""
    return board.play(cell)


def _leads(before: Board, cell: int, after: Board) -> bool:
    """Whether a move can lead to a later board. The file may leave out one side's moves."""
    moved = after_move(before, cell)
    kept = all(a in (".", b) for a, b in zip(str(moved), str(after), strict=True))
    return kept and beginner(moved) == beginner(after)


def _read_lists(
    sheet: Sheet, game: Game, first_cell: int | None, to_move: str | None
) -> Reading[Played]:
    """Games given as their moves alone."""
    written = _written_moves(sheet, game)
    turn, fields_on = sheet.column("first", "starter", "firstplayer", "tomove"), dict(sheet.rows)
    readings = []
    for first in first_cells(first_cell):
        reading, read_cell = Reading[Played]({"first_cell": first}), cache(cell_reader(game, first))
        for line, words in written.items():
            try:
                starter = to_move or field(fields_on[line], turn).strip() or "X"
                start = Board.empty(game=game, to_move=starter)
                reading.good[line] = _replayed(start, [read_cell(word) for word in words])
            except ValueError as error:
                reading.bad[line] = str(error)
        readings.append(reading)
    return settle(sheet, readings)


def _written_moves(sheet: Sheet, game: Game) -> dict[int, list[str]]:
    """Each game's moves as they are written, by the line on which the game starts."""
    split = re.compile(r"[^][(){}'\"\s,;]+").findall
    numbered = {
        int(found[1]): column
        for column, name in enumerate(sheet.header)
        if (found := re.fullmatch(r"(?:move|m|turn|ply)(\d\d?)", name))
    }
    if numbered:
        columns = [numbered[number] for number in sorted(numbered)]
        return {line: [field(fields, c) for c in columns] for line, fields in sheet.rows}
    if (column := sheet.column(*MOVES)) is not None:
        if len(sheet.header) == 1:
            return {line: split(" ".join(fields)) for line, fields in sheet.rows}
        if long := [line for line, fields in sheet.rows if any(fields[len(sheet.header) :])]:
            raise sheet.error("more fields than the header has. Put the moves in quotes.", long[0])
        return {line: split(field(fields, column)) for line, fields in sheet.rows}
    if (column := sheet.column(*MOVE)) is not None:
        ids, starts, games = _rows_by_game(sheet, game), dict[str, int](), defaultdict(list)
        for line, fields in sheet.rows:
            games[starts.setdefault(ids[line], line)].append(field(fields, column))
        return games
    if any(sheet.header):
        raise sheet.error("no column holds the moves. Call it 'moves', or them 'move1', 'move2'...")
    return {line: _without_label(split(" ".join(fields))) for line, fields in sheet.rows}


def _without_label(words: list[str]) -> list[str]:
    """A row with no header may end with its result, in words."""
    return words[:-1] if len(words) > 1 and words[-1].isalpha() else words


def _replayed(board: Board, written: list[int | None]) -> Played:
    cells = tuple(cell for cell in written if cell is not None)
    if not cells or None in written[: len(cells)]:
        raise ValueError(_GAP)
    boards = []
    for cell in cells:
        boards.append(board)
        board = after_move(board, cell)
    return Played(tuple(boards), cells)
