"""Replay moves on a board, and name the first illegal one.

Exit status: 0 if they solve it, 1 if they do not, 2 bad input, 3 failure."""

import argparse
import re

from taquin.client.cli import flags, output
from taquin.client.cli.inputs import read_lines, read_one_puzzle
from taquin.client.cli.naming import read_moves
from taquin.protocol.errors import InvalidParamsError, TooLargeError
from taquin.protocol.limits import MAX_MESSAGE_BYTES

EXAMPLES = """
taquin verify "1 2 3/4 0 6/7 5 8" DR
taquin verify board.txt R2U3 --notation tile
taquin verify board.txt 5 8
taquin verify "1 2 3/4 5 6/0 7 8" 8 --metric multi
taquin solve board.txt | taquin verify board.txt -
"""
_SOLVE_SUMMARY = re.compile(r"[0-9]+ (?:move|slide)s?, (?:optimal|lower bound)|solver \S+, time")
_NOT_SOLVED = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "board", nargs="?", default="-", metavar="BOARD", help="a board, a file, or - for standard input"
    )
    parser.add_argument("words", nargs="*", metavar="MOVES", help="letters such as R2U3, tiles, a file, or -")
    parser.add_argument("--moves", metavar="MOVES", help="the same")
    flags.add_notation(parser)
    flags.add_format(parser)
    flags.add_board(parser)
    flags.add_connection(parser)


def run(args: argparse.Namespace) -> int:
    source = " ".join(args.words) if args.words else args.moves
    if source is None or source == args.board == "-":
        raise InvalidParamsError('give a board and moves, as in: taquin verify "1 2 3/4 0 6/7 5 8" DR')
    puzzle = read_one_puzzle([args.board], args)
    text = _read_text(source)
    notation = args.notation or ("numbers" if re.fullmatch(r"[\s\[]*[0-9][0-9\s,\]]*", text) else "blank")
    params = {"board": puzzle.board, "moves": read_moves(text, notation, puzzle), **flags.rule_params(args, puzzle)}
    with flags.connect(args) as client:
        verdict = client.request("verify", params | {"notation": notation})
    if args.format == "json":
        output.print_json(verdict)
    else:
        print(verdict["message"] + (f": pass --notation {other}" if (other := verdict.get("solved_in")) else ""))
    return output.SOLVED if verdict["solved"] else _NOT_SOLVED


def _read_text(source: str) -> str:
    lines, room = [], MAX_MESSAGE_BYTES
    for line in read_lines(source, longest=room):
        if (room := room - len(line)) < 0:
            raise TooLargeError(f"the moves have more than the limit of {MAX_MESSAGE_BYTES:,} characters")
        if not _SOLVE_SUMMARY.match(line):
            lines.append(line)
    return "".join(lines)
