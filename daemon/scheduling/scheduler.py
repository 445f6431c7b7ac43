"""Decides which task each worker runs, and leaves the commands in its outbox.

1. Quick first answers go before everything, the clients taking turns.
2. Other work gets turns of `TURN_SECONDS` by fair shares: of classes of work, then clients, then requests.
3. A worker holds only a few searches. The other requests wait, or hand out tasks too brief to need room.
"""

import math
from collections import OrderedDict
from collections.abc import Callable, Hashable
from itertools import count
from operator import attrgetter

from taquin.daemon.scheduling.shares import Share
from taquin.daemon.scheduling.worker_handle import MAX_QUICK, Assignment, WorkerHandle
from taquin.daemon.workers.messages import Drop, Resume, Start, Tell
from taquin.solvers.methods.request import Request
from taquin.solvers.model.events import Cancel, Deadline
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import BRIEF_SECONDS, Offer, Phase

TURN_SECONDS = 0.005
_QUICK_BATCH = 24  # waking a second worker for fewer costs more than it saves
_BESIDE_QUICK = 0.05  # a search hardly runs while its worker has quick tasks, and is charged as little
# Each client's oldest first answer has a class of its own, so that no stream of younger ones can hold it back.
_CLASS_WEIGHTS = {"oldest first answer": 400, "first answer": 400, "interactive": 19, "background": 1}
_LEAST_MEMORY = 16 * 2**20
_BYTES_A_SECOND = 2**30  # more than any search fills
_load = attrgetter("load")


class Scheduler:
    def __init__(self, workers: list[WorkerHandle], clock: Callable[[], float]) -> None:
        self.workers, self._clock = workers, clock
        self.assignments: dict[int, Assignment] = {}
        self.requests: dict[Request, list[Assignment]] = {}
        self._root: Share[Request] = Share()
        self._shares: dict[Request, tuple[str, Share[Request]]] = {}  # a request's class, and its leaf
        self._quick: OrderedDict[Hashable, OrderedDict[Request, None]] = OrderedDict()  # each client's queue
        self._first_answers: dict[Hashable, dict[Request, None]] = {}  # slow ones by client, the oldest first
        self._ids = count()
        self._charged_to = 0.0
        self._changed: list[Request] = []

    def wake(self, request: Request) -> None:
        """The request is new, or something has happened to it, and it may have more to hand out."""
        assignments, plan = self.requests.setdefault(request, []), request.plan
        if plan.phase is Phase.QUICK_ANSWER and not any(one in one.worker.quick for one in assignments):
            self._leave_shares(request)
            self._quick.setdefault(request.client, OrderedDict())[request] = None
        elif plan.phase is not Phase.QUICK_ANSWER or (len(self.requests) == 1 and plan.max_workers != 1):
            self._join_shares(request)  # even beside its quick task, if the other workers have nothing to do

    def remove(self, request: Request) -> None:
        for assignment in self.requests.setdefault(request, []).copy():
            assignment.worker.outbox.append(Drop(assignment.id))
            self.release(assignment)
        del self.requests[request]
        self._leave_shares(request)
        if (queue := self._quick.get(request.client)) and request in queue:
            del queue[request]

    def tell(self, request: Request, finder: Assignment) -> None:
        """Pass a new best length on to the request's other tasks."""
        for assignment in self.requests[request]:
            if assignment is not finder:
                assignment.worker.outbox.append(Tell(assignment.id, request.plan.best_length))

    def release(self, assignment: Assignment) -> None:
        """The task has ended, or is lost."""
        worker = assignment.worker
        if worker.current is assignment:
            self._charge(self._clock())
            worker.current = None
        if assignment in worker.quick:
            worker.quick.remove(assignment)
        else:
            del worker.held[assignment.request]
        self.requests[assignment.request].remove(assignment)
        del self.assignments[assignment.id]

    def running(self) -> dict[Request, None]:
        return {worker.current.request: None for worker in self.workers if worker.current}

    @property
    def needs_ticks(self) -> bool:
        """Whether `schedule` has to be called each turn, and not only when something happens."""
        return self._root.is_awake and any(len(self.requests) > 1 or one.is_background for one in self.running())

    def schedule(self) -> list[Request]:
        """Returns the requests that it has changed, or that failed on an offer. Call it again after their review."""
        now = self._clock()
        if not self.requests:
            return []
        self._charge(now)
        for request in self.running():
            if request.search_seconds <= 0:
                self._end(request, Deadline())
        workers = [worker for worker in self.workers if worker.is_up]
        while self._quick and workers and len((worker := min(workers, key=_load)).quick) < MAX_QUICK:
            self._send_quick_batch(worker)
        for worker in sorted(workers, key=_load) if self._root.is_awake else ():
            if not self._changed and (worker.current is None or now >= worker.turn_ends):
                self._give_turn(worker, now)
        changed, self._changed = self._changed, []
        return changed

    def _join_shares(self, request: Request) -> None:
        name = "background" if request.is_background else "interactive"
        if request.plan.phase is Phase.QUICK_ANSWER:
            name = "first answer"
        elif request.plan.phase is Phase.SLOW_ANSWER:
            owing = self._first_answers.setdefault(request.client, {})
            owing[request] = None
            name = "oldest first answer" if next(iter(owing)) is request else "first answer"
        else:
            self._leave_first_answers(request)
        earlier, share = self._shares.get(request, (None, None))
        if share is None or name != earlier:
            if share is not None:
                share.remove()
            share = self._root.child(name, _CLASS_WEIGHTS[name]).child(request.client).child(request)
            share.item, self._shares[request] = request, (name, share)
        for worker in self.workers:
            worker.refusals.pop(request, None)
        share.wake()

    def _leave_shares(self, request: Request) -> None:
        if request in self._shares:
            self._shares.pop(request)[1].remove()
            self._leave_first_answers(request)
            for worker in self.workers:
                worker.refusals.pop(request, None)

    def _leave_first_answers(self, request: Request) -> None:
        if request in (owing := self._first_answers.get(request.client, {})):
            del owing[request]
            if owing:
                self._changed.append(next(iter(owing)))  # it may now be the oldest
            else:
                del self._first_answers[request.client]

    def _charge(self, now: float) -> None:
        seconds, self._charged_to = now - self._charged_to, now
        for worker in self.workers:
            if worker.current is not None and worker.current.request in self._shares:
                self._shares[worker.current.request][1].charge(seconds * (_BESIDE_QUICK if worker.quick else 1))
        for request in self.running():
            request.search_seconds -= seconds

    def _end(self, request: Request, event: Deadline | Cancel) -> None:
        plan = request.plan
        request.apply(event)
        if request.plan is not plan:
            self._changed.append(request)

    def _send_quick_batch(self, worker: WorkerHandle) -> None:
        full, offer = min(len(worker.quick) + _QUICK_BATCH, MAX_QUICK), Offer(worker.resources, seconds=0)
        while self._quick and len(worker.quick) < full:
            client, queue = self._quick.popitem(last=False)
            if not queue:
                continue
            request, _ = queue.popitem(last=False)
            if queue:
                self._quick[client] = queue
            if request.plan.phase is Phase.QUICK_ANSWER and (task := self._offer(request, offer)):
                worker.quick.add(self._start(task, request, worker, _LEAST_MEMORY, rate=None))
                if len(self.requests) == 1:
                    self.wake(request)

    def _give_turn(self, worker: WorkerHandle, now: float) -> None:
        rooms: dict[tuple[Hashable, bool], float] = {}
        for request in self._root.in_order():
            assignment = worker.held.get(request)
            if assignment is None:
                asker = request.client, request.plan.phase is Phase.SLOW_ANSWER
                room = rooms.get(asker) or rooms.setdefault(asker, worker.room(*asker))
                is_full = len(self.requests[request]) >= (request.plan.max_workers or len(self.workers))
                if is_full or worker.refusals.get(request, 0) >= room:
                    continue
                if (assignment := self._ask(request, worker, room, now)) is None:
                    continue
            elif assignment is not worker.current:
                worker.outbox.append(Resume(assignment.id, self._due(request)[1]))
            worker.current = assignment
            self._shares[request][1].choose()
            # A brief task holds no room, so it must not be paused unless it overruns badly.
            is_brief = assignment.task.seconds <= BRIEF_SECONDS
            worker.turn_ends = now + (3 * BRIEF_SECONDS if is_brief else TURN_SECONDS * 0.8)
            return

    def _ask(self, request: Request, worker: WorkerHandle, room: float, now: float) -> Assignment | None:
        """Offer the worker for a search, or for a slow first answer."""
        workers, rate = self._due(request)
        seconds = min((request.deadline - now) * rate, request.search_seconds)
        turn = 0.1 if len(self.requests) == 1 else BRIEF_SECONDS
        if (task := self._offer(request, Offer(worker.resources, seconds, room, turn, workers))) is None:
            worker.refusals[request] = room
            if not self.requests[request] and all(
                one.refusals.get(request) == math.inf for one in self.workers if one.is_up
            ):
                self._rest(request)
            return None
        # Some memory is always left for the next search, and more when one is likely to come.
        free = (worker.memory - worker.granted) * (0.875 if len(self.requests) <= len(self.workers) else 0.5)
        memory = int(max(min(free, _LEAST_MEMORY * 4 + task.seconds * _BYTES_A_SECOND), 2**20))
        worker.held[request] = self._start(task, request, worker, memory, rate)
        return worker.held[request]

    def _offer(self, request: Request, offer: Offer) -> Task | None:
        plan = request.plan
        task = request.offer(offer)
        if request.plan is not plan:
            self._changed.append(request)
        return task

    def _rest(self, request: Request) -> None:
        """It has nothing for any worker."""
        self._shares[request][1].sleep()
        # Without a deadline, a search that waits for no kernel or table would now wait for ever.
        if request.deadline == math.inf and request.plan.puzzle and request.host.is_warm(request.plan.needs):
            self._end(request, Deadline() if request.search_seconds < math.inf else Cancel("finished"))

    def _due(self, request: Request) -> tuple[int, float]:
        """How many workers the request's share comes to, and the part of each one's time."""
        share = len(self.workers) * self._shares[request][1].fraction
        workers = min(math.ceil(share - 0.2) or 1, request.plan.max_workers or len(self.workers))
        return workers, min(share / workers, 1)

    def _start(self, task: Task, request: Request, worker: WorkerHandle, memory: int, rate: float | None) -> Assignment:
        """A quick task has no rate."""
        number, plan = next(self._ids), request.plan
        assignment = self.assignments[number] = Assignment(number, task, request, worker, memory, request.worker_losses)
        self.requests[request].append(assignment)
        worker.outbox.append(Start(number, task, plan.puzzle, plan.best_length, memory, request.deadline, rate))
        return assignment
