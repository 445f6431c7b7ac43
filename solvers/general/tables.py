"""Pattern databases over any graph of cells. They are built in slices of time, and kept only in this process.

A table is about a few goal cells, and a token for each. An entry is the least cost of bringing the tokens there. Its
index has each token's cell and then the blank's, as digits in base `cells`. No class is named, so boards that differ
only in their colours share tables.
"""

from collections import Counter, OrderedDict
from collections.abc import Generator
from threading import Lock
from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel, step, unchecked
from taquin.solvers.general.task import MOST_CELLS
from taquin.solvers.model.task import Pace

MOST_TOKENS = 6
MOST_ENTRIES = 2**25
UNREACHABLE = 255
KEPT_BYTES = 128 * 2**20
BYTES_TO_BUILD = 5  # for each entry, with the queue

_QUEUED, _FARTHEST = 254, 253
_BYTES_A_SPEC = 4096  # so that tiny tables cannot pile up
_STATUS = np.dtype(
    [
        ("tokens", np.int64),
        ("has_blank", np.int64),
        ("reach", np.int64),
        ("head", np.int64),
        ("tail", np.int64),
        ("level_end", np.int64),
        ("depth", np.int64),
        ("strides", np.int64, MOST_CELLS),  # in the index, of the token on each cell; 0 where there is none
        ("places", np.uint8, MOST_TOKENS),
        ("region", np.uint8, MOST_CELLS + 2),
    ],
    align=True,
)


class TableSpec(NamedTuple):
    neighbours: bytes  # four for each cell
    homes: tuple[int, ...]  # of the tokens
    blank_homes: tuple[int, ...]  # with none, the table has no blank, and a token may step on any cell without one
    reach: int = 0  # every move counts, and pushes up to so many tiles. With 0 only the tokens' steps count.

    @property
    def entries(self) -> int:
        return int((len(self.neighbours) // 4) ** (len(self.homes) + bool(self.blank_homes)))

    @property
    def kind(self) -> "TableSpec":
        return TableSpec(self.neighbours, (len(self.homes),), self.blank_homes, self.reach)


class TableCache:
    """The tables that were used last, for the next request."""

    def __init__(self, cap: int) -> None:
        self.size, self._cap = 0, cap
        self._tables: OrderedDict[TableSpec, NDArray[np.uint8]] = OrderedDict()  # the least recently used first
        self._kinds = Counter[TableSpec]()
        self._lock = Lock()

    def __contains__(self, spec: TableSpec) -> bool:
        return spec in self._tables

    def has_any_like(self, spec: TableSpec) -> bool:
        """One for other goal cells, but as many."""
        return spec.kind in self._kinds

    def get(self, spec: TableSpec, pace: Pace) -> Generator[None, None, NDArray[np.uint8]]:
        """Builds it if need be."""
        table = self._tables.get(spec)
        if table is None:
            table = yield from _build(spec, pace)
        with self._lock:
            if spec not in self._tables:
                self._count(spec, 1)
            self._tables[spec] = table
            self._tables.move_to_end(spec)
            while self.size > self._cap:
                self._count(self._tables.popitem(last=False)[0], -1)
        return table

    def _count(self, spec: TableSpec, change: int) -> None:
        self.size += change * (spec.entries + _BYTES_A_SPEC)
        self._kinds[spec.kind] += change
        if not self._kinds[spec.kind]:
            del self._kinds[spec.kind]


kept = TableCache(KEPT_BYTES)


def _build(spec: TableSpec, pace: Pace) -> Generator[None, None, NDArray[np.uint8]]:
    cells, goal = len(spec.neighbours) // 4, 0
    for home in spec.homes:
        goal = goal * cells + home
    goals = [goal * cells + blank for blank in spec.blank_homes] or [goal]
    table, queue = np.full(spec.entries, UNREACHABLE, np.uint8), np.empty(spec.entries + 1, np.uint32)
    table[goals], queue[: len(goals)] = _QUEUED, goals
    neighbours, statuses = np.frombuffer(bytearray(spec.neighbours), np.uint8).reshape(-1, 4), np.zeros(1, _STATUS)
    status = statuses[0]
    status["tokens"], status["has_blank"], status["reach"] = len(spec.homes), bool(spec.blank_homes), spec.reach
    status["tail"] = status["level_end"] = len(goals)
    _fill(neighbours, table, queue, statuses, pace.steps // 2)  # a small table needs no more
    while status["head"] < status["tail"]:
        yield None
        with pace as steps:
            _fill(neighbours, table, queue, statuses, steps)
    return table


@step
def _enqueue(table: NDArray[np.uint8], queue: NDArray[np.uint32], tail: int, index: int, is_legal: bool) -> int:
    """Without a branch, which could not be predicted. Returns the new tail."""
    entry = table[np.uint64(index)]
    is_new = is_legal & (entry == UNREACHABLE)
    table[np.uint64(index)], queue[np.uint64(tail)] = entry - is_new, index
    return int(tail + is_new)


@step
def _place_tokens(status: Any, cells: int, index: int) -> None:
    stride = cells if status.has_blank else 1
    rest = np.uint32(index) // np.uint32(stride)
    for token in range(status.tokens):
        status.places[token] = cell = np.uint32(rest) % np.uint32(cells)
        status.strides[cell] = stride
        rest, stride = np.uint32(rest) // np.uint32(cells), stride * cells


@step
def _flood(neighbours: NDArray[np.uint8], row: NDArray[np.uint8], status: Any, blank: int) -> None:
    """The blank goes for free wherever the tokens let it, so its whole region gets the entry."""
    depth, region, count, done = np.uint8(status.depth), status.region, np.uint64(1), np.uint64(0)
    for token in range(status.tokens):
        row[status.places[token]] = 0
    row[blank], region[0] = depth, blank
    while done < count:
        cell, done = region[done], done + np.uint64(1)
        for direction in range(4):
            other = neighbours[cell, direction]
            entry = row[other]
            region[count], row[other] = other, min(entry, depth)
            count += np.uint64(entry >= _QUEUED)
    for token in range(status.tokens):
        row[status.places[token]] = UNREACHABLE


@step
def _step_tokens(
    neighbours: NDArray[np.uint8], table: NDArray[np.uint8], queue: NDArray[np.uint32], status: Any, row: int
) -> None:
    """`row` is the index with the blank's digit at 0."""
    tail, has_blank, depth = status.tail, status.has_blank, status.depth
    for token in range(status.tokens):
        cell = status.places[token]
        stride = status.strides[cell]
        for direction in range(4):
            other = neighbours[cell, direction]
            is_free = table[np.uint64(row + other)] == depth if has_blank else status.strides[other] == 0
            child = row + (numba.int64(other) - numba.int64(cell)) * stride + has_blank * cell
            tail = _enqueue(table, queue, tail, child, is_free)
    status.tail = tail


@step
def _step_blank(
    neighbours: NDArray[np.uint8], table: NDArray[np.uint8], queue: NDArray[np.uint32], status: Any, index: int
) -> None:
    tail, start = status.tail, np.uint32(index) % np.uint32(len(neighbours))
    for direction in range(4):
        blank, child = np.uint8(start), index
        for _ in range(status.reach):  # against a wall the child stays the same, and is not queued twice
            other = neighbours[blank, direction]
            child += (numba.int64(other) - numba.int64(blank)) * (1 - status.strides[other])
            tail, blank = _enqueue(table, queue, tail, child, True), other
    status.tail = tail


@unchecked
@kernel(
    numba.void(numba.uint8[:, ::1], numba.uint8[::1], numba.uint32[::1], numba.from_dtype(_STATUS)[::1], numba.int64),
    _nrt=False,
)
def _fill(
    neighbours: NDArray[np.uint8],
    table: NDArray[np.uint8],
    queue: NDArray[np.uint32],
    statuses: NDArray[Any],
    steps: int,
) -> None:
    """Go on with the breadth-first search from the goal, for that many entries of the queue."""
    status, cells = statuses[0], len(neighbours)
    while steps > 0 and status.head < status.tail:
        if status.head == status.level_end:
            status.depth, status.level_end = min(status.depth + 1, _FARTHEST), status.tail
        index = numba.int64(queue[status.head])
        status.head, steps = status.head + 1, steps - 1
        if table[index] != _QUEUED:
            continue
        table[index] = status.depth
        _place_tokens(status, cells, index)
        if status.reach:
            _step_blank(neighbours, table, queue, status, index)
        else:
            blank = numba.int64(np.uint32(index) % np.uint32(cells)) * status.has_blank
            if status.has_blank:
                _flood(neighbours, table[index - blank :], status, blank)
            _step_tokens(neighbours, table, queue, status, index - blank)
        for token in range(status.tokens):
            status.strides[status.places[token]] = 0
