"""Minimax: what every position and every move is worth."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

import numpy as np

from ttt.core.board import Board, BoardLike, legal_cell, require_unfinished
from ttt.core.enumeration import NOWHERE, batches, graph_of, require_small
from ttt.core.game import STANDARD, Array, Game, GameLike, as_game, common_game
from ttt.core.positions import Positions

if TYPE_CHECKING:
    import pandas as pd

GRADES = ("best", "slow win", "missed win", "blunder", "already lost")

_ILLEGAL = -100


class Solution:
    """A solved game. Get one from `solve`.

    A *score* is from the mover's side: 0 for a draw, above 0 for a win and below for a loss.
    Its size is one more than the cells left empty at the end, so a quick win scores highest.
    """

    def __init__(self, game: Game) -> None:
        self.game = game
        self._graph = graph = graph_of(game)
        # Scores are kept from the side of whoever moved *into* a position.
        self.arriving = scores = np.empty(graph.size + 1, np.int8)
        scores[NOWHERE] = _ILLEGAL
        spare_cells = game.n_cells - graph.moves_made(graph.finished)
        scores[graph.finished] = graph.worth(graph.finished) * (spare_cells + 1)
        for _, stage in reversed(list(graph.stages())):
            for ids in batches(stage):
                scores[ids] = -scores.take(graph.moves(ids)[1]).max(axis=0)

    def __reduce__(self) -> tuple[object, ...]:
        return solve, (self.game,)

    def __repr__(self) -> str:
        result = {1: "X wins", 0: "a draw", -1: "O wins"}[self.value]
        return f"<{self.game}: {result}; {self.n_positions:,} positions>"

    @property
    def value(self) -> int:
        """The result of perfect play, for X: +1, 0 or -1."""
        return -int(np.sign(self.arriving[0]))

    @property
    def n_positions(self) -> int:
        return self._graph.size

    @cached_property
    def n_classes(self) -> int:
        """The number of positions, counting all orientations of one as the same."""
        turned = map(self._graph.turned_codes, batches(np.arange(self.n_positions, dtype=np.int32)))
        return sum(int((codes[0] == codes.min(axis=0)).sum()) for codes in turned)

    def unfinished(self) -> Positions:
        """Every position with a move to make, in order of moves made."""
        return self._graph.positions(self._graph.unfinished)

    def classes(self, positions: Positions) -> Array:
        """For each position, a number that it shares with its other orientations."""
        return self._graph.images(self._find(positions)).min(axis=0)

    def scores(self, positions: Positions) -> Array:
        """(positions, cells): the score of each move. An illegal one scores below any other."""
        return self.arriving.take(self._graph.children(self._find(positions)))

    def grades(self, positions: Positions) -> Array:
        """(positions, cells): each move's index in GRADES, and -1 for an illegal one."""
        scores = self.scores(positions)
        best = scores.max(axis=1, keepdims=True)
        tests = [scores == _ILLEGAL, best < 0, scores == best, scores > 0, scores == 0]
        names = ["already lost", "best", "slow win", "missed win"]
        return np.select(tests, [-1, *map(GRADES.index, names)], GRADES.index("blunder"))

    def best_moves(self, board: BoardLike) -> tuple[int, ...]:
        """The cells that give the quickest win, else a draw, else the slowest loss."""
        board = Board.parse(board, game=self.game)
        require_unfinished(board)
        [scores] = self.scores(Positions.of([board]))
        return tuple(np.flatnonzero(scores == scores.max()).tolist())

    def table(self) -> "pd.DataFrame":
        """A row for each position: board, to_move, moves_made, is_over, value (for X), class."""
        import pandas as pd

        require_small(self.game, "A table of positions")
        ids = np.arange(self.n_positions)
        boards, moves_made = list(self._graph.positions(ids)), self._graph.moves_made(ids)
        columns = {
            "board": [str(board) for board in boards],
            "to_move": [board.to_move for board in boards],
            "moves_made": moves_made.astype(int),
            "is_over": ids >= self._graph.n_unfinished,
            "value": np.sign(self.arriving[ids]) * np.where(moves_made % 2, 1, -1),
            "class": np.unique(self._graph.images(ids).min(axis=0), return_inverse=True)[1],
        }
        return pd.DataFrame(columns)

    def _find(self, positions: Positions) -> Array:
        common_game(self.game, positions)
        return self._graph.find(positions)


@lru_cache(maxsize=4)
def _solved(game: Game) -> Solution:
    return Solution(game)


def solve(game: GameLike = STANDARD) -> Solution:
    """List every position of a game and find its value under perfect play."""
    return _solved(as_game(game))


def grade(
    board: BoardLike,
    cell: int | tuple[int, int],
    *,
    game: GameLike | None = None,
    to_move: str | None = None,
) -> str:
    """Judge a move: "best", "slow win", "missed win", "blunder" or "already lost"."""
    board = Board.parse(board, game=game, to_move=to_move)
    cell = legal_cell(board, cell)
    return GRADES[solve(board.game).grades(Positions.of([board]))[0, cell]]
