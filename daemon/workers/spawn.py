"""Starting the daemon's child processes, so that none outlives it."""

import multiprocessing
import os
import socket
import threading
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from typing import Any

from taquin.daemon import system

GC_THRESHOLD = 10_000  # with Python's 700, a few requests in flight start a collection

# A forked ZeroMQ context is unusable.
_CONTEXT = multiprocessing.get_context("spawn")


def spawn(main: Callable[..., None], niceness: int, *arguments: Any) -> tuple[BaseProcess, socket.socket]:
    """Run `main(socket, *arguments)` in a new process. Returns it, and this end of the socket."""
    ours, theirs = system.socket_pair()
    with theirs:
        process = _CONTEXT.Process(
            target=_child, args=(main, niceness, system.for_child(theirs), *arguments), daemon=True
        )
        try:
            process.start()
        except OSError:
            ours.close()
            raise
    return process, ours


def _child(main: Callable[..., None], niceness: int, *arguments: Any) -> None:
    system.settle_child(niceness)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    main(*arguments)
    os._exit(0)  # tearing Numba down takes longer than most builds


def _exit_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(0)
