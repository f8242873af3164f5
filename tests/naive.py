"""A second, slow implementation in plain Python and fractions. It shares nothing with ttt."""

from collections import Counter
from fractions import Fraction
from functools import cache, partial

EMPTY = "." * 9
LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


@cache
def turn(board):
    return "X" if board.count("X") == board.count("O") else "O"


def empties(board):
    return [cell for cell in range(9) if board[cell] == "."]


@cache
def after(board, cell):
    return board[:cell] + turn(board) + board[cell + 1 :]


@cache
def winner(board):
    return next((board[a] for a, b, c in LINES if board[a] == board[b] == board[c] != "."), None)


def over(board):
    return bool(winner(board)) or "." not in board


@cache
def positions():
    found, layer = {EMPTY}, {EMPTY}
    while layer:
        layer = {after(b, cell) for b in layer if not over(b) for cell in empties(b)}
        found |= layer
    return sorted(found)


def unfinished():
    return [board for board in positions() if not over(board)]


@cache
def score(board):
    """For the side to move; larger for a quicker win."""
    if over(board):
        return -(board.count(".") + 1) if winner(board) else 0
    return max(-score(after(board, cell)) for cell in empties(board))


def grade(board, cell):
    best, got = score(board), -score(after(board, cell))
    if best < 0:
        return "already lost"
    return (
        "best"
        if got == best
        else "slow win"
        if got > 0
        else "missed win"
        if got == 0
        else "blunder"
    )


def lines_with(board, mine, theirs):
    me = turn(board)
    them = "O" if me == "X" else "X"
    marks = {line: [board[c] for c in line] for line in LINES}
    return [line for line, m in marks.items() if m.count(me) in mine and m.count(them) in theirs]


def through(board, mine, theirs):
    return Counter(c for line in lines_with(board, mine, theirs) for c in line if board[c] == ".")


def leader(counts):
    top = [cell for cell in counts if counts[cell] == max(counts.values())]
    return Counter(top if len(top) == 1 else [])


def share(*offers):
    weights = next(offer for offer in offers if offer)
    return {cell: Fraction(weight, sum(weights.values())) for cell, weight in weights.items()}


def ideal_offers(board):
    forks, theirs = (
        [c for c, n in through(board, [a], [b]).items() if n > 1] for a, b in [(1, 0), (0, 1)]
    )
    pairs = [[c for c in line if board[c] == "."] for line in lines_with(board, [1], [0])]
    threats = {mine for pair in pairs for mine, reply in (pair, pair[::-1]) if reply not in theirs}
    corners = [c for c in (0, 2, 6, 8) if board[c] == "."]
    opposite = [c for c in corners if board[8 - c] not in (".", turn(board))]
    centre = [4] * (board[4] == ".")
    return map(
        Counter, [forks, threats if len(theirs) > 1 else [], theirs, centre, opposite, corners]
    )


@cache
def moves(name, board):
    anywhere = Counter(empties(board))
    win, block = Counter(set(through(board, [2], [0]))), Counter(set(through(board, [0], [2])))
    opening = through(board, [0], [0])
    build = through(board, [1, 2], [0]), opening, anywhere
    match name:
        case "random":
            return share(anywhere)
        case "novice":
            return share(win, anywhere)
        case "beginner":
            mixed = {c: share(anywhere)[c] + share(*build).get(c, 0) for c in anywhere}
            return share(win, block, mixed)
        case "intermediate":
            return share(win, block, *build)
        case "expert":
            return share(
                win, block, leader(through(board, [0, 1, 2], [0])), leader(opening), *build
            )
        case "ideal":
            return share(win, block, *ideal_offers(board), anywhere)
    return share(Counter(c for c in anywhere if -score(after(board, c)) == score(board)))


def odds(x, o):
    """x and o are functions from a board to {cell: probability}."""

    @cache
    def from_board(board):
        if over(board):
            return [Fraction(winner(board) == mark) for mark in ("X", None, "O")]
        chances = (x if turn(board) == "X" else o)(board)
        return [
            sum(Fraction(p) * from_board(after(board, c))[i] for c, p in chances.items())
            for i in range(3)
        ]

    return from_board(EMPTY)


def wins_against_random(player):
    """As X and as O."""
    anyone = partial(moves, "random")
    return odds(player, anyone)[0], odds(anyone, player)[2]


CEILING = Fraction(191, 192), Fraction(866, 945)


def depth(board, cell):
    """How far off the end is after this move, found by playing the rest of the game perfectly."""
    board, played = after(board, cell), 1
    while not over(board):
        board, played = min((after(board, c) for c in empties(board)), key=score), played + 1
    return "1" if played <= 2 else "2" if played <= 4 else "3+"


@cache
def failing_moves(board):
    """{skill: the moves that fail it}, for the skills that this board tests."""
    worth = {cell: -score(after(board, cell)) for cell in empties(board)}
    best, found = max(worth, key=worth.get), {}
    for cell, got in worth.items():
        if got < 0 <= worth[best]:
            found.setdefault(f"avoid loss in {depth(board, cell)}", set()).add(cell)
        if worth[best] > 0 and got < (worth[best] if depth(board, best) == "1" else 1):
            found.setdefault(f"win in {depth(board, best)}", set()).add(cell)
    return found


def met(player, seat):
    """The boards on which an opponent can make a player move."""
    found, layer = set(), {EMPTY}
    while layer := {board for board in layer if not over(board)}:
        found |= {board for board in layer if turn(board) == seat}
        layer = {after(b, c) for b in layer for c in (player(b) if b in found else empties(b))}
    return found
