"""Builds a table of slides into the cache, by breadth-first search. This is a kernel module."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import count, pairwise, product
from typing import TYPE_CHECKING, Any, NamedTuple

import numba
import numpy as np
from numba import int64, uint32, uint64
from numpy.typing import NDArray

from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.model.problem import Symmetry
from taquin.solvers.tables.entry import read_bit
from taquin.solvers.tables.intrinsics import lowest_one, prefetch, set_bit
from taquin.solvers.tables.slides.entry import code_after, rank_of
from taquin.solvers.tables.slides.index import BLOCK, Ranking, ranking_of
from taquin.solvers.tables.slides.layout import CHUNKS, SlideTableSpec, arrangements, reading_order
from taquin.solvers.tables.slides.lookups import SLIDE, slides_of

if TYPE_CHECKING:
    from taquin.solvers.tables.store import TableStore

_BATCH = 512  # cliques whose cache misses overlap


class _Line(NamedTuple):
    """The cliques with the blank in one line. The bitsets are by rank."""

    reached: NDArray[np.int64]
    expanded: NDArray[np.int64]
    entries: NDArray[np.int64]
    # By chunk and value: its part of the code on the other axis, with the blank at the start of the line.
    crosswise: NDArray[np.int64]
    slides: NDArray[Any]  # from there


def ensure(spec: SlideTableSpec, store: "TableStore", threads: int, progress: Callable[[float], None]) -> None:
    """Build the table unless the store has it. Raises OSError if the disk is full or read-only."""
    if not store.has(spec):
        store.add(spec, lambda: _build(spec, threads, progress))
    progress(1.0)


def _build(spec: SlideTableSpec, threads: int, progress: Callable[[float], None]) -> tuple[memoryview, memoryview]:
    """The table's index and its entries."""
    ranking, lines = ranking_of(spec), spec.rows + spec.cols
    reached, expanded, entries = (np.zeros((lines, spec.line_words), np.int64) for _ in range(3))
    slides = slides_of(spec, Symmetry(), reached.ctypes.data)
    kinds: tuple[list[_Line], ...] = [], []  # the rows, whose entries are even, and the columns
    for line in range(lines):
        is_column = line >= spec.rows
        start, crossing = (
            (line - spec.rows, slice(spec.rows)) if is_column else (line * spec.cols, slice(spec.rows, None))
        )
        crosswise = _crosswise(spec, ranking, start, is_column)
        kinds[is_column].append(_Line(reached[line], expanded[line], entries[line], crosswise, slides[start, crossing]))
    index = ranking.index_bytes.ctypes.data, spec.chunk_bits
    goal = sum(each << spec.class_bits * place for place, each in enumerate(spec.classes))
    _reach_goal(index, goal, reached[spec.blank_row])

    def spread(depth: int, job: tuple[_Line, tuple[int, int]]) -> int:
        return _spread(job[0], ranking.blocks, index, depth, job[1], np.empty(_BATCH + 64 * lines, np.int64))

    ranges = list(pairwise(np.linspace(0, spec.line_words, threads + 1, dtype=int).tolist()))
    solvable = 1.0 if spec.class_sizes[0] > 1 else 0.5  # two tiles that look alike do away with parity
    cliques, done = solvable * lines * arrangements(spec.class_sizes), 0
    with ThreadPoolExecutor(threads) as pool:
        for depth in count():
            if not (found := sum(pool.map(partial(spread, depth), product(kinds[depth % 2], ranges)))):
                break
            done += found
            progress(min(done / cliques, 1.0))
    return ranking.index_bytes.data, entries.data.cast("B")


def _crosswise(spec: SlideTableSpec, ranking: Ranking, blank: int, is_column: bool) -> NDArray[np.int64]:
    along, across = (
        [cell for cell in reading_order(spec.rows, spec.cols, by_columns) if cell != blank]
        for by_columns in (is_column, not is_column)
    )
    weights = 1 << spec.class_bits * np.array([across.index(cell) for cell in along])
    parts = np.zeros((CHUNKS, len(ranking.values[0])), np.int64)
    for chunk, values in enumerate(ranking.values):
        parts[chunk, : len(values)] = values @ weights[chunk * spec.chunk_tiles :][: values.shape[1]]
    return parts


@step
def _crosswise_code(line: _Line, block: Any, rank: int) -> int:
    within, middles, highs = uint32(rank - block.first_rank), uint32(block.counts[1]), uint32(block.counts[2])
    rest = uint32(within // highs)
    low = uint32(rest // middles)
    code: int = (
        line.crosswise[0, uint64(block.first_value[0]) + low]
        | line.crosswise[1, uint64(block.first_value[1]) + rest - low * middles]
        | line.crosswise[2, uint64(block.first_value[2]) + within - rest * highs]
    )
    return code


@step
def _reach(bit_addresses: NDArray[np.int64], length: int) -> None:
    """Most were reached before, and setting a bit that other threads may share is slow, so those are left out first."""
    new = 0
    for place in range(uint64(length)):
        bit_addresses[uint64(new)] = address = bit_addresses[place]
        new += 1 - read_bit(address)
    for place in range(uint64(new)):
        set_bit(bit_addresses[place])


_WORDS, _PAIR = int64[::1], numba.types.UniTuple(int64, 2)
_LINE = numba.types.NamedTuple((_WORDS, _WORDS, _WORDS, int64[:, ::1], numba.from_dtype(SLIDE)[::1]), _Line)


@kernel((_PAIR, int64, _WORDS))
def _reach_goal(index: tuple[int, int], code: int, reached: NDArray[np.int64]) -> None:
    rank = rank_of(index[0], index[1], code)
    reached[rank >> 6] |= 1 << (rank & 63)


@kernel((_LINE, numba.from_dtype(BLOCK)[::1], _PAIR, int64, _PAIR, _WORDS))
def _spread(
    line: _Line,
    blocks: NDArray[Any],
    index: tuple[int, int],
    depth: int,
    words: tuple[int, int],
    batch: NDArray[np.int64],
) -> int:
    """Expand the cliques in a range of words that were reached last, which are those at `depth`. Returns how many."""
    cliques = block = waiting = 0
    for word in range(uint64(words[0]), uint64(words[1])):
        front = line.reached[word] ^ line.expanded[word]
        if not front:
            continue
        line.expanded[word] |= front
        line.entries[word] |= front & -(depth >> 1 & 1)
        while front:
            rank = 64 * int64(word) + lowest_one(front)
            front &= front - 1
            while blocks[uint64(block + 1)].first_rank <= rank:
                block += 1
            code = _crosswise_code(line, blocks[uint64(block)], rank)
            for number in range(uint64(len(line.slides))):
                slide = line.slides[number]
                batch[uint64(waiting)] = address = slide.entries + rank_of(index[0], index[1], code_after(code, slide))
                prefetch(address >> 3)
                waiting += 1
            cliques += 1
        if waiting >= _BATCH:
            _reach(batch, waiting)
            waiting = 0
    _reach(batch, waiting)
    return cliques
