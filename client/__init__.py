"""Clients of the taquin daemon: `Client` blocks, and `AsyncClient` has the same methods for asyncio."""

from importlib import import_module
from typing import TYPE_CHECKING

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
from taquin.protocol.results import Hint, Mistake, Progress, Review, Scramble, Solution, Verdict

__all__ = [
    "AsyncClient",
    "AsyncStream",
    "BusyError",
    "Client",
    "DaemonError",
    "Grid",
    "Hint",
    "InternalError",
    "InvalidBoardError",
    "InvalidParamsError",
    "Mistake",
    "NotFoundError",
    "Progress",
    "RequestCancelledError",
    "Review",
    "Scramble",
    "Solution",
    "Stream",
    "TaquinError",
    "TooLargeError",
    "UnsolvableError",
    "Verdict",
    "start_daemon",
]

if TYPE_CHECKING:
    from taquin.client._async import AsyncClient, AsyncStream
    from taquin.client._blocking import Client, Stream
    from taquin.client._launch import start_daemon
    from taquin.protocol.grid import Grid
else:
    _HOMES = {"start_daemon": "client._launch", "Grid": "protocol.grid"}
    _HOMES |= dict.fromkeys(("Client", "Stream"), "client._blocking")
    _HOMES |= dict.fromkeys(("AsyncClient", "AsyncStream"), "client._async")

    def __getattr__(name: str) -> object:
        """Most of the command line's time goes to imports, so it decides when zmq is imported, and skips asyncio."""
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"taquin.{_HOMES[name]}"), name)
