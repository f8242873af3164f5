"""A bot's code, from a file or a notebook, as top-level statements that can be run one by one."""

import __future__

import ast
import os
import zlib
from functools import cache
from pathlib import Path
from types import CodeType
from typing import NamedTuple

from ...system.notebooks import cells_of, is_notebook

_DEFINITIONS = ast.Import | ast.ImportFrom | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Statement(NamedTuple):
    """One top-level statement, compiled."""

    code: CodeType
    key: str
    """Names it from one process to the next, until its file is edited."""
    lines: tuple[int, int]
    only_defines: bool
    makes_sets: bool
    needs_ipython: bool
    is_function: bool


def python_of(file: str, content: bytes) -> str | bytes:
    """The source code in a file or a notebook."""
    return "".join(cells_of(content).values()) if is_notebook(file) else content


def statements_of(file: str) -> list[Statement]:
    """A file's statements, from its source: Python's own cache misses an edit within the second."""
    with open(file, "rb") as opened:
        return _compiled(file, opened.read())


def place(file: str, line: int) -> str:
    """A line of a file, as "game.py, line 3"."""
    return f"{os.path.basename(file)}, {in_words(file, [(line, line)])}"


@cache
def _compiled(file: str, content: bytes) -> list[Statement]:
    version, flags, found = zlib.crc32(content), 0, []
    for number, node in enumerate(ast.parse(python_of(file, content), file).body):
        code = compile(ast.Module([node], []), file, "exec", flags, dont_inherit=True)
        flags |= code.co_flags & __future__.annotations.compiler_flag
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", ())])
        lines = first, node.end_lineno or first
        makes_sets = any(map(_makes_a_set, ast.walk(node)))
        kinds = _keeps_a_commands_result(node), isinstance(node, ast.FunctionDef)
        key = f"{version}:{number}"
        found.append(Statement(code, key, lines, _only_defines(node), makes_sets, *kinds))
    return found


def _makes_a_set(node: ast.AST) -> bool:
    """Whether this may give a set or a hash, which for strings differ from process to process."""
    match node:
        case ast.Name(id="set" | "frozenset" | "hash") | ast.Set() | ast.SetComp():
            return True
        case ast.BinOp(left=ast.Call(func=ast.Attribute(attr="keys" | "items"))):
            return True
    return False


def _only_defines(node: ast.stmt) -> bool:
    """Whether a statement only imports, defines or assigns."""
    match node:
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__"))):
            return True
        case ast.Try() | ast.If():
            parts = [node, *getattr(node, "handlers", ())]
            inside = [inner for part in parts for inner in ast.iter_child_nodes(part)]
            return all(_only_defines(inner) for inner in inside if isinstance(inner, ast.stmt))
        case ast.Expr(value=value):
            prepares = ast.unparse(value).startswith(("sys.path.", "sys.setrecursionlimit"))
            return prepares or isinstance(value, ast.Constant)
    return isinstance(node, _DEFINITIONS | ast.Assign | ast.AnnAssign | ast.Pass)


def _keeps_a_commands_result(node: ast.stmt) -> bool:
    """Whether this is what IPython makes of `files = !ls` or `t = %timeit -o f()`."""
    match node:
        case ast.Assign(value=ast.Call(ast.Attribute(ast.Call(ast.Name("get_ipython"))))):
            return True
    return False


def in_words(file: str, spans: list[tuple[int, int]]) -> str:
    """Runs of lines in words. In a notebook they are counted within their cells."""
    starts, start = {0: ""}, 0
    if is_notebook(file):
        for number, text in cells_of(Path(file).read_bytes()).items():
            starts[start] = f" of cell {number}"
            start += text.count("\n")
    words = []
    for first, last in spans:
        start = max(start for start in starts if start < max(first, 1))
        run = f"{first - start}" if first == last else f"{first - start}-{last - start}"
        words.append(run + starts[start])
    several = len(spans) > 1 or spans[0][0] < spans[0][1]
    return f"line{'s' * several} {', '.join(words)}"
