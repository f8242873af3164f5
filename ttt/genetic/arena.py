"""The game as evolution sees it: symmetry classes, and the results of games played from them."""

from collections.abc import Iterable
from functools import cached_property
from math import lcm, prod

import numpy as np

from ttt.core.board import Board, BoardLike, require_unfinished
from ttt.core.enumeration import NOWHERE, Graph, graph_of, require_small
from ttt.core.game import STANDARD, Array, GameLike, as_game
from ttt.players.base import Player


class Arena:
    """One unfinished position for each symmetry class, emptiest first. It knows no minimax.

    A *strategy* is a cell for each class. A *tally* counts the games from a position against the
    exhaustive opponent, as (won or drawn, won). A game that ends early counts once for each
    sequence of replies that it cut short, so all moves of a position share one total. With
    gravity the number of replies varies, and where there are fewer each counts for more.
    """

    def __init__(self, game: GameLike = STANDARD) -> None:
        game = as_game(game)
        require_small(game, "Evolution")
        self.game, graph = game, graph_of(game)
        images = graph.images(graph.unfinished)
        ids, self._class_of = np.unique(images.min(axis=0), return_inverse=True)
        self._symmetry = images.argmin(axis=0)
        self.positions = graph.positions(ids)
        self._empties = self.positions.empty.sum(axis=1)

        multiple = _common_multiples(graph)
        ways = np.array([prod(multiple[e:0:-2]) for e in range(game.n_cells + 1)])
        self.totals = ways[self._empties - 1]

        after = graph.children(ids)
        goes_on = (after != NOWHERE) & (after < graph.n_unfinished)
        replies = graph.children(after[goes_on])
        empties = np.broadcast_to(self._empties[:, None] - 1, after.shape)[goes_on]
        self._weights = np.zeros(after.shape, int)
        self._weights[goes_on] = np.take(multiple, empties) // (replies != NOWHERE).sum(axis=1)

        # Tallies have a row for each class, and a last that counts nothing.
        row_of = np.full(graph.size + 1, len(ids), np.int32)
        row_of[: graph.n_unfinished] = self._class_of
        self._replies = np.full((*after.shape, game.n_cells), len(ids), np.int32)
        self._replies[goes_on] = row_of[replies]

        # The games that end with the move itself, or with the reply to it.
        self._ended = _endings(graph, after, 1) * self.totals[:, None, None]
        self.wins_now = self._ended[:, :, 1] > 0
        each = self._weights[goes_on] * ways[np.maximum(empties - 2, 0)]
        self._ended[goes_on] = _endings(graph, replies, -1).sum(axis=1) * each[:, None]

    def __len__(self) -> int:
        return len(self.positions)

    def find(self, board: BoardLike) -> int:
        """The number of a board's class."""
        board = Board.parse(board, game=self.game)
        require_unfinished(board)
        return int(self._class_of[graph_of(self.game).number_of(board)])

    def player(self, strategy: Iterable[int], name: str = "genetic") -> Player:
        """The player that maps each board to its class, and the class's move back."""
        [moves] = self._checked([strategy])
        cells = self.game.symmetries[self._symmetry, moves[self._class_of]]
        return Player.from_table(np.eye(self.game.n_cells)[cells], name=name, game=self.game)

    def loss_rates(self, strategies: Iterable[Iterable[int]]) -> Array:
        """(strategies, classes): the exact share of games lost from each class.

        X starts from class 0, the empty board, and O from the one-mark classes that follow it.
        """
        moves = self._checked(strategies)
        safe = np.zeros((len(moves), len(self) + 1), int)
        offsets = np.arange(len(moves))[:, None, None] * safe.shape[1]
        taken = moves + np.arange(len(self)) * self.game.n_cells
        weights, ended = self._weights.take(taken), self._ended.take(2 * taken)
        for rows, replies in self._replies_by_layer:
            later = np.einsum("scr->sc", safe.take(replies.take(taken[:, rows], axis=0) + offsets))
            safe[:, rows] = later * weights[:, rows] + ended[:, rows]
        return 1 - safe[:, : len(self)] / self.totals

    @cached_property
    def layers(self) -> list[Array]:
        """The classes, grouped from the fullest boards to the emptiest."""
        return [np.flatnonzero(self._empties == e) for e in np.unique(self._empties)]

    @cached_property
    def _replies_by_layer(self) -> list[tuple[slice, Array]]:
        """Each layer's classes, and (moves, replies) cut to the most replies that it has."""
        replies, found = np.sort(self._replies), []
        for rows in self.layers:
            most = (replies[rows] < len(self)).sum(axis=2).max()
            cut = replies.reshape(-1, self.game.n_cells)[:, :most].astype(np.intp)
            found.append((slice(rows[0], rows[-1] + 1), cut))
        return found

    def play(self, row: int, tallies: Array) -> Array:
        """(cells, 2): the tally of each move in a class, given those of all fuller boards."""
        later = tallies[self._replies[row]].sum(axis=1)
        return later * self._weights[row, :, None] + self._ended[row]

    def _checked(self, strategies: Iterable[Iterable[int]]) -> Array:
        moves = np.asarray(strategies if isinstance(strategies, np.ndarray) else list(strategies))
        if not (
            moves.shape[1:] == (len(self),)
            and moves.dtype.kind in "iu"
            and ((moves >= 0) & (moves < self.game.n_cells)).all()
            and self.positions.legal[np.arange(len(self)), moves].all()
        ):
            raise ValueError(f"A strategy is a legal cell for each of the {len(self)} classes.")
        return moves


def _common_multiples(graph: Graph) -> list[int]:
    """For each number of empty cells, a multiple of every number of moves that there can be."""
    at, multiples = graph.everywhere, []
    empties, moves = at.empty.sum(axis=1), at.legal.sum(axis=1)
    for count in range(graph.game.n_cells + 1):
        multiples.append(lcm(*np.unique(moves[empties == count]).tolist() or [count]))
    return multiples


def _endings(graph: Graph, ids: Array, side: int) -> Array:
    """(..., 2): is the game over and not lost, and is it won? `side` is 1 if we moved last."""
    worth, over = side * graph.worth(ids), ids >= graph.n_unfinished
    return np.stack([over & (worth >= 0), over & (worth > 0)], axis=-1)
