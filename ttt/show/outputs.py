"""A cell's output in several forms at once, so that every viewer and converter finds its own."""

import base64
import html
import re
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, repr=False)
class _Output:
    """Its forms by MIME type. Outside a notebook, IPython prints the plain one."""

    forms: dict[str, str]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return self.forms

    def __repr__(self) -> str:
        return self.forms["text/plain"]


def show_markdown(text: str, metadata: dict[str, Any] | None = None) -> None:
    """Markdown, which is nearly its own plain form."""
    _display({"text/markdown": text, "text/plain": html.unescape(text)}, metadata)


def show_html(markup: str, text: str, png: bytes = b"") -> None:
    """HTML, with the same thing as text, and as an image if there is one."""
    image = {"image/png": base64.b64encode(png).decode()} if png else {}
    _display({"text/html": markup, "text/plain": text, **image})


def as_text(markup: str) -> str:
    """The words of some HTML, a piece to a line. A picture gives its alt text."""
    described = re.sub(r'<img [^>]*?alt="([^"]*)"[^>]*>', r"<br>\1<br>", markup)
    pieces = (html.unescape(piece).strip() for piece in re.split(r"<[^>]*>", described))
    return "\n".join(filter(None, pieces))


def _display(forms: dict[str, str], metadata: dict[str, Any] | None = None) -> None:
    from IPython.display import display  # Slow to load, and `ttt mark` only draws.

    display(_Output(forms), metadata=metadata)
