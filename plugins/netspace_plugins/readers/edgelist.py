"""Edge lists as delimited text, with the conventions of SNAP, KONECT, Gephi and Netzschleuder."""

import re
import unicodedata

import numpy as np

import netspace as ns

from . import columns
from .records import mixed_graph, offer_weights

_KONECT = re.compile(r"\s*(sym|asym|bip|directed|undirected)\s+([\w-]+)\s*")
_SNAP = re.compile(r"\s*(un)?directed graph", re.IGNORECASE)
_UNIX_TIMES = (4e8, 4e9), (4e11, 4e12)  # 1982 to 2096, in seconds and in milliseconds


def read(file: ns.Source, options: ns.ReadOptions) -> ns.Graph:
    return from_table(file, file.table(options.header), options)


def from_table(file: ns.Source, table: ns.Table, options: ns.ReadOptions) -> ns.Graph:
    ns.require(table.width > 1, "it has one column, so it is neither an edge list nor a matrix")
    table = columns.with_any_header(table, options)
    konect = konect_kind(table)
    ends = columns.ends(table, options, declared=konect is not None)
    nodes, (sources, targets) = table.nodes(*ends)
    _note_lookalikes(file, nodes)
    if konect and konect[1] == "bip":
        nodes, sources, targets = _two_sided(nodes, sources, targets)
    elif is_netzschleuder(file):
        nodes = _with_listed_nodes(file, nodes)
    weights = _weights(file, table, options, ends)
    graph = mixed_graph(nodes, sources, targets, weights, _arcs(table, options))
    return _undirected_if_mutual(graph) if any(map(_SNAP.match, table.comments)) else graph


def konect_kind(table: ns.Table) -> re.Match[str] | None:
    """The direction and the kind of weights, from a first line such as `% sym posweighted`."""
    found = _KONECT.fullmatch(table.comments[0]) if table.comments else None
    return found if found and found[2] not in ("graph", "network", "edges") else None


def is_netzschleuder(file: ns.Source) -> bool:
    return file.path.name == "edges.csv" and file.start.startswith(b"# source, target")


def _note_lookalikes(file: ns.Source, nodes: ns.Array) -> None:
    """A typo makes a new node. But p53 and P53 may be two, so only the user can merge them."""
    if nodes.dtype != object:
        return
    joined = unicodedata.normalize("NFKC", "\n".join(nodes.tolist())).casefold()
    plain = [label.rstrip(".") for label in joined.split("\n")]
    if len(set(plain)) < len(plain):
        firsts: dict[str, int] = {}
        i = next(i for i, label in enumerate(plain) if firsts.setdefault(label, i) != i)
        file.notes.append(f"{nodes[firsts[plain[i]]]!r} and {nodes[i]!r} are different nodes")


def _two_sided(
    nodes: ns.Array, sources: ns.Ints, targets: ns.Ints
) -> tuple[ns.Array, ns.Ints, ns.Ints]:
    """KONECT numbers each side of a bipartite graph from 1."""
    (left, sources), (right, targets) = (
        np.unique(it, return_inverse=True) for it in (sources, targets)
    )
    labels = [f"left {it}" for it in nodes[left]] + [f"right {it}" for it in nodes[right]]
    return np.array(labels, dtype=object), sources, targets + len(left)


def _with_listed_nodes(file: ns.Source, nodes: ns.Array) -> ns.Array:
    listing = file.sibling("nodes.csv")
    listed = re.findall(r"(?m)^(\d+)(?:,|$)", listing.text) if listing else []
    return np.append(nodes, np.setdiff1d(np.array(listed, dtype=np.int64), nodes))


def _weights(
    file: ns.Source, table: ns.Table, options: ns.ReadOptions, ends: tuple[int, int]
) -> ns.Floats | None:
    named = columns.named_weight(table, options)
    ns.require(options.weight is None or named not in ends, "--weight names a column of nodes")
    column = _implied_weight(table, ends) if named in (None, *ends) else named
    if column is None:
        others = [i for i in range(table.width) if i not in ends and table.is_numeric(i)]
        offer_weights(
            file, options, [table.names[i] if table.names else str(i + 1) for i in others]
        )
        return None
    try:
        weights = table.finite_numbers(column)
    except ns.InputError as error:
        ns.require(options.unweighted, f"{error}: mend it, or give --unweighted")
        return None
    if named is None and not options.unweighted and _are_times(weights):
        raise ns.InputError(
            f"column {column + 1} looks like Unix times, not weights: "
            f"give --unweighted or --weight {column + 1}"
        )
    if zeros := len(weights) - np.count_nonzero(weights):
        file.notes.append(f"rows of weight 0 are no edges ({zeros:,})")
    return weights


def _implied_weight(table: ns.Table, ends: tuple[int, int]) -> int | None:
    if konect := konect_kind(table):
        return 2 if table.width > 2 and konect[2] != "unweighted" and 2 not in ends else None
    column = columns.lone_third(table, ends)
    return column if column is not None and table.sample(column) else None


def _are_times(values: ns.Floats) -> bool:
    return any(low < values.min() and values.max() < high for low, high in _UNIX_TIMES)


def _arcs(table: ns.Table, options: ns.ReadOptions) -> bool | ns.Array:
    """Whether the rows are directed: all alike, or each by Gephi's column Type."""
    for column, name in enumerate(table.names or []):
        kinds = {kind.lower() for kind in table.sample(column)}
        if name.lower() == "type" and kinds and kinds <= {"directed", "undirected", "mutual"}:
            return np.array([kind.lower() == "directed" for kind in table.texts(column)])
    if konect := konect_kind(table):
        return konect[1] in ("asym", "directed")
    for comment in table.comments:
        if snap := _SNAP.match(comment):
            return not snap[1]
    return bool(options.directed)


def _undirected_if_mutual(graph: ns.Graph) -> ns.Graph:
    """SNAP calls a graph directed when it lists each undirected edge both ways."""
    edges = graph.as_undirected()
    return edges if 2 * edges.m == graph.m and edges.as_directed() == graph else graph


READER = ns.Reader(
    "edgelist", read, "A row for each edge: SNAP, KONECT, Gephi, Netzschleuder, STRING or plain."
)
