"""Reading a move as a cell.

A bot's child process runs this too, so it imports the standard library alone.
"""

from collections.abc import Sequence
from numbers import Integral
from typing import Any


def cell_at(move: Any, cols: int, numbers: Sequence[int], first: int = 0) -> int:
    """The cell that has this one of its `numbers`, or lies at (row, col) counted from `first`."""
    match move.tolist() if hasattr(move, "tolist") else move:
        case int(number) if not isinstance(number, bool) and number in numbers:
            return numbers.index(number)
        case [Integral() as row, Integral() as col]:
            down, across = int(row) - first, int(col) - first
            if 0 <= down < len(numbers) // cols and 0 <= across < cols:
                return down * cols + across
    raise ValueError(
        f"{move!r:.40} is not a cell. Give a number from {min(numbers)} to {max(numbers)}, "
        f"or (row, col) counted from {first}."
    )
