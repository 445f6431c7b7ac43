"""Run solvers and heuristics on the same boards, and compare their lengths, nodes and times.
They run one after another, in this process and on one core.

Exit status: 0 compared, even if a solver ran out of time; 1 an unsolvable board; 2 bad input; 3 failure."""

import argparse
import os
import runpy
import sys
from importlib.util import find_spec
from typing import Any

from taquin.client.cli import flags, output
from taquin.client.cli.comparison import Contender, Trial, draw, summary_table
from taquin.client.cli.inputs import Puzzle, read_puzzles, with_subjects
from taquin.client.cli.live import LiveLine
from taquin.protocol.errors import InvalidParamsError, NotFoundError, TaquinError
from taquin.protocol.metric import Metric
from taquin.protocol.names import OPTIONS_BY_SOLVER, SOLVE_SECONDS, SOLVERS
from taquin.protocol.requests import read_solve
from taquin.solvers import Solver
from taquin.solvers.plans.solve import SolvePlan

EXAMPLES = """
taquin scramble 3x3 --count 20 | taquin compare --solver astar --heuristic zero,misplaced,manhattan
taquin compare boards.txt --solver auto,beam,idastar:manhattan --time 1 --plot solvers.svg
taquin compare boards.txt --solver astar,idastar --heuristic manhattan,mine.py:estimate
"""
_USUAL_SOLVERS = ["auto", "fringe", "weighted-astar", "beam", "astar", "idastar"]
_PLOT_FORMATS = (".svg", ".png", ".pdf")
_WARM_UP_SECONDS = 0.01


def add_arguments(parser: argparse.ArgumentParser) -> None:
    flags.add_source(parser)
    flags.add_board(parser)
    add = parser.add_argument_group("what to compare").add_argument
    several: dict[str, Any] = {"type": lambda text: text.split(","), "action": "extend", "metavar": "NAME,..."}
    add("--solver", **several, help=f"of {', '.join(SOLVERS)}, each alone or as SOLVER:HEURISTIC")
    add("--heuristic", **several, help="for each of those that takes one and has none: a name, or FILE.py:FUNCTION")
    add("--time", type=flags.seconds, default=SOLVE_SECONDS, metavar="S", help="for each board and solver (default: 2)")
    group = parser.add_argument_group("output")
    flags.add_format(group)
    group.add_argument("--plot", metavar="FILE", help="draw each board's figures, as .svg, .png or .pdf")


def run(args: argparse.Namespace) -> int:
    if args.plot:
        _check_plot(args.plot)
    contenders, boards = _contenders(args), []
    is_chosen = bool(args.solver or args.heuristic)
    for subject, puzzle in with_subjects(read_puzzles(args.source, args)):
        try:
            boards.append(params := _params(args, puzzle))
            contenders = _able(contenders, params, must_all_be=is_chosen)
        except TaquinError as error:
            return output.fail(error, args, subject)
    solver, trials = Solver(), []
    try:
        for contender in contenders:
            with LiveLine(contender.name) as line:
                # A kernel's first call is slow, which should count against no board.
                _try(
                    solver,
                    contender,
                    0,
                    boards[0] | {"time_limit": _WARM_UP_SECONDS, "on_progress": line.show_progress},
                )
                for number, params in enumerate(boards, 1):
                    trials.append(trial := _try(solver, contender, number, params))
                    if args.format == "json":
                        with line.set_aside():
                            output.print_json(trial._asdict())
    finally:  # Ctrl-C keeps what has been measured
        if trials and args.format == "text":
            print(summary_table(trials))
        if trials and args.plot:
            draw(trials, Metric(args.metric or Metric.SINGLE).unit, args.plot)
    return output.SOLVED


def _check_plot(path: str) -> None:
    if not path.lower().endswith(_PLOT_FORMATS) or not os.path.isdir(os.path.dirname(path) or "."):
        raise InvalidParamsError(f"--plot needs a .svg, .png or .pdf file in a folder that exists, not {path}")
    if find_spec("matplotlib") is None:
        raise InvalidParamsError("--plot needs Matplotlib: pip install matplotlib")


def _contenders(args: argparse.Namespace) -> list[Contender]:
    contenders, is_heuristic_used = {}, False
    for entry in args.solver or (["astar"] if args.heuristic else _USUAL_SOLVERS):
        solver, _, own = entry.strip().partition(":")
        is_open = not own and "heuristic" in OPTIONS_BY_SOLVER.get(solver, ()) and bool(args.heuristic)
        is_heuristic_used |= is_open
        for heuristic in map(str.strip, args.heuristic if is_open else [own]):
            name = f"{solver}:{heuristic}" if heuristic else solver
            contenders[name] = Contender(name, solver, {"heuristic": _heuristic(heuristic)} if heuristic else None)
    if args.heuristic and not is_heuristic_used:
        raise InvalidParamsError("--heuristic needs a solver that takes one: astar, weighted-astar, beam or idastar")
    return list(contenders.values())


def _heuristic(text: str) -> Any:
    path, _, name = text.rpartition(":")
    if text.endswith(".py"):
        raise InvalidParamsError(f"--heuristic needs the function's name too, as in {text}:estimate")
    if not path:
        return text
    sys.path.append(os.path.dirname(os.path.abspath(path)))  # it may import the files beside it
    try:
        function = runpy.run_path(path).get(name)
    except (Exception, SystemExit) as fault:
        raise InvalidParamsError(f"cannot run {path}: {type(fault).__name__}: {fault}") from None
    if not callable(function):
        raise InvalidParamsError(f"{path} has no function called {name}")
    return function


def _params(args: argparse.Namespace, puzzle: Puzzle | TaquinError) -> dict[str, Any]:
    if isinstance(puzzle, TaquinError):
        raise puzzle
    puzzle.require_solvable()
    return {"board": puzzle.board.to_rows(), **puzzle.rules, "time_limit": args.time}


def _able(contenders: list[Contender], params: dict[str, Any], *, must_all_be: bool) -> list[Contender]:
    """Those that take this board. So a fault in the last board or solver does not wait for all the runs before it."""
    able = []
    for contender in contenders:
        try:
            SolvePlan(read_solve(params | {"solver": contender.solver, "options": contender.options}))
            able.append(contender)
        except InvalidParamsError as error:
            if must_all_be or contender is contenders[0]:
                raise
            output.note(f"taquin: leaving out {contender.name}: {error.message}")
    return able


def _try(solver: Solver, contender: Contender, number: int, params: dict[str, Any]) -> Trial:
    try:
        result = vars(solver.solve(**params, solver=contender.solver, options=contender.options))
    except NotFoundError as error:
        result = {"length": None, "optimal": False, "heuristic": None, **error.data}
    facts = {name: result[name] for name in ("heuristic", "length", "optimal", "lower_bound", "stop", "elapsed")}
    return Trial(contender.name, number, **facts, **result["stats"])
