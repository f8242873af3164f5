"""What a caller can say about a file, where the file itself does not settle it."""

from dataclasses import dataclass

from ttt.core.game import Game, mark_named
from ttt.support.notation import Marks


@dataclass(frozen=True)
class Options:
    """None leaves a question to the file."""

    game: Game | None = None
    first_cell: int | None = None
    marks: Marks | None = None
    to_move: str | None = None
    skip_bad: bool | None = None
    """None where leaving out bad rows is not on offer."""
    move_column: str | int | None = None
    """Its name, or its place counted from 1; False if no column holds moves."""

    def __post_init__(self) -> None:
        if self.first_cell not in (None, 0, 1):
            raise ValueError(f"first_cell must be 0 or 1; got {self.first_cell!r}.")
        if self.to_move is not None:
            object.__setattr__(self, "to_move", mark_named("to_move", self.to_move))

    @property
    def first_cells(self) -> tuple[int, ...]:
        """The numbers that the top left cell might have."""
        return (0, 1) if self.first_cell is None else (int(self.first_cell),)
