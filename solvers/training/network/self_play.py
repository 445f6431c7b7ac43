"""Makes examples: narrow beams solve generated boards.

Each level of a game is one example: the winner, which is the board that the solution went through, and rivals drawn
from its level. A game that gets stuck is given up, and its best last board stands in for the goal.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numba import int32

from taquin.protocol.metric import Metric
from taquin.solvers.beams.learned.evaluator import Evaluator
from taquin.solvers.beams.learned.network import MOVE, Array, Network
from taquin.solvers.heuristics.geometry import WALL, geometry_of
from taquin.solvers.model.problem import Shape
from taquin.solvers.training.network.devices import Device

RIVALS = 4
WINNER = RIVALS  # its place in an example

_NODE = np.dtype([(name, np.int32) for name in ("key", "linear", "manhattan", "blank", "came", "head", "parent")], True)
_SEEN_A_CHILD = 4
_SCORE_BITS = 22
_PATIENCE = 30  # levels without a better score, after which a game is given up
_FORESIGHT = 0.9  # how much an estimate of the moves left trusts later levels over the next one's score


class Games(NamedTuple):
    """What a round of games leaves."""

    examples: Array  # [game, moves made, rival or WINNER, cell]
    heads: Array  # [game, moves made, rival or WINNER]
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
    sliding: Array  # [game, unit]: the sums of the last child that was scored
    seen: Array  # [game, slot]
    parents: Array  # [game, level, member]
    heads: Array  # [game, level, member]
    values: Array  # [game, level, member]: its score


class _Round(NamedTuple):
    net: Evaluator
    targets: Array  # [head, way]: where a move can take the blank
    keys: Array  # [feature], Zobrist's
    beams: _Beams
    games: Games
    seeds: Array  # [game]
    walks: Array  # [game]: how many random moves make its board


class SelfPlay:
    """Plays rounds of `games` games, with beams of `width` boards."""

    def __init__(self, device: Device, shape: Shape, units: int, width: int, games: int) -> None:
        cells, empty, targets = shape.cells, device.empty, _targets(shape)
        ways = targets.shape[1]
        self.most_moves = 40 + cells * (shape.rows + shape.cols) * 2 // 3
        levels = self.most_moves + 1
        self.games = Games(
            examples=empty((games, levels, RIVALS + 1, cells), np.uint8),
            heads=empty((games, levels, RIVALS + 1), np.int16),
            moves_left=empty((games, levels), np.float32),
            lengths=empty((games,), np.int64),
            solved=empty((games,), np.bool_),
        )
        self._beams = _Beams(
            nodes=empty((games, 2, ways * width), _NODE),
            scores=empty((games, ways * width), np.int32),
            members=empty((games, width), np.int32),
            boards=empty((games, 2, width, cells), np.uint8),
            sums=empty((games, 2, width, units), np.int16),
            sliding=empty((games, units), np.int16),
            seen=empty((games, _SEEN_A_CHILD * ways * width), np.int32),
            parents=empty((games, levels, width), np.int16),
            heads=empty((games, levels, width), np.int16),
            values=empty((games, levels, width), np.int32),
        )
        self._keys = device.upload(np.random.default_rng(0).integers(1, 2**31, cells * cells, np.int32))
        self._device, self._targets = device, device.upload(targets)
        self._play = _compile(device, shape, units, width, self.most_moves)

    def play(self, network: Network, walks: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Play each game from the end of a random walk. Returns their lengths, and which were solved."""
        upload, download = self._device.upload, self._device.download
        net = Evaluator._make(upload(part) if isinstance(part, np.ndarray) else part for part in Evaluator.of(network))
        seeds = rng.integers(2**31, size=len(walks))
        job = _Round(net, self._targets, self._keys, self._beams, self.games, upload(seeds), upload(walks))
        self._play(len(walks), job)
        return download(self.games.lengths), download(self.games.solved)


def _targets(shape: Shape) -> Array:
    """The cells that one move can take the blank to, for each head, padded with WALL. Slides go from short to long."""
    if shape.metric is Metric.SINGLE:
        return geometry_of(shape).neighbours
    targets = np.full((2, shape.cells, max(shape.rows, shape.cols) - 1), WALL, np.int16)
    grid = np.arange(shape.cells).reshape(shape.rows, shape.cols)
    for axis, lines in enumerate((grid, grid.T)):
        for line in lines:
            for place, cell in enumerate(line):
                targets[axis, cell, : len(line) - 1] = [*line[:place][::-1], *line[place + 1 :]]
    return targets.reshape(2 * shape.cells, -1)


def _random(seed: int, draw: int) -> int:
    """The seed's n-th 32 random bits. It keeps no state, so all lanes agree."""
    bits = (seed + draw * 0x9E3779B9) & 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
    bits = (bits ^ bits >> 16) * 0x45D9F3B & 0xFFFFFFFF
    return bits ^ bits >> 16


def _compile(device: Device, shape: Shape, units: int, width: int, most_moves: int) -> Callable[[int, Any], None]:
    """The kernel that plays one game a team. Sizes are constants in it, so that its loops unroll."""
    lanes, lane, barrier, total = device.lanes, device.lane, device.barrier, device.total
    count_bits, exchange, random = device.count_bits, device.exchange, device.step(_random)
    copy_sums, move_sums, output_keeping = device.copy_sums, device.move_sums, device.output_keeping
    cells, cols, slides, ways = shape.cells, shape.cols, shape.metric is Metric.MULTI, _targets(shape).shape[1]
    slots = _SEEN_A_CHILD * ways * width
    roots = min(2 if slides else 1, width)  # the start is a member once for each of its heads

    @device.step
    def step_towards(start: int, end: int) -> int:
        """From a cell to the next, on the line to another."""
        return (cols if abs(end - start) >= cols else 1) * (1 if end > start else -1) if slides else end - start

    @device.step
    def queue(wanted: bool) -> tuple[int, int]:
        """How many of the lanes before this one want a place, and how many in all."""
        wishes = total(int(wanted) << lane())
        return count_bits(wishes & (1 << lane()) - 1), count_bits(wishes)

    @device.step
    def scramble(job: _Round, game: int) -> None:
        """Walk from the goal without undoing a move, and make that the only board of level 0."""
        net, beams, board = job.net, job.beams, job.beams.boards[game, 0, 0]
        for cell in range(cells):
            board[cell] = cell
        blank, came, steps, draw = net.home, -1, job.walks[game], RIVALS * most_moves
        while steps > 0:
            draw += 1
            cell = int(net.neighbours[blank, random(job.seeds[game], draw) & 3])
            if cell >= 0 and cell != came:
                board[blank], board[cell] = board[cell], net.home
                blank, came, steps = cell, blank, steps - 1
        for member in range(roots):
            root = beams.nodes[game, 0, member]
            root["key"] = root["linear"] = root["manhattan"] = beams.values[game, 0, member] = 0
            root["blank"], root["came"], beams.members[game, member] = blank, -1, member
            root["head"] = beams.heads[game, 0, member] = member * cells + blank
            for cell in range(cells):
                feature = int(board[cell]) * cells + cell
                root["linear"] += net.linear[feature]
                root["manhattan"] += net.distance[feature]
                beams.boards[game, 0, member, cell] = board[cell]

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
            job.beams.sums[game, 0, 0, unit] = job.beams.sums[game, 0, roots - 1, unit] = unit_sum
        barrier()

    @device.step
    def expand(job: _Round, game: int, side: int, size: int) -> int:
        """List the members' children that have not been seen. Returns how many."""
        net, beams, count = job.net, job.beams, 0
        for first in range(0, ways * size, lanes):
            member = min((first + lane()) // ways, size - 1)
            parent, board = beams.nodes[game, side, beams.members[game, member]], beams.boards[game, side, member]
            cell, blank = int(job.targets[parent["head"], (first + lane()) % ways]), int(parent["blank"])
            is_new = first + lane() < ways * size and cell >= 0 and cell != parent["came"]
            key, linear, manhattan = parent["key"], int(parent["linear"]), int(parent["manhattan"])
            step = step_towards(blank, cell)
            if is_new:
                while blank != cell:
                    enters, blank = int(board[blank + step]) * cells + blank, blank + step
                    key = int32(key ^ job.keys[enters + step] ^ job.keys[enters])
                    linear += net.linear[enters] - net.linear[enters + step]
                    manhattan += net.distance[enters] - net.distance[enters + step]
                is_new = exchange(beams.seen, (game, np.uint32(key) % slots), key) != key
            ahead, added = queue(is_new)
            if is_new:
                child = beams.nodes[game, 1 - side, count + ahead]
                child["key"], child["linear"], child["manhattan"] = key, linear, manhattan
                child["blank"], child["came"], child["parent"] = cell, parent["blank"], member
                child["head"] = cell + cells * (slides and abs(step) == 1)
            count += added
        barrier()
        return count

    @device.step
    def score(job: _Round, game: int, side: int, count: int) -> int:
        """Score the children. Returns the goal's parent if the goal is among them, or else -1."""
        net, beams = job.net, job.beams
        sums = sliding = beams.sliding[game]
        member = step = blank = dot = 0
        for index in range(count):
            child = beams.nodes[game, 1 - side, index]
            if child["manhattan"] == 0:
                return int(child["parent"])
            own_step, output = step_towards(int(child["came"]), int(child["blank"])), net.output[child["head"]]
            if child["parent"] != member or own_step != step:  # or else it is the last child, with more tiles pushed
                member, step, blank = int(child["parent"]), own_step, int(child["came"])
                sums = beams.sums[game, side, member]
            while blank != child["blank"]:
                enters = int(beams.boards[game, side, member, blank + step]) * cells + blank
                dot = output_keeping(sums, net.rows[enters + step], net.rows[enters], output, sliding)
                sums, blank = sliding, blank + step
            beams.scores[game, index] = child["linear"] + (total(dot) * net.scale >> 32)
        barrier()
        return -1

    @device.step
    def play_move(old_board: Array, board: Array, blank: int, cell: int) -> None:
        """Make `board` the one that is left when the old board's blank has gone to a cell."""
        for own in range(lane(), cells, lanes):
            board[own] = old_board[own]
        barrier()
        step, board[cell] = step_towards(blank, cell), old_board[blank]
        while blank != cell:
            board[blank], blank = old_board[blank + step], blank + step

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
            parent, blank, cell = node["parent"], int(node["came"]), int(node["blank"])
            beams.parents[game, level, member], beams.heads[game, level, member] = parent, node["head"]
            beams.values[game, level, member] = value = beams.scores[game, beams.members[game, member]]
            if value < best_value:
                best, best_value = member, value
            old_board, step = beams.boards[game, 1 - side, parent], step_towards(blank, cell)
            play_move(old_board, beams.boards[game, side, member], blank, cell)
            copy_sums(beams.sums[game, side, member], beams.sums[game, 1 - side, parent])
            while blank != cell:
                enters, blank = int(old_board[blank + step]) * cells + blank, blank + step
                move_sums(beams.sums[game, side, member], net.rows[enters + step], net.rows[enters])
        barrier()
        for rival in range(RIVALS):
            member = random(job.seeds[game], RIVALS * level + rival) % size
            job.games.heads[game, level, rival] = beams.heads[game, level, member]
            for cell in range(lane(), cells, lanes):
                job.games.examples[game, level, rival, cell] = beams.boards[game, side, member, cell]
        return best

    @device.step
    def trace(job: _Round, game: int, last: int, member: int, is_solved: bool) -> None:
        """Write down the boards that led to a member of the last level, and the moves that were left from each.

        If the game was given up, those are estimated from the scores a little further on. That makes the network
        think worse of the boards where it got stuck.
        """
        beams, examples = job.beams, job.games.examples[game]
        for cell in range(lane(), cells, lanes):
            examples[last, WINNER, cell] = beams.boards[game, last & 1, member, cell]
        left = 1.0 if is_solved else beams.values[game, last, member] / MOVE
        for level in range(last, 0, -1):
            barrier()
            job.games.moves_left[game, level] = left
            if not is_solved:
                left += (1 - _FORESIGHT) * (beams.values[game, level, member] / MOVE - left)
            left += 1
            head = job.games.heads[game, level, WINNER] = beams.heads[game, level, member]
            member = beams.parents[game, level, member]
            blank = beams.heads[game, level - 1, member] % cells
            play_move(examples[level, WINNER], examples[level - 1, WINNER], head % cells, blank)

    @device.step
    def play(game: int, _: Array, job: _Round) -> None:
        begin(job, game)
        level, size, best, finisher, record, record_level = 0, roots, 0, -1, 1 << _SCORE_BITS, 0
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
