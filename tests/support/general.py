"""Runs the general engine's tasks as a worker would."""

import time

from support.puzzles import CACHE_DIR, Run
from support.rules import play
from taquin.protocol.metric import Metric
from taquin.solvers.compiled import kernels
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Bound, Context, Found


def run_general(task, board, metric=Metric.SINGLE, **context_fields):
    """Each solution is replayed, and kept as its length."""
    module, began = kernels.load(task.module, CACHE_DIR), time.thread_time()
    context_fields.setdefault("seconds_left", lambda: task.seconds - (time.thread_time() - began))
    run = Run(Context(Problem(Shape(board.rows, board.cols, 0, metric), ()), classed=board, **context_fields))
    search = module.run(task, run.context)
    try:
        while True:
            event = next(search)
            if isinstance(event, Found):
                assert play(board, event.moves).is_solved
                run.solutions.append(metric.length(event.moves))
                run.context.best_length = min(run.context.best_length, run.solutions[-1])
            elif isinstance(event, Bound):
                run.bounds.append(board.round_up(event.length, metric))
    except StopIteration as end:
        run.outcome = end.value
    return run
