"""How long a user waits: for first solutions, late replies, the command line, hints and scrambles."""

import random
import subprocess
import time
from collections.abc import Sequence

import psutil

from benchmarks.boards import Case, WrongAnswerError, random_move
from benchmarks.command import Bench, Figures, Row, parser_for_rows, print_rows, spread
from benchmarks.daemons import Daemon, compile_bytecode, running, scratch_cache, solve_command, tables_of
from taquin.client import Client
from taquin.protocol.board import Board
from taquin.protocol.moves import after
from taquin.solvers.tables.catalog import SUFFIX

_PAUSE_SECONDS = 0.005  # lets the workers drop a cancelled search
_SEARCHES = [(5, "auto"), (5, "weighted-astar"), (5, "beam"), (10, "auto")]
_STRAY_MOVES = 10
_DISTANCE = 50


def _first_solution(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(5, 5, 300)
    daemon, times = bench.warm(boards), []
    for case in boards.cases:
        times.append(daemon.first_solution_seconds(case))
        time.sleep(_PAUSE_SECONDS)
    yield "first streamed solution of a 5x5", spread(times)


def _after_time_limit(bench: Bench) -> Figures:
    rng = random.Random(bench.args.seed)
    for side, solver in _SEARCHES:
        boards = bench.boards.shuffled(side, side, 50)
        daemon = bench.warm(boards)
        late = [_lateness(daemon, case, solver, rng.uniform(0.01, 0.1)) for case in boards.cases]
        yield f"reply after a `time_limit` of 10 to 100 ms, `{solver}`, {side}x{side}", spread(late)
    boards = bench.boards.shuffled(100, 100, 2)
    daemon = bench.warm(boards)
    late = [_lateness(daemon, case, "auto", 2) for case in boards.cases]
    yield "reply after a `time_limit` of 2 s, `auto`, 100x100", spread(late)


def _lateness(daemon: Daemon, case: Case, solver: str, limit: float) -> float:
    """Negative for an early reply."""
    began = time.perf_counter()
    result = daemon.try_to_solve(case, solver=solver, time_limit=limit)
    return (result.seconds if result else time.perf_counter() - began) - limit


def _after_cancel(bench: Bench) -> Figures:
    rng = random.Random(bench.args.seed)
    for side, solver in _SEARCHES:
        boards = bench.boards.shuffled(side, side, 50)
        daemon = bench.warm(boards)
        times = [_cancel_seconds(daemon, case, solver, rng.uniform(0.01, 0.1)) for case in boards.cases]
        yield f"reply after a cancel, `{solver}`, {side}x{side}", spread(times)


def _cancel_seconds(daemon: Daemon, case: Case, solver: str, wait: float) -> float:
    with daemon.client.stream(**case.params, solver=solver, time_limit=15) as stream:
        first = next(stream)
        time.sleep(wait)
        began = time.perf_counter()
        stream.cancel()
        rest = list(stream)
        seconds = time.perf_counter() - began
    for solution in (first, *rest):
        case.check(solution.moves, solution.lower_bound)
    return seconds


def _command_line(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(3, 3, 20)
    environment, times = bench.warm(boards).place.environment, []
    compile_bytecode()
    for case in boards.cases:
        began = time.perf_counter()
        printed = subprocess.check_output(solve_command(case), env=environment, text=True)
        times.append(time.perf_counter() - began)
        case.check(printed.split()[-1])
    yield "`taquin solve` of a 3x3, whole process", spread(times)


def _constructive(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(100, 100, 3)
    daemon = bench.warm(boards)
    for solver in ("rows", "fringe"):
        results = [daemon.solve(case, solver=solver) for case in boards.cases]
        mean = sum(result.solution.length for result in results) // len(results)
        yield f"`{solver}` on a 100x100", f"{spread([result.seconds for result in results])}; mean {mean:,} moves"


def _table_memory(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(5, 5, 1)
    case = boards.cases[0]
    bench.warm(boards)
    # PSS divides a page among all that map it, so these daemons get files that nobody else has open.
    with scratch_cache(tables_of(case.goal, "standard")) as cache:
        for count in (1, 2):
            with running(cache, count) as daemon:
                daemon.prepare(case.goal)
                daemon.solve(case, optimal=True, time_limit=0.5)
                yield f"5x5 tables, {count} worker{'s' * (count > 1)}", _memory_of(daemon.workers())


def _memory_of(workers: Sequence[psutil.Process]) -> str:
    tables = [one for worker in workers for one in worker.memory_maps() if one.path.endswith(SUFFIX)]
    sizes = {
        "mapped by each": sum(one.rss for one in tables) / len(workers),
        "in all (PSS)": sum(one.pss for one in tables),
        "copied": sum(one.anonymous for one in tables),
    }
    return ", ".join(f"{size / 2**20:.1f} MiB {name}" for name, size in sizes.items())


def _hints(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(5, 5, 10)
    # Hinted lines go on improving in the background, which would disturb the next rows.
    with running(bench.warm(boards).place.cache) as daemon:
        daemon.prepare(boards.cases[0].goal)
        times = [seconds for case in boards.cases for seconds in _follow_line(daemon.client, case)]
        yield "a hint along the remembered line of a 5x5, round trip", spread(times)


def _follow_line(client: Client, case: Case) -> list[float]:
    """The time of each hint but the first."""
    board, times = case.board, []
    while not case.goal.is_met_by(board):
        rows = board.to_rows()
        began = time.perf_counter()
        hint = client.hint(rows)
        times.append(time.perf_counter() - began)
        Case(board).check(hint.moves, hint.lower_bound)
        board = after(board, str(hint.move))
    return times[1:]


def _straying(bench: Bench) -> Figures:
    boards, rng = bench.boards.shuffled(5, 5, 20), random.Random(bench.args.seed)
    with running(bench.warm(boards).place.cache) as daemon:
        daemon.prepare(boards.cases[0].goal)
        extra = [_extra_moves(daemon.client, case, rng) for case in boards.cases]
    yield (
        f"following hints with {_STRAY_MOVES} stray moves, {boards}",
        f"ends in the first `remaining` {max(extra):+} moves at worst, {sum(extra) / len(extra):+.1f} on average",
    )


def _extra_moves(client: Client, case: Case, rng: random.Random) -> int:
    """How many moves the game took beyond the first hint's `remaining`."""
    board, made = case.board, 0
    first = client.hint(board.to_rows())
    strays = rng.sample(range(first.lower_bound), _STRAY_MOVES)  # no game ends before these are made
    while not case.goal.is_met_by(board):
        move = str(client.hint(board.to_rows()).move)
        board = random_move(board, rng, other_than=move)[0] if made in strays else after(board, move)
        made += 1
        if made > 10 * first.remaining:
            raise WrongAnswerError(f"the hints for {case.params} do not end")
    return made - first.remaining


def _scrambles(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(4, 4, 30)
    daemon, times = bench.warm(boards), []
    for number in range(len(boards.cases)):
        began = time.perf_counter()
        scramble = daemon.client.scramble(4, 4, distance=_DISTANCE, seed=1000 * bench.args.seed + number)
        times.append(time.perf_counter() - began)
        daemon.solve(Case(Board.from_rows(scramble.board), optimal=_DISTANCE), optimal=True)
    yield f"a 4x4 scramble at exact distance {_DISTANCE}", spread(times)


ROWS = [
    Row("first", 5, _first_solution),
    Row("time-limit", 18, _after_time_limit),
    Row("cancel", 12, _after_cancel),
    Row("cli", 4, _command_line),
    Row("100x100", 6, _constructive),
    Row("table-memory", 6, _table_memory),
    Row("scramble", 3, _scrambles),
    Row("hint", 4, _hints),
    Row("hint-stray", 6, _straying),
]

if __name__ == "__main__":
    print_rows(parser_for_rows("latency", __doc__, ROWS), ROWS)
