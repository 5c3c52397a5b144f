"""Spectral graph distance: how differently the entries of the Laplacian's eigenvectors are spread.

Eigenvectors 2..M are taken in ascending order of eigenvalue, M being the smaller node count. Each
pair gives the Kruglov distance between the distributions of their entries, for the better sign,
and those are averaged. A fixed M (`vectors`) makes the triangle inequality hold, and leaves smaller
graphs undefined. So are disconnected graphs.

The paper does not say how a vector is scaled. `scale=range` maps it linearly onto [0, 1], as a
public reproduction of the paper does; `scale=norm` keeps unit length, which gives values about ten
times smaller. Repeated eigenvalues leave the vectors arbitrary, so a basis is fixed from the
graph's canonical order. Finding that order can take 20 times as long as the rest on a dense graph
with hundreds of interchangeable nodes. The distance ignores the eigenvalues, and one edge can
reorder close ones.

>>> round(ns.distance(nx.karate_club_graph(), nx.krackhardt_kite_graph(), "eigenvector"), 6)
0.200418

Source: Shimada, Hirata, Ikeguchi and Aihara, "Graph distance for complex networks" (2016), Eq. S6.
"""

from itertools import pairwise
from typing import Annotated, Literal

import numpy as np

import netspace as ns


@ns.descriptor("canonical-eigenvectors", kind="basis", needs=["graph", "laplacian-eigensystem"])
def canonical_eigenvectors(
    graph: ns.Graph, eigensystem: tuple[ns.Floats, ns.Floats], *, gap: ns.Probability = 1e-9
) -> ns.Floats:
    """The Laplacian's eigenvectors as rows, in bases of the eigenspaces that labels do not sway.

    Eigenvalues closer than `gap` times the largest count as one.
    """
    values, columns = eigensystem
    cuts = [0, *(np.flatnonzero(np.diff(values) >= gap * values[-1]) + 1), graph.n]
    spaces = [slice(start, stop) for start, stop in pairwise(cuts) if stop - start > 1]
    vectors = columns.T.copy()
    if not spaces:
        return vectors
    marks = np.sqrt(_canonical_ranks(graph) + np.pi)
    for space in spaces:
        basis = vectors[space]
        vectors[space] = np.linalg.eigh(basis * marks @ basis.T)[1].T @ basis
    return vectors


def _canonical_ranks(graph: ns.Graph) -> ns.Ints:
    """Each node's place, from 1, in the canonical order."""
    if _degrees_decide(graph):  # igraph sorts by degree too, and then searches at length in vain
        return np.argsort(np.argsort(graph.degrees, kind="stable")) + 1
    labelled = graph.to_igraph()
    labelled.vs["node"] = range(graph.n)
    # The permutation's direction differs between igraph versions, so igraph must apply it.
    canonical = labelled.permute_vertices(labelled.canonical_permutation())
    return np.argsort(canonical.vs["node"]) + 1


def _degrees_decide(graph: ns.Graph) -> bool:
    """Whether nodes of equal degree can all be swapped, as in a star or a complete graph.

    They can if the nodes of any two degrees have either all possible edges between them, or none.
    """
    _, groups, sizes = np.unique(graph.degrees, return_inverse=True, return_counts=True)
    sources, targets = graph.ends
    edges = np.zeros((len(sizes), len(sizes)), dtype=np.int64)
    np.add.at(edges, (groups[sources], groups[targets]), 1)
    arcs, possible = edges + edges.T, np.outer(sizes, sizes) - np.diag(sizes)
    return bool(((arcs == 0) | (arcs == possible)).all())


@ns.descriptor("eigenvector-samples", kind="samples", needs=[canonical_eigenvectors])
def eigenvector_samples(
    basis: ns.Floats,
    *,
    vectors: Annotated[int, ns.Range(2)] | None = None,
    scale: Literal["range", "norm"] = "range",
) -> ns.Floats:
    """The sorted entries of eigenvectors 2..M, with each sign."""
    if vectors and vectors > len(basis):
        raise ns.Undefined(f"a graph has fewer than vectors={vectors} nodes")
    entries = np.sort(basis[1:vectors], axis=1)
    if scale == "norm":
        return np.array([entries, -entries[:, ::-1]])
    entries -= entries[:, :1].copy()
    entries /= entries[:, -1:].copy()
    return np.array([entries, 1 - entries[:, ::-1]])


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "eigenvector",
            label="SGD",
            descriptor=eigenvector_samples,
            metric="kruglov",
            connected=True,
            default_for="periods",
            doc=__doc__,
        )
    ]
