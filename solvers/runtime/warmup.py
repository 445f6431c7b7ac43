"""Runs a newly loaded kernel once on an easy board.

Numba works out the arguments' types in a kernel's first call. That takes a few milliseconds, which would be the whole
time of a request's first rung or beam.
"""

from collections.abc import Iterator

from taquin.protocol.board import Board
from taquin.protocol.goal import standard_goal
from taquin.solvers.astar.task import Ladder
from taquin.solvers.beams.learned.task import LearnedBeam
from taquin.solvers.constructive.task import Fringe
from taquin.solvers.idastar.tasks import DeepenWithoutTables
from taquin.solvers.model.puzzle import Puzzle, Solved
from taquin.solvers.model.task import Task
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.runner import Ended, Run

_PUZZLE = Puzzle(Board(4, 4, (1, 2, 0, *range(3, 16))), standard_goal("blank-first", 4, 4))
_MEMORY = 2**26
_TASKS: dict[str, tuple[Task, ...]] = {
    Ladder.module: (Fringe(), Ladder(heuristic="manhattan")),
    DeepenWithoutTables.module: (DeepenWithoutTables(bound=0),),
    LearnedBeam.module: (LearnedBeam(width=8),),
}


def warm_up(kernel: str, loader: Loader) -> list[Solved]:
    """Returns what it found. Only the kernels that open a request have anything to warm_up."""
    return [solved for task in _TASKS.get(kernel, ()) for solved in _solutions(task, loader)]


def _solutions(task: Task, loader: Loader) -> Iterator[Solved]:
    run = Run(task, _PUZZLE, loader, _MEMORY)
    try:
        while not isinstance(event := run.step(), Ended):
            if isinstance(event, Solved):
                yield event
    finally:
        run.close()
