"""A plain minimax, and the bugs that people usually put in it."""

from functools import cache

import naive

ROWS, COLUMNS, DIAGONALS = naive.LINES[:3], naive.LINES[3:6], naive.LINES[6:]

TIES = {
    "lowest": lambda cells: cells[:1],
    "highest": lambda cells: cells[-1:],
    "centre, then corners": lambda cells: [min(cells, key=[4, 0, 2, 6, 8, 1, 3, 5, 7].index)],
    "any": lambda cells: cells,
}

BUGS = {
    **{f"no line {line}": {"missing": (line,)} for line in naive.LINES},
    "no rows": {"missing": tuple(ROWS)},
    "no columns": {"missing": tuple(COLUMNS)},
    "no diagonals": {"missing": tuple(DIAGONALS)},
    **{f"looks {moves} ahead": {"horizon": moves} for moves in (1, 2, 3, 4)},
    "O's choice has the wrong sign": {"o_picks": min},
    "O's score has the wrong sign": {"o_win": -1},
    "a slow win scores the same": {"hurry": False},
    "a draw scores as a loss": {"draw": -1},
}


@cache
def scorer(missing=(), horizon=9, o_picks=max, o_win=1, hurry=True, draw=0):
    """From a board to the cells that the search likes best."""
    lines = [line for line in naive.LINES if line not in missing]

    @cache
    def value(board, me, ahead):
        for a, b, c in lines:
            if board[a] == board[b] == board[c] != ".":
                size = 1 + hurry * board.count(".")
                return size * (1 if board[a] == me else -1) * (o_win if me == "O" else 1)
        if "." not in board:
            return draw
        if ahead == 0:
            return 0
        values = [value(naive.after(board, cell), me, ahead - 1) for cell in naive.empties(board)]
        return max(values) if naive.turn(board) == me else min(values)

    def best(board):
        me = naive.turn(board)
        values = {c: value(naive.after(board, c), me, horizon - 1) for c in naive.empties(board)}
        top = (o_picks if me == "O" else max)(values.values())
        return [cell for cell in values if values[cell] == top]

    return best


def minimax(ties, **bugs):
    """From a board's text to {cell: weight}."""
    return cache(lambda board: dict.fromkeys(TIES[ties](scorer(**bugs)(board)), 1))
