"""A player as a table: the probability of every move in every unfinished position."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ttt.adapters.evidence import Evidence, report
from ttt.core.game import Array, Game
from ttt.core.graph import graph_of
from ttt.core.positions import Positions


@dataclass(frozen=True, eq=False)
class Table:
    """(unfinished positions, cells): probabilities, with zeros where there is no move."""

    chances: Array
    evidence: Evidence = field(default_factory=Evidence)

    def __call__(self, at: Positions) -> Array:
        return self.rows(graph_of(at.game).find(at))

    @cached_property
    def is_whole(self) -> bool:
        totals = self.chances @ np.ones(self.chances.shape[1])
        return self.evidence == Evidence() and bool(totals.all())

    def rows(self, ids: Array) -> Array:
        """The probabilities in the positions with these numbers."""
        found = self.evidence
        if found.unlisted:
            found = replace(found, unlisted=found.unlisted.intersection(ids.tolist()))
        report(found)
        return self.chances.take(ids, axis=0)

    def csv(self, game: Game) -> str:
        """Every move, the likeliest opening last: a file cut short cannot start a game."""
        tail = {"rows": game.rows, "cols": game.cols, "k": game.k}
        if self.evidence.asked:  # Whoever audits the file must learn that it is only a sample.
            tail = {"samples": min(self.evidence.asked), **tail}
        lines = [
            ",".join(map(str, (board, cell, chance, *tail.values())))
            for board, row in zip(
                graph_of(game).everywhere[::-1], self.chances[::-1].tolist(), strict=True
            )
            for cell, chance in sorted(enumerate(row), key=lambda move: move[1])
            if chance
        ]
        return "\n".join([",".join(["board,move,probability", *tail]), *lines, ""])
