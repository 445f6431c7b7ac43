"""The kernels and tables that a plan wants, and those that a worker has."""

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from taquin.solvers.model.problem import Shape
from taquin.solvers.tables.catalog import TableSet, table_sets

CACHE_CAP = 4 * 2**30  # for tables, unless set

Loadable: TypeAlias = str | Shape  # a kernel module's name, or a shape, of which the strongest tables are mapped
Buildable: TypeAlias = str | TableSet


class Needs(NamedTuple):
    """Kernel modules, the most urgent first, and the tables of a shape up to a tier."""

    kernels: tuple[str, ...] = ()
    shape: Shape | None = None
    tier: str = "standard"

    @property
    def items(self) -> tuple[Loadable, ...]:
        """What a worker is asked to load."""
        return (*self.kernels, self.shape) if self.shape else self.kernels


@dataclass
class Resources:
    """What one worker has loaded."""

    kernels: set[str] = field(default_factory=set)
    tables: dict[Shape, TableSet] = field(default_factory=dict)  # the strongest set of each shape
    coming: set[Shape] = field(default_factory=set)  # shapes whose tables are being built or checked
    failures: dict[Loadable, str] = field(default_factory=dict)  # why a kernel or a shape's tables will not come

    def missing(self, needs: Needs) -> list[Buildable]:
        """What must be built for the needs, in order: the kernels, and each set of tables stronger than it has."""
        missing: list[Buildable] = [kernel for kernel in needs.kernels if kernel not in self.kernels]
        if needs.shape is not None:
            has = self.tables.get(needs.shape)
            weaker = 0 if has is None else table_sets(needs.shape, "best").index(has) + 1
            missing += table_sets(needs.shape, needs.tier)[weaker:]
        return missing

    def meets(self, needs: Needs) -> bool:
        return not self.missing(needs)

    def is_settled(self, needs: Needs) -> bool:
        """Whether waiting would bring nothing more for them."""
        return all((item if isinstance(item, str) else item.shape) in self.failures for item in self.missing(needs))
