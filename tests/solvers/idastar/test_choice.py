"""Sampling a tree, and choosing views from a pool."""

import json
from itertools import combinations
from pathlib import Path
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest

from support.proofs import Crowd, run_with_tables, shortest_solutions, shrink_slices
from support.puzzles import CACHE_DIR, shuffled
from support.tables import mapped
from taquin.protocol.pausing import complete
from taquin.protocol.requests import read_solve
from taquin.solvers.compiled import kernels
from taquin.solvers.idastar.proof import AllSolutions, Proof
from taquin.solvers.idastar.tasks import WHOLE, DeepenWithTables
from taquin.solvers.idastar.tree import UNPLANTED
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.tables.catalog import PooledTableSet, TableSet, table_sets
from taquin.solvers.tables.layout import MOST_VIEWS
from taquin.solvers.tables.partitions import partitions_into

FOUR = Shape(4, 4)
QUICK = table_sets(FOUR, "standard")[0]
PICTURES = [
    ".aaaaabbccbbcccb",
    ".aaabaacbbccbbcc",
    ".aaabacabbccbbcc",
    ".aaabbaabbbccccc",
    ".aabaaabccbbcccb",
    ".aabaaabcccbccbb",
    ".aaabbbabbcacccc",
    ".aabaabbacbbcccc",
]
POOL = PooledTableSet(FOUR, "best", tuple(PICTURES[:1]), TableSet(FOUR, "best", tuple(PICTURES)).tables)


@pytest.fixture
def choice(monkeypatch):
    """The module, in which even a small proof is worth two rounds."""
    kernels.load(DeepenWithTables.module, CACHE_DIR)
    module = kernels.load("taquin.solvers.idastar.choice", CACHE_DIR)
    monkeypatch.setattr(module, "_ROUNDS", ((2000, 2, 1), (20_000, 3, 1)))
    module._choice_for.cache_clear()
    return module


def nodes(problem, views, bound):
    from taquin.solvers.idastar.automaton import ONE_SOLUTION
    from taquin.solvers.idastar.batches import BatchTree

    search = BatchTree(problem, views, WHOLE, ONE_SOLUTION, bound, 2**30)
    search.begin(bound)
    return search.walk(UNPLANTED, bound, 2**40)[1]


def shortest(problem):
    return run_with_tables(DeepenWithTables(tables=QUICK, bound=problem.manhattan), problem).outcome.bound


def test_a_sample_tells_how_many_nodes_other_views_leave(choice):
    pool, problem = mapped(POOL).views, shuffled(FOUR, 0)
    sampler, bound = choice.Sampler(problem, pool), shortest(problem) - 2
    sample = complete(sampler.sample([0], bound, dives=20))
    for views in [0], [0, 1], [0, 3, 7, 12]:
        assert sample.nodes(views) == pytest.approx(nodes(problem, pool.only(views), bound), rel=0.15)


def test_chosen_views_leave_fewer_nodes_than_as_many_others(choice):
    tables, ratios = mapped(POOL), []
    assert len(tables.views) > MOST_VIEWS
    for problem in (shuffled(FOUR, seed) for seed in range(6)):
        chosen = choice.Choice(problem, tables.views, tables.leading_views)
        assert not chosen.improve(0) and chosen.views is tables.leading_views
        while chosen.improve(10**9):
            pass
        others, bound = tables.views.only(range(len(chosen.views))), shortest(problem) - 2
        ratios.append(nodes(problem, chosen.views, bound) / nodes(problem, others, bound))
    assert np.prod(ratios) ** (1 / len(ratios)) < 0.8


def test_a_proof_takes_up_the_views_that_it_has_chosen_on_the_way(choice):
    problem, tables = shuffled(FOUR, 2), mapped(POOL)
    crowd = Crowd(problem, [POOL], workers=3, loss=0.1, seconds=0.002).drive(proof := Proof(problem))
    assert proof.lower_bound == crowd.best_length == shortest(problem)
    assert choice.choice_for(problem, tables.views, tables.leading_views).views is not tables.leading_views


@pytest.mark.parametrize("shape", [Shape(2, 4, 1), Shape(3, 3)], ids=str)
def test_proofs_and_counts_are_exact_if_every_task_reads_other_views(shape, monkeypatch):
    groups = [homes for size in (2, 3) for homes in combinations(range(shape.cells), size)]
    partitions = partitions_into(shape, groups)[::4]
    pool, rng = PooledTableSet(shape, "best", partitions[:1], TableSet(shape, "best", partitions).tables), Random(0)

    def any_choice(problem, views, leading):
        chosen = views.only(rng.sample(range(len(views)), rng.randint(1, MOST_VIEWS)))
        return SimpleNamespace(views=chosen, improve=lambda nodes: False)

    shrink_slices(monkeypatch, 100)
    monkeypatch.setattr(batched := kernels.load(DeepenWithTables.module, CACHE_DIR), "choice_for", any_choice)
    monkeypatch.setattr(batched, "_MANY_NODES", 0)
    for seed in range(4):
        truth = sorted(shortest_solutions(problem := shuffled(shape, seed)))
        crowd = Crowd(problem, [pool], workers=3, seed=seed, loss=0.1).drive(proof := Proof(problem))
        assert proof.lower_bound == crowd.best_length == len(truth[0]) >= max(crowd.bounds, default=0)
        every = AllSolutions(problem, len(truth[0]), 5, "DLRU")
        Crowd(problem, [pool], workers=3, seed=seed, loss=0.1).drive(every)
        assert (every.count, every.solutions) == (len(truth), truth[:5])


def test_a_proof_without_the_memory_for_its_chosen_views_goes_on_with_the_leading_ones(choice):
    problem = shuffled(FOUR, 0)
    task = DeepenWithTables(tables=POOL, bound=(length := shortest(problem)), nodes_before=10**9)
    ample, scarce = (run_with_tables(task, problem, memory=memory) for memory in (2**30, (length + 25) * 292 * 100))
    assert len(scarce.solutions[0].moves) == length and scarce.context.expanded > ample.context.expanded


def test_a_task_without_time_leaves_the_choice_for_later_and_still_gets_on(choice):
    problem, tables = shuffled(FOUR, 0), mapped(POOL)
    task = DeepenWithTables(tables=POOL, bound=shortest(problem) - 2, seconds=0, nodes_before=10**9)
    assert WHOLE not in run_with_tables(task, problem).outcome.left
    assert choice.choice_for(problem, tables.views, tables.leading_views).views is tables.leading_views


def test_a_proof_of_the_first_release_goes_on_with_chosen_views(choice):
    state = json.loads((Path(__file__).parents[2] / "daemon/cluster/version-1.checkpoint").read_bytes())["state"]
    params = read_solve({"board": state["board"]})
    (proof := Proof(problem := Problem.of(params.board, params.goal)[0])).restore(state["proof"])
    crowd = Crowd(problem, [POOL], workers=2, seconds=0.05).drive(proof)
    assert (crowd.tasks[0].bound, crowd.tasks[0].span.start) == (50, state["proof"]["spans"][1][0])
    assert proof.lower_bound == crowd.best_length == 52
