"""Cytoscape's simple interaction format."""

from dataclasses import replace

import netspace as ns

from .records import Edge, Node, from_records


def read(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    delimiter = "\t" if "\t" in file.text else None  # the format's own rule
    nodes: dict[str, None] = {}
    edges = []
    for number, line in enumerate(file.text.split("\n"), 1):
        words = [word.strip() for word in line.split(delimiter) if word.strip()]
        if not words or words[0].startswith("#"):
            continue
        ns.require(len(words) != 2, f"line {number} has an interaction and no target")
        nodes.update(dict.fromkeys([words[0], *words[2:]]))
        edges += [Edge(words[0], target, {"interaction": words[1]}, None) for target in words[2:]]
    ns.require(edges, "no line has a source, an interaction and a target, between tabs or spaces")
    return from_records(
        file, replace(options, weight=None, unweighted=True), list(map(Node, nodes)), edges
    )


READER = ns.Reader(
    "sif",
    read,
    "Cytoscape's SIF: a source, an interaction and targets on each line, or a lone node.",
    suffixes=(".sif",),
)
