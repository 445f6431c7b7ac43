"""A worker's part of the express path, which scheduling/express.py describes."""

from collections import deque
from collections.abc import Generator

from taquin.daemon.workers.messages import LOOKUPS_A_BATCH, Express, ExpressResult
from taquin.protocol import wire
from taquin.protocol.requests import SolveParams
from taquin.solvers.methods.request import Reply
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.shortcut import settle


def solve_express(queue: deque[Express], loader: Loader) -> list[ExpressResult]:
    """Takes the first proof from the queue, or the first few lookups.

    Lookups go through each stage together, which keeps its code in the CPU's caches, and saves a fifth of their time.
    """
    batch = [queue.popleft()]
    while queue and queue[0][-1] and batch[0][-1] and len(batch) < LOOKUPS_A_BATCH:
        batch.append(queue.popleft())
    return _run_in_step([_solve(frame, arrived, loader) for frame, arrived, _ in batch])


def _run_in_step(solves: list[Generator[None, None, ExpressResult]]) -> list[ExpressResult]:
    results: list[ExpressResult] = [None] * len(solves)
    running = dict(enumerate(solves))
    while running:
        for place, solve in list(running.items()):
            try:
                next(solve)
            except Exception as end:  # on a fault the ordinary path meets it again, and reports it
                results[place] = end.value if isinstance(end, StopIteration) else None
                del running[place]
    return results


def _solve(frame: bytes, arrived: float, loader: Loader) -> Generator[None, None, ExpressResult]:
    message = wire.read_message(frame)
    if not isinstance(message, wire.Request) or not isinstance(params := message.params, SolveParams):
        return None
    yield
    outcome = yield from settle(params, arrived, loader)
    return wire.encode_result(message.id, *outcome) if isinstance(outcome, Reply) else outcome
