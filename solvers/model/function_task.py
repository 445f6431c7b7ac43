"""Work that is no search, but could hold up the daemon's loop, as a task."""

from collections.abc import Callable, Generator
from typing import Any

from taquin.solvers.model.task import Search, Task
from taquin.solvers.runtime.loader import Loader


class FunctionTask(Task):
    """Calls a function. If that is a generator, each `yield` is a chance to pause."""

    module = __name__
    solver = "function"

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    is_unbroken: bool = False  # it takes long and cannot pause
    wants_loader: bool = False  # and the bytes that it may use, as its last arguments, to run searches of its own


def run(task: FunctionTask, loader: Loader, memory: int) -> Search[Any]:
    result = task.function(*task.arguments, *[loader, memory] * task.wants_loader)
    return (yield from result) if isinstance(result, Generator) else result
