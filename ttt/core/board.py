"""One board, and the rules that make it legal."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any, TypeAlias

from ttt.core.cells import cell_at
from ttt.core.game import (
    STANDARD,
    Game,
    GameLike,
    as_game,
    common_game,
    given_game,
    line_worth,
    mark_named,
    other,
    symmetries_of,
)
from ttt.core.notation import Marks, board_text, legend
from ttt.core.picture import board_image

_MOST_SHARED = 2**16
"""Boards kept for reuse. That is every board of 3×3 many times over, in about 40 MB."""

_shared: dict[tuple[str, str, Game], "Board"] = {}


class PlayedOnError(ValueError):
    """A board on which moves were made after the game had ended."""


@dataclass(frozen=True, repr=False, slots=True)
class Board:
    """A legal board and whose turn it is. Make one with `Board.parse` or `Board.empty`.

    A board is made once and remembers where its moves lead, so a learner's loop is all look-ups.
    """

    _text: str
    to_move: str
    game: Game
    empty_cells: tuple[int, ...] = field(init=False, compare=False)
    legal_cells: tuple[int, ...] = field(init=False, compare=False)
    """The empty cells that may be played. Without gravity, that is all of them."""
    winner: str | None = field(init=False, compare=False)
    is_over: bool = field(init=False, compare=False)
    _links: dict[int | None, "Board"] = field(init=False, compare=False, default_factory=dict)
    """The board after each move tried so far; under None, the canonical board."""

    def __post_init__(self) -> None:
        last, fix = other(self.to_move), partial(object.__setattr__, self)
        empty = legal = tuple([cell for cell, mark in enumerate(self._text) if mark == "."])
        if self.game.gravity:
            legal = tuple(cell for cell in empty if cell + self.game.cols not in empty)
        fix("empty_cells", empty)
        fix("legal_cells", legal)
        favoured = last if line_worth(self.game) > 0 else self.to_move
        fix("winner", favoured if _full_lines(self._text, last, self.game) else None)
        fix("is_over", self.winner is not None or not self.empty_cells)

    @classmethod
    def empty(cls, *, game: GameLike = STANDARD, to_move: str = "X") -> "Board":
        """The board before the first move."""
        game = as_game(game)
        mark = "X" if to_move == "X" else mark_named("to_move", to_move)
        return board_of("." * game.n_cells, mark, game)

    @classmethod
    def parse(
        cls,
        board: "BoardLike",
        *,
        game: GameLike | None = None,
        to_move: str | None = None,
        marks: Marks | None = None,
    ) -> "Board":
        """Read a board from text or lists, and check that a game can reach it."""
        game = common_game(board, given_game(game))
        if isinstance(board, Board):
            if to_move is None:
                return board
            board = str(board)
        text = board_text(board, game.rows, game.cols, legend(marks))
        shown = turn_shown(text, game)
        turn = (shown or "X") if to_move is None else mark_named("to_move", to_move)
        if shown not in (None, turn):
            raise ValueError(f"On {text} it can only be {shown}'s turn. Leave out to_move=.")
        return board_of(text, turn, game)

    def __hash__(self) -> int:
        return hash(self._text)

    def __reduce__(self) -> tuple[Any, ...]:
        return board_of, (self._text, self.to_move, self.game)

    def __str__(self) -> str:
        return self._text

    def __repr__(self) -> str:
        return f"<Board {self}, {_status(self)}>"

    def _repr_html_(self) -> str:
        return board_image(self._text, self.game.cols)

    def grid(self, x: Any = "X", o: Any = "O", empty: Any = None) -> list[list[Any]]:
        """New nested lists, in the marks that a bot expects."""
        cells = [{"X": x, "O": o, ".": empty}[mark] for mark in self._text]
        return [cells[i : i + self.game.cols] for i in range(0, len(cells), self.game.cols)]

    def play(self, cell: int | tuple[int, int]) -> "Board":
        """The board after a move, given as a cell or as (row, col)."""
        if type(cell) is int and cell in self._links:  # True and 1.0 must not pass for 1.
            return self._links[cell]
        at = legal_cell(self, cell)
        text = self._text[:at] + self.to_move + self._text[at + 1 :]
        return self._link(at, board_of(text, other(self.to_move), self.game))

    def orientations(self) -> list["Board"]:
        """This board under each of the game's symmetries, repeats included."""
        return [board_of(text, self.to_move, self.game) for text in self._turned()]

    def canonical(self) -> "Board":
        """The one board that stands for this one's symmetry class."""
        try:
            return self._links[None]
        except KeyError:
            # The orientation that comes first in `solve(game).unfinished()`.
            digits = str.maketrans("." + self.to_move + other(self.to_move), "012")
            first = min(self._turned(), key=lambda text: text[::-1].translate(digits))
            return self._link(None, board_of(first, self.to_move, self.game))

    def _link(self, cell: int | None, board: "Board") -> "Board":
        # Only boards in `_shared` remember their moves, so that clearing it frees all the memory.
        if _shared.get((self._text, self.to_move, self.game)) is self:
            self._links[cell] = board
        return board

    def _turned(self) -> list[str]:
        return ["".join([self._text[c] for c in cells]) for cells in symmetries_of(self.game)]


def board_of(text: str, to_move: str, game: Game) -> Board:
    """The shared board with this text, which must be legal."""
    key = text, to_move, game
    if board := _shared.get(key):
        return board
    if len(_shared) >= _MOST_SHARED:
        for board in list(_shared.values()):
            board._links.clear()  # noqa: SLF001
        _shared.clear()
    return _shared.setdefault(key, Board(*key))


BoardLike: TypeAlias = Board | str | Sequence[Any]


def require_unfinished(board: Board) -> None:
    """Refuse a board on which no move can be made."""
    if board.is_over:
        raise ValueError(f"The game is over on {board} ({_status(board)}): no move can follow.")


def cell_named(move: Any, game: Game) -> int:
    """The cell that a number or a (row, col) pair stands for."""
    return cell_at(move, game.cols, range(game.n_cells))


def legal_cell(board: Board, move: Any) -> int:
    """The cell that a move names, if it may be played."""
    require_unfinished(board)
    if type(move) is int and move in board.legal_cells:
        return move
    cell = cell_named(move, board.game)
    if cell not in board.legal_cells:
        fault = "has nothing under it" if cell in board.empty_cells else "is taken"
        raise ValueError(f"Cell {cell} {fault} on {board}. Choose from {board.legal_cells}.")
    return cell


def turn_shown(text: str, game: Game) -> str | None:
    """Whose turn it must be, or None if that depends on who began. Refuses impossible boards."""
    lead = text.count("X") - text.count("O")
    if abs(lead) > 1:
        raise ValueError(
            f"{text} has {text.count('X')} X and {text.count('O')} O, but players take turns. "
            "Check for a missing or extra mark."
        )
    turn = {1: "O", -1: "X"}.get(lead)
    for mark in "XO":
        if lines := _full_lines(text, mark, game):
            if turn == mark or not set.intersection(*map(set, lines)):
                raise PlayedOnError(
                    f"On {text} play went on after a line was made. Remove the later marks."
                )
            turn = other(mark)
    return _turn_with_gravity(text, turn, game) if game.gravity else turn


def _turn_with_gravity(text: str, turn: str | None, game: Game) -> str | None:
    """Marks must be played from the bottom up, which rules out more boards, and more turns."""
    for cell, mark in enumerate(text[: -game.cols]):
        if mark != "." and text[cell + game.cols] == ".":
            raise ValueError(f"On {text} the mark in cell {cell} has nothing under it.")
    possible = [mark for mark in turn or "XO" if _can_take_back(text, other(mark), game)]
    if not possible:
        raise ValueError(f"No order of moves stacks up {text}. Check the marks in each column.")
    return possible[0] if len(possible) == 1 else None


@lru_cache(_MOST_SHARED)
def _can_take_back(text: str, last: str, game: Game) -> bool:
    """Whether the moves can be undone in turn, top marks first, through boards with no line."""
    for cell, mark in enumerate(text):
        if mark == last and (cell < game.cols or text[cell - game.cols] == "."):
            before = text[:cell] + "." + text[cell + 1 :]
            if not _full_lines(before, last, game) and _can_take_back(before, other(last), game):
                return True
    return not text.strip(".")


def sketch(board: Board, numbers: Sequence[int] = ()) -> str:
    """The board for a terminal, each cell that may be played showing its number."""
    numbers = numbers or range(board.game.n_cells)
    width, cols = len(str(max(numbers))), board.game.cols
    shown = [numbers[c] if c in board.legal_cells else mark for c, mark in enumerate(str(board))]
    cells = [f" {one:>{width}} " for one in shown]
    rule = "\n" + "+".join(["-" * (width + 2)] * cols) + "\n"
    return rule.join("|".join(cells[i : i + cols]) for i in range(0, len(cells), cols))


def _status(board: Board) -> str:
    if board.winner:
        return f"won by {board.winner}"
    return "drawn" if board.is_over else f"{board.to_move} to move"


def _full_lines(text: str, mark: str, game: Game) -> list[tuple[int, ...]]:
    if text.count(mark) < game.k:
        return []
    held = {cell for cell, found in enumerate(text) if found == mark}
    return [line for line in game.lines if held.issuperset(line)]
