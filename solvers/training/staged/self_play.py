"""One step of RMSprop for each game that the beam plays on a shuffled board."""

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.goal import Goal
from taquin.protocol.metric import Metric
from taquin.protocol.scramble import uniform
from taquin.solvers.beams.staged import features
from taquin.solvers.beams.staged.layout import StagedLayout
from taquin.solvers.beams.staged.levels import Advance
from taquin.solvers.beams.staged.peeling import Peeling
from taquin.solvers.beams.staged.state import STUCK, StagedBeamState
from taquin.solvers.model.problem import Problem, Shape
from taquin.solvers.model.task import Context
from taquin.solvers.training.staged import ranking
from taquin.solvers.training.staged.ties import families

_WHOLE = Shape(1, 1)
# Each board, and the core that its game ends at. Strips are finished without a network.
_CURRICULUM = (
    (Shape(8, 8), Shape(4, 4)),
    (Shape(10, 10), Shape(5, 5)),
    (Shape(4, 8), _WHOLE),
    (Shape(7, 7), _WHOLE),
    (Shape(9, 9), Shape(4, 4)),
    (Shape(3, 10), _WHOLE),
    (Shape(8, 12), Shape(5, 5)),
    (Shape(11, 11), Shape(5, 5)),
    (Shape(2, 10), _WHOLE),
)
_WIDTH = 80
_RATE = 0.006  # it falls to zero over the run
_DAMPING = 0.3  # rarely seen weights move less
_FORGETTING = 0.005


class _Scaler:
    """RMSprop's memory of how large each gradient usually is."""

    def __init__(self, size: int) -> None:
        self._squares = np.zeros(size, np.float32)

    def scale(self, gradient: NDArray[np.float32], share: float) -> NDArray[np.float32]:
        self._squares += np.float32(share) * (gradient * gradient - self._squares) + np.float32(1e-12)  # no denormals
        return np.asarray(gradient / (np.sqrt(self._squares) + _DAMPING), np.float32)


class Trainer:
    def __init__(self, advance: Advance, metric: Metric, games: int, seed: int) -> None:
        """`advance` is the metric's kernel."""
        self.weights = first_weights(metric)
        self._metric, self._advance, self._record = metric, advance, ranking.build_recorder(advance)
        self.ratio = 0.0  # recent games' moves for each unit of Manhattan distance that they removed
        self._games, self._played = games, 0
        self._rng = np.random.default_rng(seed)
        self._families = families(len(self.weights))
        self._own, self._shared = _Scaler(len(self.weights)), _Scaler(len(self.weights))

    def play(self) -> None:
        shape, core = _CURRICULUM[self._played % len(_CURRICULUM)]
        goal = Goal(shape.rows, shape.cols, tuple(range(shape.cells)))
        tiles = uniform(goal, int(self._rng.integers(2**31))).tiles
        gradient, ratio = self._gradient(Problem(shape._replace(metric=self._metric), tiles), core)
        rate = _RATE * (1 - self._played / self._games)
        self._played += 1
        share = max(_FORGETTING, 1 / self._played)
        self.ratio += share * (ratio - self.ratio)
        used = np.flatnonzero(gradient)
        pooled = np.bincount(self._families[used], gradient[used], len(gradient)).astype(np.float32)
        change = self._own.scale(gradient, share) + self._shared.scale(pooled, share).take(self._families)
        self.weights -= rate * change

    def _gradient(self, problem: Problem, core: Shape) -> tuple[NDArray[np.float32], float]:
        peeling = Peeling(self._advance, Context(problem), problem, core, self.weights, _WIDTH)
        layout, start, manhattan = peeling.layout, peeling.board.copy(), peeling.manhattan
        game = ranking.new_game(layout, 4 * manhattan, len(self.weights), self._rng)

        def advance(layout: StagedLayout, beam: StagedBeamState, budget: int) -> int:
            event = self._record(game, layout, beam, budget)
            if event == STUCK:  # going round in circles is no example to follow
                game.ranks[game.ranks == beam.status[0]["rank"]] = ranking.NO_RIVAL
            return event

        peeling.advance = advance
        for _ in peeling.run():
            pass
        peeling.settle_on()
        ranking.learn(game, layout, peeling.beam, start, peeling.path)
        return game.gradient, peeling.fixed_length / max(manhattan - peeling.manhattan, 1)


def first_weights(metric: Metric) -> NDArray[np.float32]:
    """Slopes that favour the tiles that are placed soonest, and a price on neighbours that are the wrong way round."""
    weights = np.zeros(features.SIZES[metric], np.float32)
    line, place = np.divmod(np.arange(features.GROUP_FINISHED), features.GROUP_PLACES)
    ahead = place - features.GROUP_PLACES_BEHIND
    urgency = np.exp(-line / 0.42) + (line == 0) * np.where(ahead < 0, 2, 1.5 * np.exp(-ahead / 2.7))
    weights[features.SLOPE : features.TILE] = [*(1.4 + urgency) / 2, 2]

    down, right = np.divmod(np.arange(features.MIDDLE), 9)
    pairs = weights[features.PAIR : features.RING].reshape(2, features.LOOKS, features.LOOKS)
    for table, along, across in zip(pairs, (down, right), (right, down), strict=True):
        crossed, in_line = along - along[:, None] >= 2, across == across[:, None]
        table[: features.MIDDLE, : features.MIDDLE] = crossed * (0.25 + 0.5 * in_line)
    return weights
