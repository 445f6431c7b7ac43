"""Replay moves on a board, and name the first illegal one.

Exit status: 0 if they solve it, 1 if they do not, 2 bad input, 3 failure."""

import argparse

from taquin.client.cli import flags, output
from taquin.client.cli.inputs import read_game
from taquin.client.cli.naming import read_moves, renamed, typed_notation
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.text.rules import in_own_names

EXAMPLES = """
taquin verify "1 2 3/4 0 6/7 5 8" DR
taquin verify board.txt R2U3 --notation tile
taquin verify board.txt 5 8
taquin verify game.txt
taquin verify "1 2 3/4 5 6/0 7 8" 8 --metric multi
taquin solve board.txt | taquin verify board.txt -
"""
_NOT_SOLVED = 1


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "board",
        nargs="?",
        default="-",
        metavar="BOARD",
        help="a board, perhaps with its moves; a file; or - (the default)",
    )
    parser.add_argument("words", nargs="*", metavar="MOVES", help="letters such as R2U3, tiles, a file, or -")
    parser.add_argument("--moves", metavar="MOVES", help="the same")
    flags.add_notation(parser)
    flags.add_format(parser)
    flags.add_board(parser)
    flags.add_connection(parser)


def run(args: argparse.Namespace) -> int:
    puzzle, text = read_game([args.board], " ".join(args.words) if args.words else args.moves, args)
    if puzzle is None or text is None:
        raise InvalidParamsError('give a board and moves, as in: taquin verify "1 2 3/4 0 6/7 5 8" DR')
    notation = typed_notation(text, args.notation, puzzle)
    params = {"board": puzzle.board, "moves": read_moves(text, notation, puzzle), **puzzle.rules}
    with flags.connect(args) as client:
        verdict = client.request("verify", params | {"notation": notation})
    verdict["message"] = in_own_names(verdict["message"], puzzle.labels)
    if args.format == "json":
        output.print_json(renamed(verdict, puzzle))
    else:
        print(verdict["message"] + (f": pass --notation {other}" if (other := verdict.get("solved_in")) else ""))
    return output.SOLVED if verdict["solved"] else _NOT_SOLVED
