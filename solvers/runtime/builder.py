"""Compiles a kernel or builds a set of tables into the cache, for others to load."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from taquin.protocol.results import Progress
from taquin.solvers.compiled import kernels
from taquin.solvers.model.resources import CACHE_CAP, Buildable, Needs
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.tables.catalog import TableSet
from taquin.solvers.tables.store import DamagedTableError, TableStore


class OverCapError(Exception):
    """The tables would not fit in the cache."""


def provide(needs: Needs, loader: Loader, folder: Path, threads: int, progress: Callable[[Progress], object]) -> None:
    """Load the needs, after building in this thread whatever the cache lacks."""
    for item in needs.items:
        loader.load(item, [folder])
        # The weaker tables that the daemon builds on the way would never be used.
        for missing in loader.resources.missing(Needs((item,)) if isinstance(item, str) else needs)[-1:]:
            progress(Progress(phase="compiling" if isinstance(missing, str) else "building"))
            build(missing, folder, threads, progress=lambda part: progress(Progress(phase="building", fraction=part)))
            loader.load(item, [folder])
    if not loader.resources.meets(needs):
        raise OSError("what is built there does not stay whole")


def build(
    item: Buildable, folder: Path, threads: int = 1, cap: int = CACHE_CAP, progress: Callable[[float], object] = bool
) -> None:
    """Raises OSError if the folder is full or read-only."""
    kernels.load(item, folder) if isinstance(item, str) else _build_tables(item, folder, threads, cap, progress)


def _build_tables(
    table_set: TableSet, folder: Path, threads: int, cap: int, progress: Callable[[float], object]
) -> None:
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
