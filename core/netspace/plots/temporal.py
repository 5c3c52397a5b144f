"""The figure of a temporal network: its sizes, changes, Z and distances."""

from __future__ import annotations

import math
from itertools import compress
from typing import Any, Protocol

import matplotlib.dates
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from netspace.common.arrays import Floats
from netspace.common.durations import UNITS, Window, date_text
from netspace.plots.style import COLOURS, GREY, Target, drawing, halves, heat_map, letter, plain
from netspace.stats.periods import Periodicity

_MARKED_MULTIPLES = 100
_AXIS_CHARACTERS = 55
_TICK_STEPS = {
    "hours": [1, 1.2, 2.4, 3, 6, 10],
    "days": [1, 1.4, 2.8, 7, 10],
    "months": [1, 1.2, 2.4, 3, 6, 10],
}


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
    def changes(self) -> pd.DataFrame: ...
    @property
    def change_matrix(self) -> pd.DataFrame: ...
    @property
    def times(self) -> pd.Series[Any]: ...
    @property
    def mostly_empty(self) -> bool: ...


def plot_temporal(found: TemporalAnalysis, path: Target = None) -> Figure:
    """See `TemporalAnalysis.plot`."""
    unit, step = _time_unit(found)
    tables = [found.change_matrix]
    if found.matrix is not found.change_matrix:
        tables.append(found.matrix)
    with drawing(path, (5.2 + 4.4 * len(tables), 4.7)) as figure:
        left, right = halves(figure, 0.95 / len(tables))
        sizes, changes, scores = left.subplots(3, 1)
        matrices = right.subplots(1, len(tables), squeeze=False)[0]
        _draw_sizes(sizes, found, step)
        _draw_changes(changes, found, step)
        _draw_scores(scores, found, step)
        for axes, name in zip((sizes, changes, scores, *matrices), "abcde", strict=False):
            letter(axes, name)
            axes.set_xlim(0, len(found.windows) * step)
            axes.xaxis.set_major_locator(MaxNLocator(9, steps=_TICK_STEPS.get(unit, [1, 2, 5, 10])))
        scores.set_xlabel(f"lag ({unit})")
        ticks, labels, title = _time_ticks(found, sizes.get_xticks(), unit, step)
        for axes in (sizes, changes, *matrices):
            axes.set_xticks(ticks, labels)
            axes.set_xlabel(title)
        for axes, table in zip(matrices, tables, strict=True):
            _draw_matrix(axes, found, table, step)
    return figure


def _time_ticks(
    found: TemporalAnalysis, round_numbers: Any, unit: str, step: float
) -> tuple[Floats, list[str], str]:
    """The places and labels of the time axis, and its title: dates, names, or the time passed."""
    times, count = found.times.dropna(), len(found.windows)
    if found.window.unit == "snapshot":
        names = list(map(date_text, times))
        room = max(2, _AXIS_CHARACTERS // (max(map(len, names)) + 2))
        shown = slice(None, None, math.ceil(len(names) / room))
        return times.index.to_numpy()[shown] + 0.5, list(map(plain, names[shown])), "snapshot"
    if times.dtype.kind != "M" or count < 2:
        ticks = np.array([tick for tick in round_numbers if 0 <= tick <= count * step])
        return ticks, [f"{tick:,.10g}" for tick in ticks], f"time since the start ({unit})"
    dates: Any = matplotlib.dates  # which has no type annotations
    locator = dates.AutoDateLocator(minticks=3, maxticks=9)
    starts = dates.date2num(times.to_numpy())
    days = [
        day for day in locator.tick_values(*times.iloc[[0, -1]]) if starts[0] <= day <= starts[-1]
    ]
    labels = dates.ConciseDateFormatter(locator).format_ticks(days)
    title = f"{date_text(times.iloc[0])} to {date_text(times.iloc[-1])}"
    return np.interp(days, starts, np.arange(count) * step), labels, title


def _time_unit(found: TemporalAnalysis) -> tuple[str, float]:
    """The unit of the axes, and a window's length in it."""
    length = found.window.length
    if not found.window.timed:
        return f"{found.window.unit}s", length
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
    _legend_above(axes)


def _legend_above(axes: Axes) -> None:
    axes.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=2,
        borderaxespad=0,
        borderpad=0.2,
        handlelength=1,
    )


def _draw_changes(axes: Axes, found: TemporalAnalysis, step: float) -> None:
    width, table = _line_width(found), found.change_matrix
    apart = np.full(len(found.windows), np.nan)
    adjacent = np.diff(table.index) == 1
    apart[table.index[1:][adjacent]] = table.to_numpy().diagonal(1)[adjacent]
    places = np.arange(len(apart)) * step
    axes.plot(places, apart, ".-", color=COLOURS[0], lw=width, ms=2.5 * width)
    for kind, rows in found.changes.groupby("kind"):
        middle = 0 if kind == "change" else 0.5
        axes.vlines(
            (rows["window"] + middle) * step,
            0,
            1,
            colors=COLOURS[1],
            linestyles="-" if kind == "change" else ":",
            lw=1,
            label=str(kind),
            transform=axes.get_xaxis_transform(),
        )
    axes.set(ylabel=f"{plain(table.attrs['distance'])} to the one before", ylim=(0, None))
    if len(found.changes):
        _legend_above(axes)
    else:
        axes.set_title("no abrupt change found", loc="right", fontsize=8, color=GREY)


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
    axes.set_ylabel(f"$Z$ with {plain(found.distance)}")
    axes.set_title(verdict, loc="right", fontsize=8, color=COLOURS[1] if period else GREY)


def _draw_matrix(axes: Axes, found: TemporalAnalysis, table: pd.DataFrame, step: float) -> None:
    """Where most windows are empty, the gaps are closed, or little else would be seen."""
    count, places = len(found.windows), table.index.to_numpy()
    title = "" if found.window.unit == "snapshot" else f"windows of {found.window.text()}"
    ticks, labels = axes.get_xticks(), [label.get_text() for label in axes.get_xticklabels()]
    cuts = found.changes["window"][found.changes["kind"] == "change"].to_numpy()
    if found.mostly_empty:
        title = f"{title}, without the empty ones".removeprefix(", ")
        moved, cuts = places.searchsorted(ticks / step), places.searchsorted(cuts)
        clear = np.diff(moved, append=np.inf) > len(places) / 15  # of ticks in one gap, the last
        ticks, labels = moved[clear] * step, list(compress(labels, clear))
        count, places = len(places), np.arange(len(places))
    image = heat_map(axes, table.to_numpy(), places, count, (0, count * step))
    if table is found.change_matrix:
        for cut in cuts * step:
            axes.axvline(cut, color=COLOURS[1], lw=0.7)
            axes.axhline(cut, color=COLOURS[1], lw=0.7)
        # Sparse snapshots are all far apart, so a scale from 0 would show no blocks.
        if len(table) > 2:
            lowest = np.quantile(table.to_numpy().diagonal(1), 0.05)
            image.set_clim(vmin=lowest if lowest < image.get_clim()[1] else 0)
    axes.set_xticks(ticks, labels)
    axes.set_yticks(ticks, labels)
    axes.set_aspect("equal")
    bar = axes.inset_axes((1.025, 0, 0.03, 1))
    extend = "min" if image.get_clim()[0] > 0 else "neither"
    axes.figure.colorbar(image, cax=bar, label=plain(table.attrs["distance"]), extend=extend)
    axes.set_title(title, loc="right", fontsize=8)
