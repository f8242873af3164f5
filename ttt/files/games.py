"""Recorded games, from a file or a folder, as one table of graded moves."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ttt.core.game import STANDARD, Array, Game
from ttt.core.graph import graph_of
from ttt.files.entries import ids_after, position_ids
from ttt.files.frames import LARGE, graded, small_numbers, text_column
from ttt.files.game_shapes import read_game_sheet
from ttt.files.options import Options
from ttt.files.readings import account, conventions, refusal, skip_bad_rows
from ttt.files.sheets import MAX_BYTES
from ttt.support.notation import Marks

_NOTES = ("x", "o", "helped", "uid")


def read_games(
    path: str | os.PathLike[str],
    *,
    game: Game = STANDARD,
    first_cell: int | None = None,
    marks: Marks | None = None,
    to_move: str | None = None,
    skip_bad: bool = False,
    details: bool = False,
    move_column: str | int | None = None,
) -> pd.DataFrame:
    """A row for each move in a file or a folder of files: game, board, to_move, move, grade.

    `details` adds number (of the move), player, opponent, result (for the mover) and helped.
    """
    options = Options(game, first_cell, marks, to_move, bool(skip_bad), move_column)
    attrs: dict[str, Any] = {"skipped": 0, "passed_over": 0, "repeated": 0, "columns": {}}
    moves, notes, faults = [], [], []
    for file in _files(Path(path)):
        sheet, games = read_game_sheet(file, options)
        skip_bad_rows(sheet, games.reading, games.skipped, skip_bad)
        faults.append(refusal(sheet, games.reading))
        roles = games.roles | {name: [sheet.column(name)] for name in _NOTES}
        attrs["columns"][file.name] = account(sheet, roles) | conventions(games.reading)
        attrs["skipped"] += games.skipped
        attrs["passed_over"] += sheet.passed_over + games.passed_over
        given = [name for name in ("game", *_NOTES) if roles[name] != [None]]
        about = {name: sheet.texts(*roles[name])[games.rows] for name in given}
        about = {name: pd.Series(texts, dtype=object, copy=False) for name, texts in about.items()}
        notes.append(pd.DataFrame(about | {"length": games.lengths}, copy=False))
        moves.append(games.entries)
        del sheet, games, about  # The table will need the room.
    entries, about = np.concatenate(moves), pd.concat(notes, ignore_index=True).fillna("")
    del moves, notes
    if not len(entries):
        raise faults[0]
    if "uid" in about:
        repeated = _repeated(entries, about.pop("uid"), about.length.to_numpy(), game)
        entries, about = entries[~repeated.repeat(about.length)], about[~repeated]
        attrs["repeated"] = int(repeated.sum())
    columns = {"game": _ids(about)} | graded(entries, game)
    table = pd.DataFrame(columns | (_details(entries, about, game) if details else {}), copy=False)
    table.attrs = attrs
    return table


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


def _repeated(entries: Array, uids: pd.Series, lengths: Array, game: Game) -> Array:
    """Each download from the report's board repeats the games of the one before."""
    places = 4 * graph_of(game).moves_made(position_ids(entries, game))
    hex_digits = entries["cell"].astype(np.uint64) << places.view(np.uint8)
    moves = np.add.reduceat(hex_digits, np.cumsum(lengths) - lengths)
    games = pd.DataFrame({"uid": pd.factorize(uids)[0], "moves": moves, "length": lengths})
    return (games.duplicated() & (uids != "")).to_numpy()


def _ids(about: pd.DataFrame) -> Array:
    """Each move's game: the files' own ids if they tell the games apart, else a count."""
    ids = about.pop("game").to_numpy() if "game" in about else np.array([""])
    if all(map(re.compile(r"(0|[1-9][0-9]{0,15})(\.0+)?").fullmatch, ids)):
        ids = np.fromiter((int(text.partition(".")[0]) for text in ids), int)
    if (ids == "").any() or len(pd.unique(ids)) < len(ids):
        ids = np.arange(1, len(about) + 1, dtype=np.int32 if len(about) > LARGE else int)
    return ids.repeat(about.length)


def _details(entries: Array, about: pd.DataFrame, game: Game) -> dict[str, Any]:
    graph, lengths, o_moves = graph_of(game), about.length.to_numpy(), entries["turn"] == b"O"
    last = entries[lengths.cumsum(dtype=np.int32) - 1]
    ends = ids_after(last, game)
    won, over = graph.is_lost(ends).repeat(lengths), (ends >= graph.n_unfinished).repeat(lengths)
    result = over.view(np.int8) + won + (won & (entries["turn"] != last["turn"].repeat(lengths)))
    del last, ends

    def each_move(value: Any) -> Array:
        return np.broadcast_to(value, len(lengths)).repeat(lengths)

    named = {seat: about.pop(seat).to_numpy() for seat in "xo" if seat in about}
    picks, names = pd.factorize(np.concatenate([np.array([""], object), *named.values()]))
    picks = picks[1:].astype(np.min_scalar_type(-len(names) - 1)).reshape(len(named), len(lengths))
    x, o = (each_move(dict(zip(named, picks, strict=True)).get(s, np.int8(0))) for s in "xo")
    del named, picks
    names = pd.Index(names, dtype=str)  # One for both columns: there may be millions.
    yes = about["helped"].str.lower().isin(["yes", "true", "1"]) if "helped" in about else False
    return {
        "number": small_numbers(graph.moves_made(position_ids(entries, game)) + 1),
        "player": text_column(names, np.where(o_moves, o, x)),
        "opponent": text_column(names, np.where(o_moves, x, o)),
        "result": text_column(["unfinished", "draw", "win", "loss"], result),
        "helped": each_move(yes),
    }
