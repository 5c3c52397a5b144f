"""Draw an ensemble's samples on workers, or take them from the store."""

from __future__ import annotations

import math
import time
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from netspace.common.errors import Failed, describe_fault
from netspace.common.outcomes import Missing
from netspace.engine.pool import DEATHS_IN_A_ROW, Call, Job, WorkerDied
from netspace.engine.worker import Pickled
from netspace.graph.packing import PackedGraph, pack_graph
from netspace.plugins.points import ORIGINAL, Point

if TYPE_CHECKING:
    from netspace.engine.storage import RunStorage
    from netspace.store.records import StoredGraph


@dataclass
class Drawn:
    """What came of drawing some samples, by their numbers."""

    graphs: dict[int, PackedGraph] = field(default_factory=dict)
    failures: dict[int, Missing] = field(default_factory=dict)
    seconds: float = 0.0


class Sampler:
    """Draws one point's samples for one seed. One that kills its worker spoils no other."""

    def __init__(self, point: Point, seed: int) -> None:
        self.point, self.seed = point, seed
        self._pickled = Pickled(point)
        self._deaths_in_a_row = 0

    def draw(self, numbers: list[int]) -> Job[Drawn]:
        """Draw samples afresh."""
        if self._deaths_in_a_row >= DEATHS_IN_A_ROW:
            return self._failed(numbers, f"it killed {DEATHS_IN_A_ROW} workers in a row")
        try:
            drawn: Drawn = yield Call(_draw_on_worker, self._pickled, (self.seed, numbers))
        except WorkerDied:
            if len(numbers) > 1:
                return (yield from self._draw_singly(numbers))
            self._deaths_in_a_row += 1
            return self._failed(numbers, "it killed its worker")
        self._deaths_in_a_row = 0
        return drawn

    def stored(
        self, storage: RunStorage, point_id: int, numbers: Collection[int], limit: float = math.inf
    ) -> Job[tuple[dict[int, StoredGraph], Drawn]]:
        """These samples in the store, and those that had to be drawn first.

        Any that fail, or that have more nodes than `limit`, are left out of the store.
        """
        records = storage.records
        stored = records.samples(point_id, self.seed, numbers)
        storage.counts["graphs_reused"] += len(stored)
        absent = [number for number in numbers if number not in stored]
        if not absent:
            return stored, Drawn()
        drawn = yield from self.draw(absent)
        storage.counts["graphs_sampled"] += len(drawn.graphs)
        usable = {number: graph for number, graph in drawn.graphs.items() if graph.nodes <= limit}
        records.add_samples(point_id, self.seed, usable)
        # Read back, since another writer may have won the race with a different graph.
        return stored | records.samples(point_id, self.seed, usable), drawn

    def _draw_singly(self, numbers: list[int]) -> Job[Drawn]:
        drawn = Drawn()
        for number in numbers:
            one = yield from self.draw([number])
            drawn.graphs |= one.graphs
            drawn.failures |= one.failures
            drawn.seconds += one.seconds
        return drawn

    def _failed(self, numbers: list[int], why: str) -> Drawn:
        return Drawn(failures=dict.fromkeys(numbers, _failure(self.point, why)))


def _draw_on_worker(point: Point, seed: int, numbers: list[int]) -> Drawn:
    started, drawn = time.perf_counter(), Drawn()
    first_failure = None
    for number in numbers:
        try:
            graph = point.original if number == ORIGINAL else point.sample(seed, number)
            drawn.graphs[number] = pack_graph(graph)
        except (Exception, SystemExit) as error:
            first_failure = first_failure or _failure(point, describe_fault(error), error)
            drawn.failures[number] = first_failure
    drawn.seconds = time.perf_counter() - started
    return drawn


def _failure(point: Point, why: str, cause: BaseException | None = None) -> Missing:
    note = f"the ensemble {point.ensemble.name} failed at {point}: {why}"
    return Missing(Failed.status, note, cause)
