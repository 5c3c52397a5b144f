"""GraphML."""

from typing import Any
from xml.etree.ElementTree import Element

import netspace as ns

from . import markup
from .records import Edge, Node, from_records, numbered, typed


def read(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    root = markup.parse(file, "graphml")
    ns.require(not list(root.iter("hyperedge")), "it has hyperedges, which no distance takes")
    from_yed = bool(list(root.iter("NodeLabel")))
    keys = {key.get("id", ""): key for key in root.findall("key")}
    titles = {key: declared.get("attr.name", key) for key, declared in keys.items()}
    types = {key: declared.get("attr.type", "") for key, declared in keys.items()}
    defaults = {
        tag: {
            titles[key]: typed(default, types[key])
            for key, declared in keys.items()
            if declared.get("for", "all") in (tag, "all")
            and (default := declared.findtext("default", "").strip())
        }
        for tag in ("node", "edge")
    }

    def data(element: Element) -> dict[str, Any]:
        values = dict(defaults[element.tag])
        for item in element.findall("data"):
            key = item.get("key", "")
            if text := (item.text or "").strip():
                values[titles.get(key, key)] = typed(text, types.get(key, ""))
        return values

    def node(element: Element) -> Node:
        values = data(element)
        if from_yed and (drawn := element.findtext("data//NodeLabel", "").strip()):
            values.setdefault("label", drawn)
        return Node(element.get("id"), values.get("name", values.get("label")), values)

    def build(graph: Element) -> dict[str, ns.Graph]:
        directed = graph.get("edgedefault", "").lower() == "directed"
        edges = [
            Edge(
                edge.get("source"),
                edge.get("target"),
                edge.attrib | (data(edge) if len(edge) else defaults["edge"]),
                typed(own, "boolean") if (own := edge.get("directed")) else directed,
            )
            for edge in graph.iter("edge")
        ]
        nodes = list(map(node, graph.iter("node")))
        return from_records(file, options, nodes, edges, directed=directed)

    return numbered([build(graph) for graph in root.findall("graph")])


READER = ns.Reader(
    "graphml",
    read,
    "GraphML, with one graph or several. Nested graphs are flattened.",
    suffixes=(".graphml",),
    recognises=lambda file: markup.has_root(file, "graphml"),
)
