"""What every figure shares: its look, its panels and how it is saved."""

from __future__ import annotations

import io
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.image import AxesImage
from matplotlib.text import Text

from netspace.common.arrays import Floats, Ints
from netspace.common.output import FIGURE_FORMATS, check_output, replacing
from netspace.plots.fonts import any_weight, drawable, use_fallbacks

Target = str | os.PathLike[str] | None

COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555"]
"""Okabe and Ito's, which readers with any colour vision can tell apart."""
GREY = "#777777"

_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.formatter.limits": (-3, 4),
    "axes.formatter.useoffset": False,
    "axes.formatter.use_mathtext": True,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 200,
}
_SCREEN_DOTS_AN_INCH = 100
_PIXELS = 1000


class StyledFigure(Figure):
    """A figure that has a font for any script, and shows in a notebook."""

    def draw(self, renderer: Any) -> None:
        for text in self.findobj(Text):
            use_fallbacks(text)
        with any_weight():
            super().draw(renderer)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Jupyter's own way to show a figure exists only once pyplot has drawn one."""
        image = io.BytesIO()
        with matplotlib.rc_context(_STYLE):
            self.savefig(image, format="png")
        return image.getvalue(), {"width": round(self.get_figwidth() * _SCREEN_DOTS_AN_INCH)}


@contextmanager
def drawing(path: Target, size: tuple[float, float]) -> Iterator[Figure]:
    """A figure in netspace's style, saved to `path` at the end if there is one."""
    if path is not None:
        check_output(Path(path), FIGURE_FORMATS)
    with matplotlib.rc_context(_STYLE), any_weight():
        figure = StyledFigure(figsize=size, layout="constrained")
        yield figure
        if path is not None:
            with replacing(Path(path)) as draft:
                figure.savefig(draft)


@contextmanager
def panels(path: Target, count: int) -> Iterator[tuple[Figure, list[Axes]]]:
    """A figure with this many panels, in rows of up to five."""
    columns = count if count <= 3 else min(5, math.ceil(math.sqrt(count)))
    rows = math.ceil(count / columns)
    width, height = {1: (4.6, 2.6), 2: (3.2, 2.6), 3: (3.2, 2.6)}.get(count, (2.3, 1.75))
    with drawing(path, (width * columns + 0.2, height * rows + 0.9)) as figure:
        yield figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def colours(count: int) -> list[Any]:
    """Distinct colours for a few curves, and a gradient for many."""
    if count <= len(COLOURS):
        return COLOURS[:count]
    return list(matplotlib.colormaps["viridis"](np.linspace(0, 0.9, count)))


def palette(count: int) -> list[Any]:
    """Classes have no order, so many of them get contrasting colours and not a gradient."""
    paired = list(matplotlib.colormaps["tab20"](range(20)))
    shades: list[Any] = COLOURS if count <= len(COLOURS) else paired[::2] + paired[1::2]
    return [shades[i % len(shades)] for i in range(count)]


def plain(text: object) -> str:
    """A user's text in any script, kept from being read as mathematics."""
    return drawable(str(text)).replace("$", r"\$")


def scale_for_grid(axes: Axes, values: Any) -> None:
    """Make the x axis logarithmic if the grid is more even that way."""
    grid = np.unique(np.asarray(values, dtype=float))
    positive = grid[grid > 0]
    if grid[0] < 0 or len(positive) < 2 or positive[-1] < 8 * positive[0]:
        return

    def unevenness(points: Any) -> float:
        return float(np.diff(points).max() / np.ptp(points))

    two_far_apart = len(positive) == 2 and positive[1] >= 100 * positive[0]
    if two_far_apart or unevenness(np.log(positive)) < unevenness(positive):
        if grid[0] > 0:
            axes.set_xscale("log")
        else:
            axes.set_xscale("symlog", linthresh=positive[0], linscale=0.5)
            axes.set_xlim(left=-0.2 * positive[0])


def heat_map(
    axes: Axes, distances: Floats, places: Ints, length: int, ends: tuple[float, float]
) -> AxesImage:
    """Draw each row at its place on an axis of `length` places. Those with no row are grey.

    Where there are more places than pixels, a pixel shows the mean of its distances.
    """
    step = math.ceil(length / _PIXELS)
    side, rows = math.ceil(length / step), np.arange(len(places))
    pooling = scipy.sparse.csr_array(
        (np.ones(len(rows)), (places // step, rows)), (side, len(rows))
    )
    members = np.bincount(places // step, minlength=side)
    with np.errstate(invalid="ignore"):
        pixels = np.asarray(pooling @ (pooling @ distances).T) / np.outer(members, members)
    low, high = ends
    edge = low + (high - low) * side * step / length
    image = axes.imshow(
        pixels,
        matplotlib.colormaps["viridis"].with_extremes(bad="#EEEEEE"),
        aspect="auto",
        vmin=0,
        vmax=np.nanmax(pixels) or 1,
        origin="lower",
        extent=(low, edge, low, edge),
        interpolation="none" if side < _PIXELS // 4 else "antialiased",
    )
    axes.set(xlim=ends, ylim=ends)
    axes.spines[:].set_visible(False)
    return image


def halves(figure: Figure, ratio: float) -> list[SubFigure]:
    """A left and a right part, each with margins of its own."""
    grid = figure.add_gridspec(1, 2, width_ratios=[ratio, 1])
    return [figure.add_subfigure(grid[0, side]) for side in (0, 1)]


def letter(axes: Axes, name: str) -> None:
    """The letter by which a caption refers to a panel."""
    axes.set_title(name, loc="left", fontweight="bold")
