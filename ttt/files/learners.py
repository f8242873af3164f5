"""A saved learner: a number for each move of each board, in JSON or CSV."""

import json
import re
from ast import literal_eval
from pathlib import Path
from typing import Any

import numpy as np

from ttt.core.board import Board
from ttt.core.game import STANDARD
from ttt.core.graph import graph_of
from ttt.files.layouts import find_layout, plausible_marks, position_sheet
from ttt.files.options import Options
from ttt.files.readings import Reading, cell_reader, settle
from ttt.files.sheets import Sheet
from ttt.players.base import Player
from ttt.players.evidence import Evidence
from ttt.players.tables import Table, by_position
from ttt.players.values import SHAPES, greedy


def read_learner(path: Path, options: Options, values: bool | None) -> Player:
    """Read any of the three shapes, as values or as chances."""
    game = options.game or STANDARD
    try:
        moves = _moves(path, options)
    except (ValueError, SyntaxError, TypeError, AttributeError, IndexError):
        raise ValueError(f"{path} is not a table of values. {SHAPES}") from None
    sheet = Sheet(path, ["board", "move"], [(n, (b, str(c))) for n, (b, c, _) in enumerate(moves)])
    readings = []
    for marks in (
        [options.marks] if options.marks else plausible_marks(sheet, find_layout(sheet, game))
    ):
        for first in options.first_cells:
            reading, read = (
                Reading[Any]({"marks": marks, "first_cell": first}),
                cell_reader(game, first),
            )
            for n, (text, cell, number) in enumerate(moves):
                try:
                    board, at = Board.parse(text, game=game, marks=marks), read(str(cell))
                    if at in board.empty_cells and not board.is_over:
                        reading.good[n] = board, at, float(number)
                except ValueError as error:
                    reading.bad[n] = str(error)
            readings.append(reading)
    best, rows = settle(sheet, readings), dict[Board, list[float]]()
    if best.bad:
        raise sheet.error(best.bad[min(best.bad)])
    for board, at, number in best.good.values():
        rows.setdefault(board, [0.0] * game.n_cells)[at] = number
    (table, unlisted), everywhere = by_position(rows, game), graph_of(game).everywhere
    if table.min() < 0 and values is False:
        raise sheet.error("a chance cannot be negative. For values, pass values=True (--values).")
    if table.min() < 0 or values:
        table = greedy(table, everywhere)
    elif values is None:
        raise sheet.error("are these values or chances? Pass values=True (--values) or False.")
    else:
        table = np.where(table.any(axis=1, keepdims=True), table, everywhere.empty)
        table /= table.sum(axis=1, keepdims=True)
    return Player(path.stem, game, Table(table, Evidence(unlisted=unlisted)))


def _moves(path: Path, options: Options) -> list[tuple[Any, ...]]:
    if path.suffix.lower() != ".json":
        rows = [row for _, row in position_sheet(path, options.game)[0].rows]
        return [
            m
            for r in rows
            for m in ([r] if len(r) == 3 else [(r[0], *c) for c in enumerate(r[1:])])
        ]
    moves: list[tuple[Any, ...]] = []
    for key, given in json.loads(path.read_bytes()).items():
        if re.match(r"[-\d]", str(given)):
            board, cell = literal_eval(key)
            moves.append((str(board), cell, given))
        else:
            moves += [
                (key, *m) for m in (given.items() if isinstance(given, dict) else enumerate(given))
            ]
    return moves
