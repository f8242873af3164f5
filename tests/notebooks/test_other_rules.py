"""Notebook 14, given a game of the reader's."""

import cells
import papermill
import pytest

pytestmark = pytest.mark.slow


def test_a_game_too_large_to_learn_is_refused_before_any_work(tmp_path):
    with pytest.raises(papermill.PapermillExecutionError, match="200,000 positions") as refusal:
        cells.execute(cells.read("14"), tmp_path, game="4,4,3", out=str(tmp_path))
    assert "ttt.Run(" in refusal.value.source


def test_its_findings_are_about_that_game_alone(tmp_path):
    done = cells.execute(cells.read("14"), tmp_path, game="2,3,2", out=str(tmp_path))
    findings = [cell for cell in done.cells if cells.tags(cell) & {"draw", "prose"}]
    said = "".join(map(cells.shown, findings))
    assert "2×3 with 2 in a row" in cells.answer(done)
    assert not [word for word in ("misère", "Connect", "shipped", " 1 games") if word in said]
