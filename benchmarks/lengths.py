"""Total length of solutions over a reference, at a time limit for each board.

The daemon is warm, with two workers and standard tables, and gets one request at a time.
"""

import statistics
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.boards import Boards, BoardSet
from benchmarks.command import Bench, Figures, Row, duration, parser_for_rows, print_rows, solver_params
from benchmarks.daemons import WORKERS, Timed

_LADDER = "weighted-astar"
_QUICK_SECONDS, _LONG_SECONDS = 0.1, 15
_ODD_BOARDS = 4


def _solve_all(bench: Bench, boards: BoardSet, solver: str, seconds: float, at_once: int = 1) -> list[Timed | None]:
    """None for a board on which the solver found nothing."""
    solve = partial(bench.warm(boards).try_to_solve, time_limit=seconds, **solver_params(solver))
    with ThreadPoolExecutor(at_once) as pool:
        return list(pool.map(solve, boards.cases))


def _summary(results: Sequence[Timed | None], reference: str, lengths: Sequence[int]) -> str:
    solved = [(result, length) for result, length in zip(results, lengths, strict=True) if result]
    if not solved:
        return "no solution"
    found, times = [result.solution for result, _ in solved], [result.seconds for result, _ in solved]
    total = sum(solution.length for solution in found)
    ratio = total / sum(length for _, length in solved)
    facts = [f"**{ratio:.4f}** of {reference}", f"mean {total / len(found):,.2f} moves"]
    counts = {
        "optimal": sum(result.solution.length == length for result, length in solved) * (reference == "optimal"),
        "proven": sum(solution.optimal for solution in found),
        "out of memory": sum(solution.stop == "memory_limit" for solution in found),
        "unsolved and left out": len(results) - len(solved),
    }
    facts += [f"{count} {name}" for name, count in counts.items() if count]
    return "; ".join([*facts, f"replies in {duration(statistics.mean(times))}, at worst {duration(max(times))}"])


def _against_reference(pick: Callable[[Boards], BoardSet], seconds: float, bench: Bench) -> Figures:
    boards = pick(bench.boards)
    for solver in bench.args.solver:
        results = _solve_all(bench, boards, solver, seconds)
        yield f"`{solver}`, {boards}, {duration(seconds)}", _summary(results, *boards.reference())


def _ladder(count: int, seconds: float, bench: Bench) -> Figures:
    boards, together = bench.boards.named("korf50", count), bench.args.together
    results = _solve_all(bench, boards, _LADDER, seconds, WORKERS if together else 1)
    what = f"`{_LADDER}`, {boards}, {duration(seconds)}" + ", two at a time" * together
    yield what, _summary(results, *boards.reference())


def _against_long_search(rows: int, cols: int, goal: str, bench: Bench) -> Figures:
    boards = bench.boards.shuffled(rows, cols, _ODD_BOARDS, goal)
    quick = {solver: _solve_all(bench, boards, solver, _QUICK_SECONDS) for solver in bench.args.solver}
    long = [_solve_all(bench, boards, rival, _LONG_SECONDS) for rival in dict.fromkeys(["auto", *bench.args.rivals])]
    by_board = zip(*long, *quick.values(), strict=True)
    best = [min(result.solution.length for result in results if result) for results in by_board]
    reference = f"the best of {', '.join(['auto', *bench.args.rivals])} in {duration(_LONG_SECONDS)}"
    for solver, results in quick.items():
        yield f"`{solver}`, {boards}, {duration(_QUICK_SECONDS)}", _summary(results, reference, best)


def _named(name: str, seconds: float, count: int) -> Row:
    pick = partial(Boards.named, name=name, count=count)
    return Row(f"{name}-{seconds:g}s", count * seconds, partial(_against_reference, pick, seconds))


def _shuffled(rows: int, cols: int, seconds: float, count: int, goal: str = "blank-last") -> Row:
    pick = partial(Boards.shuffled, rows=rows, cols=cols, count=count, goal_name=goal)
    name = f"{rows}x{cols}{'-snail' * (goal == 'snail')}-{seconds:g}s"
    return Row(name, count * seconds, partial(_against_reference, pick, seconds))


def _slides(boards: str | tuple[int, int], seconds: float, count: int, goal: str = "blank-last") -> Row:
    """Of a named set, or of shuffled boards of a size."""

    def pick(source: Boards) -> BoardSet:
        picked = source.named(boards, count) if isinstance(boards, str) else source.shuffled(*boards, count, goal)
        return picked.in_slides()

    name = boards.removesuffix("-slides") if isinstance(boards, str) else "{}x{}".format(*boards)
    name = f"slides-{name}{'-snail' * (goal == 'snail')}-{seconds:g}s"
    return Row(name, count * seconds, partial(_against_reference, pick, seconds))


def _odd(rows: int, cols: int, goal: str = "blank-last") -> Row:
    name = f"odd-{rows}x{cols}{'-snail' * (goal == 'snail')}"
    return Row(name, _ODD_BOARDS * _LONG_SECONDS, partial(_against_long_search, rows, cols, goal))


ROWS = [
    Row("ladder-1s", 50, partial(_ladder, 50, 1)),
    Row("ladder-15s", 150, partial(_ladder, 10, 15)),
    *(_named("korf50", seconds, 50) for seconds in (0.02, 0.1, 1)),
    _named("korf50", 15, 10),
    _named("deepcubea35", 1, 30),
    _named("deepcubea35", 15, 10),
    _named("deepcubea48", 1, 30),
    _named("deepcubea48", 15, 10),
    _shuffled(6, 6, 1, 30),
    _shuffled(7, 7, 1, 30),
    _shuffled(8, 8, 0.1, 30),
    _shuffled(8, 8, 1, 30),
    _shuffled(10, 10, 0.1, 30),
    _shuffled(10, 10, 1, 30),
    _shuffled(8, 12, 1, 15),
    _shuffled(10, 10, 1, 15, "snail"),
    _shuffled(20, 20, 2, 8),
    _shuffled(100, 100, 15, 3),
    _odd(4, 6),
    _odd(3, 8),
    _odd(5, 5, "snail"),
    _slides("korf100-slides", 0.02, 100),
    *(_slides("korf50", seconds, 50) for seconds in (0.1, 1)),
    *(_slides(size, 1, 15) for size in ((6, 6), (7, 7), (10, 10))),
    _slides((7, 7), 0.1, 30, "snail"),
    _slides((3, 20), 0.1, 30),
    _slides((20, 20), 2, 4),
    _slides((100, 100), 15, 1),
]


def main() -> None:
    parser = parser_for_rows("lengths", __doc__, ROWS)
    add = parser.add_argument
    add("--solver", nargs="+", default=["auto"], metavar="NAME", help="such as: auto beam beam:pattern-db")
    add("--rivals", nargs="+", default=[], metavar="NAME", help="solvers that get 15 s beside auto in the odd rows")
    add("--together", action="store_true", help="run two boards at once in the ladder rows, as each uses one worker")
    print_rows(parser, ROWS)


if __name__ == "__main__":
    main()
