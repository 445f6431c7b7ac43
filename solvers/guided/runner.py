"""Sets a guided search up, under any rules with one blank, and drops bounds that rest on the caller's function."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from taquin.protocol.classes import BLANK, ClassedBoard
from taquin.solvers.guided.guide import NO_QUESTION, Guide
from taquin.solvers.guided.own import Asker
from taquin.solvers.guided.task import Guided
from taquin.solvers.heuristics.geometry import WALL, Geometry, geometry_of
from taquin.solvers.model.problem import Problem
from taquin.solvers.model.task import Bound, Context, Search

Outcome = TypeVar("Outcome")


def run_guided(
    search: Callable[[Guide, Guided, Context], Search[Outcome]], task: Guided, context: Context
) -> Search[bool]:
    """Returns whether its time ran out."""
    if classed := context.classed:
        context.problem = _named_by_first_cells(context.problem, task.own.board if task.own else classed.tiles)
    shape, asker = context.problem.shape, task.own and Asker(task.heuristic, task.own, context.problem.tiles)
    classes, wanted = _classes(classed) if classed else (range(shape.cells), range(shape.cells))
    guide = Guide(
        _walled(geometry_of(shape), classed) if classed else geometry_of(shape),
        shape.reach,
        np.array(classes, np.int16),
        np.array(wanted, np.int16),
        task.heuristic == "misplaced",
        asker.question if asker else NO_QUESTION,
    )
    for event in search(guide, task, context):
        if asker:
            asker.check()
        yield None if asker and isinstance(event, Bound) else event
    if asker:
        asker.check()
    return context.seconds_left() <= 0


def _named_by_first_cells(problem: Problem, tiles: Sequence[int]) -> Problem:
    """Tiles that the heuristic cannot tell apart share a name, so that swapping them makes no new board."""
    firsts = {tile: cell for cell, tile in reversed(list(enumerate(tiles)))}
    return Problem(problem.shape._replace(home=firsts[BLANK]), tuple(firsts[tile] for tile in tiles))


def _classes(board: ClassedBoard) -> tuple[Sequence[int], Sequence[int]]:
    """Those of the tiles and those that the cells want, with the blank in the class of its look-alikes."""
    return [tile or board.like_blank for tile in board.tiles], [tile or board.like_blank for tile in board.wanted]


def _walled(geometry: Geometry, board: ClassedBoard) -> Geometry:
    is_wall = np.isin(geometry.neighbours, [cell for cell, tile in enumerate(board.tiles) if tile < BLANK])
    return geometry._replace(neighbours=np.where(is_wall, WALL, geometry.neighbours).astype(np.int16))
