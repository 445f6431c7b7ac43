"""The general engine's searches, as tasks."""

from typing import NamedTuple

from taquin.solvers.model.task import Task

MOST_CELLS = 256  # that are not walls: a cell's number is a byte
KERNEL = "taquin.solvers.general.search"


class GeneralBeam(Task):
    """One beam, with the tables that it can afford. It may end without a solution."""

    module = KERNEL
    solver = "beam"
    heuristic = "pattern-db"

    width: int | None = None  # without one, the beam is as wide as the time and the memory allow
    variant: int = 0  # odd ones go from the goal to the board, if there is one goal


class Progress(NamedTuple):
    """How far a proof has come. It is a `GeneralProof`'s outcome, and the next one's start."""

    bound: int = -1  # no solution has this length or less
    seconds: float = 0.0002  # that the last iteration took
    growth: float = 2.0  # of that, for each further move
    is_unsolvable: bool = False

    def seconds_for(self, bound: int) -> float:
        """An estimate of the iteration with that bound."""
        return float(self.seconds * self.growth ** min(bound - self.bound, 200))


UNBEGUN = Progress()


class GeneralProof(Task):
    """Breadth-first IDA*, until the shortest length is proven or the time ends."""

    module = KERNEL
    solver = "idastar"
    heuristic = "pattern-db"

    progress: Progress = UNBEGUN


class GeneralAStar(GeneralProof):
    """The same under its other name: an iteration expands the boards that A* would, each once."""

    solver = "astar"
