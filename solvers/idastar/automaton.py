"""Generates the finite-state automaton that forbids redundant move sequences (Taylor and Korf, 1993).

A sequence is forbidden if it has a *twin*: one with the same effect that is shorter, or as long and earlier in the
alphabet, and whose blank stays inside the sequence's own bounding box. The twin is then legal wherever the sequence
is, so one automaton serves every shape, and the alphabetically first shortest solution always survives.
"""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from taquin.solvers.idastar.tasks import Deepen

FORBIDDEN = -1
_SIDE = 64  # of a board whose edge no sequence reaches
_START = _SIDE * _SIDE // 2 + _SIDE // 2
_STEPS = np.array([-_SIDE, -1, 1, _SIDE], np.int16)


class _Sequences(NamedTuple):
    """The allowed sequences of one length, in alphabetical order."""

    codes: NDArray[np.int64]  # a 1, and then two bits a move
    effects: NDArray[np.uint64]  # a hash of the board after it
    boxes: NDArray[np.int16]  # how far the blank gets in each direction
    cells: NDArray[np.int16]  # by move, and then by sequence: where the blank is after it, from move 0 on
    tiles: NDArray[np.int16]  # likewise, the tile that it slid, from move 1 on

    def only(self, kept: NDArray[np.bool_]) -> "_Sequences":
        return _Sequences(
            self.codes[kept], self.effects[kept], self.boxes[kept], self.cells[:, kept], self.tiles[:, kept]
        )


def forbidden_sequences(longest: int) -> list[tuple[str, str]]:
    """The forbidden sequences that hold no shorter one, each with its twin, as paths."""
    keys = np.random.default_rng(0).integers(0, 2**64, (2, _SIDE * _SIDE), np.uint64)
    codes, effects, boxes = np.ones(1, np.int64), np.zeros(1, np.uint64), np.zeros((1, 4), np.int16)
    level = _Sequences(codes, effects, boxes, np.full((1, 1), _START, np.int16), np.empty((0, 1), np.int16))
    pairs: list[tuple[int, int]] = []
    for _ in range(longest):
        level, earlier = _extended(level, keys), len(codes)
        codes, effects = np.append(codes, level.codes), np.append(effects, level.effects)
        boxes = np.vstack([boxes, level.boxes])
        twins = _twins(effects, boxes)[earlier:]
        pairs += zip(level.codes[twins >= 0].tolist(), codes[twins[twins >= 0]].tolist(), strict=True)
        level = level.only(twins < 0)
    paths = [(_path(code), _path(twin)) for code, twin in pairs]
    return [(path, twin) for path, twin in paths if _effect(path) == _effect(twin)]  # equal hashes prove nothing


def _extended(level: _Sequences, keys: NDArray[np.uint64]) -> _Sequences:
    """The sequences of one more move, in which every shorter part is allowed."""
    length, codes = len(level.tiles), (4 * level.codes[:, None] + np.arange(4)).ravel()
    tails = codes & 4**length - 1 | 4**length
    (chosen,) = np.nonzero(np.isin(tails, level.codes))
    parent, direction = np.divmod(chosen, 4)
    cells, tiles = level.cells[:, parent], level.tiles[:, parent]
    target = cells[-1]
    source = target + _STEPS[direction]
    tile = source
    for cell, slid in zip(cells, tiles, strict=False):
        tile = np.where(cell == source, slid, tile)
    effects = level.effects[parent] + keys[0, tile] * (keys[1, target] - keys[1, source])
    down, right = source // _SIDE - _SIDE // 2, source % _SIDE - _SIDE // 2
    boxes = np.maximum(level.boxes[parent], np.stack([-down, -right, right, down], axis=1))
    return _Sequences(codes[chosen], effects, boxes, np.vstack([cells, source]), np.vstack([tiles, tile]))


def _twins(effects: NDArray[np.uint64], boxes: NDArray[np.int16]) -> NDArray[np.int64]:
    """For each sequence, an earlier one with its effect and a box inside its own, or -1."""
    order, twins = np.argsort(effects, kind="stable"), np.full(len(effects), -1)
    effects, gap = effects[order], 1
    while len(alike := np.nonzero(effects[gap:] == effects[:-gap])[0]):
        first, second = order[alike], order[alike + gap]
        fits = (boxes[first] <= boxes[second]).all(axis=1)
        twins[second[fits]] = first[fits]
        gap += 1
    return twins


def _path(code: int) -> str:
    return np.base_repr(code, 4)[1:]


def _effect(path: str) -> dict[int, int]:
    """The tile in each cell that the path has changed. Tiles are named after the cells that they start in."""
    tiles: dict[int, int] = {}
    blank = _START
    for step in _STEPS[list(map(int, path))].tolist():
        tiles[blank], tiles[blank + step] = tiles.get(blank + step, blank + step), _START
        blank += step
    return {cell: tile for cell, tile in tiles.items() if tile != cell}


def automaton_of(forbidden: set[str]) -> NDArray[np.int32]:
    """`automaton[state, direction]` is the next state, or FORBIDDEN. It matches as in Aho-Corasick, from state 0."""
    prefixes = {path[:length] for path in forbidden for length in range(len(path))}
    rows: list[list[int]] = []
    queue = deque([("", 0)])  # a state's path, and the state of that path's longest proper suffix
    states = 1
    while queue:
        path, suffix = queue.popleft()
        row = rows[suffix].copy() if path else [0] * 4
        for direction, digit in enumerate("0123"):
            if path + digit in forbidden:
                row[direction] = FORBIDDEN
            elif path + digit in prefixes:
                queue.append((path + digit, row[direction]))
                row[direction], states = states, states + 1
        rows.append(row)
    return np.array(rows, np.int32)


# Longer sequences take ten times as long to find for each two moves, and a larger automaton leaves the CPU's cache.
_PAIRS = forbidden_sequences(longest=10)
ONE_SOLUTION = automaton_of({path for path, _ in _PAIRS})
_ALL_SOLUTIONS = automaton_of({path for path, twin in _PAIRS if len(twin) < len(path)})


def automaton_for(task: Deepen) -> NDArray[np.int32]:
    """A task that counts solutions may skip only what has a shorter twin."""
    return _ALL_SOLUTIONS if task.listing else ONE_SOLUTION
