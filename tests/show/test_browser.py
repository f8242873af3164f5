import shutil
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from conftest import ROOT, ttt_run, write_notebook

import ttt

PAGES = ["index", *sorted(path.stem for path in (ROOT / "notebooks").glob("*.ipynb"))]
BROWSERS = ["chromium", "chromium-browser", "google-chrome", "microsoft-edge"]

# The page's next random number is whatever a test has put in `dice`.
LOADED_DICE = "window.dice = 0; Math.random = () => window.dice"


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, BROWSERS)), None)
    if not found:
        pytest.skip("no Chromium or Chrome on PATH, so the pages were not tested in a browser")
    api = pytest.importorskip("playwright.sync_api")
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def visit(browser):
    """Opens a file, and fails the test on any console error or outside request."""
    faults, pages = [], []

    def visit(path, width=1440, height=800, **options):
        page = browser.new_page(
            viewport={"width": width, "height": height}, offline=True, **options
        )
        pages.append(page)
        page.on("pageerror", faults.append)
        page.on(
            "console",
            lambda message: message.type in ("error", "warning") and faults.append(message),
        )
        inside = (path.as_uri(), "data:", "blob:")
        page.on("request", lambda request: request.url.startswith(inside) or faults.append(request))
        page.add_init_script(LOADED_DICE)
        page.goto(path.as_uri())
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults


def cell(page, number):
    return page.locator(".ttt-cells button").nth(number)


def cells(page):
    return page.locator(".ttt-cells button").all_inner_texts()


def board(page):
    return "".join(text if text in ("X", "O") else "." for text in cells(page))


def status(page):
    return page.get_by_role("status").inner_text()


def beat_the_expert(page, press):
    """Play the audit's game, loading the dice so that the expert's random choices follow it."""
    record = ttt.replay(ttt.audit("expert").losing_games["O"])
    for move in range(0, len(record.cells), 2):
        if not record.boards[move + 1].is_over:
            chances, reply = (
                ttt.player("expert").moves(record.boards[move + 1]),
                record.cells[move + 1],
            )
            page.evaluate(
                f"dice = {sum(p for c, p in chances.items() if c < reply) + chances[reply] / 2}"
            )
        press(record.cells[move])
    assert board(page) == str(record.boards[-1])
    assert status(page).startswith(f"You win. Move {record.fatal_move + 1}, its O")
    assert "ttt-deciding" in cell(page, record.cells[record.fatal_move]).get_attribute("class")
    return record


@pytest.mark.parametrize("width", [375, 1440])
@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole(visit, reports, name, width):
    page = visit(reports / f"{name}.html", width)
    page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.locator("h1").inner_text() in page.title()
    assert page.evaluate("[...document.images].every(image => image.alt && image.naturalWidth)")
    assert page.locator("figure:not(:has(figcaption)), .ttt-play:not(.ttt-live)").count() == 0
    assert name == "index" or page.locator(".contents a").count() == page.locator("h2").count() > 3
    for link in map(urlsplit, page.evaluate("[...document.links].map(link => link.href)")):
        target = Path(unquote(link.path))
        assert link.scheme == "file" and target.is_file() and target.is_relative_to(reports)
        assert not link.fragment or f'id="{link.fragment}"' in target.read_text("utf-8")
    assert page.locator("a[href$='.ipynb']:not([download])").count() == 0


@pytest.mark.parametrize(("width", "height"), [(375, 667), (1440, 800)])
def test_the_board_is_on_the_first_screen(visit, reports, width, height):
    box = visit(reports / "index.html", width, height).locator(".ttt-cells").bounding_box()
    assert box["y"] + box["height"] <= height


def test_by_mouse_then_downloaded_and_read_back(visit, reports, tmp_path):
    page = visit(reports / "index.html")
    record = beat_the_expert(page, lambda number: cell(page, number).click())
    page.reload()
    page.get_by_label("Who begins").select_option("O")
    while "Your move" in status(page):
        cell(page, board(page).index(".")).click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download (2)").click()
    download.value.save_as(tmp_path / "games.csv")
    moves = ttt.read_games(tmp_path, details=True)
    first, second = (tuple(game.move) for _, game in moves.groupby("game"))
    assert first == record.cells and str(ttt.replay(second).boards[-1]) == board(page)
    assert (
        moves[moves.number == 1].player.tolist() == ["human", "expert"] and not moves.helped.any()
    )


def test_by_touch(visit, reports):
    page = visit(reports / "index.html", 375, has_touch=True)
    beat_the_expert(page, lambda number: cell(page, number).tap())


def test_by_keyboard(visit, reports):
    page, at = visit(reports / "index.html"), [4]
    for _ in range(4):
        page.keyboard.press("Tab")

    def press(number):
        keys = ["ArrowDown"] * ((number // 3 - at[-1] // 3) % 3) + ["ArrowLeft"] * (
            (at[-1] - number) % 3
        )
        for key in [*keys, "Enter" if len(at) % 2 else "Space"]:
            page.keyboard.press(key)
        at.append(number)

    record = beat_the_expert(page, press)
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert board(page) == str(record.boards[-2])


def test_take_back_and_play_again(visit, reports):
    page = visit(reports / "index.html")
    cell(page, 0).click()
    cell(page, 4).click(force=True)
    assert board(page) == "X...O...."
    cell(page, 8).click()
    page.get_by_role("button", name="Take back").click()
    assert board(page) == "X...O...."
    page.get_by_role("button", name="New game").click()
    assert board(page) == "........."


def test_hints(visit, reports):
    page = visit(reports / "index.html")
    page.get_by_label("Show").select_option("moves")
    assert cells(page) == ["", "", "", "", "100%", "", "", "", ""]
    page.get_by_label("Show").select_option("values")
    page.get_by_label("Who begins").select_option("O")
    assert cells(page) == ["draw", "loss", "draw", "loss", "X", "loss", "draw", "loss", "draw"]


@pytest.mark.parametrize("name", ttt.PLAYERS)
def test_each_opponent_plays_from_this_runs_table(visit, reports, name):
    page = visit(reports / "index.html")
    player = ttt.player(reports / f"data/players/{name}.csv" if name in ttt.LEARNERS else name)
    page.locator("[name=opponent]").select_option(name)
    expected = ttt.Board.empty()
    while not expected.is_over:
        cell(page, mine := expected.empty_cells[-1]).click()
        expected = expected.play(mine)
        expected = expected if expected.is_over else expected.play(min(player.moves(expected)))
        assert board(page) == str(expected)


def test_names_stay_text(visit, tmp_path):
    names = ["<b>x</b>", "</script>", "=1+1 '\" &amp; *a* $b$ `c`"]
    source = f"""
import ttt
from ttt import show
players = [ttt.player("expert", name=name) for name in {names!r}]
for one in players:
    display(ttt.audit(one))
    show.say(show.literal(one.name))
show.heat_maps(players, {{"Opening": "........."}}, players[0].name)
show.play(*players)"""
    done = ttt_run(
        "study", write_notebook(tmp_path / "names.ipynb", source), "--out", tmp_path / "out"
    )
    assert done.returncode == 0, done.stderr
    page = visit(tmp_path / "out/names.html")
    assert page.locator("[name=opponent] option").all_inner_texts() == names
    assert page.locator(".verdict strong").all_inner_texts() == [f"{n}: beatable." for n in names]
    assert page.locator("main > p").all_inner_texts() == names
    assert page.locator("b").count() == 0
    page.locator("[name=opponent]").select_option(index=2)
    beat_the_expert(page, lambda number: cell(page, number).click())
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    assert ttt.read_games(download.value.path(), details=True).opponent[0] == "'" + names[2]
