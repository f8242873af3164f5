"""The CSV reader: delimited text as people save it, turned into a header and numbered rows."""

import csv
import io
import json
import os
import re
import textwrap
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import compress, islice, repeat
from operator import add, itemgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from bs4 import UnicodeDammit

from ttt.core.game import Array, Game
from ttt.loaders.files.headers import SIZE, find_header, name_of

if TYPE_CHECKING:
    import pandas as pd

Input: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

MAX_BYTES = 64 * 2**20
_MAX_COLUMNS = 2**14

_MODELS = re.compile(r"(?i)\.(h5|hdf5|keras|pt|pth|ckpt|safetensors|onnx|pkl|pickle|joblib)")
_PICKLE = re.compile(rb"\x80[\x02-\x05]")

JSON = re.compile(r"""\s*(```\w*\s*)?(\{\s*["'}]|\[\s*\{)""")
RAGGED = "This row has too few fields or too many."

remembered = lru_cache(2**16)
"""Large files repeat themselves, so whatever reads a field remembers its latest answers."""


class ShapeError(ValueError):
    """A file could be opened, but what it holds could not be read."""


@contextmanager
def wanting(example: str, reader: str, more: str = "") -> Iterator[None]:
    """A block whose ShapeErrors go on to show the plain CSV that is wanted."""
    try:
        yield
    except ShapeError as error:
        raise ValueError(
            f"{error}\n\nIf the file has a shape of its own, make a pandas DataFrame with columns "
            f"like these, and give that to {reader}:\n\n{textwrap.indent(example, '    ')}{more}"
        ) from None


@dataclass(frozen=True, eq=False)
class Sheet:
    """Rows are split afresh for each pass: held as lists, they would take fifty times the file."""

    path: Path
    game: Game
    names: list[str]
    """The header as it is written. Empty if there is none."""
    rows: Callable[[], Iterator[list[str]]]
    lines: Array
    """The line on which each row starts."""
    passed_over: int = 0
    """Titles, comments and rows of units."""

    @cached_property
    def header(self) -> list[str]:
        header = [name_of(name) for name in self.names]
        if "position" in header and len(self.top(header.index("position"))[0]) < 4:
            header[header.index("position")] = "cell"  # Too short for a board.
        return header

    @cached_property
    def first_rows(self) -> list[list[str]]:
        """Enough rows to show what each column holds."""
        return list(islice(self.rows(), 200))

    @property
    def is_saved_player(self) -> bool:
        return set(SIZE) <= set(self.header)

    @cached_property
    def width(self) -> int:
        return max(len(self.names), *map(len, self.first_rows))

    def top(self, column: int) -> list[str]:
        """A column's fields in the first rows."""
        return [row[column] if column < len(row) else "" for row in self.first_rows]

    def has_digits(self, column: int) -> bool:
        return bool(re.search(r"\d", "".join(self.top(column))))

    def mostly(self, column: int, test: Callable[[str], object]) -> bool:
        """Whether most of those fields pass a test."""
        return 2 * sum(bool(test(text)) for text in self.top(column)) > len(self.first_rows)

    def fields(self, *columns: int | None) -> Iterator[tuple[str, ...]]:
        """Each row's fields in these columns: blank if the row is short or the column absent."""
        places = [-1 if column is None else column for column in columns]
        padded = map(add, self.rows(), repeat([""] * (max(places) + 2)))
        picked = map(itemgetter(*places), padded)
        return picked if len(places) > 1 else zip(picked, strict=True)

    def texts(self, *columns: int | None) -> Array:
        """Each row's fields in these columns, as one text."""
        joined = remembered(lambda fields: " ".join(fields).strip())
        return np.fromiter(map(joined, self.fields(*columns)), object, len(self.lines))

    def ragged(self, last: int) -> Array:
        """Which rows stop short of a column, or run on past the header."""
        named = len(self.names) or _MAX_COLUMNS
        return np.fromiter((len(row) <= last or any(row[named:]) for row in self.rows()), bool)

    def column(self, *names: str) -> int | None:
        """The place of the first of these columns that the header has."""
        name = next((name for name in names if name in self.header), None)
        if name and self.header.count(name) > 1:
            raise self.error(f"two columns are called {name!r}. Rename or remove one.")
        return self.header.index(name) if name else None

    def name(self, column: int) -> str:
        """A column's name in the header, or nothing."""
        return self.header[column] if column < len(self.header) else ""

    def label(self, *columns: int) -> str:
        """What to call some columns in a sentence."""
        labels = [
            repr(self.names[c].strip()[:40]) if self.name(c) else f"column {c + 1}" for c in columns
        ]
        is_run = len(columns) > 3 and columns == tuple(range(columns[0], columns[-1] + 1))
        return f"{labels[0]} to {labels[-1]}" if is_run else ", ".join(labels[:20])

    def account(self, roles: Mapping[str, Sequence[int | None]]) -> dict[str, str]:
        """Which columns were read as what."""
        found = {role: [c for c in columns if c is not None] for role, columns in roles.items()}
        used = {column for columns in found.values() for column in columns}
        spare = [c for c in range(self.width) if c not in used and "".join(self.top(c)).strip()]
        return {role: self.label(*c) for role, c in (found | {"not read": spare}).items() if c}

    def refuse(self, rows: Array, message: str) -> None:
        """Raise an error for the first of these rows, if there are any."""
        if rows.any():
            raise self.error(message, self.lines[rows.argmax()])

    def error(self, message: str, line: int | None = None) -> "ShapeError":
        """An error that says where."""
        return ShapeError(f"{self.path}{f', line {line}' if line else ''}: {message}")


def read_sheet(
    source: Input, game: Game, is_data: Callable[[str], bool], delimiter: str | None = None
) -> Sheet:
    """Read a file. `is_data` tells a field of the data from a word of a title or a header."""
    path, text = path_of(source), read_text(source)
    if JSON.match(text):
        raise ShapeError(f"{path} is JSON, which is read only as a player. Save it as CSV.")
    hint = re.match(r'"?sep=(.)"?[\r\n]', text, re.IGNORECASE)
    delimiter = delimiter or (hint[1] if hint else _delimiter(text))
    raw = text.encode() if not hint else text[hint.end() - 1 :].encode()
    kept, lines, comments = _survey(path, raw, delimiter)

    def rows(start: int, stop: int | None = None) -> Iterator[list[str]]:
        return islice(compress(_split(raw, delimiter), kept), start, stop)

    names, start = find_header(list(rows(0, 50)), game, is_data)
    if start == len(lines):
        raise ShapeError(f"{path} has no rows of boards or moves. Check that it is the right file.")
    passed_over = start - bool(names) + comments
    return Sheet(path, game, names, lambda: rows(start), lines[start:], passed_over)


def path_of(source: Input) -> Path:
    """A file's path, or a name to call a DataFrame by."""
    return Path(source if isinstance(source, str | os.PathLike) else "DataFrame")


def read_text(source: Input) -> str:
    """A file's text, whatever its encoding; or a DataFrame as CSV."""
    if not isinstance(source, str | os.PathLike):
        if not hasattr(source, "columns"):
            raise ValueError(f"Give a path or a pandas DataFrame; got {source!r:.60}.")
        return str(source.to_csv(index=any(source.index.names)))
    path = Path(source)
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if _MODELS.fullmatch(path.suffix) or _PICKLE.match(raw):
        raise ValueError(
            f"{path} is a Keras, PyTorch or ONNX model, or a pickle, which ttt does not load. "
            "Write a Python file that loads it and defines move(board), and audit that: "
            'ttt audit bot.py --call "move(board)" --board array'
        )
    if len(raw) > MAX_BYTES:
        raise ValueError(f"{path} is past the limit of {MAX_BYTES // 2**20} MB. Split it up.")
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ValueError(f"{path} is a workbook or an archive. Open it and save it as CSV.")
    # A byte-order mark, else the first that fits. Ranking them by likelihood garbles short files.
    encodings = [json.detect_encoding(raw), "windows-1252", "latin-1"]
    text = UnicodeDammit(raw or b"\n", user_encodings=encodings).unicode_markup
    if text is None or "\0" in text:
        raise ShapeError(f"{path} is not a text file, or is cut short. Save it as CSV, in UTF-8.")
    return text.rstrip("\x1a").replace("\N{NO-BREAK SPACE}", " ")


def _split(raw: bytes, delimiter: str, strict: bool = True) -> Any:
    lines: Iterator[str] = io.TextIOWrapper(io.BytesIO(raw), "utf-8")
    if delimiter == " ":
        lines = (" ".join(line.strip(",;\n").split()) for line in lines)
    return csv.reader(lines, delimiter=delimiter, strict=strict)


def _survey(path: Path, raw: bytes, delimiter: str) -> tuple[bytearray, Array, int]:
    """Which rows are neither blank nor comments, their lines, and the number of comments."""
    kept, lines, comments, line = bytearray(), array("i"), 0, 1
    try:
        for fields in (reader := _split(raw, delimiter)):
            if len(fields) > _MAX_COLUMNS:
                raise csv.Error(f"a row has more than {_MAX_COLUMNS:,} fields")
            text = "".join(fields).strip()
            comments += (is_comment := fields[0].startswith(("# ", "```")) if text else False)
            kept.append(keep := bool(text) and not is_comment)
            if keep:
                lines.append(line)
            line = reader.line_num + 1
    except (csv.Error, TypeError) as error:
        where = f"line {line}; check its quotation marks"
        raise ValueError(f"{path} is not readable as CSV: {error} ({where}).") from None
    return kept, np.asarray(lines), comments


def _delimiter(text: str) -> str:
    """The one that splits most of the first rows, and most evenly."""

    def fit(delimiter: str) -> int:
        split = _split(text[:8192].encode(), delimiter, strict=False)
        rows = [fields for fields in split if "".join(fields).strip()][:50]
        widths = Counter(len(fields) for fields in rows if len(fields) > 1)
        return max(widths.values()) if 2 * widths.total() > len(rows) else 0

    best = max("\t;,|", key=fit)
    return best if fit(best) else ","
