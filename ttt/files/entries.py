"""A board and the move made on it, packed into seven bytes: a file may hold tens of millions."""

from collections.abc import Callable

import numpy as np

from ttt.core.board import Board, board_of
from ttt.core.game import Array, Game
from ttt.core.graph import NOWHERE, batches, graph_of
from ttt.core.positions import Positions
from ttt.core.solver import solve

ENTRY = np.dtype([("board", "i4"), ("turn", "S1"), ("turn_known", "?"), ("cell", "i1")])
"""`board` is a number in base 3, with a digit for each cell: 0 empty, 1 X, 2 O."""

_DIGITS = str.maketrans(".XO", "012")


def packed(text: str) -> int:
    """A board's text as a number."""
    return int(text[::-1].translate(_DIGITS), 3)


def digits(boards: Array, game: Game) -> Array:
    """(boards, cells): 0 for empty, 1 for X and 2 for O."""
    return np.stack([(boards // 3**c % 3).astype(np.int8) for c in range(game.n_cells)], axis=1)


def texts(boards: Array, game: Game) -> list[str]:
    """Packed boards as text."""
    letters = np.array(list(".XO"), "S1")[digits(boards, game)]
    whole = letters.tobytes().decode()
    return [whole[at : at + game.n_cells] for at in range(0, len(whole), game.n_cells)]


def board_in(entry: np.void, game: Game) -> Board:
    """The board of one entry."""
    return board_of(texts(np.array([entry["board"]]), game)[0], entry["turn"].decode(), game)


def positions(entries: Array, game: Game) -> Positions:
    """Each board as its mover sees it."""
    marks = digits(entries["board"], game)
    mine = marks == np.where(entries["turn"] == b"O", 2, 1)[:, None]
    return Positions(game, mine, (marks > 0) & ~mine)


def _each(entries: Array, game: Game, answer: Callable[[Positions, Array], Array]) -> Array:
    """An answer for each position and its move, worked out a batch at a time."""
    found = np.empty(len(entries), answer(positions(entries[:0], game), entries["cell"][:0]).dtype)
    for part, out in zip(batches(entries), batches(found), strict=True):
        out[:] = answer(positions(part, game), part["cell"])
    return found


def _at(by_cell: Array, cells: Array) -> Array:
    return by_cell[np.arange(len(cells)), cells]


def position_ids(entries: Array, game: Game) -> Array:
    """Each position's number in the game's graph."""
    return _each(entries, game, lambda at, _: graph_of(game).find(at))


def ids_after(entries: Array, game: Game) -> Array:
    """The number of the position that each move leads to, or NOWHERE if it cannot be made."""
    graph = graph_of(game)

    def after(at: Positions, cells: Array) -> Array:
        ids = graph.find(at)
        return np.where(ids < graph.n_unfinished, _at(graph.children(ids), cells), NOWHERE)

    return _each(entries, game, after)


def grades(entries: Array, game: Game) -> Array:
    """Each move's index in GRADES."""
    return _each(entries, game, lambda at, cells: _at(solve(game).grades(at), cells).astype("i1"))


def o_began(entries: Array, game: Game) -> Array:
    """Whether O made the first move of the game."""
    second = _each(entries, game, lambda at, _: at.mine.sum(axis=1) < at.theirs.sum(axis=1))
    return second == (entries["turn"] == b"X")
