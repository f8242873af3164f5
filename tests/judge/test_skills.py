from collections import Counter
from functools import partial

import naive
import numpy as np
import pytest

import ttt

SKILLS = [f"{aim} in {depth}" for depth in ("1", "2", "3+") for aim in ("win", "avoid loss")]
TESTED = [2112, 2324, 356, 382, 120, 93]
FAILED = {
    "random": TESTED,
    "novice": [0, 820, 356, 298, 120, 93],
    "beginner": [0, 0, 192, 298, 68, 93],
    "intermediate": [0, 0, 192, 226, 64, 81],
    "expert": [0, 0, 100, 218, 56, 33],
    "ideal": [0, 0, 0, 0, 40, 12],
    "perfect": [0] * 6,
}


@pytest.mark.parametrize("level", FAILED)
def test_the_known_counts(level):
    table = ttt.skills(level)
    assert list(table.index) == SKILLS
    assert table.to_dict("list") == {"tested": TESTED, "failed": FAILED[level]}


@pytest.mark.parametrize("everywhere", [True, False])
@pytest.mark.parametrize("side", ["X", "O"])
@pytest.mark.parametrize("level", ["novice", "expert", "ideal"])
def test_one_seat_agrees_with_the_naive_count(level, side, everywhere):
    moves = partial(naive.moves, level)
    boards = naive.unfinished() if everywhere else naive.met(moves, side)
    tested, failed = Counter(), Counter()
    for board in boards:
        if naive.turn(board) == side:
            for skill, cells in naive.failing_moves(board).items():
                tested[skill] += 1
                failed[skill] += bool(cells & moves(board).keys())
    table = ttt.skills(level, side, everywhere)
    assert table.to_dict("index") == {s: {"tested": tested[s], "failed": failed[s]} for s in SKILLS}


@pytest.mark.parametrize(
    "game", [ttt.Game(3, 4, 3), ttt.Game(misere=True), ttt.Game(3, 4, 3, gravity=True)], ids=str
)
def test_in_other_games_random_fails_every_test_and_perfect_none(game):
    careless, perfect = (ttt.skills(level, game=game) for level in ("random", "perfect"))
    assert careless.tested.all() and careless.failed.equals(careless.tested)
    assert perfect.tested.equals(careless.tested) and not perfect.failed.any()


def test_at_misere_making_a_line_is_a_loss_in_one():
    game = ttt.Game(misere=True)
    careful = ttt.Player.from_rules(
        lambda at: at.legal & (at.through(at.lines(mine=2)) == 0), ttt.rules.any_cell, game=game
    )
    failed = ttt.skills(careful).failed
    assert failed["avoid loss in 1"] == 0 < failed["avoid loss in 2"]


def test_a_game_too_large_for_a_table(monkeypatch):
    monkeypatch.setattr("ttt.core.enumeration.MAX_TABLE_POSITIONS", 100)
    assert ttt.skills("expert").failed.tolist() == FAILED["expert"]


def test_a_table_is_not_tested_where_it_has_no_move():
    part = ttt.player("expert").frozen(everywhere=False)
    assert ttt.skills(part).equals(ttt.skills("expert", everywhere=False))


def test_a_bot_is_asked_once_and_only_where_play_leads():
    asked = []

    def lowest(board):
        asked.append(str(board))
        return board.legal_cells[0]

    ttt.skills(ttt.Player.from_function(lowest, deterministic=True), "O", everywhere=False)
    assert sorted(asked) == sorted(naive.met(lambda board: naive.empties(board)[:1], "O"))


def test_the_smallest_chance_of_a_failing_move_counts():
    at = ttt.solve().unfinished()
    table = ttt.player("perfect").probabilities(at) + 1e-30 * at.legal
    assert np.array_equal(ttt.skills(ttt.Player.from_table(table)).failed, TESTED)
