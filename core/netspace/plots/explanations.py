"""The figure of `explain` for two graphs: what changed, and what counts most."""

from __future__ import annotations

import math
import textwrap
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from netspace.common.errors import require
from netspace.plots.explain_cohort import plot_explain_cohort
from netspace.plots.style import COLOURS, GREY, Target, drawing, plain

_BARS, _LABELS, _MOST_DOTS, _MOST_POINTS = 15, 6, 60, 4_000
_LEAST_PART, _MOST_CURVES = 0.02, 5
_PANEL_INCHES = 3.9
_EDGE_LOOKS: dict[str, dict[str, Any]] = {
    "kept": {"color": "#C8C8C8", "linewidth": 0.5},
    "lower": {"color": COLOURS[4], "linewidth": 0.5, "alpha": 0.6},
    "higher": {"color": COLOURS[5], "linewidth": 0.5, "alpha": 0.6},
    "lost": {"color": COLOURS[1], "linewidth": 0.9, "linestyle": (0, (3, 1))},
    "gained": {"color": COLOURS[0], "linewidth": 0.9},
}


def plot_explanation(table: pd.DataFrame, path: Target = None) -> Figure:
    """Draw a table from `explain`.

    Graphs on one node set are drawn in one layout, with the edges gained, lost and kept. For a
    distance that is not aligned, the two descriptors are drawn together.

    Parameters
    ----------
    table : DataFrame
        As `explain` returns it.
    path : str or path, optional
        A .png, .svg or .pdf file to save the figure to.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if "by" in table.attrs:
        return plot_explain_cohort(table, path)
    require("share" in table and "value" in table.attrs, "give a table from `explain`")
    about, names = table.attrs, [plain(name) for name in table.attrs["names"]]
    table = pd.DataFrame(dict(table.items()))  # or pandas would copy `attrs` at every step
    parts = {
        part: axis
        for part, axis in about.get("axes", {}).items()
        if not part or table["share"][table["part"] == part].sum() >= _LEAST_PART
    }
    count = ("drawing" in about) + len(parts) + 1
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    with drawing(path, (_PANEL_INCHES * columns, 0.3 + 0.92 * _PANEL_INCHES * rows)) as figure:
        title = f"{plain(about['distance'])} = {about['value']:.4g} from {names[0]} to {names[1]}"
        figure.suptitle(title, fontweight="bold", wrap=True)
        panels = (figure.add_subplot(rows, columns, place + 1) for place in range(count))
        if "drawing" in about:
            _graphs(next(panels), about["drawing"])
        for part, (axis_names, quantity) in parts.items():
            entries = table[table["part"] == part] if part else table
            axes = next(panels)
            _descriptors(axes, entries, axis_names, quantity, names)
            if part:
                axes.set_title(f"{plain(part)}: {entries['share'].sum():.0%} of the distance")
        _largest(next(panels), table)
    return figure


def _graphs(axes: Axes, shown: dict[str, Any]) -> None:
    count, changes = len(shown["nodes"]), np.array(shown["changes"])
    ends = np.array([shown["sources"], shown["targets"]], dtype=int).T
    union = nx.empty_graph(count)
    union.add_edges_from(ends.tolist())
    union.add_edges_from(((count, node) for node in range(count)), weight=0.1)  # holds the pieces
    layout = nx.spring_layout(union, seed=0, iterations=100)
    places = np.array([layout[node] for node in range(count)])
    for change, look in _EDGE_LOOKS.items():
        if len(segments := places[ends[changes == change]]):
            label = f"{change} ({len(segments):,})"
            axes.add_collection(LineCollection(list(segments), label=label, **look))
    importance = np.array(shown["importance"])
    sizes = 3 + min(70, 3000 / count) * importance / (importance.max() or 1)
    x, y = places.T
    axes.scatter(x, y, s=sizes, color="#333333", edgecolors="white", linewidths=0.3, zorder=3)
    labelled: list[int] = []
    for node in np.flatnonzero(importance[:_LABELS]).tolist():
        gaps = np.abs(places[labelled] - places[node]) / np.ptp(places, axis=0).clip(1e-9)
        if not (gaps < [0.15, 0.04]).all(axis=1).any():  # it would cover another
            labelled.append(node)
            box = {"facecolor": "white", "alpha": 0.75, "pad": 0.6, "linewidth": 0}
            text = _short(shown["nodes"][node])
            axes.annotate(text, places[node], (4, 4), textcoords="offset points", bbox=box)
    nodes, edges = shown["whole"]
    title = "both graphs in one layout"
    if count < nodes or len(changes) < edges:
        title = (
            f"what changed most:\n{count:,} of {nodes:,} nodes, {len(changes):,} of {edges:,} edges"
        )
    axes.set_title(title)
    axes.set_axis_off()
    if len(changes):
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, 0), ncols=3, fontsize=7)


def _descriptors(
    axes: Axes, entries: pd.DataFrame, axis_names: list[str], quantity: str, names: list[str]
) -> None:
    numeric = all(entries[name].dtype.kind in "iuf" for name in axis_names)
    if "a" not in entries or entries["a"].isna().all():
        ordered = entries.sort_values(axis_names)
        axes.fill_between(ordered[axis_names[0]], ordered["share"], step="mid", color=GREY)
        axes.set(xlabel=plain(axis_names[0]), ylabel="share of the distance")
    elif len(entries) == 1:
        axes.bar([0, 1], entries[["a", "b"]].iloc[0], color=COLOURS[:2], tick_label=names)
        axes.set_ylabel(plain(quantity))
    elif numeric and len(axis_names) == 1:
        _curves(axes, entries.sort_values(axis_names), axis_names[0], quantity, names)
    elif numeric and len(axis_names) == 2:
        _plane(axes, entries, axis_names, quantity, names)
    elif len(axis_names) == 2 and entries[axis_names[1]].dtype.kind in "iuf":
        _curves_side_by_side(axes, entries, axis_names, quantity, names)
    else:
        _one_against_other(axes, entries, quantity, names)


def _curves(axes: Axes, entries: pd.DataFrame, x: str, quantity: str, names: list[str]) -> None:
    """The two descriptors along their axis, over a shading of where the distance arises."""
    entries = entries[np.isfinite(entries[x])]
    entries = entries.iloc[:: max(1, len(entries) // _MOST_POINTS)]
    at = entries[x].to_numpy()
    for side, name, colour, shape in zip("ab", names, COLOURS, "o^", strict=False):
        marker = shape if len(at) <= _MOST_DOTS else None
        axes.plot(at, entries[side], color=colour, marker=marker, ms=3, linewidth=1, label=name)
    if len(at) > 2 and at[0] > 0 and np.allclose(at[1:] / at[:-1], at[1] / at[0]):
        axes.set_xscale("log")
    elif (at == at.round()).all():
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=plain(x), ylabel=plain(quantity))
    axes.legend(fontsize=7)
    if len(at) > 1:
        gathered = axes.twinx()
        so_far = entries["share"].cumsum() / entries["share"].sum()
        gathered.fill_between(at, so_far, step="mid", color=GREY, alpha=0.15, linewidth=0)
        gathered.set(ylim=(0, 1), ylabel="share of the distance so far (shaded)")
        gathered.yaxis.set_major_formatter(PercentFormatter(1))


def _curves_side_by_side(
    axes: Axes, entries: pd.DataFrame, axis_names: list[str], quantity: str, names: list[str]
) -> None:
    """A stretch of the axis for each of the features that count most."""
    feature, x = axis_names
    curves = entries[entries.groupby(feature)[x].transform("size") > 1]
    totals = curves.groupby(feature)["share"].sum().nlargest(_MOST_CURVES)
    for place, name in enumerate(totals.index):
        rows = curves[curves[feature] == name].sort_values(x)
        at = place + np.interp(rows[x], [curves[x].min(), curves[x].max()], [-0.42, 0.42])
        axes.fill_between(at, rows["a"], rows["b"], color=GREY, alpha=0.2, linewidth=0)
        for side, label, colour in zip("ab", names, COLOURS, strict=False):
            axes.plot(at, rows[side], color=colour, linewidth=1, label=None if place else label)
    ticks = [f"{textwrap.fill(_short(name), 10)}\n{share:.0%}" for name, share in totals.items()]
    axes.set_xticks(range(len(totals)), ticks)
    axes.set(xlabel=f"each by {plain(x)}, with its share", ylabel=plain(quantity))
    axes.legend(fontsize=7)


def _plane(
    axes: Axes, entries: pd.DataFrame, axis_names: list[str], quantity: str, names: list[str]
) -> None:
    """Each descriptor's entries as rings, with areas in proportion to their values."""
    x, y = axis_names
    if len(entries) > _MOST_POINTS:
        gaps = entries["b"] - entries["a"]
        limit = gaps.abs().max()
        cells = axes.scatter(
            entries[x], entries[y], s=6, c=gaps, marker="s", cmap="RdBu_r", vmin=-limit, vmax=limit
        )
        axes.figure.colorbar(cells, label=f"{plain(quantity)}: {names[1]} less {names[0]}")
    else:
        scale = min(200, 8000 / len(entries)) / entries[["a", "b"]].abs().to_numpy().max()
        for side, name, colour in zip("ab", names, COLOURS, strict=False):
            sizes = scale * entries[side].abs()
            axes.scatter(entries[x], entries[y], sizes, "none", edgecolors=colour, label=name)
        axes.legend(title=f"area: {plain(quantity)}", fontsize=7, title_fontsize=7)
    axes.set(xlabel=plain(x), ylabel=plain(y))


def _one_against_other(axes: Axes, entries: pd.DataFrame, quantity: str, names: list[str]) -> None:
    """For entries that have names and no order. Those on the diagonal are equal."""
    sizes = 4 + 60 * entries["share"] / entries["share"].max()
    axes.scatter(entries["a"], entries["b"], sizes, COLOURS[0], alpha=0.6, linewidths=0)
    values = entries[["a", "b"]].to_numpy()
    diagonal = [values.min(), values.max()]
    axes.plot(diagonal, diagonal, color=GREY, linewidth=0.6, zorder=0)
    typical = np.median(np.abs(values[values != 0]))
    if np.abs(values).max() > 20 * typical:
        axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(typical)))
        axes.set_yscale("symlog", linthresh=10 ** np.floor(np.log10(typical)))
    axes.set(xlabel=f"{plain(quantity)} in {names[0]}", ylabel=f"{plain(quantity)} in {names[1]}")
    axes.set_title("each entry, with its share as its area")


def _largest(axes: Axes, table: pd.DataFrame) -> None:
    if "percentile" in table:  # a whole feature says more than its single slices
        table = table.groupby(table.columns[0], as_index=False)[["share"]].sum()
    elif list(table.columns[1:]) == ["a", "b", "share"] and len(table) > _MOST_DOTS:
        table = _in_stretches(table) if table.dtypes.iloc[0].kind in "iuf" else table
    top = table.nlargest(_BARS, "share").query("share > 0")
    rows = np.arange(len(top))
    colours: Any = GREY
    if "change" in top:
        colours = top["change"].map(lambda change: _EDGE_LOOKS.get(change, {}).get("color", GREY))
    axes.barh(rows, top["share"], color=colours)
    axes.set_yticks(rows, [_entry_name(row) for row in top.to_dict("records")])
    axes.set(ylim=(max(len(top), 5) - 0.4, -0.6), xlabel="share of the distance")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.locator_params(axis="x", nbins=4)
    axes.set_title(f"the largest {len(top)} have {top['share'].sum():.0%}", loc="right")


def _in_stretches(curve: pd.DataFrame) -> pd.DataFrame:
    """A smooth curve's shares, by stretches of its axis."""
    name, ordered = curve.columns[0], curve.sort_values(curve.columns[0])
    stretches = ordered.groupby(np.arange(len(curve)) * _BARS // len(curve))
    texts = stretches[name].agg(lambda at: f"{at.iloc[0]:.3g} to {at.iloc[-1]:.3g}")
    return pd.DataFrame({name: f"{name} " + texts, "share": stretches["share"].sum()})


def _entry_name(row: dict[Any, Any]) -> str:
    if "node" in row:
        return _short(row["node"])
    if "source" in row:
        ends = row["source"], row["target"]
        return "all pairs without an edge" if pd.isna(ends[0]) else " – ".join(map(_short, ends))
    words = [
        _short(value) if isinstance(value, str) else f"{plain(name)} {value:.4g}"
        for name, value in row.items()
        if name not in ("a", "b", "share") and not pd.isna(value)
    ]
    return ", ".join(words)


def _short(label: object, most: int = 30) -> str:
    text = str(label)
    return plain(text if len(text) <= most else f"{text[: most - 1]}…")
