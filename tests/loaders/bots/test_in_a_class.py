"""What a submission can import, and what its feedback may say of the files beside it."""

import sys

import pytest
from conftest import words
from sample_bots import FIRST_EMPTY, FLAT, SOUND, brain, mark, put, rows

from ttt.system import folders

TINY = ["--samples", 1, "--side", "X", "--game", "1,2,2"]


@pytest.mark.parametrize("top", ["ann", "ann/project"])
def test_a_submission_imports_from_its_own_top(top, tmp_path, capsys):
    work = put(tmp_path / "class", {
        f"{top}/src/ai/bot.py": "from src.game.book import sound\n" + SOUND,
        f"{top}/src/game/book.py": brain(),
    })  # fmt: skip
    out = tmp_path / "out"
    assert mark(work, out, *FLAT, "--deterministic", "--side", "X") == 0
    assert rows(out)["ann"]["verdict"] == "proved unbeatable"
    page = " ".join(words(out / "ann.html").split())
    assert "Its answers are proved unbeatable. The program itself is unbeatable provided" in page
    assert "its answers are proved unbeatable" in words(out / "index.html")
    assert "1  its answers are proved unbeatable" in capsys.readouterr().out


@pytest.mark.parametrize(
    "classmates", ["raise ValueError('secret')", "secret(", "import random\nrandom.random()\ninput()"]
)  # fmt: skip
def test_feedback_quotes_nothing_of_a_classmates_file(classmates, tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "_FOR_ITS_OWN", folders.Room(10, 1000))
    work = put(tmp_path / "class", {
        "ann.py": "import helper\n" + FIRST_EMPTY, "helper.py": classmates, "secret.txt": " " * 2000,
    })  # fmt: skip
    out = tmp_path / "out"
    assert mark(work, out, *FLAT, *TINY) == 0
    page = words(out / "ann.py.html")
    assert "secret" not in page and "helper" not in page
    assert "(ann.py, line 1)" in page or "input" in classmates


def test_nor_does_what_a_command_prints(tmp_path):
    work = put(tmp_path / "class", {"ann.py": "open('bob.txt').read().no_such", "bob.txt": ""})
    out = tmp_path / "out"
    assert mark(work, out, "--run", f'"{sys.executable}" -S', *TINY) == 0
    assert "names a file outside this submission" in rows(out)["ann.py"]["error"]
