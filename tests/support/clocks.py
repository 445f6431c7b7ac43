"""A `seconds_left` that does not depend on the machine's speed."""

import itertools


def ticking(readings, seconds_each=0.001):
    """Reaches zero after it has been read that many times."""
    clock = itertools.count(readings, -1)
    return lambda: next(clock) * seconds_each
