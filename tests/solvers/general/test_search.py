"""The general engine against plain breadth-first search, under every combination of rules."""

import pytest

from support.general import run_general
from support.rules import COMBINATIONS, shortest, small_case
from taquin.protocol.metric import Metric
from taquin.solvers.general.task import GeneralBeam, GeneralProof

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
