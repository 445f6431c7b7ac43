import math
import random
import subprocess
import sys
from operator import methodcaller

import pytest

from support.proofs import Crowd, run_with_tables, shortest_solutions, shrink_slices, through_json
from support.puzzles import distances, shuffled, walked
from taquin.protocol.metric import Metric
from taquin.solvers.idastar.proof import AllSolutions, Proof
from taquin.solvers.idastar.tasks import WHOLE
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import NO_SOLUTION
from taquin.solvers.tables.catalog import SlideTableSet, TableSet, table_sets

FOUR = Shape(4, 4)
QUICK = table_sets(FOUR, "standard")[0]
WEAK = {
    Shape(2, 4): TableSet(Shape(2, 4), "standard", (".abcaabc",)),
    Shape(2, 4, 1): TableSet(Shape(2, 4, 1), "standard", ("a.bbaacc",)),
    Shape(3, 3): TableSet(Shape(3, 3), "standard", (".aabbbccd",)),
}
WEAK |= {
    shape: SlideTableSet(shape, "standard", labellings)
    for shape, labellings in [
        (Shape(2, 4, 1, Metric.MULTI), (".aab cdbc", "ab .a cd dc")),
        (Shape(3, 3, 0, Metric.MULTI), (".ab abc dcd",)),
    ]
}


def sample(shape, count):
    """Seeded boards, and one of the farthest."""
    truth = distances(shape)
    return [*(shuffled(shape, seed) for seed in range(count)), Problem(shape, max(truth, key=truth.get))]


@pytest.mark.parametrize("shape", WEAK, ids=str)
@pytest.mark.parametrize("workers", [1, 7])
def test_split_proofs_reach_the_true_length_whatever_is_lost_or_changed(shape, workers, monkeypatch):
    shrink_slices(monkeypatch, 40 if shape.metric is Metric.SINGLE else 400, shape.metric)
    for seed, problem in enumerate(sample(shape, 8)):
        proof = Proof(problem)
        crowd = Crowd(problem, [WEAK[shape], None], workers, seed, loss=0.2).drive(proof)
        truth = distances(shape)[problem.tiles]
        assert proof.lower_bound == crowd.best_length == truth
        assert max(crowd.bounds, default=0) <= truth


def test_split_proofs_agree_with_whole_ones():
    for seed in range(6):
        problem = shuffled(FOUR, seed)
        whole = Crowd(problem, [QUICK], seconds=math.inf).drive(Proof(problem))
        split = Crowd(problem, [QUICK], workers=5, seed=seed).drive(proof := Proof(problem))
        assert len(whole.tasks) == 1
        assert proof.lower_bound == split.best_length == whole.best_length


def test_a_solution_in_hand_saves_the_last_bound():
    problem = shuffled(FOUR, 1)
    length = Crowd(problem, [QUICK], seconds=math.inf).drive(Proof(problem)).best_length
    crowd, proof = Crowd(problem, [QUICK], workers=3), Proof(problem)
    crowd.best_length = length
    crowd.drive(proof)
    assert proof.lower_bound == length
    assert max(task.bound for task in crowd.tasks) <= length - 2
    assert proof.work_left(length) == 0


def test_a_bound_with_a_solution_is_never_exhausted_even_if_the_caller_drops_the_solution():
    problem = shuffled(Shape(3, 3), 0)
    proof = Proof(problem)
    for _ in range(3):
        task = proof.next_task(NO_SOLUTION, math.inf, None)
        run = run_with_tables(task, problem)
        proof.finish(task, run.outcome)
        assert proof.lower_bound == len(run.solutions[0].moves) == distances(problem.shape)[problem.tiles]


@pytest.mark.parametrize(("seconds", "pieces"), [(0.005, 2), (0.1, 8)])
def test_a_young_proof_is_cut_into_few_pieces(seconds, pieces):
    assert Proof(shuffled(FOUR, 0)).next_task(NO_SOLUTION, seconds, QUICK).pieces == pieces


def test_a_thousand_workers_all_get_work(monkeypatch):
    shrink_slices(monkeypatch, 30)
    problem = shuffled(FOUR, 0)
    proof = Proof(problem, "manhattan")
    proof.raise_bound(Crowd(problem, [QUICK], seconds=math.inf).drive(Proof(problem)).best_length - 2)
    assert Crowd(problem, [None], workers=1000).drive(proof, most_tasks=2000).most_out == 1000


def test_a_bound_from_elsewhere_is_rounded_up_and_voids_older_tasks(monkeypatch):
    shrink_slices(monkeypatch, 50)
    problem = sample(Shape(3, 3), 0)[0]
    proof = Proof(problem, "manhattan")
    Crowd(problem, [None]).drive(proof, most_tasks=2)
    stale = proof.next_task(NO_SOLUTION, 0, None)
    assert stale.span != WHOLE
    proof.raise_bound(30)
    proof.finish(stale, run_with_tables(stale, problem).outcome)
    proof.raise_bound(5)
    fresh = proof.next_task(NO_SOLUTION, 0, None)
    assert (proof.lower_bound, fresh.bound, fresh.span) == (31, 31, WHOLE)


def test_a_tasks_own_news_does_not_start_its_bound_twice():
    problem = shuffled(FOUR, 0)
    proof = Proof(problem)
    task = proof.next_task(NO_SOLUTION, 1, QUICK)
    proof.raise_bound(problem.manhattan + 4)
    assert proof.next_task(NO_SOLUTION, 1, QUICK) is None
    proof.lose(task)
    assert proof.next_task(NO_SOLUTION, 1, QUICK).bound == problem.manhattan + 4


def test_a_proof_goes_on_from_snapshots(monkeypatch):
    shrink_slices(monkeypatch, 50)
    problem = sample(Shape(3, 3), 0)[0]
    crowd, proof, restarts = Crowd(problem, [None], workers=3), Proof(problem), 0
    while proof.lower_bound < crowd.best_length:
        snapshot = through_json(crowd.drive(proof, most_tasks=len(crowd.tasks) + 8) and proof.snapshot())
        proof, restarts = Proof(problem), restarts + 1
        proof.restore(snapshot)
        assert proof.snapshot() == snapshot
    assert restarts > 2
    assert proof.lower_bound == crowd.best_length == 31


def test_a_snapshot_under_other_rules_keeps_its_bound_and_one_of_another_board_is_refused():
    problem = shuffled(Shape(5, 5), 0)
    Crowd(problem, [None]).drive(first := Proof(problem), most_tasks=10)
    second = Proof(problem)
    second.restore(first.snapshot() | {"rules": "other"})
    task = second.next_task(NO_SOLUTION, 0, None)
    assert (task.bound, task.span) == (first.lower_bound, WHOLE)
    with pytest.raises(ValueError, match="another board"):
        Proof(shuffled(Shape(5, 5), 1)).restore(first.snapshot())


@pytest.mark.parametrize("shape", [Shape(5, 5), Shape(2, 40), Shape(100, 100)], ids=str)
def test_a_hopeless_proof_says_so(shape):
    problem = shuffled(shape, 0)
    proof = Proof(problem)
    assert proof.work_left(10**6) is None
    Crowd(problem, [None], workers=2).drive(proof, most_tasks=12)
    assert 1e6 < proof.work_left(3 * problem.manhattan) < math.inf
    assert proof.work_left(NO_SOLUTION) is None
    assert through_json(proof.snapshot())["lower_bound"] == proof.lower_bound


@pytest.mark.parametrize("shape", WEAK, ids=str)
def test_all_solutions_are_those_of_brute_force(shape, monkeypatch):
    shrink_slices(monkeypatch, 40 if shape.metric is Metric.SINGLE else 400, shape.metric)
    for seed, problem in enumerate([*sample(shape, 8), walked(shape, 0, 0), walked(shape, 1, 0)]):
        letters = "".join(random.Random(seed).sample("UDLR", 4))
        in_order = methodcaller("translate", str.maketrans(letters, "0123"))
        truth = sorted(shortest_solutions(problem), key=in_order)
        every = AllSolutions(problem, shape.metric.length(truth[0]), 3, letters)
        Crowd(problem, [WEAK[shape], None], workers=4, seed=seed, loss=0.2).drive(every)
        assert every.done
        assert (every.count, every.solutions) == (len(truth), truth[:3])
        assert every.first_moves == sorted({*map(shape.metric.first, truth)} - {""}, key=in_order)


def test_an_outcome_that_comes_twice_counts_once():
    problem = sample(Shape(3, 3), 0)[0]
    every = AllSolutions(problem, 31, 0, "UDLR")
    task = every.next_task(31, math.inf, None)
    outcome = run_with_tables(task, problem).outcome
    every.finish(task, outcome)
    every.finish(task, outcome)
    assert (every.count, every.solutions) == (len(shortest_solutions(problem)), [])


def test_the_daemons_side_needs_no_arrays():
    modules = "taquin.solvers.idastar.proof, taquin.solvers.tables.store, taquin.solvers.tables.exact"
    subprocess.run([sys.executable, "-c", f"import sys, {modules}; assert 'numpy' not in sys.modules"], check=True)
