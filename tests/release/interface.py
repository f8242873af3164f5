"""The public interface as plain data. Run this file to print what no release has pinned yet."""

import argparse
import dataclasses
import inspect
import json
from importlib import import_module
from pathlib import Path

import nbformat

from ttt.commands.main import _parser

MODULES = ["ttt", "ttt.rules", "ttt.neural", "ttt.genetic", "ttt.show", "ttt.charts", "ttt.env"]
KINDS = {"VAR_POSITIONAL": "*", "VAR_KEYWORD": "**", "KEYWORD_ONLY": ":", "POSITIONAL_ONLY": "/"}
PROTOCOLS = ["__len__", "__iter__", "__getitem__", "_repr_html_"]
INTERNAL = [
    "ttt.Player", "ttt.Player.policy", "ttt.Player.in_positions", "ttt.Player.for_one_game",
    "ttt.genetic.Arena.layers", "ttt.genetic.Arena.play",
]  # fmt: skip
"""Shared between our own modules, and not in the reference. A Player is not made by calling it."""


def describe(thing):
    """A callable's parameters, with ":" before the keyword-only ones, or a constant's value."""
    if not callable(thing):
        return repr(thing) if isinstance(thing, str | tuple) else None
    parameters = inspect.signature(thing).parameters.values()
    if any(p.name[0] == "_" for p in parameters):  # Such a class is not for users to call.
        return None
    return [
        KINDS.get(p.kind.name, "") + p.name + ("" if p.default is p.empty else f"={p.default!r}")
        for p in parameters
    ]


def members(kind):
    found = (
        {f.name: None for f in dataclasses.fields(kind)} if dataclasses.is_dataclass(kind) else {}
    )
    found |= {
        name: describe(getattr(kind, name))
        for name in vars(kind)
        if name not in found and name[0] != "_"
    }
    found = {name: value for name, value in found.items() if name[0] != "_"}
    return found | {name: None for name in PROTOCOLS if name in vars(kind)}


def names():
    found = {}
    for module in map(import_module, MODULES):
        for name in module.__all__:
            path, thing = f"{module.__name__}.{name}", getattr(module, name)
            found[path] = describe(thing)
            if inspect.isclass(thing):
                found |= {f"{path}.{member}": value for member, value in members(thing).items()}
    return found


def flags():
    [commands] = [a for a in _parser()._actions if isinstance(a, argparse._SubParsersAction)]
    return {
        f"{command} {flag}".strip(): f"nargs={a.nargs} default={a.default!r} choices={a.choices}"
        for command, parser in {"": _parser(), **commands.choices}.items()
        for a in parser._actions
        if not isinstance(a, argparse._SubParsersAction)
        for flag in a.option_strings or [a.dest]
    }


def parameters(folder):
    found = {}
    for path in sorted(folder.glob("*.ipynb")):
        [cell] = [
            c for c in nbformat.read(path, 4).cells if "parameters" in c.metadata.get("tags", ())
        ]
        exec(cell.source, {}, defaults := {})
        found |= {f"{path.stem} {name}": repr(value) for name, value in defaults.items()}
    return found


def releases():
    """What each release added or widened."""
    files = sorted(Path(__file__).parent.glob("v*/interface.json"))
    return {file.parent.name: json.loads(file.read_text("utf-8")) for file in files}


def is_new(part, name, value):
    return all((name, value) not in pinned[part].items() for pinned in releases().values())


if __name__ == "__main__":
    listed = {name: value for name, value in names().items() if name not in INTERNAL}
    parts = {"names": listed, "flags": flags(), "parameters": parameters(Path("notebooks"))}
    blocks = (
        f'"{part}": {{\n'
        + ",\n".join(
            f"  {json.dumps(k)}: {json.dumps(v)}" for k, v in entries.items() if is_new(part, k, v)
        )
        + "\n}"
        for part, entries in parts.items()
    )
    print("{" + ",\n".join(blocks) + "}")
