"""GEXF, of every version."""

from xml.etree.ElementTree import Element

import netspace as ns

from . import markup
from .records import Edge, from_records


def read(file: ns.Source, options: ns.ReadOptions) -> list[ns.Graph]:
    return [_build(file, options, graph) for graph in markup.parse(file, "gexf").findall("graph")]


def _build(file: ns.Source, options: ns.ReadOptions, graph: Element) -> ns.Graph:
    declared = graph.findall("attributes[@class='edge']/attribute")
    titles = {it.get("id", ""): it.get("title", "") for it in declared}
    defaults = {it.get("title", ""): text for it in declared if (text := it.findtext("default"))}
    kind = graph.get("defaultedgetype", "directed" if options.directed else "undirected")
    edges = [
        Edge(
            edge.get("source"),
            edge.get("target"),
            defaults | edge.attrib | _values(edge, titles),
            edge.get("type", kind).lower() == "directed",
        )
        for edge in graph.iter("edge")
    ]
    ids, names = ([node.get(key) for node in graph.iter("node")] for key in ("id", "label"))
    return from_records(file, options, ids, edges, names, directed=kind == "directed")


def _values(edge: Element, titles: dict[str, str]) -> dict[str, str]:
    values: dict[str, str] = {}
    for item in edge.iter("attvalue"):
        key = item.get("for", item.get("id", ""))
        title = titles.get(key, key)
        values[title] = "changing over time" if title in values else item.get("value", "")
    return values


READER = ns.Reader(
    "gexf",
    read,
    "Gephi's GEXF. A dynamic graph is the union of all its times.",
    suffixes=(".gexf",),
    recognises=lambda file: markup.has_root(file, "gexf"),
)
