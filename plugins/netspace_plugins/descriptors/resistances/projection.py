"""Effective resistances as squared distances between nodes in a random projection.

A current of random sign is sent along each edge. The squared difference between two nodes'
potentials then has their resistance as its mean.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import (
    REPLICATES,
    Sparse,
    conjugate_gradients,
    jackknife,
    random_bytes,
    strengths_of,
)

Solver = Callable[[ns.Floats], ns.Floats]

_NARROW = 500
"""A band this wide is cheap to factorise, and so is one of a few times √n, as in planar graphs."""
_PAIRS_AT_ONCE = 4096
_WEAKEST_LINK = 1e-9
"""As a share of the largest strength. Across a weaker one, potentials outgrow single precision."""


class Projection(NamedTuple):
    """Potentials, of shape (nodes, groups of probes, probes), and each node's component."""

    potentials: ns.Array
    components: ns.Ints
    unit: float
    """The resistance that a squared distance of 1 stands for. Single precision has little range."""

    @classmethod
    def of(cls, graph: ns.Graph, probes: int, seed: int) -> Projection:
        if graph.weighted:
            _check_links(graph)
        # One node of each component stays at potential 0, which makes L invertible on the rest.
        by_degree = np.argsort(-graph.degrees, kind="stable")
        grounded = by_degree[np.unique(graph.components[by_degree], return_index=True)[1]]
        free = np.delete(np.arange(graph.n), grounded)
        width = math.ceil(probes / REPLICATES)
        potentials = np.zeros((graph.n, REPLICATES, width), np.float32)
        unit = 1 / float(graph.edge_weights.max()) if graph.weighted else 1.0
        if len(free):
            laplacian = (scipy.sparse.diags_array(strengths_of(graph)) - graph.sparse).tocsr()
            solve = _solver(laplacian[free][:, free])
            for group, currents in enumerate(_currents(graph, width, seed)):
                potentials[free, group] = solve(currents[free]) / math.sqrt(unit)
        return cls(potentials, graph.components, unit)

    def resistances(self, first: ns.Ints, second: ns.Ints) -> ns.Floats:
        """A row for each pair: its resistance by all probes, and by all but each group in turn."""
        gaps = self.potentials[first] - self.potentials[second]
        by_group = np.einsum("ijk,ijk->ij", gaps, gaps).astype(float) * self.unit / gaps.shape[2]
        total = by_group.sum(axis=1, keepdims=True)
        found = np.hstack([total / REPLICATES, (total - by_group) / (REPLICATES - 1)])
        found[self.components[first] != self.components[second]] = np.inf
        return found


def _check_links(graph: ns.Graph) -> None:
    strong = graph.edge_weights >= _WEAKEST_LINK * strengths_of(graph).max()
    if strong.all():
        return
    sources, targets = graph.ends
    if graph.with_edges(sources[strong], targets[strong]).components.max() > graph.components.max():
        raise ns.Undefined(
            "a graph is held together by weights too small for the approximation: "
            "use the exact distance, or drop them with `threshold=`"
        )


def _currents(graph: ns.Graph, width: int, seed: int) -> Iterator[ns.Floats]:
    """What flows into each node, a group of probes at a time. Shared edges draw the same signs."""
    sizes, edges = np.sqrt(graph.edge_weights), np.tile(np.arange(graph.m), 2)
    entries = np.concatenate([sizes, -sizes]), (np.concatenate(graph.ends), edges)
    incidence = scipy.sparse.csr_array(entries, shape=(graph.n, graph.m))
    drawn = random_bytes(graph.codes, "currents", seed, REPLICATES * math.ceil(width / 8))
    for group in np.split(drawn, REPLICATES, axis=1):
        yield incidence @ np.where(np.unpackbits(group, axis=1, count=width), 1.0, -1.0)


def _solver(matrix: Sparse) -> Solver:
    """Iteration is slow on thin or flat graphs, and factorising is slow on the rest."""
    order = scipy.sparse.csgraph.reverse_cuthill_mckee(matrix, symmetric_mode=True)
    places = np.argsort(order)
    widths = places - np.minimum.reduceat(places[matrix.indices], matrix.indptr[:-1])
    if np.mean(widths**2.0) > max(_NARROW**2, 9 * len(widths)):
        return partial(conjugate_gradients, matrix)
    symmetric = {"SymmetricMode": True}
    return scipy.sparse.linalg.splu(matrix.tocsc(), "MMD_AT_PLUS_A", 0, options=symmetric).solve


def _joint_components(a: ns.Ints, b: ns.Ints) -> ns.Ints:
    """The components of two graphs laid over each other, from those of each."""
    n = len(a)
    return ns.Graph.from_edges(2 * n, a, n + b).components[a]


def _rings(parts: ns.Ints, seed: int) -> Iterator[ns.Ints]:
    """Each node's successor on a random ring through its part, for one ring after another."""
    sizes = np.bincount(parts)
    ends = sizes.cumsum()[sizes > 0]
    following = np.arange(1, len(parts) + 1)
    following[ends - 1] = ends - sizes[sizes > 0]
    for ranks in random_bytes(np.arange(len(parts)), "rings", seed, 4 * REPLICATES).view("<u4").T:
        order = np.argsort(parts << 32 | ranks, kind="stable")
        yield order[following][np.argsort(order)]


def estimate(
    a: Projection, b: Projection, seed: int, rescale: Callable[[ns.Floats], ns.Floats]
) -> ns.Estimate:
    """The Frobenius distance between rescaled resistances, from a sample of node pairs.

    Every node is in equally many pairs, so a change at a single node is not missed. Pairs that
    neither graph can join add nothing, and are not drawn.
    """
    parts = _joint_components(a.components, b.components)
    partners = np.bincount(parts)[parts] - 1
    batches = np.array_split(np.arange(len(parts)), math.ceil(len(parts) / _PAIRS_AT_ONCE))
    squares = np.zeros((REPLICATES, 1 + REPLICATES))
    for ring_squares, successors in zip(squares, _rings(parts, seed), strict=True):
        for nodes in batches:
            first = rescale(a.resistances(nodes, successors[nodes]))
            second = rescale(b.resistances(nodes, successors[nodes]))
            ring_squares += partners[nodes] @ (first - second) ** 2
    # A ring is left out with each group of probes, so that the noise covers both.
    left_out = (squares[:, 1:].sum(axis=0) - squares[:, 1:].diagonal()) / (REPLICATES - 1)
    return jackknife(squares[:, 0].mean(), left_out)
