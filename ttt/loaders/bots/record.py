"""All the whole games that a bot has played in one seat, and the verdict that they alone give."""

import time
from collections import defaultdict

from ttt.core.board import Board
from ttt.core.solver import grade
from ttt.judge.worst_case import due
from ttt.loaders.bots.copies import Copies
from ttt.loaders.bots.games import Effort, Games, Line, Turn
from ttt.loaders.bots.sittings import Sittings
from ttt.loaders.bots.threads import CORES, together
from ttt.players.evidence import TRUST, Evidence
from ttt.players.functions import Bot
from ttt.players.protocol import WorstCase
from ttt.system.progress import progress

_FOR_ALL_GAMES = Effort(3000, 120)
"""Four times the games of a bot that uses no chance, and about as long as anyone waits."""
_AFTER_A_LOSS = Effort(200, 10)
"""The verdict is then settled, and more games only sharpen its rates."""
_SLOW_GAME = 0.02
"""Seconds for a game, above which it pays to play on every core."""

_WITNESSES, _WITNESSES_FOR_SETS = 1, 9
"""Other processes that must agree before a proof. Ten processes break a tie between two strings
alike once in 512 times; code that makes no set has no such ties."""
_WITNESS_SECONDS = 60
"""A slow bot gets only as many witnesses as this time would pay for."""


class GameRecord:
    """Its games on fresh copies, in each process, and its sittings."""

    def __init__(self, bot: Bot, copies: Copies, seat: str) -> None:
        self.bot, self.copies, self.seat = bot, copies, seat
        self.games = Games(copies, seat)
        self.sittings = Sittings(copies, seat)
        self._fresh = {0: self.games}

    @property
    def shortest_loss(self) -> Line | None:
        """Of those on fresh copies."""
        lost = [line for games in self._fresh.values() for line in games.lost]
        return min(lost, key=lambda line: (len(line), line), default=None)

    @property
    def beaten(self) -> bool:
        """Whether a fresh copy has lost, in a seat where that could have been avoided."""
        return any(games.lost for games in self._fresh.values()) and self._due >= 0

    @property
    def may_prove(self) -> bool:
        """Whether the games so far leave a proof open."""
        games = self.games
        ruled_out = self.beaten or games.varied or games.faults or self.copies.rolled_in_loading
        return (self.bot.deterministic or games.stated) and not ruled_out

    def in_process(self, number: int) -> Games:
        """Its games on fresh copies with another hash seed."""
        return self._fresh.setdefault(number, Games(self.copies, self.seat, number))

    def witnesses(self, seconds_each: float) -> range:
        """The numbers of the other processes in which it must answer alike."""
        most = _WITNESSES_FOR_SETS if self.copies.makes_sets else _WITNESSES
        affordable = int(_WITNESS_SECONDS / max(seconds_each, 1))
        return range(1, 1 + max(min(most, affordable), 1))

    def require_no_fault(self) -> None:
        """Raise whatever a fresh copy has done wrong."""
        for games in self._fresh.values():
            for fault in games.faults.values():
                raise fault

    def complete(self, suspect: Line, dissent: bool) -> None:
        """Play as many games as a verdict needs, without the answers by position.

        Those may have shown a `suspect` lost game, or `dissent` between processes.
        """
        if not (self.beaten or self.games.faults or self.sittings.games.count):
            self.sittings.explore()
        if not (self.beaten or self.games.faults or self.sittings.beaten):
            self.sittings.aim(suspect)
        self._play_out(self.games)
        for number in self.witnesses(self.games.seconds):
            if not self.beaten and (dissent or not self.evidence().asked):
                self._play_out(self.in_process(number))
        if self.sittings.loss and self.sittings.beaten and not self.beaten:
            self.sittings.aim(self.sittings.loss.line)  # Aimed at, the loss may come sooner.

    def by_board(self) -> dict[Board, list[Turn]]:
        """Every turn at which it has answered."""
        turns = defaultdict(list)
        for games in self._all:
            for turn in games.turns:
                turns[turn.board].append(turn)
        return turns

    def worst_case(self) -> WorstCase:
        """The worst that has happened. A loss in a sitting counts as one game in so many."""
        loss, lost = max(games.worst_loss() for games in self._fresh.values()), self.shortest_loss
        if not lost and (later := self.sittings.loss):
            loss, lost = 1 / later.number, later.line
        winners = {winner for games in self._all for winner in games.winners}
        least = min({self.seat: 1, None: 0}.get(winner, -1) for winner in winners)
        moves = {(turn.board, cell) for g in self._all for turn in g.turns for cell in turn.after}
        gives_away = any(grade(*move) in ("blunder", "missed win") for move in moves)
        return WorstCase(loss, lost, least >= self._due, not gives_away)

    def notes(self, reason: str) -> set[str]:
        """What a reader must know of a verdict that rests on these games, for this reason."""
        count = sum(games.count for games in self._fresh.values())
        judged = f"As {self.seat} it is judged by {count:,} whole games, each on a fresh copy."
        notes = {f"{judged} {reason}".strip()}
        if self.sittings.loss and not self.shortest_loss:
            notes.add(self.sittings.note)
        if self.sittings.games.faults:
            notes.add("It fails if it plays again without being restarted.")
        return notes

    def evidence(self) -> Evidence:
        """What a verdict from these games rests on."""
        found = Evidence(rolled=self.copies.rolled_in_loading)
        for games in self._all:
            found.add(games.evidence)
            found.rolled |= games.drew
        for turns in self.by_board().values():
            found.varied |= len({given for turn in turns for given in turn.answers}) > 1
        complete = self.games.start.done
        believed = self.bot.deterministic or self.games.stated
        if believed and complete and not (found.rolled or found.varied):
            found.notes.add(f"{TRUST}: {self.bot.claim}.")
            found.notes.add(f"{TRUST}: it is started afresh for each game.")
        else:
            found.asked |= {turn.answers.total() for turn in self.games.turns}
            found.asked |= set() if complete else {0}
        return found

    @property
    def _all(self) -> list[Games]:
        return [*self._fresh.values(), self.sittings.games]

    @property
    def _due(self) -> int:
        return due(self.copies.source.game, self.seat)

    def _play_out(self, games: Games) -> None:
        start = time.monotonic()
        width = CORES if games.seconds > _SLOW_GAME * games.count else 1
        for _ in progress(range(_FOR_ALL_GAMES.games // width), f"Playing {self.bot.name}"):
            settled = self.beaten or self.sittings.beaten
            effort = _AFTER_A_LOSS if settled else _FOR_ALL_GAMES
            endless = games.varied and games.count >= effort.games
            late = time.monotonic() - start > effort.seconds
            if games.start.done or games.faults or endless or late:
                break
            list(together([games.play] * width))
