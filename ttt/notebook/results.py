"""Where a notebook's files go, and how the reports learn of them."""

import os
from pathlib import Path
from typing import Any

from ttt.loaders.paths import reports_folder

STAGE = "TTT_STAGE"
"""In the environment: the folder where `ttt study` holds results until every notebook is done."""

NOTE = "application/vnd.ttt.note+json"
"""The type of the unseen outputs that tell the reports what a notebook read and wrote."""


def folders(out: str | None) -> list[Path]:
    """Where to look for results, the newest first. New ones go in the first."""
    stage = [Path(os.environ[STAGE])] if STAGE in os.environ else []
    return [*stage, reports_folder(out)]


def note(**facts: Any) -> None:
    """Leave a note in the notebook, if it is being run for the reports."""
    if STAGE in os.environ:
        from IPython.display import publish_display_data

        publish_display_data({NOTE: facts, "text/plain": ""})


def as_text(value: Any) -> Any:
    """A value for a CSV file: text that would start a formula gets an apostrophe in front."""
    risky = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if risky else value
