"""Where a bot is, and how it is asked."""

import ast
import os
import random
import shlex
import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from ttt.core.game import Game, written
from ttt.loaders.bots.convention import Convention
from ttt.loaders.bots.process import Process
from ttt.system.folders import Folder, Plan
from ttt.system.notebooks import translations
from ttt.system.origins import PACKAGE

TIMEOUT = 60


def _current_seed() -> int:
    """A seed that follows from the state of `random`, without drawing from it."""
    return hash(random.getstate()[1])


@dataclass(frozen=True, eq=False)
class Source:
    """A bot's file or command, with the processes that stand ready to run it."""

    name: str
    game: Game
    convention: Convention
    folder: Folder
    file: str | None = None
    """Its name in the folder where the bot works."""
    function: str = ""
    call: str | None = None
    command: Sequence[str] | None = None
    timeout: float = TIMEOUT
    first_hash_seed: int = field(default_factory=_current_seed)
    waits: list[str] = field(default_factory=list)
    """The statements that were found to wait for a person."""
    idle: dict[Any, list[Any]] = field(default_factory=lambda: defaultdict(list))
    launches: "count[int]" = field(default_factory=count)

    def __post_init__(self) -> None:
        if not isinstance(self.timeout, int | float) or not 0 < self.timeout < 1e6:
            raise ValueError(f"timeout is a number of seconds above 0; got {self.timeout!r}.")
        check_call(self.call)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it without its processes."""
        names = [one.name for one in fields(self) if one.name not in ("idle", "launches")]
        return Source, tuple(getattr(self, name) for name in names)

    @property
    def asked(self) -> str:
        """The convention, in a sentence."""
        if self.command:
            return f"Asked a line at a time ({self.convention})."
        return f"Asked with {self.call or self.function + '(board)'} ({self.convention})."

    @cached_property
    def shared(self) -> list[Path]:
        """In marking, the files that it sees and that may be a classmate's."""
        return self.folder.shared(self.command or [str(self.file)])

    def with_marks(self, *marks: Any) -> "Source":
        """The same bot, in the same processes, shown other marks."""
        return replace(self, convention=self.convention._replace(marks=marks))

    def new_seed(self) -> int:
        """A seed for one more audit or game."""
        return hash((_current_seed(), next(self.launches)))

    def start(self, plan: Plan, number: int) -> Process:
        """A new process, with nothing loaded. Its number settles its hash seed."""
        root = os.path.relpath(self.folder.home, self.folder.home / self.folder.start)
        is_loose = self.folder.home in self.folder.shown
        # The bot's real folder may be on our path, but the bot must import from its private one.
        real = [self.folder.home / self.folder.start, self.folder.launch, *self.folder.shown]
        settings = {
            "file": self.file,
            "function": self.function,
            "call": self.call,
            "command": self.command,
            "game": None if self.convention.shape else written(self.game),
            "root": root,
            "submission": (self.file if is_loose else root) if self.folder.shown else None,
            "translated": translations(self.folder.home / self.folder.start / str(self.file)),
            "package": str(PACKAGE.parent),
            "path": list(map(os.path.realpath, sys.path)),
            "not_libraries": [str(one) for one in real if one and one != PACKAGE.parent],
        }
        return Process(settings, plan, (self.first_hash_seed + number) % 2**32, self.shared)


def check_call(call: str | None) -> None:
    """Refuse code that is not Python."""
    try:
        if call is not None and not ast.parse(call).body:
            raise SyntaxError("it is empty")
    except SyntaxError as error:
        raise ValueError(f'--call is Python, such as "best_move(board)": {error.msg}.') from None


def words(command: str | Sequence[str]) -> list[str]:
    """A command as its program and arguments. No shell is involved."""
    if not isinstance(command, str):
        found = list(map(str, command))
    elif os.name == "nt":  # There a backslash is part of a path.
        found = [word.strip('"') for word in shlex.split(command, posix=False)]
    else:
        found = shlex.split(command)
    if not found:
        raise ValueError('--run is a command, such as "node bot.js".')
    return found
