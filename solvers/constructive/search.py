"""The order in which `rows` and `fringe` fill the lines.

The blank's home is taken to be cell 0, so the work starts from the opposite corner: for the goal `blank-last`, that
is the caller's top left.
"""

from collections.abc import Iterator
from functools import partial

from taquin.protocol.moves import opposite
from taquin.solvers.constructive.grid import Grid
from taquin.solvers.constructive.line import Line, View
from taquin.solvers.constructive.rules import solve_by_regions
from taquin.solvers.constructive.task import Fringe, Rows
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Context, Found, Search, in_slices

_TILES_A_SLICE = 32
_UNDOES = {ord(letter): opposite(letter) for letter in "UDLR"}


def run(task: Rows | Fringe, context: Context) -> Search[None]:
    method = partial(_pieces, alternate=isinstance(task, Fringe))
    if context.classed is not None:
        yield from in_slices(solve_by_regions(context.classed, context.problem.shape.metric, method))
        return
    moves = bytearray()
    for count, piece in enumerate(method(context.problem), 1):
        _append(moves, piece)
        if count % _TILES_A_SLICE == 0:
            yield None
    yield Found(moves.decode())


def _pieces(problem: Problem, alternate: bool) -> Iterator[str]:
    """A solution, about a tile at a time."""
    if not problem.is_solved:  # the blank's way to a corner need not be the way that it comes back
        cornered, walk_home = problem.cornered() if problem.shape.home else (problem, "")
        yield from _cornered_pieces(cornered, alternate)
        yield walk_home


def _cornered_pieces(problem: Problem, alternate: bool) -> Iterator[str]:
    shape, grid = problem.shape, Grid(problem)
    if 1 in (shape.rows, shape.cols):
        yield ("L" if shape.rows == 1 else "U") * grid.blank
        return
    view = View(shape.cells - 1, -shape.cols, -1, shape.rows, shape.cols)
    while view.height > 2 or view.width > 2:
        if view.height > 2:
            yield from Line(grid, view, shape.metric).fill()
            view = view.below_top_row()
        if view.width > 2 and (alternate or view.height == 2):
            yield from Line(grid, view.transposed(), shape.metric).fill()
            view = view.transposed().below_top_row().transposed()
    yield from _rotate_last_square(grid, shape)


def _rotate_last_square(grid: Grid, shape: Shape) -> Iterator[str]:
    row, col = divmod(grid.blank, shape.cols)
    walk_home = "U" * row + "L" * col
    grid.walk(walk_home, {"U": -shape.cols, "L": -1})
    yield walk_home
    yield {1: "", shape.cols: "RDLU", shape.cols + 1: "DRUL"}[grid.tiles[1]]


def _append(moves: bytearray, piece: str) -> None:
    """Join a piece on, dropping the moves that it takes back at once."""
    while moves and piece.startswith(_UNDOES[moves[-1]]):
        moves.pop()
        piece = piece[1:]
    moves += piece.encode()
