"""Mixed requests for a long time, while workers are killed and clients vanish: are replies lost, does memory grow?

One of the two workers is never killed, so that a restart cannot hide its leaks. Each round ends with a spell without
faults, so that the other is as warm as ever, and memory is read once the daemon is idle. Growth counts from the end
of the second round.
"""

import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import psutil

from benchmarks.boards import BoardSet, Case, random_move
from benchmarks.command import make_parser, open_bench, print_heading, print_line
from benchmarks.connection import PATIENCE_SECONDS, Connection, Message, arrivals
from benchmarks.daemons import Daemon
from taquin.protocol.limits import MAX_CELLS_WITH_WALLS
from taquin.protocol.metric import Metric
from taquin.protocol.names import SOLVERS

_ROUNDS, _WARMING_ROUNDS = 10, 2
_CALM_PART = 0.15
_CLIENTS, _IN_FLIGHT = 8, 3
_KILL_SECONDS, _DROP_SECONDS = 4.0, 0.5  # on average
_CANCELLED_PART = 0.1
_OTHER_RULES_PART = 0.2
_BOARDS_A_SIZE = 2000
_SIDES = (3, 4, 4, 5, 10, 20)
_CROWD_PART, _CROWD = 0.01, 64  # how often a client sends many requests of one kind at once
_LATE_SECONDS = 10  # past its time limit, a request counts as starved
_UNTIMED_SECONDS = 50  # stands in for the limit of `prepare`, which waits for each new worker, and of background work


def _under_any_rules(rng: random.Random, case: Case) -> Case:
    """Mostly the plain puzzle's. A wall may leave the board unsolvable."""
    tiles, kind = case.board.tiles, rng.random()
    if kind < _OTHER_RULES_PART / 2:
        return replace(case, alike=[rng.sample(range(len(tiles)), rng.choice([2, 3, 6]))])
    if kind < _OTHER_RULES_PART and len(tiles) <= MAX_CELLS_WITH_WALLS:
        return replace(case, locked=[tile for cell, tile in enumerate(tiles) if 0 < tile == case.goal.tiles[cell]])
    return case


def _any_request(rng: random.Random, case: Case) -> tuple[str, Message]:
    """Any method, with any mix of params, as in the simulation."""

    def some(**choices: Sequence[object]) -> Message:
        return {name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.3}

    size = {"rows": case.board.rows, "cols": case.board.cols}
    limit: Message = {"time_limit": rng.choice([0, 0.01, 0.02, 0.05, 0.3])}
    match method := rng.choice(["solve"] * 12 + ["hint", "hint", "scramble", "verify", "review", "prepare"]):
        case "solve":
            params = some(solver=SOLVERS, stream=[True], max_workers=[1, 3], target_length=[20, 120])
            if params.get("solver") not in ("rows", "fringe", "beam"):
                params |= some(optimal=[True], all_solutions=[2, 500])
            if rng.random() < 0.05:  # its limit counts only its own twentieth of the time
                limit = {"priority": "background", "time_limit": 0.002}
            params |= case.params | limit | ({"known": "D" * 30} if rng.random() < 0.02 else {})
        case "hint":
            params = case.params | limit
        case "scramble":
            params = size | limit | some(distance=[2, 30, [5, 25]], stream=[True])
        case "verify":
            params = case.params | {"moves": "UD" * rng.choice([1, 1000])}
        case "review":
            board, moves = case.board, ""
            for _ in range(rng.choice([0, 5, 60])):
                board, move = random_move(board, rng, other_than="")
                moves += move
            params = case.params | limit | {"moves": moves} | some(stream=[True])
        case _:
            params = size | some(stream=[True])
    return method, params | some(metric=["multi"])


class _Open(NamedTuple):
    case: Case
    due: float
    kind: str


class _Traffic:
    """Clients that each keep a few requests open, and count what becomes of them."""

    def __init__(self, endpoint: str, boards: dict[int, BoardSet], rng: random.Random) -> None:
        self.counts = Counter[str]()
        self.endings = Counter[str]()
        self._endpoint, self._boards, self._rng = endpoint, boards, rng
        self._open: dict[Connection, dict[int, _Open]] = {Connection(endpoint): {} for _ in range(_CLIENTS)}

    def step(self) -> None:
        for connection, requests in self._open.items():
            while len(requests) < _IN_FLIGHT:
                case = _under_any_rules(self._rng, self._rng.choice(self._boards[self._rng.choice(_SIDES)].cases))
                method, params = _any_request(self._rng, case)
                case = replace(case, metric=Metric(params.get("metric", "single")))
                is_untimed = method == "prepare" or "priority" in params
                due = (
                    time.monotonic() + (_UNTIMED_SECONDS if is_untimed else params.get("time_limit", 0)) + _LATE_SECONDS
                )
                for _ in range(_CROWD if self._rng.random() < _CROWD_PART else 1):
                    requests[connection.send(method, params)] = _Open(
                        case, due, f"{params.get('priority', method)} {case.board.rows}x{case.board.cols}"
                    )
                    self.counts["requests"] += 1
                if self._rng.random() < _CANCELLED_PART:
                    connection.cancel(self._rng.choice(list(requests)))
        self._read(0.01)

    def drop_a_client(self) -> None:
        connection = self._rng.choice(list(self._open))
        connection.close()
        self.counts.update(dropped=1, abandoned=len(self._open.pop(connection)))
        self._open[Connection(self._endpoint)] = {}

    def drain(self) -> None:
        """Wait for every reply, and a little longer for any that comes twice."""
        give_up = time.monotonic() + PATIENCE_SECONDS
        while (self._read(0.1) or any(self._open.values())) and time.monotonic() < give_up:
            pass
        for requests in self._open.values():
            self.counts["lost"] += len(requests)
            requests.clear()

    def close(self) -> None:
        for connection in self._open:
            connection.close()

    def _read(self, wait: float) -> bool:
        messages = list(arrivals(list(self._open), wait))
        for connection, message in messages:
            if "id" in message:
                self._take_reply(self._open[connection], message)
            elif "id" in message["params"]:
                self._take_update(self._open[connection], message["params"])
        return bool(messages)

    def _take_reply(self, requests: dict[int, _Open], reply: Message) -> None:
        if (sent := requests.pop(reply["id"], None)) is None:
            self.counts["doubled"] += 1
            return
        self.counts["replies"] += 1
        if time.monotonic() > sent.due:
            self.counts["starved"] += 1
            self.endings[f"late {sent.kind}"] += 1
        if result := reply.get("result"):
            if "moves" in (solution := result.get("best", result)):
                sent.case.check(solution["moves"], solution["lower_bound"])
            self.endings[result.get("stop", "other results")] += 1
        else:
            data = reply["error"]["data"]
            self.endings[f"error {data['kind']}" + " (worker_lost)" * (data.get("stop") == "worker_lost")] += 1

    def _take_update(self, requests: dict[int, _Open], update: Message) -> None:
        if update["id"] not in requests:
            self.counts["after the reply"] += 1
        elif "moves" in update:
            requests[update["id"]].case.check(update["moves"], update["lower_bound"])


class _Memory(NamedTuple):
    """Bytes of the daemon, of the worker that is spared, and of the other."""

    resident: list[int]
    private: list[int]  # without tables and libraries, whose size would make a leak look small


class _Soak:
    def __init__(self, daemon: Daemon, boards: dict[int, BoardSet], seed: int) -> None:
        self._daemon, self._boards, self._rng = daemon, boards, random.Random(seed)
        self.traffic = _Traffic(daemon.place.endpoint, boards, self._rng)
        self._spared = daemon.workers()[0]

    def run_round(self, seconds: float) -> _Memory:
        stormy = seconds * (1 - _CALM_PART)
        kills, drops = (self._moments(stormy, gap) for gap in (_KILL_SECONDS, _DROP_SECONDS))
        for now in _ticks(stormy):
            self.traffic.step()
            if kills and now > kills[-1]:
                kills.pop()
                self._kill_a_worker()
            if drops and now > drops[-1]:
                drops.pop()
                self.traffic.drop_a_client()
        for _ in _ticks(seconds - stormy):
            self.traffic.step()
        self.traffic.drain()
        return self._memory_at_rest()

    def _moments(self, seconds: float, gap: float) -> list[float]:
        """The latest first."""
        return sorted((self._rng.uniform(0, seconds) for _ in range(max(1, round(seconds / gap)))), reverse=True)

    def _others(self) -> list[psutil.Process]:
        if not self._spared.is_running():
            raise RuntimeError("a worker died that nobody killed")
        return [worker for worker in self._daemon.workers() if worker != self._spared]

    def _kill_a_worker(self) -> None:
        for worker in self._others():
            with suppress(psutil.NoSuchProcess):
                worker.kill()
                self.traffic.counts["killed"] += 1

    def _memory_at_rest(self) -> _Memory:
        for boards, metric in product(self._boards.values(), Metric):
            self._daemon.prepare(boards.cases[0].goal, metric=metric)
        self._daemon.wait_until_idle()
        time.sleep(0.5)  # for the workers to free their last searches
        sizes = [process.memory_info() for process in (self._daemon.process, self._spared, *self._others())]
        return _Memory([size.rss for size in sizes], [size.rss - size.shared for size in sizes])


def _ticks(seconds: float) -> Iterator[float]:
    began = time.monotonic()
    while (elapsed := time.monotonic() - began) < seconds:
        yield elapsed


def _mebibytes(sizes: list[int]) -> str:
    return " + ".join(f"{size / 2**20:.1f}" for size in sizes)


def _growth(before: list[int], after: list[int]) -> str:
    names = ("daemon", "spared worker", "replaced worker")
    parts = ", ".join(f"{name} {new / old - 1:+.1%}" for name, old, new in zip(names, before, after, strict=True))
    return f"**{sum(after) / sum(before) - 1:+.1%}** ({parts})"


def _print_summary(traffic: _Traffic, warm: _Memory, last: _Memory) -> None:
    counts = traffic.counts
    print()
    print_heading("what", "measured")
    print_line("requests", f"{counts['requests']:,}, of which {counts['abandoned']:,} left with their clients")
    print_line("how they ended", ", ".join(f"{count:,} {name}" for name, count in traffic.endings.most_common()))
    print_line("faults", f"{counts['killed']:,} workers killed, {counts['dropped']:,} clients dropped")
    print_line("requests lost", counts["lost"])
    print_line("requests answered twice", counts["doubled"])
    print_line(f"requests answered over {_LATE_SECONDS} s late", counts["starved"])
    print_line("notifications after the reply", counts["after the reply"])
    print_line("growth of resident memory, once warm", _growth(warm.resident, last.resident))
    print_line("growth of its private part", _growth(warm.private, last.private))


def main() -> None:
    parser = make_parser("soak", __doc__, "It takes --minutes, and about a minute more for the rests between rounds.")
    parser.add_argument("--minutes", type=float, default=10, help="(default: 10)")
    with open_bench(parser) as bench:
        boards = {side: bench.boards.shuffled(side, side, _BOARDS_A_SIZE) for side in _SIDES}
        samples = BoardSet("", [one.cases[0] for one in boards.values()])
        bench.warm(samples.in_slides())
        daemon = bench.warm(samples)
        soak, memories = _Soak(daemon, boards, bench.args.seed), []
        traffic = bench.enter_context(closing(soak.traffic))
        columns = ("replies", "killed", "dropped", "lost", "doubled", "starved")
        print_heading("round", *columns, "resident MiB: daemon + spared + replaced", "private MiB")
        for done in range(_ROUNDS):
            memories.append(soak.run_round(60 * bench.args.minutes / _ROUNDS))
            print_line(done + 1, *(f"{traffic.counts[name]:,}" for name in columns), *map(_mebibytes, memories[-1]))
        _print_summary(traffic, memories[_WARMING_ROUNDS - 1], memories[-1])


if __name__ == "__main__":
    main()
