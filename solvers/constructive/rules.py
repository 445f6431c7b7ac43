"""A first answer under any rules, one connected region at a time."""

from collections.abc import Callable, Iterator

from taquin.protocol.classes import ANYTHING, WALL, ClassedBoard
from taquin.protocol.floor import regions
from taquin.protocol.limits import MAX_CELLS_WITH_WALLS
from taquin.protocol.metric import Metric
from taquin.protocol.solvability import track_destinations
from taquin.solvers.constructive.walls.blocks import tour
from taquin.solvers.constructive.walls.tracks import shove
from taquin.solvers.model.problem import Problem
from taquin.solvers.model.task import Found, Search
from taquin.solvers.naming.namings import Lone, cheapest_naming, single_out_blank
from taquin.solvers.naming.recorder import Recorder

PlainMethod = Callable[[Problem], Iterator[str]]  # a plain problem's solution, in pieces


def solve_by_regions(board: ClassedBoard, metric: Metric, plain_method: PlainMethod) -> Search[None]:
    """It pauses far more often than it need. Where several blanks share a region of several blocks, it may fail."""
    recorder = Recorder(board)
    for region in regions(board):
        if all(board.accepts(cell, board.tiles[cell]) for cell in region.cells):
            continue
        if region.is_track:
            destinations = track_destinations(board, region.cells, region.is_ring) or {}
            yield from _follow(recorder, shove(region.cells, destinations, region.is_ring))
        elif (lone := (yield from single_out_blank(recorder, region))) is None:
            return
        elif WALL in board.tiles or (ANYTHING in board.wanted and len(board.tiles) <= MAX_CELLS_WITH_WALLS):
            yield from _follow(recorder, tour(lone, region))
        else:
            yield from _solve_as_plain(recorder, lone, metric, plain_method)
    yield Found(recorder.moves)


def _follow(recorder: Recorder, paths: Iterator[list[int] | None]) -> Iterator[None]:
    for path in paths:
        if path is not None:
            yield from recorder.follow(path)
        if recorder.is_solved:
            return
        yield None


def _solve_as_plain(recorder: Recorder, lone: Lone, metric: Metric, plain_method: PlainMethod) -> Iterator[None]:
    naming, blank = (yield from cheapest_naming(lone)), lone.blank
    problem, symmetry = naming.problem(lone.board.rows, lone.board.cols, metric)
    for piece in plain_method(problem):
        blank = yield from recorder.play(blank, symmetry.moves_back(piece))
        if recorder.is_solved:
            return
