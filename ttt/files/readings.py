"""Choosing between the ways that a file could be read, and never guessing in silence."""

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import numpy as np

from ttt.core.board import Board
from ttt.core.game import Array, Game, coordinates
from ttt.core.notation import plain
from ttt.core.positions import Positions
from ttt.core.solver import GRADES, solve
from ttt.files.sheets import Sheet

T = TypeVar("T")

BLANKS = frozenset(["", "?", "-", "-1", "na", "n/a", "#n/a", "nan", "<na>", "none", "null"])
"""What people write where there is no move."""


@dataclass
class Reading(Generic[T]):
    """What a file holds under one choice of arguments: by line, a value or what is wrong."""

    arguments: Mapping[str, Any]
    good: dict[int, T] = field(default_factory=dict)
    bad: dict[int, str] = field(default_factory=dict)


def cell_reader(game: Game, first_cell: int) -> Callable[[str], int | None]:
    """A function from a written move to its cell, or to None for a blank."""
    cells = coordinates(game) | {str(cell + first_cell): cell for cell in range(game.n_cells)}

    def read(written: str) -> int | None:
        name = written if written in cells else plain(written)
        if name not in cells and name not in BLANKS:
            last = game.n_cells - 1 + first_cell
            raise ValueError(
                f"{written.strip()[:30]!r} is not a cell. Write a number from {first_cell} to "
                f"{last} or a name such as b2, with a space between moves."
            )
        return cells.get(name)

    return read


def settle(sheet: Sheet, readings: list[Reading[T]]) -> Reading[T]:
    """The one reading that the file supports."""
    bad_anyway = set.intersection(*(set(reading.bad) for reading in readings))

    def faults(reading: Reading[T]) -> int:
        return len(reading.bad) - len(bad_anyway)

    best, *others = sorted(readings, key=faults)
    # A stray typo must not hide the answer, so a reading may also win by a wide margin.
    for rival in others:
        if faults(rival) <= 5 * faults(best) and rival.good != best.good:
            raise sheet.error(_dilemma(best, rival, bad_anyway))
    return best


def report_bad_rows(sheet: Sheet, reading: Reading[T], skip_bad: bool | None) -> None:
    """Refuse them, or say how many are skipped. `skip_bad` is None where it is not an option."""
    if not reading.bad:
        return
    line, count = min(reading.bad), f"{len(reading.bad):,} bad row{'s' * (len(reading.bad) > 1)}"
    if not skip_bad:
        remedy = "" if skip_bad is None else f" To leave out the {count}, pass skip_bad=True."
        raise sheet.error(reading.bad[line] + remedy, line)
    warnings.warn(f"{sheet.path}: skipped {count}, the first on line {line}.", stacklevel=3)


def _dilemma(one: Reading[T], another: Reading[T], bad_anyway: set[int]) -> str:
    names = [name for name in one.arguments if one.arguments[name] != another.arguments[name]]

    def option(reading: Reading[T]) -> str:
        lines = reading.bad.keys() - bad_anyway
        given = ", ".join(f"{name}={reading.arguments[name]!r}" for name in names)
        return given + (f" (but then line {min(lines)} is bad)" if lines else "")

    unknowns = {"first_cell": "whether cells count from 0 or 1", "marks": "which number is empty"}
    what = " or ".join(unknowns[name] for name in names)
    also = f" Either way, line {min(bad_anyway)} is bad." if bad_anyway else ""
    return f"the file does not settle {what}. Pass {option(one)} or {option(another)}.{also}"


def grade_all(boards: Iterable[Board], cells: Iterable[int], game: Game) -> Array:
    """The grade of each move, each distinct board being solved once."""
    distinct: dict[Board, int] = {}
    rows = [distinct.setdefault(board, len(distinct)) for board in boards]
    grades = solve(game).grades(Positions.of(distinct, game=game))
    return np.array(GRADES, object)[grades[rows, list(cells)]]
