"""Bugs are planted in a minimax, and every clue is held to a naive count of what the bot does."""

import json
import random
import re
from collections import Counter
from functools import cache, partial

import naive
import planted
import pytest
from conftest import ttt_run

import ttt

TASKS = {"block": 2, "make a fork": 3, "stop a fork": 4, "set up a fork": 5, "see a loss 6": 6}


def as_player(bot):
    return ttt.Player.from_function(lambda board: bot(str(board)), deterministic=True)


@cache
def worth(board):
    return {cell: -naive.score(naive.after(board, cell)) for cell in naive.empties(board)}


@cache
def costly(board):
    """{cell: moves until the win that it gives up, or the loss that it brings if that is sooner}."""
    best, found = max(worth(board).values()), {}
    for cell, got in worth(board).items():
        if got <= 0 < best or got < 0 <= best:
            found[cell] = board.count(".") + 1 - max(best, -got)
    return found


@cache
def urgent_lines(board):
    return naive.lines_with(board, [2], [0]) or naive.lines_with(board, [0], [2])


def on(lines, board):
    return not lines.isdisjoint(urgent_lines(board))


@cache
def passing(board):
    wins = naive.through(board, [2], [0])
    return set(naive.empties(board)) - set(wins) if wins else set()


def lets_go(board):
    return costly(board) if max(worth(board).values()) > 0 else ()


def cause_named(clue, bot, met):
    """Check all that a clue says. The result is the cause that it points at, if any."""

    def tally(wrong_moves):
        tested = [board for board in met if wrong_moves(board)]
        return sum(bool(set(wrong_moves(b)) & set(bot(b))) for b in tested), len(tested)

    def ahead(moves):
        return lambda board: [cell for cell, far in costly(board).items() if far == moves]

    clue = re.sub(r"(?<=\d),(?=\d)", "", clue)
    counts = [tuple(map(int, pair)) for pair in re.findall(r"(\d+) of (\d+)", clue)]
    if found := re.search(r"as if to lose.* all (\d+) positions", clue):
        urgent = [board for board in met if {1, 2} & set(costly(board).values())]
        assert len(urgent) == int(found[1])
        assert all(bot(board).keys() <= costly(board).keys() for board in urgent)
        return "sign"
    if "overlooks" in clue:
        lines = {tuple(map(int, text.split("-"))) for text in re.findall(r"\d-\d-\d", clue)}
        kinds = {"row": planted.ROWS, "column": planted.COLUMNS, "diagonal": planted.DIAGONALS}
        assert all(lines <= set(kinds[kind]) for kind in kinds if f"the {kind}" in clue)
        assert counts == [tally(lambda b: costly(b) if on(lines, b) else ())]
        others = tally(lambda b: costly(b) if urgent_lines(b) and not on(lines, b) else ())
        assert others == (0, int(re.search(r"none of (\d+)", clue)[1]))
        return lines
    if "can fail" in clue:
        tasks = re.findall(f"to ({'|'.join(TASKS)})", clue)
        assert counts == [tally(ahead(TASKS[task])) for task in tasks] != []
        if found := re.search(r"at most (\d) move", clue):
            assert TASKS[tasks[0]] == int(found[1]) + 1
            assert not any(tally(ahead(moves))[0] for moves in range(1, TASKS[tasks[0]]))
            return int(found[1])
        if "as bad as a loss" in clue:
            assert tally(lets_go)[0] == 0
            return "draw"
        return None

    wrong = passing if "immediate win" in clue else lets_go
    shown = re.search(r'"(.*)"', clue)[1].replace("/", "")
    assert counts == [tally(wrong)] and shown in met and set(wrong(shown)) & set(bot(shown))
    slow = counts[0][0] - tally(lambda board: set(wrong(board)) & set(costly(board)))[0]
    if "always wins later" in clue:
        assert tally(costly)[0] == 0
        return "slow"
    assert re.findall(r"in (\d+) of those", clue) == [str(slow)] * (slow > 0)
    return None


def fits(cause, bugs):
    if isinstance(cause, set):
        return cause <= set(bugs.get("missing", ()))
    if isinstance(cause, int):
        return bugs.get("horizon", 9) <= cause
    return bool(
        {"sign": {"o_picks", "o_win"}, "draw": {"draw"}, "slow": {"hurry"}}[cause] & {*bugs}
    )


def trial(bug, ties, **second_bug):
    """What the clues make of a planted bug."""
    bugs = planted.BUGS[bug] | second_bug
    bot, causes = planted.minimax(ties, **bugs), []
    report = ttt.audit(as_player(bot))
    for seat, clues in report.clues.items():
        met = naive.met(bot, seat)
        flawed = any(bot(board).keys() & {*costly(board), *passing(board)} for board in met)
        assert bool(clues) == flawed and len(clues) <= 3
        causes += filter(None, (cause_named(clue, bot, met) for clue in clues))
    if not all(fits(cause, bugs) for cause in causes):
        return "points away"
    if any(fits(cause, planted.BUGS[bug]) for cause in causes):
        return "named"
    return "only counted" if any(report.clues.values()) else "never shows"


@pytest.mark.parametrize("bug", planted.BUGS)
def test_a_planted_bug_is_named(bug):
    assert trial(bug, "lowest") == "named"


@pytest.mark.slow
def test_the_same_bugs_with_other_rules_for_ties():
    others = [ties for ties in planted.TIES if ties != "lowest"]
    results = Counter(trial(bug, ties) for bug in planted.BUGS for ties in others)
    assert results == {"named": 55, "only counted": 1, "never shows": 1}


@pytest.mark.slow
def test_a_second_bug_hides_some():
    """This minimax also scores a slow win as it does a quick one."""
    ties = "centre, then corners"
    results = Counter(trial(bug, ties, hurry=False) for bug in planted.BUGS)
    assert results == {"named": 14, "only counted": 5}


@pytest.mark.parametrize("level", ["random", "novice", "beginner", "intermediate", "expert"])
def test_the_clues_on_a_level_are_true_and_its_table_has_the_same(level):
    clues, bot = ttt.audit(level).clues, partial(naive.moves, level)
    assert clues == ttt.audit(ttt.player(level).frozen()).clues
    for seat in "XO":
        assert clues[seat]
        for clue in clues[seat]:
            cause_named(clue, bot, naive.met(bot, seat))


@pytest.mark.parametrize("ties", planted.TIES)
def test_a_right_bot_gets_none(ties):
    report = ttt.audit(as_player(planted.minimax(ties)))
    assert report.clues == {"X": [], "O": []} and "Clue" not in str(report)


@pytest.mark.parametrize("rules", ["3,3,3,misere", "3,4,3", "3,4,3,gravity"])
def test_other_games_have_clues_in_their_own_terms(rules):
    game = ttt.Game.parse(rules)
    assert not any(ttt.audit("perfect", game=game).clues.values())
    said = " ".join(ttt.audit("random", "O", game=game).clues["O"])
    assert ("a loss 1 move away" if game.misere else "a loss 2 moves away") in said
    assert "fork" not in said


def test_a_bot_for_the_usual_game_plays_misere_to_lose():
    [clue, *_] = ttt.audit("expert", game=ttt.Game(misere=True)).clues["O"]
    assert "as if to lose" in clue


def test_clues_ask_nothing_more_and_are_of_the_bot_as_it_was():
    asked, bugs = [], {"horizon": 2}

    def bot(board):
        asked.append(board)
        return planted.minimax("lowest", **bugs)(board)

    report = ttt.audit(as_player(bot))
    asked.clear()
    bugs.clear()
    assert "at most 2 moves ahead" in report.clues["O"][0] and not asked
    assert report.in_seat("O").clues == {"O": report.clues["O"]}
    assert report.clues["O"][0] in str(report) and "at most 2 moves" in report._repr_html_()


def test_the_clues_of_a_sampled_bot_say_so():
    rng = random.Random(0)
    clues = ttt.audit(lambda board: rng.choice(board.legal_cells), "O").clues["O"]
    assert clues and all(clue.startswith("In the answers seen, it ") for clue in clues)


def test_the_command_gives_them_as_text_and_as_json():
    clues = ttt.audit("novice").clues
    assert f"Clue, as O: {clues['O'][0]}" in ttt_run("audit", "novice").stdout
    seats = json.loads(ttt_run("audit", "novice", "--json").stdout)["seats"]
    assert {seat: seats[seat]["clues"] for seat in seats} == clues
