"""`ttt study`: run the notebooks, render them, and only then replace the earlier reports."""

import argparse
import sys
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path

from joblib import cpu_count

from ttt.commands.site.executed import Page, warm_up
from ttt.commands.site.render import render_site, staged
from ttt.commands.steps import parse_parameters, select
from ttt.commands.study import interrupts
from ttt.commands.study.execute import NotebookError, execute_all
from ttt.commands.study.publish import publish, require_ours, taken
from ttt.commands.study.schedule import longest_first
from ttt.loaders.paths import reports_folder
from ttt.notebook.run import Run
from ttt.system.locks import new_stage, set_aside


class StudyError(RuntimeError):
    """A run began, but nothing was published."""


def study_command(options: argparse.Namespace) -> int:
    """Do what the command line asks, and return the exit code."""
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
        index, *pages = run_study(options.notebooks, run, dict(options.parameters))
    except StudyError as error:
        print(f"ttt: {error}", file=sys.stderr)
        return 1 if isinstance(error.__cause__, NotebookError) else 2
    print(f"The reports are in {index}")
    for page in pages if options.notebooks else ():
        print(f"  {page}")
    return 0


def run_study(names: Sequence[str], options: Run, typed: Mapping[str, str]) -> list[Path]:
    """Run the named notebooks, or all of them. Returns the front page, then their pages."""
    steps = longest_first(select(names))
    settings = {**vars(options), **parse_parameters(typed, steps)}
    run = Run(**{name: settings[name] for name in vars(options)})
    out, ours = reports_folder(run.out), [step.name for step in steps]
    require_ours(out, ours)
    if run.scheduler:
        from ttt.notebook.sweeps import cluster

        with cluster(run.scheduler):
            pass
    pages: list[Page] = []
    with interrupts.deferred(), new_stage() as stage:
        with taken(out):  # The notebooks must not read what a killed run left half published.
            pass
        try:
            with closing(execute_all(steps, settings, stage, meanwhile=warm_up)) as executed:
                for name, notebook in executed:
                    pages.append(staged(name, notebook, stage))
            with taken(out):
                require_ours(out, ours)  # The reader may have saved a file there since.
                render_site(pages, stage, out)
                publish(stage, out)
        except (NotebookError, ValueError, OSError) as error:
            raise StudyError(f"{error}\n\nNo report was changed.{_kept(pages, stage)}") from error
    return [out / f"{name}.html" for name in ("index", *sorted(ours))]


def _kept(pages: Sequence[Page], stage: Path) -> str:
    """Save the work of the notebooks that finished, and say where it is."""
    if not pages:
        return ""
    with suppress(ValueError):  # On a full disk, the notebooks and their data are what counts.
        render_site(pages, stage, stage)
    names = ", ".join(sorted(page.name for page in pages))
    return f" The finished work ({names}) is kept in {set_aside(stage)}"
