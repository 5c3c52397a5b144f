"""GML. networkx refuses repeated edges and accents, and igraph takes longer to import than this."""

import html
import re
from typing import Any

import netspace as ns

from .records import Edge, from_records

Block = list[tuple[str, Any]]

_ITEM = re.compile(
    r"""\s*(?: \#.*
    | ([A-Za-z_][\w.-]*+) \s*+ (?: (\[) | "([^"]*)" | ([^\s\[\]"]+) )
    | (\]) | (\S+) | \Z)""",
    re.VERBOSE,
)


def read(file: ns.Source, options: ns.ReadOptions) -> list[ns.Graph]:
    graphs = _blocks(_parse(file.text), "graph")
    ns.require(graphs, "it has no `graph [ … ]`")
    return [_build(file, options, graph) for graph in graphs]


def _parse(text: str) -> Block:
    unclosed: list[Block] = [[]]
    for item in _ITEM.finditer(text):
        key, opening, string, word, closing, stray = item.groups()
        if opening:
            unclosed[-1].append((key.lower(), block := Block()))
            unclosed.append(block)
        elif key:
            unclosed[-1].append((key.lower(), word or html.unescape(string)))
        elif closing and len(unclosed) > 1:
            unclosed.pop()
        elif closing or stray:
            line = text.count("\n", 0, item.end()) + 1
            raise ns.InputError(
                f"line {line}: {(stray or closing)[:40]!r} is not GML, or is cut off"
            )
    ns.require(len(unclosed) == 1, "it is truncated: a [ is never closed")
    return unclosed[0]


def _blocks(block: Block, key: str) -> list[Block]:
    return [value for name, value in block if name == key and isinstance(value, list)]


def _build(file: ns.Source, options: ns.ReadOptions, graph: Block) -> ns.Graph:
    directed = str(dict(graph).get("directed")).lower() in ("1", "true")
    nodes = list(map(dict, _blocks(graph, "node")))
    edges = [
        Edge(edge.get("source"), edge.get("target"), edge, directed)
        for edge in map(dict, _blocks(graph, "edge"))
    ]
    ids = [node.get("id") for node in nodes]
    names = [node.get("label", node.get("name")) for node in nodes]
    return from_records(file, options, ids, edges, names, directed=directed)


def _description(file: ns.Source) -> list[str]:
    """Each of Newman's downloads has a text about the data beside the graph."""
    return [f"{file.path.stem}.txt"] if file.data.startswith(b'Creator "Mark Newman') else []


READER = ns.Reader(
    "gml",
    read,
    "The Graph Modelling Language.",
    suffixes=(".gml",),
    recognises=lambda file: re.search(rb"(?m)^graph\s*\[", file.start),
    companions=_description,
)
