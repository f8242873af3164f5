"""`ttt study`: run the notebooks, render them, and only then replace the earlier reports."""

import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from ttt._paths import reports_folder
from ttt._run import Run
from ttt._study.folder import publish, require_ours
from ttt._study.kernels import execute_all
from ttt._study.pages import render_site
from ttt._study.steps import parse_parameters, select


def run_study(names: Sequence[str], options: Run, typed: Mapping[str, str]) -> Path:
    """Run the named notebooks, or all of them. Returns the front page."""
    steps = select(names)
    given = parse_parameters(typed, steps)
    settings = {**vars(options), **given}
    run = Run(**{name: settings[name] for name in vars(options)})
    out = reports_folder(run.out)
    require_ours(out, [step.name for step in steps])
    if run.scheduler:
        from ttt._sweep import cluster

        with cluster(run.scheduler):
            pass
    with tempfile.TemporaryDirectory(prefix="ttt-") as temporary:
        stage = Path(temporary) / "stage"
        stage.mkdir()
        executed = execute_all(steps, settings, stage)
        render_site(executed, stage, out)
        publish(stage, out)
    return out / "index.html"
