"""Trains the staged beam's score by self-play.

Each game peels a shuffled board with a narrow beam. The weights then move so as to rank each board on the way that
won before a random board of the same level.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from rich.console import Console
from rich.progress import track

from taquin.protocol.locations import cache_dir
from taquin.protocol.metric import Metric
from taquin.solvers.beams.staged.storage import write_weights
from taquin.solvers.beams.staged.task import STAGED_BEAMS
from taquin.solvers.compiled import kernels
from taquin.solvers.training.arguments import output_file, whole

_GAMES = 8000


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="taquin train staged", description=__doc__, epilog="example: taquin train staged score.npz --games 2000"
    )
    parser.add_argument("output", type=output_file, help="the file to write")
    parser.add_argument("--metric", choices=list(map(str, Metric)), default="single", help="multi: count slides")
    parser.add_argument("--games", type=whole(), default=_GAMES, help="how many to play (default: %(default)s)")
    parser.add_argument("--seed", type=whole(0), default=0, help="the same seed gives the same weights (default: 0)")
    args = parser.parse_args(argv)

    console, metric, cache = Console(stderr=True), Metric(args.metric), Path(cache_dir())
    with console.status("compiling"):
        advance = kernels.load(STAGED_BEAMS[metric].module, cache).advance
        self_play = kernels.load("taquin.solvers.training.staged.self_play", cache)
        trainer = self_play.Trainer(advance, metric, args.games, args.seed)
    for _ in track(range(args.games), "playing", console=console):
        trainer.play()
    write_weights(trainer.weights, args.output, metric)
    console.print(f"wrote {args.output}; the last games took {trainer.ratio:.3f} times their Manhattan distance")
    return 0
