import numba
import numpy as np
import pytest

from support.puzzles import distances, neighbours, random_walk, shuffled
from support.tables import group_distances, mapped
from taquin.solvers.heuristics.pattern_db import NO_PATTERNS, PATTERNS, evaluate, slide
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.tables.catalog import TableSet, table_sets
from taquin.solvers.tables.partitions import groups_of, reflection


def table_set(rows, cols, partition):
    return TableSet(Shape(rows, cols, partition.index(".")), "standard", (partition,))


SMALL = [table_set(2, 3, "a.bacb"), table_set(2, 4, ".aabaabb"), table_set(3, 3, ".aabbbccc")]
LARGER = [
    table_set(3, 3, "aabc.bccb"),
    table_set(3, 4, "aabb.abcddcc"),
    table_set(4, 4, "aabb a.bc ddec deec".replace(" ", "")),
    table_set(5, 5, "aabbcdefghij.klmnopqrsttu"),
]


@numba.njit
def evaluate_all(patterns, boards, words, totals):
    for number in range(len(boards)):
        evaluate(patterns, boards[number], words[number], totals[number])


def evaluated(tables, boards):
    patterns = mapped(tables).patterns
    words, totals = (np.zeros((len(boards), len(part)), np.int64) for part in (patterns.groups, patterns.group_of))
    evaluate_all(patterns, np.array(boards), words, totals)
    return words, totals


@numba.njit
def slide_all(patterns, words, totals, tile, source, target):
    for view in range(len(totals)):
        group = patterns.group_of[view, tile]
        words[group], change = slide(patterns, group, words[group], source, target)
        totals[view] += change


@pytest.mark.parametrize("tables", SMALL, ids=lambda tables: str(tables.shape))
def test_no_total_exceeds_the_truth_and_only_the_goal_has_zero(tables):
    truth = distances(tables.shape)
    gaps = np.array([*truth.values()])[:, None] - (totals := evaluated(tables, [*truth])[1])
    assert gaps.min() == 0 and not (gaps % 2).any()
    assert totals[1:].all()


@pytest.mark.parametrize("shape", [Shape(2, 4, 1), Shape(3, 3)], ids=str)
def test_an_exact_table_is_the_truth(shape):
    truth = distances(shape)
    assert evaluated(table_sets(shape, "standard")[0], [*truth])[1].ravel().tolist() == [*truth.values()]


@pytest.mark.parametrize("tables", SMALL + LARGER, ids=lambda tables: str(tables.shape))
def test_totals_are_sums_of_plain_searches_in_the_boards_own_frame(tables):
    """The tables are those of mirrored groups, and the second view is the reflection."""
    shape, (partition,) = tables.shape, tables.partitions
    problems = [shuffled(shape, seed) for seed in range(200)]
    views = dict.fromkeys([partition, reflection(shape, partition)])
    for problem, totals in zip(problems, evaluated(tables, [problem.tiles for problem in problems])[1], strict=True):
        assert totals.tolist() == [
            sum(
                group_distances(shape, homes)[tuple(map(problem.tiles.index, homes)), problem.blank]
                for homes in groups_of(view)
            )
            for view in views
        ]


@pytest.mark.parametrize(
    "tables",
    [*LARGER, *(table_sets(shape, "standard")[0] for shape in (Shape(3, 3), Shape(2, 6, 2), Shape(5, 5), Shape(6, 6)))],
    ids=lambda tables: f"{tables.shape}-{tables.name}",
)
def test_sliding_agrees_with_evaluating_afresh(tables):
    shape, patterns = tables.shape, mapped(tables).patterns
    problem = Problem(shape, tuple(range(shape.cells)))
    (words,), (totals,) = evaluated(tables, [problem.tiles])
    for move in random_walk(shape, 500, seed=0):
        source = neighbours(shape, problem.blank)[move]
        slide_all(patterns, words, totals, problem.tiles[source], source, problem.blank)
        problem = problem.after(move)
        assert [part[0].tolist() for part in evaluated(tables, [problem.tiles])] == [words.tolist(), totals.tolist()]


def test_no_patterns_have_the_type_of_real_ones():
    assert numba.typeof(mapped(SMALL[0]).patterns) == PATTERNS
    assert len(NO_PATTERNS.group_of) == len(NO_PATTERNS.groups) == 0
