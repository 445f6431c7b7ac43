"""Seeded problems, the truth about small ones, and a way to run one task to its end."""

import os
import random
import time
from collections import deque
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from taquin.protocol.board import Board
from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.solvers.compiled import kernels
from taquin.solvers.model.problem import Problem
from taquin.solvers.model.task import Bound, Context, Found

# Kept between runs, so that kernels compile once.
CACHE_DIR = Path(os.environ.get("TAQUIN_TEST_CACHE") or Path(__file__).parents[2] / "build" / "test-cache")


def shuffled_board(goal, seed):
    """Uniform over the boards that can reach `goal`."""
    rng, tiles = random.Random(seed), list(goal.tiles)
    if 1 in (goal.rows, goal.cols):
        tiles.remove(0)
        tiles.insert(rng.randrange(len(tiles) + 1), 0)
        return Board(goal.rows, goal.cols, tuple(tiles))
    while True:
        rng.shuffle(tiles)
        if Goal.of(goal).is_reachable_from(board := Board(goal.rows, goal.cols, tuple(tiles))):
            return board


def shuffled(shape, seed):
    swap = {0: shape.home, shape.home: 0}
    goal = Board(shape.rows, shape.cols, tuple(swap.get(cell, cell) for cell in range(shape.cells)))
    return Problem(shape, tuple(swap.get(tile, tile) for tile in shuffled_board(goal, seed).tiles))


def neighbours(shape, cell):
    row, col = divmod(cell, shape.cols)
    steps = ("U", -1, 0), ("D", 1, 0), ("L", 0, -1), ("R", 0, 1)
    return {
        letter: cell + down * shape.cols + right
        for letter, down, right in steps
        if 0 <= row + down < shape.rows and 0 <= col + right < shape.cols
    }


def lines_from(shape, cell):
    """By letter: the cells that the blank can reach with what counts as one move, nearest first."""
    lines = {letter: [other] for letter, other in neighbours(shape, cell).items()}
    for letter, line in lines.items():
        while shape.metric is Metric.MULTI and letter in neighbours(shape, line[-1]):
            line.append(neighbours(shape, line[-1])[letter])
    return lines


def random_walk(shape, steps, seed):
    """Moves from the goal that never undo the one before."""
    rng, moves, cell, previous = random.Random(seed), "", shape.home, -1
    for _ in range(steps):
        letter, target = rng.choice([pair for pair in neighbours(shape, cell).items() if pair[1] != previous])
        moves, cell, previous = moves + letter, target, cell
    return moves


def random_slides(board, slides, seed):
    """The blank's letters for slides from this board, which alternate between the axes."""
    rng, moves, place = random.Random(seed), "", list(divmod(board.blank, board.cols))
    for turn in range(rng.randrange(2), 2 * slides)[:slides]:
        axis = turn % 2
        way = rng.choice([line - place[axis] for line in range((board.rows, board.cols)[axis]) if line != place[axis]])
        moves += "DR"[axis] * way + "UL"[axis] * -way
        place[axis] += way
    return moves


def walked(shape, steps, seed):
    return Problem(shape, tuple(range(shape.cells))).after(random_walk(shape, steps, seed))


@cache
def distances(shape):
    """The optimal length of every solvable `Problem.tiles`, in the shape's metric, by plain breadth-first search."""
    lines = [tuple(lines_from(shape, cell).values()) for cell in range(shape.cells)]
    goal = tuple(range(shape.cells))
    found, queue = {goal: 0}, deque([(goal, shape.home)])
    while queue:
        tiles, origin = queue.popleft()
        for line in lines[origin]:
            board, blank = list(tiles), origin
            for cell in line:
                board[blank], board[cell], blank = board[cell], board[blank], cell
                if (child := tuple(board)) not in found:
                    found[child] = found[tiles] + 1
                    queue.append((child, cell))
    return found


@dataclass
class Run:
    context: Context
    solutions: list = field(default_factory=list)
    bounds: list = field(default_factory=list)
    outcome: object = None


def run_task(task, problem, **context_fields):
    """Run a task as a worker would, and check that each solution replays."""
    module = kernels.load(task.module, CACHE_DIR)
    began = time.thread_time()
    context_fields.setdefault("seconds_left", lambda: task.seconds - (time.thread_time() - began))
    run = Run(Context(problem, **context_fields))
    search = module.run(task, run.context)
    try:
        while True:
            event = next(search)
            if isinstance(event, Found):
                assert problem.is_solved_by(event.moves)
                run.solutions.append(event)
                run.context.best_length = min(run.context.best_length, problem.shape.metric.length(event.moves))
            elif isinstance(event, Bound):
                run.bounds.append(event.length)
    except StopIteration as end:
        run.outcome = end.value
    return run
