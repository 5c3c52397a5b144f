"""Many pairs among few graphs at once. What these routes cannot settle is left NaN."""

from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from netspace.common.arrays import Floats, Ints, distinct, occurring, places_in, split_runs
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
        if len(among) > len(positions) > 2:
            members = [graphs[position] for position in positions]
            values[inside] = _values(distance, distance.definition, members, among)
    return values


def _pairs_among(positions: list[int], pairs: Ints) -> tuple[Ints | slice, Ints]:
    """The rows of the pairs that have both ends in a list, and those ends' places in the list."""
    count = max([int(pairs.max()), *positions]) + 1
    if positions == list(range(count)):  # as they usually are
        return slice(None), pairs
    among = places_in(positions, count)[pairs]
    inside = np.flatnonzero((among[:, 0] >= 0) & (among[:, 1] >= 0))
    return inside, among[inside]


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
    by_block = distance.metric.block is not None
    values = _by_block(distance, described, pairs) if by_block else np.full(len(pairs), np.nan)
    left = np.flatnonzero(np.isnan(values))
    if _broadcasts(distance) and len(left):
        used = distinct(pairs[left])
        members = [described[position] for position in used]
        if matched_length(_matched_kind(distance), members) <= _BROADCAST_LENGTH:
            values[left] = _broadcast(distance, members, used.searchsorted(pairs[left]))
    return values


def _by_block(distance: BoundDistance, described: list[Any], pairs: Ints) -> Floats:
    """From one call of the block function, between the pairs' first ends and their second."""
    block = distance.metric.block
    assert block
    firsts, seconds = map(occurring, pairs.T)
    rows, weights = stack(_matched_kind(distance), described)
    a = rows if len(firsts) == len(described) else rows[firsts]
    b = a if np.array_equal(firsts, seconds) else rows[seconds]
    cells = block(a, b, *([] if weights is None else [weights]), **distance.metric_options)
    row_of, column_of = (places_in(ends, len(described)) for ends in (firsts, seconds))
    cell_numbers = (row_of * len(seconds))[pairs[:, 0]] + column_of[pairs[:, 1]]
    return _only_distances(np.asarray(cells, dtype=float).take(cell_numbers))


def _matched_kind(distance: BoundDistance) -> str:
    """The kind by which the descriptors are lined up, or "" if the metric takes them whole."""
    descriptor = distance.descriptor
    return descriptor.definition.kind if descriptor and distance.metric.matched else ""


def _broadcasts(distance: BoundDistance) -> bool:
    return distance.metric.broadcasts and _matched_kind(distance) in MATCHERS


def _broadcast(distance: BoundDistance, described: list[Any], pairs: Ints) -> Floats:
    values = np.empty(len(pairs))
    matched = arguments(distance, described)
    rows, weights = np.array(matched[: len(described)]), matched[len(described) :]
    order = np.argsort(pairs[:, 0], kind="stable")
    for chosen in split_runs(order, pairs[order, 0]):
        first, others = rows[pairs[chosen[0], 0]], rows[pairs[chosen, 1]]
        values[chosen] = distance.metric(first, others, *weights, **distance.metric_options)
    return values


def _only_distances(values: Floats) -> Floats:
    return np.where(np.isfinite(values) & (values >= 0), np.abs(values), np.nan)
