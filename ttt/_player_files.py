"""A player as a CSV table: board, move, probability."""

import os
import warnings
from collections import defaultdict
from contextlib import suppress

import numpy as np

from ttt._board import Board
from ttt._board_text import Marks
from ttt._bots import NoMoveError
from ttt._exact import playable_seats, reachable
from ttt._game import MAX_TABLE_CELLS, SEATS, Game, require_at_most, seats
from ttt._graph import graph_of
from ttt._layouts import find_layout, position_sheet
from ttt._paths import write_whole
from ttt._player import Player, answers, tabulated
from ttt._position_files import Entry, beginner, read_entries, require_known_turns
from ttt._positions import Positions
from ttt._readings import report_bad_rows
from ttt._sheets import Sheet, field

_ROUNDING = 0.005
"""How far off each probability may be, as after a spreadsheet rounds it to two places."""


def write_player(player: Player, path: str | os.PathLike[str]) -> None:
    """Write every move, the likeliest opening last: a file cut short cannot start a game."""
    game = player.game
    require_at_most(game, MAX_TABLE_CELLS, "A table of moves")
    graph = graph_of(game)
    ids = graph.unfinished[::-1]
    whole = playable_seats(player)
    if len(whole) == 1:
        warnings.warn(
            f"{player.name} can play only {''.join(whole)}, so only that is saved.", stacklevel=3
        )
    ids = ids[np.isin(graph.moves_made(ids) % 2, [SEATS.index(seat) for seat in whole])]
    table = answers(player, ids)
    lines = ["board,move,probability,rows,cols,k\n"]
    for board, chances in zip(graph.positions(ids), table.tolist(), strict=True):
        lines += [
            f"{board},{cell},{chance!r},{game.rows},{game.cols},{game.k}\n"
            for cell, chance in sorted(enumerate(chances), key=lambda move: move[1])
            if chance
        ]
    write_whole(path, "".join(lines))


def read_player(
    path: str | os.PathLike[str],
    game: Game | None,
    side: str | None,
    first_cell: int | None,
    marks: Marks | None,
    to_move: str | None,
) -> Player:
    """Read a table, and check that play cannot leave it in any seat that it has moves for."""
    sheet, game = position_sheet(path, game)
    require_at_most(game, MAX_TABLE_CELLS, "A table of moves")
    reading = read_entries(sheet, game, first_cell, marks, to_move)
    report_bad_rows(sheet, reading, None)
    require_known_turns(sheet, reading.good)
    moves = _chances(sheet, reading.good, game)
    graph = graph_of(game)
    table = np.zeros((graph.n_unfinished, game.n_cells))
    for first in "OX":  # Where a position is given for both beginners, X's version stands.
        if boards := [board for board in moves if beginner(board) == first]:
            table[graph.find(Positions.of(boards))] = [moves[board] for board in boards]
    player = tabulated(table, sheet.path.stem, game)
    turns = np.unique(graph.moves_made(np.flatnonzero(table.any(axis=1))) % 2)
    try:
        for seat in [SEATS[turn] for turn in turns] if side is None else seats(side):
            reachable(player, seat)
    except NoMoveError as error:
        raise sheet.error(f"the table is incomplete or cut short. {error}") from None
    return player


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
