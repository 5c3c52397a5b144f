"""The figure of a fit: the models' probabilities, and the closest one's parameters and bands."""

from __future__ import annotations

import math
import textwrap
from typing import Any, Protocol

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from netspace.plots.style import COLOURS, Target, drawing, plain

_FITS, _MISSED, _REJECTED = COLOURS[0], COLOURS[1], "#BBBBBB"
_ACROSS = 5
_BINS = 40


class Fit(Protocol):
    """The tables that the figure shows."""

    @property
    def models(self) -> pd.DataFrame: ...
    @property
    def parameters(self) -> pd.DataFrame: ...
    @property
    def properties(self) -> pd.DataFrame: ...
    @property
    def draws(self) -> pd.DataFrame: ...
    @property
    def bands(self) -> pd.DataFrame: ...
    @property
    def notes(self) -> list[str]: ...
    @property
    def best(self) -> str | None: ...
    @property
    def closest(self) -> str: ...


def plot_fit(found: Fit, level: float, path: Target = None) -> Figure:
    """See `Fit.plot`."""

    def of_closest(table: pd.DataFrame) -> pd.DataFrame:
        return table[table["model"] == found.closest]

    tests = of_closest(found.properties)
    missed = set(tests["property"][tests["p_value"] <= level])
    bands = found.bands[found.bands["property"].isin(tests["property"])]
    bands = bands.sort_values("percentile", key=pd.isna, kind="stable")  # distributions go first
    rows = math.ceil((bands["property"].nunique() + 1) / _ACROSS)
    heights = [max(2.3, 0.6 + 0.19 * len(found.models)), 1.8 * rows + 0.3]
    with drawing(path, (10.4, sum(heights) + 0.6)) as figure:
        grid = figure.add_gridspec(2, 2, height_ratios=heights, width_ratios=[1, 1.6])
        figure.suptitle(plain(str(found).partition("\n")[0]), fontsize=10, fontweight="bold")
        _draw_probabilities(figure.add_subfigure(grid[0, 0]).subplots(), found.models, level)
        colour = _FITS if found.best else _REJECTED
        estimates, draws = of_closest(found.parameters), of_closest(found.draws)
        _draw_parameters(figure.add_subfigure(grid[0, 1]), found, estimates, draws, colour)
        _draw_bands(figure.add_subfigure(grid[1, :]), bands, rows, found.closest, missed)
        caveats = [
            f"About {found.closest}: {note}." for note in of_closest(found.models)["note"] if note
        ]
        if remarks := " ".join([*caveats, *found.notes]):
            figure.supxlabel(plain(textwrap.fill(remarks, 170)), fontsize=7)
    return figure


def _draw_probabilities(axes: Axes, models: pd.DataFrame, level: float) -> None:
    places, fitting = np.arange(len(models)), models["fit_p_value"] > level
    probabilities = models["probability"].fillna(0)
    bars = axes.barh(places, probabilities, color=np.where(fitting, _FITS, _REJECTED))
    verdicts = [
        "not fitted" if np.isnan(p) else f"p = {p:.2g}" if p > level else "rejected"
        for p in models["fit_p_value"]
    ]
    axes.bar_label(bars, verdicts, padding=3, fontsize=7)
    names = [plain(textwrap.shorten(name, 36, placeholder=" …")) for name in models["model"]]
    axes.set_yticks(places, names)
    axes.set(xlim=(0, 1.25), ylim=(len(models) - 0.4, -0.6), xticks=np.linspace(0, 1, 5))
    axes.spines["bottom"].set_bounds(0, 1)
    axes.set_xlabel("probability, if one of these made it")


def _draw_parameters(
    part: SubFigure, found: Fit, estimates: pd.DataFrame, draws: pd.DataFrame, colour: str
) -> None:
    if not len(estimates):
        return
    kind = "parameters of" if found.best else "closest parameters of the rejected"
    part.suptitle(plain(f"The {kind} {found.closest}, with 90% intervals"), fontsize=9)
    panels = part.subplots(1, len(estimates), squeeze=False)[0]
    for axes, row in zip(panels, estimates.to_dict("records"), strict=True):
        values = draws["value"][draws["parameter"] == row["parameter"]].to_numpy()
        _draw_distribution(
            axes, values if len(values) else np.array([row["estimate"]]), row, colour
        )
        axes.set_xlabel(plain(f"{row['parameter']} = {row['estimate']:.3g}"))
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)


def _draw_distribution(axes: Axes, values: Any, row: dict[Any, Any], colour: str) -> None:
    """Over the whole of the range that was tried, which shows how much the network has told."""
    scale, _, ends = row["range"].partition(":")
    low, high = map(float, ends.split(":")) if ends else (values.min(), values.max())
    distinct, counts = np.unique(values, return_counts=True)
    if (distinct % 1 == 0).all() and high - low <= _BINS and (high - low > 1 or not ends):
        axes.bar(distinct, counts, color=colour)
        axes.set_xlim(low - 1, high + 1)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    elif scale == "log":
        axes.hist(values, np.geomspace(low, high, _BINS + 1).tolist(), color=colour)
        if high > 20 * low:
            axes.set_xscale("log")
    else:
        axes.hist(values, _BINS if ends else _BINS // 3, range=(low, high), color=colour)
    if len(distinct) > 1:
        where = axes.get_xaxis_transform()
        axes.plot([row["low"], row["high"]], [0.96, 0.96], color="black", transform=where)
        axes.plot(row["estimate"], 0.96, "o", color="black", markersize=3, transform=where)
    axes.margins(y=0.12)


def _draw_bands(
    part: SubFigure, bands: pd.DataFrame, rows: int, model: str, missed: set[str]
) -> None:
    panels = iter(part.subplots(rows, _ACROSS, squeeze=False).ravel())
    for (name, band), axes in zip(bands.groupby("property", sort=False), panels, strict=False):
        _draw_band(axes, band)
        title = f"{name!s}: missed" if name in missed else name
        axes.set_title(plain(title), color=_MISSED if name in missed else "black")
    spare = list(panels)
    for axes in spare:
        axes.set_axis_off()
    keys = [Line2D([], [], color="black", marker="."), Patch(color=_FITS, alpha=0.3, linewidth=0)]
    labels = ["the network", plain(textwrap.fill(f"90% of the samples of the fitted {model}", 24))]
    spare[0].legend(keys, labels, loc="center")


def _draw_band(axes: Axes, band: pd.DataFrame) -> None:
    is_profile = band["percentile"].notna().all()
    places = band["percentile"] if is_profile else np.arange(1, len(band) + 1)
    if len(band) == 1:
        axes.vlines(places, band["low"], band["high"], color=_FITS, alpha=0.3, linewidth=20)
        axes.set_xticks([])
    else:
        axes.fill_between(places, band["low"], band["high"], color=_FITS, alpha=0.3, linewidth=0.8)
        axes.set_xlabel("percentile" if is_profile else "number")
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.plot(places, band["network"], color="black", marker=".", markersize=3, linewidth=1)
    values = band[["network", "low", "high"]].to_numpy()
    if values.max() > 50 * max(values.min(), 1):  # or a hub would flatten all the rest
        axes.set_yscale("symlog", linthresh=1, linscale=0.4)
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.12g}"))
        axes.set_ylim(bottom=None if values.min() < -1 else max(0.8 * values.min(), 0))
