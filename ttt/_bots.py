"""Asking someone else's function for moves, and remembering how far to trust the answers."""

import math
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ttt._board import Board, legal_cell, sketch
from ttt._game import Array, whole_number
from ttt._positions import Positions
from ttt._progress import progress

SAMPLES = 20
PATIENCE = 0.2
"""Seconds on one position after which, unless `samples` was given, two answers will do."""


class NoMoveError(ValueError):
    """A player failed to give a legal move."""

    def __init__(self, name: str, board: Board, fault: str, remedy: str) -> None:
        super().__init__(name, board, fault, remedy)

    def __str__(self) -> str:
        name, board, fault, remedy = self.args
        return (
            f"{name} {fault} on {board}, with {board.to_move} to move:\n\n{sketch(board)}\n\n"
            f"{remedy}\nIf it plays one side only, say which with side= (ttt audit --side)."
        )


@dataclass(frozen=True)
class Answer:
    """A bot's probabilities on one board, and the calls they rest on: 0 if they are exact."""

    chances: Mapping[int, float]
    samples: int


class Bot:
    """A function of one board, made into a function of positions. No board is asked twice over."""

    def __init__(
        self, function: Callable[[Board], Any], name: str, samples: int | None, deterministic: bool
    ) -> None:
        if not callable(function):
            raise ValueError(f"A bot is a function of a board; got {function!r:.60}.")
        self._function, self._name, self._deterministic = function, name, deterministic
        self._samples = SAMPLES if samples is None else whole_number("samples", samples, 1)
        self._patience = PATIENCE if samples is None else math.inf
        self._answers: dict[Board, Answer] = {}

    def __call__(self, positions: Positions) -> Array:
        chances = np.zeros(positions.empty.shape)
        for row, board in enumerate(progress(positions, f"Asking {self._name}", len(positions))):
            for cell, chance in self.answer(board).chances.items():
                chances[row, cell] = chance
        return chances

    def answer(self, board: Board) -> Answer:
        """What it does on a board, asking only if that is not yet known."""
        if board not in self._answers:
            self._answers[board] = self._sample(board)
        return self._answers[board]

    def _sample(self, board: Board) -> Answer:
        deadline = time.monotonic() + self._patience
        total: Counter[int] = Counter()
        for calls in range(1, self._samples + 1):
            chances, stated = self._ask(board)
            if self._deterministic or (stated and calls == 1):
                return Answer(chances, 0)
            total.update(chances)
            if calls >= 2 and time.monotonic() > deadline:
                break
        return Answer({cell: count / calls for cell, count in total.items()}, calls)

    def _ask(self, board: Board) -> tuple[dict[int, float], bool]:
        """One call: the probabilities, and whether the function stated them itself."""
        try:
            reply = self._function(board)
        except (Exception, SystemExit) as error:
            remedy = "It is called with a ttt.Board; board.grid() gives nested lists."
            raise NoMoveError(self._name, board, f"raised {error!r}", remedy) from error
        try:
            if isinstance(reply, Mapping):
                return _normalised(reply, board), True
            return {legal_cell(board, reply): 1.0}, False
        except (ValueError, TypeError, OverflowError) as error:
            raise NoMoveError(self._name, board, f"returned {reply!r:.60}", str(error)) from None


def _normalised(weights: Mapping[Any, Any], board: Board) -> dict[int, float]:
    chances: dict[int, float] = {}
    if not all(isinstance(move, Integral | tuple) for move in weights):
        raise ValueError("Return a cell, a (row, col) pair, or {cell: weight}.")
    total = sum(map(float, weights.values()))
    if not 0 < total < math.inf or min(weights.values()) < 0:
        raise ValueError("Weights must be finite, none negative, and at least one above 0.")
    for move, weight in weights.items():
        if weight:
            cell = legal_cell(board, move)
            chances[cell] = chances.get(cell, 0) + float(weight) / total
    return chances
