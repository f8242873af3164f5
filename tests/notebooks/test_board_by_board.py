"""Cemer's training rule, as notebook 8 writes it out."""

import copy

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT

import ttt

NOTEBOOK = ttt.methods("small_networks")


def test_a_step_goes_down_the_slope_of_the_loss():
    rng = np.random.default_rng(0)
    net, x = NOTEBOOK.new_weights(5, 9, rng), rng.random(18)

    def loss():
        outputs = NOTEBOOK.forward(net, x)[1]
        return np.log(np.exp(outputs).sum()) - outputs[4]

    NOTEBOOK.nudge(after := copy.deepcopy(net), x, answer=4, rate=1)
    for name, weights in vars(net).items():
        for place in np.ndindex(weights.shape):
            before = loss()
            weights[place] += 1e-7
            slope = (loss() - before) / 1e-7
            weights[place] -= 1e-7
            assert weights[place] - vars(after)[name][place] == pytest.approx(slope, abs=1e-5)


def test_it_stops_after_a_pass_with_no_error_and_counts_what_it_was_shown():
    teacher = ttt.player("expert", game="2,3,3").without_chance()
    boards = len(ttt.solve(teacher.game).unfinished())
    done = NOTEBOOK.board_by_board(teacher, hidden=32, seed=0, passes=1000)
    assert done["finished"] and done["wrong"] == 0
    assert done["shown"] == done["passes"] * boards + 2 * done["steps"]
    early = NOTEBOOK.board_by_board(teacher, hidden=32, seed=0, passes=done["passes"] - 1)
    assert not early["finished"] and early["steps"] == done["steps"]


@pytest.mark.parametrize("hidden", [36, 64])
def test_the_text_fits_the_shipped_runs(hidden):
    runs = pd.read_csv(ROOT / "data/procedures.csv").query("hidden == @hidden")
    medians = runs.groupby("procedure").median()
    his, ours = medians.loc["board by board"], medians.loc["in batches"]
    assert runs.finished.all() and his.passes > ours.passes
    assert his.shown / ours.shown == pytest.approx(2, rel=0.15)
    assert his.steps / ours.steps == pytest.approx(25, rel=0.15)
    assert his.steps / (ours.shown / 2) == pytest.approx(1 / 8, rel=0.15)
