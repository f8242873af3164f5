"""A player as a CSV table: board, move, probability."""

import os
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import numpy as np

from ttt.core.board import Board
from ttt.core.game import MAX_TABLE_CELLS, SEATS, Array, Game, require_at_most, seats
from ttt.core.graph import graph_of
from ttt.files.layouts import find_layout, position_sheet, recorded_game
from ttt.files.learners import read_learner
from ttt.files.options import Options
from ttt.files.positions import Entry, read_entries, require_known_turns
from ttt.files.readings import report_bad_rows
from ttt.files.sheets import Sheet, field
from ttt.players.base import Player
from ttt.players.evidence import Evidence
from ttt.players.functions import NoMoveError
from ttt.players.tables import Table, by_position
from ttt.players.walk import reachable

_ROUNDING = 0.005
"""How far off each probability may be, as after a spreadsheet rounds it to two places."""


def read_player(
    path: str | os.PathLike[str], options: Options, side: str | None, values: bool | None = None
) -> Player:
    """Read a table, and check that play cannot leave it in any seat that it has moves for."""
    if values or str(path).lower().endswith(".json"):
        return read_learner(Path(path), options, values)
    sheet, game = position_sheet(path, options.game)
    require_at_most(game, MAX_TABLE_CELLS, "A table of moves")
    reading = read_entries(sheet, game, options)
    report_bad_rows(sheet, reading, None)
    require_known_turns(sheet, reading.good)
    table, _ = by_position(_chances(sheet, reading.good, game), game)
    player = Player(sheet.path.stem, game, Table(table, _evidence(sheet, table)))
    filled = [seat for seat in SEATS if table[graph_of(game).turns_of(seat)].any()]
    try:
        for seat in filled if side is None else seats(side):
            reachable(player, seat)
    except NoMoveError as error:
        raise sheet.error(f"the table is incomplete or cut short. {error}") from None
    return player


def _evidence(sheet: Sheet, table: Array) -> Evidence:
    """A table that was saved from a sampled bot says so, in a column of its own."""
    if (column := sheet.column("samples")) is None or not recorded_game(sheet):
        return Evidence()
    asked = {int(_weight(field(fields, column), sheet, line)) for line, fields in sheet.rows}
    note = f"{sheet.path.name} holds only a sample of a bot's answers."
    return Evidence(asked, bool((np.count_nonzero(table, axis=1) > 1).any()), {note})


def _chances(sheet: Sheet, entries: dict[int, Entry], game: Game) -> dict[Board, list[float]]:
    """Each board's probabilities, by cell."""
    exact = sheet.column("probability", "prob", "p", "chance")
    column = sheet.column("weight", "count") if exact is None else exact
    fields_on, lines = dict(sheet.rows), {}
    moves: dict[Board, list[float]] = defaultdict(lambda: [0.0] * game.n_cells)
    for line, (board, move, _) in entries.items():
        if move is not None:
            given = "1" if column is None else field(fields_on[line], column)
            moves[board][move] += _weight(given, sheet, line)
            lines[board] = line
    if not moves:
        raise sheet.error("a player needs moves. Add a column called 'move'.")
    layout = find_layout(sheet, game)
    used = {*layout.board, layout.move, layout.turn, *map(sheet.column, ("rows", "cols", "k"))}
    spare = [name for place, name in enumerate(sheet.header) if name and place not in used]

    for board, weights in moves.items():
        total, choices = sum(weights), np.count_nonzero(weights)
        if column is None and spare and choices > 1:
            fault = f"{board} has several moves. If {spare[0]!r} weighs them, call it 'weight'; "
            raise sheet.error(fault + "if they are equal, add a 'weight' of 1.", lines[board])
        if not total or (exact is not None and abs(total - 1) > _ROUNDING * choices):
            fault = f"the probabilities on {board} add up to {total:.6g}. Make them add up to 1."
            raise sheet.error(fault, lines[board])
        if abs(total - 1) > 1e-12:  # Closer than that, dividing would only change the last digit.
            moves[board] = [weight / total for weight in weights]
    return moves


def _weight(text: str, sheet: Sheet, line: int) -> float:
    number = text.strip().replace(",", ".")
    with suppress(ValueError):
        weight = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
        if 0 <= weight < 1e300:
            return weight
    raise sheet.error(f"{text[:30]!r} is not a probability. Write a number from 0 to 1.", line)
