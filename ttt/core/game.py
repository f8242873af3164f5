"""The shape of a game: its cells, its winning lines and its symmetries."""

from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ttt.support.arguments import whole_number

Array: TypeAlias = NDArray[Any]

MAX_CELLS = 16
"""The largest board whose positions can be listed."""

MAX_TABLE_CELLS = 12
"""The largest board on which a player's every move can be held in one table."""

SEATS = ("X", "O")


def mark_named(name: str, value: object) -> str:
    """Return an argument that must be X or O, in either case."""
    if not isinstance(value, str) or value.upper() not in SEATS:
        raise ValueError(f'{name} must be "X" or "O"; got {value!r}.')
    return value.upper()


def seats(side: str | None) -> tuple[str, ...]:
    """The one seat asked for, or both."""
    return SEATS if side is None else (mark_named("side", side),)


def other(mark: str) -> str:
    """O for X, and X for O."""
    return "O" if mark == "X" else "X"


@dataclass(frozen=True)
class Game:
    """`k` in a row on a board of `rows` by `cols` cells, numbered from 0, row by row."""

    rows: int = 3
    cols: int = 3
    k: int = 3

    def __post_init__(self) -> None:
        for name, least in (("rows", 1), ("cols", 1), ("k", 2)):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least))
        require_at_most(self, MAX_CELLS, "A game")
        if self.k > max(self.rows, self.cols):
            raise ValueError(f"No line fits in {self}. Use a smaller k or a larger board.")

    def __str__(self) -> str:
        return f"{self.rows}×{self.cols} with {self.k} in a row"

    @property
    def n_cells(self) -> int:
        return self.rows * self.cols

    @property
    def lines(self) -> tuple[tuple[int, ...], ...]:
        """The cells of each winning line."""
        return _lines(self)

    @property
    def symmetries(self) -> Array:
        """(symmetries, cells): where each turn or flip takes each cell from. Identity first."""
        return np.array(turns(self))


def require_at_most(game: Game, limit: int, what: str) -> None:
    """Refuse a board that is past a limit, before any work is done on it."""
    if game.n_cells > limit:
        raise ValueError(
            f"{what} is limited to {limit} cells, and {game.rows}×{game.cols} has "
            f"{game.n_cells}. Use a smaller board."
        )


def common_game(*things: object) -> Game:
    """The game shared by these games, boards and players. Names and texts fit any game."""
    games = [thing if isinstance(thing, Game) else getattr(thing, "game", None) for thing in things]
    found = list(dict.fromkeys(game for game in games if game is not None))
    if len(found) > 1:
        raise ValueError(f"Cannot mix {found[0]} and {found[1]}. Make both with the same game=.")
    return found[0] if found else STANDARD


def coordinates(game: Game) -> dict[str, int]:
    """Each cell by its chess-style name: a1 is bottom left."""
    return {
        f"{chr(ord('a') + col)}{game.rows - row}": row * game.cols + col
        for row in range(game.rows)
        for col in range(game.cols)
    }


@cache
def turns(game: Game) -> tuple[tuple[int, ...], ...]:
    """`game.symmetries`, as plain numbers."""
    grid = np.arange(game.n_cells).reshape(game.rows, game.cols)
    images = [np.rot90(face, quarters) for face in (grid, np.fliplr(grid)) for quarters in range(4)]
    return tuple(dict.fromkeys(tuple(i.ravel().tolist()) for i in images if i.shape == grid.shape))


@cache
def _lines(game: Game) -> tuple[tuple[int, ...], ...]:
    reach = game.k - 1
    found = (
        tuple((row + i * down) * game.cols + col + i * across for i in range(game.k))
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
        for row in range(game.rows - reach * down)
        for col in range(game.cols)
        if 0 <= col + reach * across < game.cols
    )
    return tuple(found)


STANDARD = Game()
