"""The table and the plot of `taquin compare`."""

from collections import defaultdict
from statistics import fmean
from typing import Any, NamedTuple

from taquin.client.cli import output
from taquin.protocol.errors import InvalidParamsError
from taquin.protocol.names import HEURISTICS


class Contender(NamedTuple):
    name: str
    solver: str
    options: dict[str, Any] | None


class Trial(NamedTuple):
    """One contender on one board."""

    solver: str  # the contender's name
    board: int  # counted from 1
    heuristic: str | None  # the one that found the solution
    length: int | None  # None without a solution
    optimal: bool
    lower_bound: int
    stop: str
    elapsed: float
    expanded: int
    generated: int


def summary_table(trials: list[Trial]) -> str:
    rows: list[list[object]] = []
    for name, own in _by_contender(trials).items():
        lengths = [trial.length for trial in own if trial.length is not None]
        length = f"{fmean(lengths):.2f}{'*' * (len(lengths) < len(own))}" if lengths else None
        nodes, seconds = fmean(trial.expanded for trial in own), fmean(trial.elapsed for trial in own)
        proven = sum(trial.optimal for trial in own)
        rows.append([name, f"{len(lengths)}/{len(own)}", proven, length, f"{nodes:,.0f}", output.duration(seconds)])
    table = output.table(["solver", "solved", "proven", "mean length", "mean nodes", "mean time"], rows)
    is_partial = any(str(row[3]).endswith("*") for row in rows)
    notes = ["* of the boards that it solved, which are likely to be the easier ones"] * is_partial
    notes += dict.fromkeys(
        f"{trial.solver} used {trial.heuristic}, which stands in for {asked} in this metric"
        for trial in trials
        if (asked := trial.solver.partition(":")[2]) in HEURISTICS and trial.heuristic not in (None, asked)
    )
    return "\n".join([table, *notes])


def draw(trials: list[Trial], unit: str, path: str) -> None:
    """A dot for each board, hollow where there was no solution, and a bar at each mean."""
    import matplotlib
    from matplotlib.figure import Figure

    contenders = _by_contender(trials)
    panels = {"length": f"length, in {unit}s", "expanded": "nodes expanded", "elapsed": "seconds"}
    # A name is text, even with dollar signs in it.
    with matplotlib.rc_context({"text.parse_math": False, "svg.fonttype": "none"}):
        figure = Figure(figsize=(11, 1.2 + 0.5 * len(contenders)), layout="constrained")
        for axes, (field, label) in zip(figure.subplots(1, 3, sharey=True), panels.items(), strict=True):
            for row, own in enumerate(contenders.values()):
                _draw_row(axes, row, [trial for trial in own if getattr(trial, field) is not None], field)
            if field != "length":
                axes.set_xscale("log")
                axes.xaxis.set_major_formatter(
                    matplotlib.ticker.EngFormatter(sep="") if field == "expanded" else "{x:g}"
                )
                axes.xaxis.set_minor_formatter("")
            axes.set(xlabel=label, yticks=range(len(contenders)), yticklabels=list(contenders))
            axes.set_ylim(len(contenders) - 0.5, -0.5)
            axes.grid(axis="x", color="0.9")
            axes.spines[["top", "right"]].set_visible(False)
        try:
            figure.savefig(path)
        except OSError as error:
            raise InvalidParamsError(f"cannot write {path}: {error.strerror}") from None


def _draw_row(axes: Any, row: int, trials: list[Trial], field: str) -> None:
    if not trials:
        return
    values = [max(getattr(trial, field), field == "expanded") for trial in trials]  # a logarithm has no 0
    heights = [row + 0.5 * (trial.board * 0.618 % 1 - 0.5) for trial in trials]  # spread out, so that ties show
    fills = ["white" if trial.length is None else f"C{row}" for trial in trials]
    axes.scatter(values, heights, s=16, facecolors=fills, edgecolors=f"C{row}", alpha=0.7, zorder=2)
    axes.vlines(fmean(values), row - 0.35, row + 0.35, color="0.15", zorder=3)


def _by_contender(trials: list[Trial]) -> dict[str, list[Trial]]:
    contenders = defaultdict(list)
    for trial in trials:
        contenders[trial.solver].append(trial)
    return contenders
