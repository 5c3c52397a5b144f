"""Random draws for ensembles, and hashes for descriptors."""

import hashlib
from collections.abc import Iterator

import numpy as np

from netspace.common.arrays import Array, Floats, Ints, distinct
from netspace.graph.graph import Graph
from netspace.numerics.graphs import ranges

_MIXING = (
    (np.uint64(30), np.uint64(0xBF58476D1CE4E5B9)),
    (np.uint64(27), np.uint64(0x94D049BB133111EB)),
)
_LAST_SHIFT = np.uint64(31)


def uniform_graph(rng: np.random.Generator, n: int, m: int) -> Graph:
    """Draw a graph uniformly among those of its size, in time linear in that size.

    Parameters
    ----------
    rng : numpy.random.Generator
    n, m : int
        The numbers of nodes and of edges.

    Returns
    -------
    Graph
    """
    ranks = np.sort(rng.choice(n * (n - 1) // 2, m, replace=False, shuffle=False))
    nodes = np.arange(n)
    firsts = nodes * (2 * n - nodes - 1) // 2  # the rank of each node's first pair i < j
    rows = nodes.repeat(np.diff(ranks.searchsorted(firsts), append=m))
    return Graph(nodes, rows * n + (ranks - firsts[rows] + rows + 1))


def uniform_stream(rng: np.random.Generator) -> Iterator[float]:
    """Draw uniform numbers without end, for a loop that needs them one at a time.

    Parameters
    ----------
    rng : numpy.random.Generator

    Yields
    ------
    float
        From [0, 1).
    """
    while True:
        yield from rng.random(1024).tolist()


def random_places(rng: np.random.Generator, lengths: Ints, chances: Floats) -> tuple[Ints, Ints]:
    """Choose each place in some runs independently, with its run's chance.

    The work grows with the runs and the places chosen, and not with the lengths.

    Parameters
    ----------
    rng : numpy.random.Generator
    lengths : array of int, shape (runs,)
    chances : array of float, shape (runs,)

    Returns
    -------
    runs, offsets : array of int
        The run of each chosen place, and its offset in that run.
    """
    starts = lengths.cumsum() - lengths
    likely = chances > 0.5
    tried = ranges(starts[likely], lengths[likely])
    passed = tried[rng.random(len(tried)) < chances[likely].repeat(lengths[likely])]
    # A Poisson number of uniform throws, at this rate, hits each place with its chance.
    throws = rng.poisson(-np.log1p(-np.where(likely, 0, chances)) * lengths)
    hit = starts.repeat(throws) + rng.integers(lengths.repeat(throws))
    places = distinct(np.concatenate([passed, hit]))
    runs = starts.searchsorted(places, side="right") - 1
    return runs, places - starts[runs]


def random_bytes(names: Array, purpose: str, seed: int, count: int) -> Array:
    """Draw random bytes for each name, which are the same whatever other names there are.

    Graphs that share nodes or edges thus share their probes, and much of their noise cancels.

    Parameters
    ----------
    names : array
        Such as node labels. An integer draws the same as its text.
    purpose : str
        Draws for different purposes are independent.
    seed : int
    count : int
        The bytes for each name.

    Returns
    -------
    array of uint8, shape (names, count)
    """
    texts = (f"{purpose} {seed} {name}".encode(errors="replace") for name in names.tolist())
    rows = (hashlib.shake_128(text).digest(count) for text in texts)
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(names), count)


def scrambled(values: Array) -> Array:
    """Hash integers with SplitMix64's mixing, after which a sum identifies the values in it.

    Parameters
    ----------
    values : array of uint64

    Returns
    -------
    array of uint64
        A different one for each different value. 0 stays 0.
    """
    for shift, factor in _MIXING:
        values = (values ^ (values >> shift)) * factor
    return np.asarray(values ^ (values >> _LAST_SHIFT))
