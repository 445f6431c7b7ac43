"""The searches on `zero`, `misplaced` and the caller's own functions, against breadth-first search."""

import math

import numba
import numpy as np
import pytest

from support import rules
from support.puzzles import distances, shuffled_board
from taquin.client import InvalidParamsError, NotFoundError
from taquin.protocol.goal import standard_goal
from taquin.protocol.metric import Metric
from taquin.protocol.requests import read_solve
from taquin.solvers.model.problem import Problem
from taquin.solvers.plans.plan import Offer
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.runner import Run

SOLVERS = "astar", "weighted-astar", "idastar", "beam"
HARD = [[8, 6, 7], [2, 5, 4], [3, 0, 1]]  # 31 moves


def cases(metric, count=4):
    """Goals and sizes that are turned in different ways, with each board's true distance."""
    for rows, cols, name in (2, 2, "snail"), (2, 3, "blank-last"), (3, 2, "snail"), (3, 2, "blank-first"):
        goal = standard_goal(name, rows, cols)
        for board in (shuffled_board(goal, seed) for seed in range(count)):
            problem = Problem.of(board, goal, Metric(metric))[0]
            yield board.to_rows(), name, distances(problem.shape)[problem.tiles]


@numba.njit
def manhattan(board, goal):
    total = 0
    for cell in range(9):
        for home in range(9):
            if board[cell] == goal[home] != 0:
                total += abs(cell // 3 - home // 3) + abs(cell % 3 - home % 3)
    return total


@pytest.mark.parametrize("metric", ["single", "multi"])
@pytest.mark.parametrize("heuristic", ["zero", "misplaced"])
@pytest.mark.parametrize("name", SOLVERS)
def test_the_textbook_heuristics_give_shortest_solutions(solver, name, heuristic, metric):
    for board, goal, truth in cases(metric):
        options = {"heuristic": heuristic}
        found = solver.solve(board, goal=goal, metric=metric, solver=name, options=options, time_limit=60)
        assert found.lower_bound <= truth == found.length
        assert found.optimal or name == "beam"
        assert (found.solver, found.heuristic) == (name, heuristic if truth else None)


@pytest.mark.parametrize("metric", ["single", "multi"])
@pytest.mark.parametrize("name", SOLVERS)
def test_no_bound_rests_on_a_function_however_wrong(solver, name, metric):
    def wild(board, goal):
        return [-3, 0, 2.5, 40, math.inf if name != "idastar" else 45][hash(tuple(board.tolist())) % 5]

    for board, goal, truth in cases(metric, count=1):
        options = {"heuristic": wild}
        found = solver.solve(board, goal=goal, metric=metric, solver=name, options=options, time_limit=60)
        assert found.lower_bound <= truth <= found.length
        assert solver.verify(board, found.moves, goal=goal).solved


@pytest.mark.parametrize("metric", ["single", "multi"])
@pytest.mark.parametrize("name", ["astar", "idastar"])
def test_a_perfect_function_sees_the_callers_own_board_and_finds_a_shortest_solution(solver, name, metric):
    for board, goal_name, truth in cases(metric):
        goal = standard_goal(goal_name, len(board), len(board[0]))

        def perfect(tiles, wanted, goal=goal):
            assert (tiles.dtype, wanted.tolist()) == (np.int64, list(goal.tiles))
            position = type(goal).from_rows(tiles.reshape(goal.rows, goal.cols).tolist())
            problem = Problem.of(position, goal, Metric(metric))[0]
            return distances(problem.shape)[problem.tiles]

        found = solver.solve(board, goal=goal_name, metric=metric, solver=name, options={"heuristic": perfect})
        assert found.length == truth and found.stats["expanded"] <= 8 * truth


@pytest.mark.parametrize("metric", Metric)
def test_under_any_rules_with_one_blank_they_agree_with_breadth_first_search(solver, metric):
    solved = 0
    for seed, combination in enumerate(each for each in rules.COMBINATIONS if "blanks" not in each):
        params, board = rules.small_case(seed, combination, most_states=200)
        if not (truth := rules.shortest(board, metric)):
            continue

        def optimistic(tiles, goal, params=params):
            assert sorted(tiles) == sorted(np.ravel(params["board"])) and list(goal) == list(np.ravel(params["goal"]))
            return 0.5

        for name, heuristic in zip(SOLVERS, (["zero", "misplaced", optimistic] * 2)[seed % 3 :], strict=False):
            found = solver.solve(**params, metric=metric, solver=name, options={"heuristic": heuristic}, time_limit=60)
            assert found.lower_bound <= truth == found.length, (seed, name)
            assert found.optimal or name == "beam" or heuristic is optimistic
        solved += 1
    assert solved > 12


def test_several_blanks_are_refused(solver):
    with pytest.raises(InvalidParamsError, match="with one blank, zero, misplaced and your own"):
        solver.solve([[0, 1], [2, 0]], goal=[[1, 2], [0, 0]], solver="astar", options={"heuristic": "zero"})


def test_any_callable_is_asked(solver):
    class Memo(dict):  # it is false while it is empty
        def __call__(self, board, goal):
            return self.setdefault(board.tobytes(), 0)

    found = solver.solve([[0, 1], [3, 2]], solver="astar", options={"heuristic": (memo := Memo())})
    assert memo and found.heuristic == "Memo"
    in_object_mode = numba.jit(forceobj=True, looplift=False)(lambda board, goal: 0)
    assert solver.solve([[0, 1], [3, 2]], solver="astar", options={"heuristic": in_object_mode}).length == 2


def test_a_compiled_function_searches_as_the_plain_one_does(solver):
    board = solver.scramble(3, 3, seed=1, distance=20).board
    compiled, plain = (
        solver.solve(board, solver="astar", options={"heuristic": each}) for each in (manhattan, manhattan.py_func)
    )
    assert (compiled.moves, compiled.stats, compiled.heuristic) == (plain.moves, plain.stats, "manhattan")
    assert (compiled.length, compiled.optimal, compiled.stop) == (20, False, "finished")


def test_a_better_heuristic_expands_fewer_nodes(solver):
    board = solver.scramble(3, 3, seed=2, distance=18).board
    heuristics = "zero", "misplaced", manhattan
    nodes = [solver.solve(board, solver="astar", options={"heuristic": each}).stats["expanded"] for each in heuristics]
    assert nodes[0] > 3 * nodes[1] > 6 * nodes[2]


@numba.njit
def divides_by_zero(board, goal):
    return 1 // (board[0] - board[0])


@numba.njit
def takes_one(board):
    return 0


@pytest.mark.parametrize(
    ("function", "words", "cause"),
    [
        (lambda board, goal: board[99], "failed with IndexError.* on the board", IndexError),
        (lambda board, goal: None, "failed with TypeError", TypeError),
        (lambda board, goal: "3", "failed with TypeError", TypeError),
        (lambda board, goal: math.nan, "returned NaN", type(None)),
        (divides_by_zero, "divides_by_zero failed with ZeroDivisionError", ZeroDivisionError),
        (takes_one, "takes_one does not compile", Exception),
    ],
)
@pytest.mark.parametrize("name", ["astar", "beam"])
def test_a_faulty_function_is_named_with_its_own_exception(solver, name, function, words, cause):
    with pytest.raises(InvalidParamsError, match=words) as caught:
        solver.solve(HARD, solver=name, options={"heuristic": function})
    assert isinstance(caught.value.__cause__, cause)


def test_ctrl_c_inside_a_function_gets_through(solver):
    def interrupted(board, goal):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        solver.solve(HARD, solver="idastar", options={"heuristic": interrupted})


def test_a_function_proves_nothing(solver):
    with pytest.raises(InvalidParamsError, match="none can rest on a heuristic of your own"):
        solver.solve(HARD, solver="astar", options={"heuristic": manhattan}, optimal=True)


@pytest.mark.parametrize("name", ["astar", "idastar"])
def test_a_search_that_runs_out_of_time_reports_its_work(solver, name):
    board = solver.scramble(5, 5, seed=1).board
    with pytest.raises(NotFoundError) as caught:
        solver.solve(board, solver=name, options={"heuristic": "zero"}, time_limit=0.3)
    data = caught.value.data
    assert data["stats"]["generated"] > data["stats"]["expanded"] > 0
    assert data["elapsed"] >= 0.3 and data["lower_bound"] > 50 and data["stop"] == "time_limit"


@pytest.mark.parametrize("name", SOLVERS)
def test_a_search_that_sees_its_time_end_before_the_plan_does_has_not_finished(solver, name):
    plan = SolvePlan(read_solve({"board": HARD, "solver": name, "options": {"heuristic": "zero"}}))
    solver.solve([[0, 1], [3, 2]], solver=name, options={"heuristic": "zero"})
    task = plan.offer(Offer(solver._loader.resources, 1))
    run = Run(task, plan.puzzle, solver._loader, 2**26)
    run.deadline = 0
    for event in run.finish():
        plan.apply(event, task)
    assert plan.stop == "time_limit"
