"""Runs a `Named` task. The plain task's kernels must have been loaded."""

from collections.abc import Generator
from dataclasses import replace
from importlib import import_module
from typing import Any

from taquin.protocol.board import Board
from taquin.protocol.classes import BLANK, WALL, ClassedBoard
from taquin.protocol.floor import regions
from taquin.protocol.moves import Replay, stretches, undo
from taquin.solvers.beams.learned.task import LearnedBeam, LearnedBlanksBeam
from taquin.solvers.constructive.walls.ears import as_set, paths_of
from taquin.solvers.model.problem import canonical
from taquin.solvers.model.task import NO_SOLUTION, Context, Found, Search, in_slices
from taquin.solvers.naming.namings import (
    Naming,
    cheap_namings,
    has_one_end,
    has_one_goal,
    naming_with_blanks,
    single_out_blank,
)
from taquin.solvers.naming.recorder import Recorder
from taquin.solvers.naming.task import Named
from taquin.solvers.shorten.task import Shorten

_STARTS = 12  # namings for a beam to begin with
_MOVES_A_SLICE = 8000


def run(task: Named, context: Context) -> Search[Any]:
    assert context.classed is not None
    opening, metric = Recorder(context.classed), context.problem.shape.metric
    namings = yield from in_slices(_namings(task, opening))
    board = opening.board
    (problem, symmetry), *others = (naming.problem(board.rows, board.cols, metric) for naming in namings)
    problem = problem.inverse if task.is_backward else problem
    inner = replace(context, problem=problem, classed=None, other_starts=[other for other, _ in others])
    inner.walls = [symmetry.cell(cell, board.rows, board.cols) for cell, tile in enumerate(board.tiles) if tile == WALL]
    search = import_module(task.plain.module).run(replace(task.plain, tables=task.tables), inner)
    # The best length may cut a search short only where none of a naming's moves are dropped.
    is_as_long = has_one_end(board) or (isinstance(task.plain, LearnedBlanksBeam) and has_one_goal(board))
    try:
        while True:
            inner.best_length = context.best_length if is_as_long else NO_SOLUTION
            event = next(search)
            context.expanded, context.generated = inner.expanded, inner.generated
            if isinstance(event, Found):
                recorder, moves = Recorder(board), undo(event.moves) if task.is_backward else event.moves
                moves = symmetry.selected_moves_back(moves, board.rows, board.cols)
                yield from in_slices(recorder.play(namings[0].blank, moves))
                yield event._replace(moves=opening.moves + recorder.moves)
            else:
                yield None
    except StopIteration as end:
        return end.value
    finally:
        context.expanded, context.generated = inner.expanded, inner.generated
        search.close()


def _namings(task: Named, opening: Recorder) -> Generator[None, None, list[Naming]]:
    """They share their blank and its end."""
    if task.naming is not None:
        return [task.naming]
    if task.solution is not None:
        if task.is_backward:
            yield from opening.follow(_way_home(opening.board))
        return [(yield from _solved_by(opening.board, undo(opening.moves) + task.solution))]
    if isinstance(task.plain, Shorten):
        board = opening.board
        symmetry = canonical(board.rows, board.cols, board.wanted.index(BLANK))[1]
        return [(yield from _solved_by(board, symmetry.moves_back(task.plain.moves)))]
    if isinstance(task.plain, LearnedBlanksBeam):
        return [(yield from naming_with_blanks(opening.board))]
    lone = yield from single_out_blank(opening, regions(opening.board)[0])
    assert lone is not None
    return (yield from cheap_namings(lone, _STARTS if isinstance(task.plain, LearnedBeam) else 1))


def _way_home(board: ClassedBoard) -> list[int]:
    """The blank's. A network is made for one home, which the way back from the goal then shares."""
    floor = as_set(cell for cell, tile in enumerate(board.tiles) if tile != WALL)
    return paths_of(board.rows, board.cols).shortest(board.tiles.index(BLANK), 1 << board.wanted.index(BLANK), floor)


def _solved_by(board: ClassedBoard, moves: str) -> Generator[None, None, Naming]:
    """The naming that sends each tile where a solution takes it."""
    starts = tuple(0 if tile == BLANK else cell + 1 for cell, tile in enumerate(board.tiles))
    replay = Replay(Board(board.rows, board.cols, starts))
    for stretch in stretches(moves, _MOVES_A_SLICE):
        replay.play(stretch)
        yield None
    stops = {start: cell for cell, start in enumerate(replay.board.tiles)}
    return Naming(board.tiles.index(BLANK), tuple(map(stops.__getitem__, starts)))
