"""Progress bars that appear only when the wait is long enough to need one."""

import os
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")

SILENCE = "TTT_NO_PROGRESS"
"""Set in the environment wherever nobody is watching."""


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """The same items, with a plain-text bar after the first second."""
    if os.environ.get(SILENCE) or total == 1:
        return iter(items)
    from tqdm import tqdm

    return iter(tqdm(items, what, total, leave=False, delay=1, mininterval=0.3))
