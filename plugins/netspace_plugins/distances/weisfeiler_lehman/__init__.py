"""Weisfeiler-Lehman: √(2 - 2·cos) between the counts of node colours from rounds 0 to `rounds`.

In each round a node's new colour stands for its own and those of its neighbours. Colours start from
the node attribute `kind` if both graphs have it, and otherwise all alike. `attribute` names another
one, which both must then have, and `plain` ignores attributes. Values are categories: 1 and 1.01
are simply different, and a missing value is a colour of its own. 1 - WLD²/2 is the normalised
subtree kernel. It counts exact matches, so it suits molecules and other graphs of low degree.
Without attributes it is 0 between all regular graphs of one degree.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "weisfeiler-lehman"), 4)
1.1297

Source: Shervashidze et al., J. Mach. Learn. Res. 12, 2539 (2011).
"""

import hashlib
from functools import lru_cache
from typing import Annotated, Any

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import distinct, inner_products, scrambled

Colours = tuple[ns.Array, ...]
"""Every node's colour in every round, sorted: from an even start, and then from any attribute."""

_USUAL_ATTRIBUTE = "kind"
_OFFSET = np.uint64(0x9E3779B97F4A7C15)
"""Without it, the colour 0 would send its neighbours no signal."""
_COMMON_SHARE = 0.1
_OWN_SHARE = np.uint64(0xD1342543DE82EF95)
"""A node's own colour counts as this many neighbours, which no node has."""
_LEAST_SQUARE = 1e-5
"""Below this, 2 - 2·cos has lost too many digits."""


def _attributes(*, attribute: str | None, plain: bool, **_: Any) -> list[str]:
    return [] if plain else [attribute or _USUAL_ATTRIBUTE]


@ns.descriptor("weisfeiler-lehman-colours", kind="colours")
def colours(
    graph: ns.Graph,
    *,
    rounds: Annotated[int, ns.Range(0, 100)] = 5,
    attribute: str | None = None,
    plain: bool = False,
) -> Colours:
    """The colours of all rounds as 64-bit hashes, which mean the same in every graph."""
    starts = [np.ones(graph.n, dtype=np.uint64)]
    for name in _attributes(attribute=attribute, plain=plain):
        if name in graph.attributes:
            starts.append(np.array(list(map(_hash, graph.attributes[name].tolist())), np.uint64))
        elif attribute:
            raise ns.Undefined(f"a graph has no node attribute {attribute!r}")
    # The starts are refined side by side, as copies of the graph.
    offsets = graph.n * np.arange(len(starts))[:, None]
    nodes = (np.concatenate(graph.ends) + offsets).ravel()
    neighbours = (np.concatenate(graph.ends[::-1]) + offsets).ravel()
    history = [np.concatenate(starts)]
    for _ in range(rounds):
        signals = scrambled(history[-1] + _OFFSET)
        sums = signals * _OWN_SHARE
        np.add.at(sums, nodes, signals[neighbours])
        history.append(sums)
    by_start = np.array(history).reshape(rounds + 1, len(starts), graph.n).swapaxes(0, 1)
    return tuple(np.sort(each, axis=None) for each in by_start)


@lru_cache(maxsize=4096)
def _hash(value: Any) -> int:
    """By its text, so that 7, 7.0 and "7" are one colour."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if value is None or value != value else f"={value}"
    return int.from_bytes(hashlib.sha256(text.encode(errors="backslashreplace")).digest()[:8])


def _unit_rows(graphs: list[ns.Array]) -> Any:
    """For each graph's colours a sparse row of their counts, scaled to length 1."""
    every_colour = np.concatenate(graphs)
    graph_starts = np.cumsum([0, *map(len, graphs)])
    begins_run = np.concatenate([[True], every_colour[1:] != every_colour[:-1], [True]])
    begins_run[graph_starts] = True
    runs = np.flatnonzero(begins_run)
    counts, row_starts = np.diff(runs), runs.searchsorted(graph_starts)
    palette, columns = np.unique(every_colour[runs[:-1]], return_inverse=True)
    lengths = np.sqrt(np.add.reduceat(counts**2, row_starts[:-1]))
    entries = counts / lengths.repeat(np.diff(row_starts))
    return scipy.sparse.csr_array((entries, columns, row_starts), (len(graphs), len(palette)))


def _cosines(a: list[ns.Array], b: list[ns.Array]) -> ns.Floats:
    """The few colours that many graphs have are most of the work, and go faster as dense rows."""
    rows = _unit_rows(a + b)
    holders = np.bincount(rows.indices)
    is_common = holders > _COMMON_SHARE * rows.shape[0]
    common, rare = rows[:, is_common], rows[:, ~is_common & (holders > 1)]
    cosines = inner_products(common[: len(a)], common[len(a) :])
    cosines += (rare[: len(a)] @ rare[len(a) :].T).toarray()
    return cosines


def _block(a: ns.Array, b: ns.Array) -> ns.Floats:
    with_attribute = np.outer([len(each) > 1 for each in a], [len(each) > 1 for each in b])
    squares = np.empty(with_attribute.shape)
    for start, cells in ((0, ~with_attribute), (-1, with_attribute)):
        if cells.any():
            cosines = _cosines([each[start] for each in a], [each[start] for each in b])
            np.copyto(squares, 2 - 2 * cosines, where=cells)
    return np.sqrt(np.where(squares > _LEAST_SQUARE, squares, np.nan))


def _unit_counts(a: Colours, b: Colours) -> tuple[ns.Floats, ns.Floats]:
    start = min(len(a), len(b)) - 1
    palette = distinct(np.concatenate([a[start], b[start]]), reuse=True)
    x, y = (np.diff(own[start].searchsorted(palette, side="right"), prepend=0) for own in (a, b))
    return x / np.linalg.norm(x), y / np.linalg.norm(y)


def _terms(a: Colours, b: Colours) -> ns.Columns:
    """Colours are hashes, so they are numbered from the commonest."""
    x, y = _unit_counts(a, b)
    order = np.argsort(-(x + y), kind="stable")
    x, y = x[order], y[order]
    return {"colour": np.arange(1, len(x) + 1), "a": x, "b": y, "share": (x - y) ** 2}


@ns.metric("weisfeiler-lehman", kinds=["colours"], block=_block, terms=_terms)
def weisfeiler_lehman(a: Colours, b: Colours) -> float:
    """The distance between the colour counts, each scaled to length 1."""
    if all(map(np.array_equal, a, b)):  # as are most of the pairs that a block leaves over
        return 0.0
    x, y = _unit_counts(a, b)
    return float(np.linalg.norm(x - y))


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "weisfeiler-lehman",
            label="WLD",
            descriptor=colours,
            metric=weisfeiler_lehman,
            attributes=_attributes,
            cost="linear",
            doc=__doc__,
        )
    ]
