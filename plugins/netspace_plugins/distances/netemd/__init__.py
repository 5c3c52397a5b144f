"""NetEmd: how the shapes of the distributions of 15 graphlet orbit counts differ.

Each orbit's counts over the nodes are scaled to unit variance, unless they are constant. The
distance is the earth mover's distance between two such distributions, at the shift that makes it
least, averaged over the orbits of graphlets of up to four nodes. It is blind to the counts' mean
and scale, which suits graphs of unlike size and density. So it is 0 between any two graphs whose
nodes are all alike, such as a ring and a complete graph.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "netemd"), 4)
0.3258

Source: Wegner et al., J. Complex Netw. 6, 887 (2018).
"""

from typing import Any

import numpy as np

import netspace as ns
from netspace.numerics import CACHE_ENTRIES, common_steps


@ns.descriptor("orbit-shapes", kind="orbit-shapes", needs=["orbit-counts"], keep=True)
def orbit_shapes(counts: ns.Ints) -> ns.Floats:
    """A row for each orbit: its counts in ascending order, from 0 and with unit variance."""
    shapes = np.subtract(counts, counts.min(axis=1, keepdims=True), out=np.empty(counts.shape))
    shapes.sort(axis=1)
    spreads = shapes.std(axis=1, keepdims=True)
    shapes /= np.where(spreads > 0, spreads, 1)
    return np.asarray(shapes)


def _least_areas(a: ns.Floats, b: ns.Floats) -> Any:
    """The distance between each two shapes of two stacks. The best shift is the median gap."""
    n, m = a.shape[-1], b.shape[-1]
    in_a, in_b, widths = common_steps(n, m)
    gaps = a.take(in_a, axis=-1) - b.take(in_b, axis=-1)
    if len(widths) == max(n, m):  # all widths are equal
        gaps.sort(axis=-1)
        medians = gaps[..., [len(widths) // 2]]
    else:
        medians = _weighted_medians(gaps, np.rint(widths * (n * m)).astype(np.int64))
    gaps -= medians
    return (np.abs(gaps, out=gaps) @ widths).mean(axis=-1)


def _weighted_medians(values: ns.Floats, weights: ns.Ints) -> Any:
    """Along the last axis, to about 12 digits.

    Sorting is four times as fast as `argsort`. So each value becomes a whole number, and carries
    its weight through the sort in its lowest bits.
    """
    bits = int(weights.max()).bit_length()
    scale = 2.0 ** (62 - bits) / (1 + np.abs(values).max())
    keys = (values * scale).astype(np.int64)
    keys <<= bits
    keys += weights
    keys.sort(axis=-1)
    so_far = (keys & (2**bits - 1)).cumsum(axis=-1)
    halfway = (so_far >= (weights.sum() + 1) // 2).argmax(axis=-1, keepdims=True)
    return (np.take_along_axis(keys, halfway, axis=-1) >> bits) / scale


def _block(a: ns.Array, b: ns.Array) -> ns.Floats:
    """Pairs of the same two sizes go together, and a pair that is there both ways goes once."""
    shapes = sorted({id(shape): shape for shape in (*a, *b)}.values(), key=np.size)
    places = {id(shape): place for place, shape in enumerate(shapes)}
    cells = np.ix_(*([places[id(shape)] for shape in side] for side in (a, b)))
    wanted = np.zeros((len(shapes), len(shapes)), dtype=bool)
    wanted[cells] = True
    wanted = np.triu(wanted | wanted.T, 1)

    _, starts, counts = np.unique(list(map(np.size, shapes)), return_index=True, return_counts=True)
    groups = [slice(start, start + count) for start, count in zip(starts, counts, strict=True)]
    stacks = [(group, np.array(shapes[group])) for group in groups]
    values = np.zeros(wanted.shape)
    for position, (smaller, first) in enumerate(stacks):
        for larger, second in stacks[position:]:
            rows, columns = np.nonzero(wanted[smaller, larger])
            step = max(1, CACHE_ENTRIES // second[0].size)
            for start in range(0, len(rows), step):
                i, j = rows[start : start + step], columns[start : start + step]
                values[smaller, larger][i, j] = _least_areas(first[i], second[j])
    return np.asarray((values + values.T)[cells])


def _terms(a: ns.Floats, b: ns.Floats) -> ns.Columns:
    """The two quantile functions of each orbit, at the best shift."""
    n, m = a.shape[-1], b.shape[-1]
    in_a, in_b, widths = common_steps(n, m)
    a, b = a[:, in_a], b[:, in_b]
    b = b + _weighted_medians(a - b, np.rint(widths * (n * m)).astype(np.int64))
    return {
        "orbit": np.repeat([f"orbit {orbit:2}" for orbit in range(len(a))], len(widths)),
        "percentile": np.tile(100 * (widths.cumsum() - widths / 2), len(a)),
        "a": a.ravel(),
        "b": b.ravel(),
        "share": (np.abs(a - b) * widths).ravel(),
    }


@ns.metric("netemd", kinds=["orbit-shapes"], block=_block, terms=_terms)
def netemd(a: ns.Floats, b: ns.Floats) -> float:
    """The earth mover's distance at the best shift, averaged over the orbits."""
    if a.size + b.size <= CACHE_ENTRIES:
        return float(_least_areas(a, b))
    return float(np.mean(list(map(_least_areas, a[:, None], b[:, None]))))  # an orbit at a time


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "netemd",
            label="EMD",
            descriptor=orbit_shapes,
            metric=netemd,
            cost="linear",
            doc=__doc__,
        )
    ]
