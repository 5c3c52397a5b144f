"""The figure of a temporal network: sizes, distances and Z (Shimada et al., Figs. S2 to S4)."""

from __future__ import annotations

from itertools import compress
from typing import Protocol

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from netspace.common.durations import UNITS, Window
from netspace.plots.style import COLOURS, GREY, Target, drawing, halves, heat_map, letter, plain
from netspace.stats.periods import Periodicity

_MARKED_MULTIPLES = 100
_TICK_STEPS = {"hours": [1, 1.2, 2.4, 3, 6, 10], "days": [1, 1.4, 2.8, 7, 10]}


class TemporalAnalysis(Protocol):
    """The tables and numbers that the figure shows."""

    @property
    def distance(self) -> str: ...
    @property
    def window(self) -> Window: ...
    @property
    def windows(self) -> pd.DataFrame: ...
    @property
    def matrix(self) -> pd.DataFrame: ...
    @property
    def periodicity(self) -> Periodicity: ...
    @property
    def consecutive(self) -> pd.Series[float]: ...
    @property
    def mostly_empty(self) -> bool: ...


def plot_temporal(found: TemporalAnalysis, path: Target = None) -> Figure:
    """See `TemporalAnalysis.plot`."""
    unit, step = _time_unit(found)
    with drawing(path, (9.6, 4.7)) as figure:
        left, right = halves(figure, 0.95)
        sizes, changes, scores = left.subplots(3, 1)
        matrix = right.subplots()
        _draw_sizes(sizes, found, step)
        _draw_changes(changes, found, step)
        _draw_scores(scores, found, step)
        for axes, name in zip((sizes, changes, scores, matrix), "abcd", strict=True):
            letter(axes, name)
            axes.set_xlim(0, len(found.windows) * step)
            axes.set_xlabel(
                f"{'lag' if axes is scores else 'time since the first contact'} ({unit})"
            )
            axes.xaxis.set_major_locator(MaxNLocator(9, steps=_TICK_STEPS.get(unit, [1, 2, 5, 10])))
        _draw_matrix(matrix, found, step)
    return figure


def _time_unit(found: TemporalAnalysis) -> tuple[str, float]:
    """The unit of the axes, and a window's length in it."""
    length = found.window.length
    if not found.window.timed:
        return "time units", length
    least = {"days": 10, "hours": 4, "minutes": 4}
    span = length * len(found.windows)
    for unit, count in least.items():
        if span >= count * UNITS[unit]:
            return unit, length / UNITS[unit]
    return "seconds", length


def _line_width(found: TemporalAnalysis) -> float:
    return 0.9 if len(found.windows) <= 500 else 0.5


def _draw_sizes(axes: Axes, found: TemporalAnalysis, step: float) -> None:
    edges = np.arange(len(found.windows) + 1) * step
    for column, colour in (("nodes", "#999999"), ("largest_component", COLOURS[1])):
        counts = np.append(found.windows[column], 0)
        label = "active" if column == "nodes" else "in the largest component"
        axes.fill_between(edges, counts, step="post", color=colour, lw=0.4, label=label)
    axes.set(ylabel="nodes", ylim=(0, None))
    axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=2,
        borderaxespad=0,
        borderpad=0.2,
        handlelength=1,
    )


def _draw_changes(axes: Axes, found: TemporalAnalysis, step: float) -> None:
    width, changes = _line_width(found), found.consecutive
    axes.plot(changes.index * step, changes, ".-", color=COLOURS[0], lw=width, ms=2.5 * width)
    axes.set(ylabel=plain(found.distance), ylim=(0, None))
    axes.set_title("between consecutive snapshots", loc="right", fontsize=8)


def _draw_scores(axes: Axes, found: TemporalAnalysis, step: float) -> None:
    width, period = _line_width(found), found.periodicity.period
    axes.axhspan(-3, 3, color="#DDDDDD", lw=0)
    lags, z = found.periodicity.lags["lag"] * step, found.periodicity.lags["z"]
    axes.plot(lags, z, ".-", color=COLOURS[0], lw=width, ms=2.5 * width)
    verdict = "no period found"
    if period:
        verdict = f"period {found.window.text(period)}, $p$ = {found.periodicity.p_value:.3g}"
        multiples = np.arange(period, len(found.windows), period)[:_MARKED_MULTIPLES] * step
        axes.plot(
            multiples,
            np.ones(len(multiples)),
            "v",
            color=COLOURS[1],
            ms=4 * width,
            mew=0,
            transform=axes.get_xaxis_transform(),
            clip_on=False,
        )
    axes.margins(y=0.12)
    axes.set_ylabel("$Z$")
    axes.set_title(verdict, loc="right", fontsize=8, color=COLOURS[1] if period else GREY)


def _draw_matrix(axes: Axes, found: TemporalAnalysis, step: float) -> None:
    """Where most windows are empty, the gaps are closed, or little else would be seen."""
    count, places = len(found.windows), found.matrix.index.to_numpy()
    title = f"windows of {found.window.text()}"
    ticks = np.array([tick for tick in axes.get_xticks() if 0 <= tick <= count * step])
    labels = [f"{tick:,.10g}" for tick in ticks]
    if found.mostly_empty:
        title += ", without the empty ones"
        moved = places.searchsorted(ticks / step)
        clear = np.diff(moved, append=np.inf) > len(places) / 15  # of ticks in one gap, the last
        ticks, labels = moved[clear] * step, list(compress(labels, clear))
        count, places = len(places), np.arange(len(places))
    image = heat_map(axes, found.matrix.to_numpy(), places, count, (0, count * step))
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set(aspect="equal", ylabel=axes.get_xlabel())
    bar = axes.inset_axes((1.025, 0, 0.03, 1))
    axes.figure.colorbar(image, cax=bar, label=plain(found.distance))
    axes.set_title(title, loc="right", fontsize=8)
