"""Which tiles look alike in each of a shape's tables of slides.

A labelling is a picture of the goal, turned so that the last slide is horizontal: a letter for each tile's class, and
a dot for the blank. Only the blank's row matters, so the dot stands at its start.
"""

import math
from collections.abc import Iterator
from functools import reduce
from operator import and_
from string import ascii_lowercase
from typing import NamedTuple, TypeAlias

from taquin.solvers.model.problem import Shape
from taquin.solvers.tables.slides.layout import CHUNKS, MOST_CHUNK_BITS, arrangements

Labellings: TypeAlias = tuple[str, ...]

_EXACT_CELLS = {"standard": 10, "best": 12}
_MOST_CLASSES = 6  # more would make too many blocks for the index
# By tier and set: how many tables, and the most bytes of each. The first set is about a second's work.
_SIZES = {"standard": [(8, 0.5e6), (6, 15.8e6)], "best": [(16, 40e6)]}


class _Form(NamedTuple):
    """What a labelling must have in common with a goal to serve it."""

    rows: int
    cols: int
    blank_row: int

    def picture(self, letters: str) -> str:
        marks = f"{letters[: self.blank_row * self.cols]}.{letters[self.blank_row * self.cols :]}"
        return " ".join(marks[start : start + self.cols] for start in range(0, len(marks), self.cols))

    @property
    def places(self) -> list[tuple[int, int]]:
        """The row and column of each tile."""
        return [divmod(cell, self.cols) for cell in range(self.rows * self.cols) if cell != self.blank_row * self.cols]


_CHOSEN: dict[tuple[_Form, str], list[Labellings]] = {}


def labellings_for(shape: Shape, tier: str) -> list[Labellings]:
    """Those of each set that the tier adds, weakest first."""
    row, col = divmod(shape.home, shape.cols)
    upright = _Form(shape.rows, shape.cols, min(row, shape.rows - 1 - row))
    forms = list(dict.fromkeys([upright, _Form(shape.cols, shape.rows, min(col, shape.cols - 1 - col))]))
    if shape.cells <= _EXACT_CELLS["standard"] and tier == "best":
        return []
    if shape.cells <= _EXACT_CELLS[tier]:
        return [tuple(form.picture(ascii_lowercase[: shape.cells - 1]) for form in forms)]
    sets = []
    for number, (count, most_bytes) in enumerate(_SIZES[tier][: 1 if shape.cells <= _EXACT_CELLS["best"] else None]):
        each = [
            _CHOSEN[form, tier][number] if (form, tier) in _CHOSEN else _generated(form, count, most_bytes)
            for form in forms
        ]
        # A shape that needs two forms gets the better half of each.
        sets.append(
            tuple(labelling for labellings in each for labelling in labellings[: len(labellings) // len(forms)])
        )
    return sets


def _generated(form: _Form, count: int, most_bytes: float) -> Labellings:
    """Each tells apart the most tiles that those before it do not, and is otherwise the least like them."""
    sizes, places = _class_sizes(form, most_bytes), form.places
    letters = "".join(letter * size for letter, size in zip(ascii_lowercase, sizes, strict=False))
    mirror = sorted(range(len(places)), key=lambda tile: (places[tile][0], -places[tile][1]))
    candidates = {}
    for walk in _walks(form):
        for start in range(len(letters)):
            marks = "".join(letter for _, letter in sorted(zip(walk[start:] + walk[:start], letters, strict=True)))
            candidates[marks] = _pairs_alike(marks), _pairs_alike("".join(marks[tile] for tile in mirror))
    chosen: list[str] = []
    views: list[int] = []

    def likeness(marks: str) -> tuple[int, int]:
        plain, mirrored = candidates[marks]
        shared = sum((plain & other).bit_count() ** 2 for other in (*views, mirrored))
        return reduce(and_, views, plain & mirrored).bit_count(), shared

    while len(chosen) < count:
        chosen.append(min(candidates, key=likeness))
        views += candidates.pop(chosen[-1])
    return tuple(map(form.picture, chosen))


def _class_sizes(form: _Form, most_bytes: float) -> tuple[int, ...]:
    """Those that make the largest table: one class for the rest of the tiles, and others of about one size."""
    tiles = form.rows * form.cols - 1
    most_classes = min(1 << MOST_CHUNK_BITS // math.ceil(tiles / CHUNKS), _MOST_CLASSES)
    options = [
        (tiles - told, *((told + place) // others for place in range(others)))
        for others in range(1, most_classes)
        for told in range(others, tiles - tiles // (others + 1) + 1)
    ]
    most = 8 * most_bytes / (form.rows + form.cols)
    return max((sizes for sizes in options if arrangements(sizes) <= most), key=arrangements)


def _walks(form: _Form) -> Iterator[list[int]]:
    """Ways through all tiles, along bands of rows or columns, so that a run of them lies close together."""
    for places in form.places, [(col, row) for row, col in form.places]:
        for height in 1, 2:
            snake = [(row // height, col * (-1) ** (row // height), row) for row, col in places]
            yield sorted(range(len(places)), key=snake.__getitem__)


def _pairs_alike(marks: str) -> int:
    """A bit for each two tiles of one class."""
    masks = dict.fromkeys(marks, 0)
    for tile, letter in enumerate(marks):
        masks[letter] |= 1 << tile
    return sum(masks[letter] << tile * len(marks) for tile, letter in enumerate(marks))
