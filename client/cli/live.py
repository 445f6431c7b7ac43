"""The line that shows a search or a build going on. It appears only on a terminal, and only if there is a wait."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self

from taquin.client.cli import output
from taquin.protocol.results import Progress

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.live import Live

_PATIENCE_SECONDS = 0.15  # importing Rich takes longer than most answers


class LiveLine:
    """Drawn on standard error by a thread of its own, and wiped at the end."""

    def __init__(self, activity: str) -> None:
        self._activity = activity
        self._began = time.perf_counter()
        self._length: int | None = None
        self._lower_bound = 0
        self._weight: float | None = None
        self._progress: Progress | None = None
        self._live: Live | None = None
        self._lock = threading.Lock()
        self._is_over = False
        self._timer = threading.Timer(_PATIENCE_SECONDS, self._appear)
        self._timer.daemon = True

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self._began

    def __enter__(self) -> Self:
        if output.is_terminal(sys.stderr):
            self._timer.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._timer.cancel()
        with self._lock:
            self._is_over = True
            if self._live:
                self._live.stop()

    def show_solution(self, solution: dict[str, Any]) -> None:
        self._length, self._weight = solution["length"], solution.get("weight")
        self._lower_bound = max(self._lower_bound, solution["lower_bound"])

    def show_progress(self, progress: Progress) -> None:
        self._lower_bound = max(self._lower_bound, progress.lower_bound or 0)
        if progress.phase != "searching" or self._progress is None or self._progress.phase != "proving":
            self._progress = progress

    @contextmanager
    def set_aside(self) -> Iterator[None]:
        """Makes room to print."""
        with self._lock:
            if self._live:
                self._live.stop()
            yield
            if self._live:
                self._live = self._started()

    def _appear(self) -> None:
        with self._lock:
            if not self._is_over:
                self._live = self._started()

    def _started(self) -> "Live":
        from rich.console import Console
        from rich.live import Live

        live = Live(
            console=Console(stderr=True),
            get_renderable=self._render,
            refresh_per_second=10,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        live.start(refresh=True)
        return live

    def _render(self) -> "RenderableType":
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        progress = self._progress
        facts = Text(self._activity) if self._length is None else Text(f"length {self._length}", "bold")
        facts.append(f"  lower bound {self._lower_bound}" if self._lower_bound else "", "not bold")
        facts.append(f"  W {self._weight:g}" if self._weight else "", "not bold")
        facts.append(f"  {self.elapsed:.1f} s", "not bold dim")
        cells: list[RenderableType] = [facts]
        if progress and progress.phase != "searching":
            cells.append(Text(progress.phase, "cyan"))
        if progress and progress.fraction is not None:
            left = "" if progress.eta is None else f", about {output.duration(max(progress.eta, 1))} left"
            cells += [ProgressBar(1, progress.fraction, width=16), Text(f"{progress.fraction:.0%}{left}")]
        line = Table.grid(padding=(0, 2))
        for _ in cells:
            line.add_column(no_wrap=True)
        line.add_row(*cells)
        return line
