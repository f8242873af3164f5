"""Can anyone beat this player? How often, and how soon?"""

from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

import numpy as np

from ttt._bots import Answer, Bot
from ttt._exact import Moves, explore, payoff, reachable, results_for
from ttt._game import Array, Game, seats
from ttt._graph import Graph, graph_of
from ttt._player import Player, answers
from ttt._referee import replay
from ttt._roster import PlayerLike, player
from ttt._solver import GRADES, solve

if TYPE_CHECKING:
    import pandas as pd

_TIE_BREAK = 1e-5
"""The cost of an unlikely move, in moves: enough to order games of one length, and no more."""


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
    _sampled: dict[str, list[Answer]]

    @property
    def unbeatable(self) -> bool:
        """No lost game was found."""
        return not any(self.losing_games.values())

    @property
    def proved(self) -> bool:
        """The verdict does not rest on samples. A lost game is always proof."""
        return not self.unbeatable or not self.sampled

    @property
    def sampled(self) -> bool:
        """What it does was learned by asking it a number of times."""
        return any(self._sampled.values())

    @property
    def estimated(self) -> bool:
        """Its answers varied, so rates computed from them are estimates."""
        return any(_varied(sampled) for sampled in self._sampled.values())

    @property
    def verdict(self) -> str:
        """The conclusion in a few words."""
        if not self.unbeatable:
            forced = all(self.optimal.values()) and not self.sampled
            return "beatable, but only where every player is" if forced else "beatable"
        return _no_loss([answer for sampled in self._sampled.values() for answer in sampled])

    def __repr__(self) -> str:
        seat_lines = [f"  As {side}: {self._about(side)}" for side in self.worst_loss]
        only = f" as {next(iter(self.worst_loss))}" if len(self.worst_loss) == 1 else ""
        return "\n".join([f"{self.name}{only}: {self.verdict}.", *seat_lines])

    def _repr_html_(self) -> str:
        head, *lines = escape(repr(self)).split("\n")
        items = "".join(f"<li>{line}</li>" for line in lines)
        return f'<div class="verdict"><strong>{head}</strong><ul>{items}</ul></div>'

    def _about(self, side: str) -> str:
        cells, sampled, possible = (
            self.losing_games[side],
            self._sampled[side],
            _due(self.game, side),
        )
        if cells is None:
            text = f"{_no_loss(sampled)}."
            if possible == 1 and self.optimal[side]:
                text += " It wins every game, as this seat can."
            elif possible == 1:
                text += " But this seat can force a win, and it can be held to a draw."
            return text
        rate = f"{100 * self.worst_loss[side]:.3g}% of games"
        if sampled:
            rate = f"an estimated {rate} ({_asked(sampled)})"
        text = f"the best opponent wins {rate}. Shortest loss: {' '.join(map(str, cells))}."
        if possible == -1:
            return f"{text} Nobody is unbeatable in this seat: the first player has a forced win."
        record = replay(cells, game=self.game)
        fatal = record.fatal_move
        assert fatal is not None  # A loss from a safe start takes a blunder.
        best = ", ".join(map(str, solve(self.game).best_moves(record.boards[fatal])))
        better = " or ".join(best.rsplit(", ", 1))
        return f"{text} Move {fatal + 1} (cell {cells[fatal]}) was fatal; {better} was right."


def audit(source: PlayerLike, side: str | None = None, *, game: Game | None = None) -> Audit:
    """Try every sequence of replies against a player, in one seat or both."""
    subject = player(source, game=game, side=side)
    graph = graph_of(subject.game)
    report = Audit(subject.name, subject.game, {}, {}, {}, {})
    for seat in seats(side):
        steps, results = list(explore(graph, {seat: subject})), results_for(graph, seat)
        lost = _shortest_game(graph, steps, results == -1)
        report.losing_games[seat] = lost
        report.worst_loss[seat] = _highest_chance(graph, steps, results == -1) if lost else 0.0
        short = payoff(graph, results < _due(subject.game, seat))
        report.optimal[seat] = not any(short[moves.target].any() for moves in steps)
        report._sampled[seat] = _sampled_answers(subject, seat)
    return report


def mistakes(
    source: PlayerLike,
    side: str | None = None,
    *,
    everywhere: bool = True,
    game: Game | None = None,
) -> "pd.DataFrame":
    """A row for each imperfect move: board, to_move, move, probability, grade, best, reachable.

    Those that an opponent can bring about come first, worst first. With `everywhere=False` the
    player is not asked about the other positions.
    """
    import pandas as pd

    subject = player(source, game=game, side=side)
    graph, solution = graph_of(subject.game), solve(subject.game)
    met = np.concatenate([reachable(subject, seat) for seat in seats(side)])
    turns = ["XO".index(seat) for seat in seats(side)]
    mine = np.flatnonzero(np.isin(graph.moves_made(graph.unfinished) % 2, turns))
    ids = mine if everywhere else np.sort(met)
    chances, grades = answers(subject, ids), solution.grades(graph.positions(ids))
    faults = [GRADES.index(name) for name in ("slow win", "missed win", "blunder")]
    rows, cells = np.nonzero((chances > 0) & np.isin(grades, faults))
    boards = list(graph.positions(ids[rows]))
    columns = {
        "board": [str(board) for board in boards],
        "to_move": [board.to_move for board in boards],
        "move": cells,
        "probability": chances[rows, cells],
        "grade": np.array(GRADES)[grades[rows, cells]],
        "best": [" ".join(map(str, np.flatnonzero(row == 0))) for row in grades[rows]],
        "reachable": np.isin(ids[rows], met),
    }
    order = np.lexsort((-grades[rows, cells], ~np.isin(ids[rows], met)))
    return pd.DataFrame(columns).iloc[order].reset_index(drop=True)


def _highest_chance(graph: Graph, steps: list[Moves], ends: Array) -> float:
    chance = payoff(graph, ends)
    for moves in reversed(steps):
        moves.back_up(chance)
    return min(float(chance[0]), 1.0)


def _shortest_game(graph: Graph, steps: list[Moves], ends: Array) -> tuple[int, ...] | None:
    distance = payoff(graph, np.where(ends, 0, np.inf))

    def lengths(moves: Moves) -> Array:
        rarity = 0 if moves.chance is None else -np.log(moves.chance)
        return distance[moves.target] + (1 + _TIE_BREAK * rarity)

    for moves in reversed(steps):
        moves.settle(distance, np.minimum, lengths(moves))
    if np.isinf(distance[0]):
        return None
    here, cells = 0, []
    for moves in steps:
        start, stop = moves.source.searchsorted([here, here + 1])
        if start < stop:
            best = start + lengths(moves)[start:stop].argmin()
            here = moves.target[best]
            cells.append(int(moves.cell[best]))
    return tuple(cells)


def _due(game: Game, side: str) -> int:
    """The result that perfect play can force in a seat."""
    return solve(game).value * (1 if side == "X" else -1)


def _sampled_answers(subject: Player, side: str) -> list[Answer]:
    bot = subject._policy
    if not isinstance(bot, Bot):
        return []
    boards = graph_of(subject.game).positions(reachable(subject, side))
    return [answer for answer in map(bot.answer, boards) if answer.samples]


def _varied(sampled: list[Answer]) -> bool:
    return any(len(answer.chances) > 1 for answer in sampled)


def _asked(sampled: list[Answer]) -> str:
    fewest, most = min(a.samples for a in sampled), max(a.samples for a in sampled)
    return f"asked {fewest} times" if fewest == most else f"asked {fewest} to {most} times"


def _no_loss(sampled: list[Answer]) -> str:
    if not sampled:
        return "proved unbeatable"
    if _varied(sampled):
        return f"no loss found, but its answers vary ({_asked(sampled)})"
    return f"unbeatable if it always answers as it did ({_asked(sampled)})"
