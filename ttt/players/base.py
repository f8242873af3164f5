"""A player is a function from positions to move probabilities."""

import os
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ttt.adapters import models
from ttt.adapters.arrays import as_probabilities, blank_table
from ttt.adapters.asking import CHECKS, SAMPLES
from ttt.adapters.evidence import Evidence, question, report
from ttt.adapters.functions import Bot, NoMoveError
from ttt.adapters.rules import checked, is_ours
from ttt.core.board import Board, BoardLike, require_unfinished
from ttt.core.game import STANDARD, Array, Game, common_game, seats
from ttt.core.graph import graph_of
from ttt.core.positions import Positions, Rule
from ttt.players.tables import Table
from ttt.players.values import Values, best_cells
from ttt.players.walk import playable_seats, reachable
from ttt.rules import Combined
from ttt.support.notation import Marks
from ttt.support.paths import write_whole


@dataclass(frozen=True, eq=False, repr=False)
class Player:
    """Make one with `ttt.player`, or with one of the `from_` methods.

    It follows whatever it was made from, as that changes. Only a table and `frozen` stand still.
    """

    name: str
    game: Game
    policy: Rule

    @classmethod
    def from_rules(cls, *rules: Rule, name: str = "player", game: Game = STANDARD) -> "Player":
        """Follow the first rule that offers anything, picking in proportion to its weights."""
        listed = Combined(rules)
        unknown = [
            getattr(rule, "__name__", "a rule")
            for rule in listed.within()
            if not (isinstance(rule, Combined) or is_ours(rule))
            and getattr(rule, "__func__", None) is not cls.probabilities  # It reports for itself.
        ]
        times = SAMPLES if game.n_cells <= STANDARD.n_cells else CHECKS
        return cls(name, game, checked(listed.decide, unknown, times) if unknown else listed.decide)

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

    @classmethod
    def from_table(cls, array: Any, *, name: str = "table", game: Game = STANDARD) -> "Player":
        """Play from a copy of these probabilities: a row for each of `solve(game).unfinished()`."""
        return cls(name, game, Table(as_probabilities(array, game)))

    @classmethod
    def from_values(
        cls, values: Any, *, name: str = "values", game: Game = STANDARD, marks: Marks | None = None
    ) -> "Player":
        """Play the empty cell with the highest value for the mover; any of them, if several tie.

        `values` is {board: {cell: value}}, {board: a value for each cell}, {(board, cell): value},
        an array shaped as for `from_table`, or a function from a board to its values. What is
        missing counts as 0, or as a defaultdict's default. `marks` is for boards in numbers.
        """
        if callable(values) and not isinstance(values, Mapping):
            return cls.from_function(partial(best_cells, values), name=name, game=game)
        return cls(name, game, Values(values, game, marks))

    @classmethod
    def from_model(
        cls, classifier: Any, *, name: str | None = None, game: Game = STANDARD
    ) -> "Player":
        """Play the empty cell that a fitted classifier of `neural.inputs` finds likeliest."""
        policy, name = partial(models.likeliest, classifier), name or type(classifier).__name__
        policy(Positions.of([Board.empty(game=game)]))
        return cls(name, game, checked(policy, [name], CHECKS))

    def __repr__(self) -> str:
        return f"<Player {self.name!r}, {self.game}>"

    def moves(self, board: BoardLike) -> dict[int, float]:
        """{cell: probability} for the moves that it might make."""
        [chances] = self.probabilities(Positions.of([board], game=self.game))
        return {cell: chance for cell, chance in enumerate(chances.tolist()) if chance}

    @question()
    def probabilities(self, positions: Positions) -> Array:
        """(positions, cells): the chance of each move in each position."""
        if not isinstance(positions, Positions):
            raise ValueError("probabilities takes ttt.Positions. For one board, use moves.")
        common_game(self, positions)
        over = positions.lines(theirs=self.game.k).any(axis=1) | ~positions.empty.any(axis=1)
        for board in positions[over] if over.any() else ():
            require_unfinished(board)
        return self._complete(self.policy(positions), lambda rows: positions[rows])

    def in_positions(self, ids: Array) -> Array:
        """`probabilities`, for unfinished positions given by their numbers."""
        graph, table = graph_of(self.game), self.as_table()
        chances = table.rows(ids) if table else self.policy(graph.positions(ids))
        return self._complete(chances, lambda rows: graph.positions(ids[rows]))

    def without_chance(self, *, likeliest: bool = False) -> "Player":
        """The same player, always taking the lowest-numbered cell where it had a choice.

        That may be a move that it hardly ever makes: `likeliest=True` takes its likeliest instead.
        """

        def chosen(at: Positions) -> Array:
            chances = self.probabilities(at)
            cells = (chances if likeliest else chances > 0).argmax(axis=1)
            if (chances[np.arange(len(at)), cells] < chances.max(axis=1, initial=0)).any():
                report(Evidence(notes={_NOT_LIKELIEST}))
            return np.eye(self.game.n_cells)[cells]

        return replace(self, policy=chosen)

    def frozen(self, *, side: str | None = None, everywhere: bool = True) -> "Player":
        """A snapshot: its table as it is now, and what that rests on.

        `side` and `everywhere=False` spare a slow bot the positions that it will never meet.
        """
        table, graph = blank_table(self.game, 0.0), graph_of(self.game)
        with question() as found:
            met = (
                playable_seats(self)
                if side is None
                else {s: reachable(self, s) for s in seats(side)}
            )
            for seat, ids in met.items():
                ids = graph.turns_of(seat) if everywhere else ids
                table[ids] = self._where_it_can(ids)
        return replace(self, policy=Table(table, found))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write its moves as a CSV table, which `ttt.player(path)` loads."""
        snapshot = self.frozen()
        if len(whole := playable_seats(snapshot)) == 1:
            only = "".join(whole)
            warnings.warn(f"{self.name} can play only {only}, so only that is saved.", stacklevel=2)
        assert isinstance(snapshot.policy, Table)
        write_whole(path, snapshot.policy.csv(self.game))

    def as_table(self) -> Table | None:
        """Its table as it is now, if it plays from one."""
        policy = self.policy.table() if isinstance(self.policy, Values) else self.policy
        return policy if isinstance(policy, Table) else None

    def _complete(self, chances: Array, positions: Callable[[Array], Positions]) -> Array:
        if not (totals := np.einsum("pc->p", chances)).all():
            remedy = (
                "A table needs a row for it; a list of rules needs one that always offers a cell."
            )
            raise NoMoveError(self.name, next(iter(positions(totals == 0))), "has no move", remedy)
        return chances

    def _where_it_can(self, ids: Array) -> Array:
        """Its probabilities in these positions, with zeros wherever it has no move."""
        with suppress(NoMoveError):
            return self.in_positions(ids)
        table = np.zeros((len(ids), self.game.n_cells))
        for row in range(len(ids)):
            with suppress(NoMoveError):
                table[row] = self.in_positions(ids[row : row + 1])
        return table


_NOT_LIKELIEST = (
    "without_chance() took the lowest-numbered cell, not the likeliest. "
    "For that, use without_chance(likeliest=True)."
)
