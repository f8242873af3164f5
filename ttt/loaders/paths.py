"""Where the notebooks, the shipped data and the reports are."""

import hashlib
import os
from pathlib import Path

from ttt.system.origins import PACKAGE

_INSTALLED = (PACKAGE / "notebooks").is_dir()
_HOME = PACKAGE if _INSTALLED else PACKAGE.parent

NOTEBOOKS = _HOME / "notebooks"
SHIPPED = _HOME / "data"

_working_in: list[Path] = []


def reports_folder(out: str | os.PathLike[str] | None) -> Path:
    """`out`, or else reports/ in the checkout, or else reports/ in the working directory."""
    folder = Path(out or _usual_reports()).expanduser().resolve()
    if folder == _HOME or folder.is_relative_to(NOTEBOOKS) or folder.is_relative_to(SHIPPED):
        raise ValueError(f"Results in {folder} would overwrite the project. Choose another folder.")
    return folder


def keep_results_in(folders: list[Path]) -> None:
    """Note where this process keeps its results."""
    _working_in[:] = folders


def folders_at_hand() -> list[Path]:
    """The output folders of the latest `Run`, or else the usual one."""
    return _working_in or [_usual_reports()]


def _usual_reports() -> Path:
    return (Path() if _INSTALLED else _HOME) / "reports"


def digest(file: Path) -> str:
    """A short hash of a text file, whatever its line endings."""
    return hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]
