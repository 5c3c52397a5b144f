"""GML. networkx refuses repeated edges and accents, and igraph takes longer to import than this."""

import html
import re
from typing import Any

import netspace as ns

from .records import Edge, Node, from_records, numbered

Block = list[tuple[str, Any]]

_ITEM = re.compile(
    r"""\s*(?: \#.*
    | edge \s*+ \[ \s*+ source \s++ (\d++) \s++ target \s++ (\d++) (?![^\s\]]) \s*+ (\])?
    | ([A-Za-z_][\w.-]*+) \s*+ (?: (\[) | "([^"]*)" | ([^\s\[\]"]+) )
    | (\]) | (\S+) | \Z)""",
    re.VERBOSE,
)
"""A comment, the usual start of an edge, a key with its value, or a ]. Anything else is stray."""
_KEYWORDS = {"graph", "node", "edge", "id", "source", "target", "directed", "label", "name"}


def read(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    graphs = _blocks(_parse(file.text), "graph")
    ns.require(graphs, "it has no `graph [ … ]`")
    return numbered([_build(file, options, graph) for graph in graphs])


def _parse(text: str) -> Block:
    unclosed: list[Block] = [[]]
    for item in _ITEM.finditer(text):
        source, target, edge_closed, key, opening, string, word, closing, stray = item.groups()
        if source:  # most of a file, which is so read in a quarter of the steps
            edge: Block = [("source", int(source)), ("target", int(target))]
            unclosed[-1].append(("edge", edge))
            if not edge_closed:
                unclosed.append(edge)
        elif opening:
            unclosed[-1].append((_spelling(key), block := Block()))
            unclosed.append(block)
        elif key:
            unclosed[-1].append((_spelling(key), _value(word) if word else html.unescape(string)))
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


def _spelling(key: str) -> str:
    """The format's own words may be in any case. An attribute keeps the case of its name."""
    return key.lower() if key.lower() in _KEYWORDS else key


def _value(word: str) -> int | float | str:
    try:
        return int(word) if word.lstrip("-").isdecimal() else float(word)
    except ValueError:
        return word


def _build(file: ns.Source, options: ns.ReadOptions, graph: Block) -> dict[str, ns.Graph]:
    directed = _is_true(dict(graph).get("directed"))
    edges = [
        Edge(
            edge.get("source"),
            edge.get("target"),
            edge,
            _is_true(edge["directed"]) if "directed" in edge else directed,
        )
        for edge in map(dict, _blocks(graph, "edge"))
    ]
    nodes = list(map(_node, _blocks(graph, "node")))
    return from_records(file, options, nodes, edges, directed=directed)


def _node(block: Block) -> Node:
    values: dict[str, Any] = {}
    for key, value in block:  # networkx writes a list as its key repeated
        values[key] = [values[key], value] if key in values else value
    return Node(values.pop("id", None), values.get("label", values.get("name")), values)


def _is_true(value: Any) -> bool:
    return str(value).lower() in ("1", "true")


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
