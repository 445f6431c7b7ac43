"""Makes the index of a table of slides, as `layout` describes it, and its inverse for the builder."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.tables.slides.layout import CHUNKS, SlideTableSpec

_INDEX_BLOCK = np.dtype([("first_rank", np.uint32), ("counts", np.uint16, 2)])
BLOCK = np.dtype([("first_rank", np.int64), ("first_value", np.int64, CHUNKS), ("counts", np.int64, CHUNKS)])


class Ranking(NamedTuple):
    index_bytes: NDArray[np.uint8]  # a whole number of cache lines
    blocks: NDArray[Any]  # those that are not empty, in order, and one that marks the end
    values: list[NDArray[np.int64]]  # by chunk: the classes of each value that it can take, in the order of the ranks


class _Chunk(NamedTuple):
    """The values that a chunk can take, sorted by *census*: how many tiles of each class they have, as one number."""

    values: NDArray[np.int64]
    censuses: NDArray[np.int64]
    firsts: NDArray[np.int64]  # by census
    counts: NDArray[np.int64]


def ranking_of(spec: SlideTableSpec) -> Ranking:
    sizes, tiles = np.array(spec.class_sizes), spec.chunk_tiles
    weights = (CHUNKS * sizes[0] + 1) ** np.arange(len(sizes))  # so that adding censuses never carries
    chunks = low, middle, high = [
        _chunk(length, sizes, weights) for length in (tiles, tiles, len(spec.classes) - 2 * tiles)
    ]
    # 1. The censuses of the outer chunks decide the middle one's.
    lows, highs = np.divmod(np.arange(len(low.censuses) * len(high.censuses)), len(high.censuses))
    wanted = sizes @ weights - low.censuses[lows] - high.censuses[highs]
    middles = np.searchsorted(middle.censuses[:-1], wanted)
    (numbers,) = np.nonzero(middle.censuses[middles] == wanted)
    blocks = np.zeros(len(numbers) + 1, BLOCK)
    for place, (chunk, censuses) in enumerate(zip(chunks, (lows, middles, highs), strict=True)):
        blocks["first_value"][:-1, place] = chunk.firsts[censuses[numbers]]
        blocks["counts"][:-1, place] = chunk.counts[censuses[numbers]]
    blocks["first_rank"][1:] = blocks["counts"][:-1].prod(axis=1).cumsum()
    # 2. The same facts, in the form that leads from a code to its rank.
    by_number = np.zeros(len(lows), _INDEX_BLOCK)
    by_number["first_rank"][numbers], by_number["counts"][numbers] = (
        blocks["first_rank"][:-1],
        blocks["counts"][:-1, 1:],
    )
    by_bits = np.zeros((CHUNKS, 1 << spec.chunk_bits), np.uint32)
    for entries, chunk, stride in zip(by_bits, chunks, (len(high.censuses), 0, 1), strict=True):
        census = np.repeat(np.arange(len(chunk.counts)), chunk.counts)
        bits = chunk.values @ (1 << spec.class_bits * np.arange(chunk.values.shape[1]))
        entries[bits] = census * stride << 16 | np.arange(len(census)) - chunk.firsts[census]
    index = np.concatenate([by_bits.ravel().view(np.uint8), by_number.view(np.uint8)])
    return Ranking(np.pad(index, (0, -len(index) % 64)), blocks, [chunk.values for chunk in chunks])


def _chunk(length: int, sizes: NDArray[np.int64], weights: NDArray[np.int64]) -> _Chunk:
    values = np.indices([len(sizes)] * length).reshape(length, -1).T
    values = values[((values[:, :, None] == np.arange(len(sizes))).sum(axis=1) <= sizes).all(axis=1)]
    census = weights[values].sum(axis=1)
    order = np.argsort(census, kind="stable")
    return _Chunk(values[order], *np.unique(census[order], return_index=True, return_counts=True))
