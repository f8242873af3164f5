"""Whatever a release offered is still there, and can still be called in the same way."""

import pytest
from conftest import ROOT, ttt_run, write_notebook
from release import interface

import ttt


@pytest.fixture(params=interface.releases())
def pinned(request):
    return interface.releases()[request.param]


def breaks(old, new):
    """Whether some call that fitted the old parameters would fail, or differ, with the new."""
    if not isinstance(old, list):
        return old is not None and old != new

    def kept(before, after):
        return after == before or ("=" not in before and after.startswith(before + "="))

    placed = [one for one in old if one[0] != ":" and not one.startswith("**")]
    if new is None or len(new) < len(placed) or not all(map(kept, placed, new)):
        return True
    named, rest = old[len(placed) :], new[len(placed) :]
    lost = [one for one in named if not any(kept(one, now) for now in rest)]
    return bool(
        lost or [now for now in rest if now not in named and "=" not in now and now[0] != "*"]
    )


@pytest.mark.parametrize(
    ("new", "broken"),
    [
        (["a", "b=1", ":c=2"], False), (["a=0", "b=1", "d=3", ":e=4", ":c=2"], False),
        (["a", ":c=2"], True), (["b=1", "a", ":c=2"], True), (["a", "b=2", ":c=2"], True),
        (["a", ":b=1", ":c=2"], True), (["a", "b=1"], True), (["a", "b=1", ":c=2", ":d"], True),
    ],
)  # fmt: skip
def test_the_comparison_tells_a_break_from_an_addition(new, broken):
    assert breaks(["a", "b=1", ":c=2"], new) == broken


def test_names_and_signatures(pinned):
    now = interface.names()
    assert not pinned["names"].keys() - now.keys()
    assert not {name: now[name] for name, old in pinned["names"].items() if breaks(old, now[name])}
    assert ttt.solve().game == ttt.Game()


def test_flags(pinned):
    now = interface.flags()
    # An argument may become optional.
    assert not [
        flag
        for flag, old in pinned["flags"].items()
        if now.get(flag) not in (old, old.replace("nargs=None", "nargs=?"))
    ]


def test_notebook_parameters(pinned):
    assert not pinned["parameters"].items() - interface.parameters(ROOT / "notebooks").items()


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["audit", "ideal"], 0), (["audit", "expert"], 1), (["audit"], 2),
        (["audit", "bot.py:choose", "--samples", 2, "--side", "X"], 3), (["audit", "nobody"], 4),
        (["play"], 0), (["play", "nobody"], 2), (["study", "fails.ipynb", "--out", "out"], 1),
        (["study", "99"], 2), (["--version"], 0),
    ],
)  # fmt: skip
def test_exit_codes(arguments, code, write, tmp_path):
    write("import ttt\ndef choose(b): return ttt.solve().best_moves(b)[0]", "bot.py")
    write_notebook(tmp_path / "fails.ipynb", "1 / 0")
    assert ttt_run(*arguments, cwd=tmp_path).returncode == code
