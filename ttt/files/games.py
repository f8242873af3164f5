"""Recorded games, from a file or a folder, as one table of graded moves."""

import os
from pathlib import Path

import numpy as np
import pandas as pd

from ttt.core.game import STANDARD, Game
from ttt.core.notation import Marks
from ttt.files.game_shapes import Played, id_column, read_game_sheet
from ttt.files.options import Options
from ttt.files.readings import (
    grade_all,
    report_bad_rows,
)
from ttt.files.sheets import MAX_BYTES, field

_COLUMNS = ["game", "board", "to_move", "move", "grade"]


def read_games(
    path: str | os.PathLike[str],
    *,
    game: Game = STANDARD,
    first_cell: int | None = None,
    marks: Marks | None = None,
    to_move: str | None = None,
    skip_bad: bool = False,
    details: bool = False,
) -> pd.DataFrame:
    """A row for each move in a file or a folder of files: game, board, to_move, move, grade.

    `details` adds number (of the move), player, opponent, result (for the mover) and helped.
    """
    options = Options(game, first_cell, marks, to_move)
    played: list[Played] = []
    notes, seen, skipped = [], set(), 0
    for file in _files(Path(path)):
        sheet, reading = read_game_sheet(file, game, options)
        report_bad_rows(sheet, reading, skip_bad)
        skipped += len(reading.bad)
        columns = [id_column(sheet, game), *map(sheet.column, ("x", "o", "helped", "uid"))]
        fields_on = dict(sheet.rows)
        for line, one in reading.good.items():
            *note, uid = (field(fields_on[line], column).strip() for column in columns)
            # Each download from the report's board repeats the games of the one before.
            if not uid or (uid, one.cells) not in seen:
                seen.add((uid, one.cells))
                played.append(one)
                notes.append(note)
    table = _table(played, pd.DataFrame(notes, columns=["id", "X", "O", "helped"], dtype=str), game)
    table.attrs["skipped"] = skipped
    return table if details else table[_COLUMNS]


def _files(path: Path) -> list[Path]:
    if not os.path.isdir(path):
        return [path]
    kinds = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")
    files = sorted(f for f in path.iterdir() if f.suffix.lower() in kinds and f.name[0] not in ".~")
    if not files:
        raise ValueError(f"{path} holds no .csv, .tsv or .txt file. Check the folder.")
    if sum(file.stat().st_size for file in files if file.exists()) > MAX_BYTES:
        raise ValueError(f"{path} is past the limit of {MAX_BYTES // 2**20} MB. Split it up.")
    return files


def _table(played: list[Played], notes: pd.DataFrame, game: Game) -> pd.DataFrame:
    """From a row for each game to a row for each move."""
    boards = [board for one in played for board in one.boards]
    cells = [cell for one in played for cell in one.cells]
    of_game = np.repeat(np.arange(len(played)), [len(one.cells) for one in played])
    ends = [one.boards[-1].play(one.cells[-1]) for one in played]
    endings = np.array([end.winner or ("draw" if end.is_over else "") for end in ends], str)[
        of_game
    ]

    ids = notes["id"]
    if not ids.is_unique or (ids == "").any():
        ids = pd.Series(range(1, len(played) + 1))
    elif ids.str.fullmatch(r"0|[1-9][0-9]{0,15}").all():
        ids = ids.astype(int)
    turns = np.array([board.to_move for board in boards], str)
    x, o = (notes[seat].to_numpy()[of_game] for seat in "XO")
    outcomes = [endings == "", endings == "draw", endings == turns]
    columns = {
        "game": ids.to_numpy()[of_game],
        "board": [str(board) for board in boards],
        "to_move": turns,
        "move": np.array(cells, int),
        "grade": grade_all(boards, cells, game),
        "number": [game.n_cells + 1 - str(board).count(".") for board in boards],
        "player": np.where(turns == "X", x, o),
        "opponent": np.where(turns == "X", o, x),
        "result": np.select(outcomes, ["unfinished", "draw", "win"], "loss"),
        "helped": notes["helped"].str.lower().isin(["yes", "true", "1"]).to_numpy()[of_game],
    }
    return pd.DataFrame(columns)
