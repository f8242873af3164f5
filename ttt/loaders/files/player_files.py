"""A player from a file: a table of moves, of their chances, or of their values."""

import re

import numpy as np

from ttt.asking.calls import NoMoveError
from ttt.asking.dicts import rows_that_count
from ttt.asking.evidence import Evidence
from ttt.core.arguments import yes_or_no
from ttt.core.enumeration import graph_of
from ttt.core.game import SEATS, Array, seats
from ttt.loaders.files.csv_reader import Input, Sheet, path_of, remembered, wanting
from ttt.loaders.files.listings import CHANCES, PROBABILITIES, VALUES, Listing, read_listing
from ttt.loaders.files.readings import NO_MOVE, Options, Reading
from ttt.loaders.files.rows import o_began, position_ids, read_entries, require_known_turns, texts
from ttt.players.base import Player
from ttt.players.tables import Table, blank_table
from ttt.players.values import partly_known
from ttt.players.walk import reachable

_AS_VALUES = "If they are values, of which the highest is played, pass values=True (--values)."
_PLAIN = "board,move,value\n....X....,0,0.5\n....X....,1,-0.25"
_OTHER_NUMBERS = (
    "\n\nFor chances, call the last column probability. For values of the board after the move, "
    "look them up in a function, and give that to ttt.Player.from_values."
)
_GROUPED = re.compile(r" *-?[1-9]\d{0,2}(,\d{3})+ *")
_ROUNDING = 0.005
"""How far off each probability may be, as after a spreadsheet rounds it to two places."""


def read_player(
    source: Input, options: Options, side: str | None, values: bool | None = None
) -> Player:
    """Read a table. `values` says whether its numbers are values or chances, if it does not."""
    path, values = path_of(source), None if values is None else yes_or_no("values", values)
    with wanting(_PLAIN, "ttt.player", _OTHER_NUMBERS):
        listing = read_listing(source, options, values)
        reading = read_entries(listing.sheet, listing.layout, options)
        if reading.bad.any():
            raise reading.error()
    sheet, moves, said = listing.sheet, _Moves(listing, reading), dict(listing.said)
    if not listing.layout.is_learner:
        require_known_turns(reading)
        table = Table(moves.as_listed())
    else:
        values = moves.are_values() if values is None else values
        table = moves.as_values() if values else moves.as_weights()
        if blanks := (moves.written[moves.used] == "").sum():  # That is how pandas saves NaN.
            said["blank numbers, which count as 0"] = f"{blanks:,}"
        if moves.o_began and not reading.records["turn_known"].all():
            said["to move on even counts"] = "X, unless to_move= says otherwise"
    if left_out := int(moves.legal.sum()) - len(moves.used):
        said["moves left out"] = f"{left_out:,}, from games that O began, where X's are also given"
    if listing.column is not None:
        said["values" if values else "chances"] = said.pop("numbers", "its numbers")
    if listing.layout.is_learner or not sheet.is_saved_player:
        facts = map(" = ".join, (said | reading.conventions).items())
        table.evidence.notes.add(f"Read from {path.name}: {'; '.join(facts)}.")
    table.evidence.add(_sampling(sheet, table.chances))
    player = Player(path.stem, sheet.game, table)
    filled = [seat for seat in SEATS if table.chances[graph_of(sheet.game).turns_of(seat)].any()]
    valued = any(name.rstrip("0123456789") in VALUES for name in sheet.header)
    try:
        for seat in filled if side is None else seats(side):
            reachable(player, seat)
    except NoMoveError as error:
        hint = f"\nIts numbers were not read. {_AS_VALUES}" * (not values and valued)
        raise sheet.error(f"the table is incomplete or cut short. {error}{hint}") from None
    return player


class _Moves:
    """A file's moves and their numbers, by position and cell."""

    def __init__(self, listing: Listing, reading: Reading) -> None:
        self.listing, self.entries, self.game = listing, reading.records, listing.sheet.game
        sheet, is_learner = listing.sheet, listing.layout.is_learner
        self.at, ids = graph_of(self.game).everywhere, position_ids(self.entries, self.game)
        self.moved, is_open = self.entries["cell"] != NO_MOVE, ids < len(self.at)
        self.legal = self.moved & is_open & self.at.legal[ids * is_open, self.entries["cell"]]
        if not self.legal.any():
            raise sheet.error("a player needs moves, and no row has one that can be made.")
        self.written = sheet.texts(listing.column)
        if is_learner and not self.written.any():
            raise sheet.error("every number is blank.")
        self.numbers = _numbers(sheet, listing.column, 0 if is_learner else np.nan)
        self.numbers[~self.moved] = 0
        by_o = o_began(self.entries[self.legal])
        self.o_began = by_o.any()
        self.taken = is_open & ~self.legal
        self.used = np.flatnonzero(self.legal)[rows_that_count(ids[self.legal], by_o)]
        self.ids = ids[self.used]
        self.places = self.ids, self.entries["cell"][self.used]

    def are_values(self) -> bool:
        """Whether the file shows that its numbers are values, or chances. If neither, ask."""
        if self.listing.name in VALUES + CHANCES:
            return self.listing.name in VALUES
        numbers, weights = self.numbers[self.legal], self._summed()
        # Whole numbers beside moves may be labels, and the logarithm of a chance is negative too.
        telling = not self.listing.beside_moves or (numbers != numbers.round()).any()
        if telling and not re.search("log|reward|result|outcome", self.listing.name):
            if not (numbers >= 0).all():
                return True
            if _adds_up(weights)[self.ids].all():
                return False
            tops = (weights == 0) | (weights == weights.max(axis=1, keepdims=True))
            # Values and chances would give the same moves.
            if tops.all() and not self.listing.beside_moves:
                return True
        remarks = " If they are only remarks, remove their column." * self.listing.beside_moves
        raise self.listing.sheet.error(
            f"the file does not settle what its numbers are. {_AS_VALUES} If they are chances, "
            f"or in proportion to chances, pass values=False (--weights).{remarks}"
        )

    def as_values(self) -> Table:
        """Equal chances for the moves of highest value."""
        self._refuse(self.legal & np.isnan(self.numbers), "{text!r}, on {board}, is not a number.")
        table = blank_table(self.game)
        table[self.places] = given = self.numbers[self.used]
        self._refuse(self.used[table[self.places] != given], "a move on {board} has two values.")
        return partly_known(table, self.game)

    def as_weights(self) -> Table:
        """Chances in proportion to the numbers. With none to go by, every move is as likely."""
        self._require_chances(self.legal)
        fault = f"{{text!r}} is on a taken cell of {{board}}. {_AS_VALUES}"
        self._refuse(self.taken & (self.numbers > 0), fault)
        table, unlisted = self._summed(), set(range(len(self.at))) - set(map(int, self.ids))
        table = np.where(table.any(axis=1, keepdims=True), table, self.at.legal)
        return Table(table / table.sum(axis=1, keepdims=True), Evidence(unlisted=unlisted))

    def as_listed(self) -> Array:
        """Just the chances that are given, with zeros where there are none."""
        self._require_chances(self.moved)
        table = self._summed()
        totals = table.sum(axis=1)
        off = ~_adds_up(table) if self.listing.name in PROBABILITIES else totals == 0
        if (bad := off[self.ids]).any():
            total = f"{totals[self.ids[bad.argmax()]]:.6g}"
            fault = f"the probabilities on {{board}} add up to {total}. Make them add up to 1."
            self._refuse(self.used[bad], fault)
        # Closer to 1 than this, dividing would only change the last digit.
        return table / np.where((abs(totals - 1) > 1e-12) & (totals > 0), totals, 1)[:, None]

    def _require_chances(self, rows: Array) -> None:
        fault = "{text!r} is not a probability. Write a number from 0 to 1."
        self._refuse(rows & (self.numbers < 0), f"{fault} {_AS_VALUES}")
        self._refuse(rows & ~(self.numbers < 1e300), fault)

    def _summed(self) -> Array:
        table = blank_table(self.game, 0.0)
        np.add.at(table, self.places, self.numbers[self.used].clip(max=1e300))
        return table

    def _refuse(self, rows: Array, fault: str) -> None:
        for row in np.arange(len(self.entries))[rows][:1]:
            [board] = texts(self.entries["board"][[row]], self.game)
            fault = fault.format(text=self.written[row][:30], board=board)
            raise self.listing.sheet.error(fault, self.listing.sheet.lines[row])


def _adds_up(table: Array) -> Array:
    return abs(table.sum(axis=1) - 1) <= _ROUNDING * np.count_nonzero(table, axis=1)


def _numbers(sheet: Sheet, column: int | None, blank: float) -> Array:
    """A column's numbers, with NaN for whatever is not one. With no column, ones."""

    @remembered
    def read(written: str) -> tuple[float, bool, bool]:
        text = written.replace(",", ".").replace("\N{MINUS SIGN}", "-")
        try:
            number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
        except ValueError:
            number = np.nan if text else blank
        return number, "," in written, bool(_GROUPED.fullmatch(written))

    if column is None:
        return np.ones(len(sheet.lines))
    found = np.fromiter(map(read, sheet.texts(column)), "f8,?,?", len(sheet.lines))
    numbers, has_comma, is_grouped = found["f0"], found["f1"], found["f2"]
    if (has_comma == is_grouped).all() and np.nan_to_num(numbers[~has_comma]).any():
        sheet.refuse(is_grouped, "does the comma mark thousands, or decimals? Write 1200 or 1.2.")
    return numbers.copy()


def _sampling(sheet: Sheet, table: Array) -> Evidence:
    """A table that was saved from a sampled bot says so, in a column of its own."""
    if (column := sheet.column("samples")) is None or not sheet.is_saved_player:
        return Evidence()
    counts = _numbers(sheet, column, np.nan)
    sheet.refuse(~((counts >= 1) & np.isfinite(counts)), "'samples' must be 1 or more.")
    varied = bool((np.count_nonzero(table, axis=1) > 1).any())
    note = f"{sheet.path.name} holds only a sample of a bot's answers."
    return Evidence({int(counts.min()), int(counts.max())}, varied, {note})
