"""A sweep's figure: a panel for each distance."""

from __future__ import annotations

import math
import re
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, NullLocator

from netspace.common.arrays import Floats
from netspace.common.errors import require, unknown
from netspace.common.notation import spell
from netspace.common.output import parameter_columns
from netspace.plots.style import COLOURS, GREY, Target, colours, panels, plain, scale_for_grid

Decorator = Callable[[str, Axes], Sequence[Any]]
"""Draws on the panel of the distance with this label, and returns what the legend should show."""
Panels = list[tuple[str, Axes, pd.DataFrame]]

_MAX_CURVES = 30
_GRAPH_HASH = re.compile(r"graph:[0-9a-f]+")
_LOG_SPAN = 100
"""A panel whose means span more than this factor gets a logarithmic axis."""
_LETTERS_AN_INCH = 10
_MAXIMUM: Any = {"marker": "v", "linestyle": "", "markersize": 4.5, "markeredgewidth": 0.7}
_SPREAD: Any = {"linestyle": "--", "linewidth": 0.8}


def plot(
    table: pd.DataFrame,
    path: Target = None,
    *,
    x: str | None = None,
    title: str | None = None,
    decorate: Decorator | None = None,
) -> Figure:
    """Draw a summary as curves, or a single point's raw results as histograms.

    Parameters
    ----------
    table : DataFrame
        What `sweep` or `Store.results` returned.
    path : str or path, optional
        A .png, .svg or .pdf file to save the figure to.
    x : str, optional
        The parameter along the axis, by default the one with the most values. Any other that
        varies gives a curve for each value.
    title : str, optional
        The default is the ensemble with its fixed parameters.
    decorate : callable, optional
        It is called with each distance's label and Axes, to draw more on that panel, and returns
        the artists that the legend should show.

    Returns
    -------
    matplotlib.figure.Figure
        With a panel for each distance.
    """
    require(len(table), "there is nothing to plot")
    table = table.reset_index(drop=True)  # tables that were joined repeat their row numbers
    table = _with_file_names(table)
    x = _checked_axis(table, x)
    by_distance = list(table.groupby("distance", sort=False))
    with panels(path, len(by_distance)) as (figure, grid):
        by_panel = [
            (str(label), axes, rows) for (label, rows), axes in zip(by_distance, grid, strict=True)
        ]
        _entitle(figure, by_panel, title or fixed_settings(table))
        legend = _curves(by_panel, table, x, decorate) if x else _histograms(by_panel, table)
        for axes in grid[-_columns(by_panel) :]:
            axes.set_xlabel(plain(x or "distance"))
        figure.supylabel("distance" if x else "pairs", fontsize=9)
        longest = max(len(handle.get_label()) for handle in legend)
        fitting = max(1, int(figure.get_figwidth() / (0.4 + longest / 20)))
        rows = math.ceil(len(legend) / fitting)
        figure.legend(
            handles=legend, loc="outside lower center", ncols=math.ceil(len(legend) / rows)
        )
    return figure


def plot_axis(table: pd.DataFrame) -> str | None:
    """Name the parameter that `plot` would put along the axis.

    Parameters
    ----------
    table : DataFrame
        What `sweep` or `Store.results` returned.

    Returns
    -------
    str or None
        The numeric parameter with the most values, or None if none has more than one.
    """
    counts = {name: table[name].nunique() for name in _numeric_parameters(table)}
    return max(counts, key=counts.__getitem__) if max(counts.values(), default=0) > 1 else None


def fixed_settings(table: pd.DataFrame) -> str:
    """What all of a table's rows share, as in `ws n=500 k=8`. A graph's hash is left out."""
    table = _with_file_names(table)
    shared = {
        name: spell(table[name].head(1).item())
        for name in parameter_columns(table)
        if table[name].notna().any() and not _varies(table, name)
    }
    words = [f"{name}={text}" for name, text in shared.items() if not _GRAPH_HASH.fullmatch(text)]
    return " ".join([", ".join(table["ensemble"].unique()), *words])


def _with_file_names(table: pd.DataFrame) -> pd.DataFrame:
    """A graph that is a parameter goes by the name of its file, if the table knows it."""
    names = table.attrs.get("file_names")
    return table.replace(names) if names else table


def check_curve_count(count: int) -> None:
    require(count <= _MAX_CURVES, f"that is {count} curves a panel: fix some parameters")


def _numeric_parameters(table: pd.DataFrame) -> list[str]:
    return [name for name in parameter_columns(table) if table[name].dtype.kind in "iuf"]


def _varies(table: pd.DataFrame, column: str) -> bool:
    """A parameter that only some of the ensembles have varies too."""
    return table[column].nunique(dropna=False) > 1


def _checked_axis(table: pd.DataFrame, x: str | None) -> str | None:
    """The parameter for a summary's curves, or None for raw results."""
    if "mean" not in table:
        require(not plot_axis(table), "these raw results have several points: plot their summary")
        return None
    x = x or plot_axis(table)
    require(x, "no number varies here: for one point's histograms, plot its raw results")
    if x not in parameter_columns(table):
        raise unknown("parameter", str(x), parameter_columns(table))
    require(x in _numeric_parameters(table), f"{x} is not a number, so it cannot be the axis")
    return x


def _columns(by_panel: Panels) -> int:
    return by_panel[0][1].get_gridspec().ncols  # type: ignore[union-attr]


def _entitle(figure: Figure, by_panel: Panels, title: str) -> None:
    """Titles are wrapped, since one wider than its panel would squeeze all the others."""
    letters = int(figure.get_figwidth() * _LETTERS_AN_INCH)
    figure.suptitle(plain(textwrap.fill(title, letters)), fontweight="bold")
    for label, axes, _ in by_panel:
        width = letters // _columns(by_panel)
        pieces = re.split("(?<=[/:,])", label) if len(label) > width else [label]
        lines = (textwrap.fill(piece, width) for piece in pieces if piece)
        axes.set_title(plain("\n".join(lines)), loc="right", fontweight="bold")


def _series(table: pd.DataFrame, x: str | None) -> tuple[pd.Series[str], dict[Any, Any]]:
    """For each row the name of its curve, which is whatever differs other than `x`; and colours."""
    names = pd.Series("", index=table.index)
    for column in ["ensemble", *parameter_columns(table), "design"]:
        if column != x and _varies(table, column):
            prefix = "" if column in ("ensemble", "design") else f"{column}="
            values = table[column].astype(object)  # or integers with gaps would become floats
            names += ["" if pd.isna(value) else f" {prefix}{spell(value)}" for value in values]
    clashing = table["key"].groupby([names, table["distance"]]).transform("nunique") > 1
    versions = " version " + table["version"].astype(str) + " (" + table["key"] + ")"
    names = (names + versions.where(clashing, "")).str.strip()
    check_curve_count(names.nunique())
    return names, dict(zip(names.unique(), colours(names.nunique()), strict=True))


def _curves(by_panel: Panels, table: pd.DataFrame, x: str, decorate: Decorator | None) -> list[Any]:
    names, colour_of = _series(table, x)
    # Of two curves the lower is drawn wider, so that both show where they coincide.
    widths = dict(zip(colour_of, (2.0, 1.0), strict=True)) if len(colour_of) == 2 else {}
    grid = table[x].dropna().astype(float)
    extras: dict[str, Any] = {}
    for label, axes, rows in by_panel:
        rows = rows.dropna(subset=x)
        for name, curve in rows.groupby(names[rows.index], sort=False):
            _curve(axes, curve.sort_values(x), x, colour_of[name], widths.get(name, 1.3))
        axes.update_datalim([(grid.min(), 0), (grid.max(), 0)], updatey=False)
        scale_for_grid(axes, grid)
        _scale_for_values(axes, rows)
        for axis in (axes.xaxis, axes.yaxis):
            _thin_log_ticks(axis)
        if decorate:
            extras |= {artist.get_label(): artist for artist in decorate(label, axes)}
    ink = COLOURS[0] if len(colour_of) == 1 else "black"
    return [
        *(Patch(color=colour, label=plain(name)) for name, colour in colour_of.items() if name),
        Line2D([], [], color=ink, label="mean"),
        Patch(color=ink, alpha=0.25, linewidth=0, label="± standard error"),
        Line2D([], [], color=ink, label="standard deviation", **_SPREAD),
        Line2D([], [], color=ink, label="maximum", **_MAXIMUM),
        *extras.values(),
    ]


def _curve(axes: Axes, rows: pd.DataFrame, x: str, colour: Any, width: float) -> None:
    at, mean, sd, sem = (rows[name].to_numpy(float) for name in (x, "mean", "sd", "sem"))
    axes.fill_between(at, mean - sem, mean + sem, color=colour, alpha=0.25, linewidth=0)
    gaps = np.pad(np.isnan(mean), 1, constant_values=True)
    alone = gaps[:-2] & ~gaps[1:-1] & gaps[2:]  # a line and a band would not show these at all
    dotted = np.flatnonzero(alone | (len(at) <= 25)).tolist()
    axes.plot(
        at, mean, "o-", color=colour, linewidth=width, markersize=width + 0.7, markevery=dotted
    )
    if alone.any():
        ends = (mean - sem)[alone], (mean + sem)[alone]
        axes.vlines(at[alone], *ends, color=colour, alpha=0.25, linewidth=4)
    axes.plot(at, sd, color=colour, **_SPREAD)
    for values, fill in ((mean, colour), (sd, "white")):
        # The maximum of a spread that lies along the axis is only noise.
        if np.nanmax(values, initial=0) > 0.05 * np.nanmax(mean, initial=0):
            top = np.nanargmax(values)
            axes.plot(at[top], values[top], color=colour, markerfacecolor=fill, **_MAXIMUM)


def _scale_for_values(axes: Axes, rows: pd.DataFrame) -> None:
    """A logarithmic axis, if a linear one would flatten a good part of the curve."""
    means = rows["mean"].dropna()
    shown = means[means > 1e-12 * means.max()]
    if not len(means):
        _say_why_empty(axes, rows[["undefined", "failed", "too_large"]].sum().idxmax())
    elif len(shown) and shown.quantile(0.25) * _LOG_SPAN < shown.max():
        axes.set_yscale("log")
        spreads = rows.loc[shown.index, "sd"]
        axes.set_ylim(
            min(shown.min(), spreads[spreads > shown.min() / 1e3].min()) / 2,
            2 * max(shown.max(), spreads.max()),
        )
    else:
        start_at_zero(axes, axes.get_ylim()[1] if len(shown) else 1)


def start_at_zero(axes: Axes, top: float) -> None:
    """With a little room at each end, so that markers are whole."""
    axes.set_ylim(-0.03 * top, 1.04 * top)


def _thin_log_ticks(axis: Axis) -> None:
    """No minor ticks over many decades, and plain numbers where a decade's would be too few."""
    if axis.get_scale() != "log":
        return
    low, high = axis.get_view_interval()
    axis.set_minor_formatter(NullFormatter())
    if high > 1e3 * low:
        axis.set_minor_locator(NullLocator())
    elif high < 100 * low:
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 30 * low else (1, 3)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))


def _say_why_empty(axes: Axes, status: object) -> None:
    why = str(status).replace("_", " ")
    axes.text(0.5, 0.5, why, transform=axes.transAxes, ha="center", color=GREY)
    axes.set_yticks([])


def _histograms(by_panel: Panels, table: pd.DataFrame) -> list[Any]:
    names, colour_of = _series(table, None)
    for _, axes, rows in by_panel:
        values = rows["value"].dropna()
        if not len(values):
            _say_why_empty(axes, rows["status"].iloc[0])
            axes.set_xticks([])
            continue
        edges = _bin_edges(values.to_numpy(float))
        for name, own_values in values.groupby(names[values.index], sort=False):
            counts, _ = np.histogram(own_values, edges)
            axes.stairs(counts, edges, fill=True, color=colour_of[name], alpha=0.6)
            axes.axvline(own_values.mean(), color=colour_of[name] if name else "black", linewidth=1)
        axes.locator_params(axis="x", nbins=4)
        axes.locator_params(axis="y", integer=True, nbins=5)
    shades = [
        Patch(color=colour, alpha=0.6, label=plain(name or "distance between two samples"))
        for name, colour in colour_of.items()
    ]
    return [*shades, Line2D([], [], color="black", linewidth=1, label="mean")]


def _bin_edges(values: Floats) -> Floats:
    """About √count bins. Values that step, as counts of edges do, get whole steps in each."""
    low, span = values.min(), np.ptp(values)
    if span <= 1e-9 * values.max():
        return np.asarray(low + np.linspace(-1, 1, 10) * (0.05 * low or 0.5))
    bins = int(np.clip(np.sqrt(len(values)), 5, 40))
    gaps = np.diff(np.sort(values))
    step = gaps[gaps > 1e-9 * span].min()
    steps = (values - low) / step
    if not np.allclose(steps, steps.round(), rtol=0, atol=1e-3):
        return np.linspace(low, values.max(), bins + 1)
    each = np.ceil(round(span / step) / bins)
    return np.asarray(low + step * (np.arange(0, round(span / step) + each + 1, each) - 0.5))
