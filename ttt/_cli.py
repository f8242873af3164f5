"""The command line: what each command takes, prints and returns."""

import argparse
import io
import os
import sys
from collections.abc import Sequence

from ttt import __version__
from ttt.core.board import sketch
from ttt.core.game import Game
from ttt.judge.referee import Human, play, replay
from ttt.judge.verdicts import audit
from ttt.players.base import Player
from ttt.roster import player

UNBEATABLE, BEATABLE, MISUSED, NO_LOSS_FOUND, BROKEN, INTERRUPTED = 0, 1, 2, 3, 4, 130

_WHO = "a player's name, a CSV table, an npz network, or file.py:function"


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit code."""
    options = _parser().parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        code = options.command(options)
        sys.stdout.flush()
        return int(code)
    except ValueError as error:
        print(f"ttt: {error}", file=sys.stderr)
        return BROKEN if options.command is _audit else MISUSED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return INTERRUPTED
    except KeyboardInterrupt:
        print("\nttt: interrupted.", file=sys.stderr)
        return INTERRUPTED


def _study(options: argparse.Namespace) -> int:
    from ttt.study.runner import study_command

    return study_command(options)


def _handout(options: argparse.Namespace) -> int:
    from ttt.study.handout import write_handout

    written, kept = write_handout(options.folder, options.notebooks)
    print(f"Notebooks written to {options.folder}: {len(written)}.")
    if kept:
        print(f"Already there, and left as they are: {', '.join(kept)}.")
    return 0


def _play(options: argparse.Namespace) -> int:
    opponent, you = player(options.player, game=options.game), options.side
    print(f"You are {you}, against {opponent.name}. X begins. Ctrl-D leaves.")
    seats: list[Human | Player] = [Human(), opponent]
    x, o = seats if you == "X" else seats[::-1]
    try:
        record = play(x, o, options.seed)
    except EOFError:
        print()
        return 0
    ending = {None: "A draw.", you: "You win."}.get(record.winner, f"{opponent.name} wins.")
    print(f"\n{sketch(record.boards[-1])}\n\n{ending}")
    return 0


def _audit(options: argparse.Namespace) -> int:
    reading = ("game", "side", "samples", "deterministic", "first_cell", "marks", "to_move")
    subject = player(options.player, **{name: getattr(options, name) for name in reading})
    report = audit(subject, options.side)
    print(report)
    for side, cells in report.losing_games.items():
        if cells:
            record = replay(cells, game=subject.game)
            if (fatal := record.fatal_move) is not None:
                board = sketch(record.boards[fatal])
                print(f"\nAs {side} it played {cells[fatal]} here:\n\n{board}")
    if not report.unbeatable:
        return BEATABLE
    if not report.proved:
        print("For a proof, return {cell: weight}, or pass --deterministic if it uses no chance.")
    return UNBEATABLE if report.proved else NO_LOSS_FOUND


def _game(text: str) -> Game:
    try:
        rows, cols, k = map(int, text.split(","))
        return Game(rows, cols, k)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"give ROWS,COLS,K, such as 3,4,3 ({error})") from None


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ttt", description="How a program becomes unbeatable.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True)

    study = commands.add_parser("study", help="run the notebooks and write HTML reports")
    study.set_defaults(command=_study)
    add = study.add_argument
    add("notebooks", nargs="*", metavar="NOTEBOOK", help="a number, name or path (default: all)")
    add("--out", metavar="DIR", help="where the reports go (default: reports/)")
    add("--seed", type=int, default=0, metavar="N")
    add("--quick", action="store_true", help="small budgets, for a check")
    add("--thorough", action="store_true", help="full budgets; resumes after an interrupt")
    add("--jobs", type=int, metavar="N", help="workers in all (default: one a core, up to 8)")
    add("--scheduler", default="", metavar="ADDRESS", help="run the sweeps on a Dask cluster")
    add(
        "-p",
        dest="parameters",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help="set a parameter in every selected notebook that has it",
    )

    handout = commands.add_parser("handout", help="write the notebooks without their solutions")
    handout.set_defaults(command=_handout)
    handout.add_argument("folder", metavar="DIR")
    handout.add_argument("notebooks", nargs="*", metavar="NOTEBOOK", help="default: all")

    game = commands.add_parser("play", help="play a game in the terminal")
    game.set_defaults(command=_play)
    add = game.add_argument
    add("player", nargs="?", default="expert", metavar="PLAYER", help=_WHO)
    add("--side", type=str.upper, choices=("X", "O"), default="X", help="your mark; X begins")
    add("--seed", type=int, metavar="N", help="make the opponent's choices repeatable")

    check = commands.add_parser(
        "audit",
        help="prove a player unbeatable, or show how to beat it",
        epilog=f"Exit codes: {UNBEATABLE} proved unbeatable, {BEATABLE} beatable, {MISUSED} bad "
        f"command line, {NO_LOSS_FOUND} no loss found by sampling, {BROKEN} broken player.",
    )
    check.set_defaults(command=_audit)
    add = check.add_argument
    add("player", metavar="PLAYER", help=_WHO)
    add("--side", type=str.upper, choices=("X", "O"), help="audit one seat only")
    add("--samples", type=int, metavar="N", help="times to ask a function about each position")
    add("--deterministic", action="store_true", help="the function uses no chance: ask it once")
    add("--first-cell", type=int, choices=(0, 1), help="a table's number for the top left cell")
    add("--marks", type=lambda text: text.split(","), metavar="X,O,EMPTY", help="a table's marks")
    add("--to-move", type=str.upper, choices=("X", "O"), help="where a table leaves it open")

    for command in (game, check):
        command.add_argument("--game", type=_game, metavar="ROWS,COLS,K", help="default: 3,3,3")
    return parser
