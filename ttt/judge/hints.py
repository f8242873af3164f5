"""Signs that a bot was asked in the wrong way. Each is checked before it is mentioned."""

from collections.abc import Mapping
from contextlib import suppress

from ttt.adapters.functions import Bot, NoMoveError
from ttt.core.board import Board
from ttt.core.game import other
from ttt.judge.worst_case import WorstCase
from ttt.players.base import Player
from ttt.players.walk import reachable


def for_fault(subject: Player, fault: NoMoveError) -> str:
    """Suggest one seat, if it fails at its very first turn in the other and at no turn in this."""
    board: Board = fault.args[1]
    if board.to_move not in str(board) and type(fault) is NoMoveError:
        with suppress(NoMoveError):
            reachable(subject, seat := other(board.to_move))
            return _one_seat(seat)
    return ""


def for_losses(subject: Player, worst: Mapping[str, WorstCase]) -> set[str]:
    """Say so if a bot seems to be written for one seat, or for the opposite marks."""
    if not isinstance(subject.policy, Bot):
        return set()
    hints, safe = set(), [seat for seat, case in worst.items() if not case.lost_game]
    for seat, (loss, lost, optimal) in worst.items():
        if not lost or optimal or loss < 0.5:
            continue
        if safe and len(lost) <= 2 * subject.game.k:
            at_once = f"It cannot be beaten as {safe[0]}, yet loses at once as {seat}."
            hints.add(f"{at_once} {_one_seat(safe[0])}")
        if marks := subject.policy.safe_if_swapped(seat):
            hints.add(
                f'With its marks swapped (--marks "{marks}") no loss was found as {seat}: '
                "it may take its opponent's mark for its own."
            )
    return hints


def _one_seat(seat: str) -> str:
    return f'If it plays {seat} only, say so with --side {seat} (side="{seat}").'
