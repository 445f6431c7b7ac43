"""Makes examples: a narrow beam solves a shuffled square board.

An example is the winner, which is a board that the solution went through; the solution's board some moves later; and
rivals drawn from the winner's level.
"""

from typing import NamedTuple

import numpy as np

from taquin.protocol.board import Board
from taquin.protocol.goal import Goal
from taquin.solvers.beams.learned.network import Array
from taquin.solvers.beams.learned.state import WORST
from taquin.solvers.beams.windows.beam import WindowBeam
from taquin.solvers.beams.windows.evaluator import WindowEvaluator
from taquin.solvers.beams.windows.levels import advance
from taquin.solvers.compiled.jit import unchecked
from taquin.solvers.model.problem import Problem, Shape

WINNER, LATER, FIRST_RIVAL, BOARDS = 0, 1, 2, 6  # in an example

_FIRST_LEVEL = 6  # earlier levels are narrower than the beam, which has had nothing to choose
_MOST_LATER = 20  # moves
_UNSETTLED = 25  # in the last so many levels of a game that got stuck, no board has won yet
_CELLS_A_LEVEL_SKIPPED = 100  # an example costs more on a larger board


class Examples(NamedTuple):
    sides: Array
    boards: Array  # [example, board, cell]
    potentials: Array  # [example, board, kind of potential], at its blank
    moves: Array  # from the winner to the later board
    has_rivals: Array


def play(net: WindowEvaluator, pulls: Array, side: int, width: int, rng: np.random.Generator) -> tuple[Examples, float]:
    """A game's examples, and its length over the Manhattan distance, which is infinite if it got stuck."""
    problem, cells = _shuffled(side, rng), side**2
    beam = WindowBeam(unchecked(advance), net, pulls, problem, width)
    status, every = beam.status, 2 + cells // _CELLS_A_LEVEL_SKIPPED
    levels = np.arange(_FIRST_LEVEL, status["limit"], every)
    draws, rivals, potentials = rng.integers(2**30, size=(len(levels), BOARDS)), [], []
    for level, draw in zip(levels.tolist(), draws, strict=True):
        beam.advance(WORST, level)
        if beam.is_over:
            break
        rivals.append(beam.state.boards[level & 1].take(draw % status["items"], axis=0))
        potentials.append(beam.potentials)
    path, is_solved = beam.finish()

    winners, levels = _replay(problem, path), levels[levels < len(path)][: len(rivals)]
    moves = np.minimum(rng.integers(1, _MOST_LATER + 1, len(levels)), len(path) - levels)
    boards = np.array(rivals[: len(levels)], np.uint16).reshape(-1, BOARDS, beam.state.boards.shape[2])[..., :cells]
    boards[:, WINNER], boards[:, LATER] = winners[levels], winners[levels + moves]
    heights = np.array(potentials[: len(levels)], np.float32).reshape(-1, 2, cells).swapaxes(1, 2)
    at_blanks = heights[np.arange(len(levels))[:, None], boards.argmin(axis=2)]
    has_rivals = is_solved | (levels + _UNSETTLED < len(path))
    examples = Examples(np.full(len(levels), side), boards, at_blanks, moves, has_rivals)
    return examples, len(path) / max(problem.manhattan, 1) if is_solved else np.inf


def joined(games: list[Examples]) -> Examples:
    cells = max(game.boards.shape[2] for game in games)
    boards = (np.pad(game.boards, ((0, 0), (0, 0), (0, cells - game.boards.shape[2]))) for game in games)
    padded = (game._replace(boards=own) for game, own in zip(games, boards, strict=True))
    return Examples._make(map(np.concatenate, zip(*padded, strict=True)))


def _shuffled(side: int, rng: np.random.Generator) -> Problem:
    goal, tiles = Goal(side, side, tuple(range(side**2))), list(range(side**2))
    for cell, other in enumerate(rng.integers(np.arange(1, len(tiles) + 1)).tolist()):
        tiles[cell], tiles[other] = tiles[other], tiles[cell]
    if not goal.is_reachable_from(Board(side, side, tuple(tiles))):
        first = 2 if tiles.index(0) < 2 else 0
        tiles[first], tiles[first + 1] = tiles[first + 1], tiles[first]
    return Problem(Shape(side, side), tuple(tiles))


def _replay(problem: Problem, path: Array) -> Array:
    """The board before each move, and the last."""
    cols = problem.shape.cols
    blanks = (problem.blank + np.array([-cols, -1, 1, cols])[path].cumsum()).tolist()
    boards, blank = np.empty((len(path) + 1, problem.shape.cells), np.uint16), problem.blank
    boards[0] = board = np.array(problem.tiles, np.uint16)
    for level, cell in enumerate(blanks, 1):
        board[blank], board[cell], blank = board[cell], 0, cell
        boards[level] = board
    return boards
