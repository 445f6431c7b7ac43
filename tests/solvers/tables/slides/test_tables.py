"""Tables of slides, against plain breadth-first search and against published figures."""

import random
import statistics
from collections import deque

import pytest

from support.proofs import run_with_tables
from support.puzzles import CACHE_DIR, distances, lines_from, shuffled
from support.shapes import SMALL_SLIDE_SHAPES, small_shapes
from support.tables import build, mapped
from taquin.protocol.metric import Metric
from taquin.solvers.compiled import kernels
from taquin.solvers.idastar.sweep import task_for
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.tables.catalog import SlideTableSet, table_sets
from taquin.solvers.tables.exact import DescendSlides
from taquin.solvers.tables.slides.layout import MOST_CHUNK_BITS
from taquin.solvers.tables.slides.views import slide_views
from taquin.solvers.tables.store import TableStore

MULTI = Metric.MULTI
SIZES = [(rows, cols) for rows in range(2, 7) for cols in range(rows, 36 // rows + 1)]


def slides_ending_on(shape, goal, last):
    """By board and the axis of the first slide: the fewest that alternate axes. The first may move no tile."""
    found, queue = {}, deque([(goal, last, 1)])
    while queue:
        marks, axis, slides = queue.popleft()
        if (marks, axis) in found:
            continue
        lines, boards = lines_from(shape, marks.index(None)), [marks]
        for letter in lines.keys() & set(("UD", "LR")[axis]):
            board, blank = list(marks), marks.index(None)
            for cell in lines[letter]:
                board[blank], board[cell], blank = board[cell], None, cell
                boards.append(tuple(board))
        found |= {(board, axis): slides for board in boards}
        queue += [(board, 1 - axis, slides + 1) for board in boards]
    return found


@pytest.mark.parametrize(
    ("size", "labellings"),
    [
        ((2, 3, 1), (".ab cde", "ab .c de")),
        ((3, 3, 0), (".ab abb acc",)),
        ((3, 3, 4), ("aab .ac daa",)),
        ((3, 4, 6), ("abbb .abb abba", "aab .bb bbb bba")),
        ((2, 7, 2), (".aaabbb bbbbbbb", "aa ab .a aa aa aa ab")),
        ((5, 5, 1), (".baaa aaaaa aaaaa aaaaa aaaba", "aaaaa .aaaa aabaa aaaaa aaaaa")),
    ],
    ids=str,
)
def test_every_view_gives_the_distances_of_its_look_alike_puzzle(size, labellings):
    shape = Shape(*size, MULTI)
    lookups = mapped(SlideTableSet(shape, "standard", labellings)).lookups
    problems = [shuffled(shape, seed) for seed in range(150)]
    descents = kernels.load(DescendSlides.module, CACHE_DIR).descents
    entries = [descents(lookups, problem).entries.tolist() for problem in problems]
    views = [(last, view) for last, views in enumerate(slide_views(shape, labellings)) for view in views]
    assert {last for last, _ in views} == {0, 1}
    for number, (last, view) in enumerate(views):
        marks = [None if tile == shape.home else each for tile, each in enumerate(view.class_of)]
        truth = slides_ending_on(shape, tuple(marks), last)
        for problem, found in zip(problems, entries, strict=True):
            board = tuple(marks[tile] for tile in problem.tiles)
            assert found[number] == [truth[board, 0] - 1, truth[board, 1] - 1]


def test_threads_build_what_one_does(tmp_path):
    tables = SlideTableSet(Shape(3, 4, 0, MULTI), "standard", (".aab abbc ccdd",))
    files = []
    for threads in 1, 3:
        build(tables, store := TableStore(tmp_path / str(threads)), threads, (fractions := []).append)
        files.append((store.folder / tables.tables[0].filename).read_bytes())
        assert fractions == sorted(fractions) and fractions[-2] == 1
    assert files[0] == files[1]


@pytest.mark.parametrize("shape", SMALL_SLIDE_SHAPES, ids=str)
def test_an_exact_table_gives_shortest_solutions(shape):
    (exact,) = table_sets(shape, "best")
    truth = list(distances(shape).items())
    for tiles, length in [*truth[:20], truth[-1], *random.Random(0).choices(truth, k=200)]:
        run = run_with_tables(DescendSlides(tables=exact), Problem(shape, tiles))
        assert [MULTI.length(found.moves) for found in run.solutions] == run.bounds == [length]


# The figures are from lightln2/SlidingTilesSolver.
@pytest.mark.parametrize(("size", "most", "mean"), [((2, 3), 20, 10.81), ((2, 4), 25, 16.51), ((3, 3), 24, 16.55)])
def test_the_search_that_these_tests_trust_gives_the_published_depths(size, most, mean):
    lengths = distances(Shape(*size, 0, MULTI)).values()
    assert (max(lengths), round(statistics.fmean(lengths), 2)) == (most, mean)


def proven(problem):
    tables = table_sets(problem.shape, "standard")[0]
    return run_with_tables(task_for("pattern-db", tables, MULTI, bound=0), problem).outcome.bound


@pytest.mark.parametrize(("size", "mean"), [((2, 5), 22.03), ((3, 4), 23.37)])
def test_proofs_of_random_boards_have_the_published_mean(size, mean):
    lengths = [proven(shuffled(Shape(*size, 0, MULTI), seed)) for seed in range(150)]
    assert statistics.fmean(lengths) == pytest.approx(mean, abs=3 * statistics.stdev(lengths) / len(lengths) ** 0.5)


@pytest.mark.parametrize(
    ("rows", "cols", "tiles", "most"),
    [
        (2, 5, (4, 3, 2, 1, 0, 9, 8, 7, 6, 5), 36),
        (3, 4, (3, 2, 1, 0, 7, 10, 5, 4, 11, 6, 9, 8), 33),
        (2, 6, (5, 4, 3, 2, 8, 1, 0, 11, 10, 9, 7, 6), 41),
    ],
)
def test_the_deepest_boards_of_the_exact_tables_need_the_published_most(rows, cols, tiles, most):
    assert proven(Problem(Shape(rows, cols, 0, MULTI), tiles)) == most


@pytest.mark.parametrize(("rows", "cols"), SIZES)
def test_every_goal_has_views_for_both_axes_within_the_budgets(rows, cols):
    for shape in small_shapes(rows, cols, MULTI):
        standard, best = table_sets(shape, "standard"), table_sets(shape, "best")
        assert standard and best[: len(standard)] == standard
        assert len({each.partitions for each in best}) == len(best)
        for sets, budget in (standard, 100e6), (best, 2e9):
            assert sum(spec.size for spec in {spec for each in sets for spec in each.tables}) <= budget
        assert (standard[0].exact, best[-1].exact) == (shape.cells <= 10, shape.cells <= 12)
        for table_set in best:
            assert max(spec.chunk_bits for spec in table_set.tables) <= MOST_CHUNK_BITS
            for views in slide_views(shape, table_set.partitions):
                # Tiles that no view tells apart make boards pass for solved, and each of those must be replayed.
                looks = list(zip(*(view.class_of for view in views), strict=True))
                del looks[shape.home]
                assert len(set(looks)) >= len(looks) * (1 if shape.cells <= 20 else 0.8)
