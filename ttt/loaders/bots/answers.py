"""What the kept copies of a bot have answered by position, during one question."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial

from ttt.asking.repeats import PATIENCE, Answer, Sample
from ttt.core.board import Board
from ttt.core.game import Array
from ttt.loaders.bots.copies import Copies, Reply
from ttt.loaders.bots.threads import CORES, together
from ttt.players.evidence import Evidence
from ttt.players.functions import Bot, NoMoveError, offered, shares
from ttt.system.progress import progress

_BATCHES = 16
"""Requests that the boards are split into. Fewer would be hard to share among cores."""
_WORTH_MORE_CORES = 0.5
"""Seconds of thinking after which it pays to load more copies."""
_HURRIED_SHARE = 0.01
"""Of its slowest answer's time, what a slow bot gets for repeating each of the others."""


@dataclass
class Known:
    """All the bot's answers on one board. It is `witnessed` once other processes were asked too."""

    tally: Counter[Answer]
    rolled: bool
    rests_on: Evidence
    witnessed: bool = False

    @property
    def steady(self) -> bool:
        return len(self.tally) == 1 and not self.rolled

    def has(self, given: Answer) -> bool:
        return shares(given) in map(shares, self.tally)

    def offers(self, cell: int) -> bool:
        return any(cell in offered(given) for given in self.tally)


class Answers:
    """Each board is asked about once, on as many cores as the bot turns out to need."""

    def __init__(self, bot: Bot, copies: Copies) -> None:
        self.bot, self.copies = bot, copies
        self.known: dict[Board, Known | NoMoveError] = {}
        self.dissent: set[int] = set()
        """The numbers of the other processes whose copy has answered differently."""
        self._slowest, self._seconds = 0.0, 0.0

    @property
    def hurried(self) -> bool:
        """Whether some position had time for two answers only. The rest then get less, too."""
        return self._slowest > PATIENCE / 2

    def __getitem__(self, board: Board) -> Known | NoMoveError:
        if board not in self.known:
            self._learn([board])
        return self.known[board]

    def chances(self, board: Board, known: Known) -> tuple[Array, Evidence]:
        """The mean of its answers on a board, and what that rests on."""
        rolled = known.rolled or self.copies.rolled_in_loading
        chances, found = self.bot.pooled(board, Sample(known.tally, rolled))
        found.add(known.rests_on)
        return chances, found

    def learn(self, boards: list[Board], meanwhile: Callable[[], None] | None = None) -> None:
        """Ask about the boards that are new. After a failure the rest are left for later."""
        new = [board for board in dict.fromkeys(boards) if board not in self.known]
        size = len(new) // _BATCHES + 1
        batches = [new[start : start + size] for start in range(0, len(new), size)]
        tasks: list[Callable[[], object]] = [partial(self._learn, batch) for batch in batches]
        slow = self._seconds > _WORTH_MORE_CORES
        if meanwhile:
            in_turn = [lambda: all(map(self._learn, batches))]
            list(together([meanwhile, *(tasks if slow else in_turn)]))
        elif tasks:
            with closing(together(tasks, CORES if slow else 1)) as outcomes:
                all(progress(outcomes, f"Asking {self.bot.name}", len(tasks)))

    def witness(self, boards: list[Board], witnesses: range) -> None:
        """Ask copies in other processes, with other hash seeds, wherever one answer has stood."""
        steady = {
            board: known
            for board in boards
            if isinstance(known := self.known.get(board), Known)
            if known.steady and not known.witnessed and self.bot.is_believed(known.tally)
        }

        def ask(process: int) -> tuple[int, list[Reply]]:
            return process, self._sample(list(steady), process, deterministic=True)

        tasks = [partial(ask, process) for process in witnesses if steady]
        for process, replies in sorted(together(tasks), key=lambda pair: pair[0]):
            for known, reply in zip(steady.values(), replies, strict=False):
                if not all(map(known.has, reply.answers.tally)):
                    self.dissent.add(process)
                known.tally.update(reply.answers.tally)
                known.rolled |= reply.answers.rolled
                known.witnessed = True

    def offers(self, board: Board, cell: int, attempt: int) -> bool:
        """Whether it plays this cell when it is asked some more."""
        with suppress(NoMoveError), self.copies.kept() as copy:
            [more] = copy.sample([board], self._seed(board) + attempt + 1, False, None, PATIENCE)
            return any(cell in offered(given) for given in more.answers.tally)
        return False

    def _learn(self, boards: list[Board]) -> bool:
        """Ask one copy about these boards. Says whether it answered them all."""
        replies = self._sample(boards, 0, self.bot.deterministic)
        for board, (answers, seconds, rests_on) in zip(boards, replies, strict=False):
            self.known[board] = Known(Counter(answers.tally), answers.rolled, rests_on)
            self._seconds += seconds
            self._slowest = max(self._slowest, seconds / sum(answers.tally.values()))
        return bool(replies)

    def _sample(self, boards: list[Board], process: int, deterministic: bool) -> list[Reply]:
        """A reply for each board; or none, and the fault is kept as the answer on its board."""
        patience = min(self._slowest * _HURRIED_SHARE, PATIENCE) if self.hurried else PATIENCE
        seed = self._seed(boards[0]) + process
        try:
            with self.copies.kept(process) as copy:
                return copy.sample(boards, seed, deterministic, self.bot.samples, patience)
        except NoMoveError as fault:
            self.known[fault.args[1]] = fault.with_traceback(None)
            return []

    def _seed(self, board: Board) -> int:
        """The seed for a board, so that its answers do not depend on which copy was free."""
        return hash((self.copies.seed, *str(board).encode()))
