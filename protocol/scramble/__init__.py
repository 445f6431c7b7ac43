"""Seeded scrambles: uniform ones, and ones at an exact distance from the goal.

Games store seeds, so THE BOARD THAT A SEED GIVES MUST NEVER CHANGE. It depends on the seed and on true distances
alone, and every constant and every draw of a random number in this package is part of that promise.
"""

from collections.abc import Generator

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.protocol.scramble import general, plain
from taquin.protocol.scramble.walk import Question, Random, Scrambling

__all__ = ["Question", "at_distance", "in_range", "uniform"]


def uniform(goal: Goal, seed: int) -> Board:
    """Any board that can reach the goal and does not meet it yet, with equal chance."""
    return (plain.uniform if goal.is_plain else general.uniform)(goal, seed)


def at_distance(goal: Goal, seed: int, distance: int, metric: Metric = Metric.SINGLE) -> Scrambling:
    """A board whose shortest solution has exactly `distance` moves. It may ask for ever if there is none."""
    return (plain.at_distance if goal.is_plain else general.at_distance)(goal, seed, distance, metric)


def in_range(
    goal: Goal, seed: int, least: int, most: int, metric: Metric = Metric.SINGLE
) -> Generator[Question | None, int | None, tuple[Board, int]]:
    """The seed's board at one of these distances, and which. Each that the puzzle has is equally likely."""
    while True:
        distance = least + Random(f"{seed} {least}..{most}").below(most - least + 1)
        try:
            return (yield from at_distance(goal, seed, distance, metric)), distance
        except InvalidParamsError as error:
            if distance == least:
                raise
            most = max(least, error.data.get("farthest", least))
