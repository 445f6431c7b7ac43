import zlib
from collections import Counter
from itertools import count

import pytest

from support.puzzles import distances
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.goal import Goal, standard_goal
from taquin.protocol.metric import Metric
from taquin.protocol.moves import after
from taquin.protocol.scramble import at_distance, uniform
from taquin.solvers.model.problem import Problem


def shortest(board, goal):
    """Plain IDA* on Manhattan distance, which shares nothing with the product's."""
    cols, homes, tiles = board.cols, goal.homes, list(board.tiles)

    def apart(first, second):
        return abs(first // cols - second // cols) + abs(first % cols - second % cols)

    near = [[other for other in range(len(tiles)) if apart(cell, other) == 1] for cell in range(len(tiles))]

    def solves(blank, previous, estimate, left):
        if estimate == 0 or estimate > left:
            return estimate == 0
        for cell in near[blank]:
            if cell != previous:
                tile = tiles[blank] = tiles[cell]
                if solves(cell, blank, estimate + apart(blank, homes[tile]) - apart(cell, homes[tile]), left - 1):
                    return True
                tiles[cell] = tile
        return False

    start = sum(apart(cell, homes[tile]) for cell, tile in enumerate(tiles) if tile)
    return next(bound for bound in count(start, 2) if solves(board.blank, None, start, bound))


def scramble(goal, seed, distance, metric=Metric.SINGLE):
    scrambler, answer = at_distance(goal, seed, distance, metric), None
    try:
        while True:
            question = scrambler.send(answer)
            answer = question and shortest(question.board, goal)
            assert question is None or after(question.board, question.known) == goal
    except StopIteration as end:
        return end.value


# Games store these seeds. If this test fails, mend the code: never the boards.
@pytest.mark.parametrize(
    ("size", "goal", "seed", "distance", "board"),
    [
        ((4, 4), "blank-last", 1, None, "10 9 7 14 5 12 13 15 11 1 0 2 6 8 4 3"),
        ((3, 3), "blank-last", 2**31 - 1, None, "5 6 7 4 1 3 0 2 8"),
        ((2, 5), "snail", 0, None, "0 5 2 7 1 8 3 9 4 6"),
        ((1, 6), "blank-last", 3, None, "1 2 3 0 4 5"),
        ((100, 100), "blank-last", 1, None, 595008207),
        ((3, 3), "blank-last", 7, 20, "4 1 0 6 8 5 7 2 3"),
        ((4, 4), "blank-last", 1, 50, "14 11 5 7 15 0 9 2 8 1 13 3 6 12 10 4"),
        ((4, 4), "blank-first", 2, 62, "9 11 13 8 14 15 12 0 2 3 1 6 10 7 4 5"),
        ((3, 4), "blank-last", 1, 46, "11 6 9 10 8 3 0 1 4 7 5 2"),
        ((5, 5), "snail", 1, 50, "2 4 6 17 19 1 0 23 15 20 24 3 16 5 18 12 13 8 9 7 14 11 22 10 21"),
        ((10, 10), "blank-last", 1, 60, 2442486441),
        ((20, 20), "blank-last", 1, 500, 474283153),
    ],
)
def test_a_seed_gives_the_same_board_for_ever(daemon, size, goal, seed, distance, board):
    params = {"rows": size[0], "cols": size[1], "goal": goal, "seed": seed, "distance": distance, "time_limit": 120}
    rows = daemon.connect().call("scramble", params)["board"]
    if isinstance(board, int):
        assert zlib.crc32(str(rows).encode()) == board
    else:
        assert [tile for row in rows for tile in row] == [*map(int, board.split())]


@pytest.mark.parametrize(("rows", "cols", "others"), [(2, 2, 11), (2, 3, 359), (1, 4, 3), (3, 1, 2)])
def test_uniform_gives_every_other_solvable_board_equally_often(rows, cols, others):
    goal = standard_goal("snail", rows, cols)
    seen = Counter(uniform(goal, seed) for seed in range(30 * others))
    assert len(seen) == others
    assert goal not in seen
    assert all(Goal.of(goal).is_reachable_from(board) for board in seen)
    chi_squared = sum((times - 30) ** 2 / 30 for times in seen.values())
    assert chi_squared < others + 5 * (2 * others) ** 0.5


def test_the_only_board_of_a_shape_is_its_scramble():
    goal = Goal(1, 1, (0,))
    assert uniform(goal, 5) == scramble(goal, 5, 0) == goal


@pytest.mark.parametrize(
    "goal",
    [standard_goal(name, *size) for name in ("blank-last", "snail") for size in ((2, 2), (2, 3), (4, 2), (3, 3))],
    ids=lambda goal: f"{goal.rows}x{goal.cols}-{goal.blank}",
)
@pytest.mark.parametrize("metric", Metric)
def test_small_shapes_at_every_distance(goal, metric):
    truth = distances(Problem.of(goal, goal, metric)[0].shape)
    farthest = max(truth.values())
    for distance in range(farthest + 1):
        assert truth[Problem.of(scramble(goal, distance, distance, metric), goal)[0].tiles] == distance
    with pytest.raises(InvalidParamsError, match="board is more than"):
        scramble(goal, 0, farthest + 1, metric)


@pytest.mark.parametrize(
    ("size", "name", "distance"),
    [
        *(((4, 4), "blank-last", distance) for distance in (0, 1, 2, 13, 31)),
        ((2, 5), "snail", 26),
        ((7, 2), "blank-first", 25),
        ((5, 5), "snail", 28),
        ((10, 10), "blank-last", 30),
        ((12, 9), "blank-first", 34),
    ],
)
def test_larger_shapes_at_exact_and_varied_distances(size, name, distance):
    goal = standard_goal(name, *size)
    boards = [scramble(goal, seed, distance) for seed in range(8)]
    assert {shortest(board, goal) for board in boards} == {distance}
    assert len(set(boards)) >= min(7, distance)


def test_a_line_goes_either_way_as_far_as_it_can():
    goal = Goal(1, 6, (1, 2, 0, 3, 4, 5))
    assert {scramble(goal, seed, 2).blank for seed in range(20)} == {0, 4}
    assert {scramble(goal, seed, 3).blank for seed in range(20)} == {5}
    assert {scramble(goal, seed, 1, Metric.MULTI).blank for seed in range(40)} == {0, 1, 3, 4, 5}
    with pytest.raises(InvalidParamsError, match="more than 1 slide from"):
        scramble(goal, 0, 2, Metric.MULTI)


@pytest.mark.parametrize(("size", "distance"), [((4, 4), 81), ((4, 3), 54), ((1, 5), 5), ((1, 1), 1), ((3, 3), 32)])
def test_a_distance_past_the_diameter_is_refused_at_once(size, distance):
    with pytest.raises(InvalidParamsError, match=f"more than {distance - 1} move"):
        next(at_distance(standard_goal("blank-last", *size), 0, distance))
