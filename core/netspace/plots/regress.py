"""The figure of `regress`: how much each distance or term explains, and the adjusted map."""

from __future__ import annotations

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from netspace.common.errors import require
from netspace.plots.style import GREY, Target, colours, drawing, plain
from netspace.stats.significance import LEVEL

_MOST_BARS = 30
_GROUPS_IN_LEGEND = 15
_NAMED_OUTLIERS = 8
_SHAPES = "o^sDv"
_FACES = {True: "#333333", False: "white"}
VERDICTS = {True: f"adjusted p ≤ {LEVEL}", False: "not significant"}


def plot_regress(table: pd.DataFrame, path: Target = None) -> Figure:
    """Draw a table from `regress`.

    It shows the graphs on the map of the first row's distance, with the covariates taken out.
    Beside it are the shares that the column explains under each distance or, if there is only one,
    those of each term.

    Parameters
    ----------
    table : DataFrame
        As `regress` returns it, or some of its rows.
    path : str or path, optional
        A .png, .svg or .pdf file to save the figure to.

    Returns
    -------
    matplotlib.figure.Figure
    """
    require("r2" in table and "by" in table.attrs, "give a table from `regress`")
    about, rows = table.attrs, pd.DataFrame(table).dropna(subset="r2")
    require(len(rows), "there is nothing to draw: no distance has a value")
    several = rows["distance"].nunique() > 1
    if several:
        rows = rows[rows["term"] == rows["term"].iloc[0]]
    rows = rows.head(_MOST_BARS)
    has_map = about.get("map", {}).get("distance") in set(rows["distance"])
    with drawing(path, (8.6 if has_map else 4.5, max(3.8, 1.3 + 0.19 * len(rows)))) as figure:
        figure.suptitle(title(about), fontweight="bold", wrap=True)
        grid = figure.add_gridspec(1, 2, width_ratios=[1, 1.5]) if has_map else None
        bars = figure.add_subplot(grid[0]) if grid else figure.add_subplot()
        _shares(bars, rows, "distance" if several else "term")
        if grid:
            _map(figure.add_subplot(grid[1]), about, picked=several)
        figure.legend(handles=verdict_patches(), loc="outside lower left", ncols=2)
    return figure


def title(about: dict[Any, Any]) -> str:
    adjusted = f", adjusted for {', '.join(about['adjust'])}" if about["adjust"] else ""
    return plain(f"{about['by']}{adjusted} ({about['graphs']:,} graphs)")


def verdict_patches() -> list[Patch]:
    """The legend of bars that are filled where they are significant."""
    return [
        Patch(facecolor=_FACES[significant], edgecolor=_FACES[True], label=verdict)
        for significant, verdict in VERDICTS.items()
    ]


def ranked_bars(axes: Axes, rows: pd.DataFrame, lengths: Any, names: Any, inks: Any = None) -> None:
    """A bar for each row from the top down, with its adjusted p-value, filled if that is small."""
    inks = [_FACES[True]] * len(rows) if inks is None else inks
    p_values = rows["p_adjusted"].tolist()
    faces = [ink if p <= LEVEL else "white" for ink, p in zip(inks, p_values, strict=True)]
    bars = axes.barh(range(len(rows)), lengths, 0.7, color=faces, edgecolor=inks, linewidth=0.7)
    axes.bar_label(bars, [f"p = {p:.2g}" for p in p_values], padding=3, fontsize=6, color=GREY)
    axes.set_yticks(range(len(rows)), list(map(plain, names)))
    axes.tick_params(axis="y", length=0)
    axes.set_ylim(max(len(rows), 6) - 0.4, -0.6)
    axes.margins(x=0.3)


def _shares(axes: Axes, rows: pd.DataFrame, named_by: str) -> None:
    ranked_bars(axes, rows, rows["r2"], rows[named_by])
    axes.set_title(plain(rows["term" if named_by == "distance" else "distance"].iloc[0]))
    axes.set_xlabel("$R^2$, the share of the squared distances")


def _map(axes: Axes, about: dict[Any, Any], *, picked: bool) -> None:
    plane = about["map"]
    points, values = np.column_stack([plane["x"], plane["y"]]), np.array(plane["values"])
    size = float(np.clip(2000 / len(points), 4, 24))
    if plane["subjects"]:
        subjects, order = np.array(plane["subjects"]), np.argsort(values, kind="stable")
        paths = [points[order[subjects[order] == each]] for each in np.unique(subjects)]
        axes.add_collection(LineCollection(paths, colors="#CCCCCC", linewidths=0.4, zorder=0))
    if plane["levels"]:
        _groups(axes, points, values, plane["levels"], size)
    else:
        dots = axes.scatter(plane["x"], plane["y"], s=size, c=values, linewidths=0)
        axes.figure.colorbar(dots, ax=axes, label=plain(about["by"]), fraction=0.05)
    for name in plane["outliers"][:_NAMED_OUTLIERS]:
        place = tuple(points[plane["graphs"].index(name)])
        axes.annotate(plain(name), place, (4, 3), textcoords="offset points", fontsize=6)

    removed = [*about["adjust"], *(["subjects"] if plane["stratum"] == "within subjects" else [])]
    heading = f"the graphs under {plane['distance']}"
    heading += ", the clearest distance" if picked else ""
    heading += f"\nwith {', '.join(removed)} taken out" if removed else ""
    axes.set_title(plain(heading), wrap=True)
    first, second = plane["shares"]
    axes.set_xlabel(f"first principal coordinate ({first:.0%})")
    axes.set_ylabel(f"second principal coordinate ({second:.0%})")
    axes.set(xticks=[], yticks=[])
    axes.set_aspect("equal", adjustable="datalim")


def _groups(axes: Axes, points: Any, values: Any, levels: list[str], size: float) -> None:
    """Each group's graphs, and a cross at their centre."""
    styles = zip(levels, colours(len(levels)), cycle(_SHAPES), strict=False)
    dots, names = [], []
    for number, (level, colour, shape) in enumerate(styles):
        if len(own := points[values == number]):
            x, y = own.T
            dots.append(axes.scatter(x, y, s=size, color=colour, marker=shape, alpha=0.7, lw=0))
            names.append(plain(f"{level} ({len(own):,})"))
            axes.plot(x.mean(), y.mean(), "X", color=colour, mec="black", mew=0.6, ms=8)
    if len(dots) <= _GROUPS_IN_LEGEND:
        (centre,) = axes.plot([], [], "X", color="white", mec="black", mew=0.6, ms=7)
        axes.legend([*dots, centre], [*names, "centre"], loc="upper left", bbox_to_anchor=(1, 1))
