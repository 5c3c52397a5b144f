"""Apply a distance's metric to a pair, with the rules that hold for every distance."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from netspace.common.errors import Failed, Undefined
from netspace.common.outcomes import Estimate, Missing
from netspace.engine import threads
from netspace.engine.descriptors import DescribedGraph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.kinds import MATCHERS
from netspace.plugins.parts import Distance

NEARLY_COMPLETE = 0.9
_DIFFERENT_NODES = Missing(
    Undefined.status, 'the node sets differ: use `nodes="union"` or `nodes="common"`'
)
_ONLY_WEIGHTS_DIFFER = Missing(
    Undefined.status,
    "both graphs are nearly complete and this distance ignores weights: "
    "use `threshold=` or `density=`",
)


def evaluate_pair(distance: BoundDistance, a: DescribedGraph, b: DescribedGraph) -> float | Missing:
    """The outcome of one distance on one pair."""
    same_nodes = a.graph.label_bytes == b.graph.label_bytes
    if distance.aligned and not same_nodes and min(a.graph.n, b.graph.n) > 1:
        return _DIFFERENT_NODES
    if obstacle := a.obstacle(distance) or b.obstacle(distance):
        return obstacle
    if only_weights_differ(distance, a, b):
        return _ONLY_WEIGHTS_DIFFER
    mid_sized = a.graph.n in threads.SIZES and b.graph.n in threads.SIZES
    if mid_sized and distance.definition.order > 1 and a is not b and not distance.third_party:
        with threads.shared_threads() as do_both:
            return _value(distance, distance.definition, a, b, do_both)
    return _value(distance, distance.definition, a, b, threads.in_turn)


def hides_weights(distance: BoundDistance, described: DescribedGraph) -> bool:
    """Whether a graph's weights are nearly all there is to it, and the distance cannot see them."""
    return described.graph.weighted and is_blind_to(distance, described)


def is_blind_to(distance: BoundDistance, described: DescribedGraph) -> bool:
    traits = distance.definition
    return not traits.weights and described.view(traits).density >= NEARLY_COMPLETE


def only_weights_differ(distance: BoundDistance, a: DescribedGraph, b: DescribedGraph) -> bool:
    if not (a.graph.weighted or b.graph.weighted):
        return False
    if not (is_blind_to(distance, a) and is_blind_to(distance, b)):
        return False
    if distance.aligned:
        first, second = a.graph.as_directed().edge_weights, b.graph.as_directed().edge_weights
    else:
        first, second = a.weight_profile, b.weight_profile
    tolerance = 1e-12 * np.abs(first).max()  # signed weights may sum to rounding noise
    return first.shape != second.shape or not np.allclose(first, second, rtol=1e-12, atol=tolerance)


def _value(
    distance: BoundDistance,
    seen_by: Distance,
    a: DescribedGraph,
    b: DescribedGraph,
    do_both: threads.DoBoth,
) -> float | Missing:
    """The metric's value. A distance's parts see the graphs as the whole, `seen_by`, does."""
    if descriptor := distance.descriptor:
        inputs = do_both(
            partial(a.describe, descriptor, a.view(seen_by)),
            partial(b.describe, descriptor, b.view(seen_by)),
        )
    else:
        inputs = [_value(part, seen_by, a, b, do_both) for part in distance.parts]
    for each in inputs:
        if isinstance(each, Missing):
            return each
    metric = distance.metric
    try:
        result = metric.function(*arguments(distance, inputs), **distance.metric_options)
        value = float(result)
    except (Exception, SystemExit) as error:
        return Missing.from_error(error, f"the metric {metric.name}")
    if not 0 <= value < math.inf:
        return Missing(Failed.status, f"the metric {metric.name} returned {value}")
    return result if isinstance(result, Estimate) else abs(value)  # never -0.0


def arguments(distance: BoundDistance, values: Sequence[Any]) -> list[Any]:
    """Descriptors lined up as their kind says, followed by the columns' weights if any."""
    match = MATCHERS.get(distance.descriptor.definition.kind) if distance.descriptor else None
    if match is None or not distance.metric.matched:
        return list(values)
    rows, weights = match(values)
    flat = [row.ravel() for row in rows] if distance.metric.broadcasts else list(rows)
    return flat if weights is None else [*flat, weights]
