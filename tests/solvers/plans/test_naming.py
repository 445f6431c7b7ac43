"""The plain solvers on boards with look-alike tiles, open cells and several blanks."""

import os
import random
from contextlib import suppress

import pytest

from support.puzzles import CACHE_DIR
from support.rules import COMBINATIONS, random_case, shortest, small_case
from taquin.protocol.errors import UnsolvableError
from taquin.protocol.metric import Metric
from taquin.protocol.requests import read_solve
from taquin.protocol.rules import read_sized_goal
from taquin.protocol.scramble import uniform
from taquin.solvers.beams.learned.task import LEARNED_BEAMS
from taquin.solvers.compiled import kernels
from taquin.solvers.constructive.task import Fringe
from taquin.solvers.model.puzzle import Puzzle, Solved
from taquin.solvers.model.resources import Resources
from taquin.solvers.naming.task import Named
from taquin.solvers.plans.naming import OnNamings
from taquin.solvers.plans.plan import Offer
from taquin.solvers.plans.solve import SolvePlan
from taquin.solvers.runtime.loader import Loader
from taquin.solvers.runtime.runner import Run

CASES = int(os.environ.get("TAQUIN_FUZZ_CASES", "400"))
WITHOUT_WALLS = [rules for rules in COMBINATIONS if rules and "locked" not in rules]


def shuffled(rows, cols, numbers, seed):
    """A board and its goal."""
    tiles = random.Random(seed).sample(numbers, len(numbers))
    return ([line[row * cols : (row + 1) * cols] for row in range(rows)] for line in (tiles, numbers))


@pytest.mark.parametrize("metric", Metric)
def test_a_proof_over_all_namings_agrees_with_breadth_first_search(solver, metric, monkeypatch):
    monkeypatch.setattr("taquin.solvers.plans.naming._FEWEST_CELLS", 6)
    monkeypatch.setattr("taquin.solvers.plans.proving.MAX_TABLE_CELLS", 0)
    named = 0
    for seed in range(CASES // 16):
        case = small_case(seed, {"alike", "repeats"}, [(2, 3), (3, 2), (4, 2), (3, 3)], most_states=4000)
        params = {**case.params, "metric": metric.value, "solver": "idastar"}
        named += isinstance(SolvePlan(read_solve(params)).strategy, OnNamings)
        solution = solver.solve(**params, optimal=True)
        assert (solution.length, solution.optimal) == (shortest(case.board, metric), True), case
    assert named > CASES // 50


def test_the_shortest_solution_is_that_of_the_best_naming(solver):
    board, goal = shuffled(4, 4, [*range(1, 16), 0], 3)
    lengths = []
    for trio in (1, 6, 11), (6, 11, 1), (11, 1, 6), (6, 1, 11), (1, 11, 6), (11, 6, 1):
        names = dict(zip((1, 6, 11), trio, strict=True))
        renamed = [[names.get(tile, tile) for tile in row] for row in board]
        with suppress(UnsolvableError):
            lengths.append(solver.solve(renamed, optimal=True).length)
    solutions = list(solver.stream(board, goal=goal, alike=[[1, 6, 11]], optimal=True))
    assert (solutions[-1].length, solutions[-1].optimal) == (min(lengths), True)
    assert max(solution.lower_bound for solution in solutions) == min(lengths) < max(lengths)


def test_a_bound_that_is_known_is_not_proven_again_for_each_naming():
    board, goal = shuffled(4, 4, [*range(1, 16), 0], 3)
    plan = SolvePlan(read_solve({"board": board, "goal": goal, "alike": [[1, 6, 11]], "solver": "idastar"}))
    plan.state.raise_bound(known := plan.puzzle.lower_bound + 10)
    assert plan.offer(Offer(Resources(set(plan.needs.kernels)))).plain.bound >= known


@pytest.mark.parametrize("metric", Metric)
@pytest.mark.parametrize("size", [(4, 4), (5, 4)], ids=str)
def test_a_learned_beam_keeps_off_walls_however_the_board_is_turned(metric, size):
    rules, kind, loader = {"locked": [2, 12], "alike": [[5, 6, 9]]}, LEARNED_BEAMS[metric], Loader()
    kernels.load(kind.module, CACHE_DIR)
    for variant in range(4):
        goal = read_sized_goal(*size, "blank-last", **rules)
        puzzle = Puzzle(uniform(goal, variant), goal, metric=metric)
        first = solution_of(Fringe(), puzzle, loader)
        task = Named(plain=kind(width=1000, variant=variant // 2), solution=first.moves, is_backward=variant % 2 == 1)
        assert solution_of(task, puzzle, loader).length < first.length


def solution_of(task, puzzle, loader):
    """The runner has replayed it."""
    (solved,) = (event for event in Run(task, puzzle, loader, 2**28).finish() if isinstance(event, Solved))
    return solved


def test_a_beam_solves_every_combination_of_rules_without_walls(solver):
    for seed, rules in enumerate(WITHOUT_WALLS * max(CASES // 400, 1)):
        rng = random.Random(seed)
        case = random_case(rng, *rng.choice([(4, 4), (3, 5), (5, 4)]), rules)
        params = {**case.params, "solver": "beam", "options": {"width": 100}, "time_limit": 60}
        try:
            if isinstance(SolvePlan(read_solve(params)).strategy, OnNamings):
                assert solver.verify(**case.params, moves=solver.solve(**params).moves).solved
        except UnsolvableError:
            assert "blanks" not in rules


@pytest.mark.parametrize("last", [(1, 1, 1, 0), (1, 1, 0, 0)], ids=["look-alike", "two blanks"])
def test_a_board_past_the_general_engine_gets_the_staged_beam(solver, last):
    board, goal = shuffled(17, 17, [*range(2, 287), *last], 0)
    first = solver.solve(board, goal=goal, solver="fringe")
    target = int(0.7 * first.length)
    best = solver.solve(board, goal=goal, target_length=target, time_limit=100)
    assert best.length <= target
    assert solver.verify(board, best.moves, goal=goal).solved


def test_the_blank_ends_away_from_the_corner_where_the_parity_demands_it(solver):
    board = solver.scramble(4, 4, seed=1).board
    swapped = [[{1: 2, 2: 1}.get(tile, tile) for tile in row] for row in board]
    for start, end in (board, 15), (swapped, 10):
        moves = solver.solve(start, alike=[[0, 11]], solver="beam", options={"width": 100}, time_limit=60).moves
        assert solver.verify(start, moves, alike=[[0, 11]]).end[end // 4][end % 4] == 0
