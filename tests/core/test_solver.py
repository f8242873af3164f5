from collections import Counter

import naive
import numpy as np
import pytest

import ttt


@pytest.mark.parametrize(
    ("size", "positions", "unfinished", "classes", "value"),
    [
        ((3, 3, 3), 5478, 4520, 765, 0),
        ((3, 4, 3), 111_973, 79_563, 28_275, 1),
        ((4, 3, 3), 111_973, 79_563, 28_275, 1),
        ((3, 4, 4), 142_231, 139_339, 35_957, 0),
        pytest.param((4, 4, 3), 6_036_001, 3_463_541, 756_387, 1, marks=pytest.mark.slow),
        pytest.param((4, 4, 4), 9_722_011, 9_062_619, 1_217_977, 0, marks=pytest.mark.slow),
    ],
)
def test_published_counts(size, positions, unfinished, classes, value):
    solution = ttt.solve(ttt.Game(*size))
    assert (solution.n_positions, solution.n_classes, solution.value) == (positions, classes, value)
    assert len(solution.unfinished()) == unfinished


def test_the_table_of_positions():
    table = ttt.solve().table()
    by_move = table.groupby("moves_made")["class"]
    assert by_move.size().tolist() == [1, 9, 72, 252, 756, 1260, 1520, 1140, 390, 78]
    assert by_move.nunique().tolist() == [1, 3, 12, 38, 108, 174, 204, 153, 57, 15]
    assert table[~table.is_over]["class"].nunique() == 627
    assert sorted(table.board) == naive.positions()
    for row in table.itertuples():
        assert row.value == np.sign(naive.score(row.board)) * (1 if row.to_move == "X" else -1)


def test_classes_when_either_mark_may_begin():
    swap = str.maketrans("XO", "OX")
    boards = [ttt.Board.parse(b) for b in naive.unfinished()]
    boards += [
        ttt.Board.parse(str(b).translate(swap), to_move=b.to_move.translate(swap)) for b in boards
    ]
    classes = {(min(map(str, board.orientations())), board.to_move) for board in boards}
    assert (len(classes), len({text for text, _ in classes})) == (1254, 916)


def test_counts_of_games():
    assert ttt.count_games("random", "random") == (131_184, 46_080, 77_904)
    large = ttt.count_games("random", "random", game=ttt.Game(4, 4, 4))
    assert large == (3_225_291_101_568, 8_707_262_054_400, 3_106_180_802_304)


def test_every_grade():
    grades = {(b, c): ttt.grade(b, c) for b in naive.unfinished() for c in naive.empties(b)}
    assert all(grade == naive.grade(*move) for move, grade in grades.items())
    assert Counter(grades.values()) == dict(
        zip(ttt.GRADES, [5219, 1228, 1384, 5920, 2416], strict=True)
    )


@pytest.mark.parametrize(
    ("board", "cell", "grade", "best"),
    [
        ("....XO.O.", 0, "blunder", (2, 6, 8)),
        ("O..XXO.X.", 8, "blunder", (1,)),
        ("XXOOX.O..", 5, "slow win", (7, 8)),
        (".X..O.OXX", 0, "slow win", (2,)),
        ("OX..O....", 2, "already lost", (8,)),
    ],
)
def test_grades_that_people_ask_about(board, cell, grade, best):
    assert (ttt.grade(board, cell), ttt.solve().best_moves(board)) == (grade, best)


@pytest.mark.parametrize(
    ("board", "cell", "cause"),
    [("X........", 0, "taken"), ("XXXOO....", 8, "over")]
    + [("X........", cell, "not a cell") for cell in (9, -1, True, 1.0, "4", (0, 3), None)],
)
def test_moves_that_cannot_be_graded(board, cell, cause):
    with pytest.raises(ValueError, match=cause):
        ttt.grade(board, cell)
