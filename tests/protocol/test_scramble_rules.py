from collections import Counter
from functools import cache

import pytest

from support import rules as reference
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.metric import Metric
from taquin.protocol.moves import Replay
from taquin.protocol.rules import read_puzzle, read_sized_goal
from taquin.protocol.scramble import at_distance, general, uniform

TOP_ROW = [[1, 2, 3, 4], *[[-1] * 4] * 3]
TWO_BLANKS = [[1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12], [13, 14, 0, 0]]


def dealt(goal, seed, distance, metric=Metric.SINGLE):
    """With the scrambler's questions answered by breadth-first search."""
    scrambler, answer = at_distance(goal, seed, distance, metric), None
    try:
        while True:
            question, answer = scrambler.send(answer), None
            if question:
                replay = Replay(question.board, metric, goal.walls)
                replay.play(question.known)
                assert goal.is_met_by(replay.board)
                answer = reference.shortest(goal.classify(question.board), metric)
    except StopIteration as end:
        return end.value


def check_tiles(board, goal):
    assert sorted(board.tiles) == sorted(goal.tiles)
    assert all(board.tiles[cell] == goal.tiles[cell] for cell in goal.walls)


@cache
def goals():
    return [read_puzzle(**reference.small_case(seed, most_states=400).params)[1] for seed in range(1, 64)]


def test_a_uniform_scramble_can_be_solved():
    lengths = []
    for seed, goal in enumerate(goals()):
        check_tiles(board := uniform(goal, seed), goal)
        lengths.append(reference.shortest(goal.classify(board)))
        assert lengths[-1] or all(map(goal.is_met_by, (uniform(goal, other) for other in range(3))))
    assert None not in lengths


@pytest.mark.parametrize("metric", Metric)
def test_a_small_puzzle_has_every_distance_up_to_a_stated_limit(metric):
    for seed, goal in enumerate(goals()):
        with pytest.raises(InvalidParamsError, match=r"more than (\d+) ") as refusal:
            dealt(goal, seed, 500, metric)
        farthest = int(refusal.value.message.split("more than ")[1].split()[0])
        assert reference.shortest(goal.classify(uniform(goal, seed)), metric) <= farthest
        for distance in {0, farthest // 2, farthest}:
            check_tiles(board := dealt(goal, seed, distance, metric), goal)
            assert reference.shortest(goal.classify(board), metric) == distance


@pytest.mark.parametrize("metric", Metric)
def test_a_walk_ends_at_the_distance_that_was_asked_for(metric):
    cases = [reference.small_case(seed, sizes=[(4, 5)], most_states=10**20) for seed in range(1, 64, 3)]
    for seed, case in enumerate(cases):
        goal, distance = read_puzzle(**case.params)[1], 3 if metric is Metric.MULTI else 4
        check_tiles(board := dealt(goal, seed, distance, metric), goal)
        assert reference.shortest(goal.classify(board), metric) == distance


def test_a_walk_turns_back_at_a_dead_end(monkeypatch):
    monkeypatch.setattr(general, "_ENUMERATED_CELLS", 0)
    goal = read_sized_goal(1, 6, [[1, 1, 2, 3, 0, 4]])
    assert {dealt(goal, seed, 4).tiles for seed in range(6)} == {(0, 1, 1, 2, 3, 4)}
    with pytest.raises(InvalidParamsError, match="no tile move"):
        dealt(read_sized_goal(3, 3, "blank-last", locked=[6, 8]), 0, 1)


def test_each_board_at_a_distance_is_as_likely():
    goal = read_sized_goal(2, 2, "blank-last", alike=[[1, 2]])
    counts = Counter(dealt(goal, seed, 1).tiles for seed in range(200))
    assert len(counts) == 4
    assert min(counts.values()) > 30


# Games store these seeds. If this test fails, mend the code: never the boards.
@pytest.mark.parametrize(
    ("size", "rules", "boards"),
    [
        ((3, 3), {"goal": "blank-last", "alike": [[1, 2, 3]]}, ["603514287", "231468705"]),
        ((4, 4), {"goal": "blank-last", "locked": [6]}, ["5c8fd6329b0e7a41", "1234567890fbdaec"]),
        ((4, 4), {"goal": TOP_ROW}, ["301daeb8f25c6974", "b124673a08fec95d"]),
        ((4, 4), {"goal": TWO_BLANKS}, ["301daeb8025c6974", "123456079a80debc"]),
    ],
)
def test_a_seed_keeps_its_board(size, rules, boards):
    goal = read_sized_goal(*size, **rules)
    assert [bytes(board.tiles).hex()[1::2] for board in (uniform(goal, 7), dealt(goal, 7, 5))] == boards
