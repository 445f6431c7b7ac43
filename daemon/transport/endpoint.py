"""Claims an endpoint: one daemon for each, and only for those who may connect."""

import errno
import ipaddress
import os
import socket
import stat
import threading
import time
from collections.abc import Container, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import zmq
from filelock import FileLock, Timeout
from zmq.utils import z85

from taquin.protocol import locations, port_file
from taquin.protocol.errors import DaemonError
from taquin.protocol.limits import KEEPALIVE, MAX_MESSAGE_BYTES
from taquin.protocol.system import HAS_UNIX_SOCKETS

_HANDOVER_SECONDS = 3  # for a daemon that holds the lock to bind, or to finish exiting


class AlreadyRunningError(DaemonError):
    """Another daemon has the endpoint."""


class Endpoint:
    """A bound ROUTER socket. This kind has a TCP address, and the kinds below a path."""

    def __init__(self, router: "zmq.Socket[bytes]", address: str, is_curve: bool) -> None:
        self.socket, self.address, self.is_curve = router, address, is_curve
        self._open()

    def restore(self) -> None:
        """Bind again if the socket's file was deleted, as cleaners of /tmp do."""

    def remove_file(self) -> None:
        """New clients no longer find this daemon by its path."""

    def _open(self) -> None:
        self.address = self._bind(self.address.replace("tcp://localhost:", "tcp://127.0.0.1:"))

    def _bind(self, address: str) -> str:
        """Returns the address with its port, which may have been `*`."""
        try:
            self.socket.bind(address)
        except zmq.ZMQError as error:
            raise DaemonError(f"cannot bind {self.address}: {zmq.strerror(error.errno or 0)}") from None
        return self.socket.get_string(zmq.LAST_ENDPOINT)


class _UnixEndpoint(Endpoint):
    _path: str | None
    _inode: int

    def restore(self) -> None:
        if self._path is not None and not os.path.lexists(self._path):
            with suppress(OSError, DaemonError):
                locations.make_runtime_dir()
                self._open()

    def remove_file(self) -> None:
        path, self._path = self._path, None
        with suppress(OSError):
            if path is not None and os.lstat(path).st_ino == self._inode:
                os.unlink(path)

    def _open(self) -> None:
        self._path = path = _ipc_path(self.address)
        mask = os.umask(0o177)  # only this user may connect, wherever the file is
        try:
            self._bind(self.address)
        finally:
            os.umask(mask)
        self._inode = os.lstat(path).st_ino

    @staticmethod
    def is_socket(path: str) -> bool:
        return stat.S_ISSOCK(os.lstat(path).st_mode)

    @staticmethod
    def is_listening(path: str) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:  # type: ignore[attr-defined, unused-ignore]
            probe.setblocking(False)
            # Any other error means that it is busy, or somebody else's.
            return probe.connect_ex(path) not in (errno.ECONNREFUSED, errno.ENOENT)


class _PortFileEndpoint(Endpoint):
    is_socket = staticmethod(port_file.is_port_file)
    is_listening = staticmethod(port_file.is_held)

    def remove_file(self) -> None:
        if not self._file.closed:
            self._file.close()
            with suppress(OSError):
                os.unlink(self._file.name)

    def _open(self) -> None:
        server_key = b""
        if not self.is_curve:
            server_key, self.socket.curve_secretkey = zmq.curve_keypair()
            self.socket.curve_server = True
        self._file = port_file.publish(_ipc_path(self.address), self._bind("tcp://127.0.0.1:*"), server_key)


_IpcEndpoint = _UnixEndpoint if HAS_UNIX_SOCKETS else _PortFileEndpoint


@contextmanager
def claim(address: str, key: str | None, allow: str | None) -> Iterator[Endpoint]:
    _check_access(address, key, allow)
    with ExitStack() as stack:
        stack.callback(_lock(address).release)
        if path := _ipc_path(address):
            _require_free(path)
        context = zmq.Context()
        stack.callback(context.term)
        router = context.socket(zmq.ROUTER)
        stack.callback(router.close)
        if key and allow:
            _require_curve(router, key, allow)
        router.router_mandatory = True
        router.sndhwm = router.rcvhwm = 128
        router.backlog = 1024
        router.linger = 500
        router.ipv6 = "[" in address
        for name, value in KEEPALIVE.items():
            setattr(router, name, value)
        # Past this libzmq drops the peer without a word, so it lies well above the limit that gets `too_large`.
        router.maxmsgsize = 4 * MAX_MESSAGE_BYTES
        endpoint = (_IpcEndpoint if path else Endpoint)(router, address, is_curve=bool(key))
        stack.callback(endpoint.remove_file)
        yield endpoint


def _ipc_path(address: str) -> str:
    """Empty for a TCP address."""
    return os.path.abspath(address.removeprefix("ipc://")) if address.startswith("ipc://") else ""


def _check_access(address: str, key: str | None, allow: str | None) -> None:
    if bool(key) != bool(allow):
        raise DaemonError("--key and --allow go together: a key alone would admit anyone who knows its public half")
    if address.startswith("tcp://"):
        if not key and not _is_loopback(address.removeprefix("tcp://").rpartition(":")[0]):
            raise DaemonError(f"{address} reaches beyond loopback, so it needs --key and --allow: see `taquin keys`")
    elif not address.startswith("ipc://") or address[6:7] in ("", "@", "*"):
        raise DaemonError(f"the endpoint must be ipc://PATH or tcp://HOST:PORT, not {address!r}")
    elif HAS_UNIX_SOCKETS and len(os.fsencode(address[6:])) > zmq.IPC_PATH_MAX_LEN:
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
    give_up = time.perf_counter() + _HANDOVER_SECONDS
    while True:
        try:
            lock.acquire(timeout=0.02, poll_interval=0.01)
            return lock
        except Timeout:
            if not path or _IpcEndpoint.is_listening(path) or time.perf_counter() > give_up:
                raise AlreadyRunningError(f"a daemon is already running at {address}") from None


def _require_free(path: str) -> None:
    """`bind` replaces whatever is at the path, which is right only for the socket of a daemon that died."""
    with suppress(FileNotFoundError):
        if not _IpcEndpoint.is_socket(path):
            raise DaemonError(f"{path} exists and is not a socket, so it is left alone: choose another endpoint")
        if _IpcEndpoint.is_listening(path):
            raise AlreadyRunningError(f"another program is listening at {path}")


def _require_curve(router: "zmq.Socket[bytes]", key: str, allow: str) -> None:
    """CURVE alone admits any client that knows the public key. ZAP adds the list of those allowed."""
    from zmq.auth import load_certificate, load_certificates

    try:
        public, secret = load_certificate(key)
        if secret is None:
            raise ValueError(f"{key} holds no secret key: give the file that ends in .key_secret")
        if not (allowed := load_certificates(allow)):
            raise ValueError(f"{allow} holds no client's .key file")
        router.curve_publickey, router.curve_secretkey = public, secret
    except (OSError, ValueError, zmq.ZMQError) as error:
        raise DaemonError(f"cannot read the keys: {error}") from None
    router.curve_server = True
    router.zap_domain = b"taquin"
    requests = router.context.socket(zmq.REP)
    requests.bind("inproc://zeromq.zap.01")
    threading.Thread(target=_authenticate, args=(requests, allowed), name="zap", daemon=True).start()


def _authenticate(requests: "zmq.Socket[bytes]", allowed: Container[bytes]) -> None:
    """Answers as ZeroMQ's RFC 27 says. pyzmq's own authenticator does not run on Windows' default event loop."""
    with requests, suppress(zmq.ContextTerminated):
        while True:
            version, request_id, *_, public_key = requests.recv_multipart()
            status = b"200" if z85.encode(public_key) in allowed else b"400"
            requests.send_multipart([version, request_id, status, b"", b"", b""])
