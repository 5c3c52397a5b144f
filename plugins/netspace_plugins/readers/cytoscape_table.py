"""Cytoscape's table of edges, which has both ends in one column, as in `a (pp) b`."""

import re

import netspace as ns

from .records import Edge, from_records


def read(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    table = file.table(header=True)
    columns = {name.lower(): table.texts(i) for i, name in enumerate(table.names or [])}
    ns.require({"name", "interaction"} <= columns.keys(), "it has no columns name and interaction")
    edges = []
    for row, cells in enumerate(zip(*columns.values(), strict=True)):
        record = dict(zip(columns, cells, strict=True))
        ends = record["name"].split(f" ({record['interaction']}) ")
        if len(ends) != 2:
            raise table.fault(row, list(columns).index("name"), "is not `a (interaction) b`")
        edges.append(Edge(ends[0], ends[1], record, None))
    return from_records(file, options, None, edges)


def _recognises(file: ns.Source) -> bool:
    lines = file.start.lower().splitlines()[:10] if file.suffix in (".csv", ".tsv", ".txt") else []
    headings = [line for line in lines if b"shared interaction" in line]
    return bool(headings) and not re.search(rb"\btarget\b", headings[0])


READER = ns.Reader(
    "cytoscape",
    read,
    "Cytoscape's exported table of edges.",
    recognises=_recognises,
)
