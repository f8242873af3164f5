"""Exact answers about tic-tac-toe players: who wins, how often, and can anyone beat them?"""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING as _TYPE_CHECKING

from ttt import rules
from ttt.core.board import Board
from ttt.core.game import Game
from ttt.core.positions import Positions
from ttt.core.solver import GRADES, Solution, grade, solve
from ttt.judge.exact import Outcomes, ceiling, count_games, odds
from ttt.judge.referee import Human, Record, every_game, play, replay
from ttt.judge.sampling import interval, simulate
from ttt.judge.slips import mistakes
from ttt.judge.verdicts import Audit, audit
from ttt.players.base import Player
from ttt.players.levels import LEVELS
from ttt.roster import LEARNERS, PLAYERS, SELF_TAUGHT, player

if _TYPE_CHECKING:
    from ttt.files.games import read_games
    from ttt.files.positions import read_positions
    from ttt.study.exercises import check
    from ttt.study.run import Run

__version__ = "1.1.0"

__all__ = [
    "GRADES", "LEARNERS", "LEVELS", "PLAYERS", "SELF_TAUGHT", "Audit", "Board", "Game", "Human",
    "Outcomes", "Player", "Positions", "Record", "Run", "Solution", "audit", "ceiling",
    "check", "count_games", "every_game", "grade", "interval", "mistakes", "odds", "play", "player",
    "read_games", "read_positions", "replay", "rules", "simulate", "solve",
]  # fmt: skip

# These need pandas, which `import ttt` does not load.
_ON_DEMAND = {
    "read_games": "files.games",
    "read_positions": "files.positions",
    "Run": "study.run",
    "check": "study.exercises",
}


def __getattr__(name: str) -> object:
    if name not in _ON_DEMAND:
        raise AttributeError(f"module 'ttt' has no attribute {name!r}")
    return getattr(_import_module(f"ttt.{_ON_DEMAND[name]}"), name)
