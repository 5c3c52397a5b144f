"""Graphs in JSON, as d3, networkx, Gephi and Cytoscape write them."""

import json
import re
from typing import Any

import netspace as ns

from .records import Edge, Node, from_records, numbered

Record = dict[str, Any]

_NESTED = ("data", "attributes", "metadata")
_DIRECTIONS: dict[str, bool | None] = {
    "none": None,
    **dict.fromkeys(("true", "1", "directed", "mixed"), True),
    **dict.fromkeys(("false", "0", "undirected"), False),
}


def read(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    try:
        content = json.loads(file.text)
    except json.JSONDecodeError as error:
        raise ns.InputError(f"its JSON is truncated or malformed: {error}") from None
    graphs = content if isinstance(content, list) else [content]
    if graphs and {"source", "from"} & _lower(graphs[0]).keys() and "nodes" not in graphs[0]:
        graphs = [{"edges": graphs}]  # a table of edges, as pandas and jsonlite write it
    return numbered([_build(file, options, graph) for graph in graphs])


def _build(file: ns.Source, options: ns.ReadOptions, content: Any) -> dict[str, ns.Graph]:
    graph = _lower(content)
    if "nodes" in _lower(graph.get("graph")):  # the JSON Graph Format
        graph = _lower(graph["graph"])
    graph |= _elements(graph.get("elements"))
    directed = _direction(graph.get("directed", _lower(graph.get("options")).get("type")))
    links = (
        _adjacent(graph, directed)
        if "adjacency" in graph
        else graph.get("links", graph.get("edges"))
    )
    if not isinstance(links, list) or not all(isinstance(link, dict) for link in links):
        raise ns.InputError(
            'it is not node-link JSON, with "nodes" and a list of "links" or "edges"'
        )
    edges = [_edge(_flat(link), directed) for link in links]
    if "nodes" not in graph:
        return from_records(file, options, None, edges, directed=directed)
    listed = graph["nodes"]
    if isinstance(listed, dict):
        listed = [{**node, "id": key} for key, node in listed.items()]
    nodes = [_node(_flat(node) if isinstance(node, dict) else {"id": node}) for node in listed]
    if all(node.id is None for node in nodes):
        nodes = [node._replace(id=node.name) for node in nodes]
    if _by_position(edges, [node.id for node in nodes]):
        nodes = [Node(i, node.id, node.attributes) for i, node in enumerate(nodes)]
    return from_records(file, options, nodes, edges, directed=directed)


def _lower(record: Any) -> Record:
    return {key.lower(): record[key] for key in record} if isinstance(record, dict) else {}


def _flat(record: Record) -> Record:
    """Gephi and Cytoscape keep an element's attributes one level down."""
    flat: Record = {}
    for key in _NESTED:
        if isinstance(record.get(key), dict):
            flat |= record[key]
    return flat | {
        key: value
        for key, value in record.items()
        if not (key in _NESTED and isinstance(value, dict))
    }


def _elements(elements: Any) -> Record:
    """Cytoscape's nodes and edges, which are in two lists or in one."""
    if not isinstance(elements, list):
        return {"edges": []} | _lower(elements) if elements else {}
    return {
        "nodes": [element for element in elements if "source" not in _flat(element)],
        "edges": [element for element in elements if "source" in _flat(element)],
    }


def _adjacent(graph: Record, directed: bool | None) -> list[Record]:
    """The links of networkx's `adjacency_data`, which lists an undirected one at both ends."""
    return [
        link | {"source": node["id"], "target": link["id"]}
        for node, links in zip(graph["nodes"], graph["adjacency"], strict=True)
        for link in links
        if directed or str(node["id"]) <= str(link["id"])
    ]


def _direction(value: Any) -> bool | None:
    word = str(value).strip().lower()
    ns.require(word in _DIRECTIONS, f"its direction {value!r} is neither true nor false")
    return _DIRECTIONS[word]


def _edge(link: Record, directed: bool | None) -> Edge:
    keys = _lower(link)
    if "directed" in keys:
        directed = _direction(keys["directed"])
    elif "undirected" in keys:
        directed = not _direction(keys["undirected"])
    return Edge(_id(keys, "source", "from"), _id(keys, "target", "to"), link, directed)


def _node(record: Record) -> Node:
    keys = _lower(record)
    attributes = {key: value for key, value in record.items() if key.lower() not in ("id", "key")}
    return Node(_id(keys, "id", "key"), _id(keys, "name", "label"), attributes)


def _id(record: Record, key: str, synonym: str) -> Any:
    value = record.get(key, record.get(synonym))
    if isinstance(value, dict):  # d3 replaces a link's ends with the nodes themselves
        return _id(_lower(value), "id", "name")
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return tuple(value) if isinstance(value, list) else value


def _by_position(edges: list[Edge], ids: list[Any]) -> bool:
    """Older files give a link's ends as positions in the list of nodes."""
    some_numbers = any(re.fullmatch(r"-?\d+", str(node)) for node in ids)
    ends = [end for edge in edges for end in edge[:2]]
    if some_numbers and not all(isinstance(node, str) for node in ids):
        return False
    return all(isinstance(end, int) for end in ends) and not {*map(str, ends)} <= {*ids}


READER = ns.Reader(
    "json",
    read,
    "JSON from d3, networkx, Gephi or Cytoscape, with one graph or a list of them.",
    suffixes=(".json", ".cyjs"),
    recognises=lambda file: re.match(rb'(\[\s*)?\{\s*"', file.start),
)
