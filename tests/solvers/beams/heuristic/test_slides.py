import random

import pytest

from support.clocks import ticking
from support.puzzles import distances, run_task, shuffled, walked
from support.shapes import SMALL_SLIDE_SHAPES
from taquin.protocol.metric import Metric
from taquin.solvers.beams.heuristic.task import HeuristicSlideBeam
from taquin.solvers.model.problem import Problem, Shape


def length(run):
    (found,) = run.solutions
    return Metric.MULTI.length(found.moves)


@pytest.mark.parametrize("heuristic", ["manhattan", "linear-conflict"])
@pytest.mark.parametrize("shape", SMALL_SLIDE_SHAPES, ids=str)
def test_a_beam_that_drops_nothing_takes_the_fewest_slides(heuristic, shape):
    boards = list(distances(shape).items())
    for tiles, optimal in [*boards[:2], boards[-1], *random.Random(0).choices(boards, k=3)]:
        problem, wide = Problem(shape, tiles), HeuristicSlideBeam(heuristic=heuristic, width=60_000)
        assert length(run_task(wide, problem, best_length=optimal + 2)) == optimal
        assert run_task(wide, problem, best_length=optimal).solutions == []


@pytest.mark.parametrize("size", [(2, 9), (4, 4), (4, 7), (2, 100), (17, 17), (100, 100)], ids=str)
def test_solves_any_shape_and_home(size):
    problem = walked(Shape(*size, random.Random(0).randrange(size[0] * size[1]), Metric.MULTI), 10, 0)
    assert length(run_task(HeuristicSlideBeam(heuristic="linear-conflict", width=200), problem)) <= 10


def test_the_root_of_a_beam_of_one_has_room_for_the_slides_of_both_axes():
    shape = Shape(9, 9, 40, Metric.MULTI)
    run = run_task(HeuristicSlideBeam(heuristic="manhattan", width=1), Problem(shape, tuple(range(81))).after("RRRR"))
    assert (length(run), run.context.generated) == (1, 16)


def test_without_a_width_it_solves_a_shuffled_board_in_its_time():
    problem = shuffled(Shape(4, 4, 0, Metric.MULTI), 0)
    assert length(run_task(HeuristicSlideBeam(heuristic="linear-conflict"), problem, seconds_left=ticking(100))) < 50
