"""`ttt study`: run the notebooks, render them, and only then replace the earlier reports."""

import argparse
import signal
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from joblib import cpu_count

from ttt._paths import reports_folder
from ttt.study.folder import publish, require_ours
from ttt.study.kernels import NotebookError, execute_all
from ttt.study.pages import render_site
from ttt.study.run import Run
from ttt.study.steps import parse_parameters, select


def study_command(options: argparse.Namespace) -> int:
    """Do what the command line asks, and return the exit code."""
    # Left to their defaults, these would end this process and orphan the kernels.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) is signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)

    jobs = min(cpu_count(), 8) if options.jobs is None else options.jobs
    run = Run(
        options.seed,
        options.quick,
        jobs,
        options.out,
        thorough=options.thorough,
        scheduler=options.scheduler,
    )
    try:
        print(f"The reports are in {run_study(options.notebooks, run, dict(options.parameters))}")
    except NotebookError as error:
        print(f"ttt: {error}\n\nNo report was changed.", file=sys.stderr)
        return 1
    return 0


def run_study(names: Sequence[str], options: Run, typed: Mapping[str, str]) -> Path:
    """Run the named notebooks, or all of them. Returns the front page."""
    steps = select(names)
    given = parse_parameters(typed, steps)
    settings = {**vars(options), **given}
    run = Run(**{name: settings[name] for name in vars(options)})
    out = reports_folder(run.out)
    require_ours(out, [step.name for step in steps])
    if run.scheduler:
        from ttt.study.sweeps import cluster

        with cluster(run.scheduler):
            pass
    with tempfile.TemporaryDirectory(prefix="ttt-") as temporary:
        stage = Path(temporary) / "stage"
        stage.mkdir()
        executed = execute_all(steps, settings, stage)
        render_site(executed, stage, out)
        publish(stage, out)
    return out / "index.html"
