"""One proof across the cluster, streamed as the daemon would stream it, and kept in a checkpoint."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, nullcontext
from pathlib import Path

from taquin.daemon.cluster import checkpoint
from taquin.daemon.cluster.connection import Cluster
from taquin.daemon.cluster.distributed_solve import DistributedSolve
from taquin.daemon.cluster.durable import exclusive
from taquin.daemon.cluster.plans import can_distribute, read_params
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.results import Progress
from taquin.protocol.signatures import Map
from taquin.solvers.methods.request import to_map
from taquin.solvers.model.events import Cancel
from taquin.solvers.model.task import NO_SOLUTION

_SAVE_SECONDS = 0.5
_PROGRESS_SECONDS = 0.1


class ProofStream(Iterator[Map]):
    """Gives each shorter solution as the wire's map, and last the reply."""

    def __init__(
        self, cluster: Cluster, params: Map, on_progress: Callable[[Progress], object], path: str | None = None
    ) -> None:
        self._params = read_params(params)
        if not can_distribute(self._params):
            raise InvalidParamsError("a cluster runs proofs: pass --optimal, with the solver auto or idastar")
        self._cluster, self._on_progress, self._path = cluster, on_progress, Path(path) if path else None
        self._wants_cancel = False
        self._saved_at = self._shown_at = 0.0
        self._solutions = self._run()

    def __next__(self) -> Map:
        return next(self._solutions)

    def close(self) -> None:
        self._solutions.close()

    def cancel(self) -> None:
        """End the search. The reply still comes. Safe in a signal handler."""
        self._wants_cancel = True

    def _run(self) -> Generator[Map, None, None]:
        with exclusive(self._path) if self._path else nullcontext():
            saved = checkpoint.read(self._path, self._params) if self._path else None
            with closing(DistributedSolve(self._params, self._cluster, saved)) as distributed:
                yield from self._improvements(distributed)
                self._save(distributed)
        yield distributed.reply()

    def _improvements(self, distributed: DistributedSolve) -> Generator[Map, None, None]:
        plan, request, shortest = distributed.plan, distributed.request, NO_SOLUTION
        while True:
            if time.perf_counter() - self._saved_at > _SAVE_SECONDS:
                self._save(distributed)
            if plan.state.best and plan.best_length < shortest:
                shortest = plan.best_length
                yield to_map(
                    plan.state.solution(plan.expanded, plan.generated) | {"elapsed": request.elapsed},
                    plan.state.best.encoded,
                )
            if request.is_over:
                return
            distributed.hand_out()
            if self._wants_cancel:
                request.apply(Cancel("cancelled"))
            if not request.is_over:
                self._show_progress(distributed)
                self._cluster.wait()

    def _save(self, distributed: DistributedSolve) -> None:
        if self._path:
            checkpoint.write(self._path, checkpoint.save(distributed.plan, distributed.request.elapsed))
        self._saved_at = time.perf_counter()

    def _show_progress(self, distributed: DistributedSolve) -> None:
        if time.perf_counter() - self._shown_at > _PROGRESS_SECONDS:
            self._on_progress(distributed.progress())
            self._shown_at = time.perf_counter()
