"""Matches tiles to the cells that accept them, so that they have little way to go."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from itertools import pairwise

from taquin.protocol.classes import ANYTHING, ClassedBoard
from taquin.protocol.floor import Block, is_even

_MOST_EXACT = 8  # cells of one class that are matched at once


def travel(cell: int, home: int, cols: int) -> float:
    """The distance, with ties broken in favour of many short ways, which tiles can share, over a few long ones."""
    distance = abs(cell // cols - home // cols) + abs(cell % cols - home % cols)
    return distance + distance * distance / 4096


def match(board: ClassedBoard, block: Block, end: int) -> Generator[None, None, dict[int, int]]:
    """A `cheapest_match`, changed if need be to a parity that moves can reach.

    There must be no obstacle to ending on `end`, and the block must be neither a ring nor a corridor.
    """
    destinations = yield from cheapest_match(board, block, end)
    if not is_even(destinations, block.entry, board.cols):
        groups = defaultdict[int, list[int]](list)  # of cells whose tiles may trade destinations
        for cell in block.cells[1:]:
            groups[board.tiles[cell]].append(cell)
            groups[ANYTHING] += [cell] * (board.wanted[destinations[cell]] == ANYTHING)
        swaps = (pair for cells in groups.values() for pair in pairwise(cells))
        first, second = min(swaps, key=lambda pair: swap_cost(destinations, pair, board.cols))
        destinations[first], destinations[second] = destinations[second], destinations[first]
    return destinations


def cheapest_match(board: ClassedBoard, block: Block, end: int) -> Generator[None, None, dict[int, int]]:
    """A destination for what is on each cell of a block. The board has one blank, which goes to `end`."""
    sources, homes = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
    for cell in block.cells[1:]:
        sources[board.tiles[cell]].append(cell)
    for cell in block.cells:
        if cell != end:
            homes[board.wanted[cell] or board.like_blank].append(cell)
    open_cells, destinations = set(homes.pop(ANYTHING, ())), {block.entry: end}
    for kind, cells in homes.items():
        for pairs in _pairs(sources[kind], cells, board.cols):
            destinations.update(pairs)
            yield None
    spare = {cell for cell in block.cells if cell not in destinations}
    destinations.update((cell, cell) for cell in spare & open_cells)
    for pairs in _pairs(sorted(spare - open_cells), sorted(open_cells - spare), board.cols):
        destinations.update(pairs)
        yield None
    return destinations


def swap_cost(destinations: dict[int, int] | Sequence[int], pair: tuple[int, int], cols: int) -> float:
    """How much farther the tiles on two cells have to go if they trade destinations."""
    first, second = pair
    one, other = destinations[first], destinations[second]
    before = travel(first, one, cols) + travel(second, other, cols)
    return travel(first, other, cols) + travel(second, one, cols) - before


def _pairs(sources: list[int], homes: list[int], cols: int) -> Iterator[list[tuple[int, int]]]:
    """A source for each home, a few at a time. Many homes are first cut in two across their longer extent."""
    if len(sources) == len(homes) < 2:
        yield list(zip(sources, homes, strict=True))
    elif len(homes) <= _MOST_EXACT:
        costs = [[travel(cell, home, cols) for cell in sources] for home in homes]
        yield [(sources[column], homes[row]) for column, row in _assign(costs).items()]
    else:
        rows_of, cols_of = zip(*(divmod(cell, cols) for cell in homes), strict=True)
        is_tall = max(rows_of) - min(rows_of) >= max(cols_of) - min(cols_of)

        def across(cell: int) -> tuple[int, int]:
            return (cell, 0) if is_tall else (cell % cols, cell)

        homes, sources, half = sorted(homes, key=across), sorted(sources, key=across), len(homes) // 2
        cut = min(max(bisect_left(sources, across(homes[half]), key=across), half), len(sources) - len(homes) + half)
        yield []
        yield from _pairs(sources[:cut], homes[:half], cols)
        yield from _pairs(sources[cut:], homes[half:], cols)


def _assign(costs: list[list[float]]) -> dict[int, int]:
    """The Hungarian method: the row of each column that is used, so that every row has one, at the least cost."""
    owners: dict[int, int] = {}
    prices = [0.0] * len(costs[0])
    for start, offers in enumerate(costs):
        # The cheapest chain of rows that each give up their column for another, by Dijkstra's algorithm.
        lengths = {column: cost - prices[column] for column, cost in enumerate(offers)}
        settled, previous = dict[int, float](), dict[int, int]()
        while (last := min(lengths, key=lengths.__getitem__)) in owners:
            settled[last], row = lengths.pop(last), costs[owners[last]]
            base = settled[last] - row[last] + prices[last]
            for column, length in lengths.items():
                if (shorter := base + row[column] - prices[column]) < length:
                    lengths[column], previous[column] = shorter, last
        for column, length in settled.items():
            prices[column] += length - lengths[last]
        while last in previous:
            owners[last], last = owners[previous[last]], previous[last]
        owners[last] = start
    return owners
