"""Players that refute a claim when its condition is left off, and the claims that stand."""

import math
import random
from functools import partial

import pandas as pd
import pytest
from conftest import ROOT
from scipy import stats

import ttt
from ttt import rules

MISERE, CONNECT_THREE = ttt.Game.parse("3,3,3,misere"), ttt.Game.parse("3,4,3,gravity")


def shipped(name):
    return pd.read_csv(ROOT / "data" / name)


def listed(names, game=None):
    return ttt.Player.from_rules(
        *(getattr(rules, name) for name in names.split()), game=game or ttt.Game()
    )


def is_optimal(player):
    return all(ttt.audit(player).optimal.values())


def test_four_rules_never_lose_but_only_with_ties_fixed():
    four = listed("win block stop_fork centre any_cell")
    assert ttt.audit(four.without_chance(likeliest=True)).unbeatable
    assert not ttt.audit(four).unbeatable


@pytest.mark.parametrize("game", [CONNECT_THREE, ttt.Game(3, 4, 3)], ids=str)
def test_a_level_is_optimal_at_a_won_game_but_only_with_ties_fixed(game):
    level = ttt.player("intermediate", game=game)
    assert is_optimal(level.without_chance(likeliest=True)) and not is_optimal(level)


def test_the_shipped_lists_of_rules_are_optimal():
    lists = shipped("other_rules_lists.csv").dropna(subset="example")
    games = {"tic-tac-toe": ttt.Game(), "Connect Three": CONNECT_THREE}
    assert set(lists.game) == set(games)
    for row in lists.itertuples():
        player = listed(row.example, games[row.game])
        assert is_optimal(player.without_chance(likeliest=True) if row.fixed_ties else player)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "fixed_ties", "lengths"),
    [(MISERE, False, set()), (MISERE, True, set()), (CONNECT_THREE, False, set()), (CONNECT_THREE, True, {4})],
    ids=str,
)  # fmt: skip
def test_the_search_for_optimal_lists_at_other_rules(game, fixed_ties, lengths):
    falls_short = ttt.methods("other_rules").falls_short
    search = ttt.methods("limits").shortest_lists
    assert set(map(len, search("XO", game, fixed_ties=fixed_ties, is_bad=falls_short))) == lengths


@pytest.mark.slow
def test_an_order_of_moves_buys_as_much_depth_as_the_evaluation():
    search = ttt.methods("search")

    def choose(order, board):
        cells = [cell for cell in order if cell in board.legal_cells]
        return max(cells, key=lambda cell: -search.limited(board.play(cell), 3, lambda _: 0))

    def is_safe(order):
        return is_optimal(search.as_player(partial(choose, order), "depth 4", ttt.Game()))

    assert is_safe([4, 0, 2, 6, 8, 1, 3, 5, 7]) and not is_safe(range(9))


@pytest.mark.slow
def test_the_explorers_looks_are_counted_in_both_of_its_tables(monkeypatch):
    playing, looks = ttt.methods("self_play"), []
    look = playing.Memory.look

    def counted(memory, board):
        looks.append(len(board.legal_cells))
        return look(memory, board)

    monkeypatch.setattr(playing.Memory, "look", counted)
    spent = playing.until_optimal(playing.explorer(random.Random(0)), 1000).spent
    explorer = shipped("self_play.csv").query("method == 'explorer'").positions
    assert spent["positions"] == sum(looks) + spent["moves"] == explorer.iloc[0]
    minimax = shipped("price_seeds.csv").set_index("method").positions["minimax, table"]
    assert minimax == 2271 < explorer.min()


@pytest.mark.slow
def test_the_shipped_skills_are_those_of_the_notebooks_code():
    price = ttt.methods("price")
    stages = {"td": partial(price.td_stages, ttt.methods("self_play"))}
    runs = shipped("skills_in_training.csv").query("method == 'td' and seed == 3")
    assert price.skills_trial(stages, "td", 3) == runs.drop(columns=["method", "seed"]).to_dict(
        "records"
    )


@pytest.mark.slow
def test_tree_search_finds_the_safe_opening_at_misere_given_enough_simulations():
    mcts, empty = ttt.methods("search").mcts, ttt.Board.empty(game=MISERE)
    assert [mcts(empty, simulations, 0) == 4 for simulations in (1000, 30_000)] == [False, True]


def test_what_notebook_13_says_of_the_order_of_skills():
    runs, tested = shipped("skills_in_training.csv"), ttt.skills("random").tested
    passed = 1 - runs.groupby(["method", "work"])[tested.index].median() / tested
    for method in ("neural", "genetic", "td", "zero"):
        learned = passed.loc[method] >= 0.9
        win, block, fork, stop, set_up, foresee = learned.idxmax().where(learned.any(), math.inf)
        assert max(win, block) < min(fork, stop) and max(win, block) <= 1.5 * min(win, block)
        assert (max(set_up, foresee) < min(fork, stop)) == (method == "td")
        assert (stop < fork) == (method != "td")


def test_ten_seeds_rank_the_hill_climber_above_a_large_population_but_not_a_small_one():
    climber = shipped("evolution_race.csv").query("method == 'whole: hill climber'").evaluations
    sizes = shipped("evolution_sizes.csv").groupby("size").evaluations
    chance = sizes.apply(lambda runs: stats.mannwhitneyu(runs, climber).pvalue)
    assert chance[50] < 0.01 and min(chance[2], chance[4]) > 0.05
