"""Lists of each node's neighbours: networkx's adjacency lists, on one line or several, and LGL."""

import re

import netspace as ns

from .records import Edge, Node, from_records


def read_adjlist(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    import networkx

    lines = [line.strip() for line in file.text.split("\n")]
    lines = [line for line in lines if line and not line.startswith("#")]
    kind = networkx.MultiDiGraph  # which keeps every entry as it is written
    # networkx would cut a name at its #, so it is given a mark that no text holds.
    if any(line.endswith("}") for line in lines):
        graph = networkx.parse_multiline_adjlist(iter(lines), "\0", create_using=kind)
    else:
        words = (re.sub(r"[\s,;]+|:\s", " ", line).removesuffix(":") for line in lines)
        graph = networkx.parse_adjlist(words, "\0", create_using=kind)
    edges = [Edge(source, target, data, None) for source, target, data in graph.edges(data=True)]
    return from_records(file, options, list(map(Node, graph)), edges)


def read_lgl(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    """igraph's reader takes only a file on disk, and no accents."""
    nodes: dict[str, None] = {}
    edges, source = [], None
    for number, line in enumerate(file.text.split("\n"), 1):
        match line.split():
            case []:
                pass
            case ["#", source]:
                nodes[source] = None
            case [target, *weight] if source is not None and len(weight) < 2:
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
