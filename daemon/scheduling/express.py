"""The express path: a small solve goes to one worker as it came, and comes back as its encoded reply.

The daemon only glances at such a message, so this takes a fraction of the time of an ordinary request. What the worker
cannot settle within moments comes back, and goes on as an ordinary request from where it stands.
"""

from collections.abc import Callable
from typing import NamedTuple

import msgpack

from taquin.daemon.scheduling.scheduler import Scheduler
from taquin.daemon.scheduling.worker_handle import PROOF_COST, ExpressSolve, WorkerHandle
from taquin.daemon.workers.messages import LOOKUPS_A_BATCH, ExpressResult
from taquin.protocol.requests import has_text
from taquin.protocol.wire import RequestId, read_id
from taquin.solvers.methods.request import Request
from taquin.solvers.plans.auto import SHORTCUT_CELLS

_LONGEST_FRAME = 250
_LOOKUP_CELLS = 10  # a larger board takes a proof
_ROOM = 500  # of one worker, in lookups: some tens of milliseconds


class Glance(NamedTuple):
    id: RequestId
    cells: int
    is_background: bool


def glance(frame: bytes) -> Glance | None:
    """None unless it looks like a small solve. The worker checks the rest."""
    if len(frame) > _LONGEST_FRAME:
        return None
    try:
        message = msgpack.unpackb(frame)
        params, request_id = message["params"], read_id(message["id"])
        cells = len(params["board"]) * len(params["board"][0])
    except (ValueError, TypeError, LookupError, msgpack.UnpackException):
        return None
    is_plain = message.get("method") == "solve" and not params.get("stream") and params.get("solver") in (None, "auto")
    if not is_plain or request_id is None or cells > SHORTCUT_CELLS or has_text(params):
        return None
    return Glance(request_id, cells, params.get("priority") == "background")


class ExpressLane:
    """A worker answers in the order in which it was asked."""

    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler, self._last_worker = scheduler, scheduler.workers[0]

    def admit(self, request: Request, frame: bytes, small: Glance, on_result: Callable[[ExpressResult], None]) -> bool:
        """False if it must go the ordinary way."""
        is_proof, client = small.cells > _LOOKUP_CELLS, request.client
        # A proof is a search, and must not go before other clients' searches, nor those of a higher priority.
        if is_proof and any(
            other.client != client or (small.is_background and not other.is_background)
            for other in self._scheduler.requests
        ):
            return False
        worker = self._last_worker
        if is_proof or not 0 < len(worker.outbox) < LOOKUPS_A_BATCH or worker.express_proofs or worker.current:
            worker = self._last_worker = min(self._scheduler.workers, key=_wait)
        if not worker.is_up or worker.express_cost + (PROOF_COST if is_proof else 1) > _ROOM:
            return False
        if worker.express_proofs > 1 and any(each.is_proof and each.client != client for each in worker.express):
            return False  # as an ordinary request it waits for one of them at most
        worker.express.append(ExpressSolve(client, is_proof, on_result))
        worker.express_proofs += is_proof
        worker.outbox.append((frame, request.arrived, not is_proof))
        return True

    def take(self, worker: WorkerHandle, result: ExpressResult) -> None:
        solve = worker.express.popleft()
        worker.express_proofs -= solve.is_proof
        solve.on_result(result)

    def recall(self) -> None:
        """Have all go on as ordinary requests, without waiting for the workers, whose results are then ignored."""
        for solve in [solve for worker in self._scheduler.workers for solve in worker.express]:
            on_result, solve.on_result = solve.on_result, bool
            on_result(None)


def _wait(worker: WorkerHandle) -> float:
    return int(worker.load) + (worker.current is not None) / 2 if worker.is_up else _ROOM
