"""The board to play on: the tables that web/board.js looks things up in, and its HTML."""

import json
from collections.abc import Sequence
from html import escape
from typing import Any

import numpy as np

from ttt._bots import Bot
from ttt._drawing import board_image
from ttt._exact import playable_seats
from ttt._game import STANDARD, Array, coordinates
from ttt._graph import graph_of
from ttt._paths import PACKAGE
from ttt._player import Player, answers
from ttt._solver import GRADES, solve


def playboard(opponents: Sequence[Player], chosen: int = 0) -> str:
    """Self-contained HTML. Where scripts cannot run, it shows an empty board and says why."""
    if not opponents or opponents[0].game != STANDARD:
        raise ValueError(f"The board needs one or more players of {STANDARD}.")
    graph, solution = graph_of(STANDARD), solve()
    boards, unfinished = list(graph.positions(np.arange(graph.size))), solution.unfinished()
    tables = {
        "boards": " ".join(map(str, boards)),
        "winners": "".join(board.winner or "." for board in boards[graph.finished]),
        "lines": STANDARD.lines,
        "cellNames": list(coordinates(STANDARD)),
        "gradeNames": GRADES,
        "grades": _packed(solution.grades(unfinished)),
        "values": _packed(np.sign(solution.scores(unfinished))),
        "players": [_opponent(one) for one in opponents],
        "chosen": chosen,
    }
    data = escape(json.dumps(tables, separators=(",", ":")), quote=False).replace("'", "&#39;")
    style, script = (
        (PACKAGE / "web" / f"board.{kind}").read_text("utf-8") for kind in ("css", "js")
    )
    return (
        f"<style>{style}</style>"
        f"<div class='ttt-play' data-lm-suppress-shortcuts='true' data-tables='{data}'>"
        f"{board_image('.' * STANDARD.n_cells, STANDARD)}"
        "<p>To play here, run this cell or allow scripts.</p></div>"
        f"<script>{script}</script>"
    )


def _opponent(player: Player) -> dict[str, Any]:
    """Its moves, and the seats that it can fill. A bot is asked only where play can lead."""
    graph, seats = graph_of(STANDARD), playable_seats(player)
    ids = (
        np.concatenate(list(seats.values()))
        if isinstance(player._policy, Bot)
        else graph.unfinished
    )
    table = np.zeros((graph.n_unfinished, STANDARD.n_cells))
    table[ids] = answers(player, ids)
    return {"name": player.name, "seats": list(seats), "moves": _packed(table)}


def _packed(table: Array) -> dict[str, Any]:
    """A table as its different rows, and the one that each position has."""
    rows, index = np.unique(table, axis=0, return_inverse=True)
    short = [
        [int(value) if value == int(value) else value for value in row] for row in rows.tolist()
    ]
    return {"rows": short, "index": index.ravel().tolist()}
