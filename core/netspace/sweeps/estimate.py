"""What a sweep would do, without doing it: what is stored, what is missing, and what that costs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

import numpy as np
import pandas as pd

from netspace.arrays import Ints
from netspace.errors import InputError, NoStore
from netspace.evaluation.tasks import Task
from netspace.packing import pack_descriptor
from netspace.plugins.points import Point
from netspace.running.drawing import draw
from netspace.running.session import address_of
from netspace.store import schema
from netspace.store.ledger import Ledger
from netspace.store.versions import open_database
from netspace.sweeps.plan import Plan, size_of
from netspace.workers.parcels import Parcel
from netspace.workers.pool import Call, Job, Pool, WorkerDied

_TRIALS = 4
_TRIAL_NODES = 500
"""Larger graphs are timed at this size where the ensemble has an `n`, and the time is scaled."""
_EXPONENTS = {"linear": 1, "quadratic": 2, "cubic": 3}
_BYTES_A_RESULT, _BYTES_A_GRAPH = 60, 150
_SECONDS_A_RESULT = 1e-5


def estimate(plan: Plan, db: Any, pool: Pool) -> pd.DataFrame:
    """A row for each point: results `stored` and `missing`, and the `seconds` and `bytes` to come.

    The costs come from timing a block of pairs at a few points. Nothing is written.
    """
    pool.reserve(plan.memory_per_worker)
    limits = np.array(plan.evaluator.limits)
    possible = [plan.first_pairs * (size_of(point)[0] <= limits) for point in plan.points]
    stored, sampled = _stored(plan, db)
    missing = np.maximum(possible - stored, 0)
    members = len(np.unique(plan.design.members(np.arange(plan.design.block))))
    blocks = missing.max(axis=1) / plan.design.block
    new_graphs = np.maximum(plan.first_pairs // plan.design.block * members - sampled, 0)
    with pool:
        seconds, graph_bytes = _costs(plan, pool, missing > 0)
        results = missing.sum(axis=1)
        table = pd.DataFrame([{"ensemble": it.ensemble.name, **it.values} for it in plan.points])
        return table.assign(
            stored=stored.sum(axis=1),
            missing=results,
            seconds=(blocks * seconds + results * _SECONDS_A_RESULT) / pool.size,
            bytes=(new_graphs * graph_bytes + results * _BYTES_A_RESULT).astype(np.int64),
        )


def _stored(plan: Plan, db: Any) -> tuple[Ints, Ints]:
    """The final outcomes at each point for each distance, and the samples at each point."""
    measures = plan.evaluator.measures
    outcomes = np.zeros((len(plan.points), len(measures)), dtype=np.int64)
    samples = np.zeros(len(plan.points), dtype=np.int64)
    if db is None:
        return outcomes, samples
    with suppress(NoStore), closing(open_database(address_of(db))) as database:
        ledger = Ledger(database)
        distances = ledger.known_ids(schema.distances, [measure.key for measure in measures])
        points = ledger.known_ids(schema.points, [point.key for point in plan.points])
        series = ledger.known_ids(schema.series, [*map(plan.series_key, plan.points)])
        for i, point in enumerate(plan.points):
            samples[i] = ledger.sample_count(points.get(point.key, -1), plan.seed)
            counts = ledger.settled_totals(series.get(plan.series_key(point), -1), plan.first_pairs)
            outcomes[i] = [counts.get(distances.get(it.key, -1), 0) for it in measures]
    return outcomes, samples


def _costs(plan: Plan, pool: Pool, missing: Any) -> tuple[Any, Any]:
    """For each point, the seconds for a block and the bytes for a graph, from its nearest trial."""
    sizes = np.array([size_of(point) for point in plan.points], dtype=float)
    unfinished = sorted(np.flatnonzero(missing.any(axis=1)).tolist(), key=lambda i: tuple(sizes[i]))
    trials: dict[int, tuple[Point, float, float]] = {}

    def trial(i: int) -> Job[None]:
        point = _smaller(plan.points[i])
        with suppress(WorkerDied):
            trials[i] = point, *(yield from _time_block(plan, point, missing[i]))

    picks = np.linspace(0.1, 0.9, _TRIALS) * len(unfinished) if unfinished else np.empty(0)
    pool.drive(map(trial, {unfinished[int(pick)] for pick in picks}))
    seconds, space = np.zeros(len(sizes)), np.zeros(len(sizes))
    for rank, i in enumerate(unfinished if trials else []):
        point, time, size = trials[min(trials, key=lambda j: abs(unfinished.index(j) - rank))]
        nodes, edges = size_of(point)
        used = (it for it, lacks in zip(plan.evaluator.measures, missing[i], strict=True) if lacks)
        exponent = max(_EXPONENTS[measure.distance.cost] for measure in used)
        growth = sizes[i].sum() / (nodes + edges)
        seconds[i] = time * (growth if exponent == 1 else (sizes[i, 0] / nodes) ** exponent)
        space[i] = _BYTES_A_GRAPH + size * math.sqrt(growth * sizes[i, 0] / nodes)
    return seconds, space


def _smaller(point: Point) -> Point:
    with suppress(InputError):
        if "n" in point.parameters and size_of(point)[0] > 2 * _TRIAL_NODES:
            return Point.of(point.ensemble, point.parameters | {"n": _TRIAL_NODES})
    return point


def _time_block(plan: Plan, point: Point, used: Sequence[bool]) -> Job[tuple[float, float]]:
    """The better of two goes, since a worker's first one pays for its imports."""
    numbers, pairs = np.unique(
        plan.design.members(np.arange(plan.design.block)), return_inverse=True
    )
    times, size = [], 0
    for _ in range(2):
        drawn, failure, seconds = yield Call(draw, Parcel(point), (plan.seed, numbers.tolist()))
        if failure:
            raise InputError(f"the ensemble {point.ensemble.name} failed at {point}: {failure}")
        data = [graph.data for graph in drawn.values()]
        wanted = np.tile(used, (len(pairs), 1))
        answer = yield from plan.evaluator.evaluate(
            Task(data, pairs, wanted, plan.evaluator.limits)
        )
        kept = (value for values in answer.worth_keeping.values() for value in values.values())
        size = sum(map(len, data)) + sum(len(pack_descriptor(it, b"") or b"") for it in kept)
        times.append(seconds + answer.seconds)
    return min(times), size / len(numbers)
