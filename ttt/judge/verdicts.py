"""The audit, and what it is entitled to say."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from html import escape
from typing import Any

from ttt.core.enumeration import graph_of
from ttt.core.game import Game, other, seats
from ttt.core.solver import solve
from ttt.judge.clues import clues
from ttt.judge.referee import replay
from ttt.judge.worst_case import due, worst_case
from ttt.players.base import Player
from ttt.players.evidence import TRUST, Evidence, gather_evidence
from ttt.players.protocol import Code, WorstCase
from ttt.players.walk import Moves

REQUIREMENTS = ("unbeatable", "optimal", "sound")
DRAWS = "It was seen to draw from a random generator, which rules out a proof."


@dataclass(frozen=True, repr=False)
class Audit:
    """What the strongest opponent can do to a player. Each dict is keyed by seat."""

    name: str
    game: Game
    worst_loss: dict[str, float]
    """The highest chance of beating it that any opponent has."""
    losing_games: dict[str, tuple[int, ...] | None]
    """The shortest game that it can lose; among those, the likeliest."""
    optimal: dict[str, bool]
    """Whether it always gets at least the result that perfect play can force."""
    sound: dict[str, bool]
    """Whether it makes no blunder and misses no win, in any position that play can reach."""
    _evidence: dict[str, Evidence]
    _required: str = "unbeatable"
    """Which of `REQUIREMENTS` the verdict is about."""
    _steps: dict[str, Sequence[Moves]] = field(default_factory=dict, compare=False)

    @property
    def unbeatable(self) -> bool:
        """No lost game was found."""
        return not any(self.losing_games.values())

    @property
    def proved(self) -> bool:
        """The verdict does not rest on samples. A lost game is always proof."""
        return not passes(self) or not self.sampled

    @property
    def sampled(self) -> bool:
        """What it does was learned by asking it a number of times."""
        return bool(self._found.asked)

    @property
    def estimated(self) -> bool:
        """Its answers varied, so rates computed from them are estimates."""
        return self._found.varied

    @property
    def remembers(self) -> bool:
        """Its moves were seen to depend on more than the position, so no table plays as it does."""
        return self._found.remembers

    @property
    def verdict(self) -> str:
        """The conclusion in a few words."""
        if passes(self):
            return _holds(self._required, self._found)
        if self._required != "unbeatable":
            return f"not {self._required}"
        forced = all(self.optimal.values()) and not self.sampled
        return "beatable, but only where every player is" if forced else "beatable"

    @property
    def notes(self) -> list[str]:
        """What else the verdict rests on: anything taken on trust, or missing from a table."""
        found = self._found
        # A lost game was seen to be played, so it takes nothing on trust.
        notes = sorted(n for n in found.notes if passes(self) or not n.startswith(TRUST))
        if passes(self) and found.rolled and found.asked and not found.varied:
            notes.append(DRAWS)
        if count := len(found.unlisted):
            notes.append(
                f"Positions that it can meet but has no values for: {count:,}. "
                "There every move counts as 0."
            )
        return notes

    @property
    def clues(self) -> dict[str, list[str]]:
        """Sentences on the pattern in its mistakes. A player that makes none has no clues."""
        return {
            seat: clues(self.game, self._steps.get(seat, ()), sampled=bool(found.asked))
            for seat, found in self._evidence.items()
        }

    def in_seat(self, side: str) -> "Audit":
        """The part of this audit that is about one seat."""
        facts = self.worst_loss, self.losing_games, self.optimal, self.sound, self._evidence
        parts: list[Any] = [{side: fact[side]} for fact in facts]
        part = Audit(self.name, self.game, *parts)
        return replace(part, _required=self._required, _steps=self._steps)

    @property
    def _found(self) -> Evidence:
        found = Evidence()
        for more in self._evidence.values():
            found.add(more)
        return found

    def __repr__(self) -> str:
        lines = [
            f"{self._headline()} {on_trust(self.notes)}".strip(),
            what_can_be_forced(self.game),
            *(f"As {side}: {self._about(side)}" for side in self.worst_loss),
            *(f"Clue, as {side}: {clue}" for side, found in self.clues.items() for clue in found),
            *(note for note in self.notes if not note.startswith(TRUST)),
        ]
        return "\n  ".join(filter(None, lines))

    def _repr_html_(self) -> str:
        head, *lines = escape(repr(self)).split("\n")
        head, trust, claims = head.partition(f" {TRUST}:")
        items = "".join(f"<li>{line}</li>" for line in lines)
        return f'<div class="verdict"><strong>{head}</strong>{trust}{claims}<ul>{items}</ul></div>'

    def _headline(self) -> str:
        if len(self.worst_loss) == 1:
            return f"{self.name} as {next(iter(self.worst_loss))}: {self.verdict}."
        for seat, found in self._evidence.items():
            # With no values it tries every move, and so it meets every position of that seat.
            is_blank = found.unlisted and found.unlisted == {*graph_of(self.game).turns_of(seat)}
            if is_blank and not self.unbeatable:
                played = self.in_seat(other(seat))
                return f"{self.name} as {other(seat)}: {played.verdict}. It has nothing for {seat}."
        return f"{self.name}: {self.verdict}."

    def _about(self, side: str) -> str:
        cells, found, possible = self.losing_games[side], self._evidence[side], due(self.game, side)
        if cells is None:
            text = f"{_holds('unbeatable', found)}."
            if possible == 1 and self.optimal[side]:
                text += " It wins every game, as this seat can."
            elif possible == 1:
                text += " But this seat can force a win, and it can be held to a draw."
            elif self._required == "sound" and not self.sound[side]:
                text += f" But when {other(side)} slips, it does not always take the win."
            return text
        rate = f"{percent(self.worst_loss[side])} of games"
        if found.asked:
            # The best opponent is picked from the same samples, and so profits by their luck.
            bias = "; such an estimate runs high" if found.varied else ""
            rate = f"an estimated {rate} ({_asked(found)}{bias})"
        text = f"the best opponent wins {rate}. Shortest loss: {' '.join(map(str, cells))}."
        if possible == -1:
            text += f" Nobody is unbeatable in this seat: {other(side)} has a forced win."
            if not self.sound[side]:
                text += f" When {other(side)} slips, it does not always make the most of that."
            return text
        record = replay(cells, game=self.game)
        fatal = record.fatal_move
        assert fatal is not None  # A loss from a safe start takes a blunder.
        best = ", ".join(map(str, solve(self.game).best_moves(record.boards[fatal])))
        better = " or ".join(best.rsplit(", ", 1))
        return f"{text} Move {fatal + 1} (cell {cells[fatal]}) was fatal; {better} was right."


@gather_evidence()
def audit(subject: Player, side: str | None = None) -> Audit:
    """Try every sequence of replies against a player as it is now, in one seat or both."""
    worst, evidence = {}, {}
    for seat in seats(side):
        worst[seat], evidence[seat] = _examine(subject, seat)
    return Audit(
        subject.name,
        subject.game,
        {seat: case.loss for seat, case in worst.items()},
        {seat: case.lost_game for seat, case in worst.items()},
        {seat: case.optimal for seat, case in worst.items()},
        {seat: case.sound for seat, case in worst.items()},
        evidence,
        _steps={seat: case.steps for seat, case in worst.items()},
    )


def requiring(report: Audit, requirement: str) -> Audit:
    """The same report, with a verdict on one of `REQUIREMENTS`."""
    return replace(report, _required=requirement)


def passes(report: Audit) -> bool:
    """Whether nothing was found against what is required of the player."""
    met = {"optimal": report.optimal, "sound": report.sound}.get(report._required)  # noqa: SLF001
    return all(met.values()) if met else report.unbeatable


def what_can_be_forced(game: Game) -> str:
    """A sentence on who wins with perfect play. Empty for a draw."""
    favoured = {1: "X", -1: "O"}.get(solve(game).value)
    return f"On {game}, {favoured} can force a win." if favoured else ""


def on_trust(notes: list[str]) -> str:
    """One sentence for all that these notes take on trust, if they take anything."""
    claims = [note[len(TRUST) + 2 : -1] for note in notes if note.startswith(TRUST)]
    claims.sort(key=lambda claim: claim.startswith(("it ", "its ")))  # After the player's name.
    return f"{TRUST}: {'; '.join(claims)}." if claims else ""


def with_note(report: Audit, note: str) -> Audit:
    """The same report, with one more sentence under its verdict."""
    evidence = {
        seat: replace(found, notes=found.notes | {note})
        for seat, found in report._evidence.items()  # noqa: SLF001
    }
    return replace(report, _evidence=evidence)


def _examine(subject: Player, seat: str) -> tuple[WorstCase, Evidence]:
    if isinstance(subject.policy, Code):
        return subject.policy.examine(subject.game, seat, partial(worst_case, subject, seat))
    with gather_evidence() as found:
        return worst_case(subject, seat), found


def percent(share: float) -> str:
    """A share that is above 0, in three figures and never as 1e-05%."""
    return f"{100 * share:.3g}%" if share >= 1e-5 else "less than 0.001%"


def _asked(found: Evidence) -> str:
    fewest, most = max(min(found.asked), 1), max(found.asked)
    if most <= 1:
        return "asked once"
    return f"asked {fewest} times" if fewest == most else f"asked {fewest} to {most} times"


def _holds(quality: str, found: Evidence) -> str:
    """How surely a player is unbeatable, optimal or sound, when nothing was found against that."""
    fault = "loss" if quality == "unbeatable" else "fault"
    if not found.asked:
        return f"proved {quality}"
    if 0 in found.asked:
        return f"no {fault} found, but some of its games were not played"
    if found.varied:
        return f"no {fault} found, but its answers vary ({_asked(found)})"
    return f"{quality} if it always answers as it did ({_asked(found)})"
