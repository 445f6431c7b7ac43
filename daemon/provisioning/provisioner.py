"""Gets kernels and tables to the workers: asks each to load them, and has built what they do not find."""

import logging
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable
from typing import Any

from taquin.daemon.provisioning.build_queue import BuildQueue
from taquin.daemon.scheduling.worker_handle import WorkerHandle
from taquin.daemon.workers.messages import Forget, Load, Loaded
from taquin.solvers.methods.request import Host
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.resources import Buildable, Loadable, Needs
from taquin.solvers.runtime.loader import Survey
from taquin.solvers.tables.catalog import TableSet, table_sets

BUILT_SHAPES = 4  # only the shapes used most recently get tables unasked
MAPPED_SHAPES = 16
_RECHECK_SECONDS = 2.0  # tables that are in use are looked for again this often, as others may add or delete them
_RETRY_SECONDS = 30.0
_MOST_SETBACKS = 3  # builds that brought nothing, or workers that died in loading it
_log = logging.getLogger(__name__)


class Provisioner(Host):
    def __init__(
        self,
        workers: list[WorkerHandle],
        builds: BuildQueue,
        clock: Callable[[], float],
        on_change: Callable[[bool], None],
    ) -> None:
        """`on_change` is told whether anything differs from before."""
        self.now, self.builds, builds.on_built = clock, builds, self._built
        self.failures: dict[Loadable, str] = {}
        self.open_needs: Counter[Needs] = Counter()
        self.shapes: OrderedDict[Shape, float | None] = OrderedDict()  # when each was checked; the latest used last
        self._workers, self._on_change = workers, on_change
        self._kernels: dict[str, None] = {}
        self._best_tier: set[Shape] = set()
        self._coming: set[Shape] = set()
        self._warm: dict[Needs, bool] = {}  # until anything changes
        self._failed_at: dict[Loadable, float] = {}
        self._setbacks: Counter[Loadable] = Counter()
        for worker in workers:
            worker.resources.coming, worker.resources.failures = self._coming, self.failures

    @property
    def usable_workers(self) -> list[WorkerHandle]:
        """Those that are up, or are expected to be."""
        return [worker for worker in self._workers if worker.fault is None]

    @property
    def is_impaired(self) -> bool:
        return bool(self.failures or self.builds.warning) or any(worker.fault for worker in self._workers)

    def want(self, needs: Needs, *, retries: bool = False) -> None:
        """Until `release`. With `retries` it forgets that any of them failed, and looks at the tables' files again."""
        self.open_needs[needs] += 1
        for item, when in tuple(self._failed_at.items()):
            if self.now() - when > _RETRY_SECONDS or (retries and item in needs.items):
                self._clear_failure(item)
        if needs.shape is not None:
            self._want_tables(needs.shape, needs.tier, retries)
        for kernel in needs.kernels:
            if kernel not in self._kernels:
                self._kernels[kernel] = None
                self._load(kernel, self._workers)

    def release(self, needs: Needs) -> None:
        """A build of the best tier takes every core, so it stops once nobody waits for it."""
        if (left := self.open_needs.pop(needs) - 1) > 0:
            self.open_needs[needs] = left
        elif needs.tier == "best" and needs.shape in self._best_tier and not self._awaits_best(needs.shape):
            self._best_tier.discard(needs.shape)
            for table_set in table_sets(needs.shape, "best"):
                if table_set.tier == "best":
                    self.builds.cancel(table_set)
            self._load(needs.shape, self._workers)

    def is_warm(self, needs: Needs) -> bool:
        if (is_warm := self._warm.get(needs)) is None:
            is_warm = self._warm[needs] = all(worker.resources.is_settled(needs) for worker in self.usable_workers)
        return is_warm

    def meets(self, needs: Needs) -> bool:
        """Whether every worker has it all, and is not looking again."""
        return all(
            worker.is_up and worker.resources.meets(needs) and needs.shape not in worker.loading
            for worker in self.usable_workers
        )

    def progress(self, needs: Needs) -> dict[str, Any] | None:
        missing = (self.usable_workers or self._workers)[0].resources.missing(needs)
        if (pending := next((item for item in missing if item in self.builds), None)) is None:
            return None
        # A set of tables takes about as long as two kernels.
        total = len(needs.kernels) + 2 * len(table_sets(needs.shape, needs.tier) if needs.shape else ())
        left = sum(1 if isinstance(item, str) else 2 - 2 * self.builds.running.get(item, 0) for item in missing)
        return {"phase": "compiling" if isinstance(pending, str) else "building", "fraction": 1 - left / total}

    def warnings(self, needs: Needs | None = None) -> list[str]:
        if not self.is_impaired:
            return []
        faults = [self.builds.warning, *(worker.fault for worker in self._workers)]
        faults += map(self.failures.get, self.failures if needs is None else needs.items)
        return list(filter(None, dict.fromkeys(faults)))

    def load_all(self, worker: WorkerHandle) -> None:
        """Bring a new worker up to date."""
        items: list[Loadable] = [*self._kernels, *reversed(self.shapes)]
        for item in items:
            self._load(item, [worker])

    def forget(self, worker: WorkerHandle) -> None:
        """The worker is lost. It loads in order, so the first load that it left open may be what killed it."""
        if (item := next(iter(worker.loading), None)) is not None:
            self._setbacks[item] += 1
            if self._setbacks[item] > _MOST_SETBACKS:
                self._fail(item, "workers die or hang as they load it")
        self._warm.clear()
        for known in (worker.loading, worker.resources.kernels, worker.resources.tables):
            known.clear()

    def recheck(self, shape: Shape) -> None:
        """The shape's files may have changed: no task starts on them until they have been checked again."""
        for worker in self._workers:
            worker.resources.tables.pop(shape, None)
        if shape in self.shapes:
            self._coming.add(shape)
            self._load(shape, self._workers)

    def loaded(self, worker: WorkerHandle, message: Loaded) -> None:
        item, result = message
        self._warm.clear()
        worker.loading -= Counter([item])
        if item in worker.loading:
            return  # it was asked again, since the files have changed
        has_changed = True
        if isinstance(result, str):
            self._fail(item, result)
        elif isinstance(item, Shape) and isinstance(result, Survey):
            before = worker.resources.tables.get(item), item in self._coming
            self._surveyed(worker, item, result)
            has_changed = before != (result.mapped, item in self._coming)
        elif isinstance(item, str) and result:
            worker.resources.kernels.add(item)
            del self._setbacks[item]
        elif isinstance(item, str) and item not in self.failures:
            self.builds.add(item)
        self._on_change(has_changed)

    def _awaits_best(self, shape: Shape) -> bool:
        return any(needs.shape == shape and needs.tier == "best" for needs in self.open_needs)

    def _want_tables(self, shape: Shape, tier: str, looks_again: bool) -> None:
        if shape not in self.shapes:
            self._coming.add(shape)
        checked = self.shapes.pop(shape, None)
        is_new = checked is None or (tier == "best" and shape not in self._best_tier)
        if tier == "best":
            self._best_tier.add(shape)
        is_due = checked is not None and self.now() - checked > _RECHECK_SECONDS
        if is_new or looks_again or (is_due and not any(shape in worker.loading for worker in self._workers)):
            checked = self.now()
            self._load(shape, self._workers)
        self.shapes[shape] = checked
        if is_new:
            self._let_old_shapes_go()

    def _let_old_shapes_go(self) -> None:
        in_use = {needs.shape for needs in self.open_needs}
        for age, shape in enumerate(reversed(list(self.shapes))):
            if shape in in_use or age < BUILT_SHAPES:
                continue
            self.builds.waiting[:] = [item for item in self.builds.waiting if _subject(item) != shape]
            self._coming.discard(shape)
            self._best_tier.discard(shape)
            self.shapes[shape] = None
            if age >= MAPPED_SHAPES:
                del self.shapes[shape]
                for worker in self._workers:
                    worker.resources.tables.pop(shape, None)
                    worker.outbox.append(Forget(shape))

    def _surveyed(self, worker: WorkerHandle, shape: Shape, survey: Survey) -> None:
        if shape not in self.shapes:
            return
        before = worker.resources.tables.pop(shape, None)
        if survey.mapped is not None:
            worker.resources.tables[shape] = survey.mapped
        if survey.damaged is not None:
            _log.warning("the tables %s of the %s were damaged, and are built again", survey.damaged.name, shape)
        if self._awaits_best(shape) or (survey.damaged is not None and survey.damaged.tier == "best"):
            self._best_tier.add(shape)
        lacking = worker.resources.missing(Needs((), shape, "best" if shape in self._best_tier else "standard"))
        if shape not in self.failures and (survey.mapped != before or not lacking):
            del self._setbacks[shape]
        if lacking and self.shapes[shape] is not None and shape not in self.failures:
            if not any(table_set in self.builds for table_set in lacking):
                self.builds.add(lacking[0])
            self._coming.add(shape)
        else:
            self._coming.discard(shape)
            self._best_tier.discard(shape)

    def _load(self, item: Loadable, workers: Iterable[WorkerHandle]) -> None:
        self._warm.clear()
        for worker in workers:
            if worker.is_up and self._setbacks[item] <= _MOST_SETBACKS:
                worker.loading[item] += 1
                worker.outbox.append(Load(item, self.builds.folders))

    def _built(self, item: Buildable, failure: str | None) -> None:
        subject = _subject(item)
        self._setbacks[subject] += 1
        if failure is None and self._setbacks[subject] > _MOST_SETBACKS:
            failure = "what is built does not stay whole in the cache"
        if failure is None:
            _log.info("built %s", f"the tables {item.name} of the {item.shape}" if isinstance(item, TableSet) else item)
            self._load(subject, self._workers)
        else:
            self._fail(subject, failure)
        self._on_change(True)

    def _clear_failure(self, item: Loadable) -> None:
        """It is tried again now if an open request needs it, and otherwise when one does."""
        del self.failures[item], self._failed_at[item], self._setbacks[item]
        self._warm.clear()
        if any(item in needs.items for needs in self.open_needs):
            self._load(item, self._workers)
        elif isinstance(item, str):
            self._kernels.pop(item, None)
        elif item in self.shapes:
            self.shapes[item] = None

    def _fail(self, subject: Loadable, cause: str) -> None:
        self._warm.clear()
        what = f"the kernel {subject}"
        if isinstance(subject, Shape):
            what = f"tables for the {subject.rows}x{subject.cols}"
            self._coming.discard(subject)
            self._best_tier.discard(subject)
        self.failures[subject] = f"{what} could not be built, so searches are weaker: {cause}"
        self._failed_at[subject] = self.now()
        _log.error("%s", self.failures[subject])


def _subject(item: Buildable) -> Loadable:
    return item.shape if isinstance(item, TableSet) else item
