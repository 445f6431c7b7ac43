"""Claims an endpoint: one daemon for each, and only for those who may connect."""

import ipaddress
import os
import socket
import stat
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import zmq
from filelock import FileLock, Timeout

from taquin.protocol import locations
from taquin.protocol.errors import DaemonError
from taquin.protocol.limits import KEEPALIVE, MAX_MESSAGE_BYTES

_ZAP_DOMAIN = "taquin"
_HANDOVER_SECONDS = 3  # for a daemon that holds the lock to bind, or to finish exiting


class AlreadyRunningError(DaemonError):
    """Another daemon has the endpoint."""


class Endpoint:
    """A bound ROUTER socket."""

    def __init__(self, router: "zmq.Socket[bytes]", address: str, is_curve: bool) -> None:
        self.socket, self.address, self.is_curve = router, address, is_curve
        self._path = _ipc_path(address)
        self._bind()
        if self._path is None:
            self.address = router.get_string(zmq.LAST_ENDPOINT)  # the port may have been `*`

    def restore(self) -> None:
        """Bind again if the socket's file was deleted, as cleaners of /tmp do."""
        if self._path is not None and not os.path.lexists(self._path):
            with suppress(OSError, DaemonError):
                locations.make_runtime_dir()
                self._bind()

    def remove_file(self) -> None:
        path, self._path = self._path, None
        with suppress(OSError):
            if path is not None and os.lstat(path).st_ino == self._inode:
                os.unlink(path)

    def _bind(self) -> None:
        mask = os.umask(0o177)  # only this user may connect, wherever the file is
        try:
            self.socket.bind(self.address.replace("tcp://localhost:", "tcp://127.0.0.1:"))
        except zmq.ZMQError as error:
            raise DaemonError(f"cannot bind {self.address}: {os.strerror(error.errno or 0)}") from None
        finally:
            os.umask(mask)
        self._inode = os.lstat(self._path).st_ino if self._path else 0


@contextmanager
def claim(address: str, key: str | None, allow: str | None) -> Iterator[Endpoint]:
    _check_access(address, key, allow)
    with ExitStack() as stack:
        stack.callback(_lock(address).release)
        if (path := _ipc_path(address)) is not None:
            _require_free(path)
        context = zmq.Context()
        stack.callback(context.term)
        router = context.socket(zmq.ROUTER)
        if key and allow:
            stack.enter_context(_curve(router, key, allow))
        stack.callback(router.close)
        router.router_mandatory = True
        router.sndhwm = router.rcvhwm = 128
        router.backlog = 1024
        router.linger = 500
        router.ipv6 = "[" in address
        for name, value in KEEPALIVE.items():
            setattr(router, name, value)
        # Past this libzmq drops the peer without a word, so it lies well above the limit that gets `too_large`.
        router.maxmsgsize = 4 * MAX_MESSAGE_BYTES
        endpoint = Endpoint(router, address, is_curve=bool(key))
        stack.callback(endpoint.remove_file)
        yield endpoint


def _ipc_path(address: str) -> str | None:
    return os.path.abspath(address.removeprefix("ipc://")) if address.startswith("ipc://") else None


def _check_access(address: str, key: str | None, allow: str | None) -> None:
    if bool(key) != bool(allow):
        raise DaemonError("--key and --allow go together: a key alone would admit anyone who knows its public half")
    if address.startswith("tcp://"):
        if not key and not _is_loopback(address.removeprefix("tcp://").rpartition(":")[0]):
            raise DaemonError(f"{address} reaches beyond loopback, so it needs --key and --allow: see `taquin keys`")
    elif not address.startswith("ipc://") or address[6:7] in ("", "@", "*"):
        raise DaemonError(f"the endpoint must be ipc://PATH or tcp://HOST:PORT, not {address!r}")
    elif len(os.fsencode(address[6:])) > zmq.IPC_PATH_MAX_LEN:
        raise DaemonError(f"the path of {address} is too long: a socket's holds {zmq.IPC_PATH_MAX_LEN} bytes")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def _lock(address: str) -> FileLock:
    """A second `bind` would take an ipc path from the live daemon, so the daemon holds a lock all its life."""
    locations.make_runtime_dir()
    path = _ipc_path(address)
    name = os.path.realpath(path) if path else f"{address}{os.getpid()}" if address.endswith("*") else address
    lock = FileLock(Path(locations.log_file(name)).with_suffix(".lock"))
    give_up = time.monotonic() + _HANDOVER_SECONDS
    while True:
        try:
            lock.acquire(timeout=0.02, poll_interval=0.01)
            return lock
        except Timeout:
            if path is None or _is_listening(path) or time.monotonic() > give_up:
                raise AlreadyRunningError(f"a daemon is already running at {address}") from None


def _require_free(path: str) -> None:
    """`bind` replaces whatever is at the path, which is right only for the socket of a daemon that died."""
    with suppress(FileNotFoundError):
        if not stat.S_ISSOCK(os.lstat(path).st_mode):
            raise DaemonError(f"{path} exists and is not a socket, so it is left alone: choose another endpoint")
        if _is_listening(path):
            raise AlreadyRunningError(f"another program is listening at {path}")


def _is_listening(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        try:
            probe.connect(path)
        except (ConnectionRefusedError, FileNotFoundError):
            return False
        except OSError:  # it is busy, or somebody else's
            return True
        return True


@contextmanager
def _curve(router: "zmq.Socket[bytes]", key: str, allow: str) -> Iterator[None]:
    """CURVE alone admits any client that knows the public key. ZAP adds the list of those allowed."""
    from zmq.auth import load_certificate, load_certificates
    from zmq.auth.thread import ThreadAuthenticator

    try:
        public, secret = load_certificate(key)
        if secret is None:
            raise ValueError(f"{key} holds no secret key: give the file that ends in .key_secret")
        if not load_certificates(allow):
            raise ValueError(f"{allow} holds no client's .key file")
        router.curve_publickey, router.curve_secretkey = public, secret
    except (OSError, ValueError, zmq.ZMQError) as error:
        router.close()
        raise DaemonError(f"cannot read the keys: {error}") from None
    router.curve_server = True
    router.zap_domain = _ZAP_DOMAIN.encode()
    authenticator = ThreadAuthenticator(router.context)
    authenticator.start()
    try:
        authenticator.configure_curve(_ZAP_DOMAIN, allow)
        yield
    finally:
        authenticator.stop()
