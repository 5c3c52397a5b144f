"""The non-backtracking spectrum of one graph beside LAPACK's `geev`, on one core."""

from collections import Counter
from collections.abc import Iterator
from functools import partial

import lapack
from harness import Row, timed
from inputs import sampled
from threadpoolctl import threadpool_limits

import netspace as ns

GRAPHS = {
    "ws k=8 p=0.1": ("ws", {"k": 8, "p": 0.1}),
    "pa m=2 alpha=1": ("pa", {"m": 2, "alpha": 1}),
    "gnp p=0.5": ("gnp", {"p": 0.5}),
}


def rows() -> Iterator[Row]:
    spectrum = partial(ns.describe, descriptor="nonbacktracking-spectrum")
    spectrum(sampled("ws", n=500, k=8, p=0.1)[0])  # starts numba
    for n in (500, 1000, 2000):
        for name, (ensemble, parameters) in GRAPHS.items():
            pair = sampled(ensemble, n=n, **parameters)
            with threadpool_limits(1):
                ours = timed(partial(spectrum, pair[0]))
                bare = lapack.seconds(Counter(geev=1), pair)
            yield Row("Spectrum", f"{name} n={n:,}", "Python", ours, "geev", bare)
