"""Recorded games, from a file or a folder, as one table of graded moves."""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ttt.core.enumeration import graph_of
from ttt.core.game import STANDARD, Array, Game, GameLike, as_game, coordinates
from ttt.core.notation import Marks, plain
from ttt.loaders.files.columns import log_layout
from ttt.loaders.files.csv_reader import MAX_BYTES, Input, Sheet, read_sheet, wanting
from ttt.loaders.files.headers import BOARD, ID, is_board
from ttt.loaders.files.move_lists import game_numbers
from ttt.loaders.files.position_files import (
    LARGE,
    graded,
    recorded_game,
    small_numbers,
    text_column,
)
from ttt.loaders.files.readings import (
    BLANKS,
    NO_MOVE,
    Options,
    account,
    conventions,
    refusal,
    skip_bad_rows,
)
from ttt.loaders.files.replay import GAP, Games, first_rows, read_lists
from ttt.loaders.files.rows import digits, ids_after, o_began, position_ids, read_entries

_NOTES = ("x", "o", "helped", "uid")


def read_games(
    path: Input,
    *,
    game: GameLike = STANDARD,
    first_cell: int | None = None,
    marks: Marks | None = None,
    to_move: str | None = None,
    skip_bad: bool = False,
    details: bool = False,
    move_column: str | int | None = None,
) -> pd.DataFrame:
    """A row for each move of a file, a folder or a DataFrame: game, board, to_move, move, grade.

    `details` adds number (of the move), player, opponent, result (for the mover) and helped.
    """
    game = as_game(game)
    options = Options(game, first_cell, marks, to_move, bool(skip_bad), move_column)
    attrs: dict[str, Any] = {"skipped": 0, "passed_over": 0, "repeated": 0, "columns": {}}
    moves, notes, faults = [], [], []
    for file in _files(Path(path)) if isinstance(path, str | os.PathLike) else [path]:
        with wanting("game,move\n1,4\n1,0\n1,8\n2,0", "ttt.read_games"):
            sheet, games = read_game_sheet(file, options)
            skip_bad_rows(sheet, games.reading, games.skipped, skip_bad)
        faults.append(refusal(sheet, games.reading))
        roles = games.roles | {name: [sheet.column(name)] for name in _NOTES}
        attrs["columns"][sheet.path.name] = account(sheet, roles) | conventions(games.reading)
        attrs["skipped"] += int(games.skipped.sum())
        attrs["passed_over"] += sheet.passed_over + games.passed_over
        given = [name for name in ("game", *_NOTES) if roles[name] != [None]]
        about = {name: sheet.texts(*roles[name])[games.rows] for name in given}
        about = {name: pd.Series(texts, dtype=object, copy=False) for name, texts in about.items()}
        notes.append(pd.DataFrame(about | {"length": games.lengths}, copy=False))
        moves.append(games.entries)
        del sheet, games, about  # Free the memory before the table is built.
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
    worth, over = graph.worth(ends).repeat(lengths), (ends >= graph.n_unfinished).repeat(lengths)
    # From the side of each move's maker.
    worth[entries["turn"] != last["turn"].repeat(lengths)] *= -1
    result = over.view(np.int8) + (worth != 0) + (worth < 0)
    del last, ends

    def each_move(value: Any) -> Array:
        return np.broadcast_to(value, len(lengths)).repeat(lengths)

    named = {seat: about.pop(seat).to_numpy() for seat in "xo" if seat in about}
    picks, names = pd.factorize(np.concatenate([np.array([""], object), *named.values()]))
    picks = picks[1:].astype(np.min_scalar_type(-len(names) - 1)).reshape(len(named), len(lengths))
    x, o = (each_move(dict(zip(named, picks, strict=True)).get(s, np.int8(0))) for s in "xo")
    del named, picks
    names = pd.Index(names, dtype=str)  # Shared by player and opponent, to save memory.
    yes = about["helped"].str.lower().isin(["yes", "true", "1"]) if "helped" in about else False
    return {
        "number": small_numbers(graph.moves_made(position_ids(entries, game)) + 1),
        "player": text_column(names, np.where(o_moves, o, x)),
        "opponent": text_column(names, np.where(o_moves, x, o)),
        "result": text_column(["unfinished", "draw", "win", "loss"], result),
        "helped": each_move(yes),
    }


def read_game_sheet(path: Input, options: Options) -> tuple[Sheet, Games]:
    """One file's games, whichever shape it has."""
    game = options.game or STANDARD
    sheet = read_sheet(path, game, lambda text: _is_data(text, game))
    recorded_game(sheet, game)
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
    return Games(reading, entries[kept], lengths[lengths > 0], rows, spoilt, layout.roles, idle)
