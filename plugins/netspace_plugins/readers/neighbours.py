"""Lists of each node's neighbours: networkx's adjacency lists, on one line or several, and LGL."""

import csv
import re

import netspace as ns

from .records import Edge, Node, from_records


def read_adjlist(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    lines = [line.strip() for line in file.text.split("\n")]
    lines = [line for line in lines if line and not line.startswith("#")][bool(options.header) :]
    if any(line.endswith("}") for line in lines):
        import networkx

        # networkx would cut a name at its #, so it is given a mark that no text holds.
        graph = networkx.parse_multiline_adjlist(iter(lines), "\0", None, networkx.MultiDiGraph)
        edges = [Edge(u, v, data, None) for u, v, data in graph.edges(data=True)]
        return from_records(file, options, list(map(Node, graph)), edges)
    rows = _rows(lines)
    nodes = dict.fromkeys(node for row in rows for node in row)
    edges = [Edge(row[0], target, {}, None) for row in rows for target in row[1:]]
    return from_records(file, options, list(map(Node, nodes)), edges)


def _rows(lines: list[str]) -> list[list[str]]:
    """Names may hold spaces where another mark parts them. A colon may follow the first."""
    if not any(re.search(r"[^\d\s:;,]", line) for line in lines):  # numbers, however parted
        return [re.findall(r"\d+", line) for line in lines]
    mark = next((mark for mark in "\t;," if any(mark in line for line in lines)), " ")
    marked = (re.sub(r":(\s|$)", mark, line, count=1) for line in lines)
    rows = csv.reader(marked, delimiter=mark, skipinitialspace=True)
    return [[cell.strip() for cell in row if cell.strip()] for row in rows]


def read_lgl(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    """igraph's reader takes only a file on disk, and no accents."""
    nodes: dict[str, None] = {}
    edges: list[Edge] = []
    source = ""
    for number, line in enumerate(file.text.split("\n"), 1):
        match line.split():
            case []:
                pass
            case ["#", source]:
                nodes[source] = None
            case [target, *weight] if source and len(weight) < 2:
                nodes[target] = None
                edges.append(Edge(source, target, {"weight": weight[0]} if weight else {}, None))
            case _:
                raise ns.InputError(f"line {number} is neither `# node` nor a neighbour of one")
    return from_records(file, options, list(map(Node, nodes)), edges)


READERS = [
    ns.Reader(
        "adjlist",
        read_adjlist,
        "An adjacency list: a node and its neighbours on each line.",
        suffixes=(".adjlist", ".multiline_adjlist"),
        recognises=lambda file: re.match(rb"#.*\n# GMT ", file.start),
    ),
    ns.Reader("lgl", read_lgl, "The Large Graph Layout's lists of neighbours.", suffixes=(".lgl",)),
]
