"""Trains a window network by self-play on shuffled square boards."""

import argparse
import math
import statistics
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import track

from taquin.protocol.locations import cache_dir
from taquin.solvers.beams.files import WeightsError
from taquin.solvers.beams.windows.network import read_network, write_network
from taquin.solvers.beams.windows.task import LONGEST_SIDE, SHORTEST_SIDE
from taquin.solvers.compiled import kernels
from taquin.solvers.training.arguments import output_file, positive, whole

_NARROWEST, _WIDEST = 8, 4096
_REPORTS = 8


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    if args.sides[0] > args.sides[1]:
        parser.error("--sides takes the smaller first")
    if args.rate >= 1:
        parser.error("--rate must be less than 1")
    try:
        start = args.start_from and read_network(args.start_from)
    except (WeightsError, OSError) as error:
        parser.error(str(error))

    console = Console(stderr=True, highlight=False, markup=False)
    with console.status("compiling"):
        training = kernels.load("taquin.solvers.training.windows.trainer", Path(cache_dir()))
    settings = training.Settings(tuple(args.sides), args.rounds, args.width, args.rate, args.seed)
    trainer, ratios = training.Trainer(settings, start), []
    for done, played in enumerate(track(trainer.run(), "playing", args.rounds, console=console), 1):
        ratios += played
        if done * _REPORTS // args.rounds > (done - 1) * _REPORTS // args.rounds:
            write_network(trainer.network, args.output)
            console.print(f"round {done}: {_summary(ratios)}", soft_wrap=True)
            ratios = []
    print(args.output)
    return 0


def _parser() -> argparse.ArgumentParser:
    example = "example: taquin train windows network.npz --sides 9 12 --rounds 200"
    parser = argparse.ArgumentParser(prog="taquin train windows", description=__doc__, epilog=example)
    add, side = parser.add_argument, whole(SHORTEST_SIDE, LONGEST_SIDE)
    add("output", type=output_file, help=f"the file to write, {_REPORTS} times a run")
    add("--sides", type=side, nargs=2, default=[8, 12], metavar="N", help="the least and the most (default: 8 12)")
    add("--rounds", type=whole(), default=200, help="each takes a few seconds (default: %(default)s)")
    add("--width", type=whole(_NARROWEST, _WIDEST), default=64, help="of the self-play beams (default: %(default)s)")
    add("--rate", type=positive, default=2e-3, help="the learning rate at the start (default: %(default)s)")
    add("--seed", type=whole(0), default=0, help="on one CPU, the same seed gives the same weights (default: 0)")
    add("--start-from", type=Path, metavar="FILE", help="train this network further")
    return parser


def _summary(ratios: list[float]) -> str:
    solved = [ratio for ratio in ratios if ratio < math.inf]
    length = f", in {statistics.fmean(solved):.3f} times their Manhattan distance" if solved else ""
    return f"solved {len(solved)} of {len(ratios)} boards{length}"
