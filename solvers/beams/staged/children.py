"""Scores and selects a level's children, without making their boards.

Boards that agree on the blank, the placed tiles and the next few tiles are twins, and only the best twin stays. That
keeps the blank spread over the board: with whole boards hashed, a large board traps the beam. A board is also held
back if a twin was there some levels ago and it has not gained enough since, which drives the beam out of dead ends.

Each pass is a loop of its own with no branch that depends on the data, so that the processor overlaps its rounds.
"""

import numpy as np
from numba import float32, int32, int64, uint32

from taquin.solvers.beams.staged.layout import BLANK, SETTLED, StagedLayout
from taquin.solvers.beams.staged.score import (
    Stage,
    between,
    chase_indices,
    is_along_line,
    look_of,
    looks_around,
    lurk_index,
    offset_of,
    pair_indices,
    ring_index,
    ring_indices,
    tables_shift,
    tile_score,
    total,
)
from taquin.solvers.beams.staged.state import MAX_BINS, StagedBeamState
from taquin.solvers.compiled.jit import step

DROPPED = np.float32(1e30)  # the score of a child that has a better twin
_LAG_PRICE = 2.0
_BLANK_SALT, _CAME_SALT, _SCATTER = 0x2545F491, 0x6C8E9CF5, 0x9E3779B1


@step
def score_child(
    layout: StagedLayout, beam: StagedBeamState, stage: Stage, slides: bool, parent: np.void, child: np.void
) -> None:
    """Fill in a child that has its `blank` and `direction`, and is one tile's move from a parent and its board."""
    status, weights = beam.status[0], beam.weights
    drifting, hashed, salt = status["drifting"], stage.rank + status["hashed"], status["salt"]

    # 1. A tile slides from `cell`, at `place`, to `blank`, at `to`.
    board, blank, cell = beam.boards[parent["board"]], parent["blank"], child["blank"]
    held, place, to = board[cell], int64(layout.places[cell]), int64(layout.places[blank])
    before = offset_of(stage, held)
    after, home = before + to - place, place + stage.zero - before
    about = stage.homes[uint32(home)]
    moved = SETTLED if (after == stage.zero) & (about["rank"] < stage.rank) else after
    child["board"], child["anchor"], child["came"], child["moved"] = parent["board"], parent["anchor"], blank, moved

    # 2. It changes neighbours. A pair with the blank weighs nothing.
    look, direction = look_of(stage, moved), int64(child["direction"])
    old = looks_around(stage, board, int64(cell))
    board[cell] = BLANK
    new = looks_around(stage, board, int64(blank))
    board[cell] = held
    score = total(weights, pair_indices(look, new)) - total(weights, pair_indices(look_of(stage, held), old))
    passing = total(weights, ring_indices(direction, old)) + weights[ring_index(direction, 3 - direction, look)]

    # 3. It comes nearer its home or not, and may be one that the stage is about.
    if drifting:
        score += beam.drift[uint32(after)] - beam.drift[uint32(before)]
        passing += beam.potential[cell]
        child["missing"], key = 0, blank * _CAME_SALT
    else:
        score += tile_score(stage, weights, home, after) - tile_score(stage, weights, home, before)
        change = int64(before == stage.zero) - int64(after == stage.zero)
        missing = parent["missing"] + change * (about["rank"] <= stage.rank)
        target = parent["target"] + (to - place) * (home == stage.target)
        partner = parent["partner"] + (to - place) * (home == stage.partner)
        key = parent["key"] + (to - place) * about["salt"] * (about["rank"] < hashed)
        child["missing"], child["target"], child["partner"], child["key"] = missing, target, partner, key
        shift = tables_shift(slides, direction)
        passing += total(weights, chase_indices(stage, shift, place, target, partner))
        passing += weights[lurk_index(stage, shift, place, missing > (target != stage.target))]
        passing += status["pull"] * between(stage, place, target)["distance"]
    child["score"] = score = score + parent["score"]
    child["total"] = score + passing
    child["tag"] = (key + salt + cell * _BLANK_SALT + (slides & is_along_line(direction))) * _SCATTER


@step
def slot_of(beam: StagedBeamState, tag: int) -> int:
    return int(uint32((int64(tag) * len(beam.visits)) >> 32))


@step
def drop_twins(beam: StagedBeamState, first: int) -> None:
    """Set the scores to select by. The table is never cleared, since a stale entry fails the comparisons."""
    status, totals = beam.status[0], beam.totals
    handicap, nobody = status["handicap"], len(totals) - 1
    for index in range(first, status["children"]):
        child = beam.children[uint32(index)]
        visit = beam.visits[slot_of(beam, child["tag"])]
        lag = max(child["total"] + handicap - visit["cost"], float32(0)) * float32(visit["tag"] == child["tag"])
        totals[uint32(index)] = score = child["total"] + float32(_LAG_PRICE) * lag
        twin = min(int64(visit["child"]), index)
        is_twin = (twin < index) & (beam.children[uint32(twin)]["tag"] == child["tag"])
        loses = is_twin & (totals[uint32(twin)] <= score)
        # Arithmetic picks the loser, since a branch here could not be predicted.
        totals[uint32(nobody + is_twin * (twin - nobody) + loses * (index - twin))] = DROPPED
        visit["child"] = index + loses * (twin - index)


@step
def select(beam: StagedBeamState) -> int:
    """List the best `width` children in their order, by a histogram of their scores, and return how many."""
    status, totals, bins = beam.status[0], beam.totals, beam.bins
    count = status["children"]
    low, high = DROPPED, -DROPPED
    for index in range(count):
        low = min(low, totals[index])
        high = max(high, totals[index] - DROPPED * float32(2 * (totals[index] == DROPPED)))
    last = min(2 * count + 8, MAX_BINS)  # the bin of the dropped
    scale = float32(last - 1) / (high - low + float32(1e-3))
    for index in range(last + 1):
        bins[index] = 0
    for index in range(count):  # a loop of its own, which the processor need not hold up for the counting
        beam.kept[index] = int32(min((totals[index] - low) * scale, float32(last)))
    for index in range(count):
        bins[beam.kept[index]] += 1
    room, cut = status["width"], 0
    while cut < last - 1 and bins[uint32(cut)] < room:
        room -= bins[uint32(cut)]
        cut += 1
    size = 0
    for index in range(count):
        position = int64(beam.kept[index])
        beam.kept[uint32(size)] = index
        size += position < cut + (room > 0)
        room -= position == cut
    status["floor"] = low
    return size
