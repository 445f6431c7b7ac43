"""Mapped tables of slides as kernels see them. Cells and lines are the board's own, however a view turns it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.model.problem import Symmetry
from taquin.solvers.tables.layout import HEADER, MOST_CELLS
from taquin.solvers.tables.slides.layout import CODE_BITS, SlideTableSpec, reading_order
from taquin.solvers.tables.slides.views import SlideView

if TYPE_CHECKING:
    from mmap import mmap

_VIEW = np.dtype(
    [
        ("index", np.int64),  # an address
        ("chunk_bits", np.int64),
        ("class_bits", np.int64),
        ("class_of", np.uint8, MOST_CELLS),  # by tile
        ("cells", np.uint8, (2, MOST_CELLS)),  # by the clique's axis: in the order that its code reads them
    ],
    align=True,
)

# A slide keeps the code of the clique that it is made in. In the code of the other axis, it shifts some tiles up and
# some down. Each is a mask, with the number of bits to shift by above it.
SLIDE = np.dtype([("up", np.int64), ("down", np.int64), ("entries", np.int64)])  # the new line's, as an address in bits


class Lookups(NamedTuple):
    views: NDArray[Any]  # those for a vertical last slide, and then those for a horizontal one
    slides: NDArray[Any]  # by view, the blank's cell, and the line that it goes to
    vertical_views: int
    rows: int
    cols: int


NO_LOOKUPS = Lookups(np.zeros(0, _VIEW), np.zeros((0, 0, 0), SLIDE), 0, 0, 0)


def lookups_of(views: Sequence[Sequence[SlideView]], files: Mapping[Any, "mmap"]) -> Lookups:
    """The result points into `files`, and is good only as long as they stay mapped."""
    every = [view for of_axis in views for view in of_axis]
    rows, cols = every[0].symmetry.size(every[0].table.rows, every[0].table.cols)
    records, slides = np.zeros(len(every), _VIEW), np.empty((len(every), rows * cols, rows + cols), SLIDE)
    indexes: dict[tuple[int, ...], int] = {}  # equal sizes of classes make equal indexes, and one is enough to cache
    for record, its_slides, (table, symmetry, class_of) in zip(records, slides, every, strict=True):
        address = np.frombuffer(files[table], np.uint8).ctypes.data
        record["index"] = indexes.setdefault(table.class_sizes, address + HEADER.size)
        record["chunk_bits"], record["class_bits"] = table.chunk_bits, table.class_bits
        record["class_of"][: rows * cols] = class_of
        record["cells"][:, : rows * cols] = _reading_orders(rows, cols, symmetry)
        its_slides[:] = slides_of(table, symmetry, address + HEADER.unpack_from(files[table])[1])
    return Lookups(records, slides, len(views[0]), rows, cols)


def slides_of(table: SlideTableSpec, symmetry: Symmetry, entries: int) -> NDArray[Any]:
    """By the blank's cell and the line that it goes to, which may be its own. `entries` is the table's address."""
    rows, cols = symmetry.size(table.rows, table.cols)
    slides = _slides(rows, cols, symmetry, table.class_bits).copy()
    slides["entries"] = 8 * entries + 64 * table.line_words * slides["entries"]
    return slides


@lru_cache(maxsize=64)
def _slides(rows: int, cols: int, symmetry: Symmetry, class_bits: int) -> NDArray[Any]:
    """With the number of the table's line in place of an address."""
    slides, orders = np.empty((rows * cols, rows + cols), SLIDE), _reading_orders(rows, cols, symmetry)
    table_rows, table_cols = symmetry.size(rows, cols)
    for blank, line in np.ndindex(slides.shape):
        is_vertical = line < rows
        stride, target = (cols, line * cols + blank % cols) if is_vertical else (1, blank - blank % cols + line - rows)
        row, col = divmod(symmetry.cell(target, rows, cols), table_cols)
        masks = _masks(orders[is_vertical], blank, target, stride if target > blank else -stride, class_bits)
        slides[blank, line] = *masks, row if is_vertical != symmetry.transpose else table_rows + col
    return slides


def _masks(order: list[int], blank: int, target: int, stride: int, class_bits: int) -> list[int]:
    pushed_to = {cell + stride: cell for cell in range(blank, target, stride)}
    new_places = {cell: place for place, cell in enumerate(cell for cell in order if cell != target)}
    masks = [0, 0]
    for place, cell in enumerate(cell for cell in order if cell != blank):
        if shift := new_places[pushed_to.get(cell, cell)] - place:
            masks[shift < 0] |= (1 << class_bits) - 1 << class_bits * place | class_bits * abs(shift) << CODE_BITS
    return masks


def _reading_orders(rows: int, cols: int, symmetry: Symmetry) -> list[list[int]]:
    """For a clique whose slides are vertical on the board, and for one whose slides are horizontal."""
    cell_at = {image: cell for cell, image in enumerate(symmetry.cells(rows, cols))}
    return [
        [cell_at[image] for image in reading_order(*symmetry.size(rows, cols), is_vertical != symmetry.transpose)]
        for is_vertical in (True, False)
    ]
