from functools import partial

import naive
import numpy as np
import pytest
from pytest import approx

import ttt

WIDE = ttt.Game(3, 4, 3)

# Against random as X and as O; the worst loss in each seat; the shortest lost game in each.
KNOWN = {
    "random": ((737 / 1260, 8 / 63, 121 / 420), (121 / 420, 8 / 63, 737 / 1260), (0.938624, 0.994792), (6, 5)),
    "novice": ((0.813580, 0.066138, 0.120282), (0.521693, 0.083069, 0.395238), (0.920635, 0.994792), (6, 5)),
    "beginner": ((0.944655, 0.046499, 0.008847), (0.771789, 0.175081, 0.053131), (0.466997, 0.901823), (8, 7)),
    "intermediate": ((0.974163, 0.019977, 0.005859), (0.832161, 0.122693, 0.045146), (0.472222, 0.875), (8, 7)),
    "expert": ((0.967014, 0.032986, 0), (0.871056, 0.100327, 0.028617), (0, 1), (0, 7)),
    "ideal": ((0.958333, 0.041667, 0), (0.882540, 0.117460, 0), (0, 0), (0, 0)),
    "perfect": ((0.967811, 0.032189, 0), (0.777484, 0.222516, 0), (0, 0), (0, 0)),
}  # fmt: skip


@pytest.mark.parametrize("name", ttt.LEVELS)
def test_a_level_follows_its_rules_everywhere(name):
    boards = naive.unfinished()
    expected = [[float(naive.moves(name, b).get(cell, 0)) for cell in range(9)] for b in boards]
    assert np.allclose(ttt.player(name).probabilities(ttt.Positions.of(boards)), expected, 0, 1e-12)


@pytest.mark.parametrize("name", ttt.LEVELS)
def test_known_results(name):
    as_x, as_o, worst, shortest = KNOWN[name]
    assert ttt.odds(name, "random") == approx(as_x, abs=1e-6)
    assert ttt.odds("random", name).flipped() == approx(as_o, abs=1e-6)
    report = ttt.audit(name)
    assert report.proved and report.unbeatable == (worst == (0, 0))
    assert tuple(report.worst_loss.values()) == approx(worst, abs=1e-6)
    assert tuple(len(cells or ()) for cells in report.losing_games.values()) == shortest
    for side, cells in report.losing_games.items():
        if cells:
            record = ttt.replay(cells)
            assert record.winner not in (side, None)
            for board, cell in zip(record.boards, cells, strict=False):
                assert board.to_move != side or cell in naive.moves(name, str(board))
            assert (
                naive.grade(str(record.boards[record.fatal_move]), cells[record.fatal_move])
                == "blunder"
            )


@pytest.mark.parametrize(("x", "o"), [("beginner", "expert"), ("ideal", "novice")])
def test_odds_equal_fractions(x, o):
    expected = naive.odds(partial(naive.moves, x), partial(naive.moves, o))
    assert ttt.odds(x, o) == approx(tuple(map(float, expected)), abs=1e-12)


def test_ceilings():
    assert ttt.ceiling() == approx({"X": 191 / 192, "O": 866 / 945}, abs=1e-12)
    assert ttt.ceiling(safe=False) == approx({"X": 191 / 192, "O": 887 / 945}, abs=1e-12)


def test_ideal_is_unbeatable_but_not_perfect():
    slips = ttt.mistakes("ideal").query("grade != 'slow win'")
    assert slips.board.nunique() == 48 and not slips.reachable.any()
    assert ttt.mistakes("perfect").empty


def test_mistakes_that_can_occur_come_first():
    mistakes = ttt.mistakes("expert")
    assert mistakes.reachable.is_monotonic_decreasing and mistakes.grade[0] == "blunder"
    assert mistakes[mistakes.reachable].equals(ttt.mistakes("expert", everywhere=False))


def test_the_exhaustive_opponent_agrees_with_the_audit():
    assert not any(game.winner == "O" for game in ttt.every_game("expert", "X"))
    games = list(ttt.every_game("expert", "O"))
    assert len(games) == sum(ttt.count_games("random", "expert"))
    assert ttt.audit("expert").losing_games["O"] in {g.cells for g in games if g.winner == "X"}


def test_the_beginner_without_chance_is_the_intermediate():
    assert ttt.odds(ttt.player("beginner", chance=0), "random") == approx(
        ttt.odds("intermediate", "random")
    )
    with pytest.raises(ValueError, match="chance"):
        ttt.player("beginner", chance=2)


def test_it_makes_no_difference_which_mark_began():
    assert (
        ttt.player("expert").moves("OO..X....") == ttt.player("expert").moves("XX..O....") == {2: 1}
    )


@pytest.mark.parametrize("size", [(3, 3, 3), (3, 4, 3), (4, 4, 3)])
@pytest.mark.parametrize(("x", "o"), [("random", "beginner"), ("expert", "novice")])
def test_sampled_games_fit_the_exact_rates(x, o, size):
    game, games = ttt.Game(*size), 50_001
    counts = ttt.simulate(x, o, games, seed=3, game=game)
    assert sum(counts) == games
    for count, rate in zip(counts, ttt.odds(x, o, game=game), strict=True):
        low, high = ttt.interval(count, games, 0.9999)
        assert low <= rate <= high and (rate > 0 or count == 0)


def test_the_seed_decides_the_games():
    for run in (partial(ttt.simulate, games=1000), ttt.play):
        assert (
            run("random", "random", seed=1)
            == run("random", "random", seed=1)
            != run("random", "random", seed=2)
        )


def test_wilson_interval():
    assert ttt.interval(81, 263) == approx((0.2553, 0.3662), abs=1e-4)
    assert ttt.interval(0, 20) == approx((0, 0.1611), abs=1e-4)


def test_a_forced_win_is_judged_seat_by_seat():
    report = ttt.audit("perfect", game=WIDE)
    assert not report.unbeatable and report.optimal == {"X": True, "O": True}
    assert "Nobody is unbeatable in this seat" in str(report) and "wins every game" in str(report)
    assert not ttt.audit("intermediate", game=WIDE).optimal["X"]


def test_the_audit_reaches_sixteen_cells():
    report = ttt.audit("expert", "O", game=ttt.Game(4, 4, 3))
    assert ttt.replay(report.losing_games["O"], game=report.game).winner == "X"


def test_a_name_takes_the_game_of_its_opponent():
    assert ttt.odds(ttt.player("perfect", game=WIDE), "random") == approx((1, 0, 0))


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: ttt.odds(ttt.player("random"), ttt.player("random", game=WIDE)), "Cannot mix"),
        (lambda: ttt.player("random").moves(ttt.Board.empty(game=WIDE)), "Cannot mix"),
        (lambda: ttt.player("ideal", game=WIDE), "only 3×3"),
        (lambda: ttt.player("champion", game=WIDE), "trained on 3×3"),
        (lambda: ttt.player("expret"), "expert"),
        (lambda: ttt.player("random").moves("XXXOO...."), "over"),
        (lambda: ttt.audit("random", "Z"), "side"),
        (lambda: ttt.simulate("random", "random", -1), "games"),
        (lambda: ttt.replay([0, 0]), "Move 2 is illegal"),
        (lambda: ttt.replay([0, 3, 1, 4, 2, 5]), "Move 6 is illegal"),
        (lambda: ttt.audit(ttt.Player.from_rules(ttt.rules.win)), "has no move"),
        (lambda: ttt.player("random", game=ttt.Game(4, 4, 4)).save("unwritten.csv"), "12 cells"),
    ],
)
def test_misuse_names_the_cause(mistake, cause):
    with pytest.raises(ValueError, match=cause):
        mistake()
