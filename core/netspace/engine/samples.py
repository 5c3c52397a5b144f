"""Describe many samples in batches, keeping only their sizes and their descriptors in memory."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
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
        graphs: Mapping[int, Any]  # as they are stored, or else as they are packed
        if self._storage:
            graphs, drawn = yield from self._sampler.stored(self._storage, self._point_id, numbers)
        else:
            drawn = yield from self._sampler.draw(numbers)
            graphs = drawn.graphs
        self.found.update(drawn.failures)
        distinct = {graph.key: graph for graph in graphs.values()}
        described = yield from self._describe(list(distinct.values()))
        values = dict(zip(distinct, described, strict=True))
        for number, graph in graphs.items():
            self.found[number] = DescribedSample(graph.nodes, graph.edges, values[graph.key])
        return len(numbers)

    def _describe(self, graphs: list[Any]) -> Job[list[list[Any]]]:
        """Each graph's descriptors. If all are in the store, no graph is even read."""
        stored, rows = graphs if self._storage else [], range(len(graphs))
        wanted = np.ones((len(graphs), len(self._keys)), dtype=bool)
        batch = self._evaluator.with_stored(
            Batch([], np.array(rows, dtype=int)[:, None], wanted), stored
        )
        values = [[batch.known.get(row, {}).get(key) for key in self._keys] for row in rows]
        if all(value is not None for own in values for value in own):
            return values
        batch = replace(batch, graphs=self._unpacked(graphs))
        result = yield from self._evaluator.describe(batch, stored)
        return [
            [
                result.outcomes.missing[row, column] or result.described[row][key]
                for column, key in enumerate(self._keys)
            ]
            for row in rows
        ]

    def _unpacked(self, graphs: list[Any]) -> list[Graph]:
        if not self._storage:
            return [unpack_graph(graph.data) for graph in graphs]
        data = self._storage.records.graph_data({graph.id for graph in graphs})
        return [unpack_graph(data[graph.id]) for graph in graphs]
