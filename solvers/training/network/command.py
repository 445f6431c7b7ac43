"""Train a network for the learned beam, from generated boards alone."""

import argparse
import math
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import Progress, TimeElapsedColumn

from taquin.protocol.metric import Metric
from taquin.protocol.pausing import complete
from taquin.solvers.beams.files import WeightsError
from taquin.solvers.beams.learned.network import MOST_CELLS, UNIT_BLOCK, read_network
from taquin.solvers.beams.learned.task import WEIGHTS_VARIABLE, weights_name
from taquin.solvers.model.problem import SYMMETRIES, Shape
from taquin.solvers.training.arguments import positive, whole
from taquin.solvers.training.network.adam import Moments, at_rest
from taquin.solvers.training.network.devices import Device, NoDeviceError, cpu
from taquin.solvers.training.network.parameters import ParameterLayout
from taquin.solvers.training.network.trainer import (
    Settings,
    Trainer,
    TrainingState,
    checkpoint_path,
    read_checkpoint,
)

_BAD_INPUT, _INTERRUPTED = 2, 130
_DEFAULT_MINUTES = 10
_DEFAULT_GAMES = {"cpu": 256, "cuda": 8192}
_DEFAULT_BATCH = {"cpu": 512, "cuda": 4096}
_WIDEST = 4096


def main(argv: Sequence[str] | None = None) -> int:
    parser = _parser()
    args = parser.parse_args(argv)
    if args.units % UNIT_BLOCK:
        parser.error(f"--units must be a multiple of {UNIT_BLOCK}")
    shape = args.shape._replace(metric=Metric(args.metric))
    layout, console = ParameterLayout(shape, args.units), Console(stderr=True, highlight=False, markup=False)
    path = args.output / weights_name(shape)
    try:
        start = _start(args, layout, path)
        args.output.mkdir(parents=True, exist_ok=True)
        _show(Trainer(_device(args.device), layout, _settings(args), path, start), console)
    except (WeightsError, NoDeviceError, OSError, MemoryError) as error:
        print(f"taquin train: {error}", file=sys.stderr)
        return _BAD_INPUT
    except KeyboardInterrupt:
        console.print("Stopped. The same command with --resume goes on from the last checkpoint.")
        return _INTERRUPTED
    print(path)
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="taquin train", description=__doc__)
    add = parser.add_argument
    add("shape", type=_shape, help="RxC, or RxC@CELL if the goal's blank is not in a corner; cells count from 0")
    add("--metric", choices=list(map(str, Metric)), default="single", help="multi: a network for the fewest slides")
    folder = os.environ.get(WEIGHTS_VARIABLE) or "."
    add("--output", type=Path, default=folder, metavar="DIR", help=f"default: ${WEIGHTS_VARIABLE}, or else here")
    add("--minutes", type=positive, help=f"how long to train (default: {_DEFAULT_MINUTES}, unless --rounds is given)")
    add("--rounds", type=whole(), help="train for so many rounds: on the CPU, a seed then always gives the same file")
    add("--units", type=whole(), default=256, help="the network's size (default: %(default)s)")
    add("--width", type=whole(1, _WIDEST), default=48, help="of the self-play beams (default: %(default)s)")
    add("--games", type=whole(), help=f"a round (default: {_DEFAULT_GAMES['cpu']}; {_DEFAULT_GAMES['cuda']} on a GPU)")
    add("--batch", type=whole(), help=f"examples (default: {_DEFAULT_BATCH['cpu']}; {_DEFAULT_BATCH['cuda']} on a GPU)")
    add("--rate", type=positive, default=1.5e-3, help="the learning rate at the start (default: %(default)s)")
    add("--seed", type=whole(0), default=0)
    add("--device", choices=["cpu", "cuda"], default="cpu")
    origin = parser.add_mutually_exclusive_group()
    origin.add_argument("--resume", action="store_true", help="go on from the checkpoint in the output folder")
    origin.add_argument("--start-from", type=Path, metavar="FILE", help="train these weights further")
    return parser


def _shape(text: str) -> Shape:
    """The canonical shape, whose network serves every goal that is this one turned or mirrored."""
    match = re.fullmatch(r"(\d+)x(\d+)(?:@(\d+))?", text)
    if not match:
        raise argparse.ArgumentTypeError(f"{text!r} is not like 6x6 or 5x5@12")
    rows, cols, home = map(int, match.groups("0"))
    shape = Shape(rows, cols, home)
    if min(shape.rows, shape.cols) < 2 or shape.cells > MOST_CELLS or shape.home >= shape.cells:
        raise argparse.ArgumentTypeError(f"{text} needs sides of 2 or more, {MOST_CELLS} cells at most, and CELL on it")
    return min(map(shape.turned, SYMMETRIES))


def _device(name: str) -> Device:
    if name == "cpu":
        return cpu()
    from taquin.solvers.training.network.gpu import gpu

    return gpu()


def _settings(args: argparse.Namespace) -> Settings:
    return Settings(
        width=args.width,
        games=args.games or _DEFAULT_GAMES[args.device],
        batch=args.batch or _DEFAULT_BATCH[args.device],
        rate=args.rate,
        seed=args.seed,
        rounds=args.rounds or math.inf,
        seconds=60 * (args.minutes or (math.inf if args.rounds else _DEFAULT_MINUTES)),
    )


def _start(args: argparse.Namespace, layout: ParameterLayout, path: Path) -> tuple[Moments, TrainingState]:
    if args.resume:
        return read_checkpoint(checkpoint_path(path), layout)
    if args.start_from:
        network = complete(read_network(args.start_from, layout.shape, args.shape))
        if network.units != layout.units:
            raise WeightsError(f"{args.start_from} needs --units {network.units}")
        return at_rest(layout, layout.restored(network)), TrainingState(solved=1.0)
    return at_rest(layout, layout.initial(np.random.default_rng(args.seed))), TrainingState()


def _show(trainer: Trainer, console: Console) -> None:
    """Run the trainer under a progress bar, with a line for each trial."""
    with Progress(*Progress.get_default_columns(), TimeElapsedColumn(), console=console) as progress:
        bar, state = progress.add_task("compiling", total=1), trainer.state
        for held_trial in trainer.run():
            games = f"round {state.rounds}: solved {state.solved:.0%}"
            progress.update(bar, completed=trainer.fraction, description=games)
            if held_trial:
                console.print(f"{games}; trial {state.latest:.2f} moves, best {state.best:.2f}", soft_wrap=True)
