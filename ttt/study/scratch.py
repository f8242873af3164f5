"""The temporary folder in which a run holds its results until they are published."""

import errno
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

_RUNNING, _KEPT = "ttt-run-", "ttt-finished-"


@contextmanager
def new_stage() -> Iterator[Path]:
    """An empty folder, whose parent is ours too. Those of runs that were killed are cleared."""
    for stage in Path(tempfile.gettempdir()).glob(f"{_RUNNING}*/stage"):
        with suppress(OSError):
            with (stage.parent / "lock").open("r+b") as file:
                abandoned = lock(file, otherwise=False)
            if abandoned:
                shutil.rmtree(stage.parent)
    temporary = tempfile.TemporaryDirectory(prefix=_RUNNING, ignore_cleanup_errors=True)
    with temporary as home, Path(home, "lock").open("wb") as file:
        lock(file)
        Path(home, "stage").mkdir()  # Only now can another run find it.
        yield Path(home, "stage")


def set_aside(stage: Path) -> Path:
    """Move a stage to where nothing will clear it. That takes no room on the disk."""
    return stage.rename(stage.parent.with_name(stage.parent.name.replace(_RUNNING, _KEPT)))


def lock(file: IO[bytes], otherwise: bool = True) -> bool:
    """Try to lock a file until it is closed or we die. A disk with no locks gives `otherwise`."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError as error:
        return otherwise and error.errno not in (errno.EAGAIN, errno.EACCES)
    return True
