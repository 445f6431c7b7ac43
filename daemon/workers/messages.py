"""What the daemon and a worker say to each other, and how it is framed."""

import pickle
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

from taquin.solvers.model.events import TaskEvent
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.puzzle import Puzzle
from taquin.solvers.model.resources import Loadable
from taquin.solvers.model.task import Task
from taquin.solvers.runtime.loader import Survey

if TYPE_CHECKING:
    from taquin.solvers.plans.solve import SolvePlan

LOOKUPS_A_BATCH = 24  # the daemon sends so many to one worker together, and it runs them in step
_HEADER_BYTES = 4


class Start(NamedTuple):
    """A quick task runs before anything else. Any other becomes the current one, and pauses the last."""

    assignment: int
    task: Task
    puzzle: Puzzle | None
    best_length: int
    memory: int
    deadline: float
    rate: float | None  # the part of the worker's time that it can expect. A quick task has none.


class Resume(NamedTuple):
    assignment: int
    rate: float


class Tell(NamedTuple):
    assignment: int
    best_length: int


class Drop(NamedTuple):
    assignment: int


class Load(NamedTuple):
    """Load a kernel module, or map a shape's tables, from the first of the folders that has them."""

    item: Loadable
    folders: tuple[Path, ...]


class Forget(NamedTuple):
    shape: Shape


# The express path's are plain values, which pickle many times faster.
Express: TypeAlias = tuple[bytes, float, bool]  # a client's message, when it arrived, and whether it is a lookup
Command: TypeAlias = Express | Start | Resume | Tell | Drop | Load | Forget


class Report(NamedTuple):
    """What a task has found since its last report. With no events it is a sign of life."""

    assignment: int
    events: list[TaskEvent]


class Loaded(NamedTuple):
    """The answer to a `Load`: whether a kernel was there, what a survey of tables found, or what went wrong."""

    item: Loadable
    result: bool | Survey | str


ExpressResult: TypeAlias = "bytes | SolvePlan | None"  # the reply, or the plan as it stands, or nothing done
Message: TypeAlias = "Report | Loaded | ExpressResult"


def frame(messages: list[Any]) -> bytes:
    """Both ends are processes of one user and one install, so pickle is safe between them."""
    body = pickle.dumps(messages, pickle.HIGHEST_PROTOCOL)
    return len(body).to_bytes(_HEADER_BYTES) + body


class Unframer:
    """Turns a stream of bytes back into messages."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[Any]:
        buffer, messages = self._buffer, []
        buffer += data
        while len(buffer) >= (end := _HEADER_BYTES + int.from_bytes(buffer[:_HEADER_BYTES])):
            messages += pickle.loads(memoryview(buffer)[_HEADER_BYTES:end])
            del buffer[:end]
        return messages
