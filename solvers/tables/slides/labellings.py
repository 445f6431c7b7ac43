"""Which tiles look alike in each of a shape's tables of slides.

A labelling is a picture of the goal, turned so that the last slide is horizontal: a letter for each tile's class, and
a dot for the blank. Only the blank's row matters, so the dot stands at its start.
"""

import math
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import permutations
from operator import itemgetter
from string import ascii_lowercase
from typing import NamedTuple, TypeAlias

from taquin.protocol.metric import Metric
from taquin.solvers.model.problem import Shape
from taquin.solvers.tables.slides.layout import CHUNKS, MOST_CHUNK_BITS, arrangements, table_bytes

Labellings: TypeAlias = tuple[str, ...]

_EXACT_CELLS = {"standard": 10, "best": 12}
# Up to here a shuffled board can be proven. Its tiles are far from home, which compact classes see best. A larger board
# is proven only if they are near, and then it is neighbours that must look different.
_COMPACT_CELLS = 18
_MOST_CLASSES = 6  # more would make too many blocks for the index
_STARTS = 12  # on each walk, at most

# By tier and set: the tables for each form, and the most bytes of all. The first set is about a second's work.
_COMPACT_SETS = {"standard": [(6, 3.5e6), (6, 96e6)], "best": [(4, 700e6)]}
_SCATTERED_SETS = {"standard": [(8, 4e6), (8, 32e6)], "best": [(8, 520e6)]}

# Picked from about forty labellings, by their entries on random boards.
_PATCHES = ".aab caab ccbb cddd", ".aab aabb ccbd ccdd"
_PAIRS = ".aee aeeb ceeb cedd", ".aab ccbd eeed eeee", ".aab cddb ddde cdde"
# These are much like each other, so they need the pairs beside them.
_THREES = ".aab cabb cdde cdee", ".aab cabb ccde ddee", ".aaa bbcc bdce ddee", ".abb aacb dcce ddee"
_CORNER_4X4 = Shape(4, 4, 0, Metric.MULTI)
# In place of the tier's last set.
_CHOSEN = {(_CORNER_4X4, "standard"): _PATCHES + _PAIRS, (_CORNER_4X4, "best"): _PAIRS + _THREES}


class _Form(NamedTuple):
    """What a labelling must have in common with a goal to serve it."""

    rows: int
    cols: int
    blank_row: int

    def picture(self, letters: Sequence[str]) -> str:
        marks = "".join((*letters[: self.blank_row * self.cols], ".", *letters[self.blank_row * self.cols :]))
        return " ".join(marks[start : start + self.cols] for start in range(0, len(marks), self.cols))

    @property
    def places(self) -> list[tuple[int, int]]:
        """The row and column of each tile."""
        return [divmod(cell, self.cols) for cell in range(self.rows * self.cols) if cell != self.blank_row * self.cols]

    @property
    def mirror(self) -> list[int]:
        """The tile that takes each one's place when the rows are read backwards."""
        places = [(row, -col) for row, col in self.places]
        return sorted(range(len(places)), key=places.__getitem__)


def labellings_for(shape: Shape, tier: str) -> list[Labellings]:
    """Those of each set that the tier adds, weakest first."""
    row, col = divmod(shape.home, shape.cols)
    upright = _Form(shape.rows, shape.cols, min(row, shape.rows - 1 - row))
    forms = list(dict.fromkeys([upright, _Form(shape.cols, shape.rows, min(col, shape.cols - 1 - col))]))
    if shape.cells <= _EXACT_CELLS["standard"] and tier == "best":
        return []
    if shape.cells <= _EXACT_CELLS[tier]:
        return [tuple(form.picture(ascii_lowercase[: shape.cells - 1]) for form in forms)]
    choose, sets = (_compact, _COMPACT_SETS) if shape.cells <= _COMPACT_CELLS else (_scattered, _SCATTERED_SETS)
    generated = [
        tuple(each for form in forms for each in choose(form, _class_sizes(form, total / count / len(forms)), count))
        for count, total in sets[tier][: 1 if shape.cells <= _EXACT_CELLS["best"] else None]
    ]
    return [*generated[:-1], _CHOSEN.get((shape, tier), generated[-1])]


@lru_cache(maxsize=64)
def _compact(form: _Form, sizes: tuple[int, ...], count: int) -> Labellings:
    """Each tells apart the most tiles that those before it do not, and is otherwise the least like them."""
    in_mirror = itemgetter(*form.mirror)
    pairs = {marks: (_pairs_alike(marks), _pairs_alike(in_mirror(marks))) for marks in _cut_walks(form, sizes)}
    likeness = {marks: (plain & mirrored).bit_count() ** 2 for marks, (plain, mirrored) in pairs.items()}
    never_apart = -1
    chosen: list[str] = []
    while len(chosen) < count:
        left = {marks: (never_apart & plain & mirrored).bit_count() for marks, (plain, mirrored) in pairs.items()}
        chosen.append(min(zip(left.values(), likeness.values(), pairs, strict=True))[-1])
        for view in pairs.pop(chosen[-1]):
            never_apart &= view
            likeness = {marks: likeness[marks] + (plain & view).bit_count() ** 2 for marks, (plain, _) in pairs.items()}
    return tuple(map(form.picture, chosen))


@lru_cache(maxsize=64)
def _scattered(form: _Form, sizes: tuple[int, ...], count: int) -> Labellings:
    """The small classes take the tiles that they have had least, and those that have least often shared a class."""
    mirror, lots = form.mirror, random.Random(0)  # the same in every process
    taken: Counter[int] = Counter()
    together: Counter[tuple[int, int]] = Counter()
    labellings = []
    for _ in range(count):
        marks = ["a"] * len(mirror)
        for letter, size in zip(ascii_lowercase[1:], sizes[1:], strict=False):
            members: list[int] = []
            costs = {tile: lots.random() for tile, mark in enumerate(marks) if mark == "a"}
            while len(members) < size:
                members.append(newest := min(costs, key=lambda tile: costs[tile] + 2 * taken[tile]))
                del costs[newest]
                marks[newest] = letter
                taken.update((newest, mirror[newest]))
                costs.update({tile: cost + together[tile, newest] for tile, cost in costs.items()})
            for view in members, [mirror[tile] for tile in members]:
                together.update(permutations(view, 2))
        labellings.append(form.picture(marks))
    return tuple(labellings)


def _class_sizes(form: _Form, most_bytes: float) -> tuple[int, ...]:
    """Those that make the largest table: one class for the rest of the tiles, and others of about one size."""
    tiles = form.rows * form.cols - 1
    most_classes = min(1 << MOST_CHUNK_BITS // math.ceil(tiles / CHUNKS), _MOST_CLASSES)
    options = [
        (tiles - told, *((told + place) // others for place in range(others)))
        for others in range(1, most_classes)
        for told in range(others, tiles - tiles // (others + 1) + 1)
    ]
    return max((each for each in options if table_bytes(form.rows + form.cols, each) <= most_bytes), key=arrangements)


def _cut_walks(form: _Form, sizes: tuple[int, ...]) -> Iterator[str]:
    """Each tile's letter, where the classes are runs of a walk along bands of rows or of columns."""
    letters = "".join(letter * size for letter, size in zip(ascii_lowercase, sizes, strict=False))
    for places in form.places, [(col, row) for row, col in form.places]:
        for height in 1, 2:
            snake = [(row // height, col * (-1) ** (row // height), row) for row, col in places]
            by_tile = itemgetter(*map(sorted(snake).index, snake))
            for start in range(0, len(letters), math.ceil(len(letters) / _STARTS)):
                yield "".join(by_tile(letters[start:] + letters[:start]))


def _pairs_alike(marks: Sequence[str]) -> int:
    """A bit for each two tiles of one class."""
    masks = dict.fromkeys(marks, 0)
    for tile, letter in enumerate(marks):
        masks[letter] |= 1 << tile
    return sum(masks[letter] << tile * len(marks) for tile, letter in enumerate(marks))
