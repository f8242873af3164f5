"""The child process: it holds a copy of the bot, and answers each line of JSON with another."""

import faulthandler
import json
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from select import select
from types import FrameType
from typing import Any, NoReturn, TypeVar

from ...asking.random_state import Dice
from ...asking.repeats import Answer, enough_from, sample
from ...system.parents import when_parent_ends
from .convention import BotError, Convention
from .statements import Statement, place

MEMORY = 2 * 2**30
_SPARE = 0.02
"""Seconds added to the limit, so that one setting of the alarm serves many quick moves."""

T = TypeVar("T")
_encode = json.JSONEncoder(default=list).encode


class Child:
    """One bot, cut off from the keyboard and the screen."""

    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), "rb")
        self.replies = os.fdopen(os.dup(1), "wb")
        self.trail = os.fdopen(os.dup(2), "wb", buffering=0)
        for stream in 0, 1, 2:
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        faulthandler.enable(self.replies)  # After a crash, its stack is our last reply.
        settings = json.loads(self.requests.readline())
        self.private = settings["private"]
        when_parent_ends(settings["parent"], self._clean_up)
        self.limit, self.alarm = 0.0, 0.0
        self.script: Any = None
        self.bot: Any
        if settings["command"]:  # Importing both kinds would slow every start.
            from .command import Command

            self.bot = Command(settings["command"])
        else:
            from .script import Script

            _limit("RLIMIT_DATA", MEMORY)  # Not for a command: Java reserves more than it uses.
            self.bot = self.script = Script(settings, self._stop)
        self.dice = Dice(self.script.generators if self.script else list)

    def serve(self) -> None:
        """Load, move or sample, as each request says."""
        for line in self.requests:
            task, self.limit, arguments = json.loads(line)
            started = time.perf_counter()
            try:
                reply = getattr(self, task)(**arguments)
            except BaseException as error:
                reply = self._fault(error)
            self._send(reply | self.bot.remarks() | {"seconds": time.perf_counter() - started})
            # In a run of requests the alarm is left on. Only POSIX can wait for a pipe.
            if os.name != "posix" or not select([self.requests], [], [], _SPARE / 2)[0]:
                self._stop_alarm()
        self._clean_up()

    def load(self, seed: int, waits: list[str], convention: list[Any]) -> dict[str, Any]:
        shape, marks, *rest = convention
        load = partial(self.bot.load, seed, waits, Convention(shape, tuple(marks), *rest))
        drawn = self._in_time(load)
        self.dice.draws()
        return {"draws": drawn}

    def move(self, board: list[Any]) -> dict[str, Any]:
        rests_on: list[Any] = []
        move = self._asking(board, rests_on)()
        return {"move": move, "rests_on": rests_on, "draws": self.dice.draws()}

    def sample(
        self,
        boards: list[Any],
        seed: int,
        deterministic: bool,
        samples: int | None,
        patience: float,
    ) -> dict[str, Any]:
        """Ask about many boards at once, since a request takes longer than most bots' moves."""
        if self.script:
            self.script.generators.reseed(seed)
            self.dice.draws()
        enough, found = partial(enough_from, deterministic, samples), []
        for board in boards:
            started, rests_on = time.perf_counter(), list[Any]()
            ask = self._asking(board, rests_on)
            tally, rolled = sample(ask, enough, self.dice, samples, patience)
            found.append([list(tally.items()), rolled, time.perf_counter() - started, rests_on])
            self.trail.write(b".")  # If we hang or crash, this shows on which board.
        return {"found": found}

    def _asking(self, board: list[Any], rests_on: list[Any]) -> Callable[[], Answer]:
        """What asks about one board. If the bot uses a ttt player, `rests_on` gets its evidence."""
        ask = self.bot.asking(*board)

        def one_question() -> Answer:
            if not (evidence := sys.modules.get("ttt.players.evidence")):
                return self._in_time(ask)
            with evidence.gather_evidence() as found:
                answer = self._in_time(ask)
            if any(vars(found).values()) and vars(found) not in rests_on:
                rests_on.append(vars(found))
            return answer

        return one_question

    def _in_time(self, work: Callable[[], T]) -> T:
        """Do some work under faulthandler's alarm, which rings whatever the bot is stuck in.

        Setting it is slow, so it is left as it is while it has about the right time to run.
        """
        if not 0 <= self.alarm - (due := time.perf_counter() + self.limit) <= _SPARE:
            faulthandler.dump_traceback_later(self.limit + _SPARE, file=self.replies)
            self.alarm = due + _SPARE
        try:
            return work()
        finally:
            if self.alarm - time.perf_counter() < 2 * _SPARE:  # Or it might ring for the next.
                self._stop_alarm()

    def _stop_alarm(self) -> None:
        faulthandler.cancel_dump_traceback_later()
        self.alarm = 0.0

    def _fault(self, error: BaseException) -> dict[str, Any]:
        if isinstance(error, BotError):
            return {"fault": error.args[0], "remedy": error.args[1]}
        kind, words = type(error).__name__, str(error)
        where = self._place(reversed(list(traceback.walk_tb(error.__traceback__))))
        if isinstance(error, SyntaxError) and os.path.isfile(error.filename or ""):
            where, words = place(str(error.filename), error.lineno or 1), error.msg
        if isinstance(error, MemoryError):
            words = f"a bot may use {MEMORY // 2**30} GB"
        return {"fault": f"raised {kind}({words[:200]!r})", "raised": kind, "place": where}

    def _stop(self, cause: Statement | BotError) -> NoReturn:
        """The bot has begun to wait for a person: in a statement of its file, or in a move."""
        if isinstance(cause, Statement):
            reply = {"fault": "starts a game", "waits": cause.key}
        else:
            reply = self._fault(cause)
        self._send(reply | {"place": self._place(traceback.walk_stack(None)), "last": True})
        _leave()

    def _place(self, frames: Iterable[tuple[FrameType, int]]) -> str:
        """The first of these frames that is in the bot's own code."""
        for frame, line in frames:
            file = frame.f_code.co_filename
            if self.script and (file == self.script.file or self.script.is_own(file)):
                return place(file, line)
        return ""

    def _send(self, reply: dict[str, Any]) -> None:
        self.replies.write(_encode(reply).encode() + b"\n")
        self.replies.flush()

    def _clean_up(self) -> NoReturn:
        """Remove the private folder and leave, since the parent has gone."""
        try:
            import shutil

            shutil.rmtree(self.private, ignore_errors=True)
        finally:
            _leave()


def main() -> NoReturn:
    """Serve until the parent has gone."""
    _limit("RLIMIT_CORE", 0)
    if os.name == "nt":  # Importing ctypes elsewhere would slow every start.
        from .windows_job import end_descendants_on_exit

        end_descendants_on_exit()
    try:
        Child().serve()
    finally:
        _leave()


def _limit(name: str, amount: int) -> None:
    with suppress(ImportError, ValueError, OSError):  # Not every system can.
        import resource

        resource.setrlimit(getattr(resource, name), (amount, amount))


def _leave() -> NoReturn:
    """End this process, and whatever the bot has started."""
    try:
        if hasattr(os, "killpg"):  # We lead a group that holds them all. On Windows, a job does.
            os.killpg(os.getpid(), signal.SIGKILL)
    finally:
        os._exit(0)
