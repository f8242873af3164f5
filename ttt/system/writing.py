"""Writing a file in one step, and knowing a full disk."""

import errno
import os
from pathlib import Path
from tempfile import TemporaryFile
from uuid import uuid4


def write_whole(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Write a file so that an interruption leaves either the old one or the new."""
    path = Path(path)
    draft = path.with_name(f".{uuid4().hex}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(content.encode() if isinstance(content, str) else content)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise ValueError(f"Cannot write {path}: {error.strerror}. Choose another path.") from error


def require_room(folder: str) -> None:
    """Raise the system's own error if a megabyte cannot be written in a folder."""
    with TemporaryFile(dir=folder) as probe:
        probe.write(bytes(2**20))
        probe.flush()


def is_systems_fault(error: object) -> bool:
    """Whether the machine has run out of something or has failed, whatever was asked of it."""
    names = "ENOSPC", "EDQUOT", "EFBIG", "EMFILE", "ENFILE", "ENOMEM", "EAGAIN", "EIO", "EROFS"
    return isinstance(error, OSError) and error.errno in [getattr(errno, name) for name in names]
