"""A notebook's cells as plain Python. IPython's own commands are understood, but not run.

A bot's child process runs this too, so it imports the standard library alone at first.
"""

import ast
import json
import re
from contextlib import suppress
from pathlib import Path

TRANSLATED: dict[str, str] = {}
"""Cells that were not plain Python. A child process is handed these, as IPython loads slowly."""

_TIMED = re.compile(r"\A(\s*)%%(?:time|capture)\b.*|(?m:^([ \t]*(?:[\w, ]+= *)?)%time +(?=\S))")
"""What only times or silences the code that follows it."""
_BARE_COMMAND = re.compile(
    r"(ls|ll|pwd|cd|cat|cp|mv|rm|mkdir|pip|conda|who|whos|history|matplotlib)( +[^=\s].*)?"
)
"""Alone in a cell, these need no % before them."""


class Shell:
    """Stands in for what `get_ipython` gives. Each of its commands does nothing."""

    def __getattr__(self, name: str) -> object:
        return lambda *_, **__: None


BUILT_INS = {"get_ipython": Shell, "display": lambda *_, **__: None}
"""The names that IPython adds to Python's own."""


def is_notebook(file: str) -> bool:
    """Whether a file is named as one."""
    return file.lower().endswith(".ipynb")


def cells_of(content: bytes) -> dict[int, str]:
    """A notebook's code cells, by number."""
    try:
        cells = enumerate(json.loads(content)["cells"], 1)
        code = {n: "".join(cell["source"]) for n, cell in cells if cell["cell_type"] == "code"}
    except (ValueError, KeyError, TypeError):
        raise ValueError("this is not a Jupyter notebook") from None
    return {n: _as_python(text) + "\n" for n, text in code.items()}


def translations(file: Path) -> dict[str, str]:
    """The part of `TRANSLATED` that a file needs. Any fault in it is left for whoever runs it."""
    with suppress(OSError, ValueError, SyntaxError):
        cells = set(cells_of(file.read_bytes()).values()) if is_notebook(file.name) else ()
        return {raw: text for raw, text in TRANSLATED.copy().items() if f"{text}\n" in cells}
    return {}


def _as_python(cell: str) -> str:
    if _BARE_COMMAND.fullmatch(cell.strip()):
        return ""
    with suppress(SyntaxError):
        ast.parse(cell)
        return cell
    if cell not in TRANSLATED:
        from IPython.core.inputtransformer2 import TransformerManager

        bare = _TIMED.sub(r"\1\2", cell)
        dropped = re.match(r"(?:[ \t]*\r?\n)*", bare)  # IPython drops them, but they are counted.
        assert dropped
        TRANSLATED[cell] = dropped[0] + TransformerManager().transform_cell(bare)
    return TRANSLATED[cell]
