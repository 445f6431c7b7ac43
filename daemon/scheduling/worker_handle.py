"""The daemon's picture of one worker: what it has loaded, which tasks it holds, and how many more it has room for."""

import math
from collections import Counter, deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from taquin.daemon.workers.messages import Command, ExpressResult
from taquin.solvers.methods.request import Request
from taquin.solvers.model.resources import Loadable, Resources
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import BRIEF_SECONDS

# A paused search keeps its memory, so a worker holds only a few.
MAX_SEARCHES = 5  # not counting brief ones, first answers, and one for a client that has none there
MAX_LONG_SEARCHES = 3
MAX_FIRST_ANSWERS = 2  # slow ones, as for a 100x100, beyond MAX_SEARCHES
LONG_SECONDS = 0.5
MAX_QUICK = 48  # tasks that are sent ahead
_LOOKUPS_A_QUICK_TASK = 24  # waking a second worker for fewer costs more than it saves
PROOF_COST = 60  # of a small board's, in lookups


@dataclass(slots=True)
class ExpressSolve:
    """A request that a worker has been sent whole."""

    client: Hashable
    is_proof: bool  # or else a lookup
    on_result: Callable[[ExpressResult], object]


@dataclass(eq=False, slots=True)
class Assignment:
    """A task that a worker holds."""

    id: int
    task: Task
    request: Request
    worker: "WorkerHandle"
    memory: int
    earlier_losses: float  # the request's `worker_losses` when it began
    has_reported: bool = False


@dataclass(eq=False)
class WorkerHandle:
    memory: int  # for its searches
    resources: Resources = field(default_factory=Resources)
    is_up: bool = False
    fault: str | None = None  # why it cannot be started
    outbox: list[Command] = field(default_factory=list)
    loading: Counter[Loadable] = field(default_factory=Counter)  # the loads that it has not answered
    quick: set[Assignment] = field(default_factory=set)  # it runs these before anything else
    express: deque[ExpressSolve] = field(default_factory=deque)
    express_proofs: int = 0  # how many of those are proofs
    held: dict[Request, Assignment] = field(default_factory=dict)
    current: Assignment | None = None  # the one of those that is not paused
    turn_ends: float = 0.0
    refusals: dict[Request, float] = field(default_factory=dict)  # the room that it offered each in vain

    @property
    def granted(self) -> int:
        return sum(assignment.memory for assignment in self.held.values())

    @property
    def express_cost(self) -> int:
        """In lookups."""
        return len(self.express) + (PROOF_COST - 1) * self.express_proofs

    @property
    def load(self) -> float:
        """How long a quick task would wait there, in quick tasks."""
        queued = len(self.quick) + self.express_cost / _LOOKUPS_A_QUICK_TASK
        if self.current is None:
            return queued
        return queued + (MAX_QUICK + 1 if getattr(self.current.task, "is_unbroken", False) else 0.5)

    def room(self, client: Hashable, for_first_answer: bool) -> float:
        """The longest task that it can take. No client can fill it so that another finds no room."""
        lengths = [assignment.task.seconds for assignment in self.held.values()]
        own = [assignment.task.seconds for request, assignment in self.held.items() if request.client == client]
        if for_first_answer and len(lengths) < MAX_SEARCHES + MAX_FIRST_ANSWERS + (not own):
            return math.inf
        if len(lengths) >= MAX_SEARCHES + (not own) or own.count(math.inf) >= MAX_LONG_SEARCHES:
            return BRIEF_SECONDS
        return LONG_SECONDS if sum(seconds > LONG_SECONDS for seconds in lengths) >= MAX_LONG_SEARCHES else math.inf
