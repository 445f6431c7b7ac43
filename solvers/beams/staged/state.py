"""The arrays of one staged beam.

Each node of the current level owns one board. A node's last surviving child takes that board over, and its other
children take the boards of nodes that died, after copying only the cells in which the two differ.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.metric import Metric
from taquin.solvers.beams.staged.layout import BLANK, BLOCK_CELLS, StagedLayout
from taquin.solvers.model.paths import most_children
from taquin.solvers.model.problem import Shape

# What the kernel does next. Each of these goes through the beam in pieces, so that a call can be short.
RESCORE, EXPAND, MOVE = range(3)
# Why the kernel returned.
PAUSED, ARRIVED, STUCK = range(3)

EPOCH = 256  # levels between two commits of the best node's path. Two epochs of history are kept
CELL_BITS = 14  # an entry of the history is (parent << CELL_BITS) | the blank's cell
MAX_WIDTH = 2**16  # choosing a wider level's survivors would take much more than a slice
MAX_BINS = 2048
UNRELATED = -1  # in place of a node, for a spare board that is not a recent one
_PATH_MOVES = 64 * EPOCH
_SETTINGS = {Metric.SINGLE: (1.0, 0.5, 60), Metric.MULTI: (0.3, 0.5, 60)}  # pull, margin and patience

_NODE = np.dtype(
    [
        ("score", np.float32),  # without the terms that depend on the blank
        ("total", np.float32),  # with them
        ("key", np.uint32),  # a hash of where the placed and the next few tiles are
        ("tag", np.uint32),  # a hash of that and of the blank's cell: equal for twins
        ("board", np.uint32),
        ("parent", np.uint32),
        ("anchor", np.uint32),  # its ancestor at the start of this epoch
        ("blank", np.uint16),
        ("came", np.uint16),  # the blank's cell before the last tile moved
        ("moved", np.uint16),  # what that move left there
        ("target", np.uint16),  # places, not cells
        ("partner", np.uint16),
        ("direction", np.uint16),
        ("earlier", np.uint16),  # how many children before this one are the beginnings of its slide
        ("missing", np.int16),  # tiles up to the target that are not at home
    ],
    align=True,
)
_VISIT = np.dtype([("tag", np.uint32), ("cost", np.float32), ("child", np.uint32)])
_BLOCK = np.dtype([("cells", np.uint16, BLOCK_CELLS)])
_SPARE = np.dtype([("board", np.int32), ("node", np.int32)], align=True)
_STATUS = np.dtype(
    [
        # Set by the driver.
        ("slides", np.bool_),
        ("stride", np.int64),  # from a cell to the one below
        ("pull", np.float32),  # on the blank, for each cell between it and the target
        ("margin", np.float64),  # what a board must gain each level, to count as better than an earlier twin
        ("patience", np.int64),  # levels without a new best score, after which the beam is stuck
        ("width", np.int64),
        ("reach", np.int64),  # the most tiles that a slide may push
        ("hashed", np.int64),  # how many tiles, from the target on, tell twins apart
        ("drifting", np.bool_),  # there is no target, and every tile counts alike
        ("stop", np.int64),  # the rank to arrive at, or the level while drifting
        # Where the search stands.
        ("job", np.int64),
        ("cursor", np.int64),  # the next node of the job
        ("rank", np.int64),  # the target's
        ("level", np.int64),
        ("size", np.int64),
        ("children", np.int64),
        ("spares", np.int64),
        ("leader", np.int64),  # the best node
        ("anchored", np.int64),  # the level at which this epoch began
        ("committed", np.int64),  # the level up to which the path is fixed
        # Of this stage. Scores are kept small by taking the floor off them at every level.
        ("floor", np.float32),  # the best child's score
        ("handicap", np.float32),  # makes a score comparable with the costs of earlier visits
        ("above_record", np.float32),  # how much worse the floor is than the stage's best
        ("stalled", np.int64),  # levels since that record
        ("salt", np.int64),  # makes the visits of earlier stages miss
        ("tally", np.float32),  # the scratch board's score
        # Read and reset by the driver.
        ("fixed", np.int64),
        ("expanded", np.int64),
        ("generated", np.int64),
    ],
    align=True,
)


class StagedBeamState(NamedTuple):
    status: NDArray[np.void]  # one record
    weights: NDArray[np.float32]
    drift: NDArray[np.float32]  # [offset]: a tile's score while drifting
    potential: NDArray[np.float32]  # [cell]: added to the score of a board whose blank is there
    boards: NDArray[np.uint16]  # [board, cell]
    blocks: NDArray[np.void]  # the same, in pieces that one instruction copies
    nodes: NDArray[np.void]
    children: NDArray[np.void]
    totals: NDArray[np.float32]  # [child]: what it is selected by
    visits: NDArray[np.void]  # [a tag's slot]: the least cost of a node with that tag, and the latest child
    bins: NDArray[np.int32]
    kept: NDArray[np.uint32]  # [node]: the child that it was; while they are selected, [child]: its bin
    spares: NDArray[np.void]  # a stack of the boards that no node owns
    history: NDArray[np.uint32]  # [level modulo two epochs, node]
    scratch: NDArray[np.uint16]  # a board
    trail: NDArray[np.uint16]  # the cells in which two boards may differ, or the tiles of a slide
    path: NDArray[np.uint16]  # the `fixed` moves that the driver has yet to collect


def bytes_per_node(shape: Shape) -> int:
    """At most this much memory is needed for each unit of width."""
    return 2 * (shape.rows + 2) * (shape.cols + 1) + 4 * 2 * EPOCH + 128 * most_children(shape)


def allocate(shape: Shape, layout: StagedLayout, weights: NDArray[np.float32], capacity: int) -> StagedBeamState:
    """A beam that may grow to a width of `capacity`."""
    cells, children = len(layout.places), most_children(shape) * max(capacity, 2)
    boards = np.empty((capacity, cells), np.uint16)
    status = np.zeros(1, _STATUS)
    status["slides"], status["stride"] = shape.metric is Metric.MULTI, shape.cols + 1
    status["pull"], status["margin"], status["patience"] = _SETTINGS[shape.metric]
    return StagedBeamState(
        status=status,
        weights=weights,
        drift=np.zeros(layout.offsets.shape[1], np.float32),
        potential=np.zeros(cells, np.float32),
        boards=boards,
        blocks=boards.view(_BLOCK),
        nodes=np.zeros(capacity, _NODE),
        children=np.empty(children, _NODE),
        totals=np.empty(children + 1, np.float32),
        visits=np.zeros(3 * most_children(shape) * capacity + 1024, _VISIT),
        bins=np.empty(MAX_BINS + 1, np.int32),
        kept=np.empty(children + 1, np.uint32),
        spares=np.empty(capacity, _SPARE),
        history=np.empty((2 * EPOCH, capacity), np.uint32),
        scratch=np.empty(cells, np.uint16),
        trail=np.empty(4 * EPOCH * max(shape.rows, shape.cols), np.uint16),
        path=np.empty(_PATH_MOVES, np.uint16),
    )


def restart(beam: StagedBeamState, board: NDArray[np.uint16], level: int) -> None:
    """Make this the beam's only board."""
    status, blank = beam.status[0], (board == BLANK).argmax()
    beam.boards[0], beam.nodes[0] = board, np.zeros((), _NODE)
    beam.history[level % len(beam.history), 0] = beam.nodes[0]["blank"] = blank
    beam.spares["board"], beam.spares["node"] = np.arange(len(beam.spares))[::-1], UNRELATED
    status["level"] = status["anchored"] = status["committed"] = level
    status["job"], status["size"], status["leader"], status["spares"] = RESCORE, 1, 0, len(beam.spares) - 1
