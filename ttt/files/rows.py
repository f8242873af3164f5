"""The one reader of rows that hold a board: for positions, logs of games and players alike."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from ttt.core.board import board_of, legal_cell, turn_shown
from ttt.core.game import Array, Game
from ttt.core.graph import NOWHERE, graph_of
from ttt.core.solver import GRADES
from ttt.files.entries import ENTRY, board_in, grades, ids_after, o_began, packed, position_ids
from ttt.files.options import Options
from ttt.files.readings import BLANKS, NO_MOVE, PAIR, Reading, cell_reader, read_each, settle
from ttt.files.sheets import RAGGED, Sheet, remembered
from ttt.support.notation import Marks, board_text, legend, plain

SIZE = ("rows", "cols", "k")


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

    @property
    def roles(self) -> dict[str, list[Any]]:
        board = "board, after the move" if self.after else "board"
        return {board: self.board, "turn": [self.turn], "move": self.move}


def is_saved_player(sheet: Sheet) -> bool:
    """Whether it has the columns rows, cols and k, as `Player.save` writes them."""
    return set(SIZE) <= set(sheet.header)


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


def every_reading(sheet: Sheet, layout: Layout, options: Options) -> list[Reading]:
    """The rows under each plausible `first_cell` and `marks`."""
    is_open = layout.move and not layout.per_cell and not is_saved_player(sheet)
    firsts = options.first_cells if is_open else [options.first_cell or 0]
    return [_read(sheet, layout, options, m, first) for m in layout.marks for first in firsts]


def read_entries(sheet: Sheet, layout: Layout, options: Options, legal: bool = True) -> Reading:
    """The one reading that fits the file. If `legal`, a move that cannot be made is a bad row."""
    readings = every_reading(sheet, layout, options)
    game, ragged = sheet.game, sheet.ragged(max(layout.board))
    for reading in readings:
        reading.bad &= ~ragged  # That is the cause of whatever else is wrong with such a row.
        reading.refuse(ragged, lambda _: RAGGED)
        if legal:
            entries = reading.records
            illegal = (entries["cell"] != NO_MOVE) & (ids_after(entries, game) == NOWHERE)
            reading.refuse(illegal, lambda one: legal_cell(board_in(one, game), int(one["cell"])))
    return settle(sheet, readings)


def _read(
    sheet: Sheet, layout: Layout, options: Options, marks: Marks | None, first_cell: int
) -> Reading:
    game, meanings, width = sheet.game, legend(marks), len(layout.board)
    read_cell = cell_reader(game, first_cell, in_pairs(sheet, layout.move))
    mark_of = remembered(lambda turn: options.to_move or meanings.get(plain(turn)))
    parse = partial(board_text, rows=game.rows, cols=game.cols, meanings=meanings)
    text_of = remembered(lambda cells: parse(cells if width > 1 else cells[0]))
    shown_by = remembered(lambda text: turn_shown(text, game))

    def entry(fields: tuple[str, ...]) -> tuple[Any, ...]:
        text, stated = text_of(fields[:width]), mark_of(fields[width])
        shown, cell = shown_by(text), read_cell(" ".join(fields[width + 1 :]))
        if layout.after and cell != NO_MOVE:
            if shown == (stated := text[cell]) or stated == ".":
                raise ValueError(f"{text} cannot be the board after a move in cell {cell}.")
            shown = shown_by(text := f"{text[:cell]}.{text[cell + 1 :]}")
        if stated is None:
            raise ValueError(
                f"{fields[width][:20]!r} is not a turn. Write X or O, or pass to_move=."
            )
        turn = shown or stated.replace(".", "X")
        if stated not in (".", turn) and not (
            options.to_move or board_of(text, turn, game).is_over
        ):
            raise ValueError(f"On {text} it can only be {shown}'s turn, not {stated}'s.")
        return packed(text), turn, bool(shown) or stated != ".", cell

    written = sheet.fields(*layout.board, layout.turn, *layout.move)
    counted = first_cell if layout.move and not layout.per_cell else None
    return read_each(entry, written, ENTRY, sheet.lines, marks=marks, first_cell=counted)


def require_known_turns(sheet: Sheet, reading: Reading) -> None:
    """Refuse to assume that X began, in a file that suggests otherwise."""
    game, entries, lines = sheet.game, reading.records[~reading.bad], reading.lines[~reading.bad]
    unknown = ~entries["turn_known"] & (position_ids(entries, game) < graph_of(game).n_unfinished)
    if unknown.any() and (by_o := o_began(entries, game)).any():
        raise sheet.error(
            f"either side could be to move on {board_in(entries[unknown.argmax()], game)}, since "
            f"O began on line {lines[by_o.argmax()]}. "
            'Pass to_move="X" or "O", or add a to_move column.',
            lines[unknown.argmax()],
        )
    assumed = entries[unknown & (entries["cell"] != NO_MOVE)]
    if 10 * _blunders(assumed, "O", game) + 10 <= _blunders(assumed, "X", game):
        raise sheet.error(
            "on boards with as many X as O, the moves make far more sense for O than for X. "
            'Say whose they are, with to_move="O" or "X".'
        )


def _blunders(entries: Array, mover: str, game: Game) -> int:
    entries["turn"] = mover
    return int((grades(entries, game) == GRADES.index("blunder")).sum())
