"""The daemon under load: throughput, latency beside long proofs, a crowd, a vanished client and bad messages.

It has two workers, and shares the machine with the clients.
"""

import asyncio
import random
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from itertools import cycle, islice

from benchmarks.boards import Boards, BoardSet, Case
from benchmarks.command import Bench, Figures, Row, duration, parser_for_rows, print_rows, spread
from benchmarks.connection import PATIENCE_SECONDS, Connection, Message, arrivals, connected, replies
from benchmarks.daemons import Daemon, running, scratch_cache, tables_of
from taquin.client import AsyncClient, Solution
from taquin.protocol import wire
from taquin.protocol.moves import after

_CLIENTS, _IN_FLIGHT = 8, 32
_PROOFS = 4
_CROWD_SECONDS = 1
_SAMPLE_SECONDS, _QUIET_SECONDS = 0.02, 0.3
_HINTS_A_BOARD = 5
_MALFORMED = [
    b"\xdc\x17\x70" * 2000,  # arrays in arrays, each of which claims 6,000 entries
    b"\x91" * 6000,
    wire.encode({"id": 1, "method": "solve", "params": {"board": [[[]] * 100] * 55}}),
    wire.encode({"id": 1, "method": "solve", "params": {"board": [[1] * 100] * 55}}),
    b"\xc1",
]
_FUZZ_BATCH, _FUZZ_CANCEL_SECONDS = 200, 0.05


def _throughput(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(3, 3, 30_000)
    endpoint, cases = bench.warm(boards).place.endpoint, boards.cases
    what = f"3x3 solves a second, {_CLIENTS} clients in one process, each with {_IN_FLIGHT} in flight"
    with connected(endpoint, _CLIENTS) as connections:
        seconds, _ = _solve_through(connections, _IN_FLIGHT, cases, {})
    yield f"{what}, bare sockets", f"{len(cases) / seconds:,.0f} (of {len(cases):,})"
    seconds = asyncio.run(_solve_through_async_clients(endpoint, cases))
    yield f"{what}, `AsyncClient`", f"{len(cases) / seconds:,.0f} (of {len(cases):,})"


def _solve_through(
    connections: Sequence[Connection], in_flight: int, cases: Sequence[Case], params: Message
) -> tuple[float, list[int]]:
    """The seconds from the first request to the last reply, and the lengths."""
    unsent = iter([(case, case.params | params) for case in cases])
    sent: dict[tuple[Connection, int], Case] = {}

    def send_next(connection: Connection) -> None:
        if item := next(unsent, None):
            sent[connection, connection.send("solve", item[1])] = item[0]

    began = time.perf_counter()
    for connection in islice(cycle(connections), in_flight * len(connections)):
        send_next(connection)
    answers = []
    for connection, reply in islice(replies(connections), len(cases)):
        answers.append((sent.pop((connection, reply["id"])), reply))
        send_next(connection)
    seconds = time.perf_counter() - began
    return seconds, [_length(case, reply) for case, reply in answers]


def _length(case: Case, reply: Message) -> int:
    if "error" in reply:
        raise RuntimeError(f"a request was refused: {reply['error']}")
    return case.check(reply["result"]["moves"], reply["result"]["lower_bound"])


async def _solve_through_async_clients(endpoint: str, cases: Sequence[Case]) -> float:
    unsent = iter([(case, case.params) for case in cases])
    answers: list[tuple[Case, Solution]] = []

    async def keep_one_in_flight(client: AsyncClient) -> None:
        for case, params in unsent:
            answers.append((case, await client.solve(**params)))

    async def be_a_client() -> None:
        async with AsyncClient(endpoint) as client:
            await asyncio.gather(*(keep_one_in_flight(client) for _ in range(_IN_FLIGHT)))

    began = time.perf_counter()
    await asyncio.gather(*(be_a_client() for _ in range(_CLIENTS)))
    seconds = time.perf_counter() - began
    for case, solution in answers:
        case.check(solution.moves, solution.lower_bound)
    return seconds


@contextmanager
def _long_proofs(bench: Bench, daemon: Daemon, count: int) -> Iterator[None]:
    """Each has a client of its own, which vanishes at the end."""
    # A shuffled 5x5 may be proven in seconds, but no 5x6 is.
    hardest = Boards(None, bench.args.seed).shuffled(5, 6, count).cases
    daemon.client.prepare(5, 6)
    with connected(daemon.place.endpoint, count) as connections:
        for connection, case in zip(connections, hardest, strict=True):
            connection.send("solve", case.params | {"optimal": True})
        time.sleep(1)
        yield
        if daemon.client.status()["queue"]["open"] < count:
            raise RuntimeError("a proof ended during the measurement: try another --seed")


def _ping_seconds(daemon: Daemon, pause: float = 0.002) -> float:
    time.sleep(pause)
    began = time.perf_counter()
    daemon.client.ping()
    return time.perf_counter() - began


def _beside_proofs(bench: Bench) -> Figures:
    boards, rng = bench.boards.shuffled(5, 5, 500), random.Random(bench.args.seed)
    daemon, times = bench.warm(boards), []
    with _long_proofs(bench, daemon, _PROOFS):
        for case in boards.cases:
            time.sleep(rng.uniform(0.002, 0.02))
            times.append(daemon.first_solution_seconds(case))
        yield "first solution of a 5x5 while four long proofs run", spread(times)
        yield "`ping` while four long proofs run", spread([_ping_seconds(daemon) for _ in range(4 * len(times))])


def _beside_a_huge_board(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(100, 100, 1)
    daemon, case = bench.warm(boards), boards.cases[0]
    yield "`ping` while a 100x100 is solved for 5 s, streamed", spread(_ping_while_solving(daemon, case))
    with _long_proofs(bench, daemon, _PROOFS):
        yield "the same while four long proofs run too", spread(_ping_while_solving(daemon, case))


def _ping_while_solving(daemon: Daemon, case: Case) -> list[float]:
    times = []
    with connected(daemon.place.endpoint, 1) as connections:
        connections[0].send("solve", case.params | {"time_limit": 5, "stream": True})
        while True:
            times.append(_ping_seconds(daemon))
            for _, message in arrivals(connections, 0):
                if "id" in message:
                    _length(case, message)
                    return times


def _beside_hints_and_bad_messages(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(100, 100, 4)
    for what, counted in ("hints", boards), ("hints in slides", boards.in_slides()):
        times = _ping_while_hinting(bench, counted)
        yield f"`ping` beside 100x100 {what}, each sent just after a malformed message", spread(times)


def _ping_while_hinting(bench: Bench, boards: BoardSet) -> list[float]:
    # Hinted lines go on improving in the background, which would disturb the next rows.
    with running(bench.warm(boards).place.cache) as daemon, connected(daemon.place.endpoint, 2) as (player, sender):
        daemon.prepare(boards.cases[0].goal, metric=boards.cases[0].metric)
        times: list[float] = []
        for case in boards.cases:
            for _ in range(_HINTS_A_BOARD):
                player.send("hint", case.params)
                while not (hints := [message["result"] for _, message in arrivals([player], 0) if "id" in message]):
                    sender.socket.send(_MALFORMED[len(times) % len(_MALFORMED)])
                    times.append(_ping_seconds(daemon, pause=0))
                    sender.receive()
                    time.sleep(0.002)
                case = Case(after(case.board, hints[0]["move"]), metric=case.metric)
    return times


def _crowd(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(5, 5, 200)
    count = len(boards.cases)
    for clients, what in ((count, f"{count} clients at once"), (1, f"one client with {count} requests")):
        with connected(bench.warm(boards).place.endpoint, clients) as connections:
            seconds, lengths = _solve_through(
                connections, count // clients, boards.cases, {"time_limit": _CROWD_SECONDS}
            )
        yield (
            f"{what}, each a shuffled 5x5 with `time_limit` {_CROWD_SECONDS}",
            f"all solved within {duration(seconds)}; mean length {sum(lengths) / count:.1f}, longest {max(lengths)}",
        )


def _beside_own_flood(bench: Bench) -> Figures:
    large = bench.boards.shuffled(100, 100, 1)
    smaller = cycle([bench.boards.shuffled(side, side, 1).cases[0] for side in (4, 5, 8, 10, 15, 20)])
    for beside in (0, 15):
        with connected(bench.warm(large).place.endpoint, 1) as (connection,):
            began, request = time.perf_counter(), connection.send("solve", large.cases[0].params | {"time_limit": 0.1})
            for case in islice(smaller, beside):
                connection.send("solve", case.params | {"time_limit": 0.02})
            for _, reply in replies([connection]):
                if reply["id"] == request or time.perf_counter() - began > PATIENCE_SECONDS:
                    break
                connection.send("solve", next(smaller).params | {"time_limit": 0.02})
        seconds = duration(time.perf_counter() - began) if reply["id"] == request else "no reply"
        yield f"a 100x100 with `time_limit` 0.1, while its client keeps {beside} smaller solves open", seconds


def _vanished(bench: Bench) -> Figures:
    boards = bench.boards.shuffled(5, 5, 5)
    trials, times = len(boards.cases), []
    daemon = bench.warm(boards)
    for trial in range(trials):
        with _long_proofs(bench, daemon, 1):
            time.sleep(trial / trials)  # the daemon looks for its clients once a second
        times.append(_seconds_until_quiet(daemon))
    yield "a vanished client's proof stops using CPU", spread(times)


def _seconds_until_quiet(daemon: Daemon) -> float:
    """Until the last time that the workers' CPU time rose, as the system counts it."""
    began = busy_at = time.perf_counter()
    workers, used = daemon.workers(), 0.0
    while (now := time.perf_counter()) < min(busy_at + _QUIET_SECONDS, began + PATIENCE_SECONDS):
        before, used = used, sum(sum(worker.cpu_times()[:2]) for worker in workers)
        busy_at = now if used > before else busy_at
        time.sleep(_SAMPLE_SECONDS)
    daemon.wait_until_idle()
    return busy_at - began


def _bad_messages(bench: Bench) -> Figures:
    boards, count = bench.boards.shuffled(3, 3, 1), bench.args.count or 100_000
    goal = boards.cases[0].goal
    bench.warm(boards)
    # Mutated requests have tables built for odd shapes, which should not stay.
    with scratch_cache(tables_of(goal, "standard")) as cache, running(cache) as daemon:
        daemon.prepare(goal)
        workers, outcomes = daemon.workers(), Counter[str]()
        frames = import_module("tests.support.fuzz").mutated_messages(count, bench.args.seed)  # out of mypy's sight
        with connected(daemon.place.endpoint, 1) as (connection,):
            while batch := list(islice(frames, _FUZZ_BATCH)):
                outcomes += _send_batch(connection, batch)
        crashes = len(set(workers) - set(daemon.workers()))  # had the daemon itself crashed, this would raise
    faults = f"{crashes} crashes, {outcomes.pop('hang', 0)} hangs, {outcomes.pop('internal', 0)} `internal` errors"
    others = ", ".join(f"{times:,} {kind}" for kind, times in outcomes.most_common())
    yield f"{count:,} malformed and mutated messages", f"{faults} (replies: {others})"


def _send_batch(connection: Connection, frames: Sequence[bytes]) -> Counter[str]:
    """Counts the kinds of reply. A mutated request may rightly run for ever, so a slow one is cancelled."""
    due = [message for message in map(wire.read_message, frames) if isinstance(message, wire.Request | wire.Refusal)]
    for frame in frames:
        connection.socket.send(frame)
    kinds, unanswered = Counter[str](), {message.id for message in due if message.id is not None}
    give_up = time.monotonic() + PATIENCE_SECONDS
    while kinds.total() < len(due) and time.monotonic() < give_up:
        if not connection.socket.poll(round(1000 * _FUZZ_CANCEL_SECONDS)):
            while unanswered:
                connection.cancel(unanswered.pop())
        elif "id" in (message := connection.receive()):
            unanswered.discard(message["id"])
            kinds[message["error"]["data"]["kind"] if "error" in message else "results"] += 1
    return kinds + Counter(hang=len(due) - kinds.total())


ROWS = [
    Row("throughput", 18, _throughput),
    Row("proofs", 14, _beside_proofs),
    Row("100x100", 14, _beside_a_huge_board),
    Row("hints", 30, _beside_hints_and_bad_messages),
    Row("own-flood", 8, _beside_own_flood),
    Row("crowd", 4, _crowd),
    Row("vanished", 12, _vanished),
    Row("fuzz", 35, _bad_messages),
]

if __name__ == "__main__":
    print_rows(parser_for_rows("load", __doc__, ROWS), ROWS)
