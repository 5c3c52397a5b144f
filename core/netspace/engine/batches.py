"""The unit of work: describe these graphs, or compare these pairs. No SQL and no processes."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from netspace.common.arrays import Array, Ints, occurring, rows_where
from netspace.common.outcomes import Estimate, Missing, Outcomes
from netspace.engine.bulk import evaluate_in_bulk
from netspace.engine.descriptors import DescribedGraph, DescriptorKey, DescriptorValues, size_of
from netspace.engine.metrics import evaluate_pair
from netspace.graph.graph import Graph
from netspace.graph.packing import unpack_graph
from netspace.plugins.binding import BoundDescriptor, BoundDistance


@dataclass(frozen=True)
class Batch:
    """Everything that a worker needs besides the distances."""

    graphs: Sequence[Graph | bytes]
    """Graphs from a store stay packed until they are needed."""
    members: Ints
    """Positions in `graphs`. A row has the one graph to describe, or the two to compare."""
    wanted: Array
    """For each row of `members`, which of the distances."""
    known: dict[int, DescriptorValues] = field(default_factory=dict)
    """Descriptors that need not be computed, by the graph's position."""
    alone: bool = False
    """No other batch runs beside it."""


@dataclass
class BatchResult:
    """What a batch gives. Descriptors are by the graph's position."""

    outcomes: Outcomes
    described: dict[int, DescriptorValues] = field(default_factory=dict)
    """From describing: the descriptors that a metric would get."""
    to_store: dict[int, DescriptorValues] = field(default_factory=dict)
    seconds: float = 0.0

    def include(self, part: "BatchResult", cells: Array) -> None:
        """Take in the result for some cells of the same batch."""
        if cells.all():
            self.outcomes = part.outcomes
        else:
            self.outcomes[cells] = part.outcomes[cells]
        self.seconds += part.seconds
        for ours, theirs in ((self.to_store, part.to_store), (self.described, part.described)):
            for position, values in theirs.items():
                ours.setdefault(position, {}).update(values)


Work = Callable[[tuple[BoundDistance, ...], Batch], BatchResult]
"""`describe_batch` or `compare_batch`."""


def describe_batch(distances: tuple[BoundDistance, ...], batch: Batch) -> BatchResult:
    """Compute what each distance's metric would get of each graph."""
    result = BatchResult(Outcomes.empty(*batch.wanted.shape))
    with np.errstate(all="ignore"):
        for column, rows, graphs in _in_turn(distances, batch, result):
            distance = distances[column]
            for row, position in zip(rows.tolist(), batch.members[rows, 0].tolist(), strict=True):
                described, values = graphs[position], result.described.setdefault(position, {})
                if obstacle := described.obstacle(distance):
                    result.outcomes.missing[row, column] = obstacle
                    continue
                view = described.view(distance.definition)
                for final in distance.final_descriptors:
                    if final.needs:  # or else it is the graph itself
                        key = DescriptorKey(final.key, view.weighted, view.directed)
                        values[key] = _portable(described.describe(final, view), final)
    return result


def _portable(value: Any, descriptor: BoundDescriptor) -> Any:
    """A descriptor's value, or a failure if it could be neither sent to a worker nor set aside."""
    try:
        size_of(value)
    except Exception as error:
        return Missing.from_error(error, f"pickling the descriptor {descriptor.definition.name}")
    return value


def compare_batch(distances: tuple[BoundDistance, ...], batch: Batch) -> BatchResult:
    """Evaluate each distance on each pair."""
    result = BatchResult(outcomes := Outcomes.empty(*batch.wanted.shape))
    reasons: dict[Missing, Missing] = {}
    with np.errstate(all="ignore"):  # what matters shows as a value that is not finite
        for column, rows, graphs in _in_turn(distances, batch, result):
            distance = distances[column]
            if len(rows) > 2 * len(graphs):
                pairs = batch.members if len(rows) == len(batch.members) else batch.members[rows]
                values = evaluate_in_bulk(distance, graphs, pairs)
                outcomes.values[rows, column] = values
                rows = rows[np.isnan(values)]
            for row, (a, b) in zip(rows.tolist(), batch.members[rows].tolist(), strict=True):
                outcome = evaluate_pair(distance, graphs[a], graphs[b])
                if isinstance(outcome, Missing):
                    # Like failures share one exception, or all their frames would be held.
                    outcomes.missing[row, column] = reasons.setdefault(outcome, outcome)
                    continue
                outcomes.values[row, column] = outcome
                if isinstance(outcome, Estimate):
                    outcomes.noises[row, column] = outcome.noise
    return result


def _in_turn(
    distances: tuple[BoundDistance, ...], batch: Batch, result: BatchResult
) -> Iterator[tuple[int, Ints, dict[int, DescribedGraph]]]:
    """Each distance's column, the rows that want it, and their graphs, a group of rows at a time.

    Descriptors are freed after their last use, and those worth storing are added to `result`.
    """
    started = time.perf_counter()
    for group in _groups(batch):
        wanted = batch.wanted[group]
        columns = np.flatnonzero(wanted.any(axis=0)).tolist()
        planned, last_used = _lifetimes(tuple(distances[column] for column in columns))
        graphs = {}
        members = rows_where(batch.members[group], np.asarray(wanted.any(axis=1)))
        for position in occurring(members).tolist():
            graph = batch.graphs[position]
            graph = unpack_graph(graph) if isinstance(graph, bytes) else graph
            graphs[position] = DescribedGraph(graph, batch.known.get(position, {}), planned)
        for column, finished_with in zip(columns, last_used, strict=True):
            yield column, group.start + wanted[:, column].nonzero()[0], graphs
            for described in graphs.values():
                described.forget(finished_with)
        for position, described in graphs.items():
            if described.to_store:
                result.to_store.setdefault(position, {}).update(described.to_store)
    result.seconds = time.perf_counter() - started


def _groups(batch: Batch) -> Iterator[slice]:
    """Runs of rows that share graphs, and so descriptors."""
    starts = [0]
    if len(batch.members) <= 2 * len(batch.graphs):
        seen: set[int] = set()
        for row, members in enumerate(batch.members.tolist()):
            if row and seen.isdisjoint(members):
                starts.append(row)
                seen.clear()
            seen.update(members)
    return (slice(*bounds) for bounds in pairwise([*starts, len(batch.members)]))


@lru_cache(maxsize=64)
def _lifetimes(distances: tuple[BoundDistance, ...]) -> tuple[frozenset[str], list[set[str]]]:
    """The keys of all the descriptors, and for each distance those that no later one needs."""
    last_use = {
        descriptor.key: column
        for column, distance in enumerate(distances)
        for descriptor in distance.descriptors
    }
    for column, distance in enumerate(distances):
        for descriptor in distance.descriptors:
            for source, _ in descriptor.via:
                if source.key in last_use:
                    last_use[source.key] = max(last_use[source.key], column)
    last_used: list[set[str]] = [set() for _ in distances]
    for key, column in last_use.items():
        last_used[column].add(key)
    return frozenset(last_use), last_used
