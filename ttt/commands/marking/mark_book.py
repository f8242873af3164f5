"""The marks as files: a CSV, an index, and a page for each author."""

import csv
import io
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from statistics import mean
from typing import Any

import jinja2
from markupsafe import Markup

from ttt.commands.marking.main_file import files_in
from ttt.core.board import Board
from ttt.core.game import STANDARD, Game
from ttt.judge.referee import replay
from ttt.judge.wording import percent, what_can_be_forced
from ttt.judge.worst_case import due
from ttt.notebook.results import as_text
from ttt.show.figures import mistake, strip
from ttt.system.locks import OURS, turn_in
from ttt.system.origins import PACKAGE
from ttt.system.writing import is_systems_fault, write_whole

NO_CODE = "no code"
"""The verdict on an entry that holds only documents."""

_SIGNATURE = '<meta name="generator" content="ttt mark">'
_COLUMNS = [
    "file", "verdict", "as_x", "as_o", "worst_loss_x", "worst_loss_o", "share_of_ceiling",
    "lost_game", "error", "notes", "page",
    "optimal_x", "optimal_o", "sound_x", "sound_o", "lost_as", "file_run",
]  # fmt: skip
_HEADER = ",".join(_COLUMNS[: _COLUMNS.index("page") + 1])
"""How marks.csv begins in every release."""
_SHEETS = {"marks.csv": "utf-8", "marks-excel.csv": "utf-8-sig"}
"""Excel reads UTF-8 only after a byte-order mark, which a script would take for part of a name."""
_LONGEST_NAME = 240
"""Bytes of a submission's name that its page keeps. File systems allow 255."""
_PAUSE = 50
"""The lists are written again after this many times as long as writing them took."""


class MarkBook:
    """Written as the marking goes, so that an interruption keeps what is done.

    Earlier marks stay whole until the new ones are, which meanwhile grow in `unfinished`.
    """

    def __init__(self, folder: Path, names: list[str]) -> None:
        self.folder, self._pages = folder, _page_names(names)
        self.rows: list[dict[str, Any]] = []
        self.stand_ins: dict[str, str] = {}
        """For each sheet that could not be replaced, the file that was written in its place."""
        self._next_write = 0.0
        loader = jinja2.FileSystemLoader(
            [PACKAGE / "commands" / part / "templates" for part in ("marking", "site")]
        )
        self._site = jinja2.Environment(loader=loader, autoescape=True)
        self._site.globals.update(signature=Markup(_SIGNATURE), percent=percent, due=due)
        self._site.globals.update(replay=replay, strip=strip, mistake=mistake, Board=Board)
        self._about: dict[str, Any] = {}
        self.summaries: dict[str, dict[str, Any]] = {}

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A block in which the folder is locked, and submissions can be added."""
        if not (self.folder / OURS).exists():  # So as to leave no lock in a folder that is refused.
            self._require_ours()
        with turn_in(self.folder):
            self._require_ours()
            is_rerun = (self.folder / "marks.csv").exists()
            self._draft = self.folder / "unfinished" if is_rerun else self.folder
            try:
                yield
            except BaseException:
                with suppress(ValueError):  # A full disk must not hide what went wrong first.
                    if self.rows:
                        self._write_lists(self._draft)
                raise
            # If the lists fit here, they fit once these are gone. Moving the pages takes no room.
            self._write_lists(self._draft)
            for page in self._pages.values():
                (self._draft / page).replace(self.folder / page)
            shutil.rmtree(self.folder / "unfinished", ignore_errors=True)
            self._write_lists(self.folder)

    def _require_ours(self) -> None:
        names = "index.html", *self._pages.values(), *_SHEETS, "unfinished"
        for file in (file for name in names for file in files_in(self.folder / name)):
            if not _is_ours(file):
                raise ValueError(f"{file} is not from ttt mark. Choose another --out.")

    def add(self, summary: dict[str, Any]) -> None:
        """Enter one submission."""
        about = _about_the_game(summary)
        self._about = about if summary["game"] else self._about
        self.summaries[summary["name"]] = summary
        self.rows.append(row := self._row(summary))
        self._write_page(self._draft / row["page"], "mark_page", summary | about)
        if (started := time.monotonic()) >= self._next_write:
            self._write_lists(self._draft)
            self._next_write = started + _PAUSE * (time.monotonic() - started)

    def _write_lists(self, folder: Path) -> None:
        """The sheets and the index. Whatever else an earlier run left in the folder goes."""
        self.rows.sort(key=lambda row: row["file"])
        sheet, self.stand_ins = io.StringIO(), {}
        csv.writer(sheet).writerows([_COLUMNS, *(map(as_text, row.values()) for row in self.rows)])
        for name, encoding in _SHEETS.items():
            content = sheet.getvalue().encode(encoding, "replace")
            try:
                write_whole(folder / name, content)
            except ValueError as error:  # Windows cannot replace a file that Excel has open.
                if is_systems_fault(error.__cause__):
                    raise
                self.stand_ins[name] = name.replace(".csv", "-new.csv")
                write_whole(folder / self.stand_ins[name], content)
        facts = {"rows": self.rows, "total": len(self._pages), "stand_ins": self.stand_ins}
        facts["summaries"] = self.summaries
        self._write_page(folder / "index.html", "mark_index", facts | self._about)
        current = {"index.html", *self.stand_ins.values(), *(row["page"] for row in self.rows)}
        for file in [*folder.glob("*.html"), *folder.glob("marks*-new.csv")]:
            if file.name not in current and _is_ours(file):
                with suppress(OSError):
                    file.unlink()

    def _write_page(self, path: Path, template: str, facts: dict[str, Any]) -> None:
        text = self._site.get_template(f"{template}.html.j2").render(facts)
        write_whole(path, text.encode(errors="replace"))

    def _row(self, summary: dict[str, Any]) -> dict[str, Any]:
        seats = summary["seats"]
        shares = [seat["share_of_ceiling"] for seat in seats.values()]
        lost = {side: seat["lost_game"] for side, seat in seats.items() if seat["lost_game"]}
        # A loss that could have been avoided says more than one in a seat that must lose.
        lost_as = min(lost, key=lambda side: (seats[side]["optimal"], len(lost[side])), default="")
        # The board is drawn on its page; one line suits a spreadsheet.
        error = re.sub(r"(?s):\n\n.*?(\n\n|$)", ". ", summary["error"] or "")
        row = {
            "file": summary["name"],
            "verdict": summary["verdict"],
            "share_of_ceiling": round(mean(shares), 4) if shares and None not in shares else None,
            "lost_game": " ".join(map(str, lost.get(lost_as, ()))),
            "lost_as": lost_as,
            "error": error.replace("\n", " ").strip(),
            "notes": " ".join(summary["notes"]),
            "page": self._pages[summary["name"]],
            "file_run": summary["file_run"],
        }
        for side, seat in seats.items():
            row[f"as_{side.lower()}"] = seat["verdict"]
            for fact in "worst_loss", "optimal", "sound":
                row[f"{fact}_{side.lower()}"] = seat[fact]
        return {column: row.get(column) for column in _COLUMNS}


def is_mark_book(folder: Path) -> bool:
    """Whether an earlier run wrote this folder."""
    return _is_ours(folder / "index.html")


def _about_the_game(summary: dict[str, Any]) -> dict[str, Any]:
    if not summary["game"]:
        return {}
    game = Game(*summary["game"], **dict.fromkeys(summary["variants"], True))
    lead = what_can_be_forced(game) or f"On {game}, perfect play is a draw." * (game != STANDARD)
    return {"game": game, "lead": lead, "required": summary["required"]}


def _is_ours(file: Path) -> bool:
    try:
        return (_HEADER if file.suffix == ".csv" else _SIGNATURE).encode() in file.read_bytes()
    except OSError:
        return False


def _page_names(names: list[str]) -> dict[str, str]:
    """File names that are safe in a link, and differ even where letter case does not count."""
    pages, taken = {}, {"index"}
    for name in names:
        safe = re.sub(r"[^\w.-]+", "_", name).lstrip("-")
        stem = plain = safe.encode()[:_LONGEST_NAME].decode(errors="ignore")
        numbers = count(2)
        while stem.casefold() in taken:
            stem = f"{plain}-{next(numbers)}"
        taken.add(stem.casefold())
        pages[name] = f"{stem}.html"
    return pages
