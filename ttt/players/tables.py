"""A player as a table: the probability of every move in every unfinished position."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ttt.core.board import Board, beginner
from ttt.core.game import MAX_TABLE_CELLS, Array, Game, require_at_most
from ttt.core.graph import graph_of
from ttt.core.positions import Positions
from ttt.players.evidence import Evidence, report


@dataclass(frozen=True, eq=False)
class Table:
    """(unfinished positions, cells): probabilities, with zeros where there is no move."""

    chances: Array
    evidence: Evidence = field(default_factory=Evidence)

    def __call__(self, at: Positions) -> Array:
        return self.rows(graph_of(at.game).find(at))

    @cached_property
    def is_whole(self) -> bool:
        return self.evidence == Evidence() and bool(_totals(self.chances).all())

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


def by_position(rows: Mapping[Board, list[float]], game: Game) -> tuple[Array, set[int]]:
    """Rows by board, laid out as a table; and the positions that have none."""
    require_at_most(game, MAX_TABLE_CELLS, "A table of moves")
    graph = graph_of(game)
    table, unlisted = np.zeros((graph.n_unfinished, game.n_cells)), set(range(graph.n_unfinished))
    for first in "OX":  # Where a position is given for both beginners, X's version stands.
        if boards := [board for board in rows if beginner(board) == first]:
            ids = graph.find(Positions.of(boards))
            table[ids] = [rows[board] for board in boards]
            unlisted.difference_update(ids.tolist())
    return table, unlisted


def per_position(array: Any, game: Game) -> tuple[Array, Positions]:
    """A copy of an array with a row for each unfinished position, and those positions."""
    require_at_most(game, MAX_TABLE_CELLS, "A table of moves")
    at, given = graph_of(game).everywhere, np.asarray(array)
    if given.shape != at.empty.shape or given.dtype.kind not in "biuf":
        raise ValueError(
            f"The table must be numbers, shaped {at.empty.shape}: a row for each of "
            f"ttt.solve(game).unfinished(). Got {given.dtype}, shaped {given.shape}."
        )
    return given.astype(float), at


def probabilities(array: Any, game: Game) -> Array:
    """A checked copy of a table of probabilities."""
    table, at = per_position(array, game)
    totals = _totals(table)
    off = abs(totals - 1) * (totals != 0)
    if not (table.min() >= 0 and off.max() < 1e-5 and table.ravel() @ _taken(game) == 0):
        bad = ~(off < 1e-5) | ((table < 0) | ((table > 0) & ~at.empty)).any(axis=1)
        raise ValueError(
            f"Row {bad.argmax()}, for {next(iter(at[bad]))}, is not probabilities over the empty "
            "cells that add up to 1. For values, use Player.from_values."
        )
    return table if off.max() < 1e-12 else table / np.where(totals == 0, 1, totals)[:, None]


def _totals(table: Array) -> Array:
    return table @ np.ones(table.shape[1])


@lru_cache(maxsize=4)
def _taken(game: Game) -> Array:
    return 1.0 - graph_of(game).everywhere.empty.ravel()
