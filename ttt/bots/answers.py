"""What the kept copies of a bot have answered, during one question."""

from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import Any

from ttt._progress import progress
from ttt.bots.copies import Source
from ttt.bots.threads import CORES, together
from ttt.core.board import Board
from ttt.core.game import Array
from ttt.players.evidence import Evidence
from ttt.players.functions import PATIENCE, SAMPLES, Bot, NoMoveError


class Answers:
    """Each board is asked about once, on as many cores as the bot turns out to need."""

    def __init__(self, bot: Bot, source: Source) -> None:
        self.bot, self.source = bot, source
        self.known: dict[Board, tuple[Array, Evidence] | NoMoveError] = {}
        self._slowest = 0.0
        self._seconds, self._question = 0.0, object()

    @property
    def hurried(self) -> bool:
        """Whether some position had time for two answers only. The rest then get less, too."""
        return self._slowest > PATIENCE / 2

    def learn(self, boards: list[Board], meanwhile: Callable[[], None] | None = None) -> None:
        """Ask about the boards that are new. After a failure the rest are left for later."""
        new = [board for board in dict.fromkeys(boards) if board not in self.known]
        tasks: list[Callable[[], object]] = [partial(self._learn, board) for board in new]
        if not (slow := self._seconds > 0.5) and meanwhile:  # One copy, so that a seed repeats.
            tasks = [lambda: all(map(self._learn, new))]
        if meanwhile:
            list(together([meanwhile, *tasks]))
        elif tasks:
            with closing(together(tasks, CORES if slow else 1)) as outcomes:
                all(progress(outcomes, f"Asking {self.bot.name}", len(new)))

    def __getitem__(self, board: Board) -> tuple[Array, Evidence] | NoMoveError:
        self._learn(board)
        return self.known[board]

    def offers(self, board: Board, cell: int) -> bool:
        """Whether it plays this cell when it is asked some more."""
        try:
            with self.source.copy(self._question) as copy:
                replies = copy.replies(board, SAMPLES, PATIENCE)
        except NoMoveError:
            return False
        return any(cell in reply if isinstance(reply, dict) else cell == reply for reply in replies)

    def admit(self, board: Board, cell: int) -> None:
        """Count one more answer, which a fresh copy gave by chance."""
        known = self.known[board]
        assert isinstance(known, tuple)
        chances, found = known
        asked = max(found.asked, default=1)
        chances = chances * asked
        chances[cell] += 1
        self.known[board] = chances / (asked + 1), Evidence({asked + 1}, True, found.notes)

    def _learn(self, board: Board) -> bool:
        if board not in self.known:
            self._ask(board)
        return isinstance(self.known[board], tuple)

    def _ask(self, board: Board) -> None:
        bot, patience = self.bot, min(self._slowest / 100, PATIENCE) if self.hurried else PATIENCE
        times, waiting = 1 if bot.deterministic else bot.samples or SAMPLES, list[Any]()
        with self.source.copy(self._question) as copy:
            start, asked = copy.seconds, 0

            def reply(board: Board) -> Any:
                nonlocal asked
                if not waiting:
                    waiting.extend(copy.replies(board, max(times - asked, 1), patience)[::-1])
                asked += 1
                return waiting.pop()

            def late() -> bool:
                return not waiting and copy.seconds - start > patience

            try:
                self.known[board] = known = bot.sample(reply, board, lambda: copy.dice, late)
                known[1].notes |= copy.notes
            except NoMoveError as fault:
                self.known[board] = fault.with_traceback(None)
            self._seconds += copy.seconds - start
            self._slowest = max(self._slowest, (copy.seconds - start) / max(asked, 1))
