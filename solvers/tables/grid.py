"""A board's cells as the bits of a mask."""

from functools import lru_cache
from typing import NamedTuple

from taquin.solvers.tables.layout import low_cells


class Grid(NamedTuple):
    cols: int
    low_cells: int
    cells: int  # this and the rest are masks
    with_left: int  # the cells that have one to their left
    with_right: int
    dark: int  # as on a chessboard


@lru_cache(maxsize=128)
def grid_of(rows: int, cols: int) -> Grid:
    cells = range(rows * cols)
    return Grid(
        cols=cols,
        low_cells=low_cells(len(cells)),
        cells=(1 << len(cells)) - 1,
        with_left=sum(1 << cell for cell in cells if cell % cols > 0),
        with_right=sum(1 << cell for cell in cells if cell % cols < cols - 1),
        dark=sum(1 << cell for cell in cells if sum(divmod(cell, cols)) % 2),
    )


def beside(grid: Grid, mask: int) -> int:
    """The cells that touch one of these."""
    sideways = (mask & grid.with_left) >> 1 | (mask & grid.with_right) << 1
    return (sideways | mask >> grid.cols | mask << grid.cols) & grid.cells


def cells_of(mask: int) -> tuple[int, ...]:
    return tuple(cell for cell in range(mask.bit_length()) if mask >> cell & 1)
