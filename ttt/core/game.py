"""The rules of a game: its cells, its lines, its legal moves and its symmetries."""

from dataclasses import KW_ONLY, dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ttt.core.arguments import whole_number, yes_or_no

Array: TypeAlias = NDArray[Any]

MAX_CELLS = 16
"""The largest board whose positions can be listed."""

_VARIANTS = ("misere", "gravity")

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


@dataclass(frozen=True, repr=False)
class Game:
    """`k` in a row on a board of `rows` by `cols` cells, numbered from 0, row by row.

    In `misere`, whoever makes a line loses. With `gravity`, a mark must rest on the bottom row or
    on another mark, as in Connect Four.
    """

    rows: int = 3
    cols: int = 3
    k: int = 3
    _: KW_ONLY
    misere: bool = False
    gravity: bool = False

    def __post_init__(self) -> None:
        for name, least in (("rows", 1), ("cols", 1), ("k", 2)):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), least))
        for name in _VARIANTS:
            object.__setattr__(self, name, yes_or_no(name, getattr(self, name)))
        if self.n_cells > MAX_CELLS:
            raise ValueError(
                f"A game is limited to {MAX_CELLS} cells, and {self.rows}×{self.cols} has "
                f"{self.n_cells}. Use a smaller board."
            )
        if self.k > max(self.rows, self.cols):
            raise ValueError(f"No line fits in {self}. Use a smaller k or a larger board.")

    @classmethod
    def parse(cls, text: str) -> "Game":
        """A game from its rows, columns, k and any variants: "3,4,3" or "4,4,4,gravity"."""
        words = str(text).lower().replace("è", "e").replace(",", " ").split()
        size, variants = words[:3], words[3:]
        if len(size) < 3 or not all(map(str.isdecimal, size)) or set(variants) - set(_VARIANTS):
            raise ValueError(
                "A game is ROWS,COLS,K and then perhaps misere or gravity, such as 3,4,3 or "
                f"3,3,3,misere; got {text!r:.60}."
            )
        return cls(*map(int, size), **dict.fromkeys(variants, True))

    def __repr__(self) -> str:
        variants = "".join(f", {name}=True" for name in self.variants)
        return f"Game(rows={self.rows}, cols={self.cols}, k={self.k}{variants})"

    def __str__(self) -> str:
        text = f"{self.rows}×{self.cols} with {self.k} in a row"
        return f"{text} ({', '.join(self.variants)})" if self.variants else text

    @property
    def variants(self) -> tuple[str, ...]:
        """The names of the options that are on."""
        return tuple(name for name in _VARIANTS if getattr(self, name))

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
        return np.array(symmetries_of(self))


GameLike: TypeAlias = Game | str


def as_game(game: GameLike) -> Game:
    """Return an argument that must be a game, or its text: "3,4,3,gravity"."""
    if isinstance(game, Game):
        return game
    if not isinstance(game, str):
        raise ValueError(f'game must be a ttt.Game, or text such as "3,4,3"; got {game!r:.60}.')
    return Game.parse(game)


def given_game(game: GameLike | None) -> Game | None:
    """The same, for an argument that may be left out, or left empty as in a notebook."""
    return None if game is None or game == "" else as_game(game)


def line_worth(game: Game) -> int:
    """What a line is worth to the side that makes it: +1 for a win, or -1 for a loss."""
    return -1 if game.misere else 1


def written(game: Game) -> str:
    """The text that `Game.parse` reads back."""
    return ",".join(map(str, (game.rows, game.cols, game.k, *game.variants)))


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
def symmetries_of(game: Game) -> tuple[tuple[int, ...], ...]:
    """`game.symmetries`, as plain numbers."""
    grid = np.arange(game.n_cells).reshape(game.rows, game.cols)
    quarters = range(1 if game.gravity else 4)  # With gravity, up must stay up.
    images = [np.rot90(face, count) for face in (grid, np.fliplr(grid)) for count in quarters]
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
