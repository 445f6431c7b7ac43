"""Play in the terminal, with live hints, and a review at the end.

A click pushes a line of tiles. Keys: arrows or w a s d slide a tile, space plays the hint, p plays the rest,
u takes a move back, h hides or shows hints, n starts a new board, q quits. Of several blanks, Tab or a click selects
the one that the keys move."""

import argparse
import sys

from taquin.client.cli import flags, output
from taquin.client.cli.coaching import print_review
from taquin.client.cli.game import Game
from taquin.client.cli.inputs import read_one_puzzle, read_sized_goal
from taquin.client.cli.live import LiveLine
from taquin.client.cli.naming import renamed_review
from taquin.client.cli.screen import play
from taquin.protocol import limits
from taquin.protocol.errors import InvalidParamsError, NotFoundError, TooLargeError
from taquin.protocol.text import read_size

EXAMPLES = """
taquin play
taquin play 3x3 --distance 12
taquin play 4x4 --metric multi
taquin play board.txt --goal snail
taquin play 4x4 --locked 6 --alike 1,2,3
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="RxC|BOARD", help="a size to scramble (default: 4x4), a board or a file")
    add("--seed", type=flags.whole(0, limits.MAX_SEED), metavar="N", help="of the first scramble")
    add("--distance", type=flags.whole(1, limits.MAX_DISTANCE), metavar="N", help="of each scramble from the goal")
    add("--notation", choices=("tile", "blank"), default="tile", help="what the arrows move (default: tile)")
    flags.add_board(parser)
    flags.add_connection(parser)


def run(args: argparse.Namespace) -> int:
    if not (output.is_terminal(sys.stdin) and output.is_terminal(sys.stdout)):
        raise InvalidParamsError("play needs a terminal for its input and output: in a pipe, use `taquin hint`")
    size = read_size(args.source or "")
    with flags.connect(args) as client:
        if args.source and not (size and min(size) >= 1 and max(size) <= limits.MAX_SIDE):
            puzzle = read_one_puzzle([args.source], args)
            puzzle.require_solvable()
            game = Game(client, puzzle, args.distance)
        else:
            game = Game(client, read_sized_goal(args, size or args.size), args.distance)
            game.scramble(args.seed)
        play(game, arrows_move=args.notation)
        _print_ending(game, args.notation)
    return output.SOLVED


def _print_ending(game: Game, notation: str) -> None:
    try:
        with LiveLine("reviewing"):
            review = game.review(notation) if game.moves else None
    except (TooLargeError, NotFoundError) as error:
        output.note(f"There is no review: {error.message}")
        review = None
    if review:
        print_review(renamed_review(review, game.puzzle))
    else:
        print(f"{'Solved in' if game.is_solved else 'Left after'} {game.counted(len(game.moves))}.")
