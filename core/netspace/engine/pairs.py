"""Cut the work on graphs in hand into batches: describe each graph, then compare tiles of pairs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Protocol

import numpy as np
import scipy

from netspace.common.arrays import (
    Array,
    Ints,
    distinct,
    evenly_spaced,
    occurring,
    places_in,
    split_runs,
)
from netspace.common.outcomes import Outcomes
from netspace.engine.batches import Batch, BatchResult
from netspace.engine.bulk import fills_blocks
from netspace.engine.descriptors import RECENT, DescribedGraph, DescriptorCache
from netspace.engine.evaluator import RECHECKED_PAIRS, Evaluator
from netspace.engine.metrics import is_blind_to, only_weights_differ
from netspace.engine.pair_sets import PairSet, in_pieces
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

    def evaluate(self, pairs: PairSet) -> None:
        """Give each of these pairs the outcomes that it wants."""
        self._look_up(pairs)
        wanted = pairs.wanted
        unfinished, used = np.asarray(wanted.any(axis=1)), np.asarray(wanted.any(axis=0))

        def job(slots: Ints, columns: Array, cache: DescriptorCache | None) -> Job[int]:
            cells = wanted[slots] & columns
            batch, stored = self._batch(pairs.ends(slots), cells, cache)
            result = yield from self._evaluator.compare(replace(batch, alone=not cache), stored)
            pairs.keep(slots, cells, result.outcomes)
            return int(np.count_nonzero(cells))

        total = int(np.count_nonzero(wanted))
        # A single pair shares nothing, so its descriptors need not leave the worker.
        if np.count_nonzero(unfinished) == 1 and not self._remember:
            steps = (job(np.flatnonzero(unfinished), each, None) for each in self._steps(used))
            self._drive("computing distances", total, steps, in_turn=True)
        elif total:
            with closing(self._described(pairs.graphs_of(unfinished), used)) as cache:
                tiles = self._tiles(pairs, cache)
                self._drive("computing distances", total, (job(*tile, cache) for tile in tiles))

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
        members = occurring(pairs)
        graphs, stored = self._take(members)
        keys = self._final_keys(np.asarray(cells.any(axis=0)))
        known = {
            position: {key: value for key, value in cache[member].items() if key.descriptor in keys}
            for position, member in enumerate(members.tolist())
            if cache
        }
        places = places_in(members, len(self._graphs))
        return Batch(graphs, places[pairs], cells, known), stored

    def _final_keys(self, columns: Array) -> set[str]:
        used = compress(self._evaluator.distances, columns)
        return {final.key for distance in used for final in distance.final_descriptors}

    def _look_up(self, pairs: PairSet) -> None:
        """Give the pairs the outcomes that are stored, which they then no longer want."""
        distances, storage = self._evaluator.distances, self._evaluator.storage
        if not storage:
            return
        edited = np.flatnonzero(self._evaluator.edited_columns).tolist()
        to_recheck = {column: np.empty((0, 2), dtype=np.int64) for column in edited}
        for slots in in_pieces(pairs.wanted[:, 0], _PAIRS_A_LOOKUP):
            ends = pairs.ends(slots)
            outcomes = storage.outcomes(distances, self._stored, ends)
            self._forget_misleading(ends, outcomes)
            reused = outcomes.final
            pairs.keep(slots, reused, outcomes)
            pairs.wanted[slots] = ~reused
            storage.counts["results_reused"] += int(reused.sum())
            for column, earlier in to_recheck.items():
                found = ends[reused[:, column] & (ends[:, 0] != ends[:, 1])]
                to_recheck[column] = np.concatenate([earlier, self._few_by_size(found)])
        jobs = [self._recheck(*each) for each in to_recheck.items() if len(each[1])]
        if jobs:
            self._drive("checking stored results", len(jobs), jobs)

    def _forget_misleading(self, pairs: Ints, outcomes: Outcomes) -> None:
        """Whether a distance is blind to a pair is the host's rule, which no key covers."""
        suspect = self._blind[pairs].all(axis=1) & ~np.isnan(outcomes.values)
        for row, column in np.argwhere(suspect).tolist():
            a, b = (self._viewed[end] for end in pairs[row])
            if only_weights_differ(self._evaluator.distances[column], a, b):
                outcomes.values[row, column] = np.nan

    @cached_property
    def _viewed(self) -> list[DescribedGraph]:
        return [DescribedGraph(graph, {}) for graph in self._graphs]

    @cached_property
    def _blind(self) -> Array:
        """For each graph and distance, whether the distance might miss a difference in weights."""
        distances = self._evaluator.distances
        if not any(graph.weighted for graph in self._graphs):
            return np.zeros((len(self._graphs), len(distances)), dtype=bool)
        return np.array(
            [[is_blind_to(each, graph) for each in distances] for graph in self._viewed]
        )

    def _few_by_size(self, pairs: Ints) -> Ints:
        """As many of these pairs as are rechecked, from the smallest to the largest."""
        by_size = np.argsort(self._sizes[pairs].sum(axis=1))
        return pairs[evenly_spaced(by_size, RECHECKED_PAIRS)]

    @cached_property
    def _sizes(self) -> Ints:
        return np.array([graph.n + graph.m for graph in self._graphs])

    def _recheck(self, column: int, pairs: Ints) -> Job[int]:
        """Recompute a few of these stored pairs for a distance whose code has changed."""
        distances, storage = self._evaluator.distances, self._evaluator.storage
        assert storage
        pairs = self._few_by_size(pairs)
        cells = np.zeros((len(pairs), len(distances)), dtype=bool)
        cells[:, column] = True
        stored = storage.outcomes(distances, self._stored, pairs)
        yield from self._evaluator.recheck(self._batch(pairs, cells)[0], stored)
        return 1

    def _described(self, positions: Ints, used: Array) -> DescriptorCache:
        """The descriptors of these graphs."""
        cache = DescriptorCache()

        def keep(members: Ints, result: BatchResult) -> None:
            for position, member in enumerate(members.tolist()):
                cache[member] = result.described.get(position, {})

        self.describe(positions, used, keep)
        return cache

    def _tiles(self, pairs: PairSet, cache: DescriptorCache) -> Iterator[tuple[Ints, Array]]:
        """Square tiles of pairs, each with its distances, small enough to send to a worker.

        Distances that fill blocks get large tiles, and the others enough of them to share out.
        """
        in_blocks = np.array([fills_blocks(distance) for distance in self._evaluator.distances])
        graph_bytes = max(16 * graph.m + 8 * graph.n for graph in self._graphs)
        for columns, most in (
            (in_blocks, _BLOCK_GRAPHS),
            (~in_blocks, min(_TILE_GRAPHS, len(self._graphs) // 6)),
        ):
            if columns.any():
                keys = self._final_keys(columns)
                bytes_each = graph_bytes + sum(cache.largest[key] for key in keys)
                side = max(1, min(most, _TILE_BYTES // (2 * bytes_each + 1)))
                chosen = np.asarray(pairs.wanted.any(axis=1, where=columns))
                yield from ((slots, columns) for slots in pairs.tiles(chosen, side))

    def _by_nodes(self, positions: Ints, nodes: int) -> list[Ints]:
        """The positions in groups of about this many nodes."""
        nodes_so_far = np.cumsum([self._graphs[position].n for position in positions])
        return split_runs(positions, nodes_so_far // nodes)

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
