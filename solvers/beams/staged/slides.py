"""The staged beam for slides."""

from functools import partial

from numba import int64, uint32

from taquin.solvers.beams.learned import slides as learned
from taquin.solvers.beams.staged.children import score_child
from taquin.solvers.beams.staged.layout import BLANK, WALL, StagedLayout
from taquin.solvers.beams.staged.levels import build_advance
from taquin.solvers.beams.staged.score import Stage
from taquin.solvers.beams.staged.search import Kernels, run_staged
from taquin.solvers.beams.staged.state import StagedBeamState
from taquin.solvers.compiled.jit import step


@step
def _is_finished(layout: StagedLayout, stage: Stage, cell: int) -> bool:
    return bool(stage.homes[layout.places[uint32(cell)]]["rank"] < stage.line)


@step
def _expand(layout: StagedLayout, beam: StagedBeamState, stage: Stage, first: int, last: int) -> None:
    """Append the slides of these nodes, but for those on the axis that each came along."""
    count, reach = beam.status[0]["children"], beam.status[0]["reach"]
    for index in range(first, last):
        node = beam.nodes[uint32(index)]
        board, blank, came = beam.boards[node["board"]], int64(node["blank"]), int64(node["came"])
        is_tidy = node["missing"] <= (node["target"] != stage.target)  # so it has no business in the full lines
        for direction in range(4):
            way = stage.steps[direction]
            if came and abs(way) == abs(blank - came):
                continue
            # Each child is the one before with one more tile pushed, so they are made on the node's own board.
            before, cell, pushed = node, blank + way, 0
            while board[uint32(cell)] != WALL and pushed < reach:
                if pushed and is_tidy and _is_finished(layout, stage, cell):
                    break
                child = beam.children[uint32(count + pushed)]
                child["parent"], child["blank"], child["direction"], child["earlier"] = index, cell, direction, pushed
                score_child(layout, beam, stage, True, before, child)
                beam.trail[uint32(pushed)] = board[uint32(cell)]
                board[child["came"]], board[uint32(cell)] = child["moved"], BLANK
                before, cell, pushed = child, cell + way, pushed + 1
            for tile in range(pushed):
                board[uint32(blank + (tile + 1) * way)] = beam.trail[uint32(tile)]
            board[uint32(blank)] = BLANK
            count += pushed
    beam.status[0]["children"] = count


advance = build_advance(_expand)
run = partial(run_staged, Kernels(advance, learned.advance))
