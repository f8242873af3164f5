"""Finding each game's moves in a file that has no boards, without mistaking other numbers."""

import re
from collections import defaultdict
from typing import NamedTuple

from ttt.core.notation import plain
from ttt.files.sheets import MOVE, MOVES, TURN, Sheet, field

_FIRST = ("first", "starter", "firstplayer", "startingplayer")
_ORDER = ("movenumber", "moveno", "movenum", "number", "ply", "step", "turn")
_WORD = re.compile(r"[^][(){}'\"\s,;]+")


class MoveList(NamedTuple):
    """One game as it is written."""

    moves: list[str]
    movers: str
    """The marks that made the first moves, as far as the file says."""


def move_lists(sheet: Sheet, id_column: int | None) -> dict[int, MoveList]:
    """Each game, by the line on which it starts."""
    numbered = {
        int(found[1]): column
        for column, name in enumerate(sheet.header)
        if (found := re.fullmatch(r"(?:move|m|turn|ply)(\d\d?)", name))
    }
    if numbered:
        columns = [numbered[number] for number in sorted(numbered)]
        moves = [[field(fields, column) for column in columns] for _, fields in sheet.rows]
    elif (column := sheet.column(*MOVES)) is not None:
        moves = _in_one_column(sheet, column)
    elif (column := sheet.column(*MOVE)) is not None:
        return _one_on_each_row(sheet, column, rows_by_game(sheet, id_column))
    elif any(sheet.header):
        raise sheet.error("no column holds the moves. Call it 'moves', or them 'move1', 'move2'...")
    else:
        moves = _with_no_header(sheet)
    first = sheet.column(*_FIRST, "tomove")
    return {
        line: MoveList(words, field(fields, first).strip().upper())
        for (line, fields), words in zip(sheet.rows, moves, strict=True)
    }


def rows_by_game(sheet: Sheet, id_column: int | None) -> dict[int, str]:
    """For a file with a move on each row: the game that each line belongs to."""
    if id_column is None:
        raise sheet.error(
            "with a move on each row, a column called 'game' must say which game it is from. "
            "For positions that are not games, use read_positions."
        )
    return {line: field(fields, id_column).strip() for line, fields in sheet.rows}


def _words(text: str) -> list[str]:
    """The moves in a list. Pairs such as (1, 2) are kept whole, and so are refused."""
    is_nested = text.count("(") + text.count("[") > 1
    return [text] if is_nested else _WORD.findall(text)


def _in_one_column(sheet: Sheet, column: int) -> list[list[str]]:
    if len(sheet.header) == 1:
        return [_words(" ".join(fields)) for _, fields in sheet.rows]
    if long := [line for line, fields in sheet.rows if any(fields[len(sheet.header) :])]:
        raise sheet.error("more fields than the header has. Put the moves in quotes.", long[0])
    moves = [_words(field(fields, column)) for _, fields in sheet.rows]
    if len(moves) > 1 and all(re.fullmatch(r"[5-9]", " ".join(words)) for words in moves):
        raise sheet.error("'moves' seems to count the moves. It must list them, as in 4 0 8 2.")
    return moves


def _one_on_each_row(sheet: Sheet, column: int, ids: dict[int, str]) -> dict[int, MoveList]:
    def holding(names: tuple[str, ...], pattern: str) -> int | None:
        for found in (sheet.header.index(name) for name in names if name in sheet.header):
            written = {field(fields, found) for _, fields in sheet.rows}
            if all(re.fullmatch(pattern, plain(text)) for text in written):
                return found
        return None

    turn, order = holding(TURN, "[xo]"), holding(_ORDER, "[0-9]{1,9}")
    first = sheet.column(*_FIRST)
    rows = defaultdict(list)
    for line, fields in sheet.rows:
        rows[ids[line]].append((line, fields))
    games = {}
    for own in rows.values():
        if order is not None:
            own.sort(key=lambda row: int(plain(field(row[1], order))))
        movers = "".join(field(fields, turn).strip() for _, fields in own) or field(
            own[0][1], first
        )
        moves = [field(fields, column) for _, fields in own]
        games[own[0][0]] = MoveList(moves, movers.strip().upper())
    counting = all(_counts_up(game.moves) for game in games.values())
    if counting and (len(games) > 1 or {"row", "col"} <= set(sheet.header)):
        raise sheet.error("'move' seems to count the moves. Add a column 'cell' that names them.")
    return games


def _with_no_header(sheet: Sheet) -> list[list[str]]:
    line, top = sheet.rows[0]
    if len(sheet.rows) > 1 and len(top) > 2 and _counts_up([text for text in top if text]):
        raise sheet.error("is this a header or a game? Use a header of move1, move2...", line)
    moves = []
    for _, fields in sheet.rows:
        # Beside a whole list of moves, a lone number is an id or a result.
        lists = [text for text in fields if re.search(r"\d\W+\w?\d", text)]
        words = _words(lists[0] if len(lists) == 1 else " ".join(fields))
        moves.append(words[:-1] if len(words) > 1 and words[-1].isalpha() else words)
    return moves


def _counts_up(words: list[str]) -> bool:
    return any(all(plain(w) == str(n) for n, w in enumerate(words, start)) for start in (0, 1))
