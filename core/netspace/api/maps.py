"""A map of a set of networks: the checks, the tree and the plane of Shimada et al."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

import numpy as np
import pandas as pd
import scipy

from netspace.common.arrays import Floats, Ints
from netspace.common.errors import require, unknown
from netspace.common.notation import some_of
from netspace.stats.geometry import Triangles, check_triangles, euclidean_correction, scale
from netspace.stats.matrices import distance_matrix

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike

    from netspace.plots.style import Target

Linkage = Literal["average", "complete", "single"]
Classes: TypeAlias = "Mapping[Any, Any] | Sequence[Any] | pd.Series[Any]"

MAX_GRAPHS = 12_000
"""The Euclidean test is cubic in the graphs, and takes minutes here."""
_BEST_ORDER_UP_TO = 500
"""Putting similar leaves side by side is cubic too, and only a matter of looks."""


@dataclass(frozen=True, eq=False)
class NetworkMap:
    """What `map_networks` found. Printing it gives a summary.

    Attributes
    ----------
    distance : str
        The distance's label, if the matrix carried one.
    matrix : DataFrame
        The distances behind the tree and the plane: the given ones, or the corrected ones.
    triangles : Triangles
        How many triangles of the given distances were `checked`, and how many are `violated`.
    kappa : float
        What must be added to every given distance to pass the Euclidean test.
    corrected : bool
        Whether `kappa` was added.
    tree : array of shape (graphs - 1, 4)
        A linkage matrix, as `scipy.cluster.hierarchy` takes.
    coordinates : DataFrame
        A row for each graph: `x`, `y`, and `cluster` and `class` where there are any.
    stress : float
        The plane's misfit, √(Σ(d - e)² / Σd²), for distances d in the matrix and e in the plane.
    correlation : float
        Between the distances in the matrix and in the plane. NaN if either are all equal.
    class_title : str
        What the classes are, for the figure's legend.
    """

    distance: str
    matrix: pd.DataFrame = field(repr=False)
    triangles: Triangles
    kappa: float
    corrected: bool
    tree: Floats = field(repr=False)
    coordinates: pd.DataFrame = field(repr=False)
    stress: float
    correlation: float
    class_title: str = "class"

    @property
    def euclidean(self) -> bool:
        """Whether the given distances pass the Euclidean test."""
        return self.kappa == 0

    @property
    def order(self) -> Ints:
        """The graphs' positions, as the leaves of the tree stand."""
        return scipy.cluster.hierarchy.leaves_list(self.tree).astype(np.int64)

    def plot(self, path: Target = None) -> Figure:
        """Draw the tree over its heat map, the plane, and how well the plane fits.

        Parameters
        ----------
        path : str or path, optional
            A .png, .svg or .pdf file to save the figure to.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from netspace.plots.maps import plot_map

        quantity = self.distance or "distance"
        if self.corrected and not self.euclidean:
            quantity += " + κ"
        return plot_map(self, quantity, path)

    def __repr__(self) -> str:
        return f"<NetworkMap of {len(self.matrix):,} graphs>\n{self}"

    def __str__(self) -> str:
        remedy = "was added to" if self.corrected else "would have to be added to"
        verdict = (
            "passes" if self.euclidean else f"fails: κ = {self.kappa:.3g} {remedy} each distance"
        )
        fit = "" if np.isnan(self.correlation) else f" and correlation {self.correlation:.3f}"
        lines = [
            str(self.triangles),
            f"the Euclidean test (as squared distances) {verdict}",
            f"the map has stress {self.stress:.3f}{fit}",
        ]
        if "cluster" in self.coordinates:
            for number, members in self.coordinates.groupby("cluster"):
                lines.append(f"cluster {number}: {some_of(list(members.index))}")
        return "\n".join(lines)


def map_networks(
    matrix: pd.DataFrame | ArrayLike,
    *,
    clusters: int | None = None,
    classes: Classes | None = None,
    linkage: Linkage = "average",
    corrected: bool = False,
) -> NetworkMap:
    """Check a square distance matrix, build its hierarchical tree and lay it out in the plane.

    Parameters
    ----------
    matrix : DataFrame or array-like of shape (graphs, graphs)
        Symmetric, with a zero diagonal and no empty cell, as `pairwise` returns it.
    clusters : int, optional
        Cut the tree into at most this many clusters.
    classes : mapping, Series or sequence, optional
        Each graph's class, by name or in order, such as a column of `Dataset.table`. It colours
        the figure.
    linkage : {"average", "complete", "single"}, default "average"
        How the tree measures the distance between two clusters.
    corrected : bool, default False
        First add to every distance the constant κ with which they pass the Euclidean test.

    Returns
    -------
    NetworkMap

    Examples
    --------
    >>> found = map_networks([[0, 3, 4], [3, 0, 5], [4, 5, 0]], clusters=2)
    >>> round(found.stress, 6), found.coordinates["cluster"].tolist()
    (0.0, [1, 1, 2])
    """
    if linkage not in get_args(Linkage):
        raise unknown("linkage", str(linkage), get_args(Linkage))
    table, _ = distance_matrix(matrix)
    check_map(len(table), clusters)
    known = {} if classes is None else {"class": _classes_of(table.index, classes)}
    given = table.to_numpy()
    kappa = euclidean_correction(given)
    if corrected:
        table = table + kappa * ~np.eye(len(table), dtype=bool)
    condensed = scipy.spatial.distance.squareform(table.to_numpy(), checks=False)
    tree = scipy.cluster.hierarchy.linkage(
        condensed, linkage, optimal_ordering=len(table) <= _BEST_ORDER_UP_TO
    )
    points, stress = scale(table.to_numpy())
    cut = {} if clusters is None else {"cluster": _cut(tree, clusters)}
    return NetworkMap(
        distance=getattr(matrix, "attrs", {}).get("distance", ""),
        matrix=table,
        triangles=check_triangles(given),
        kappa=kappa,
        corrected=corrected,
        tree=tree,
        coordinates=pd.DataFrame(points, table.index, ["x", "y"]).assign(**cut, **known),
        stress=stress,
        correlation=_correlation(condensed, scipy.spatial.distance.pdist(points)),
        class_title=str(getattr(classes, "name", None) or "class"),
    )


def check_map(graphs: int, clusters: int | None = None) -> None:
    """Refuse a map that cannot be made, before any time is spent on its distances.

    Parameters
    ----------
    graphs : int
        The number of graphs.
    clusters : int, optional
        The number of clusters that `map_networks` will be asked for.

    Raises
    ------
    InputError
        If either is too small or too large.
    """
    require(2 <= graphs <= MAX_GRAPHS, f"a map takes 2 to {MAX_GRAPHS:,} graphs, not {graphs:,}")
    require(
        clusters is None or (isinstance(clusters, Integral) and 1 <= clusters <= graphs),
        f"`clusters=` must be a whole number from 1 to {graphs:,}, not {clusters}",
    )


def _classes_of(names: pd.Index[Any], classes: Classes) -> Any:
    if isinstance(classes, Mapping | pd.Series):
        missing = [name for name in names if name not in classes]
        require(not missing, f"no class is given for {some_of(missing)}")
        if isinstance(classes, pd.Series):
            return classes.loc[names].array  # which keeps the order of categories
        return [classes[name] for name in names]
    require(len(classes) == len(names), f"there are {len(classes)} classes for {len(names)} graphs")
    return list(classes)


def _cut(tree: Floats, clusters: int) -> Ints:
    """Numbered from 1 by first member. Merges of equal height are made or left together."""
    height = tree[-clusters, 2] if clusters <= len(tree) else 0
    flat = scipy.cluster.hierarchy.fcluster(tree, height, "distance")
    return pd.factorize(flat)[0].astype(np.int64) + 1


def _correlation(a: Floats, b: Floats) -> float:
    varied = all(np.ptp(values) > 1e-9 * values.max() for values in (a, b))
    return float(np.corrcoef(a, b)[0, 1]) if varied else np.nan
