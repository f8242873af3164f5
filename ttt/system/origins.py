"""Whose code a file holds: ours, a library's, or the reader's own.

A bot's child process runs this too, so it imports the standard library alone.
"""

import os
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent.parent
_PYTHON = Path(os.__file__).resolve().parent


@cache
def is_ours(file: str) -> bool:
    """Whether a file is part of `ttt`."""
    return os.path.isabs(file) and Path(file).resolve().is_relative_to(PACKAGE)


@cache
def is_readers(file: str) -> bool:
    """Whether a file is not ours, not Python's, and not an installed library's."""
    is_python = file.startswith("<frozen") or Path(file).resolve().is_relative_to(_PYTHON)
    is_installed = {"site-packages", "dist-packages"} & set(Path(file).parts)
    return not (is_ours(file) or is_python or is_installed)
