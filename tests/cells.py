"""A notebook's own code, for tests that hold it to something."""

import nbformat
from conftest import ROOT

NOTEBOOKS = {path.stem: path for path in sorted((ROOT / "notebooks").glob("*.ipynb"))}


def read(number):
    [path] = [path for name, path in NOTEBOOKS.items() if name.startswith(number)]
    return nbformat.read(path, 4)


def tags(cell):
    return set(cell.metadata.get("tags", ()))


def recipe(number, **parameters):
    """The names that its parameters, its set-up and the cells tagged `recipe` define."""
    names = {}
    for cell in read(number).cells:
        if tags(cell) & {"parameters", "setup", "recipe"}:
            exec(compile(cell.source, number, "exec"), names)
            names |= parameters if "parameters" in tags(cell) else {}
    return names
