"""What one pair costs. It is measured afresh, since a stored result takes no time."""

import math
from collections.abc import Sequence

import numpy as np

from netspace.evaluation.tasks import Task
from netspace.plugins.measures import Measure
from netspace.plugins.points import Point
from netspace.running.evaluator import Evaluator
from netspace.workers.pool import Job, Pool

_GOES = 3


def seconds_per_pair(
    measures: Sequence[Measure], point: Point, max_nodes: int | None, pool: Pool
) -> dict[str, float]:
    """By label, the best time of each distance alone, descriptors included, or NaN for no value."""
    seconds = {measure.label: math.nan for measure in measures}
    samples = [[point.sample(0, 2 * go + end) for end in (0, 1)] for go in range(_GOES)]

    def time(measure: Measure) -> Job[None]:
        evaluator, times = Evaluator([measure], max_nodes), []
        for graphs in samples:
            task = Task(graphs, np.array([[0, 1]]), np.array([[True]]), evaluator.limits)
            answer = yield from evaluator.evaluate(task)
            times += [answer.seconds] * int(np.isfinite(answer.outcomes.values).all())
        seconds[measure.label] = min(times, default=math.nan)

    with pool:
        for measure in measures:  # one at a time, so that they do not compete for a core
            pool.drive([time(measure)])
    return seconds
