"""The child process: it holds a copy of the bot, and answers a line of JSON with another."""

import builtins
import faulthandler
import io
import json
import os
import signal
import socket
import sys
import threading
import time
import traceback
from contextlib import nullcontext, suppress
from typing import Any, NoReturn

from . import sources
from .convention import Convention
from .hosts import BotError, Command, Script

MEMORY = 2 * 2**30


class Child:
    """One bot, cut off from the keyboard and the screen."""

    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), "rb")
        self.replies = os.fdopen(os.dup(1), "wb")
        for stream in 0, 1:
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        faulthandler.enable(self.replies)  # After a crash, its stack is our last reply.
        self.settings = settings = json.loads(self.requests.readline())
        shape, marks, *rest = settings["convention"]
        host = Command if settings["command"] else Script
        self.bot: Command | Script = host(settings, Convention(shape, tuple(marks), *rest))
        self.loading = False
        builtins.input = self._wants_input
        sys.stdin = keyboard = io.StringIO()
        vars(keyboard).update(dict.fromkeys(["read", "readline", "readlines"], self._wants_input))
        listen = socket.socket.listen

        def listens(*arguments: Any) -> None:
            return self._wants_input() if self.loading else listen(*arguments)

        socket.socket.listen = listens  # type: ignore[method-assign]

    def serve(self) -> None:
        for line in self.requests:
            request = json.loads(line)
            self.loading = "seed" in request
            try:
                reply = self._load(**request) if self.loading else self._ask(**request)
                reply |= {"dice": self.bot.dice()}
            except BotError as error:
                reply = dict(zip(("fault", "remedy"), error.args, strict=True))
            except BaseException as error:
                reply = self._raised(error)
            faulthandler.cancel_dump_traceback_later()
            self._send(reply)

    def _load(self, seed: int, stops: dict[str, list[int]], limit: float) -> dict[str, Any]:
        faulthandler.dump_traceback_later(limit, file=self.replies)
        start = time.perf_counter()
        self.bot.load(seed, stops)
        return {"notes": list(self.bot.notes), "seconds": time.perf_counter() - start}

    def _ask(
        self, text: str, turn: str, times: int, patience: float, limit: float
    ) -> dict[str, Any]:
        """Several answers at once, since the trip takes longer than most bots do."""
        moves, rests_on, start, wound = [], [], time.perf_counter(), -1.0
        # A bot that is built on a ttt player passes on what that player's answers rest on.
        evidence = sys.modules.get("ttt.players.evidence")
        while True:
            if (seconds := time.perf_counter() - start) > wound + 0.01:
                faulthandler.dump_traceback_later(limit + 0.01, file=self.replies)
                wound = seconds
            with evidence.question() if evidence else nullcontext() as found:
                moves.append(self.bot.move(text, turn))
            if found and any(vars(found).values()):
                rests_on.append(vars(found))
            seconds = time.perf_counter() - start
            if len(moves) == times or seconds > patience or isinstance(moves[-1], list):
                return {"moves": moves, "seconds": seconds, "rests_on": rests_on}

    def _raised(self, error: BaseException) -> dict[str, Any]:
        frames = list(traceback.walk_tb(error.__traceback__))[::-1]
        kind, words = type(error).__name__, str(error)
        # What is left of a game may need something that was left out, or a screen.
        remnant = self.bot.notes and isinstance(error, NameError | LookupError | ArithmeticError)
        if self.loading and (remnant or kind == "TclError"):
            self._leave_out(frames)
        lines = _lines(frames)
        if isinstance(error, SyntaxError) and error.filename and error.lineno:
            lines, words = [(error.filename, error.lineno), *lines], error.msg
        if isinstance(error, MemoryError):
            words = f"a bot may use {MEMORY // 2**30} GB"
        fault = f"raised {kind}({words[:200]!r})"
        return {"fault": fault, "raised": kind, "place": self._place(lines)}

    def _wants_input(self, *_: object) -> NoReturn:
        """An exception would not do: an input loop often catches everything and asks again."""
        frames = list(traceback.walk_stack(sys._getframe()))  # noqa: SLF001
        if self.loading:
            self._leave_out(frames)
        fault = {"fault": "asked for input", "remedy": "A bot cannot ask for input."}
        self._send(fault | {"place": self._place(_lines(frames)), "last": True})
        _leave()

    def _leave_out(self, frames: list[tuple[Any, int]]) -> None:
        """Ask to be started again without the statement that is running."""
        for file, line in _lines([f for f in frames if f[0].f_code.co_name == "<module>"]):
            if place := self._place([(file, line)]):
                fault = {"fault": "starts a game", "place": place, "last": True}
                self._send(fault | {"stop": [sources.version(file), line]})
                _leave()

    def _place(self, lines: list[tuple[str, int]]) -> str:
        return sources.place(lines, self.settings["file"])

    def _send(self, reply: dict[str, Any]) -> None:
        self.replies.write(json.dumps(reply, default=list).encode() + b"\n")
        self.replies.flush()


def main() -> NoReturn:
    """Serve until the parent has gone."""
    with suppress(ImportError, ValueError, OSError):  # Not every system can.
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    threading.Thread(target=_follow, args=[os.getppid()], daemon=True).start()
    sys.dont_write_bytecode = True
    try:
        Child().serve()
    finally:
        _leave()


def _lines(frames: list[tuple[Any, int]]) -> list[tuple[str, int]]:
    return [(frame.f_code.co_filename, line) for frame, line in frames]


def _follow(parent: int) -> NoReturn:
    """Leave if the parent is killed while the bot is thinking."""
    while os.getppid() == parent:
        time.sleep(0.2)
    _leave()


def _leave() -> NoReturn:
    if hasattr(os, "killpg"):  # We lead a group, which holds whatever the bot has started.
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)
