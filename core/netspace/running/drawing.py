"""What a worker runs to draw samples. It is kept apart so that no worker imports the store."""

import time
from collections.abc import Sequence

import numpy as np

from netspace.errors import one_line
from netspace.packing import PackedGraph, pack_graph
from netspace.plugins.points import Point

ORIGINAL = -1
"""The number of the sample that is an ensemble's own graph parameter."""
_PROBE_SEED = -1
"""No sweep can use it, so the probe is none of the samples."""


def draw(point: Point, seed: int, numbers: list[int]) -> tuple[dict[int, PackedGraph], str, float]:
    """The samples that could be drawn, the first failure, and the seconds taken."""
    started, drawn, failure = time.perf_counter(), {}, ""
    for number in numbers:
        try:
            graph = point.original if number == ORIGINAL else point.sample(seed, number)
            drawn[number] = pack_graph(graph)
        except (Exception, SystemExit) as error:
            failure = failure or one_line(error)
    return drawn, failure, time.perf_counter() - started


def draw_probes(points: Sequence[Point]) -> tuple[list[list[float | None]], str]:
    """A few readings of each point's fixed sample, and the version of NumPy that drew them."""

    def read(point: Point) -> list[float | None]:
        try:
            graph = point.sample(_PROBE_SEED, 0)
        except Exception:
            return []
        return [*graph.as_unweighted().key[:4], float(graph.edge_weights.sum())]

    return [read(point) for point in points], np.__version__
