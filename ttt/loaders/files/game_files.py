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
from ttt.loaders.files.columns import log_layout, recorded_game
from ttt.loaders.files.csv_reader import MAX_BYTES, Input, Sheet, read_sheet, wanting
from ttt.loaders.files.headers import BOARD, ID, is_board
from ttt.loaders.files.move_lists import first_rows, game_numbers, split_at_restarts
from ttt.loaders.files.position_files import compact, graded, text_column
from ttt.loaders.files.readings import BLANKS, NO_MOVE, Options
from ttt.loaders.files.replay import GAP, FileOfGames, read_lists
from ttt.loaders.files.rows import mark_bits, o_began, position_ids, read_entries

_NOTES = ("x", "o", "helped", "uid")
_JUMP = "This board does not follow from the game's earlier moves."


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
            reading, entries, lengths, of_row, bad_rows, roles = _read_file(file, options)
            reading.skip(bad_rows, skip_bad)
        faults.append(reading.error())
        sheet, starts = reading.sheet, first_rows(of_row)[lengths > 0]
        roles |= {name: [sheet.column(name)] for name in _NOTES}
        attrs["columns"][sheet.path.name] = sheet.account(roles) | reading.conventions
        attrs["skipped"] += int(bad_rows.sum())
        with_no_move = max(int((~bad_rows).sum()) - len(entries), 0)
        attrs["passed_over"] += sheet.passed_over + with_no_move
        given = [name for name in ("game", *_NOTES) if roles[name] != [None]]
        about = {name: pd.Series(sheet.texts(*roles[name])[starts], dtype=object) for name in given}
        notes.append(pd.DataFrame(about | {"length": lengths[lengths > 0]}, copy=False))
        moves.append(entries)
        del sheet, reading, of_row, starts, about  # Free the memory before the table is built.
    entries, about = np.concatenate(moves), pd.concat(notes, ignore_index=True).fillna("")
    del moves, notes
    if not len(entries):
        raise faults[0]
    if "uid" in about:
        repeated = _repeated(entries, about.pop("uid"), about.length.to_numpy())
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


def _repeated(entries: Array, uids: pd.Series, lengths: Array) -> Array:
    """Each download from the report's board repeats the games of the one before."""
    hex_digits = entries["cell"].astype(np.uint64) << 4 * np.bitwise_count(entries["board"])
    moves = np.add.reduceat(hex_digits, np.cumsum(lengths) - lengths)
    games = pd.DataFrame({"uid": pd.factorize(uids)[0], "moves": moves, "length": lengths})
    return (games.duplicated() & (uids != "")).to_numpy()


def _ids(about: pd.DataFrame) -> Array:
    """Each move's game: the files' own ids if they tell the games apart, else a count."""
    ids = about.pop("game").to_numpy() if "game" in about else np.array([""])
    if all(map(re.compile(r"(0|[1-9][0-9]{0,15})(\.0+)?").fullmatch, ids)):
        ids = np.fromiter((int(text.partition(".")[0]) for text in ids), int)
    if (ids == "").any() or len(pd.unique(ids)) < len(ids):
        ids = compact(np.arange(1, len(about) + 1), np.int32)
    return ids.repeat(about.length)


def _details(entries: Array, about: pd.DataFrame, game: Game) -> dict[str, Any]:
    def each_move(of_games: Any) -> Array:
        return np.broadcast_to(of_games, len(about)).repeat(about.length)

    graph, o_moves = graph_of(game), entries["turn"] == b"O"
    ends = entries[about.length.to_numpy().cumsum(dtype=np.int32) - 1]
    o_ended = ends["turn"] == b"O"
    ends["board"] |= mark_bits(ends["cell"], o_ended)
    ends["turn"] = np.where(o_ended, b"X", b"O")
    ends = position_ids(ends, game)
    worth = each_move(graph.worth(ends))
    worth[o_moves != each_move(o_ended)] *= -1  # From the side of each move's maker.
    result = each_move(ends >= graph.n_unfinished).view(np.int8) + (worth != 0) + (worth < 0)

    x, o = (np.asarray(about.get(seat, [""]), object) for seat in "xo")
    names = pd.Index(pd.unique(np.concatenate([x, o])), dtype=str)
    x, o = (each_move(pd.Categorical(seat, names).codes) for seat in (x, o))
    yes = about["helped"].str.lower().isin(["yes", "true", "1"]) if "helped" in about else False
    return {
        "number": compact(np.bitwise_count(entries["board"]) + 1),
        "player": text_column(names, np.where(o_moves, o, x)),
        "opponent": text_column(names, np.where(o_moves, x, o)),
        "result": text_column(["unfinished", "draw", "win", "loss"], result),
        "helped": each_move(yes),
    }


def _read_file(path: Input, options: Options) -> FileOfGames:
    """One file's games, whichever shape it has."""
    game = options.game or STANDARD
    sheet = read_sheet(path, game, lambda text: _is_data(text, game))
    recorded_game(sheet, game)
    lettered = [is_board(t, game) and not re.search(r"\d", t) for t in sheet.first_rows[0]]
    ids = sheet.column(*ID) if sheet.header else 0 if any(lettered[1:]) else None
    has_boards = sheet.column(*BOARD) is not None or (not sheet.header and any(lettered))
    games = _read_log(sheet, ids, options) if has_boards else read_lists(sheet, options)
    return games._replace(roles={"game": [ids]} | games.roles)


def _is_data(text: str, game: Game) -> bool:
    word = plain(text)
    listed = re.fullmatch(r"[][()\d ,;>-]+", word) and not re.search(r"\d{3}", word)
    named = all(name in coordinates(game) for name in re.split(r"[-> ]+", word))
    return bool(listed) or named or word in BLANKS or is_board(text, game)


def _read_log(sheet: Sheet, id_column: int | None, options: Options) -> FileOfGames:
    """A move on each row, with the board before or after it. One side's moves may be left out."""
    of_row, layout = game_numbers(sheet, id_column), log_layout(sheet, options)
    if not layout.move:
        raise sheet.error("found boards but no moves. Add a column called 'move'.")
    reading = read_entries(sheet, layout, replace(options, to_move=None))
    entries, known = reading.records, reading.records["turn_known"]
    moved = entries["cell"] != NO_MOVE
    if not moved.any():
        raise sheet.error("found boards but no moves. Fill in the column of moves.")

    def in_a_game_with(rows: Array) -> Array:
        return (np.bincount(of_row, rows) > 0)[of_row]

    # The boards count the moves. One that leaps ahead shows a mistyped board, not a new game.
    marks = pd.Series(np.bitwise_count(entries["board"]), dtype="f4").mask(reading.bad)
    leaps = in_a_game_with(marks.groupby(of_row).diff() > 2)
    places = 2 * marks + moved
    of_row = split_at_restarts(of_row, places.mask(leaps).fillna(np.inf).to_numpy())

    by_o = in_a_game_with(known & o_began(entries))
    by_o |= ~in_a_game_with(known) & (options.to_move == "O")
    entries["turn"][by_o & ~known] = "O"

    order = np.lexsort((places, of_row))
    same_game = of_row[order[:-1]] == of_row[order[1:]]
    earlier, later = order[:-1][same_game], order[1:][same_game]
    played = entries["board"] | mark_bits(entries["cell"], entries["turn"] == b"O")
    began = o_began(entries)
    follows = (played[earlier] & ~entries["board"][later] == 0) & (began[earlier] == began[later])
    # The one board that needs no move is the last; or the first, if boards follow their moves.
    inner = later if layout.after else earlier
    for rows, fault in (inner[~moved[inner]], GAP), (later[~follows], _JUMP):
        found = np.bincount(rows, minlength=len(of_row)) > 0
        reading.refuse(found & ~in_a_game_with(reading.bad), fault)

    bad_rows = in_a_game_with(reading.bad)
    kept = order[(moved & ~bad_rows)[order]]
    lengths = np.bincount(of_row[kept], minlength=of_row.max() + 1)
    return FileOfGames(reading, entries[kept], lengths, of_row, bad_rows, layout.roles)
