"""The edges of a verdict: seats that differ, chances too small to count, and which loss is shown."""

import math
import random

import naive
import pytest

import ttt

WIDE = ttt.Game(3, 4, 3)


def best(board):
    return min(naive.moves("perfect", str(board)))


def worst(board):
    return max(board.legal_cells, key=lambda cell: naive.score(naive.after(str(board), cell)))


def without_any_win(board):
    """A safe move that lets a forced win go, if there is one."""
    missed = [cell for cell in board.legal_cells if naive.grade(str(board), cell) == "missed win"]
    return missed[0] if missed else best(board)


@pytest.mark.parametrize("sampled", "XO")
def test_one_sampled_seat_rules_out_a_proof_of_both(sampled):
    exact = "O" if sampled == "X" else "X"

    def choose(board):
        return best(board) if board.to_move == sampled else {best(board): 1}

    report = ttt.audit(choose)
    assert report.in_seat(exact).proved and not report.in_seat(sampled).proved
    assert report.unbeatable and not report.proved and "proved" not in report.verdict


@pytest.mark.parametrize("careless", "XO")
@pytest.mark.parametrize("required", ["unbeatable", "optimal", "sound"])
def test_what_is_required_must_hold_in_both_seats(required, careless):
    careful = "O" if careless == "X" else "X"

    def choose(board):
        return {worst(board) if board.to_move == careless else best(board): 1}

    report = ttt.audit(choose, require=required)
    assert report.in_seat(careful).verdict == f"proved {required}"
    assert report.verdict == ("beatable" if required == "unbeatable" else f"not {required}")


@pytest.mark.parametrize("seat", "XO")
def test_a_missed_win_is_optimal_but_not_sound(seat):
    report = ttt.audit(lambda board: {without_any_win(board): 1}, seat)
    assert report.unbeatable and report.optimal[seat] and not report.sound[seat]


def test_a_loss_too_unlikely_for_a_float_is_still_a_loss():
    # X is safe unless it slips on the first board, and then again.
    def choose(board):
        if board.legal_cells == tuple(range(9)):
            return {4: 1, 1: 1e-200}
        if str(board) == ".X..O....":
            return {best(board): 1, 7: 1e-200}
        return {best(board): 1}

    report = ttt.audit(choose, "X")
    assert report.worst_loss["X"] == 0
    assert report.verdict == "beatable" and report.losing_games["X"][:3] == (1, 4, 7)


def test_of_the_shortest_losses_the_likeliest_is_shown():
    def chance_of(cells):
        boards = ttt.replay(cells).boards
        ours = zip(boards[1::2], cells[1::2], strict=False)
        return math.prod(naive.moves("beginner", str(board))[cell] for board, cell in ours)

    shown = ttt.audit("beginner", "O").losing_games["O"]
    lost = [game.cells for game in ttt.every_game("beginner", "O") if game.winner == "X"]
    chances = {chance_of(cells) for cells in lost if len(cells) == len(shown)}
    assert len(shown) == min(map(len, lost))
    assert chance_of(shown) == max(chances) > min(chances)


def test_only_a_proof_can_say_that_a_player_loses_no_more_than_it_must():
    solution = ttt.solve(WIDE)

    def choose(board):
        return solution.best_moves(board)[0]

    declared = ttt.player(choose, game=WIDE, deterministic=True)
    assert ttt.audit(declared, "O").verdict == "beatable, but only where every player is"
    assert ttt.audit(ttt.player(choose, game=WIDE, samples=2), "O").verdict == "beatable"


def test_no_condition_is_offered_for_a_program_that_was_seen_to_use_chance():
    def draws(board):
        random.random()
        return best(board)

    assert "provided that" in ttt.audit(ttt.player(best, deterministic=True), "X").condition
    assert ttt.audit(ttt.player(draws, deterministic=True), "X").condition == ""
