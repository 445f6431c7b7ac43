"""The kernel that makes one level of a breadth-first search from another, for the beam and for the proof.

A board is a row of bytes: each cell's class, then each piece's cell, then a byte for each group. That is the group's
value, except in a proof for a group that counts every move. There it is a witness: the first choice of tiles that can
still be home in time. A move lowers an entry by at most 1, so a choice that is too late stays so, and most boards
read a table once however many choices there are.
"""

from typing import Any, NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from taquin.protocol.classes import BLANK
from taquin.solvers.beams.heuristic.zobrist import key_change
from taquin.solvers.compiled.jit import kernel, step, unchecked
from taquin.solvers.general.estimator import GROUP, Estimator
from taquin.solvers.general.tables import UNREACHABLE
from taquin.solvers.heuristics.slide_bound import axis_of
from taquin.solvers.tables.intrinsics import copy32, prefetch, read8

Row = NDArray[np.uint8]

EARLIER, PARENTS, CHILDREN = range(3)
ROW_STEP = 32  # rows are copied so many bytes at a time
NOISE_BITS = 16  # of a key, below the score in a rank, so that variants break ties differently
NO_LIMIT = -1
_NODE_BITS = 30

STATUS = np.dtype(
    [
        ("cursor", np.int64),  # into the parents that were kept
        ("children", np.int64),
        ("room", np.int64),  # it stops once there are more children
        ("moves_left", np.int64),  # that a child of a proof may take, or NO_LIMIT in a beam
        ("killer", np.int64),  # the group that last ruled out a child, and is asked first
        ("goal", np.int64),  # the child that is one, or -1
        ("expanded", np.int64),
        ("generated", np.int64),
    ]
)


class Rules(NamedTuple):
    neighbours: NDArray[np.uint8]
    accepts: NDArray[np.uint8]  # by class and cell
    reach: int  # the most tiles that a move pushes


class Level(NamedTuple):
    rows: NDArray[np.uint8]
    keys: NDArray[np.int64]
    ranks: NDArray[np.int64]
    links: NDArray[
        np.int64
    ]  # the parent's place among those kept, then the direction, the blank's cell and the click's


class Frontier(NamedTuple):
    status: NDArray[Any]
    levels: tuple[Level, Level, Level]
    kept: NDArray[np.int64]  # the parents to expand
    # A beam keeps whole keys here, and overwrites them. A proof keeps half a key, a level and a node, and probes.
    seen: NDArray[np.int64]


@step
def _entry(estimator: Estimator, group: Any, choice: int, places: Row, cells: int) -> int:
    index, pieces = 0, estimator.choices[np.uint64(choice)]
    for digit in range(np.uint64(group.pieces)):
        index = index * cells + places[pieces[digit]]
    return read8(group.table + index)


@step
def _refresh(estimator: Estimator, number: int, row: Row, cells: int) -> int:
    """Work out a group's value. Returns the change of the score."""
    group, value, at = estimator.groups[number], UNREACHABLE, np.uint64(cells + estimator.first_piece[-1] + number)
    for choice in range(group.first, group.end):
        value = min(value, _entry(estimator, group, choice, row[cells:], cells))
    before, row[at] = row[at], value
    return int(estimator.worth[number, np.uint8(value)] - estimator.worth[number, before])


@step
def _refresh_roles(estimator: Estimator, tile: int, row: Row, cells: int) -> int:
    change = 0
    for role in range(np.uint64(estimator.first_role[tile]), np.uint64(estimator.first_role[tile + 1])):
        change += _refresh(estimator, numba.uint32(estimator.roles[role]), row, cells)
    return change


@step
def _slide(estimator: Estimator, row: Row, cells: int, piece: int, source: int) -> int:
    """Move a tile to the cell of the blank that is this piece. Returns the change of the score."""
    places, tile = row[cells:], row[source]
    target = places[piece]
    row[target], row[source], places[piece] = tile, BLANK, source
    for other in range(np.uint64(estimator.first_piece[tile]), np.uint64(estimator.first_piece[tile + 1])):
        places[other] = target if places[other] == source else places[other]
    pull = estimator.pull[tile, target] - estimator.pull[tile, source]
    return int(pull + _refresh_roles(estimator, tile, row, cells))


@step
def _is_in_time(rules: Rules, estimator: Estimator, status: Any, row: Row, distance: int) -> bool:
    """Whether no bound rules out a solution in the moves that are left. `distance` is the look-alike tiles'."""
    cells, total, steps_left = len(rules.neighbours), 0, status.moves_left * rules.reach
    values = row[cells + estimator.first_piece[-1] :]
    for part in range(estimator.additive):
        total += values[part]
        if total > steps_left or values[part] == UNREACHABLE:
            return False
        total *= 1 - estimator.groups[part].ends_sum
    most, count = min(status.moves_left, UNREACHABLE - 1), len(estimator.groups) - estimator.additive
    for turn in range(status.killer, status.killer + count):
        number = numba.uint64(estimator.additive + (turn if turn < count else turn - count))
        group = estimator.groups[number]
        choice = group.first + values[number]
        while _entry(estimator, group, choice, row[cells:], cells) > most:
            choice += 1
            if choice == group.end:
                status.killer = numba.int64(number) - estimator.additive
                return False
        values[number] = choice - group.first
    return bool(distance <= steps_left)


@step
def _is_goal(rules: Rules, row: Row) -> bool:
    cell = 0
    while cell < len(rules.neighbours) and rules.accepts[row[cell], cell]:
        cell += 1
    return cell == len(rules.neighbours)


@step
def _first_slot(seen: NDArray[np.int64], key: int) -> int:
    return int(key >> 32 & len(seen) - 1)


@step
def _free_slot(frontier: Frontier, row: Row, cells: int, key: int) -> int:
    """Where a proof enters the board, or -1 if it has it. Boards are compared, since a proof cannot rest on keys."""
    seen = frontier.seen
    slot = _first_slot(seen, key)
    while seen[np.uint64(slot)]:
        entry = seen[np.uint64(slot)]
        if (entry ^ key << 32) >> 32 == 0:
            other, difference = frontier.levels[(entry >> _NODE_BITS & 3) - 1].rows[entry & (1 << _NODE_BITS) - 1], 0
            for cell in range(cells):
                difference |= row[cell] ^ other[cell]
            if not difference:
                return -1
        slot = slot + 1 & len(seen) - 1
    return slot


@step
def _seen_entry(key: int, level: int, node: int) -> int:
    return key << 32 | level + 1 << _NODE_BITS | node


@step
def _add_child(rules: Rules, estimator: Estimator, frontier: Frontier, piece: int, link: int, key: int) -> None:
    """Make the move that the link names, and keep the child unless it is known or too late."""
    status, cells, parents, children = frontier.status[0], len(rules.neighbours), frontier.levels[1], frontier.levels[2]
    parent, child, slot = np.uint64(frontier.kept[link >> 24]), np.uint64(status.children), 0
    # 1. A beam trusts the key.
    if status.moves_left == NO_LIMIT:
        slot = _first_slot(frontier.seen, key)
        if frontier.seen[np.uint64(slot)] == key:
            return
        frontier.seen[np.uint64(slot)] = key
    # 2. Push the tiles.
    row, score, cell = children.rows[child], parents.ranks[parent] >> NOISE_BITS, np.uint8(link >> 8)
    for offset in range(0, len(row), ROW_STEP):
        copy32(parents.rows[parent].ctypes.data + offset, row.ctypes.data + offset)
    while cell != np.uint8(link):
        cell = rules.neighbours[cell, link >> 16 & 3]
        score += _slide(estimator, row, cells, piece, cell)
    # 3. Read the tables that count every move.
    if status.moves_left == NO_LIMIT:
        score += _refresh_roles(estimator, BLANK, row, cells)
    else:
        slot = _free_slot(frontier, row, cells, key)
        if slot < 0 or not _is_in_time(rules, estimator, status, row, score):
            return
        frontier.seen[slot] = _seen_entry(key, CHILDREN, status.children)
    # 4. Keep it.
    if score == 0 and _is_goal(rules, row):
        status.goal = status.children
    children.keys[child], children.links[child] = key, link
    children.ranks[child] = score << NOISE_BITS | key & (1 << NOISE_BITS) - 1
    status.children += 1


@step
def _add_children(rules: Rules, estimator: Estimator, frontier: Frontier, place: int) -> None:
    status, parents, parent = frontier.status[0], frontier.levels[1], np.uint64(frontier.kept[place])
    row, last = parents.rows[parent], parents.links[parent]
    for piece in range(estimator.first_piece[BLANK + 1]):
        blank = row[len(rules.neighbours) + piece]
        # What the blank that moved last would reach by going back, or by sliding on, the last parent has reached.
        has_moved, back = last >= 0 and blank == np.uint8(last), 3 - (last >> 16 & 3)
        for direction in range(4):
            if has_moved and (direction == back or (rules.reach > 1 and axis_of(direction) == axis_of(back))):
                continue
            cell, key = blank, parents.keys[parent]
            for _ in range(rules.reach):
                source = rules.neighbours[cell, direction]
                if source == cell or row[source] == BLANK:
                    break
                key ^= key_change(numba.int64(row[source]), numba.int64(source), numba.int64(cell))
                cell, status.generated = source, status.generated + 1
                _add_child(rules, estimator, frontier, piece, place << 24 | direction << 16 | blank << 8 | cell, key)


_BYTES, _INTS, _WORDS = numba.uint8[:, ::1], numba.int32[::1], numba.int64[::1]
_RULES = numba.types.NamedTuple([_BYTES, _BYTES, numba.int64], Rules)
_ESTIMATOR = numba.types.NamedTuple(
    [numba.from_dtype(GROUP)[::1], numba.int64, _BYTES, *[_INTS] * 3, *[numba.int32[:, ::1]] * 2], Estimator
)
_LEVELS = numba.types.UniTuple(numba.types.NamedTuple([_BYTES, *[_WORDS] * 3], Level), 3)
_FRONTIER = numba.types.NamedTuple([numba.from_dtype(STATUS)[::1], _LEVELS, _WORDS, _WORDS], Frontier)


@unchecked
@kernel(numba.int64(_RULES, _ESTIMATOR, _FRONTIER, numba.int64), _nrt=False)
def expand(rules: Rules, estimator: Estimator, frontier: Frontier, steps: int) -> int:
    """Expand up to that many parents, until a goal is found or the room is full. Returns how many it did."""
    status = frontier.status[0]
    first, end = status.cursor, min(status.cursor + steps, len(frontier.kept))
    while status.cursor < end and status.goal < 0 and status.children <= status.room:
        _add_children(rules, estimator, frontier, status.cursor)
        status.cursor += 1
    status.expanded += status.cursor - first
    return int(status.cursor - first)


@unchecked
@kernel(numba.void(_WORDS, _WORDS, numba.int64, numba.int64, numba.int64), _nrt=False)
def enter_nodes(seen: NDArray[np.int64], keys: NDArray[np.int64], level: int, first: int, end: int) -> None:
    """Enter a part of a level in a proof's table."""
    for node in range(first, end):
        prefetch(seen.ctypes.data + 8 * _first_slot(seen, keys[min(node + 16, end - 1)]))
        slot = _first_slot(seen, keys[node])
        while seen[slot]:
            slot = slot + 1 & len(seen) - 1
        seen[slot] = _seen_entry(keys[node], level, node)
