"""Exact answers about tic-tac-toe players: who wins, how often, and can anyone beat them?"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from ttt import rules
from ttt._audit import Audit, audit, mistakes
from ttt._board import Board
from ttt._exact import Outcomes, ceiling, count_games, odds
from ttt._game import Game
from ttt._levels import LEVELS
from ttt._player import Player
from ttt._positions import Positions
from ttt._referee import Human, Record, every_game, play, replay
from ttt._roster import LEARNERS, PLAYERS, player
from ttt._sampling import interval, simulate
from ttt._solver import GRADES, Solution, grade, solve

if _TYPE_CHECKING:
    from ttt._game_files import read_games
    from ttt._position_files import read_positions
    from ttt._run import Run

__version__ = "1.0.0"

__all__ = [
    "GRADES", "LEARNERS", "LEVELS", "PLAYERS", "Audit", "Board", "Game", "Human", "Outcomes",
    "Player", "Positions", "Record", "Run", "Solution", "audit", "ceiling", "count_games",
    "every_game", "grade", "interval", "mistakes", "odds", "play", "player", "read_games",
    "read_positions", "replay", "rules", "simulate", "solve",
]  # fmt: skip

# These need pandas, which `import ttt` does not load.
_ON_DEMAND = {"read_games": "_game_files", "read_positions": "_position_files", "Run": "_run"}


def __getattr__(name: str) -> object:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'ttt' has no attribute {name!r}")
    return getattr(_import_module(f"ttt.{_ON_DEMAND[name]}"), name)
