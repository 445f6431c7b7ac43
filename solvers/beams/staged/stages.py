"""Carries the beam over to a new target, whose score differs from the last one's.

Only the differences between scores matter. So one scratch board is changed from each node's into the next's, a cell
at a time, and the cost depends on the size of the beam's tree rather than on the board's area.
"""

import numpy as np
from numba import float32, int64, uint32
from numpy.typing import NDArray

from taquin.solvers.beams.staged.layout import BLANK, SETTLED, StagedLayout
from taquin.solvers.beams.staged.lineage import copy_board, find_trail
from taquin.solvers.beams.staged.score import (
    Stage,
    look_of,
    looks_around,
    offset_of,
    pair_indices,
    tile_score,
    total,
)
from taquin.solvers.beams.staged.state import StagedBeamState
from taquin.solvers.compiled.jit import step

_LATENESS = 4.0
_STAGE_SALT = 0x3C6EF372


@step
def rescore(layout: StagedLayout, beam: StagedBeamState, stage: Stage, first: int, last: int) -> None:
    """Give these nodes the scores and keys of the stage that begins."""
    status = beam.status[0]
    for index in range(first, last):
        node = beam.nodes[index]
        board = beam.boards[node["board"]]
        lateness = float32(0) if status["drifting"] else _carry_over(layout, stage, node, board)
        if index == 0:
            copy_board(board, beam.scratch)
            _begin(layout, beam, stage)
            status["tally"], node["score"] = 0, lateness
            continue
        before = beam.nodes[index - 1]
        node["score"], node["key"] = status["tally"], before["key"]
        node["target"], node["partner"] = before["target"], before["partner"]
        for position in range(find_trail(beam, status["level"], index, index - 1)):
            cell = int64(beam.trail[position])
            if beam.scratch[uint32(cell)] != board[uint32(cell)]:
                for sign in range(-1, 2, 2):  # out with the old tile, and in with the new
                    _count(layout, beam, stage, node, cell, sign)
                    beam.scratch[uint32(cell)] = board[uint32(cell)]
        status["tally"] = node["score"]
        node["score"] += lateness


@step
def _carry_over(layout: StagedLayout, stage: Stage, node: np.void, board: NDArray[np.uint16]) -> float:
    """Count the last target as placed and the new one as missing. Returns the price of leaving a line unfinished."""
    previous = layout.stages[max(stage.rank - 1, 0)]["cell"]
    if stage.rank > 0 and board[previous] == stage.zero:
        board[previous] = SETTLED
    is_late = (node["missing"] > 0) & (stage.line == stage.rank)
    node["missing"] += board[layout.stages[stage.rank]["cell"]] != stage.zero
    return float(float32(_LATENESS * is_late))


@step
def _begin(layout: StagedLayout, beam: StagedBeamState, stage: Stage) -> None:
    """Find the tiles to follow on the first node's board."""
    status, node, about = beam.status[0], beam.nodes[0], layout.stages[stage.rank]
    node["key"] = status["handicap"] = status["above_record"] = status["stalled"] = 0
    status["salt"] += _STAGE_SALT
    node["target"] = _find(layout, beam, stage, int64(about["cell"]))
    node["partner"] = _find(layout, beam, stage, int64(about["partner"]))


@step
def _find(layout: StagedLayout, beam: StagedBeamState, stage: Stage, home: int) -> int:
    """The place of the tile whose home is this cell. It is usually near."""
    wanted, last = stage.zero - int64(layout.places[home]), len(beam.scratch) - 1
    for reach in range(last + 1):
        for cell in (max(home - reach, 0), min(home + reach, last)):
            place = int64(layout.places[uint32(cell)])
            if beam.scratch[uint32(cell)] > BLANK and offset_of(stage, beam.scratch[uint32(cell)]) - place == wanted:
                return int(place)
    return 0


@step
def _count(layout: StagedLayout, beam: StagedBeamState, stage: Stage, node: np.void, cell: int, sign: int) -> None:
    """Add what a cell of the scratch board holds to a node's score and key, or take it away."""
    status, held, place = beam.status[0], beam.scratch[uint32(cell)], int64(layout.places[uint32(cell)])
    if held == BLANK:
        return
    offset = offset_of(stage, held)
    home = place + stage.zero - offset
    score = total(beam.weights, pair_indices(look_of(stage, held), looks_around(stage, beam.scratch, cell)))
    score += beam.drift[uint32(offset)] if status["drifting"] else tile_score(stage, beam.weights, home, offset)
    node["score"] += sign * score
    about = stage.homes[uint32(home)]
    if about["rank"] < stage.rank + status["hashed"]:
        node["key"] += sign * place * about["salt"]
    if sign > 0:
        node["target"] = place if home == stage.target else node["target"]
        node["partner"] = place if home == stage.partner else node["partner"]
