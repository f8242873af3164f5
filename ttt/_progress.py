"""Progress bars that appear only when the wait is long enough to need one."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextvars import ContextVar
from typing import TypeVar

from ttt._paths import STAGE

T = TypeVar("T")

in_sweep = ContextVar("in_sweep", default=False)
"""True inside one run of a sweep, which has a bar of its own."""


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """The same items, with a plain-text bar after the first second."""
    if in_sweep.get() or total == 1:
        return iter(items)
    from tqdm import tqdm

    # Under `ttt study` a bar belongs on the terminal, if there is one, and never in the report.
    where = {"file": sys.__stderr__, "disable": None} if STAGE in os.environ else {}
    return iter(tqdm(items, what, total, leave=False, delay=1, mininterval=0.3, **where))
