"""What a policy may offer the judge, beyond its probabilities."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, NamedTuple, Protocol, runtime_checkable

from ttt.core.board import Board
from ttt.core.game import Array, Game
from ttt.core.positions import Rule
from ttt.players.evidence import Evidence

if TYPE_CHECKING:
    from ttt.players.walk import Moves


class WorstCase(NamedTuple):
    """What the strongest opponent can do to one seat."""

    loss: float
    lost_game: tuple[int, ...] | None
    optimal: bool
    sound: bool
    steps: "Sequence[Moves]" = ()
    """The moves that were followed, if it was judged by position. Its clues come from these."""


@runtime_checkable
class Code(Protocol):
    """A policy that runs someone's code, which may be slow, use chance, or remember."""

    def asked(self, samples: int | None, deterministic: bool) -> Rule:
        """The same policy, asking so many times about each position, or believing one answer."""

    def for_one_game(
        self, seed: int | None = None
    ) -> AbstractContextManager[Callable[[Board], Array]]:
        """What to call once for each move of a game. It gives a chance for every cell."""

    def examine(
        self, game: Game, seat: str, by_position: Callable[[], WorstCase]
    ) -> tuple[WorstCase, Evidence]:
        """The worst case that the judge finds `by_position`, checked against whole games."""
