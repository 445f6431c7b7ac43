"""The PyPI package slidingpuzzle, run in a process of its own under a time-out.

It pins an old NumPy but works with ours: pip install --no-deps slidingpuzzle
"""

import multiprocessing
import time
from importlib import import_module
from typing import Any, NamedTuple

from benchmarks.boards import Case
from taquin.protocol.board import Board

PACKAGE = "slidingpuzzle"
# Of the settings that we tried, the first two were its quickest on a 5x5.
SETTINGS: dict[str, dict[str, Any]] = {
    "greedy, linear conflict": {"alg": "greedy", "heuristic": "linear_conflict_distance"},
    "beam of 100, Manhattan": {"alg": "beam", "width": 100, "heuristic": "manhattan_distance"},
    "A*, W = 5, linear conflict": {"alg": "a*", "weight": 5, "heuristic": "linear_conflict_distance"},
}


class Attempt(NamedTuple):
    length: int | None
    seconds: float


def attempt(case: Case, setting: str, time_out: float) -> Attempt:
    """Only the search is timed."""
    board, names = _for_blank_last(case)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(_load)
        try:
            tiles, seconds = pool.apply_async(_search, (board, setting)).get(time_out)
        except multiprocessing.TimeoutError:
            return Attempt(None, time_out)
    return Attempt(None if tiles is None else case.check([names[tile] for tile in tiles]), seconds)


def _for_blank_last(case: Case) -> tuple[Board, list[int]]:
    """The same puzzle for the package's only goal, and our name for each of its tiles."""
    cells = len(case.board.tiles)
    if case.goal_name == "blank-last":
        return case.board, list(range(cells))
    if case.goal_name != "blank-first":
        raise ValueError(f"{PACKAGE} cannot solve for the goal {case.goal_name}")
    names = [-tile % cells for tile in range(cells)]  # with half a turn of the board
    return Board(case.board.rows, case.board.cols, tuple(names[tile] for tile in reversed(case.board.tiles))), names


def _load() -> None:
    import_module(PACKAGE)


def _search(board: Board, setting: str) -> tuple[list[int] | None, float]:
    package = import_module(PACKAGE)
    start = package.from_rows(*board.to_rows())
    settings = SETTINGS[setting] | {"heuristic": getattr(package, SETTINGS[setting]["heuristic"])}
    began = time.perf_counter()
    solution = package.search(start, **settings).solution
    seconds = time.perf_counter() - began
    return None if solution is None else package.solution_as_tiles(start, solution), seconds
