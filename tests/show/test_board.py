"""The board to play on, in Chromium and in Firefox."""

import functools
import http.server
import threading

import browsers
import pytest
from conftest import ttt_run, write_notebook
from playing import (
    HEAD,
    beat_the_expert,
    board,
    cell,
    cells,
    clear,
    count,
    finish,
    games,
    menus,
    status,
    texts,
    visit,
)

import ttt
from ttt.show.playboard import playboard

pytestmark = pytest.mark.slow

NAMES = ["<b>x</b>", "</script>", "=1+1 '\" &amp; *a* $b$ `c`"]
SECOND_PAGE = f"""
import ttt
from ttt import show
players = [ttt.player("expert", name=name) for name in {NAMES!r}]
for one in players:
    display(ttt.audit(one))
    show.say(show.literal(one.name))
show.heat_maps(players, {{"Opening": "........."}}, players[0].name)
show.play(*players)
show.play(lambda board: board.empty_cells[0] if board.to_move == "X" else None)"""


@pytest.fixture(scope="module")
def site(once):
    def build(home):
        done = ttt_run(
            "study", write_notebook(home / "second.ipynb", SECOND_PAGE), "--out", home / "a"
        )
        assert done.returncode == 0, done.stderr
        (home / "b").symlink_to("a")
        (home / "lab.html").write_text(HEAD + playboard([ttt.player("expert")]), "utf-8")

    return once("board", build) / "a"


@pytest.fixture(scope="module")
def served(site):
    class Quiet(http.server.SimpleHTTPRequestHandler):
        def translate_path(self, path):
            """Like JupyterLab, it has one page for every address under /lab."""
            return super().translate_path("/lab.html" if path.startswith("/lab/") else path)

        def log_message(self, *_):
            pass

    handler = functools.partial(Quiet, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05]).start()
        yield f"http://127.0.0.1:{server.server_port}/a/"
        server.shutdown()


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with browsers.firefox(tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture(params=["chromium", "firefox"])
def tab(request, site):
    """On the front page, with no games yet."""
    if request.param == "firefox":
        tab = request.getfixturevalue("firefox")
    else:
        tab = browsers.ChromiumTab(request.getfixturevalue("new_page")(has_touch=True))
    visit(tab, (site / "index.html").as_uri())
    if request.param == "firefox":  # It is too slow to start afresh.
        tab.js("[1, 2].forEach(() => document.querySelector('[name=clear]').click()), 0")
    return tab


def test_by_mouse_then_downloaded_and_read_back(tab):
    record = beat_the_expert(tab, lambda number: tab.click(cell(number)))
    tab.reload()
    tab.choose("side", "O")
    finish(tab)
    first, second = games(tab)
    assert first == (record.cells, "human", False) and second[1:] == ("expert", False)
    assert str(ttt.replay(second[0]).boards[-1]) == board(tab)
    clear(tab)
    tab.reload()
    assert count(tab) == 0


def test_by_touch(tab):
    def tap(number):
        tab.tap(cell(number))
        browsers.until(lambda: board(tab)[number] == "X")

    beat_the_expert(tab, tap)


def test_by_keyboard(tab):
    at = [4]
    for _ in range(4):
        tab.press("Tab")

    def press(number):
        down, left = (number // 3 - at[-1] // 3) % 3, (at[-1] - number) % 3
        for key in ["ArrowDown"] * down + ["ArrowLeft"] * left + [["Space", "Enter"][len(at) % 2]]:
            tab.press(key)
        at.append(number)

    record = beat_the_expert(tab, press)
    tab.press("Tab")
    tab.press("Enter")
    assert board(tab) == str(record.boards[-2])


def test_take_back_and_play_again(tab):
    tab.click(cell(0))
    tab.click(cell(4))
    assert board(tab) == "X...O...."
    tab.click(cell(8))
    tab.click("[name=back]")
    assert board(tab) == "X...O...."
    tab.click("[name=again]")
    assert board(tab) == "........."


def test_a_game_is_logged_once_as_it_first_ended(tab):
    record = beat_the_expert(tab, lambda number: tab.click(cell(number)))
    for _ in range(2):
        tab.click("[name=back]")
        finish(tab)
    assert games(tab) == [(record.cells, "human", False)]


def test_hints_and_that_a_glance_counts_as_help(tab):
    tab.choose("hints", "moves")
    assert cells(tab) == ["", "", "", "", "100%", "", "", "", ""]
    tab.choose("hints", "values")
    tab.choose("side", "O")
    assert cells(tab) == ["draw", "loss", "draw", "loss", "X", "loss", "draw", "loss", "draw"]
    tab.choose("hints", "")
    finish(tab)
    tab.click("[name=again]")
    finish(tab)
    assert [helped for *_, helped in games(tab)] == [True, False]


def test_following_the_hint_beats_the_expert_every_time(tab):
    tab.click(".more button")
    assert menus(tab) == ["expert", "X", "beat"] and set(cells(tab)) <= {"100%", ""}
    endings = tab.js("""Array.from({length: 200}, (_, game) => {
        let state = game + 1;
        Math.random = () => (state = state * 48271 * 7919 % 2147483647) / 2147483647;
        document.querySelector('[name=again]').click();
        for (let marked; (marked = document.querySelectorAll('.ttt-win')).length;)
            marked[Math.floor(Math.random() * marked.length)].click();
        return document.querySelector('[role=status]').textContent.slice(0, 8)})""")
    assert endings == ["You win."] * 200 and count(tab) == 200
    tab.choose("opponent", "perfect")
    assert "cannot be beaten" in status(tab) and set(cells(tab)) <= {"0%", ""}


def test_a_lost_game_replays_on_the_board_and_is_not_logged(tab):
    tab.js("steps = []; setTimeout = (step, _, ...given) => steps.push(() => step(...given)); 0")
    tab.click(""".lost [data-ttt*='"intermediate"'][data-ttt*='"O"']""")
    record = ttt.replay(ttt.audit("intermediate").losing_games["X"])
    for expected in record.boards:
        tab.click(cell(8))
        assert board(tab) == str(expected)
        tab.js("steps.pop()?.()")
    assert status(tab).startswith(
        f"That is how intermediate can lose. Move {record.fatal_move + 1}"
    )
    assert menus(tab) == ["intermediate", "O", ""] and count(tab) == 0
    tab.click("[name=again]")
    finish(tab)
    assert count(tab) == 1


@pytest.mark.parametrize("over", ["file", "http"])
def test_a_site_has_one_log_whatever_back_restores(tab, site, served, over):
    front = served if over == "http" else (site / "index.html").as_uri()
    visit(tab, front)
    tab.choose("opponent", "ideal")
    finish(tab)
    tab.click("[name=again]")
    tab.choose("side", "O")
    tab.click(".steps a")
    browsers.until(lambda: tab.js("document.querySelectorAll('.ttt-live').length") == 2)
    assert count(tab) == 1
    finish(tab)
    assert count(tab) == 2
    tab.back()
    browsers.until(lambda: count(tab) == 2)
    opponent, side, _ = menus(tab)  # Restored or not, they must be those of the game.
    assert status(tab).endswith(f"as {side}.") and board(tab).count("X") == (side == "O")
    finish(tab)
    assert [first for _, first, _ in games(tab)] == [
        "human",
        "human",
        "human" if side == "X" else opponent,
    ]
    clear(tab)
    visit(tab, front.removesuffix("index.html") + "second.html")
    assert count(tab) == 0


def test_another_site_has_another_log(tab, served):
    visit(tab, served.replace("/a/", "/b/"))
    finish(tab)
    visit(tab, served.replace("/a/", "/b/index.html"))
    assert count(tab) == 1
    visit(tab, served)
    assert count(tab) == 0


def test_under_jupyter_the_log_does_not_follow_the_address(tab, served):
    for played, front_tab in enumerate(["lab/tree/one.ipynb", "lab/workspaces/auto/tree/a/b.py"]):
        visit(tab, served.replace("/a/", f"/{front_tab}"))
        assert count(tab) == played
        finish(tab)


def test_tabs_share_the_log_and_a_board_works_without_storage(chromium, served):
    with chromium.new_context() as context:
        one, other, barred = (browsers.ChromiumTab(context.new_page()) for _ in range(3))
        barred.page.add_init_script(
            "for (const name of ['localStorage', 'sessionStorage']) Object.defineProperty(window, name, {get() { throw Error() }})"
        )
        for tab in (one, other, barred):
            visit(tab, served)
        for tab in (one, other, barred):
            finish(tab)
        browsers.until(lambda: count(one) == count(other) == 2)
        assert len(games(barred)) == 1


def test_names_stay_text(tab, site):
    visit(tab, (site / "second.html").as_uri())
    assert texts(tab, "[name=opponent] option") == [*NAMES, "<lambda>"]
    assert texts(tab, ".verdict strong") == [f"{name}: beatable." for name in NAMES]
    assert texts(tab, "main > p") == NAMES and not texts(tab, "b")
    assert menus(tab)[3:5] == ["<lambda>", "O"]  # It plays X only.
    tab.choose("opponent", NAMES[2])
    beat_the_expert(tab, lambda number: tab.click(cell(number)))
    assert (
        ttt.read_games(tab.download("[name=download]"), details=True).opponent[0] == "'" + NAMES[2]
    )
