"""Divides the goal's cells into the small groups that tables are made for."""

import random
from collections import Counter
from collections.abc import Iterator
from typing import TypeAlias

from taquin.solvers.general.graph import CellGraph, Target

Group: TypeAlias = tuple[Target, ...]

# What draws a cell to a group, against a random part of up to 1.
_ADJACENT = 6.0  # for each neighbour in the group: tiles that end side by side get in each other's way
_ENCLOSED = 0.5  # for each neighbour that is a wall or taken, so that no cell is left over alone
_REPEATED = 2.0  # against it, for each time that it has been with a member: another partition should see other things
_ALIKE = 8.0  # for each member of its class, since two groups would count on the same tile


def partitions(graph: CellGraph, size: int, most_choices: int, *, is_padded: bool = False) -> Iterator[list[Group]]:
    """Endless, and always the same. In one that `is_padded`, the last group is filled up with cells of the others."""
    rng, together = random.Random(size), {target.cell: Counter[int]() for target in graph.targets}
    while True:
        left, groups = {target.cell: target for target in graph.targets}, []
        draw = {cell: rng.random() + _ENCLOSED * sum(_is_closed(graph, cell, left)) for cell in left}
        while left:
            group = _grow(graph, [], left, draw, together, size, most_choices)
            if is_padded and not left:
                others = {target.cell: target for target in graph.targets if target not in group}
                group = _grow(graph, group, others, draw, together, size, most_choices)
            for target in group:
                together[target.cell].update(other.cell for other in group)
                for cell in graph.neighbours[target.cell]:
                    draw[cell] = draw.get(cell, 0) + _ENCLOSED
            groups.append(tuple(sorted(group)))
        yield groups


def count_choices(graph: CellGraph, group: Group | list[Target]) -> int:
    """The ways to give each of the group's cells a tile of its own."""
    choices, classes = 1, [target.tile for target in group]
    for index, tile in enumerate(classes):
        choices *= graph.counts[tile] - classes[:index].count(tile)
    return choices


def _is_closed(graph: CellGraph, cell: int, left: dict[int, Target]) -> Iterator[bool]:
    return (other == cell or other not in left for other in graph.neighbours[cell])


def _grow(
    graph: CellGraph,
    group: list[Target],
    left: dict[int, Target],
    draw: dict[int, float],
    together: dict[int, Counter[int]],
    size: int,
    most_choices: int,
) -> list[Target]:
    """Moves cells from `left` to the group."""
    draw = {cell: draw[cell] for cell in left}
    newcomers = list(group)
    while draw and len(group) < size:
        for member in newcomers:
            for cell in draw.keys() & graph.neighbours[member.cell]:
                draw[cell] += _ADJACENT
            for cell in draw.keys() & together[member.cell].keys():
                draw[cell] -= _REPEATED * together[member.cell][cell]
            for cell in draw if graph.counts[member.tile] > 1 and not together[member.cell] else ():
                draw[cell] += _ALIKE * (left[cell].tile == member.tile)
        best = max(draw, key=draw.__getitem__)
        del draw[best]
        fits = not group or count_choices(graph, [*group, left[best]]) <= most_choices
        newcomers = [left.pop(best)] if fits else []
        group += newcomers
    return group
