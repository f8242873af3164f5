"""Finding a player from whatever stands for one: a name, a path or a function."""

import os
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

from ttt._board import Board
from ttt._board_text import Marks
from ttt._game import STANDARD, Game, common_game
from ttt._levels import LEVELS, level
from ttt._paths import SHIPPED
from ttt._player import Player

LEARNERS = ("neural", "genetic", "champion")
PLAYERS = LEVELS + LEARNERS

PlayerLike: TypeAlias = Player | str | os.PathLike[str] | Callable[[Board], Any]


def player(
    source: PlayerLike,
    *,
    game: Game | None = None,
    name: str | None = None,
    chance: float = 0.5,
    samples: int | None = None,
    deterministic: bool = False,
    side: str | None = None,
    first_cell: int | None = None,
    marks: Marks | None = None,
    to_move: str | None = None,
) -> Player:
    """A player, from its name, a CSV table, an npz network, "file.py:function" or a function.

    `chance` is for the beginner, and `samples` and `deterministic` for a function. The rest are
    for a table: the one `side` that it must cover, and how to read it, as in `read_positions`.
    """
    if isinstance(source, str) and source.lower() in PLAYERS:
        found = _built_in(source.lower(), game or STANDARD, chance)
    elif isinstance(source, Player):
        found = source
    elif callable(source) or ".py:" in str(source) or str(source).endswith(".py"):
        from ttt._bot_files import load_function

        found = Player.from_function(
            source if callable(source) else load_function(str(source)),
            game=game or STANDARD,
            samples=samples,
            deterministic=deterministic,
        )
    elif not isinstance(source, str | os.PathLike) or not os.path.exists(source):
        raise ValueError(
            f"There is no player or file called {str(source)!r}. Give the path of a table, "
            f"file.py:function, or one of: {', '.join(PLAYERS)}."
        )
    elif str(source).lower().endswith(".npz"):
        from ttt._network import Network

        found = Network.load(source, game=game).player(os.path.basename(source)[:-4])
    else:
        from ttt._player_files import read_player

        found = read_player(source, game, side, first_cell, marks, to_move)
    common_game(found, game)
    return found if name is None else replace(found, name=name)


def players(*sources: PlayerLike, game: Game | None = None) -> list[Player]:
    """Players for one game. A name takes the game of the players beside it."""
    made = [
        s if callable(s) or str(s).lower() in PLAYERS else player(s, game=game) for s in sources
    ]
    game = common_game(game, *made)
    return [player(source, game=game) for source in made]


def _built_in(name: str, game: Game, chance: float) -> Player:
    if name in LEVELS:
        return level(name, game, chance)
    if game != STANDARD:
        raise ValueError(f"{name} was trained on {STANDARD}. Notebook 10 trains on other boards.")
    return player(SHIPPED / "players" / f"{name}.csv")
