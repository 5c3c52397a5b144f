"""Many pairs among few graphs at once. What these routes cannot settle is left NaN."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from netspace.common.arrays import Floats, Ints, distinct, run_starts
from netspace.common.outcomes import Missing
from netspace.engine.descriptors import DescribedGraph
from netspace.engine.metrics import arguments, hides_weights
from netspace.plugins.binding import BoundDistance
from netspace.plugins.kinds import MATCHERS, matched_length, stack
from netspace.plugins.parts import Distance

_BROADCAST_LENGTH = 8192
"""Beyond this many entries a row, the overhead of one call a pair no longer matters."""


def fills_blocks(distance: BoundDistance) -> bool:
    """Whether the distance gains from getting many graphs at a time."""
    if distance.approximate or distance.parts:
        return not distance.approximate and all(map(fills_blocks, distance.parts))
    return distance.metric.block is not None or _broadcasts(distance)


def evaluate_in_bulk(
    distance: BoundDistance, graphs: dict[int, DescribedGraph], pairs: Ints
) -> Floats:
    """The value of each pair of positions, or NaN for one that `evaluate_pair` must take."""
    values = np.full(len(pairs), np.nan)
    by_node_set: dict[bytes | None, list[int]] = {}
    for position, described in graphs.items() if fills_blocks(distance) else ():
        if not (described.obstacle(distance) or hides_weights(distance, described)):
            nodes = described.graph.label_bytes if distance.aligned else None
            by_node_set.setdefault(nodes, []).append(position)
    for positions in by_node_set.values():
        inside, among = _pairs_among(positions, pairs)
        if len(inside) > len(positions) > 2:
            members = [graphs[position] for position in positions]
            values[inside] = _values(distance, distance.definition, members, among)
    return values


def _pairs_among(positions: list[int], pairs: Ints) -> tuple[Ints, Ints]:
    """The rows of the pairs that have both ends in a list, and those ends' places in the list."""
    places = np.full(max([pairs.max(), *positions]) + 1, -1)
    places[positions] = np.arange(len(positions))
    among = places[pairs]
    inside = np.flatnonzero((among[:, 0] >= 0) & (among[:, 1] >= 0))
    return inside, among if len(inside) == len(pairs) else among[inside]


def _values(
    distance: BoundDistance, seen_by: Distance, graphs: list[DescribedGraph], pairs: Ints
) -> Floats:
    values = np.full(len(pairs), np.nan)
    # After an exception the pairs are taken one at a time, and it spoils only those that cause it.
    with suppress(Exception, SystemExit):
        if descriptor := distance.descriptor:
            described = [graph.describe(descriptor, graph.view(seen_by)) for graph in graphs]
            valid = [i for i, value in enumerate(described) if not isinstance(value, Missing)]
            inside, among = _pairs_among(valid, pairs)
            values[inside] = _from_descriptors(distance, [described[i] for i in valid], among)
        else:
            parts = np.array([_values(part, seen_by, graphs, pairs) for part in distance.parts])
            known = ~np.isnan(parts).any(axis=0)
            combine = partial(distance.metric.function, **distance.metric_options)
            values[known] = list(map(combine, *parts[:, known].tolist()))
    return _only_distances(values)


def _from_descriptors(distance: BoundDistance, described: list[Any], pairs: Ints) -> Floats:
    """By the metric's block function, and then by broadcasting for the cells that it leaves."""
    assert distance.descriptor
    kind = distance.descriptor.definition.kind if distance.metric.matched else ""
    values = np.full(len(pairs), np.nan)
    if distance.metric.block:
        firsts, seconds = (np.flatnonzero(np.bincount(ends)) for ends in pairs.T)
        cells = block_of(distance, described, firsts, seconds)
        values = cells[firsts.searchsorted(pairs[:, 0]), seconds.searchsorted(pairs[:, 1])]
    left = np.flatnonzero(np.isnan(values))
    if _broadcasts(distance) and len(left):
        used = distinct(pairs[left])
        members = [described[position] for position in used]
        if matched_length(kind, members) <= _BROADCAST_LENGTH:
            values[left] = _broadcast(distance, members, used.searchsorted(pairs[left]))
    return values


def block_of(distance: BoundDistance, described: list[Any], firsts: Ints, seconds: Ints) -> Floats:
    """The block function's cells between the descriptors at two lists of ascending positions."""
    assert distance.descriptor
    block = distance.metric.block
    assert block
    kind = distance.descriptor.definition.kind if distance.metric.matched else ""
    rows, weights = stack(kind, described)
    a = rows if len(firsts) == len(described) else rows[firsts]
    b = a if np.array_equal(firsts, seconds) else rows[seconds]
    cells = block(a, b, *([] if weights is None else [weights]), **distance.metric_options)
    return _only_distances(np.asarray(cells, dtype=float))


def _broadcasts(distance: BoundDistance) -> bool:
    kind = distance.descriptor.definition.kind if distance.descriptor else ""
    return distance.metric.broadcasts and distance.metric.matched and kind in MATCHERS


def _broadcast(distance: BoundDistance, described: list[Any], pairs: Ints) -> Floats:
    values = np.empty(len(pairs))
    matched = arguments(distance, described)
    rows, weights = np.array(matched[: len(described)]), matched[len(described) :]
    order = np.argsort(pairs[:, 0], kind="stable")
    for chosen in np.split(order, np.flatnonzero(run_starts(pairs[order, 0])))[1:]:
        first, others = rows[pairs[chosen[0], 0]], rows[pairs[chosen, 1]]
        values[chosen] = distance.metric(first, others, *weights, **distance.metric_options)
    return values


def _only_distances(values: Floats) -> Floats:
    return np.where(np.isfinite(values) & (values >= 0), np.abs(values), np.nan)
