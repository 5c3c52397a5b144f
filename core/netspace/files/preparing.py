"""The user's overrides of a graph's direction, weights and extent."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np

from netspace.arrays import Floats
from netspace.convert import GraphLike, as_graph
from netspace.errors import require, unknown
from netspace.files.components import largest_component
from netspace.graph import Graph

__all__ = ["Negative", "Preparation", "Scale", "largest_component", "prepare"]

Scale = Literal["raw", "mean", "max", "log"]
Negative = Literal["drop", "abs"]


def prepare(
    graph: GraphLike,
    *,
    directed: bool | None = None,
    unweighted: bool = False,
    largest_component: bool = False,
    weights: str = "raw",
    threshold: float | None = None,
    density: float | None = None,
    negative: str | None = None,
) -> Graph:
    """A new graph with these overrides, applied in the order below.

    - `negative`: "drop" removes the edges of negative weight, and "abs" removes their sign.
    - `directed`: False merges arcs into edges, and True makes two arcs of each edge.
    - `threshold` keeps the edges of at least that weight. `density` keeps the heaviest edges, as
      that share of all node pairs, and any that tie with the last of them.
    - `largest_component` keeps only that.
    - `weights`: "mean" and "max" divide by that of the absolute weights, and "log" takes
      log₂(1 + w). Each leaves an unweighted graph as it is. `unweighted` discards the weights.

    >>> matrix = np.array([[0, 4, -1], [4, 0, 2], [-1, 2, 0]])
    >>> prepare(matrix, negative="drop", weights="max").weights
    array([1. , 0.5])
    """
    steps = Preparation(
        directed, unweighted, largest_component, weights, threshold, density, negative
    )
    return steps.apply(as_graph(graph))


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

    def __post_init__(self) -> None:
        if self.weights not in get_args(Scale):
            raise unknown("--weights", str(self.weights), get_args(Scale))
        if self.negative not in (None, *get_args(Negative)):
            raise unknown("--negative", str(self.negative), get_args(Negative))
        require(None in (self.threshold, self.density), "give --threshold or --density, not both")
        require(math.isfinite(self.threshold or 0), "--threshold must be a finite number")
        require(
            self.density is None or 0 < self.density <= 1,
            f"--density is a share above 0 and up to 1, not {self.density}",
        )

    @property
    def ignores_weights(self) -> bool:
        return self.unweighted and (self.threshold, self.density, self.negative) == (None,) * 3

    def apply(self, graph: Graph) -> Graph:
        if self.negative and graph.weights is not None:
            signless = np.abs(graph.weights) if self.negative == "abs" else graph.weights.clip(0)
            graph = _reweighted(graph, signless)
        if self.directed is not None:
            graph = graph.as_directed() if self.directed else graph.as_undirected()
        cut = self.threshold if self.density is None else _cut_at_density(graph, self.density)
        if cut is not None:
            graph = _reweighted(graph, np.where(graph.edge_weights >= cut, graph.edge_weights, 0))
        if self.largest_component:
            graph = largest_component(graph)
        if self.unweighted:
            return graph.as_unweighted()
        if self.weights == "raw" or graph.weights is None:
            return graph
        return _reweighted(graph, _scaled(graph.weights, self.weights))


def _reweighted(graph: Graph, weights: Floats) -> Graph:
    return graph.with_edges(*graph.ends, weights)


def _cut_at_density(graph: Graph, density: float) -> float | None:
    """The least weight to keep. Breaking a tie there would make the result depend on labels."""
    pairs = graph.n * (graph.n - 1) // (1 if graph.directed else 2)
    count = math.floor(density * pairs + 0.5)
    if count >= graph.m:
        return None
    require(np.ptp(graph.edge_weights), "--density cannot choose among edges of equal weight")
    return float(np.partition(graph.edge_weights, -count)[-count]) if count else math.inf


def _scaled(weights: Floats, scale: str) -> Floats:
    if scale == "log":
        require(weights.min() > 0, "--weights log needs positive weights: give --negative drop|abs")
        return np.log1p(weights) / float(np.log1p(1))
    shares: Floats = weights / np.abs(weights).max()
    # Sorted, since the rounding of a sum depends on its order.
    return shares if scale == "max" else shares / np.sort(np.abs(shares)).mean()
