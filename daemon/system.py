"""What differs between operating systems, for the daemon's loop and its child processes."""

import asyncio
import os
import signal
import socket
import sys
import time
from collections.abc import Callable
from multiprocessing.context import get_spawning_popen
from typing import Any

if sys.platform == "win32":
    import ctypes

    class _PreciseLoop(asyncio.SelectorEventLoop):
        """The default loop has no `add_reader`, and before Python 3.13 a clock that ticks every 15.6 ms."""

        def __init__(self) -> None:
            super().__init__()
            self._clock_resolution = time.get_clock_info("perf_counter").resolution

        def time(self) -> float:
            return time.perf_counter()

    class _SharedSocket:
        """Left to multiprocessing, a copy would stay open here if the child died early, and hide its death."""

        def __init__(self, end: socket.socket) -> None:
            self._end = end

        def __reduce__(self) -> tuple[Any, ...]:
            child: Any = get_spawning_popen()
            return socket.fromshare, (self._end.share(child.pid),)

    def new_loop() -> asyncio.AbstractEventLoop:
        _sharpen_timers()
        return _PreciseLoop()

    def on_stop_signal(stop: Callable[[], object]) -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, lambda *_: loop.is_closed() or loop.call_soon_threadsafe(stop))

    def socket_pair() -> tuple[socket.socket, socket.socket]:
        """It is TCP here, which would hold small messages back."""
        ends = socket.socketpair()
        for end in ends:
            end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return ends

    def for_child(end: socket.socket) -> object:
        return _SharedSocket(end)

    def settle_child(niceness: int) -> None:
        """Priorities are strict here, so a lower one would starve beside any busy program. It stays as it is."""
        for number in (signal.SIGINT, signal.SIGBREAK):
            signal.signal(number, signal.SIG_IGN)
        _sharpen_timers()

    def give_way() -> None:
        time.sleep(0)

    def _sharpen_timers() -> None:
        """Otherwise each wait of this process is rounded up to 15.6 ms."""
        ctypes.windll.winmm.timeBeginPeriod(1)

else:
    socket_pair = socket.socketpair
    give_way = os.sched_yield

    def new_loop() -> asyncio.AbstractEventLoop:
        import uvloop

        return uvloop.new_event_loop()

    def on_stop_signal(stop: Callable[[], object]) -> None:
        for number in (signal.SIGTERM, signal.SIGINT):
            asyncio.get_running_loop().add_signal_handler(number, stop)

    def for_child(end: socket.socket) -> object:
        """An argument of a new process, which arrives there as this socket."""
        return end

    def settle_child(niceness: int) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and is the daemon's to handle
        os.nice(niceness)
