"""Evaluate measures on any pairs of graphs in hand, describing each graph once."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from netspace.arrays import Array, Ints, distinct, run_starts
from netspace.comparing.alignment import Nodes, align
from netspace.comparing.shelf import Shelf
from netspace.evaluation.tasks import Answer, Task
from netspace.graph import Graph
from netspace.outcomes import Outcomes
from netspace.packing import pack_graph
from netspace.plugins.measures import Measure
from netspace.progress import Advance, progress_bar
from netspace.running.evaluator import Evaluator
from netspace.workers.pool import Job, Pool

if TYPE_CHECKING:
    from netspace.running.session import Session
    from netspace.store.ledger import StoredGraph

_PATIENCE_SECONDS = 1.0
_TILE_BYTES = 256 << 20
_TILE_GRAPHS = 256
_NODES_A_BATCH = 500
_PAIRS_A_LOOKUP = 20_000
_PAIRS_A_SLAB = 2_000_000


@dataclass(frozen=True)
class Settings:
    """How an evaluation runs. Only `max_nodes` bears on what it gives."""

    db: Any = None
    jobs: int | None = None
    executor: Any = None
    max_nodes: int | None = None
    progress: bool = False

    def pool(self, measures: Sequence[Measure]) -> Pool:
        """Short work stays in this process, unless someone else's plugin could bring it down."""
        trusted = not any(measure.foreign for measure in measures)
        return Pool(self.jobs, self.executor, patience=_PATIENCE_SECONDS * trusted)


def evaluate_pairs(
    graphs: Sequence[Graph],
    pairs: Ints,
    measures: Sequence[Measure],
    settings: Settings,
    *,
    nodes: Nodes = "same",
    command: str = "compare",
) -> Outcomes:
    """The outcome of each measure on each pair of positions in `graphs`.

    `nodes` changes the graphs for aligned measures only. Equal graphs are evaluated once.
    """
    evaluator = Evaluator(measures, settings.max_nodes)
    aligned = np.array([measure.aligned for measure in measures])
    on_one_set = align(graphs, nodes, needed=bool(aligned.any()))
    versions = [(graphs, aligned | ~aligned)]
    if on_one_set is not graphs:
        versions = [(graphs, ~aligned), (on_one_set, aligned)]
    with ExitStack() as stack:
        pool = stack.enter_context(settings.pool(measures))
        session = None
        if settings.db is not None:
            from netspace.running.session import open_session

            command += f" -d {','.join(measure.label for measure in measures)}"
            session = stack.enter_context(open_session(settings.db, command, evaluator, pool))
        found = [
            _evaluate_distinct(
                its, pairs, used, _Context(evaluator, pool, session, settings.progress)
            )
            for its, used in versions
            if used.any()
        ]
        outcomes = found[0]
        if len(found) == 2:
            outcomes[:, aligned] = found[1][:, aligned]
        if session:
            session.report(session.counts["results_wanted"])
    return outcomes


@dataclass(frozen=True)
class _Context:
    evaluator: Evaluator
    pool: Pool
    session: Session | None
    progress: bool


def _evaluate_distinct(
    graphs: Sequence[Graph], pairs: Ints, used: Array, context: _Context
) -> Outcomes:
    if context.session is None and len(graphs) <= 2:
        return _Evaluation(graphs, pairs, used, context).run()
    places: dict[Graph, int] = {}
    firsts = np.array([places.setdefault(graph, len(places)) for graph in graphs])
    if context.session is None and len(places) == len(graphs):
        return _Evaluation(graphs, pairs, used, context).run()
    a, b = firsts[pairs].T
    codes, back = np.unique(np.minimum(a, b) * len(places) + np.maximum(a, b), return_inverse=True)
    return _Evaluation(
        list(places), np.column_stack(np.divmod(codes, len(places))), used, context
    ).run()[back]


class _Evaluation:
    """First each graph is described, and then tiles of pairs are compared from the descriptors."""

    def __init__(
        self, graphs: Sequence[Graph], pairs: Ints, used: Array, context: _Context
    ) -> None:
        self.graphs, self.pairs = graphs, pairs
        self.evaluator, self.pool, self.session = context.evaluator, context.pool, context.session
        self.progress = context.progress
        self.outcomes = Outcomes.empty(len(pairs), len(used))
        self.wanted = np.tile(used, (len(pairs), 1))
        self.stored: list[StoredGraph] = []
        self.shelf = Shelf()

    def run(self) -> Outcomes:
        if self.session:
            self._look_up(self.session)
        unsettled = int(self.wanted.any(axis=1).sum())
        largest = max(self.graphs, key=lambda graph: graph.n)
        self.pool.reserve(self.evaluator.memory_needed(largest.n, largest.m))
        if unsettled == 1:
            self.pool.drive(self._compare(rows, lambda _: None) for rows in self._slabs())
        elif unsettled:
            involved = distinct(np.concatenate([distinct(self.pairs[it]) for it in self._slabs()]))
            used, total = np.asarray(self.wanted.any(axis=0)), len(involved) + unsettled
            with self.shelf, progress_bar("comparing", total, self.progress) as advance:
                self.pool.drive(self._describe(it, used, advance) for it in self._batches(involved))
                tiles = (tile for rows in self._slabs() for tile in self._tiles(rows))
                self.pool.drive(self._compare(tile, advance) for tile in tiles)
        return self.outcomes

    def _look_up(self, session: Session) -> None:
        for batch in self._batches(np.arange(len(self.graphs)), 100_000):
            self.stored += session.ledger.add_graphs([pack_graph(self.graphs[i]) for i in batch])
        for start in range(0, len(self.pairs), _PAIRS_A_LOOKUP):
            rows = slice(start, start + _PAIRS_A_LOOKUP)
            ids = session.pair_ids(self.stored, self.pairs[rows])
            self.outcomes[rows] = session.ledger.outcomes(ids, session.distance_ids)
        session.counts["results_wanted"] += int(self.wanted.sum())
        self.wanted &= ~self.outcomes.settled

    def _batches(self, positions: Ints, nodes: int = _NODES_A_BATCH) -> list[Ints]:
        filled = np.cumsum([self.graphs[i].n for i in positions]) // nodes
        return np.split(positions, np.flatnonzero(run_starts(filled))[1:])

    def _slabs(self) -> Iterator[Ints]:
        """The rows that are wanted, a few million at a time, so that sorting them costs little."""
        for start in range(0, len(self.pairs), _PAIRS_A_SLAB):
            if len(rows := np.flatnonzero(self.wanted[start : start + _PAIRS_A_SLAB].any(axis=1))):
                yield start + rows

    def _tiles(self, rows: Ints) -> Iterator[Ints]:
        """Groups of pairs whose graphs' descriptors fit in a message, and enough to share out."""
        side = min(_TILE_GRAPHS, _TILE_BYTES // (2 * self.shelf.largest + 1), len(self.graphs) // 6)
        tiles = (self.pairs[rows] // max(side, 1)) @ [len(self.graphs), 1]
        order = np.argsort(tiles, kind="stable")
        return iter(np.split(rows[order], np.flatnonzero(run_starts(tiles[order]))[1:]))

    def _describe(self, members: Ints, used: Array, advance: Advance) -> Job[None]:
        """Describing a graph is comparing it with itself, and keeping the descriptors."""
        with_itself = np.arange(len(members)).repeat(2).reshape(-1, 2)
        answer = yield from self._evaluate(
            members, with_itself, np.tile(used, (len(members), 1)), True
        )
        for position, described in answer.exported.items():
            self.shelf[members[position]] = described
        advance(len(members))

    def _compare(self, rows: Ints, advance: Advance) -> Job[None]:
        members = distinct(self.pairs[rows])
        wanted = self.wanted[rows]
        answer = yield from self._evaluate(
            members, members.searchsorted(self.pairs[rows]), wanted, False
        )
        row, column = wanted.nonzero()
        self.outcomes[rows[row], column] = answer.outcomes[wanted]
        advance(len(rows))

    def _evaluate(self, members: Ints, pairs: Ints, wanted: Array, export: bool) -> Job[Answer]:
        known = {i: self.shelf[it] for i, it in enumerate(members.tolist()) if it in self.shelf}
        stored = [self.stored[i] for i in members] if self.session else []
        if self.session and not known:
            known = self.session.known(stored, wanted)
        graphs = [self.graphs[i] for i in members]
        task = Task(graphs, pairs, wanted, self.evaluator.limits, known, export)
        answer = yield from self.evaluator.evaluate(task)
        if self.session and export:
            self.session.save(
                stored, np.empty(0, np.int64), Answer(answer.outcomes[:0], answer.worth_keeping)
            )
        elif self.session:
            self.session.save(stored, self.session.pair_ids(stored, pairs), answer)
        return answer
