"""Reading and playing the board in a browser's tab."""

import ttt

HEAD = '<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">'

# The page's next random number is whatever a test has put in `nextRandom`.
FIXED_RANDOM = "window.nextRandom = 0; Math.random = () => window.nextRandom; 0"


def visit(tab, address):
    tab.goto(address)
    tab.js(FIXED_RANDOM)


def texts(tab, selector):
    return tab.js(f"[...document.querySelectorAll({selector!r})].map(one => one.textContent)")


def cell(number):
    return f"[data-cell='{number}']"


def cells(tab):
    return texts(tab, ".ttt-cells button")[:9]


def board(tab):
    return "".join(text if text in ("X", "O") else "." for text in cells(tab))


def status(tab):
    return texts(tab, "[role=status]")[0]


def menus(tab):
    return tab.js("[...document.querySelectorAll('select')].map(menu => menu.value)")


def count(tab):
    [label] = set(texts(tab, "[name=download]"))
    return int(label.removeprefix("Download (")[:-1])


def clear(tab):
    before = count(tab)
    tab.click("[name=clear]")
    assert count(tab) == before and "Sure?" in texts(tab, "[name=clear]")
    tab.click("[name=clear]")


def finish(tab):
    while "Your move" in status(tab):
        tab.click(cell(board(tab).index(".")))


def games(tab):
    """The cells, the first player and `helped` of each game in the download."""
    moves = ttt.read_games(tab.download("[name=download]"), details=True)
    return [(tuple(g.move), g.player.iloc[0], g.helped.any()) for _, g in moves.groupby("game")]


def beat_the_expert(tab, press):
    """Play the audit's game, fixing each random number so that the expert's random choices follow it."""
    record = ttt.replay(ttt.audit("expert").losing_games["O"])
    for move in range(0, len(record.cells), 2):
        if not record.boards[move + 1].is_over:
            chances, reply = (
                ttt.player("expert").moves(record.boards[move + 1]),
                record.cells[move + 1],
            )
            tab.js(
                f"nextRandom = {sum(p for c, p in chances.items() if c < reply) + chances[reply] / 2}"
            )
        press(record.cells[move])
    assert board(tab) == str(record.boards[-1])
    assert status(tab).startswith(f"You win. Move {record.fatal_move + 1}, its O")
    assert texts(tab, ".ttt-deciding" + cell(record.cells[record.fatal_move])) == ["O"]
    return record
