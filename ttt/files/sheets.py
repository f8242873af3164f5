"""Delimited text as people and spreadsheets save it, turned into a header and numbered rows."""

import codecs
import csv
import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ttt.core.notation import plain

MAX_BYTES = 64 * 2**20

# The names that a column goes by, the least mistakable first: "move" may only be a counter.
BOARD = ("board", "boardbefore", "state", "boardstate", "position")
MOVE = ("cell", "square", "move", "action", "bestmove", "nextmove", "optimalmove", "best")
MOVES = ("sequence", "movesequence", "movelist", "history", "moves", "cells")
TURN = ("tomove", "currentplayer", "nextplayer", "turn", "side", "mark", "player")

_TOP = 50
"""Rows looked at to find the delimiter and the header."""

Row = tuple[int, tuple[str, ...]]
"""A line number, and the fields on that line."""


@dataclass(frozen=True)
class Sheet:
    path: Path
    header: list[str]
    """Column names, reduced to lower-case letters and digits. Empty if there is no header."""
    rows: list[Row]

    def column(self, *names: str) -> int | None:
        """The place of the first of these columns that the header has."""
        name = next((name for name in names if name in self.header), None)
        if name and self.header.count(name) > 1:
            raise self.error(f"two columns are called {name!r}. Rename or remove one.")
        return self.header.index(name) if name else None

    def error(self, message: str, line: int | None = None) -> ValueError:
        """An error that says where."""
        return ValueError(f"{self.path}{f', line {line}' if line else ''}: {message}")


def field(fields: Sequence[str], column: int | None) -> str:
    """A row's field, or nothing if the row is short or the column absent."""
    return fields[column] if column is not None and column < len(fields) else ""


def read_sheet(
    path: str | os.PathLike[str], is_data: Callable[[str], bool], delimiter: str | None = None
) -> Sheet:
    """Read a file. `is_data` tells a field of the data from a word of a title or a header."""
    path = Path(path)
    text = _text(path)
    hint = re.match(r'"?sep=(.)"?[\r\n]', text, re.IGNORECASE)
    try:
        rows = list(_rows(text, delimiter or (hint[1] if hint else _delimiter(text))))
    except (csv.Error, TypeError) as error:
        raise ValueError(f"{path} is not readable as CSV: {error}.") from None
    rows = [row for row in rows[bool(hint) :] if not row[1][0].startswith("# ")]
    header, start = _find_header(rows[:_TOP], is_data)
    if start == len(rows):
        raise ValueError(f"{path} has no rows of boards or moves. Check that it is the right file.")
    if "position" in header and len(field(rows[start][1], header.index("position"))) < 4:
        header[header.index("position")] = "cell"  # Too short for a board.
    return Sheet(path, header, rows[start:])


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(raw) > MAX_BYTES:
        raise ValueError(f"{path} is past the limit of {MAX_BYTES // 2**20} MB. Split it up.")
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError(f"{path} is a workbook or an archive. Open it and save it as CSV.")
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-32" if raw.startswith(codecs.BOM_UTF32_LE) else "utf-16"]
    elif b"\0" in raw[:2]:
        encodings = ["utf-16-be" if raw[0] == 0 else "utf-16-le"]
    else:
        encodings = ["utf-8-sig", "cp1252", "latin-1"]
    for encoding in encodings:
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.rstrip("\x1a").replace("\N{NO-BREAK SPACE}", " ")
    raise ValueError(f"{path} is not a text file, or is cut short. Save it as CSV, in UTF-8.")


def _rows(text: str, delimiter: str, strict: bool = True) -> Iterator[Row]:
    """The rows that are not blank."""
    lines: Iterable[str] = io.StringIO(text, newline=None)
    if delimiter == " ":
        lines = (" ".join(line.strip(",;\n").split()) for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, strict=strict)
    line = 1
    try:
        for fields in reader:
            if "".join(fields).strip():
                yield line, tuple(fields)
            line = reader.line_num + 1
    except csv.Error as error:
        raise csv.Error(f"{error} (line {line}; check its quotation marks)") from None


def _delimiter(text: str) -> str:
    """The one that splits most of the first rows, and most evenly."""

    def fit(delimiter: str) -> int:
        rows = list(_rows(text[:8192], delimiter, strict=False))[:_TOP]
        widths = Counter(len(fields) for _, fields in rows if len(fields) > 1)
        return max(widths.values()) if 2 * widths.total() > len(rows) else 0

    best = max("\t;,|", key=fit)
    return best if fit(best) else ","


def _find_header(rows: list[Row], is_data: Callable[[str], bool]) -> tuple[list[str], int]:
    """The column names, and the index of the first row of data. What comes before is a title."""
    for index, (_, fields) in enumerate(rows):
        names = _names(fields)
        if {*BOARD, *MOVE, *MOVES, "move1"} & set(names):
            return names, index + 1
        words = [word for text in fields for word in ([text] if is_data(text) else text.split())]
        if 2 * sum(is_data(word) for word in words if word.strip()) > sum(map(bool, words)):
            break
    else:
        index = min(1, len(rows))  # Nothing looks like data, so it will be refused by line.
    if index and _could_head(names := _names(rows[index - 1][1]), rows[index:]):
        return names, index
    # A title has words in it. Anything else is a bad row, and must not vanish in silence.
    while index and not re.match(r".*[^\W\d]{3}", " ".join(rows[index - 1][1]), re.DOTALL):
        index -= 1
    return [], index


def _could_head(names: list[str], data: list[Row]) -> bool:
    """Whether there is a different name for each column, or for all but an index."""
    used = {column for _, fields in data for column, text in enumerate(fields) if text.strip()}
    given = [name for name in names if name]
    enough = len(given) + (names[0] == "") >= len(used) > 1
    return enough and len(set(given)) == len(given)


def _names(fields: Iterable[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", plain(name)) for name in fields]
