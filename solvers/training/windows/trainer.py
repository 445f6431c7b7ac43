"""The training loop: rounds of self-play and descent, on boards that grow as the network learns to solve them."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from taquin.solvers.beams.windows.evaluator import WindowEvaluator
from taquin.solvers.beams.windows.network import LOOKS, PLANES, SIZES, TAPS, UNITS, WindowNetwork
from taquin.solvers.beams.windows.task import SHORTEST_SIDE
from taquin.solvers.model.problem import Shape
from taquin.solvers.training.windows.adam import Adam
from taquin.solvers.training.windows.descent import add_gradient, new_workspace
from taquin.solvers.training.windows.self_play import Examples, joined, play
from taquin.solvers.training.windows.symmetry import symmetrise

_EXAMPLES_A_ROUND, _BATCH = 16_384, 256
_ENOUGH_SOLVED = 0.6  # of the games on the largest board so far, for the next to be tried
_RARITY = 3.5  # a side is chosen in inverse proportion to this power of it, since a game's time grows with its cube


class Settings(NamedTuple):
    sides: tuple[int, int]  # of the smallest board and of the largest
    rounds: int
    width: int
    rate: float  # at the start: it falls to zero
    seed: int


class Trainer:
    def __init__(self, settings: Settings, start: WindowNetwork | None) -> None:
        self._settings, self._rng = settings, np.random.default_rng(settings.seed)
        self._adam, self._space = Adam(start or _initial(self._rng)), new_workspace()
        self._largest = settings.sides[1] if start else SHORTEST_SIDE

    @property
    def network(self) -> WindowNetwork:
        return self._adam.network

    def run(self) -> Iterator[list[float]]:
        """Train to the end. After each round it yields its games' lengths over their Manhattan distances."""
        settings, adam = self._settings, self._adam
        for done in range(settings.rounds):
            examples, ratios = self._play()
            order = self._rng.permutation(len(examples.sides))
            for batch in np.array_split(order, len(order) // _BATCH):
                add_gradient(adam.network, adam.gradient, self._space, examples, batch)
                symmetrise(adam.gradient)
                adam.step(settings.rate * (1 - done / settings.rounds))
            yield ratios

    def _play(self) -> tuple[Examples, list[float]]:
        settings, network, rng = self._settings, self.network, self._rng
        sides = np.arange(min(settings.sides[0], self._largest), self._largest + 1)
        chances = sides**-_RARITY / (sides**-_RARITY).sum()
        evaluator = cache(lambda side: WindowEvaluator.of(network, Shape(side, side)))
        games, ratios, count = [], [], 0
        while count < _EXAMPLES_A_ROUND:
            side = int(rng.choice(sides, p=chances))
            examples, ratio = play(evaluator(side), network.pulls, side, settings.width, rng)
            games.append(examples)
            ratios.append(ratio)
            count += len(examples.sides) + 1
        if np.isfinite(ratios).mean() > _ENOUGH_SOLVED:
            self._largest = min(self._largest + 1, settings.sides[1])
        return joined(games), ratios


def _initial(rng: np.random.Generator) -> WindowNetwork:
    """A network that ranks almost as the tiles' distances do, with every unit in its working range."""
    network = WindowNetwork._make(np.zeros(size, np.float32) for size in SIZES)
    network.taps[:] = rng.normal(0, 0.075, network.taps.shape)
    network.taps[:, LOOKS // 2] = rng.normal(0, 0.25, (PLANES, TAPS, UNITS))  # of a tile at home
    network.bias[:], network.output[:] = 0.3, rng.normal(0, 0.075, (PLANES, 1, UNITS))
    network.slopes[:], network.pulls[:] = (0.7, 0.9), (0.1, 0.6)
    symmetrise(network, zone_kinship=1)
    return network
