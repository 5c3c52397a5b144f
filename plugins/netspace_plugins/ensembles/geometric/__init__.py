"""Random geometric graphs on a torus."""

import math
from functools import cache
from typing import Annotated

import numpy as np
import scipy

import netspace as ns

_BINS = 4096


def _check(n: int, k: float, dimensions: int) -> None:
    ns.require(k <= n - 1, "k must be at most n - 1")


def _in_a_box(rng: np.random.Generator, *, n: int, k: float, dimensions: int) -> ns.Graph:
    """The closest pairs where distances do not wrap, as in networkx's `random_geometric_graph`."""
    points, share = rng.random((n, dimensions)), k / (n - 1)
    count = rng.binomial(n * (n - 1) // 2, share)
    tree, radius = scipy.spatial.KDTree(points), 1.1 * radius_for(share, dimensions)
    while len(pairs := tree.query_pairs(radius, output_type="ndarray")) < count:
        radius *= 1.1
    lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    return ns.Graph.from_edges(n, *pairs[np.argsort(lengths)[:count]].T)


@ns.ensemble(
    "geometric",
    check=_check,
    size=lambda n, k, dimensions: (n, n * k / 2),
    density="k",
    plausible={"dimensions": "lin:2:6"},
    variants=[_in_a_box],
)
def geometric(
    rng: np.random.Generator,
    *,
    n: ns.NodeCount,
    k: ns.NonNegative,
    dimensions: Annotated[int, ns.Range(1, 10)],
) -> ns.Graph:
    """Geometric: n uniform points on a torus, joined within the radius that gives mean degree k.

    The clustering of a sparse graph is 3/4 in one dimension and 0.587 in two, and falls from
    there. Labels say nothing of position. Time is O(n log n + edges), by a k-d tree, with a factor
    that grows steeply with the dimensions. `fit` also allows the points to lie in a box, as they do
    in networkx.

    >>> ns.sample("geometric", n=10, k=9, dimensions=2)
    <Graph: 10 nodes, 45 edges>

    Source: Dall and Christensen, Phys. Rev. E 66, 016121 (2002).
    """
    tree = scipy.spatial.KDTree(rng.random((n, dimensions)), boxsize=np.ones(dimensions))
    pairs = tree.query_pairs(radius_for(k / (n - 1), dimensions), output_type="ndarray")
    return ns.Graph.from_edges(n, pairs[:, 0], pairs[:, 1])


def radius_for(share: float, dimensions: int) -> float:
    """The radius of the ball that covers this share of the unit torus."""
    unit_ball = math.pi ** (dimensions / 2) / math.gamma(dimensions / 2 + 1)
    radius = math.pow(share / unit_ball, 1 / dimensions)
    if radius <= 0.5:
        return radius
    if share >= 1:
        return math.sqrt(dimensions)
    return math.sqrt(np.interp(share, *_squared_distances(dimensions)))


@cache
def _squared_distances(dimensions: int) -> tuple[ns.Floats, ns.Floats]:
    """Shares of the torus, and the squared radii of balls that cover them, overlaps allowed for.

    A squared distance is a sum of one independent square for each dimension, so its law is a
    convolution.
    """
    one_square = np.diff(np.sqrt(np.linspace(0, 1, _BINS + 1)))
    length = dimensions * _BINS
    masses = np.fft.irfft(np.fft.rfft(one_square, length) ** dimensions, length)
    return masses.clip(0).cumsum(), (np.arange(length) + (dimensions + 1) / 2) / (4 * _BINS)


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [geometric]
