"""Compiles a kernel or builds a set of tables into the cache, for others to load."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from taquin.solvers.compiled import kernels
from taquin.solvers.model.resources import CACHE_CAP, Buildable
from taquin.solvers.tables.catalog import TableSet
from taquin.solvers.tables.store import DamagedTableError, TableStore

TABLE_KERNEL = TableSet.builder


class OverCapError(Exception):
    """The tables would not fit in the cache."""


def build(item: Buildable, folder: Path, threads: int, cap: int, progress: Callable[[float], object]) -> None:
    compile_kernel(item, folder) if isinstance(item, str) else build_tables(item, folder, threads, cap, progress)


def compile_kernel(module: str, folder: Path) -> None:
    """Raises OSError if the folder is full or read-only."""
    kernels.load(module, folder)


def build_tables(
    table_set: TableSet, folder: Path, threads: int, cap: int = CACHE_CAP, progress: Callable[[float], object] = bool
) -> None:
    """Raises OSError if the folder is full or read-only."""
    store, total, done = TableStore(folder), sum(spec.size for spec in table_set.tables), 0
    if total > cap:
        raise OverCapError(f"they take {total / 2**20:,.0f} MiB, and the cache's cap is {cap / 2**20:,.0f} MiB")
    store.sweep()
    store.trim(cap - sum(spec.size for spec in table_set.tables if not store.has(spec)), keep=table_set.tables)
    ensure = kernels.load(table_set.builder, folder).ensure
    found = sum(map(store.has, table_set.tables))
    for spec in table_set.tables:
        ensure(spec, store, threads, lambda part, done=done, spec=spec: progress((done + part * spec.size) / total))
        done += spec.size
    # Files that were there already may be damaged, and mapping deletes the first that is.
    for _ in range(found):
        with suppress(DamagedTableError):
            store.map(table_set)
            break
        for spec in table_set.tables:
            ensure(spec, store, threads, bool)
    store.trim(cap, keep=table_set.tables)
