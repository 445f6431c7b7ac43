import random

import pytest

from support.puzzles import distances, run_task, walked
from support.shapes import SMALL_SLIDE_SHAPES
from taquin.protocol.metric import Metric
from taquin.solvers.astar.task import SlideAStar, SlideLadder
from taquin.solvers.model.problem import Problem, Shape

HEURISTICS = ["manhattan", "linear-conflict"]


def samples(shape, count):
    boards = list(distances(shape).items())
    chosen = [boards[0], boards[-1], *boards[1:6], *random.Random(0).choices(boards, k=count)]
    return [(Problem(shape, tiles), optimal) for tiles, optimal in chosen]


def lengths(run):
    return [Metric.MULTI.length(found.moves) for found in run.solutions]


@pytest.mark.parametrize("shape", SMALL_SLIDE_SHAPES, ids=str)
def test_astar_finds_and_proves_the_fewest_slides(shape):
    for problem, optimal in samples(shape, 15):
        run = run_task(SlideAStar(heuristic="manhattan"), problem)
        assert lengths(run) == [optimal]
        assert run.bounds == sorted(set(run.bounds))
        assert run.bounds[-1] == optimal


@pytest.mark.parametrize("heuristic", HEURISTICS)
@pytest.mark.parametrize("shape", SMALL_SLIDE_SHAPES, ids=str)
def test_ladder_improves_and_never_overstates_the_bound(heuristic, shape):
    for problem, optimal in samples(shape, 6):
        run = run_task(SlideLadder(heuristic=heuristic, weights=(100, 7.77, 2, 1.001, 1)), problem)
        assert lengths(run) == sorted(set(lengths(run)), reverse=True)
        assert all(Metric.MULTI.length(found.moves) <= found.weight * optimal for found in run.solutions)
        assert lengths(run)[-1] == optimal == max(run.bounds)


def test_a_known_length_is_proven_or_beaten_by_one():
    for problem, optimal in samples(Shape(3, 3, 0, Metric.MULTI), 10):
        task = SlideLadder(heuristic="linear-conflict", weights=(3,))
        proof = run_task(task, problem, best_length=optimal)
        assert (proof.solutions, proof.bounds[-1]) == ([], optimal)
        assert lengths(run_task(task, problem, best_length=optimal + 1)) == [optimal]


@pytest.mark.parametrize("size", [(2, 9), (4, 4), (4, 7), (2, 100), (17, 17), (100, 100)], ids=str)
def test_astar_and_the_ladder_agree_on_any_shape_and_home(size):
    problem = walked(Shape(*size, random.Random(0).randrange(size[0] * size[1]), Metric.MULTI), 7, 0)
    (optimal,) = lengths(run_task(SlideAStar(heuristic="manhattan"), problem))
    assert 0 < optimal <= 7
    assert lengths(run_task(SlideLadder(heuristic="linear-conflict"), problem))[-1] == optimal
