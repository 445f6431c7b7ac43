"""One board's search through the daemon: the cold cache, the live line and Ctrl-C."""

import argparse
import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Any

from taquin.client import Client
from taquin.client.cli import flags, output
from taquin.client.cli.inputs import Puzzle
from taquin.client.cli.live import LiveLine
from taquin.client.cli.report import SolveReport
from taquin.protocol.board import Board
from taquin.protocol.errors import NotFoundError
from taquin.protocol.locations import cache_dir
from taquin.protocol.results import Progress

if TYPE_CHECKING:
    from taquin.client import Stream
    from taquin.daemon.cluster.connection import Cluster
    from taquin.daemon.cluster.proofs import ProofStream

_LONG_PROOF_SECONDS = 5
_PREPARING = "Preparing for {}x{} boards, which is slow only the first time. Ctrl-C keeps the first answer."


class Searcher:
    """Searches boards one after another. `was_interrupted` is set once Ctrl-C has cut one short."""

    def __init__(self, client: Client, args: argparse.Namespace, cluster: "Cluster | None" = None) -> None:
        self.was_interrupted = False
        self._client, self._args, self._cluster = client, args, cluster
        self._prepared: set[Board] = set()
        self._has_advised = args.endpoint is not None or args.cluster not in (None, "local")  # a cache elsewhere

    def search(self, puzzle: Puzzle, params: dict[str, Any], report: SolveReport) -> dict[str, Any]:
        """The wire's result. Prints the improvements, if they were asked for."""
        is_ready = self._cluster is not None or puzzle.goal in self._prepared
        if is_ready or self._args.time is not None or self._args.solver in ("rows", "fringe"):
            return self._stream(puzzle, params, report, None)

        is_auto = self._args.solver in (None, "auto")
        of_the_search = ["solver", "optimal", "all_solutions", "max_workers", *["options"] * (not is_auto)]
        at_once = params | dict.fromkeys(of_the_search) | {"time_limit": 0}
        constructive = {"solver": "fringe"} if puzzle.goal.is_plain and not is_auto else {}
        try:
            with LiveLine("solving"):
                first = self._client.request("solve", at_once | constructive)
        except NotFoundError:  # with several blanks among walls, only a search may find a first answer
            self._prepared.add(puzzle.goal)
            try_to_prepare(self._client, puzzle, solver=params["solver"] or "auto", options=params["options"])
            return self._stream(puzzle, params, report, None)
        if first["stop"] in ("optimal", "target_length") and is_auto and not self._args.all:
            if self._args.stream:
                report.print_improvement(_as_improvement(first))
            return first
        self._prepared.add(puzzle.goal)
        # Only what a request needs is compiled, so a named solver is asked about by its name.
        named = {"solver": params["solver"], "options": params["options"], "known": first["moves"]}
        if (first if is_auto else self._client.request("solve", at_once | named)).get("warm", True):
            return self._stream(puzzle, params, report, None)
        return self._search_cold(puzzle, params, report, first)

    def _search_cold(
        self, puzzle: Puzzle, params: dict[str, Any], report: SolveReport, first: dict[str, Any]
    ) -> dict[str, Any]:
        from taquin.protocol.requests import read_solve

        read_solve(params)  # flags that do not go together are refused before the wait
        try:
            (report.print_improvement if self._args.stream else report.note_first_answer)(_as_improvement(first))
            output.note(_PREPARING.format(puzzle.goal.rows, puzzle.goal.cols))
            # A proof has no time limit, and takes up kernels and tables as they come.
            if not (self._args.optimal or self._args.all):
                try_to_prepare(self._client, puzzle, solver=params["solver"] or "auto", options=params["options"])
        except KeyboardInterrupt:
            self.was_interrupted = True
            return first | {"stop": "cancelled"}
        # A named solver's figures are to be its own, and a solution to beat would prune its search.
        is_measured = self._args.stats and self._args.solver not in (None, "auto")
        return self._stream(
            puzzle, params | ({} if is_measured else {"known": first["moves"]}), report, first["length"]
        )

    def _stream(self, puzzle: Puzzle, params: dict[str, Any], report: SolveReport, shown: int | None) -> dict[str, Any]:
        def on_progress(progress: Progress) -> None:
            line.show_progress(progress)
            if progress.phase == "proving" and line.elapsed > _LONG_PROOF_SECONDS and not self._has_advised:
                self._has_advised = True
                if advice := _advice_on_tables(puzzle, self._args):
                    with line.set_aside():
                        output.note(advice)

        def cancel() -> None:
            self.was_interrupted = True
            stream.cancel()

        stream = self._open(params, on_progress)
        with LiveLine("solving") as line, closing(stream), on_interrupt(cancel):
            while "stop" not in (solution := next(stream)):
                line.show_solution(solution)
                if self._args.stream and (shown is None or solution["length"] < shown):
                    with line.set_aside():
                        report.print_improvement(solution)
        return solution

    def _open(
        self, params: dict[str, Any], on_progress: Callable[[Progress], None]
    ) -> "Stream[dict[str, Any]] | ProofStream":
        if self._cluster is None:
            return self._client.request_stream("solve", params, on_progress)
        from taquin.daemon.cluster.proofs import ProofStream

        return ProofStream(self._cluster, params, on_progress, self._args.checkpoint)


@contextmanager
def on_interrupt(cancel: Callable[[], None]) -> Iterator[None]:
    """The first Ctrl-C asks for the best so far, and a second one ends the command."""

    def handle(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        cancel()

    previous = signal.signal(signal.SIGINT, handle)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)


def prepare(client: Client, puzzle: Puzzle, tier: str, **more: Any) -> dict[str, Any]:
    """Wait, under a bar, for the kernels and tables of this goal."""
    with LiveLine(f"preparing {puzzle.goal.rows}x{puzzle.goal.cols}") as line:
        params = {"tier": tier, **flags.sized_params(puzzle)}
        return client.request("prepare", params | more, line.show_progress)


def try_to_prepare(client: Client, puzzle: Puzzle, **more: Any) -> None:
    """Wait for what a good answer takes. The daemon builds the rest meanwhile, and afterwards."""
    try:
        prepare(client, puzzle, "standard", **more)
    except NotFoundError as error:
        output.note(f"taquin: warning: {error.message}")


def _as_improvement(reply: dict[str, Any]) -> dict[str, Any]:
    """Programs know the reply by its `stop`."""
    return {name: value for name, value in reply.items() if name not in ("stop", "goal", "warm", "warnings")}


def _advice_on_tables(puzzle: Puzzle, args: argparse.Namespace) -> str | None:
    from pathlib import Path

    from taquin.solvers.model.problem import Shape
    from taquin.solvers.tables.catalog import table_sets
    from taquin.solvers.tables.store import TableStore

    store, shape = TableStore(Path(cache_dir())), Shape.of(puzzle.goal, puzzle.metric)
    wanted = {spec for table_set in table_sets(shape, "best")[-1:] for spec in table_set.tables}
    missing = sum(spec.size for spec in wanted if not store.has(spec))
    if not missing or not puzzle.goal.is_plain or args.tier == "best" or args.heuristic not in (None, "pattern-db"):
        return None
    goal = "" if args.goal is None else f" --goal {puzzle.goal_name or 'GOAL'}"
    metric = f" --metric {puzzle.metric}" if "metric" in puzzle.rules else ""
    command = f"taquin tables build {puzzle.goal.rows}x{puzzle.goal.cols}{goal}{metric} --tier best"
    return f"Proofs are faster with the best tables ({output.byte_size(missing)}): {command}"
