"""The sentences that say how a bot was run, and what its trial found."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ttt.core.board import Board
from ttt.loaders.bots.source import Source
from ttt.players.policies import Numbering

COMMAND = (
    "Any chance inside a command can be neither seen nor seeded, "
    "so another audit may give another report."
)
CUT_SHORT = (
    "To save time it was asked fewer times, or played fewer games, than a quicker bot. "
    "So another audit may give another report."
)
FEWER_GAMES = (
    "No position was skipped. To save time it played fewer of the extra games that look for a "
    "memory of earlier moves, which is usual for a bot that searches, and no fault. A memory that "
    "seldom shows could be missed here, and found by another audit."
)
UNSEEDED = (
    "It moved differently on the same board with the same seed, as a bot does that uses the clock "
    "or chance that ttt cannot seed. So another audit may give another report."
)
PROCESSES_DIFFER = (
    "It moved differently when it was run again in another process. That happens when a tie goes "
    "by the order of a set of strings, which changes with PYTHONHASHSEED."
)
MUST_RESTART = "It fails if it plays another game without being restarted."


def on_how_it_is_run(source: Source, too_large: list[Path]) -> set[str]:
    """What is known before it is asked anything."""
    found = {source.asked} if source.call or source.convention.shape else set()
    if names := ", ".join([one.name for one in too_large if one not in source.shared][:3]):
        found.add(f"These were too large to copy, so it used the real ones: {names}.")
    return found


def on_fault(source: Source, reply: dict[str, Any], loading: bool) -> tuple[str, str]:
    """What a child process says that the bot did wrong, and what to do about it."""
    remedy, raised = reply.get("remedy", ""), None if loading else reply.get("raised")
    if source.command and any(one.name in remedy for one in source.shared):
        remedy = "What it printed is left out, since it names a file outside this submission."
    if reply.get("hung"):
        remedy = "If it is only slow, raise --timeout."
        if source.command:
            remedy += " It must answer with a line that holds only a cell, and flush it."
        elif loading:
            remedy += ' A game loop belongs under `if __name__ == "__main__":`.'
    elif raised in ("TypeError", "AttributeError") and not source.convention.shape:
        remedy = "If it expects lists, say how with --board and --marks."
    elif raised == "KeyError" and (floats := source.convention.floats()):
        remedy = f"Its board held integers. If it expects floats, say {_flag(floats)}."
    advice = "" if loading else source.convention.advice()
    place = f" ({reply['place']})" if reply.get("place") else ""
    return reply["fault"] + place, f"{remedy}\n{advice}".strip()


def on_chance_in_loading(place: str) -> str:
    """Why a bot that draws at this place in loading is not proved."""
    return (
        f"It draws from a random generator while it loads{f' ({place})' * bool(place)}, so each "
        "run may make a different bot, and none is proved. If the bot needs that draw, first give "
        'the generator a fixed seed. If not, move it under `if __name__ == "__main__":`.'
    )


def on_memory(seat: str, board: Board, games: int) -> str:
    """Why a seat is judged by whole games: a bot's memory showed on this board."""
    where = f'"{board}"' if str(board).strip(".") else "the empty board"
    return (
        f"It has a memory: on {where} it answered differently after earlier calls. "
        f"So as {seat} it is judged by {games:,} whole games, with a restart before each."
    )


def on_suspect(seat: str, line: str, games: int) -> str:
    """Why a seat is judged by whole games: what its answers suggested never happened."""
    return (
        f"As {seat} its answers to single positions suggest that it can lose or fail after the "
        f"moves {line}. That never happened in {games:,} whole games, restarted before each."
    )


def on_series(played: list[tuple[str, tuple[int, ...]]], numbering: Numbering) -> str:
    """How to bring about a loss that came in the last of these games, each a seat and moves."""
    count, (seat, lost) = len(played), played[-1]
    text = f"As {seat} it lost game {count} of a series with no restart: {numbering.written(lost)}."
    for seat, cells in played[-2:-1]:
        text += f" In the game before, it was {seat} and the moves were {numbering.written(cells)}."
    return text


def on_swapped_marks(seat: str, marks: Sequence[object]) -> str:
    """A hint for a bot that is safe with these marks."""
    return (
        f"With its marks swapped ({_flag(marks)}) no loss was found as {seat}: "
        "it may take its opponent's mark for its own."
    )


def on_floats(marks: Sequence[object]) -> str:
    """A hint for a bot that may have been written for these marks."""
    return (
        "Its board held integers, and it plays differently on floats. If it was written for "
        f"floats, as np.zeros makes them, say {_flag(marks)}."
    )


def _flag(marks: Sequence[object]) -> str:
    return f'--marks "{",".join(map(str, marks))}"'
