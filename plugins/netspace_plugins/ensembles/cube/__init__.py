"""Points in space with the nearest pairs joined: spread evenly in a cube, or grown by budding."""

from typing import Annotated

import numpy as np
import scipy

import netspace as ns

Dimensions = Annotated[int, ns.Range(1, 10)]


def _check(n: int, k: float, dimensions: int) -> None:
    ns.require(k <= n - 1, "k must be at most n - 1")


def _size(n: int, k: float, dimensions: int) -> tuple[float, float]:
    return n, n * k / 2


@ns.ensemble("cube", check=_check, size=_size)
def cube(
    rng: np.random.Generator, *, n: ns.NodeCount, k: ns.NonNegative, dimensions: Dimensions = 3
) -> ns.Graph:
    """Geometric in a cube: n uniform points, of which the n·k/2 nearest pairs are joined.

    Unlike the torus of `geometric`, the cube has walls, near which degrees are lower. Time is
    O(n log n + edges), by a k-d tree, with a factor that grows steeply with the dimensions.

    >>> ns.sample("cube", n=100, k=8)
    <Graph: 100 nodes, 400 edges>

    Source: Pržulj, Corneil and Jurisica, Bioinformatics 20, 3508 (2004).
    """
    return _join_nearest(rng.random((n, dimensions)), k)


@ns.ensemble("budding", check=_check, size=_size)
def budding(
    rng: np.random.Generator, *, n: ns.NodeCount, k: ns.NonNegative, dimensions: Dimensions = 3
) -> ns.Graph:
    """Geometric by budding: each point lies in the unit ball around a uniform earlier one.

    The n·k/2 nearest pairs are then joined, which gives a dense centre and a sparse fringe with
    some isolated nodes. Time is as for `cube`.

    >>> ns.sample("budding", n=100, k=8)
    <Graph: 100 nodes, 400 edges>

    Source: after the expansion model of Pržulj et al., Pac. Symp. Biocomput. 15, 178 (2010).
    """
    points = rng.standard_normal((n, dimensions))
    points *= (rng.random(n) ** (1 / dimensions) / np.linalg.norm(points, axis=1))[:, None]
    points[0] = 0
    ancestors = (rng.random(n) * np.arange(n)).astype(np.int64)
    while ancestors.any():  # each round doubles the generations whose steps have been added
        points += points[ancestors]
        ancestors = ancestors[ancestors]
    return _join_nearest(points, k)


def _join_nearest(points: ns.Floats, k: float) -> ns.Graph:
    n = len(points)
    edges = round(n * k / 2)
    tree = scipy.spatial.KDTree(points)
    to_nearest_other, _ = tree.query(points, [2])
    radius = float(np.median(to_nearest_other)) or 1e-12
    while len(pairs := tree.query_pairs(radius, output_type="ndarray")) < edges:
        radius *= 2 ** (1 / points.shape[1])
    lengths = np.linalg.norm(points[pairs[:, 0]] - points[pairs[:, 1]], axis=1)
    nearest = pairs[np.argsort(lengths)[:edges]]
    return ns.Graph.from_edges(n, nearest[:, 0], nearest[:, 1])


@ns.hookimpl
def netspace_ensembles() -> list[ns.Ensemble]:
    return [cube, budding]
