"""Node-link JSON, as d3 and networkx write it."""

import json
import re
from typing import Any

import netspace as ns

from .records import Edge, from_records


def read(file: ns.Source, options: ns.ReadOptions) -> list[ns.Graph]:
    try:
        content = json.loads(file.text, object_hook=_with_lower_keys)
    except json.JSONDecodeError as error:
        raise ns.InputError(f"its JSON is truncated or malformed: {error}") from None
    return [
        _build(file, options, it) for it in (content if isinstance(content, list) else [content])
    ]


def _with_lower_keys(record: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in record.items()}


def _build(file: ns.Source, options: ns.ReadOptions, graph: Any) -> ns.Graph:
    links = graph.get("links", graph.get("edges")) if isinstance(graph, dict) else None
    if not isinstance(links, list) or not all(isinstance(link, dict) for link in links):
        raise ns.InputError(
            'it is not node-link JSON, with "nodes" and a list of "links" or "edges"'
        )
    directed = str(graph.get("directed", options.directed)).lower() in ("true", "1")
    edges = [
        Edge(_id(link, "source", "from"), _id(link, "target", "to"), link, directed)
        for link in links
    ]
    if "nodes" not in graph:
        return from_records(file, options, None, edges, directed=directed)
    nodes = [node if isinstance(node, dict) else {"id": node} for node in graph["nodes"]]
    ids = [_id(node, "id", "key") for node in nodes]
    names = [_id(node, "name", "label") for node in nodes]
    if all(node is None for node in ids):
        ids = names
    if _by_position(edges, ids):
        ids, names = list(range(len(nodes))), ids
    return from_records(file, options, ids, edges, names, directed=directed)


def _id(record: dict[str, Any], key: str, synonym: str) -> Any:
    value = record.get(key, record.get(synonym))
    if isinstance(value, dict):  # d3 replaces a link's ends with the nodes themselves
        return _id(value, "id", "name")
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return tuple(value) if isinstance(value, list) else value


def _by_position(edges: list[Edge], ids: list[Any]) -> bool:
    """Older files give a link's ends as positions in the list of nodes."""
    numbered = any(re.fullmatch(r"-?\d+", str(node)) for node in ids)
    ends = [end for edge in edges for end in edge[:2]]
    if numbered and not all(isinstance(node, str) for node in ids):
        return False
    return all(isinstance(end, int) for end in ends) and not {*map(str, ends)} <= {*ids}


READER = ns.Reader(
    "json",
    read,
    "Node-link JSON, with one graph or a list of them.",
    suffixes=(".json",),
    recognises=lambda file: re.match(rb'(\[\s*)?\{\s*"', file.start),
)
