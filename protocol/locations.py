"""Where the cache and the default socket are. Clients and the daemon must agree on it."""

import os
import zlib

from taquin.protocol.errors import DaemonError
from taquin.protocol.system import is_private_dir, runtime_dir
from taquin.protocol.version import VERSION

# Exit statuses of `python -m taquin.daemon`.
EXIT_CANNOT_START = 3
EXIT_ALREADY_RUNNING = 75
ANNOUNCEMENT = b"taquin: bound\n"  # on its standard error, with `--announce`


def cache_dir() -> str:
    if chosen := os.environ.get("TAQUIN_CACHE_DIR"):
        return os.path.abspath(chosen)
    import platformdirs

    return platformdirs.user_cache_dir("taquin", appauthor=False)


def default_endpoint() -> str:
    if chosen := os.environ.get("TAQUIN_ENDPOINT"):
        return chosen
    cache = zlib.crc32(os.fsencode(os.path.normcase(cache_dir())))
    return "ipc://" + os.path.join(runtime_dir(), f"{VERSION}-{cache:08x}.sock")


def log_file(endpoint: str) -> str:
    return os.path.join(runtime_dir(), f"daemon-{zlib.crc32(os.fsencode(endpoint)):08x}.log")


def make_runtime_dir() -> None:
    """In a directory that others can enter, anyone could pose as the daemon."""
    directory = runtime_dir()
    try:
        os.makedirs(directory, mode=0o700, exist_ok=True)
        status = os.lstat(directory)
    except OSError as error:
        raise DaemonError(f"cannot make the directory {directory}: {error.strerror}") from None
    if not is_private_dir(status):
        raise DaemonError(f"{directory} must be a directory that only you can enter: remove it, or set XDG_RUNTIME_DIR")
