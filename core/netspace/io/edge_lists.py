"""A table as a list of edges, with the conventions of SNAP, KONECT and Gephi."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from netspace.common.arrays import Array, Floats, Ints
from netspace.common.errors import require
from netspace.graph.columns import (
    IDENTITY_WORDS,
    NO_MEASURE_WORDS,
    named_ends,
    source_and_target,
    weight_name,
    words,
)
from netspace.graph.convert import undirected_if_mutual
from netspace.graph.graph import Graph
from netspace.io.cells import is_missing, is_number, mostly
from netspace.io.columns import GIVE_ENDS, data_columns, find_ends, with_header_settled
from netspace.io.tables import SKIP_ROWS, Table
from netspace.plugins.readers import ReadOptions

MAX_DECLARED_NODES = 50_000_000

_KONECT = re.compile(r"\s*(sym|asym|bip|directed|undirected)\s+(?!graph|network|edges)([\w-]+)\s*")
_SNAP = re.compile(r"\s*(un)?directed graph", re.IGNORECASE)
_UNIX_TIMES = (4e8, 4e9), (4e11, 4e12)  # 1982 to 2096, in seconds and in milliseconds


@dataclass(frozen=True)
class EdgeList:
    """A table, and the part that each of its columns plays."""

    table: Table
    options: ReadOptions
    ends: tuple[int, int]
    weight: int | None
    layer: int | None
    unused: list[int]

    @staticmethod
    def is_declared(table: Table) -> bool:
        """Whether a comment says so, or a header that has little but the ends."""
        headed = table.width < 4 and source_and_target(table.head[0]) == (0, 1)
        return headed or bool(_konect(table)) or any(map(_SNAP.match, table.comments))

    @classmethod
    def find(cls, table: Table, options: ReadOptions, *, promised: bool) -> EdgeList:
        """Raises `InputError` if the table is no edge list, or leaves a doubt about its columns."""
        asked = options.source, options.target, options.weight, options.layer
        konect = _konect(table)
        table = with_header_settled(table, False if konect else options.header, asked)
        layer = None if options.layer is None else table.column(options.layer, "`layer=`")
        weight = _named_weight(table, options)
        free = [column for column in data_columns(table) if column not in (weight, layer)]
        ends = find_ends(table, options.source, options.target, [0, 1] if konect else free)
        require(options.weight is None or weight not in ends, "`weight=` names a column of nodes")
        require(layer not in ends, "`layer=` names a column of nodes")
        unused = [column for column in free if column not in ends]
        if weight is None or weight in ends:
            weight = _implied_weight(table, ends, unused)
        found = cls(table, options, ends, weight, layer, [i for i in unused if i != weight])
        if not konect and options.source is None and options.target is None:
            found._check_shape(promised)
        return found

    def _check_shape(self, promised: bool) -> None:
        """Without names that vouch for the ends, the numbers must look like those of a list."""
        table = self.table
        if source_and_target(table.names or []):
            return
        ragged = table.width > 2 and len(set(map(len, table.head))) > 1
        require(
            promised or table.names or not ragged or table.written_widths() == {table.width},
            'its rows differ in length: give `format="adjlist"` if each has a node and its '
            'neighbours, or else `format="edgelist"`',
        )
        if not all(map(table.is_numeric, self.ends)) and (table.names or not self._spare_numbers):
            return
        named = named_ends(table.names or []) or (table.names and self.weight is not None)
        told = self.options.unweighted or self.options.weight is not None
        allowed_spare = 3 if named else 2 if told else 0
        require(
            len(self._spare_numbers) <= allowed_spare,
            f"it is not clear which columns hold the edges: {GIVE_ENDS}, "
            "and any `weight=` or `layer=`",
        )
        pairs = [row for row in table.head if len(row) > max(self.ends)]
        binary = len(pairs) > 4 and all(
            row[end] in ("0", "1") for row in pairs for end in self.ends
        )
        require(promised or not binary, f"its nodes would be just 0 and 1: if so, {GIVE_ENDS}")

    @property
    def _spare_numbers(self) -> list[int]:
        return [column for column in self.unused if self.table.is_numeric(column)]

    @property
    def likely(self) -> bool:
        """Whether a short table is as lists are: its pairs are proper, distinct and linked."""
        if source_and_target(self.table.names or []):
            return True
        pairs = {
            frozenset(row[end] for end in self.ends if end < len(row)) for row in self.table.head
        }
        proper = sum(len(pair) == 2 for pair in pairs) == len(self.table.head)
        linked = self.table.width == 2 or len(frozenset().union(*pairs)) < 2 * len(pairs)
        return proper and linked and not self.unused

    def build(self) -> Graph | dict[str, Graph]:
        table, options = self.table, self.options
        nodes, ends = table.nodes(*self.ends, allow_missing=bool(options.missing))
        table.notes.extend(lookalikes(nodes))
        self._check_for_second_header(nodes, ends)
        weights, arcs = self._weights(), self._arcs()
        rows: Array | slice = slice(None)
        if options.missing:
            whole = np.minimum(ends[0], ends[1]) >= 0
            rows = np.flatnonzero(whole if weights is None else whole & ~np.isnan(weights))
            if gaps := len(whole) - len(rows):
                table.notes.append(f"rows with a missing value are no edges ({gaps:,})")
        if konect := _konect(table):
            nodes, ends = _konect_nodes(table, nodes, ends, two_sided=konect[1] == "bip")

        def graph_of(rows: Array | slice) -> Graph:
            graph = options.from_edges(
                nodes,
                ends[0, rows],
                ends[1, rows],
                None if weights is None else weights[rows],
                arcs[rows] if isinstance(arcs, np.ndarray) else arcs,
            )
            # SNAP calls a graph directed when it lists each undirected edge both ways.
            is_snap = graph.directed and any(map(_SNAP.match, table.comments))
            return undirected_if_mutual(graph) if is_snap else graph

        if self.layer is None:
            graph = graph_of(rows)
            self._check_dyads(graph)
            return graph
        kept = np.arange(ends.shape[1])[rows]
        names, (layers,) = table.nodes(self.layer)
        kept = kept[np.argsort(layers[kept], kind="stable")]
        groups = np.split(kept, np.searchsorted(layers[kept], range(1, len(names))))
        return {str(name): graph_of(group) for name, group in zip(names, groups, strict=True)}

    def _check_for_second_header(self, nodes: Array, ends: Ints) -> None:
        """Files that were joined end to end keep their headers."""
        if self.table.names and nodes.dtype == object:
            is_source, is_target = (nodes == self.table.names[end] for end in self.ends)
            if not is_source.any():
                return
            rows = is_source[ends[0]] & is_target[ends[1]]
            stands_alone = (is_source | is_target)[ends].sum() == 2 * rows.sum()
            if rows.any() and stands_alone:
                raise self.table.fault(int(rows.argmax()), self.ends[0], "repeats the header")

    def _check_dyads(self, graph: Graph) -> None:
        """A list of every pair of nodes has some column that says which of them are joined."""
        if self.weight is not None or graph.n < 3 or graph.density < 0.9:
            return
        marks = {"0", "0.0", "false", "no"}
        columns = [
            self.table.title(column)
            for column in self.unused
            if _is_measure(self.table, column)
            and any(cell.lower() in marks for cell in set(self.table.texts(column)))
        ]
        require(
            not columns,
            "it lists every pair of nodes, joined or not: give `weight=` the column that says "
            f"which are, such as {' or '.join(columns[:5])}",
        )

    def _weights(self) -> Floats | None:
        table, options, column = self.table, self.options, self.weight
        for other in self.unused:
            if table.names and words(table.names[other]) in (["layer"], ["relation"]):
                table.notes.append(f"layers are merged, unless `layer={table.title(other)}`")
        if column is None:
            offers = [table.title(i) for i in self._spare_numbers if _is_measure(table, i)]
            if offers and not options.unweighted:
                table.notes.append(f"`weight=` could name {', '.join(offers[:5])}")
            return None
        weights = table.numbers([column])[:, 0]
        if not_finite := np.flatnonzero(~np.isfinite(weights)).tolist():
            if options.unweighted and not options.missing:
                return np.where(weights == 0, 0.0, 1.0)
            texts = table.texts(column)
            wrong = [row for row in not_finite if not is_missing(texts[row])]
            if wrong:
                raise table.fault(wrong[0], column, "is not a number: mend it")
            if not options.missing:
                advice = f"give {SKIP_ROWS}, or `unweighted=True`"
                raise table.fault(not_finite[0], column, f"is not a number: {advice}")
        if _named_weight(table, options) is None and not options.unweighted:
            require(
                not any(low < weights.min() and weights.max() < high for low, high in _UNIX_TIMES),
                f"column {column + 1} looks like Unix times, not weights: "
                f"give `unweighted=True` or `weight={column + 1}`",
            )
        if zeros := len(weights) - np.count_nonzero(weights):
            table.notes.append(f"rows of weight 0 are no edges ({zeros:,})")
        return weights

    def _arcs(self) -> bool | Array | None:
        """Whether the rows are declared directed: all alike, or each by Gephi's column Type."""
        table = self.table
        for column, name in enumerate(table.names or []):
            kinds = {kind.lower() for kind in table.sample(column)}
            if name.lower() == "type" and kinds and kinds <= {"directed", "undirected", "mutual"}:
                return np.array([kind.lower() == "directed" for kind in table.texts(column)])
        if konect := _konect(table):
            return konect[1] in ("asym", "directed")
        return next((not snap[1] for snap in map(_SNAP.match, table.comments) if snap), None)


def _named_weight(table: Table, options: ReadOptions) -> int | None:
    if options.weight is not None:
        return table.column(options.weight, "`weight=`")
    names = table.names or []
    if name := weight_name(names):
        return names.index(name)
    return next((i for i, name in enumerate(names) if words(name)[:1] == ["weight"]), None)


def _implied_weight(table: Table, ends: tuple[int, int], unused: list[int]) -> int | None:
    """The one column after the ends, if it holds numbers that no header calls something else."""
    if konect := _konect(table):
        return 2 if 2 in unused and konect[2] != "unweighted" else None
    if len(unused) != 1 or unused[0] < max(ends) or not _is_measure(table, unused[0]):
        return None
    written = [cell for cell in table.sample(unused[0]) if not is_missing(cell)]
    return unused[0] if mostly(is_number, written) else None


def _is_measure(table: Table, column: int) -> bool:
    heading = words(table.names[column]) if table.names else []
    return (NO_MEASURE_WORDS | IDENTITY_WORDS).isdisjoint(heading)


def _konect(table: Table) -> re.Match[str] | None:
    """The direction and the kind of weights, from a first line such as `% sym posweighted`."""
    return _KONECT.fullmatch(table.comments[0]) if table.comments else None


def _konect_nodes(table: Table, nodes: Array, ends: Ints, two_sided: bool) -> tuple[Array, Ints]:
    """KONECT numbers nodes from 1, on each side if there are two. Its second line counts them."""
    sizes = re.fullmatch(r"\s*\d+\s+(\d+)\s+(\d+)\s*", "".join(table.comments[1:2]))
    counts = [declared_nodes(int(size)) for size in sizes.groups()] if sizes else [0, 0]

    def completed(ids: Array, count: int) -> tuple[Array, Ints]:
        if ids.dtype != object and ids.min() >= 1 and ids.max() <= count:
            return np.arange(1, count + 1), ids - 1
        found, positions = np.unique(ids, return_inverse=True)
        return found, positions.reshape(ids.shape)

    if not two_sided:
        labels, places = completed(nodes, max(counts))
        return labels, places[ends]
    (left, sources), (right, targets) = map(completed, nodes[ends], counts)
    names = [f"left {node}" for node in left] + [f"right {node}" for node in right]
    return np.array(names, dtype=object), np.array([sources, targets + len(left)])


def declared_nodes(count: int) -> int:
    """A node count that a header merely claims, checked before memory is spent on it.

    Parameters
    ----------
    count : int
    """
    limit = MAX_DECLARED_NODES
    require(0 <= count <= limit, f"it declares {count:,} nodes, and the limit is {limit:,}")
    return count


def lookalikes(nodes: Array) -> list[str]:
    """A note on a likely typo. p53 and P53 may be two nodes, so only the user can merge them."""
    if nodes.dtype != object:
        return []
    written = "\n".join(nodes.tolist()) + "\n"
    plain = unicodedata.normalize("NFKC", written).casefold().replace(".\n", "\n")
    if plain == written:
        return []
    firsts: dict[str, str] = {}
    for label, node in zip(plain.split("\n"), nodes.tolist(), strict=False):
        if firsts.setdefault(label, node) != node:
            return ["{!r} and {!r} are different nodes".format(*sorted([firsts[label], node]))]
    return []
