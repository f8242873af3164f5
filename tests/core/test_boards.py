import contextlib
import copy
import gc
import random
from itertools import product

import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ttt
from ttt import Board

SWAP = str.maketrans("XO", "OX")


@pytest.mark.parametrize(
    "written",
    [
        "XO..X....", "xo..x....", "XO--X----", "XO__X____", "XO./.X./...", "x,o,b,b,x,b,b,b,b",
        "XO  X    ", "XO34X6789", "XO23X5678", " XO..X.... \n", "X O .\n. X .\n. . .",
        "XO. .X. ...", "XO.|.X.|...", "XO \n X \n   ", "XO..X\N{HORIZONTAL ELLIPSIS}.",
        " X | O |   \n---+---+---\n   | X |   \n---+---+---\n   |   |   ",
        "X|O|\r\n-----\r\n|X|\r\n-----\r\n||",
        "+---+---+---+\n| X | O |   |\n+---+---+---+\n|   | X |   |\n+---+---+---+\n|   |   |   |\n",
        """
         X | O | 3
        ---+---+---
         4 | X | 6
        ---+---+---
         7 | 8 | 9
        """,
        " X | O |\n---|---|---\n   | X |\n---|---|---\n   |   |", "_X_|_O_|___\n___|_X_|___\n   |   |",
        "X│O│ \n─┼─┼─\n │X│ \n─┼─┼─\n │ │ ", "| X | O | |\n|---|---|---|\n| | X | |\n| | | |",
        "[['X', 'O', None],\n [None, 'X', None],\n [None, None, None]]", "XO-|-X-|---",
        [["X", "O", None], ["", "X", " "], [None, None, None]],
        "[['X', 'O', None], ['', 'X', ' '], [None, None, None]]",
        ["XO.", ".X.", "..."], list("XO  X    "), np.array(list("XO..X....")).reshape(3, 3),
    ],
)  # fmt: skip
def test_forms_of_one_board(written):
    board = Board.parse(written)
    assert (str(board), board.to_move) == ("XO..X....", "O")


def test_numeric_marks_must_be_named():
    grid = [[1, -1, 0], [0, 1, 0], [0, 0, 0]]
    with pytest.raises(ValueError, match="marks="):
        Board.parse(grid)
    for marks in ((1, -1, 0), {1: "X", -1: "O", 0: None}):
        assert str(Board.parse(grid, marks=marks)) == "XO..X...."


def test_exactly_the_reachable_boards_are_legal():
    legal = set()
    for text, turn in product(map("".join, product("XO.", repeat=9)), "XO"):
        with contextlib.suppress(ValueError):
            legal.add((str(Board.parse(text, to_move=turn)), turn))
    x_began = {(board, naive.turn(board)) for board in naive.positions()}
    assert legal == x_began | {(b.translate(SWAP), turn.translate(SWAP)) for b, turn in x_began}


@pytest.mark.parametrize(
    ("text", "turn", "winner"),
    [
        ("....XO.O.", "X", None),
        ("XO.......", "X", None),
        ("XXXOO...O", "O", "X"),
        ("XXXOOXOOX", "O", "X"),
    ],
)
def test_turn_and_winner(text, turn, winner):
    assert (Board.parse(text).to_move, Board.parse(text).winner) == (turn, winner)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        ("XXXOOO...", "after a line"), ("XXXX.....", "take turns"), ("XO", "3 rows of 3"),
        ("X0.......", "'0'"), ("0...X....", "'0'"), ("XO/..X./...", "3 rows"), (None, "text"),
        ("." * 5000, "limited"),
    ],
)  # fmt: skip
def test_bad_boards_name_the_cause(written, cause):
    with pytest.raises(ValueError, match=cause):
        Board.parse(written)


@given(
    st.text()
    | st.text("XOxo..- ", min_size=9, max_size=9)
    | st.text("XOxo.-_ |+/,\n019b[]", max_size=30)
    | st.recursive(st.none() | st.integers() | st.text("XO. ", max_size=3), st.lists)
)
def test_any_input_is_a_board_or_a_value_error(written):
    try:
        board = Board.parse(written)
    except ValueError:
        return
    assert Board.parse(str(board), to_move=board.to_move) == board
    assert str(board) in naive.positions() or str(board).translate(SWAP) in naive.positions()


def test_a_board_cannot_be_changed():
    board = Board.parse("XO..X....")
    board.grid()[0][0] = "O"
    assert board.grid(x=1, o=-1, empty=0) == [[1, -1, 0], [0, 1, 0], [0, 0, 0]]
    with pytest.raises(AttributeError):
        board.to_move = "X"


@pytest.mark.parametrize("size", [(5, 4, 3), (1000, 1000, 3), (3, 3, 4), (0, 3, 3), (3.0, 3, 3)])
def test_impossible_games_are_refused(size):
    with pytest.raises(ValueError, match=r"16 cells|No line|whole number"):
        ttt.Game(*size)


@pytest.mark.parametrize(("size", "classes"), [((3, 3, 3), 627), ((2, 4, 3), None)])
def test_one_canonical_board_for_each_class(size, classes):
    solution = ttt.solve(ttt.Game(*size))
    boards = list(solution.unfinished())
    for board, first in zip(boards, solution.classes(solution.unfinished()), strict=True):
        assert board.canonical() == boards[first] and board.canonical() in board.orientations()
    assert classes in (None, len({board.canonical() for board in boards}))
    assert Board.parse("........O").canonical() == Board.parse("O........")


def test_a_remembered_move_is_checked_like_a_new_one():
    board = Board.empty()
    assert board.play(1) is board.play((0, 1)) is board.play(np.int64(1))
    assert copy.deepcopy(board) == board == board.canonical()
    for wrong in (True, 1.0, -8, None):
        with pytest.raises(ValueError, match="not a cell"):
            board.play(wrong)


def test_boards_that_are_no_longer_used_are_let_go(monkeypatch):
    monkeypatch.setattr("ttt.core.board._MOST_SHARED", 500)
    game, rng = ttt.Game(4, 4, 4), random.Random(0)
    start = Board.empty(game=game)
    for _ in range(500):
        board = start
        while not board.is_over:
            board = board.play(rng.choice(board.empty_cells))
            board.canonical()
    gc.collect()
    assert sum(type(one) is Board and one.game is game for one in gc.get_objects()) <= 502
    assert start == Board.empty(game=game) and start.play(0) == Board.empty(game=game).play(0)


@pytest.mark.parametrize("game", [ttt.Game(), ttt.Game(2, 4, 3), ttt.Game(gravity=True)], ids=str)
def test_a_batch_is_turned_as_its_boards_are_and_its_moves_with_it(game):
    at = ttt.solve(game).unfinished()[::7]
    moves, ways = at.legal.argmax(axis=1), range(len(game.symmetries))
    turned, turned_moves = at.orientations(moves.tolist())
    assert list(turned) == list(at.orientations())
    assert list(turned) == [board.orientations()[way] for way in ways for board in at]
    after = [board.play(cell) for board, cell in zip(at, moves, strict=True)]
    assert [board.play(cell) for board, cell in zip(turned, turned_moves, strict=True)] == [
        board.orientations()[way] for way in ways for board in after
    ]
    _, scores = at.orientations(ttt.solve(game).scores(at))
    assert (scores == ttt.solve(game).scores(turned)).all()


@pytest.mark.parametrize("cells", [[4], [4, 9], [4, -1], [4, 0.5], ["a", "b"], 4, [[1, 1], [0, 2]]])
def test_moves_that_do_not_fit_a_batch_are_refused(cells):
    with pytest.raises(ValueError, match="2 moves from 0 to 8"):
        ttt.Positions.of([".........", "X........"]).orientations(cells)
