"""Fair shares of running time, as a tree: classes of work, then clients, then requests."""

from collections.abc import Hashable, Iterator
from operator import attrgetter
from typing import Generic, TypeVar

Item = TypeVar("Item")

# The most credit that waiting or sleeping earns. It lets a newcomer go first, but not for long.
_CREDIT_SECONDS = 0.01


class Share(Generic[Item]):
    """A node of the tree. Of its awake children, the one that has been served least goes first."""

    def __init__(self, parent: "Share[Item] | None" = None, key: Hashable = None, weight: float = 1) -> None:
        self.item: Item | None = None
        self.served = 0.0
        self._parent, self._key, self._weight = parent, key, weight
        self._children: dict[Hashable, Share[Item]] = {}
        self._awake: dict[Share[Item], None] = {}
        self._children_weight = 0.0
        self._clock = 0.0  # how much a child that is owed nothing has been served

    def child(self, key: Hashable, weight: float = 1) -> "Share[Item]":
        """The child of that key, made if there is none."""
        if key not in self._children:
            self._children[key] = Share(self, key, weight)
            self._children_weight += weight
        return self._children[key]

    def remove(self) -> None:
        """Take this node out, and any that it leaves empty."""
        if (parent := self._parent) is not None:
            self.sleep()
            del parent._children[self._key]
            parent._children_weight -= self._weight
            if not parent._children:
                parent.remove()

    def wake(self) -> None:
        if (parent := self._parent) is not None and self not in parent._awake:
            self._limit_credit(parent)
            parent._awake[self] = None
            parent.wake()

    def sleep(self) -> None:
        if (parent := self._parent) is not None and self in parent._awake:
            del parent._awake[self]
            if not parent._awake:
                parent.sleep()

    def choose(self) -> None:
        """Its turn begins. Whoever was passed over for it could not use the turn, and earns no credit by that."""
        if (parent := self._parent) is not None:
            parent._clock = max(parent._clock, self.served)
            parent.choose()

    def charge(self, seconds: float) -> None:
        if (parent := self._parent) is not None:
            self._limit_credit(parent)
            self.served += seconds / self._weight
            # The clock also moves while only newcomers run, or they could starve the rest.
            parent._clock += seconds / parent._children_weight
            parent.charge(seconds)

    @property
    def is_awake(self) -> bool:
        """Whether any leaf below it is."""
        return bool(self._awake)

    @property
    def fraction(self) -> float:
        """Its due of all running time, if every node wants its own."""
        if (parent := self._parent) is None:
            return 1.0
        return parent.fraction * self._weight / parent._children_weight

    def in_order(self) -> Iterator[Item]:
        """The items of the awake leaves, the most deserving first. They may be put to sleep on the way."""
        for child in sorted(self._awake, key=attrgetter("served")):
            if child.item is None:
                yield from child.in_order()
            else:
                yield child.item

    def _limit_credit(self, parent: "Share[Item]") -> None:
        self.served = max(self.served, parent._clock - _CREDIT_SECONDS / self._weight)
