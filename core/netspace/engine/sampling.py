"""Draw an ensemble's samples on workers, or take them from the store."""

from __future__ import annotations

import time
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from netspace.common.errors import one_line
from netspace.engine.pool import Call, Job, WorkerDied
from netspace.engine.worker import Pickled
from netspace.graph.packing import PackedGraph, pack_graph
from netspace.plugins.points import ORIGINAL, Point

if TYPE_CHECKING:
    from netspace.engine.storage import RunStorage
    from netspace.store.records import StoredGraph


@dataclass
class Drawn:
    """The samples that could be drawn, by number."""

    graphs: dict[int, PackedGraph] = field(default_factory=dict)
    failure: str = ""
    """Why the first of the others could not."""
    seconds: float = 0.0


def draw(point: Point, seed: int, numbers: list[int]) -> Job[Drawn]:
    """Draw samples afresh."""
    try:
        drawn: Drawn = yield Call(_draw_on_worker, Pickled(point), (seed, numbers))
    except WorkerDied:
        drawn = Drawn(failure="it killed its worker")
    if drawn.failure:
        drawn.failure = f"the ensemble {point.ensemble.name} failed at {point}: {drawn.failure}"
    return drawn


def _draw_on_worker(point: Point, seed: int, numbers: list[int]) -> Drawn:
    started, drawn = time.perf_counter(), Drawn()
    for number in numbers:
        try:
            graph = point.original if number == ORIGINAL else point.sample(seed, number)
            drawn.graphs[number] = pack_graph(graph)
        except (Exception, SystemExit) as error:
            drawn.failure = drawn.failure or one_line(error)
    drawn.seconds = time.perf_counter() - started
    return drawn


def stored_samples(
    storage: RunStorage, point: Point, point_id: int, seed: int, numbers: Collection[int]
) -> Job[tuple[dict[int, StoredGraph], Drawn]]:
    """These samples in the store, but for any that fail; and those that had to be drawn first."""
    records = storage.records
    stored = records.samples(point_id, seed, numbers)
    storage.counts["graphs_reused"] += len(stored)
    absent = [number for number in numbers if number not in stored]
    if not absent:
        return stored, Drawn()
    drawn = yield from draw(point, seed, absent)
    storage.counts["graphs_sampled"] += len(drawn.graphs)
    records.add_samples(point_id, seed, drawn.graphs)
    # Read back, since another writer may have won the race with a different graph.
    return stored | records.samples(point_id, seed, drawn.graphs), drawn
