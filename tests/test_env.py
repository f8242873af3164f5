import copy
import re

import numpy as np
import pytest
from conftest import ROOT
from sample_bots import AS_FLAT

import ttt
from ttt import neural

gymnasium = pytest.importorskip("gymnasium")

from gymnasium.utils.env_checker import check_env  # noqa: E402

import ttt.env  # noqa: E402

GAMES = [
    ttt.Game(3, 3, 3),
    ttt.Game(2, 4, 3),
    ttt.Game(3, 3, 3, misere=True),
    ttt.Game(3, 3, 3, gravity=True),
]


def make(**settings):
    return gymnasium.make("ttt.env:TicTacToe-v0", **settings)


def lowest_cell(observation, mask):
    return mask.argmax()


def episode(env, seed=None):
    """The boards and the last reward of one game, played by `lowest_cell`."""
    observation, info = env.reset(seed=seed)
    boards, finished = [env.board], False
    while not finished:
        assert np.array_equal(observation, neural.inputs(env.board)[0])
        assert tuple(np.flatnonzero(info["action_mask"])) == env.board.legal_cells
        assert np.array_equal(env.action_masks(), info["action_mask"])
        observation, reward, finished, _, info = env.step(env.action_masks().argmax())
        assert finished or reward == 0
        boards.append(env.board)
    marks = str(env.board)
    assert observation[: len(marks)].tolist() == [mark == env.side for mark in marks]
    assert info["action_mask"].all() and not info["illegal_move"]
    return boards, reward


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("game", GAMES, ids=str)
@pytest.mark.parametrize("side", ["X", "O", None])
def test_gymnasiums_own_checker(game, side):
    check_env(make(opponent="random", side=side, game=game))


@pytest.mark.parametrize("game", GAMES, ids=str)
@pytest.mark.parametrize("side", "XO")
def test_rewards_agree_with_the_exact_odds(game, side):
    env, agent = make(side=side, game=game), ttt.env.player(lowest_cell, game=game, samples=1)
    exact = ttt.odds(agent, "random") if side == "X" else ttt.odds("random", agent).flipped()
    rewards = [episode(env, seed)[1] for seed in range(100)]
    assert [rewards.count(r) / 100 for r in (1, 0, -1)] == pytest.approx(exact, abs=0.15)


def test_a_seed_repeats_the_seats_and_the_opponents_moves():
    def games(seed):
        env = make(side=None)
        return [episode(env, seed), *(episode(env) for _ in range(9))]

    assert games(1) == games(1) != games(2)
    assert {boards[0].to_move for boards, _ in games(1)} == {"X", "O"}


def test_an_illegal_move_loses_and_ends_the_game():
    env = make(opponent="expert", side="O", render_mode="ansi")
    before, _ = env.reset(seed=0)
    after, reward, finished, truncated, info = env.step(4)
    assert (reward, finished, truncated, info["illegal_move"]) == (-1, True, False, True)
    assert np.array_equal(before, after) and " 3 | X | 5 " in env.render()
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_a_floating_mark_is_illegal():
    env = make(game=ttt.Game(3, 3, 3, gravity=True))
    _, info = env.reset(seed=0)
    assert env.action_space.sample(info["action_mask"]) in (6, 7, 8)
    assert env.step(0)[1:3] == (-1, True)


@pytest.mark.parametrize(("misere", "reward"), [(False, 1), (True, -1)])
def test_completing_a_line_loses_in_misere(misere, reward):
    game = ttt.Game(3, 3, 3, misere=misere)
    last_cell = ttt.Player.from_values(lambda board: list(range(9)), game=game)
    boards, earned = episode(make(opponent=last_cell))
    assert (str(boards[-1]), earned) == ("XXX....OO", reward)


@pytest.mark.parametrize("action", [9, -1, 1.5, "4", None])
def test_what_is_not_a_cell_is_refused(action):
    env = make()
    env.reset()
    with pytest.raises(ValueError, match="from 0 to 8"):
        env.step(action)


@pytest.mark.parametrize("settings", [{"side": "Z"}, {"opponent": "nobody"}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(ValueError, match=next(iter(settings.values()))):
        make(**settings)


def test_a_network_plays_the_same_through_its_policy():
    network = neural.Network.load(ttt.Run().shipped("smallest.npz"))
    (first, second), (bias, last_bias) = network.coefs, network.intercepts

    def policy(observation, mask):
        outputs = np.tanh(observation @ first + bias) @ second + last_bias
        return np.where(mask, outputs, -np.inf).argmax()

    agent = ttt.env.player(policy, deterministic=True)
    assert ttt.audit(agent).proved
    assert ttt.odds(agent, "random") == pytest.approx(ttt.odds(network.player(), "random"))


def test_a_policy_may_give_chances():
    agent = ttt.env.player(lambda observation, mask: mask / mask.sum())
    assert agent.moves("XO..X..O.") == pytest.approx(ttt.player("random").moves("XO..X..O."))


@pytest.mark.parametrize(
    ("answer", "says"), [(0, "taken"), (np.ones(9) / 9, "taken"), ([0.5, 0.5], "9 chances")]
)
def test_an_answer_that_could_be_illegal_is_never_mended(answer, says):
    with pytest.raises(ValueError, match=says):
        ttt.env.player(lambda observation, mask: answer).moves("X........")


def test_the_research_pages_scripts_run(capsys):
    page = (ROOT / "docs/research.md").read_text("utf-8")
    after_the_recipes = page.partition("## Train an agent")[2]
    _needs_pytorch, *scripts = re.findall(r"(?s)```python\n(.*?)```", after_the_recipes)
    for script in scripts:
        exec(script, {})
    *curve, classes = capsys.readouterr().out.splitlines()
    first, *_, last = (float(line.split()[1]) for line in curve)
    assert first > last and classes == "14"


def test_the_research_pages_beatable_player_has_no_exploitability():
    boards = ttt.solve().unfinished()
    perfect, anywhere = (ttt.player(name).probabilities(boards) for name in ("perfect", "random"))
    winning = (ttt.solve().scores(boards) > 0).any(axis=1, keepdims=True)
    careless = ttt.Player.from_table(np.where(winning, 0.9 * perfect + 0.1 * anywhere, perfect))
    assert ttt.exploitability(careless) == pytest.approx(0)
    assert ttt.audit(careless).worst_loss == pytest.approx({"X": 0.15, "O": 0.13}, abs=0.005)


COUNTS = """
import random
calls = 0
def move(b, me):
    global calls
    calls += 1
    assert calls == b.count(me) + 1
    return random.choice([c for c in range(9) if b[c] == '.'])
"""


def test_a_bot_in_a_file_plays_each_episode_as_one_game_and_repeats_with_the_seed(write):
    env = make(opponent=ttt.player(write(COUNTS, "bot.py"), **AS_FLAT), side=None)

    def games(seed):
        return [episode(env, seed), *(episode(env) for _ in range(4))]

    assert games(1) == games(1) != games(2)


def test_an_environment_can_be_copied_in_mid_game():
    env = make(side="O")
    _, info = env.reset(seed=0)
    twin, cell = copy.deepcopy(env), info["action_mask"].argmax()
    assert np.array_equal(twin.step(cell)[0], env.step(cell)[0])


@pytest.mark.filterwarnings("error")
def test_it_can_be_made_as_stable_baselines_makes_it():
    env = make(side="O", render_mode="rgb_array")
    env.reset(seed=0)
    picture = env.render()
    assert picture.shape == (96, 96, 3) and (picture != 255).any(axis=2).mean() == 1 / 9


@pytest.mark.timeout(120)
@pytest.mark.parametrize("mode", ["sync", pytest.param("async", marks=pytest.mark.slow)])
def test_a_vector_environment_always_offers_a_move_against_a_bot_that_was_asked(mode, write):
    bot = ttt.player(write(COUNTS, "bot.py"), **AS_FLAT)
    ttt.play(bot, "random")
    envs = gymnasium.make_vec("ttt.env:TicTacToe-v0", 2, vectorization_mode=mode, opponent=bot)
    _, info = envs.reset(seed=0)
    endings = 0
    for _ in range(12):
        assert info["action_mask"].any(axis=1).all()
        _, _, finished, _, info = envs.step(info["action_mask"].argmax(axis=1))
        endings += finished.sum()
    envs.close()
    assert endings >= 4
