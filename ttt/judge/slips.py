"""A player's imperfect moves, one by one."""

from typing import TYPE_CHECKING

import numpy as np

from ttt.adapters.evidence import question
from ttt.core.game import MAX_TABLE_CELLS, Game, require_at_most, seats
from ttt.core.graph import graph_of
from ttt.core.solver import GRADES, solve
from ttt.players.walk import reachable
from ttt.roster import PlayerLike, player

if TYPE_CHECKING:
    import pandas as pd


@question()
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
    require_at_most(subject.game, MAX_TABLE_CELLS, "A table of mistakes")
    graph = graph_of(subject.game)
    met = np.concatenate([reachable(subject, seat) for seat in seats(side)])
    chances = subject.frozen(side=side, everywhere=everywhere).policy(graph.everywhere)
    grades = solve(subject.game).grades(graph.everywhere)
    faults = [GRADES.index(name) for name in ("slow win", "missed win", "blunder")]
    rows, cells = np.nonzero((chances > 0) & np.isin(grades, faults))
    boards = list(graph.positions(rows))
    columns = {
        "board": [str(board) for board in boards],
        "to_move": [board.to_move for board in boards],
        "move": cells,
        "probability": chances[rows, cells],
        "grade": np.array(GRADES)[grades[rows, cells]],
        "best": [" ".join(map(str, np.flatnonzero(row == 0))) for row in grades[rows]],
        "reachable": np.isin(rows, met),
    }
    order = np.lexsort((-grades[rows, cells], ~np.isin(rows, met)))
    return pd.DataFrame(columns).iloc[order].reset_index(drop=True)
