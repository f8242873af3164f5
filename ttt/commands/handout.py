"""`ttt handout`: the notebooks for a class, without their solutions."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import nbformat

from ttt.commands.steps import select
from ttt.system.writing import write_whole


def write_handout(folder: str, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """The names of the files written, and of those that were already there."""
    home, written, kept = Path(folder).expanduser(), [], []
    for step in select(names):
        notebook, path = step.notebook, home / f"{step.name}.ipynb"
        if os.path.lexists(path):  # It may be a student's work.
            kept.append(path.name)
            continue
        notebook.cells = [c for c in notebook.cells if "solution" not in c.metadata.get("tags", ())]
        for cell in notebook.cells:
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
            # Results go beside each student's own copy.
            if "parameters" in cell.metadata.get("tags", ()):
                cell.source = re.sub(
                    r"(?m)^out = None.*", 'out = "results"  # where results go', cell.source
                )
        write_whole(path, nbformat.writes(notebook))
        written.append(path.name)
    return written, kept
