"""Build a graph from nodes and edges as formats list them: by id, with attributes."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

import netspace as ns


class Edge(NamedTuple):
    source: Any
    target: Any
    attributes: Mapping[str, Any]
    directed: bool


def from_records(
    file: ns.Source,
    options: ns.ReadOptions,
    ids: Sequence[Any] | None,
    edges: Sequence[Edge],
    names: Sequence[Any] = (),
    *,
    directed: bool = False,
) -> ns.Graph:
    """The graph of some edges. Without `ids`, the nodes are the edges' ends."""
    if ids is None:
        ids = list(dict.fromkeys(end for edge in edges for end in edge[:2]))
    ns.require(None not in ids, "a node has no id")
    places = {str(node): i for i, node in enumerate(ids)}
    try:
        sources, targets = ([places[str(edge[end])] for edge in edges] for end in (0, 1))
    except KeyError as error:
        problem = "lacks an end" if error.args[0] == "None" else f"names the unknown node {error}"
        raise ns.InputError(f"an edge {problem}") from None
    ns.require(len(places) == len(ids), "two nodes have the same id")
    arcs = [edge.directed for edge in edges] or directed
    return mixed_graph(
        labels(file, ids, names), sources, targets, _weights(file, options, edges), arcs
    )


def mixed_graph(
    nodes: Collection[Any],
    sources: ArrayLike,
    targets: ArrayLike,
    weights: ArrayLike | None,
    arcs: ArrayLike,
) -> ns.Graph:
    """A graph in which `arcs` marks the directed edges. Beside those, an edge is two arcs."""
    directed = np.asarray(arcs, dtype=bool)
    if directed.all() or not directed.any():
        return ns.Graph.from_edges(nodes, sources, targets, weights, directed=bool(directed.all()))
    ends = np.array([sources, targets])
    mirrored = ~directed & (ends[0] != ends[1])
    ends = np.hstack([ends, ends[::-1, mirrored]])
    if weights is not None:
        weights = np.append(weights, np.asarray(weights)[mirrored])
    return ns.Graph.from_edges(nodes, ends[0], ends[1], weights, directed=True)


def labels(file: ns.Source, ids: Sequence[Any], names: Sequence[Any]) -> Sequence[Any]:
    """Names in place of ids that are mere numbers, which mean nothing in another file."""
    if not any(names) or not all(re.fullmatch(r"n?-?\d+", str(node)) for node in ids):
        return ids
    if len({str(name) for name in names if name not in (None, "")}) == len(ids):
        return names
    file.notes.append("nodes go by id, since their labels repeat or are missing")
    return ids


def _weights(file: ns.Source, options: ns.ReadOptions, edges: Sequence[Edge]) -> list[float] | None:
    examples = {name: value for edge in edges for name, value in edge.attributes.items()}
    name = options.weight_among(examples) if edges else None
    if name is None:
        offer_weights(
            file, options, [it for it in examples if math.isfinite(_number(examples[it]))]
        )
        return None
    weights = [_number(edge.attributes.get(name, 1)) for edge in edges]
    for edge, weight in zip(edges, weights, strict=True):
        if not math.isfinite(weight):
            ns.require(
                options.unweighted,
                f"the edge from {edge.source} to {edge.target} has the {name} "
                f"{edge.attributes[name]!r}, which is not a number: mend it, or give --unweighted",
            )
            return None
    return weights


def offer_weights(file: ns.Source, options: ns.ReadOptions, numeric: Sequence[str]) -> None:
    """Tell the user of numbers on the edges that were not taken for weights."""
    if not options.unweighted and (
        offers := [it for it in numeric if it.lower() not in _NO_WEIGHTS]
    ):
        file.notes.append(f"--weight could name {', '.join(offers[:5])}")


_NO_WEIGHTS = {"", "id", "key", "index", "label", "source", "target"}


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan
