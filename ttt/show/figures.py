"""Figures as self-contained HTML, which looks the same in JupyterLab and in the reports."""

import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from typing import TYPE_CHECKING, Any

from ttt.core.board import Board, BoardLike
from ttt.core.game import GameLike
from ttt.core.picture import AMBER, DRAW, LOSS, WIN, board_image, tint
from ttt.core.solver import solve
from ttt.judge.referee import Record
from ttt.loaders.lookup import PlayerLike, player, players
from ttt.show.formats import label, number, table_cell
from ttt.show.outputs import as_text, show_html, show_markdown
from ttt.show.playboard import playboard

if TYPE_CHECKING:
    import pandas as pd


def say(text: str) -> None:
    """Show Markdown: for sentences whose numbers come from a result."""
    show_markdown(text)


def answer(text: str) -> None:
    """Show a notebook's conclusion in a sentence or two. The front page repeats it."""
    show_markdown(f"**{text}**", metadata={"ttt": {"answer": text}})


def literal(text: object) -> str:
    """Someone else's text, made safe to put inside Markdown."""
    return re.sub(r"[^A-Za-z0-9 ,]", lambda found: f"&#{ord(found[0])};", str(text))


def board(
    position: BoardLike,
    caption: str = "",
    *,
    fills: Mapping[int, str] | None = None,
    labels: Mapping[int, str] | None = None,
    paper: str = "#fff",
    cell_size: int = 32,
) -> str:
    """One board for `row`: `fills` colours cells, and `labels` writes in the empty ones."""
    shown = position if isinstance(position, Board) else Board.parse(position)
    image = board_image(
        str(shown), shown.game.cols, fills=fills, labels=labels, paper=paper, cell_size=cell_size
    )
    if not caption:
        return image
    style = (
        f"width:{shown.game.cols * cell_size}px;font-size:13px;line-height:1.3;text-align:center"
    )
    return f'<div style="{style};overflow-wrap:anywhere">{image}<br>{escape(caption)}</div>'


def moves(source: PlayerLike, position: BoardLike, caption: str = "", cell_size: int = 32) -> str:
    """One board for `row`, with the player's chance of each move in per cent."""
    mover = player(source, game=getattr(position, "game", None))
    position = Board.parse(position, game=mover.game)
    chances = mover.moves(position)
    fills = {cell: tint(AMBER, 0.1 + 0.9 * chance) for cell, chance in chances.items()}
    labels = {cell: number(chance, ".0%")[:-1].replace(" ", "") for cell, chance in chances.items()}
    return board(position, caption, fills=fills, labels=labels, cell_size=cell_size)


def mistake(position: BoardLike, cell: int, caption: str = "") -> str:
    """One board for `row`, with a wrong move in orange and ticks on the best moves."""
    shown = Board.parse(position)
    ticks = dict.fromkeys(solve(shown.game).best_moves(shown), "✓")
    return board(shown, caption, fills={cell: tint(LOSS, 0.6)}, labels=ticks)


def row(boards: Iterable[str], gap: int = 10) -> str:
    """Boards side by side for `figure`, wrapping on a narrow screen."""
    style = f"display:flex;flex-wrap:wrap;align-items:flex-start;gap:{gap}px;margin:6px 0"
    return f'<div style="{style}">{"".join(boards)}</div>'


def figure(html: str, title: str, caption: str = "") -> None:
    """Show HTML as a figure. The title states the finding, and the caption how to read it."""
    show_figure(html, title, caption, as_text(html))


def show_figure(html: str, title: str, caption: str, text: str, png: bytes = b"") -> None:
    """The same, given its other forms."""
    heading = f"<figcaption><strong>{escape(title)}</strong> {escape(caption)}</figcaption>"
    # The classes stop JupyterLab from taking text between dollar signs for a formula.
    opening = '<figure class="tex2jax_ignore mathjax_ignore" style="margin:1.4em 0;max-width:46em">'
    plain = "\n".join(filter(None, [title, caption, text]))
    show_html(f"{opening}{heading}{html}</figure>", plain, png)


def heat_maps(
    sources: Sequence[PlayerLike], positions: Mapping[str, BoardLike], title: str
) -> None:
    """Move probabilities: players down, named positions across."""
    head = "".join(f"<th>{escape(name)}</th>" for name in ["", *positions])
    body = "".join(
        f"<tr><th>{escape(one.name)}</th>"
        + "".join(
            f"<td>{moves(one, position, cell_size=30)}</td>" for position in positions.values()
        )
        + "</tr>"
        for one in players(*sources)
    )
    caption = "Each number is the chance, in per cent, of playing that cell."
    figure(f'<table class="boards"><tr>{head}</tr>{body}</table>', title, caption)


def record(played: Record, title: str) -> None:
    """A game as a strip of boards, with the fatal move and the right ones marked."""
    legend = "The fatal move is orange; ticks show what was right."
    figure(strip(played), title, "" if played.fatal_move is None else legend)


def strip(played: Record) -> str:
    """A `row` with a board for each move."""
    boards, fatal, drawn = played.boards, played.fatal_move, []
    for index, cell in enumerate(played.cells):
        caption = f"{index + 1}. {boards[index].to_move} takes {cell}"
        fills, labels = {cell: tint(DRAW, 0.6)}, {}
        if index == fatal:
            labels = dict.fromkeys(solve(played.game).best_moves(boards[index]), "✓")
            fills = {cell: tint(LOSS, 0.6)} | dict.fromkeys(labels, tint(WIN, 0.3))
            caption += ": fatal"
        drawn.append(board(boards[index + 1], caption, fills=fills, labels=labels))
    return row(drawn)


def table(
    frame: "pd.DataFrame", title: str, caption: str = "", formats: str | Mapping[Any, str] = ""
) -> None:
    """A table, with a format such as ".1%" for all its fractions or for each column."""
    import pandas as pd

    named = any(frame.index.names) or frame.index.dtype.kind != "i"
    text = frame.astype(object).apply(
        lambda column: column.map(lambda value: table_cell(value, column.name, formats), "ignore")
    )
    text = text.fillna("–").rename(index=label, columns=label)
    text = text.rename_axis(
        index=[None] * frame.index.nlevels, columns=[None] * frame.columns.nlevels
    )
    with pd.option_context("display.max_colwidth", None):
        html = text.to_html(index=named, border=0, escape=False)
    # JupyterLab would centre it, and squeeze its columns to one width.
    html = html.replace("<table", '<table style="margin:0;table-layout:auto"', 1)
    html = f'<div class="scroll" tabindex="0" style="overflow-x:auto">{html}</div>'
    plain = text.map(as_text).rename(index=as_text, columns=as_text)
    show_figure(html, title, caption, plain.to_string(index=named))


def play(*opponents: PlayerLike, game: GameLike | None = None) -> None:
    """A board on which to play against any of these players. It needs no kernel."""
    found = players(*opponents, game=game)
    names = ", ".join(one.name for one in found)
    show_html(playboard(found), f"A board on which to play {names}. It needs a browser.")
