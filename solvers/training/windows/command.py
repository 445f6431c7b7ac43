"""Trains a window network by self-play on shuffled square boards."""

import argparse
import math
import statistics
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import track

from taquin.protocol.locations import cache_dir
from taquin.solvers.beams.learned.network import WeightsError
from taquin.solvers.beams.windows.network import read_network, write_network
from taquin.solvers.beams.windows.task import LONGEST_SIDE
from taquin.solvers.compiled import kernels

_SMALLEST_SIDE = 4
_NARROWEST, _WIDEST = 8, 4096
_REPORTS = 8


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    if not _SMALLEST_SIDE <= args.sides[0] <= args.sides[1] <= LONGEST_SIDE:
        parser.error(f"--sides must be from {_SMALLEST_SIDE} to {LONGEST_SIDE}, the smaller first")
    if not _NARROWEST <= args.width <= _WIDEST:
        parser.error(f"--width must be from {_NARROWEST} to {_WIDEST}")
    if args.rounds < 1 or args.seed < 0 or not 0 < args.rate < 1:
        parser.error("--rounds must be at least 1, --seed at least 0, and --rate between 0 and 1")
    if args.output.is_dir() or not args.output.parent.is_dir():
        parser.error(f"cannot write {args.output}")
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
    example = "example: taquin train windows 10.npz --sides 9 12 --rounds 200"
    parser = argparse.ArgumentParser(prog="taquin train windows", description=__doc__, epilog=example)
    add = parser.add_argument
    add("output", type=Path, help=f"the file to write, {_REPORTS} times a run")
    add("--sides", type=int, nargs=2, default=[8, 12], metavar="N", help="the least and the most (default: 8 12)")
    add("--rounds", type=int, default=200, help="each takes about a second (default: %(default)s)")
    add("--width", type=int, default=64, help="of the self-play beams (default: %(default)s)")
    add("--rate", type=float, default=2e-3, help="the learning rate at the start (default: %(default)s)")
    add("--seed", type=int, default=0, help="on one CPU, the same seed gives the same weights (default: 0)")
    add("--start-from", type=Path, metavar="FILE", help="train this network further")
    return parser


def _summary(ratios: list[float]) -> str:
    solved = [ratio for ratio in ratios if ratio < math.inf]
    length = f", in {statistics.fmean(solved):.3f} times their Manhattan distance" if solved else ""
    return f"solved {len(solved)} of {len(ratios)} boards{length}"
