"""Signs that a bot was asked in the wrong way. Each is checked before it is mentioned."""

from contextlib import suppress

from ttt.asking.calls import NoMoveError
from ttt.core.game import other
from ttt.judge.verdicts import Audit, with_note
from ttt.players.base import Player
from ttt.players.walk import reachable

OFTEN = 0.5
"""A bot that is asked in the wrong way loses at least this share of games to the best opponent."""


def for_fault(subject: Player, fault: NoMoveError) -> NoMoveError:
    """The fault, with a hint if it came on the first turn of one seat and the other seat works."""
    seat = fault.board.to_move
    if seat not in str(fault.board) and type(fault) is NoMoveError:
        with suppress(NoMoveError):
            reachable(subject, other(seat))
            return fault.advising(_one_seat(other(seat)))
    return fault.advising()


def for_report(subject: Player, report: Audit) -> Audit:
    """The report, with a hint if a bot is safe in one seat and loses at once in the other."""
    lost = {seat: cells for seat, cells in report.losing_games.items() if cells}
    if len(lost) == 1 < len(report.losing_games) and subject.policy.runs_code:
        [(seat, cells)] = lost.items()
        at_once = len(cells) <= 2 * subject.game.k and report.worst_loss[seat] >= OFTEN
        if at_once and not report.optimal[seat]:
            sign = f"No loss was found as {other(seat)}, yet it loses at once as {seat}."
            return with_note(report, f"{sign} {_one_seat(other(seat))}")
    return report


def _one_seat(seat: str) -> str:
    return f'If it plays {seat} only, say so with --side {seat} (side="{seat}").'
