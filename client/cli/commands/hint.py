"""Give the next move. The daemon remembers the line that it has hinted, so following hints always ends."""

import argparse
from typing import Any

from taquin.client.cli import flags, output
from taquin.client.cli.inputs import Puzzle, read_puzzles, with_subjects
from taquin.client.cli.naming import moves_text, renamed
from taquin.protocol.errors import DaemonError, TaquinError
from taquin.protocol.moves import Replay
from taquin.protocol.rules import notation_for

EXAMPLES = """
taquin hint "1 2 3/4 0 6/7 5 8"
taquin hint board.txt --notation numbers --format json
taquin hint board.txt --metric multi
"""
_SLIDES = {"U": "down", "D": "up", "L": "right", "R": "left"}  # by the blank's move


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_source(parser)
    parser.add_argument("--time", "--time-limit", type=flags.seconds, metavar="S", help="seconds (default: 0.05)")
    parser.add_argument("--known", metavar="MOVES", help="a solution to improve on, in --notation")
    flags.add_notation(parser)
    flags.add_format(parser)
    flags.add_board(parser)
    flags.add_connection(parser)


def run(args: argparse.Namespace) -> int:
    status = output.SOLVED
    with flags.connect(args) as client:
        for subject, puzzle in with_subjects(read_puzzles(args.source, args)):
            try:
                if isinstance(puzzle, TaquinError):
                    raise puzzle
                puzzle.require_solvable()
                hint = client.request("hint", flags.puzzle_params(args, puzzle))
            except DaemonError:
                raise
            except TaquinError as error:
                status = max(status, output.fail(error, args, subject))
            else:
                if args.format == "json":
                    output.print_json(renamed(hint, puzzle, args.notation))
                else:
                    print(f"{subject}: " if subject else "", _in_words(hint, puzzle, args), sep="")
    return status


def _in_words(hint: dict[str, Any], puzzle: Puzzle, args: argparse.Namespace) -> str:
    if hint["move"] is None:
        return "the board is solved"
    metric, notation = puzzle.metric, notation_for(puzzle.goal, args.notation)
    played = [hint["move"]] if notation == "numbers" else hint["move"]
    way = _SLIDES[Replay(puzzle.board, metric).read(played, notation)[-1]]
    move = "" if args.notation == "numbers" else f"{moves_text(hint['move'])}: "
    quality = "optimal" if hint["optimal"] else f"lower bound {hint['lower_bound']}"
    remaining = output.counted(hint["remaining"], metric.unit)
    return f"{move}slide {puzzle.labels[hint['tile']]} {way} ({remaining} remaining, {quality})"
