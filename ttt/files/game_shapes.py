"""The shapes that a file of games can have: lists of moves, or a log with a board on each row."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from ttt.core.game import STANDARD, Game, coordinates
from ttt.files.entries import digits, o_began
from ttt.files.headers import BOARD, ID, is_board
from ttt.files.layouts import log_layout
from ttt.files.move_lists import game_numbers
from ttt.files.options import Options
from ttt.files.readings import BLANKS, NO_MOVE
from ttt.files.replays import GAP, Games, first_rows, read_lists
from ttt.files.rows import read_entries
from ttt.files.sheets import Sheet, read_sheet
from ttt.support.notation import plain


def read_game_sheet(path: Path, options: Options) -> tuple[Sheet, Games]:
    """One file's games, whichever shape it has."""
    game = options.game or STANDARD
    sheet = read_sheet(path, game, lambda text: _is_data(text, game))
    lettered = [is_board(t, game) and not re.search(r"\d", t) for t in sheet.first_rows[0]]
    ids = sheet.column(*ID) if sheet.header else 0 if any(lettered[1:]) else None
    if sheet.column(*BOARD) is not None or (not sheet.header and any(lettered)):
        games = _read_log(sheet, ids, options)
    else:
        games = read_lists(sheet, options)
    games.roles = {"game": [ids]} | games.roles
    return sheet, games


def _is_data(text: str, game: Game) -> bool:
    word = plain(text)
    listed = re.fullmatch(r"[][()\d ,;>-]+", word) and not re.search(r"\d{3}", word)
    named = all(name in coordinates(game) for name in re.split(r"[-> ]+", word))
    return bool(listed) or named or word in BLANKS or is_board(text, game)


def _read_log(sheet: Sheet, id_column: int | None, options: Options) -> Games:
    """A move on each row, with the board before or after it. One side's moves may be left out."""
    game, of_row = sheet.game, game_numbers(sheet, id_column)
    layout = log_layout(sheet, options)
    if not layout.move:
        raise sheet.error("found boards but no moves. Add a column called 'move'.")
    reading = read_entries(sheet, layout, replace(options, to_move=None))

    def in_a_game_with(rows: np.ndarray) -> np.ndarray:
        return (np.bincount(of_row, rows) > 0)[of_row]

    spoilt, entries = in_a_game_with(reading.bad), reading.records
    by_o = in_a_game_with(entries["turn_known"] & o_began(entries, game))
    by_o |= ~in_a_game_with(entries["turn_known"]) & (options.to_move == "O")
    entries["turn"][by_o & ~entries["turn_known"]] = "O"

    marks, moved = digits(entries["board"], game), entries["cell"] != NO_MOVE
    order = np.lexsort((moved, np.count_nonzero(marks, axis=1), of_row))
    same_game = of_row[order[:-1]] == of_row[order[1:]]
    earlier, later = order[:-1][same_game], order[1:][same_game]
    played = marks[earlier]
    mover = np.where(entries["turn"][earlier] == b"O", 2, 1)
    played[np.arange(len(earlier)), entries["cell"][earlier]] += mover * moved[earlier]
    began = o_began(entries, game)
    follows = ((played == 0) | (played == marks[later])).all(axis=1)
    follows &= began[earlier] == began[later]
    # The one board that needs no move is the last; or the first, if boards follow their moves.
    inner = later if layout.after else earlier
    for rows, fault in (
        (inner[~moved[inner]], GAP),
        (later[~follows], "This board does not follow from the game's earlier moves."),
    ):
        found = np.bincount(rows, minlength=len(of_row)) > 0
        reading.refuse(found & ~spoilt, lambda _, fault=fault: fault)  # type: ignore[misc]
        spoilt = in_a_game_with(reading.bad)

    if not (moved.any() or spoilt.any()):
        raise sheet.error("found boards but no moves. Fill in the column of moves.")
    kept = order[(moved & ~spoilt)[order]]
    lengths = np.bincount(of_row[kept], minlength=of_row.max() + 1)
    rows, idle = first_rows(of_row)[lengths > 0], int((~moved & ~spoilt).sum())
    return Games(
        reading, entries[kept], lengths[lengths > 0], rows, int(spoilt.sum()), layout.roles, idle
    )
