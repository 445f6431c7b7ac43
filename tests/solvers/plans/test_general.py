"""The plan under other rules, with real searches."""

import pytest

from support.rules import COMBINATIONS, shortest, small_case
from taquin.protocol.errors import InvalidParamsError, NotFoundError, TooLargeError, UnsolvableError
from taquin.protocol.metric import Metric
from taquin.protocol.requests import read_params, read_solve
from taquin.protocol.rules import read_sized_goal
from taquin.protocol.scramble import uniform
from taquin.solvers.beams.learned.task import LearnedBeam
from taquin.solvers.general.task import KERNEL, GeneralBeam, GeneralProof
from taquin.solvers.model.events import Deadline, Ended, Lost
from taquin.solvers.model.resources import Resources
from taquin.solvers.naming.task import Named
from taquin.solvers.plans.general import BeamsAmongWalls
from taquin.solvers.plans.plan import BRIEF_SECONDS, Offer
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.runner import Run

WALLED = {"board": [[5, 1, 2, 3], [9, 6, 11, 4], [13, 10, 8, 7], [14, 0, 15, 12]], "locked": [6]}  # 14 moves


def deep(side=5, **rules):
    return {"board": uniform(read_sized_goal(side, side, "blank-last", **rules), 0).to_rows(), **rules}


@pytest.mark.parametrize("metric", list(Metric))
@pytest.mark.parametrize("params", [{"time_limit": 60}, {"optimal": True}, {"solver": "astar"}], ids=str)
def test_small_boards_are_settled_exactly(solver, metric, params):
    for seed in range(1001, 1000 + len(COMBINATIONS)):
        case = small_case(seed)
        if (optimal := shortest(case.board, metric)) is None:
            with pytest.raises(UnsolvableError):
                solver.solve(**case.params, **params, metric=metric.value)
        elif not read_solve(case.params).goal.is_plain:
            solution = solver.solve(**case.params, **params, metric=metric.value)
            assert (solution.length, solution.stop) == (optimal, "optimal"), case


def test_several_blanks_with_walls_are_unsolvable_only_once_that_is_proven(solver):
    # Tiles in the long arm of a T cannot pass each other with only two blanks.
    rules = {"goal": [[1, 2, 3, 4, 5, 0], [9, 9, 9, 9, 0, 9]], "locked": [9]}
    board = [[2, 1, 3, 4, 5, 0], [9, 9, 9, 9, 0, 9]]
    with pytest.raises(UnsolvableError) as raised:
        solver.solve(board, **rules, time_limit=60)
    assert raised.value.data["cause"] == "search"
    for params in ({"time_limit": 0}, {"solver": "beam", "options": {"width": 5}}, {"solver": "fringe"}):
        with pytest.raises(NotFoundError):
            solver.solve(board, **rules, **params)


@pytest.mark.parametrize("name", ["beam", "astar", "idastar"])
def test_a_named_solver_is_credited(solver, name):
    solution = solver.solve(**WALLED, solver=name, options={"width": 500} if name == "beam" else None, time_limit=60)
    assert (solution.length, solution.solver) == (14, name)


def test_known_and_target_length_end_the_search(solver):
    best = solver.solve(**WALLED, optimal=True)
    assert solver.solve(**WALLED, known=best.moves, time_limit=60).solver == "known"
    first = solver.solve(**deep(locked=[7]), solver="fringe")
    solution = solver.solve(**deep(locked=[7]), target_length=first.length // 2, time_limit=60)
    assert solution.stop == "target_length"
    assert solution.length <= first.length // 2


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"solver": "weighted-astar"}, "use auto, beam, astar or idastar"),
        ({"all_solutions": 3}, "optimal gives one shortest"),
        ({"solver": "beam", "options": {"heuristic": "learned"}}, "only the heuristic pattern-db"),
    ],
)
def test_what_only_the_plain_puzzle_has_is_refused_before_any_work(params, cause):
    with pytest.raises(InvalidParamsError, match=cause):
        read_solve(WALLED | params)
    if "solver" in params:
        with pytest.raises(InvalidParamsError, match=cause):
            read_params("prepare", {"rows": 4, "cols": 4, **WALLED, **params})


@pytest.mark.parametrize("last", [[13, 13, 15, 0], [13, 14, 0, 0]], ids=["look-alike", "two blanks"])
def test_a_beam_that_asks_for_tables_gets_them(solver, last):
    goal = [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], last]
    options = {"heuristic": "pattern-db", "width": 50}
    solution = solver.solve(goal[::-1], goal=goal, solver="beam", options=options, time_limit=60)
    assert solution.heuristic == "pattern-db"


def test_a_board_beyond_the_engine_is_refused_by_its_solvers(solver):
    with pytest.raises(TooLargeError, match="up to 256 cells"):
        solver.solve(**deep(17, alike=[[1, 2]]), solver="astar")


def answered(**params):
    """A plan that has had its first answer, from a worker with no kernel."""
    plan = SolvePlan(read_solve(params))
    task = plan.offer(Offer(Resources()))
    for event in Run(task, plan.puzzle, Loader(), 0).finish():
        plan.apply(event, task)
    return plan


def test_a_cold_cache_still_gives_the_first_answer():
    plan = answered(**deep(locked=[7]))
    assert plan.needs.kernels == (KERNEL, LearnedBeam.module)
    assert plan.offer(Offer(Resources(), seconds=1)) is None
    plan.apply(Deadline())
    assert (plan.stop, plan.state.best.solver) == ("time_limit", "fringe")


def test_two_workers_get_different_work_and_a_lost_proof_is_handed_out_again():
    plan, offer = answered(**deep(locked=[7])), Offer(Resources({KERNEL}), seconds=1, workers=2)
    proof, beam = plan.offer(offer), plan.offer(offer)
    assert (type(proof), type(beam)) == (GeneralProof, GeneralBeam)
    plan.apply(Lost(), proof)
    assert plan.offer(offer) == proof
    plan.apply(Ended(proof.progress, proof.seconds), proof)
    assert plan.offer(offer).variant % 2 != beam.variant % 2


def test_an_iteration_that_outlasts_the_longest_task_of_a_cluster_gets_a_longer_one():
    plan, offer = SolvePlan(read_solve(deep(locked=[7]) | {"solver": "idastar"})), Offer(Resources({KERNEL}), longest=8)
    for seconds in (8, 32, 128):
        proof = plan.offer(offer)
        assert proof.seconds == seconds
        plan.apply(Ended(proof.progress, seconds), proof)
    assert plan.offer(Offer(Resources({KERNEL}), longest=BRIEF_SECONDS)) is None


def test_among_walls_the_kinds_of_beam_take_turns_until_the_learned_one_has_lost_both_ways():
    beams = BeamsAmongWalls(answered(**deep(locked=[7])).state)
    offer, rounds = Offer(Resources({KERNEL, LearnedBeam.module}), workers=2), []
    for _ in range(3):
        tasks = beams.next_task(offer), beams.next_task(offer)
        rounds.append([task.is_backward if isinstance(task, Named) else "tables" for task in tasks])
        for task in tasks:
            beams.finish(task, Ended(None, task.seconds))
    assert rounds == [[False, "tables"], ["tables", True], ["tables", "tables"]]
