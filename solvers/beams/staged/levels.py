"""The staged beam's kernel: one level after another, and one target after another. Each metric brings its moves."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numba import int64, typeof, uint32, void

from taquin.solvers.beams.staged import children, lineage
from taquin.solvers.beams.staged.layout import BLANK, StagedLayout, layout_of
from taquin.solvers.beams.staged.score import Stage, stage_of
from taquin.solvers.beams.staged.stages import rescore
from taquin.solvers.beams.staged.state import (
    ARRIVED,
    CELL_BITS,
    EPOCH,
    EXPAND,
    MOVE,
    PAUSED,
    RESCORE,
    STUCK,
    StagedBeamState,
    allocate,
)
from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.model.problem import Shape

Advance: TypeAlias = Callable[[StagedLayout, StagedBeamState, int], int]

_example = layout_of(Shape(2, 2), Shape(1, 1))
LAYOUT_TYPE, BEAM_TYPE = typeof(_example), typeof(allocate(Shape(2, 2), _example, np.zeros(1, np.float32), 1))


@step
def _move(beam: StagedBeamState, first: int, last: int) -> None:
    """Make these survivors the nodes of the next level."""
    status = beam.status[0]
    entries, size, floor = beam.history[lineage.row_of(status["level"] + 1)], status["size"], status["floor"]
    for index in range(first, last):
        child = beam.children[beam.kept[uint32(index)]]
        parent = int64(child["parent"])
        if index + 1 < size and beam.children[beam.kept[uint32(index + 1)]]["parent"] == parent:
            child["board"] = lineage.clone(beam, int64(child["board"]), parent)
        board = beam.boards[child["board"]]
        for earlier in range(child["earlier"]):
            pushing = beam.children[uint32(beam.kept[uint32(index)] - 1 - earlier)]
            board[pushing["came"]] = pushing["moved"]
        board[child["came"]], board[child["blank"]] = child["moved"], BLANK
        visit = beam.visits[children.slot_of(beam, child["tag"])]
        cost = child["total"] + status["handicap"]
        visit["cost"] = min(cost, visit["cost"] if visit["tag"] == child["tag"] else cost)
        visit["tag"] = child["tag"]
        child["score"] -= floor  # small scores stay exact
        beam.nodes[uint32(index)] = child
        entries[uint32(index)] = parent << CELL_BITS | child["blank"]


@step
def _end_level(beam: StagedBeamState) -> None:
    """Note the progress that was made, and choose the leader."""
    status = beam.status[0]
    status["level"] += 1
    status["handicap"] += status["floor"] + status["margin"]
    status["above_record"] += status["floor"]
    status["stalled"] += 1
    if status["above_record"] < -1:
        status["above_record"] = status["stalled"] = 0
    lineage.forget_spares(beam)
    best = children.DROPPED
    for index in range(status["size"]):
        if beam.totals[beam.kept[index]] < best:
            best, status["leader"] = beam.totals[beam.kept[index]], index
    if status["level"] - status["anchored"] == EPOCH - 1:
        lineage.end_epoch(beam)


def build_advance(expand: Callable[[StagedLayout, StagedBeamState, Stage, int, int], None]) -> Advance:
    """`expand` appends and scores the children of a range of nodes."""

    @kernel(int64(LAYOUT_TYPE, BEAM_TYPE, int64), _nrt=False)
    def advance(layout: StagedLayout, beam: StagedBeamState, budget: int) -> int:
        """Work on about `budget` nodes, and say why the search stopped."""
        status = beam.status[0]
        while budget > 0 and status["fixed"] + 4 * EPOCH < len(beam.path):
            stage, job, first = stage_of(layout, status["rank"]), status["job"], status["cursor"]
            last = min(first + budget, status["size"])
            budget -= last - first + 1
            if job == RESCORE:
                rescore(layout, beam, stage, first, last)
            elif job == EXPAND:
                listed = status["children"]
                expand(layout, beam, stage, first, last)
                children.drop_twins(beam, listed)
            else:
                _move(beam, first, last)
            status["cursor"] = last if last < status["size"] else 0
            if status["cursor"]:
                break

            if job == EXPAND:
                status["expanded"] += status["size"]
                status["generated"] += status["children"]
                survivors = children.select(beam)
                lineage.release_childless(beam, survivors)
                status["job"], status["size"] = MOVE, survivors
                continue
            if job == MOVE:
                _end_level(beam)
            status["job"], status["children"] = EXPAND, 0
            if status["drifting"]:
                if status["level"] >= status["stop"]:
                    return ARRIVED
            elif beam.nodes[status["leader"]]["missing"] == 0:
                status["job"] = RESCORE
                status["rank"] += 1
                if status["rank"] >= status["stop"]:
                    return ARRIVED
            elif status["stalled"] > status["patience"]:
                return STUCK
        return PAUSED

    return advance


@kernel(void(BEAM_TYPE, int64), _nrt=False)
def commit(beam: StagedBeamState, node: int) -> None:
    """Fix the whole path that leads to a node."""
    lineage.fix_path(beam, node, beam.status[0]["level"])
