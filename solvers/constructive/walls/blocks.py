"""Solves a region with one blank, block by block."""

from collections.abc import Generator, Iterator
from itertools import chain, pairwise

from taquin.protocol.classes import ANYTHING, ClassedBoard
from taquin.protocol.floor import Block, Region, exits
from taquin.protocol.solvability import track_destinations
from taquin.solvers.constructive.walls.ears import Paths, as_set, ears_round, paths_of, smallest_ring
from taquin.solvers.constructive.walls.mover import Mover
from taquin.solvers.constructive.walls.ring_order import sort_ring
from taquin.solvers.constructive.walls.tracks import shove
from taquin.solvers.naming.matching import match
from taquin.solvers.naming.namings import Lone


def tour(lone: Lone, region: Region) -> Iterator[list[int] | None]:
    """The blank's path, in pieces that each begin where the last ended. None is a chance to pause.

    Blocks that lie off its way to its end come first. It returns from each as it went, which puts back what it moved.
    """
    board, blocks = lone.board, region.blocks(lone.blank)
    paths, floor = paths_of(board.rows, board.cols), as_set(region.cells)
    lasts = list(zip(blocks, exits(blocks, lone.end), strict=True))
    for block, last in lasts:
        if last == block.entry and not all(board.accepts(cell, board.tiles[cell]) for cell in block.cells[1:]):
            yield (way := paths.shortest(lone.blank, 1 << block.entry, floor))
            yield from _solve_block(board, paths, block, last)
            yield way[::-1]
    for block, last in lasts:
        if last != block.entry:
            yield from _solve_block(board, paths, block, last)


def _solve_block(board: ClassedBoard, paths: Paths, block: Block, end: int) -> Iterator[list[int] | None]:
    if block.is_corridor:
        yield [block.entry, end]
    elif block.is_ring:
        yield from shove(block.cells, track_destinations(board, block.cells, True, end) or {}, is_ring=True)
    else:
        mover = Mover(paths, (yield from match(board, block, end)), block.entry, as_set(block.cells))
        yield from _peel(mover, {cell for cell in block.cells if board.wanted[cell] != ANYTHING} - {end}, end)
        yield mover.trail


def _peel(mover: Mover, wanted: set[int], end: int) -> Generator[None, None, None]:
    """Fill the ears, and then the ring, for as long as any has a wanted cell. A tile's name is its destination."""
    paths, block = mover.paths, mover.free
    ring = yield from smallest_ring(paths, block, as_set(wanted), end)
    # The blank can only finish in the ring. So solve for the board that the goal becomes if its blank goes there.
    way = paths.shortest(end, as_set(ring), block)
    goal = {cell: cell for cell in mover.tiles} | dict(pairwise(way))
    del goal[way[-1]]
    needed = as_set(cell for cell, tile in goal.items() if tile in wanted)
    ears = yield from ears_round(paths, ring, block, needed)
    for ear in reversed(ears):
        if not mover.free & needed:
            break
        tiles, whole = [goal[cell] for cell in ear.cells], mover.free
        mover.free &= ~as_set(ear.cells)
        if len(tiles) == 1:
            yield from mover.carry(tiles[0], ear.cells[0], whole)
        elif list(map(mover.cells.__getitem__, tiles)) != ear.cells:
            mover.go_to(mover.free, whole)
            yield from mover.fill(ear, tiles)
    if mover.free & needed:
        yield from sort_ring(mover, ring, ears[0], [goal[cell] for cell in ring if cell in goal])
        turns = shove(ring, {mover.cells[goal[cell]]: cell for cell in ring if cell in goal}, is_ring=True)
        mover.walk(list(chain.from_iterable(path[1:] for path in turns)))
    mover.go_to(1 << way[-1], mover.free)
    mover.walk(way[-2::-1])
