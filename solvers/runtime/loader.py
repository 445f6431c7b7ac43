"""The kernels and tables that this process has loaded."""

import time
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from taquin.solvers.model.problem import Shape
from taquin.solvers.model.resources import Loadable, Resources
from taquin.solvers.tables.catalog import TableSet, table_sets
from taquin.solvers.tables.store import DamagedTableError, MappedTables, TableStore

# A task begins on tables that were found unchanged this recently. What it proves is always checked afterwards.
_TRUSTED_SECONDS = 0.005


class StaleTablesError(Exception):
    """A task's tables were changed or dropped. Nothing that it proved since its last report may be believed."""


class Survey(NamedTuple):
    """The strongest whole set of a shape's tables, and the strongest that turned out to be damaged."""

    mapped: TableSet | None
    damaged: TableSet | None = None


class Loader:
    """Loads what has been built, and never builds. One thread may load while another runs tasks."""

    def __init__(self, meanwhile: Callable[[], object] = bool) -> None:
        """`meanwhile` is called now and then during a slow check of tables. It may load kernels."""
        self.resources, self._meanwhile = Resources(), meanwhile
        self._modules: dict[str, ModuleType] = {}
        self._mapped: dict[TableSet, MappedTables] = {}

    def module(self, name: str) -> ModuleType:
        """A task's module: one that `load_kernel` has loaded, or that needs no Numba."""
        if name not in self._modules:
            self._modules[name] = import_module(name)
        return self._modules[name]

    def tables(self, table_set: TableSet) -> MappedTables:
        mapped = self._mapped.get(table_set)
        if mapped is None or not mapped.is_current(since=time.perf_counter() - _TRUSTED_SECONDS):
            raise StaleTablesError
        return mapped

    def load_kernel(self, name: str, folders: Sequence[Path]) -> bool:
        """Load a module from the first folder that holds it compiled."""
        from taquin.solvers.compiled import cache, kernels  # slow to import, and a first answer does not need them

        for folder in folders:
            try:
                self._modules[name] = kernels.load_compiled(name, folder)
            except cache.NotCompiledError:
                continue
            self.resources.kernels.add(name)
            return True
        return False

    def survey(self, shape: Shape, folders: Sequence[Path]) -> Survey:
        """Map the strongest set of the shape's tables that is on disk and passes its checksums."""
        damaged = None
        for table_set in reversed(table_sets(shape, "best")):
            for store in map(TableStore, folders):
                if not all(map(store.has, table_set.tables)):
                    continue
                try:
                    self._map(table_set, store)
                except DamagedTableError:
                    damaged = damaged or table_set
                else:
                    return Survey(table_set, damaged)
        self.forget(shape)
        return Survey(None, damaged)

    def forget(self, shape: Shape, keep: TableSet | None = None) -> None:
        """Unmap a shape's tables, once the tasks that use them have ended."""
        if keep is None:
            self.resources.tables.pop(shape, None)
        self._mapped = {
            known: mapped for known, mapped in self._mapped.items() if known.shape != shape or known == keep
        }

    def forget_if_stale(self, table_set: TableSet) -> None:
        """Offer no more tasks tables whose files have changed."""
        if (mapped := self._mapped.get(table_set)) is not None and not mapped.is_current():
            self.forget(table_set.shape)

    def load(self, item: Loadable, folders: Sequence[Path]) -> bool | Survey:
        return self.load_kernel(item, folders) if isinstance(item, str) else self.survey(item, folders)

    def _map(self, table_set: TableSet, store: TableStore) -> None:
        mapped = self._mapped.get(table_set)
        if mapped is None or not mapped.is_current():
            self._mapped[table_set] = store.map(table_set, self._meanwhile)
        store.touch(table_set)
        self.resources.tables[table_set.shape] = table_set
        self.forget(table_set.shape, keep=table_set)
