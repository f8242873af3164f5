import signal

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier

import ttt
from ttt import neural

POSITIONS = ttt.solve().unfinished()
TEACHER = ttt.player("ideal").without_chance()
NOTEBOOK = ttt.methods("neural")


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.slow
def test_the_notebooks_loop_learns_every_board(seed):
    trained = NOTEBOOK.train_player(TEACHER, "plain", seed)
    network, history = trained.network, trained.log
    assert (ttt.player(network).probabilities(POSITIONS) == TEACHER.probabilities(POSITIONS)).all()
    assert history.wrong.iloc[-1] == 0 and ttt.audit(network).verdict == "proved unbeatable"


def test_train_is_the_notebooks_loop():
    network = NOTEBOOK.new_network(hidden=64, seed=0)
    training = neural.train(network, TEACHER, epochs=12)
    network.random_state.random((4520, 9))  # train draws these first, to choose among right moves.
    history = NOTEBOOK.train(network, TEACHER, epochs=12)
    assert training.history.wrong.equals(history.wrong)
    assert np.allclose(training.network.coefs[0], network.coefs_[0])
    assert not training.finished and "Ran out of budget" in repr(training)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (MLPClassifier(learning_rate_init=-1), "learning_rate_init"),
        (MLPClassifier(activation="swish"), "activation"),
        (MLPClassifier(solver="lbfgs"), "an epoch at a time"),
    ],
)
def test_a_bad_model_is_refused(model, cause):
    with pytest.raises(ValueError, match=cause):
        neural.train(model, TEACHER, epochs=1)


@pytest.mark.parametrize("loop", ["package", "notebook"])
def test_one_interrupt_stops_training(loop):
    presses = iter([True])

    class Interrupted(MLPClassifier):
        def _backprop(self, *arguments):
            if next(presses, False):
                signal.raise_signal(signal.SIGINT)
            return super()._backprop(*arguments)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            if loop == "package":
                neural.train(Interrupted(), TEACHER, epochs=2)
            else:
                NOTEBOOK.train(Interrupted(), TEACHER, epochs=2)
    finally:
        signal.signal(signal.SIGINT, before)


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
