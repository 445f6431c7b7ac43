"""Time to prove solutions shortest, and to build the tables for it.

The daemon is warm, with two workers, and gets one request at a time. The best tier is kept in a folder of its own
inside the cache, since a daemon that can see it never uses the standard one.
"""

import math
import statistics
import time
from collections.abc import Sequence
from functools import partial
from typing import Any

from benchmarks.boards import Boards, BoardSet, Case
from benchmarks.command import Bench, Figures, Row, duration, parser_for_rows, print_rows, spread
from benchmarks.daemons import WORKERS, Tier, Timed, main_cache, running, scratch_cache, tables_of
from taquin.protocol.board import Board
from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.solvers.compiled import kernels
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.tables.catalog import TableSet, TableSpec
from taquin.solvers.tables.store import TableStore

_STUBBORN = Case(Board(4, 4, (0, 15, 8, 3, 12, 11, 7, 4, 14, 10, 6, 5, 9, 13, 2, 1)), id="70 moves", optimal=70)
_UPSIDE_DOWN = Case(Board(10, 10, (0, *range(99, 0, -1))))
_QUICKEST_OF_KORF50 = ("38", "40", "25", "32", "44", "37", "30", "13", "1", "28")
_STAND_IN_WALK = 100  # a shuffled 5x5 would take hours
_LONG_PROOF_SECONDS = 10
_NO_TABLES_SECONDS = 2


def _prove(bench: Bench, boards: BoardSet, tier: Tier, **params: Any) -> list[Timed]:
    daemon, limit = bench.warm(boards, tier), bench.args.time_limit
    return [daemon.solve(case, optimal=True, time_limit=limit, **params) for case in boards.cases]


def _total(results: Sequence[Timed]) -> float:
    return sum(result.seconds for result in results)


def _effort(results: Sequence[Timed]) -> str:
    """Nodes of every search that the requests ran, over the time at the client."""
    nodes = sum((result.solution.stats or {}).get("expanded", 0) for result in results)
    unproven = sum(not result.solution.optimal for result in results)
    effort = f"{nodes:,} nodes expanded, {nodes / _total(results) / 1e6:.1f} million a second"
    return effort + f"; **{unproven} not proven in time**" * bool(unproven)


def _times(results: Sequence[Timed]) -> str:
    seconds = [result.seconds for result in results]
    return f"mean {duration(statistics.mean(seconds))}, {spread(seconds)}; {_effort(results)}"


def _named(name: str, count: int, tier: Tier, bench: Bench) -> Figures:
    boards = bench.boards.named(name, count)
    yield f"{boards}, proven, {tier} tables", _times(_prove(bench, boards, tier))


def _stubborn(bench: Bench) -> Figures:
    results = _prove(bench, BoardSet("", [_STUBBORN]), "best")
    yield "`0 15 8 3/12 11 7 4/14 10 6 5/9 13 2 1`, best tables", f"{duration(_total(results))}; {_effort(results)}"


def _provable_5x5(boards: Boards) -> BoardSet:
    if boards.folder is None:
        return boards.walked(5, _STAND_IN_WALK, len(_QUICKEST_OF_KORF50))
    by_id = {case.id: case for case in Boards(boards.folder, boards.seed).named("korf50", 50).cases}
    return BoardSet("the quickest of korf50", [by_id[number] for number in _QUICKEST_OF_KORF50[: boards.most]])


def _ten_5x5(bench: Bench) -> Figures:
    boards = _provable_5x5(bench.boards)
    results = _prove(bench, boards, "best")
    each = ", ".join(f"{case.id}: {duration(one.seconds)}" for case, one in zip(boards.cases, results, strict=True))
    yield f"{boards}, proven, best tables", f"{duration(_total(results))} in all; {_effort(results)} ({each})"


def _speed_up(bench: Bench) -> Figures:
    """On the first of the boards that is slow enough, or else the last.

    Both runs are given a shortest solution. Else the moment at which a beam finds one would decide their work.
    """
    boards = _provable_5x5(bench.boards)
    for case in boards.cases:
        chosen = BoardSet(boards.name, [case])
        known = _prove(bench, chosen, "standard")[0].solution.moves
        alone = _prove(bench, chosen, "standard", known=known, max_workers=1)
        if _total(alone) >= _LONG_PROOF_SECONDS:
            break
    both = _prove(bench, chosen, "standard", known=known, max_workers=WORKERS)
    what = f"{boards.name}, board {case.id}, standard tables"
    yield f"{what}, one worker", f"{duration(_total(alone))}; {_effort(alone)}"
    yield f"{what}, two workers", f"{duration(_total(both))}; {_effort(both)}"
    yield "two workers against one", f"{_total(alone) / _total(both):.2f} times"


def _shallow(bench: Bench) -> Figures:
    boards = bench.boards.walked(10, 40, 100)
    yield f"{boards}, proven", _times(_prove(bench, boards, "standard"))


def _bounds(bench: Bench) -> Figures:
    sets = [bench.boards.shuffled(side, side, 4) for side in (7, 10, 20, 50, 100)]
    for boards in *sets, BoardSet("a 10x10 turned upside down", [_UPSIDE_DOWN]):
        daemon = bench.warm(boards)
        bound = statistics.mean(daemon.solve(case, time_limit=1).solution.lower_bound for case in boards.cases)
        manhattan = statistics.mean(Problem.of(case.board, case.goal)[0].manhattan for case in boards.cases)
        yield f"{boards}, 1 s: bound over Manhattan distance", f"{bound - manhattan:.1f} moves over {manhattan:,.0f}"


def _slides(tier: Tier, bench: Bench) -> Figures:
    boards = bench.boards.named("korf100-slides", 100).in_slides()
    yield f"{boards}, proven, {tier} tables", _times(_prove(bench, boards, tier))


def _shallow_slides(side: int, moves: int, bench: Bench) -> Figures:
    boards = bench.boards.walked(side, moves, 100).in_slides()
    results = _prove(bench, boards, "standard")
    slides = statistics.mean(result.solution.length for result in results)
    yield f"{boards}, proven", f"{_times(results)}; {slides:.1f} slides"


def _slides_without_tables(bench: Bench) -> Figures:
    boards = bench.boards.walked(5, 40, 15).in_slides()
    daemon = bench.warm(boards)
    params = {"solver": "idastar", "options": {"heuristic": "linear-conflict"}, "time_limit": _NO_TABLES_SECONDS}
    results = [daemon.try_to_solve(case, **params) for case in boards.cases]
    median = statistics.median(result.seconds if result else math.inf for result in results)
    shown = duration(median) if median < math.inf else f"over {duration(_NO_TABLES_SECONDS)}"
    yield f"{boards}, proven without tables", f"median {shown}; {results.count(None)} not proven in time"


def _prepared_goal(bench: Bench, side: int, metric: Metric = Metric.SINGLE) -> Goal:
    boards = bench.boards.shuffled(side, side, 1)
    bench.warm(boards.in_slides() if metric is Metric.MULTI else boards)
    return boards.cases[0].goal


def _build_one_table(bench: Bench) -> Figures:
    small, goal = _prepared_goal(bench, 4), _prepared_goal(bench, 5)
    specs = (spec for spec in tables_of(goal, "standard") if isinstance(spec, TableSpec))
    spec = max(specs, key=lambda spec: (len(spec.homes), spec))
    what = f"building one {len(spec.homes)}-tile 5x5 table"
    others = tables_of(small, "standard") | tables_of(goal, "standard") - {spec}
    with scratch_cache(others) as cache, running(cache) as daemon:
        daemon.prepare(small)  # loads the workers' kernels
        yield f"{what}: a `prepare` that lacks only it, with the builder's start", duration(daemon.prepare(goal))
    for threads in (WORKERS, 1):
        yield f"{what}: the build and its file alone, {threads} thread{'s' * (threads > 1)}", _build(spec, threads)


def _build(spec: TableSpec, threads: int) -> str:
    ensure = kernels.load(TableSet.builder, main_cache()).ensure
    with scratch_cache(()) as cache:
        began, used = time.perf_counter(), time.process_time()
        ensure(spec, TableStore(cache), threads, bool)
        return f"{duration(time.perf_counter() - began)} ({duration(time.process_time() - used)} of CPU)"


def _build_best_tier(side: int, metric: Metric, bench: Bench) -> Figures:
    goal = _prepared_goal(bench, side, metric)
    with scratch_cache(()) as cache, running(cache) as daemon:
        standard, best = daemon.prepare(goal, "standard", metric), daemon.prepare(goal, "best", metric)
    what = f"`prepare` for the best tier of the {Shape.of(goal, metric)}"
    yield what, f"{duration(best)}, after {duration(standard)} for the standard one"


ROWS = [
    Row("korf100-standard", 3, partial(_named, "korf100", 100, "standard")),
    Row("shallow", 3, _shallow),
    Row("speed-up", 45, _speed_up),
    Row("korf100-best", 3, partial(_named, "korf100", 100, "best")),
    Row("hardest15", 5, partial(_named, "hardest15", 17, "best")),
    Row("stubborn", 5, _stubborn),
    Row("korf50", 90, _ten_5x5),
    Row("build-table", 12, _build_one_table),
    Row("build-best", 15, partial(_build_best_tier, 4, Metric.SINGLE)),
    Row("build-best-5x5", 60, partial(_build_best_tier, 5, Metric.SINGLE)),
    Row("bounds", 25, _bounds),
    Row("slides-standard", 3, partial(_slides, "standard")),
    Row("slides-best", 3, partial(_slides, "best")),
    Row("slides-5x5", 10, partial(_shallow_slides, 5, 40)),
    Row("slides-5x5-no-tables", 20, _slides_without_tables),
    Row("slides-10x10", 10, partial(_shallow_slides, 10, 15)),
    Row("slides-build", 200, partial(_build_best_tier, 4, Metric.MULTI)),
]


def main() -> None:
    parser = parser_for_rows("proofs", __doc__, ROWS)
    parser.add_argument("--time-limit", type=float, default=120, metavar="S", help="for each proof (default: 120)")
    print_rows(parser, ROWS)


if __name__ == "__main__":
    main()
