import ast
import random
import threading
from fractions import Fraction
from functools import partial
from math import prod

import naive
import nbformat
import numpy as np
import pandas as pd
import pytest
from conftest import ROOT
from deap import base, tools
from sklearn.neural_network import MLPClassifier

import ttt
from ttt import genetic, neural

POSITIONS = ttt.solve().unfinished()
TEACHER = ttt.player("ideal").without_chance()


def recipe(notebook, **parameters):
    """The very model or toolbox that a notebook builds."""
    names = {"MLPClassifier": MLPClassifier, "base": base, "tools": tools}
    for cell in nbformat.read(ROOT / "notebooks" / f"{notebook}.ipynb", 4).cells:
        if {"parameters", "recipe"} & set(cell.metadata.get("tags", ())):
            exec(compile(ast.parse(cell.source), notebook, "exec"), names)
            names |= parameters
    return names


TOOLBOX = recipe("04_genetic")["toolbox"]


def assert_at_the_ceiling(player):
    anyone = partial(naive.moves, "random")
    assert naive.odds(player.moves, anyone)[0] == Fraction(191, 192)
    assert naive.odds(anyone, player.moves)[2] == Fraction(866, 945)


@pytest.mark.parametrize("seed", range(10))
def test_every_learner_succeeds(seed):
    training = neural.train(recipe("03_neural", seed=seed)["model"], TEACHER)
    assert (training.player.probabilities(POSITIONS) == TEACHER.probabilities(POSITIONS)).all()
    careful, keen = (genetic.evolve(TOOLBOX, want_wins=wins, seed=seed) for wins in (False, True))
    for result in (training, careful, keen):
        report = ttt.audit(result.player)
        assert result.finished and report.unbeatable and report.proved
    assert_at_the_ceiling(keen.player)


def test_running_out_of_budget_is_reported():
    training = neural.train(MLPClassifier(random_state=0), TEACHER, epochs=2)
    starved = genetic.evolve(TOOLBOX, population=2, generations=1)
    for result in (training, starved):
        assert not result.finished and "Ran out of budget" in repr(result)
        assert not ttt.audit(result.player).unbeatable


def test_a_toolbox_that_cannot_find_a_legal_move_does_not_hang():
    with pytest.raises(ValueError, match="legal move"):
        genetic.evolve(recipe("04_genetic", mutation=0)["toolbox"], population=2, generations=1)


@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic", "identity"])
def test_saved_weights_play_as_scikit_learn_does(activation, tmp_path):
    x, y = neural.inputs(POSITIONS), TEACHER.probabilities(POSITIONS).argmax(axis=1)
    model = MLPClassifier((12, 10), activation=activation, random_state=0).partial_fit(
        x, y, classes=range(9)
    )
    neural.Network.of(model).save(tmp_path / "net.npz")
    moves = ttt.player(tmp_path / "net.npz").probabilities(POSITIONS).argmax(axis=1)
    assert (moves == np.where(POSITIONS.empty, model.predict_proba(x), -1).argmax(axis=1)).all()


@pytest.mark.parametrize(
    "change",
    [
        {"coefs_0": np.array([{}], object)},
        {"coefs_0": np.zeros((17, 9))},
        {"coefs_0": np.full((18, 9), np.nan)},
        {"activation": "swish"},
    ],
)
def test_bad_weights_are_refused(change, tmp_path):
    good = {"coefs_0": np.zeros((18, 9)), "intercepts_0": np.zeros(9), "activation": "relu"}
    np.savez(path := tmp_path / "net.npz", **good)
    assert ttt.player(path).moves("X........") == {1: 1}
    np.savez(path, **good | change)
    with pytest.raises(ValueError, match="Cannot read a network"):
        ttt.player(path)


def test_training_on_its_own_play_gives_an_unbeatable_network():
    safe = ttt.Player.from_rules(ttt.rules.avoid_loss, ttt.rules.any_cell)
    model = MLPClassifier((16,), activation="tanh", learning_rate_init=0.03, random_state=0)
    training = neural.train(model, safe, own_play=True)
    assert training.finished and ttt.audit(training.player).unbeatable
    assert training.history.examples.max() < 1500


@pytest.mark.parametrize("want_wins", [False, True])
def test_stored_results_equal_playing_the_games_out(want_wins):
    result = genetic.evolve(TOOLBOX, want_wins=want_wins, seed=1, population=4, generations=1)

    def play_out(board, me):
        board = naive.after(board, *result.player.moves(board))
        if naive.over(board):
            return [naive.winner(board)] * prod(range(board.count("."), 0, -2))
        ends = []
        for reply in (naive.after(board, cell) for cell in naive.empties(board)):
            cut_short = prod(range(reply.count(".") - 1, 0, -2))
            ends += [naive.winner(reply)] * cut_short if naive.over(reply) else play_out(reply, me)
        return ends

    arena = genetic.Arena()
    [rates] = arena.loss_rates([[next(iter(result.player.moves(b))) for b in arena.positions]])
    for row in result.history.itertuples():
        me = naive.turn(row.board)
        ends = play_out(row.board, me)
        assert (row.games, row.wins, row.safe) == (
            len(ends),
            ends.count(me),
            ends.count(me) + ends.count(None),
        )
        assert rates[arena.find(row.board)] == pytest.approx(1 - row.safe / row.games)


def test_evolution_never_sees_minimax(monkeypatch):
    ttt.core.solver._solved.cache_clear()
    monkeypatch.setattr(ttt.Solution, "__init__", lambda *_: pytest.fail("The game was solved."))
    assert genetic.evolve(TOOLBOX, want_wins=True).finished


def test_evolution_leaves_the_global_generator_alone_and_is_not_disturbed_by_it():
    state = random.getstate()
    alone = genetic.evolve(TOOLBOX, seed=5).history
    assert random.getstate() == state
    stop = threading.Event()

    def meddle():
        while not stop.wait(0.0001):
            random.random()

    threading.Thread(target=meddle, daemon=True).start()
    try:
        assert genetic.evolve(TOOLBOX, seed=5).history.equals(alone)
    finally:
        stop.set()


def test_the_shipped_players():
    assert all(ttt.audit(name).unbeatable for name in ttt.LEARNERS)
    assert_at_the_ceiling(ttt.player("champion"))
    weights, table = ttt.player(ROOT / "data/players/neural.npz"), ttt.player("neural")
    assert (weights.probabilities(POSITIONS) == table.probabilities(POSITIONS)).all()
    players = {name: ttt.player(name) for name in ttt.PLAYERS}
    tournament = pd.read_csv(ROOT / "data/tournament.csv")
    assert len(tournament) == 100
    for x, o, *rates in tournament.itertuples(index=False):
        assert ttt.odds(players[x], players[o]) == pytest.approx(rates)


def test_the_smallest_network_is_unbeatable_from_its_weights():
    with np.load(ROOT / "data/smallest.npz") as file:
        net = dict(file)
    assert net["coefs_0"].shape[1] <= 3 and "coefs_2" not in net and net["activation"] == "tanh"

    def moves(board):
        me = naive.turn(board)
        x = [mark == me for mark in board] + [mark not in (me, ".") for mark in board]
        out = (
            np.tanh(x @ net["coefs_0"] + net["intercepts_0"]) @ net["coefs_1"] + net["intercepts_1"]
        )
        return {max(naive.empties(board), key=out.__getitem__): 1}

    anyone = partial(naive.moves, "random")
    assert naive.odds(moves, anyone)[2] == naive.odds(anyone, moves)[0] == 0
    assert ttt.audit(ROOT / "data/smallest.npz").unbeatable
