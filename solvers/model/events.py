"""All that can happen to a plan."""

from typing import Any, NamedTuple, TypeAlias

from taquin.protocol.errors import TaquinError
from taquin.solvers.model.puzzle import Solved
from taquin.solvers.model.resources import Resources
from taquin.solvers.model.task import Bound


class Counted(NamedTuple):
    """A task's nodes since its last count."""

    expanded: int
    generated: int


class Ended(NamedTuple):
    """A task has returned."""

    outcome: Any
    seconds: float
    out_of_memory: bool = False


class Failed(NamedTuple):
    """A task has raised. `trace` is for the log, if the fault is ours."""

    error: TaquinError
    trace: str | None = None


class Lost(NamedTuple):
    """A task will never end, and may be handed out again: its worker is gone, or its tables have changed."""

    has_stale_tables: bool = False


class Deadline:
    """The time is up. A plan that owes an answer goes on until it has one."""


class Cancel(NamedTuple):
    """Stop now, with or without an answer. `reason` is the reply's `stop`."""

    reason: str


class Provisioned(NamedTuple):
    """A kernel or a table has been loaded, or has failed. `is_met` says whether every worker has the plan's needs."""

    resources: Resources
    is_met: bool


TaskEnd: TypeAlias = Ended | Failed | Lost
TaskEvent: TypeAlias = Solved | Bound | Counted | TaskEnd
Event: TypeAlias = TaskEvent | Deadline | Cancel | Provisioned
