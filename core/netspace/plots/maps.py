"""The figure of a set of networks: tree and heat map, map, and fit (Shimada et al., Fig. S1)."""

from __future__ import annotations

from itertools import product
from typing import Any, Protocol

import numpy as np
import pandas as pd
import scipy
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LogNorm, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from netspace.common.arrays import Array, Floats
from netspace.plots.fonts import font_families
from netspace.plots.style import (
    COLOURS,
    GREY,
    Target,
    drawing,
    halves,
    heat_map,
    letter,
    palette,
    plain,
)

_NAMED_UP_TO = 60
_NAME_LENGTH = 28
_GROUPS_IN_LEGEND = 15
_DOTS_UP_TO = 3000
_MARKERS = "os^Dv"


class NetworkMap(Protocol):
    """The tables and numbers that the figure shows."""

    @property
    def matrix(self) -> pd.DataFrame: ...
    @property
    def coordinates(self) -> pd.DataFrame: ...
    @property
    def tree(self) -> Floats: ...
    @property
    def order(self) -> Array: ...
    @property
    def stress(self) -> float: ...
    @property
    def correlation(self) -> float: ...
    @property
    def class_title(self) -> str: ...


def plot_map(found: NetworkMap, quantity: str, path: Target = None) -> Figure:
    """Draw a map whose distances are called `quantity`."""
    quantity = plain(quantity)
    with drawing(path, (9.6, 5.6)) as figure:
        left, right = halves(figure, 1.05)
        tree, heat = left.subplots(2, 1, height_ratios=[1, 5.5], sharex=True)
        plane, fit = right.subplots(2, 1, height_ratios=[2.1, 1])
        _draw_tree(tree, found, quantity)
        _draw_matrix(heat, found, quantity)
        _draw_plane(plane, found)
        _draw_fit(fit, found, quantity)
        for axes, name in zip((tree, plane, fit), "abc", strict=True):
            letter(axes, name)
        if len(found.matrix) <= _NAMED_UP_TO:
            _name_points(figure, plane, found.coordinates)
    return figure


def _name(graph: object) -> str:
    text, half = " ".join(str(graph).split()), _NAME_LENGTH // 2
    return plain(text if len(text) <= _NAME_LENGTH else f"{text[: half - 1]}…{text[-half:]}")


def _groups(found: NetworkMap) -> tuple[str, Array, list[Any]]:
    """What colours the graphs, each graph's group, and the groups' names."""
    for column, title in (("class", _name(found.class_title)), ("cluster", "cluster")):
        if column in found.coordinates:
            codes, names = pd.factorize(found.coordinates[column], sort=True, use_na_sentinel=False)
            return title, codes, list(names)
    return "", np.zeros(len(found.matrix), dtype=int), [""]


def _draw_tree(axes: Axes, found: NetworkMap, quantity: str) -> None:
    """SciPy's own drawing recurses, and overflows on the chains that equal graphs make."""
    tops = [(float(place), 0.0) for place in np.argsort(found.order)]
    links = []
    for a, b, height, _ in found.tree:
        first, second = tops[int(a)], tops[int(b)]
        links.append([first, (first[0], height), (second[0], height), second])
        tops.append(((first[0] + second[0]) / 2, height))
    width = 0.8 if len(found.matrix) <= _NAMED_UP_TO else 0.4
    axes.add_collection(LineCollection(links, colors="#333333", linewidths=width, clip_on=False))
    axes.set(ylim=(0, 1.05 * tops[-1][1] or 1), ylabel=quantity)
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(bottom=False, labelbottom=False)
    title, codes, names = _groups(found)
    if title:
        strip = axes.inset_axes((0, -0.11, 1, 0.09))
        shades = to_rgba_array(palette(len(names)))[codes[found.order]]
        strip.imshow(shades[None], aspect="auto", interpolation="nearest")
        strip.set_axis_off()


def _draw_matrix(axes: Axes, found: NetworkMap, quantity: str) -> None:
    count, order = len(found.matrix), found.order
    image = heat_map(axes, found.matrix.to_numpy(), np.argsort(order), count, (-0.5, count - 0.5))
    axes.figure.colorbar(image, ax=axes, label=quantity, fraction=0.04, pad=0.02, aspect=30)
    axes.invert_yaxis()
    if count <= _NAMED_UP_TO:
        names, size = list(map(_name, found.matrix.index[order])), min(7, 250 / count)
        axes.set_xticks(range(count), names, rotation=90, fontsize=size)
        axes.set_yticks(range(count), names, fontsize=size)
        axes.tick_params(length=0)
    else:
        axes.set(xticks=[], yticks=[], xlabel=f"{count:,} graphs, in the order of the tree")


def _draw_plane(axes: Axes, found: NetworkMap) -> None:
    title, codes, names = _groups(found)
    x, y = found.coordinates["x"], found.coordinates["y"]
    for code, colour in enumerate(palette(len(names))):
        axes.scatter(
            x[codes == code],
            y[codes == code],
            s=np.clip(3000 / len(x), 4, 28),
            color=colour,
            marker=_MARKERS[code % len(_MARKERS)],
            alpha=0.8,
            linewidths=0,
        )
    if title and len(names) <= _GROUPS_IN_LEGEND:
        axes.legend(
            axes.collections,
            map(_name, names),
            title=title,
            loc="upper left",
            bbox_to_anchor=(1, 1),
            handletextpad=0.1,
            borderaxespad=0,
        )
    axes.margins(0.12)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set(xlabel="$x$", ylabel="$y$")
    axes.set_title(f"stress {found.stress:.3f}", loc="right", fontsize=8)


def _name_points(figure: Figure, axes: Axes, coordinates: pd.DataFrame) -> None:
    """Each name takes the nearest free place, with a line to its point if that is far."""
    figure.draw_without_rendering()
    dots, frame = figure.dpi / 72, axes.get_window_extent()
    points = coordinates[["x", "y"]].to_numpy()
    centres = axes.transData.transform(points)
    taken = [Bbox(np.array([centre - 2.5 * dots, centre + 2.5 * dots])) for centre in centres]
    angles = np.radians([0, 180, 90, 270, 45, 135, 315, 225, 20, 160, 340, 200, 70, 110, 290, 250])
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    size = 7 if len(points) <= 25 else 5.5
    for name, point, centre in zip(coordinates.index, points, centres, strict=True):
        label = axes.annotate(
            _name(name),
            tuple(point),
            (0, 0),
            textcoords="offset points",
            fontsize=size,
            fontfamily=font_families(),
            ha="center",
            va="center",
            in_layout=False,
        )
        half = np.array(label.get_window_extent().size) / 2 + 0.5 * dots
        for reach, direction in product(range(4, 100, 7), directions):
            anchor = centre + reach * dots * direction
            middle = anchor + half * np.clip(2 * direction, -1, 1)
            box = Bbox(np.array([middle - half, middle + half]))
            if not box.count_overlaps(taken) and frame.count_contains(box.corners()) == 4:
                break
        else:  # the heat map and the coordinates still name it
            label.remove()
            continue
        taken.append(box)
        label.set_position(tuple((middle - centre) / dots))
        if reach > 4:
            line = np.array([point, axes.transData.inverted().transform(anchor)])
            axes.plot(*line.T, color=GREY, lw=0.3, zorder=0, scalex=False, scaley=False)


def _draw_fit(axes: Axes, found: NetworkMap, quantity: str) -> None:
    given: Floats = scipy.spatial.distance.squareform(found.matrix.to_numpy(), checks=False)
    placed = scipy.spatial.distance.pdist(found.coordinates[["x", "y"]].to_numpy())
    top = 1.04 * max(given.max(), placed.max()) or 1
    if len(given) <= _DOTS_UP_TO:
        size = np.clip(1500 / len(given), 2, 14)
        axes.scatter(given, placed, s=size, color=COLOURS[0], alpha=0.6, linewidths=0)
    else:
        counts = np.histogram2d(placed, given, (60, 120), [(0, top), (0, top)])[0]
        image = axes.imshow(
            counts,
            "viridis",
            LogNorm(1, max(counts.max(), 10)),
            origin="lower",
            aspect="auto",
            extent=(0, top, 0, top),
            interpolation="nearest",
        )
        axes.figure.colorbar(image, cax=axes.inset_axes((1.02, 0, 0.025, 1)), label="pairs")
    axes.plot([0, top], [0, top], color=GREY, lw=0.7)
    axes.set(xlim=(0, top), ylim=(0, top), xlabel=quantity, ylabel="distance on the map")
    if not np.isnan(found.correlation):
        axes.set_title(f"correlation {found.correlation:.3f}", loc="right", fontsize=8)
