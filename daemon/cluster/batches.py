"""Many boards on the cluster: easy ones in chunks sized by time, and hard proofs spread over all workers."""

import heapq
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TypeAlias

from taquin.daemon.cluster.connection import Cluster
from taquin.daemon.cluster.distributed_solve import DistributedSolve
from taquin.daemon.cluster.remote import Chunk, Response, UnfinishedProof
from taquin.protocol.errors import InternalError, TaquinError
from taquin.protocol.results import Progress
from taquin.protocol.signatures import Map

Item: TypeAlias = Map | TaquinError  # a solve's parameters or its reply; or an error in their place

_CHUNK_SECONDS = 0.25
_HARD_SECONDS = 2.0
_CHUNKS_A_SLOT = 2  # one runs while the next is on its way
_MOST_BOARDS_A_CHUNK = 2000
_MOST_CELLS_HELD = 500_000  # of the boards that are read and not yet given back, which bounds the memory
_GROWTH = 4


def solve_many(cluster: Cluster, items: Iterable[Item], on_wait: Callable[[Progress | None], object]) -> Iterator[Item]:
    """Each reply or error, in order. Items are read only as they are needed. `on_wait` is told of any wait."""
    batch = _Batch(cluster, iter(items))
    while batch.hand_out():
        cluster.wait()
        on_wait(cluster.wait_reason)
        batch.hand_out()  # before the caller takes its time over the results
        yield from batch.take_finished()


class _Batch:
    """A board is known by its place in the input."""

    def __init__(self, cluster: Cluster, items: Iterator[Item]) -> None:
        self._cluster, self._unread = cluster, enumerate(items)
        self._is_all_read = False
        self._held: dict[int, Item] = {}  # read, and not yet given back
        self._cells_held = 0
        self._returned: list[int] = []  # a heap of those that a chunk left undone
        self._suspects: set[int] = set()  # were in a chunk that killed its workers, and now go alone
        self._hard: dict[int, DistributedSolve] = {}
        self._finished: dict[int, Item] = {}
        self._next = 0
        self._chunk_size = 1

    def hand_out(self) -> bool:
        """False once every board has been given back. The earliest go first, as the later ones wait for them."""
        cluster = self._cluster
        for place in sorted(self._hard):
            self._go_on_with(place)
        most_out = cluster.slots * (1 if self._hard else _CHUNKS_A_SLOT)
        while cluster.out < most_out and (places := self._next_chunk()):
            seconds = 2 * cluster.task_seconds(_CHUNK_SECONDS)
            chunk = Chunk([self._held[place] for place in places], cluster.tier, seconds, _HARD_SECONDS)
            cluster.send(chunk, partial(self._take, places))
        return bool(self._held) or not self._is_all_read

    def take_finished(self) -> Iterator[Item]:
        while self._next in self._finished:
            self._cells_held -= _cells(self._held.pop(self._next))
            self._suspects.discard(self._next)
            self._next += 1
            yield self._finished.pop(self._next - 1)

    def _go_on_with(self, place: int) -> None:
        distributed = self._hard[place]
        distributed.hand_out()
        if distributed.request.is_over:
            self._hard.pop(place).close()
            try:
                self._finished[place] = distributed.reply()
            except TaquinError as error:
                self._finished[place] = error

    def _next_chunk(self) -> list[int]:
        if self._returned and self._returned[0] in self._suspects:
            return [heapq.heappop(self._returned)]
        places = [heapq.heappop(self._returned) for _ in range(min(self._chunk_size, len(self._returned)))]
        least_held = _CHUNKS_A_SLOT * self._cluster.slots
        while len(places) < self._chunk_size and (self._cells_held < _MOST_CELLS_HELD or len(self._held) < least_held):
            if (read := next(self._unread, None)) is None:
                self._is_all_read = True
                break
            place, self._held[place] = read
            self._cells_held += _cells(self._held[place])
            places.append(place)
        return places

    def _take(self, places: list[int], response: Response | None) -> None:
        if response is None and len(places) == 1:
            self._finished[places[0]] = InternalError("each worker that took this board died", stop="worker_lost")
            return
        if response is None:
            self._suspects.update(places)
        results = response.results if response else []
        for place, result in zip(places, results, strict=False):
            if isinstance(result, UnfinishedProof):
                self._hard[place] = DistributedSolve(result.params, self._cluster, result.saved)
            else:
                self._finished[place] = result
        for place in places[len(results) :]:
            heapq.heappush(self._returned, place)
        if response and results:
            fitting = len(results) * self._cluster.task_seconds(_CHUNK_SECONDS) / max(response.seconds, 1e-6)
            self._chunk_size = max(1, min(int(fitting), _GROWTH * self._chunk_size, _MOST_BOARDS_A_CHUNK))


def _cells(item: Item) -> int:
    """With some more for what any board costs."""
    return 16 if isinstance(item, TaquinError) else max(16, sum(map(len, item["board"])))
