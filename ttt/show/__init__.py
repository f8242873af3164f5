"""What a notebook shows: prose, boards, tables and the board to play on."""

from ttt.core.picture import AMBER, DRAW, GREEN, INK, LOSS, PINK, WIN, tint
from ttt.show.figures import (
    answer,
    board,
    figure,
    heat_maps,
    literal,
    mistake,
    moves,
    play,
    record,
    row,
    say,
    table,
)
from ttt.show.formats import counted
from ttt.show.sheets import sheet

__all__ = [
    "AMBER", "DRAW", "GREEN", "INK", "LOSS", "PINK", "WIN", "answer", "board", "counted", "figure",
    "heat_maps", "literal", "mistake", "moves", "play", "record", "row", "say", "sheet",
    "table", "tint",
]  # fmt: skip
