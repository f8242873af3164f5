"""Asking someone else's code for moves, and finding out how far to trust the answers."""

import random
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ttt.adapters.asking import Answer, Dice, enough_from, read_answer, sample
from ttt.adapters.evidence import Evidence, evidence_for, memory_of, question, report
from ttt.core.board import Board, legal_cell, sketch
from ttt.core.game import Array, Game
from ttt.core.positions import Positions
from ttt.support.arguments import whole_number, yes_or_no
from ttt.support.paths import PACKAGE
from ttt.support.progress import progress

Function: TypeAlias = Callable[[Board], Any]

_NOT_THEIRS = (str(PACKAGE), sys.prefix, sys.base_prefix)


class NoMoveError(ValueError):
    """A player failed to give a legal move."""

    def __init__(self, name: str, board: Board, fault: str, remedy: str) -> None:
        super().__init__(name, board, fault, remedy)

    def __str__(self) -> str:
        name, board, fault, remedy = self.args
        where = f"on {board}, with {board.to_move} to move"
        return f"{name} {fault} {where}:\n\n{sketch(board)}\n\n{remedy}".strip()


@dataclass(frozen=True, eq=False)
class Bot:
    """A function of one board, made into a function of positions."""

    function: Function
    name: str
    samples: int | None
    deterministic: bool

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise ValueError(f"A bot is a function of a board; got {self.function!r:.60}.")
        if self.samples is not None:
            whole_number("samples", self.samples, 1)
        yes_or_no("deterministic", self.deterministic)

    def __call__(self, positions: Positions) -> Array:
        chances, known, dice = np.zeros(positions.empty.shape), memory_of(self), global_dice()
        enough = partial(enough_from, self.deterministic)
        for row, board in enumerate(progress(positions, f"Asking {self.name}", len(positions))):
            if board not in known:
                with question() as inner:  # Kept with the answer: it may ask another player.
                    ask = partial(answer, self.function, self.name, board)
                    known[board] = self.pooled(board, *sample(ask, enough, dice, self.samples))
                known[board][1].add(inner)
            chances[row], found = known[board]
            report(found)
        return chances

    def for_one_game(self, seed: int | None = None) -> AbstractContextManager[Function]:
        """What to call, once for each move of a game. Only a bot in a file can be made afresh."""
        return nullcontext(self.function)

    @property
    def claim(self) -> str:
        """What must be true of it, if like answers are to be believed."""
        what = "uses no chance" if self.deterministic else "states all its chances in its weights"
        return f"{self.name} {what}"

    def pooled(
        self, board: Board, tally: Mapping[Answer, int], believed: bool
    ) -> tuple[Array, Evidence]:
        """The mean of its answers on a board, and what that rests on."""
        found = evidence_for(tally, believed, self.claim)
        found.varied = len(set(map(shares, tally))) > 1  # 4 is the same answer as {4: 1}.
        return mean_of(tally, board.game), found

    def trials(self) -> Mapping[str, Any]:
        """By seat, its whole games on fresh copies. A function cannot be made afresh."""
        return {}

    def safe_if_swapped(self, seat: str) -> str:
        """The opposite of its marks, if it is shown any, and no loss turns up with those."""
        return ""


def answer(function: Function, name: str, board: Board) -> Answer:
    """One call, checked."""
    try:
        reply = function(board)
    except NoMoveError:
        raise
    except (Exception, SystemExit) as error:
        misfit = isinstance(error, TypeError | AttributeError)
        remedy = "It is called with a ttt.Board; board.grid() gives nested lists." * misfit
        raise NoMoveError(name, board, f"raised {error!r}{_place(error)}", remedy) from error
    try:
        return read_answer(reply, partial(legal_cell, board))
    except (ValueError, TypeError, OverflowError) as error:
        raise NoMoveError(name, board, f"returned {reply!r:.60}", str(error)) from None


def shares(given: Answer) -> tuple[tuple[int, float], ...]:
    """The cells that an answer offers, each with its chance."""
    return ((given, 1.0),) if isinstance(given, int) else given


def offered(given: Answer) -> tuple[int, ...]:
    """Those cells alone, in order."""
    return tuple(cell for cell, _ in shares(given))


def mean_of(tally: Mapping[Answer, int], game: Game) -> Array:
    """Answers that came so many times each, as a chance for every cell."""
    chances, calls = [0.0] * game.n_cells, sum(tally.values())
    for given, count in tally.items():
        for cell, share in shares(given):
            chances[cell] += share * (count / calls)
    return np.array(chances)


def global_dice() -> Dice:
    """The generators that anything in this process might draw from."""
    return Dice(lambda: [random, np.random])


def own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """The lines of the reader's own code that an error passed through, outermost first."""
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if not frame.filename.startswith(_NOT_THEIRS)]


def _place(error: BaseException) -> str:
    return "".join(f" ({f.name}, line {f.lineno})" for f in own_frames(error)[-1:])
