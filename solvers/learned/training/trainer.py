"""The training loop: rounds of self-play and descent, a curriculum, trials and checkpoints."""

import json
import math
import time
import zipfile
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from taquin.solvers.learned.network import WeightsError, write_network
from taquin.solvers.learned.training.adam import Adam, Moments
from taquin.solvers.learned.training.descent import Descent
from taquin.solvers.learned.training.devices import Device
from taquin.solvers.learned.training.parameters import Layout
from taquin.solvers.learned.training.self_play import SelfPlay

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
class Standing:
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
        self, device: Device, layout: Layout, settings: Settings, path: Path, start: tuple[Moments, Standing]
    ) -> None:
        moments, self.standing = start
        self._layout, self._settings, self._path = layout, settings, path
        self._longest_walk = _MIXING_STEPS * layout.shape.cells**2
        self._self_play = SelfPlay(device, layout.shape, layout.units, settings.width, settings.games)
        self._adam = Adam(device, layout, moments, self.standing.steps)
        self._descent = Descent(device, layout, self._adam)

    @property
    def fraction(self) -> float:
        return min(max(self.standing.rounds / self._settings.rounds, self.standing.seconds / self._settings.seconds), 1)

    def run(self) -> Iterator[bool]:
        """Train to the end. After each round it yields whether it also held a trial and wrote a checkpoint."""
        while (before := self.fraction) < 1:
            began = time.perf_counter()
            self._play_and_learn()
            self.standing.seconds += time.perf_counter() - began
            is_due = int(self.fraction * _TRIALS) > int(before * _TRIALS)
            if is_due:
                self._hold_trial()
                self._write_checkpoint()
            yield is_due

    def _play_and_learn(self) -> None:
        settings, standing = self._settings, self.standing
        rng = np.random.default_rng([settings.seed, standing.rounds])
        depths = rng.random(settings.games) ** (1 + _SHALLOW * (1 - standing.solved))
        walks = _SHORTEST_WALK + (self._longest_walk * depths).astype(np.int64)
        lengths, solved = self._self_play.play(self._adam.network(), walks, rng)
        self._descent.learn(self._self_play.games, lengths, settings.batch, settings.rate * (1 - self.fraction))
        standing.rounds, standing.steps = standing.rounds + 1, self._adam.steps
        standing.solved = float(solved.mean())

    def _hold_trial(self) -> None:
        """Solve the same well-mixed boards as every time, and keep the network if it does best so far."""
        network, standing = self._adam.network(), self.standing
        walks = self._longest_walk + np.arange(self._settings.games) % 2  # both colours of the blank's cell
        lengths, solved = self._self_play.play(network, walks, np.random.default_rng(_TRIAL_SEED))
        standing.latest = float(np.where(solved, lengths, self._self_play.most_moves).mean())
        if standing.latest <= standing.best:
            standing.best = standing.latest
            write_network(network, self._path)

    def _write_checkpoint(self) -> None:
        header = {"version": CHECKPOINT_VERSION, "layout": asdict(self._layout), "standing": asdict(self.standing)}
        path = checkpoint_path(self._path)
        draft = path.with_name(path.name + ".part")
        with draft.open("wb") as file:
            np.savez(file, header=json.dumps(header), **self._adam.moments()._asdict())
        draft.replace(path)


def checkpoint_path(weights: Path) -> Path:
    return weights.with_name(weights.name + ".checkpoint")


def read_checkpoint(path: Path, layout: Layout) -> tuple[Moments, Standing]:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            header = json.loads(str(arrays["header"]))
            if header["version"] != CHECKPOINT_VERSION:
                raise WeightsError(f"{path} has format version {header['version']}, not {CHECKPOINT_VERSION}")
            if header["layout"] != asdict(layout):
                raise WeightsError(f"{path} is not a checkpoint of a {layout.shape} network with {layout.units} units")
            return Moments._make(arrays[name] for name in Moments._fields), Standing(**header["standing"])
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError) as error:
        raise WeightsError(f"{path} is damaged, or is not a checkpoint") from error
