"""Seeded histories of arrivals, deadlines, cancels, lost workers and failed builds. To replay one, pass its seed."""

import logging
import random
from collections import Counter
from functools import partial
from itertools import pairwise
from types import SimpleNamespace

import msgpack
import pytest

from support.fuzz import cases
from support.simulation import STEP, World, puzzle
from taquin.daemon.scheduling.engine import Engine
from taquin.protocol.errors import InternalError, TaquinError
from taquin.protocol.moves import undo
from taquin.protocol.names import SOLUTION, SOLVERS
from taquin.protocol.wire import encode, read_message
from taquin.solvers.methods import hint, hint_keys, hint_memory, review_study
from taquin.solvers.methods.request import Host, Reply, Request
from taquin.solvers.model.events import Cancel
from taquin.solvers.plans.plan import Phase
from taquin.solvers.runtime import local, runner, shortcut

BOARDS = [(3, 3, 14), (3, 3, 0), (1, 5, 2), (4, 4, 20), (4, 4, 20), (5, 5, 20), (9, 9, 20), (21, 20, 16)]
BUSY_STEPS = 12  # in which things happen
LONGEST_SECONDS = 20  # that all of a history's work can take


@pytest.fixture(autouse=True)
def small_hints(monkeypatch):
    monkeypatch.setattr(hint_memory, "STRAY_MOVES", 1)
    monkeypatch.setattr(hint_keys, "STRAY_MOVES", 1)
    monkeypatch.setattr(hint_keys, "_keys", partial(lambda keys, _: keys, hint_keys._keys(0)))
    monkeypatch.setattr(hint, "IMPROVE_SECONDS", 0.02)
    logging.disable(logging.CRITICAL)
    yield
    logging.disable(logging.NOTSET)


def any_request(rng):
    def some(**choices):
        return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.35}

    rows, cols, moves = rng.choice(BOARDS)
    board, solution = puzzle(rows, cols, moves)
    limit = rng.choice([0, 0.01, 0.02, 0.05, 0.1])
    match method := rng.choice(["solve"] * 6 + ["hint", "scramble", "verify", "review", "prepare"]):
        case "solve":
            params = some(solver=SOLVERS, stream=[True], priority=["background"], max_workers=[1, 3])
            params |= some(known=[solution + "LR", "D" * 30], target_length=[2, moves + 4])
            if params.get("solver") not in ("rows", "fringe", "beam"):
                params |= some(optimal=[True], all_solutions=[2, 500])
            is_finite = params.get("optimal") or params.get("solver") in ("astar", "idastar")
            params |= {"board": board, "time_limit": None if is_finite and rng.random() < 0.4 else limit}
        case "hint":
            params = {"board": board, "time_limit": limit, **some(known=[solution + "LR"])}
        case "scramble":
            params = {"rows": rows, "cols": cols, "time_limit": limit, **some(distance=[2, 40, [2, 9]], stream=[True])}
        case "verify":
            params = {"board": board, "moves": solution}
        case "review":
            board, solution = puzzle(*rng.choice(BOARDS[:-1]))  # the last is too large
            played = rng.choice([solution, solution[:3], solution + undo(solution) + solution[:-1]])
            params = {"board": board, "moves": played, "time_limit": limit, **some(stream=[True])}
        case _:
            params = {"rows": rows, "cols": cols, **some(tier=["best"], stream=[True], solver=["auto", "idastar"])}
    return method, encode({"id": 1, "method": method, "params": params | some(metric=["multi"])})


class History:
    def __init__(self, seed, monkeypatch):
        self.rng = rng = random.Random(seed)
        self.is_calm = rng.random() < 0.5
        self.world = world = World(seed, 0 if self.is_calm else 0.06, rng.random() < 0.3, rng.randint(1, 3))
        monkeypatch.setattr(Host, "now", staticmethod(world.now))
        for module in (local, review_study, runner, shortcut):
            monkeypatch.setattr(module, "time", SimpleNamespace(perf_counter=world.now, sleep=bool))
        monkeypatch.setattr(runner.system, "running_time", world.now)
        self.replies, self.streams = {}, {}

    def play(self):
        rng, world, engine = self.rng, self.world, self.world.engine
        for _ in range(BUSY_STEPS):
            if rng.random() < 0.25:
                self._send(*any_request(rng), copies=rng.choice([1] * 12 + [3, 12]))
            if self.replies and rng.random() < 0.1:
                engine.apply(rng.choice(list(self.replies)), Cancel("cancelled"))
                world.dispatch()
            if not self.is_calm and rng.random() < 0.15:
                handle = rng.choice(engine.workers)
                world.kill(handle, rng.choice([None, None, "broken"])) if handle.is_up else world.start(handle)
                world.dispatch()
            self._step()
        for handle in engine.workers:
            if not handle.is_up and handle.fault is None:
                world.start(handle)
                world.dispatch()
        while self._is_busy() and world.time < LONGEST_SECONDS:
            self._step()
        assert not self._is_busy(), "a reply was lost"
        self._check_replies()
        self._check_nothing_is_left()

    def _send(self, method, frame, copies):
        client, params = self.rng.randrange(3), read_message(frame).params
        for _ in range(copies):
            request = Request(method, self.world.engine.provisioner)
            request.client, self.replies[request], self.streams[request] = client, [], []
            if getattr(params, "stream", False):
                request.notify = partial(self._notified, request)
            self.world.begin(request, frame, self._ended)
        self.world.dispatch()

    def _ended(self, request):
        is_express = isinstance(outcome := request.outcome, bytes)
        self.replies[request].append(
            Reply(msgpack.unpackb(outcome)["result"] | {"express": 1}) if is_express else outcome
        )

    def _is_busy(self):
        return self.world.engine.open or not all(self.replies.values())

    def _notified(self, request, notification, params, moves):
        assert not self.replies[request]
        self.streams[request] += [params["length"]] if notification == SOLUTION else []

    def _step(self):
        self.world.step()
        for request in self.world.engine.open:
            is_overdue = self.world.time > request.deadline + STEP
            assert not (is_overdue and request.plan.phase is Phase.SEARCH), "a reply was lost at its deadline"

    def _check_replies(self):
        for request, (reply,) in self.replies.items():
            lengths = self.streams[request]
            assert lengths == sorted(set(lengths), reverse=True)
            if isinstance(reply, InternalError):
                assert not self.is_calm and ("stop" in reply.data or "failed: RuntimeError" in reply.message), reply
            elif not isinstance(reply, TaquinError) and request.method == "solve":
                result = reply.result
                assert result["lower_bound"] <= result["length"] == min(lengths, default=result["length"])
                assert result["optimal"] or result["stop"] != "optimal"
            elif not isinstance(reply, TaquinError) and request.method == "review":
                result, remaining = reply.result, reply.result["remaining"]
                assert not lengths and result["proven"] == (result["stop"] == "optimal")
                assert result["best"]["length"] == remaining[0] and len(remaining) == result["length"] + 1
                assert all(abs(before - after) <= 1 for before, after in pairwise(remaining))

    def _check_nothing_is_left(self):
        engine, scheduler = self.world.engine, self.world.engine.scheduler
        assert not any([engine._plans, engine._deadlines, engine.provisioner.open_needs])
        assert not any([scheduler.requests, scheduler.assignments, scheduler._shares, scheduler._first_answers])
        assert not scheduler._root._children and not any(scheduler._quick.values())
        assert not any(
            handle.held or handle.quick or handle.express_cost or handle.refusals for handle in engine.workers
        )
        assert not any(worker.runs or worker.quick for worker in self.world.workers.values())


def test_every_request_gets_one_reply_in_time_and_leaves_nothing_behind(monkeypatch):
    endings = Counter()
    for seed in range(cases(2000)):
        history = History(seed, monkeypatch)
        try:
            history.play()
        except Exception as error:
            error.add_note(f"in the history of seed {seed}")
            raise
        for (reply,) in history.replies.values():
            endings[reply.kind if isinstance(reply, TaquinError) else reply.result.get("stop")] += 1
            endings["express"] += isinstance(reply, Reply) and "express" in reply.result
    stops = {"optimal", "time_limit", "target_length", "finished", "cancelled", "memory_limit", "worker_lost"}
    assert endings.keys() >= stops | {"not_found", "internal", "invalid_params"} and endings["express"] > 0


def test_it_catches_a_deadline_that_is_armed_only_if_no_answer_is_owed(monkeypatch):
    """That is how release a33ebd3 lost replies."""

    def submit(engine, request, on_end):
        owes_answer = request.plan.phase < Phase.SEARCH
        real_submit(engine, request, on_end)
        engine._deadlines[:] = sorted(one for one in engine._deadlines if not (owes_answer and one[2] is request))

    real_submit = Engine.submit
    monkeypatch.setattr(Engine, "submit", submit)
    with pytest.raises(AssertionError, match="a reply was lost"):
        for seed in range(100):
            History(seed, monkeypatch).play()
