"""Loading "my_bot.py:choose". The file is run as ordinary code, but gets no keyboard."""

import builtins
import contextlib
import io
import queue
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

from ttt.core.board import Board


class _Keyboard(io.StringIO):
    """Stands in for standard input, and does something else when it is read."""

    def __init__(self, instead: Callable[..., NoReturn]) -> None:
        super().__init__()
        self.__dict__.update(read=instead, readline=instead, readlines=instead)

    def __next__(self) -> str:  # type: ignore[override]
        return self.readline()


def load_function(spec: str) -> Callable[[Board], Any]:
    """The function that "file.py:function" names. What it prints is dropped."""
    file, _, name = spec.rpartition(":") if ".py:" in spec else (spec, "", "")
    path = Path(file).expanduser()
    if not path.is_file():
        raise ValueError(f"There is no file {path.resolve()}. Check the path.")
    if not name:
        raise ValueError(f"Name the function too, as in {file}:choose.")
    module = _run(path.resolve())
    function = getattr(module, name, None)
    if not callable(function):
        own = [n for n, f in vars(module).items() if getattr(f, "__module__", 0) == module.__name__]
        raise ValueError(f"{file} has no function {name!r}. It has: {', '.join(own) or 'none'}.")

    def refuse(*_: object) -> NoReturn:
        raise EOFError("a bot cannot ask for input")

    def quietly(board: Board) -> Any:
        with _no_console(refuse):
            return function(board)

    quietly.__name__ = f"{path.name}:{name}"
    return quietly


@contextlib.contextmanager
def _no_console(on_input: Callable[..., NoReturn]) -> Iterator[None]:
    before = builtins.input, sys.stdin, sys.stdout
    builtins.input, sys.stdin = on_input, _Keyboard(on_input)
    sys.stdout = io.TextIOWrapper(io.BytesIO(), encoding="utf-8")
    try:
        yield
    finally:
        builtins.input, sys.stdin, sys.stdout = before


def _run(path: Path) -> ModuleType:
    """Run a file in a thread, which is parked for good if it asks for input.

    An exception would not do: an input loop often catches everything and asks again.
    """
    module = ModuleType(f"_ttt_bot_{path.stem}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    faults: queue.Queue[str | None] = queue.Queue()

    def park(*_: object) -> NoReturn:
        if threading.current_thread() is not thread:
            raise EOFError("a bot cannot ask for input")
        faults.put(
            "asks for input as soon as it is loaded. "
            'Put its game loop under `if __name__ == "__main__":`.'
        )
        while True:
            threading.Event().wait()

    def run() -> None:
        try:
            exec(compile(path.read_bytes(), path, "exec"), vars(module))
        except BaseException as error:
            frames = traceback.extract_tb(error.__traceback__)
            where = "".join(
                [f" on line {f.lineno}" for f in frames if f.filename == str(path)][-1:]
            )
            faults.put(f"could not be loaded{where}: {type(error).__name__}: {error}")
        else:
            faults.put(None)

    thread = threading.Thread(target=run, daemon=True)
    with _no_console(park):
        thread.start()
        fault = faults.get()
    if fault:
        raise ValueError(f"{path.name} {fault}")
    return module
