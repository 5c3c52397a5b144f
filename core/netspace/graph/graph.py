"""The one graph type that every part of netspace works on."""

from __future__ import annotations

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy

from netspace.common.arrays import (
    CACHE_ENTRIES,
    Array,
    Floats,
    Ints,
    distinct,
    read_only,
    run_starts,
)
from netspace.common.errors import require
from netspace.common.keys import digest
from netspace.graph.attributes import (
    Attributes,
    at_positions,
    attribute_array,
    attribute_bytes,
    is_missing,
)
from netspace.graph.labels import find_labels, sort_labels

if TYPE_CHECKING:
    import igraph
    import networkx
    from numpy.typing import ArrayLike

INTEGER_LABELS = b"i"
"""Starts the bytes of integer labels other than 0..n-1. The other forms are JSON."""
_FEW_NODES = 64
"""Up to this size, squaring a matrix finds the components before SciPy has checked its input."""


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """An immutable graph without loops or repeated edges. Build one with `Graph.from_edges`.

    Nodes are kept in the order of their labels. So the order in which a graph was written down
    leaves no trace, and two graphs with the same labels are aligned as they are. Graphs are equal
    if their labels, edges, direction and weights are.

    Attributes
    ----------
    labels : array
        Ascending: integers if every label is one, and otherwise strings.
    codes : array of int
        The edge from the i-th node to the j-th as i·n + j, ascending. Undirected ones have i < j.
    weights : array of float, or None
        One for each edge. None when they would all be 1.
    directed : bool
    positional : bool
        Whether the source had no labels, so that the nodes are numbered from 0.
    loops : int
        How many self-loops of the source were dropped.
    attributes : mapping of str to array
        For each node attribute, its numbers or its categories in the order of the labels. A
        missing value is NaN among numbers and None among categories.
    file_name : str
        The file that `read` took it from, for titles. It is no part of what the graph is.
    """

    labels: Array
    codes: Ints
    weights: Floats | None = None
    directed: bool = False
    positional: bool = False
    loops: int = 0
    attributes: Attributes = field(default_factory=dict)
    file_name: str = ""

    def __post_init__(self) -> None:
        read_only((self.labels, self.codes, self.weights, *self.attributes.values()))

    @classmethod
    def from_edges(
        cls,
        nodes: int | Collection[Any],
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        directed: bool = False,
        positional: bool = False,
        attributes: Mapping[str, Collection[Any]] | None = None,
    ) -> Graph:
        """Build a graph from its nodes and its edges' ends.

        Loops and edges of weight 0 are dropped. Weights of the same ordered pair add up, and an
        undirected edge takes the mean of the directions that are given.

        Parameters
        ----------
        nodes : int or collection
            The labels in any order, or their number for the labels 0 to n - 1.
        sources, targets : array-like of int
            Each edge's ends, as positions in `nodes`.
        weights : array-like of float, optional
            One for each edge.
        directed : bool, default False
            Whether each edge leads from its source to its target.
        positional : bool, default False
            Whether the nodes were numbered only because they had no labels.
        attributes : mapping, optional
            For each node attribute, a value for each node in the order of `nodes`.

        Returns
        -------
        Graph

        Examples
        --------
        >>> Graph.from_edges(["b", "a", "c"], [0, 1, 2], [1, 0, 2], [2, 4, 1]).weights
        array([3.])
        """
        tails, heads = np.asarray(sources, dtype=np.int64), np.asarray(targets, dtype=np.int64)
        n = int(nodes) if isinstance(nodes, int | np.integer) else len(nodes)
        require(tails.ndim == 1 and tails.shape == heads.shape, "each edge needs two ends")
        for ends in (tails, heads):
            inside = not ends.size or 0 <= ends.min() <= ends.max() < n
            require(inside, f"an edge's end is not one of the {n} nodes")
        columns = _attribute_arrays(attributes or {}, n)
        if isinstance(nodes, int | np.integer):
            labels = np.arange(n)
        else:
            labels, (tails, heads, places) = sort_labels(nodes, tails, heads, np.arange(n))
            columns = at_positions(columns, np.argsort(places)) if columns else {}

        proper = tails != heads
        loops = len(proper) - int(np.count_nonzero(proper))
        kept = proper if loops else slice(None)
        if weights is None:
            codes, merged = distinct(_encode(tails, heads, n, directed)[kept], reuse=True), None
        else:
            given = np.asarray(weights, dtype=np.float64)
            require(given.shape == proper.shape, "each edge needs one weight")
            require(np.isfinite(given[kept]).all(), "an edge's weight is missing or infinite")
            codes, merged = _merge(_encode(tails, heads, n, True)[kept], given[kept], mean=False)
            if not directed:
                codes, merged = _merge(_encode(*np.divmod(codes, n), n, False), merged, mean=True)
            merged = None if (merged == 1).all() else merged
        return cls(labels, codes, merged, directed, positional, loops, columns)

    @property
    def n(self) -> int:
        """The number of nodes."""
        return len(self.labels)

    @property
    def m(self) -> int:
        """The number of edges, or of arcs if the graph is directed."""
        return len(self.codes)

    @property
    def weighted(self) -> bool:
        """Whether any edge has a weight other than 1."""
        return self.weights is not None

    @property
    def density(self) -> float:
        """The share of node pairs that are joined: of ordered pairs, if the graph is directed."""
        return self.m * (1 if self.directed else 2) / max(self.n * (self.n - 1), 1)

    @property
    def complete(self) -> bool:
        """Whether every two nodes are joined, both ways if the graph is directed."""
        return self.m * (1 if self.directed else 2) == self.n * (self.n - 1)

    @cached_property
    def ends(self) -> tuple[Ints, Ints]:
        """The positions of each edge's source and target."""
        sources = self.codes // max(self.n, 1)
        return read_only((sources, self.codes - sources * self.n))

    @property
    def edge_weights(self) -> Floats:
        """The weights, with 1 for each edge of an unweighted graph."""
        return np.ones(self.m) if self.weights is None else self.weights

    @cached_property
    def degrees(self) -> Ints:
        """The number of edges at each node, whatever their weight or direction."""
        sources, targets = self.ends
        return read_only(
            np.bincount(sources, minlength=self.n) + np.bincount(targets, minlength=self.n)
        )

    @cached_property
    def components(self) -> Ints:
        """Each node's (weakly) connected component, numbered from 0."""
        if 0 < self.n <= _FEW_NODES:
            reach = np.eye(self.n, dtype=np.float32)
            reach[self.ends] = reach[self.ends[::-1]] = 1
            for _ in range(self.n.bit_length()):
                reach = np.sign(reach @ reach)
            firsts = reach.argmax(axis=1)
            found = np.cumsum(firsts == np.arange(self.n))[firsts] - 1
        else:
            found = scipy.sparse.csgraph.connected_components(self._arcs(), directed=False)[1]
        return read_only(np.asarray(found, dtype=np.int64))

    @property
    def connected(self) -> bool:
        """Whether the graph is in one piece, whatever the direction of its edges."""
        return not self.components.any()

    def dense(self) -> Floats:
        """The adjacency matrix as a new array, with sources as rows."""
        matrix = np.zeros(self.n * self.n)
        matrix[self.codes] = values = 1.0 if self.weights is None else self.weights
        if not self.directed:
            sources, targets = self.ends
            matrix[targets * self.n + sources] = values
        return matrix.reshape(self.n, self.n)

    @cached_property
    def sparse(self) -> scipy.sparse.csr_array[np.float64]:
        """The adjacency matrix in compressed rows, read-only."""
        matrix = self.as_directed()._arcs()
        read_only((matrix.data, matrix.indices, matrix.indptr))
        return matrix

    def _arcs(self) -> scipy.sparse.csr_array[np.float64]:
        """Each edge once. The codes are in row order already, so nothing needs sorting."""
        starts = np.searchsorted(self.codes, np.arange(self.n + 1) * self.n)
        rows = self.edge_weights, self.ends[1].astype(np.int32), starts.astype(np.int32)
        return scipy.sparse.csr_array(rows, shape=(self.n, self.n))

    def as_unweighted(self) -> Graph:
        """The same edges without their weights."""
        return replace(self, weights=None) if self.weighted else self

    def as_undirected(self) -> Graph:
        """Arcs become edges, with the mean weight of the directions that exist."""
        return self.with_edges(*self.ends, self.weights, directed=False) if self.directed else self

    def as_directed(self) -> Graph:
        """Each undirected edge becomes two arcs."""
        if self.directed:
            return self
        sources, targets = self.ends
        codes = np.concatenate([self.codes, targets * self.n + sources])
        if self.weights is None:
            return replace(self, codes=np.sort(codes), directed=True)
        order = np.argsort(codes)
        return replace(
            self, codes=codes[order], weights=np.tile(self.weights, 2)[order], directed=True
        )

    def with_edges(
        self,
        sources: ArrayLike,
        targets: ArrayLike,
        weights: ArrayLike | None = None,
        *,
        directed: bool | None = None,
    ) -> Graph:
        """The same nodes with other edges, given by position.

        Parameters
        ----------
        sources, targets, weights : array-like
            As in `from_edges`.
        directed : bool, optional
            The default is this graph's.
        """
        directed = self.directed if directed is None else directed
        built = Graph.from_edges(self.n, sources, targets, weights, directed=directed)
        return replace(self, codes=built.codes, weights=built.weights, directed=directed)

    def with_attributes(self, attributes: Mapping[str, Collection[Any]]) -> Graph:
        """The same graph with exactly these node attributes.

        Parameters
        ----------
        attributes : mapping
            For each attribute, its values in the order of the labels.
        """
        if not attributes and not self.attributes:
            return self
        return replace(self, attributes=_attribute_arrays(attributes, self.n))

    def on_nodes(self, labels: Collection[Any]) -> Graph:
        """The graph on exactly these nodes: others are dropped, and new ones are isolated.

        Parameters
        ----------
        labels : collection
            In any order.
        """
        return self.on_nodes_of(Graph.from_edges(labels, [], []))

    def on_nodes_of(self, other: Graph) -> Graph:
        """The graph on exactly the nodes of another.

        Parameters
        ----------
        other : Graph
        """
        ordered = other.labels
        places = find_labels(self.labels, ordered)
        if len(ordered) == self.n and (places >= 0).all():
            return self
        attributes = self.attributes and at_positions(
            self.attributes, find_labels(ordered, self.labels)
        )
        if (np.diff(places, prepend=-1) > 0).all():  # only new nodes, so the edges stay in order
            codes = np.empty_like(self.codes)
            for start in range(0, self.m, CACHE_ENTRIES):
                part = slice(start, start + CACHE_ENTRIES)
                sources, targets = np.divmod(self.codes[part], self.n)
                codes[part] = _encode(places[sources], places[targets], other.n, True)
            return replace(self, labels=ordered, codes=codes, attributes=attributes)
        sources, targets = (places[end] for end in self.ends)
        kept = (sources >= 0) & (targets >= 0)
        weights = None if self.weights is None else self.weights[kept]
        bare = replace(self, labels=ordered, attributes=attributes)
        return bare.with_edges(sources[kept], targets[kept], weights)

    @cached_property
    def label_bytes(self) -> bytes:
        """The labels in a form that is equal exactly when the node sets are."""
        if self.labels.dtype == object:
            return json.dumps(self.labels.tolist()).encode()
        if not self.n or (self.labels[0] == 0 and self.labels[-1] == self.n - 1):
            return str(self.n).encode()
        return INTEGER_LABELS + self.labels.astype("<i8", copy=False).tobytes()

    @cached_property
    def key(self) -> bytes:
        """A hash of the labels, edges, direction and weights."""
        weights = b"" if self.weights is None else self.weights.astype("<f8", copy=False)
        codes = self.codes.astype("<i8", copy=False)
        return digest(self.label_bytes, codes, bytes([self.directed]), weights)

    @cached_property
    def full_key(self) -> bytes:
        """`key`, or a hash that also covers the node attributes if there are any."""
        return digest(self.key, attribute_bytes(self.attributes)) if self.attributes else self.key

    def to_networkx(self) -> networkx.Graph:
        """A new networkx graph, with the node attributes, and any weights as `weight`."""
        import networkx

        graph = networkx.DiGraph() if self.directed else networkx.Graph()
        graph.add_nodes_from(self.labels.tolist())
        for name, values in self.attributes.items():
            by_node = zip(self.labels.tolist(), values.tolist(), strict=True)
            known = {node: value for node, value in by_node if not is_missing(value)}
            networkx.set_node_attributes(graph, known, name)
        ends = [self.labels[end].tolist() for end in self.ends]
        if self.weights is None:
            graph.add_edges_from(zip(*ends, strict=True))
        else:
            graph.add_weighted_edges_from(zip(*ends, self.weights.tolist(), strict=True))
        return graph

    def to_igraph(self) -> igraph.Graph:
        """A new igraph graph, with the attributes, labels as `name` and weights as `weight`."""
        import igraph

        edges = zip(*(end.tolist() for end in self.ends), strict=True)
        graph = igraph.Graph(self.n, edges, directed=self.directed)
        for name, values in self.attributes.items():
            graph.vs[name] = values.tolist()
        if not self.positional:
            graph.vs["name"] = [str(label) for label in self.labels.tolist()]
        if self.weights is not None:
            graph.es["weight"] = self.weights.tolist()
        return graph

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Graph) and self.key == other.key

    def __hash__(self) -> int:
        return hash(self.key)

    def __reduce__(self) -> tuple[Any, ...]:
        return Graph, tuple(getattr(self, each.name) for each in fields(self))  # no caches

    def __repr__(self) -> str:
        facts = [f"{self.n} nodes", f"{self.m} edges"]
        facts += [trait for trait in ("weighted", "directed") if getattr(self, trait)]
        return f"<Graph: {', '.join(facts)}>"


def _attribute_arrays(attributes: Mapping[str, Collection[Any]], n: int) -> dict[str, Array]:
    for name, values in attributes.items():
        require(len(values) == n, f"the attribute {name!r} has {len(values)} values for {n} nodes")
    return {str(name): attribute_array(values) for name, values in attributes.items()}


def _encode(sources: Ints, targets: Ints, n: int, directed: bool) -> Ints:
    """In place where it can be, since fresh memory costs more than the arithmetic."""
    codes: Ints = sources.copy() if directed else np.minimum(sources, targets)
    codes *= n - 1  # the two ends' sum adds the first once more, and the second
    codes += sources
    codes += targets
    return codes


def _merge(codes: Ints, weights: Floats, *, mean: bool) -> tuple[Ints, Floats]:
    """Sort edges, combine the weights of repeated ones and drop those that come to 0."""
    if (codes[1:] > codes[:-1]).all():  # as a matrix and many files have them
        return codes[weights != 0], weights[weights != 0]
    order = np.argsort(codes)
    starts = np.flatnonzero(run_starts(codes[order]))
    counts = np.diff(starts, append=len(codes))
    if counts.max(initial=0) > 2:  # longer sums round differently in different orders
        order = np.lexsort((weights, codes))
    totals = np.add.reduceat(weights[order], starts) / (counts if mean else 1)
    return codes[order[starts]][totals != 0], totals[totals != 0]
