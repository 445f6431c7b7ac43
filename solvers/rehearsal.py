"""Runs a newly loaded kernel once on an easy board.

Numba works out the arguments' types in a kernel's first call. That takes a few milliseconds, which would be the whole
time of a request's first rung or beam.
"""

from collections.abc import Iterator

from taquin.protocol.board import Board
from taquin.solvers.astar.task import Ladder
from taquin.solvers.constructive.task import Fringe
from taquin.solvers.idastar.tasks import DeepenWithoutTables
from taquin.solvers.learned.task import LearnedBeam
from taquin.solvers.puzzle import Puzzle, Solved
from taquin.solvers.runner import Ended, Run
from taquin.solvers.search import Task
from taquin.solvers.toolbox import Toolbox

_PUZZLE = Puzzle(Board(4, 4, (1, 2, 0, *range(3, 16))), Board(4, 4, tuple(range(16))))
_MEMORY = 2**26
_TASKS: dict[str, tuple[Task, ...]] = {
    Ladder.module: (Fringe(), Ladder(heuristic="manhattan")),
    DeepenWithoutTables.module: (DeepenWithoutTables(bound=0),),
    LearnedBeam.module: (LearnedBeam(width=8),),
}


def rehearse(kernel: str, toolbox: Toolbox) -> list[Solved]:
    """Returns what it found. Only the kernels that open a request have anything to rehearse."""
    return [solved for task in _TASKS.get(kernel, ()) for solved in _solutions(task, toolbox)]


def _solutions(task: Task, toolbox: Toolbox) -> Iterator[Solved]:
    run = Run(task, _PUZZLE, toolbox, _MEMORY)
    try:
        while not isinstance(event := run.step(), Ended):
            if isinstance(event, Solved):
                yield event
    finally:
        run.close()
