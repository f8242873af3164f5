"""A player's imperfect moves, one by one."""

from typing import TYPE_CHECKING

import numpy as np

from ttt.asking.evidence import gather_evidence
from ttt.core.enumeration import graph_of, require_small
from ttt.core.game import seats
from ttt.core.solver import GRADES, solve
from ttt.players.base import Player
from ttt.players.walk import reachable

if TYPE_CHECKING:
    import pandas as pd


@gather_evidence()
def mistakes(subject: Player, side: str | None, everywhere: bool) -> "pd.DataFrame":
    """A row for each imperfect move. Those that an opponent can bring about come first."""
    import pandas as pd

    require_small(subject.game, "A table of mistakes")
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
