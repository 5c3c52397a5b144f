"""Adjacency spectrum: the Euclidean distance between the descending eigenvalues of A.

The shorter list gets zeros at its end, where they meet the other's most negative eigenvalues, so a
difference in size counts heavily. `k` keeps only the k largest, which reflect communities and hubs.
Weights may be negative. It is 0 between cospectral graphs, such as a star of four leaves and a
square beside an isolated node.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "adjacency-spectrum"), 4)
0.8888

Source: Wills and Meyer, PLoS ONE 15, e0228728 (2020).
"""

import numpy as np

import netspace as ns
from netspace.numerics import component_stacks


@ns.descriptor("adjacency-eigenvalues", keep=True)
def adjacency_eigenvalues(graph: ns.Graph) -> ns.Floats:
    """All the eigenvalues of A, descending."""
    parts = [np.linalg.eigvalsh(stack).ravel() for _, stack in component_stacks(graph)]
    return -np.sort(-np.concatenate(parts))


@ns.descriptor("adjacency-spectrum", needs=[adjacency_eigenvalues])
def adjacency_spectrum(eigenvalues: ns.Floats, *, k: ns.Count | None = None) -> ns.Floats:
    """The k largest eigenvalues of A, or all of them, descending."""
    return eigenvalues[:k]


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "adjacency-spectrum",
            label="ADJ",
            descriptor=adjacency_spectrum,
            metric="euclidean",
            weights=True,
            signed=True,
            doc=__doc__,
        )
    ]
