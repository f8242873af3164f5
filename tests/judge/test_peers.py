"""Our rules, values and best responses against OpenSpiel's."""

from functools import cache

import numpy as np
import pytest

import ttt

pytestmark = pytest.mark.slow


@pytest.fixture
def pyspiel():
    return pytest.importorskip("pyspiel", reason="OpenSpiel is not installed")


def text(state):
    return str(state).replace("\n", "").upper()


@cache
def histories():
    """OpenSpiel's name for each sequence of moves, and the board that it leads to."""
    found = {}

    def walk(board, cells):
        if not board.is_over:
            found[", ".join(map(str, cells))] = str(board)
            for cell in board.legal_cells:
                walk(board.play(cell), [*cells, cell])

    walk(ttt.Board.empty(), [])
    return found


def connect(rows, cols, k):
    return f"connect_four(rows={rows},columns={cols},x_in_row={k})"


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("tic_tac_toe", "3,3,3"), ("mnk(m=4,n=3,k=3)", "3,4,3"), ("misere(game=tic_tac_toe())", "3,3,3,misere"),
        (connect(3, 3, 3), "3,3,3,gravity"), (connect(3, 4, 3), "3,4,3,gravity"), (connect(4, 3, 3), "4,3,3,gravity"),
        (f"misere(game={connect(3, 4, 3)})", "3,4,3,gravity,misere"), (connect(4, 4, 4), "4,4,4,gravity"),
    ],
)  # fmt: skip
def test_rules_and_values_in_every_position(pyspiel, name, rules):
    game, values = ttt.Game.parse(rules), {}
    width = game.cols if game.gravity else game.n_cells  # With gravity, their move is a column.

    def value(state, board):
        assert text(state) == str(board)
        if str(board) not in values:
            assert state.is_terminal() == board.is_over
            if board.is_over:
                assert state.returns()[0] == {"X": 1, None: 0, "O": -1}[board.winner]
                values[str(board)] = state.returns()[0]
            else:
                assert state.legal_actions() == sorted(c % width for c in board.legal_cells)
                children = [value(state.child(c % width), board.play(c)) for c in board.legal_cells]
                values[str(board)] = (max, min)[state.current_player()](children)
        return values[str(board)]

    value(pyspiel.load_game(name).new_initial_state(), ttt.Board.empty(game=game))
    assert values == ttt.solve(game).table().set_index("board").value.to_dict()


@pytest.mark.parametrize("name", ["random", "beginner", "expert", "champion"])
def test_expected_returns_and_best_responses(pyspiel, name):
    game, player = pyspiel.load_game("tic_tac_toe"), ttt.player(name)
    chances = {
        str(board): [(cell, player.moves(board).get(cell, 0.0)) for cell in board.legal_cells]
        for board in ttt.solve().unfinished()
    }
    policy = pyspiel.TabularPolicy({key: chances[board] for key, board in histories().items()})
    win, _, loss = ttt.odds(player, player)
    assert pyspiel.expected_returns(game.new_initial_state(), policy, -1, True)[0] == pytest.approx(
        win - loss
    )

    # OpenSpiel's opponent maximises wins less losses. Ours maximises wins, and may risk losing.
    theirs = pyspiel.TabularBestResponseMDP(game, policy).compute_best_responses().br_values
    assert ttt.exploitability(player) == pytest.approx(np.mean(theirs), abs=1e-12)
    report, safe = ttt.audit(player), ttt.ceiling(player)
    for responder, seat, their_value in zip("XO", "OX", theirs, strict=True):
        assert safe[responder] - 1e-9 <= their_value <= report.worst_loss[seat] + 1e-9
    if name == "beginner":  # Their own function for it is slow.
        assert ttt.exploitability(player) == pytest.approx(pyspiel.exploitability(game, policy))
