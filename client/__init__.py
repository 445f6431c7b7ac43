"""Clients of the taquin daemon: `Client` blocks, and `AsyncClient` has the same methods for asyncio."""

from typing import TYPE_CHECKING

from taquin.client._blocking import Client, Stream
from taquin.protocol.errors import (
    BusyError,
    DaemonError,
    InternalError,
    InvalidBoardError,
    InvalidParamsError,
    NotFoundError,
    RequestCancelledError,
    TaquinError,
    TooLargeError,
    UnsolvableError,
)
from taquin.protocol.results import Hint, Progress, Scramble, Solution, Verdict

__all__ = [
    "AsyncClient",
    "AsyncStream",
    "BusyError",
    "Client",
    "DaemonError",
    "Hint",
    "InternalError",
    "InvalidBoardError",
    "InvalidParamsError",
    "NotFoundError",
    "Progress",
    "RequestCancelledError",
    "Scramble",
    "Solution",
    "Stream",
    "TaquinError",
    "TooLargeError",
    "UnsolvableError",
    "Verdict",
]

if TYPE_CHECKING:
    from taquin.client._async import AsyncClient, AsyncStream
else:

    def __getattr__(name: str) -> type:
        """Importing asyncio would take a third of the command line's start-up time."""
        if name not in ("AsyncClient", "AsyncStream"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from taquin.client import _async

        return getattr(_async, name)
