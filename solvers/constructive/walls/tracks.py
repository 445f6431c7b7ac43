"""Moves tiles along a line or round a ring, where none can pass another."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise


def shove(cells: Sequence[int], destinations: Mapping[int, int], is_ring: bool) -> Iterator[list[int]]:
    """Paths of blanks that take the tile on each cell of `destinations` there. The other cells are blanks."""
    size, ways = len(cells), _ways(cells, destinations, is_ring)
    while any(ways.values()):
        for start in range(size):
            for step in (1, -1) if start not in ways else ():
                path, blank = [cells[start]], start
                while ways.get(ahead := (blank + step) % size, 0) * step < 0:
                    ways[blank], blank = ways.pop(ahead) + step, ahead
                    path.append(cells[blank])
                if path[1:]:
                    yield path
                    break


def _ways(cells: Sequence[int], destinations: Mapping[int, int], is_ring: bool) -> dict[int, int]:
    """By a tile's place on the track: how far it has to go, and backward if that is negative."""
    size, places = len(cells), {cell: place for place, cell in enumerate(cells)}
    starts = sorted(map(places.__getitem__, destinations))
    stops = [places[destinations[cells[start]]] for start in starts]
    if is_ring and stops:  # count on past the ring's end, and then go round it the shorter way
        stops = list(accumulate(((after - before) % size for before, after in pairwise(stops)), initial=stops[0]))
        laps = round((sum(stops) - sum(starts)) / len(stops) / size)
        stops = [stop - laps * size for stop in stops]
    return {start: stop - start for start, stop in zip(starts, stops, strict=True)}
