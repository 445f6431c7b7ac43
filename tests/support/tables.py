"""Real tables for tests, built once into the test cache."""

from functools import cache

from support.puzzles import CACHE_DIR
from taquin.solvers import kernels
from taquin.solvers.tables.store import TableStore


def build(table_set, store, threads=2, progress=lambda fraction: None):
    for spec in table_set.tables:
        kernels.load("taquin.solvers.tables.build", CACHE_DIR).ensure(spec, store, threads, progress)


@cache
def mapped(table_set):
    store = TableStore(CACHE_DIR)
    build(table_set, store)
    return store.map(table_set)
