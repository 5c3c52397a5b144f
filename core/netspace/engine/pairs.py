"""Cut the work on graphs in hand into batches: describe each graph, then compare tiles of pairs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import TYPE_CHECKING

import numpy as np

from netspace.common.arrays import Array, Ints, distinct, run_starts
from netspace.common.outcomes import Outcomes
from netspace.engine.batches import Batch, BatchResult
from netspace.engine.descriptors import DescriptorCache
from netspace.engine.evaluator import Evaluator
from netspace.engine.pool import Job
from netspace.graph.graph import Graph
from netspace.graph.packing import pack_graph

if TYPE_CHECKING:
    from netspace.store.records import StoredGraph

Drive = Callable[[str, int, Iterable[Job[int]]], None]
"""Runs jobs under a title, given the total of the counts that they return."""

_TILE_BYTES = 256 << 20
_TILE_GRAPHS = 256
_NODES_A_BATCH = 500
_NODES_AN_INSERT = 100_000
_PAIRS_A_LOOKUP = 20_000
_PAIRS_A_SORT = 2_000_000


class GraphsInHand:
    """Distinct graphs, which are added to the evaluator's store if it has one."""

    def __init__(self, graphs: Sequence[Graph], evaluator: Evaluator, drive: Drive) -> None:
        self._graphs, self._evaluator, self._drive = graphs, evaluator, drive
        self._stored: list[StoredGraph] = []
        if evaluator.storage:
            for positions in self._by_nodes(np.arange(len(graphs)), _NODES_AN_INSERT):
                packed = [pack_graph(graphs[position]) for position in positions]
                self._stored += evaluator.storage.records.add_graphs(packed)

    def describe(
        self, positions: Ints, used: Array, receive: Callable[[Ints, BatchResult], None]
    ) -> None:
        """Describe these graphs for the distances `used`, and hand over each batch's result."""

        def job(members: Ints) -> Job[int]:
            graphs, stored = self._take(members)
            rows = np.arange(len(members))[:, None]
            batch = Batch(graphs, rows, np.tile(used, (len(members), 1)))
            receive(members, (yield from self._evaluator.describe(batch, stored)))
            return len(members)

        jobs = map(job, self._by_nodes(positions, _NODES_A_BATCH))
        self._drive("describing graphs", len(positions), jobs)

    def evaluate(self, pairs: Ints) -> Outcomes:
        """The outcome of each distance on each of these distinct pairs of positions."""
        outcomes = self._look_up(pairs)
        wanted = ~outcomes.final
        unfinished = np.asarray(wanted.any(axis=1))
        total = int(unfinished.sum())

        def job(rows: Ints, cache: DescriptorCache | None) -> Job[int]:
            members, cells = distinct(pairs[rows]), wanted[rows]
            graphs, stored = self._take(members)
            known = dict(enumerate(cache[member] for member in members.tolist())) if cache else {}
            batch = Batch(graphs, members.searchsorted(pairs[rows]), cells, known)
            result = yield from self._evaluator.compare(batch, stored)
            row, column = cells.nonzero()
            outcomes[rows[row], column] = result.outcomes[cells]
            return len(rows)

        if total == 1:  # nothing to share, so the descriptors need not leave the worker
            self._drive("comparing pairs", total, [job(np.flatnonzero(unfinished), None)])
        elif total:
            with closing(self._described(pairs, wanted)) as cache:
                tiles = self._tiles(pairs, unfinished, cache.largest)
                self._drive("comparing pairs", total, (job(rows, cache) for rows in tiles))
        return outcomes

    def _look_up(self, pairs: Ints) -> Outcomes:
        distances, storage = self._evaluator.distances, self._evaluator.storage
        outcomes = Outcomes.empty(len(pairs), len(distances))
        if storage:
            for start in range(0, len(pairs), _PAIRS_A_LOOKUP):
                rows = slice(start, start + _PAIRS_A_LOOKUP)
                outcomes[rows] = storage.outcomes(distances, self._stored, pairs[rows])
            storage.counts["results_reused"] += int(outcomes.final.sum())
        return outcomes

    def _described(self, pairs: Ints, wanted: Array) -> DescriptorCache:
        """The descriptors of every graph that is in a wanted pair."""
        involved = np.zeros(len(self._graphs), dtype=bool)
        for ends in pairs.T:
            involved[ends[wanted.any(axis=1)]] = True
        cache = DescriptorCache()

        def keep(members: Ints, result: BatchResult) -> None:
            for position, member in enumerate(members.tolist()):
                cache[member] = result.described.get(position, {})

        self.describe(np.flatnonzero(involved), np.asarray(wanted.any(axis=0)), keep)
        return cache

    def _tiles(self, pairs: Ints, unfinished: Array, bytes_a_graph: int) -> Iterator[Ints]:
        """Rows of pairs in square tiles, small enough to send and many enough to share out."""
        fitting = _TILE_BYTES // (2 * bytes_a_graph + 1)
        side = max(1, min(_TILE_GRAPHS, fitting, len(self._graphs) // 6))
        for start in range(0, len(pairs), _PAIRS_A_SORT):
            rows = start + np.flatnonzero(unfinished[start : start + _PAIRS_A_SORT])
            tile_rows, tile_columns = (pairs[rows] // side).T
            tile_numbers = tile_rows * len(self._graphs) + tile_columns
            order = np.argsort(tile_numbers, kind="stable")
            yield from _split_runs(rows[order], tile_numbers[order])

    def _by_nodes(self, positions: Ints, nodes: int) -> list[Ints]:
        """The positions in groups of about this many nodes."""
        nodes_so_far = np.cumsum([self._graphs[position].n for position in positions])
        return _split_runs(positions, nodes_so_far // nodes)

    def _take(self, members: Ints) -> tuple[list[Graph], list[StoredGraph]]:
        stored = [self._stored[member] for member in members] if self._stored else []
        return [self._graphs[member] for member in members], stored


def _split_runs(items: Ints, groups: Ints) -> list[Ints]:
    """The items in pieces, one for each run of equal group numbers."""
    return np.split(items, np.flatnonzero(run_starts(groups)))[1:]
