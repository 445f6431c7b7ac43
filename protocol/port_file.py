"""Stands in for a Unix socket on Windows: a file that only its user can read, with a loopback port and the key to it.

The key is the public half of a CURVE pair that the daemon makes at each start. The handshake never sends it, so only
a reader of the file can connect, and no other program on that port can pose as the daemon.
"""

import os
import time
from contextlib import suppress
from typing import BinaryIO

from taquin.protocol import system

_FORMAT = b"taquin-port 1"
_REPLACE_SECONDS = 2


def path_of(endpoint: str) -> str | None:
    """None for an endpoint that ZeroMQ takes as it is."""
    return endpoint.removeprefix("ipc://") if endpoint.startswith("ipc://") and not system.HAS_UNIX_SOCKETS else None


def publish(path: str, endpoint: str, server_key: bytes) -> BinaryIO:
    """Replace a dead daemon's file. The new one counts for as long as it stays open."""
    give_up = time.perf_counter() + _REPLACE_SECONDS
    while os.path.lexists(path) and time.perf_counter() < give_up:
        try:
            os.unlink(path)
        except OSError:  # a client is reading it
            time.sleep(0.005)
    file = open(path, "wb", buffering=0, opener=system.create_private)  # noqa: SIM115
    file.write(b"\n".join([_FORMAT, endpoint.encode(), server_key, b""]))
    return file


def read(path: str) -> tuple[str, bytes] | None:
    """A live daemon's TCP endpoint and key. The key is empty if the daemon was given keys of the user's own."""
    with suppress(OSError, ValueError), open(path, "rb") as file:
        stamp, endpoint, server_key, _ = file.read(1024).split(b"\n")
        if stamp == _FORMAT and is_held(path):
            return endpoint.decode(), server_key
    return None


def is_held(path: str) -> bool:
    """Windows refuses other writers until the daemon ends, however it ends. Its port may be anybody's by then."""
    try:
        open(path, "r+b").close()
    except OSError as error:
        return isinstance(error, PermissionError)
    return False


def is_port_file(path: str) -> bool:
    """A power cut may have left it blank."""
    with suppress(PermissionError), open(path, "rb") as file:
        return _FORMAT.startswith(file.read(len(_FORMAT)).rstrip(b"\0"))
    return False
