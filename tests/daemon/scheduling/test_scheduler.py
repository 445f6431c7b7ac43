"""The scheduler against pretended workers and a pretended clock."""

import math
import random
from collections import Counter

import pytest

from taquin.daemon.scheduling.scheduler import Scheduler
from taquin.daemon.scheduling.worker_handle import MAX_FIRST_ANSWERS, MAX_SEARCHES, WorkerHandle
from taquin.daemon.workers.messages import Start
from taquin.solvers.methods.request import Host, Request
from taquin.solvers.model.resources import Needs
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import BRIEF_SECONDS, Phase, Plan

MEMORY = 2**30
STEP = 0.001


class Greedy(Plan):
    """Uses all the time that it is given, in tasks of one length, or else of a turn's."""

    def __init__(self, seconds=None, quick=False):
        self.seconds, self.ran, self.offers = seconds, 0.0, []
        self.phase = Phase.QUICK_ANSWER if quick else Phase.SEARCH

    def offer(self, offer):
        if self.phase is Phase.QUICK_ANSWER:
            self.phase = Phase.SEARCH
            return Task(seconds=0)
        self.offers.append(offer)
        seconds = self.seconds or min(offer.turn, offer.longest)
        return Task(seconds=seconds) if seconds <= offer.longest else None


class World(Host):
    def __init__(self, workers=2):
        self.time, self.ran, self.quick_order = 0.0, Counter(), []
        self.scheduler = Scheduler([WorkerHandle(MEMORY, is_up=True) for _ in range(workers)], self.now)

    def now(self):
        return self.time

    def is_warm(self, needs):
        return not needs.kernels

    def add(self, plan, client, time_limit=math.inf, background=False, max_workers=None):
        request = Request("test", self)
        request.client, plan.max_workers = client, max_workers
        request.start((one for one in [plan]), time_limit, "background" if background else "interactive")
        self.scheduler.wake(request)
        return request

    def schedule(self):
        while changed := self.scheduler.schedule():
            for request in changed:
                self.scheduler.remove(request) if request.is_over else self.scheduler.wake(request)

    def run(self, seconds):
        for _ in range(round(seconds / STEP)):
            self.schedule()
            self.check()
            self.time += STEP
            for worker in self.scheduler.workers:
                self.work(worker)

    def work(self, worker):
        started = [
            self.scheduler.assignments.get(command.assignment)
            for command in worker.outbox
            if isinstance(command, Start)
        ]
        worker.outbox.clear()
        ended = [assignment for assignment in started if assignment in worker.quick]
        self.quick_order += [assignment.request.client for assignment in ended]
        if assignment := worker.current:
            assignment.request.plan.ran += STEP
            self.ran[assignment] += STEP
            ended += [assignment] * (self.ran[assignment] >= assignment.task.seconds - 1e-9)
        for assignment in ended:
            self.scheduler.release(assignment)
            self.scheduler.wake(assignment.request)

    def check(self):
        for worker in self.scheduler.workers:
            lengths = [assignment.task.seconds for assignment in worker.held.values()]
            assert sum(seconds > BRIEF_SECONDS for seconds in lengths) <= MAX_SEARCHES + MAX_FIRST_ANSWERS + 1
            assert worker.granted <= MEMORY + len(lengths) * 2**20
        for request, held in self.scheduler.requests.items():
            assert len(held) <= (request.plan.max_workers or len(self.scheduler.workers))


@pytest.mark.parametrize("seed", range(8))
def test_clients_get_equal_shares_and_so_do_a_clients_requests(seed):
    rng, world = random.Random(seed), World()
    clients = [[Greedy() for _ in range(rng.choice([1, 2, 7]))] for _ in range(rng.randint(2, 5))]
    for client, plans in enumerate(clients):
        for plan in plans:
            world.add(plan, client, time_limit=rng.uniform(10, 1000))
    world.run(6)
    for plans in clients:
        for plan in plans:
            assert plan.ran == pytest.approx(2 * 6 / len(clients) / len(plans), rel=0.1)


def test_long_searches_are_paused_for_each_other():
    world, plans = World(workers=1), [Greedy(seconds) for seconds in (math.inf, 0.3, None)]
    for client, plan in enumerate(plans):
        world.add(plan, client)
    world.run(3)
    assert [plan.ran for plan in plans] == pytest.approx([1, 1, 1], rel=0.05)


def test_background_work_gets_a_twentieth_and_then_everything():
    world, background, interactive = World(), Greedy(), Greedy()
    world.add(background, "a", background=True)
    request = world.add(interactive, "b")
    world.run(10)
    assert background.ran == pytest.approx(20 / 20, rel=0.15)
    world.scheduler.remove(request)
    world.run(1)
    assert background.ran == pytest.approx(1 + 2, rel=0.1)


def test_a_background_time_limit_counts_only_searching():
    world, plan = World(workers=1), Greedy()
    world.add(plan, "a", background=True, time_limit=0.1)
    world.add(Greedy(), "b")
    world.run(1)
    assert plan.stop is None
    world.run(1.5)
    assert plan.stop == "time_limit"


@pytest.mark.parametrize(("limit", "stop"), [({"background": True, "time_limit": 1}, "time_limit"), ({}, "finished")])
def test_with_no_deadline_a_search_with_nothing_left_to_try_ends_unless_it_waits_for_a_kernel(limit, stop):
    world, idle, waiting = World(), Plan(), Plan()
    waiting.needs = Needs(kernels=("not compiled",))
    for plan in (idle, waiting):
        plan.puzzle = object()
        world.add(plan, "a", **limit)
    world.run(STEP)
    assert (idle.stop, waiting.stop) == (stop, None)


def test_first_answers_come_first_and_clients_take_turns_at_them():
    world = World(workers=1)
    world.add(Greedy(math.inf), "proof")
    world.run(0.1)
    for client in ["flood"] * 100 + ["game"]:
        world.add(Greedy(quick=True), client, background=client == "game")
    world.run(STEP)
    assert world.quick_order[:3] == ["flood", "game", "flood"]


def test_a_newcomer_runs_soon_but_a_stream_of_them_starves_nobody():
    world, old = World(workers=1), Greedy(math.inf)
    world.add(old, "one")
    world.run(2)
    for _ in range(100):
        request = world.add(newcomer := Greedy(), "one")
        while newcomer.ran < 0.005:
            world.run(STEP)
            assert world.time < 4
        world.scheduler.remove(request)
    assert old.ran - 2 > 0.25 * (world.time - 2)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_slow_first_answer_is_not_held_back_by_its_own_clients_younger_ones(workers):
    def owing(seconds):
        (plan := Greedy(seconds)).phase = Phase.SLOW_ANSWER
        return world.add(plan, "one", max_workers=1)

    world = World(workers)
    small, large = [owing(0.008) for _ in range(15)], owing(math.inf)
    for _ in range(1000):
        world.run(STEP)
        for place, request in enumerate(small):
            if request.plan.ran >= 0.008:
                world.scheduler.remove(request)
                small[place] = owing(0.008)
    assert 0.4 * workers < large.plan.ran < 0.55 * workers


def test_one_clients_endless_searches_leave_room_for_another():
    class Endless(Plan):
        def offer(self, offer):
            return Task() if offer.longest > BRIEF_SECONDS else None

    world, other = World(workers=1), Greedy(0.2)
    for _ in range(10):
        world.add(Endless(), "hog").plan.ran = 0
    world.run(0.5)
    world.add(other, "other")
    world.run(1)
    assert other.ran == pytest.approx(0.5, rel=0.1)


def test_a_plan_is_offered_only_its_share_of_the_time_left():
    world, plans = World(), [Greedy() for _ in range(20)]
    for client, plan in enumerate(plans):
        world.add(plan, client, time_limit=1.0)
    world.run(STEP)
    assert (plans[0].offers[0].seconds, plans[0].offers[0].workers) == (pytest.approx(0.1), 1)


@pytest.mark.parametrize("seed", range(10))
def test_under_any_comings_and_goings_limits_hold_and_no_worker_idles(seed):
    rng = random.Random(seed)
    world, requests = World(workers=rng.randint(1, 4)), []
    filler = world.add(Greedy(), "filler", background=True)
    for _ in range(200):
        if rng.random() < 0.6:
            plan = Greedy(rng.choice([None, 0.002, 0.2, 5, math.inf]), quick=rng.random() < 0.5)
            settings = {"max_workers": rng.randint(1, 3), "background": rng.random() < 0.2}
            requests.append(world.add(plan, rng.randrange(5), **settings))
        elif requests:
            world.scheduler.remove(requests.pop(rng.randrange(len(requests))))
        world.run(rng.randrange(1, 10) * STEP)
        world.schedule()
        assert all(worker.current for worker in world.scheduler.workers)
    for request in [*requests, filler]:
        world.scheduler.remove(request)
    assert not world.scheduler.assignments and not any(
        worker.held or worker.quick for worker in world.scheduler.workers
    )
