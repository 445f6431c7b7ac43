"""Single tasks in slides, on both kernels."""

import math
import random
from itertools import pairwise

import pytest

from support.proofs import Crowd, run_with_tables, shrink_slices, through_json
from support.puzzles import distances, shuffled, walked
from support.shapes import SMALL_SLIDE_SHAPES
from taquin.protocol.board import Board
from taquin.protocol.goal import standard_goal
from taquin.protocol.metric import Metric
from taquin.solvers.idastar.proof import Proof
from taquin.solvers.idastar.sweep import task_for
from taquin.solvers.idastar.tasks import WHOLE, Listing, Span
from taquin.solvers.model.problem import LETTERS, Problem, Shape
from taquin.solvers.tables.catalog import SlideTableSet, table_sets

MULTI = Metric.MULTI
FOUR, THREE = Shape(4, 4, 0, MULTI), Shape(3, 3, 0, MULTI)
QUICK = table_sets(FOUR, "standard")[0]
# For every home on the small shapes. Some tiles look alike in all views.
WEAK = ".a bb,.ab abc,.a ab cb,ab .a cb,.aab cdbc,.a ab cd dc,ab .a cd dc,.ab abc dcd,aab .bc dcd"


def weak_tables(shape):
    return SlideTableSet(shape, "standard", tuple(WEAK.split(",")))


def search(problem, tables, best_length=2**30, **fields):
    task = task_for("pattern-db", tables, MULTI, **{"bound": 0, **fields})
    return run_with_tables(task, problem, best_length=best_length)


def length(problem, tables):
    (found,) = search(problem, tables).solutions
    return MULTI.length(found.moves)


@pytest.mark.parametrize("kind", ["none", "weak", "exact"])
@pytest.mark.parametrize("shape", SMALL_SLIDE_SHAPES, ids=str)
def test_lengths_and_bounds_are_those_of_breadth_first_search(shape, kind):
    tables = {"none": None, "weak": weak_tables(shape), "exact": table_sets(shape, "standard")[0]}[kind]
    truth = list(distances(shape).items())
    for tiles, slides in [*truth[:8], truth[-1], *random.Random(0).choices(truth, k=15)]:
        run = search(Problem(shape, tiles), tables)
        assert [MULTI.length(found.moves) for found in run.solutions] == [slides] == [run.outcome.bound]
        assert run.bounds == sorted(set(run.bounds)) and max(run.bounds, default=0) <= slides


@pytest.mark.parametrize("size", [(2, 9, 3), (3, 5, 7), (4, 4, 1), (5, 5, 12), (6, 6, 1)], ids=str)
def test_both_kernels_count_the_same_solutions(size):
    shape = Shape(*size, MULTI)
    tables = SlideTableSet(shape, "standard", table_sets(shape, "standard")[0].partitions[::3])
    for problem in (walked(shape, 16, seed) for seed in range(6)):
        slides = length(problem, None)
        fields = {"bound": slides, "listing": Listing(99, LETTERS)}
        with_them, without = search(problem, tables, **fields), search(problem, None, **fields)
        assert length(problem, tables) == slides
        assert with_them.outcome.keys == without.outcome.keys != []


def test_a_board_whose_fewest_slides_are_published():
    board = Board(4, 4, (15, 14, 1, 6, 9, 11, 4, 12, 0, 10, 7, 3, 13, 8, 5, 2))
    (found,) = search(Problem.of(board, standard_goal("blank-last", 4, 4), MULTI)[0], QUICK).solutions
    assert MULTI.length(found.moves) == 31 and len(found.moves) > 52  # its fewest single moves, in another solution


@pytest.mark.parametrize("size", [(10, 10, 44), (2, 100, 0), (100, 100, 9999)], ids=str)
def test_a_shallow_board_of_any_size_is_proven_in_pieces_without_tables(size, monkeypatch):
    shrink_slices(monkeypatch, 3, MULTI)
    shape = Shape(*size, MULTI)
    problem = walked(shape, 7 if shape.cells > 200 else 12, seed=1)
    crowd, proof = Crowd(problem, [None], workers=3), Proof(problem)
    crowd.drive(proof, most_tasks=6)
    resumed = Proof(problem)
    resumed.restore(through_json(proof.snapshot()))
    crowd.seconds = math.inf
    assert crowd.drive(resumed).best_length == resumed.lower_bound == length(problem, None) > 3


@pytest.mark.parametrize(
    ("tables", "nodes"), [(None, (583_219, 1_749_870)), (QUICK, (17_574, 52_857))], ids=["no tables", "4x4"]
)
def test_node_counts_are_pinned(tables, nodes):
    """A change that should only be faster leaves these alone."""
    contexts = [search(walked(FOUR, 45 if tables else 28, seed), tables).context for seed in range(10)]
    assert (sum(each.expanded for each in contexts), sum(each.generated for each in contexts)) == nodes


@pytest.mark.parametrize("tables", [None, weak_tables(THREE)], ids=["no tables", "tables"])
def test_any_cuts_share_out_the_solutions_exactly(tables):
    problem, rng = Problem(THREE, max(distances(THREE), key=distances(THREE).get)), random.Random(0)
    fields = {"bound": 24, "listing": Listing(1000, LETTERS)}
    keys, paths, span = sorted(search(problem, tables, **fields).outcome.keys), [], WHOLE
    while (outcome := search(problem, tables, bound=24, span=span).outcome).left and len(paths) < 12:
        paths.append(outcome.left[0].start)
        span = Span(paths[-1] + "0", WHOLE.stop)
    cuts = {path[: rng.randint(1, 24)] + rng.choice(["", "0", "4"]) for path in paths} | set(paths[::3]) | {"3"}
    spans = [Span(*ends) for ends in pairwise(sorted({*cuts, WHOLE.start, WHOLE.stop}))]
    assert len(keys) > 10
    assert sorted(key for span in spans for key in search(problem, tables, span=span, **fields).outcome.keys) == keys


def test_a_solution_in_hand_saves_the_last_bound_and_no_more():
    problem = shuffled(FOUR, 1)
    best = length(problem, QUICK)
    run = search(problem, QUICK, best_length=best)
    assert (run.solutions, run.bounds[-1], max(run.outcome.nodes)) == ([], best, best - 1)
