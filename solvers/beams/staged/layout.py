"""The order in which a board's tiles are placed, and how the kernels see its cells.

The blank's home is cell 0, so lines are peeled off the bottom and the right. A kernel's board has a border of walls,
and holds each tile as its offset from home: a move adds a constant, and most of the score needs nothing else.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.beams.staged import features
from taquin.solvers.model.problem import Shape

# What a cell holds besides an offset. A settled tile is a placed one that is at home.
WALL, BLANK, SETTLED = range(3)
FIRST_OFFSET = 3
BLOCK_CELLS = 16  # a board is padded with walls to a multiple of this

_OFFSET = np.dtype(
    [
        ("distance", np.float32),
        ("potential", np.float32),  # the part of a tile's score that is not learned
        ("near", np.uint8),
        ("look", np.uint8),
        ("far", np.uint8),
        ("group", np.uint8),  # of a tile whose home lies this far from the target's
    ],
    align=True,
)
_HOME = np.dtype([("rank", np.int32), ("salt", np.uint32), ("urgency", np.float32)], align=True)
_STAGE = np.dtype([(name, np.int32) for name in ("cell", "partner", "line", "frame", "phase")])

# The part of a tile's score that is not learned. The squares of its offset bring stragglers in. A tile is paid for
# not being lined up with its home yet, since it can then be moved at a profit in two directions.
_SQUARES = 0.25
_NOT_LINED_UP = 0.4
_URGENCY = 0.3  # the slope of the far corner's tile is this much steeper than the middle one's
_MANHATTAN_SHARE = 0.4  # of a distance. The rest is as the crow flies


class StagedLayout(NamedTuple):
    """A cell's place is a number such that the difference of two places names their offset."""

    zero: int  # the offset of a tile that is at home
    cells: NDArray[np.int32]  # [row, column]: the kernel's cell
    places: NDArray[np.uint16]  # [cell]
    steps: NDArray[np.int32]  # [frame, direction]: from a cell to its neighbour
    offsets: NDArray[np.void]  # [frame, offset]
    homes: NDArray[np.void]  # [place]: about the tile whose home this is
    stages: NDArray[np.void]  # [rank]: about the placing of that tile


@lru_cache(maxsize=16)
def layout_of(shape: Shape, core: Shape) -> StagedLayout:
    """The layout that peels `shape` down to `core`, and then on to the last tile."""
    rows, cols = shape.rows, shape.cols
    stride, span = cols + 1, 2 * cols - 1  # one column of walls serves both sides
    row, col = np.indices((rows, cols), np.int32)
    cells = (row + 1) * stride + col
    places = np.zeros(-(-(rows + 2) * stride // BLOCK_CELLS) * BLOCK_CELLS, np.uint16)
    places[cells] = row * span + col
    stages = _stages(cells, core)

    homes = np.zeros(rows * span, _HOME)
    homes["rank"][places[stages["cell"]]] = np.arange(len(stages))
    homes["salt"] = np.random.default_rng(0).integers(2**32, size=len(homes))
    homes["urgency"][places[cells]] = _URGENCY * (2 * (row + col + 2) / (rows + cols) - 1)

    down, right = offset_grid(rows, cols).reshape(2, -1)
    offsets = np.stack([_offsets(down, right), _offsets(right, down)])
    steps = np.array([[-stride, -1, 1, stride], [-1, -stride, stride, 1]], np.int32)
    return StagedLayout(FIRST_OFFSET + (rows - 1) * span + cols - 1, cells, places, steps, offsets, homes, stages)


def offset_grid(rows: int, cols: int) -> NDArray[np.intp]:
    """[axis, row, column]: how far down and to the right each offset is."""
    return np.mgrid[1 - rows : rows, 1 - cols : cols]


@lru_cache(maxsize=16)
def distances_of(shape: Shape) -> NDArray[np.uint8]:
    """The Manhattan distance for each thing that a cell can hold."""
    return np.pad(abs(offset_grid(shape.rows, shape.cols)).sum(axis=0).astype(np.uint8).ravel(), (FIRST_OFFSET, 0))


def encode(layout: StagedLayout, tiles: NDArray[np.intp], placed: int) -> NDArray[np.uint16]:
    """The kernel's board for `Problem.tiles`, once the first `placed` tiles count as placed."""
    cells = layout.cells.ravel()
    board = np.full(len(layout.places), WALL, np.uint16)
    board[cells] = np.where(tiles, layout.places[cells] + layout.zero - layout.places[cells[tiles]], BLANK)
    done = layout.stages["cell"][:placed]
    board[done[board[done] == layout.zero]] = SETTLED
    return board


def decode(layout: StagedLayout, boards: NDArray[np.uint16], part: Shape) -> NDArray[np.intp]:
    """The `Problem.tiles` of each board's top left `part`, outside which every tile must be at home."""
    cells = layout.cells[: part.rows, : part.cols].ravel()
    held = boards[..., cells].astype(np.intp)
    homes = layout.places[cells] - np.where(held == SETTLED, 0, held - layout.zero)
    row, col = np.divmod(homes, 2 * layout.cells.shape[1] - 1)
    return np.where(held == BLANK, 0, row * part.cols + col)


def _stages(cells: NDArray[np.int32], core: Shape) -> NDArray[np.void]:
    """Always the shorter line that leaves the core whole, filled from the far corner."""
    rows, cols = cells.shape
    lines, frames = [], []
    while rows * cols > 2:
        inside = (rows, cols) <= (core.rows, core.cols) and cols <= core.cols
        is_column = cols > rows if inside else cols > core.cols and (cols > rows or rows == core.rows)
        rows, cols = (rows, cols - 1) if is_column else (rows - 1, cols)
        lines.append(cells[:rows, cols][::-1] if is_column else cells[rows, :cols][::-1])
        frames.append(is_column)
    lines.append(cells[0, 1:2])
    frames.append(True)

    lengths = [len(line) for line in lines]
    stages = np.zeros(sum(lengths), _STAGE)
    ranks = np.arange(len(stages))
    stages["cell"] = np.concatenate(lines)
    stages["line"] = np.repeat(np.cumsum(lengths) - lengths, lengths)
    stages["frame"] = np.repeat(frames, lengths)
    stages["phase"] = np.minimum(np.repeat(np.cumsum(lengths), lengths) - 1 - ranks, features.PHASES - 1)
    stages["partner"] = stages["cell"][np.where(stages["phase"] > 0, ranks + 1, ranks - 1)]
    return stages


def _offsets(down: NDArray[np.intp], right: NDArray[np.intp]) -> NDArray[np.void]:
    def clipped(reach: int) -> NDArray[np.intp]:
        return np.asarray((down.clip(-reach, reach) + reach) * (2 * reach + 1) + right.clip(-reach, reach) + reach)

    table = np.zeros(FIRST_OFFSET + len(down), _OFFSET)
    table["look"][[WALL, BLANK, SETTLED]] = features.LOOK_WALL, features.LOOK_BLANK, features.LOOK_WALL
    tiles = table[FIRST_OFFSET:]
    tiles["near"], tiles["look"], tiles["far"] = clipped(2), clipped(4), clipped(6)
    tiles["distance"] = _MANHATTAN_SHARE * (abs(down) + abs(right)) + (1 - _MANHATTAN_SHARE) * np.hypot(down, right)
    tiles["potential"] = _SQUARES * (down**2 + right**2) - _NOT_LINED_UP * (np.sign(down) ** 2 + np.sign(right) ** 2)
    line = (-down).clip(0, features.GROUP_LINES - 1)
    place = (features.GROUP_PLACES_BEHIND - right).clip(0, features.GROUP_PLACES - 1)
    tiles["group"] = line * features.GROUP_PLACES + place
    return table
