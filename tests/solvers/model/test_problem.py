from hypothesis import given, settings
from hypothesis import strategies as st

from support.puzzles import random_walk, walked
from taquin.protocol.board import Board
from taquin.protocol.goal import standard_goal
from taquin.protocol.moves import after, undo
from taquin.solvers.model.problem import SYMMETRIES, Problem, Shape

SIDES = st.integers(2, 6)


@settings(derandomize=True, deadline=None)
@given(SIDES, SIDES, st.data())
def test_the_canonical_problem_has_the_same_solutions(rows, cols, data):
    goal = Board(rows, cols, tuple(data.draw(st.permutations(range(rows * cols)))))
    walk = random_walk(Shape(rows, cols, goal.blank), 30, seed=0)
    problem, symmetry = Problem.of(after(goal, walk), goal)
    assert problem.shape == Shape.of(goal) and problem.shape.rows <= problem.shape.cols
    assert problem.is_solved_by(symmetry.moves(undo(walk)))
    assert symmetry.moves_back(symmetry.moves(walk)) == walk
    assert problem.manhattan <= 30 and problem.manhattan % 2 == 0


def test_goals_that_are_turned_or_mirrored_share_a_shape():
    assert Shape.of(standard_goal("blank-last", 5, 3)) == Shape.of(standard_goal("blank-first", 3, 5)) == Shape(3, 5)
    assert Shape.of(standard_goal("snail", 4, 4)) == Shape(4, 4, 5)
    assert [len(shape.symmetries) for shape in (Shape(4, 4), Shape(3, 4), Shape(5, 5, 12))] == [2, 1, 8]


def test_a_turned_problem_is_solved_by_turned_moves():
    shape = Shape(3, 4, 5)
    for symmetry in SYMMETRIES:
        assert walked(shape, 20, 1).turned(symmetry).is_solved_by(symmetry.moves(undo(random_walk(shape, 20, 1))))


def test_a_cornered_problem_leads_to_the_real_goal():
    shape = Shape(4, 5, 7)
    problem, solution = walked(shape, 25, 2), undo(random_walk(shape, 25, 2))
    cornered, way_back = problem.cornered()
    assert cornered.shape == Shape(4, 5) and cornered.is_solved_by(solution + undo(way_back))
