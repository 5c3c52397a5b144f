"""The figure of `between`: distances ranked by effect, or their energy along a range."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from netspace.common.errors import require
from netspace.common.notation import spell
from netspace.plots.regress import VERDICTS
from netspace.plots.style import (
    COLOURS,
    GREY,
    Target,
    colours,
    drawing,
    panels,
    plain,
    scale_for_grid,
)
from netspace.stats.significance import LEVEL

_OPTIONAL_COLUMNS: dict[str, Any] = {
    "aligned": False,
    "energy_sem": np.nan,
    "effect_low": np.nan,
    "effect_high": np.nan,
}
_ALIGNED_MARK = "†"


def plot_between(table: pd.DataFrame, path: Target = None) -> Figure:
    """Draw a table from `between`.

    It shows each distance's effect with its 95% interval, and beside that the graphs themselves
    as the best distance places them. A range gets a panel of energies for each distance instead.

    Parameters
    ----------
    table : DataFrame
        As `between` returns it, or some of its rows.
    path : str or path, optional
        A .png, .svg or .pdf file to save the figure to.

    Returns
    -------
    matplotlib.figure.Figure
    """
    require("energy" in table and len(table), "give a table from `between`")
    parameters = list(table.columns[: list(table.columns).index("distance")])
    table = table.assign(significant=table["p_adjusted"] <= LEVEL)
    for name, fallback in _OPTIONAL_COLUMNS.items():
        table[name] = table.get(name, fallback)
    return _along_range(table, parameters, path) if parameters else _ranking(table, path)


def _title(figure: Figure, table: pd.DataFrame) -> None:
    sides = (plain(table.attrs.get(side, side.upper())) for side in "ab")
    figure.suptitle("  against  ".join(sides), fontweight="bold", wrap=True)


def _label(distance: str, aligned: bool) -> str:
    return f"{plain(distance)} {_ALIGNED_MARK}" if aligned else plain(distance)


def _legend(figure: Figure, table: pd.DataFrame, ink: Any, curves: list[Any]) -> None:
    handles = [*curves]
    for significant, verdict in VERDICTS.items():
        handles.append(Line2D([], [], label=verdict, **_marker(ink, significant)))
    if table["aligned"].any():
        meaning = f"{_ALIGNED_MARK} aligned: matches nodes by label"
        handles.append(Line2D([], [], linestyle="", label=meaning))
    figure.legend(handles=handles, loc="outside lower center", ncols=min(len(handles), 4))


def _ranking(table: pd.DataFrame, path: Target) -> Figure:
    has_map = table.attrs.get("map", {}).get("distance") in set(table["distance"])
    size = (8, max(3.6, 1.3 + 0.19 * len(table))) if has_map else (5, 1.5 + 0.19 * len(table))
    with drawing(path, size) as figure:
        _title(figure, table)
        _effects(figure.add_subplot(1, 2 if has_map else 1, 1), table)
        if has_map:
            _graphs(figure.add_subplot(1, 2, 2), table)
        _legend(figure, table, "black", [])
    return figure


def _effects(axes: Axes, table: pd.DataFrame) -> None:
    """The axis takes in 0 and the intervals, so that small effects are not lost on it."""
    rows = np.arange(len(table))
    axes.hlines(rows, table["effect_low"], table["effect_high"], color=GREY, linewidth=1)
    for significant in VERDICTS:
        chosen = (table["significant"] == significant).to_numpy()
        axes.plot(table["effect"][chosen], rows[chosen], **_marker("black", significant))
    for row in np.flatnonzero(table["effect"].isna()).tolist():
        status = table["status"].iloc[row]
        why = "constant" if status == "ok" else status.replace("_", " ")
        axes.annotate(why, (0, row), (4, 0), textcoords="offset points", va="center", color=GREY)
    axes.axvline(0, color="black", linewidth=0.6, zorder=0)
    ends = np.append(table[["effect", "effect_low", "effect_high"]].to_numpy(float), 0)
    low, high = np.nanmin(ends), np.nanmax(ends)
    if low == high:
        high = 1
    margin = 0.04 * (high - low)
    axes.set(xlim=(low - margin, high + margin), ylim=(len(table) - 0.4, -0.6))
    axes.set_yticks(rows, list(map(_label, table["distance"], table["aligned"])))
    axes.set_xlabel(
        "effect size (1 is complete separation), with a 95% interval\n"
        "near 0 the interval is cautious, and the p-value is the test"
    )


def _graphs(axes: Axes, table: pd.DataFrame) -> None:
    plane = table.attrs["map"]
    for side, points, colour, shape in zip("ab", plane["points"], COLOURS, "o^", strict=False):
        label = f"{side.upper()}: {plain(table.attrs[side])}"
        x, y = np.transpose(points)
        axes.scatter(x, y, s=16, color=colour, marker=shape, alpha=0.7, linewidths=0, label=label)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_title(f"the graphs under {plain(plane['distance'])}, the largest effect")
    axes.set(xlabel="first principal coordinate", ylabel="second principal coordinate")
    axes.legend(frameon=True, fontsize=7)


def _along_range(table: pd.DataFrame, parameters: list[str], path: Target) -> Figure:
    """A panel for each distance, the best first. Any further parameter gives a curve a value."""
    numeric = [name for name in parameters if table[name].dtype.kind in "iuf"]
    x = max(numeric or parameters, key=lambda name: table[name].nunique())
    names = pd.Series("", index=table.index)
    for other in (name for name in parameters if name != x):
        names += f" {other}=" + table[other].map(spell)
    colour_of = dict(zip(names.unique(), colours(names.nunique()), strict=True))
    ranked = table.groupby("distance")["effect"].mean().sort_values(ascending=False).index
    with panels(path, len(ranked)) as (figure, grid):
        _title(figure, table)
        for label, axes in zip(ranked, grid, strict=True):
            rows = table[table["distance"] == label]
            axes.set_title(_label(label, rows["aligned"].any()), loc="right", fontweight="bold")
            for name, curve in rows.groupby(names[rows.index], sort=False):
                _curve(axes, curve.sort_values(x), x, colour_of[name])
            _frame(axes, rows, x)
        columns = grid[0].get_gridspec().ncols  # type: ignore[union-attr]
        for axes in grid[-columns:]:
            axes.set_xlabel(plain(x))
        figure.supylabel("energy ± standard error", fontsize=9)
        curves = [Patch(color=colour_of[name], label=plain(name)) for name in colour_of if name]
        _legend(figure, table, "black" if curves else COLOURS[0], curves)
    return figure


def _marker(colour: Any, filled: bool) -> dict[str, Any]:
    face = colour if filled else "white"
    return {"color": colour, "mfc": face, "marker": "o", "ms": 3.5, "mew": 0.7, "linestyle": ""}


def _curve(axes: Axes, rows: pd.DataFrame, x: str, colour: Any) -> None:
    at = rows[x] if rows[x].dtype.kind in "iuf" else rows[x].map(spell).map(plain)
    axes.plot(at, rows["energy"], color=colour, linewidth=1.1)
    low, high = rows["energy"] - rows["energy_sem"], rows["energy"] + rows["energy_sem"]
    axes.fill_between(at, low, high, color=colour, alpha=0.25, linewidth=0)
    for significant in VERDICTS:
        chosen = rows["significant"] == significant
        axes.plot(at[chosen], rows["energy"][chosen], **_marker(colour, significant))


def _frame(axes: Axes, rows: pd.DataFrame, x: str) -> None:
    if rows["energy"].isna().all():
        why = rows["status"].iloc[0].replace("_", " ")
        axes.text(0.5, 0.5, why, transform=axes.transAxes, ha="center", color=GREY)
        axes.set(xticks=[], yticks=[])
        return
    axes.axhline(0, color=GREY, linewidth=0.5, zorder=0)
    if rows[x].dtype.kind in "iuf":
        scale_for_grid(axes, rows[x])
