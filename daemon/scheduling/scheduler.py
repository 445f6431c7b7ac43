"""Decides which task each worker runs. It does no I/O and reads no clock: it is told the time, and leaves orders.

1. Quick first answers go before everything, the clients taking turns.
2. Other work gets turns of `TURN_SECONDS` by fair shares (`shares.py`).
3. A worker holds only a few searches. The other requests wait as plans, or hand out tasks too brief to need room.
"""

import math
from collections import OrderedDict, deque
from collections.abc import Hashable
from dataclasses import dataclass, field
from itertools import count

from taquin.daemon.scheduling.shares import Share
from taquin.daemon.workers.messages import Drop, Order, Resume, Start, Tell
from taquin.solvers.model.resources import Resources
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import BRIEF_SECONDS, Offer, Plan

TURN_SECONDS = 0.005
MAX_SEARCHES = 5  # that a worker holds, not counting brief ones, first answers, and one for a newcomer
MAX_LONG_SEARCHES = 3
MAX_FIRST_ANSWERS = 2  # slow ones, as for a 100x100, beyond MAX_SEARCHES
LONG_SECONDS = 0.5
_MAX_QUICK = 48  # sent ahead to one worker
_QUICK_BATCH = 24  # waking a second worker for fewer costs more than it saves
_BESIDE_QUICK = 0.05  # a search hardly runs while its worker has quick tasks, and is charged as little
_CLASS_WEIGHTS = {"first": 400, "interactive": 19, "background": 1}
_LEAST_MEMORY = 16 * 2**20
_BYTES_A_SECOND = 2**30  # more than any search fills


@dataclass(eq=False, slots=True)
class Ticket:
    """A plan's place with the scheduler."""

    plan: Plan
    client: Hashable
    max_workers: int = 1
    background: bool = False
    deadline: float = math.inf
    search_seconds: float = math.inf  # a background request's time limit, which falls only while it runs
    runs: list["Placed"] = field(default_factory=list)
    _share: Share["Ticket"] | None = None
    _class: str = ""
    _is_queued: bool = False
    _refused: dict["Desk", float] = field(default_factory=dict)  # the room that each worker offered in vain


@dataclass(eq=False, slots=True)
class Placed:
    """A task that a worker holds."""

    id: int
    task: Task
    ticket: Ticket
    desk: "Desk"
    memory: int
    has_reported: bool = False


@dataclass(eq=False)
class Desk:
    """The scheduler's picture of one worker."""

    memory: int
    resources: Resources = field(default_factory=Resources)
    is_open: bool = True
    orders: list[Order] = field(default_factory=list)
    quick: set[Placed] = field(default_factory=set)
    held: dict[Ticket, Placed] = field(default_factory=dict)
    current: Placed | None = None
    _turn_ends: float = 0.0

    @property
    def granted(self) -> int:
        return sum(placed.memory for placed in self.held.values())

    def room(self, client: Hashable, for_first_answer: bool) -> float:
        """The longest task that it can take. No client can fill it so that another finds no room."""
        lengths = [placed.task.seconds for placed in self.held.values()]
        own = [placed.task.seconds for ticket, placed in self.held.items() if ticket.client == client]
        if for_first_answer and len(lengths) < MAX_SEARCHES + MAX_FIRST_ANSWERS:
            return math.inf
        if len(lengths) >= MAX_SEARCHES + (not own) or own.count(math.inf) >= MAX_LONG_SEARCHES:
            return BRIEF_SECONDS
        return LONG_SECONDS if sum(seconds > LONG_SECONDS for seconds in lengths) >= MAX_LONG_SEARCHES else math.inf


class Scheduler:
    def __init__(self, desks: list[Desk]) -> None:
        self.desks = desks
        self.tickets: set[Ticket] = set()
        self.placed: dict[int, Placed] = {}
        self._shares: Share[Ticket] = Share()
        self._quick: OrderedDict[Hashable, deque[Ticket]] = OrderedDict()
        self._ids = count()
        self._charged_to = 0.0
        self._stopped: dict[Ticket, Exception | None] = {}

    def add(self, ticket: Ticket) -> None:
        self.tickets.add(ticket)
        self.wake(ticket)

    def remove(self, ticket: Ticket, now: float) -> None:
        self.tickets.discard(ticket)
        for placed in ticket.runs.copy():
            placed.desk.orders.append(Drop(placed.id))
            self.release(placed, now)
        if ticket._share is not None:
            ticket._share.remove()
            ticket._share = None

    def wake(self, ticket: Ticket) -> None:
        """Something has happened, and the plan may have more to hand out."""
        if ticket.plan.has_quick_task:
            if not ticket._is_queued:
                ticket._is_queued = True
                self._quick.setdefault(ticket.client, deque()).append(ticket)
            return
        is_hurried = ticket.plan.is_hurried and len(self.tickets) == 1
        if ticket.runs and ticket.runs[0] in ticket.runs[0].desk.quick and not is_hurried:
            return  # it is about to end, and usually the plan with it
        name = "first" if ticket.plan.owes_answer else "background" if ticket.background else "interactive"
        if ticket._share is None or name != ticket._class:
            if ticket._share is not None:
                ticket._share.remove()
            ticket._share = self._shares.child(name, _CLASS_WEIGHTS[name]).child(ticket.client).child(ticket)
            ticket._share.item, ticket._class = ticket, name
        ticket._refused.clear()
        ticket._share.wake()

    def wake_all(self) -> None:
        for ticket in self.tickets:
            self.wake(ticket)

    def tell(self, ticket: Ticket, finder: Placed) -> None:
        """Pass a new best length on to the plan's other tasks."""
        for placed in ticket.runs:
            if placed is not finder:
                placed.desk.orders.append(Tell(placed.id, ticket.plan.best_length))

    def release(self, placed: Placed, now: float) -> None:
        """The task has ended, or is lost."""
        desk = placed.desk
        if desk.current is placed:
            self._charge(now)
            desk.current = None
        if placed in desk.quick:
            desk.quick.remove(placed)
        else:
            del desk.held[placed.ticket]
        placed.ticket.runs.remove(placed)
        del self.placed[placed.id]

    def running(self) -> set[Ticket]:
        return {desk.current.ticket for desk in self.desks if desk.current}

    @property
    def needs_ticks(self) -> bool:
        """Whether `schedule` has to be called each turn, and not only when something happens."""
        return self._shares.is_awake and any(len(self.tickets) > 1 or ticket.background for ticket in self.running())

    def schedule(self, now: float) -> dict[Ticket, Exception | None]:
        """Leave orders on the desks. Returns the tickets whose plans ran out of search time, or raised."""
        if self._shares.is_awake:
            self._charge(now)
        self._charged_to = now
        desks = [desk for desk in self.desks if desk.is_open]
        if self._quick and desks:
            self._send_quick_tasks(desks)
        for desk in sorted(desks, key=_load) if self._shares.is_awake else ():
            if desk.current is None or now >= desk._turn_ends:
                self._give_turn(desk, now)
        stopped, self._stopped = self._stopped, {}
        return stopped

    def _charge(self, now: float) -> None:
        seconds, self._charged_to = now - self._charged_to, now
        for desk in self.desks:
            if desk.current is not None and desk.current.ticket._share is not None:
                desk.current.ticket._share.charge(seconds * (_BESIDE_QUICK if desk.quick else 1))
        for ticket in self.running():
            if ticket.search_seconds > 0 >= ticket.search_seconds - seconds:
                ticket.plan.expire()
                self._stopped[ticket] = None
            ticket.search_seconds -= seconds

    def _send_quick_tasks(self, desks: list[Desk]) -> None:
        while self._quick and len((desk := min(desks, key=_load)).quick) < _MAX_QUICK:
            self._send_quick_batch(desk)

    def _send_quick_batch(self, desk: Desk) -> None:
        full = min(len(desk.quick) + _QUICK_BATCH, _MAX_QUICK)
        while self._quick and len(desk.quick) < full:
            client, queue = self._quick.popitem(last=False)
            ticket = queue.popleft()
            if queue:
                self._quick[client] = queue
            ticket._is_queued = False
            if ticket in self.tickets and ticket.plan.has_quick_task:
                if task := ticket.plan.quick_task(desk.resources, len(self.tickets) == 1):
                    desk.quick.add(self._start(task, ticket, desk, _LEAST_MEMORY, rate=None))
                self.wake(ticket)

    def _give_turn(self, desk: Desk, now: float) -> None:
        rooms: dict[tuple[Hashable, bool], float] = {}
        for ticket in self._shares.in_order():
            placed = desk.held.get(ticket)
            if placed is None:
                asker = ticket.client, ticket.plan.owes_answer
                room = rooms.get(asker) or rooms.setdefault(asker, desk.room(*asker))
                if len(ticket.runs) >= ticket.max_workers or ticket._refused.get(desk, 0) >= room:
                    continue
                if (placed := self._ask(ticket, desk, room, now)) is None:
                    continue
            elif placed is not desk.current:
                desk.orders.append(Resume(placed.id, self._due(ticket)[1]))
            desk.current = placed
            if ticket._share is not None:
                ticket._share.choose()
            # A brief task holds no room, so it must not be paused unless it overruns badly.
            desk._turn_ends = now + (3 * BRIEF_SECONDS if placed.task.seconds <= BRIEF_SECONDS else TURN_SECONDS * 0.8)
            return

    def _ask(self, ticket: Ticket, desk: Desk, room: float, now: float) -> Placed | None:
        """Offer the worker to a plan."""
        workers, rate = self._due(ticket)
        is_alone = len(self.tickets) == 1
        seconds = min((ticket.deadline - now) * rate, ticket.search_seconds)
        offer = Offer(desk.resources, seconds, room, 0.1 if is_alone else BRIEF_SECONDS, workers)
        try:
            task = ticket.plan.next_task(offer)
        except Exception as fault:  # one plan's bug must not stop the others
            task, self._stopped[ticket] = None, fault
        if task is None:
            ticket._refused[desk] = room
            if (
                not ticket.runs
                and len(ticket._refused) == len(self.desks)
                and min(ticket._refused.values()) == math.inf
            ):
                self._rest(ticket)
            return None
        # Some memory is always left for the next search, and more when one is likely to come.
        free = (desk.memory - desk.granted) * (0.875 if len(self.tickets) <= len(self.desks) else 0.5)
        memory = int(max(min(free, _LEAST_MEMORY * 4 + task.seconds * _BYTES_A_SECOND), 2**20))
        desk.held[ticket] = self._start(task, ticket, desk, memory, rate)
        return desk.held[ticket]

    def _rest(self, ticket: Ticket) -> None:
        """The plan has nothing for any worker."""
        if ticket._share is not None:
            ticket._share.sleep()
        # A time limit that counts only searching would now never run out.
        if ticket.search_seconds < math.inf and all(
            desk.resources.is_settled(ticket.plan.needs) for desk in self.desks
        ):
            ticket.plan.expire()
            if ticket.plan.stop is not None:
                self._stopped.setdefault(ticket)

    def _due(self, ticket: Ticket) -> tuple[int, float]:
        """How many workers the ticket's share comes to, and the part of each one's time."""
        share = len(self.desks) * (ticket._share.fraction if ticket._share else 1)
        workers = min(math.ceil(share - 0.2) or 1, ticket.max_workers)
        return workers, min(share / workers, 1)

    def _start(self, task: Task, ticket: Ticket, desk: Desk, memory: int, rate: float | None) -> Placed:
        placed = Placed(next(self._ids), task, ticket, desk, memory)
        self.placed[placed.id] = placed
        ticket.runs.append(placed)
        plan, is_quick = ticket.plan, rate is None
        desk.orders.append(
            Start(placed.id, task, plan.puzzle, plan.best_length, memory, is_quick, ticket.deadline, rate or 1)
        )
        return placed


def _load(desk: Desk) -> float:
    """How long a quick task would wait there, in quick tasks."""
    if desk.current is None:
        return len(desk.quick)
    return len(desk.quick) + (_MAX_QUICK + 1 if getattr(desk.current.task, "is_unbroken", False) else 0.5)
