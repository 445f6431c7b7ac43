"""How to part a shape's tiles into groups.

A partition is a picture of the goal: a letter for each tile's group, and a dot for the blank.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise
from string import ascii_lowercase
from typing import TypeAlias

from taquin.solvers.model.problem import SYMMETRIES, Shape
from taquin.solvers.tables.grid import beside, cells_of, grid_of

Partition: TypeAlias = str
Collection: TypeAlias = tuple[Partition, ...]

_BLANK = "."
# By the number of rows: the heights of the bands that they may be cut into.
_BANDS: dict[int, list[tuple[int, ...]]] = {
    2: [(2,)],
    3: [(3,), (1, 2)],
    4: [(2, 2), (4,)],
    5: [(2, 3)],
    6: [(3, 3), (2, 2, 2)],
}

# By shape and tier: the partitions of each set, weakest first. Those of the 4x4 and 5x5 were compared on random boards.
# The 6-6-6-6 is from Korf and Felner (2002).
_CHOSEN = {
    Shape(4, 4): {
        "standard": [[".aaa aaab cccb cccb"], [".aaa aaaa bbbb cbbb"]],
        # `python -m benchmarks.partitions 4x4` chooses the second partition.
        "best": [[".aaa aaaa bbbb bbbb", ".aaa aaab aabb bbbb"]],
    },
    Shape(5, 5): {
        "standard": [[".aabb aaabb cddeb cddee ccdee"], [".aabb aaabb ccabb ccddd ccddd"]],
    },
    Shape(6, 6): {
        "standard": [[".abbcc aabbcc ddeeff ddeeff gghhii gghhii"], [".aabbb aaabbc deeecc ddeecc dfffgg dffggg"]],
    },
}

# The tables of a best tier whose proofs choose their own partitions, as `python -m benchmarks.partitions 5x5` prints
# them: the homes of each one's tiles, and then a cell in the region of the blank's home.
POOLS = {
    Shape(5, 5): """
        0.1.2.3.4.5/6 0.1.2.3.4.6/5 0.1.2.3.4.7/5 0.1.2.3.5.6/4 0.1.2.3.5.7/4 0.1.2.3.5.8/4 0.1.2.3.5.10/4
        0.1.2.3.6.7/4 0.1.2.3.6.8/4 0.1.2.3.6.11/4 0.1.2.3.7.8/4 0.1.2.3.8.9/4 0.1.2.3.8.13/4 0.1.2.5.6.7/3
        0.1.2.5.6.10/3 0.1.2.5.6.11/3 0.1.2.5.7.8/3 0.1.2.5.7.10/3 0.1.2.5.7.12/3 0.1.2.6.7.8/3 0.1.2.6.7.11/3
        0.1.2.6.7.12/3 0.1.2.6.11.12/3 0.1.2.7.11.12/3 0.1.5.6.7.8/2 0.1.5.6.7.11/2 0.1.5.6.7.12/2 0.1.6.7.11.12/2
        0.1.6.7.12.13/2 0.1.6.7.12.17/2 0.1.6.11.12.17/2 1.2.3.5.6.7/0 1.2.3.5.6.8/0 1.2.3.5.6.10/0 1.2.3.6.7.11/0
        1.2.5.6.7.8/0 1.2.5.6.7.10/0 1.2.5.6.7.11/0 1.2.5.6.7.12/0 1.2.5.6.11.16/0 1.2.6.7.8.11/0 1.2.6.7.11.12/0
        1.2.6.7.11.16/0 1.2.6.7.12.17/0 1.2.6.11.12.16/0 1.2.6.11.12.17/0 1.2.7.11.12.17/0 1.6.7.11.12.16/0
        1.6.7.11.12.17/0 1.6.11.12.13.14/0 1.6.11.12.16.17/0 1.6.11.12.17.22/0 1.6.11.16.17.22/2 2.6.7.11.12.16/0
        2.6.7.11.12.17/0 2.7.11.12.16.17/0 6.7.8.11.12.13/0 6.7.8.11.12.17/0 6.7.11.12.13.17/0 6.7.11.12.13.18/0
    """,
}

# Four blocks round the centre of a 5x5, turning either way. All of them share one table.
_PINWHEELS = "aaabb aaabb cc.bb ccddd ccddd", "aabbb aabbb aa.cc dddcc dddcc"


def groups_of(partition: Partition) -> list[tuple[int, ...]]:
    """The homes of each group's tiles."""
    letters = dict.fromkeys(partition.replace(_BLANK, ""))
    return [tuple(cell for cell, mark in enumerate(partition) if mark == letter) for letter in letters]


def reflection(shape: Shape, partition: Partition) -> Partition:
    """Its most different image under a symmetry that keeps the blank's home, which may be itself."""
    images = [_turned(partition, symmetry.cells(shape.rows, shape.cols)) for symmetry in shape.symmetries[1:]]
    return max([partition, *images], key=lambda image: len(set(zip(partition, image, strict=True))))


def chosen_partitions(shape: Shape, tier: str) -> list[Collection]:
    """The tier's sets, if this shape has its own."""
    return [tuple(map(_lettered, pictures)) for pictures in _CHOSEN.get(shape, {}).get(tier, [])]


def partitions_into(shape: Shape, groups: Iterable[tuple[int, ...]]) -> Collection:
    """Every partition that can be put together from these groups."""
    by_first = defaultdict(list)
    for homes in sorted(groups):
        by_first[1 << homes[0]].append(sum(1 << home for home in homes))

    def covers(free: int) -> list[tuple[int, ...]]:
        fitting = (mask for mask in by_first[free & -free] if not mask & ~free)
        return [(mask, *rest) for mask in fitting for rest in covers(free ^ mask)] if free else [()]

    def picture(masks: tuple[int, ...]) -> Partition:
        marks = {cell: letter for letter, mask in zip(ascii_lowercase, masks, strict=False) for cell in cells_of(mask)}
        return "".join(marks.get(cell, _BLANK) for cell in range(shape.cells))

    return tuple(map(picture, covers(grid_of(shape.rows, shape.cols).cells ^ 1 << shape.home)))


def pinwheels(home: int) -> Collection:
    """6-6-6-6 partitions of the 5x5. The block that holds the blank's home takes the centre instead."""
    wheels = [list(_lettered(picture)) for picture in _PINWHEELS]
    for marks in wheels:
        centre = marks.index(_BLANK)
        marks[home], marks[centre] = marks[centre], marks[home]
    return tuple(_lettered("".join(marks)) for marks in wheels)


def compact_partitions(shape: Shape, size: int, count: int) -> Collection:
    """Up to `count` partitions with up to `size` tiles a group.

    Tiles get in each other's way most if their homes touch. So each partition keeps as many such pairs together as it
    can, and those that the ones before it have parted count double.
    """
    candidates = sorted({_cut(shape, walk, size) for walk in _walks(shape)})
    pairs = {partition: _pairs_together(shape, partition) for partition in candidates}
    in_either_view = {each: pairs[each] | _pairs_together(shape, reflection(shape, each)) for each in candidates}
    chosen: list[Partition] = []
    covered = 0
    while candidates and len(chosen) < count:
        merits = {each: pairs[each].bit_count() + (in_either_view[each] & ~covered).bit_count() for each in candidates}
        chosen.append(best := max(candidates, key=merits.__getitem__))
        covered |= in_either_view[best]
        candidates = [each for each in candidates if in_either_view[each] & ~covered]
    return tuple(chosen)


def _walks(shape: Shape) -> Iterator[list[int]]:
    """Ways to snake through all cells, along bands of rows."""
    rows, cols = sorted((shape.rows, shape.cols))
    for heights in _BANDS[rows]:
        walk = []
        for band, (top, bottom) in enumerate(pairwise(accumulate(heights, initial=0))):
            for col in range(cols)[:: -1 if band % 2 else 1]:
                walk += [row * cols + col for row in range(top, bottom)]
        for symmetry in SYMMETRIES:
            if symmetry.size(rows, cols) == (shape.rows, shape.cols):
                yield list(map(symmetry.cells(rows, cols).__getitem__, walk))


def _cut(shape: Shape, walk: list[int], size: int) -> Partition:
    marks = [_BLANK] * shape.cells
    for place, cell in enumerate(cell for cell in walk if cell != shape.home):
        marks[cell] = ascii_lowercase[place // size]
    return _lettered("".join(marks))


def _pairs_together(shape: Shape, partition: Partition) -> int:
    """A bit for each two tiles of a group that are side by side, and one if a group has all that touch the blank."""
    grid, masks = grid_of(shape.rows, shape.cols), dict.fromkeys(partition, 0)
    for cell, letter in enumerate(partition):
        masks[letter] |= 1 << cell
    across = sum(mask & mask >> 1 & grid.with_right for mask in masks.values())
    down = sum(mask & mask >> grid.cols for mask in masks.values())
    round_the_blank = any(not beside(grid, 1 << shape.home) & ~mask for mask in masks.values())
    return (across << shape.cells | down) << 1 | round_the_blank


def _turned(partition: Partition, images: tuple[int, ...]) -> Partition:
    return _lettered("".join(mark for _, mark in sorted(zip(images, partition, strict=True))))


def _lettered(picture: str) -> Partition:
    """Without spaces, and with the groups named in order, so that equal partitions are equal strings."""
    letters = "".join(dict.fromkeys(picture.replace(_BLANK, "").replace(" ", "")))
    return picture.translate(str.maketrans(letters, ascii_lowercase[: len(letters)], " "))
