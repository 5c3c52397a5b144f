"""A run against a store: its measures, its samples, and a count of what it could reuse."""

from __future__ import annotations

import logging
import platform
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import Any

import numpy as np
import scipy

from netspace.arrays import Array, Ints
from netspace.errors import Failed
from netspace.evaluation.subjects import Described
from netspace.evaluation.tasks import Answer
from netspace.graph import Graph
from netspace.packing import pack_descriptor, unpack_descriptor, unpack_graph
from netspace.plugins.loading import installed_catalog
from netspace.plugins.measures import Measure
from netspace.plugins.points import Point
from netspace.running import tripwire
from netspace.running.drawing import draw
from netspace.running.evaluator import Evaluator
from netspace.store import schema
from netspace.store.ledger import Ledger, StoredGraph
from netspace.store.statements import Row, batches
from netspace.store.versions import open_database
from netspace.workers.parcels import Parcel
from netspace.workers.pool import Call, Job, Pool, WorkerDied

log = logging.getLogger("netspace")


def address_of(db: Any) -> Any:
    """The address of a store, given as a path, a URL or a `Store`."""
    return getattr(db, "address", db)


@contextmanager
def open_session(db: Any, command: str, evaluator: Evaluator, pool: Pool) -> Iterator[Session]:
    """Begin a run, in a temporary store if `db` is None."""
    pool.check(evaluator.parcel)
    ledger = Ledger(open_database(address_of(db), create=True))
    try:
        if db is not None:
            pool.drive([tripwire.check_measures(ledger, evaluator)])
        ledger.begin_run(command, _versions())
        session = Session(ledger, evaluator, pool, lasting=db is not None)
        try:
            yield session
        finally:
            if transient := [row["id"] for row in session.distances if row["transient"]]:
                ledger.discard_distances(transient)
        ledger.finish_run()
    finally:
        ledger.database.close()


def _versions() -> dict[str, str]:
    packages = sorted({owner.package for owner in installed_catalog().owners.values()})
    libraries = {"numpy": np.__version__, "scipy": scipy.__version__}
    return dict(it.split() for it in packages) | {"python": platform.python_version()} | libraries


def point_row(point: Point) -> Row:
    name, version, source = point.identity
    return {
        "key": point.key, "ensemble": name, "version": version, "source": source,
        "parameters": point.values,
    }  # fmt: skip


def _distance_row(measure: Measure) -> Row:
    return {
        "key": measure.key,
        "name": measure.distance.name,
        "label": measure.label,
        "version": measure.version,
        "options": measure.options | ({"approximate": True} if measure.approximate else {}),
        "paper": measure.distance.paper,
        "transient": not measure.stable,
    }


class Session:
    """Translates between what workers compute and what the ledger keeps."""

    def __init__(self, ledger: Ledger, evaluator: Evaluator, pool: Pool, *, lasting: bool) -> None:
        self.ledger, self.evaluator, self.pool, self.lasting = ledger, evaluator, pool, lasting
        rows = [_distance_row(measure) for measure in evaluator.measures]
        self.distance_ids = ledger.register(schema.distances, rows)
        self.distances = [row | {"id": it} for row, it in zip(rows, self.distance_ids, strict=True)]
        self.counts: Counter[str] = Counter()
        self.sampling_failures: dict[str, str] = {}
        """The first failure of each ensemble that had one."""
        steps = (step for measure in evaluator.measures for step in measure.steps)
        self._kept = {it.key: it.descriptor.name for it in steps if it.descriptor.keep and lasting}

    def register_points(self, points: Sequence[Point]) -> list[int]:
        """The ids of points whose ensembles still draw what they drew when first stored."""
        self.pool.check(Parcel(list({point.ensemble: point for point in points}.values())))
        if self.lasting:
            share = min(50, -(-len(points) // self.pool.size))
            self.pool.drive(tripwire.check_points(self.ledger, it) for it in batches(points, share))
        return self.ledger.register(schema.points, [point_row(point) for point in points])

    def samples(
        self, point: Point, point_id: int, seed: int, numbers: Collection[int]
    ) -> Job[tuple[dict[int, StoredGraph], float]]:
        """These samples, drawn if need be, but for any that fail; and the seconds spent drawing."""
        stored = self.ledger.samples(point_id, seed, numbers)
        self.counts["graphs_reused"] += len(stored)
        absent = [number for number in numbers if number not in stored]
        if not absent:
            return stored, 0.0
        try:
            drawn, failure, seconds = yield Call(draw, Parcel(point), (seed, absent))
        except WorkerDied:
            drawn, failure, seconds = {}, "it killed its worker", 0.0
        if failure:
            note = f"the ensemble {point.ensemble.name} failed at {point}: {failure}"
            self.sampling_failures.setdefault(point.ensemble.name, note)
        self.counts["graphs_sampled"] += len(drawn)
        self.ledger.add_samples(point_id, seed, drawn)
        # Read back, since another writer may have won the race with a different graph.
        return stored | self.ledger.samples(point_id, seed, drawn), seconds

    def sampled_graphs(self, point: Point, seed: int, numbers: Sequence[int]) -> list[Graph]:
        """These samples as graphs, from the store where it has them."""
        (point_id,) = self.register_points([point])
        stored: dict[int, StoredGraph] = {}

        def fetch(batch: list[int]) -> Job[None]:
            stored.update((yield from self.samples(point, point_id, seed, batch))[0])

        self.pool.drive(map(fetch, batches(numbers, 25)))
        if len(stored) < len(numbers):
            raise Failed(self.sampling_failures[point.ensemble.name])
        data = self.ledger.graph_data({graph.id for graph in stored.values()})
        return [unpack_graph(data[stored[number].id]) for number in numbers]

    def known(self, graphs: Sequence[StoredGraph], wanted: Array) -> dict[int, Described]:
        """The stored descriptors that the wanted cells can use, by position, if undamaged."""
        measures = compress(self.evaluator.measures, map(np.any, wanted.T))
        needed = {step.key for measure in measures for step in measure.steps} & set(self._kept)
        positions = {graph.id: i for i, graph in enumerate(graphs)}
        known: dict[int, Described] = {}
        for graph, key, data in self.ledger.descriptors(
            positions, {self._kept[it] for it in needed}
        ):
            step, _, seen = key.partition(":")
            if step in needed:
                value = unpack_descriptor(data, graphs[positions[graph]].key + key.encode())
                self.counts["descriptors_damaged" if value is None else "descriptors_reused"] += 1
                if value is not None:
                    known.setdefault(positions[graph], {})[step, "w" in seen, "d" in seen] = value
        return known

    @staticmethod
    def pair_ids(graphs: Sequence[StoredGraph], pairs: Ints) -> Ints:
        """The ids of pairs of positions in `graphs`."""
        ids: Ints = schema.pair_id(*np.array([graph.id for graph in graphs])[pairs].T)
        return ids

    def save(self, graphs: Sequence[StoredGraph], pair_ids: Ints, answer: Answer) -> None:
        described = []
        for position, values in answer.worth_keeping.items() if self.lasting else ():
            for (step, weighted, directed), value in values.items():
                key = f"{step}:{'w' * weighted}{'d' * directed}"
                if data := pack_descriptor(value, graphs[position].key + key.encode()):
                    row = {"graph_id": graphs[position].id, "key": key, "name": self._kept[step]}
                    described.append(row | {"data": data})
        self.ledger.save(pair_ids, self.distance_ids, answer.outcomes, described)
        outcomes = answer.outcomes
        self.counts["results_computed"] += int(
            (outcomes.settled | outcomes.having(Failed.status)).sum()
        )

    def report(self, results: int) -> dict[str, int]:
        """Say how much of the run's `results` was reused, and return the counts."""
        counts = self.counts
        counts["results_reused"] = max(0, results - counts["results_computed"])
        names = "results_computed", "results_reused", "graphs_sampled", "graphs_reused"
        report = {name: counts[name] for name in (*names, "descriptors_reused")}
        log.info(
            "results: {:,} computed, {:,} reused; graphs: {:,} sampled, {:,} reused; "
            "descriptors: {:,} reused".format(*report.values())
        )
        if damaged := counts["descriptors_damaged"]:
            log.warning(f"{damaged:,} damaged cached descriptors were found, and not used")
        for note in self.sampling_failures.values():
            log.warning(note)
        return report
