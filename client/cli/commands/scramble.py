"""Make a random board that can be solved. A seed gives the same board in every release."""

import argparse
import random
import sys
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any

from taquin.client.cli import flags, output
from taquin.client.cli.drawing import grid_text
from taquin.client.cli.inputs import read_one_puzzle, read_sized_goal
from taquin.client.cli.levels import deal_levels
from taquin.client.cli.live import LiveLine
from taquin.client.cli.naming import renamed, with_walls
from taquin.protocol import limits
from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.goal import Goal

EXAMPLES = """
taquin scramble 5x5 | taquin solve
taquin scramble 4x4 --distance 50 --seed 20250101
taquin scramble 4x4 --distance 20 --metric multi
taquin scramble 4x4 --levels 30 --distance 5..55 --format json
taquin scramble 3x3 --count 1000 > boards.txt
"""
_MOST_LEVELS = 10_000
_UNHURRIED_SECONDS = 120  # a cold cache may have to compile a prover first


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("shape", nargs="?", type=flags.size, metavar="RxC", help="rows x columns (default: 4x4, or the goal's)")
    add("--size", type=flags.size, metavar="RxC", help="the same")
    add("--seed", type=flags.whole(0, limits.MAX_SEED), metavar="N", help="default: a random one")
    add("--distance", type=_distance, metavar="N", help="the length of its shortest solution, or a range: 20..30")
    add_many = parser.add_mutually_exclusive_group().add_argument
    add_many("--levels", type=flags.whole(1, _MOST_LEVELS), metavar="N", help="so many different boards, ever harder")
    add_many("--count", type=flags.whole(1), default=1, metavar="N", help="so many boards, from consecutive seeds")
    add(
        "--time",
        "--time-limit",
        type=flags.seconds,
        default=_UNHURRIED_SECONDS,
        metavar="S",
        help="seconds to look for a board at --distance (default: %(default)s)",
    )
    flags.add_rules(parser)
    add("--board", metavar="BOARD", help="any board of the puzzle, to say which tiles there are where --goal has ?")
    flags.add_format(parser)
    flags.add_connection(parser)


def run(args: argparse.Namespace) -> int:
    if args.levels and args.distance is None:
        raise InvalidParamsError("--levels needs a range of distances, as in --distance 5..55")
    args.size = args.shape or args.size
    solved = read_one_puzzle([args.board], args) if args.board else read_sized_goal(args, args.size)
    labels = with_walls(solved, args.wall)
    params = flags.sized_params(solved) | {"time_limit": args.time}
    first_seed, line = random.randint(0, limits.MAX_SEED) if args.seed is None else args.seed, LiveLine("scrambling")

    def scramble(seed: int, distance: object) -> dict[str, Any]:
        return client.request("scramble", params | {"seed": seed, "distance": distance}, line.show_progress)

    # A uniform board waits only for the daemon to start, which loading Rich would slow.
    with flags.connect(args) as client, line if args.distance else nullcontext():
        for number, result in enumerate(_boards(scramble, solved.goal, first_seed, args)):
            with line.set_aside():
                if args.format == "json":
                    output.print_json(renamed(result, solved))
                    continue
                grid = grid_text(Board.of_any_tiles(result["board"]), labels)
                print("\n" * (number > 0) + _heading(result) + grid, flush=True)
                if args.seed is None and number == 0 and output.is_terminal(sys.stdout):
                    output.note(f"seed {first_seed}")
    return output.SOLVED


def _boards(
    scramble: Callable[[int, object], dict[str, Any]], goal: Goal, seed: int, args: argparse.Namespace
) -> Iterable[dict[str, Any]]:
    if not args.levels:
        return (scramble((seed + number) % (limits.MAX_SEED + 1), args.distance) for number in range(args.count))
    least, most = args.distance if isinstance(args.distance, tuple) else (args.distance, args.distance)
    return deal_levels(scramble, goal, args.levels, range(least, most + 1), seed)


def _heading(result: dict[str, Any]) -> str:
    """A comment, which the reader passes over."""
    if "level" in result:
        return f"# level {result['level']}, par {result['par']}\n"
    return f"# distance {result['distance']}\n" if "distance" in result else ""


def _distance(text: str) -> int | tuple[int, int]:
    whole, (first, dots, second) = flags.whole(0, limits.MAX_DISTANCE), text.partition("..")
    if not dots:
        return whole(text)
    if (least := whole(first)) > (most := whole(second)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a range such as 20..30, with the lesser number first")
    return least, most
