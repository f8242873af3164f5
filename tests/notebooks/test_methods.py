"""The learners and searches that live in notebooks alone."""

import random
import sys
from functools import partial
from itertools import islice
from pathlib import Path

import naive
import pytest
from cells import recipe

import ttt
from ttt import genetic


@pytest.fixture(scope="module")
def self_play():
    return recipe("11")


@pytest.fixture(scope="module")
def search():
    return recipe("12")


def modules_reached(work):
    files = set()
    sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
    try:
        work()
    finally:
        sys.setprofile(None)
    home = Path(ttt.__file__).parent
    return {Path(f).relative_to(home).as_posix() for f in files if Path(f).is_relative_to(home)}


def is_forbidden(module):
    return module.startswith("judge/") or module in ("core/solver.py", "rules.py", "roster.py")


def test_the_watch_sees_a_learner_that_peeks():
    for peek in (ttt.solve, lambda: ttt.audit("random"), lambda: ttt.player("ideal")):
        assert any(map(is_forbidden, modules_reached(peek)))


def test_no_learner_reaches_the_solver_or_the_audit(self_play, search):
    evolution = recipe("04")
    training = {
        name: partial(list, islice(learner(random.Random(0)), 100))
        for name, (learner, _) in self_play["variants"].items()
    } | {
        "zero": partial(list, islice(search["zero"](0), 2)),
        "mcts": partial(search["mcts"], search["START"], 100, 0),
        "champion": partial(evolution["evolve_player"], evolution["keen_toolbox"], "champion", 0),
        "evolve": partial(genetic.evolve, evolution["toolbox"], population=4, generations=1),
    }
    for name, train in training.items():
        reached = modules_reached(train)
        assert "core/board.py" in reached and not any(map(is_forbidden, reached)), name


@pytest.mark.parametrize(("name", "most"), [("td", 5000), ("q", 20_000), ("explorer", 250)])
def test_self_play_is_proved_on_every_default_seed(name, most, self_play):
    (learner, key), games = self_play["learners"][name], []
    for seed in range(4):
        memory, spent, proved = self_play["until_unbeatable"](
            learner(random.Random(seed)), key, 20_000
        )
        moves, anyone = self_play["greedy"](memory, key).moves, partial(naive.moves, "random")
        assert proved and (
            seed or naive.odds(moves, anyone)[2] == naive.odds(anyone, moves)[0] == 0
        )
        games.append(spent["games"])
    assert sorted(games)[2] <= most


def test_the_game_that_is_named_is_the_very_first(self_play):
    learner, key = self_play["learners"]["explorer"]
    _, spent, _ = self_play["until_unbeatable"](learner(random.Random(0)), key, 1000)
    every = islice(learner(random.Random(0)), spent["games"])
    verdicts = [ttt.audit(self_play["greedy"](memory, key)).unbeatable for memory, _ in every]
    assert verdicts.index(True) + 1 == spent["games"]


def test_the_exact_searches_agree_with_minimax(search):
    for text in naive.unfinished():
        board, value = ttt.Board.parse(text), (naive.score(text) > 0) - (naive.score(text) < 0)
        assert search["alpha_beta"](board) == value
        assert (
            text.count(".") > 5
            or search["minimax"](board) == search["with_table"](board, {}) == value
        )


def test_a_search_asked_once_for_each_class_is_the_same_search(search):
    player = search["as_player"](lambda board: ttt.solve().best_moves(board)[0], "perfect")
    assert ttt.mistakes(player, everywhere=False).empty
