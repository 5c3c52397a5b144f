"""The user's overrides of a graph's direction, weights and extent."""

import logging
import math
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np

from netspace.common.arrays import Array, Floats, Ints
from netspace.common.errors import InputError, require, unknown
from netspace.graph.attributes import at_positions
from netspace.graph.graph import Graph

Scale = Literal["raw", "mean", "max", "log"]
Negative = Literal["drop", "abs"]
Ties = Literal["keep", "drop", "random"]

_DENSITY_TOLERANCE = 0.05

log = logging.getLogger("netspace")


@dataclass(frozen=True)
class Preparation:
    """The arguments of `prepare`, checked once, before any file is read."""

    directed: bool | None = None
    unweighted: bool = False
    largest_component: bool = False
    weights: str = "raw"
    threshold: float | None = None
    density: float | None = None
    negative: str | None = None
    ties: str | None = None

    def __post_init__(self) -> None:
        if self.weights not in get_args(Scale):
            raise unknown("choice of `weights=`", str(self.weights), get_args(Scale))
        if self.negative not in (None, *get_args(Negative)):
            raise unknown("choice of `negative=`", str(self.negative), get_args(Negative))
        if self.ties not in (None, *get_args(Ties)):
            raise unknown("choice of `ties=`", str(self.ties), get_args(Ties))
        require(None in (self.threshold, self.density), "give `threshold=` or `density=`, not both")
        require(math.isfinite(self.threshold or 0), "`threshold=` must be a finite number")
        require(
            self.density is None or 0 < self.density <= 1,
            f"`density=` is a share above 0 and up to 1, not {self.density}",
        )
        require(self.density or not self.ties, "`ties=` applies only with `density=`")

    @property
    def ignores_weights(self) -> bool:
        return self.unweighted and (self.threshold, self.density, self.negative) == (None,) * 3

    def apply(self, graph: Graph) -> Graph:
        if self.negative and graph.weights is not None:
            signless = np.abs(graph.weights) if self.negative == "abs" else graph.weights.clip(0)
            graph = _reweighted(graph, signless)
        if self.directed is not None:
            graph = graph.as_directed() if self.directed else graph.as_undirected()
        if self.threshold is not None:
            graph = _with_only(graph, graph.edge_weights >= self.threshold)
        if self.density is not None:
            graph = _with_only(graph, _heaviest(graph, self.density, self.ties))
        if self.largest_component:
            graph = largest_component(graph)
        if self.unweighted:
            return graph.as_unweighted()
        if self.weights == "raw" or graph.weights is None:
            return graph
        return _reweighted(graph, _scaled(graph.weights, self.weights))


def _reweighted(graph: Graph, weights: Floats) -> Graph:
    return graph.with_edges(*graph.ends, weights)


def _with_only(graph: Graph, kept: Array) -> Graph:
    return _reweighted(graph, np.where(kept, graph.edge_weights, 0))


def _heaviest(graph: Graph, density: float, ties: str | None) -> Array:
    """Mark the edges to keep. Only `ties="random"` parts equal ones, as that depends on labels."""
    pairs = graph.n * (graph.n - 1) // (1 if graph.directed else 2)
    wanted = math.floor(density * pairs + 0.5)
    allowed_miss = _DENSITY_TOLERANCE * wanted
    weights = graph.edge_weights
    if wanted - graph.m > allowed_miss:
        problem = f"`density={density:g}` is out of reach: all edges make {graph.density:.3g}"
        require(ties == "keep", f'{problem}. Ask for no more, or give `ties="keep"` to keep all')
        log.warning(problem)
    require(
        wanted or not graph.m or ties == "drop",
        f"`density={density:g}` keeps no edge of {graph.n:,} nodes: "
        f"the least within reach is {1 / max(pairs, 1):.3g}",
    )
    if wanted >= graph.m or not wanted:
        return np.full(graph.m, wanted > 0)
    cut = np.partition(weights, -wanted)[-wanted]
    heavier: Array = weights > cut
    with_ties: Array = weights >= cut
    fewest, most = int(heavier.sum()), int(with_ties.sum())
    if ties == "random":
        # Each graph has its own seed, or graphs would agree on the tied edges that they keep.
        rng = np.random.default_rng(list(graph.key))
        heavier[rng.choice(np.flatnonzero(weights == cut), wanted - fewest, replace=False)] = True
        return heavier
    if ties == "keep" or most == wanted or (not ties and most - wanted <= allowed_miss):
        return with_ties
    if ties == "drop" or wanted - fewest <= allowed_miss:
        return heavier
    raise InputError(
        f"`density={density:g}` falls among {most - fewest:,} edges of equal weight ({cut:g}), so "
        f"the densities within reach are {fewest / pairs:.3g} and {most / pairs:.3g}: "
        'give `ties="drop"`, `ties="keep"` or `ties="random"`'
    )


def _scaled(weights: Floats, scale: str) -> Floats:
    if scale == "log":
        require(
            weights.min() > 0,
            '`weights="log"` needs positive weights: give `negative="drop"` or `negative="abs"`',
        )
        return np.log1p(weights) / float(np.log1p(1))
    shares: Floats = weights / np.abs(weights).max()
    # Sorted, since the rounding of a sum depends on its order.
    return shares if scale == "max" else shares / np.sort(np.abs(shares)).mean()


def largest_component(graph: Graph) -> Graph:
    """The weakly connected component with the most nodes, then edges, then by canonical form."""
    if graph.connected:
        return graph
    components = graph.components
    edge_components = components[graph.ends[0]]
    nodes = np.bincount(components)
    edges = np.bincount(edge_components, minlength=len(nodes))
    tied = np.flatnonzero(nodes == nodes.max())
    tied = tied[edges[tied] == edges[tied].max()]
    # Up to three nodes, the counts alone fix the shape of a plain graph.
    if not graph.m or (nodes.max() <= 3 and not (graph.weighted or graph.directed)):
        tied = tied[:1]
    groups = zip(_members(components, tied), _members(edge_components, tied), strict=True)
    candidates = (_subgraph(graph, *group) for group in groups)
    return max(candidates, key=_canonical_form) if len(tied) > 1 else next(candidates)


def _members(components: Ints, chosen: Ints) -> Array:
    """For each chosen component, all of one size, a row of its members' ascending positions."""
    members = np.flatnonzero(np.isin(components, chosen))
    return members[np.argsort(components[members], kind="stable")].reshape(len(chosen), -1)


def _subgraph(graph: Graph, nodes: Ints, edges: Ints) -> Graph:
    sources, targets = (np.searchsorted(nodes, end[edges]) for end in graph.ends)
    weights = None if graph.weights is None else graph.weights[edges]
    built = Graph.from_edges(
        graph.labels[nodes], sources, targets, weights, directed=graph.directed
    )
    attributes = at_positions(graph.attributes, nodes)
    return replace(
        graph, labels=built.labels, codes=built.codes, weights=built.weights, attributes=attributes
    )


def _canonical_form(graph: Graph) -> tuple[list[tuple[int, int]], list[list[float]]]:
    """The edges in canonical order, then the weights around each node in an order of their own."""
    shape = graph.to_igraph()
    edges = shape.permute_vertices(shape.canonical_permutation()).get_edgelist()
    rows = np.split(graph.sparse.data, graph.sparse.indptr[1:-1]) if graph.weighted else []
    return sorted(edges), sorted(sorted(row.tolist()) for row in rows)
