"""Describe many samples in batches, keeping only their sizes and their descriptors in memory."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from netspace.common.arrays import batches
from netspace.common.outcomes import Missing
from netspace.engine.batches import Batch
from netspace.engine.descriptors import DescriptorKey
from netspace.engine.evaluator import Evaluator
from netspace.engine.pool import Job
from netspace.engine.sampling import Sampler
from netspace.graph.graph import Graph
from netspace.graph.packing import unpack_graph
from netspace.plugins.points import Point

if TYPE_CHECKING:
    from netspace.engine.storage import RunStorage
    from netspace.store.records import StoredGraph

_SAMPLES_A_BATCH, _SIZE_OF_A_BATCH = 100, 200_000


class DescribedSample(NamedTuple):
    """A sample's size, and for each descriptor its value or a `Missing`."""

    nodes: int
    edges: int
    values: list[Any]


class SampleDescriber:
    """Fills `found` with each of a point's samples, by number, or with why it was not drawn.

    The samples must have neither weights nor direction.
    """

    def __init__(
        self, point: Point, seed: int, evaluator: Evaluator, storage: RunStorage | None
    ) -> None:
        self.found: dict[int, DescribedSample | Missing] = {}
        self._sampler, self._evaluator, self._storage = Sampler(point, seed), evaluator, storage
        self._point_id = storage.point_ids([point])[0] if storage else -1
        self._keys = [
            DescriptorKey(bound.final_descriptors[0].key, weighted=False, directed=False)
            for bound in evaluator.distances
        ]

    def jobs(self, numbers: Sequence[int], size: int) -> Iterator[Job[int]]:
        """Jobs for these samples, each of about this many nodes and edges together."""
        count = int(np.clip(_SIZE_OF_A_BATCH // size, 1, _SAMPLES_A_BATCH))
        return map(self._job, batches(numbers, count))

    def _job(self, numbers: list[int]) -> Job[int]:
        stored: dict[int, StoredGraph] = {}
        if self._storage:
            stored, drawn = yield from self._sampler.stored(self._storage, self._point_id, numbers)
            data = self._storage.records.graph_data({graph.id for graph in stored.values()})
            packed = {number: data[graph.id] for number, graph in stored.items()}
        else:
            drawn = yield from self._sampler.draw(numbers)
            packed = {number: graph.data for number, graph in drawn.graphs.items()}
        self.found.update(drawn.failures)
        graphs = {number: unpack_graph(data) for number, data in packed.items()}
        distinct = {graph: stored.get(number) for number, graph in graphs.items()}
        values = yield from self._describe(list(distinct), list(filter(None, distinct.values())))
        for number, graph in graphs.items():
            self.found[number] = DescribedSample(graph.n, graph.m, values[graph])
        return len(numbers)

    def _describe(
        self, graphs: list[Graph], stored: list[StoredGraph]
    ) -> Job[dict[Graph, list[Any]]]:
        """A batch that is all in the store needs no worker."""
        rows = np.arange(len(graphs))
        wanted = np.ones((len(graphs), len(self._keys)), dtype=bool)
        batch = self._evaluator.with_stored(Batch(graphs, rows[:, None], wanted), stored)
        values = {
            graph: [batch.known.get(row, {}).get(key) for key in self._keys]
            for row, graph in enumerate(graphs)
        }
        if any(value is None for own in values.values() for value in own):
            result = yield from self._evaluator.describe(batch, stored)
            for row, graph in enumerate(graphs):
                values[graph] = [
                    result.outcomes.missing[row, column] or result.described[row][key]
                    for column, key in enumerate(self._keys)
                ]
        return values
