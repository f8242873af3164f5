"""The two kinds of bot that a child process can hold: a Python file, and a command."""

import ast
import os
import random
import re
import subprocess
import sys
import threading
from collections import deque
from contextlib import suppress
from importlib import import_module, invalidate_caches
from importlib.machinery import SourceFileLoader
from types import BuiltinMethodType, CodeType, MethodType, ModuleType
from typing import Any

from . import sources
from .convention import Convention

_CELL = re.compile(r"[(\[]?\s*(-?\d+)(?:[\s,]+(-?\d+))?\s*[)\]]?|([a-z])(\d+)")


class BotError(Exception):
    """What the bot did wrong, and what to do about it."""


class Script:
    """A Python file. A fresh copy is the file and its own modules, run again."""

    def __init__(self, settings: dict[str, Any], convention: Convention) -> None:
        self.file, self.function, self.convention = (
            settings["file"],
            settings["function"],
            convention,
        )
        self.call = _compile_call(settings["call"]) if settings["call"] else None
        self.notes: set[str] = set()
        self.stops: dict[str, list[int]] = {}
        self.names: dict[str, Any] = {}
        self._own: list[str] = []
        self._generators: list[Any] = []
        if convention.shape is None:
            sys.path.append(settings["package"])
            self._board_of = import_module("ttt.core.board").board_of
            self._game = import_module("ttt").Game(*settings["game"])
        sources.search_beside(self.file, settings["path"])
        usual = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            own = sources.is_own(loader.path)
            return self._code(name, loader.path) if own else usual(loader, name)

        SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]

    def load(self, seed: int, stops: dict[str, list[int]]) -> None:
        for name in self._own:
            sys.modules.pop(name, None)
        self.names.clear()  # Closes the files and databases that the last copy had open.
        invalidate_caches()
        self.notes, self.stops, self._own, self._generators = set(), stops, [], []
        sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: SIM115
        module = sys.modules["_bot"] = ModuleType("_bot")
        module.__file__, sys.argv, self.names = self.file, [self.file], vars(module)
        self._seed(seed)
        exec(self._code("_bot", self.file), self.names)
        # Left as the file seeded them, all copies would roll alike, and pass for using no chance.
        self._generators = self._find_generators()
        self._seed(seed + 1)
        if not self.call and not callable(self.names.get(self.function)):
            fault = f"has no function {self.function!r}" if self.function else "needs a function"
            how = f"{os.path.basename(self.file)}:NAME"
            raise BotError(fault, f"{self._functions()} Give {how}, or --call.")

    def move(self, text: str, turn: str) -> Any:
        names, convention = self.names, self.convention
        board = (
            convention.lay_out(text) if convention.shape else self._board_of(text, turn, self._game)
        )
        if self.call:
            me, opponent = convention.mark(turn), convention.mark("O" if turn == "X" else "X")
            for name, value in ("board", board), ("me", me), ("opponent", opponent):
                # The file may have a function of its own by that name.
                if not callable(names.get(name)) or any(name in c.co_names for c in self.call):
                    names[name] = value
            reply = self._run(*self.call)
            board = board if callable(names["board"]) else names["board"]
        else:
            reply = names[self.function](board)
        return _read(convention, reply, text, board)

    def dice(self) -> list[int]:
        """For each random generator, a number that changes when it is drawn from."""
        return [hash(_state(generator)) for generator in self._all_generators()]

    def _run(self, statements: CodeType, last: CodeType) -> Any:
        try:
            exec(statements, self.names)
            return eval(last, self.names)
        except NameError as error:
            if error.name in statements.co_names + last.co_names:
                raise BotError(f"has no {error.name!r} to call", self._functions()) from None
            raise

    def _functions(self) -> str:
        own = [name for name, f in self.names.items() if getattr(f, "__module__", 0) == "_bot"]
        return f"It has: {', '.join(own) or 'none'}."

    def _code(self, name: str, file: str) -> CodeType:
        code, note = sources.compiled(file, self.stops)
        self._own.append(name)
        self.notes |= {note} if note else set()
        return code

    def _all_generators(self) -> list[Any]:
        numpy = getattr(sys.modules.get("numpy"), "random", None)
        return [random, *([numpy] if numpy else []), *self._generators]

    def _find_generators(self) -> list[Any]:
        """Those that its modules hold, or the objects and classes that they hold."""
        kinds = [random.Random]
        if numpy := sys.modules.get("numpy.random"):
            kinds += [numpy.Generator, numpy.RandomState]
        held = [
            v for name in self._own if name in sys.modules for v in vars(sys.modules[name]).values()
        ]
        mine = [v for v in held if (v if isinstance(v, type) else type(v)).__module__ in self._own]
        held += [value for owner in mine for value in getattr(owner, "__dict__", {}).values()]
        held += [value.__self__ for value in held if type(value) in (MethodType, BuiltinMethodType)]
        return list({id(value): value for value in held if type(value) in kinds}.values())

    def _seed(self, seed: int) -> None:
        for index, generator in enumerate(self._all_generators()):
            own = (seed + 7919 * index) % 2**32
            if hasattr(generator, "seed"):
                generator.seed(own)
            else:
                generator.bit_generator.state = type(generator.bit_generator)(own).state


class Command:
    """A program in any language. It is sent "XO..X.... O", and answers with a cell."""

    def __init__(self, settings: dict[str, Any], convention: Convention) -> None:
        self.command, self.convention = settings["command"], convention
        self.notes: set[str] = set()
        self._process: Any = None

    def load(self, seed: int = 0, stops: object = None) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                self.command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, errors="replace"
            )
        except OSError as error:
            raise BotError("could not be started", f"{error}.") from None
        self._answered, self._errors = False, deque[str](maxlen=12)
        self._drain = threading.Thread(
            target=self._errors.extend, args=[self._process.stderr], daemon=True
        )
        self._drain.start()

    def move(self, text: str, turn: str) -> Any:
        with suppress(OSError):  # It has stopped, as we are about to find.
            line = f"{self.convention.lay_out(text)} {self.convention.mark(turn)}"
            print(line, file=self._process.stdin, flush=True)
        line = ""
        for line in self._process.stdout:
            if found := _CELL.fullmatch(line.strip().lower()):
                self._answered = True
                return _read(self.convention, self._reply(*found.groups()), text, None)
        if not (code := self._process.wait()) and self._answered:  # It is run once for each move.
            self.load()
            return self.move(text, turn)
        self._drain.join(1)
        said = "\n".join(last.rstrip()[:200] for last in [line, *self._errors] if last.strip())
        remedy = f"Its last words:\n{said}" if said else "It must answer with a cell on a line."
        raise BotError(f"stopped with exit code {code}", remedy)

    def dice(self) -> list[int]:
        return []

    def _reply(self, number: str, col: str, letter: str, rank: str) -> Any:
        if letter:
            first = self.convention.first_cell
            return self.convention.rows - int(rank) + first, ord(letter) - ord("a") + first
        return (int(number), int(col)) if col else int(number)


def _compile_call(call: str) -> tuple[CodeType, CodeType]:
    """Its statements, and its last expression."""
    tree, last = ast.parse(call), ast.parse("None", mode="eval")
    if isinstance(ending := tree.body[-1], ast.Expr):
        last.body = ending.value
        tree.body.pop()
    return compile(tree, "<call>", "exec"), compile(last, "<call>", "eval")


def _read(convention: Convention, reply: Any, text: str, board: Any) -> Any:
    try:
        if reply is None and convention.shape:
            return convention.written(board, text)
        return convention.read(reply, text)
    except (ValueError, TypeError, OverflowError) as error:
        raise BotError(f"returned {reply!r:.60}", str(error)) from None


def _state(generator: Any) -> object:
    if hasattr(generator, "getstate"):
        return generator.getstate()
    if not hasattr(generator, "get_state"):
        return repr(generator.bit_generator.state)
    _, key, *rest = generator.get_state()
    return key.tobytes(), *rest
