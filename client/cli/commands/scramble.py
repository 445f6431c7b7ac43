"""Make a random board that can be solved. A seed gives the same board in every release."""

import argparse
import sys
from contextlib import nullcontext

from taquin.client.cli import flags, output
from taquin.client.cli.drawing import grid_text
from taquin.client.cli.inputs import read_sized_goal
from taquin.client.cli.live import LiveLine
from taquin.client.cli.naming import renamed
from taquin.protocol import limits
from taquin.protocol.board import Board

EXAMPLES = """
taquin scramble 5x5 | taquin solve
taquin scramble 4x4 --distance 50 --seed 20250101
taquin scramble 4x4 --distance 20 --metric multi
taquin scramble 3x3 --count 1000 > boards.txt
"""
_UNHURRIED_SECONDS = 120  # a cold cache may have to compile a prover first


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("shape", nargs="?", type=flags.size, metavar="RxC", help="rows x columns (default: 4x4, or the goal's)")
    add("--size", type=flags.size, metavar="RxC", help="the same")
    add("--seed", type=flags.whole(0, limits.MAX_SEED), metavar="N", help="default: a random one")
    add("--distance", type=flags.whole(0, limits.MAX_DISTANCE), metavar="N", help="the length of its shortest solution")
    add("--count", type=flags.whole(1), default=1, metavar="N", help="so many boards, from consecutive seeds")
    add(
        "--time",
        "--time-limit",
        type=flags.seconds,
        default=_UNHURRIED_SECONDS,
        metavar="S",
        help="seconds to look for a board at --distance (default: %(default)s)",
    )
    flags.add_rules(parser)
    flags.add_format(parser)
    flags.add_connection(parser)


def run(args: argparse.Namespace) -> int:
    solved = read_sized_goal(args.goal, args.shape or args.size)
    params = {"rows": solved.goal.rows, "cols": solved.goal.cols, "seed": args.seed, **flags.rule_params(args, solved)}
    params |= {"distance": args.distance, "time_limit": args.time}
    line = LiveLine("scrambling")
    # A uniform board waits only for the daemon to start, which loading Rich would slow.
    with flags.connect(args) as client, line if args.distance else nullcontext():
        for number in range(args.count):
            scramble = client.request("scramble", params, line.show_progress)
            params["seed"] = (scramble["seed"] + 1) % (limits.MAX_SEED + 1)
            with line.set_aside():
                if args.format == "json":
                    output.print_json(renamed(scramble, solved))
                    continue
                print("\n" * (number > 0) + grid_text(Board.from_rows(scramble["board"]), solved.labels), flush=True)
                if args.seed is None and number == 0 and output.is_terminal(sys.stdout):
                    output.note(f"seed {scramble['seed']}")
    return output.SOLVED
