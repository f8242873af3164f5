"""Numbers and tables, as a person would write them."""

import re
from collections.abc import Mapping
from html import escape
from typing import TYPE_CHECKING, Any

from ttt.core.board import Board
from ttt.show.outputs import as_text, show_figure

if TYPE_CHECKING:
    import pandas as pd

_ROUNDING = 1e-9
"""A rate that is this near to 1 is a sum of chances that came out a little short."""


def number(value: float, spec: str) -> str:
    """Formatted, with no sign on a zero, and "nearly never" kept apart from never."""
    text = format(value, spec)
    if (places := re.search(r"\.(\d+)%$", spec)) and 0 < value < 1 - _ROUNDING:
        step = 0.01 / 10 ** int(places[1])
        if text == format(0, spec):
            return f"< {step:{spec}}"
        if text == format(1, spec):
            return f"> {1 - step:{spec}}"
    return format(0 * abs(value), spec) if re.fullmatch(r"\s*-[0.,]+%?", text) else text


def counted(count: float, noun: str) -> str:
    """A number with its noun, to put in a sentence: "1 game", "2,000 games"."""
    digits = f"{count:,.0f}"
    return f"{digits} {noun}" if digits == "1" else f"{digits} {noun}s"


def table(
    frame: "pd.DataFrame", title: str, caption: str = "", formats: str | Mapping[Any, str] = ""
) -> None:
    """A table, with a format such as ".1%" for all its fractions or for each column."""
    named = any(frame.index.names) or frame.index.dtype.kind != "i"
    text = frame.astype(object).apply(
        lambda column: column.map(lambda value: _cell(value, column.name, formats), "ignore")
    )
    text = text.fillna("–").rename(index=_label, columns=_label)
    text = text.rename_axis(
        index=[None] * frame.index.nlevels, columns=[None] * frame.columns.nlevels
    )
    html = text.to_html(index=named, border=0, escape=False)
    # JupyterLab would centre it, and squeeze its columns to one width.
    html = html.replace("<table", '<table style="margin:0;table-layout:auto"', 1)
    html = f'<div class="scroll" tabindex="0" style="overflow-x:auto">{html}</div>'
    plain = text.map(as_text).rename(index=as_text, columns=as_text)
    show_figure(html, title, caption, plain.to_string(index=named))


def _cell(value: Any, column: Any, formats: str | Mapping[Any, str]) -> str:
    """As HTML. `formats` is for all fractions, or for the numbers of each column."""
    if hasattr(value, "item"):
        value = value.item()
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        spec = "," if isinstance(value, int) else ",.0f" if abs(value) >= 100 else ".3g"
        if not isinstance(formats, str):
            spec = formats.get(column, spec)
        elif formats and isinstance(value, float):
            spec = formats
        return f'<span style="white-space:nowrap">{escape(number(value, spec))}</span>'
    return _label(value)


def _label(value: Any) -> str:
    """Text as HTML. A board gets a fixed-width font, so that its cells line up down a column."""
    text = escape(str(value))
    if isinstance(value, Board) or re.fullmatch(r"[XO.][XO./ ]{4,}[XO.]", text):
        return f'<span style="font-family:monospace;white-space:pre">{text}</span>'
    return text
