"""An audit as plain data, for autograders and for marking."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

from ttt.api import audit, ceiling, odds
from ttt.core.game import Game
from ttt.core.solver import grade
from ttt.judge.verdicts import Audit, passes, requiring
from ttt.judge.worst_case import first_mistake
from ttt.players.base import Player
from ttt.players.evidence import gather_evidence
from ttt.players.functions import NoMoveError

PROVED, DISPROVED, NO_FAULT_FOUND, BROKEN = 0, 1, 3, 4


def exit_code(report: Audit) -> int:
    """What `ttt audit` returns."""
    return DISPROVED if not passes(report) else PROVED if report.proved else NO_FAULT_FOUND


@gather_evidence()
def summarise(
    name: str, make: Callable[[], Player], side: str | None, required: str
) -> dict[str, Any]:
    """The verdict on a player, or why there is none. Both have the same keys."""
    try:
        report = requiring(audit(subject := make(), side), required)
    except ValueError as error:
        return broken(name, str(error), required)
    game, facts = report.game, ("verdict", "unbeatable", "proved", "estimated", "notes")
    return {
        **broken(name, None, required),
        **{fact: getattr(report, fact) for fact in facts},
        "code": exit_code(report),
        "game": (game.rows, game.cols, game.k),
        "variants": game.variants,
        "seats": {seat: _seat(subject, report, seat) for seat in report.worst_loss},
    }


def broken(name: str, error: str | None, required: str) -> dict[str, Any]:
    """The summary of a player that could not be judged."""
    return {
        "name": name, "game": None, "variants": (), "required": required, "verdict": "broken",
        "code": BROKEN, "unbeatable": None, "proved": False, "estimated": False, "seats": {},
        "notes": [], "error": error,
    }  # fmt: skip


def _seat(subject: Player, report: Audit, seat: str) -> dict[str, Any]:
    share, mistake = None, None
    with suppress(NoMoveError, ZeroDivisionError):
        rates = odds(subject, "random") if seat == "X" else odds("random", subject).flipped()
        share = rates.win / _ceiling(subject.game)[seat]
    if not report.sound[seat] and (found := first_mistake(subject, seat)):
        mistake = {"board": str(found[0]), "move": found[1], "grade": grade(*found)}
    return {
        "verdict": report.in_seat(seat).verdict,
        "worst_loss": report.worst_loss[seat],
        "lost_game": report.losing_games[seat],
        "optimal": report.optimal[seat],
        "sound": report.sound[seat],
        "mistake": mistake,
        "share_of_ceiling": share,
        "clues": report.in_seat(seat).clues[seat],
    }


@cache
def _ceiling(game: Game) -> dict[str, float]:
    return ceiling("random", game=game)
