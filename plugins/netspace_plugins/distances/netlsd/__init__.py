"""NetLSD: the Euclidean distance between the heat traces Σ exp(-tλ) of the normalised Laplacians.

The traces are taken at `times` log-spaced t from `start` to `stop`. By default they are not
normalised, so a difference in size outweighs most else. `normalization=empty` or `complete` divides
each by the trace of that graph of the same size. `k` keeps only the k eigenvalues at the end that
`which` names. It is 0 between all complete bipartite graphs of one size.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "netlsd"), 4)
0.9042

Source: Tsitsulin et al., KDD (2018); Hartle et al. (2020), SI B11.
"""

import math
from functools import lru_cache
from typing import Annotated, Literal

import numpy as np

import netspace as ns
from netspace.numerics import CACHE_ENTRIES, End, SpectrumEstimate, extremes

Times = Annotated[int, ns.Range(1, 10_000)]
Normalization = Literal["none", "empty", "complete"]


@lru_cache(maxsize=8)
def _times(start: float, stop: float, count: int) -> ns.Floats:
    return np.geomspace(start, stop, count)


def _heat(centres: ns.Floats, masses: ns.Floats, times: ns.Floats) -> ns.Floats:
    """Σ mass · exp(-t·centre) at each time, for each row of masses."""
    trace = np.zeros((*masses.shape[:-1], len(times)))
    step = CACHE_ENTRIES // len(times)
    for start in range(0, len(centres), step):
        exponents = np.outer(centres[start : start + step], -times)
        trace += masses[..., start : start + step] @ np.exp(exponents, out=exponents)
    return trace


def _by_time(
    trace: ns.Floats, graph: ns.Graph, *, start: float, stop: float
) -> tuple[ns.Columns, ns.Columns]:
    return {"time": _times(start, stop, len(trace))}, {"heat trace": trace}


@ns.descriptor("heat-trace", needs=["normalized-laplacian-spectrum"], readable=_by_time)
def heat_trace(
    spectrum: ns.Floats,
    *,
    start: ns.Positive = 0.01,
    stop: ns.Positive = 100,
    times: Times = 256,
    k: ns.Count | None = None,
    which: End = "smallest",
) -> ns.Floats:
    """Σ exp(-tλ) over the normalised Laplacian's eigenvalues, at log-spaced t."""
    centres = extremes(spectrum, k, which)
    return _heat(centres, np.ones(len(centres)), _times(start, stop, times))


@ns.descriptor(
    "heat-trace-estimate", kind="vector-estimate", needs=["normalized-laplacian-estimate"]
)
def heat_trace_estimate(
    spectrum: SpectrumEstimate,
    *,
    start: ns.Positive = 0.01,
    stop: ns.Positive = 100,
    times: Times = 256,
) -> ns.Floats:
    """`heat-trace` from an estimated spectrum, with a row for each of its replicates."""
    # The Chebyshev coefficients of exp(-tλ) fall as exp(-k²/2t).
    degree = 10 + math.ceil(6 * math.sqrt(max(start, stop)))
    return _heat(*spectrum.quadrature(degree, decaying=True), _times(start, stop, times))


def _yardstick(
    n: int, normalization: Normalization, times: ns.Floats, k: int | None, which: End
) -> ns.Floats:
    """The heat trace of the empty or the complete graph of n nodes."""
    if normalization == "none":
        return np.ones(len(times))
    spectrum = np.full(n, n / (n - 1) if normalization == "complete" else 0.0)
    spectrum[0] = 0
    centres, counts = np.unique(extremes(spectrum, k, which), return_counts=True)
    return _heat(centres, counts.astype(float), times)


@ns.descriptor("scaled-heat-trace", needs=["graph", heat_trace], readable=_by_time)
def scaled_heat_trace(
    graph: ns.Graph,
    trace: ns.Floats,
    *,
    start: ns.Positive = 0.01,
    stop: ns.Positive = 100,
    times: Times = 256,
    k: ns.Count | None = None,
    which: End = "smallest",
    normalization: Normalization = "none",
) -> ns.Floats:
    """`heat-trace` over that of the empty or the complete graph of the same size."""
    return trace / _yardstick(graph.n, normalization, _times(start, stop, times), k, which)


@ns.descriptor(
    "scaled-heat-trace-estimate", kind="vector-estimate", needs=["graph", heat_trace_estimate]
)
def scaled_heat_trace_estimate(
    graph: ns.Graph,
    traces: ns.Floats,
    *,
    start: ns.Positive = 0.01,
    stop: ns.Positive = 100,
    times: Times = 256,
    normalization: Normalization = "none",
) -> ns.Floats:
    """`scaled-heat-trace` from an estimated spectrum, with a row for each of its replicates."""
    return traces / _yardstick(graph.n, normalization, _times(start, stop, times), None, "smallest")


def _estimated(descriptor: ns.Descriptor) -> ns.Distance:
    return ns.Distance(
        "netlsd", descriptor=descriptor, metric="estimated-euclidean", weights=True, cost="linear"
    )


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "netlsd",
            label="LSD",
            paper=12,
            descriptor=heat_trace,
            metric="euclidean",
            weights=True,
            approximation=_estimated(heat_trace_estimate),
            extension=ns.Distance(
                "netlsd",
                descriptor=scaled_heat_trace,
                metric="euclidean",
                weights=True,
                approximation=_estimated(scaled_heat_trace_estimate),
            ),
            doc=__doc__,
        )
    ]
