"""Asking someone else's code for moves, and finding out how far to trust the answers."""

import math
import random
import sys
import time
import traceback
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from ttt._paths import PACKAGE
from ttt._progress import progress
from ttt.core.board import Board, legal_cell, sketch
from ttt.core.combining import Rule
from ttt.core.game import Array, whole_number, yes_or_no
from ttt.core.positions import Positions
from ttt.players.evidence import TRUST, Evidence, memory_of, question, report

SAMPLES = 20
PATIENCE = 0.2
"""Seconds on one position after which, unless `samples` was given, two answers will do."""
CHECKS = 3
"""Times that a function must give the same weights before they are believed."""

Function: TypeAlias = Callable[[Board], Any]
Dice: TypeAlias = Callable[[], object]
"""Gives the state of the random generators that a function might draw from."""

_NOT_THEIRS = (str(PACKAGE), sys.prefix, sys.base_prefix)


class NoMoveError(ValueError):
    """A player failed to give a legal move."""

    def __init__(self, name: str, board: Board, fault: str, remedy: str) -> None:
        super().__init__(name, board, fault, remedy)

    def __str__(self) -> str:
        name, board, fault, remedy = self.args
        where = f"on {board}, with {board.to_move} to move"
        return f"{name} {fault} {where}:\n\n{sketch(board)}\n\n{remedy}".strip()


@dataclass(frozen=True, eq=False)
class Bot:
    """A function of one board, made into a function of positions."""

    function: Function
    name: str
    samples: int | None
    deterministic: bool

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise ValueError(f"A bot is a function of a board; got {self.function!r:.60}.")
        if self.samples is not None:
            whole_number("samples", self.samples, 1)
        yes_or_no("deterministic", self.deterministic)

    def __call__(self, positions: Positions) -> Array:
        chances, known = np.zeros(positions.empty.shape), memory_of(self)
        for row, board in enumerate(progress(positions, f"Asking {self.name}", len(positions))):
            if board not in known:
                known[board] = self.sample(self.function, board, _dice, _timer())
            chances[row], found = known[board]
            report(found)
        return chances

    def for_one_game(self, seed: int | None = None) -> AbstractContextManager[Function]:
        """What to call, once for each move of a game. Only a bot in a file can be made afresh."""
        return nullcontext(self.function)

    @property
    def claim(self) -> str:
        """What must be true of it, if like answers are to be believed."""
        what = "uses no chance" if self.deterministic else "states all its chances in its weights"
        return f"{self.name} {what}"

    def sample(
        self, function: Function, board: Board, dice: Dice, late: Callable[[], bool]
    ) -> tuple[Array, Evidence]:
        """Ask about one board as often as is needed."""

        def ask() -> tuple[Array, int]:
            chances, stated = answer(function, self.name, board)
            return chances, 1 if self.deterministic else CHECKS if stated else 0

        with question() as found:  # Kept with the answer: the function may ask another player.
            return _sample(ask, self.samples, self.claim, dice, late), found


def answer(function: Function, name: str, board: Board) -> tuple[Array, bool]:
    """One call: the probabilities, and whether the function stated them itself."""
    try:
        reply = function(board)
    except NoMoveError:
        raise
    except (Exception, SystemExit) as error:
        misfit = isinstance(error, TypeError | AttributeError)
        remedy = "It is called with a ttt.Board; board.grid() gives nested lists." * misfit
        raise NoMoveError(name, board, f"raised {error!r}{_place(error)}", remedy) from error
    try:
        if type(reply) is not int and isinstance(reply, Mapping):
            return _chances(reply, board), True
        chances = np.zeros(board.game.n_cells)
        chances[legal_cell(board, reply)] = 1
        return chances, False
    except (ValueError, TypeError, OverflowError) as error:
        raise NoMoveError(name, board, f"returned {reply!r:.60}", str(error)) from None


def checked(policy: Rule, names: list[str], times: int) -> Rule:
    """A policy with some of the reader's code in it, which may be rolling dice inside."""
    claim = f"the same position always gets the same answer from {' and '.join(names)}"
    return lambda at: _sample(lambda: (policy(at), times), None, claim, _dice, _timer())


def vouched(policy: Rule, name: str) -> Rule:
    """A policy that is said to use no chance. It is believed unless its answers vary."""

    def chances(at: Positions) -> Array:
        with question() as found:
            answer = policy(at)
            if found.asked and not found.varied:
                found.asked.clear()
                found.notes.add(f"{TRUST}: {name} uses no chance.")
        return answer

    return chances


def _sample(
    ask: Callable[[], tuple[Array, int]],
    samples: int | None,
    claim: str,
    dice: Dice,
    slow: Callable[[], bool],
) -> Array:
    """The mean of several answers. `ask` also says after how many like ones it may be believed.

    It is not believed if its answers differ, or if it keeps drawing from a global generator.
    """
    state, (first, enough) = dice(), ask()
    total, calls, varied = first.copy(), 1, False
    while True:
        # A function that seeds the generator for each position leaves it as it was last time.
        steady = enough and not varied and state == (state := dice())
        late = calls >= 2 and samples is None and slow()
        if steady and (calls >= enough or late):
            report(Evidence(notes={f"{TRUST}: {claim}."}))
            return first
        if not steady and (late or calls >= max(samples or SAMPLES, 1 + bool(enough))):
            report(Evidence({calls}, varied))
            return total / calls if varied else first
        again, also = ask()
        varied |= again.tobytes() != first.tobytes()
        total, calls, enough = total + again, calls + 1, min(enough, also)


def _timer() -> Callable[[], bool]:
    deadline = time.monotonic() + PATIENCE
    return lambda: time.monotonic() > deadline


def own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """The lines of the reader's own code that an error passed through, outermost first."""
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if not frame.filename.startswith(_NOT_THEIRS)]


def _place(error: BaseException) -> str:
    return "".join(f" ({f.name}, line {f.lineno})" for f in own_frames(error)[-1:])


def _dice() -> object:
    """The state of Python's global generator, and of NumPy's."""
    numpy: Any = np.random.get_state()  # noqa: NPY002
    return random.getstate(), numpy[1].tobytes(), numpy[2:]


def _chances(weights: Mapping[Any, Any], board: Board) -> Array:
    if not all(isinstance(move, Integral | tuple) for move in weights):
        raise ValueError("Return a cell, a (row, col) pair, or {cell: weight}.")
    chances, total = np.zeros(board.game.n_cells), sum(map(float, weights.values()))
    if not 0 < total < math.inf or min(weights.values()) < 0:
        raise ValueError("Weights must be finite, none negative, and at least one above 0.")
    for move, weight in weights.items():
        if weight:
            chances[legal_cell(board, move)] += float(weight) / total
    return chances
