"""The one way in which a batch is looked up, sent to a worker and saved."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from netspace.common.arrays import Array
from netspace.common.errors import Failed
from netspace.common.outcomes import Missing, Outcomes
from netspace.engine.batches import Batch, BatchResult, Work, compare_batch, describe_batch
from netspace.engine.pool import Call, Job, WorkerDied
from netspace.engine.worker import Pickled
from netspace.plugins.binding import BoundDistance

if TYPE_CHECKING:
    from netspace.engine.storage import RunStorage
    from netspace.store.records import StoredGraph

_DEATHS_IN_A_ROW = 10
"""After this many, a distance is not tried again in the run: each death costs a restart."""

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
        self._deaths: dict[int, int] = {}
        """For each distance that has killed a worker, how often since it last did not."""
        self._failures: Counter[int] = Counter()
        self._first_failures: dict[int, str] = {}

    def memory_needed(self, nodes: float, edges: float) -> int:
        """Roughly the bytes that a worker needs for a pair of this size."""
        return max(distance.memory_needed(nodes, edges) for distance in self.distances)

    def describe(self, batch: Batch, stored: Sequence[StoredGraph] = ()) -> Job[BatchResult]:
        """Describe a batch's graphs, and store the descriptors that are worth it."""
        result = yield from self._run(describe_batch, self._with_stored(batch, stored))
        if self.storage:
            self.storage.save(self.distances, stored, result.to_store)
        return result

    def compare(self, batch: Batch, stored: Sequence[StoredGraph] = ()) -> Job[BatchResult]:
        """Evaluate a batch's pairs, and store the outcomes."""
        result = yield from self._run(compare_batch, self._with_stored(batch, stored))
        if self.storage:
            outcomes = batch.members, result.outcomes
            self.storage.save(self.distances, stored, result.to_store, outcomes)
        for row, column in np.argwhere(result.outcomes.having(Failed.status)).tolist():
            self._failures[column] += 1
            self._first_failures.setdefault(column, result.outcomes.missing[row, column].note)
        return result

    def report_failures(self) -> None:
        """Log a line for each distance that has failed since the last report."""
        for column, count in sorted(self._failures.items()):
            label, note = self.distances[column].label, self._first_failures[column]
            log.warning(f"{label} failed on {count:,} {'pair' if count == 1 else 'pairs'}: {note}")
        self._failures.clear()

    def _with_stored(self, batch: Batch, stored: Sequence[StoredGraph]) -> Batch:
        """The batch with the stored descriptors that it can use, unless it has its own."""
        if self.storage is None or batch.known:
            return batch
        used = [self.distances[column] for column in np.flatnonzero(batch.wanted.any(axis=0))]
        return replace(batch, known=self.storage.descriptors(used, stored))

    def _run(self, work: Work, batch: Batch) -> Job[BatchResult]:
        """Take the batch apart as far as need be to find what kills workers."""
        result = BatchResult(Outcomes.empty(*batch.wanted.shape))
        columns = np.arange(len(self.distances))
        deadly = np.isin(columns, list(self._deaths))
        if not (yield from self._try(work, batch, ~deadly, result)):
            for column in columns[~deadly]:
                deadly[column] = not (yield from self._try(work, batch, columns == column, result))
        for row, column in np.argwhere(batch.wanted & deadly).tolist():
            yield from self._try_cell(work, batch, row, column, result)
        return result

    def _try(self, work: Work, batch: Batch, cells: Array, result: BatchResult) -> Job[bool]:
        """Add these cells to the result, and say whether the worker survived them."""
        wanted = batch.wanted & cells
        if wanted.any():
            try:
                part = yield Call(work, self._pickled, (replace(batch, wanted=wanted),))
            except WorkerDied:
                return False
            result.include(part, wanted)
        return True

    def _try_cell(
        self, work: Work, batch: Batch, row: int, column: int, result: BatchResult
    ) -> Job[None]:
        cell = np.zeros_like(batch.wanted)
        cell[row, column] = True
        note = "it killed its worker (a crash, an exit, or too little memory)"
        if self._deaths.setdefault(column, 0) >= _DEATHS_IN_A_ROW:
            note = f"not tried, since it had killed {_DEATHS_IN_A_ROW} workers in a row"
        elif (yield from self._try(work, batch, cell, result)):
            self._deaths[column] = 0
            return
        self._deaths[column] += 1
        result.outcomes.missing[row, column] = Missing(Failed.status, note)
