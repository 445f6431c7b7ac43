"""Mixed requests for a long time, while workers are killed and clients vanish: are replies lost, does memory grow?

One of the two workers is never killed, so that a restart cannot hide its leaks. Each round ends with a spell without
faults, so that the other is as warm as ever, and memory is read once the daemon is idle. Growth counts from the end
of the second round.
"""

import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import NamedTuple

import psutil

from benchmarks.boards import BoardSet, Case
from benchmarks.command import make_parser, open_bench, print_heading, print_line
from benchmarks.connection import PATIENCE_SECONDS, Connection, Message, arrivals
from benchmarks.daemons import Daemon

_ROUNDS, _WARMING_ROUNDS = 10, 2
_CALM_PART = 0.15
_CLIENTS, _IN_FLIGHT = 8, 3
_KILL_SECONDS, _DROP_SECONDS = 4.0, 0.5  # on average
_CANCELLED_PART = 0.1
_BOARDS_A_SIZE = 2000
_SIDES = (3, 4, 5, 10)
_MIX: list[tuple[int, str, Message]] = [
    (3, "solve", {}),
    (3, "solve", {"all_solutions": 5, "time_limit": 1}),
    (4, "solve", {"optimal": True, "time_limit": 1}),
    (4, "hint", {}),
    (5, "solve", {"time_limit": 0.05}),
    (5, "solve", {"time_limit": 0.5, "stream": True}),
    (5, "solve", {"time_limit": 0.3, "stream": True, "solver": "weighted-astar"}),
    (5, "solve", {"time_limit": 1, "stream": True, "optimal": True}),
    (5, "solve", {"time_limit": 0.01, "priority": "background"}),
    (5, "hint", {}),
    (10, "solve", {"time_limit": 0.3, "stream": True}),
]


class _Traffic:
    """Clients that each keep a few requests open, and count what becomes of them."""

    def __init__(self, endpoint: str, boards: dict[int, BoardSet], rng: random.Random) -> None:
        self.counts = Counter[str]()
        self.endings = Counter[str]()
        self._endpoint, self._boards, self._rng = endpoint, boards, rng
        self._open: dict[Connection, dict[int, Case]] = {Connection(endpoint): {} for _ in range(_CLIENTS)}

    def step(self) -> None:
        for connection, requests in self._open.items():
            while len(requests) < _IN_FLIGHT:
                side, method, params = self._rng.choice(_MIX)
                case = self._rng.choice(self._boards[side].cases)
                requests[connection.send(method, case.params | params)] = case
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

    def _take_reply(self, requests: dict[int, Case], reply: Message) -> None:
        if (case := requests.pop(reply["id"], None)) is None:
            self.counts["doubled"] += 1
            return
        self.counts["replies"] += 1
        if result := reply.get("result"):
            case.check(result["moves"], result["lower_bound"])
            self.endings[result.get("stop", "hint")] += 1
        else:
            self.endings[f"error {reply['error']['data']['kind']}"] += 1

    def _take_update(self, requests: dict[int, Case], update: Message) -> None:
        if update["id"] not in requests:
            self.counts["after the reply"] += 1
        elif "moves" in update:
            requests[update["id"]].check(update["moves"], update["lower_bound"])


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
        for boards in self._boards.values():
            self._daemon.prepare(boards.cases[0].goal)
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
    print_line("notifications after the reply", counts["after the reply"])
    print_line("growth of resident memory, once warm", _growth(warm.resident, last.resident))
    print_line("growth of its private part", _growth(warm.private, last.private))


def main() -> None:
    parser = make_parser("soak", __doc__, "It takes --minutes, and about a minute more for the rests between rounds.")
    parser.add_argument("--minutes", type=float, default=10, help="(default: 10)")
    with open_bench(parser) as bench:
        boards = {side: bench.boards.shuffled(side, side, _BOARDS_A_SIZE) for side in _SIDES}
        daemon = bench.warm(BoardSet("", [one.cases[0] for one in boards.values()]))
        soak, memories = _Soak(daemon, boards, bench.args.seed), []
        traffic = bench.enter_context(closing(soak.traffic))
        columns = ("replies", "killed", "dropped", "lost", "doubled")
        print_heading("round", *columns, "resident MiB: daemon + spared + replaced", "private MiB")
        for done in range(_ROUNDS):
            memories.append(soak.run_round(60 * bench.args.minutes / _ROUNDS))
            print_line(done + 1, *(f"{traffic.counts[name]:,}" for name in columns), *map(_mebibytes, memories[-1]))
        _print_summary(traffic, memories[_WARMING_ROUNDS - 1], memories[-1])


if __name__ == "__main__":
    main()
