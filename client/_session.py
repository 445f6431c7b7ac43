"""The open requests of one connection: what to send, what each message means, and when to give up. No I/O."""

import math
from itertools import count
from typing import Any

import msgpack

from taquin.client._call import Call
from taquin.protocol import limits, names
from taquin.protocol.errors import BusyError, DaemonError, TaquinError

TICK_SECONDS = 0.25  # while requests are open, `tick` is called at least this often
OVERDUE_SECONDS = 60.0  # past its time limit, a request is given up even though the daemon lives
MAX_INTERRUPTIONS = 5  # a request may itself be what kills the daemon
_LEAST_RETRY_SECONDS = 0.01


class Session:
    """Every `now` is a reading of one monotonic clock."""

    def __init__(self) -> None:
        self.calls: dict[int, Call] = {}
        self._ids = count(1)
        self._unsent: list[Call] = []
        self._cancels: list[bytes] = []
        self._resting: list[Call] = []  # to be sent again after a pause
        self._rest_until = math.inf
        # Counts only the time in which somebody listened: a suspended process must not blame the daemon.
        self._listened = 0.0
        self._heard_at = 0.0
        self._ticked_at = 0.0
        self._next_review = 0.0

    @property
    def is_silent(self) -> bool:
        """Whether the daemon has said nothing for longer than a live one would."""
        return bool(self.calls) and self._listened - self._heard_at > limits.SILENCE_SECONDS

    def seconds_to_tick(self, now: float) -> float:
        return min(TICK_SECONDS, max(0.0, self._rest_until - now))

    def submit(self, call: Call) -> None:
        """A request that cannot be sent ends here, with its error."""
        call.id = next(self._ids)
        try:
            call.encode()
        except TaquinError as error:
            call.finish(error)
            return
        if not self.calls:
            self._heard_at = self._listened
        self.calls[call.id] = call
        self._unsent.append(call)

    def cancel(self, call: Call) -> None:
        """Ask for the reply now."""
        if call.cancelled or call.id not in self.calls:
            return
        call.cancelled = True
        if call.sent_at is None:
            self.calls.pop(call.id).end_unanswered()
        else:
            call.due = self._listened + limits.SILENCE_SECONDS
            self._cancels.append(msgpack.packb({"method": names.CANCEL, "params": {"id": call.id}}))

    def abandon(self, call: Call) -> None:
        """Cancel, and ignore the reply."""
        self.cancel(call)
        if self.calls.pop(call.id, None):
            call.end_unanswered()

    def fail_all(self, error_type: type[TaquinError], message: str) -> None:
        for call in list(self.calls.values()):
            self._fail(call, error_type(message))
        self._unsent.clear()

    def frames_to_send(self, now: float) -> list[bytes]:
        frames, self._cancels = self._cancels, []
        unsent, self._unsent = self._unsent, []
        for call in unsent:
            if call.outcome is None:
                call.sent_at, call.due = now, self._listened + call.seconds + OVERDUE_SECONDS
                frames.append(call.frame)
        return frames

    def tick(self, now: float) -> None:
        self._listened += min(now - self._ticked_at, 2 * TICK_SECONDS)
        self._ticked_at = now
        if now >= self._rest_until:
            self._unsent += self._resting
            self._resting, self._rest_until = [], math.inf
        if self._listened >= self._next_review:
            self._next_review = self._listened + TICK_SECONDS
            self._review()

    def receive(self, frame: bytes, now: float) -> None:
        self._heard_at = self._listened
        try:
            message = msgpack.unpackb(frame)
            if "method" in message:
                self._take_notification(message["method"], message.get("params"))
            elif message["id"] is None:
                self._fail_unreadable()
            elif call := self.calls.get(message["id"]):
                self._take_reply(call, message, now)
        except (ValueError, TypeError, LookupError, AttributeError, msgpack.UnpackException):
            self.fail_all(DaemonError, "the daemon sent a message that is not of taquin's protocol")

    def lose_connection(self, now: float, *, was_up: bool) -> None:
        """Everything open goes to the next connection. If this one never was up, no daemon saw any of it."""
        self._resting, self._rest_until = [], math.inf
        self._heard_at = self._listened
        for call in list(self.calls.values()):
            sent_at, call.sent_at, call.due = call.sent_at, None, math.inf
            if call.cancelled:
                self.calls.pop(call.id).end_unanswered()
            elif was_up and sent_at is not None:
                self._resume(call, now - sent_at)
        self._cancels, self._unsent = [], list(self.calls.values())

    def _resume(self, call: Call, spent: float) -> None:
        if call.method == "daemon/stop":  # sent again, it would stop the next daemon too
            self.calls.pop(call.id).finish({})
        elif call.interruptions == MAX_INTERRUPTIONS:
            self._fail(call, DaemonError(f"the daemon was lost {MAX_INTERRUPTIONS + 1} times during this request"))
        else:
            call.interrupt(spent)

    def _review(self) -> None:
        if not any(call.sent_at is not None for call in self.calls.values()):
            self._heard_at = self._listened  # the daemon owes no word
        for call in [call for call in self.calls.values() if call.due < self._listened]:
            if call.cancelled:
                self.abandon(call)
            else:
                self._fail(call, DaemonError(f"the daemon is running, but its reply to {call.method} is long overdue"))

    def _take_notification(self, method: Any, params: Any) -> None:
        if method in (names.SOLUTION, names.PROGRESS) and (call := self.calls.get(params.pop("id"))):
            (call.take_solution if method == names.SOLUTION else call.take_progress)(params)

    def _take_reply(self, call: Call, reply: dict[str, Any], now: float) -> None:
        error = None if reply.get("error") is None else TaquinError.from_wire(reply["error"])
        fields = error.data if error else dict(reply["result"])
        # After a lost daemon, `busy` would cost the caller a request that had been admitted.
        is_deferred = isinstance(error, BusyError) and (call.is_patient or call.interruptions > 0)
        if is_deferred or (call.is_patient and fields.get("stop") == "shutdown"):
            self._rest(call, now + max(fields.get("retry_after", 0), _LEAST_RETRY_SECONDS))
            return
        if error:
            call.take_error(error)
        else:
            call.take_result(fields)
        del self.calls[call.id]

    def _rest(self, call: Call, until: float) -> None:
        if call.cancelled:
            self.calls.pop(call.id).end_unanswered()
        else:
            call.sent_at, call.due = None, math.inf
            self._resting.append(call)
            self._rest_until = min(self._rest_until, until)

    def _fail_unreadable(self) -> None:
        """The daemon could not read a request's id. Reading them as it does shows which."""
        from taquin.protocol import wire

        for call in list(self.calls.values()):
            if isinstance(refusal := wire.read_message(call.frame), wire.Refusal) and refusal.id is None:
                self._fail(call, refusal.error)

    def _fail(self, call: Call, error: TaquinError) -> None:
        if call.sent_at is not None:
            self.cancel(call)
        del self.calls[call.id]
        call.finish(error)
