"""Split the distance between two graphs into the shares of its node pairs, nodes or entries."""

from __future__ import annotations

import logging
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from netspace.api.describe import readable
from netspace.common.arrays import Array, Floats, Ints, batches
from netspace.common.errors import Failed, InputError, Undefined, require
from netspace.common.keys import key_of
from netspace.common.outcomes import Missing
from netspace.engine.batches import Batch, compare_batch
from netspace.engine.descriptors import DescribedGraph
from netspace.engine.metrics import arguments
from netspace.engine.runner import Runner
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.kinds import MATCHERS, pair_counts
from netspace.plugins.parts import Columns, Function

_MOST_UNDONE = 20_000
"""Changes that are undone one by one, each of which costs the distance twice."""
_UNDONE_A_CALL = 16

log = logging.getLogger("netspace")


class EdgeChanges:
    """Two graphs on one node set as a distance sees them, on the pairs that are an edge in either.

    `a` and `b` have the weights on the pairs `codes`, which are numbered as in `Graph.codes`.
    """

    def __init__(self, g: Graph, h: Graph) -> None:
        if g.directed or h.directed:
            g, h = g.as_directed(), h.as_directed()
        self.graphs, self.n, self.directed = (g, h), g.n, g.directed
        self.codes = np.union1d(g.codes, h.codes)
        self.ends = np.divmod(self.codes, g.n)
        self.a, self.b = np.zeros((2, len(self.codes)))
        self.a[self.codes.searchsorted(g.codes)] = g.edge_weights
        self.b[self.codes.searchsorted(h.codes)] = h.edge_weights

    @classmethod
    def seen_by(cls, distance: BoundDistance, g: Graph, h: Graph) -> EdgeChanges:
        described = (DescribedGraph(distance.with_own_attributes(each), {}) for each in (g, h))
        return cls(*(each.view(distance.definition) for each in described))

    def at_nodes(self, amounts: Array) -> Floats:
        """For each node, the sum of these amounts over its pairs."""
        leaving, arriving = (np.bincount(end, amounts, self.n) for end in self.ends)
        return np.asarray(leaving + arriving)

    def undone(self, pairs: Ints) -> list[Graph]:
        """The first graph with these pairs as in the second, and the second as in the first."""
        first, second = self.a.copy(), self.b.copy()
        first[pairs], second[pairs] = self.b[pairs], self.a[pairs]
        sides = zip(self.graphs, (first, second), strict=True)
        return [graph.with_edges(*self.ends, weights) for graph, weights in sides]


def node_shares(runner: Runner, distance: BoundDistance, changes: EdgeChanges) -> Floats:
    """Each node's share of an aligned distance. A pair's share goes half to each of its ends."""
    terms = _aligned_terms(runner, distance, changes)
    if terms is not None and _kind(distance) == "edges":
        by_node = changes.at_nodes(terms[:-1]) + _absent_at_nodes(changes, terms[-1])
        return _as_shares(by_node, distance)
    if terms is not None and _kind(distance) == "matrix" and terms.shape == (changes.n,) * 2:
        return _as_shares(terms.sum(axis=0) + terms.sum(axis=1), distance)
    if terms is not None and terms.shape[:1] == (changes.n,):  # a row for each node
        return _as_shares(terms.reshape(changes.n, -1).sum(axis=1), distance)
    changed = np.flatnonzero(changes.a != changes.b)
    ends = np.concatenate([end[changed] for end in changes.ends])
    pairs_by_node = pd.Series(np.tile(changed, 2)).groupby(ends)
    groups = [np.asarray(pairs, np.int64) for _, pairs in pairs_by_node]
    falls = _falls(runner, distance, changes, groups, "nodes")
    return _as_shares(np.bincount(np.unique(ends), falls, changes.n), distance)


def _absent_at_nodes(changes: EdgeChanges, term: float) -> Floats:
    """Spread the one term of all pairs without an edge over both ends of each such pair."""
    pairs_at_a_node = (changes.n - 1) * (2 if changes.directed else 1)
    absent = pairs_at_a_node - changes.at_nodes(np.ones(len(changes.codes)))
    return np.asarray(2 * term * absent / max(absent.sum(), 1))


def pair_shares(
    runner: Runner, distance: BoundDistance, changes: EdgeChanges
) -> tuple[Ints, Floats]:
    """The codes of the node pairs that have a share of an aligned distance, and those shares.

    The code -1 stands for all the pairs that are an edge in neither graph, together.
    """
    terms = _aligned_terms(runner, distance, changes)
    if terms is not None and _kind(distance) == "edges":
        codes = np.append(changes.codes, -1)
    elif terms is not None and _kind(distance) == "matrix" and terms.shape == (changes.n,) * 2:
        terms = (terms if changes.directed else np.triu(terms) + np.tril(terms, -1).T).ravel()
        codes = np.arange(len(terms))
    else:
        changed = np.flatnonzero(changes.a != changes.b)
        terms = _falls(runner, distance, changes, list(changed[:, None]), "edges")
        codes = changes.codes[changed]
    shares = _as_shares(terms, distance)
    return codes[shares > 0], shares[shares > 0]


def entry_shares(runner: Runner, distance: BoundDistance, g: Graph, h: Graph) -> pd.DataFrame:
    """The two descriptors side by side, with each entry's share of the distance.

    ``attrs["axes"]`` has, for each `part`, the columns that name its entries and what they measure.
    """
    if distance.parts:
        return _shares_of_parts(runner, distance, g, h)
    require(
        distance.descriptor and distance.descriptor.needs,
        f"{distance.label} compares whole graphs and is not aligned, so it has nothing to show",
    )
    if distance.definition.direction and (g.directed or h.directed):
        g, h = g.as_directed(), h.as_directed()
    values = _described(runner, distance, [g, h])
    quantity = "value"
    arrays = all(isinstance(value, np.ndarray) and value.dtype.kind in "iuf" for value in values)
    alike = arrays and values[0].shape == values[1].shape
    if _is_lined_up(distance) or (alike and not distance.metric.terms):
        lined_up = arguments(distance, values)
        columns, shown, quantity = _readable_entries(distance, values, (g, h))
        terms = _terms(distance, lined_up) if distance.metric.terms else _undo(distance, lined_up)
        columns |= {"a": lined_up[0].ravel(), "b": lined_up[1].ravel()} | shown
        columns["share"] = terms.ravel()
    elif distance.metric.terms:
        columns = _call(distance, distance.metric.terms, values)
    else:
        raise InputError(
            f"{distance.label} has a kind of descriptor of its own, so its metric needs `terms`"
        )
    table = pd.DataFrame(columns).assign(share=_as_shares(columns["share"], distance))
    names = [name for name in columns if name not in ("a", "b", "share")]
    table.attrs["axes"] = {"": (names, quantity)}
    return table


def _shares_of_parts(runner: Runner, whole: BoundDistance, g: Graph, h: Graph) -> pd.DataFrame:
    """A part's share is how far the whole falls without it. Its entries divide that among them."""
    parts = [
        replace(
            part,
            definition=whole.definition,  # whose view of the graphs its parts have
            key=key_of("part", whole.key, part.key),
            max_nodes=whole.max_nodes,
        )
        for part in whole.parts
    ]
    values = runner.evaluate([g, h], np.array([[0, 1]]), parts).values[0]
    combine = partial(_call, whole, whole.metric.function)
    falls = [combine(values) - combine(values * kept) for kept in 1 - np.eye(len(parts))]
    tables, axes = [], {}
    for part, share in zip(parts, _as_shares(np.array(falls), whole), strict=True):
        if share > 0:
            table = entry_shares(runner, part, g, h)
            axes[part.label] = next(iter(table.attrs.pop("axes").values()))
            tables.append(table.assign(part=part.label, share=share * table["share"]))
    joined = pd.concat(tables, ignore_index=True)
    names = dict.fromkeys(name for own, _ in axes.values() for name in own)
    joined = joined.reindex(columns=["part", *names, "a", "b", "share"])
    joined.attrs["axes"] = axes
    return joined


def _readable_entries(
    distance: BoundDistance, values: list[Any], graphs: tuple[Graph, Graph]
) -> tuple[Columns, Columns, str]:
    """For two lined-up descriptors: the entries' names, any values to show, what they measure."""
    kind = _kind(distance)
    own = [readable(distance, value, graph) for value, graph in zip(values, graphs, strict=True)]
    tables = [pd.DataFrame(columns[0]) for columns in own if columns and len(columns[1]) == 1]
    quantity = next(iter(own[0][1])) if own[0] and tables else "value"
    shown = {}
    if kind != "histogram" and tables and len(tables[0]) == len(tables[1]):
        shown = {side: each[1][quantity] for side, each in zip("ab", own, strict=True) if each}
    if kind == "histogram":
        bins, firsts = np.unique(np.concatenate([bins for bins, _ in values]), return_index=True)
        names = pd.concat(tables).iloc[firsts] if tables else pd.DataFrame({"bin": bins})
    elif tables:
        names = max(tables, key=len)
    else:
        length = max(np.size(value[0] if kind == "density" else value) for value in values)
        names = pd.DataFrame({"entry": np.arange(length)})
    return {str(name): column.to_numpy() for name, column in names.items()}, shown, quantity


def _aligned_terms(runner: Runner, distance: BoundDistance, changes: EdgeChanges) -> Floats | None:
    """The metric's terms in the descriptor's shape, or None if it does not give them."""
    if not (distance.metric.terms and _is_lined_up(distance)):
        return None
    values = _described(runner, distance, list(changes.graphs))
    if _kind(distance) != "edges":
        terms = _terms(distance, arguments(distance, values))
        return terms.reshape(values[0].shape) if isinstance(values[0], np.ndarray) else None
    edges = EdgeChanges(*values)
    if not np.array_equal(edges.codes, changes.codes):  # the descriptor is some other graph
        return None
    weights = pair_counts(edges.graphs[0], len(edges.codes) + 1)
    return _terms(distance, [np.append(edges.a, 0), np.append(edges.b, 0), weights])


def _falls(
    runner: Runner, distance: BoundDistance, changes: EdgeChanges, groups: list[Ints], what: str
) -> Floats:
    """How far the distance falls when each group of changes is undone, in either graph."""
    require(
        len(groups) <= _MOST_UNDONE,
        f"{distance.label} is no sum over node pairs, so each change is undone in turn. That is "
        f"limited to {_MOST_UNDONE:,} {what}, and {len(groups):,} differ: choose another distance",
    )
    log.info(f"{distance.label}: a share is how far the distance falls when that change is undone")
    calls = batches(groups, _UNDONE_A_CALL)
    results = runner.map(partial(_falls_of_some, distance, changes), calls)
    if any(result is None for result in results):
        raise Failed(f"{distance.label} killed its worker")
    return np.array([fall for result in results for fall in result or ()])


def _falls_of_some(
    distance: BoundDistance, changes: EdgeChanges, groups: list[Ints]
) -> list[float]:
    graphs, pairs = list(changes.graphs), [(0, 1)]
    for group in groups:
        pairs += [(len(graphs), 1), (0, len(graphs) + 1)]
        graphs += changes.undone(group)
    batch = Batch(graphs, np.array(pairs), np.ones((len(pairs), 1), dtype=bool))
    outcomes = compare_batch((distance,), batch).outcomes
    for failure in outcomes.missing[outcomes.having(Failed.status)]:
        raise failure.error(distance.label)
    falls = outcomes.values[0, 0] - outcomes.values[1:].reshape(-1, 2)
    # Undoing may disconnect a graph, say. The other direction then stands alone.
    return list(pd.DataFrame(falls).mean(axis=1).fillna(0))


def _undo(distance: BoundDistance, lined_up: list[Any]) -> Floats:
    """For a metric without terms: how far it falls when each entry is made the same in both."""
    a, b, *weights = lined_up
    differing = np.flatnonzero(a != b)
    require(
        len(differing) <= _MOST_UNDONE,
        f"{len(differing):,} entries differ, and past {_MOST_UNDONE:,} a metric needs `terms`",
    )
    measure = partial(_call, distance, distance.metric.function)
    whole, falls = measure(lined_up), np.zeros(a.size)
    for entry in differing:
        first, second = a.astype(np.result_type(a, float)), b.astype(np.result_type(b, float))
        first.flat[entry] = second.flat[entry] = (first.flat[entry] + second.flat[entry]) / 2
        falls[entry] = whole - measure([first, second, *weights])
    return falls


def _described(runner: Runner, distance: BoundDistance, graphs: list[Graph]) -> list[Any]:
    values = runner.describe(graphs, distance)
    for value in values:
        if isinstance(value, Missing):
            raise value.error(distance.label)
    return values


def _kind(distance: BoundDistance) -> str | None:
    return distance.descriptor.definition.kind if distance.descriptor else None


def _is_lined_up(distance: BoundDistance) -> bool:
    return _kind(distance) in MATCHERS and distance.metric.matched


def _terms(distance: BoundDistance, lined_up: list[Any]) -> Floats:
    assert distance.metric.terms
    return np.asarray(_call(distance, distance.metric.terms, lined_up), dtype=float)


def _call(distance: BoundDistance, function: Function, given: Any) -> Any:
    """Call one of the metric's functions, so that a fault of its own names the plugin's line."""
    try:
        with np.errstate(all="ignore"):
            return function(*given, **distance.metric_options)
    except Exception as error:
        fault = Missing.from_error(error, f"the metric {distance.metric.name}")
        raise fault.error(distance.label) from error


def _as_shares(terms: Any, distance: BoundDistance) -> Floats:
    """A change that brings the graphs closer, as some do under a spectral distance, has none."""
    positive = np.maximum(np.asarray(terms, dtype=float), 0)
    if not 0 < positive.sum() < np.inf:
        raise Undefined(f"no single change accounts for any of {distance.label}")
    return np.asarray(positive / positive.sum())
