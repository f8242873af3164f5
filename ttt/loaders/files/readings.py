"""Reading a file under each convention that it might follow, and settling on the one that fits."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ttt.core.game import Array, Game, coordinates, mark_named
from ttt.core.notation import Marks, legend, plain
from ttt.loaders.files.csv_reader import Sheet, remembered
from ttt.loaders.files.headers import RESULT

BLANKS = frozenset(["", "?", "-", "-1", "na", "n/a", "#n/a", "nan", "<na>", "none", "null"])
"""What people write where there is no move."""
NO_MOVE = -1
PAIR = re.compile(r"[(\[]? *(\d\d?)(?:\.0)? *[,; ] *(\d\d?)(?:\.0)? *[)\]]?")

_STRAY_SHARE = 0.1
"""Up to this share of rows may be bad through slips of the hand."""


@dataclass
class Options:
    """What the caller says about a file. What is None is worked out from the file."""

    game: Game | None = None
    first_cell: int | None = None
    marks: Marks | None = None
    to_move: str | None = None
    skip_bad: bool | None = None
    """None where leaving out bad rows is not on offer."""
    move_column: str | int | None = None
    """Its name, or its place counted from 1; False if no column holds moves."""

    def __post_init__(self) -> None:
        if self.first_cell not in (None, 0, 1):
            raise ValueError(f"first_cell must be 0 or 1; got {self.first_cell!r}.")
        self.first_cells = [0, 1] if self.first_cell is None else [int(self.first_cell)]
        self.to_move = None if self.to_move is None else mark_named("to_move", self.to_move)


class Reading:
    """What a file holds under one choice of `arguments`: a record for each row, or for each game.

    A record is what `read` makes of some fields. It has a turn, unless `read` refused them.
    """

    def __init__(
        self,
        sheet: Sheet,
        read: Callable[[tuple[str, ...]], tuple[Any, ...]],
        written: Iterable[tuple[str, ...]],
        dtype: np.dtype[Any],
        lines: Array,
        **arguments: Any,
    ) -> None:
        self.sheet, self.lines, self.arguments = sheet, lines, arguments
        faults, blank = list[str](), np.zeros((), dtype).item()

        @remembered
        def attempt(fields: tuple[str, ...]) -> tuple[Any, ...]:
            try:
                return read(fields)
            except ValueError as error:
                faults[:] = faults or [str(error)]
                return blank

        self.records = np.fromiter(map(attempt, written), dtype, len(lines))
        self.bad, self.first_fault = self.records["turn"] == b"", "".join(faults)

    def refuse(self, bad: Array, fault: str) -> None:
        """Mark more records as bad."""
        if bad.any() and not self.bad[: bad.argmax()].any():
            self.first_fault = fault
        self.bad |= bad

    def error(self, remedy: str = "") -> ValueError:
        """The error for the first bad record."""
        return self.sheet.error(self.first_fault + remedy, self.lines[self.bad.argmax()])

    def skip(self, rows: Array, skip_bad: bool) -> None:
        """Say how many rows are left out, or refuse them."""
        if not (count := int(rows.sum())):
            return
        bad_rows = f"{count:,} bad row{'s' * (count > 1)}"
        harm = _harm_of_skipping(self.sheet, rows)
        if not skip_bad:
            raise self.error(harm or f" To leave out the {bad_rows}, pass skip_bad=True.")
        first = f"the first on line {self.lines[self.bad.argmax()]}"
        warnings.warn(f"{self.sheet.path}: skipped {bad_rows}, {first}.{harm}", stacklevel=3)

    @property
    def conventions(self) -> dict[str, str]:
        """How cells were counted and marks written, where there was a choice."""
        said = {}
        if (first := self.arguments["first_cell"]) is not None:
            said["first cell"] = str(first)
        if (marks := self.arguments.get("marks")) is not None:
            written = {mark: text for text, mark in legend(marks).items()}
            said["X, O and empty"] = ", ".join(repr(written[mark]) for mark in "XO.")
        return said


def cell_reader(game: Game, first_cell: int, pairs: bool = False) -> Callable[[str], int]:
    """A function from a written move to its cell, or to NO_MOVE for a blank."""
    places = {cell: divmod(cell, game.cols) for cell in range(game.n_cells)}
    if pairs:
        cells = {f"{r + first_cell} {c + first_cell}": cell for cell, (r, c) in places.items()}
        form = f"a row and a column, counted from {first_cell}"
    else:
        cells = coordinates(game) | {str(cell + first_cell): cell for cell in places}
        form = f"a number from {first_cell} to {max(places) + first_cell} or a name such as b2"

    @remembered
    def read(written: str) -> int:
        pair = PAIR.fullmatch(written.strip()) if pairs else None
        name = " ".join(pair.groups()) if pair else plain(written)
        if name not in cells and not BLANKS.issuperset(name.split() if pairs else [name]):
            raise ValueError(f"{written.strip()[:30]!r} is not a cell. Write {form}.")
        return cells.get(name, NO_MOVE)

    return read


def settle(readings: list[Reading]) -> Reading:
    """The one reading that the file supports."""
    bad_anyway = np.logical_and.reduce([reading.bad for reading in readings])
    faults = {reading: int((reading.bad & ~bad_anyway).sum()) for reading in readings}
    best, *rivals = sorted(readings, key=faults.__getitem__)
    # A stray typo must not hide the answer, so a reading may also win by a wide margin.
    for rival in rivals:
        differs = (rival.bad != best.bad) | (~best.bad & (rival.records != best.records))
        if faults[rival] <= 5 * faults[best] and differs.any():
            raise ValueError(f"{best.sheet.path}: {_dilemma(best, rival, bad_anyway)}")
    return best


def _dilemma(one: Reading, another: Reading, bad_anyway: Array) -> str:
    names = [name for name in one.arguments if one.arguments[name] != another.arguments[name]]

    def first(bad: Array, sentence: str) -> str:
        return sentence.format(one.lines[bad.argmax()]) if bad.any() else ""

    def option(reading: Reading) -> str:
        given = ", ".join(f"{name}={reading.arguments[name]!r}" for name in names)
        return given + first(reading.bad & ~bad_anyway, " (but then line {} is bad)")

    unknowns = {"first_cell": "whether cells count from 0 or 1", "marks": "which number is empty"}
    what = " or ".join(unknowns[name] for name in names)
    also = first(bad_anyway, " Either way, line {} is bad.")
    return f"the file does not settle {what}. Pass {option(one)} or {option(another)}.{also}"


def _harm_of_skipping(sheet: Sheet, rows: Array) -> str:
    """A sentence, if so many rows are bad that the file is more likely misread than mistyped."""
    if rows.all() or rows.sum() > max(_STRAY_SHARE * len(rows), 1):
        return f" With {rows.sum():,} of {len(rows):,} rows bad, check how the file is being read."
    if rows.sum() > 1 and (column := sheet.column(*RESULT)) is not None:
        results = sheet.texts(column)
        [(result, count)] = Counter(results[rows]).most_common(1)
        if count > max((results == result).sum() / 2, 1):
            kind = f"{result[:20]!r} under {sheet.label(column)}"
            return f" Most rows with {kind} are bad, so the rest are not a fair sample."
    return ""
