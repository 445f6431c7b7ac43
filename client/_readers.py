"""Tells an event loop when descriptors can be read, even a loop without `add_reader`, such as Windows' default."""

import asyncio
import select
import socket
import threading
import weakref
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeAlias

from taquin.client.system import socket_pair

Callbacks: TypeAlias = Mapping[int, Callable[[], object]]


def watch(loop: asyncio.AbstractEventLoop, callbacks: Callbacks) -> Callable[[], None]:
    """Call each descriptor's callback in the loop whenever it is readable. Returns the function that ends this."""

    def remove_readers() -> None:
        for descriptor in () if loop.is_closed() else callbacks:
            loop.remove_reader(descriptor)

    try:
        for descriptor, callback in callbacks.items():
            loop.add_reader(descriptor, callback)
    except NotImplementedError:
        return _SelectingThread(loop, callbacks).stop
    return remove_readers


class _SelectingThread:
    """The thread and the loop take turns. It holds this object only weakly, and ends with it."""

    def __init__(self, loop: asyncio.AbstractEventLoop, callbacks: Callbacks) -> None:
        self._loop, self._callbacks = loop, dict(callbacks)
        self._turns, turns = socket_pair()
        weakref.finalize(self, self._turns.close).atexit = False
        arguments = weakref.WeakMethod(self._hand_over), list(callbacks), turns
        threading.Thread(target=self._select, args=arguments, name="taquin-select", daemon=True).start()

    def stop(self) -> None:
        self._callbacks.clear()
        self._turns.close()

    @staticmethod
    def _select(hand_over: "weakref.WeakMethod[Any]", watched: list[int], turns: socket.socket) -> None:
        with turns, suppress(OSError, RuntimeError):  # the descriptors or the loop have been closed
            while turns.fileno() not in (ready := select.select([turns.fileno(), *watched], [], [])[0]):
                if method := hand_over():
                    method(ready)
                del method
                if not turns.recv(1):
                    return

    def _hand_over(self, ready: list[int]) -> None:
        self._loop.call_soon_threadsafe(self._call_back, ready)

    def _call_back(self, ready: list[int]) -> None:
        try:
            for descriptor in ready:
                if callback := self._callbacks.get(descriptor):
                    callback()
        finally:
            if self._callbacks:
                self._turns.send(b"!")
