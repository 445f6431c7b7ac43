"""What a proof has shown so far, and the file that keeps it."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from taquin.daemon.cluster.durable import accessing, parse_stamped, replace_text
from taquin.daemon.cluster.plans import proving_of
from taquin.protocol.errors import InvalidParamsError, describe
from taquin.protocol.metric import Metric
from taquin.protocol.pausing import complete
from taquin.protocol.requests import SolveParams
from taquin.solvers.model.events import Counted
from taquin.solvers.model.task import Bound
from taquin.solvers.plans.solve import SolvePlan

FORMAT = "taquin-checkpoint"
VERSION = 2
_READABLE = (1, VERSION)  # version 1 has no metric, and a taquin that reads only that would not heed one
_MOST_BYTES = 2**26


@dataclass
class Saved:
    """These are the file's fields too: one that is added needs a default."""

    board: list[list[int]]
    goal: list[list[int]]
    moves: str | None  # the best solution, as the blank's
    solver: str | None
    lower_bound: int
    proof: dict[str, Any] | None  # a `Proof.snapshot`
    elapsed: float  # this and the counts are of all runs together
    expanded: int
    generated: int
    metric: str = Metric.SINGLE  # that the bound and the proof count in
    alike: list[list[int]] = field(default_factory=list)
    locked: list[int] = field(default_factory=list)


def save(plan: SolvePlan, elapsed: float) -> Saved:
    best, proving = plan.state.best, proving_of(plan)
    return Saved(
        plan.puzzle.board.to_rows(),
        plan.puzzle.goal.to_rows(),
        best.moves if best else None,
        best.solver if best else None,
        plan.state.lower_bound,
        proving.proof.snapshot() if proving else None,
        elapsed,
        plan.expanded,
        plan.generated,
        plan.puzzle.metric,
        list(map(list, plan.puzzle.goal.alike)),
        plan.puzzle.goal.locked,
    )


def resume(plan: SolvePlan, saved: Saved) -> None:
    """Bring a new plan to where the saved one was. The solution is replayed like any other."""
    plan.apply(Counted(saved.expanded, saved.generated))
    if saved.proof and (proving := proving_of(plan)):
        proving.proof.restore(saved.proof)
    plan.state.raise_bound(saved.lower_bound)
    if saved.moves is not None:
        plan.apply(complete(plan.puzzle.check(saved.moves, saved.solver or "known")))
    plan.apply(Bound(saved.lower_bound))  # without a solution too, it may settle a `target_length`


def write(path: Path, saved: Saved) -> None:
    state = asdict(saved)
    content = {"format": FORMAT, "version": VERSION, "sha256": _checksum(state), "state": state}
    replace_text(path, json.dumps(content) + "\n")


def read(path: Path, params: SolveParams) -> Saved | None:
    """None if there is nothing to go on from. Raises for anything but a sound checkpoint of this very puzzle."""
    with accessing(path, "read"):
        if not path.exists() or (path.is_file() and not path.stat().st_size):
            return None
        text = path.read_bytes() if path.is_file() and path.stat().st_size <= _MOST_BYTES else b""
    if not (content := parse_stamped(text, FORMAT)):
        raise InvalidParamsError(f"{path} is not a checkpoint: name another file")
    if (version := content.get("version")) not in _READABLE:
        raise InvalidParamsError(
            f"{path} is a checkpoint of version {describe(version)}, and this taquin reads 1 to {VERSION}"
        )
    # A changed digit would pass for a proven bound.
    if content.get("sha256") != _checksum(content.get("state")):
        raise InvalidParamsError(f"{path} is damaged: delete it to begin again")
    saved = Saved(**{name: value for name, value in content["state"].items() if name in Saved.__dataclass_fields__})
    for name, kept, given in ("board", saved.board, params.board), ("goal", saved.goal, params.goal):
        if kept != given.to_rows():
            raise InvalidParamsError(f"{path} is the checkpoint of another {name}: name another file")
    if (saved.alike, saved.locked) != (list(map(list, params.goal.alike)), params.goal.locked):
        raise InvalidParamsError(f"{path} is the checkpoint of a proof under other rules: name another file")
    if saved.metric != params.metric:
        raise InvalidParamsError(
            f"{path} is the checkpoint of a proof in the metric {saved.metric}: ask for that, or name another file"
        )
    return saved


def _checksum(state: object) -> str:
    return hashlib.sha256(json.dumps(state, sort_keys=True).encode()).hexdigest()
