from itertools import product

import pytest

from support.puzzles import distances, neighbours
from taquin.solvers.idastar.automaton import FORBIDDEN, automaton_of, forbidden_sequences
from taquin.solvers.model.problem import LETTERS, Problem, Shape

PAIRS = forbidden_sequences(10)
PATHS = {path for path, _ in PAIRS}


def letters(path):
    return "".join(LETTERS[int(digit)] for digit in path)


def test_every_twin_comes_first_and_does_the_same_on_the_smallest_board_that_the_sequence_fits():
    assert len(PAIRS) == 358
    for path, twin in PAIRS:
        starts = [letters(path)[:length] for length in range(len(path) + 1)]
        rows, cols = ([moves.count(on) - moves.count(back) for moves in starts] for on, back in ("DU", "RL"))
        height, width = max(rows) - min(rows) + 1, max(cols) - min(cols) + 1
        goal = Problem(Shape(height, width, -min(rows) * width - min(cols)), tuple(range(height * width)))
        assert goal.after(letters(path)) == goal.after(letters(twin))
        assert (len(twin), twin) < (len(path), path)


def test_the_automaton_refuses_exactly_the_paths_that_hold_a_forbidden_sequence():
    short = {path for path in PATHS if len(path) <= 6}
    automaton = automaton_of(short).tolist()
    for path in map("".join, product("0123", repeat=8)):
        state = 0
        for digit in path:
            state = state if state == FORBIDDEN else automaton[state][int(digit)]
        assert (state == FORBIDDEN) == any(part in path for part in short)


@pytest.mark.parametrize("shape", [Shape(2, 2), Shape(2, 3, 1), Shape(2, 4), Shape(4, 2, 3), Shape(3, 3)], ids=str)
def test_every_board_is_still_reached_by_a_shortest_path(shape):
    automaton, truth = automaton_of(PATHS).tolist(), distances(shape)
    near = [[(LETTERS.index(move), to) for move, to in neighbours(shape, cell).items()] for cell in range(shape.cells)]
    reached, stack = set(), [(tuple(range(shape.cells)), shape.home, 0, 0)]
    while stack:
        tiles, blank, state, depth = stack.pop()
        if state != FORBIDDEN and truth[tiles] == depth:
            reached.add(tiles)
            for direction, cell in near[blank]:
                child = list(tiles)
                child[blank], child[cell] = child[cell], child[blank]
                stack.append((tuple(child), cell, automaton[state][direction], depth + 1))
    assert len(reached) == len(truth)
