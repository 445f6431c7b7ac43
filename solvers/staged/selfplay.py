"""One step of RMSprop for each game that the beam plays on a shuffled board."""

import numpy as np
from numpy.typing import NDArray

from taquin.protocol.board import Board
from taquin.protocol.scramble import uniform
from taquin.solvers.problem import LETTERS, Problem, Shape
from taquin.solvers.search import Context
from taquin.solvers.staged import features, lessons
from taquin.solvers.staged.layout import BLANK, Layout
from taquin.solvers.staged.peeling import Peeling
from taquin.solvers.staged.state import STUCK, Beam

_SHAPES = (Shape(8, 8), Shape(10, 10), Shape(7, 7), Shape(9, 9), Shape(12, 12))
_CORE = Shape(4, 4)
_WIDTH = 48
_RATE = 0.012  # it falls to zero over the run
_DAMPING = 0.3  # rarely seen weights move less
_FORGETTING = 0.005


class Trainer:
    def __init__(self, games: int, seed: int) -> None:
        self.weights = first_weights()
        self.ratio = 0.0  # recent games' moves for each unit of Manhattan distance that they removed
        self._games, self._played = games, 0
        self._rng = np.random.default_rng(seed)
        self._squares = np.zeros_like(self.weights)

    def play(self) -> None:
        shape = _SHAPES[self._played % len(_SHAPES)]
        goal = Board(shape.rows, shape.cols, tuple(range(shape.cells)))
        gradient, ratio = self._gradient(Problem(shape, uniform(goal, int(self._rng.integers(2**31))).tiles))
        rate = _RATE * (1 - self._played / self._games)
        self._played += 1
        share = max(_FORGETTING, 1 / self._played)
        self.ratio += share * (ratio - self.ratio)
        self._squares += share * (gradient**2 - self._squares) + 1e-12  # never so small as to be slow
        self.weights -= rate * gradient / (np.sqrt(self._squares) + _DAMPING)

    def _gradient(self, problem: Problem) -> tuple[NDArray[np.float32], float]:
        peeling = Peeling(Context(problem), problem, _CORE, self.weights, _WIDTH)
        layout, start, manhattan = peeling.layout, peeling.board.copy(), peeling.manhattan
        game = lessons.new_game(layout, 4 * manhattan, self._rng)

        def advance(layout: Layout, beam: Beam, budget: int) -> int:
            event = lessons.advance_recording(game, layout, beam, budget)
            if event == STUCK:  # going round in circles is no example to follow
                game.ranks[game.ranks == beam.status[0]["rank"]] = lessons.NO_RIVAL
            return event

        peeling.advance = advance
        for _ in peeling.run():
            pass
        steps = dict(zip(LETTERS, layout.steps[0].tolist(), strict=True))
        cells = np.cumsum([(start == BLANK).argmax(), *map(steps.get, peeling.settle_on())], dtype=np.int32)
        lessons.learn(game, layout, peeling.beam, start, cells)
        return game.gradient, len(cells) / (manhattan - peeling.manhattan)


def first_weights() -> NDArray[np.float32]:
    """Slopes that favour the tiles that are placed soonest, and a price on neighbours that are the wrong way round."""
    weights = np.zeros(features.SIZE, np.float32)
    line, place = np.divmod(np.arange(features.GROUP_FINISHED), features.GROUP_PLACES)
    ahead = place - features.GROUP_PLACES_BEHIND
    urgency = np.exp(-line / 0.42) + (line == 0) * np.where(ahead < 0, 2, 1.5 * np.exp(-ahead / 2.7))
    weights[features.SLOPE : features.TILE] = [*(1 + urgency) / 2, 2]

    down, right = np.divmod(np.arange(features.MIDDLE), 9)
    pairs = weights[features.PAIR : features.RING].reshape(2, features.LOOKS, features.LOOKS)
    for table, along, across in zip(pairs, (down, right), (right, down), strict=True):
        crossed, in_line = along - along[:, None] >= 2, across == across[:, None]
        table[: features.MIDDLE, : features.MIDDLE] = crossed * (0.25 + 0.5 * in_line)
    return weights
