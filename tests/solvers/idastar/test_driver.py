"""Single tasks, on both kernels."""

import random
from dataclasses import replace
from itertools import pairwise

import pytest

from support.proofs import run_with_tables, shrink_slices
from support.puzzles import distances, shuffled, walked
from support.shapes import small_shapes
from taquin.solvers.idastar import automaton
from taquin.solvers.idastar.sweep import task_for
from taquin.solvers.idastar.tasks import WHOLE, Listing, Span, Tighten
from taquin.solvers.model.problem import LETTERS, Problem, Shape
from taquin.solvers.model.task import OutOfMemoryError
from taquin.solvers.tables.catalog import TableSet, table_sets
from taquin.solvers.tables.layout import MOST_VIEWS
from taquin.solvers.tables.partitions import compact_partitions

HEURISTICS = "manhattan", "linear-conflict", "pattern-db"
QUICK = table_sets(Shape(4, 4), "standard")[0]


def search(problem, heuristic, tables=None, best_length=2**30, **fields):
    task = task_for(heuristic, tables, **{"bound": problem.manhattan, **fields})
    return run_with_tables(task, problem, best_length=best_length)


def length(problem, heuristic, tables=None, **fields):
    (found,) = search(problem, heuristic, tables, **fields).solutions
    return len(found.moves)


@pytest.mark.parametrize("heuristic", HEURISTICS)
@pytest.mark.parametrize("shape", [Shape(2, 2), *small_shapes(2, 3), *small_shapes(2, 4), Shape(3, 3)], ids=str)
def test_lengths_and_bounds_are_those_of_breadth_first_search(shape, heuristic):
    tables, truth = TableSet(shape, "standard", compact_partitions(shape, 3, 2)), list(distances(shape).items())
    for tiles, moves in [truth[0], truth[-1], *random.Random(0).choices(truth, k=40)]:
        run = search(Problem(shape, tiles), heuristic, tables)
        assert [len(found.moves) for found in run.solutions] == [moves] == [run.outcome.bound]
        assert run.bounds == sorted(set(run.bounds)) and max(run.bounds, default=0) <= moves


@pytest.mark.parametrize("shape", [Shape(2, 9, 3), Shape(3, 5, 7), Shape(4, 4, 1), Shape(6, 6, 14)], ids=str)
def test_every_heuristic_gives_one_length_with_and_without_pruning(shape, monkeypatch):
    tables = TableSet(shape, "best", compact_partitions(shape, 3, 2))
    problems = [walked(shape, 34, seed) for seed in range(10)]
    pruned = [
        {length(problem, heuristic, tables, nodes_before=10**9) for heuristic in HEURISTICS} for problem in problems
    ]
    monkeypatch.setattr(automaton, "ONE_SOLUTION", automaton.automaton_of({"03", "12", "21", "30"}))
    assert pruned == [{length(problem, "linear-conflict")} for problem in problems]


def test_sixteen_views_fit_in_a_node():
    shape = Shape(4, 4)
    pictures = (
        ".aabcaabccddeedd .aaabbbbccccdddd .abbaabbccddcced .aabccabcddbeedb"
        " .aaabbbbccddccdd .abbaabbccccdddd .aabcaabccdbcddd .aaabbccbbccdddd"
    )
    tables = TableSet(shape, "best", tuple(pictures.split()))
    assert len(tables.views) == MOST_VIEWS
    for problem in (walked(shape, 50, seed) for seed in range(5)):
        assert length(problem, "pattern-db", tables, nodes_before=10**9) == length(problem, "pattern-db", QUICK)


@pytest.mark.parametrize("shape", [*small_shapes(2, 4), *small_shapes(3, 3)], ids=str)
def test_a_search_from_the_goal_proves_and_finds_the_same(shape):
    for problem in (shuffled(shape, seed) for seed in range(10)):
        run = run_with_tables(Tighten(bound=0), problem)
        assert [len(found.moves) for found in run.solutions] == [distances(shape)[problem.tiles]] == run.bounds[-1:]


@pytest.mark.parametrize("shape", [Shape(10, 10), Shape(10, 10, 44), Shape(2, 100), Shape(100, 100)], ids=str)
def test_a_shallow_board_of_any_size_needs_no_tables(shape):
    problem = walked(shape, 30, seed=1)
    assert problem.manhattan <= length(problem, "linear-conflict") == length(problem, "manhattan") <= 30


@pytest.mark.parametrize(
    ("heuristic", "tables", "nodes"),
    [
        ("manhattan", None, (3_962_648, 7_736_720)),
        ("linear-conflict", None, (999_224, 1_957_824)),
        ("pattern-db", QUICK, (21_169, 43_551)),
        ("pattern-db", table_sets(Shape(5, 5), "standard")[0], (226_342, 511_225)),
    ],
    ids=["manhattan", "linear-conflict", "4x4", "5x5"],
)
def test_node_counts_are_pinned(heuristic, tables, nodes):
    """A change that should only be faster leaves these alone."""
    shape = tables.shape if tables else Shape(4, 4)
    contexts = [search(walked(shape, 60, seed), heuristic, tables).context for seed in range(10)]
    assert (sum(each.expanded for each in contexts), sum(each.generated for each in contexts)) == nodes


@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_any_cuts_share_out_the_solutions_exactly(heuristic):
    shape, rng = Shape(3, 3), random.Random(0)
    problem = Problem(shape, max(distances(shape), key=distances(shape).get))
    tables, fields = table_sets(shape, "standard")[0], {"bound": 31, "listing": Listing(1000, LETTERS)}
    paths = sorted(search(problem, heuristic, tables, **fields).outcome.keys)
    cuts = {path[: rng.randint(1, 31)] + rng.choice(["", "0", "2"]) for path in paths} | set(paths[::3])
    spans = [Span(*ends) for ends in pairwise(sorted({*cuts, WHOLE.start, WHOLE.stop}))]
    parts = [search(problem, heuristic, tables, span=span, **fields).outcome.keys for span in spans]
    assert len(paths) > 10
    assert sorted(path for part in parts for path in part) == paths


@pytest.mark.parametrize("heuristic", HEURISTICS)
def test_a_task_without_time_makes_progress_and_hands_back_the_rest(heuristic, monkeypatch):
    shrink_slices(monkeypatch, 1)
    problem, span = shuffled(Shape(4, 4), 0), WHOLE
    for _ in range(30):
        outcome = search(
            problem, heuristic, QUICK, bound=problem.manhattan + 14, span=span, seconds=0, pieces=4
        ).outcome
        assert outcome.left[0].start > span.start and len(outcome.left) <= 4
        assert [*(each.start for each in outcome.left[1:]), span.stop] == [each.stop for each in outcome.left]
        span = replace(span, start=outcome.left[0].start)


def test_no_bound_is_run_at_the_best_length():
    problem = shuffled(Shape(4, 4), 1)
    best = length(problem, "pattern-db", QUICK)
    run = search(problem, "pattern-db", QUICK, best_length=best)
    assert (run.solutions, run.bounds[-1], max(run.outcome.nodes)) == ([], best, best - 2)


def test_a_tree_that_does_not_fit_is_refused():
    problem = shuffled(Shape(100, 100), 0)
    with pytest.raises(OutOfMemoryError):
        run_with_tables(task_for("manhattan", None, bound=problem.manhattan), problem, memory=10**6)
