"""How to part a shape's tiles into groups.

A partition is a picture of the goal: a letter for each tile's group, and a dot for the blank.
"""

import math
from collections.abc import Iterator
from itertools import accumulate, pairwise
from string import ascii_lowercase
from typing import TypeAlias

from taquin.solvers.problem import SYMMETRIES, Shape
from taquin.solvers.tables.grid import beside, grid_of

Partition: TypeAlias = str
Collection: TypeAlias = tuple[Partition, ...]

_BLANK = "."

# By tier, the sets of the most used shapes. The first 6-6-6-6 is from Korf and Felner (2002).
_CHOSEN = {
    Shape(4, 4): {
        "standard": [[".aaa baaa bbcc bbbc"], [".aaa aaaa bbbb cbbb"]],
        "best": [[".aaa aaaa bbbb bbbb"]],
    },
    Shape(5, 5): {
        "standard": [[".aabb aaabb ccdbe ccdde cddee"], [".aabb aaabb ccabb ccddd ccddd"]],
        "best": [[".aabb aaabb ccabb ccddd ccddd", ".aabb aabbb aabcc dddcc dddcc"]],
    },
}

# The most placements of tiles, over all of a partition's tables, for the first, the standard and the best set.
_QUICK, _STANDARD, _BEST = 3e7, 3.3e8, 1e10
_BANDS = {2: [(2,)], 3: [(3,), (1, 2)], 4: [(2, 2), (4,)], 5: [(2, 3)], 6: [(3, 3), (2, 2, 2)]}


def groups_of(partition: Partition) -> list[tuple[int, ...]]:
    """The homes of each group's tiles."""
    letters = dict.fromkeys(partition.replace(_BLANK, ""))
    return [tuple(cell for cell, mark in enumerate(partition) if mark == letter) for letter in letters]


def reflection(shape: Shape, partition: Partition) -> Partition:
    """Its most different image under a symmetry that keeps the blank's home, which may be itself."""
    images = [_turned(partition, symmetry.cells(shape.rows, shape.cols)) for symmetry in shape.symmetries]
    return max(images, key=lambda image: len(set(zip(partition, image, strict=True))))


def partitions_by_tier(shape: Shape, most_tiles: int) -> dict[str, list[Collection]]:
    """For each tier, the partitions of each of its sets, weakest first."""
    if shape in _CHOSEN:
        return {
            tier: [tuple(_lettered(picture.replace(" ", "")) for picture in pictures) for pictures in sets]
            for tier, sets in _CHOSEN[shape].items()
        }
    tiles = shape.cells - 1
    if tiles <= most_tiles:
        return {"standard": [(_lettered("a" * shape.home + _BLANK + "a" * (tiles - shape.home)),)], "best": []}
    quick, standard, best = (_group_size(shape, budget, most_tiles) for budget in (_QUICK, _STANDARD, _BEST))
    compact = {size: _compact_partitions(shape, size) for size in {quick, standard, best}}
    return {
        "standard": [compact[size][:1] for size in sorted({quick, standard})],
        "best": [compact[best][:2]] if best > standard or len(compact[best]) > 1 else [],
    }


def _group_size(shape: Shape, budget: float, most_tiles: int) -> int:
    def placements(size: int) -> int:
        whole, rest = divmod(shape.cells - 1, size)
        return whole * math.perm(shape.cells, size) + math.perm(shape.cells, rest)

    return max(size for size in range(1, most_tiles + 1) if placements(size) <= budget)


def _compact_partitions(shape: Shape, size: int) -> Collection:
    """Partitions with up to `size` tiles a group, the most compact first. None is another's reflection."""
    partitions = set()
    for walk in _walks(shape):
        marks = [_BLANK] * shape.cells
        for place, cell in enumerate(cell for cell in walk if cell != shape.home):
            marks[cell] = ascii_lowercase[place // size]
        partitions.add(_lettered("".join(marks)))
    first, *others = sorted(partitions, key=lambda partition: (-_closeness(shape, partition), partition))
    return first, *(other for other in others if other != reflection(shape, first))


def _walks(shape: Shape) -> Iterator[list[int]]:
    """Ways to snake through all cells, along bands of two or three rows."""
    rows, cols = sorted((shape.rows, shape.cols))
    for heights in _BANDS[rows]:
        walk = []
        for band, (top, bottom) in enumerate(pairwise(accumulate(heights, initial=0))):
            for col in range(cols)[:: -1 if band % 2 else 1]:
                walk += [row * cols + col for row in range(top, bottom)]
        for symmetry in SYMMETRIES:
            if symmetry.size(rows, cols) == (shape.rows, shape.cols):
                yield list(map(symmetry.cells(rows, cols).__getitem__, walk))


def _closeness(shape: Shape, partition: Partition) -> int:
    """Tiles get in each other's way most if their homes touch, or both touch the blank's."""
    grid, masks = grid_of(shape.rows, shape.cols), dict.fromkeys(partition, 0)
    for cell, letter in enumerate(partition):
        masks[letter] |= 1 << cell
    touching = sum((mask & mask >> 1 & grid.with_right).bit_count() for mask in masks.values())
    touching += sum((mask & mask >> grid.cols).bit_count() for mask in masks.values())
    return touching - sum(bool(mask & beside(grid, 1 << shape.home)) for mask in masks.values())


def _turned(partition: Partition, images: tuple[int, ...]) -> Partition:
    return _lettered("".join(mark for _, mark in sorted(zip(images, partition, strict=True))))


def _lettered(picture: str) -> Partition:
    """With the groups named in the order they appear, so that equal partitions are equal strings."""
    letters = "".join(dict.fromkeys(picture.replace(_BLANK, "")))
    return picture.translate(str.maketrans(letters, ascii_lowercase[: len(letters)]))
