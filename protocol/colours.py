"""The tiles' colours, in a terminal and in a picture."""

import colorsys
from typing import TypeAlias

from taquin.protocol.classes import WALL
from taquin.protocol.goal import Goal

Colour: TypeAlias = tuple[float, float, float]

_WALL_COLOUR, _SPARE_COLOUR = (0.38, 0.40, 0.48), (0.82, 0.83, 0.86)


def tile_colours(goal: Goal) -> dict[int, Colour]:
    """By tile. Alike tiles share a colour, and walls and the tiles that do not matter are grey.

    Each row of the goal has a hue, so that a solved board shows even bands. Where numbers repeat, each class has one.
    """
    solved = goal.classify(goal)
    homes = {kind: cell for cell, kind in reversed(list(enumerate(solved.wanted))) if kind > 0}
    homes.pop(solved.like_blank, None)
    is_by_class = goal.tiles.count(0) + len(set(goal.tiles) - {0}) < len(goal.tiles)
    numbers = dict(zip(solved.tiles, goal.tiles, strict=True))
    colours = {WALL: _WALL_COLOUR}
    for rank, kind in enumerate(sorted(homes, key=numbers.__getitem__)):
        row, col = divmod(homes[kind], goal.cols)
        hue = 0.02 + (0.9 * rank / len(homes) if is_by_class else 0.68 * row / max(goal.rows - 1, 2))
        colours[kind] = colorsys.hls_to_rgb(hue, 0.66 + 0.12 * col / goal.cols * (not is_by_class), 0.72)
    return {tile: colours.get(kind, _SPARE_COLOUR) for tile, kind in zip(goal.tiles, solved.tiles, strict=True)}
