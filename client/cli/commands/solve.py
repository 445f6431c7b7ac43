"""Solve boards. A first answer comes at once, and then shorter ones until the time is up or one is proven shortest.
Ctrl-C prints the best so far.

Exit status: 0 solved, 1 unsolvable, 2 bad input, 3 failure, 4 not proven with --optimal, or not found."""

import argparse
import os
from typing import Any

from taquin.client.cli import clustering, flags, output
from taquin.client.cli.inputs import Puzzle, read_puzzles, with_subjects
from taquin.client.cli.report import SolveReport, summary
from taquin.client.cli.searching import Searcher
from taquin.protocol.errors import DaemonError, InvalidParamsError, TaquinError
from taquin.protocol.metric import Metric
from taquin.protocol.moves import Replay

EXAMPLES = """
taquin scramble 5x5 | taquin solve
taquin solve "8 6 7/2 5 4/3 0 1" --all 3
taquin solve board.txt --metric multi --notation numbers
taquin solve boards.txt --goal blank-first --optimal --format json
taquin solve board.csv --time 10 --stream --svg solution.svg
"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_source(parser)
    flags.add_board(parser)
    flags.add_search(parser)
    group = parser.add_argument_group("output")
    flags.add_notation(group)
    flags.add_format(group)
    group.add_argument("--stream", action="store_true", help="print each shorter solution as it is found")
    group.add_argument("--stats", action="store_true", help="print the solver, the time and the nodes searched")
    group.add_argument("--svg", metavar="FILE", help="write the solution as an animated picture")
    clustering.add_arguments(parser).add_argument(
        "--checkpoint", metavar="FILE", help="keep the proof here, and go on from it (implies --cluster local)"
    )
    flags.add_connection(parser)


def run(args: argparse.Namespace) -> int:
    output.require_folder("--svg", args.svg)
    address = "local" if args.checkpoint and args.cluster is None else args.cluster
    if args.tier and address is None:
        raise InvalidParamsError("--tier is for a cluster: the daemon gets its tables from `taquin tables build`")
    status = output.SOLVED
    with flags.connect(args) as client, clustering.connect(address, args) as cluster:
        searcher = Searcher(client, args, cluster)
        for number, (subject, puzzle) in enumerate(with_subjects(read_puzzles(args.source, args)), 1):
            if searcher.was_interrupted:
                output.note(f"taquin: interrupted before {subject}")
                return output.NOT_FOUND
            try:
                if isinstance(puzzle, TaquinError):
                    raise puzzle
                status = max(status, _solve(searcher, puzzle, SolveReport(args, puzzle, subject), number, args))
            except TaquinError as error:
                status = max(status, output.fail(error, args, subject))
                if isinstance(error, DaemonError):
                    break
    return status


def _solve(searcher: Searcher, puzzle: Puzzle, report: SolveReport, number: int, args: argparse.Namespace) -> int:
    report.print_board()
    if puzzle.moves:
        output.note("taquin: the moves under the board were left aside: `taquin verify` and `taquin review` read them")
    puzzle.require_solvable()
    try:
        result = searcher.search(puzzle, flags.solve_params(args, puzzle), report)
    except TaquinError as error:
        report.print_failure(error)
        raise
    report.print_result(result)
    if args.svg:
        path = args.svg if number == 1 else f"-{number}".join(os.path.splitext(args.svg))
        _write_svg(path, puzzle, result)
    is_cut_short = (args.optimal and not result["optimal"]) or (args.all and result.get("count") is None)
    return output.NOT_FOUND if is_cut_short else output.SOLVED


def _write_svg(path: str, puzzle: Puzzle, result: dict[str, Any]) -> None:
    from taquin.protocol.svg import animate

    metric = Metric(result["metric"])
    moves = metric.pieces(Replay(puzzle.board, metric).read(result["moves"], result["notation"]))
    output.write_file(path, animate(puzzle.board, puzzle.goal, puzzle.labels, moves, puzzle.title, summary(result)))
