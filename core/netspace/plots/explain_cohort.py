"""The figure of a cohort's explanation: its strongest rows, and where in the network they lie."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from netspace.common.errors import require
from netspace.plots.regress import ranked_bars, title, verdict_patches
from netspace.plots.style import COLOURS, GREY, Target, drawing, palette, plain
from netspace.stats.findings import edges_of, ends_of
from netspace.stats.significance import LEVEL

_MOST_BARS = 20
_MOST_EDGES = 300
_NAMED_NODES = 60
_NAME_LENGTH = 20
_SYSTEMS_IN_LEGEND = 20
_HIGHER, _LOWER, _UNSIGNED = COLOURS[1], COLOURS[0], "#444444"


def plot_explain_cohort(found: pd.DataFrame, path: Target = None) -> Figure:
    """Draw the nodes, edges or subnetworks that go with a column.

    Parameters
    ----------
    found : DataFrame
        As `explain` returns it for a cohort, or some of its rows.
    path : str or path, optional
        A .png, .svg or .pdf file to save the figure to.

    Returns
    -------
    matplotlib.figure.Figure
    """
    require("p_adjusted" in found and "level" in found.attrs, "give a table from `explain`")
    require(len(found), "there is nothing to draw: the table has no rows")
    rows = pd.DataFrame(found)
    with drawing(path, (11.5, 6.2)) as figure:
        figure.suptitle(title(found.attrs), fontweight="bold", wrap=True)
        bars, overview = figure.subplots(1, 2, width_ratios=[1, 3 if "source" in rows else 2])
        if "node" in rows:
            handles = _nodes(bars, overview, rows)
        else:
            (_edge_bars if "source" in rows else _subnetwork_bars)(bars, rows, found.attrs)
            handles = _ring(overview, edges_of(found), found.attrs)
        legend = [*verdict_patches(), *handles]
        figure.legend(handles=legend, loc="outside lower center", ncols=min(len(legend), 6))
    return figure


def _shortened(name: object) -> str:
    text, half = str(name), _NAME_LENGTH // 2
    return text if len(text) <= _NAME_LENGTH else f"{text[: half - 1]}…{text[-half:]}"


def _names(rows: pd.DataFrame) -> list[str]:
    """The nodes' names where known, with their labels if the names do not tell them apart."""
    labels = rows["node"].astype(str)
    if "name" not in rows:
        return [_shortened(each) for each in labels]
    names = rows["name"].astype(object).fillna(labels).map(_shortened)
    shared = labels.groupby(names).transform("nunique") > 1
    return names.where(~shared, names + " (" + labels + ")").tolist()


def _systems(nodes: pd.DataFrame) -> tuple[Any, list[Any], list[Any]]:
    """Each node's system as a number, each node's colour, and the legend."""
    if "system" not in nodes:
        return np.zeros(len(nodes), dtype=int), [_UNSIGNED] * len(nodes), []
    codes, systems = pd.factorize(nodes["system"], sort=True, use_na_sentinel=False)
    inks = palette(len(systems))
    names = ["unknown" if pd.isna(system) else plain(_shortened(system)) for system in systems]
    legend = [Patch(color=ink, label=name) for ink, name in zip(inks, names, strict=True)]
    fits = len(legend) <= _SYSTEMS_IN_LEGEND
    return codes, [inks[code] for code in codes], legend if fits else []


def _finite(values: pd.Series[float]) -> pd.Series[float]:
    """A perfect fit is drawn a little beyond the best of the others."""
    reach = 1.2 * np.abs(values[np.isfinite(values)].to_numpy()).max(initial=1)
    return values.clip(-reach, reach)


def _count(rows: pd.DataFrame, what: str) -> str:
    return f"{(rows['p_adjusted'] <= LEVEL).sum():,} of {len(rows):,} {what} are significant"


def _nodes(bars: Axes, overview: Axes, rows: pd.DataFrame) -> list[Any]:
    """The first nodes' shares, and every node's F, system by system."""
    codes, inks, legend = _systems(rows)
    top = rows.head(_MOST_BARS)
    ranked_bars(bars, top, top["share"], _names(rows)[: len(top)], inks[: len(top)])
    bars.set(title=f"the first {len(top)} nodes", xlabel="share of the effect")

    places = np.argsort(np.lexsort((rows["node"].rank(), codes)))
    significant = rows["p_adjusted"] <= LEVEL
    faces = [ink if filled else "white" for ink, filled in zip(inks, significant, strict=True)]
    overview.scatter(places, _finite(rows["f"]), 16, faces, edgecolors=inks, linewidths=0.7)
    overview.set(title=_count(rows, "nodes"), ylabel="F", xticks=[], ylim=(0, None))
    overview.set_xlabel("nodes, by system" if "system" in rows else "nodes, by label")
    return legend


def _edge_bars(axes: Axes, rows: pd.DataFrame, about: dict[Any, Any]) -> None:
    top = rows.head(_MOST_BARS)
    ends = ends_of(rows)
    names = dict(zip(ends["node"], _names(ends), strict=True))
    link = " → " if about["directed"] else " – "
    labels = [names[a] + link + names[b] for a, b in zip(top["source"], top["target"], strict=True)]
    strength = "t" if "t" in top else "f"
    ranked_bars(axes, top, _finite(top[strength]).abs(), labels, _edge_inks(top))
    axes.set(title=_count(rows, "edges"), xlabel="|t|" if strength == "t" else "F")


def _subnetwork_bars(axes: Axes, rows: pd.DataFrame, about: dict[Any, Any]) -> None:
    top = rows.head(_MOST_BARS)
    ranked_bars(axes, top, top["edges"], [f"subnetwork {each}" for each in top["subnetwork"]])
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    limit = f"{about['t_threshold']:g}"
    past = f"with |t| > {limit}" if about["effect"] else f"with an F as rare as |t| > {limit}"
    axes.set(title=_count(rows, "subnetworks"), xlabel=f"edges {past}")


def _edge_inks(edges: pd.DataFrame) -> list[str]:
    if "t" not in edges:
        return [_UNSIGNED] * len(edges)
    return [_HIGHER if t > 0 else _LOWER for t in edges["t"]]


def _to_draw(edges: pd.DataFrame) -> tuple[pd.DataFrame, str, bool]:
    """The significant edges or else the best of the rest, what they are, and which it is."""
    significant = edges[edges["p_adjusted"] <= LEVEL]
    if significant.empty:
        if "subnetwork" in edges:
            largest = edges[edges["subnetwork"] == edges["subnetwork"].min()]
            return largest.head(_MOST_EDGES), "the largest subnetwork: not significant", False
        return edges.head(_MOST_BARS), "the strongest edges: none is significant", False
    which = "edges of significant subnetworks" if "subnetwork" in edges else "significant edges"
    some = f"strongest {_MOST_EDGES} of the " if len(significant) > _MOST_EDGES else ""
    return significant.head(_MOST_EDGES), f"the {some}{len(significant):,} {which}", True


def _ring(axes: Axes, edges: pd.DataFrame, about: dict[Any, Any]) -> list[Any]:
    """Edges as curves across a ring of their nodes, which stand system by system."""
    edges, heading, significant = _to_draw(edges)
    nodes = ends_of(edges)
    codes, inks, legend = _systems(nodes)
    angles = 2 * np.pi * np.argsort(np.argsort(codes, kind="stable")) / len(nodes)
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    ends = [pd.Index(nodes["node"]).get_indexer(edges[end]) for end in ("source", "target")]
    starts, stops = (points[end][:, None] for end in ends)
    along = np.linspace(0, 1, 25)[:, None]
    curves = (1 - along) ** 2 * starts + along**2 * stops  # Bézier's, drawn towards the centre
    axes.add_collection(
        LineCollection(
            list(curves),
            colors=_edge_inks(edges),
            linewidths=np.clip(60 / len(edges), 0.5, 1.5),
            linestyles="solid" if significant else "dashed",
            alpha=0.7,
        )
    )
    degrees = np.bincount(np.concatenate(ends), minlength=len(nodes))
    x, y = points.T
    axes.scatter(x, y, s=8 + 50 * degrees / degrees.max(), c=inks, linewidths=0, zorder=3)
    names = _names(nodes)
    for node in np.argsort(-degrees, kind="stable")[:_NAMED_NODES]:
        turn, on_left = np.degrees(angles[node]), x[node] < 0
        axes.text(
            1.05 * x[node],
            1.05 * y[node],
            plain(names[node]),
            rotation=turn + 180 if on_left else turn,
            rotation_mode="anchor",
            ha="right" if on_left else "left",
            va="center",
            fontsize=7 if len(nodes) <= _NAMED_NODES / 2 else 4.5,
            color="black" if significant else GREY,
        )
    reach = 1.15 + 0.026 * max(map(len, names))
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal", title=heading)
    axes.set_axis_off()
    signs = {_HIGHER: "> 0", _LOWER: "< 0"} if about["effect"] else {}
    lines = [
        Line2D([], [], color=ink, label=plain(f"{about['effect']} {sign}"))
        for ink, sign in signs.items()
    ]
    return [*lines, *legend]
