"""The scheduler against pretended workers and a pretended clock."""

import math
import random
from collections import Counter
from dataclasses import dataclass

import pytest

from taquin.daemon.scheduling.scheduler import MAX_FIRST_ANSWERS, MAX_SEARCHES, Desk, Scheduler, Ticket
from taquin.daemon.workers.messages import Start
from taquin.solvers.model.resources import Needs
from taquin.solvers.model.task import Task
from taquin.solvers.plans.plan import BRIEF_SECONDS, Plan

MEMORY = 2**30
STEP = 0.001


class Greedy(Plan):
    """Uses all the time that it is given, in tasks of one length, or else of a turn's."""

    def __init__(self, seconds=None, quick=False):
        self.seconds, self.ran, self.offers = seconds, 0.0, []
        self.has_quick_task = self.owes_answer = quick

    def quick_task(self, resources, is_alone):
        self.has_quick_task = self.owes_answer = False
        return Task(seconds=0)

    def next_task(self, offer):
        self.offers.append(offer)
        seconds = self.seconds or min(offer.turn, offer.longest)
        return Task(seconds=seconds) if seconds <= offer.longest else None


@dataclass
class World:
    workers: int = 2
    now: float = 0.0

    def __post_init__(self):
        self.scheduler = Scheduler([Desk(MEMORY) for _ in range(self.workers)])
        self.ran, self.quick_order = Counter(), []

    def add(self, plan, client, **settings):
        ticket = Ticket(plan, client, **{"max_workers": self.workers, **settings})
        self.scheduler.add(ticket)
        return ticket

    def run(self, seconds):
        for _ in range(round(seconds / STEP)):
            self.scheduler.schedule(self.now)
            self.check()
            self.now += STEP
            for desk in self.scheduler.desks:
                self.work(desk)

    def work(self, desk):
        started = [self.scheduler.placed.get(order.run) for order in desk.orders if isinstance(order, Start)]
        desk.orders.clear()
        ended = [placed for placed in started if placed in desk.quick]
        self.quick_order += [placed.ticket.client for placed in ended]
        if placed := desk.current:
            placed.ticket.plan.ran += STEP
            self.ran[placed] += STEP
            ended += [placed] * (self.ran[placed] >= placed.task.seconds - 1e-9)
        for placed in ended:
            self.scheduler.release(placed, self.now)
            self.scheduler.wake(placed.ticket)

    def check(self):
        for desk in self.scheduler.desks:
            lengths = [placed.task.seconds for placed in desk.held.values()]
            assert sum(seconds > BRIEF_SECONDS for seconds in lengths) <= MAX_SEARCHES + MAX_FIRST_ANSWERS
            assert desk.granted <= MEMORY + len(lengths) * 2**20
        for ticket in self.scheduler.tickets:
            assert len(ticket.runs) <= ticket.max_workers


@pytest.mark.parametrize("seed", range(8))
def test_clients_get_equal_shares_and_so_do_a_clients_requests(seed):
    rng, world = random.Random(seed), World()
    clients = [[Greedy() for _ in range(rng.choice([1, 2, 7]))] for _ in range(rng.randint(2, 5))]
    for client, plans in enumerate(clients):
        for plan in plans:
            world.add(plan, client, deadline=rng.uniform(10, 1000))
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
    ticket = world.add(interactive, "b")
    world.run(10)
    assert background.ran == pytest.approx(20 / 20, rel=0.15)
    world.scheduler.remove(ticket, world.now)
    world.run(1)
    assert background.ran == pytest.approx(1 + 2, rel=0.1)


def test_a_background_time_limit_counts_only_searching():
    world, plan = World(workers=1), Greedy()
    world.add(plan, "a", background=True, search_seconds=0.1)
    world.add(Greedy(), "b")
    world.run(1)
    assert plan.stop is None
    world.run(1.5)
    assert plan.stop == "time_limit"


def test_a_background_plan_with_nothing_left_to_try_ends_unless_it_waits_for_a_kernel():
    world, idle, waiting = World(), Plan(), Plan()
    waiting.needs = Needs(kernels=("not compiled",))
    for plan in (idle, waiting):
        world.add(plan, "a", background=True, search_seconds=1)
    world.run(STEP)
    assert (idle.stop, waiting.stop) == ("time_limit", None)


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
        ticket = world.add(newcomer := Greedy(), "one")
        while newcomer.ran < 0.005:
            world.run(STEP)
            assert world.now < 4
        world.scheduler.remove(ticket, world.now)
    assert old.ran - 2 > 0.25 * (world.now - 2)


def test_one_clients_endless_searches_leave_room_for_another():
    class Endless(Plan):
        def next_task(self, offer):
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
        world.add(plan, client, deadline=1.0)
    world.run(STEP)
    assert (plans[0].offers[0].seconds, plans[0].offers[0].workers) == (pytest.approx(0.1), 1)


@pytest.mark.parametrize("seed", range(10))
def test_under_any_comings_and_goings_limits_hold_and_no_worker_idles(seed):
    rng = random.Random(seed)
    world, tickets = World(workers=rng.randint(1, 4)), []
    filler = world.add(Greedy(), "filler", background=True)
    for _ in range(200):
        if rng.random() < 0.6:
            plan = Greedy(rng.choice([None, 0.002, 0.2, 5, math.inf]), quick=rng.random() < 0.5)
            settings = {"max_workers": rng.randint(1, 3), "background": rng.random() < 0.2}
            tickets.append(world.add(plan, rng.randrange(5), **settings))
        elif tickets:
            world.scheduler.remove(tickets.pop(rng.randrange(len(tickets))), world.now)
        world.run(rng.randrange(1, 10) * STEP)
        world.scheduler.schedule(world.now)
        assert all(desk.current for desk in world.scheduler.desks)
    for ticket in [*tickets, filler]:
        world.scheduler.remove(ticket, world.now)
    assert not world.scheduler.placed and not any(desk.held or desk.quick for desk in world.scheduler.desks)
