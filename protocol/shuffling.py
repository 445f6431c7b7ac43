"""Random solvable boards under any rules. The board that a seed gives depends on every draw in this file."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, Protocol

from taquin.protocol.classes import ANYTHING, BLANK, WALL, ClassedBoard
from taquin.protocol.floor import Region, exits, is_even, regions
from taquin.protocol.solvability import find_obstacle, is_decided

_CELLS_DEALT = 1500  # in all, over the deals that turn out unsolvable
_ROUNDS = 24


class Random(Protocol):
    def below(self, limit: int) -> int: ...

    def shuffle(self, items: list[Any]) -> None: ...


def shuffle_solved(solved: ClassedBoard, random: Random) -> list[int]:
    """For each cell, the cell of the solved board whose tile goes there.

    Every solvable board has an equal chance, unless walls make nearly all deals unsolvable and there are also several
    blanks, open cells or tiles that are like the blank. Then each still has a chance, but not quite an equal one.
    """
    sources = list(range(len(solved.tiles)))
    floor = [cell for cell in sources if solved.tiles[cell] != WALL]
    for _ in range(max(_CELLS_DEALT // len(sources), 1) if is_decided(solved) else 0):
        _shuffle_among(sources, floor, random)
        dealt = solved._replace(tiles=tuple(solved.tiles[source] for source in sources))
        if is_decided(dealt) and find_obstacle(dealt) is None:
            return sources
    sources = another_solved(solved, random)
    for region in regions(solved):
        count = sum(solved.tiles[sources[cell]] == BLANK for cell in region.cells)
        for _ in range(_ROUNDS if count > 1 else count):
            blanks = [cell for cell in region.cells if solved.tiles[sources[cell]] == BLANK]
            _move_at_random(sources, region, blanks[random.below(count)], solved.cols, random)
    return sources


def another_solved(solved: ClassedBoard, random: Random) -> list[int]:
    """Look-alike tiles trade cells, and then the tiles on open cells do."""
    floor = [cell for cell, tile in enumerate(solved.tiles) if tile != WALL]
    sources, classes = list(range(len(solved.tiles))), defaultdict(list)
    for cell in floor:
        classes[solved.tiles[cell] or solved.like_blank].append(cell)
    for cells in [*classes.values(), [cell for cell in floor if solved.wanted[cell] == ANYTHING]]:
        _shuffle_among(sources, cells, random)
    return sources


def _move_at_random(sources: list[int], region: Region, blank: int, cols: int, random: Random) -> None:
    """To any position that this blank can lead to, with equal chance. It takes other blanks for tiles."""
    blocks, before = region.blocks(blank), sources.copy()
    end = region.cells[random.below(len(region.cells))]
    for block, last in zip(blocks, exits(blocks, end), strict=True):
        targets = [cell for cell in block.cells if cell != last]
        if block.is_ring:
            turn = random.below(len(targets))
            targets = targets[turn:] + targets[:turn]
        elif not block.is_corridor:
            random.shuffle(targets)
            if not is_even(dict(zip(block.cells, [last, *targets], strict=True)), block.entry, cols):
                targets[:2] = targets[1], targets[0]
        for cell, target in zip(block.cells[1:], targets, strict=True):
            sources[target] = before[cell]
    sources[end] = before[blank]


def _shuffle_among(sources: list[int], cells: Sequence[int], random: Random) -> None:
    dealt = [sources[cell] for cell in cells]
    random.shuffle(dealt)
    for cell, source in zip(cells, dealt, strict=True):
        sources[cell] = source
