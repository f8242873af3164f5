"""Rules of thumb.

A rule takes a batch of positions and gives a (positions, cells) array of weights: the empty
cells that it offers, and how strongly. A row of zeros offers nothing.
"""

import numpy as np

from ttt.core.combining import first_of, sometimes
from ttt.core.game import Array
from ttt.core.positions import Positions
from ttt.core.solver import solve

__all__ = [
    "any_cell", "avoid_loss", "block", "centre", "corner", "extend", "first_of", "fork",
    "keep_value", "minimax", "most_empty_lines", "most_live_lines", "open_line",
    "opposite_corner", "sometimes", "stop_fork", "win",
]  # fmt: skip


def any_cell(at: Positions) -> Array:
    """Every empty cell."""
    return at.empty


def win(at: Positions) -> Array:
    """Cells that complete a line of mine."""
    return at.through(at.lines(mine=at.game.k - 1, theirs=0)) > 0


def block(at: Positions) -> Array:
    """Cells that would complete a line of theirs."""
    return at.through(at.lines(mine=0, theirs=at.game.k - 1)) > 0


def extend(at: Positions) -> Array:
    """Cells on lines that only I have marked, weighted by the number of such lines."""
    return at.through(at.lines(theirs=0) & ~at.lines(mine=0))


def open_line(at: Positions) -> Array:
    """Cells on empty lines, weighted by the number of such lines."""
    return at.through(at.lines(mine=0, theirs=0))


def most_live_lines(at: Positions) -> Array:
    """The cell on the most lines free of their marks, if it leads alone."""
    return _sole_leader(at.through(at.lines(theirs=0)))


def most_empty_lines(at: Positions) -> Array:
    """The cell on the most empty lines, if it leads alone."""
    return _sole_leader(open_line(at))


def fork(at: Positions) -> Array:
    """Cells that make two threats at once."""
    return at.through(at.lines(mine=at.game.k - 2, theirs=0)) >= 2


def stop_fork(at: Positions) -> Array:
    """Take their fork cell. If they have several, threaten so that the reply is not a fork."""
    forks = at.through(at.lines(mine=0, theirs=at.game.k - 2)) >= 2
    ready, forks_on = at.lines(mine=at.game.k - 2, theirs=0), at.along(forks)
    # The reply is the line's other empty cell, so only the cell I play may be a fork cell.
    safe_threats = np.where(
        forks, at.through(ready & (forks_on == 1)), at.through(ready & (forks_on == 0))
    )
    threaten = (forks.sum(axis=1) > 1) & safe_threats.any(axis=1)
    return np.where(threaten[:, None], safe_threats > 0, forks)


def centre(at: Positions) -> Array:
    """The middle cell, or the middle cells if a side is even."""
    rows, cols = np.divmod(np.arange(at.game.n_cells), at.game.cols)
    off_centre = np.maximum(abs(2 * rows + 1 - at.game.rows), abs(2 * cols + 1 - at.game.cols))
    return at.empty & (off_centre <= 1)


def corner(at: Positions) -> Array:
    """Any corner."""
    cells, cols = at.game.n_cells, at.game.cols
    return at.empty & np.isin(np.arange(cells), [0, cols - 1, cells - cols, cells - 1])


def opposite_corner(at: Positions) -> Array:
    """A corner opposite one of theirs."""
    return corner(at) & at.theirs[:, ::-1]


def minimax(at: Positions) -> Array:
    """The quickest win, else a draw, else the slowest loss."""
    scores = solve(at.game).scores(at)
    return scores == scores.max(axis=1, keepdims=True)


def keep_value(at: Positions) -> Array:
    """Every move that keeps a win a win, and a draw a draw."""
    values = np.sign(solve(at.game).scores(at))
    return at.empty & (values == values.max(axis=1, keepdims=True))


def avoid_loss(at: Positions) -> Array:
    """Every move after which the opponent cannot force a win."""
    return solve(at.game).scores(at) >= 0


def _sole_leader(counts: Array) -> Array:
    by_cell = np.ascontiguousarray(counts.T)  # NumPy reduces a long axis far faster.
    leaders = (by_cell == by_cell.max(axis=0)) & (by_cell > 0)
    return (leaders & (leaders.sum(axis=0) == 1)).T
