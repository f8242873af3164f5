"""The study's notebooks, and how one is named."""

from pathlib import Path

from ttt.loaders.paths import NOTEBOOKS


def study_notebooks() -> list[Path]:
    """The numbered notebooks, in order."""
    return sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb"))


def find_notebook(name: str, copies_in: Path = NOTEBOOKS) -> Path:
    """The notebook with this path; or with this number or name, from `copies_in` if it is there."""
    if name.endswith(".ipynb") and Path(name).is_file() and Path(name).stem != "index":
        return Path(name)
    known = study_notebooks()
    for path in known:
        if name.zfill(2) in (path.name, path.stem, *path.stem.split("_", 1)):
            return copy if (copy := copies_in / path.name).is_file() else path
    raise ValueError(
        f"There is no notebook {name!r}. Choose from: {', '.join(p.stem for p in known)}."
    )
