import random

from support.puzzles import random_walk
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import after, undo
from taquin.solvers.methods.hint_memory import STRAY_MOVES, WINDOW, Effort, HintMemory, Way, locate, surroundings
from taquin.solvers.model.problem import Shape
from taquin.solvers.model.puzzle import Puzzle

GOAL = standard_goal("blank-first", 5, 5)


def line(steps, seed, goal=GOAL):
    walk = random_walk(Shape(goal.rows, goal.cols), steps, seed)
    return after(goal, walk), undo(walk)


def at(lines, board, goal):
    return locate(Puzzle(board, goal), lines.secret)


def remember(lines, board, moves, goal=GOAL):
    return lines.remember(at(lines, board, goal), Way(moves, 0, Effort())).moves


def way_back(lines, board):
    steps = surroundings(at(lines, board, GOAL), lines.secret)
    while True:
        try:
            next(steps)
        except StopIteration as end:
            return lines.way_back(at(lines, board, GOAL), end.value)


def test_a_line_longer_than_the_window_is_followed_to_its_end_through_many_generations():
    goal = standard_goal("blank-first", 8, 8)
    lines, (board, moves) = HintMemory(capacity=3 * WINDOW), line(2 * WINDOW + 100, 1, goal)
    remaining = len(remember(lines, board, moves, goal)) + 1
    while board != goal:
        way = lines.recall(at(lines, board, goal))
        assert len(way.moves) < remaining
        remaining, board = len(way.moves), after(board, way.moves[0])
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


def test_the_memory_is_bounded_and_tells_goals_apart():
    lines, (board, moves) = HintMemory(capacity=1000), line(50, 0)
    remember(lines, board, moves)
    assert lines.recall(at(lines, board, after(GOAL, "R"))) is None
    for seed in range(1, 50):
        remember(lines, *line(50, seed))
    assert lines.recall(at(lines, board, GOAL)) is None
