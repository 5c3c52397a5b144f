"""GraphML."""

from xml.etree.ElementTree import Element

import netspace as ns

from . import markup
from .records import Edge, from_records


def read(file: ns.Source, options: ns.ReadOptions) -> list[ns.Graph]:
    root = markup.parse(file, "graphml")
    ns.require(root.find(".//hyperedge") is None, "it has hyperedges, which no distance takes")
    keys = root.findall("key")
    titles = {key.get("id", ""): key.get("attr.name", key.get("id", "")) for key in keys}
    defaults = {
        titles[key.get("id", "")]: default
        for key in keys
        if key.get("for", "all") in ("edge", "all") and (default := key.findtext("default"))
    }

    def data(element: Element) -> dict[str, str]:
        given = (
            (item.get("key", ""), (item.text or "").strip()) for item in element.findall("data")
        )
        return {titles.get(key, key): text for key, text in given if text}

    def build(graph: Element) -> ns.Graph:
        directed = graph.get("edgedefault", "").lower() == "directed"
        edges = [
            Edge(
                edge.get("source"),
                edge.get("target"),
                defaults | edge.attrib | data(edge),
                edge.get("directed", str(directed)).lower() in ("true", "1"),
            )
            for edge in graph.iter("edge")
        ]
        ids = [node.get("id") for node in graph.iter("node")]
        names = [it.get("name", it.get("label")) for it in map(data, graph.iter("node"))]
        return from_records(file, options, ids, edges, names, directed=directed)

    return [build(graph) for graph in root.findall("graph")]


READER = ns.Reader(
    "graphml",
    read,
    "GraphML, with one graph or several. Nested graphs are flattened.",
    suffixes=(".graphml",),
    recognises=lambda file: markup.has_root(file, "graphml"),
)
