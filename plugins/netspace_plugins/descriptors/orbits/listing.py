"""Find triangles, 4-cliques and 4-cycles, each once, in slices that keep memory bounded."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np

import netspace as ns
from netspace.numerics import ranges

_STEPS_A_SLICE = 1 << 16
_KEPT_TRIANGLES = 1 << 22
_CELLS_A_STEP = 16
"""A table with a cell for each pair of nodes beats sorting, up to this many cells for each use."""


class RankedGraph:
    """An undirected graph with its nodes renumbered by ascending degree.

    Each edge leads from its `lower` node to its `upper` one, and edges are sorted by both. No node
    then has more than √(2m) upper neighbours, which bounds every search here.
    """

    def __init__(self, graph: ns.Graph) -> None:
        self.n = n = graph.n
        order = np.argsort(graph.degrees, kind="stable")
        self.degrees = graph.degrees[order]
        self.ranks = np.empty(n, dtype=np.int64)
        self.ranks[order] = np.arange(n)
        a, b = (self.ranks[end] for end in graph.ends)
        self._codes = np.sort(np.minimum(a, b) * n + np.maximum(a, b))
        self.lower, self.upper = np.divmod(self._codes, n)
        self._upward = np.bincount(self.lower, minlength=n)
        self._first_edge = self._upward.cumsum() - self._upward

    def edge_sums(self, for_lower: ns.Ints, for_upper: ns.Ints) -> ns.Ints:
        """At each node, the sum of what its edges have for their lower or their upper end."""
        sums = np.zeros(self.n, dtype=np.int64)
        np.add.at(sums, self.lower, for_lower)
        np.add.at(sums, self.upper, for_upper)
        return sums

    def neighbour_sums(self, values: ns.Ints) -> ns.Ints:
        return self.edge_sums(values[self.upper], values[self.lower])

    def node_triangles(self) -> ns.Ints:
        """The triangles at each node."""
        counts = np.zeros(self.n, dtype=np.int64)
        for ab, ac, _ in self._triangles():
            for corner in (self.lower[ab], self.upper[ab], self.upper[ac]):
                np.add.at(counts, corner, 1)
        return counts

    def triangle_counts(self) -> tuple[ns.Ints, ns.Ints, ns.Ints]:
        """The triangles on each edge, and at each node the diamonds that it tips and its 4-cliques.

        A diamond is two triangles on one edge, and its tips are the nodes off that edge.
        """
        on_edge = np.zeros(len(self._codes), dtype=np.int64)
        # For each edge, a bit for each upward edge of its lower node that makes a triangle with it.
        words, bits = np.divmod(np.arange(len(on_edge)) - self._first_edge[self.lower], 64)
        flags = np.uint64(1) << bits.astype(np.uint64)
        partners = np.zeros((len(on_edge), words.max(initial=0) + 1), dtype=np.uint64)
        kept, found = [], 0
        for ab, ac, bc in self._triangles():
            for side in (ab, ac, bc):
                np.add.at(on_edge, side, 1)
            for side, other in ((ab, ac), (ac, ab)):
                np.add.at(partners.ravel(), side * partners.shape[1] + words[other], flags[other])
            found += len(ab)
            if found <= _KEPT_TRIANGLES:
                kept.append((ab, ac, bc))

        tips, sixfold_cliques = np.zeros((2, self.n), dtype=np.int64)
        triangles = kept if found <= _KEPT_TRIANGLES else self._triangles()
        for ab, ac, bc in triangles:
            shared = partners.take(ab, axis=0) & partners.take(ac, axis=0)
            fourths = np.einsum("ij->i", np.bitwise_count(shared), dtype=np.int64)
            # A clique is met in the three triangles at its lowest node, and each other node in two.
            corners = (self.lower[ab], bc, 2), (self.upper[ab], ac, 3), (self.upper[ac], ab, 3)
            for corner, opposite, share in corners:
                np.add.at(tips, corner, on_edge[opposite] - 1)
                np.add.at(sixfold_cliques, corner, share * fourths)
        return on_edge, tips, sixfold_cliques // 6

    def _triangles(self) -> Iterator[tuple[ns.Ints, ns.Ints, ns.Ints]]:
        """The edges ab, ac and bc of the triangles a < b < c."""
        edges = np.arange(len(self._codes))
        later = (self._first_edge + self._upward)[self.lower] - edges - 1
        in_table = self.n**2 <= _CELLS_A_STEP * min(later.sum(), len(edges) * _CELLS_A_STEP)
        for part in _slices(later):
            ab, ac = edges[part].repeat(later[part]), ranges(edges[part] + 1, later[part])
            wanted = self.upper[ab] * self.n + self.upper[ac]
            bc = self._edge_table[wanted] if in_table else self._codes.searchsorted(wanted)
            closed = np.flatnonzero(self._codes.take(bc, mode="clip") == wanted)
            yield ab[closed], ac[closed], bc[closed].astype(np.int64, copy=False)

    @cached_property
    def _edge_table(self) -> ns.Array:
        table = np.zeros(self.n**2, dtype=np.int32)
        table[self._codes] = np.arange(len(self._codes))
        return table

    def cycle_counts(self) -> ns.Ints:
        """The 4-cycles at each node, as pairs of paths from a cycle's top node to its far one."""
        n = self.n
        arcs = np.sort(np.concatenate([self._codes, self.upper * n + self.lower]))
        neighbours, first_arc = arcs % n, self.degrees.cumsum() - self.degrees
        by_top = np.argsort(self.upper)
        tops, middles = self.upper[by_top], self.lower[by_top]
        # A middle node's neighbours below the top: all its lower ones, and its earlier edges.
        onward = (self.degrees - self._upward - self._first_edge)[middles] + by_top
        top_starts = tops.searchsorted(np.arange(n + 1))

        twofold = np.zeros(n, dtype=np.int64)
        for nodes in _slices(np.bincount(tops, onward, n)):
            part = slice(top_starts[nodes.start], top_starts[nodes.stop])
            top, middle = tops[part].repeat(onward[part]), middles[part].repeat(onward[part])
            far = neighbours[ranges(first_arc[middles[part]], onward[part])]
            others = _occurrences((top - nodes.start) * n + far) - 1
            # Each of a cycle's two paths has both its ends, and one of its middle nodes.
            np.add.at(twofold, top, others)
            np.add.at(twofold, far, others)
            np.add.at(twofold, middle, 2 * others)
        return twofold // 2


def _occurrences(codes: ns.Ints) -> ns.Ints:
    """For each code, how often it occurs."""
    if codes.max(initial=0) <= _CELLS_A_STEP * len(codes):
        return np.bincount(codes)[codes]
    _, places, counts = np.unique(codes, return_inverse=True, return_counts=True)
    return counts[places]


def _slices(steps: ns.Array) -> Iterator[slice]:
    """Consecutive items in slices of about equal work, given the steps that each item takes."""
    cuts = np.flatnonzero(np.diff(steps.cumsum() // _STEPS_A_SLICE)) + 1
    return (slice(*bounds) for bounds in pairwise([0, *cuts.tolist(), len(steps)]))
