"""A player is a function from positions to move probabilities."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ttt._board import Board, BoardLike, require_unfinished
from ttt._bots import Bot, NoMoveError
from ttt._game import MAX_TABLE_CELLS, STANDARD, Array, Game, common_game, require_at_most
from ttt._graph import graph_of
from ttt._positions import Positions
from ttt.rules import Rule, first_of


@dataclass(frozen=True, eq=False, repr=False)
class Player:
    """Make one with `ttt.player`, `Player.from_rules` or `Player.from_function`."""

    name: str
    game: Game
    _policy: Rule

    @classmethod
    def from_rules(cls, *rules: Rule, name: str = "player", game: Game = STANDARD) -> "Player":
        """Follow the first rule that offers anything, picking in proportion to its weights."""
        return cls(name, game, first_of(*rules))

    @classmethod
    def from_function(
        cls,
        function: Callable[[Board], Any],
        *,
        name: str | None = None,
        game: Game = STANDARD,
        samples: int | None = None,
        deterministic: bool = False,
    ) -> "Player":
        """Wrap `function(board)`, which returns a cell, a (row, col) pair or {cell: weight}.

        A function that returns a cell may be choosing at random, so it is asked `samples` times
        about each position (by default 20, or fewer if it is slow) unless `deterministic`.
        """
        name = name or str(getattr(function, "__name__", "bot"))
        return cls(name, game, Bot(function, name, samples, deterministic))

    def __repr__(self) -> str:
        return f"<Player {self.name!r}, {self.game}>"

    def moves(self, board: BoardLike) -> dict[int, float]:
        """{cell: probability} for the moves that it might make."""
        board = Board.parse(board, game=self.game)
        require_unfinished(board)
        [chances] = self.probabilities(Positions.of([board]))
        return {cell: chance for cell, chance in enumerate(chances.tolist()) if chance}

    def probabilities(self, positions: Positions) -> Array:
        """(positions, cells): the chance of each move in each position."""
        common_game(self, positions)
        chances = self._policy(positions)
        answered = np.einsum("pc->p", chances) > 0
        if not answered.all() or not chances.min(initial=0) >= 0:
            board = next(iter(positions[~(answered & (chances >= 0).all(axis=1))]))
            raise NoMoveError(
                self.name,
                board,
                "has no move",
                "A table needs a row for it; a list of rules needs one that offers a cell, "
                "with no negative weight.",
            )
        return chances

    def without_chance(self) -> "Player":
        """The same player, always taking the lowest-numbered cell where it had a choice."""
        one_hot = np.eye(self.game.n_cells)
        return Player(
            self.name, self.game, lambda at: one_hot[(self.probabilities(at) > 0).argmax(axis=1)]
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write its moves as a CSV table, which `ttt.player(path)` loads."""
        from ttt._player_files import write_player

        write_player(self, path)


def tabulated(table: Array, name: str, game: Game) -> Player:
    """The player whose probabilities are a (unfinished positions, cells) table."""
    return Player(name, game, lambda at: table[graph_of(game).find(at)])


def answers(player: Player, ids: Array) -> Array:
    """Its probabilities in these positions, with zeros wherever it has no move."""
    require_at_most(player.game, MAX_TABLE_CELLS, "A table of moves")
    positions = graph_of(player.game).positions(ids)
    with suppress(NoMoveError):
        return player.probabilities(positions)
    table = np.zeros(positions.empty.shape)
    for row in range(len(positions)):
        with suppress(NoMoveError):
            table[row] = player.probabilities(positions[row : row + 1])
    return table
