"""The training loop: rounds of self-play and descent, a curriculum, trials and checkpoints."""

import json
import math
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from taquin.protocol.metric import Metric
from taquin.solvers.beams.files import WeightsError, check_version, reading_archive, write_archive
from taquin.solvers.beams.learned.network import write_network
from taquin.solvers.training.network.adam import Adam, Moments
from taquin.solvers.training.network.descent import Descent
from taquin.solvers.training.network.devices import Device
from taquin.solvers.training.network.parameters import ParameterLayout
from taquin.solvers.training.network.self_play import SelfPlay

CHECKPOINT_VERSION = 1

_SHORTEST_WALK = 12
_MIXING_STEPS = 8  # a walk of this many times cells ** 2 moves is as good as a shuffle
_SHALLOW = 8  # how strongly the walks shorten while games go unsolved: only solved ones show the way to the goal
_TRIALS = 8
_TRIAL_SEED = 2**40


@dataclass(frozen=True)
class Settings:
    width: int  # of the self-play beams
    games: int  # a round
    batch: int  # examples a step
    rate: float  # at the start: it falls to zero
    seed: int
    rounds: float  # training ends at this or at `seconds`, whichever comes first
    seconds: float


@dataclass
class TrainingState:
    """How far training has come."""

    rounds: int = 0
    steps: int = 0
    seconds: float = 0.0
    solved: float = 0.0  # the share of the last round's games
    latest: float = math.inf  # the last trial's mean length
    best: float = math.inf


class Trainer:
    """Trains one network, and keeps the best so far in `path`, with a checkpoint beside it."""

    def __init__(
        self,
        device: Device,
        layout: ParameterLayout,
        settings: Settings,
        path: Path,
        start: tuple[Moments, TrainingState],
    ) -> None:
        moments, self.state = start
        self._layout, self._settings, self._path = layout, settings, path
        self._longest_walk = _MIXING_STEPS * layout.shape.cells**2
        self._self_play = SelfPlay(device, layout.shape, layout.units, settings.width, settings.games)
        self._adam = Adam(device, layout, moments, self.state.steps)
        self._descent = Descent(device, layout, self._adam)

    @property
    def fraction(self) -> float:
        return min(max(self.state.rounds / self._settings.rounds, self.state.seconds / self._settings.seconds), 1)

    def run(self) -> Iterator[bool]:
        """Train to the end. After each round it yields whether it also held a trial and wrote a checkpoint."""
        while (before := self.fraction) < 1:
            began = time.perf_counter()
            self._play_and_learn()
            self.state.seconds += time.perf_counter() - began
            is_due = int(self.fraction * _TRIALS) > int(before * _TRIALS)
            if is_due:
                self._hold_trial()
                self._write_checkpoint()
            yield is_due

    def _play_and_learn(self) -> None:
        settings, state = self._settings, self.state
        rng = np.random.default_rng([settings.seed, state.rounds])
        depths = rng.random(settings.games) ** (1 + _SHALLOW * (1 - state.solved))
        walks = _SHORTEST_WALK + (self._longest_walk * depths).astype(np.int64)
        lengths, solved = self._self_play.play(self._adam.network(), walks, rng)
        self._descent.learn(self._self_play.games, lengths, settings.batch, settings.rate * (1 - self.fraction))
        state.rounds, state.steps = state.rounds + 1, self._adam.steps
        state.solved = float(solved.mean())

    def _hold_trial(self) -> None:
        """Solve the same well-mixed boards as every time, and keep the network if it does best so far."""
        network, state = self._adam.network(), self.state
        walks = self._longest_walk + np.arange(self._settings.games) % 2  # both colours of the blank's cell
        lengths, solved = self._self_play.play(network, walks, np.random.default_rng(_TRIAL_SEED))
        state.latest = float(np.where(solved, lengths, self._self_play.most_moves).mean())
        if state.latest <= state.best:
            state.best = state.latest
            write_network(network, self._path)

    def _write_checkpoint(self) -> None:
        header = {"version": CHECKPOINT_VERSION, "layout": _describe(self._layout), "standing": asdict(self.state)}
        write_archive(checkpoint_path(self._path), header=json.dumps(header), **self._adam.moments()._asdict())


def _describe(layout: ParameterLayout) -> dict[str, object]:
    shape = layout.shape
    metric = {} if shape.metric is Metric.SINGLE else {"metric": shape.metric}
    return {**asdict(layout), "shape": {"rows": shape.rows, "cols": shape.cols, "home": shape.home, **metric}}


def checkpoint_path(weights: Path) -> Path:
    return weights.with_name(weights.name + ".checkpoint")


def read_checkpoint(path: Path, layout: ParameterLayout) -> tuple[Moments, TrainingState]:
    with reading_archive(path, "a checkpoint") as arrays:
        header = json.loads(str(arrays["header"]))
        check_version(path, header["version"], CHECKPOINT_VERSION)
        if header["layout"] != _describe(layout):
            raise WeightsError(f"{path} is not a checkpoint of a {layout.shape} network with {layout.units} units")
        return Moments._make(arrays[name] for name in Moments._fields), TrainingState(**header["standing"])
