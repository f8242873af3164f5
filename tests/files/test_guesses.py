"""Where a file leaves a question open it is asked, and no row goes uncounted."""

import random
import warnings

import naive
import pytest

import ttt
from ttt.files import frames, games

BOARDS = ["....X....", ".O..X....", ".O..X...X", "O...X...X", "..X.O....", "..X.O.X.."]


def test_a_bot_is_not_credited_with_the_best_moves_beside_its_own(write):
    rows = [f"{b},{b.index('.')},{min(naive.moves('perfect', b))}\n" for b in naive.unfinished()]
    path = write("board,bot_move,best_move\n" + "".join(rows))
    for read in (ttt.audit, ttt.read_positions):
        with pytest.raises(ValueError, match="'bot_move', 'best_move' could be the move"):
            read(path)
    table = ttt.read_positions(path, move_column="bot_move")
    assert table.move.tolist() == [board.index(".") for board in table.board]
    assert table.attrs["columns"] == {
        "file.csv": {"board": "'board'", "move": "'bot_move'", "not read": "'best_move'", "first cell": "0"}
    }  # fmt: skip
    verdict = ttt.audit(write("board,move,best_move\n" + "".join(rows)))
    assert not verdict.unbeatable and "move = 'move'; not read = 'best_move'" in verdict.notes[0]


@pytest.mark.parametrize(
    ("header", "last"),
    [("", [1, 1, 1, -1, -1, 1]), ("", [4, 4, 5, 3, 2, 7]), ("board,pick\n", [0, 8, 6, 2, 0, 1])],
)
def test_a_column_that_may_or_may_not_be_the_move_is_asked_about(header, last, write):
    path = write(header + "".join(f"{b},{n}\n" for b, n in zip(BOARDS, last, strict=True)))
    with pytest.raises(ValueError, match=r"could be the move.*move_column="):
        ttt.read_positions(path)
    table = ttt.read_positions(path, move_column=False)
    assert table.board.tolist() == BOARDS and table.move.isna().all()
    if header:
        assert ttt.read_positions(path, move_column=2).move.tolist() == last


def test_a_table_with_no_header_keeps_its_first_rows(write):
    rows = [
        f"{board}," + ",".join(f"-0.{n}{cell}" for cell in range(9))
        for n, board in enumerate(BOARDS)
    ]
    assert ttt.read_positions(write("\n".join(rows))).board.tolist() == BOARDS
    with pytest.raises(ValueError, match="line 1"):
        ttt.read_positions(write("....Z....,8,fine\n" + "....X....,8,fine\n" * 9))


def test_a_bot_that_plays_taken_cells_is_not_passed_over_either(write):
    with pytest.raises(ValueError, match="could be the move"):
        ttt.read_positions(write("board,bot_move,best_move\n....X....,4,0\n"))
    assert ttt.read_positions(write("board,last_move,best_move\n....X....,4,0\n")).move[0] == 0


def test_a_short_header_is_blamed(write):
    with pytest.raises(ValueError, match="the header names 2 columns"):
        ttt.read_positions(write("Board,Winner\nX,X,X,O,O,.,.,.,.,X\n"))


def test_a_move_of_1_comma_0_may_be_a_pair_or_a_number(write):
    with pytest.raises(ValueError, match="a row and a column"):
        ttt.read_positions(write("board;move\n....X....;1,0\n"))
    assert ttt.read_positions(write("board;move\n....X....;8,0\n....X....;0,0")).move[0] == 8
    assert ttt.read_positions(write("board;move\n....X....;1,0\n....X....;2,2")).move[0] == 3


@pytest.mark.parametrize("marks", ["-1,1,0", "(-1, 1, 0)", (-1, 1, 0), [-1, 1, 0]])
def test_marks_as_they_are_typed(marks, write):
    table = ttt.read_positions(write("board,move\n0000-10000,0\n"), marks=marks)
    assert table.board.tolist() == ["....X...."]


@pytest.mark.filterwarnings("ignore:.*skipped")
@pytest.mark.parametrize(
    ("read", "text"),
    [
        (ttt.read_games, "moves\n4 4\n0 0\n"),
        (ttt.read_games, "game,board,move\n1,.........,0\n1,X........,0\n"),
        (ttt.read_positions, "board\nXXX......\nOO.......\n"),
    ],
)
def test_skipping_is_no_remedy_when_nothing_would_be_left(read, text, write):
    for skip_bad in (False, True):
        with pytest.raises(ValueError, match=r"line \d") as refused:
            read(write(text), skip_bad=skip_bad)
        assert "skip_bad" not in str(refused.value)


def rows_of(shape, number, cells, spoilt):
    """One generated game's rows."""
    boards, moves = ttt.replay(cells).boards, [*cells[:-1], "zz" if spoilt else cells[-1]]
    if shape == "moves":
        return [f"{number},{'-'.join(map(str, moves))}"]
    ids = [number, *[number if number % 2 else ""] * 8]
    shown = {"move": [], "board,move": boards, "state,move": boards[1:]}[shape]
    return [",".join(map(str, (ids[n], *shown[n : n + 1], move))) for n, move in enumerate(moves)]


@pytest.mark.parametrize("shape", ["moves", "move", "board,move", "state,move"])
def test_no_row_disappears_without_being_counted(shape, write):
    for seed in range(25):
        chance = random.Random(seed)
        asides = [
            chance.sample(kind, chance.randint(0, 1)) for kind in (["A title"], ["--,--"], ["# hm"])
        ]
        rows, good, skipped = [], {}, 0
        for number in range(1, 9):
            cells = ttt.play("random", "random", seed=9 * seed + number).cells
            spoilt = number > 4 and chance.random() < 0.5
            rows += (own := rows_of(shape, number, cells, spoilt))
            skipped += len(own) * spoilt
            good |= {} if spoilt else {number: list(cells)}
        for aside in ("", ",,", *asides[2]):
            rows.insert(chance.randint(0, len(rows)), aside)
        path = write("\n".join([*asides[0], f"game,{shape}", *asides[1], *rows]))
        with warnings.catch_warnings(action="ignore"):
            table = ttt.read_games(path, skip_bad=True, first_cell=0)
            assert table.groupby("game").move.agg(list).to_dict() == good
            assert table.attrs["skipped"] == skipped
            assert table.attrs["passed_over"] == sum(map(len, asides))
            if "," in shape:
                table = ttt.read_positions(path, skip_bad=True, first_cell=0)
                counted = len(table) + table.attrs["skipped"] + table.attrs["passed_over"]
                assert counted == len(rows) - 2 + len(asides[0] + asides[1])


def test_the_board_on_which_a_game_stopped_is_counted(write):
    table = ttt.read_games(write("game,board,move\n1,.........,0\n1,X........,\n"))
    assert table.move.tolist() == [0] and table.attrs["passed_over"] == 1


def test_a_large_table_is_compact_and_says_the_same(write, monkeypatch):
    path = write("x,o,moves\n" + "a,b,0 3 1 4 2\nb,,4 0 8\n" * 200)
    usual = ttt.read_games(path, details=True)
    for module in (frames, games):
        monkeypatch.setattr(module, "LARGE", 10)
    compact = ttt.read_games(path, details=True)
    assert compact.to_numpy().tolist() == usual.to_numpy().tolist()
    assert compact.memory_usage().sum() < 16 * len(compact)
