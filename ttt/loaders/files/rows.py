"""Rows that hold a board and a move, packed into seven bytes each: there may be millions."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ttt.core.board import PlayedOnError, board_of, legal_cell, turn_shown
from ttt.core.enumeration import batches, graph_of
from ttt.core.game import MAX_CELLS, Array, Game
from ttt.core.notation import Marks, board_text, legend, plain
from ttt.core.solver import GRADES, solve
from ttt.loaders.files.csv_reader import RAGGED, Sheet, remembered
from ttt.loaders.files.readings import BLANKS, NO_MOVE, PAIR, Options, Reading, cell_reader, settle

ENTRY = np.dtype([("board", "u4"), ("turn", "S1"), ("turn_known", "?"), ("cell", "i1")])
"""`board` is the mask of X's cells, and in the bits above those, the mask of O's."""


def mark_bits(cells: Array, by_o: Array) -> Array:
    """What each move adds to a packed board."""
    places = cells.clip(0) + by_o * np.int8(MAX_CELLS)
    return (cells != NO_MOVE).astype(np.uint32) << places.view(np.uint8)


def is_marked(boards: Array, cells: Array) -> Array:
    """Whether each packed board has a mark in its cell."""
    return (boards | boards >> MAX_CELLS) >> cells & 1 == 1


def _masks(boards: Array) -> tuple[Array, Array]:
    return boards.astype(np.uint16), (boards >> MAX_CELLS).astype(np.uint16)


def texts(boards: Array, game: Game) -> list[str]:
    """Packed boards as text."""
    x, o = (mask[:, None] >> np.arange(game.n_cells, dtype=np.uint8) & 1 for mask in _masks(boards))
    letters = np.array(list(".XO"), "S1")[x + 2 * o]
    return [row.decode() for row in letters.view(f"S{game.n_cells}").ravel()]


def position_ids(entries: Array, game: Game) -> Array:
    """Each position's number in the game's graph."""
    found = np.empty(len(entries), np.int32)
    for part, out in zip(batches(entries), batches(found), strict=True):
        (x, o), by_o = _masks(part["board"]), part["turn"] == b"O"
        out[:] = graph_of(game).numbers(np.where(by_o, o, x), np.where(by_o, x, o))
    return found


def grades(entries: Array, game: Game) -> Array:
    """Each move's index in GRADES, or -1 where there is no move."""
    found = np.empty(len(entries), np.int8)
    for part, out in zip(batches(entries), batches(found), strict=True):
        by_cell = solve(game).grades(graph_of(game).positions(position_ids(part, game)))
        out[:] = np.where(part["cell"] == NO_MOVE, -1, by_cell[np.arange(len(part)), part["cell"]])
    return found


def o_began(entries: Array) -> Array:
    """Whether O made the first move of the game."""
    xs, os = map(np.bitwise_count, _masks(entries["board"]))
    return xs < os + (entries["turn"] == b"O")


@dataclass(frozen=True)
class Layout:
    """Which columns hold what."""

    board: list[int]
    marks: list[Marks | None]
    """The values of marks= that are worth trying."""
    turn: int | None
    move: list[int]
    """No column, one, or those of the row and the column."""
    per_cell: list[int]
    """The columns that give a number for each cell."""
    after: bool = False
    """Whether the board already shows the move."""
    is_learner: bool = False
    """A learner's table may be partial, and hold anything on taken cells and finished boards."""

    @property
    def roles(self) -> dict[str, list[Any]]:
        board = "board, after the move" if self.after else "board"
        return {board: self.board, "turn": [self.turn], "move": self.move}


def in_pairs(sheet: Sheet, move: list[int]) -> bool:
    """Whether moves are written as a row and a column."""
    if len(move) != 1:
        return bool(move)
    written = [text.strip() for text in sheet.top(move[0]) if plain(text) not in BLANKS]
    pairs = [text for text in written if PAIR.fullmatch(text)]
    if 2 * len(pairs) <= len(written):
        return False
    decimals = [int(plain(text)) for text in pairs if plain(text).isdecimal()]
    if len(decimals) == len(pairs) and max(decimals) < sheet.game.rows:
        raise sheet.error(f"is {pairs[0]} a row and a column? Write ({pairs[0]}) or {decimals[0]}.")
    return len(decimals) < len(pairs)


def read_entries(sheet: Sheet, layout: Layout, options: Options) -> Reading:
    """The one reading that fits the file."""
    readings, ragged = every_reading(sheet, layout, options), sheet.ragged(max(layout.board))
    for reading in readings:
        reading.refuse(ragged, RAGGED)
    return settle(readings)


def every_reading(
    sheet: Sheet, layout: Layout, options: Options, on_trial: bool = False
) -> list[Reading]:
    """The rows under each plausible convention. A trial takes the first rows, legal or not."""
    game, width, pairs = sheet.game, len(layout.board), in_pairs(sheet, layout.move)
    lines = sheet.lines[: len(sheet.first_rows)] if on_trial else sheet.lines
    is_counted = layout.move and not layout.per_cell
    is_open = is_counted and not sheet.is_saved_player

    def read(marks: Marks | None, first_cell: int) -> Reading:
        meanings, read_cell = legend(marks), cell_reader(game, first_cell, pairs)
        parse = partial(board_text, rows=game.rows, cols=game.cols, meanings=meanings)
        text_of = remembered(lambda cells: parse(cells if width > 1 else cells[0]))

        def entry(fields: tuple[str, ...]) -> tuple[Any, ...]:
            text, stated = text_of(fields[:width]), fields[width]
            try:
                shown = _turn_shown(text, game)
            except PlayedOnError:
                if layout.is_learner:
                    return 0, "X", True, NO_MOVE
                raise
            cell = read_cell(" ".join(fields[width + 1 :]))
            mover = options.to_move or meanings.get(plain(stated))
            if layout.after and cell != NO_MOVE:
                if (mover := text[cell]) in (shown, "."):
                    raise ValueError(f"{text} cannot be the board after a move in cell {cell}.")
                shown = _turn_shown(text := f"{text[:cell]}.{text[cell + 1 :]}", game)
            if mover is None:
                raise ValueError(f"{stated[:20]!r} is not a turn. Write X or O, or pass to_move=.")
            board = board_of(text, shown or mover.replace(".", "X"), game)
            if mover not in (".", board.to_move) and not (options.to_move or board.is_over):
                raise ValueError(f"On {text} it can only be {shown}'s turn, not {mover}'s.")
            if cell != NO_MOVE and not (on_trial or layout.is_learner):
                legal_cell(board, cell)
            return _packed(text), board.to_move, bool(shown) or mover != ".", cell

        written = sheet.fields(*layout.board, layout.turn, *layout.move)
        counted = first_cell if is_counted else None
        return Reading(sheet, entry, written, ENTRY, lines, marks=marks, first_cell=counted)

    firsts = options.first_cells if is_open else options.first_cells[:1]
    return [read(marks, first_cell) for marks in layout.marks for first_cell in firsts]


_turn_shown = remembered(turn_shown)


@remembered
def _packed(text: str) -> int:
    return sum(
        1 << cell + MAX_CELLS * (mark == "O") for cell, mark in enumerate(text) if mark != "."
    )


def require_known_turns(reading: Reading) -> None:
    """Refuse to assume that X began, in a file that suggests otherwise."""
    entries, lines = reading.records[~reading.bad], reading.lines[~reading.bad]
    sheet, game = reading.sheet, reading.sheet.game
    unknown = ~entries["turn_known"] & (position_ids(entries, game) < graph_of(game).n_unfinished)
    if unknown.any() and (by_o := o_began(entries)).any():
        [board] = texts(entries["board"][unknown][:1], game)
        raise sheet.error(
            f"either side could be to move on {board}, since O began on line "
            f'{lines[by_o.argmax()]}. Pass to_move="X" or "O", or add a to_move column.',
            lines[unknown.argmax()],
        )
    assumed, blunders = entries[unknown], {}
    for mover in "XO":
        assumed["turn"] = mover
        blunders[mover] = (grades(assumed, game) == GRADES.index("blunder")).sum()
    if 10 * blunders["O"] + 10 <= blunders["X"]:
        raise sheet.error(
            "on boards with as many X as O, the moves make far more sense for O than for X. "
            'Say whose they are, with to_move="O" or "X".'
        )
