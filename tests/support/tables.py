"""Real tables for tests, built once into the test cache, and the truth about their entries."""

from collections import deque
from functools import cache

from support.puzzles import CACHE_DIR, neighbours
from taquin.solvers.compiled import kernels
from taquin.solvers.tables.store import TableStore


def build(table_set, store, threads=2, progress=lambda fraction: None):
    for spec in table_set.tables:
        kernels.load(table_set.builder, CACHE_DIR).ensure(spec, store, threads, progress)


@cache
def mapped(table_set):
    store = TableStore(CACHE_DIR)
    build(table_set, store)
    return store.map(table_set)


@cache
def group_distances(shape, homes):
    """By (the tiles' cells, the blank's): the fewest moves of those tiles, by plain 0-1 breadth-first search."""
    near = [tuple(neighbours(shape, cell).values()) for cell in range(shape.cells)]
    found, queue = {}, deque([(homes, shape.home, 0)])
    while queue:
        cells, blank, distance = queue.popleft()
        if (cells, blank) in found:
            continue
        found[cells, blank] = distance
        for cell in near[blank]:
            if cell in cells:
                queue.append((tuple(blank if other == cell else other for other in cells), cell, distance + 1))
            else:
                queue.appendleft((cells, cell, distance))
    return found
