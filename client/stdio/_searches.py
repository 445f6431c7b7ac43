"""Solves the boards that an editor shows, a few at a time. No I/O.

Each board gets a brief search. Those nearest to where the user works then get a long one, unless they are proven.
"""

from collections.abc import Container, Iterable, Sequence
from itertools import islice

from taquin.client._call import Call
from taquin.client._session import Session
from taquin.protocol import names
from taquin.protocol.errors import DaemonError, NotFoundError, TaquinError
from taquin.protocol.signatures import Map

# A background request's time stands still while kernels load, so a first answer must not be one.
_EFFORTS: dict[str, Map] = {
    "brief": {"time_limit": 0.05},
    "long": {"time_limit": 2.0, "stream": True, "priority": "background"},
}
_LONG_BOARDS = 32  # or a file of large boards would keep every core busy for an hour
_AT_ONCE = {"brief": 4, "prepare": 4, "long": 2}


class Search:
    """What is known of one board, and what is still to be tried."""

    def __init__(self, params: Map) -> None:
        self.params = params
        self.best: Map | None = None
        self.error: TaquinError | None = None
        self.rounds = ["brief", "long"]
        self.call: Call | None = None
        self._has_prepared = False

    @property
    def is_new(self) -> bool:
        return self.best is None and self.error is None

    @property
    def is_proven(self) -> bool:
        return self.best is not None and self.best["optimal"]

    def next_call(self) -> Call:
        if self.rounds[0] == "prepare":
            rules = dict(self.params)
            board = rules.pop("board")
            return Call("prepare", {"rows": len(board), "cols": len(board[0]), "solver": "auto", **rules})
        known = {"known": self.best and self.best["moves"]}
        return Call("solve", self.params | _EFFORTS[self.rounds[0]] | known, is_patient=True)

    def take_solution(self, solution: Map) -> None:
        bound = max(solution["lower_bound"], self.best["lower_bound"] if self.best else 0)
        if self.best and self.best["length"] < solution["length"]:
            solution = self.best
        self.best = solution | {"lower_bound": bound, "optimal": bound == solution["length"]}

    def end_round(self, outcome: Map | TaquinError) -> None:
        if self.rounds.pop(0) == "prepare":
            return
        if isinstance(outcome, TaquinError):
            self.error = outcome
            if not isinstance(outcome, NotFoundError):
                self.rounds.clear()
            return
        self.take_solution(outcome)
        if self.is_proven:
            self.rounds.clear()
        elif outcome.get("warm") is False and not self._has_prepared:
            self.rounds, self._has_prepared = ["prepare", "brief", "long"], True


class Searches:
    def __init__(self, session: Session) -> None:
        self.has_news = False  # whoever tells the editor resets it
        self.failure: DaemonError | None = None  # why the searches stopped, until the daemon answers again
        self._session = session
        self._running: list[Search] = []
        # Ordered sets, with the most wanted last.
        self._waiting: dict[str, dict[Search, None]] = {kind: {} for kind in _AT_ONCE}
        self._nearest: dict[Search, None] = {}

    @property
    def is_idle(self) -> bool:
        return not self._running

    @property
    def is_preparing(self) -> bool:
        return any(search.rounds[0] == "prepare" for search in self._running)

    def is_pending(self, search: Search) -> bool:
        return search.call is not None or (bool(search.rounds) and search in self._waiting[search.rounds[0]])

    def want(self, searches: Sequence[Search]) -> None:
        """These come before all others, in this order."""
        nearest = list(islice((search for search in searches if not search.is_proven), _LONG_BOARDS))
        others = [search for search in self._nearest if search not in nearest]
        self._nearest = dict.fromkeys([search for search in nearest + others if search.rounds][:_LONG_BOARDS])
        self._waiting["long"].clear()
        self._enqueue([*reversed(self._nearest), *reversed(searches)])

    def hurry(self, search: Search) -> None:
        """The user waits for this board's first solution, so it does not wait its turn."""
        self.want([search])
        if search.is_new and not search.call:
            self._stop(search)
            self._start(search)

    def keep_only(self, searches: Container[Search]) -> None:
        known = [*self._running, *self._nearest, *(search for queue in self._waiting.values() for search in queue)]
        for search in known:
            if search not in searches:
                self._stop(search)
                self._nearest.pop(search, None)

    def collect(self) -> None:
        """Take in what the daemon has sent."""
        for search in list(self._running):
            if call := search.call:
                self._take_updates(search, call)

    def start_more(self) -> None:
        for kind, queue in self._waiting.items():
            room = _AT_ONCE[kind] - sum(search.rounds[0] == kind for search in self._running)
            for _ in range(min(room, len(queue))):
                self._start(queue.popitem()[0])

    def _take_updates(self, search: Search, call: Call) -> None:
        while call.updates:
            method, update = call.updates.popleft()
            if method == names.SOLUTION:
                search.take_solution(update)
                self.has_news = True
        if isinstance(call.outcome, DaemonError):
            self.keep_only(())
            self.failure = call.outcome
        elif call.outcome is not None:
            self._stop(search)
            search.end_round(call.outcome)
            self._enqueue([search])
            self.has_news, self.failure = True, None

    def _enqueue(self, searches: Iterable[Search]) -> None:
        for search in searches:
            if search.rounds and not search.call and (search.rounds[0] != "long" or search in self._nearest):
                queue = self._waiting[search.rounds[0]]
                queue.pop(search, None)
                queue[search] = None

    def _start(self, search: Search) -> None:
        search.call = search.next_call()
        self._running.append(search)
        self._session.submit(search.call)

    def _stop(self, search: Search) -> None:
        if search.call:
            self._session.abandon(search.call)
            self._running.remove(search)
            search.call = None
        elif search.rounds:
            self._waiting[search.rounds[0]].pop(search, None)
