"""What the figures of a distance matrix share."""

import math

import matplotlib
import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure
from matplotlib.image import AxesImage

from netspace.arrays import Floats, Ints

_PIXELS = 1000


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
        pixels, matplotlib.colormaps["viridis"].with_extremes(bad="#EEEEEE"), aspect="auto",
        vmin=0, vmax=np.nanmax(pixels) or 1, origin="lower", extent=(low, edge, low, edge),
        interpolation="none" if side < _PIXELS // 4 else "antialiased",
    )  # fmt: skip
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
