from collections import deque

import pytest

from taquin.protocol.goal import standard_goal
from taquin.protocol.metric import Metric
from taquin.protocol.moves import IllegalMoveError, after
from taquin.solvers.model.problem import Problem


def test_a_slide_is_a_run_of_one_letter():
    assert [metric.length("RRDLLLR") for metric in Metric] == [7, 4]
    assert [metric.pieces("RRD") for metric in Metric] == [["R", "R", "D"], ["RR", "D"]]
    assert [metric.length("") for metric in Metric] == [0, 0]


def shortest_lengths(goal, metric):
    steps = [letter * tiles for letter in "UDLR" for tiles in range(1, 6) if metric.length(letter * tiles) == 1]
    lengths, queue = {goal: 0}, deque([goal])
    while queue and len(lengths) < 3000:
        board = queue.popleft()
        for step in steps:
            try:
                child = after(board, step)
            except IllegalMoveError:
                continue
            if child not in lengths:
                lengths[child] = lengths[board] + 1
                queue.append(child)
    return lengths


@pytest.mark.parametrize("metric", Metric)
@pytest.mark.parametrize("size", [(1, 5), (2, 3), (3, 3), (3, 4)])
def test_bounds_hold_against_breadth_first_search(metric, size):
    goal = standard_goal("snail", *size)
    for board, length in shortest_lengths(goal, metric).items():
        problem = Problem.of(board, goal, metric)[0]
        assert problem.lower_bound <= length == problem.round_up(length)
        assert problem.round_up(length - metric.step + 1) == length
