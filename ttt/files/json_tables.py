"""A learner saved as JSON, turned into a row for each board, cell and number."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ttt.core.game import Game, coordinates
from ttt.files.sheets import Sheet

_LONGEST = 4000
"""Characters in one board's numbers. Decoded whole, a file could take forty times its size."""

_KEY = re.compile(r'\s*("(?:[^"\\]|\\.)*+")\s*:\s*')
_NEXT = re.compile(r"\s*(?:,|(\})\s*\Z)")
_PAIR_KEY = re.compile(r"(.{2,}?)[,;:|_ ] *'?([a-p]?\d\d?|[(\[]\d, *\d[)\]])'?", re.DOTALL)
_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).raw_decode


def json_sheet(path: Path, text: str, game: Game) -> Sheet:
    """{board: {cell: number}}, {board: [a number for each cell]} or {(board, cell): number}."""

    def rows() -> Iterator[tuple[int, list[str]]]:
        line, counted = 1, 0
        try:
            for start, key, given in _items(text):
                line, counted = line + text.count("\n", counted, start), start
                for board, cell, number in _moves(key, given, game):
                    yield line, [board, cell, "" if number is None else str(number)]
        except json.JSONDecodeError as error:
            raise ValueError(f"{path}, line {error.lineno}: {error.msg}.") from None
        except ValueError as error:
            raise ValueError(f"{path}, line {line}: {error}") from None

    lines = np.fromiter((line for line, _ in rows()), np.int32)
    if not len(lines):
        raise ValueError(f"{path} has no boards with numbers.")
    return Sheet(path, game, ["board", "cell", ""], lambda: (row for _, row in rows()), lines)


def _items(text: str) -> Iterator[tuple[int, str, Any]]:
    """The members of a JSON object, one at a time, each with its place in the text."""
    at = opening.end() if (opening := re.match(r"\s*\{", text)) else 0
    while key := _KEY.match(text, at):
        at = key.start(1)
        try:
            name, (given, length) = (
                json.loads(key[1]),
                _decode(text[key.end() : key.end() + _LONGEST]),
            )
        except (ValueError, RecursionError):
            break
        if not (after := _NEXT.match(text, key.end() + length)):
            break
        yield at, name, given
        if after[1]:
            return
        at = after.end()
    fault = f"expected a board and its numbers, in JSON; found {text[at : at + 60]!r}"
    raise json.JSONDecodeError(fault, text, at)


def _moves(key: str, given: Any, game: Game) -> list[tuple[str, str, Any]]:
    if isinstance(given, dict):
        return [(key, cell, number) for cell, number in given.items()]
    if isinstance(given, list):
        flat = [n for row in given for n in (row if isinstance(row, list) else [row])]
        if len(flat) == game.n_cells:
            return [(key, *move) for move in zip(coordinates(game), flat, strict=True)]
    elif len(key) < _LONGEST:
        is_tuple = key[:1] + key[-1:] in ("()", "[]")
        pair = _PAIR_KEY.fullmatch(
            re.sub(r"np\.\w+\((.*?)\)", r"\1", key[1:-1] if is_tuple else key)
        )
        if pair:
            return [(re.sub(r"""\A(['"])(.*)\1\Z""", r"\2", pair[1]), pair[2], given)]
    raise ValueError(f"{key[:60]!r} has {given!r:.40}, not a number for each cell.")
