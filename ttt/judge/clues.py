"""Why a player loses: patterns in its mistakes, in the positions that play can lead to."""

import textwrap
from collections.abc import Sequence
from functools import partial

import numpy as np

from ttt.core.enumeration import graph_of
from ttt.core.game import STANDARD, Array, Game
from ttt.core.positions import Positions
from ttt.core.solver import solve
from ttt.judge.skills import count, failing_moves, foresight
from ttt.players.policies import Numbering
from ttt.players.walk import Moves

FEWEST = 3
"""Fewer mistakes than this make no pattern, and are only counted."""

_EVERYDAY = {2: "block", 3: "make a fork", 4: "stop a fork", 5: "set up a fork"}


def clues(game: Game, steps: Sequence[Moves], sampled: bool, numbering: Numbering) -> list[str]:
    """Sentences on one seat, from the moves that its audit followed. Sound, quick play has none."""
    at, offered = _met(game, steps)
    needed = foresight(at)
    lines_missed = partial(
        _lines_missed, own=numbering if numbering.noun == "cell" else Numbering()
    )
    patterns = (clue(at, offered, needed) for clue in (_plays_to_lose, lines_missed, _how_far))
    found = [next(filter(None, patterns), ""), _wins_passed_over(at, offered, needed)]
    opening = "In the answers seen, it" if sampled else "It"
    return [f"{opening} {clue}." for clue in found if clue]


def _met(game: Game, steps: Sequence[Moves]) -> tuple[Positions, Array]:
    """The positions that an opponent can bring about, and the moves that might be made there."""
    graph = graph_of(game)
    reached, offered = np.arange(graph.size) == 0, np.zeros((graph.size, game.n_cells), bool)
    for moves in steps:
        made = np.broadcast_to(reached[moves.source], moves.cell.shape)
        if moves.chance is not None:
            made = offered[moves.source, moves.cell] = made & (moves.chance > 0)
        reached[moves.target[made]] = True
    ids = np.flatnonzero(offered.any(axis=1))
    return graph.positions(ids), offered[ids]


def _plays_to_lose(at: Positions, offered: Array, needed: Array) -> str:
    urgent = np.isin(needed, (1, 2)).any(axis=1)
    if urgent.sum() < FEWEST or (offered & (needed == 0))[urgent].any():
        return ""
    return (
        f"plays as if to lose, as a score with the wrong sign would make it: it goes wrong in all "
        f"{urgent.sum():,} positions where a win or a loss is one or two moves away"
    )


def _lines_missed(at: Positions, offered: Array, needed: Array, own: Numbering) -> str:
    game, playable = at.game, at.along(at.legal) > 0
    to_win, to_block = at.lines(mine=game.k - 1) & playable, at.lines(theirs=game.k - 1) & playable
    urgent = np.where(to_win.any(axis=1, keepdims=True), to_win, to_block)
    misses = urgent[(offered & (needed > 0)).any(axis=1)].sum(axis=0)
    lines = [game.lines[line] for line in np.flatnonzero(misses)]
    kinds = {{1: "row", game.cols: "column"}.get(line[1] - line[0], "diagonal") for line in lines}
    on_them = urgent[:, misses > 0].any(axis=1, keepdims=True)
    there = count((needed > 0) & on_them, offered)
    elsewhere = count((needed > 0) & ~on_them & urgent.any(axis=1, keepdims=True), offered)
    is_pattern = len(kinds) == 1 or len(lines) == (misses >= FEWEST).sum() == 2
    if game.misere or not is_pattern or min(there.failed, elsewhere.tested) < FEWEST:
        return ""
    kind = (kinds.pop() if len(kinds) == 1 else "line") + "s" * (len(lines) > 1)
    named = [own.written(line, "-") for line in lines]
    return (
        f"overlooks the {kind} {_listed(named)}: where the "
        f"result hangs on a win or a block, it can miss {there.failed:,} of {there.tested:,} "
        f"there, and none of {elsewhere.tested:,} on other lines"
    )


def _how_far(at: Positions, offered: Array, needed: Array) -> str:
    counts = {int(ahead): count(needed == ahead, offered) for ahead in np.unique(needed) if ahead}
    failed = [ahead for ahead in counts if counts[ahead].failed]
    # Wins in one move have a clue of their own.
    shown = [ahead for ahead in failed if ahead > 1 or at.game.misere][:3]
    if not shown:
        return ""
    first, *rest = (
        f"to {_task(n, at.game)} in {counts[n].failed:,} of {counts[n].tested:,}" for n in shown
    )
    facts = f"can fail {_listed([f'{first} positions', *rest])}"
    if (nearest := failed[0]) == 1 or counts[nearest].failed < FEWEST:
        return facts
    if nearest == 2 and not (_lets_win_go(at, needed) & offered).any():
        return f"plays as if a draw were as bad as a loss: it keeps every forced win, yet {facts}"
    sight = f"{nearest - 1} move{'s' * (nearest > 2)}"
    return f"plays as if it looked at most {sight} ahead: it {facts}"


def _wins_passed_over(at: Positions, offered: Array, needed: Array) -> str:
    passing, what = failing_moves(at)["win in 1"], "pass over an immediate win"
    if not (passing & offered).any():
        passing, what = _lets_win_go(at, needed), "let a forced win go"
    every, costly = count(passing, offered), count(passing & (needed > 0), offered)
    if not every.failed:
        return ""
    examples = passing & offered & (needed > 0) if costly.failed else passing & offered
    board = "/".join(textwrap.wrap(str(*at[int(examples.any(axis=1).argmax())]), at.game.cols))
    text = f'can {what} in {every.failed:,} of {every.tested:,} positions, such as "{board}"'
    if every.failed >= FEWEST and not (offered & (needed > 0)).any():
        return f"{text}; it always wins later, as if a quick win scored no more than a slow one"
    slow = every.failed - costly.failed
    return f"{text}; in {slow:,} of those it still has a forced win" if slow else text


def _lets_win_go(at: Positions, needed: Array) -> Array:
    return (needed > 0) & (solve(at.game).scores(at).max(axis=1, keepdims=True) > 0)


def _task(ahead: int, game: Game) -> str:
    if game == STANDARD and ahead in _EVERYDAY:
        return _EVERYDAY[ahead]
    result = "win" if ahead % 2 == (0 if game.misere else 1) else "loss"
    return f"see a {result} {ahead} move{'s' * (ahead > 1)} away"


def _listed(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
