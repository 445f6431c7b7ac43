"""Measures `Solver`, which runs in the caller's own process."""

import statistics
import time
from typing import Any

import numba
import numpy as np

from benchmarks.command import Bench, Figures, Row, duration, parser_for_rows, print_rows
from taquin.protocol.errors import NotFoundError
from taquin.solvers import Solver


def _manhattan(board: Any, goal: Any) -> int:
    """As a student would write it for the 4x4."""
    homes = np.empty(16, np.int64)
    for cell in range(16):
        homes[goal[cell]] = cell
    total = 0
    for cell in range(16):
        if board[cell]:
            home = homes[board[cell]]
            total += abs(cell // 4 - home // 4) + abs(cell % 4 - home % 4)
    return total


def _small_boards(bench: Bench) -> Figures:
    solver, seconds = Solver(), []
    boards = [solver.scramble(3, 3, seed=bench.args.seed + seed).board for seed in range(bench.args.count or 5000)]
    solver.solve(boards[0])
    for board in boards:
        began = time.perf_counter()
        solver.solve(board)
        seconds.append(time.perf_counter() - began)
    yield "a warm 3x3, mean", duration(statistics.fmean(seconds))


def _own_heuristic(bench: Bench) -> Figures:
    solver = Solver()
    heuristics = {"built in": "manhattan", "the user's own, with Numba": numba.njit(_manhattan), "plain": _manhattan}
    nodes, seconds = dict.fromkeys(heuristics, 0), dict.fromkeys(heuristics, 0.0)
    for seed in range(bench.args.count or 10):
        board = solver.scramble(4, 4, seed=bench.args.seed + seed).board
        for name, heuristic in heuristics.items():
            try:
                result = vars(solver.solve(board, solver="astar", options={"heuristic": heuristic}, time_limit=0.3))
            except NotFoundError as error:
                result = error.data
            nodes[name] += result["stats"]["expanded"]
            seconds[name] += result["elapsed"]
    for name in heuristics:
        rate, built_in = (nodes[each] / seconds[each] for each in (name, "built in"))
        yield f"A* on Manhattan distance, {name}", f"{rate:,.0f} nodes a second, {rate / built_in:.2f} times"


ROWS = [Row("3x3", 2, _small_boards), Row("own-heuristic", 10, _own_heuristic)]

if __name__ == "__main__":
    print_rows(parser_for_rows("in_process", __doc__, ROWS), ROWS)
