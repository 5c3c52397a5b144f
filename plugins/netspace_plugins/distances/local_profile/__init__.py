"""Local profile: earth mover's distances between the distributions of four ratios over the nodes.

For a node of degree k they are its relative degree k/(k + ⟨k⟩); its clustering; the share of the
three-edge paths through it that close into a 4-cycle, as far as that exceeds the graph's density;
and its mixing, k′/(k + k′) for its neighbours' mean degree k′. Each is 0 where it would be 0/0, and
its sorted values are averaged within 32 equal slices. The four distances are added with the weights
6, 1, 1 and 1/2, and then 0.05·|Δ ln(1 + ⟨k⟩)|. The ratios hardly change with size or density, so
networks of one kind stay close. It is blind to size, and to all beyond two steps from a node, such
as communities, components and diameter. Time is about linear in the edges of a sparse graph.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "local-profile"), 4)
0.4833

Source: netspace's own, after NetEmd (Wegner et al. 2018) and NetSimile (Berlingerio et al. 2012).
"""

import numpy as np

import netspace as ns
from netspace.numerics import neighbour_sums

_SLICES = 32
_DEGREE_WEIGHT = 6
"""Relative degrees spread far less than the other ratios do, and say the most."""
_MIXING_WEIGHT = 0.5
_DENSITY_WEIGHT = 0.05
"""Enough to order graphs of one kind by density, and too little to mix the kinds."""


def _by_percentile(profile: ns.Floats, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    """Each slice's mean, without the weights."""
    ratios = np.repeat(["relative degree", "clustering", "4-cycles", "mixing"], _SLICES)
    weights = np.repeat([_DEGREE_WEIGHT, 1, 1, _MIXING_WEIGHT], _SLICES) / _SLICES
    middles = np.tile((np.arange(_SLICES) + 0.5) * 100 / _SLICES, 4)
    names = {"feature": [*ratios.tolist(), "ln(1 + mean degree)"], "percentile": [*middles, 50]}
    return names, {"value": profile / np.append(weights, _DENSITY_WEIGHT)}


@ns.descriptor("local-profile", needs=["graph", "short-cycles"], keep=True, readable=_by_percentile)
def local_profile(graph: ns.Graph, cycles: ns.Ints) -> ns.Floats:
    """The four ratios' weighted slices, and last the weighted ln(1 + mean degree): 129 numbers."""
    graph = graph.as_undirected()
    triangles, squares = cycles
    k = graph.degrees.astype(float)
    around = neighbour_sums(graph, k)
    closed = _share(2 * squares, (k - 1) * (around - k) - 2 * triangles)
    ratios = [
        _DEGREE_WEIGHT * _share(k, k + k.mean()),
        _share(2 * triangles, k * (k - 1)),
        np.maximum(closed - graph.density, 0),  # chance alone closes that share
        _MIXING_WEIGHT * _share(around, around + k * k),
    ]
    return np.concatenate([*map(_slice_areas, ratios), [_DENSITY_WEIGHT * np.log1p(k.mean())]])


def _share(part: ns.Array, whole: ns.Floats) -> ns.Floats:
    return np.asarray(part / np.where(whole > 0, whole, 1))


def _slice_areas(values: ns.Floats) -> ns.Floats:
    """The area under each slice of the quantile function. L1 on these is the earth mover's."""
    n = len(values)
    areas = np.concatenate([[0], np.sort(values).cumsum()]) / n
    cuts = np.arange(_SLICES + 1) * n / _SLICES
    return np.asarray(np.diff(np.interp(cuts, np.arange(n + 1), areas)))


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "local-profile",
            label="LPD",
            descriptor=local_profile,
            metric="manhattan",
            cost="linear",
            default_for="unrelated",
            doc=__doc__,
        )
    ]
