"""Whole games in one seat: the bot as someone who plays it would meet it."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple, TypeAlias

from ttt.asking.repeats import Answer
from ttt.core.board import Board
from ttt.core.game import SEATS, Array
from ttt.loaders.bots.copies import Copies, Copy
from ttt.players.evidence import Evidence, gather_evidence
from ttt.players.functions import NoMoveError, answer, mean_of, offered, shares

Line: TypeAlias = tuple[int, ...]


class Effort(NamedTuple):
    """Work ends after so many games or so many seconds, whichever comes first."""

    games: int
    seconds: float


@dataclass(eq=False)
class Turn:
    """A point in a game, with all that has happened there."""

    board: Board
    line: Line = ()
    visits: int = 0
    answers: Counter[Answer] = field(default_factory=Counter)
    """The bot's answers. Empty on the opponent's turn."""
    after: dict[int, "Turn"] = field(default_factory=dict)
    """A turn for each of the opponent's moves, or for each that the bot has offered."""
    draws: set[frozenset[int]] = field(default_factory=set)
    """How it left the generators that it drew from. Always alike, if it seeds them each time."""
    done: bool = False
    """Whether every game from here has been played."""

    @property
    def chances(self) -> Array:
        return mean_of(self.answers, self.board.game)


Steering: TypeAlias = Callable[[Turn, Sequence[int]], Sequence[int]]
"""Narrows the cells that are open at a turn to those that a game may follow. With none it stops."""


class Games:
    """The tree of the games played so far. Where it has a choice, a game goes where fewest have."""

    def __init__(self, copies: Copies, seat: str, process: int = 0) -> None:
        self.copies, self.seat, self.process = copies, seat, process
        self.start = Turn(Board.empty(game=copies.source.game))
        self.turns: list[Turn] = []
        """Those at which the bot has answered."""
        self.lost: set[Line] = set()
        self.winners: set[str | None] = set()
        self.faults: dict[Board, NoMoveError] = {}
        self.count, self.seconds = 0, 0.0
        self.stated = True
        """Whether it has always returned weights."""
        self.drew = False
        """Whether it has been seen to draw from a random generator, seeded or not."""
        self.varied = False
        """Whether the same moves have ever led to different answers."""
        self.evidence = Evidence()
        self._begun = count()

    def new_seed(self) -> int:
        return hash((self.copies.seed, SEATS.index(self.seat), self.process, next(self._begun)))

    def play(self) -> None:
        """Play a new game on a fresh copy."""
        with self.copies.fresh(self.new_seed(), self.process) as copy:
            self.play_on(copy, lambda _, cells: cells)
            self.seconds += copy.seconds

    def follows(self, line: Line, seed: int | None) -> bool:
        """Play this line on a fresh copy, for as long as the bot keeps to it. Says if it did."""

        def steer(turn: Turn, cells: Sequence[int]) -> list[int]:
            return [cell for cell in cells if (*turn.line, cell) == line[: len(turn.line) + 1]]

        with self.copies.fresh(seed, self.process) as copy:
            return self.play_on(copy, steer, len(line)).line == line

    def play_on(self, copy: Copy, steer: Steering, most_moves: int | None = None) -> Turn:
        """Take a copy through one game. Gives the turn at which that ended."""
        path = [turn := self.start]
        with gather_evidence() as found:
            while not turn.board.is_over and len(turn.line) != most_moves:
                own = turn.board.to_move == self.seat
                cells = self._ask(copy, turn) if own else turn.board.legal_cells
                for cell in cells:
                    if cell not in turn.after:
                        turn.after[cell] = Turn(turn.board.play(cell), (*turn.line, cell))
                if not (onward := [turn.after[cell] for cell in steer(turn, cells)]):
                    break
                turn = min(onward, key=lambda later: (later.done, later.visits))
                turn.visits += 1
                path.append(turn)
        self.evidence.add(found)
        if turn.board.is_over:
            self.count += 1
            self.winners.add(turn.board.winner)
        if turn.board.winner not in (None, self.seat):
            self.lost.add(turn.line)
        for past in reversed(path):
            later = [next_turn.done for next_turn in list(past.after.values())]
            past.done = past.board.is_over or (bool(later) and all(later))
        return turn

    def _ask(self, copy: Copy, turn: Turn) -> tuple[int, ...]:
        """The cells that it offers: none, if it fails."""
        try:
            given = answer(copy, copy.source.name, turn.board)
        except NoMoveError as fault:
            self.faults[turn.board] = fault.with_traceback(None)
            return ()
        if not turn.answers:
            self.turns.append(turn)
        turn.answers[shares(given)] += 1
        self.varied |= len(turn.answers) > 1
        self.stated &= not isinstance(given, int)
        if copy.draws:
            turn.draws.add(copy.draws)
            self.drew = True
        return offered(given)

    def play_up_to(self, effort: Effort, wanted: Callable[[], bool] = lambda: True) -> None:
        """Play until that much has been spent in all, none is left, or the bot fails."""
        while self.count < effort.games and self.seconds < effort.seconds:
            if self.start.done or self.faults or not wanted():
                break
            self.play()

    def repeats(self, line: Line, effort: Effort) -> bool:
        """Whether some fresh copy plays this line. One try is made however long it takes."""
        deadline = time.monotonic() + effort.seconds
        for _ in range(effort.games):
            if self.follows(line, self.new_seed()):
                return True
            if self.faults or time.monotonic() > deadline:
                break
        return False

    def worst_loss(self, turn: Turn | None = None) -> float:
        """The highest chance of beating it, in the games that have been played."""
        turn = turn or self.start
        if turn.board.is_over:
            return float(turn.board.winner not in (None, self.seat))
        losses = {cell: self.worst_loss(later) for cell, later in turn.after.items()}
        if turn.answers:
            return float(turn.chances[list(losses)] @ list(losses.values()))
        return max(losses.values(), default=0.0)
