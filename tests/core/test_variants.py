"""Misère and gravity, from the boards up to the learners and the files."""

import random
from itertools import product

import naive
import numpy as np
import pytest
from deap import base, tools
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_rules import Rules
from sklearn.neural_network import MLPClassifier

import ttt
from ttt import Board, Game, Player, genetic, neural, rules

MISERE, DROP = Game(misere=True), Game(3, 4, 3, gravity=True)
SIZES = [(r, c, k) for r in range(1, 5) for c in range(1, 5) for k in range(2, max(r, c) + 1)]
GAMES = st.builds(
    lambda size, misere, gravity: Game(*size, misere=misere, gravity=gravity),
    st.sampled_from([size for size in SIZES if size[0] * size[1] <= 9]),
    st.booleans(),
    st.booleans(),
)


def toolbox():
    box = base.Toolbox()
    box.register("select", tools.selBest, k=4)
    box.register("mate", tools.cxOnePoint)
    box.register("mutate", tools.mutFlipBit, indpb=0.2)
    return box


@pytest.mark.parametrize(
    ("text", "positions", "unfinished", "classes", "value", "at_random"),
    [
        ("3,3,3,misere", 5478, 4520, 765, 0, (0.288095, 0.126984, 0.584921)),
        ("3,3,3,gravity", 694, 505, 359, 0, (0.538723, 0.191758, 0.269519)),
        ("3,3,3,gravity,misère", 694, 505, 359, 1, (0.269519, 0.191758, 0.538723)),
        ("3,4,3,gravity", 7157, 4631, 3587, 1, (0.622701, 0.044702, 0.332597)),
        ("4,4,4,gravity", 161_029, 134_289, 80_541, 0, (0.280788, 0.483309, 0.235903)),
    ],
)
def test_known_values(text, positions, unfinished, classes, value, at_random):
    solution = ttt.solve(game := Game.parse(text))
    assert (solution.n_positions, solution.n_classes, solution.value) == (positions, classes, value)
    assert len(solution.unfinished()) == unfinished
    assert ttt.odds("random", "random", game=game) == pytest.approx(at_random, abs=1e-6)
    sampled = np.array(ttt.simulate("random", "random", 40_000, game=game)) / 40_000
    assert sampled == pytest.approx(at_random, abs=0.01)


def test_known_facts_of_misere():
    assert ttt.solve(MISERE).best_moves("." * 9) == (4,)
    assert ttt.ceiling(game=MISERE) == pytest.approx({"X": 29 / 48, "O": 944 / 945})
    win, _, loss = ttt.odds("expert", "random", game=MISERE)
    assert win == 0 and loss == pytest.approx(0.967, abs=5e-4)


@settings(max_examples=40)
@given(GAMES, st.integers(0, 99), st.sampled_from([0, 0.01, 0.3]))
def test_every_position_and_every_question_against_the_naive_rules(game, seed, slips):
    truth, table = Rules(**vars(game)), ttt.solve(game).table()
    assert dict(zip(table.board, table.value, strict=True)) == {
        board: truth.value(board) for board in truth.positions()
    }
    at, rng, chosen = ttt.solve(game).unfinished(), random.Random(seed), {}
    for board, legal, sound in zip(at, at.legal, rules.keep_value(at), strict=True):
        assert list(board.legal_cells) == truth.legal(str(board)) == np.flatnonzero(legal).tolist()
        assert truth.value(str(board.canonical())) == truth.value(str(board))
        after = board.play(cell := rng.choice(board.legal_cells))
        assert after.winner == truth.winner(str(after))
        chosen[str(board)] = {rng.choice(np.flatnonzero(sound).tolist()): 0.5}
        cell = cell if rng.random() < slips else rng.choice(np.flatnonzero(sound).tolist())
        chosen[str(board)][cell] = chosen[str(board)].get(cell, 0) + 0.5

    rows = [[chosen[str(board)].get(cell, 0) for cell in range(game.n_cells)] for board in at]
    player, mover = Player.from_table(rows, game=game), chosen.get
    both = {"X": mover, "O": mover}
    assert ttt.odds(player, player) == pytest.approx([truth.chance(w, both) for w in ("X", None, "O")])  # fmt: skip
    report = ttt.audit(player)
    for seat, rival in ("XO", "OX"):
        assert report.worst_loss[seat] == pytest.approx(truth.chance(rival, {seat: mover}))
        assert report.sound[seat] == truth.is_sound(mover, seat)
        cells = report.losing_games[seat]
        assert (cells is None) == (report.worst_loss[seat] == 0)
        assert cells is None or ttt.replay(cells, game=game).winner == rival
    assert str(report)


@pytest.mark.parametrize("game", [Game(3, 3, 3, gravity=True), Game(4, 2, 3, gravity=True)])
def test_just_the_boards_that_can_be_reached_are_read(game):
    swap = str.maketrans("XO", "OX")
    by_x = {(board, naive.turn(board)) for board in Rules(**vars(game)).positions()}
    read = set()
    for cells, turn in product(product(".XO", repeat=game.n_cells), "XO"):
        try:
            read.add((str(Board.parse("".join(cells), game=game, to_move=turn)), turn))
        except ValueError:
            continue
    assert read == by_x | {(board.translate(swap), turn.translate(swap)) for board, turn in by_x}


def test_what_floats_is_refused():
    with pytest.raises(ValueError, match=r"nothing under it.*\(8, 9, 10, 11\)"):
        Board.empty(game=DROP).play(0)
    with pytest.raises(ValueError, match="cell 0 has nothing under it"):
        Board.parse("X...........", game=DROP)
    with pytest.raises(ValueError, match="nothing under it"):
        ttt.audit(lambda board: board.empty_cells[0], game=DROP)
    with pytest.raises(ValueError, match="legal cells"):
        Player.from_table(np.eye(12)[[0] * 4631], game=DROP)


def test_every_rule_offers_only_legal_cells():
    at = ttt.solve(DROP).unfinished()
    assert not any((rule(at) * ~at.legal).any() for rule in rules.BUILT_IN)
    anywhere = Player.from_rules(lambda at: at.empty, game=DROP)
    assert ((anywhere.probabilities(at) > 0) == at.legal).all()
    for values in ({}, np.ones(at.legal.shape), lambda board: [1] * 12):
        assert Player.from_values(values, game=DROP).moves("." * 12).keys() == {8, 9, 10, 11}


def test_a_thrown_away_win_is_unbeatable_but_not_sound():
    game = Game(3, 4, 3)
    report = ttt.audit(Player.from_rules(rules.avoid_loss, rules.any_cell, game=game))
    assert report.worst_loss["X"] == 0 and not report.optimal["X"] and not report.sound["X"]
    assert report.optimal["O"] and not report.sound["O"]
    assert "X can force a win" in str(report).splitlines()[1] and "fatal" not in str(report)
    assert ttt.audit("perfect", game=game).sound == {"X": True, "O": True}
    assert ttt.replay(report.losing_games["O"], game=game).fatal_move is None


@pytest.mark.parametrize("game", [MISERE, DROP, Game(3, 3, 3, misere=True, gravity=True)])
def test_evolution_counts_games_as_a_random_opponent_would(game):
    result, arena = genetic.evolve(toolbox(), want_wins=True, game=game), genetic.Arena(game)
    report = ttt.audit(result.player)
    assert report.optimal == report.sound == {"X": True, "O": True}
    start = result.history.iloc[-1]
    win, _, loss = ttt.odds(result.player, "random")
    assert (start.wins / start.games, 1 - start.safe / start.games) == pytest.approx((win, loss))
    first = [board.legal_cells[0] for board in arena.positions]
    assert arena.loss_rates([first])[0, 0] == pytest.approx(ttt.odds(arena.player(first), "random").loss)  # fmt: skip


def test_a_network_learns_with_gravity_and_keeps_its_rules(tmp_path):
    game, model = Game(gravity=True), MLPClassifier((32,), learning_rate_init=0.02, random_state=0)
    result = neural.train(model, ttt.player("perfect", game=game), own_play=True)
    result.network.save(path := tmp_path / "net.npz")
    assert ttt.player(path).game == game and ttt.audit(path).unbeatable
    with pytest.raises(ValueError, match="Cannot mix"):
        ttt.player(path, game=Game())


def test_rules_never_mix_in_silence(tmp_path):
    for game, another in ((MISERE, Game()), (Game(), MISERE)):
        ttt.player("perfect", game=game).save(path := tmp_path / "table.csv")
        assert ttt.player(path).game == game and ttt.audit(path).unbeatable
        for read in (ttt.player, ttt.read_positions):
            with pytest.raises(ValueError, match="Cannot mix"):
                read(path, game=another)
        with pytest.raises(ValueError, match="Cannot mix"):
            ttt.odds(path, ttt.player("random", game=another))
    with pytest.raises(ValueError, match="Cannot mix"):
        ttt.read_games(naive.__file__.replace("naive.py", "release/v1/games.csv"), game=MISERE)


def test_recorded_games_follow_the_rules(write):
    moves = ttt.read_games(write("moves\n0 3 1 4 2"), game=MISERE, details=True)
    assert moves.result.tolist() == ["loss", "win", "loss", "win", "loss"]
    assert moves.grade[0] == "blunder"


def test_the_limit_goes_by_positions():
    assert len(genetic.Arena(Game(4, 4, 3, gravity=True))) > 1000
    with pytest.raises(ValueError, match="200,000 positions"):
        genetic.Arena(Game(2, 7, 4))


@pytest.mark.parametrize("text", ["3,3", "3,3,3,wild", "misere", "3,3,x"])
def test_a_game_that_cannot_be_read(text):
    with pytest.raises(ValueError, match="ROWS,COLS,K"):
        Game.parse(text)
