"""TUDataset collections: all the graphs in one edge list, and files that say whose each node is."""

import io

import numpy as np

import netspace as ns

_EDGES = "_A.txt"


def read(file: ns.Source, options: ns.ReadOptions) -> ns.Dataset:
    table = file.table(header=False)
    ns.require(table.width == 2, "each row of a TUDataset's _A.txt must have two nodes")
    ends = np.array([table.finite_numbers(column) for column in (0, 1)], dtype=np.int64) - 1
    if (indicator := _companion(file, "graph_indicator")) is None:
        raise ns.InputError(f"{_prefix(file)}graph_indicator.txt must lie beside it")
    ns.require(all(map(str.isdecimal, indicator)), "the graph indicator must hold only numbers")
    numbers, owners, sizes = np.unique(
        np.array(indicator, dtype=np.int64), return_inverse=True, return_counts=True
    )
    ns.require(0 <= ends.min() <= ends.max() < len(owners), "the graph indicator lacks some nodes")
    ns.require(np.array_equal(*owners[ends]), "an edge joins two different graphs")
    attributes = _node_attributes(file, len(owners))
    graphs = dict(zip(map(str, numbers), _split(ends, owners, sizes, attributes), strict=True))
    if (classes := _companion(file, "graph_labels")) is None:
        return ns.Dataset(graphs)
    ns.require(len(classes) == len(graphs), f"{len(graphs)} graphs have {len(classes)} labels")
    return ns.Dataset(graphs, dict(zip(graphs, classes, strict=True)))


def _node_attributes(file: ns.Source, count: int) -> dict[str, ns.Array]:
    """The node labels as `kind`, and any further columns numbered from 1."""
    attributes = {}
    for part, name in ("node_labels", "kind"), ("node_attributes", "attribute"):
        if companion := file.sibling(f"{_prefix(file)}{part}.txt"):
            values = np.loadtxt(io.StringIO(companion.text), delimiter=",", ndmin=2)
            if part == "node_labels" and not (values % 1).any():
                values = values.astype(np.int64)
            ns.require(len(values) == count, f"{count:,} nodes have {len(values):,} {part}")
            for number, column in enumerate(values.T, 1):
                attributes[name if (name, number) == ("kind", 1) else f"{name}_{number}"] = column
    return attributes


def _split(
    ends: ns.Ints, owners: ns.Ints, sizes: ns.Ints, attributes: dict[str, ns.Array]
) -> list[ns.Graph]:
    by_owner = np.argsort(owners, kind="stable")
    members = np.split(by_owner, np.cumsum(sizes)[:-1])
    places = np.argsort(by_owner) - (np.cumsum(sizes) - sizes)[owners]
    edge_owners = owners[ends[0]]
    stops = np.cumsum(np.bincount(edge_owners, minlength=len(sizes)))
    blocks = np.split(places[ends[:, np.argsort(edge_owners)]], stops[:-1], axis=1)
    return [
        ns.Graph.from_edges(
            len(nodes),
            block[0],
            block[1],
            positional=True,
            attributes={name: values[nodes] for name, values in attributes.items()},
        )
        for nodes, block in zip(members, blocks, strict=True)
    ]


def _prefix(file: ns.Source) -> str:
    return file.path.name.removesuffix(_EDGES) + "_"


def _companion(file: ns.Source, part: str) -> list[str] | None:
    companion = file.sibling(f"{_prefix(file)}{part}.txt")
    return companion.text.split() if companion else None


def _recognises(file: ns.Source) -> bool:
    named = file.path.name.endswith(_EDGES)
    return named and file.sibling(f"{_prefix(file)}graph_indicator.txt") is not None


def _companions(file: ns.Source) -> list[str]:
    parts = ("graph_", "node_", "edge_") if _recognises(file) else ()
    return [_prefix(file) + part for part in parts]


READER = ns.Reader(
    "tudataset",
    read,
    "A TUDataset collection: its folder, its zip or its NAME_A.txt.",
    recognises=_recognises,
    companions=_companions,
)
