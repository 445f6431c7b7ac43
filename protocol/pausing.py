"""Long work is written as a generator, in which each `yield` is a chance to pause."""

from collections.abc import Generator
from typing import Any


def complete(result: Any) -> Any:
    """What a function returned, run to its end here if it is a generator."""
    try:
        while isinstance(result, Generator):
            next(result)
    except StopIteration as end:
        return end.value
    return result
