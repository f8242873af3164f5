"""One notebook's run: its settings, where its results go, and where its inputs came from."""

import hashlib
import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ttt._game import whole_number
from ttt._paths import SHIPPED, STAGE, reports_folder, write_whole
from ttt._player import Player
from ttt._roster import LEARNERS, player

if TYPE_CHECKING:
    import pandas as pd

    from ttt._sweep import Task

NOTE = "application/vnd.ttt.note+json"
"""The type of the unseen outputs that tell the reports what a notebook read and wrote."""


@dataclass(frozen=True)
class Trained:
    """A learner's table, and how it was made."""

    table: Path
    digest: str
    facts: Mapping[str, Any]

    @cached_property
    def player(self) -> Player:
        return player(self.table)

    @property
    def origin(self) -> str:
        shipped = self.table.is_relative_to(SHIPPED)
        where = "shipped with the project" if shipped else "from the output folder"
        if self.facts.get("digest") != self.digest:
            return f"{where}, but changed since it was trained"
        stopped = "" if self.facts["finished"] else ", which ran out of budget"
        return f"{where}, trained with seed {self.facts['seed']}{stopped}"

    @property
    def finished(self) -> bool:
        return bool(self.facts.get("finished", True))


def find_trained(name: str, *folders: Path) -> Trained:
    """A learner from the first of these output folders that has it, or else the shipped one."""
    if name not in LEARNERS:
        raise ValueError(f"The trained players are {', '.join(LEARNERS)}; got {name!r}.")
    tables = (folder / "data" / "players" / f"{name}.csv" for folder in folders)
    shipped = SHIPPED / "players" / f"{name}.csv"
    table = next((table for table in tables if table.exists()), shipped)
    facts = table.with_suffix(".json")
    known = json.loads(facts.read_bytes()) if facts.exists() else {}
    return Trained(table, _digest(table), known)


@dataclass(frozen=True)
class Run:
    """Made from a notebook's parameters, in the cell after them."""

    seed: int = 0
    quick: bool = False
    jobs: int = 1
    out: str | None = None
    _: KW_ONLY
    thorough: bool = False
    scheduler: str = ""

    def __post_init__(self) -> None:
        whole_number("seed", self.seed, 0)
        whole_number("jobs", self.jobs, 1)
        for name in ("quick", "thorough"):
            if not isinstance(value := getattr(self, name), bool):
                raise ValueError(f"{name} must be True or False, capitalised; got {value!r}.")
        if self.quick and self.thorough:
            raise ValueError("quick and thorough cannot both be set. Choose one.")
        reports_folder(self.out)

    def budget(self, quick: Any, usual: Any, thorough: Any = None) -> Any:
        """Whichever of the values this run's settings call for."""
        if self.thorough and thorough is not None:
            return thorough
        return quick if self.quick else usual

    def path(self, name: str) -> Path:
        """Where to write a file called `name`, under the output folder's data/."""
        data = self._folders[0] / "data"
        if not (data / name).resolve().is_relative_to(data.resolve()):
            raise ValueError(f"{name!r} is outside the output folder. Give a plain name.")
        (data / name).parent.mkdir(parents=True, exist_ok=True)
        _note(wrote=f"data/{name}")
        return data / name

    def save(self, table: "pd.DataFrame", name: str) -> None:
        """Write a table as CSV, with any text that a spreadsheet would run made harmless."""
        write_whole(self.path(name), table.map(as_text).to_csv(index=False, lineterminator="\n"))

    def keep(self, learner: Player, *, finished: bool, cost: str) -> None:
        """Store a trained player, with its seed and its cost, for the notebooks that follow."""
        table = self.path(f"players/{learner.name}.csv")
        learner.save(table)
        facts = {"seed": self.seed, "finished": finished, "cost": cost, "digest": _digest(table)}
        write_whole(table.with_suffix(".json"), json.dumps(facts, indent=2) + "\n")

    def learners(self) -> dict[str, Player]:
        """The trained players, from the output folder or else as shipped. It says which."""
        from ttt.show import say

        found = {name: find_trained(name, *self._folders) for name in LEARNERS}
        say("\n".join(f"- `{name}`: {one.origin}." for name, one in found.items()))
        _note(read={name: one.digest for name, one in found.items()})
        return {name: one.player for name, one in found.items()}

    def finished(self, name: str) -> bool:
        """False for a learner whose training ran out of budget."""
        return name not in LEARNERS or find_trained(name, *self._folders).finished

    def shipped(self, name: str) -> Path:
        """A file in the project's own data/."""
        return SHIPPED / name

    def sweep(self, task: "Task", **grid: Sequence[Any]) -> "pd.DataFrame":
        """Call `task` with each combination of values. It returns a dict; each call is a row.

        A thorough run stores each result as it comes, and resumes from them.
        """
        from ttt._sweep import sweep

        cache = reports_folder(self.out) / ".cache" if self.thorough else None
        return sweep(task, grid, jobs=self.jobs, scheduler=self.scheduler, cache=cache)

    @property
    def _folders(self) -> list[Path]:
        stage = [Path(os.environ[STAGE])] if STAGE in os.environ else []
        return [*stage, reports_folder(self.out)]


def as_text(value: Any) -> Any:
    """A value for a CSV file: text that would start a formula gets an apostrophe in front."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value


def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]


def _note(**facts: Any) -> None:
    if STAGE in os.environ:
        from IPython.display import publish_display_data

        publish_display_data({NOTE: facts, "text/plain": ""})
