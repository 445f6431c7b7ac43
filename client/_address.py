"""Which daemon a client talks to."""

import os
from abc import ABC, abstractmethod

from taquin.client._keys import KeyPath, curve_options
from taquin.protocol import locations, system
from taquin.protocol.errors import InvalidParamsError

CONNECT_SECONDS = 5.0
START_SECONDS = 30.0  # for a daemon that this client starts, on a machine that may be very busy
_LOCAL = ("ipc://", "tcp://127.0.0.1:", "tcp://localhost:")


class Address:
    """A daemon's endpoint, the keys to it, and what to do when nobody is there."""

    def __init__(
        self,
        endpoint: str | None,
        server_key: KeyPath | None = None,
        client_key: KeyPath | None = None,
        connect_timeout: float = CONNECT_SECONDS,
    ) -> None:
        self.endpoint = endpoint or locations.default_endpoint()
        self.connect_timeout = connect_timeout
        self.is_in_runtime_dir = self.endpoint.startswith("ipc://" + os.path.join(system.runtime_dir(), ""))
        if not self.is_in_runtime_dir:  # keys in the environment are not meant for the user's own daemon
            server_key = server_key or os.environ.get("TAQUIN_SERVER_KEY")
            client_key = client_key or os.environ.get("TAQUIN_CLIENT_KEY")
        self.curve_options: dict[str, bytes] = {}
        if server_key and client_key:
            self.curve_options = curve_options(server_key, client_key)
        elif server_key or client_key:
            raise InvalidParamsError(
                "CURVE needs both server_key and client_key (or TAQUIN_SERVER_KEY and TAQUIN_CLIENT_KEY)"
            )
        self.is_local = self.endpoint.startswith(_LOCAL)
        self.starts_daemon = not endpoint and not self.curve_options and self.is_local


class BaseClient(ABC):
    def __init__(
        self,
        endpoint: str | None = None,
        *,
        server_key: KeyPath | None = None,
        client_key: KeyPath | None = None,
        connect_timeout: float = CONNECT_SECONDS,
    ) -> None:
        """Without `endpoint`, use the default daemon, and start it if none runs. Any other is tried for
        `connect_timeout` seconds. CURVE takes the daemon's public key file and this client's secret one.
        """
        address = Address(endpoint, server_key, client_key, connect_timeout)
        self.endpoint = address.endpoint
        self._set_up(address)

    @abstractmethod
    def _set_up(self, address: Address) -> None: ...
