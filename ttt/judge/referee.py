"""The referee: it asks for moves, refuses illegal ones and keeps the record."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from itertools import accumulate

import numpy as np

from ttt.adapters.functions import Bot, answer, mean_of
from ttt.core.board import Board, legal_cell, sketch
from ttt.core.game import (
    MAX_TABLE_CELLS,
    STANDARD,
    Array,
    Game,
    common_game,
    coordinates,
    mark_named,
)
from ttt.core.positions import Positions
from ttt.core.solver import grade
from ttt.players.base import Player
from ttt.roster import PlayerLike, player, players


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
        """The index in `cells` of the loser's last blunder, if there was one."""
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
            if names.get(typed) in board.empty_cells:
                return names[typed]
            print(f"Type one of the empty cells: {' '.join(map(str, board.empty_cells))}")


def replay(cells: Iterable[int], *, game: Game = STANDARD) -> Record:
    """Check a list of moves against the rules, and give its record."""
    board, played = Board.empty(game=game), []
    for move in cells:
        try:
            played.append(legal_cell(board, move))
        except ValueError as error:
            raise ValueError(f"Move {len(played) + 1} is illegal. {error}") from None
        board = board.play(move)
    return Record(tuple(played), board.winner, game)


def play(
    x: PlayerLike | Human, o: PlayerLike | Human, seed: int | None = 0, *, game: Game | None = None
) -> Record:
    """Referee one game. With `seed=None` it is a different game each time."""
    programs = players(*(seat for seat in (x, o) if not isinstance(seat, Human)), game=game)
    game = common_game(game, *programs)
    seated = [seat if isinstance(seat, Human) else programs.pop(0) for seat in (x, o)]
    rng = np.random.default_rng(seed)
    board, cells = Board.empty(game=game), list[int]()
    with _seat(seated[0], rng, seed) as first, _seat(seated[1], rng, seed) as second:
        while not board.is_over:
            cells.append((first, second)[len(cells) % 2](board))
            board = board.play(cells[-1])
    return Record(tuple(cells), board.winner, game)


def every_game(source: PlayerLike, side: str, *, game: Game | None = None) -> Iterator[Record]:
    """The exhaustive opponent: every sequence of replies, against every move the player has."""
    subject, side = player(source, game=game), mark_named("side", side)
    if isinstance(subject.policy, Bot) and subject.game.n_cells <= MAX_TABLE_CELLS:
        subject = subject.frozen(side=side, everywhere=False)
    moves = cache(subject.moves)

    def continuations(board: Board, cells: tuple[int, ...]) -> Iterator[Record]:
        if board.is_over:
            yield Record(cells, board.winner, board.game)
            return
        for cell in moves(board) if board.to_move == side else board.empty_cells:
            yield from continuations(board.play(cell), (*cells, cell))

    return continuations(Board.empty(game=subject.game), ())


@contextmanager
def _seat(
    mover: Player | Human, rng: np.random.Generator, seed: int | None
) -> Iterator[Callable[[Board], int]]:
    """What gives one side's moves. A bot may remember, so it sees one game and each board once."""
    if isinstance(mover, Human):
        yield mover.choose
    elif isinstance(bot := mover.policy, Bot):
        with bot.for_one_game(seed) as function:
            ask = partial(answer, function, mover.name)
            yield lambda board: _draw(mean_of({ask(board): 1}, board.game), rng)
    else:
        yield lambda board: _draw(mover.probabilities(Positions.of([board]))[0], rng)


def _draw(chances: Array, rng: np.random.Generator) -> int:
    return int(rng.choice(len(chances), p=chances))
