"""The staged beam for single-tile moves."""

from functools import partial

from numba import int64, uint32

from taquin.solvers.beams.learned import single as learned
from taquin.solvers.beams.staged.children import score_child
from taquin.solvers.beams.staged.layout import WALL, StagedLayout
from taquin.solvers.beams.staged.levels import build_advance
from taquin.solvers.beams.staged.score import Stage
from taquin.solvers.beams.staged.search import Kernels, run_staged
from taquin.solvers.beams.staged.state import StagedBeamState
from taquin.solvers.beams.windows import levels as windows
from taquin.solvers.compiled.jit import step


@step
def _list_children(beam: StagedBeamState, stage: Stage, first: int, last: int) -> None:
    """Append the moves of these nodes, but for the one that goes back."""
    count = beam.status[0]["children"]
    for index in range(first, last):
        parent = beam.nodes[uint32(index)]
        for direction in range(4):
            cell = int64(parent["blank"]) + stage.steps[direction]
            child = beam.children[uint32(count)]
            child["parent"], child["blank"], child["direction"], child["earlier"] = index, cell, direction, 0
            count += (beam.boards[parent["board"], uint32(cell)] != WALL) & (cell != parent["came"])
    beam.status[0]["children"] = count


@step
def _expand(layout: StagedLayout, beam: StagedBeamState, stage: Stage, first: int, last: int) -> None:
    listed = beam.status[0]["children"]
    _list_children(beam, stage, first, last)
    for index in range(listed, beam.status[0]["children"]):
        child = beam.children[uint32(index)]
        score_child(layout, beam, stage, False, beam.nodes[child["parent"]], child)


advance = build_advance(_expand)
run = partial(run_staged, Kernels(advance, learned.advance, windows.advance))
