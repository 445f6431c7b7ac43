"""Keeps a network the same under the board's eight symmetries, so that an example teaches all eight of its images.

Each unit has a heading, and a symmetry takes it to the unit of the same kind whose heading is the image of its own.
Only the diagonal mirror keeps the blank's home, so what belongs to a zone is just drawn towards its other images.
"""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from taquin.solvers.beams.learned.network import Array
from taquin.solvers.beams.windows.network import AXIS_LOOKS, AXIS_ZONES, SIZES, WindowNetwork

_Mirror = Callable[[int, int], tuple[int, int]]

_MIRRORS: list[_Mirror] = [  # any symmetry is a product of these, in this order
    lambda down, right: (right, down),
    lambda down, right: (-down, right),
    lambda down, right: (down, -right),
]
_KINDS = [(1, 2), (1, 2), (0, 1), (0, 1), (1, 1), (1, 1)]  # a heading of each; their images make up the units
_ZONE_KINSHIP = 0.5


def symmetrise(network: WindowNetwork, zone_kinship: float = _ZONE_KINSHIP) -> None:
    """Replace each weight, or each slope of a gradient, by the mean of its images."""
    for name, images in _images().items():
        values = getattr(network, name).reshape(-1)
        means = diagonal_means = (values + values.take(images[0])) / 2
        for image in images[1:]:
            means = (means + means.take(image)) / 2
        is_zoned = name in ("bias", "output", "by_zone")
        values[:] = diagonal_means + zone_kinship * (means - diagonal_means) if is_zoned else means


@cache
def _images() -> dict[str, list[Array]]:
    """For each array and each mirror, where the image of each weight is."""
    sizes = dict(zip(WindowNetwork._fields, SIZES, strict=True))
    images: dict[str, list[Array]] = {}
    units = [(kind, *image) for kind, heading in enumerate(_KINDS) for image in _orbit(heading)]
    for mirror in _MIRRORS:
        plane, unit = [0, 1], [units.index((kind, *mirror(down, right))) for kind, down, right in units]
        look, tap, zone = (_mirrored_square(mirror, side) for side in (AXIS_LOOKS, 3, AXIS_ZONES))
        axes: dict[str, Sequence[list[int]]] = {
            "taps": (plane, look, tap, unit),
            "bias": (plane, zone, unit),
            "output": (plane, zone, unit),
            "head": (tap, unit),
            "by_look": (look,),
            "by_zone": (zone,),
        }
        for name, indices in axes.items():
            images.setdefault(name, []).append(np.ravel_multi_index(np.ix_(*indices), sizes[name]).ravel())
    return images


def _orbit(heading: tuple[int, int]) -> list[tuple[int, int]]:
    headings = {heading}
    for mirror in _MIRRORS:
        headings |= {mirror(*other) for other in headings}
    return sorted(headings)


def _mirrored_square(mirror: _Mirror, side: int) -> list[int]:
    """The image of each cell."""
    steps = range(-(side // 2), side // 2 + 1)
    cells = [(down, right) for down in steps for right in steps]
    return [cells.index(mirror(*cell)) for cell in cells]
