"""The one way in which a batch is looked up, sent to a worker and saved."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from netspace.common.arrays import Array
from netspace.common.errors import Failed, InputError, TooLarge
from netspace.common.outcomes import Missing, Outcomes, agree
from netspace.engine.batches import Batch, BatchResult, Work, compare_batch, describe_batch
from netspace.engine.descriptors import DescribedGraph, DescriptorKey
from netspace.engine.pool import DEATHS_IN_A_ROW, Call, Job, WorkerDied
from netspace.engine.worker import Pickled
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance

if TYPE_CHECKING:
    from netspace.engine.storage import RunStorage
    from netspace.store.records import StoredGraph


RECHECKED_PAIRS = 5

log = logging.getLogger("netspace")


class Evaluator:
    """Runs batches for some distances. A plugin that kills a worker spoils only its own values.

    With a `storage`, each batch comes with the stored form of its graphs, in the same order.
    """

    def __init__(
        self, distances: Sequence[BoundDistance], storage: RunStorage | None = None
    ) -> None:
        self.distances, self.storage = tuple(distances), storage
        self._pickled = Pickled(self.distances)
        self._deaths: dict[Work, dict[int, int]] = {describe_batch: {}, compare_batch: {}}
        """For each distance that has killed a worker, how often since it last did not."""
        self._failures: Counter[tuple[int, str]] = Counter()
        self._first_failures: dict[tuple[int, str], Missing] = {}
        self.edited: set[str] = set()
        """The keys of the distances and descriptors that other code has stored values under."""

    def memory_needed(self, nodes: float, edges: float) -> int:
        """Roughly the bytes that a worker needs for a pair of this size."""
        return max(distance.memory_needed(nodes, edges) for distance in self.distances)

    def describe(self, batch: Batch, stored: Sequence[StoredGraph] = ()) -> Job[BatchResult]:
        """Describe a batch's graphs, and store the descriptors that are worth it."""
        result = yield from self._run(describe_batch, self.with_stored(batch, stored))
        if self.storage:
            self.storage.save(self.distances, stored, result.to_store)
        # A graph that killed its worker must not be described again for each of its pairs.
        for row, column in np.argwhere(result.outcomes.having(Failed.status)).tolist():
            graph, distance = batch.graphs[row], self.distances[column]
            assert isinstance(graph, Graph)
            view = DescribedGraph(graph, {}).view(distance.definition)
            for final in distance.final_descriptors:
                key = DescriptorKey(final.key, view.weighted, view.directed)
                values = result.described.setdefault(row, {})
                values.setdefault(key, result.outcomes.missing[row, column])
        return result

    def compare(self, batch: Batch, stored: Sequence[StoredGraph] = ()) -> Job[BatchResult]:
        """Evaluate a batch's pairs, and store the outcomes."""
        result = yield from self._run(compare_batch, self.with_stored(batch, stored))
        if self.storage:
            outcomes = batch.members, result.outcomes
            self.storage.save(self.distances, stored, result.to_store, outcomes)
        for status in (Failed.status, TooLarge.status):
            for row, column in np.argwhere(result.outcomes.having(status)).tolist():
                if (column, status) not in self._first_failures:
                    first = result.outcomes.missing[row, column]
                    self._first_failures[column, status] = first
                    log_traceback(first)
                self._failures[column, status] += 1
        return result

    def recheck(self, batch: Batch, stored: Outcomes) -> Job[None]:
        """Evaluate pairs from nothing, and refuse any distance that differs from what is stored."""
        assert self.storage
        fresh = (yield from self._run(compare_batch, batch)).outcomes
        for column, distance in enumerate(self.distances):
            rows = batch.wanted[:, column]
            if not agree(stored[rows, column].readings(), fresh[rows, column].readings()):
                raise stale_plugin(f"distance {distance.label}", self.storage.records.database.name)

    @property
    def edited_columns(self) -> Array:
        """Which distances' stored results may have come from other code."""
        return np.array([distance.key in self.edited for distance in self.distances])

    def report_failures(self) -> None:
        """Log a line for each distance that has failed, or run out of memory, since last time."""
        for (column, status), count in sorted(self._failures.items()):
            label, note = self.distances[column].label, self._first_failures[column, status].note
            verb = "failed" if status == Failed.status else "has no value"
            log.warning(f"{label} {verb} on {count:,} {'pair' if count == 1 else 'pairs'}: {note}")
        self._failures.clear()

    def with_stored(self, batch: Batch, stored: Sequence[StoredGraph]) -> Batch:
        """The batch with the stored descriptors that it can use, unless it has its own."""
        if self.storage is None or batch.known:
            return batch
        used = [self.distances[column] for column in np.flatnonzero(batch.wanted.any(axis=0))]
        known = self.storage.descriptors(used, stored)
        for values in known.values():
            for key in [key for key in values if key.descriptor in self.edited]:
                del values[key]
                self.storage.counts["descriptors_reused"] -= 1
        return replace(batch, known=known)

    def _run(self, work: Work, batch: Batch) -> Job[BatchResult]:
        """Take the batch apart as far as need be to find what kills workers."""
        result = BatchResult(Outcomes.empty(*batch.wanted.shape))
        columns = np.arange(len(self.distances))
        deadly = np.isin(columns, list(self._deaths[work]))
        if not (yield from self._try(work, batch, ~deadly, result)):
            for column in columns[~deadly]:
                deadly[column] = not (yield from self._try(work, batch, columns == column, result))
        if deadly.any():
            # In their own order, one graph's pairs would make a long row of deaths.
            cells = np.random.default_rng(0).permutation(np.argwhere(batch.wanted & deadly))
            for row, column in cells.tolist():
                yield from self._try_cell(work, batch, row, column, result)
        return result

    def _try(self, work: Work, batch: Batch, cells: Array, result: BatchResult) -> Job[bool]:
        """Add these cells to the result, and say whether the worker survived them."""
        wanted = batch.wanted & cells
        if wanted.any():
            try:
                part = yield Call(
                    work, self._pickled, (replace(batch, wanted=wanted),), batch.alone
                )
            except WorkerDied:
                return False
            result.include(part, wanted)
        return True

    def _try_cell(
        self, work: Work, batch: Batch, row: int, column: int, result: BatchResult
    ) -> Job[None]:
        deaths, cell = self._deaths[work], np.zeros_like(batch.wanted)
        cell[row, column] = True
        note = "it killed its worker (a crash, an exit, or too little memory)"
        if deaths.setdefault(column, 0) >= DEATHS_IN_A_ROW:
            note = f"not tried, since it had killed {DEATHS_IN_A_ROW} workers in a row"
        elif (yield from self._try(work, batch, cell, result)):
            deaths[column] = 0
            return
        deaths[column] += 1
        result.outcomes.missing[row, column] = Missing(Failed.status, note)


def log_traceback(failure: Missing) -> None:
    if failure.cause:
        log.debug(failure.note, exc_info=failure.cause)


def stale_plugin(plugin: str, store: str) -> InputError:
    return InputError(
        f"the {plugin} behaves differently from the one in {store} with its name and version: "
        "raise its version, or rename it if it is another one"
    )
