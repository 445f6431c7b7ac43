"""A builder: a low-priority process that builds one kernel or set of tables after another, and the daemon's end of it.

It sends how much is done, which is its sign of life too, any warnings, and last None or what went wrong.
"""

import asyncio
import gc
import socket
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from taquin.daemon.workers.messages import Unframer, frame
from taquin.daemon.workers.spawn import spawn
from taquin.solvers.compiled.cache import OtherProcessorWarning
from taquin.solvers.model.resources import Buildable

HANG_SECONDS = 20  # of silence, after which a builder is killed
KILLED = RuntimeError("its builder was killed, or hung")
_PULSE_SECONDS = 0.1
_NICENESS = 10


class Builder:
    def __init__(self, folder: Path, threads: int, cap: int) -> None:
        """Raises OSError if no process can be started."""
        self.folder = folder
        self._process, self._channel = spawn(_serve, _NICENESS, folder, threads, cap)
        self._streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def build(
        self, item: Buildable, progress: Callable[[float], None], warn: Callable[[str], None]
    ) -> Exception | None:
        """Returns what went wrong. Counting silent seconds one by one spares the builders of a machine that slept."""
        reader, writer = self._streams = self._streams or await asyncio.open_connection(sock=self._channel)
        unframer, silent_seconds = Unframer(), 0
        with suppress(ConnectionError):
            if not writer.is_closing():
                writer.write(frame([item]))
            while silent_seconds < HANG_SECONDS and not reader.at_eof():
                silent_seconds += 1
                with suppress(TimeoutError):
                    async with asyncio.timeout(1):  # `wait_for` loses a cancel that comes together with data
                        data = await reader.read(2**16)
                    for message in unframer.feed(data):
                        if message is None or isinstance(message, Exception):
                            return message
                        silent_seconds = 0
                        warn(message) if isinstance(message, str) else progress(message)
        return KILLED

    async def stop(self) -> None:
        self._process.kill()
        (self._streams[1] if self._streams else self._channel).close()
        await asyncio.to_thread(self._process.join)


def _serve(channel: socket.socket, folder: Path, threads: int, cap: int) -> None:
    unframer = Unframer()
    with suppress(ConnectionError):
        while data := channel.recv(2**16):
            for item in unframer.feed(data):
                # Collecting the compiler's garbage would take a seventh of its time, and a builder soon exits.
                gc.freeze()
                if isinstance(item, str):
                    gc.disable()
                else:
                    gc.enable()
                _build(channel, item, folder, threads, cap)


def _build(channel: socket.socket, item: Buildable, folder: Path, threads: int, cap: int) -> None:
    fractions, is_done = [0.0], threading.Event()

    def pulse() -> None:
        while not is_done.is_set():
            channel.sendall(frame([float(fractions[-1])]))
            is_done.wait(_PULSE_SECONDS)

    (pulsing := threading.Thread(target=pulse)).start()
    failure = None
    with warnings.catch_warnings(record=True, action="always", category=OtherProcessorWarning) as caught:
        try:
            from taquin.solvers.runtime.builder import build

            build(item, folder, threads, cap, fractions.append)
        except Exception as error:
            failure = error if isinstance(error, OSError) else RuntimeError(str(error) or repr(error))
    is_done.set()
    pulsing.join()
    texts = {str(warning.message) for warning in caught if warning.category is OtherProcessorWarning}
    channel.sendall(frame([*texts, failure]))
