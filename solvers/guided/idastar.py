"""IDA* on a guide, as in the textbook: it prunes no move but the one that takes back the last."""

import math
from functools import partial
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel
from taquin.solvers.guided.guide import GUIDE, NO_MOVE, Guide, estimate, is_worth_trying, push
from taquin.solvers.guided.runner import run_guided
from taquin.solvers.guided.task import Guided
from taquin.solvers.model.paths import ONE_MORE_TILE, letters_of
from taquin.solvers.model.task import NO_SOLUTION, Bound, Context, Found, Pace, Search

_STATUS = np.dtype([(name, np.int64) for name in ("depth", "blank", "bound", "next_bound", "expanded", "generated")])


def _search(guide: Guide, task: Guided, context: Context) -> Search[None]:
    tiles, status, pace = np.array(context.problem.tiles, np.uint16), np.zeros(1, _STATUS), Pace(1)
    bound = 1
    while bound < context.best_length:
        yield Bound(bound)
        status[0] = 0, context.problem.blank, bound, NO_SOLUTION, 1, 0
        path = np.full(bound + 2, NO_MOVE, np.int64)
        while status["depth"][0] >= 0:
            if context.seconds_left() <= 0:
                return
            with pace as steps:
                is_solved = _walk(guide, tiles, path, status, steps)
            context.collect_counts(status[0])
            if is_solved:
                yield Found(letters_of(path[1 : status["depth"][0] + 2].astype(np.uint16)))
                return
            yield None
        bound = int(status["next_bound"][0])
    yield Bound(context.best_length)


@kernel(
    numba.boolean(GUIDE, numba.uint16[::1], numba.int64[::1], numba.from_dtype(_STATUS)[::1], numba.int64), _nrt=False
)
def _walk(guide: Guide, tiles: NDArray[np.uint16], path: NDArray[np.int64], statuses: NDArray[Any], steps: int) -> bool:
    """`path[depth]` is the move that led to the board in hand, and the next is the last one tried from it.

    It stops at the goal, after so many children, or when the depth falls below 0.
    """
    status = statuses[0]
    while steps > 0 and status.depth >= 0:
        last, move = path[status.depth], path[status.depth + 1] + 1
        path[status.depth + 1] = move
        if move == ONE_MORE_TILE * guide.reach:
            status.blank = push(guide, tiles, status.blank, last ^ 3) if status.depth else status.blank
            status.depth -= 1
        elif is_worth_trying(guide, status.blank, last, move):
            blank = push(guide, tiles, status.blank, move)
            h, is_goal = estimate(guide, tiles)
            f, status.generated, steps = status.depth + 1 + math.ceil(h), status.generated + 1, steps - 1
            if f > status.bound:
                status.next_bound = min(status.next_bound, f)
                push(guide, tiles, blank, move ^ 3)
            elif is_goal:
                return True
            else:
                status.depth, status.blank, status.expanded = status.depth + 1, blank, status.expanded + 1
                path[status.depth + 1] = NO_MOVE
    return False


run = partial(run_guided, _search)
