"""Asking someone else's code for moves, and finding out how far to trust the answers."""

import random
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from ttt.asking.random_state import Dice, generators_held_by
from ttt.asking.repeats import Answer, Sample, enough_from, read_answer, sample
from ttt.core.arguments import whole_number, yes_or_no
from ttt.core.board import Board, legal_cell, sketch
from ttt.core.game import Array, Game
from ttt.core.positions import Positions, Rule
from ttt.players.evidence import TRUST, Evidence, cache_for, evidence_for, gather_evidence, submit
from ttt.players.protocol import WorstCase
from ttt.system.origins import is_readers
from ttt.system.progress import progress

Function: TypeAlias = Callable[[Board], Any]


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
        if self.samples is not None:
            whole_number("samples", self.samples, 1)
        yes_or_no("deterministic", self.deterministic)

    def __call__(self, positions: Positions) -> Array:
        chances, known = np.zeros(positions.empty.shape), cache_for(self)
        dice = dice_of(self.function)
        enough = partial(enough_from, self.deterministic, self.samples)
        for row, board in enumerate(progress(positions, f"Asking {self.name}", len(positions))):
            if board not in known:
                with gather_evidence() as inner:  # Kept with the answer: it may ask another player.
                    ask = partial(answer, self.function, self.name, board)
                    known[board] = self.pooled(board, sample(ask, enough, dice, self.samples))
                known[board][1].add(inner)
            chances[row], found = known[board]
            submit(found)
        return chances

    def asked(self, samples: int | None, deterministic: bool) -> "Bot":
        """See `Code`."""
        samples = self.samples if samples is None else samples
        return replace(self, samples=samples, deterministic=deterministic)

    @contextmanager
    def for_one_game(self, seed: int | None = None) -> Iterator[Callable[[Board], Array]]:
        """See `Code`."""
        yield partial(ask_once, self.function, self.name)

    def examine(
        self, game: Game, seat: str, by_position: Callable[[], WorstCase]
    ) -> tuple[WorstCase, Evidence]:
        """See `Code`. A function cannot be restarted, but it can be taken through one game."""
        with gather_evidence() as found:
            worst = by_position()
            found.add(self._asked_again(Board.empty(game=game), seat, worst.lost_game))
        return worst, found

    def _asked_again(self, board: Board, seat: str, lost: tuple[int, ...] | None) -> Evidence:
        moves = iter(lost or ())
        while not board.is_over:
            options = board.legal_cells
            if board.to_move == seat:
                with gather_evidence() as before:
                    options = tuple(np.flatnonzero(self(Positions.of([board]))).tolist())
                again = offered(answer(self.function, self.name, board))
                if not before.varied and again != options:
                    note = (
                        f"Asked again, {self.name} answered otherwise on {board}: it uses chance, "
                        "or it remembers. Audit it as a file, and each game gets a fresh copy."
                    )
                    return Evidence({2}, True, {note}, remembers=True)
            board = board.play(next(moves, options[0]))
        if lost:
            note = f"A lost game assumes that {self.name} keeps no memory of other games."
        else:
            note = f"{TRUST}: its move depends on the board alone."
        return Evidence(notes={note})

    @property
    def claim(self) -> str:
        """What must be true of it, if like answers are to be believed."""
        what = "uses no chance" if self.deterministic else "states all its chances in its weights"
        return f"{self.name} {what}"

    def is_believed(self, answers: Iterable[Answer]) -> bool:
        """Whether such answers can make a proof. A bare cell might have been picked at random."""
        return self.deterministic or not any(isinstance(given, int) for given in answers)

    def pooled(self, board: Board, answers: Sample[Answer]) -> tuple[Array, Evidence]:
        """The mean of its answers on a board, and what that rests on."""
        found = evidence_for(answers, self.claim if self.is_believed(answers.tally) else None)
        found.varied = len(set(map(shares, answers.tally))) > 1  # 4 is the same answer as {4: 1}.
        return mean_of(answers.tally, board.game), found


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


def ask_once(function: Function, name: str, board: Board) -> Array:
    """One call, as a chance for every cell."""
    return mean_of({answer(function, name, board): 1}, board.game)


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


def dice_of(code: object) -> Dice:
    """The generators that code in this process might draw from: the global ones and its own."""
    generators = [random, np.random, *generators_held_by(code)]
    return Dice(lambda: generators)


def own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    """The lines of the reader's own code that an error passed through, outermost first."""
    frames = traceback.extract_tb(error.__traceback__)
    return [frame for frame in frames if is_readers(frame.filename)]


def _place(error: BaseException) -> str:
    return "".join(f" ({f.name}, line {f.lineno})" for f in own_frames(error)[-1:])


def checked(policy: Rule, names: list[str], times: int) -> Rule:
    """A policy with some of the reader's code in it. It is believed after so many like answers."""
    claim = f"the same position always gets the same answer from {' and '.join(names)}"

    def chances(at: Positions) -> Array:
        answers = sample(lambda: policy(at).tobytes(), lambda _: times, dice_of(policy))
        submit(evidence_for(answers, claim))
        tally = answers.tally
        calls = sum(tally.values())
        mean = sum(np.frombuffer(answer) * (count / calls) for answer, count in tally.items())
        return np.reshape(mean, at.empty.shape)

    return chances


def vouched(policy: Rule, name: str) -> Rule:
    """A policy that is said to use no chance. It is believed until it shows some."""

    def chances(at: Positions) -> Array:
        with gather_evidence() as found:
            answer = policy(at)
            if found.asked and not (found.varied or found.rolled or found.remembers):
                found.asked.clear()
                found.notes.add(f"{TRUST}: {name} uses no chance.")
        return answer

    return chances
