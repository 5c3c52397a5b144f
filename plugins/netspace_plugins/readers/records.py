"""Build graphs from nodes and edges as formats list them: by id, with attributes."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import netspace as ns

_NAME_KEYS = ("label", "name")
_MERE_NUMBER = re.compile(r"(n\d+::)*n?-?\d+")
_DRAWING = {"graphics", "LabelGraphics"}
_NO_WEIGHTS = {"", "id", "key", "index", "label", "source", "target", "directed", "suid"}


class Node(NamedTuple):
    id: Any
    name: Any = None
    attributes: Mapping[str, Any] = {}


class Edge(NamedTuple):
    source: Any
    target: Any
    attributes: Mapping[str, Any]
    directed: bool | None
    """None where the file does not say."""


def from_records(
    file: ns.Source,
    options: ns.ReadOptions,
    nodes: Sequence[Node] | None,
    edges: Sequence[Edge],
    *,
    directed: bool | None = None,
) -> dict[str, ns.Graph]:
    """The graph of some edges under the name "", or its layers. The nodes default to their ends."""
    if nodes is None:
        nodes = list(map(Node, dict.fromkeys(end for edge in edges for end in edge[:2])))
    ids = [node.id for node in nodes]
    ns.require(None not in ids, "a node has no id")
    places = {str(node): i for i, node in enumerate(ids)}
    ns.require(len(places) == len(ids), "two nodes have the same id")
    names = labels(file, ids, [node.name for node in nodes])
    node_data = [
        {name: value for name, value in node.attributes.items() if name not in _DRAWING}
        for node in nodes
    ]
    attributes = options.node_attributes(node_data, file.notes)
    for key in ("id", "value", *_NAME_KEYS):  # which only repeat the label
        if key in attributes and list(map(str, attributes[key])) == list(map(str, names)):
            del attributes[key]
    examples: dict[str, Any] = {}
    for edge in edges:
        examples.update(edge.attributes)
    weight = _weight_name(file, options, examples) if edges else None

    def build(edges: Sequence[Edge]) -> ns.Graph:
        try:
            sources, targets = ([places[str(edge[end])] for edge in edges] for end in (0, 1))
        except KeyError as error:
            lacking = error.args[0] == "None"
            problem = "lacks an end" if lacking else f"names the unknown node {error}"
            raise ns.InputError(f"an edge {problem}") from None
        declared = [edge.directed for edge in edges] or [directed]
        arcs = [bool(options.directed) if arc is None else arc for arc in declared]
        weights = _weights(options, edges, weight) if weight else None
        silent = set(declared) == {None}
        return options.from_edges(
            names, sources, targets, weights, None if silent else arcs, attributes
        )

    if not edges or (layer := options.layer_among(examples)) is None:
        return {"": build(edges)}
    layers: dict[str, list[Edge]] = {}
    for edge in edges:
        ns.require(layer in edge.attributes, f"the edge {edge[0]}–{edge[1]} has no {layer}")
        layers.setdefault(str(edge.attributes[layer]), []).append(edge)
    return {name: build(members) for name, members in layers.items()}


def numbered(parts: Sequence[Mapping[str, ns.Graph]]) -> dict[str, ns.Graph]:
    """The graphs of a file's networks, each of which may have layers."""
    if len(parts) == 1:
        return dict(parts[0])
    return {
        f"{number}/{name}" if name else str(number): graph
        for number, layers in enumerate(parts, 1)
        for name, graph in layers.items()
    }


def labels(file: ns.Source, ids: Sequence[Any], names: Sequence[Any]) -> Sequence[Any]:
    """Names in place of ids that are mere numbers, which mean nothing in another file."""
    if not any(names) or not all(map(_MERE_NUMBER.fullmatch, map(str, ids))):
        return ids
    if len({str(name) for name in names if name not in (None, "")}) == len(ids):
        return names
    file.notes.append("nodes go by id, since their labels repeat or are missing")
    return ids


def typed(text: str, kind: str) -> Any:
    """An attribute's value as the type that GraphML or GEXF declares for it."""
    if kind == "boolean":
        return text.lower() in ("true", "1")
    if kind in ("int", "integer", "long", "short", "float", "double"):
        return int(text) if text.isdecimal() else number(text)
    return text


def number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan


def _weight_name(
    file: ns.Source, options: ns.ReadOptions, examples: Mapping[str, Any]
) -> str | None:
    if (name := options.weight_among(examples)) or options.unweighted:
        return name
    numeric = [name for name, value in examples.items() if math.isfinite(number(value))]
    if offers := [name for name in numeric if name.lower() not in _NO_WEIGHTS]:
        file.notes.append(f"`weight=` could name {', '.join(offers[:5])}")
    return None


def _weights(options: ns.ReadOptions, edges: Sequence[Edge], name: str) -> list[float] | None:
    weights = [number(edge.attributes.get(name, 1)) for edge in edges]
    for i, edge in enumerate(edges):
        if math.isfinite(weights[i]):
            continue
        is_gap = str(edge.attributes[name]).lower() in ("", "nan", "na", "n/a", "none")
        if options.missing and is_gap:
            weights[i] = 0
            continue
        ns.require(
            options.unweighted,
            f"the edge from {edge.source} to {edge.target} has the {name} "
            f"{edge.attributes[name]!r}, which is not a number: "
            + ('give `missing="absent"` if it is no edge' if is_gap else "mend it")
            + ", or give `unweighted=True`",
        )
        return None
    return weights
