"""Drives proofs as a plan would, with a crowd of pretended workers."""

import json
import pickle
import random
from functools import cache

from support.puzzles import CACHE_DIR, distances, lines_from, run_task
from support.tables import mapped
from taquin.protocol.metric import Metric
from taquin.solvers.compiled import kernels
from taquin.solvers.idastar.tasks import WITH_TABLES, WITHOUT_TABLES
from taquin.solvers.model.task import NO_SOLUTION


def run_with_tables(task, problem, **context_fields):
    return run_task(task, problem, tables=task.tables and mapped(task.tables), **context_fields)


def shortest_solutions(problem):
    truth = distances(problem.shape)

    @cache
    def from_here(here):
        if not truth[here.tiles]:
            return [""]
        lines = lines_from(here.shape, here.blank).items()
        moves = [letter * tiles for letter, line in lines for tiles in range(1, len(line) + 1)]
        nearer = [(move, here.after(move)) for move in moves]
        return [
            move + rest for move, there in nearer if truth[there.tiles] < truth[here.tiles] for rest in from_here(there)
        ]

    return from_here(problem)


def shrink_slices(monkeypatch, nodes, metric=Metric.SINGLE):
    """With no time to spare, a task then hands back its work after about so many nodes: a quarter of a slice."""
    for module, walker in (WITH_TABLES[metric].module, "_BatchWalker"), (WITHOUT_TABLES[metric].module, "_PlainWalker"):
        kind = getattr(kernels.load(module, CACHE_DIR), walker)
        monkeypatch.setattr(
            kind, "slice_nodes", property(lambda self: 4 * nodes, lambda self, value: None), raising=False
        )


class Crowd:
    """Keeps up to `workers` tasks out, ends them in a seeded order, and loses some."""

    def __init__(self, problem, table_choices, workers=1, seed=0, loss=0.0, seconds=0.0):
        self.problem, self.table_choices, self.workers = problem, table_choices, workers
        self.rng, self.loss, self.seconds = random.Random(seed), loss, seconds
        self.best_length, self.tasks, self.most_out, self.expanded, self.bounds = NO_SOLUTION, [], 0, 0, []

    def drive(self, proof, most_tasks=10**6):
        out = []
        while len(self.tasks) < most_tasks:
            while len(out) < self.workers and (
                task := proof.next_task(self.best_length, self.seconds, self.rng.choice(self.table_choices))
            ):
                out.append(pickle.loads(pickle.dumps(task)))
                self.tasks.append(task)
            if not out:
                break
            self.most_out = max(self.most_out, len(out))
            self._end(proof, out.pop(self.rng.randrange(len(out))))
        return self

    def _end(self, proof, task):
        if self.rng.random() < self.loss:
            proof.lose(task)
            return
        run = run_with_tables(task, self.problem, best_length=self.best_length)
        self.best_length = min(self.best_length, run.context.best_length)
        self.expanded += run.context.expanded
        self.bounds += run.bounds
        for bound in run.bounds:
            proof.raise_bound(bound)
        proof.finish(task, pickle.loads(pickle.dumps(run.outcome)))


def through_json(snapshot):
    return json.loads(json.dumps(snapshot, allow_nan=False))
