"""The referee: it asks for moves, refuses illegal ones and keeps the record."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

import numpy as np

from ttt.core.board import Board, legal_cell, sketch
from ttt.core.enumeration import fits_a_table
from ttt.core.game import STANDARD, Game, GameLike, coordinates
from ttt.core.solver import grade, solve
from ttt.players.base import Player


@dataclass(frozen=True)
class Record:
    """The moves of one game, X first. Get one from `play` or `replay`."""

    cells: tuple[int, ...]
    winner: str | None
    game: Game

    @property
    def boards(self) -> list[Board]:
        """The empty board, then the board after each move."""
        return list(accumulate(self.cells, Board.play, initial=Board.empty(game=self.game)))

    @property
    def fatal_move(self) -> int | None:
        """The index in `cells` of the loser's last blunder. None if it was lost from the start."""
        if self.winner is None or solve(self.game).value == {"X": 1, "O": -1}[self.winner]:
            return None
        moves = enumerate(zip(self.boards, self.cells, strict=False))
        blunders = [i for i, (board, cell) in moves if grade(board, cell) == "blunder"]
        by_loser = [i for i in blunders if self.winner == "OX"[i % 2]]
        return by_loser[-1] if by_loser else None


class Human:
    """A person at the keyboard, to be given to `play` in place of a player."""

    def choose(self, board: Board) -> int:
        """Show the board and ask until the answer is a legal move."""
        print(f"\n{sketch(board)}\n")
        names = coordinates(board.game) | {str(cell): cell for cell in range(board.game.n_cells)}
        while True:
            typed = input(f"Your move as {board.to_move}: ").strip().lower()
            if names.get(typed) in board.legal_cells:
                return names[typed]
            print(f"Type one of these cells: {' '.join(map(str, board.legal_cells))}")


def replay(cells: Iterable[int], *, game: GameLike = STANDARD) -> Record:
    """Check a list of moves against the rules, and give its record."""
    board, played = Board.empty(game=game), []
    for move in cells:
        try:
            played.append(legal_cell(board, move))
        except ValueError as error:
            raise ValueError(f"Move {len(played) + 1} is illegal. {error}") from None
        board = board.play(move)
    return Record(tuple(played), board.winner, board.game)


def play(x: Player | Human, o: Player | Human, seed: int | None, game: Game) -> Record:
    """Referee one game."""

    def seated(mover: Player | Human) -> AbstractContextManager[Callable[[Board], int]]:
        return (
            nullcontext(mover.choose) if isinstance(mover, Human) else mover.for_one_game(rng, seed)
        )

    rng = np.random.default_rng(seed)
    board, cells = Board.empty(game=game), list[int]()
    with seated(x) as first, seated(o) as second:
        while not board.is_over:
            cells.append((first, second)[len(cells) % 2](board))
            board = board.play(cells[-1])
    return Record(tuple(cells), board.winner, game)


def every_game(subject: Player, side: str) -> Iterator[Record]:
    """Every sequence of replies, against every move that the player has."""
    if subject.policy.runs_code and fits_a_table(subject.game):
        subject = subject.frozen(side=side, everywhere=False)
    moves = cache(subject.moves)

    def continuations(board: Board, cells: tuple[int, ...]) -> Iterator[Record]:
        if board.is_over:
            yield Record(cells, board.winner, board.game)
            return
        for cell in moves(board) if board.to_move == side else board.legal_cells:
            yield from continuations(board.play(cell), (*cells, cell))

    return continuations(Board.empty(game=subject.game), ())
