"""`taquin stdio`: the daemon's methods as JSON-RPC on standard input and output, and a language server."""

import gc
import sys

from taquin.client._address import Address
from taquin.client._channel import Channel
from taquin.client.stdio._bridge import Bridge
from taquin.client.system import is_broken_pipe


def main(endpoint: str | None = None) -> int:
    """Serve until `exit` or the end of the input. Without `endpoint`, the default daemon is started if need be."""
    gc.set_threshold(200_000)  # or half the time of reading a long file goes to looking for cycles among its boards
    channel = Channel(Address(endpoint))
    # The interpreter aborts at exit if a thread is still reading `sys.stdin` itself.
    source = open(sys.stdin.fileno(), "rb", closefd=False)  # noqa: SIM115
    try:
        return Bridge(channel, sys.stdout.fileno()).serve(source)
    except OSError as error:
        if is_broken_pipe(error) or isinstance(error, ConnectionResetError):
            return 1
        raise
    finally:
        channel.close()
