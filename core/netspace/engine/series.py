"""Cut the work on pairs of samples into batches of about half a second."""

from __future__ import annotations

import logging
import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, compress, pairwise

import numpy as np

from netspace.common.arrays import Array, Ints, distinct, evenly_spaced
from netspace.common.errors import Failed
from netspace.common.outcomes import Missing
from netspace.engine.batches import Batch
from netspace.engine.evaluator import RECHECKED_PAIRS, Evaluator, log_traceback
from netspace.engine.pool import Job
from netspace.engine.sampling import Sampler
from netspace.engine.storage import RunStorage, pair_ids, point_row
from netspace.plugins.points import Series
from netspace.store import schema
from netspace.store.records import StoredGraph
from netspace.store.results import Group, Selection, StoredSeries

_BATCH_SECONDS = 0.5
_BATCH_PAIRS, _BATCH_EDGES = 1_000, 5_000_000
_PAIRS_A_LOOKUP = 10_000

log = logging.getLogger("netspace")


@dataclass
class _BatchSize:
    """How many pairs of one kind make a batch, from what they have cost so far."""

    pairs: int = 1
    drawing_seconds: float = 0.0
    comparing_seconds: float = 0.0

    def update(self, pairs_done: int) -> None:
        fitting = _BATCH_SECONDS / max(self.drawing_seconds + self.comparing_seconds, 1e-6)
        self.pairs = int(min(fitting, max(8 * pairs_done, self.pairs), _BATCH_PAIRS))


class SampledPairs:
    """The first pairs of some series, evaluated into a store.

    The order is random, so that simultaneous sweeps work on different pairs, and each batch looks
    in the store again for what they have done. No value depends on the order.
    """

    def __init__(self, series: Sequence[Series], evaluator: Evaluator, storage: RunStorage) -> None:
        self._series, self._evaluator, self._storage = series, evaluator, storage
        self._records = storage.records
        self._point_ids = storage.point_ids([each.point for each in series])
        rows = [_series_row(*each) for each in zip(series, self._point_ids, strict=True)]
        self._series_ids = self._records.register(schema.series, rows)
        self.counts = np.zeros((len(series), len(evaluator.distances)), dtype=np.int64)
        """For each series and distance, the pairs that have been asked for."""
        self._samplers = [Sampler(each.point, each.seed) for each in series]
        self._known_nodes = [each.point.size[0] if each.point.size else 0 for each in series]
        """The size of each series' graphs if it is known, which spares drawing any too large."""
        self._past_limit: set[int] = set()
        self._sampling_failures: dict[str, Missing] = {}
        """The first failure of each ensemble that had one."""
        self._unsampled: list[set[int]] = [set() for _ in series]
        self._rng = np.random.default_rng()
        self._sizes: dict[Hashable, _BatchSize] = {}
        self._in_flight: set[tuple[int, bytes]] = set()

    def pairs_to_add(self, counts: Ints) -> int:
        """How many pairs `jobs` will work on for these counts."""
        spans = chain.from_iterable(map(_spans, self.counts, counts))
        return sum(len(numbers) for numbers, _ in spans)

    def jobs(self, counts: Ints) -> Iterator[Job[int]]:
        """The jobs that raise the pairs of each series and distance to these counts."""
        before, self.counts = self.counts, counts
        for index in self._rng.permutation(len(self._series)).tolist():
            for numbers, used in _spans(before[index], counts[index]):
                yield from self._jobs_among(index, numbers, used)

    @property
    def unsampled(self) -> Ints:
        """For each series and distance, the pairs for which the ensemble failed."""
        failed = zip(self._unsampled, self.counts, strict=True)
        return np.array([np.searchsorted(sorted(numbers), counts) for numbers, counts in failed])

    def report_failures(self) -> None:
        for failure in self._sampling_failures.values():
            log.warning(failure.note)
            log_traceback(failure)
        self._evaluator.report_failures()
        for column in sorted(self._past_limit):
            distance = self._evaluator.distances[column]
            log.warning(f"{distance.label} was too large: {distance.limit_note}")

    def results(self) -> Selection:
        """Exactly these pairs, whatever else is stored."""
        groups = [
            Group(
                point_row(series.point),
                series.design.name,
                series.design.block,
                [StoredSeries(self._series_ids[index], series.seed, self.counts[index])],
            )
            for index, series in enumerate(self._series)
        ]
        distances = self._storage.distance_rows(self._evaluator.distances)
        return Selection(self._records.database, groups, distances)

    def _jobs_among(self, index: int, numbers: range, used: Array) -> Iterator[Job[int]]:
        """Jobs for the unfinished blocks among these pairs of a series."""
        point, block = self._series[index].point, self._series[index].design.block
        distance_ids = np.array(self._storage.distance_ids(self._evaluator.distances))[used]
        final = self._records.final_counts(self._series_ids[index], numbers, distance_ids.tolist())
        lacking = len(distance_ids) - final.reshape(-1, block).min(axis=1)
        blocks = np.array(numbers).reshape(-1, block)
        if (edited := used & self._evaluator.edited_columns).any() and final.any():
            yield self._recheck(index, np.array(numbers)[final > 0], edited)
        if finished := blocks[lacking == 0].size:
            yield _already_done(finished)
        nodes, edges = point.likely_size
        similar_graphs = (nodes, int(math.log2(edges + 1))) if point.size else point.key
        for count in distinct(lacking[lacking > 0]).tolist():
            size = self._sizes.setdefault((similar_graphs, count, used.tobytes()), _BatchSize())
            left = self._rng.permutation(blocks[lacking == count])
            while len(left):
                if not self._within_limits(self._known_nodes[index], used).any():
                    yield _already_done(left.size)
                    break
                taken = max(1, int(min(size.pairs, _BATCH_EDGES / (edges + nodes))) // block)
                yield self._batch(index, np.sort(left[:taken], axis=None), used, size)
                left = left[taken:]

    def _within_limits(self, nodes: float | Ints, used: Array) -> Array:
        """Which of the distances used take graphs of this size, or of each of these sizes."""
        limits = [distance.node_limit for distance in self._evaluator.distances]
        within = np.asarray(nodes)[..., None] <= limits
        self._past_limit.update(np.nonzero(used & ~within)[-1].tolist())
        return np.asarray(used & within)

    def _recheck(self, index: int, numbers: Ints, edited: Array) -> Job[int]:
        """Recompute a few of these stored pairs for the distances whose code has changed."""
        series = self._series[index]
        members = series.design.members(evenly_spaced(numbers, RECHECKED_PAIRS))
        samples = self._records.samples(
            self._point_ids[index], series.seed, members.ravel().tolist()
        )
        graphs, pairs = _as_positions(samples, members)
        pairs = np.unique(pairs, axis=0)
        stored = self._storage.outcomes(self._evaluator.distances, graphs, pairs)
        batch = Batch(self._packed(graphs), pairs, stored.final & edited)
        yield from self._evaluator.recheck(batch, stored)
        return 0

    def _batch(self, index: int, numbers: Ints, used: Array, size: _BatchSize) -> Job[int]:
        series = self._series[index]
        members = series.design.members(numbers)
        limit = max(distance.node_limit for distance in compress(self._evaluator.distances, used))
        samples, drawn = yield from self._samplers[index].stored(
            self._storage, self._point_ids[index], distinct(members).tolist(), limit
        )
        size.drawing_seconds = drawn.seconds / len(numbers)
        for failure in drawn.failures.values():
            self._sampling_failures.setdefault(series.point.ensemble.name, failure)
        failed = np.isin(members, list(drawn.failures)).any(axis=1)
        self._unsampled[index].update(numbers[failed].tolist())
        sizes = np.array([graph.nodes for graph in drawn.graphs.values()])
        self._within_limits(sizes, used)
        if len(sizes) and (sizes == series.point.parameters.get("n")).all():
            self._known_nodes[index] = sizes[0]

        sampled = np.isin(members, list(samples)).all(axis=1)
        graphs, pairs = _as_positions(samples, members[sampled])
        ids = pair_ids(graphs, pairs)
        self._records.add_pairings(self._series_ids[index], numbers[sampled], members[sampled], ids)

        # Equal graphs make equal pairs, in this batch and in those beside it.
        rows = {(pair_id, used.tobytes()): row for row, pair_id in enumerate(ids.tolist())}
        claimed = {claim: row for claim, row in rows.items() if claim not in self._in_flight}
        self._in_flight.update(claimed)
        yield from self._compare(graphs, pairs[list(claimed.values())], used, size)
        self._in_flight.difference_update(claimed)
        size.update(len(numbers))
        return len(numbers)

    def _compare(
        self, graphs: list[StoredGraph], pairs: Ints, used: Array, size: _BatchSize
    ) -> Job[None]:
        """Evaluate and store what these distinct pairs lack."""
        distances = self._evaluator.distances
        stored = self._storage.outcomes(distances, graphs, pairs)
        nodes = np.array([graph.nodes for graph in graphs])[pairs].max(axis=1, initial=0)
        wanted = self._within_limits(nodes, used) & ~stored.final & ~stored.having(Failed.status)
        unfinished = wanted.any(axis=1)
        if not unfinished.any():
            return
        members = distinct(pairs[unfinished])
        needed = [graphs[member] for member in members]
        among = members.searchsorted(pairs[unfinished])
        batch = Batch(self._packed(needed), among, wanted[unfinished])
        result = yield from self._evaluator.compare(batch, needed)
        size.comparing_seconds = result.seconds / len(batch.members)

    def _packed(self, graphs: list[StoredGraph]) -> list[bytes]:
        data = self._records.graph_data([graph.id for graph in graphs])
        return [data[graph.id] for graph in graphs]


def _spans(before: Ints, after: Ints) -> Iterator[tuple[range, Array]]:
    """The pairs that raise each distance's count, in short runs, each with its distances."""
    for start, stop in pairwise(sorted({*before.tolist(), *after.tolist()})):
        used = (before <= start) & (stop <= after)
        if used.any():
            for first in range(start, stop, _PAIRS_A_LOOKUP):
                yield range(first, min(first + _PAIRS_A_LOOKUP, stop)), used


def _as_positions(samples: dict[int, StoredGraph], members: Ints) -> tuple[list[StoredGraph], Ints]:
    """The samples' distinct graphs, and pairs of samples as positions among those."""
    # Ids differ from store to store. In the order of keys, even the rounding is the same.
    graphs = sorted(set(samples.values()), key=lambda graph: graph.key)
    positions = {graph: position for position, graph in enumerate(graphs)}
    ends = [positions[samples[number]] for number in members.ravel().tolist()]
    return graphs, np.sort(np.array(ends, dtype=np.int64).reshape(-1, 2), axis=1)


def _already_done(pairs: int) -> Job[int]:
    """A job that only moves the progress bar."""
    yield from ()
    return pairs


def _series_row(series: Series, point_id: int) -> dict[str, object]:
    return {
        "key": series.key,
        "point_id": point_id,
        "seed": series.seed,
        "design": series.design.name,
        "block": series.design.block,
    }
