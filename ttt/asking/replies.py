"""What a bot answers: one cell, or a chance for each of several.

A bot's child process runs this too, so it imports the standard library alone.
"""

import math
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from typing import Any, TypeAlias

Answer: TypeAlias = int | tuple[tuple[int, float], ...]
"""A cell; or cells with their chances, if the bot returned weights."""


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


def shares(given: Answer) -> tuple[tuple[int, float], ...]:
    """The cells that an answer offers, each with its chance."""
    return ((given, 1.0),) if isinstance(given, int) else given


def offered(given: Answer) -> tuple[int, ...]:
    """Those cells alone, in order."""
    return tuple(cell for cell, _ in shares(given))


def vary(answers: Iterable[Answer]) -> bool:
    """Whether these answers differ by more than rounding. 4 is the same answer as {4: 1}."""
    first, *others = answers
    return any(other != first and not _alike(first, other) for other in others)


def _alike(one: Answer, other: Answer) -> bool:
    pairs = zip(shares(one), shares(other), strict=True)
    same_cells = offered(one) == offered(other)
    return same_cells and all(math.isclose(a, b, rel_tol=1e-6) for (_, a), (_, b) in pairs)
