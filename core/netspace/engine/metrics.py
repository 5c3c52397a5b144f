"""Apply a distance's metric to one pair or to many, with the rules that hold for every distance."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from netspace.common.arrays import Floats, Ints
from netspace.common.errors import Failed, Undefined
from netspace.common.outcomes import Estimate, Missing
from netspace.engine import threads
from netspace.engine.descriptors import DescribedGraph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.kinds import MATCHERS, matched_length
from netspace.plugins.parts import Distance

_BULK_LENGTH = 8192
"""Beyond this many entries a row, the overhead of one call a pair no longer matters."""

_DIFFERENT_NODES = Missing(
    Undefined.status, 'the node sets differ: use `nodes="union"` or `nodes="common"`'
)
_ONLY_WEIGHTS_DIFFER = Missing(
    Undefined.status,
    "both graphs are complete and this distance ignores weights: use `threshold=` or `density=`",
)


def evaluate_pair(distance: BoundDistance, a: DescribedGraph, b: DescribedGraph) -> float | Missing:
    """The outcome of one distance on one pair."""
    same_nodes = a.graph.label_bytes == b.graph.label_bytes
    if distance.aligned and not same_nodes and min(a.graph.n, b.graph.n) > 1:
        return _DIFFERENT_NODES
    if obstacle := a.obstacle(distance) or b.obstacle(distance):
        return obstacle
    if _only_weights_differ(distance, a, b):
        return _ONLY_WEIGHTS_DIFFER
    mid_sized = a.graph.n in threads.SIZES and b.graph.n in threads.SIZES
    if mid_sized and distance.definition.order > 1 and a is not b and not distance.third_party:
        with threads.shared_threads() as do_both:
            return _value(distance, distance.definition, a, b, do_both)
    return _value(distance, distance.definition, a, b, threads.in_turn)


def _hides_weights(distance: BoundDistance, described: DescribedGraph) -> bool:
    """Whether a graph's weights are all there is to it, and the distance cannot see them."""
    traits = distance.definition
    return described.graph.weighted and not traits.weights and described.view(traits).complete


def _only_weights_differ(distance: BoundDistance, a: DescribedGraph, b: DescribedGraph) -> bool:
    if not (_hides_weights(distance, a) or _hides_weights(distance, b)):
        return False
    if not (a.view(distance.definition).complete and b.view(distance.definition).complete):
        return False
    if distance.aligned:
        first, second = a.graph.as_directed().edge_weights, b.graph.as_directed().edge_weights
    else:
        first, second = a.weight_profile, b.weight_profile
    return first.shape != second.shape or not np.allclose(first, second, rtol=1e-12, atol=1e-12)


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
        result = metric.function(*_arguments(distance, inputs), **distance.metric_options)
        value = float(result)
    except (Exception, SystemExit) as error:
        return Missing.from_error(error, f"the metric {metric.name}")
    if not 0 <= value < math.inf:
        return Missing(Failed.status, f"the metric {metric.name} returned {value}")
    return result if isinstance(result, Estimate) else abs(value)  # never -0.0


def _arguments(distance: BoundDistance, values: Sequence[Any]) -> list[Any]:
    """Descriptors lined up as their kind says, followed by the columns' weights if any."""
    match = MATCHERS.get(distance.descriptor.definition.kind) if distance.descriptor else None
    if match is None or not distance.metric.matched:
        return list(values)
    rows, weights = match(values)
    flat = [row.ravel() for row in rows] if distance.metric.broadcasts else list(rows)
    return flat if weights is None else [*flat, weights]


def evaluate_in_bulk(
    distance: BoundDistance, graphs: dict[int, DescribedGraph], pairs: Ints
) -> Floats:
    """Values for many pairs among few graphs, with NaN for any that `evaluate_pair` must take."""
    values = np.full(len(pairs), np.nan)
    descriptor = distance.descriptor
    if not (descriptor and distance.metric.broadcasts and descriptor.definition.kind in MATCHERS):
        return values
    by_node_set: dict[bytes | None, dict[int, Any]] = {}
    for position, described in graphs.items():
        if not (described.obstacle(distance) or _hides_weights(distance, described)):
            value = described.describe(descriptor, described.view(distance.definition))
            if not isinstance(value, Missing):
                nodes = described.graph.label_bytes if distance.aligned else None
                by_node_set.setdefault(nodes, {})[position] = value
    for group in by_node_set.values():
        places = np.full(pairs.max() + 1, -1)
        places[list(group)] = np.arange(len(group))
        inside = np.flatnonzero((places[pairs] >= 0).all(axis=1))
        members = list(group.values())
        try:
            short = matched_length(descriptor.definition.kind, members) <= _BULK_LENGTH
            if short and len(inside) > len(group) > 2:
                values[inside] = _broadcast(distance, members, places[pairs[inside]])
        except Exception:  # one pair at a time, the fault spoils only the pairs that have it
            continue
    values[~(np.isfinite(values) & (values >= 0))] = np.nan
    return values


def _broadcast(distance: BoundDistance, members: list[Any], pairs: Ints) -> Floats:
    values = np.full(len(pairs), np.nan)
    arguments = _arguments(distance, members)
    rows, weights = np.array(arguments[: len(members)]), arguments[len(members) :]
    for first in np.unique(pairs[:, 0]):
        chosen = np.flatnonzero(pairs[:, 0] == first)
        others = rows[pairs[chosen, 1]]
        values[chosen] = distance.metric(rows[first], others, *weights, **distance.metric_options)
    return values
