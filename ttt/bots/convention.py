"""How a bot is handed the board, and how its move is read. The user says; nothing is guessed."""

import ast
from collections.abc import Mapping
from functools import cache
from numbers import Integral
from typing import Any, NamedTuple

SHAPES = ("rows", "flat", "ten", "keypad", "text", "array")

_USUAL_MARKS = {"text": ("X", "O", "."), "array": (1, -1, 0)}


class Convention(NamedTuple):
    """With no shape, the bot is given a `ttt.Board`."""

    shape: str | None
    marks: tuple[Any, ...]
    first_cell: int
    rows: int
    cols: int

    @classmethod
    def of(
        cls, shape: str | None, marks: Any, first_cell: int | None, rows: int, cols: int
    ) -> "Convention":
        """Check what the user said."""
        if shape not in (None, *SHAPES):
            raise ValueError(f"board= is one of {', '.join(SHAPES)}; got {shape!r:.40}.")
        if first_cell not in (None, 0, 1):
            raise ValueError(f"first_cell must be 0 or 1; got {first_cell!r}.")
        if marks is None:
            marks = _USUAL_MARKS.get(shape or "", ("X", "O", None))
        elif shape is None:
            raise ValueError(f"Say what holds the marks, with --board: {', '.join(SHAPES)}.")
        elif isinstance(marks, str):
            marks = [_literal(mark) for mark in marks.split(",")]
        if not (
            isinstance(marks, list | tuple)
            and all(isinstance(mark, str | int | float | None) for mark in marks)
            and len(marks) == len(set(marks)) == 3
        ):
            raise ValueError(
                "A bot's marks are three different texts, numbers or None, for X, O and empty, "
                f"such as 1,-1,0; got {marks!r:.60}."
            )
        marks = list(map(str, marks)) if shape == "text" else marks
        if shape == "text" and set(map(len, marks)) != {1}:
            raise ValueError(f"In a text each mark is one character; got {marks}.")
        return cls(shape, tuple(marks), int(first_cell or 0), rows, cols)

    def __str__(self) -> str:
        given = f"{self.shape}, marked {', '.join(map(repr, self.marks))} for X, O and empty"
        cells = f"{min(self._numbers())} to {max(self._numbers())}"
        return f"board: {given if self.shape else 'a ttt.Board'}; cells: {cells}"

    def swapped(self) -> "Convention":
        """The same, with X's mark for O and O's for X."""
        x, o, empty = self.marks
        return self._replace(marks=(o, x, empty))

    def mark(self, letter: str) -> Any:
        """What stands for "X", "O" or "."."""
        return self.marks["XO.".index(letter)]

    def lay_out(self, text: str) -> Any:
        """A new board in the bot's shape, which it is free to change."""
        x, o, empty = self.marks
        cells = [x if letter == "X" else o if letter == "O" else empty for letter in text]
        if self.shape in ("flat", "text"):
            return cells if self.shape == "flat" else "".join(cells)
        if self.shape in ("ten", "keypad"):
            return [self.mark("."), *(cells[cell] for cell in self._numbers().values())]
        rows = [cells[start : start + self.cols] for start in range(0, len(cells), self.cols)]
        if self.shape == "rows":
            return rows
        import numpy as np

        return np.array(rows, object if len(set(map(type, self.marks))) > 1 else None)

    def read(self, reply: Any, text: str) -> int | list[tuple[int, float]]:
        """The cell that a reply names, or its cells and their weights."""
        if type(reply) is not int and isinstance(reply, Mapping):
            if not all(isinstance(move, Integral | tuple) for move in reply):
                raise ValueError("Return a cell, a (row, col) pair, or {cell: weight}.")
            return [(self._cell(move, text), float(w)) for move, w in reply.items() if w != 0]
        return self._cell(reply, text)

    def written(self, board: Any, text: str) -> int:
        """The one cell that a bot has changed in its board."""
        before, after = _flat(self.lay_out(text)), _flat(board)
        changed = [i for i, (old, new) in enumerate(zip(before, after, strict=False)) if old != new]
        if len(changed) != 1 or len(before) != len(after):
            raise ValueError(
                f"With None its move is the one cell of board that changed; {len(changed)} did. "
                "If it leaves its move in a variable, end --call with that variable."
            )
        slotted = self.shape in ("ten", "keypad")
        return self._cell(changed[0] + (0 if slotted else self.first_cell), text)

    @cache  # noqa: B019
    def _numbers(self) -> dict[int, int]:
        """The cell that each of the bot's numbers stands for."""
        cells = range(self.rows * self.cols)
        if self.shape == "keypad":
            return dict(enumerate(sorted(cells, key=lambda cell: -(cell // self.cols)), 1))
        return dict(enumerate(cells, 1 if self.shape == "ten" else self.first_cell))

    def _cell(self, move: Any, text: str) -> int:
        numbers, first = self._numbers(), self.first_cell
        match move.tolist() if hasattr(move, "tolist") else move:
            case int(number) if not isinstance(number, bool) and number in numbers:
                cell = numbers[number]
            case [Integral() as row, Integral() as col] if (
                0 <= int(row) - first < self.rows and 0 <= int(col) - first < self.cols
            ):
                cell = (int(row) - first) * self.cols + int(col) - first
            case other:
                raise ValueError(
                    f"That is not a cell. Give a number from {min(numbers)} to {max(numbers)}, "
                    f"or (row, col) counted from {first}.{self._hint(other)}"
                )
        if text[cell] != ".":
            raise ValueError(f"Cell {cell} is taken.")
        return cell

    def _hint(self, move: Any) -> str:
        match move:
            case [_, _, _]:
                return " If it starts with the row and the column, end --call with [:2]."
            case int(number) if (
                number == self.rows * self.cols and self.shape and not self.first_cell
            ):
                return " If it counts from 1, say --first-cell 1."
        return ""


def _literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _flat(board: Any) -> list[Any]:
    items = list(board.tolist() if hasattr(board, "tolist") else board)
    return [cell for item in items for cell in (item if isinstance(item, list) else [item])]
