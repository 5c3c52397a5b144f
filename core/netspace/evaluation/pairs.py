"""One measure on one pair, or on many at once: the rules that hold for every distance."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from netspace.arrays import Array, Floats, Ints
from netspace.errors import Failed, Undefined
from netspace.evaluation import threads
from netspace.evaluation.subjects import Subject
from netspace.outcomes import Estimate, Gap
from netspace.plugins.kinds import MATCHERS, matched_length
from netspace.plugins.measures import Measure
from netspace.plugins.parts import Distance

_BULK_LENGTH = 8192
"""Beyond this many entries a row, the overhead of one call a pair no longer matters."""

_DIFFERENT_NODES = Gap(
    Undefined.status,
    "the node sets differ: use --nodes union or --nodes common (nodes= in Python)",
)
_ONLY_WEIGHTS_DIFFER = Gap(
    Undefined.status,
    "both graphs are complete and this distance ignores weights: use --threshold or --density",
)


def measure_pair(measure: Measure, a: Subject, b: Subject, limit: int) -> float | Gap:
    """The outcome of one measure on one pair."""
    if (
        measure.aligned
        and a.graph.label_bytes != b.graph.label_bytes
        and min(a.graph.n, b.graph.n) > 1
    ):
        return _DIFFERENT_NODES
    if gap := a.objection(measure, limit) or b.objection(measure, limit):
        return gap
    if (a.graph.weighted or b.graph.weighted) and _weights_alone_differ(measure, a, b):
        return _ONLY_WEIGHTS_DIFFER
    mid_sized = a.graph.n in threads.SIZES and b.graph.n in threads.SIZES
    if mid_sized and measure.distance.order > 1 and a is not b and not measure.foreign:
        with threads.shared_threads() as both:
            return _value(measure, measure.distance, a, b, both)
    return _value(measure, measure.distance, a, b, threads.in_turn)


def _hides_weights(measure: Measure, subject: Subject) -> bool:
    """Whether a graph's weights are all there is to it, and the measure cannot see them."""
    distance = measure.distance
    return subject.graph.weighted and not distance.weights and subject.view(distance).complete


def _weights_alone_differ(measure: Measure, a: Subject, b: Subject) -> bool:
    if not (_hides_weights(measure, a) or _hides_weights(measure, b)):
        return False
    if not (a.view(measure.distance).complete and b.view(measure.distance).complete):
        return False
    first, second = (
        it.graph.as_directed().edge_weights if measure.aligned else it.weight_profile
        for it in (a, b)
    )
    return first.shape != second.shape or not np.allclose(first, second, rtol=1e-12, atol=1e-12)


def _value(
    measure: Measure, seen_by: Distance, a: Subject, b: Subject, both: threads.Both
) -> float | Gap:
    """Parts see the graphs as the whole distance does."""
    if step := measure.step:
        inputs = both(*(partial(it.describe, step, it.view(seen_by)) for it in (a, b)))
    else:
        inputs = [_value(part, seen_by, a, b, both) for part in measure.parts]
    for each in inputs:
        if isinstance(each, Gap):
            return each
    try:
        result = measure.metric.function(*_arguments(measure, inputs), **measure.metric_options)
        value = float(result)
    except (Exception, SystemExit) as error:
        return Gap.of(error, f"the metric {measure.metric.name}")
    if not 0 <= value < math.inf:
        return Gap(Failed.status, f"the metric {measure.metric.name} returned {value}")
    return result if isinstance(result, Estimate) else value + 0.0


def _arguments(measure: Measure, descriptors: Sequence[Any]) -> list[Any]:
    """Descriptors lined up as their kind says, followed by the columns' weights if any."""
    match = MATCHERS.get(measure.step.descriptor.kind) if measure.step else None
    if match is None or not measure.metric.matched:
        return list(descriptors)
    rows, weights = match(descriptors)
    flat = [row.ravel() for row in rows] if measure.metric.broadcasts else list(rows)
    return flat if weights is None else [*flat, weights]


def measure_in_bulk(
    measure: Measure, subjects: dict[int, Subject], pairs: Ints, limit: int
) -> Floats:
    """Values for many pairs among few graphs, with NaN for any that `measure_pair` must take."""
    values = np.full(len(pairs), np.nan)
    step = measure.step
    if not (step and measure.metric.broadcasts and step.descriptor.kind in MATCHERS):
        return values
    groups: dict[bytes | None, dict[int, Any]] = {}
    for position, subject in subjects.items():
        if not (subject.objection(measure, limit) or _hides_weights(measure, subject)):
            described = subject.describe(step, subject.view(measure.distance))
            if not isinstance(described, Gap):
                nodes = subject.graph.label_bytes if measure.aligned else None
                groups.setdefault(nodes, {})[position] = described
    for group in groups.values():
        places = np.full(pairs.max() + 1, -1)
        places[list(group)] = np.arange(len(group))
        inside = np.flatnonzero((places[pairs] >= 0).all(axis=1))
        try:
            if len(inside) > len(group) > 2:
                values[inside] = _broadcast(measure, list(group.values()), places[pairs[inside]])
        except Exception:  # one pair at a time, the fault spoils only the pairs that have it
            continue
    values[~(np.isfinite(values) & (values >= 0))] = np.nan
    return values


def _broadcast(measure: Measure, descriptors: list[Any], pairs: Ints) -> Array:
    values = np.full(len(pairs), np.nan)
    if measure.step and matched_length(measure.step.descriptor.kind, descriptors) <= _BULK_LENGTH:
        arguments = _arguments(measure, descriptors)
        rows, weights = np.array(arguments[: len(descriptors)]), arguments[len(descriptors) :]
        for first in np.unique(pairs[:, 0]):
            its = np.flatnonzero(pairs[:, 0] == first)
            others = rows[pairs[its, 1]]
            values[its] = measure.metric(rows[first], others, *weights, **measure.metric_options)
    return values
