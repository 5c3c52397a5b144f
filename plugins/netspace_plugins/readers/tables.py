"""Edge lists and matrices in delimited text, workbooks and Parquet files."""

import re
from functools import partial

import netspace as ns

from . import arrays


def read(file: ns.Source, options: ns.ReadOptions, kind: str | None = None) -> dict[str, ns.Graph]:
    if arrays.holds_arrays(file):
        return arrays.read(file, options, kind)
    graphs = file.table_graphs(options, kind)
    if _is_netzschleuder(file) and (listing := file.sibling("nodes.csv")):
        listed = re.findall(r"(?m)^(\d+)(?:,|$)", listing.text)
        return {
            name: graph.on_nodes({*listed, *map(str, graph.labels)})
            for name, graph in graphs.items()
        }
    return graphs


def _is_netzschleuder(file: ns.Source) -> bool:
    return file.path.name == "edges.csv" and file.start.startswith(b"# source, target")


def _companions(file: ns.Source) -> list[str]:
    konect = re.fullmatch(r"out\.(.+)", file.path.name)
    if konect and file.start.startswith(b"%"):
        return [f"{kind}.{konect[1]}" for kind in ("meta", "ent", "rel")]
    return ["nodes.csv", "gprops.csv"] if _is_netzschleuder(file) else []


READERS = [
    ns.Reader(
        "table",
        read,
        "Delimited text, a workbook or Parquet: an edge list or a matrix, whichever it is.",
        companions=_companions,
        fallback=True,
    ),
    ns.Reader(
        "edgelist",
        partial(read, kind="edgelist"),
        "A row for each edge: SNAP, KONECT, Gephi, Netzschleuder, STRING or plain.",
    ),
    ns.Reader(
        "adjacency", partial(read, kind="adjacency"), "A square matrix, with or without labels."
    ),
    ns.Reader(
        "incidence",
        partial(read, kind="incidence"),
        "A matrix whose rows and columns are different nodes, as a bipartite graph.",
    ),
]
