"""Running a bot's own files as Python would, but for the part that waits for a person.

Everything before the first statement that waits runs as written. That statement is left out, and
after it the file only imports, defines and assigns. An input loop often catches every exception and
asks again, so a wait ends the process, and the next one is told which statement it was.
"""

import builtins
import io
import os
import socket
import sys
import threading
from collections.abc import Callable
from functools import wraps
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any, NoReturn

from .convention import BotError
from .statements import Statement, in_words, statements_of


class Loader:
    """Runs the bot's file, and each of its own modules when that is imported."""

    def __init__(
        self,
        is_own: Callable[[str], bool],
        stop: Callable[[Any], NoReturn],
        after_statement: Callable[[str, int], None],
    ) -> None:
        self._is_own, self._stop, self._after_statement = is_own, stop, after_statement
        self.after_import: dict[str, Callable[[Any], None]] = {
            "tkinter": self._watch_tkinter,
            "pygame": self._watch_pygame,
        }
        """What to do with a library as soon as it is imported."""
        self.modules: list[str] = []
        self.notes: dict[str, str] = {}
        """For each file that was not run whole, a sentence that says so."""
        self.makes_sets = False
        self.loading = False
        self._waits: list[str] = []
        self._running: list[Statement] = []
        self._opens_window: Statement | None = None
        self._left_any_out = False
        self._watch_imports()
        self._watch_keyboard()
        self._watch_ports()

    def reset(self, waits: list[str]) -> None:
        """Forget the bot's modules. `waits` are the statements that were found to wait."""
        for name in self.modules:
            sys.modules.pop(name, None)
            # A package with no __init__.py is never run, but holds on to its modules.
            while name := name.rpartition(".")[0]:
                if not getattr(sys.modules.get(name), "__file__", None):
                    sys.modules.pop(name, None)
        self.modules, self.notes, self._waits = [], {}, waits
        self._opens_window, self._left_any_out = None, False

    def run(self, file: str, module: ModuleType) -> None:
        """Run one of the bot's files in this module."""
        self.modules.append(module.__name__)
        has_waited, left_out = False, []
        for statement in statements_of(file):
            self.makes_sets |= statement.makes_sets
            waits = statement.key in self._waits
            skipped = waits or (has_waited and not statement.only_defines)
            if skipped or statement.needs_ipython or not self._completes(statement, module):
                left_out.append(statement.lines)
                self._left_any_out = True
            elif self.loading and not statement.is_function:
                self._after_statement(file, statement.lines[0])
            has_waited |= waits or statement is self._opens_window
        if left_out:
            self.notes[file] = _left_out(file, in_words(file, left_out), has_waited)

    def _completes(self, statement: Statement, module: ModuleType) -> bool:
        """Run a statement. It may fail if it could have needed one that was left out."""
        self._running.append(statement)
        try:
            exec(statement.code, vars(module))
        except (NameError, AttributeError, LookupError, ArithmeticError, RuntimeError):
            if not self._left_any_out:
                raise
            return False
        finally:
            self._running.pop()
        return True

    def _in_top_level_code(self) -> bool:
        in_main_thread = threading.current_thread() is threading.main_thread()
        return self.loading and in_main_thread and bool(self._running)

    def _wait(self, fault: str, remedy: str = "") -> NoReturn:
        self._stop(self._running[-1] if self._in_top_level_code() else BotError(fault, remedy))

    def _watch_imports(self) -> None:
        usual = SourceFileLoader.exec_module

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            if self._is_own(loader.path):
                self.run(loader.path, module)
            else:
                usual(loader, module)
            if module.__name__ in self.after_import:
                self.after_import[module.__name__](module)

        SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign, assignment]

    def _watch_keyboard(self) -> None:
        def read(*_: object) -> NoReturn:
            self._wait("asked for input", "A bot cannot ask for input.")

        builtins.input = read
        sys.stdin = io.StringIO()
        vars(sys.stdin).update(read=read, readline=read, readlines=read)

    def _watch_ports(self) -> None:
        usual = socket.socket.listen

        def listen(server: socket.socket, *backlog: int) -> None:
            # multiprocessing listens on local sockets. On Windows, so does asyncio's socketpair.
            is_pair = sys._getframe(1).f_code.co_name.endswith("socketpair")  # noqa: SLF001
            on_a_port = server.family in (socket.AF_INET, socket.AF_INET6) and not is_pair
            if on_a_port and self._in_top_level_code():
                self._wait("listened on a port")
            usual(server, *backlog)

        socket.socket.listen = listen  # type: ignore[method-assign, assignment]

    def _watch_tkinter(self, tkinter: Any) -> None:
        def open_window(*_: object, **__: object) -> NoReturn:
            self._wait("opened a window", "A bot cannot open a window to choose its move.")

        tkinter.Tk.__init__ = open_window

    def _watch_pygame(self, pygame: Any) -> None:
        """Its window is drawn nowhere, so it may open: a bot's moves may draw in it."""

        def opens_window() -> None:
            self._opens_window = self._running[-1] if self._running else None

        def reads_events() -> None:
            if self._in_top_level_code():
                self._wait("read the window's events")

        call_first(getattr(pygame, "display", None), "set_mode", opens_window)
        for name in "get", "poll", "wait":
            call_first(getattr(pygame, "event", None), name, reads_events)


def _left_out(file: str, lines: str, has_waited: bool) -> str:
    name = os.path.basename(file)
    if not has_waited:
        return f"{name} was loaded without {lines}, since % and ! commands are not run."
    return (
        f"{name} starts a game when loaded, so it was loaded without {lines}. If the bot needs "
        'any of that, put the game alone under `if __name__ == "__main__":`.'
    )


def call_first(module: object, name: str, watcher: Callable[[], None]) -> None:
    """Have a watcher called before each call of a module's function, if it has that function."""
    if not (usual := getattr(module, name, None)):
        return

    @wraps(usual)
    def watched(*arguments: Any, **keywords: Any) -> Any:
        watcher()
        return usual(*arguments, **keywords)

    setattr(module, name, watched)
