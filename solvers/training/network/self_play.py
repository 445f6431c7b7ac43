"""Makes examples: narrow beams solve generated boards.

Each level of a game is one example: the winner, which is the board that the solution went through, and rivals drawn
from its level. A game that gets stuck is given up, and its best last board stands in for the goal.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import int16, int32

from taquin.solvers.beams.learned.evaluator import Evaluator
from taquin.solvers.beams.learned.network import MOVE, ONE, Array, Network
from taquin.solvers.model.problem import Shape
from taquin.solvers.training.network.devices import Device

RIVALS = 4
WINNER = RIVALS  # its place in an example

_NODE = np.dtype([(name, np.int32) for name in ("key", "linear", "manhattan", "blank", "came", "tile", "parent")], True)
_SEEN_PER_MEMBER = 16
_SCORE_BITS = 22
_PATIENCE = 30  # levels without a better score, after which a game is given up
_FORESIGHT = 0.9  # how much an estimate of the moves left trusts later levels over the next one's score


class Games(NamedTuple):
    """What a round of games leaves."""

    examples: Array  # [game, moves made, rival or WINNER, cell]
    moves_left: Array  # [game, moves made]: the winner's, or an estimate if the game was given up
    lengths: Array  # [game]
    solved: Array  # [game]


class _Beams(NamedTuple):
    """Each game's memory. A side is a level's parity: two levels are held at a time."""

    nodes: Array  # [game, side, child]: the children from which a level's members are chosen
    scores: Array  # [game, child]
    members: Array  # [game, member]: which child it is
    boards: Array  # [game, side, member, cell]
    sums: Array  # [game, side, member, unit]
    seen: Array  # [game, slot]
    parents: Array  # [game, level, member]
    blanks: Array  # [game, level, member]
    values: Array  # [game, level, member]: its score


class _Round(NamedTuple):
    net: Evaluator
    keys: Array  # [feature], Zobrist's
    beams: _Beams
    games: Games
    seeds: Array  # [game]
    walks: Array  # [game]: how many random moves make its board


class SelfPlay:
    """Plays rounds of `games` games, with beams of `width` boards."""

    def __init__(self, device: Device, shape: Shape, units: int, width: int, games: int) -> None:
        cells, empty = shape.cells, device.empty
        self.most_moves = 40 + cells * (shape.rows + shape.cols) * 2 // 3
        levels = self.most_moves + 1
        self.games = Games(
            examples=empty((games, levels, RIVALS + 1, cells), np.uint8),
            moves_left=empty((games, levels), np.float32),
            lengths=empty((games,), np.int64),
            solved=empty((games,), np.bool_),
        )
        self._beams = _Beams(
            nodes=empty((games, 2, 4 * width), _NODE),
            scores=empty((games, 4 * width), np.int32),
            members=empty((games, width), np.int32),
            boards=empty((games, 2, width, cells), np.uint8),
            sums=empty((games, 2, width, units), np.int16),
            seen=empty((games, _SEEN_PER_MEMBER * width), np.int32),
            parents=empty((games, levels, width), np.int16),
            blanks=empty((games, levels, width), np.uint8),
            values=empty((games, levels, width), np.int32),
        )
        self._keys = device.upload(np.random.default_rng(0).integers(1, 2**31, cells * cells, np.int32))
        self._device = device
        self._play = _compile(device, cells, units, width, self.most_moves)

    def play(self, network: Network, walks: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Play each game from the end of a random walk. Returns their lengths, and which were solved."""
        upload, download = self._device.upload, self._device.download
        net = Evaluator._make(upload(part) if isinstance(part, np.ndarray) else part for part in Evaluator.of(network))
        seeds = rng.integers(2**31, size=len(walks))
        self._play(len(walks), _Round(net, self._keys, self._beams, self.games, upload(seeds), upload(walks)))
        return download(self.games.lengths), download(self.games.solved)


def _random(seed: int, draw: int) -> int:
    """The seed's n-th 32 random bits. It keeps no state, so all lanes agree."""
    bits = (seed + draw * 0x9E3779B9) & 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
    return bits ^ bits >> 16


def _compile(device: Device, cells: int, units: int, width: int, most_moves: int) -> Callable[[int, Any], None]:
    """The kernel that plays one game a team. Sizes are constants in it, so that its loops unroll."""
    lanes, lane, barrier, total = device.lanes, device.lane, device.barrier, device.total
    count_bits, exchange, random = device.count_bits, device.exchange, device.step(_random)
    units_a_lane, slots = units // lanes, _SEEN_PER_MEMBER * width

    @device.step
    def queue(wanted: bool) -> tuple[int, int]:
        """How many of the lanes before this one want a place, and how many in all."""
        wishes = total(int(wanted) << lane())
        return count_bits(wishes & (1 << lane()) - 1), count_bits(wishes)

    @device.step
    def scramble(job: _Round, game: int) -> None:
        """Walk from the goal without undoing a move, and make that board the only member of level 0."""
        net, board, root = job.net, job.beams.boards[game, 0, 0], job.beams.nodes[game, 0, 0]
        for cell in range(cells):
            board[cell] = cell
        blank, came, steps, draw = net.home, -1, job.walks[game], RIVALS * most_moves
        while steps > 0:
            draw += 1
            cell = int(net.neighbours[blank, random(job.seeds[game], draw) & 3])
            if cell >= 0 and cell != came:
                board[blank], board[cell] = board[cell], net.home
                blank, came, steps = cell, blank, steps - 1
        root["key"] = root["linear"] = root["manhattan"] = job.beams.members[game, 0] = 0
        root["blank"], root["came"] = blank, -1
        for cell in range(cells):
            feature = int(board[cell]) * cells + cell
            root["linear"] += net.linear[feature]
            root["manhattan"] += net.distance[feature]
        job.beams.blanks[game, 0, 0], job.beams.values[game, 0, 0] = blank, 0

    @device.step
    def begin(job: _Round, game: int) -> None:
        if lane() == 0:
            scramble(job, game)
        barrier()
        for slot in range(lane(), slots, lanes):
            job.beams.seen[game, slot] = -1
        for unit in range(lane(), units, lanes):
            unit_sum = 0
            for cell in range(cells):
                unit_sum += int(job.net.rows[int(job.beams.boards[game, 0, 0, cell]) * cells + cell, unit])
            job.beams.sums[game, 0, 0, unit] = unit_sum
        barrier()

    @device.step
    def expand(job: _Round, game: int, side: int, size: int) -> int:
        """List the members' children that have not been seen. Returns how many."""
        net, beams, count = job.net, job.beams, 0
        for first in range(0, 4 * size, lanes):
            member = min((first + lane()) >> 2, size - 1)
            parent = beams.nodes[game, side, beams.members[game, member]]
            cell = net.neighbours[parent["blank"], (first + lane()) & 3]
            tile = int(beams.boards[game, side, member, max(cell, 0)])
            leaves, enters = tile * cells + max(cell, 0), tile * cells + parent["blank"]
            key = int32(parent["key"] ^ job.keys[leaves] ^ job.keys[enters])
            is_new = first + lane() < 4 * size and cell >= 0 and cell != parent["came"]
            if is_new:
                is_new = exchange(beams.seen, (game, key % slots), key) != key
            ahead, added = queue(is_new)
            if is_new:
                child = beams.nodes[game, 1 - side, count + ahead]
                child["key"], child["tile"], child["parent"] = key, tile, member
                child["blank"], child["came"] = cell, parent["blank"]
                child["linear"] = parent["linear"] + net.linear[enters] - net.linear[leaves]
                child["manhattan"] = parent["manhattan"] + net.distance[enters] - net.distance[leaves]
            count += added
        barrier()
        return count

    @device.step
    def score(job: _Round, game: int, side: int, count: int) -> int:
        """Score the children. Returns the goal's parent if the goal is among them, or else -1."""
        net = job.net
        for index in range(count):
            child = job.beams.nodes[game, 1 - side, index]
            if child["manhattan"] == 0:
                return int(child["parent"])
            sums, output = job.beams.sums[game, side, child["parent"]], net.output[child["blank"]]
            leaves = net.rows[child["tile"] * cells + child["blank"]]
            enters = net.rows[child["tile"] * cells + child["came"]]
            dot = int32(0)
            for turn in range(units_a_lane):
                unit = turn * lanes + lane()
                # Numba widens to 64 bits: the casts keep vectors narrow.
                active = min(max(int16(sums[unit] - leaves[unit] + enters[unit]), int16(0)), int16(ONE))
                dot = int32(dot + int32(int16(active * active)) * output[unit])
            job.beams.scores[game, index] = child["linear"] + (total(np.int64(dot)) * net.scale >> 32)
        barrier()
        return -1

    @device.step
    def select(beams: _Beams, game: int, count: int) -> int:
        """Make the best children members, finding the worst score to keep bit by bit. Returns how many."""
        scores, worst, size = beams.scores[game], -(1 << _SCORE_BITS), 0
        for bit in range(_SCORE_BITS, -1, -1):
            better = 0
            for index in range(lane(), count, lanes):
                better += int(scores[index] < worst + (1 << bit))
            if total(better) < width:
                worst += 1 << bit
        for first in range(0, count, lanes):
            is_kept = first + lane() < count and scores[first + lane()] <= worst
            ahead, added = queue(is_kept)
            if is_kept and size + ahead < width:
                beams.members[game, size + ahead] = first + lane()
            size += added
        barrier()
        return min(size, width)

    @device.step
    def advance(job: _Round, game: int, level: int, size: int) -> int:
        """Make a level's boards and sums from their parents', and draw its rivals. Returns its best member."""
        net, beams, side, best, best_value = job.net, job.beams, level & 1, 0, 1 << _SCORE_BITS
        for member in range(size):
            node = beams.nodes[game, side, beams.members[game, member]]
            parent, tile, blank, came = node["parent"], node["tile"], node["blank"], node["came"]
            beams.parents[game, level, member], beams.blanks[game, level, member] = parent, blank
            beams.values[game, level, member] = value = beams.scores[game, beams.members[game, member]]
            if value < best_value:
                best, best_value = member, value
            board, old_board = beams.boards[game, side, member], beams.boards[game, 1 - side, parent]
            for cell in range(lane(), cells, lanes):
                board[cell] = net.home if cell == blank else tile if cell == came else old_board[cell]
            sums, old_sums = beams.sums[game, side, member], beams.sums[game, 1 - side, parent]
            leaves, enters = net.rows[tile * cells + blank], net.rows[tile * cells + came]
            for turn in range(units_a_lane):
                unit = turn * lanes + lane()
                sums[unit] = old_sums[unit] - leaves[unit] + enters[unit]
        barrier()
        for rival in range(RIVALS):
            board = beams.boards[game, side, random(job.seeds[game], RIVALS * level + rival) % size]
            for cell in range(lane(), cells, lanes):
                job.games.examples[game, level, rival, cell] = board[cell]
        return best

    @device.step
    def trace(job: _Round, game: int, last: int, member: int, is_solved: bool) -> None:
        """Write down the boards that led to a member of the last level, and the moves that were left from each.

        If the game was given up, those are estimated from the scores a little further on. That makes the network
        think worse of the boards where it got stuck.
        """
        beams, examples, home = job.beams, job.games.examples[game], job.net.home
        for cell in range(lane(), cells, lanes):
            examples[last, WINNER, cell] = beams.boards[game, last & 1, member, cell]
        left = 1.0 if is_solved else beams.values[game, last, member] / MOVE
        for level in range(last, 0, -1):
            barrier()
            job.games.moves_left[game, level] = left
            if not is_solved:
                left += (1 - _FORESIGHT) * (beams.values[game, level, member] / MOVE - left)
            left += 1
            later, later_blank = examples[level, WINNER], int(beams.blanks[game, level, member])
            member = beams.parents[game, level, member]
            blank = int(beams.blanks[game, level - 1, member])
            for cell in range(lane(), cells, lanes):
                source = blank if cell == later_blank else cell
                examples[level - 1, WINNER, cell] = home if cell == blank else later[source]

    @device.step
    def play(game: int, _: Array, job: _Round) -> None:
        begin(job, game)
        level, size, best, finisher, record, record_level = 0, 1, 0, -1, 1 << _SCORE_BITS, 0
        while level < min(record_level + _PATIENCE, most_moves):
            count = expand(job, game, level & 1, size)
            finisher = score(job, game, level & 1, count)
            if finisher >= 0 or count == 0:
                break
            level, size = level + 1, select(job.beams, game, count)
            best = advance(job, game, level, size)
            if job.beams.values[game, level, best] <= record - MOVE:
                record, record_level = job.beams.values[game, level, best], level
        trace(job, game, level, finisher if finisher >= 0 else best, finisher >= 0)
        job.games.lengths[game], job.games.solved[game] = level + 1, finisher >= 0

    return device.kernel(play, 1)
