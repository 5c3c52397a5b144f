"""Compute what a sweep needs and the store lacks, in batches of about half a second."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from netspace.arrays import Array, Ints, distinct
from netspace.errors import Failed
from netspace.evaluation.tasks import Task
from netspace.plugins.points import Point
from netspace.progress import Advance
from netspace.running.session import Session
from netspace.store.ledger import StoredGraph
from netspace.store.schema import pair_id
from netspace.sweeps.plan import Plan, size_of
from netspace.workers.pool import Job

_BATCH_SECONDS = 0.5
_BATCH_PAIRS, _BATCH_EDGES = 1_000, 5_000_000
_PAIRS_A_SURVEY = 10_000


@dataclass(eq=False)
class Stop:
    """One point of a sweep, and how far it has got."""

    point: Point
    point_id: int
    series_id: int
    counts: Ints
    """The pairs wanted of each distance."""
    filled: int = 0
    """The pairs that an earlier round saw to."""
    unsampled: list[int] = field(default_factory=list)
    """The pairs for which the ensemble failed."""


@dataclass
class _Pace:
    """What pairs of one sort have cost so far."""

    drawing: float = 0.0
    evaluating: float = 0.0
    pairs: int = 1

    def note(self, pairs: int) -> None:
        fitting = _BATCH_SECONDS / max(self.drawing + self.evaluating, 1e-6)
        self.pairs = int(min(fitting, max(8 * pairs, self.pairs), _BATCH_PAIRS))


class Filler:
    """Turns stops into jobs.

    The order is random, so that simultaneous sweeps work on different pairs, and each batch looks
    in the store again for what they have done. No value depends on the order.
    """

    def __init__(self, session: Session, plan: Plan) -> None:
        self._session, self._ledger, self._plan = session, session.ledger, plan
        self._rng = np.random.default_rng()
        self._paces: dict[Hashable, _Pace] = {}
        self._claims: set[tuple[int, bytes]] = set()

    def jobs(self, stops: Sequence[Stop], advance: Advance) -> Iterator[Job[None]]:
        for i in self._rng.permutation(len(stops)):
            stop = stops[i]
            for start, end in pairwise(sorted({stop.filled, *stop.counts.tolist()})):
                for first in range(start, end, _PAIRS_A_SURVEY):
                    numbers = range(first, min(first + _PAIRS_A_SURVEY, end))
                    yield from self._survey(stop, numbers, stop.counts >= end, advance)
            stop.filled = int(stop.counts.max())

    def _survey(
        self, stop: Stop, numbers: range, used: Array, advance: Advance
    ) -> Iterator[Job[None]]:
        """Jobs for the unfinished blocks among these pairs."""
        block, (nodes, edges) = self._plan.design.block, size_of(stop.point)
        ids = np.array(self._session.distance_ids)[used].tolist()
        settled = self._ledger.settled_counts(stop.series_id, numbers, ids)
        lacking = len(ids) - settled.reshape(-1, block).min(axis=1)
        blocks = np.array(numbers).reshape(-1, block)
        advance(block * int((lacking == 0).sum()))
        sort = (nodes, int(math.log2(edges + 1))) if stop.point.size else stop.point.key
        for count in distinct(lacking[lacking > 0]).tolist():
            pace = self._paces.setdefault((sort, count, used.tobytes()), _Pace())
            left = self._rng.permutation(blocks[lacking == count])
            while len(left):
                size = max(1, int(min(pace.pairs, _BATCH_EDGES / (edges + nodes))) // block)
                batch, left = np.sort(left[:size], axis=None), left[size:]
                yield self._batch(stop, batch, used, pace, advance)

    def _batch(
        self, stop: Stop, numbers: Ints, used: Array, pace: _Pace, advance: Advance
    ) -> Job[None]:
        members = self._plan.design.members(numbers)
        samples, seconds = yield from self._session.samples(
            stop.point, stop.point_id, self._plan.seed, distinct(members).tolist()
        )
        pace.drawing = seconds / len(numbers)
        whole = np.isin(members, list(samples)).all(axis=1)
        stop.unsampled += numbers[~whole].tolist()
        pairs = [(samples[a], samples[b]) for a, b in members[whole].tolist()]
        ids = np.array([pair_id(a.id, b.id) for a, b in pairs], dtype=np.int64)
        self._ledger.add_pairings(stop.series_id, numbers[whole], members[whole], ids)
        yield from self._settle(dict(zip(ids.tolist(), pairs, strict=True)), used, pace)
        pace.note(len(numbers))
        advance(len(numbers))

    def _settle(
        self, pairs: dict[int, tuple[StoredGraph, StoredGraph]], used: Array, pace: _Pace
    ) -> Job[None]:
        """Evaluate and store what these distinct pairs lack, unless another batch is at it."""
        session, evaluator = self._session, self._session.evaluator
        ids = np.array(
            [it for it in pairs if (it, used.tobytes()) not in self._claims], dtype=np.int64
        )
        stored = self._ledger.outcomes(ids, session.distance_ids)
        nodes = np.array([max(graph.nodes for graph in pairs[it]) for it in ids.tolist()])
        wanted = ~(stored.settled | stored.having(Failed.status)) & used
        wanted &= nodes[:, None] <= evaluator.limits
        ids, wanted = ids[wanted.any(axis=1)], wanted[wanted.any(axis=1)]
        if not len(ids):
            return
        # Ids differ from store to store. In the order of keys, even the rounding is the same.
        ends = [graph for it in ids.tolist() for graph in sorted(pairs[it], key=lambda g: g.key)]
        places = {graph: i for i, graph in enumerate(dict.fromkeys(ends))}
        graphs = list(places)
        data = self._ledger.graph_data([graph.id for graph in graphs])
        task = Task(
            [data[graph.id] for graph in graphs],
            np.array([places[graph] for graph in ends]).reshape(-1, 2),
            wanted,
            evaluator.limits,
            session.known(graphs, wanted),
        )
        claims = {(it, used.tobytes()) for it in ids.tolist()}
        self._claims |= claims
        answer = yield from evaluator.evaluate(task)
        self._claims -= claims
        session.save(graphs, ids, answer)
        evaluator.count_failures(answer.outcomes)
        pace.evaluating = answer.seconds / len(ids)
