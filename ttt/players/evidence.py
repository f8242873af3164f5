"""What an answer about a player rests on, besides the arithmetic.

One player can be built on another in ways that we cannot see. So whatever samples, or takes
something on trust, submits that to the `gather_evidence` block that is open, however deep it lies.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any

from ttt.asking.repeats import Sample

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
    rolled: bool = False
    """Whether a random generator was seen to be drawn from."""
    remembers: bool = False
    """Whether a move may depend on more than the position, so that no table plays as it does."""

    def add(self, more: "Evidence") -> None:
        """Take in other evidence."""
        self.asked |= more.asked
        self.varied |= more.varied
        self.notes |= more.notes
        self.unlisted |= more.unlisted
        self.rolled |= more.rolled
        self.remembers |= more.remembers


def evidence_for(answers: Sample[Any], claim: str | None) -> Evidence:
    """What the answers to one question show. Steady ones are exact, if a claim vouches for them."""
    if claim and answers.steady:
        return Evidence(notes={f"{TRUST}: {claim}."})
    return Evidence({sum(answers.tally.values())}, len(answers.tally) > 1, rolled=answers.rolled)


_evidence: ContextVar[Evidence] = ContextVar("evidence")
_caches: ContextVar[dict[object, dict[Any, Any]]] = ContextVar("caches")


@contextmanager
def gather_evidence() -> Iterator[Evidence]:
    """Collect what is submitted in a block. Answers are cached until the outermost ends."""
    found = Evidence()
    inner, caches = _evidence.set(found), _caches.set(_caches.get({}))
    try:
        yield found
    finally:
        _evidence.reset(inner)
        _caches.reset(caches)
        submit(found)


def submit(found: Evidence) -> None:
    """Add to the evidence that is being gathered, if any is."""
    if (asking := _evidence.get(None)) is not None:
        asking.add(found)


def is_gathering() -> bool:
    """Whether a `gather_evidence` block is open."""
    return _evidence.get(None) is not None


def cache_for(owner: object) -> dict[Any, Any]:
    """Where a policy may keep its answers, for as long as evidence is being gathered."""
    return _caches.get({}).setdefault(owner, {})
