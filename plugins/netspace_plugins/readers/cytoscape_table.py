"""Cytoscape's table of edges, which has both ends in one column, as in `a (pp) b`."""

import re

import netspace as ns

from .records import Edge, from_records


def read(file: ns.Source, options: ns.ReadOptions) -> dict[str, ns.Graph]:
    table = file.table(header=True)
    columns = {name: table.texts(i) for i, name in enumerate(table.names or [])}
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
    heading = file.start.partition(b"\n")[0].lower()
    has_ends = re.search(rb"\b(source|from)\b", heading) and re.search(rb"\b(target|to)\b", heading)
    return b"shared interaction" in heading and not has_ends


READER = ns.Reader(
    "cytoscape",
    read,
    "Cytoscape's exported table of edges.",
    recognises=_recognises,
)
