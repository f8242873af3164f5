"""How a bot is handed the board, and how its move is read. The user says; nothing is guessed."""

from collections.abc import Callable
from functools import cache, partial
from numbers import Integral
from typing import Any, NamedTuple

from ...asking.repeats import Answer, read_answer

SHAPES = ("rows", "flat", "ten", "keypad", "text", "array")

_USUAL_MARKS = {"text": ("X", "O", "."), "array": (1, -1, 0)}


class BotError(Exception):
    """What the bot did wrong, and what to do about it."""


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

    def advice(self) -> str:
        """How to pass a digit as a character, if the marks mix letters with numbers."""
        numbers = [mark for mark in self.marks if isinstance(mark, int | float)]
        if not numbers or not any(isinstance(mark, str) and mark.isalpha() for mark in self.marks):
            return ""
        quoted = ",".join(f"'{mark}'" if mark in numbers else str(mark) for mark in self.marks)
        return (
            f"Its board held the number {numbers[0]}. If it expects the character, put that in "
            f'quotes: --marks "{quoted}".'
        )

    def mark(self, letter: str) -> Any:
        """What stands for "X", "O" or "."."""
        return self.marks["XO.".index(letter)]

    def boards(self, text: str) -> Callable[[], Any]:
        """What makes this board in the bot's shape: a new one each time, for it to change."""
        x, o, empty = self.marks
        cells = [x if letter == "X" else o if letter == "O" else empty for letter in text]
        if self.shape in ("flat", "text"):
            return cells.copy if self.shape == "flat" else partial(str, "".join(cells))
        if self.shape in ("ten", "keypad"):
            return [empty, *(cells[cell] for cell in self._numbers().values())].copy
        rows = [cells[start : start + self.cols] for start in range(0, len(cells), self.cols)]
        if self.shape == "rows":
            return lambda: [row.copy() for row in rows]
        import numpy as np

        return np.array(rows, object if len(set(map(type, self.marks))) > 1 else None).copy

    def reader(self, text: str, legal: list[int]) -> Callable[[Any, Any], Answer]:
        """What reads a reply on this board, given also the board as the bot left it."""
        free = {number: cell for number, cell in self._numbers().items() if cell in legal}

        def cell_of(move: Any) -> int:
            if type(move) is int and move in free:
                return free[move]
            cell = self._cell(move)
            if text[cell] != ".":
                raise ValueError(f"Cell {cell} is taken.")
            if cell not in legal:
                cells = ", ".join(map(str, legal))
                raise ValueError(f"Cell {cell} has nothing under it. The legal cells are {cells}.")
            return cell

        last: list[Any] = []  # Weights and their reading. A bot gives the same many times over.

        def read(reply: Any, board: Any) -> Answer:
            if type(reply) is int and reply in free:
                return free[reply]
            try:
                if type(reply) is dict:
                    if not last or reply != last[0]:
                        last[:] = reply.copy(), read_answer(reply, cell_of)
                    return last[1]
                if reply is None and self.shape:
                    return cell_of(self._written(board, text))
                return read_answer(reply, cell_of)
            except (ValueError, TypeError, OverflowError) as error:
                raise BotError(f"returned {reply!r:.60}", str(error)) from None

        return read

    def _written(self, board: Any, text: str) -> int:
        """Its number for the one cell that it has changed in its board."""
        before, after = _flat(self.boards(text)()), _flat(board)
        changed = [i for i, (old, new) in enumerate(zip(before, after, strict=False)) if old != new]
        if len(changed) != 1 or len(before) != len(after):
            raise ValueError(
                f"With None its move is the one cell of board that changed; {len(changed)} did. "
                "If it leaves its move in a variable, end --call with that variable."
            )
        return changed[0] + (0 if self.shape in ("ten", "keypad") else self.first_cell)

    @cache  # noqa: B019
    def _numbers(self) -> dict[int, int]:
        """The cell that each of the bot's numbers stands for."""
        cells = range(self.rows * self.cols)
        if self.shape == "keypad":
            return dict(enumerate(sorted(cells, key=lambda cell: -(cell // self.cols)), 1))
        return dict(enumerate(cells, 1 if self.shape == "ten" else self.first_cell))

    def _cell(self, move: Any) -> int:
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


def _flat(board: Any) -> list[Any]:
    items = list(board.tolist() if hasattr(board, "tolist") else board)
    return [cell for item in items for cell in (item if isinstance(item, list) else [item])]
