"""The output folder: which files in it are ours, and how they are replaced."""

import signal
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import nbformat

from ttt._paths import write_whole

SIGNATURE = '<meta name="generator" content="ttt">'


def is_our_page(path: Path) -> bool:
    """Whether `ttt study` wrote this HTML file."""
    return path.is_file() and SIGNATURE.encode() in path.read_bytes()


def executed_notebook(path: Path) -> Any | None:
    """The notebook in a file, if `ttt study` put it there."""
    try:
        notebook = nbformat.read(path, as_version=4)
    except (OSError, ValueError, AttributeError, nbformat.ValidationError):
        return None
    return notebook if "run" in notebook.metadata.get("ttt", {}) else None


def require_ours(out: Path, names: Iterable[str]) -> None:
    """Refuse a folder that cannot be written, or where a page would replace the user's file."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    except OSError as error:
        raise ValueError(
            f"Cannot write in {out}: {error.strerror}. Choose another --out."
        ) from None
    for name in ("index", *names):
        page, notebook = out / f"{name}.html", out / f"{name}.ipynb"
        foreign = None
        if page.exists() and not is_our_page(page):
            foreign = page
        elif name != "index" and notebook.exists() and not executed_notebook(notebook):
            foreign = notebook
        if foreign:
            raise ValueError(f"ttt study did not make {foreign}. Move it, or choose another --out.")


def publish(stage: Path, out: Path) -> None:
    """Copy the finished files into place, the front page last. Ctrl-C cannot stop it half way."""
    files = [file for file in stage.rglob("*") if file.is_file()]
    stops = [kind for kind in signal.Signals if kind.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    handlers = {kind: signal.signal(kind, signal.SIG_IGN) for kind in stops}
    try:
        for file in sorted(files, key=lambda file: (file.suffix == ".html", file.stem == "index")):
            write_whole(out / file.relative_to(stage), file.read_bytes())
    finally:
        for kind, handler in handlers.items():
            signal.signal(kind, handler)
