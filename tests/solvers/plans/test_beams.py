import pytest

from support.puzzles import shuffled_board
from taquin.protocol.goal import standard_goal
from taquin.protocol.requests import read_solve
from taquin.solvers.beams.learned.task import LearnedBeam
from taquin.solvers.beams.staged.task import StagedBeam
from taquin.solvers.model.resources import Resources
from taquin.solvers.plans.plan import Offer
from taquin.solvers.plans.solve import SolvePlan


@pytest.mark.parametrize(
    ("compiled", "width", "kinds"),
    [
        ([LearnedBeam], None, {LearnedBeam}),
        ([LearnedBeam, StagedBeam], None, {LearnedBeam, StagedBeam}),
        ([LearnedBeam], 100, set()),
        ([LearnedBeam, StagedBeam], 100, {StagedBeam}),
    ],
)
def test_the_8x8s_own_network_serves_while_the_window_beam_compiles(compiled, width, kinds):
    board = shuffled_board(standard_goal("blank-last", 8, 8), 0).to_rows()
    plan = SolvePlan(read_solve({"board": board, "solver": "beam", "options": {"width": width} if width else {}}))
    resources = Resources({kind.module for kind in compiled})
    tasks = [plan.offer(Offer(resources, seconds)) for seconds in (10, 0.035)]
    assert {type(task) for task in tasks if task} == kinds
