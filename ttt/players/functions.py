"""Asking someone else's code for moves, and finding out how far to trust the answers."""

import math
import random
import time
from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any

import numpy as np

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


class NoMoveError(ValueError):
    """A player failed to give a legal move."""

    def __init__(self, name: str, board: Board, fault: str, remedy: str) -> None:
        super().__init__(name, board, fault, remedy)

    def __str__(self) -> str:
        name, board, fault, remedy = self.args
        where = f"on {board}, with {board.to_move} to move"
        return f"{name} {fault} {where}:\n\n{sketch(board)}\n\n{remedy}"


class Bot:
    """A function of one board, made into a function of positions."""

    def __init__(
        self, function: Callable[[Board], Any], name: str, samples: int | None, deterministic: bool
    ) -> None:
        if not callable(function):
            raise ValueError(f"A bot is a function of a board; got {function!r:.60}.")
        self.function, self.name = function, name
        self.samples = None if samples is None else whole_number("samples", samples, 1)
        self.deterministic = yes_or_no("deterministic", deterministic)

    def __call__(self, positions: Positions) -> Array:
        chances, known = np.zeros(positions.empty.shape), memory_of(self)
        for row, board in enumerate(progress(positions, f"Asking {self.name}", len(positions))):
            if board not in known:
                known[board] = self._sample(board)
            chances[row], found = known[board]
            report(found)
        return chances

    def _sample(self, board: Board) -> tuple[Array, Evidence]:
        def ask() -> tuple[Array, int]:
            chances, stated = self._ask(board)
            return chances, 1 if self.deterministic else CHECKS if stated else 0

        claim = "uses no chance" if self.deterministic else "states all its chances in its weights"
        with question() as found:  # Kept with the answer: the function may ask another player.
            return sample(ask, self.samples, f"{self.name} {claim}"), found

    def _ask(self, board: Board) -> tuple[Array, bool]:
        """One call: the probabilities, and whether the function stated them itself."""
        try:
            reply = self.function(board)
        except (Exception, SystemExit) as error:
            remedy = "It is called with a ttt.Board; board.grid() gives nested lists."
            raise NoMoveError(self.name, board, f"raised {error!r}", remedy) from error
        try:
            stated = isinstance(reply, Mapping)
            return _chances(reply if stated else {legal_cell(board, reply): 1}, board), stated
        except (ValueError, TypeError, OverflowError) as error:
            raise NoMoveError(self.name, board, f"returned {reply!r:.60}", str(error)) from None


def checked(policy: Rule, names: list[str], times: int) -> Rule:
    """A policy with some of the reader's code in it, which may be rolling dice inside."""
    claim = f"the same position always gets the same weights from {' and '.join(names)}"
    return lambda at: sample(lambda: (policy(at), times), None, claim)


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


def sample(ask: Callable[[], tuple[Array, int]], samples: int | None, claim: str) -> Array:
    """The mean of several answers. `ask` also says after how many like ones it may be believed.

    It is not believed if its answers differ, or if it keeps drawing from a global generator.
    """
    deadline = time.monotonic() + PATIENCE if samples is None else math.inf
    dice, (first, enough) = _dice(), ask()
    total, calls, varied = first.copy(), 1, False
    while True:
        # A function that seeds the generator for each position leaves it as it was last time.
        steady = enough and not varied and dice == (dice := _dice())
        late = calls >= 2 and time.monotonic() > deadline
        if steady and (calls >= enough or late):
            report(Evidence(notes={f"{TRUST}: {claim}."}))
            return first
        if not steady and (late or calls >= max(samples or SAMPLES, 1 + bool(enough))):
            report(Evidence({calls}, varied))
            return total / calls if varied else first
        again, also = ask()
        varied |= not np.array_equal(again, first)
        total, calls, enough = total + again, calls + 1, min(enough, also)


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
