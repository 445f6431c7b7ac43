"""Sampling a tree, and choosing views from a pool."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from support.proofs import Crowd, run_with_tables
from support.puzzles import CACHE_DIR, shuffled
from support.tables import mapped
from taquin.protocol.pausing import complete
from taquin.protocol.requests import read_solve
from taquin.solvers.compiled import kernels
from taquin.solvers.idastar.proof import AllSolutions, Proof
from taquin.solvers.idastar.tasks import WHOLE, DeepenWithTables
from taquin.solvers.idastar.tree import UNPLANTED
from taquin.solvers.model.problem import LETTERS, Problem, Shape
from taquin.solvers.tables.catalog import PooledTableSet, TableSet, table_sets
from taquin.solvers.tables.layout import MOST_VIEWS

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


def test_proofs_and_counts_stay_right_while_the_views_change(choice):
    for seed in range(3):
        problem = shuffled(FOUR, seed)
        crowd = Crowd(problem, [POOL], workers=3, seed=seed, loss=0.1, seconds=0.002).drive(proof := Proof(problem))
        assert proof.lower_bound == crowd.best_length == shortest(problem)
        counts = [AllSolutions(problem, crowd.best_length, 5, LETTERS) for _ in range(2)]
        Crowd(problem, [POOL], workers=3, seconds=0.002).drive(counts[0])
        Crowd(problem, [QUICK], seconds=math.inf).drive(counts[1])
        assert counts[0].count == counts[1].count > 0 and counts[0].solutions == counts[1].solutions
    tables = mapped(POOL)
    assert choice.choice_for(problem, tables.views, tables.leading_views).views is not tables.leading_views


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
