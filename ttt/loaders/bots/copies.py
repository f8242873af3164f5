"""Copies of a bot, each a function of a board: fresh for one game, or kept for one question."""

import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

from ttt.asking.repeats import CHECKS, Answer, Sample
from ttt.core.board import Board
from ttt.loaders.bots.folders import Plan
from ttt.loaders.bots.process import Process
from ttt.loaders.bots.source import Source
from ttt.players.evidence import Evidence, submit
from ttt.players.functions import NoMoveError

_TO_LOAD = 10
"""Seconds that loading may always take, however short the limit on a move."""

_TO_RESTART = 0.05
"""About the seconds that a new process takes. A bot that writes files needs one for each copy."""

_IN_PLACE = threading.Lock()
"""Held by a copy whose files are not all private, while it works."""


class TooSlowError(NoMoveError):
    """A bot ran out of time."""


class Reply(NamedTuple):
    """What came of asking about one board."""

    answers: Sample[Answer]
    seconds: float
    rests_on: Evidence


class Copies:
    """The copies that serve one question, and what they have shown besides their moves.

    Each runs in a numbered `process`. Those with one number share a hash seed.
    """

    def __init__(self, source: Source) -> None:
        self.source, self.seed, self.plan = source, source.new_seed(), Plan(source.folder)
        self.notes = {source.asked} if source.call or source.convention.shape else set()
        if names := ", ".join(entry.name for entry in self.plan.too_large[:3]):
            self.notes.add(f"Its folder is too large to copy, so some was used in place: {names}.")
        self.makes_sets = False
        self.draws_in_loading: set[frozenset[int]] = set()

    @property
    def rolled_in_loading(self) -> bool:
        """Whether loading draws from a generator that the file has not seeded."""
        return len(self.draws_in_loading) > 1

    def fresh(self, seed: int | None = None, process: int = 0) -> AbstractContextManager["Copy"]:
        """A copy that has just been loaded. With no seed, it starts as the kept one did."""
        return self._lend(process, seed, kept=False)

    def kept(self, process: int = 0) -> AbstractContextManager["Copy"]:
        """A copy that may have served this question before."""
        return self._lend(process, None, kept=True)

    @contextmanager
    def _lend(self, number: int, seed: int | None, kept: bool) -> Iterator["Copy"]:
        idle = self.source.idle[number, kept]
        try:
            process, loaded_with = idle.pop()
        except IndexError:
            process, loaded_with = None, None
        seed = hash((self.seed, number)) if seed is None else seed
        copy = Copy(self, number, process)
        try:
            if not (kept and loaded_with == seed and process.close.alive):
                loaded_with = None
                copy.load(seed)
                loaded_with = seed
            yield copy
        finally:
            idle.append((copy.process, loaded_with))


class Copy:
    """The bot as one process now holds it."""

    def __init__(self, copies: Copies, number: int, process: Process | None) -> None:
        self.copies, self.source = copies, copies.source
        self.number, self.process = number, process
        self.seconds = 0.0
        """The bot's own time since it was lent, loading included."""
        self.draws: frozenset[int] = frozenset()
        """The states of the random generators that its last move drew from."""

    def load(self, seed: int) -> None:
        """Start afresh, from the user's files."""
        source, plan, found = self.source, self.copies.plan, set()
        limit = max(source.timeout, _TO_LOAD)
        told = {"seed": seed, "waits": source.waits, "convention": source.convention}
        while True:
            if not (self.process and self.process.suits(plan)):
                self.seconds += _TO_RESTART * bool(self.process)
                self.process = source.start(plan, self.number)
            reply = self._request("load", limit, 1, **told)
            if "waits" not in reply or reply["waits"] in found:
                break
            found.add(reply["waits"])
            source.waits.append(reply["waits"])
        if "fault" in reply:
            fault = f"{source.name} could not be loaded: it {_fault(reply)}."
            raise ValueError(f"{fault} {self._remedy(reply, True)}".strip())
        self.copies.draws_in_loading.add(frozenset(reply["draws"]))

    def __call__(self, board: Board) -> Any:
        reply = self._ask("move", [board], 1, board=_written(board))
        self.draws, move = frozenset(reply["draws"]), reply["move"]
        submit(_evidence(reply["rests_on"]))
        return dict(move) if isinstance(move, list) else move

    def sample(
        self,
        boards: list[Board],
        seed: int,
        deterministic: bool,
        samples: int | None,
        patience: float,
    ) -> list[Reply]:
        """Its answers on each board."""
        reply = self._ask(
            "sample",
            boards,
            max(samples or 0, CHECKS),
            boards=list(map(_written, boards)),
            seed=seed,
            deterministic=bool(deterministic),
            samples=samples and int(samples),
            patience=patience,
        )
        return [
            Reply(Sample(_tally(tally), rolled), seconds, _evidence(rests_on))
            for tally, rolled, seconds, rests_on in reply["found"]
        ]

    def _ask(self, task: str, about: list[Board], moves: int, **arguments: Any) -> dict[str, Any]:
        reply = self._request(task, self.source.timeout, moves, **arguments)
        if "fault" in reply:
            lines = [self._remedy(reply, False), self.source.convention.advice()]
            lines += sorted({self.source.asked, *self.copies.notes})
            kind = TooSlowError if reply.get("hung") else NoMoveError
            board = about[min(reply["done"], len(about) - 1)]
            raise kind(self.source.name, board, _fault(reply), "\n".join(filter(None, lines)))
        return reply

    def _request(self, task: str, limit: float, moves: int, **arguments: Any) -> dict[str, Any]:
        assert self.process
        with _IN_PLACE if self.copies.plan.too_large else nullcontext():
            reply = self.process.request(task, limit, moves, **arguments)
        self.seconds += reply.get("seconds", 0)
        self.copies.notes.update(reply.get("notes", ()))
        self.copies.makes_sets |= reply.get("makes_sets", False)
        return reply

    def _remedy(self, reply: dict[str, Any], loading: bool) -> str:
        if reply.get("hung"):
            advice = "If it is only slow, raise --timeout."
            if self.source.command:
                return f"{advice} It must answer with a line that holds only a cell, and flush it."
            guard = ' A game loop belongs under `if __name__ == "__main__":`.'
            return advice + guard * loading
        misfit = reply.get("raised") in ("TypeError", "AttributeError") and not loading
        if misfit and not self.source.convention.shape:
            return "If it expects lists, say how with --board and --marks."
        return reply.get("remedy", "")


def _written(board: Board) -> tuple[str, str, tuple[int, ...]]:
    return str(board), board.to_move, board.legal_cells


def _tally(pairs: list[Any]) -> dict[Answer, int]:
    """JSON has made lists of the tuples."""
    return {one if type(one) is int else tuple(map(tuple, one)): count for one, count in pairs}


def _evidence(reported: list[dict[str, Any]]) -> Evidence:
    found = Evidence()
    for parts in reported:
        sets: Any = {name: set(p) if isinstance(p, list) else p for name, p in parts.items()}
        found.add(Evidence(**sets))
    return found


def _fault(reply: dict[str, Any]) -> str:
    return reply["fault"] + (f" ({reply['place']})" if reply.get("place") else "")
