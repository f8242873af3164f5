"""What an answer about a player rests on, besides the arithmetic.

One player can be built on another in ways that we cannot see. So whatever samples, or takes
something on trust, says so to the question that is being asked, however deep it lies.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

TRUST = "Taken on trust"


@dataclass
class Evidence:
    """Empty where every answer was exact."""

    asked: set[int] = field(default_factory=set)
    """The numbers of calls that sampled answers rest on."""
    varied: bool = False
    """Whether any sampled answer changed from call to call."""
    notes: set[str] = field(default_factory=set)
    """Sentences that belong beside a verdict, such as what was taken on trust."""
    unlisted: set[int] = field(default_factory=set)
    """The positions that a table of values was asked about and does not have."""

    def add(self, more: "Evidence") -> None:
        """Take in other evidence."""
        self.asked |= more.asked
        self.varied |= more.varied
        self.notes |= more.notes
        self.unlisted |= more.unlisted


def evidence_for(tally: Mapping[Any, int], believed: bool, claim: str) -> Evidence:
    """What some answers to one question show. If they are believed, that rests on a claim."""
    if believed:
        return Evidence(notes={f"{TRUST}: {claim}."})
    return Evidence({sum(tally.values())}, len(tally) > 1)


_evidence: ContextVar[Evidence] = ContextVar("evidence")
_memory: ContextVar[dict[object, dict[Any, Any]]] = ContextVar("memory")


@contextmanager
def question() -> Iterator[Evidence]:
    """One question about players, or a part of one. Answers are remembered until it ends."""
    found = Evidence()
    inner, memory = _evidence.set(found), _memory.set(_memory.get({}))
    try:
        yield found
    finally:
        _evidence.reset(inner)
        _memory.reset(memory)
        report(found)


def report(found: Evidence) -> None:
    """Tell the question that is being asked, if there is one."""
    if (asking := _evidence.get(None)) is not None:
        asking.add(found)


def memory_of(owner: object) -> dict[Any, Any]:
    """Where something may keep its answers, for this question and no longer."""
    return _memory.get({}).setdefault(owner, {})
