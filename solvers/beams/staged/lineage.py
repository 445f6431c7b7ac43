"""The beam's family tree: which cells two nodes differ in, who gets whose board, and the path that is fixed."""

import numpy as np
from numba import int64, uint32
from numpy.typing import NDArray

from taquin.solvers.beams.staged.state import CELL_BITS, EPOCH, UNRELATED, StagedBeamState
from taquin.solvers.compiled.jit import step
from taquin.solvers.model.paths import ONE_MORE_TILE

_CELL_MASK = (1 << CELL_BITS) - 1
_SMALL_BOARD = 600  # up to this many cells, copying them all is quicker than finding those that differ
_UP, _LEFT, _RIGHT, _DOWN = range(4)


@step
def row_of(level: int) -> int:
    """Where the history keeps a level."""
    return int(level & (2 * EPOCH - 1))


@step
def copy_board(source: NDArray[np.uint16], target: NDArray[np.uint16]) -> None:
    for cell in range(len(source)):
        target[cell] = source[cell]


@step
def _list_between(beam: StagedBeamState, count: int, cell: int, other: int) -> int:
    """Add the cells between two on one line to the trail."""
    stride = beam.status[0]["stride"]
    way = 1 if abs(cell - other) < stride else stride
    cell, other = min(cell, other) + way, max(cell, other)
    while cell < other:
        beam.trail[uint32(count)] = cell
        cell, count = cell + way, count + 1
    return count


@step
def find_trail(beam: StagedBeamState, level: int, node: int, other: int) -> int:
    """List the cells that the blanks of two nodes have been in since they parted, and return how many there are."""
    count = 0
    while True:
        entries = beam.history[row_of(level)]
        ours, theirs = entries[uint32(node)], entries[uint32(other)]
        beam.trail[uint32(count)], beam.trail[uint32(count + 1)] = ours & _CELL_MASK, theirs & _CELL_MASK
        count += 2
        if node == other:
            return count
        node, other, level = int64(ours) >> CELL_BITS, int64(theirs) >> CELL_BITS, level - 1
        if beam.status[0]["slides"]:
            entries = beam.history[row_of(level)]
            count = _list_between(beam, count, int64(ours & _CELL_MASK), int64(entries[uint32(node)] & _CELL_MASK))
            count = _list_between(beam, count, int64(theirs & _CELL_MASK), int64(entries[uint32(other)] & _CELL_MASK))


@step
def release(beam: StagedBeamState, board: int, node: int) -> None:
    status = beam.status[0]
    spare = beam.spares[uint32(status["spares"])]
    spare["board"], spare["node"] = board, node
    status["spares"] += 1


@step
def release_childless(beam: StagedBeamState, survivors: int) -> None:
    """Stack the boards of nodes that die here, so that each will most likely go to a near relative."""
    status = beam.status[0]
    for index in range(survivors):
        beam.nodes[beam.children[beam.kept[index]]["parent"]]["blank"] = 0  # no blank is ever in this wall
    count = status["spares"]
    for node in range(status["size"] - 1, -1, -1):
        spare, parent = beam.spares[uint32(count)], beam.nodes[uint32(node)]
        spare["board"], spare["node"] = parent["board"], node
        count += parent["blank"] != 0
    status["spares"] = count


@step
def forget_spares(beam: StagedBeamState) -> None:
    """A level has passed, so the spare boards no longer belong to its nodes."""
    top = beam.status[0]["spares"] - 1
    while top >= 0 and beam.spares[top]["node"] != UNRELATED:
        beam.spares[top]["node"] = UNRELATED
        top -= 1


@step
def clone(beam: StagedBeamState, board: int, node: int) -> int:
    """Make a spare board equal to that of a node, and return it."""
    status = beam.status[0]
    status["spares"] -= 1
    spare = beam.spares[uint32(status["spares"])]
    source, target = beam.boards[uint32(board)], beam.boards[uint32(spare["board"])]
    if len(source) <= _SMALL_BOARD or spare["node"] == UNRELATED:
        for block in range(beam.blocks.shape[1]):
            beam.blocks[uint32(spare["board"]), block] = beam.blocks[uint32(board), block]
    else:
        for index in range(find_trail(beam, status["level"], node, int64(spare["node"]))):
            target[beam.trail[index]] = source[beam.trail[index]]
    return int(int64(spare["board"]))


@step
def fix_path(beam: StagedBeamState, node: int, until: int) -> None:
    """Fix the path that leads to a node, as far as the level `until`."""
    status = beam.status[0]
    first = status["fixed"] - status["committed"] - 1
    for level in range(status["level"], status["committed"], -1):
        entry = int64(beam.history[row_of(level)][node])
        node = entry >> CELL_BITS
        change = (entry & _CELL_MASK) - (beam.history[row_of(level - 1)][node] & _CELL_MASK)
        if abs(change) < status["stride"]:
            direction, tiles = _LEFT if change < 0 else _RIGHT, abs(change)
        else:
            direction, tiles = _UP if change < 0 else _DOWN, abs(change) // status["stride"]
        beam.path[first + level] = ONE_MORE_TILE * (tiles - 1) + direction
    status["fixed"] += until - status["committed"]
    status["committed"] = until


@step
def end_epoch(beam: StagedBeamState) -> None:
    """Fix the leader's path up to the start of the epoch, and drop the nodes that had left it by then."""
    status = beam.status[0]
    level, leader = status["level"], status["leader"]
    fix_path(beam, leader, status["anchored"])
    status["anchored"] = level
    anchor, entries, size = beam.nodes[leader]["anchor"], beam.history[row_of(level)], 0
    for node in range(status["size"]):
        if beam.nodes[node]["anchor"] != anchor:
            release(beam, int64(beam.nodes[node]["board"]), int64(UNRELATED))
            continue
        if node == leader:
            status["leader"] = size
        beam.nodes[size], entries[size] = beam.nodes[node], entries[node]
        beam.nodes[size]["anchor"] = size
        size += 1
    status["size"] = size
