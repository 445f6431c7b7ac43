"""One request, from its first submission to its reply, however many daemons that takes. No I/O."""

import math
from collections import deque
from collections.abc import Callable

import msgpack

from taquin.protocol import limits, names
from taquin.protocol.errors import RequestCancelledError, TaquinError
from taquin.protocol.results import Progress
from taquin.protocol.signatures import Map, OnProgress, Outcome, encode, given

MAX_UNREAD_UPDATES = 64
_OF_THE_MOVES = ("moves", "length", "counts", "solver", "heuristic", "weight")
_TIMED_BY_DEFAULT = {
    "solve": names.SOLVE_SECONDS,
    "hint": names.HINT_SECONDS,
    "scramble": names.SCRAMBLE_SECONDS,
    "review": names.REVIEW_SECONDS,
}


class Call:
    """A request's parameters, the updates that nobody has read yet, and at last its outcome."""

    def __init__(self, method: str, params: Map | None = None, *, is_patient: bool = False) -> None:
        self.method = method
        self.params = given(params or {})
        self.is_patient = is_patient  # it waits out a daemon that is busy or stopping
        self.updates: deque[tuple[str, Map]] = deque()
        self.outcome: Outcome | None = None
        self.on_change: Callable[[], object] | None = None
        self.cancelled = False
        self.interruptions = 0
        # The session's bookkeeping.
        self.id = 0
        self.frame = b""
        self.sent_at: float | None = None
        self.due = math.inf

        self._best: Map | None = None
        self._bound = 0
        self._spent = 0.0

    @property
    def has_unread(self) -> bool:
        return self.outcome is not None or bool(self.updates)

    @property
    def seconds(self) -> float:
        """How long the daemon may take by the clock on the wall."""
        params = self.params
        if self.method == "prepare" or params.get("priority") == "background":
            return math.inf
        if (limit := params.get("time_limit")) is not None:
            return limit if isinstance(limit, int | float) and limit >= 0 else math.inf
        if params.get("optimal") or params.get("all_solutions") or params.get("solver") in ("astar", "idastar"):
            return math.inf
        return _TIMED_BY_DEFAULT.get(self.method, 0.0)

    def encode(self) -> None:
        self.frame = encode({"id": self.id, "method": self.method, "params": self.params}, self.method)

    def result(self) -> Map:
        if isinstance(self.outcome, TaquinError):
            raise self.outcome
        assert self.outcome is not None
        return self.outcome

    def next_solution(self, on_progress: OnProgress | None) -> Map | None:
        """The oldest unread solution, after reporting the progress that came before it."""
        while self.updates:
            method, update = self.updates.popleft()
            if method == names.SOLUTION:
                return update
            if on_progress:
                on_progress(Progress.from_wire(update))
        return None

    def report_progress(self, on_progress: OnProgress | None) -> None:
        """For a caller that wants no solution but the last."""
        while self.next_solution(on_progress):
            pass

    def interrupt(self, spent: float) -> None:
        """The daemon was lost after working `spent` seconds: ask the next one only for what is left."""
        self.interruptions += 1
        if self.method != "solve":
            return
        self._spent += spent
        # The caller may have changed its board since.
        self.params = msgpack.unpackb(self.frame, strict_map_key=False)["params"]
        if self.seconds < math.inf:
            self.params["time_limit"] = max(0.0, self.seconds - spent)
        if self._best is not None:
            self.params["known"] = self._best["moves"]
        self.encode()

    def take_progress(self, progress: Map) -> None:
        if (bound := progress.get("lower_bound")) is not None:
            progress["lower_bound"] = self._bound = max(self._bound, bound)
        if self.updates and self.updates[-1][0] == names.PROGRESS:
            self.updates.pop()
        self._post(names.PROGRESS, progress)

    def take_solution(self, solution: Map) -> None:
        self._bound = max(self._bound, solution["lower_bound"])
        if self._best is None or solution["length"] < self._best["length"]:
            self._best = self._merged(solution) if self.interruptions else solution
            self._post(names.SOLUTION, dict(self._best))

    def take_result(self, result: Map) -> None:
        if self.interruptions and self.method == "solve":
            self._bound = max(self._bound, result["lower_bound"])
            result = self._merged(result)
            if result["optimal"] and "all_solutions" not in self.params:
                result["stop"] = "optimal"
        self.finish(result)

    def take_error(self, error: TaquinError) -> None:
        """A solution from an earlier daemon outranks a later one's having none."""
        if self._best is None or error.kind not in ("cancelled", "not_found"):
            self.finish(error)
        else:
            stop = error.data.get("stop", "cancelled" if error.kind == "cancelled" else "time_limit")
            self.finish({**self._bounded(self._best), "stop": stop})

    def end_unanswered(self) -> None:
        """It is cancelled, and no daemon will reply."""
        self.take_error(RequestCancelledError("the request was cancelled before it had any result"))

    def finish(self, outcome: Outcome) -> None:
        self.outcome = outcome
        if self.on_change:
            self.on_change()

    def _merged(self, solution: Map) -> Map:
        """What this daemon says, with what those before it found."""
        merged = {**solution, "elapsed": solution["elapsed"] + self._spent}
        if self._best is not None and self._best["length"] <= solution["length"]:
            merged.pop("weight", None)
            merged |= {name: self._best[name] for name in _OF_THE_MOVES if name in self._best}
        return self._bounded(merged)

    def _bounded(self, solution: Map) -> Map:
        return {**solution, "lower_bound": self._bound, "optimal": self._bound == solution["length"]}

    def _post(self, method: str, update: Map) -> None:
        """Behind a slow reader, the oldest updates give way."""
        updates = self.updates
        updates.append((method, update))
        while len(updates) > MAX_UNREAD_UPDATES or sum(u.get("length", 0) for _, u in updates) > limits.MAX_MOVES:
            updates.popleft()
        if self.on_change:
            self.on_change()
