"""Executed notebooks as a small self-contained web site."""

import platform
import re
import shlex
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
import nbformat
from markupsafe import Markup
from nbconvert import HTMLExporter
from nbconvert.filters import markdown2html_mistune
from pygments.formatters import HtmlFormatter

from ttt import __version__
from ttt._paths import PACKAGE, write_whole
from ttt.study.folder import SIGNATURE, executed_notebook, is_our_page
from ttt.study.front import front_page
from ttt.study.kept import Kept, at_hand
from ttt.study.results import NOTE
from ttt.study.steps import study_notebooks

_WEB = PACKAGE / "study" / "templates"
_LIBRARIES = [
    "numpy",
    "pandas",
    "scikit-learn",
    "deap",
    "joblib",
    "matplotlib",
    "papermill",
    "nbconvert",
]
_NO_EFFECT = ("out", "jobs", "scheduler")
"""Parameters that change how a notebook runs, but none of its results."""


@dataclass(frozen=True)
class Page:
    """One executed notebook."""

    name: str
    notebook: Any

    @property
    def title(self) -> str:
        heading = re.match(r"# (.+)", self.notebook.cells[0].source)
        return heading[1] if heading else self.name

    @property
    def answer(self) -> Markup:
        found = [out.get("metadata", {}).get("ttt", {}).get("answer") for out in self._outputs()]
        return Markup(markdown2html_mistune(next(filter(None, found), "")))

    @property
    def files(self) -> list[str]:
        return sorted({note["wrote"] for note in self._notes() if "wrote" in note})

    @property
    def learners_read(self) -> dict[str, str]:
        return {name: sha for note in self._notes() for name, sha in note.get("read", {}).items()}

    @property
    def parameters(self) -> dict[str, Any]:
        given = self._run["parameters"]
        return {name: value for name, value in given.items() if name not in _NO_EFFECT}

    @property
    def versions(self) -> str:
        return self._run["versions"]

    @property
    def options(self) -> dict[str, str]:
        """The command-line options that gave its parameters."""
        options = {}
        for name, value in self._run["changed"].items():
            if name in ("quick", "thorough"):
                options[name] = f"--{name}"
            elif name not in _NO_EFFECT:
                flag = "--seed" if name == "seed" else f"-p {name}"
                options[name] = f"{flag} {shlex.quote(str(value))}"
        return options

    @property
    def command(self) -> str:
        return " ".join(["ttt study", shlex.quote(self.name), *self.options.values()])

    @property
    def _run(self) -> dict[str, Any]:
        return self.notebook.metadata["ttt"]["run"]

    def _outputs(self) -> Iterator[Any]:
        return (output for cell in self.notebook.cells for output in cell.get("outputs", ()))

    def _notes(self) -> Iterator[Any]:
        return (out.data[NOTE] for out in self._outputs() if NOTE in out.get("data", ()))


def render_site(executed: Mapping[str, Any], stage: Path, out: Path) -> None:
    """Write every page to the stage: the new ones, and the earlier ones with up-to-date links."""
    libraries = [f"{name} {version(name)}" for name in _LIBRARIES]
    versions = ", ".join([f"ttt {__version__}", f"Python {platform.python_version()}", *libraries])
    for name, notebook in executed.items():
        notebook.metadata["ttt"]["run"]["versions"] = versions
        write_whole(stage / f"{name}.ipynb", nbformat.writes(notebook))
    earlier = (path for path in out.glob("*.ipynb") if path.stem not in executed)
    kept = {
        path.stem: executed_notebook(path)
        for path in earlier
        if is_our_page(path.with_suffix(".html"))
    }
    pages = [Page(*item) for item in sorted({**kept, **executed}.items()) if item[1]]
    trained = at_hand([stage, out])

    site = jinja2.Environment(loader=jinja2.FileSystemLoader(_WEB), autoescape=True)
    site.globals.update(
        pages=pages,
        signature=Markup(SIGNATURE),
        code_style=Markup(HtmlFormatter(style="xcode").get_style_defs(".highlight")),
    )
    exporter = HTMLExporter(
        template_name="base",
        template_file="cells.html.j2",
        extra_template_paths=[str(_WEB)],
        exclude_anchor_links=True,
    )
    for index, page in enumerate(pages):
        body, contents = _anchored(_linked(exporter.from_notebook_node(page.notebook)[0], pages))
        opening, heading, rest = body.partition("<h2")
        html = site.get_template("page.html.j2").render(
            page=page,
            opening=Markup(opening),
            body=Markup(heading + rest),
            contents=contents,
            previous=pages[index - 1] if index else None,
            next=pages[index + 1] if index + 1 < len(pages) else None,
            files=[file for file in page.files if (stage / file).exists() or (out / file).exists()],
            outdated=_outdated(page, trained),
        )
        write_whole(stage / f"{page.name}.html", html)
    html = site.get_template("index.html.j2").render(
        **front_page(trained),
        command=_one_command(pages),
        partial=not {path.stem for path in study_notebooks()} <= {page.name for page in pages},
        stale=[page for page in pages if _outdated(page, trained)],
        versions=versions,
    )
    write_whole(stage / "index.html", html)


def _outdated(page: Page, trained: Mapping[str, Kept]) -> list[str]:
    """The learners that have been trained again since the page was made."""
    return [
        name
        for name, digest in page.learners_read.items()
        if name in trained and digest != trained[name].digest
    ]


def _one_command(pages: list[Page]) -> str | None:
    """The command that makes all these pages, if they agree on every parameter that they share."""
    shared: dict[str, Any] = {}
    for page in pages:
        if any(shared.setdefault(name, value) != value for name, value in page.parameters.items()):
            return None
    options = {name: option for page in pages for name, option in page.options.items()}
    names = [page.name for page in pages]
    chosen = [] if names == [path.stem for path in study_notebooks()] else map(shlex.quote, names)
    return " ".join(["ttt study", *chosen, *options.values()])


def _linked(html: str, pages: list[Page]) -> str:
    """Point links to notebooks at their pages, or at the list of steps if they were not run."""
    names = {page.name for page in pages}

    def target(link: re.Match[str]) -> str:
        return f'href="{link[1]}.html"' if link[1] in names else 'href="index.html#steps"'

    return re.sub(r'href="([\w-]+)\.ipynb"', target, html)


def _anchored(html: str) -> tuple[str, dict[str, Markup]]:
    """The HTML with an id on each section's heading, and those headings by id."""
    contents = {}

    def anchor(heading: re.Match[str]) -> str:
        name = re.sub(r"\W+", "-", Markup(heading[1]).striptags().lower()).strip("-")
        contents[name] = Markup(heading[1])
        return f'<h2 id="{name}">{heading[1]}</h2>'

    return re.sub(r"<h2[^>]*>(.*?)</h2>", anchor, html), contents
