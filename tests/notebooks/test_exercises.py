"""What the checks and the hand-out do, apart from any one notebook."""

import pytest
from conftest import ttt_run

import ttt


def test_a_students_work_is_never_overwritten(write, tmp_path):
    work = write("my answers", "01_boards.ipynb")
    done = ttt_run("handout", tmp_path, 1, "levels")
    assert done.returncode == 0 and "left as they are: 01_boards.ipynb" in done.stdout
    assert work.read_text() == "my answers" and len(list(tmp_path.glob("*.ipynb"))) == 2
    assert 'out = \\"results\\"' in (tmp_path / "02_levels.ipynb").read_text("utf-8")


@pytest.mark.parametrize(
    ("exercise", "answer", "says"),
    [
        ("weights", lambda hidden: 1 / 0, "raised ZeroDivisionError"),
        ("weights", lambda hidden: None, "returned nothing"),
        ("weights", 1801, "not the kind of thing"),
        ("six rules", [ttt.rules.minimax], "looks up minimax"),
        ("six rules", [ttt.rules.first_of(ttt.rules.minimax)], "one by one"),
        ("a copy of expert", ttt.player("expert"), "network itself"),
        ("a planted bug", ttt.player("random"), "learned nothing"),
        ("a planted bug", ttt.player("expert"), "hand-written level"),
        ("a planted bug", {"XO.": 1}, "That is a dict"),
        ("a won game", ttt.Game(4, 4, 3), "12 cells"),
        ("a won game", "3,3,3,misere", "perfect play is a draw"),
        ("a won game", "misere", "ROWS,COLS,K"),
    ],
)
def test_a_broken_answer_gets_a_hint_and_no_traceback(exercise, answer, says):
    checked = ttt.check(exercise, answer)
    assert checked.state == "wrong" and says in checked.hint


def test_a_board_in_a_hint_has_a_fixed_width():
    html = ttt.check("a fatal board", "X........", player=ttt.player("ideal"))._repr_html_()
    assert "On <code>X........</code> its move" in html
    wide = ttt.player("random", game=ttt.Game(3, 4, 3))
    html = ttt.check("a lost game", [5], player=wide, side="X")._repr_html_()
    assert "On <code>.....X......</code>, X has not lost" in html
