"""Whether a board can reach its goal under any rules, and if not, why.

With one blank, each tile keeps to its block. A ring allows its rotations, and any other block of a grid exactly the
even permutations (Wilson, 1974). With more blanks, a line and a ring still keep their order, and any other region
that is one block allows everything (Kornhauser, Miller and Spirakis, 1984).
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple

from taquin.protocol.classes import ANYTHING, BLANK, ClassedBoard
from taquin.protocol.errors import UnsolvableError
from taquin.protocol.floor import Block, Region, exits, is_even, regions

_MOST_LISTED = 12


class Cause(StrEnum):
    """From the gravest to the slightest."""

    CUT_OFF = "cut_off"
    LINE = "line"
    RING = "ring"
    PARITY = "parity"


class Obstacle(NamedTuple):
    """A proof that a board is unsolvable."""

    cause: Cause
    cells: Sequence[int]  # where the tiles at fault are
    home: int = 0  # the goal cell that one is cut off from

    def error(self, tiles: Sequence[int], cols: int) -> UnsolvableError:
        """In terms of the caller's own numbers for the board's tiles."""
        numbers = [tiles[cell] for cell in self.cells]
        listed = ", ".join(map(str, numbers[:_MOST_LISTED])) + ", ..." * (len(numbers) > _MOST_LISTED)
        where = _place(self.cells[0], cols) if numbers else ""
        if self.cause is Cause.CUT_OFF:
            what = f"tile {listed}" if numbers[0] else "the blank"
            why = f"{what} at {where} is cut off from {_place(self.home, cols)}, where it is needed"
        elif self.cause is Cause.LINE:
            why = f"tiles in a single line cannot pass each other, and these are out of order: {listed}"
        elif self.cause is Cause.RING:
            why = f"the ring through {where} can only turn, and its tiles are out of order: {listed}"
        else:
            why = "its parity is wrong, so it is one swap of two tiles away from a board that can"
            why += f". The swap must be among the tiles {listed}" * bool(numbers)
        message = f"this board cannot reach the goal: {why}"
        return UnsolvableError(message, cause=self.cause.value, tiles=numbers, reachable_goals=[])


def find_obstacle(board: ClassedBoard) -> Obstacle | None:
    """None means that the board is solvable, if `is_decided`."""
    return _gravest([region_obstacle(board, region) for region in regions(board)])


def is_decided(board: ClassedBoard) -> bool:
    """Whether `find_obstacle` misses nothing. It may where several blanks share a region of several blocks."""
    return all(
        region.is_track or len(blanks := blanks_in(board, region)) < 2 or len(region.blocks(blanks[0])) == 1
        for region in regions(board)
    )


def region_obstacle(board: ClassedBoard, region: Region) -> Obstacle | None:
    if obstacle := _shortage(board, region.cells, region.cells):
        return obstacle
    blanks = blanks_in(board, region)
    if not blanks:
        stuck = [cell for cell in region.cells if not board.accepts(cell, board.tiles[cell])]
        return _cut_off(board, stuck[0], ()) if stuck else None
    if region.is_track:
        return _track_obstacle(board, region.cells, region.is_ring, None)
    if len(blanks) > 1:
        return None
    obstacles = []
    for _, obstacle in ends(board, region, region.blocks(blanks[0])):
        if obstacle is None:
            return None
        obstacles.append(obstacle)
    return max(obstacles, key=_slightness)


def blanks_in(board: ClassedBoard, region: Region) -> list[int]:
    return [cell for cell in region.cells if board.tiles[cell] == BLANK]


def ends(
    board: ClassedBoard, region: Region, blocks: Sequence[Block], order: Callable[[int], Any] | None = None
) -> Iterator[tuple[int, Obstacle | None]]:
    """Each cell where a region's only blank may end, and what prevents a solution that leaves it there."""

    @cache
    def obstacle(index: int, end: int) -> Obstacle | None:
        return _block_obstacle(board, blocks[index], end)

    for end in sorted(blank_homes(board, region.cells), key=order):
        yield end, _gravest([obstacle(*pair) for pair in enumerate(exits(blocks, end))])


def blank_homes(board: ClassedBoard, cells: Sequence[int]) -> list[int]:
    """Of these cells, the ones that accept a blank and can have one without leaving another cell short."""
    blank_like = BLANK, board.like_blank
    homes = [cell for cell in cells if board.wanted[cell] in blank_like]
    if sum(board.tiles[cell] in blank_like for cell in cells) > len(homes):
        homes += [cell for cell in cells if board.wanted[cell] == ANYTHING]
    return homes


def track_destinations(
    board: ClassedBoard, cells: Sequence[int], is_ring: bool, end: int | None = None
) -> dict[int, int] | None:
    """Where each tile of a line or a ring can go to meet the goal, if anywhere.

    `end` is the cell where the blank leaves a ring that is only a block. It then starts on the first cell.
    """
    sources = cells[1:] if end is not None else [cell for cell in cells if board.tiles[cell] != BLANK]
    count, blanks = len(sources), len(cells) - len(sources)

    @cache
    def fitting(wanted: int) -> int:
        """A bit for each tile that such a cell accepts, twice over, so that a shift is a rotation."""
        cell = board.wanted.index(wanted)
        bits = sum(board.accepts(cell, board.tiles[source]) << index for index, source in enumerate(sources))
        return bits | bits << count

    # For so many cells, with so many blanks among them: a bit for each rotation of the tiles that fits them.
    rotations = [{0: (1 << max(count * is_ring, 1)) - 1}]
    for index, cell in enumerate(cells):
        after: dict[int, int] = {}
        for used, bits in rotations[-1].items():
            if used < blanks and (cell == end if end is not None else board.accepts(cell, BLANK)):
                after[used + 1] = after.get(used + 1, 0) | bits
            if index - used < count and (bits := bits & fitting(board.wanted[cell]) >> index - used):
                after[used] = after.get(used, 0) | bits
        if not after:
            return None
        rotations.append(after)
    possible = [turn for turn in range(max(count, 1)) if rotations[-1].get(blanks, 0) >> turn & 1]
    if not possible:
        return None
    turn, destinations = min(possible, key=lambda turn: min(turn, count - turn)), {}
    for index, cell in reversed(list(enumerate(cells))):
        rank = index - blanks
        if rank >= 0 and (rotations[index].get(blanks, 0) & fitting(board.wanted[cell]) >> rank) >> turn & 1:
            destinations[sources[(rank + turn) % count]] = cell
        else:
            blanks -= 1
    return destinations


def _track_obstacle(board: ClassedBoard, cells: Sequence[int], is_ring: bool, end: int | None) -> Obstacle | None:
    if track_destinations(board, cells, is_ring, end) is not None:
        return None
    sources = cells[1:] if end is not None else [cell for cell in cells if board.tiles[cell] != BLANK]
    return Obstacle(Cause.RING if is_ring else Cause.LINE, sources)


def _block_obstacle(board: ClassedBoard, block: Block, end: int) -> Obstacle | None:
    """What keeps the block's tiles from filling all its cells but `end`."""
    sources, targets = block.cells[1:], [cell for cell in block.cells if cell != end]
    if block.is_corridor:
        return None if board.accepts(targets[0], board.tiles[sources[0]]) else _cut_off(board, targets[0], sources)
    if obstacle := _shortage(board, sources, targets):
        return obstacle
    if block.is_ring:
        return _track_obstacle(board, block.cells, True, end)
    tiles, homes = _kinds(board, board.tiles, sources), _kinds(board, board.wanted, targets)
    if len(set(tiles)) < len(tiles) or homes.count(ANYTHING) > 1:
        return None  # two tiles can trade destinations, and that changes the parity
    by_kind = dict(zip(homes, targets, strict=True))
    destinations = [end, *(by_kind[tile if tile in by_kind else ANYTHING] for tile in tiles)]
    if is_even(dict(zip(block.cells, destinations, strict=True)), block.entry, board.cols):
        return None
    is_only_block = sum(tile > BLANK for tile in board.tiles) == len(sources)
    return Obstacle(Cause.PARITY, () if is_only_block else sorted(sources))


def _shortage(board: ClassedBoard, sources: Sequence[int], targets: Sequence[int]) -> Obstacle | None:
    """A tile that the target cells need, and that is not among those on the source cells."""
    needs = _kinds(board, board.wanted, targets)
    lacking = Counter(needs) - Counter(_kinds(board, board.tiles, sources))
    del lacking[ANYTHING]
    if not lacking:
        return None
    homes = [cell for cell, kind in zip(targets, needs, strict=True) if kind in lacking]
    return _cut_off(board, min(homes, key=lambda home: board.accepts(home, board.tiles[home])), set(sources))


def _cut_off(board: ClassedBoard, home: int, within: Collection[int]) -> Obstacle:
    """Names a tile for `home` from outside these cells: if it can, one that is not home already."""
    others = [cell for cell, tile in enumerate(board.tiles) if cell not in within and board.accepts(home, tile)]
    tile = min(others, key=lambda cell: (board.wanted[cell] == board.wanted[home], board.tiles[cell] == BLANK))
    return Obstacle(Cause.CUT_OFF, [tile], home)


def _kinds(board: ClassedBoard, classes: Sequence[int], cells: Sequence[int]) -> list[int]:
    """The classes on these cells, with a blank counted as one of the tiles that are like it."""
    return [classes[cell] or board.like_blank for cell in cells]


def _gravest(obstacles: list[Obstacle | None]) -> Obstacle | None:
    return min(filter(None, obstacles), key=_slightness, default=None)


def _slightness(obstacle: Obstacle) -> int:
    return list(Cause).index(obstacle.cause)


def _place(cell: int, cols: int) -> str:
    return f"row {cell // cols + 1}, column {cell % cols + 1}"
