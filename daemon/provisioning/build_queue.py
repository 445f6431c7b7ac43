"""Which kernels and tables are built when. It does no I/O."""

from collections.abc import Callable
from pathlib import Path

from taquin.solvers.model.resources import Buildable
from taquin.solvers.tables.catalog import TableSet, table_sets

_MAX_BUILDS = 4


class BuildQueue:
    folders: tuple[Path, ...] = ()  # where what is built can be found
    warning: str | None = None
    on_built: Callable[[Buildable, str | None], None]  # is told what went wrong, if anything did

    def __init__(self, cores: int) -> None:
        self.waiting: list[Buildable] = []
        self.running: dict[Buildable, float] = {}  # how much of each is done
        self._most_running = min(max(cores, 2), _MAX_BUILDS)

    def __contains__(self, item: Buildable) -> bool:
        return item in self.running or item in self.waiting

    def add(self, item: Buildable) -> None:
        if item not in self:
            self.waiting.append(item)
            self._start_more()

    def cancel(self, item: Buildable) -> None:
        if item in self.waiting:
            self.waiting.remove(item)
        if self.running.pop(item, None) is not None:
            self._abort(item)
            self._start_more()

    def finish(self, item: Buildable, failure: str | None) -> None:
        del self.running[item]
        self.on_built(item, failure)
        self._start_more()

    def _start_more(self) -> None:
        while item := next(filter(self._may_start, sorted(self.waiting, key=_turn)), None):
            self.waiting.remove(item)
            self.running[item] = 0.0
            self._launch(item)

    def _may_start(self, item: Buildable) -> bool:
        """A set of tables takes every core, so each tier builds one at a time. The slow best tier holds nothing up."""
        tiers = [one.tier for one in self.running if isinstance(one, TableSet)]
        has_room = len(self.running) - tiers.count("best") < self._most_running
        return has_room if isinstance(item, str) else item.tier not in tiers and (has_room or item.tier == "best")

    def _launch(self, item: Buildable) -> None:
        """Begin a build, which must end in `finish` unless it is aborted."""
        raise NotImplementedError

    def _abort(self, item: Buildable) -> None:
        raise NotImplementedError


def _turn(item: Buildable) -> int:
    """A shape's first tables, then kernels, and last its stronger tables, which fill whatever cores are left."""
    if isinstance(item, str):
        return 1
    return 0 if item == table_sets(item.shape, "standard")[0] else 2
