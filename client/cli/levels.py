"""A set of levels: different boards of rising, evenly spread distance."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from taquin.protocol.board import Board
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.goal import Goal
from taquin.protocol.limits import MAX_SEED

# A distance is taken to have no more boards after so many repeats in a row for each that it has given.
# Like all else here, this decides which levels a seed gives, and so must not change.
_REPEATS_A_BOARD = 20


def deal_levels(
    scramble: Callable[[int, int], dict[str, Any]], goal: Goal, levels: int, span: range, seed: int
) -> list[dict[str, Any]]:
    """`scramble` takes a seed and a distance. Where a distance has too few boards, the nearest other stands in."""
    dealt: dict[tuple[int, ...], dict[str, Any]] = {}
    given, distances = Counter[int](), list(span)

    def deal(level: int, distance: int) -> bool:
        for attempt in range(_REPEATS_A_BOARD * given[distance] + 1):
            result = scramble((seed + level + levels * attempt) % (MAX_SEED + 1), distance)
            looks = goal.classify(Board.of_any_tiles(result["board"])).tiles  # swapping look-alikes makes no new board
            if looks not in dealt:
                dealt[looks] = result | {"distance": distance, "par": distance}
                given[distance] += 1
                return True
        return False

    for level in reversed(range(levels)):  # a distance that no board has is refused at once
        steps = max(levels - 1, 1)
        wanted = span[(2 * level * (len(span) - 1) + steps) // (2 * steps)]
        while not deal(level, distance := min(distances, key=lambda other: abs(other - wanted))):
            distances.remove(distance)
            if not distances:
                raise InvalidParamsError(
                    f"--levels is {levels}, but only {len(dealt)} different boards were found at --distance"
                    f" {span[0]}..{span[-1]}: ask for fewer levels, or a wider range"
                )
    rising = sorted(dealt.values(), key=lambda result: result["par"])
    return [{"level": number, **result} for number, result in enumerate(rising, 1)]
