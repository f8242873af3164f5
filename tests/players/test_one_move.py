"""Moves on one board: they agree with the whole table, and follow the reader's edits."""

import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ttt
from ttt import Board, Player

POSITIONS = ttt.solve().unfinished()
BOARDS = list(POSITIONS)


@pytest.mark.parametrize("rng", [random.Random(0), np.random.default_rng(0)])
@pytest.mark.parametrize("game", [ttt.Game(), ttt.Game(3, 4, 3)])
def test_choose_draws_in_proportion(rng, game):
    player, board = ttt.player("intermediate", game=game), ttt.Board.empty(game=game)
    drawn = Counter(player.choose(board, rng) for _ in range(20_000))
    assert {cell: n / 20_000 for cell, n in drawn.items()} == pytest.approx(player.moves(board), abs=0.01)  # fmt: skip


def test_choose_asks_a_bot_once_and_refuses_a_finished_board():
    asked = []
    bot = ttt.player(lambda board: asked.append(board) or 8)
    assert bot.choose([["X", "O", None], [None] * 3, [None] * 3], random.Random(0)) == 8
    assert len(asked) == 1
    with pytest.raises(ValueError, match="game is over"):
        ttt.player("random").choose("XXXOO....", random.Random(0))
    with pytest.raises(ValueError, match="Cannot mix"):
        ttt.player("random").choose(Board.empty(game=ttt.Game(misere=True)), random.Random(0))


def test_what_moves_returns_is_the_callers_to_change():
    ttt.player("expert").moves(BOARDS[0]).clear()
    assert ttt.player("expert").moves(BOARDS[0]) == {4: 1}


EDITS = st.lists(st.tuples(st.integers(0, 12), st.integers(0, 8), st.sampled_from([None, -1, 1, 2])), max_size=25)  # fmt: skip


@settings(max_examples=25)
@given(EDITS, st.sampled_from([str, tuple, repr, "as it is", "O began"]), st.booleans())
def test_one_board_follows_every_edit_to_a_dict(edits, spelling, in_pairs):
    values = defaultdict(lambda: 1.5) if in_pairs else {}
    player, few = Player.from_values(values), POSITIONS[:13]
    for row, cell, value in edits:
        text, turn = str(BOARDS[row]), BOARDS[row].to_move
        key = {
            str: text, tuple: tuple(text), repr: repr(list(text)), "as it is": BOARDS[row],
            "O began": Board.parse(text.translate(str.maketrans("XO", "OX")), to_move="XO"[turn == "X"]),
        }[spelling]  # fmt: skip
        if value is None:
            values.pop((key, cell) if in_pairs else key, None)
        elif in_pairs:
            values[key, cell] = value
        else:
            values.setdefault(key, {})[cell] = value
        one_by_one = [player.moves(board) for board in few]
    if edits:
        whole = [{c: p for c, p in enumerate(row) if p} for row in player.probabilities(few)]
        assert one_by_one == whole


def test_one_board_reads_no_other_entry():
    class Watched(dict):
        def __getitem__(self, key):
            read.append(key)
            return super().__getitem__(key)

    read, values = [], Watched({str(board): {board.empty_cells[-1]: 1} for board in BOARDS[1:]})
    player = Player.from_values(values)
    player.moves("X........")
    read.clear()
    values["........."] = {4: 1}
    assert player.moves(".........") == {4: 1} and set(read) == {"........."}


def test_one_board_follows_an_array():
    player = Player.from_values(values := np.zeros((4520, 9)))
    assert len(player.moves(BOARDS[0])) == 9
    values[0, 3] = 1
    assert player.moves(BOARDS[0]) == {3: 1} and player.choose(BOARDS[0], random.Random(0)) == 3
