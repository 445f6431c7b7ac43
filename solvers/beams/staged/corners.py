"""Turns a problem whose blank belongs away from the corner into problems whose blank belongs in it."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from taquin.protocol.metric import Metric
from taquin.protocol.moves import opposite
from taquin.solvers.model.problem import SYMMETRIES, Problem, Shape, Symmetry


class Cornered(NamedTuple):
    symmetry: Symmetry
    problem: Problem
    walk_home: str

    def solution(self, moves: str) -> str:
        """The original problem's solution, given the cornered one's."""
        end, skipped = len(moves), 0
        while end and skipped < len(self.walk_home) and moves[end - 1] == opposite(self.walk_home[skipped]):
            end, skipped = end - 1, skipped + 1
        return self.symmetry.moves_back(moves[:end] + self.walk_home[skipped:])


def best_corner(problem: Problem, symmetry: Symmetry) -> Cornered:
    """The goal's blank walks so as to shift homes towards their tiles, as far as each single step can tell."""
    problem = problem if symmetry == Symmetry() else problem.turned(symmetry)
    shape, cell, walk = problem.shape, problem.shape.home, ""
    if cell == 0:
        return Cornered(symmetry, problem, "")
    if shape.metric is Metric.MULTI:  # every turn costs a slide
        return Cornered(symmetry, *problem.cornered())

    def change(home: int) -> int:
        place = problem.tiles.index(home)
        return shape.distance(place, cell) - shape.distance(place, home)

    while cell:
        up = cell >= shape.cols and (cell % shape.cols == 0 or change(cell - shape.cols) <= change(cell - 1))
        cell, walk = (cell - shape.cols, walk + "U") if up else (cell - 1, walk + "L")
    return Cornered(symmetry, *problem.cornered(walk))


def every_corner(problem: Problem) -> Iterator[Cornered]:
    """For every shortest walk to every nearest corner. All are equally long."""
    shape, flips = problem.shape, [symmetry for symmetry in SYMMETRIES if not symmetry.transpose]
    lengths = {flip: shape.metric.length(next(_walks(shape.turned(flip)))) for flip in flips}
    turns = [(flip, problem.turned(flip)) for flip in flips if lengths[flip] == min(lengths.values())]
    for walks in zip(*(_walks(turned.shape) for _, turned in turns), strict=True):
        for walk, (symmetry, turned) in zip(walks, turns, strict=True):
            yield Cornered(symmetry, *turned.cornered(walk))


def _walks(shape: Shape) -> Iterator[str]:
    """The shortest ones from the blank's home to cell 0."""
    ups, lefts = divmod(shape.home, shape.cols)
    if shape.metric is Metric.MULTI:
        yield from dict.fromkeys(["U" * ups + "L" * lefts, "L" * lefts + "U" * ups])
        return
    for chosen in combinations(range(ups + lefts), ups):
        yield "".join("U" if index in chosen else "L" for index in range(ups + lefts))
