import numpy as np
import pytest

import ttt
from ttt.commands.site.front import front_page
from ttt.notebook.kept import at_hand

pytestmark = pytest.mark.portable


@pytest.fixture
def run(tmp_path):
    return ttt.Run(seed=3, out=str(tmp_path / "out"))


@pytest.mark.parametrize("name", ["mine", "net 2.0", "../a/b: *c*", "expert"])
def test_a_player_kept_under_any_name_is_a_guest(name, run):
    run.keep("ideal", name=name)
    [(entered, guest)] = run.guests().items()
    assert entered == ("guest expert" if name == "expert" else name) == guest.name
    assert ttt.odds(guest, "random") == ttt.odds("ideal", "random")


def test_guests_may_be_named(run, tmp_path):
    ttt.player("novice").save(path := tmp_path / "friend.csv")
    assert list(run.guests(f"{path}, {path}")) == ["friend", "guest friend"]


def test_a_grid_is_gathered_from_its_records(run, tmp_path):
    for hidden in (8, 16):
        one = ttt.Run(out=str(tmp_path / "grid" / str(hidden)))
        one.keep("ideal", name="neural", finished=hidden > 8, settings={"hidden": hidden})
    table = run.records(tmp_path / "grid").sort_values("hidden")
    assert table[["hidden", "finished"]].to_numpy().tolist() == [[8, False], [16, True]]


@pytest.mark.filterwarnings("ignore:half can play only X")
def test_records_hold_the_scorecard(run):
    run.keep("expert", name="mine", settings={"verdict": "a setting"})
    run.keep(ttt.player("expert").frozen(side="X", everywhere=False), name="half")
    table = run.records(run.out).set_index("name")
    card = ttt.scorecard("expert").drop(columns="verdict").iloc[0]
    assert table.loc["mine", card.index].tolist() == card.tolist()
    assert table.verdict["mine"] == "a setting" and table.win_x.isna()["half"]


@pytest.mark.filterwarnings("ignore:half can play only X")
def test_a_player_that_cannot_compete_is_left_out_and_named(run, tmp_path, capsys):
    run.keep(ttt.player("expert", game="3,3,3,misere"), name="other")
    run.keep(ttt.player("expert").frozen(side="X", everywhere=False), name="half")
    run.keep("novice", name="expert")
    assert list(run.guests(game="3,3,3")) == ["guest expert"]
    assert "in both seats: half, other." in capsys.readouterr().out
    rows = front_page(at_hand([tmp_path / "out"]))["rows"]
    assert [name for name, row in rows.items() if not row["made"]] == ["guest expert"]
    assert rows["guest expert"]["rates"]["X"] == ttt.odds("novice", "random")


def test_a_player_too_heavy_for_the_board_stays_in_the_table(run, tmp_path, monkeypatch):
    weights = np.random.default_rng(0).random((4520, 9)) * ttt.solve().unfinished().legal
    run.keep(ttt.Player.from_table(weights / weights.sum(axis=1, keepdims=True)), name="heavy")
    monkeypatch.setattr("ttt.show.playboard._MOST_BYTES", 1_000_000)
    rows = front_page(at_hand([tmp_path / "out"]))["rows"]
    assert rows["expert"]["is_on_board"] and not rows["heavy"]["is_on_board"]


def test_an_answer_about_a_shipped_player_says_so_when_another_is_at_hand(run):
    assert not ttt.audit("genetic").notes
    run.keep("random", name="genetic")
    with pytest.warns(UserWarning, match="shipped player"):
        assert ttt.odds("genetic", "random").loss == 0
    with pytest.warns(UserWarning):
        assert "shipped player" in str(ttt.audit("genetic"))


def test_the_front_page_does_not_call_a_kept_sample_proved(run, tmp_path):
    sound = ttt.Player.from_function(lambda board: ttt.solve().best_moves(board)[0], samples=1)
    run.keep(sound.frozen(everywhere=False), name="genetic")
    proved = front_page(at_hand([tmp_path / "out"]))["unbeatable"]
    assert "champion" in proved and "genetic" not in proved
