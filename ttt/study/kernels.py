"""Running notebooks through papermill, side by side, and leaving no process behind."""

import contextlib
import logging
import os
import sys
import textwrap
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from subprocess import DEVNULL
from typing import Any
from uuid import uuid4

import papermill
import psutil
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from ttt._progress import TERMINAL
from ttt.study.results import STAGE
from ttt.study.steps import Step

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)
_KERNEL_OPTIONS = [
    "--InteractiveShellApp.ignore_cwd=True",  # A user's random.py must not shadow the real one.
    "--IPKernelApp.capture_fd_output=False",
    "--HistoryManager.enabled=False",
]


class NotebookError(RuntimeError):
    """A notebook did not run to its end."""


def execute_all(steps: Sequence[Step], settings: Mapping[str, Any], stage: Path) -> dict[str, Any]:
    """The executed notebooks, by name. Each takes one of the jobs; one that sweeps takes all."""
    for library in ("papermill", "traitlets"):
        logging.getLogger(library).setLevel(logging.CRITICAL)
    jobs, names = settings["jobs"], {step.name for step in steps}
    waiting, done = list(steps), dict[str, Any]()
    running: dict[Future[Any], tuple[Step, int, float]] = {}
    with ThreadPoolExecutor(jobs) as threads:
        try:
            while waiting or running:
                for step in list(waiting):
                    share = jobs if step.sweeps else 1
                    free = jobs - sum(taken for _, taken, _ in running.values())
                    if share <= free and names.intersection(step.needs) <= done.keys():
                        waiting.remove(step)
                        _report(f"       {step.name} ...")
                        future = threads.submit(_execute, step, {**settings, "jobs": share}, stage)
                        running[future] = step, share, time.monotonic()
                if not running:
                    raise ValueError("These notebooks need each other. Check their metadata.")
                for future in wait(running, 1, FIRST_COMPLETED).done:
                    step, _, started = running.pop(future)
                    done[step.name] = future.result()
                    count, seconds = f"{len(done)}/{len(steps)}", time.monotonic() - started
                    _report(f"{count:>6} {step.name} done in {seconds:.0f} s")
        finally:
            # A thread may be just about to start its kernel, so go on until all have given up.
            while wait(running, 0.1).not_done:
                _stop(psutil.Process().children(recursive=True))
    return done


def _execute(step: Step, settings: Mapping[str, Any], stage: Path) -> Any:
    parameters = {name: value for name, value in settings.items() if name in step.defaults}
    kernel = _kernel_manager(stage, step.name)
    try:
        notebook = papermill.execute_notebook(
            step.notebook,
            None,
            parameters,
            kernel_name="python3",
            progress_bar=False,
            kernel_manager_class=kernel,
        )
    except papermill.PapermillExecutionError as error:
        raise _failure(step, error.exec_count, error.source, error) from None
    except DeadKernelError:
        raise NotebookError(f"{step.name} failed: its kernel died. Is memory short?") from None
    for cell in notebook.cells:  # papermill takes sys.exit() for success, and skips the rest.
        for output in cell.get("outputs", ()):
            if output.output_type == "error":
                raise _failure(step, cell.execution_count, cell.source, output)
    changed = {name: value for name, value in parameters.items() if value != step.defaults[name]}
    notebook.metadata.setdefault("ttt", {})["run"] = {
        "parameters": {**step.defaults, **parameters},
        "changed": changed,
    }
    return notebook


def _kernel_manager(stage: Path, name: str) -> type[AsyncKernelManager]:
    """The class with which papermill starts a notebook's kernel."""
    environment = {
        **os.environ,
        **_ONE_THREAD,
        STAGE: str(stage),
        TERMINAL: os.ttyname(2) if os.name == "posix" and os.isatty(2) else "",
        "IPYTHONDIR": str(stage.parent / f"ipython-{name}"),
    }

    class Manager(AsyncKernelManager):
        def __init__(self, **options: Any) -> None:
            # With no folders to search, the only kernel is the one that runs this same Python.
            super().__init__(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]), **options)
            if os.name == "posix":  # Kernels that start together can race for a TCP port.
                self.transport, self.ip = "ipc", str(stage.parent / uuid4().hex[:8])

        async def start_kernel(self, **_: Any) -> None:  # type: ignore[override]
            await super().start_kernel(
                env=environment, extra_arguments=_KERNEL_OPTIONS, stdout=DEVNULL, stderr=DEVNULL
            )

    return Manager


def _failure(step: Step, count: int, source: str, error: Any) -> NotebookError:
    lines = source.splitlines()
    shown = textwrap.indent("\n".join(lines[:12] + ["..."] * (len(lines) > 12)), "    ")
    cause = f"{error.ename}: {error.evalue}"
    if named := [name for name in step.defaults if f" {name}=" in error.evalue]:
        cause += "\nWith ttt study, that is " + " or ".join(f"-p {name} VALUE" for name in named)
    return NotebookError(f"{step.name} failed in cell In [{count}]:\n\n{shown}\n\n{cause}")


def _stop(processes: list[psutil.Process]) -> None:
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                stop(process)
        _, processes = psutil.wait_procs(processes, timeout=1)


def _report(line: str) -> None:
    print("\r\033[K" * sys.stderr.isatty() + line, file=sys.stderr, flush=True)
