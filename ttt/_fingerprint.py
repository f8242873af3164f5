"""Fingerprints of code, so that a stored result is reused only if nothing behind it has changed."""

import functools
import hashlib
import sys
from collections.abc import Iterator
from importlib.metadata import version
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib

from ttt._paths import PACKAGE
from ttt._player import Player
from ttt._solver import solve

LIBRARIES = ("numpy", "pandas", "scikit-learn", "deap", "joblib", "matplotlib")


def source_fingerprint() -> str:
    """Of the package's own code."""
    sources = (file.read_text("utf-8") for file in sorted(PACKAGE.glob("*.py")))
    return hashlib.sha256("".join(sources).encode()).hexdigest()


def package_fingerprint() -> str:
    """Of the package, Python and the libraries."""
    return joblib.hash([source_fingerprint(), sys.version, *map(version, LIBRARIES)])


def fingerprint(value: Any) -> str:
    """Of a value; for a function from a notebook, also of every global that it depends on."""
    return joblib.hash(_describe(value, ()))


def _describe(value: Any, within: tuple[int, ...]) -> Any:
    if id(value) in within:
        return "itself"
    inner = functools.partial(_describe, within=(*within, id(value)))
    match value:
        case ModuleType():
            return value.__name__
        case CodeType():
            return value.co_code, value.co_names, inner(value.co_consts)
        case FunctionType() | type() if _from_library(value):
            return value.__module__, value.__qualname__
        case FunctionType():
            used = {
                n: value.__globals__[n] for n in _names(value.__code__) if n in value.__globals__
            }
            closed = [cell.cell_contents for cell in value.__closure__ or ()]
            return inner([value.__code__, value.__defaults__, value.__kwdefaults__, closed, used])
        case type():
            methods = (FunctionType, property, staticmethod, classmethod)
            kept = (*methods, int, float, str, tuple, list, dict)
            own = {name: member for name, member in vars(value).items() if isinstance(member, kept)}
            return inner([value.__bases__, own])
        case property():
            return inner(value.fget)
        case functools.partial():
            return inner([value.func, value.args, value.keywords])
        case Player():
            return value.game, value.probabilities(solve(value.game).unfinished())
        case dict():
            return [(inner(key), inner(item)) for key, item in value.items()]
        case list() | tuple():
            return [inner(item) for item in value]
        case set() | frozenset():
            return sorted(map(repr, value))
        case _ if hasattr(value, "__wrapped__"):  # By functools.cache, staticmethod and the like.
            return inner(value.__wrapped__)
        case _ if not _from_library(type(value)) or type(value).__name__ == "Toolbox":
            return inner([type(value), getattr(value, "__dict__", None)])
    return joblib.hash(value)


def _from_library(thing: FunctionType | type) -> bool:
    """Whether it can be imported from the standard library, a dependency or this package."""
    top = (thing.__module__ or "").partition(".")[0]
    file = getattr(sys.modules.get(top), "__file__", None) or ""
    known = top in ("ttt", *sys.stdlib_module_names) or "site-packages" in file
    return known and top != "__main__" and "<locals>" not in thing.__qualname__


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
