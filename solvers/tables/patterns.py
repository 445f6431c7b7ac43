"""Mapped tables as kernels see them."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.tables.grid import Grid, grid_of
from taquin.solvers.tables.layout import HEADER, MOST_CELLS, row_words

if TYPE_CHECKING:
    from mmap import mmap

    from taquin.solvers.model.problem import Shape
    from taquin.solvers.tables.catalog import Group, View

_GROUP = np.dtype(
    [
        ("index", np.int64),  # an address
        ("rows", np.int64),  # the address of the first row, in bits
        ("row_bits", np.int64),
        ("home_parity", np.int32),  # of the number of its tiles whose home is a dark cell
        ("frame", np.uint8, MOST_CELLS),  # where each cell of the board is in the table
    ]
)


class Patterns(NamedTuple):
    """One or more *views*: ways to part the tiles into groups, whose entries add up to an admissible estimate."""

    groups: NDArray[Any]
    group_of: NDArray[np.uint16]  # by view and tile
    label_of: NDArray[np.uint8]  # by view and tile: its number within the group
    grid: Grid
    blank: int  # the blank's name, which is its home


def _blank_patterns(views: int, groups: int, rows: int, cols: int, blank: int) -> Patterns:
    group_of, label_of = np.zeros((views, rows * cols), np.uint16), np.zeros((views, rows * cols), np.uint8)
    return Patterns(np.zeros(groups, _GROUP), group_of, label_of, grid_of(rows, cols), blank)


NO_PATTERNS = _blank_patterns(0, 0, 1, 1, 0)


def patterns_of(shape: "Shape", views: Sequence["View"], files: Mapping[Any, "mmap"], share: bool = False) -> Patterns:
    """The result points into `files`, and is good only as long as they stay mapped.

    With `share`, a group that is in several views has one word, which a move must update only once.
    """
    numbers: dict[tuple[int, Group], int] = {}
    placed = [
        (view, group, numbers.setdefault((0 if share else view, group), len(numbers)))
        for view, groups in enumerate(views)
        for group in groups
    ]
    patterns = _blank_patterns(len(views), len(numbers), shape.rows, shape.cols, shape.home)
    indexes: dict[int, int] = {}  # groups of one size have equal indexes, and the CPU's cache need hold only one
    for (_, group), number in numbers.items():
        file, homes = files[group.table], group.table.homes
        address = np.frombuffer(file, np.uint8).ctypes.data
        record = patterns.groups[number]
        record["index"] = indexes.setdefault(len(homes), address + HEADER.size)
        record["rows"] = 8 * (address + HEADER.unpack_from(file)[1])
        record["row_bits"] = 64 * row_words(len(homes))
        record["home_parity"] = sum(patterns.grid.dark >> home & 1 for home in homes) % 2
        record["frame"][: shape.cells] = group.frame
    for view, group, number in placed:
        for label, tile in enumerate(map(group.frame.index, group.table.homes)):
            patterns.group_of[view, tile], patterns.label_of[view, tile] = number, label
    return patterns


class Views:
    """Patterns whose views share their groups, as a proof reads them."""

    def __init__(self, patterns: Patterns) -> None:
        self.patterns = patterns
        tiles = np.delete(np.arange(patterns.group_of.shape[1]), patterns.blank)
        groups = patterns.group_of[:, tiles]
        self.has_group = np.zeros((len(groups), len(patterns.groups)), np.bool_)  # by view and group
        self.has_tile = np.zeros((len(patterns.groups), len(tiles) + 1), np.bool_)  # by group and tile
        self.has_group[np.arange(len(groups))[:, None], groups] = self.has_tile[groups, tiles] = True

    def __len__(self) -> int:
        return len(self.has_group)

    def only(self, views: Sequence[int]) -> "Views":
        """Those with these numbers, in this order."""
        patterns, kept = self.patterns, self.has_group[list(views)].any(axis=0)
        group_of = np.maximum(np.cumsum(kept) - 1, 0).astype(np.uint16)[patterns.group_of[list(views)]]
        label_of = patterns.label_of[list(views)]
        return Views(patterns._replace(groups=patterns.groups[kept], group_of=group_of, label_of=label_of))
