"""Carries a session over one connection after another. Nothing here blocks: the caller waits, then calls `pump`."""

import math
import os
from time import perf_counter
from typing import TYPE_CHECKING

from taquin.client._address import START_SECONDS, Address
from taquin.client._dealer import Dealer
from taquin.client._session import Session
from taquin.protocol import limits, locations
from taquin.protocol.errors import DaemonError, RequestCancelledError

if TYPE_CHECKING:
    from taquin.client._launch import Launch

_MESSAGES_PER_PUMP = 128


class Link:
    """A session, its current socket, and the policy for getting another."""

    def __init__(self, address: Address) -> None:
        self.session = Session()
        self.dealer: Dealer | None = None
        self.pid = os.getpid()
        self._address = address
        self._down_since = math.inf
        self._retry_at = 0.0
        self._launch: Launch | None = None

    def seconds_to_wait(self) -> float:
        """How long the caller may wait for the dealer's sockets."""
        if self.dealer and self.dealer.is_lost:
            return 0.0
        now = perf_counter()
        seconds = self.session.seconds_to_tick(now)
        return seconds if self.dealer else min(seconds, max(0.0, self._retry_at - now))

    def flush(self) -> None:
        """Send what the session has to send, connecting first if need be."""
        now = perf_counter()
        if self.dealer is None:
            if not self.session.calls or now < self._retry_at:
                return
            try:
                self._connect()
            except DaemonError as error:
                self._give_up(error.message)
                return
        assert self.dealer is not None
        for frame in self.session.frames_to_send(now):
            self.dealer.send(frame)

    def pump(self, *, has_message: bool, has_event: bool) -> None:
        """Take in what has arrived, and replace the connection if it is lost."""
        session, dealer, now = self.session, self.dealer, perf_counter()
        session.tick(now)
        if dealer is None:
            return
        if has_event:
            dealer.read_events()
        if has_message or (dealer.is_lost and dealer.has_message()):
            self._down_since = math.inf
            for _ in range(_MESSAGES_PER_PUMP):
                session.receive(dealer.socket.recv(), now)
                if not session.calls or not dealer.has_message():
                    break
        elif dealer.is_lost or session.is_silent:
            self._recover(dealer, now)

    def close(self) -> None:
        self.session.fail_all(RequestCancelledError, "the client was closed")
        self.flush()
        self._disconnect()

    def _connect(self) -> None:
        self.dealer = Dealer(self._address)

    def _disconnect(self) -> None:
        if self.dealer:
            self.dealer.close()
        self.dealer = None

    def _recover(self, dealer: Dealer, now: float) -> None:
        self._disconnect()
        self.session.lose_connection(now, was_up=dealer.was_up)
        if not self.session.calls:
            self._down_since = math.inf
            return
        # A long gap is the caller's: nobody tried to connect meanwhile.
        if self._down_since == math.inf or now - self._retry_at > 2 * limits.SILENCE_SECONDS:
            self._down_since, self._launch = now, None
        down_for = now - self._down_since
        self._retry_at = now + min(0.25, 0.005 + down_for / 20)
        try:
            self._persist(dealer, down_for)
        except DaemonError as error:
            self._give_up(error.message)

    def _persist(self, dealer: Dealer, down_for: float) -> None:
        """Start a daemon if that may help, and raise if trying again will not."""
        address, endpoint = self._address, self._address.endpoint
        is_late = down_for >= address.connect_timeout
        is_vacant = dealer.is_lost and not dealer.was_hung_up_on
        if is_vacant and address.starts_daemon and not dealer.was_rejected:
            if down_for > START_SECONDS:
                raise DaemonError(f"the daemon for {endpoint} did not come up: see {locations.log_file(endpoint)}")
            self._start_daemon()
        elif dealer.was_rejected or (dealer.was_hung_up_on and not dealer.was_up and is_late):
            advice = "check both keys, and that it allows yours" if address.curve_options else "it may need CURVE keys"
            raise DaemonError(f"the daemon at {endpoint} refused the connection: {advice}")
        elif is_late and not dealer.is_lost:
            raise DaemonError(f"the daemon at {endpoint} does not answer")
        elif is_late and is_vacant:
            raise DaemonError(f"no daemon answers at {endpoint}: `taquin daemon start` starts one")

    def _start_daemon(self) -> None:
        from taquin.client._launch import auto_start

        if self._launch and self._launch.error:
            raise DaemonError(self._launch.error)
        self._launch = auto_start(self._address.endpoint)

    def _give_up(self, message: str) -> None:
        self.session.fail_all(DaemonError, message)
        self._down_since, self._retry_at = math.inf, 0.0
