"""Portrait divergence: the Jensen-Shannon divergence, in bits, of the network portraits.

The portrait B[l,k] counts the nodes that have k nodes at distance l. `weighting=paths` is the
paper's P(l,k) ∝ B[l,k]·Σ k′·B[l,k′]; `weighting=pairs` is P(l,k) ∝ k·B[l,k], which its author has
used since 2019. Paths follow direction. It is 0 between distance-regular graphs with the same
parameters.

Weights are ignored unless `weights=length` takes each as its edge's length, as for roads, or
`weights=strength` takes its reciprocal, as for contacts or synapses. Then l is one of `bins` bins,
cut at quantiles of the two graphs' distinct path lengths together. So the bins differ from pair to
pair, the graphs' weights must be in one unit, and memory grows as n².

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "portrait"), 6)
0.522433

Source: Bagrow and Bollt, Appl. Netw. Sci. 4 (2019); Hartle et al. (2020), SI B6.
"""

from typing import Annotated, Literal

import numpy as np

import netspace as ns
from netspace.numerics import metric_named
from netspace_plugins.distances.portrait.weighted import binned_shells, path_lengths, shared_bins

Weighting = Literal["paths", "pairs"]
PathLengths = tuple[ns.Floats, ns.Array]


def _names(bins: ns.Ints) -> ns.Columns:
    return dict(zip(["path length", "nodes at that length"], np.divmod(bins, 2**32), strict=True))


def _by_shell(histogram: ns.Histogram, graph: ns.Graph) -> tuple[ns.Columns, ns.Columns]:
    return _names(histogram.bins), {"probability": histogram.masses}


@ns.descriptor("portrait", kind="histogram", needs=["shells"], readable=_by_shell)
def portrait(shells: ns.Ints, *, weighting: Weighting = "paths") -> ns.Histogram:
    """The distribution P(l,k) over distances l and shell sizes k, in the bin l·2³² + k."""
    levels, sizes, counts = shells[:, shells[0] >= 0]
    bins, masses = levels << 32 | sizes, 1.0 * sizes * counts
    if weighting == "paths":
        paths = np.bincount(levels, masses)
        nodes = counts[levels == 0].sum()  # every node has a shell at l = 0
        without = nodes - np.bincount(levels, counts)
        bins = np.concatenate([bins, np.arange(len(paths)) << 32])
        masses = np.concatenate([counts * paths[levels], without * paths])
    order = np.argsort(bins)
    return ns.Histogram(bins[order], masses[order] / masses.sum())


def _on_shared_cells(
    a: PathLengths, b: PathLengths, weighting: Weighting, bins: int
) -> tuple[ns.Ints, list[ns.Array]]:
    portraits = [
        portrait(binned_shells(levels, places, bins), weighting=weighting)
        for levels, places in zip(shared_bins(a[0], b[0], bins), (a[1], b[1]), strict=True)
    ]
    cells = np.union1d(portraits[0].bins, portraits[1].bins)
    rows = [np.bincount(cells.searchsorted(own), masses, len(cells)) for own, masses in portraits]
    return cells, rows


def _terms(a: PathLengths, b: PathLengths, *, weighting: Weighting, bins: int) -> ns.Columns:
    cells, rows = _on_shared_cells(a, b, weighting, bins)
    names, terms = _names(cells), metric_named("jsd").terms
    assert terms
    names = {"bin of path length": names.pop("path length"), **names}
    return names | {"a": rows[0], "b": rows[1], "share": terms(*rows)}


@ns.metric("binned-portrait", kinds=["path-lengths"], terms=_terms)
def binned_portrait(
    a: PathLengths,
    b: PathLengths,
    *,
    weighting: Weighting = "paths",
    bins: Annotated[int, ns.Range(2, 10_000)] = 100,
) -> float:
    """The Jensen-Shannon divergence of two portraits, on bins of path length that they share."""
    _, rows = _on_shared_cells(a, b, weighting, bins)
    return float(metric_named("jsd")(*rows))


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "portrait",
            label="POR",
            paper=7,
            descriptor=portrait,
            metric="jsd",
            direction=True,
            cost="quadratic",
            extension=ns.Distance(
                "portrait",
                descriptor=path_lengths,
                metric=binned_portrait,
                weights=True,
                direction=True,
            ),
            doc=__doc__,
        )
    ]
