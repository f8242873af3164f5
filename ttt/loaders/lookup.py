"""Finding a player from whatever stands for one: a name, a path, a function or a classifier."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np

from ttt.asking.evidence import Evidence
from ttt.core.arguments import yes_or_no
from ttt.core.board import Board
from ttt.core.enumeration import graph_of
from ttt.core.game import STANDARD, Game, GameLike, common_game, given_game
from ttt.core.notation import Marks
from ttt.core.positions import Positions
from ttt.loaders.bots import PYTHON_PATH
from ttt.loaders.paths import SHIPPED, digest, folders_at_hand
from ttt.players.base import Player
from ttt.players.levels import LEVELS, level
from ttt.players.tables import Table

_TAUGHT = {
    "neural": "A network that copies ideal",
    "genetic": "Evolved not to lose",
    "champion": "Evolved to win, too",
}
_SELF_TAUGHT = {
    "td": "Played itself, valuing boards",
    "q": "Played itself, valuing moves",
    "explorer": "Played itself, where it was least sure",
}
_OTHERS = {
    "menace": "Played itself, with beads in matchboxes",
    "mcts": "Tree search, its seed fixed for each position",
    "zero": "Tree search, guided by a network",
}

TRAINED = _TAUGHT | _SELF_TAUGHT | _OTHERS
"""How each shipped table was made."""

LEARNERS, SELF_TAUGHT = tuple(_TAUGHT), tuple(_SELF_TAUGHT)
PLAYERS = LEVELS + LEARNERS
NAMES = LEVELS + tuple(TRAINED)


class Classifier(Protocol):
    def predict(self, x: Any, /) -> Any: ...


class Frame(Protocol):
    def to_csv(self) -> Any: ...


PlayerLike: TypeAlias = (
    Player | str | os.PathLike[str] | Callable[[Board], Any] | Classifier | Frame
)


def player(
    source: PlayerLike | None = None,
    *,
    game: GameLike | None = None,
    name: str | None = None,
    chance: float = 0.5,
    samples: int | None = None,
    deterministic: bool = False,
    side: str | None = None,
    first_cell: int | None = None,
    marks: Marks | None = None,
    to_move: str | None = None,
    values: bool | None = None,
    call: str | None = None,
    board: str | None = None,
    run: str | Sequence[str] | None = None,
    timeout: float | None = None,
    move: str | None = None,
) -> Player:
    """A player, from a name, a file, a DataFrame, a function, a classifier or a command to `run`.

    `chance` is for the beginner, and `samples` and `deterministic` for a bot. A bot's file takes a
    `timeout` for each move, and its convention: `call`, `board`, `marks`, `first_cell` and `move`.
    A table takes the one `side` that it must cover, whether it holds `values`, and how to read it,
    as in `read_positions`.
    """
    game = given_game(game)
    size, deterministic = game or STANDARD, yes_or_no("deterministic", deterministic)
    is_code = isinstance(source, str | os.PathLike) and PYTHON_PATH.fullmatch(str(source))
    is_frame = hasattr(source, "to_csv")
    if is_code or (call, board, run) != (None, None, None):
        from ttt.loaders.bots.program import load

        told: dict[str, Any] = {"board": board, "marks": marks, "first_cell": first_cell}
        found = load(source, size, run=run, call=call, move=move, timeout=timeout, **told)
    elif move not in (None, "cell"):
        raise ValueError("move= (--move) is for a bot in a file, or a command.")
    elif _is_name(source):
        found = _built_in(str(source).lower(), size, chance)
    elif isinstance(source, Player):
        found = source
    elif hasattr(source, "predict") and not callable(source):
        found = Player.from_model(source, game=size)
    elif callable(source):
        found = Player.from_function(source, game=size)
    elif isinstance(source, dict):
        raise ValueError("A dict is not yet a player. For values, use ttt.Player.from_values.")
    elif not (is_frame or (isinstance(source, str | os.PathLike) and os.path.exists(source))):
        raise ValueError(
            f"There is no player or file called {str(source)[:200]!r}. Give the path of a table, "
            f"file.py:function, or one of: {', '.join(NAMES)}."
        )
    elif isinstance(source, str | os.PathLike) and str(source).lower().endswith(".npz"):
        from ttt.loaders.files.networks import Network

        found = Network.load(source, game=game).player(os.path.basename(source)[:-4])
    else:
        from ttt.loaders.files.player_files import read_player
        from ttt.loaders.files.readings import Options

        found = read_player(source, Options(game, first_cell, marks, to_move), side, values)
    common_game(found, game)
    if deterministic or samples is not None:
        found = replace(found, policy=found.policy.asked(found.name, samples, deterministic))
    return found if name is None else replace(found, name=name)


def players(*sources: PlayerLike, game: GameLike | None = None) -> list[Player]:
    """Players for one game. Whatever has no size of its own takes that of those beside it."""
    found: dict[int, Player] = {}
    for index, source in sorted(enumerate(sources), key=lambda pair: _when_loaded(pair[1])):
        found[index] = player(source, game=game)
        game = found[index].game
    return [found[index] for index in sorted(found)]


def _when_loaded(source: PlayerLike) -> int:
    """A player knows its game and a table may, so they come first. Names and bots fit any."""
    if isinstance(source, Player):
        return 0
    if isinstance(source, str | os.PathLike):
        return 2 if _is_name(source) or PYTHON_PATH.fullmatch(str(source)) else 1
    return 1 if hasattr(source, "to_csv") else 2


def _is_name(source: object) -> bool:
    if not isinstance(source, str):
        return False
    # A file wins over the later names, as it did before they were names.
    return source.lower() in PLAYERS or (source.lower() in NAMES and not os.path.isfile(source))


def _built_in(name: str, game: Game, chance: float) -> Player:
    if name in LEVELS:
        return level(name, game, chance)
    if game != STANDARD:
        raise ValueError(f"{name} was trained on {STANDARD}. Notebooks 10 and 14 train on others.")
    shipped, found = SHIPPED / "players" / f"{name}.csv", Evidence()
    for folder in folders_at_hand():
        retrained = folder / "data" / "players" / shipped.name
        if retrained.is_file() and digest(retrained) != digest(shipped):
            note = f'"{name}" is the shipped player. For the one trained since, give {retrained}.'
            warnings.warn(note, stacklevel=3)
            found.notes.add(note)
            break
    return Player(name, game, Table(shipped_table(shipped), found))


def shipped_table(path: Path) -> np.ndarray:
    """Our own files need none of the care, or the time, that other people's get."""
    fields = path.read_text("ascii").replace("\n", ",").split(",")[6:-1]
    marks = np.frombuffer("".join(fields[::6]).encode(), "S1").reshape(-1, STANDARD.n_cells)
    x, o = marks == b"X", marks == b"O"
    o_moves = (x.sum(axis=1) > o.sum(axis=1))[:, None]
    graph = graph_of(STANDARD)
    ids = graph.find(Positions(STANDARD, np.where(o_moves, o, x), np.where(o_moves, x, o)))
    table = np.zeros((graph.n_unfinished, STANDARD.n_cells))
    table[ids, list(map(int, fields[1::6]))] = list(map(float, fields[2::6]))
    return table
