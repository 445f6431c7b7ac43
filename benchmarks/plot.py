"""Draws length against time."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.command import duration


class Point(NamedTuple):
    seconds: float
    ratio: float


def draw(curves: Mapping[str, Sequence[Point]], title: str, reference: str, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8.5, 4.6), layout="constrained")
    axes = figure.subplots()
    for (name, points), marker in zip(curves.items(), "osD^vPX*<>hp" * len(curves), strict=False):
        percents = [100 * (point.ratio - 1) for point in points]
        axes.plot([point.seconds for point in points], percents, marker=marker, markersize=5, label=name)
    axes.set(title=title, xlabel="mean time a board", ylabel=f"total length over {reference}", xscale="log")
    axes.set_yscale("symlog", linthresh=1, linscale=0.5)  # a curve can reach 0, or pass a published length
    axes.set_ylim(min(0, axes.dataLim.ymin) - 0.1, 1.5 * max(1, axes.dataLim.ymax))
    axes.yaxis.set_major_locator(matplotlib.ticker.FixedLocator([-3, -1, 0, 1, 3, 10, 30, 100, 300, 1000]))
    axes.xaxis.set_major_formatter(lambda seconds, _: duration(seconds))
    axes.yaxis.set_major_formatter("{x:+g}%")
    axes.grid(color="0.9")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside right center", frameon=False, fontsize="small")
    # Text stays text, which keeps the file small, and the same figures give the same bytes.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "taquin"}):
        figure.savefig(path, metadata={"Date": None})
