"""The private folder in which a bot works, so that it shares nothing and harms nothing.

It holds a copy of the bot's own folder, and beside those files the ones of the folder in which
`ttt` was run. The two folders above are there as links, for paths such as "../data".
"""

import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ttt.system.origins import PACKAGE
from ttt.system.writing import is_systems_fault

PREFIX = ".ttt-"
"""Begins the name of each temporary folder of ours."""

MADE_BY_TOOLS = {
    ".git", ".ipynb_checkpoints", "__pycache__", "__MACOSX", "node_modules", "site-packages",
}  # fmt: skip


class Room(NamedTuple):
    """How much is copied. What does not fit is linked, and so used in place."""

    files: int
    size: int


_FOR_ITS_OWN = Room(1000, 50 * 2**20)
"""About a tenth of a second of copying, for each process."""
_FOR_LAUNCH = Room(100, 5 * 2**20)
"""Less, since most bots have no use for the folder in which `ttt` is run."""


@dataclass(frozen=True)
class Folder:
    """Where a bot's files really are."""

    home: Path
    start: Path = Path()
    """The folder in `home` in which it works."""
    launch: Path | None = None
    shown: Mapping[Path, Sequence[Path]] = field(default_factory=dict)
    """For a folder that it may see only in part, such as a class's, the entries that it sees."""

    @classmethod
    def of_file(cls, file: Path) -> "Folder":
        """A file's folder; or, if it is part of a package, the whole of that."""
        home = file.parent
        while (home / "__init__.py").is_file() and (home.parent / "__init__.py").is_file():
            home = home.parent
        return cls(home, file.parent.relative_to(home), Path.cwd())

    def entries(self, folder: Path) -> Sequence[Path]:
        """What the bot sees of a real folder."""
        return self.shown[folder] if folder in self.shown else listing(folder)

    def shared(self, own: Sequence[str]) -> list[Path]:
        """In marking, what it sees of the class's folder, but for the files that it is run with."""
        names = {Path(word).name for word in own}
        return [one for seen in self.shown.values() for one in seen if one.name not in names]


class Plan:
    """What goes where in a private folder, for the files as they are now."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.home = Path(*folder.home.parts[1:][-2:])
        self.work = self.home / folder.start
        self.copied: dict[Path, Path] = {}
        self.linked: dict[Path, Path] = {}
        self.too_large = self._take(folder.entries(folder.home), self.home, _FOR_ITS_OWN)
        """The entries of its own folder that are used in place."""
        if folder.launch and folder.launch != folder.home / folder.start:
            taken = self.copied.keys() | self.linked.keys()
            entries = [one for one in listing(folder.launch) if self.work / one.name not in taken]
            self._take([one for one in entries if one != PACKAGE], self.work, _FOR_LAUNCH)
        files = [real for real in self.copied.values() if not real.is_dir()]
        self.version = list(self.copied), self.too_large, stamps(files)
        """It differs from an earlier plan's once the user has changed a file."""

    def carry_out(self, private: Path) -> list[str]:
        """Fill a private folder. Gives the paths whose stamps will show any change to it."""
        folders = [self.home, self.work]
        (private / self.work).mkdir(parents=True, exist_ok=True)
        for place, real in self.copied.items():
            with _if_possible():  # What we cannot read, the bot could not have either.
                if real.is_dir():
                    (private / place).mkdir(exist_ok=True)
                    folders.append(place)
                else:
                    shutil.copy2(real, private / place)
        for place, real in self.linked.items():
            if not _link(real, private / place) and real in self.too_large:
                if real.is_dir():  # A junction that failed leaves an empty folder.
                    shutil.copytree(real, private / place, dirs_exist_ok=True)
                else:
                    shutil.copy2(real, private / place)
        for place, above in zip(self.home.parents, self.folder.home.parents, strict=False):
            for real in self.folder.entries(above):
                _link(real, private / place / real.name)
        for place in folders:
            os.utime(private / place, (0, 0))  # A new file then shows, however coarse the clock.
        return [str(private / place) for place in [*folders, *self.copied]]

    def _take(self, entries: Iterable[Path], place: Path, room: Room) -> list[Path]:
        """Copy entries until one does not fit, small files first. Gives those that are left."""
        files, size, left = 0, 0, list[Path]()
        for entry in sorted(entries, key=lambda one: (os.path.isdir(one), _size(one), one)):
            inside = [] if left else list(islice(_walk(entry), room.files - files + 1))
            files += len(inside)
            size += sum(map(_size, inside))
            if left or files > room.files or size > room.size:
                self.linked[place / entry.name] = entry
                left.append(entry)
                continue
            for real in inside:
                is_copied = os.path.isfile(real) or _is_opened(real)
                group = self.copied if is_copied else self.linked
                group[place / real.relative_to(entry.parent)] = real
        return [entry for entry in left if not is_tools(entry)]


def is_tools(path: Path) -> bool:
    """Whether a tool made this folder: an environment, a cache or a history."""
    if path.name in MADE_BY_TOOLS or path.name.startswith(PREFIX):
        return True
    is_environment = any(os.path.exists(path / sign) for sign in ("pyvenv.cfg", "conda-meta"))
    # `python -m venv .` makes one of a folder that also holds someone's work.
    return is_environment and not any(one.suffix in (".py", ".ipynb") for one in listing(path))


def _walk(entry: Path) -> Iterator[Path]:
    """An entry and all that is in it, without looking into links or tools' folders."""
    yield entry
    if _is_opened(entry):
        for inner in listing(entry):
            yield from _walk(inner)


def listing(folder: Path) -> list[Path]:
    """A folder's entries in order; none if it cannot be read."""
    try:
        return sorted(folder.iterdir())
    except OSError:
        return []


def stamps(paths: Iterable[str | Path]) -> list[object]:
    """For each path, something that changes when it is written to."""
    found: list[object] = []
    for path in paths:
        with suppress(OSError):
            status = os.stat(path)
            found.append((status.st_size, status.st_mtime_ns, status.st_ctime_ns))
    return found


def _is_opened(path: Path) -> bool:
    return os.path.isdir(path) and not path.is_symlink() and not is_tools(path)


def _size(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def _link(real: Path, place: Path) -> bool:
    """Make a link if the place is free, and say whether that worked."""
    with _if_possible():
        if sys.platform != "win32":
            place.symlink_to(real)
        elif real.is_dir():  # Windows keeps symbolic links for administrators.
            import _winapi

            _winapi.CreateJunction(str(real), str(place))
        else:
            place.hardlink_to(real)
        return True
    return False


@contextmanager
def _if_possible() -> Iterator[None]:
    """Pass over a fault of one file, but not one of the system, such as a full disk."""
    try:
        yield
    except OSError as error:
        if is_systems_fault(error):
            raise
