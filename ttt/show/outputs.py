"""A cell's output in several forms at once, so that every viewer and converter finds its own."""

import base64
import re
from dataclasses import dataclass
from html import escape, unescape
from typing import Any


@dataclass(frozen=True, repr=False)
class _Output:
    """Its forms by MIME type. Outside a notebook, IPython prints the plain one."""

    forms: dict[str, str]

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return self.forms

    def __repr__(self) -> str:
        return self.forms["text/plain"]


def say(text: str) -> None:
    """Show Markdown: for sentences whose numbers come from a result."""
    _display({"text/markdown": text, "text/plain": unescape(text)})


def answer(text: str) -> None:
    """Show a notebook's conclusion in a sentence or two. The front page repeats it."""
    bold = f"**{text}**"
    _display({"text/markdown": bold, "text/plain": unescape(bold)}, {"ttt": {"answer": text}})


def literal(text: object) -> str:
    """Someone else's text, made safe to put inside Markdown."""
    return re.sub(r"[^A-Za-z0-9 ,]", lambda found: f"&#{ord(found[0])};", str(text))


def show_html(markup: str, text: str, png: bytes = b"") -> None:
    """HTML, with the same thing as text, and as an image if there is one."""
    image = {"image/png": base64.b64encode(png).decode()} if png else {}
    _display({"text/html": markup, "text/plain": text, **image})


def show_figure(html: str, title: str, caption: str, text: str, png: bytes = b"") -> None:
    """HTML under a title and a caption, given its other forms."""
    heading = f"<figcaption><strong>{escape(title)}</strong> {escape(caption)}</figcaption>"
    # The classes stop JupyterLab from taking text between dollar signs for a formula.
    opening = '<figure class="tex2jax_ignore mathjax_ignore" style="margin:1.4em 0;max-width:46em">'
    plain = "\n".join(filter(None, [title, caption, text]))
    show_html(f"{opening}{heading}{html}</figure>", plain, png)


def as_text(markup: str) -> str:
    """The words of some HTML, a piece to a line. A picture gives its alt text."""
    described = re.sub(r'<img [^>]*?alt="([^"]*)"[^>]*>', r"<br>\1<br>", markup)
    pieces = (unescape(piece).strip() for piece in re.split(r"<[^>]*>", described))
    return "\n".join(filter(None, pieces))


def _display(forms: dict[str, str], metadata: dict[str, Any] | None = None) -> None:
    from IPython.display import display  # Slow to load, and `ttt mark` only draws.

    display(_Output(forms), metadata=metadata)
