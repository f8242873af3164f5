"""What a player cannot do: the positions that test each skill, and those in which it fails."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ttt.core.enumeration import batches, fits_a_table, graph_of
from ttt.core.game import Array, seats
from ttt.core.positions import Positions
from ttt.core.solver import solve
from ttt.players.base import Player
from ttt.players.walk import reachable

SKILLS = (
    "win in 1", "avoid loss in 1", "win in 2", "avoid loss in 2", "win in 3+", "avoid loss in 3+",
)  # fmt: skip
"""In order of how far ahead a player must look."""


class Count(NamedTuple):
    """How many positions test a skill, and in how many of them a player might fail it."""

    tested: int
    failed: int


def skills(subject: Player, side: str | None, everywhere: bool) -> dict[str, Count]:
    """The counts for each of `SKILLS`."""
    totals = np.zeros((len(SKILLS), 2), int)
    for positions, offered in _answers(subject, side, everywhere):
        totals += [count(failing, offered) for failing in failing_moves(positions).values()]
    return {skill: Count(*row) for skill, row in zip(SKILLS, totals.tolist(), strict=True)}


def failing_moves(at: Positions) -> dict[str, Array]:
    """For each skill, (positions, cells): the moves that fail it. Any such move makes a test."""
    scores = solve(at.game).scores(at)
    best = scores.max(axis=1, keepdims=True)
    # A score's size is one more than the cells that are empty at the end.
    empty = at.empty.sum(axis=1, keepdims=True)
    win_depth = _depth(empty + 1 - best) * (best > 0)
    loss_depth = _depth(empty + 1 + scores) * (scores < 0) * (best >= 0)
    failing = (
        (win_depth == 1) & (scores < best),
        loss_depth == 1,
        (win_depth == 2) & (scores <= 0),
        loss_depth == 2,
        (win_depth == 3) & (scores <= 0),
        loss_depth == 3,
    )
    return {skill: moves & at.legal for skill, moves in zip(SKILLS, failing, strict=True)}


def count(failing: Array, offered: Array) -> Count:
    """Both are (positions, cells). A position in which the player offers no move is left out."""
    tested = failing.any(axis=1) & offered.any(axis=1)
    failed = (failing & offered).any(axis=1)
    return Count(int(tested.sum()), int(failed.sum()))


def _depth(moves_left: Array) -> Array:
    """1 if the game ends within two moves, 2 if within four, and otherwise 3."""
    return np.minimum((moves_left + 1) // 2, 3)


def _answers(
    subject: Player, side: str | None, everywhere: bool
) -> Iterator[tuple[Positions, Array]]:
    """Batches of positions, each with the moves that the player might make there."""
    graph = graph_of(subject.game)
    for seat in seats(side):
        ids = graph.turns_of(seat) if everywhere else reachable(subject, seat)
        # A snapshot allows for a player that has no move where its own play never leads.
        fits = fits_a_table(graph.game)
        policy = (subject.frozen(side=seat, everywhere=everywhere) if fits else subject).policy
        for positions in map(graph.positions, batches(ids)):
            yield positions, policy(positions) > 0
