"""The real engine, scheduler, provisioner, methods and plans, among a fake clock, fake workers and fake builders.

The searches are fakes too, which look their answers up. All that they give is still replayed by the real runner.
"""

import math
import pickle
import random
from collections import deque
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

from support.puzzles import random_walk
from taquin.daemon.methods import Methods
from taquin.daemon.provisioning.build_queue import BuildQueue
from taquin.daemon.scheduling.engine import Engine
from taquin.daemon.scheduling.express import glance
from taquin.daemon.scheduling.worker_handle import WorkerHandle
from taquin.daemon.workers.express import solve_express
from taquin.daemon.workers.messages import Drop, Forget, Load, Loaded, Report, Resume, Start, Tell
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import after, undo
from taquin.protocol.wire import encode, read_message
from taquin.solvers.idastar.tasks import Deepen, Deepened, Span
from taquin.solvers.methods.request import Request
from taquin.solvers.methods.scramble import scramble_at
from taquin.solvers.model import function_task
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.resources import Resources
from taquin.solvers.model.task import Bound, Found, OutOfMemoryError
from taquin.solvers.runtime.loader import StaleTablesError, Survey
from taquin.solvers.runtime.runner import Run
from taquin.solvers.tables.catalog import table_sets

STEP = 0.004  # what a slice, a load, or a few quick tasks take
_SHORTEST = {}  # what the fake searches take for each problem's shortest solution


@cache
def puzzle(rows, cols, moves):
    """A board that is so many moves from the goal, and those moves."""
    goal = standard_goal("blank-last", rows, cols)
    walk = "L" * moves if rows == 1 else random_walk(Shape(rows, cols, goal.blank), moves, seed=0)
    for made in range(len(walk) + 1):  # a review solves the boards on the way too
        problem, symmetry = Problem.of(board := after(goal, walk[:made]), goal)
        _SHORTEST[problem.tiles] = symmetry.moves(undo(walk[:made]))
    return board.to_rows(), undo(walk)


class FakeSearches:
    """Stands in for every search's module."""

    def __init__(self, rng, fault_rate):
        self._rng, self._fault_rate = rng, fault_rate

    def run(self, task, context):
        rng, shortest, metric = self._rng, _SHORTEST[context.problem.tiles], context.problem.shape.metric
        if task.solver in ("rows", "fringe"):
            yield from [None] * (context.problem.shape.cells // 40)
            yield Found(shortest + "RL" * 9 * (context.problem.shape.rows > 1 and bool(shortest)))
            return None
        if rng.random() < self._fault_rate:
            raise rng.choice([OutOfMemoryError, RuntimeError, *[StaleTablesError] * bool(task.tables)])
        for _ in range(rng.choice([0, 1, 8]) * (task.solver != "table")):
            if context.seconds_left() > 0:
                yield None
        context.expanded += 10
        if isinstance(task, Deepen):
            return (yield from self._deepen(task, shortest, metric))
        if task.solver in ("table", "astar") or getattr(task, "weights", (0,))[-1] == 1:
            yield Bound(metric.length(shortest))
            yield Found(shortest)
        else:
            yield Found(shortest + "RL" * rng.randrange(4))
        return None

    def _deepen(self, task, shortest, metric):
        if task.listing:
            return Deepened(
                task.bound, count=1, first_moves={metric.first(shortest)}, keys=[task.listing.key(shortest)]
            )
        if task.bound == metric.length(shortest):
            yield Found(shortest)
            return Deepened(task.bound, (task.span,))
        start, stop = task.span.start, task.span.stop
        halves = Span(start + "0", start + "1", 10), Span(start + "1", stop, 10)
        return Deepened(task.bound, halves if self._rng.random() < 0.3 else (), {task.bound: 10}, STEP)


class FakeWorker:
    """It is its own loader."""

    def __init__(self, world):
        self._world, self.resources = world, Resources()
        self.quick, self.runs, self.loads, self.express, self._current = {}, {}, [], deque(), None

    def module(self, name):
        return function_task if name == function_task.__name__ else self._world.searches

    def tables(self, table_set):
        if self.resources.tables.get(table_set.shape) != table_set:
            raise StaleTablesError
        return SimpleNamespace(is_current=lambda since=0: True)

    def forget_if_stale(self, table_set):
        self.resources.tables.pop(table_set.shape, None)

    def execute(self, command):
        match command:
            case (bytes(), float(), bool()):
                self.express.append(command)
            case Start(rate=None):
                self.quick[command.assignment] = self._begin(command)
            case Start():
                self._current, self.runs[command.assignment] = command.assignment, self._begin(command)
            case Resume():
                self._current = command.assignment
            case Tell() if command.assignment in self.runs:
                self.runs[command.assignment].tell(command.best_length)
            case Drop():
                self.quick.pop(command.assignment, None), self.runs.pop(command.assignment, None)
            case Load():
                self.loads.append(command.item)
            case Forget():
                self.resources.tables.pop(command.shape, None)

    def work(self):
        """The messages of one step."""
        messages = [Report(number, self.quick.pop(number).finish()) for number in list(self.quick)[:3]]
        messages += solve_express(self.express, self) if self.express else []
        if run := self.runs.get(self._current):
            messages.append(Report(self._current, run.advance()))
            if run.is_over:
                del self.runs[self._current]
        loads, self.loads = self.loads[:4], self.loads[4:]
        return messages + [Loaded(item, self._load(item)) for item in loads]

    def _begin(self, start):
        task = start.task
        if getattr(task, "function", None) is scramble_at:
            task = replace(task, function=self._scramble)
        run = Run(task, start.puzzle, self, start.memory, start.best_length)
        run.deadline, run.rate = start.deadline, start.rate or 1
        return run

    def _scramble(self, goal, seed, span, metric, loader, memory):
        yield from [None] * span[0]
        return (goal, span[0]) if self.resources.kernels else None

    def _load(self, item):
        if isinstance(item, str):
            self.resources.kernels.update([item] * self._world.is_built(item))
            return self._world.is_built(item)
        found = [table_set for table_set in table_sets(item, "best") if self._world.is_built(table_set)]
        self.resources.tables.update({table_set.shape: table_set for table_set in found})
        return Survey(found[-1] if found else None)


class FakeBuilds(BuildQueue):
    def _launch(self, item):
        pass

    def _abort(self, item):
        pass


class World:
    """`fault_rate` is the chance that a search or a build fails."""

    def __init__(self, seed, fault_rate, is_cold, workers):
        self.rng, self.time = random.Random(seed), 0.0
        self.searches, self._fault_rate = FakeSearches(self.rng, fault_rate), fault_rate
        self._is_cold, self.built, self.builds = is_cold, set(), FakeBuilds(workers)
        self.engine = Engine([WorkerHandle(2**30) for _ in range(workers)], self.builds, self.now)
        self.methods = Methods(self.engine)
        self.workers, self._carry = {}, list if seed % 8 else _pickled
        self._due = math.inf
        for handle in self.engine.workers:
            self.start(handle)

    def now(self):
        return self.time

    def is_built(self, item):
        return item in self.built or (not self._is_cold and getattr(item, "tier", None) != "best")

    def start(self, handle):
        self.workers[handle] = FakeWorker(self)
        self.engine.worker_started(handle)

    def kill(self, handle, fault=None):
        self.workers.pop(handle, None)
        self.engine.worker_lost(handle, fault)

    def begin(self, request, frame, on_end):
        """As the daemon does with a message."""
        if not ((small := glance(frame)) and self.methods.begin_express(request, frame, small, on_end)):
            self.methods.begin(request, read_message(frame).params, on_end)

    def send(self, method, client=None, **params):
        (request := Request(method, self.engine.provisioner)).client = client
        self.begin(request, encode({"id": 1, "method": method, "params": params}), bool)
        self.dispatch()
        return request

    def finish(self, request):
        """Its outcome."""
        self.dispatch()
        while not request.is_over:
            assert self.time < 5, "a reply was lost"
            self.step()
        return request.outcome

    def dispatch(self):
        self._due = self.engine.dispatch()
        for handle in self.engine.workers:
            if handle.outbox and handle in self.workers:
                for command in self._carry(handle.outbox):
                    self.workers[handle].execute(command)
            handle.outbox.clear()

    def step(self):
        """The engine hears only what a real one would: messages, ended builds, and the timer that it asked for."""
        self.time += STEP
        for handle, worker in self.workers.items():
            if messages := worker.work():
                self.engine.receive(handle, self._carry(messages))
                self.dispatch()
        for item in list(self.builds.running):
            if item in self.builds.running and self.rng.random() < 0.4:
                has_failed = self.rng.random() < 3 * self._fault_rate
                self.built.update([item] * (not has_failed))
                self.builds.finish(item, "no room" if has_failed else None)
                self.dispatch()
        if self.time >= self._due:
            self.dispatch()


def _pickled(messages):
    return pickle.loads(pickle.dumps(messages))
