"""What a sweep would do, without doing it: what is stored, what is missing, and what that costs."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import compress

import numpy as np
import pandas as pd

from netspace.common.arrays import Array, Floats, Ints
from netspace.common.errors import InputError, NoStore
from netspace.engine.batches import Batch
from netspace.engine.evaluator import Evaluator
from netspace.engine.pool import Job
from netspace.engine.runner import Runner
from netspace.engine.sampling import Sampler
from netspace.graph.packing import pack_descriptor
from netspace.plugins.binding import BoundDistance
from netspace.plugins.points import Point, Series
from netspace.store import schema
from netspace.store.records import Records
from netspace.store.versions import open_database

_TRIALS = 4
_TRIAL_NODES = 500
"""Larger graphs are timed at this size where the ensemble has an `n`, and the time is scaled."""
_EXPONENTS = {"linear": 1, "quadratic": 2, "cubic": 3}
_BYTES_A_RESULT, _BYTES_A_GRAPH = 60, 150
_SECONDS_A_RESULT = 1e-5


def estimate_cost(
    runner: Runner, series: Sequence[Series], distances: Sequence[BoundDistance], pairs: int
) -> pd.DataFrame:
    """A row for each series: results `stored` and `missing`, and `seconds` and `bytes` to come."""
    points, design = [each.point for each in series], series[0].design
    evaluator = Evaluator(distances)
    runner.pool.reserve(max(evaluator.memory_needed(*point.likely_size) for point in points))
    limits = np.array([distance.node_limit for distance in distances])
    possible = np.array([pairs * (point.likely_size[0] <= limits) for point in points])
    stored, sampled = _stored(runner, series, distances, pairs)
    missing = np.maximum(possible - stored, 0)

    graphs_a_block = len(np.unique(design.members(np.arange(design.block))))
    new_graphs = np.maximum(pairs // design.block * graphs_a_block - sampled, 0)
    new_blocks, new_results = missing.max(axis=1) / design.block, missing.sum(axis=1)
    block_seconds, graph_bytes = _unit_costs(runner, series, evaluator, missing > 0)
    table = pd.DataFrame([{"ensemble": point.ensemble.name, **point.values} for point in points])
    return table.assign(
        stored=stored.sum(axis=1),
        missing=new_results,
        seconds=(new_blocks * block_seconds + new_results * _SECONDS_A_RESULT) / runner.pool.size,
        bytes=(new_graphs * graph_bytes + new_results * _BYTES_A_RESULT).astype(np.int64),
    )


def _stored(
    runner: Runner, series: Sequence[Series], distances: Sequence[BoundDistance], pairs: int
) -> tuple[Ints, Ints]:
    """The final outcomes of each series for each distance, and the samples of each series."""
    outcomes = np.zeros((len(series), len(distances)), dtype=np.int64)
    samples = np.zeros(len(series), dtype=np.int64)
    if runner.address is None:
        return outcomes, samples
    with suppress(NoStore), closing(open_database(runner.address)) as database:
        records = Records(database)
        distance_ids = records.known_ids(schema.distances, [each.key for each in distances])
        point_ids = records.known_ids(schema.points, [each.point.key for each in series])
        series_ids = records.known_ids(schema.series, [each.key for each in series])
        for row, each in enumerate(series):
            samples[row] = records.sample_count(point_ids.get(each.point.key, -1), each.seed)
            totals = records.final_totals(series_ids.get(each.key, -1), pairs)
            outcomes[row] = [totals.get(distance_ids.get(bound.key, -1), 0) for bound in distances]
    return outcomes, samples


def _unit_costs(
    runner: Runner, series: Sequence[Series], evaluator: Evaluator, lacking: Array
) -> tuple[Floats, Floats]:
    """For each series, the seconds for a block and the bytes for a graph, from a trial near it."""
    sizes = [each.point.likely_size for each in series]
    by_size = sorted(np.flatnonzero(lacking.any(axis=1)).tolist(), key=sizes.__getitem__)
    trials: dict[int, tuple[Point, float, float]] = {}

    def trial(rank: int) -> Job[int]:
        tried = series[by_size[rank]]
        point = _smaller(tried.point)
        costs = yield from _time_block(evaluator, tried, point, lacking[by_size[rank]])
        trials[rank] = point, *costs
        return 1

    ranks = {int(share * len(by_size)) for share in np.linspace(0.1, 0.9, _TRIALS) if by_size}
    runner.drive("timing pairs", len(ranks), map(trial, ranks))
    seconds, space = np.zeros(len(series)), np.zeros(len(series))
    for rank, row in enumerate(by_size):
        point, trial_seconds, trial_bytes = trials[min(trials, key=lambda near: abs(near - rank))]
        node_growth = sizes[row][0] / point.likely_size[0]
        size_growth = sum(sizes[row]) / sum(point.likely_size)
        used = compress(evaluator.distances, lacking[row])
        exponent = max(_EXPONENTS[distance.definition.cost] for distance in used)
        seconds[row] = trial_seconds * (size_growth if exponent == 1 else node_growth**exponent)
        space[row] = _BYTES_A_GRAPH + trial_bytes * math.sqrt(size_growth * node_growth)
    return seconds, space


def _smaller(point: Point) -> Point:
    with suppress(InputError):
        if "n" in point.parameters and point.likely_size[0] > 2 * _TRIAL_NODES:
            return Point.of(point.ensemble, point.parameters | {"n": _TRIAL_NODES})
    return point


def _time_block(
    evaluator: Evaluator, series: Series, point: Point, used: Array
) -> Job[tuple[float, float]]:
    """The seconds for a block of the series at this point, and the bytes stored for each graph."""
    members = series.design.members(np.arange(series.design.block))
    numbers, pairs = np.unique(members, return_inverse=True)
    times, size = [], 0
    for _ in range(2):  # a worker's first attempt pays for its imports
        drawn = yield from Sampler(point, series.seed).draw(numbers.tolist())
        for failure in drawn.failures.values():
            raise InputError(failure.note) from failure.cause
        packed = [graph.data for graph in drawn.graphs.values()]
        result = yield from evaluator.compare(Batch(packed, pairs, np.tile(used, (len(pairs), 1))))
        kept = (value for values in result.to_store.values() for value in values.values())
        size = sum(map(len, packed)) + sum(len(pack_descriptor(each, b"") or b"") for each in kept)
        times.append(drawn.seconds + result.seconds)
    return min(times), size / len(numbers)
