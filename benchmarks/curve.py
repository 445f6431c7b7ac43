"""Length against time for each solver, with the PyPI package slidingpuzzle beside them.

Each point is a request of its own for each board. The package pins an old NumPy but works with ours, so install it
with `pip install --no-deps slidingpuzzle`. It gets one core, and a time-out for each board.
"""

import argparse
import statistics
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from benchmarks import peer
from benchmarks.boards import BoardSet, read_file
from benchmarks.command import Bench, duration, make_parser, open_bench, print_heading, print_line, solver_params
from benchmarks.peer import Attempt
from benchmarks.plot import Point, draw

_SOLVERS = ["auto", "beam", "beam:pattern-db", "beam:manhattan", "weighted-astar", "rows", "fringe", "astar", "idastar"]
_LIMITS = [0.003, 0.01, 0.03, 0.1, 0.3, 1.0]
_ONE_ANSWER = ("rows", "fringe", "astar", "idastar")  # more time gives them no shorter solution
_BOARDS = 10
_MISSES_TO_GIVE_UP = 2


def _attempts(bench: Bench, boards: BoardSet, solver: str, limit: float) -> Iterator[Attempt]:
    daemon = bench.warm(boards)
    for case in boards.cases:
        result = daemon.try_to_solve(case, time_limit=limit, **solver_params(solver))
        yield Attempt(result.solution.length, result.seconds) if result else Attempt(None, limit)


def _report(name: str, setting: str, boards: BoardSet, attempts: Iterator[Attempt]) -> list[Point]:
    """Print a line. Only a setting that solves every board gets a point, and one that starts badly is given up."""
    made: list[Attempt] = []
    for attempt in attempts:
        made.append(attempt)
        if len(made) == _MISSES_TO_GIVE_UP and all(one.length is None for one in made):
            break
    _, references = boards.reference()
    solved = [
        (one.length, one.seconds, best) for one, best in zip(made, references, strict=False) if one.length is not None
    ]
    if not solved:
        print_line(name, setting, f"0 of {len(made)}", "", "", "")
        return []
    lengths, seconds, bests = zip(*solved, strict=True)
    point = Point(statistics.mean(seconds), sum(lengths) / sum(bests))
    figures = duration(point.seconds), f"{statistics.mean(lengths):,.1f}", f"{point.ratio:.4f}"
    print_line(name, setting, f"{len(solved)} of {len(made)}", *figures)
    return [point] * (len(solved) == len(boards.cases))


def _curve_of(bench: Bench, boards: BoardSet, solver: str) -> list[Point]:
    limits: Sequence[float] = sorted(bench.args.limits)
    points = []
    for limit in limits[-1:] if solver.partition(":")[0] in _ONE_ANSWER else limits:
        points += _report(f"`{solver}`", f"limit {duration(limit)}", boards, _attempts(bench, boards, solver, limit))
    return points


def _peer_curves(boards: BoardSet, time_out: float) -> dict[str, list[Point]]:
    name, curves = f"{peer.PACKAGE} {version(peer.PACKAGE)}", {}
    for setting in peer.SETTINGS:
        attempts = (peer.attempt(case, setting, time_out) for case in boards.cases)
        curves[f"{peer.PACKAGE}: {setting}"] = _report(
            name, f"{setting}; time-out {duration(time_out)}", boards, attempts
        )
    return curves


def _parser() -> argparse.ArgumentParser:
    parser = make_parser("curve", __doc__, "It takes about 2.5 minutes.")
    add = parser.add_argument
    add("file", nargs="?", type=Path, help="boards, tab-separated (default: korf50.tsv of --boards, or random 5x5s)")
    add("--only", nargs="+", default=[*_SOLVERS, peer.PACKAGE], metavar="SOLVER", help="(default: %(default)s)")
    add("--limits", nargs="+", type=float, default=_LIMITS, metavar="S", help="(default: %(default)s)")
    add("--time-out", type=float, default=6, metavar="S", help=f"for {peer.PACKAGE} on each board (default: 6)")
    add("--plot", type=Path, metavar="FILE.svg", help="draw the curves, with matplotlib")
    return parser


def main() -> None:
    with open_bench(parser := _parser()) as bench:
        args = bench.args
        if peer.PACKAGE in args.only and not find_spec(peer.PACKAGE):
            parser.error(f"run `pip install --no-deps {peer.PACKAGE}`, or leave it out with --only")
        if args.plot and not find_spec("matplotlib"):
            parser.error("--plot needs matplotlib")
        boards = read_file(args.file, args.count or _BOARDS) if args.file else bench.boards.named("korf50", _BOARDS)
        reference, _ = boards.reference()
        print(f"{boards}\n")
        print_heading("solver", "setting", "solved", "mean time", "mean length", f"over {reference}")
        curves = {solver: _curve_of(bench, boards, solver) for solver in args.only if solver != peer.PACKAGE}
        if peer.PACKAGE in args.only:
            curves |= _peer_curves(boards, args.time_out)
    if args.plot:
        draw({name: points for name, points in curves.items() if points}, str(boards), reference, args.plot)


if __name__ == "__main__":
    main()
