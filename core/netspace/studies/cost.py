"""What one pair costs. It is measured afresh, since a stored result takes no time."""

import math
import time
from collections.abc import Sequence
from functools import partial

import netspace as ns
from netspace.plugins.points import Point

_ATTEMPTS = 3


def seconds_per_pair(
    distances: Sequence[ns.BoundDistance], point: Point, runner: ns.Runner
) -> dict[str, float]:
    """By label, the best time of each distance alone, descriptors included, or NaN for no value."""
    seconds = {}
    for distance in distances:  # one at a time, so that they do not compete for a core
        (best,) = runner.map(partial(_best_time, point), [distance])
        seconds[distance.label] = math.nan if best is None else best
    return seconds


def _best_time(point: Point, distance: ns.BoundDistance) -> float:
    times = []
    for attempt in range(_ATTEMPTS):
        g, h = point.sample(0, 2 * attempt), point.sample(0, 2 * attempt + 1)
        started = time.perf_counter()
        try:
            ns.distance(g, h, distance)
        except ns.NoValue:
            continue
        times.append(time.perf_counter() - started)
    return min(times, default=math.nan)
