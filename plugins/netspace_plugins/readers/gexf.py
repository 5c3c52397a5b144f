"""GEXF, of every version."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element

import netspace as ns

from . import markup
from .records import Edge, Node, from_records, numbered, typed


def read(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    graphs = markup.parse(file, "gexf").findall("graph")
    return numbered([_build(file, options, graph) for graph in graphs])


def _build(file: ns.Source, options: ns.ReadOptions, graph: Element) -> dict[str, ns.Graph]:
    kind = graph.get("defaultedgetype")
    edges = [
        Edge(
            edge.get("source"),
            edge.get("target"),
            edge.attrib | values,
            _is_arc(edge.get("type", kind)),
        )
        for edge, values in _with_values(graph, "edge")
    ]
    nodes = [
        Node(node.get("id"), node.get("label"), {"label": node.get("label")} | values)
        for node, values in _with_values(graph, "node")
    ]
    return from_records(file, options, nodes, edges, directed=_is_arc(kind))


def _is_arc(kind: str | None) -> bool | None:
    return None if kind is None else kind.lower() == "directed"


def _with_values(graph: Element, tag: str) -> Iterator[tuple[Element, dict[str, Any]]]:
    """The nodes or the edges, each with its attributes. One that changes over time is a list."""
    declared = graph.findall(f"attributes[@class='{tag}']/attribute")
    titles = {key.get("id", ""): key.get("title", "") for key in declared}
    types = {key.get("title", ""): key.get("type", "") for key in declared}
    defaults = {
        key.get("title", ""): typed(default, key.get("type", ""))
        for key in declared
        if (default := key.findtext("default"))
    }
    for element in graph.iter(tag):
        values: dict[str, Any] = {}
        items = (
            item for group in element.findall("attvalues") for item in group.findall("attvalue")
        )
        for item in items:
            key = item.get("for", item.get("id", ""))
            title = titles.get(key, key)
            value = typed(item.get("value", ""), types.get(title, ""))
            values[title] = ["changing over time"] if values.get(title, value) != value else value
        yield element, defaults | values


READER = ns.Reader(
    "gexf",
    read,
    "Gephi's GEXF. A dynamic graph is the union of all its times.",
    suffixes=(".gexf",),
    recognises=lambda file: markup.has_root(file, "gexf"),
)
