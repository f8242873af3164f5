"""Asking the same question until the answer can be believed, or has been sampled.

A bot's child process runs this too, so it imports the standard library alone.
"""

import math
import time
from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any, Generic, NamedTuple, TypeAlias, TypeVar

from .random_state import Dice

SAMPLES = 20
"""Times that a bot is asked about each position, unless `samples` says otherwise."""
PATIENCE = 0.2
"""Seconds on one position after which, unless `samples` was given, two answers will do."""
CHECKS = 3
"""The fewest times that weights must come out the same before they are believed."""

Answer: TypeAlias = int | tuple[tuple[int, float], ...]
"""A cell; or cells with their chances, if the bot stated them."""

T = TypeVar("T")


class Sample(NamedTuple, Generic[T]):
    """What came of asking one question some times."""

    tally: dict[T, int]
    rolled: bool
    """Whether answering drew from a random generator."""

    @property
    def steady(self) -> bool:
        """Whether there was one answer, and no sign of chance."""
        return len(self.tally) == 1 and not self.rolled


def sample(
    ask: Callable[[], T],
    enough: Callable[[T], int],
    dice: Dice,
    samples: int | None = None,
    patience: float = PATIENCE,
) -> Sample[T]:
    """Ask until there are `enough` like answers; or, after any sign of chance, `samples` in all."""
    first = ask()  # It may fill a cache, so it is not counted against `patience`.
    deadline = time.monotonic() + patience if samples is None else math.inf
    tally, calls = {first: 1}, 1
    # Code that seeds a generator for each position leaves it in the same state every time, and
    # uses no chance. It takes a second call to tell.
    first_draws = dice.draws()
    full = max(samples or SAMPLES, 2)
    wanted = full if first_draws else enough(first)
    while calls < wanted and (calls < 2 or time.monotonic() <= deadline):
        answer = ask()
        tally[answer] = tally.get(answer, 0) + 1
        calls += 1
        if len(tally) > 1:
            wanted = full
    return Sample(tally, rolled=calls > 1 and not dice.draws() <= first_draws)


def enough_from(deterministic: bool, samples: int | None, answer: Answer) -> int:
    """How many like answers from a bot will do. Weights might be picked at random, as a cell is."""
    if deterministic:
        return 1
    return max(samples or SAMPLES, 1 if isinstance(answer, int) else CHECKS)


def read_answer(reply: Any, cell_of: Callable[[Any], int]) -> Answer:
    """What a bot returned, given a way to read one move."""
    if type(reply) is int or not isinstance(reply, Mapping):
        return cell_of(reply)
    if not all(issubclass(kind, Integral | tuple) for kind in set(map(type, reply))):
        raise ValueError("Return a cell, a (row, col) pair, or {cell: weight}.")
    chances: dict[int, float] = {}
    if not 0 < (total := sum(map(float, reply.values()))) < math.inf or min(reply.values()) < 0:
        raise ValueError("Weights must be finite, none negative, and at least one above 0.")
    for move, weight in reply.items():
        if weight:
            cell = cell_of(move)
            chances[cell] = chances.get(cell, 0) + float(weight) / total
    return tuple(sorted(chances.items()))
