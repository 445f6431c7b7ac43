"""Where each table of the score lies in the one array of weights.

Offsets are measured in the frame of the line being filled, as if it were the bottom row and were filled from the
right. They are clipped, so one set of weights serves every size.
"""

from itertools import accumulate

from taquin.protocol.metric import Metric

# The cells of a square around the origin that an offset is clipped to, with a reach of 2, 4 and 6.
NEAR, MIDDLE, FAR = 5 * 5, 9 * 9, 13 * 13

# How a cell looks to its neighbours: its tile's offset from home at the middle reach, or one of these.
LOOK_BLANK, LOOK_WALL = MIDDLE, MIDDLE + 1
LOOKS = MIDDLE + 2

# A tile's group says where its home lies from the target's: 0 to 3 lines further in, and -2 to 4 places further on.
GROUP_LINES, GROUP_PLACES, GROUP_PLACES_BEHIND = 4, 7, 2
GROUP_FINISHED = GROUP_LINES * GROUP_PLACES  # in a line that is already full
GROUPS = GROUP_FINISHED + 1

PHASES = 3  # the target is the last of its line, the last but one, or earlier

# The partner is the tile after the target. At a line's end, it is the one before.
PAIR, RING, SLOPE, TILE, CARRY, FETCH, CONVOY, TRIO, LURK, SIZE = accumulate(
    (
        2 * LOOKS * LOOKS,  # PAIR: below or to the right, a cell's look, the look of the cell there
        4 * 4 * LOOKS,  # RING: the blank's last direction, a direction, the look of its neighbour there
        GROUPS,  # SLOPE: the price of a unit of distance from home
        PHASES * GROUPS * FAR,  # TILE: a tile's offset from home
        PHASES * NEAR * FAR,  # CARRY: the target from its home, the blank from the target
        PHASES * FAR,  # FETCH: the blank from the partner
        PHASES * NEAR * MIDDLE,  # CONVOY: the target from its home, the partner from the target
        PHASES * NEAR**3,  # TRIO: the target, the partner and the blank, each from the target's home
        2 * PHASES * FAR,  # LURK: whether a placed tile is astray, the blank from the target's home
    ),
    initial=0,
)

# For slides, the tables from CARRY on come twice. The second set is for when the next slide crosses the line.
CROSSING = SIZE - CARRY
SIZES = {Metric.SINGLE: SIZE, Metric.MULTI: SIZE + CROSSING}
