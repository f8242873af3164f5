"""The worst case for a player whose move may depend on more than the board."""

from typing import TYPE_CHECKING

from ttt.adapters.evidence import TRUST, Evidence, question
from ttt.adapters.functions import Bot, NoMoveError, answer, offered
from ttt.core.board import Board
from ttt.judge.worst_case import WorstCase, due, worst_case
from ttt.players.base import Player

if TYPE_CHECKING:
    from ttt.bots.trial import Trial


def examine(subject: Player, seat: str) -> tuple[WorstCase, Evidence]:
    """The worst that can happen in one seat, and what that rests on."""
    if isinstance(subject.policy, Bot) and (trials := subject.policy.trials()):
        return _with_fresh_copies(subject, trials[seat])
    with question() as found:
        worst = worst_case(subject, seat)
        if isinstance(subject.policy, Bot):
            found.add(_asked_again(subject, subject.policy, seat, worst.lost_game))
    return worst, found


def _with_fresh_copies(subject: Player, trial: "Trial") -> tuple[WorstCase, Evidence]:
    """A lost game counts only once a fresh copy has played it."""
    try:
        with question() as found:
            worst = worst_case(subject, trial.seat)
        if worst.lost_game and not trial.doubt:
            worst = worst._replace(lost_game=trial.confirm(worst.lost_game))
    except NoMoveError:
        if not trial.doubt:
            raise
    trial.require_no_fault()
    if not trial.doubt:
        return worst, found
    least = min({trial.seat: 1, None: 0}.get(winner, -1) for winner in trial.games.winners)
    optimal = least >= due(subject.game, trial.seat)
    by_games = WorstCase(trial.games.worst_loss(), trial.shortest_loss, optimal)
    return by_games, trial.evidence


def _asked_again(subject: Player, bot: Bot, seat: str, lost: tuple[int, ...] | None) -> Evidence:
    """A function cannot be started afresh. But it can be taken through one game, in order."""
    board, moves = Board.empty(game=subject.game), iter(lost or ())
    while not board.is_over:
        options = board.empty_cells
        if board.to_move == seat:
            with question() as before:
                options = tuple(subject.moves(board))
            again = offered(answer(bot.function, bot.name, board))
            if not before.varied and again != options:
                note = (
                    f"Asked again, {bot.name} answered otherwise on {board}: it uses chance, or it "
                    "remembers. Audit it as a file, and each game gets a fresh copy."
                )
                return Evidence({2}, True, {note})
        board = board.play(next(moves, options[0]))
    if lost:
        return Evidence(
            notes={f"A lost game assumes that {bot.name} keeps no memory of other games."}
        )
    return Evidence(notes={f"{TRUST}: its move depends on the board alone."})
