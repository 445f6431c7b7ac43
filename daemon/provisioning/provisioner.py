"""Gets kernels and tables to the workers: asks each to load them, and has built what they do not find."""

import logging
import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterable
from typing import Any

from taquin.daemon.provisioning.builders import Builds, Item
from taquin.daemon.scheduling.scheduler import Desk
from taquin.daemon.workers.messages import Forget, Load, Loaded
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.resources import Needs
from taquin.solvers.runtime.loader import Survey
from taquin.solvers.tables.catalog import TableSet, table_sets

BUILT_SHAPES = 4  # only the shapes used most recently get tables unasked
MAPPED_SHAPES = 16
_RECHECK_SECONDS = 2.0  # tables that are in use are looked for again this often, as others may add or delete them
_RETRY_SECONDS = 30.0
_MAX_FRUITLESS_BUILDS = 3
_log = logging.getLogger(__name__)


class Provisioner:
    def __init__(
        self,
        desks: list[Desk],
        make_builds: Callable[[Callable[[Item, str | None], None]], Builds],
        open_needs: Callable[[], Iterable[Needs]],
        on_change: Callable[[bool], None],
    ) -> None:
        self.builds = make_builds(self._built)
        self.failures: dict[str | Shape, str] = {}
        self._desks, self._open_needs, self._on_change = desks, open_needs, on_change
        self._kernels: dict[str, None] = {}
        self._shapes: OrderedDict[Shape, float] = OrderedDict()  # when each was last checked, the most recent use last
        self._best_tier: set[Shape] = set()
        self._coming: set[Shape] = set()
        self._settled: dict[Needs, bool] = {}  # until anything changes
        self._failed_at: dict[str | Shape, float] = {}
        self._fruitless: Counter[str | Shape] = Counter()
        self._unanswered: dict[Desk, Counter[str | Shape]] = {desk: Counter() for desk in desks}
        for desk in desks:
            desk.resources.coming, desk.resources.failures = self._coming, self.failures

    def want(self, needs: Needs, now: float) -> None:
        for item, when in tuple(self._failed_at.items()):
            if now - when > _RETRY_SECONDS:
                self._forgive(item)
        if needs.shape is not None:
            self._want_tables(needs.shape, needs.tier, now)
        for kernel in needs.kernels:
            if kernel not in self._kernels:
                self._kernels[kernel] = None
                self._load(kernel, self._desks)

    def release(self, needs: Needs) -> None:
        """A request has ended. A build of the best tier takes every core, so it stops once nobody waits for it."""
        if needs.tier == "best" and needs.shape in self._best_tier and needs not in self._open_needs():
            self._best_tier.discard(needs.shape)
            for table_set in table_sets(needs.shape, "best"):
                if table_set.tier == "best":
                    self.builds.cancel(table_set)
            self._load(needs.shape, self._desks)

    def retry(self, needs: Needs) -> None:
        """Forget that any of these failed, and what is known of the tables' files."""
        for item in self.failures.keys() & {*needs.kernels, needs.shape}:
            self._forgive(item)
        if needs.shape is not None and needs.shape in self._shapes:
            self._shapes[needs.shape] = 0.0

    def is_settled(self, needs: Needs) -> bool:
        """Whether `prepare` would do nothing more for them."""
        if needs not in self._settled:
            self._settled[needs] = all(desk.resources.is_settled(needs) for desk in self._desks)
        return self._settled[needs]

    def meets(self, needs: Needs) -> bool:
        """Whether every worker has it all, and is not looking again."""
        if needs.shape is not None and self._is_being_checked(needs.shape):
            return False
        return all(desk.resources.meets(needs) for desk in self._desks)

    def stock(self, desk: Desk) -> None:
        """Bring a new worker up to date."""
        self._unanswered[desk].clear()
        items: list[str | Shape] = [*self._kernels, *reversed(self._shapes)]
        for item in items:
            self._load(item, [desk])

    def recheck(self, shape: Shape) -> None:
        """The shape's files may have changed: no task starts on them until they have been checked again."""
        for desk in self._desks:
            desk.resources.tables.pop(shape, None)
        if shape in self._shapes:
            self._coming.add(shape)
            self._load(shape, self._desks)

    def loaded(self, desk: Desk, news: Loaded) -> None:
        item, result = news
        self._settled.clear()
        self._unanswered[desk] -= Counter([item])
        if self._unanswered[desk][item]:
            return  # it was asked again, since the files have changed
        is_news = True
        if isinstance(result, str):
            self._fail(item, result)
        elif isinstance(item, Shape) and isinstance(result, Survey):
            before = desk.resources.tables.get(item), item in self._coming
            self._surveyed(desk, item, result)
            is_news = before != (result.mapped, item in self._coming)
        elif isinstance(item, str) and result:
            desk.resources.kernels.add(item)
            del self._fruitless[item]
        elif isinstance(item, str):
            self._build(item)
        self._on_change(is_news)

    def progress(self, needs: Needs) -> dict[str, Any] | None:
        """How far the needs are from being met, if anything is being built for them."""
        sets = self._desks[0].resources.lacking(needs.shape, needs.tier) if needs.shape else ()
        items: list[Item] = [*needs.kernels, *sets]
        pending = [item for item in items if item in self.builds]
        if not pending:
            return None
        kernels_left = sum(kernel not in self._desks[0].resources.kernels for kernel in needs.kernels)
        tables_done = sum(self.builds.running.get(table_set, 0) for table_set in sets)
        total = len(needs.kernels) + 2 * len(table_sets(needs.shape, needs.tier) if needs.shape else ())
        left = kernels_left + 2 * (len(sets) - tables_done)
        return {"phase": "compiling" if isinstance(pending[0], str) else "building", "fraction": 1 - left / total}

    def warnings(self, needs: Needs | None = None) -> list[str]:
        """Why searches with these needs, or any, are slower than they should be."""
        if not self.failures and not self.builds.warning:
            return []
        items = self.failures if needs is None else (*needs.kernels, needs.shape)
        failures = [self.failures[item] for item in items if item in self.failures]
        return [self.builds.warning, *failures] if self.builds.warning else failures

    def _want_tables(self, shape: Shape, tier: str, now: float) -> None:
        checked = self._shapes.pop(shape, None)
        is_new = checked is None or (tier == "best" and shape not in self._best_tier)
        if tier == "best":
            self._best_tier.add(shape)
        if checked is None:
            self._coming.add(shape)
        if not checked or is_new or (now - checked > _RECHECK_SECONDS and not self._is_being_checked(shape)):
            checked = now
            self._load(shape, self._desks)
        self._shapes[shape] = checked
        if is_new:
            self._let_old_shapes_go()

    def _is_being_checked(self, shape: Shape) -> bool:
        return any(asked[shape] for asked in self._unanswered.values())

    def _let_old_shapes_go(self) -> None:
        in_use = {needs.shape for needs in self._open_needs()}
        for age, shape in enumerate(reversed(list(self._shapes))):
            if shape in in_use or age < BUILT_SHAPES:
                continue
            self.builds.queue[:] = [item for item in self.builds.queue if _subject(item) != shape]
            self._coming.discard(shape)
            self._best_tier.discard(shape)
            self._shapes[shape] = 0.0
            if age >= MAPPED_SHAPES:
                del self._shapes[shape]
                for desk in self._desks:
                    desk.resources.tables.pop(shape, None)
                    desk.orders.append(Forget(shape))

    def _surveyed(self, desk: Desk, shape: Shape, survey: Survey) -> None:
        if shape not in self._shapes:
            return
        before = desk.resources.tables.pop(shape, None)
        if survey.mapped is not None:
            desk.resources.tables[shape] = survey.mapped
        if survey.damaged is not None:
            _log.warning("the tables %s of the %s were damaged, and are built again", survey.damaged.name, shape)
            if survey.damaged.tier == "best":
                self._best_tier.add(shape)
        if survey.mapped != before:
            del self._fruitless[shape]
        lacking = desk.resources.lacking(shape, "best" if shape in self._best_tier else "standard")
        if lacking and self._shapes[shape] and shape not in self.failures:
            if not any(table_set in self.builds for table_set in lacking):
                self._build(lacking[0])
            self._coming.add(shape)
        else:
            self._coming.discard(shape)
            self._best_tier.discard(shape)

    def _load(self, item: str | Shape, desks: list[Desk]) -> None:
        self._settled.clear()
        for desk in desks:
            self._unanswered[desk][item] += 1
            desk.orders.append(Load(item, self.builds.folders))

    def _build(self, item: Item) -> None:
        if _subject(item) not in self.failures:
            self.builds.add(item)

    def _built(self, item: Item, failure: str | None) -> None:
        subject = _subject(item)
        self._fruitless[subject] += 1
        if failure is None and self._fruitless[subject] > _MAX_FRUITLESS_BUILDS:
            failure = "what is built does not stay whole in the cache"
        if failure is None:
            _log.info("built %s", f"the tables {item.name} of the {item.shape}" if isinstance(item, TableSet) else item)
            self._load(subject, self._desks)
        else:
            self._fail(subject, failure)
        self._on_change(True)

    def _forgive(self, item: Any) -> None:
        del self.failures[item], self._failed_at[item], self._fruitless[item]
        self._kernels.pop(item, None)

    def _fail(self, subject: str | Shape, cause: str) -> None:
        self._settled.clear()
        if isinstance(subject, Shape):
            self._coming.discard(subject)
            self._best_tier.discard(subject)
        what = (
            f"tables for the {subject.rows}x{subject.cols}" if isinstance(subject, Shape) else f"the kernel {subject}"
        )
        self.failures[subject] = f"{what} could not be built, so searches are weaker: {cause}"
        self._failed_at[subject] = time.monotonic()
        _log.error("%s", self.failures[subject])


def _subject(item: Item) -> str | Shape:
    return item.shape if isinstance(item, TableSet) else item
