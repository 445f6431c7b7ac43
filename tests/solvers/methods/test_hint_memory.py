import random

import pytest

from support import rules as reference
from support.puzzles import random_slides, random_walk
from taquin.protocol.goal import Goal, standard_goal
from taquin.protocol.metric import SELECTOR, Metric
from taquin.protocol.moves import Replay, after, undo
from taquin.protocol.pausing import complete
from taquin.protocol.rules import read_puzzle
from taquin.solvers.methods.hint_keys import STRAY_MOVES, locate, surroundings
from taquin.solvers.methods.hint_memory import WINDOW, Effort, HintMemory, Way
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.puzzle import Puzzle

GOAL = standard_goal("blank-first", 5, 5)


def line(steps, seed, goal=GOAL):
    walk = random_walk(Shape(goal.rows, goal.cols), steps, seed)
    return after(goal, walk), undo(walk)


def at(lines, board, goal, metric=Metric.SINGLE):
    return locate(Puzzle(board, Goal.of(goal), metric=metric), lines.secret)


def remember(lines, board, moves, goal=GOAL, metric=Metric.SINGLE):
    position = at(lines, board, goal, metric)
    way = lines.remember(position, Way(moves, metric.length(moves), 0, Effort()))
    lines.note_hinted(position)
    assert way.length == metric.length(way.moves)
    return way.moves


def way_back(lines, board, goal=GOAL, metric=Metric.SINGLE):
    position = at(lines, board, goal, metric)
    return lines.way_back(position, complete(surroundings(position, lines.trails(position), lines.secret)))


@pytest.mark.parametrize("metric", Metric)
def test_a_line_longer_than_the_window_is_followed_to_its_end_through_many_generations(metric):
    goal = standard_goal("blank-first", 8, 8)
    lines, (board, moves) = HintMemory(capacity=3 * WINDOW), line(2 * WINDOW + 100, 1, goal)
    remaining = metric.length(remember(lines, board, moves, goal, metric)) + 1
    while board != goal:
        way = lines.recall(at(lines, board, goal, metric))
        assert way.length == metric.length(way.moves) < remaining
        remaining, board = way.length, after(board, metric.first(way.moves))
        if remaining % 50 == 0:
            remember(lines, *line(300, remaining))


def test_a_stray_player_is_led_back_for_at_most_the_stray_moves():
    for seed in range(10):
        lines, (board, moves) = HintMemory(), line(60, seed)
        moves = remember(lines, board, moves)
        followed, strayed = random.Random(seed).randrange(20), seed % STRAY_MOVES + 1
        board = after(board, moves[:followed])
        board = after(board, random_walk(Shape(5, 5, board.blank), strayed, seed))
        way = way_back(lines, board)
        assert after(board, way.moves) == GOAL and len(way.moves) <= len(moves) - followed + strayed


def test_only_a_shorter_line_replaces_one():
    lines, one_way, other_way = HintMemory(), "RDLURD", "DRULDR"  # half a turn of a 2x2, either way round
    board = after(GOAL, one_way)
    assert remember(lines, board, "UD" + undo(one_way)) == undo(one_way)
    assert remember(lines, board, undo(other_way)) == lines.recall(at(lines, board, GOAL)).moves == undo(one_way)


def test_a_line_that_was_beaten_is_not_trusted():
    lines, board = HintMemory(), after(GOAL, "RDLU")
    remember(lines, board, "RDLU" * 2)
    assert lines.recall(at(lines, after(board, "R"), GOAL)).is_followed
    assert remember(lines, board, "DRUL") == "DRUL"
    assert not lines.recall(at(lines, after(board, "R"), GOAL)).is_followed
    assert way_back(lines, after(board, "R")).moves == "LDRUL"


def test_the_memory_is_bounded_and_tells_goals_and_metrics_apart():
    lines, (board, moves) = HintMemory(capacity=1000), line(50, 0)
    remember(lines, board, moves)
    assert lines.recall(at(lines, board, after(GOAL, "R"))) is None
    assert lines.recall(at(lines, board, GOAL, Metric.MULTI)) is None
    for seed in range(1, 50):
        remember(lines, *line(50, seed))
    assert lines.recall(at(lines, board, GOAL)) is None


@pytest.mark.parametrize("size", [(2, 6), (4, 4), (5, 5), (3, 9), (10, 10)])
def test_a_player_who_strays_in_slides_is_found_among_other_players(size):
    goal, lines, multi = standard_goal("snail", *size), HintMemory(), Metric.MULTI
    players = []
    for seed in range(24):
        walk = random_slides(goal, 60, seed)
        players.append((after(goal, walk), remember(lines, after(goal, walk), undo(walk), goal, multi)))
    for seed, (board, moves) in enumerate(players):
        followed, strayed = seed % 3 * 9, seed % STRAY_MOVES + 1
        board = after(board, "".join(multi.pieces(moves)[:followed]))
        board = after(board, random_slides(board, strayed, seed))
        way = way_back(lines, board, goal, multi)
        assert after(board, way.moves) == goal
        assert way.length == multi.length(way.moves) <= multi.length(moves) - followed + strayed


@pytest.mark.parametrize(("rows", "cols"), [(2, 6), (3, 4), (2, 12), (4, 4), (7, 3), (6, 6), (14, 14)])
def test_eight_stray_slides_of_any_length_cost_at_most_eight(rows, cols):
    goal, multi = standard_goal("snail", rows, cols), Metric.MULTI
    for seed in range(16):
        lines, walk = HintMemory(), random_slides(goal, 30, seed)
        moves = remember(lines, board := after(goal, walk), undo(walk), goal, multi)
        board = after(board, "".join(multi.pieces(moves)[: seed % 4]))
        # Half of the strays keep to a few cells, where they undo much of each other.
        height, width = (min(rows, 3), min(cols, 3)) if seed % 8 < 4 else (rows, cols)
        row, col = divmod(board.blank, cols)
        blank = min(row, height - 1) * width + min(col, width - 1)
        corner = after(standard_goal("blank-first", height, width), "D" * (blank // width) + "R" * (blank % width))
        board = after(board, random_slides(corner, STRAY_MOVES, seed))
        way = way_back(lines, board, goal, multi)
        assert after(board, way.moves) == goal
        assert way.length == multi.length(way.moves) <= multi.length(moves) - seed % 4 + STRAY_MOVES


@pytest.mark.parametrize(("pushed", "joined"), [("R", "LLLU"), ("L", "LU")])
def test_slides_that_meet_on_one_axis_become_one(pushed, joined):
    lines, board = HintMemory(), after(GOAL, "DRR")
    remember(lines, board, "LLU", metric=Metric.MULTI)
    board = after(board, pushed)
    assert way_back(lines, board, metric=Metric.MULTI)[:2] == (joined, 2)
    # A longer way that comes to the line with a slide on its first axis.
    assert remember(lines, after(GOAL, "DRRR"), "LDULLU", metric=Metric.MULTI) == "LLLU"


def test_only_the_last_hinted_trails_are_kept():
    lines, goal = HintMemory(), standard_goal("blank-first", 50, 50)
    boards = [line(50, seed, goal) for seed in range(40)]
    for board, moves in boards:
        remember(lines, board, moves, goal, Metric.MULTI)
    trails = lines.trails(at(lines, goal, goal, Metric.MULTI))
    assert 1 < len(trails) < 20 and trails[0].start == boards[-1][0]
    assert not lines.trails(at(lines, GOAL, GOAL, Metric.MULTI))


@pytest.mark.parametrize("metric", Metric)
def test_under_any_rules_a_line_is_followed_and_a_player_who_strays_is_led_back(metric):
    for seed in range(1, 65):
        case, rng, lines = reference.small_case(seed, most_states=600), random.Random(seed), HintMemory()
        if not (best := reference.shortest_solution(case.board, metric)):
            continue
        board, goal = read_puzzle(**case.params)
        moves = Replay(board, metric).read(Replay(board, metric).write(best[1], "cells"), "cells")
        way = lines.remember(locate(Puzzle(board, goal, metric=metric), lines.secret), Way(moves, best[0], 0, Effort()))
        for strays in 0, 0, 1, 0, 3, 0:
            replay = Replay(board, metric, goal.walls)
            replay.play(metric.first(way.moves))
            for _ in range(strays):
                classed = goal.classify(replay.board)
                children = [*reference.children(classed, classed.tiles, metric)]
                for _, blank, letters in rng.sample(children, min(len(children), 1)):
                    replay.play(chr(SELECTOR + blank) + letters)
            board, most = replay.board, max(way.length - 1, 0) + strays
            position = locate(Puzzle(board, goal, metric=metric), lines.secret)
            if strays:
                way = lines.remember(
                    position, lines.way_back(position, complete(surroundings(position, [], lines.secret)))
                )
            else:
                way = lines.recall(position)
            assert reference.play(goal.classify(board), way.moves).is_solved
            assert way.lower_bound <= reference.shortest(goal.classify(board), metric) <= way.length <= most
            assert way.length == metric.length(way.moves)


def test_the_memory_tells_rules_apart():
    lines, (board, moves) = HintMemory(), line(12, 0)
    rules = [{}, {"alike": [[1, 2]]}, {"alike": [[1, 3]]}, {"alike": [[0, 1]]}, {"locked": [24]}, {"locked": [23]}]
    for each in rules:
        position = locate(Puzzle(*read_puzzle(board.to_rows(), "blank-first", **each)), lines.secret)
        assert lines.recall(position) is None
        lines.remember(position, Way(moves, 12, 0, Effort()))
