"""The trainer's kernels: record a rival for each move of a game, and learn to rank the game's own boards first."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import int64, types, void
from numpy.typing import NDArray

from taquin.solvers.beams.staged.layout import BLANK, SETTLED, WALL, StagedLayout
from taquin.solvers.beams.staged.levels import BEAM_TYPE, LAYOUT_TYPE, Advance
from taquin.solvers.beams.staged.lineage import copy_board
from taquin.solvers.beams.staged.score import (
    Stage,
    between,
    chase_indices,
    group_of,
    look_of,
    looks_around,
    lurk_index,
    offset_of,
    pair_indices,
    ring_indices,
    stage_of,
    tables_shift,
    tile_index,
    tile_score,
)
from taquin.solvers.beams.staged.state import MOVE, PAUSED, StagedBeamState
from taquin.solvers.compiled.jit import kernel, step
from taquin.solvers.model.paths import ONE_MORE_TILE

NO_RIVAL = -1


class Game(NamedTuple):
    """For each level of one search, a random board of that level."""

    ranks: NDArray[np.int32]  # [level]: the target's, or NO_RIVAL
    came: NDArray[np.int32]  # [level]: where the rival's blank was before
    rivals: NDArray[np.uint16]  # [level, cell]
    draws: NDArray[np.int64]  # [level]: a random number
    gradient: NDArray[np.float32]


def new_game(layout: StagedLayout, levels: int, weights: int, rng: np.random.Generator) -> Game:
    return Game(
        ranks=np.full(levels, NO_RIVAL, np.int32),
        came=np.empty(levels, np.int32),
        rivals=np.empty((levels, len(layout.places)), np.uint16),
        draws=rng.integers(2**31, size=levels),
        gradient=np.zeros(weights, np.float32),
    )


_GAME_TYPE = types.NamedTuple(
    [types.int32[::1], types.int32[::1], types.uint16[:, ::1], types.int64[::1], types.float32[::1]], Game
)


def build_recorder(advance: Advance) -> Callable[[Game, StagedLayout, StagedBeamState, int], int]:
    @kernel(int64(_GAME_TYPE, LAYOUT_TYPE, BEAM_TYPE, int64), _nrt=False)
    def advance_recording(game: Game, layout: StagedLayout, beam: StagedBeamState, budget: int) -> int:
        """`advance`, but one job at a time, so as to see every level."""
        status = beam.status[0]
        while budget > 0:
            job, rank, size = status["job"], status["rank"], status["size"]
            event = advance(layout, beam, size)
            if job == MOVE and status["level"] < len(game.ranks) and not status["drifting"]:
                level = status["level"]
                rival = beam.nodes[game.draws[level] % status["size"]]
                game.ranks[level], game.came[level] = rank, rival["came"]
                copy_board(beam.boards[rival["board"]], game.rivals[level])
            if event != PAUSED:
                return event
            budget -= size
        return PAUSED

    return advance_recording


@step
def _use(beam: StagedBeamState, game: Game, index: int, rate: float) -> float:
    game.gradient[index] += rate
    return float(beam.weights[index])


@step
def _evaluate(
    layout: StagedLayout,
    beam: StagedBeamState,
    game: Game,
    stage: Stage,
    boards: tuple[NDArray[np.uint16], NDArray[np.uint16]],
    came: int,
    rate: float,
) -> float:
    """The first board's score, but for what it shares with the second. Adds `rate` times its gradient."""
    board, other = boards
    score, blank, target, partner = 0.0, 0, 0, 0
    behind = False
    for cell in range(len(board)):
        held, place = board[cell], int64(layout.places[cell])
        if held == WALL:
            continue
        if held == BLANK:
            blank = cell
            continue
        offset = offset_of(stage, held)
        home = place + stage.zero - offset
        target = place if home == stage.target else target
        partner = place if home == stage.partner else partner
        behind |= (stage.homes[home]["rank"] < stage.rank) & (offset != stage.zero)
        if held == other[cell]:
            continue
        group = group_of(stage, home)
        score += tile_score(stage, beam.weights, home, offset)
        game.gradient[tile_index(stage, group, offset)] += rate
        pairs = pair_indices(look_of(stage, held), looks_around(stage, board, cell))
        for side in range(4):
            near = cell + stage.steps[side]
            # A pair of two changed cells is met twice.
            if board[near] != BLANK and (board[near] == other[near] or side < 2):
                score += _use(beam, game, pairs[side], rate)

    place, slides, shift = int64(layout.places[blank]), beam.status[0]["slides"], 0
    for direction in range(4):
        if came + stage.steps[direction] == blank:
            shift = tables_shift(slides, direction)
            for index in ring_indices(direction, looks_around(stage, board, blank)):
                score += _use(beam, game, index, rate)
    for index in chase_indices(stage, shift, place, target, partner):
        score += _use(beam, game, index, rate)
    score += _use(beam, game, lurk_index(stage, shift, place, behind), rate)
    return float(score + beam.status[0]["pull"] * between(stage, place, target)["distance"])


@kernel(void(_GAME_TYPE, LAYOUT_TYPE, BEAM_TYPE, types.uint16[::1], types.uint16[::1]), _nrt=False)
def learn(
    game: Game, layout: StagedLayout, beam: StagedBeamState, board: NDArray[np.uint16], path: NDArray[np.uint16]
) -> None:
    """Replay a game from its first board, and add the gradient of a logistic loss on each board and its rival."""
    stage, blank, came = stage_of(layout, 0), 0, 0
    while board[blank] != BLANK:
        blank += 1
    for level in range(1, min(len(path) + 1, len(game.ranks))):
        for _ in range(path[level - 1] // ONE_MORE_TILE + 1):
            came, blank = blank, blank + layout.steps[0, path[level - 1] % ONE_MORE_TILE]
            moved = offset_of(stage, board[blank]) + int64(layout.places[came]) - int64(layout.places[blank])
            board[came], board[blank] = moved, BLANK
        if game.ranks[level] == NO_RIVAL:
            continue
        stage, rival = stage_of(layout, int64(game.ranks[level])), game.rivals[level]
        for rank in range(stage.rank):
            if board[layout.stages[rank]["cell"]] == stage.zero:
                board[layout.stages[rank]["cell"]] = SETTLED
        rate = 0.0
        for _ in range(2):  # the first round only finds the rate
            gap = _evaluate(layout, beam, game, stage, (board, rival), came, rate)
            gap -= _evaluate(layout, beam, game, stage, (rival, board), int64(game.came[level]), -rate)
            rate = 1 / (1 + math.exp(-min(max(gap, -30), 30)))
