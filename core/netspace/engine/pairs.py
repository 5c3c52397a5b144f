"""Cut the work on graphs in hand into batches: describe each graph, then compare tiles of pairs."""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING, Protocol

import numpy as np
import scipy

from netspace.common.arrays import Array, Ints, distinct, evenly_spaced, run_starts
from netspace.common.outcomes import Outcomes
from netspace.engine.batches import Batch, BatchResult
from netspace.engine.bulk import fills_blocks
from netspace.engine.descriptors import RECENT, DescribedGraph, DescriptorCache
from netspace.engine.evaluator import RECHECKED_PAIRS, Evaluator
from netspace.engine.metrics import is_blind_to, only_weights_differ
from netspace.engine.pool import Job
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance

if TYPE_CHECKING:
    from netspace.store.records import StoredGraph


class Drive(Protocol):
    """Runs jobs under a title, given the total of the counts that they return."""

    def __call__(
        self, title: str, total: int, jobs: Iterable[Job[int]], *, in_turn: bool = False
    ) -> None: ...


_TILE_BYTES = 256 << 20
_TILE_GRAPHS, _BLOCK_GRAPHS = 256, 512
_LONG_ORDER = 2_000
_NODES_A_BATCH, _ENOUGH_BATCHES = (500, 4_000), 32
_NODES_AN_INSERT = 100_000
_PAIRS_A_LOOKUP = 20_000
_PAIRS_A_SORT = 2_000_000


class GraphsInHand:
    """Distinct graphs, which are added to the evaluator's store if it has one."""

    def __init__(
        self, graphs: Sequence[Graph], evaluator: Evaluator, drive: Drive, remember: bool
    ) -> None:
        self._remember = remember
        self._graphs, self._evaluator, self._drive = graphs, evaluator, drive
        self._stored: list[StoredGraph] = []
        if evaluator.storage:
            for positions in self._by_nodes(np.arange(len(graphs)), _NODES_AN_INSERT):
                batch = [graphs[position] for position in positions]
                self._stored += evaluator.storage.stored_graphs(batch)

    def describe(
        self, positions: Ints, used: Array, receive: Callable[[Ints, BatchResult], None]
    ) -> None:
        """Describe these graphs for the distances `used`, and hand over each batch's result."""
        keys = self._final_keys(used)

        def job(members: Ints) -> Job[int]:
            graphs, stored = self._take(members)
            rows = np.arange(len(members))[:, None]
            remembered = dict(enumerate(graphs)) if self._remember else {}
            recalled = {row: RECENT.recall(graph, keys) for row, graph in remembered.items()}
            known = {row: values for row, values in recalled.items() if values}
            batch = Batch(graphs, rows, np.tile(used, (len(members), 1)), known)
            result = yield from self._evaluator.describe(batch, stored)
            for row, graph in remembered.items():
                RECENT.keep(graph, result.described.get(row, {}))
            receive(members, result)
            return len(members)

        all_nodes = sum(self._graphs[position].n for position in positions)
        nodes = int(np.clip(all_nodes // _ENOUGH_BATCHES, *_NODES_A_BATCH))
        jobs = map(job, self._by_nodes(positions, nodes))
        self._drive("describing graphs", len(positions), jobs)

    def evaluate(self, pairs: Ints) -> Outcomes:
        """The outcome of each distance on each of these distinct pairs of positions."""
        outcomes = self._look_up(pairs)
        wanted = ~outcomes.final
        unfinished, used = np.flatnonzero(wanted.any(axis=1)), np.asarray(wanted.any(axis=0))

        def job(rows: Ints, columns: Array, cache: DescriptorCache | None) -> Job[int]:
            cells = wanted[rows] & columns
            batch, stored = self._batch(pairs[rows], cells, cache)
            result = yield from self._evaluator.compare(replace(batch, alone=not cache), stored)
            for column in np.flatnonzero(columns):
                done = cells[:, column]
                outcomes[rows[done], column] = result.outcomes[done, column]
            return int(cells.sum())

        total = int(wanted.sum())
        if len(unfinished) == 1:  # nothing to share, so the descriptors need not leave the worker
            steps = (job(unfinished, columns, None) for columns in self._steps(used))
            self._drive("computing distances", total, steps, in_turn=True)
        elif total:
            with closing(self._described(pairs[unfinished], used)) as cache:
                tiles = self._tiles(pairs, wanted, cache)
                self._drive("computing distances", total, (job(*tile, cache) for tile in tiles))
        return outcomes

    def _steps(self, used: Array) -> list[Array]:
        """The distances for a single pair, in steps that are stored one by one if it takes long.

        Distances that share a descriptor stay together, and the cheapest come first.
        """
        if not takes_long(self._graphs, self._evaluator.distances):
            return [used]
        distances = self._evaluator.distances
        keys = [{part.key for part in bound.descriptors if part.needs} for bound in distances]
        sharing = np.array([[bool(ours & theirs) for theirs in keys] for ours in keys])
        _, groups = scipy.sparse.csgraph.connected_components(sharing & used & used[:, None])
        costs = np.array([_matrix_order(distance) for distance in distances])
        steps = [groups == group for group in distinct(groups[used])]
        return sorted(steps, key=lambda columns: costs[columns].max())

    def _batch(
        self, pairs: Ints, cells: Array, cache: DescriptorCache | None = None
    ) -> tuple[Batch, list[StoredGraph]]:
        members = np.flatnonzero(np.bincount(pairs.ravel()))
        graphs, stored = self._take(members)
        keys = self._final_keys(np.asarray(cells.any(axis=0)))
        known = {
            position: {key: value for key, value in cache[member].items() if key.descriptor in keys}
            for position, member in enumerate(members.tolist())
            if cache
        }
        places = np.empty(len(self._graphs), dtype=np.int64)
        places[members] = np.arange(len(members))
        return Batch(graphs, places[pairs], cells, known), stored

    def _final_keys(self, columns: Array) -> set[str]:
        used = compress(self._evaluator.distances, columns)
        return {final.key for distance in used for final in distance.final_descriptors}

    def _look_up(self, pairs: Ints) -> Outcomes:
        distances, storage = self._evaluator.distances, self._evaluator.storage
        outcomes = Outcomes.empty(len(pairs), len(distances))
        if storage:
            for start in range(0, len(pairs), _PAIRS_A_LOOKUP):
                rows = slice(start, start + _PAIRS_A_LOOKUP)
                outcomes[rows] = storage.outcomes(distances, self._stored, pairs[rows])
            self._forget_misleading(pairs, outcomes)
            self._recheck(pairs, outcomes)
            storage.counts["results_reused"] += int(outcomes.final.sum())
        return outcomes

    def _forget_misleading(self, pairs: Ints, outcomes: Outcomes) -> None:
        """Whether a distance is blind to a pair is the host's rule, which no key covers."""
        if not any(graph.weighted for graph in self._graphs):
            return
        described = [DescribedGraph(graph, {}) for graph in self._graphs]
        for column, distance in enumerate(self._evaluator.distances):
            blind = np.array([is_blind_to(distance, graph) for graph in described])
            suspect = blind[pairs].all(axis=1) & ~np.isnan(outcomes.values[:, column])
            for row in np.flatnonzero(suspect).tolist():
                if only_weights_differ(distance, *(described[end] for end in pairs[row])):
                    outcomes.values[row, column] = np.nan

    def _recheck(self, pairs: Ints, outcomes: Outcomes) -> None:
        """Recompute a few of the results of any edited plugin, from the smallest to the largest."""
        edited = self._evaluator.edited_columns
        if not edited.any():
            return
        reused = outcomes.final & edited & (pairs[:, :1] != pairs[:, 1:])
        sizes = np.array([graph.n + graph.m for graph in self._graphs])[pairs].sum(axis=1)

        def job(column: int) -> Job[int]:
            rows = np.flatnonzero(reused[:, column])
            rows = evenly_spaced(rows[np.argsort(sizes[rows])], RECHECKED_PAIRS)
            cells = reused[rows] & (np.arange(len(edited)) == column)
            yield from self._evaluator.recheck(self._batch(pairs[rows], cells)[0], outcomes[rows])
            return 1

        columns = np.flatnonzero(reused.any(axis=0)).tolist()
        self._drive("checking stored results", len(columns), map(job, columns))

    def _described(self, pairs: Ints, used: Array) -> DescriptorCache:
        """The descriptors of every graph in these pairs."""
        cache = DescriptorCache()

        def keep(members: Ints, result: BatchResult) -> None:
            for position, member in enumerate(members.tolist()):
                cache[member] = result.described.get(position, {})

        self.describe(np.flatnonzero(np.bincount(pairs.ravel())), used, keep)
        return cache

    def _tiles(
        self, pairs: Ints, wanted: Array, cache: DescriptorCache
    ) -> Iterator[tuple[Ints, Array]]:
        """Square tiles of pairs, each with its distances, small enough to send to a worker.

        Distances that fill blocks get large tiles, and the others enough of them to share out.
        """
        count = len(self._graphs)
        in_blocks = np.array([fills_blocks(distance) for distance in self._evaluator.distances])
        graph_bytes = max(16 * graph.m + 8 * graph.n for graph in self._graphs)
        for columns, most in (
            (in_blocks, _BLOCK_GRAPHS),
            (~in_blocks, min(_TILE_GRAPHS, count // 6)),
        ):
            bytes_each = graph_bytes + sum(cache.largest[key] for key in self._final_keys(columns))
            side = max(1, min(most, _TILE_BYTES // (2 * bytes_each + 1)))
            for start in range(0, len(pairs) if columns.any() else 0, _PAIRS_A_SORT):
                slab = wanted[start : start + _PAIRS_A_SORT, columns]
                rows = start + np.flatnonzero(slab.any(axis=1))
                tile_rows, tile_columns = (pairs[rows] // side).T
                tile_numbers = tile_rows * count + tile_columns
                order = np.argsort(tile_numbers, kind="stable")
                tiles = _split_runs(rows[order], tile_numbers[order])
                random.Random(0).shuffle(tiles)  # or one graph's tiles could make a row of deaths
                yield from ((tile, columns) for tile in tiles)

    def _by_nodes(self, positions: Ints, nodes: int) -> list[Ints]:
        """The positions in groups of about this many nodes."""
        nodes_so_far = np.cumsum([self._graphs[position].n for position in positions])
        return _split_runs(positions, nodes_so_far // nodes)

    def _take(self, members: Ints) -> tuple[list[Graph], list[StoredGraph]]:
        stored = [self._stored[member] for member in members] if self._stored else []
        return [self._graphs[member] for member in members], stored


def takes_long(graphs: Sequence[Graph], distances: Sequence[BoundDistance]) -> bool:
    """Whether a single call to LAPACK may take seconds, during which Ctrl-C is not heard."""
    nodes = max(graph.n for graph in graphs)
    within_limit = (distance for distance in distances if nodes <= distance.node_limit)
    return any(_matrix_order(distance) * nodes > _LONG_ORDER for distance in within_limit)


def _matrix_order(distance: BoundDistance) -> int:
    """The order of its largest dense matrix, in multiples of the nodes, or 0 if it has none."""
    return distance.definition.order if distance.definition.cost == "cubic" else 0


def _split_runs(items: Ints, groups: Ints) -> list[Ints]:
    """The items in pieces, one for each run of equal group numbers."""
    return np.split(items, np.flatnonzero(run_starts(groups)))[1:]
