"""Results wait in a temporary folder, the *stage*, and then replace the old reports together."""

import errno
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from ttt.commands.site.executed import executed_notebook, is_our_page
from ttt.commands.study import interrupts
from ttt.system.locks import OURS, turn_in


def require_ours(out: Path, names: Sequence[str]) -> None:
    """Refuse a folder that cannot be written, or where a page would replace the user's file."""
    with _explained(out):
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()
    pages = [out / f"{name}.html" for name in ("index", *names)]
    for file in [*pages, *(out / f"{name}.ipynb" for name in names)]:
        is_ours = is_our_page if file in pages else executed_notebook
        if file.exists() and not is_ours(file):
            raise ValueError(f"ttt study did not make {file}. Move it, or choose another --out.")


@contextmanager
def taken(out: Path) -> Iterator[None]:
    """Lock the output folder, and finish any publishing that a killed run left half done."""
    with ExitStack() as stack:
        with _explained(out):
            stack.enter_context(turn_in(out, interrupts.check))
            if (out / OURS / "old").exists():
                _swap(out, [])
            _tidy(out)
        yield


def publish(stage: Path, out: Path) -> None:
    """Put all the staged files in a folder that is `taken`, or none of them.

    They are copied to its disk first, so that all that follows is renaming, which can be undone.
    """
    moved: list[tuple[Path, Path]] = []
    with _explained(out):
        try:
            for name in _files(stage):
                (out / OURS / "new" / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(stage / name, out / OURS / "new" / name)
            interrupts.check()
            # If we are killed after this, the next run finishes the job.
            (out / OURS / "old").mkdir()
            _swap(out, moved)
            interrupts.check()
        except BaseException:
            for source, target in reversed(moved):
                shutil.move(target, source)
            _tidy(out)
            raise
        _tidy(out)


def _swap(out: Path, moved: list[tuple[Path, Path]]) -> None:
    """Move the old files out and the new ones in, noting each move."""
    new, old = out / OURS / "new", out / OURS / "old"
    for name in _files(new):
        if (out / name).is_dir():
            raise IsADirectoryError(errno.EISDIR, "A folder has that name", str(out / name))
        for source, target in ((out / name, old / name), (new / name, out / name)):
            if os.path.lexists(source):
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(source, target)
                moved.append((source, target))


def _tidy(out: Path) -> None:
    for name in ("old", "new"):
        shutil.rmtree(out / OURS / name, ignore_errors=True)


def _files(folder: Path) -> list[Path]:
    """The files, in an order that breaks no link: the data, the pages, the front page."""
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return sorted(names, key=lambda name: (name.suffix == ".html", name.stem == "index", name))


@contextmanager
def _explained(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ValueError(f"Cannot write in {out}: {error}. Mend that, or use --out.") from None
