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

_LEVEL = 0.05
_VERDICTS = {True: f"adjusted p ≤ {_LEVEL}", False: "not significant"}


def plot_between(table: pd.DataFrame, path: Target = None) -> Figure:
    """Draw a table from `between`. `path` may end in .png, .svg or .pdf."""
    require("energy" in table and len(table), "give a table from `between`")
    parameters = list(table.columns[: list(table.columns).index("distance")])
    table = table.assign(significant=table["p_adjusted"] <= _LEVEL)
    return _along_range(table, parameters, path) if parameters else _ranking(table, path)


def _title(figure: Figure, table: pd.DataFrame) -> None:
    sides = (plain(table.attrs.get(side, side.upper())) for side in "ab")
    figure.suptitle("  against  ".join(sides), fontweight="bold", wrap=True)


def _ranking(table: pd.DataFrame, path: Target) -> Figure:
    shades = {True: COLOURS[0], False: "#BBBBBB"}
    with drawing(path, (5, 1.3 + 0.19 * len(table))) as figure:
        _title(figure, table)
        axes, rows = figure.add_subplot(), np.arange(len(table))
        axes.barh(
            rows, table["effect"].fillna(0), color=[shades[it] for it in table["significant"]]
        )
        for row in np.flatnonzero(table["effect"].isna()).tolist():
            why = table["status"].iloc[row].replace("ok", "constant").replace("_", " ")
            axes.text(0.01, row, why, va="center", color=GREY, fontsize=7)
        axes.axvline(0, color="black", linewidth=0.6)
        axes.set_yticks(rows, [plain(label) for label in table["distance"]])
        axes.set(xlabel="effect size (1 is complete separation)", ylim=(len(table) - 0.4, -0.6))
        axes.set_xlim(min(0, table["effect"].min()) - 0.02, 1)
        legend = [Patch(color=shades[it], label=label) for it, label in _VERDICTS.items()]
        figure.legend(handles=legend, loc="outside lower center", ncols=2)
    return figure


def _along_range(table: pd.DataFrame, parameters: list[str], path: Target) -> Figure:
    """A panel for each distance, the best first. Any further parameter gives a curve a value."""
    x = max(parameters, key=lambda name: (table[name].dtype.kind in "iuf", table[name].nunique()))
    names = pd.Series("", index=table.index)
    for other in (name for name in parameters if name != x):
        names += f" {other}=" + table[other].map(spell)
    colour_of = dict(zip(names.unique(), colours(names.nunique()), strict=True))
    ranked = table.groupby("distance")["effect"].mean().sort_values(ascending=False).index
    with panels(path, len(ranked)) as (figure, grid):
        _title(figure, table)
        for label, axes in zip(ranked, grid, strict=True):
            axes.set_title(plain(label), loc="right", fontweight="bold")
            rows = table[table["distance"] == label]
            for name, curve in rows.groupby(names[rows.index], sort=False):
                _curve(axes, curve.sort_values(x), x, colour_of[name])
            _frame(axes, rows, x)
        columns = grid[0].get_gridspec().ncols  # type: ignore[union-attr]
        for axes in grid[-columns:]:
            axes.set_xlabel(plain(x))
        figure.supylabel("energy", fontsize=9)
        legend: list[Any] = [Patch(color=it, label=plain(k)) for k, it in colour_of.items() if k]
        ink = "black" if legend else COLOURS[0]
        for significant, verdict in _VERDICTS.items():
            legend.append(Line2D([], [], label=verdict, **_marker(ink, significant)))
        figure.legend(handles=legend, loc="outside lower center", ncols=min(len(legend), 4))
    return figure


def _marker(colour: Any, filled: bool) -> dict[str, Any]:
    face = colour if filled else "white"
    return {"color": colour, "mfc": face, "marker": "o", "ms": 3.5, "mew": 0.7, "linestyle": ""}


def _curve(axes: Axes, rows: pd.DataFrame, x: str, colour: Any) -> None:
    at = rows[x] if rows[x].dtype.kind in "iuf" else rows[x].map(spell).map(plain)
    axes.plot(at, rows["energy"], color=colour, linewidth=1.1)
    for significant in _VERDICTS:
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
