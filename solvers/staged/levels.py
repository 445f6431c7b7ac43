"""The staged beam's kernel: one level after another, and one target after another.

Boards that agree on the blank, the placed tiles and the next few tiles are twins, and only the best twin stays. That
keeps the blank spread over the board: with whole boards hashed, a large board traps the beam.
"""

import numpy as np
from numba import float32, int64, typeof, uint32, void

from taquin.solvers.jit import kernel, step
from taquin.solvers.problem import Shape
from taquin.solvers.staged import lineage
from taquin.solvers.staged.features import LOOK_BLANK
from taquin.solvers.staged.layout import BLANK, SETTLED, WALL, Layout, layout_of
from taquin.solvers.staged.score import (
    Four,
    Stage,
    between,
    chase_indices,
    errand,
    look_of,
    looks_around,
    lurk_index,
    offset_of,
    pair_indices,
    ring_indices,
    stage_of,
    tile_score,
    total,
)
from taquin.solvers.staged.stages import rescore
from taquin.solvers.staged.state import (
    ARRIVED,
    CELL_BITS,
    EPOCH,
    EXPAND,
    MAX_BINS,
    MOVE,
    PAUSED,
    RESCORE,
    STUCK,
    Beam,
    allocate,
)

_DROPPED = np.float32(1e30)  # the score of a child that has a better twin
_MARGIN = 1.0  # a stage ends when a board this close to the best has placed the target
_PULL = 0.05  # for each level that a stage is overdue, the target counts this much more
_OVERDUE_LIMIT = 150
_BLANK_SALT, _CAME_SALT, _SCATTER = 0x2545F491, 0x6C8E9CF5, 0x9E3779B1

_example = layout_of(Shape(2, 2), Shape(1, 1))
LAYOUT_TYPE, BEAM_TYPE = typeof(_example), typeof(allocate(_example, np.zeros(1, np.float32), 1))


@step
def _expand(layout: Layout, beam: Beam, stage: Stage, first: int, last: int) -> None:
    """Score the children of these nodes, without making their boards."""
    status, weights = beam.status[0], beam.weights
    count, drifting, hashed = status["children"], status["drifting"], stage.rank + status["hashed"]
    pull = float32(status["pull"] * max(status["level"] - status["due"], 0))
    slots = min(32 * status["width"], len(beam.twins))
    for index in range(first, last):
        parent = beam.nodes[uint32(index)]
        board, blank = beam.boards[parent["board"]], np.int64(parent["blank"])
        ring, to = looks_around(stage, board, blank), np.int64(layout.places[uint32(blank)])
        for direction in range(4):
            cell = blank + stage.steps[direction]
            held = board[uint32(cell)]
            if held == WALL or cell == parent["came"]:
                continue

            # 1. The tile slides from `place` to `to`.
            place, before = np.int64(layout.places[uint32(cell)]), offset_of(stage, held)
            after, home = before + to - place, place + stage.zero - before
            about = stage.homes[uint32(home)]
            moved = SETTLED if (after == stage.zero) & (about["rank"] < stage.rank) else after
            child = beam.children[uint32(count)]
            child["board"], child["parent"], child["anchor"] = parent["board"], index, parent["anchor"]
            child["blank"], child["came"], child["moved"] = cell, blank, moved

            # 2. It changes neighbours.
            around = looks_around(stage, board, cell)
            score = parent["score"] - total(weights, pair_indices(look_of(stage, held), around))
            score += total(weights, pair_indices(look_of(stage, moved), _replace(ring, direction, LOOK_BLANK)))
            passing = (
                total(weights, ring_indices(direction, _replace(around, 3 - direction, look_of(stage, moved))))
                + beam.terrain[uint32(cell)]
            )

            # 3. It comes nearer its home or not, and may be one that the stage is about.
            if drifting:
                score += beam.drift[uint32(after)] - beam.drift[uint32(before)]
                child["missing"] = child["key"] = 0
                key = blank * _CAME_SALT
            else:
                score += tile_score(stage, weights, home, after) - tile_score(stage, weights, home, before)
                change = np.int64(before == stage.zero) - np.int64(after == stage.zero)
                child["missing"] = parent["missing"] + change * (about["rank"] <= stage.rank)
                child["target"] = to if home == stage.target else parent["target"]
                child["partner"] = to if home == stage.partner else parent["partner"]
                child["key"] = key = parent["key"] + (to - place) * about["salt"] * (about["rank"] < hashed)
                passing += _chase(stage, beam, child, place, pull)
                if (held == SETTLED) & (about["rank"] < stage.rank - status["lock"]):
                    passing += float32(20)
            child["score"] = score
            child["total"] = score = score + passing

            # 4. Of two twins, the worse is dropped.
            child["tag"] = tag = uint32((key + status["salt"] + cell * _BLANK_SALT) * _SCATTER)
            visit = beam.visits[_slot(tag, len(beam.visits))]
            lag = max(score + status["spent"] - visit["cost"], float32(0))
            beam.totals[uint32(count)] = score + lag * status["mu"] * float32(visit["key"] == tag)
            slot = _slot(tag, slots)
            count += _outdo_twin(beam, slot, count)
    status["children"] = count


@step
def _slot(tag: int, slots: int) -> int:
    return uint32((np.int64(tag) * slots) >> 32)


@step
def _replace(ring: Four, direction: int, look: int) -> Four:
    up, left, right, down = ring
    return (
        look if direction == 0 else up,
        look if direction == 1 else left,
        look if direction == 2 else right,
        look if direction == 3 else down,
    )


@step
def _chase(stage: Stage, beam: Beam, child: np.void, blank: int, pull: float) -> float:
    """How far the blank is from having placed the target. `pull` makes that count more than the other tiles."""
    target = np.int64(child["target"])
    score = total(beam.weights, chase_indices(stage, blank, target, np.int64(child["partner"])))
    behind = child["missing"] > (target != stage.target)
    score += errand(stage, blank, target, behind & (beam.status[0]["detour"] > 0)) * beam.status[0]["chase"]
    score += beam.weights[lurk_index(stage, blank, behind)]
    if pull > 0:
        carry = between(stage, target, stage.target)["distance"]
        score += pull * (score + float32(4) * carry + float32(2 * child["missing"]))
    return score


@step
def _outdo_twin(beam: Beam, slot: int, index: int) -> bool:
    """Whether the newest child stays. The table is never cleared, since a stale entry fails the comparison."""
    twin, child = beam.twins[slot], beam.children[uint32(index)]
    other = beam.children[min(twin, uint32(index))]
    if (twin < index) & (other["tag"] == child["tag"]):
        if beam.totals[twin] <= beam.totals[uint32(index)]:
            return False
        beam.totals[twin] = _DROPPED
    beam.twins[slot] = index
    return True


@step
def _select(beam: Beam) -> int:
    """List the best `width` children in their order, by a histogram of their scores, and return how many."""
    status, totals, bins = beam.status[0], beam.totals, beam.bins
    count = status["children"]
    low, high = _DROPPED, -_DROPPED
    for index in range(count):
        low = min(low, totals[index])
        high = max(high, -_DROPPED if totals[index] == _DROPPED else totals[index])
    last = min(2 * count + 8, MAX_BINS)  # the bin of the dropped
    scale = float32(last - 1) / (high - low + float32(1e-3))
    for index in range(last + 1):
        bins[index] = 0
    for index in range(count):
        bins[uint32(min((totals[index] - low) * scale, float32(last)))] += 1
    room, cut = status["width"], 0
    while cut < last - 1 and bins[uint32(cut)] < room:
        room -= bins[uint32(cut)]
        cut += 1
    size = 0
    for index in range(count):
        position = np.int64(min((totals[index] - low) * scale, float32(last)))
        beam.kept[uint32(size)] = index
        size += (position < cut) | ((position == cut) & (room > 0))
        room -= position == cut
    status["floor"] = low
    return size


@step
def _move(beam: Beam, first: int, last: int) -> None:
    """Make these survivors the nodes of the next level."""
    status = beam.status[0]
    entries, size, floor = beam.history[lineage.row_of(status["level"] + 1)], status["size"], status["floor"]
    for index in range(first, last):
        child = beam.children[beam.kept[uint32(index)]]
        parent = np.int64(child["parent"])
        if index + 1 < size and beam.children[beam.kept[uint32(index + 1)]]["parent"] == parent:
            child["board"] = lineage.clone(beam, np.int64(child["board"]), parent)
        board = beam.boards[child["board"]]
        board[child["came"]], board[child["blank"]] = child["moved"], BLANK
        visit = beam.visits[_slot(child["tag"], len(beam.visits))]
        cost = child["total"] + status["spent"]
        visit["cost"] = min(cost, visit["cost"] if visit["key"] == child["tag"] else cost)
        visit["key"] = child["tag"]
        child["score"] -= floor  # small scores stay exact
        beam.nodes[uint32(index)] = child
        entries[uint32(index)] = parent << CELL_BITS | child["blank"]


@step
def _end_level(beam: Beam) -> None:
    """Choose the leader: the best node, unless one nearly as good has placed the target."""
    status = beam.status[0]
    status["level"] += 1
    status["spent"] += status["floor"] + status["toll"]
    lineage.forget_spares(beam)
    best = _DROPPED
    for index in range(status["size"]):
        score = beam.totals[beam.kept[index]] - status["margin"] * float32(beam.nodes[index]["missing"] == 0)
        if score < best:
            best, status["leader"] = score, index
    if status["level"] - status["anchored"] == EPOCH - 1:
        lineage.end_epoch(beam)


@kernel(int64(LAYOUT_TYPE, BEAM_TYPE, int64), _nrt=False)
def advance(layout: Layout, beam: Beam, budget: int) -> int:
    """Work on about `budget` nodes, and say why the search stopped."""
    status = beam.status[0]
    while budget > 0 and status["letters"] + 4 * EPOCH < len(beam.path):
        stage, job, first = stage_of(layout, status["rank"]), status["job"], status["cursor"]
        last = min(first + budget, status["size"])
        budget -= last - first + 1
        if job == RESCORE:
            rescore(layout, beam, stage, first, last)
        elif job == EXPAND:
            _expand(layout, beam, stage, first, last)
        else:
            _move(beam, first, last)
        status["cursor"] = last if last < status["size"] else 0
        if status["cursor"]:
            break

        if job == EXPAND:
            status["expanded"] += status["size"]
            status["generated"] += status["children"]
            survivors = _select(beam)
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
        elif status["level"] > status["due"] + status["overdue"]:
            return STUCK
    return PAUSED


@kernel(void(BEAM_TYPE, int64), _nrt=False)
def commit(beam: Beam, node: int) -> None:
    """Fix the whole path that leads to a node."""
    lineage.fix_path(beam, node, beam.status[0]["level"])
