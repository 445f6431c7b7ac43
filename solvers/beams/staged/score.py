"""The score of a board, term by term. Lower is better.

A tile adds a fixed potential, a slope times its distance from home, and a learned weight. Each pair of neighbours
adds a weight. Those terms are kept up move by move. The rest depend on the blank, and are looked up afresh.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numba import int64, uint32
from numpy.typing import NDArray

from taquin.solvers.beams.staged.features import (
    CARRY,
    CONVOY,
    CROSSING,
    FAR,
    FETCH,
    GROUP_FINISHED,
    GROUPS,
    LOOKS,
    LURK,
    MIDDLE,
    NEAR,
    PAIR,
    RING,
    SLOPE,
    TILE,
    TRIO,
)
from taquin.solvers.beams.staged.layout import SETTLED, StagedLayout
from taquin.solvers.compiled.jit import step

Four: TypeAlias = tuple[int, int, int, int]


class Stage(NamedTuple):
    """What the score needs to know while one tile, the target, is being placed."""

    rank: int
    line: int  # the rank of the first tile in its line
    phase: int
    target: int  # the place of its home
    partner: int
    zero: int
    steps: Four  # from a cell to its neighbours, in the line's frame
    offsets: NDArray[np.void]
    homes: NDArray[np.void]


@step
def stage_of(layout: StagedLayout, rank: int) -> Stage:
    about = layout.stages[rank]
    steps = layout.steps[about["frame"]]
    return Stage(
        rank,
        int64(about["line"]),
        int64(about["phase"]),
        int64(layout.places[about["cell"]]),
        int64(layout.places[about["partner"]]),
        layout.zero,
        (steps[0], steps[1], steps[2], steps[3]),
        layout.offsets[about["frame"]],
        layout.homes,
    )


@step
def offset_of(stage: Stage, held: int) -> int:
    """The offset of the tile in a cell that holds this."""
    return int(stage.zero if held == SETTLED else int64(held))


@step
def between(stage: Stage, place: int, origin: int) -> np.void:
    """About the offset of one place from another."""
    about: np.void = stage.offsets[uint32(int64(place) - int64(origin) + stage.zero)]
    return about


@step
def group_of(stage: Stage, home: int) -> int:
    finished = stage.homes[uint32(home)]["rank"] < stage.line
    return int(max(int64(between(stage, home, stage.target)["group"]), GROUP_FINISHED * finished))


@step
def tile_index(stage: Stage, group: int, offset: int) -> int:
    return int(uint32(TILE + (stage.phase * GROUPS + group) * FAR + stage.offsets[uint32(offset)]["far"]))


@step
def tile_score(stage: Stage, weights: NDArray[np.float32], home: int, offset: int) -> float:
    about, group = stage.offsets[uint32(offset)], group_of(stage, home)
    slope = weights[uint32(SLOPE + group)] + stage.homes[uint32(home)]["urgency"]
    return float(about["potential"] + slope * about["distance"] + weights[tile_index(stage, group, offset)])


@step
def look_of(stage: Stage, held: int) -> int:
    return int(stage.offsets[uint32(held)]["look"])


@step
def looks_around(stage: Stage, board: NDArray[np.uint16], cell: int) -> Four:
    up, left, right, down = stage.steps
    return (
        look_of(stage, board[uint32(cell + up)]),
        look_of(stage, board[uint32(cell + left)]),
        look_of(stage, board[uint32(cell + right)]),
        look_of(stage, board[uint32(cell + down)]),
    )


@step
def pair_indices(look: int, around: Four) -> Four:
    up, left, right, down = around
    return (
        uint32(PAIR + up * LOOKS + look),
        uint32(PAIR + (LOOKS + left) * LOOKS + look),
        uint32(PAIR + (LOOKS + look) * LOOKS + right),
        uint32(PAIR + look * LOOKS + down),
    )


@step
def ring_index(direction: int, side: int, look: int) -> int:
    return int(uint32(RING + (4 * direction + side) * LOOKS + look))


@step
def ring_indices(direction: int, around: Four) -> Four:
    up, left, right, down = around
    return (
        ring_index(direction, 0, up),
        ring_index(direction, 1, left),
        ring_index(direction, 2, right),
        ring_index(direction, 3, down),
    )


@step
def is_along_line(direction: int) -> bool:
    return 0 < direction < 3


@step
def tables_shift(slides: bool, direction: int) -> int:
    """To the tables that hold after a move in this direction."""
    return CROSSING * (slides & is_along_line(direction))


@step
def chase_indices(stage: Stage, shift: int, blank: int, target: int, partner: int) -> Four:
    """The weights that relate the places of the blank, the target and its partner."""
    first = stage.phase * NEAR + between(stage, target, stage.target)["near"]
    second = first * NEAR + between(stage, partner, stage.target)["near"]
    return (
        uint32(shift + CARRY + first * FAR + between(stage, blank, target)["far"]),
        uint32(shift + FETCH + stage.phase * FAR + between(stage, blank, partner)["far"]),
        uint32(shift + CONVOY + first * MIDDLE + between(stage, partner, target)["look"]),
        uint32(shift + TRIO + second * NEAR + between(stage, blank, stage.target)["near"]),
    )


@step
def lurk_index(stage: Stage, shift: int, blank: int, behind: bool) -> int:
    return int(uint32(shift + LURK + (2 * stage.phase + behind) * FAR + between(stage, blank, stage.target)["far"]))


@step
def total(weights: NDArray[np.float32], indices: Four) -> float:
    return float((weights[indices[0]] + weights[indices[1]]) + (weights[indices[2]] + weights[indices[3]]))
