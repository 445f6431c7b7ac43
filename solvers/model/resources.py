"""The kernels and tables that a plan wants, and those that a worker has."""

from dataclasses import dataclass, field
from typing import NamedTuple

from taquin.solvers.model.problem import Shape
from taquin.solvers.tables.catalog import TableSet, table_sets

CACHE_CAP = 4 * 2**30  # for tables, unless set


class Needs(NamedTuple):
    """Kernel modules, the most urgent first, and the tables of a shape up to a tier."""

    kernels: tuple[str, ...] = ()
    shape: Shape | None = None
    tier: str = "standard"


@dataclass
class Resources:
    """What one worker has loaded."""

    kernels: set[str] = field(default_factory=set)
    tables: dict[Shape, TableSet] = field(default_factory=dict)  # the strongest set of each shape
    coming: set[Shape] = field(default_factory=set)  # shapes whose tables are being built or checked
    failures: dict[str | Shape, str] = field(default_factory=dict)  # why a kernel or a shape's tables will not come

    def lacking(self, shape: Shape, tier: str) -> tuple[TableSet, ...]:
        """The sets of the tier that are stronger than the one it has."""
        has = self.tables.get(shape)
        return table_sets(shape, tier)[0 if has is None else table_sets(shape, "best").index(has) + 1 :]

    def meets(self, needs: Needs) -> bool:
        return self.kernels.issuperset(needs.kernels) and not (needs.shape and self.lacking(needs.shape, needs.tier))

    def is_settled(self, needs: Needs) -> bool:
        """Whether waiting would bring nothing more for them."""
        kernels = all(kernel in self.kernels or kernel in self.failures for kernel in needs.kernels)
        return kernels and (needs.shape in self.failures or not (needs.shape and self.lacking(needs.shape, needs.tier)))
