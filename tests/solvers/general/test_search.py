"""The general engine against plain breadth-first search, under every combination of rules."""

import random
from collections import deque
from itertools import count, islice

import pytest

from support.general import run_general
from support.rules import COMBINATIONS, random_case, reachable, shortest, small_case
from taquin.protocol.metric import Metric
from taquin.protocol.moves import after
from taquin.protocol.rules import read_puzzle, read_sized_goal
from taquin.protocol.scramble import uniform
from taquin.solvers.general.task import UNBEGUN, GeneralBeam, GeneralProof
from taquin.solvers.model.task import OutOfMemoryError

every_metric = pytest.mark.parametrize("metric", list(Metric))


def small_boards(metric, rounds=3):
    boards = [small_case(seed).board for seed in range(rounds * len(COMBINATIONS))]
    return [(board, shortest(board, metric)) for board in boards if not board.is_solved]


@every_metric
def test_a_proof_finds_the_shortest_or_that_there_is_none(metric):
    for board, optimal in small_boards(metric):
        run = run_general(GeneralProof(), board, metric)
        assert run.outcome.is_unsolvable == (optimal is None), board
        if optimal is not None:
            assert (run.solutions, max(run.bounds)) == ([optimal], optimal), board
            assert (
                max(run_general(GeneralProof(), board, metric, best_length=optimal).bounds, default=optimal) == optimal
            )
            assert run_general(GeneralProof(), board, metric, best_length=optimal + 6).solutions == [optimal], board


@every_metric
def test_a_beam_that_drops_nothing_is_optimal_from_either_end(metric):
    for board, optimal in small_boards(metric):
        for variant in range(2):
            run = run_general(GeneralBeam(width=3000, variant=variant), board, metric)
            assert run.solutions == [optimal] * (optimal is not None), board


@every_metric
@pytest.mark.parametrize("rules", ["alike", "alike-blank locked", "repeats open", "locked blanks", "open blanks"])
def test_tables_for_a_few_tiles_never_hide_the_shortest_of_a_larger_board(metric, rules):
    for seed in range(4):
        params = random_case(random.Random(seed), 4, 5, rules.split()).params
        goal = read_puzzle(**params)[1]
        solved = goal.classify(goal.board)
        board = solved._replace(tiles=deque(islice(reachable(solved, metric), 1500), 1)[0][0])
        assert run_general(GeneralProof(), board, metric).solutions == [shortest(board, metric)], board


def shuffled(rows, cols, seed, **rules):
    goal = read_sized_goal(rows, cols, "blank-last", **rules)
    return goal.classify(uniform(goal, seed))


@every_metric
@pytest.mark.parametrize("variant", range(2))
@pytest.mark.parametrize(
    "rules",
    [
        {"locked": [7, 15]},
        {"locked": [9], "alike": [[1, 2, 3, 4], [0, 19]]},
        {"locked": [8], "alike": [[*range(9, 20)]]},
    ],
    ids=str,
)
def test_a_narrow_beam_solves_a_deep_board_or_has_it_finished(metric, variant, rules):
    board = shuffled(4, 5, variant, **rules)
    for width in (2, 300):
        assert len(run_general(GeneralBeam(width=width, variant=variant), board, metric).solutions) == 1


def test_the_largest_board_is_searched():
    goal = read_sized_goal(16, 16, "blank-last", [[1, 2]])
    board = goal.classify(after(goal.board, "U" * 15 + "L" * 15 + "DR"))
    assert run_general(GeneralProof(), board).solutions == [32]
    assert run_general(GeneralBeam(width=20, variant=1), board).solutions == [32]


def test_a_proof_goes_on_from_where_its_time_ended():
    board, progress, bounds = shuffled(3, 4, 0, locked=[6], alike=[[1, 2]]), UNBEGUN, []
    (optimal,) = run_general(GeneralProof(), board).solutions
    for seconds in (0.001 * 2**doubling for doubling in count()):
        run = run_general(GeneralProof(seconds=seconds, progress=progress), board)
        progress, bounds = run.outcome, bounds + run.bounds
        if run.solutions:
            break
    assert run.solutions == [max(bounds)] == [optimal]


def test_a_search_keeps_within_its_memory():
    board = shuffled(5, 5, 0, locked=[7])
    for task in (GeneralProof(), GeneralBeam(width=100_000)):
        with pytest.raises(OutOfMemoryError):
            run_general(task, board, memory=2**22)


def test_a_trapped_beam_with_time_to_spare_has_several_boards_finished():
    board = shuffled(6, 4, 0, locked=[10, 15, 18])
    lengths = run_general(GeneralBeam(width=2), board, seconds_left=lambda: 60.0).solutions
    assert min(lengths) < lengths[0]
