"""A sweep's figure: a panel for each distance."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from netspace.errors import require, unknown
from netspace.notation import spell
from netspace.output import parameter_columns
from netspace.plots.style import COLOURS, GREY, Target, colours, panels, plain, scale_for_grid

Decorator = Callable[[str, Axes], Sequence[Any]]
"""Draws on the panel of the distance with this label, and returns what the legend should show."""

_MAX_CURVES = 30
_LOG_SPAN = 100
"""A panel whose means span more than this factor gets a logarithmic axis."""


def plot(
    table: pd.DataFrame,
    path: Target = None,
    *,
    x: str | None = None,
    title: str | None = None,
    decorate: Decorator | None = None,
) -> Figure:
    """Draw a summary as curves, or a single point's raw results as histograms.

    `x` is the parameter along the axis, by default the one with the most values. Any other that
    varies gives a curve for each value. `path` may end in .png, .svg or .pdf.
    """
    require(len(table), "there is nothing to plot")
    parameters = parameter_columns(table)
    varying = [name for name in parameters if table[name].nunique() > 1]
    fixed = [
        f"{name}={spell(table[name].dropna().iloc[0])}"
        for name in parameters
        if name not in varying and table[name].notna().any()
    ]
    title = title or " ".join([", ".join(table["ensemble"].unique()), *fixed])
    labels = list(table["distance"].unique())
    with panels(path, len(labels)) as (figure, grid):
        figure.suptitle(plain(title), fontweight="bold")
        by_panel = [
            (label, axes, table[table["distance"] == label])
            for label, axes in zip(labels, grid, strict=True)
        ]
        for label, axes, _ in by_panel:
            axes.set_title(plain(label), loc="right", fontweight="bold")
        if "mean" in table:
            x = x or axis_of(table)
            require(x, "no number varies here: for one point's histograms, plot its raw results")
            if x not in parameters:
                raise unknown("parameter", str(x), parameters)
            legend = _curves(figure, by_panel, table, str(x), decorate)
        else:
            require(not axis_of(table), "these raw results have several points: plot their summary")
            legend = _histograms(figure, by_panel, table)
        figure.legend(
            handles=legend,
            loc="outside lower center",
            ncols=min(len(legend), max(2, int(figure.get_figwidth() / 1.5))),
        )
    return figure


def axis_of(table: pd.DataFrame) -> str | None:
    """The numeric parameter with the most values, if any has more than one."""
    counts = {
        name: table[name].nunique()
        for name in parameter_columns(table)
        if table[name].dtype.kind in "iuf"
    }
    return max(counts, key=counts.__getitem__) if max(counts.values(), default=0) > 1 else None


def _series(table: pd.DataFrame, x: str | None) -> pd.Series[str]:
    """For each row, the name of its curve: whatever differs among the rows, other than `x`."""
    names = pd.Series("", index=table.index)
    for column in ["ensemble", *parameter_columns(table), "design"]:
        if column != x and table[column].nunique() > 1:
            prefix = "" if column in ("ensemble", "design") else f"{column}="
            names += table[column].map(
                lambda it, p=prefix: "" if pd.isna(it) else f" {p}{spell(it)}"
            )
    clashing = table["key"].groupby([names, table["distance"]]).transform("nunique") > 1
    names += (" version " + table["version"].astype(str) + " (" + table["key"] + ")").where(
        clashing, ""
    )
    require(
        names.nunique() <= _MAX_CURVES,
        f"that is {names.nunique()} curves a panel: fix some parameters",
    )
    return names.str.strip()


Panels = list[tuple[str, Axes, pd.DataFrame]]


def _curves(
    figure: Figure, by_panel: Panels, table: pd.DataFrame, x: str, decorate: Decorator | None
) -> list[Any]:
    names = _series(table, x)
    colour_of = dict(zip(names.unique(), colours(names.nunique()), strict=True))
    extras = {}
    for label, axes, rows in by_panel:
        rows = rows.dropna(subset=x)
        for name, curve in rows.groupby(names[rows.index], sort=False):
            _curve(axes, curve.sort_values(x), x, colour_of[name])
        grid = table[x].dropna().astype(float)
        axes.update_datalim([(grid.min(), 0), (grid.max(), 0)], updatey=False)
        scale_for_grid(axes, grid)
        _scale_for_values(axes, rows)
        extras |= {it.get_label(): it for it in (decorate(label, axes) if decorate else [])}
    columns = by_panel[0][1].get_gridspec().ncols  # type: ignore[union-attr]
    for _, axes, _ in by_panel[-columns:]:
        axes.set_xlabel(plain(x))
    figure.supylabel("distance", fontsize=9)
    ink = COLOURS[0] if len(colour_of) == 1 else "black"
    return [
        *(Patch(color=colour, label=plain(name)) for name, colour in colour_of.items() if name),
        Line2D([], [], color=ink, label="mean"),
        Patch(color=ink, alpha=0.25, linewidth=0, label="± standard error"),
        Line2D([], [], color=ink, linestyle="--", linewidth=0.8, label="standard deviation"),
        Line2D([], [], color=ink, marker="v", linestyle="", markersize=5, label="maximum"),
        *extras.values(),
    ]


def _curve(axes: Axes, rows: pd.DataFrame, x: str, colour: Any) -> None:
    at, mean, sd, sem = (rows[name].to_numpy(float) for name in (x, "mean", "sd", "sem"))
    axes.fill_between(at, mean - sem, mean + sem, color=colour, alpha=0.25, linewidth=0)
    axes.plot(
        at, mean, color=colour, linewidth=1.3, marker="o" if len(at) <= 25 else "", markersize=2
    )
    axes.plot(at, sd, color=colour, linewidth=0.8, linestyle="--")
    for values, fill in ((mean, colour), (sd, "white")):
        if np.nanmax(values, initial=0) > 0:
            top = np.nanargmax(values)
            axes.plot(
                at[top],
                values[top],
                "v",
                color=colour,
                markerfacecolor=fill,
                markersize=4.5,
                markeredgewidth=0.7,
            )


def _scale_for_values(axes: Axes, rows: pd.DataFrame) -> None:
    """A logarithmic axis, if a linear one would flatten a good part of the curve."""
    means = rows["mean"].dropna()
    shown = means[means > 1e-12 * means.max()]
    if not len(means):
        _say_why_empty(
            axes,
            "too large"
            if rows["too_large"].any()
            else "failed"
            if rows["failed"].any()
            else "undefined",
        )
    elif len(shown) and shown.quantile(0.25) * _LOG_SPAN < shown.max():
        axes.set_yscale("log")
        spreads = rows.loc[shown.index, "sd"]
        axes.set_ylim(
            min(shown.min(), spreads[spreads > shown.min() / 1e3].min()) / 2,
            2 * max(shown.max(), spreads.max()),
        )
    else:
        axes.set_ylim(0, 1.06 * axes.get_ylim()[1])


def _say_why_empty(axes: Axes, why: str) -> None:
    axes.text(0.5, 0.5, why, transform=axes.transAxes, ha="center", color=GREY)
    axes.set_yticks([])


def _histograms(figure: Figure, by_panel: Panels, table: pd.DataFrame) -> list[Any]:
    names = _series(table, None)
    colour_of = dict(zip(names.unique(), colours(names.nunique()), strict=True))
    for _, axes, rows in by_panel:
        values = rows["value"].dropna()
        if not len(values):
            _say_why_empty(axes, rows["status"].iloc[0])
            continue
        margin = 0 if np.ptp(values) > 1e-9 * values.max() else 0.05 * values.max() or 0.5
        bins = int(np.clip(np.sqrt(len(values)), 5, 40))
        edges = np.linspace(values.min() - margin, values.max() + margin, bins + 1)
        for name, its in values.groupby(names[values.index], sort=False):
            axes.stairs(
                np.histogram(its, edges)[0], edges, fill=True, color=colour_of[name], alpha=0.6
            )
            axes.axvline(its.mean(), color="black", linewidth=1)
        axes.locator_params(axis="x", nbins=4)
        axes.locator_params(axis="y", integer=True, nbins=5)
    figure.supylabel("pairs", fontsize=9)
    shades = [
        Patch(color=it, alpha=0.6, label=plain(name or "distance between two samples"))
        for name, it in colour_of.items()
    ]
    return [*shades, Line2D([], [], color="black", linewidth=1, label="mean")]
