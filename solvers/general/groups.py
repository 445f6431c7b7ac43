"""Divides the goal's cells into the small groups that tables are made for."""

import random
from collections import Counter
from math import prod
from typing import TypeAlias

from taquin.solvers.general.graph import CellGraph, Target

Group: TypeAlias = tuple[Target, ...]

# What draws a cell to a group, against a random part of up to 1.
_ADJACENT = 6.0  # for each neighbour in the group: tiles that end side by side get in each other's way
_OPEN = 0.5  # against it, for each neighbour that is in no group yet, so that no cell is left over alone
_REPEATED = 2.0  # against it, for each time that it has been with a member: another partition should see other things
_CORRIDOR = 1.0  # while there are larger groups to be had
_ALIKE = 8.0  # for each member of its class, since two groups would count on the same tile


class Partitioner:
    """Makes one partition after another, the same ones for the same seed.

    Groups that need not add up may overlap, so the last is filled up. They take no account of classes, so that boards
    which differ only in their colours share tables.
    """

    def __init__(self, graph: CellGraph, size: int, most_choices: int, seed: int, *, is_additive: bool) -> None:
        self._graph, self._size, self._most_choices, self._is_additive = graph, size, most_choices, is_additive
        self._rng = random.Random(seed)
        self._together = {target.cell: Counter[int]() for target in graph.targets}

    def next(self, larger: int = 0) -> list[Group]:
        """Up to `larger` of the groups that begin in a corridor get one more cell."""
        neighbours, groups = self._graph.neighbours, []
        left = {target.cell: target for target in self._graph.targets}
        draw = {cell: self._rng.random() - _OPEN * len(left.keys() & {*neighbours[cell], cell}) for cell in left}
        for cell in left.keys() & self._graph.corridors if larger else ():
            draw[cell] += _CORRIDOR
        while left:
            is_larger = larger > 0 and max(left, key=draw.__getitem__) in self._graph.corridors
            group, larger = self._grow([], left, draw, self._size + is_larger), larger - is_larger
            if not (left or self._is_additive):
                others = {target.cell: target for target in self._graph.targets if target not in group}
                group = self._grow(group, others, draw, self._size)
            for target in group:
                self._together[target.cell].update(other.cell for other in group)
                for cell in left.keys() & neighbours[target.cell]:
                    draw[cell] += _OPEN
            groups.append(tuple(sorted(group)))
        return groups

    def _grow(
        self, group: list[Target], left: dict[int, Target], first_draw: dict[int, float], size: int
    ) -> list[Target]:
        """Moves cells from `left` to the group."""
        draw, newcomers = {cell: first_draw[cell] for cell in left}, list(group)
        while draw and len(group) < size:
            for member in newcomers:
                self._attract(member, left, draw)
            best = max(draw, key=draw.__getitem__)
            del draw[best]
            fits = not group or self._count_choices([*group, left[best]]) <= self._most_choices
            newcomers = [left.pop(best)] if fits else []
            group += newcomers
        return group

    def _attract(self, member: Target, left: dict[int, Target], draw: dict[int, float]) -> None:
        earlier = self._together[member.cell]
        for cell in draw.keys() & self._graph.neighbours[member.cell]:
            draw[cell] += _ADJACENT
        for cell in draw.keys() & earlier.keys():
            draw[cell] -= _REPEATED * earlier[cell]
        if self._is_additive and not earlier and self._graph.counts[member.tile] > 1:
            for cell in draw:
                draw[cell] += _ALIKE * (left[cell].tile == member.tile)

    def _count_choices(self, group: list[Target]) -> int:
        """The ways to give each of the group's cells a tile of its own."""
        classes = [target.tile for target in group]
        return prod(self._graph.counts[tile] - classes[:index].count(tile) for index, tile in enumerate(classes))
