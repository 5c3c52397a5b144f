"""Notice a plugin that has changed while its version has not, before its old values are reused."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from netspace.common.keys import digest, key_of
from netspace.common.outcomes import agree
from netspace.engine.batches import Batch, BatchResult
from netspace.engine.descriptors import DescriptorKey
from netspace.engine.evaluator import Evaluator, stale_plugin
from netspace.engine.pool import Call, Job, WorkerDied
from netspace.engine.worker import Pickled
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.fingerprints import fingerprint
from netspace.plugins.parts import FunctionPart
from netspace.plugins.points import Point
from netspace.plugins.registry import current_registry

if TYPE_CHECKING:
    from netspace.store.records import Records

Readings = list[float | None]

_PAIRS = np.array([[0, 1], [2, 3], [1, 2], [4, 5], [0, 6]])
_PROBE_SEED = -1
"""No sweep can use it, so the probe is none of the samples."""


def fixed_graph(n: int, share: int, name: str, *, rich: bool = False, ring: bool = True) -> Graph:
    """An irregular graph that hangs on no random generator: a ring, and `share`/256 of all arcs.

    A `rich` one has weights and direction.
    """
    dice = {(i, j): digest(f"{name} {i} {j}".encode())[0] for i in range(n) for j in range(n)}
    edges = [pair for pair, roll in dice.items() if roll < share]
    if ring:
        edges += [(i, (i + 1) % n) for i in range(n)]
    weights = [1 + dice[edge] / 64 for edge in edges] if rich else None
    sources, targets = np.array(edges).T
    return Graph.from_edges(n, sources, targets, weights, directed=rich)


@cache
def _probe_graphs() -> list[Graph]:
    """Changing these would make every existing store refuse every distance."""
    return [
        fixed_graph(12, 30, "a"),
        fixed_graph(12, 70, "b"),
        fixed_graph(31, 12, "c"),
        fixed_graph(31, 20, "d"),
        fixed_graph(10, 50, "e", rich=True),
        fixed_graph(10, 50, "f", rich=True),
        fixed_graph(12, 18, "g", ring=False),
    ]


def check_distances(records: Records, distances: Sequence[BoundDistance]) -> Job[int]:
    """Compare each distance's values, and each kept descriptor's, with those first stored."""
    stable = [replace(distance, max_nodes=100) for distance in distances if distance.stable]
    wanted = np.ones((len(_PAIRS), len(stable)), dtype=bool)
    result = yield from Evaluator(stable).compare(Batch(_probe_graphs(), _PAIRS, wanted))
    probes: dict[str, tuple[str, Readings]] = {}
    for column, distance in enumerate(stable):
        probes[distance.key] = f"distance {distance.label}", result.outcomes[:, column].readings()
        for descriptor in distance.descriptors:
            if descriptor.definition.keep:
                name = descriptor.definition.name
                probes[descriptor.key] = f"descriptor {name}", _sizes(result, descriptor.key)
    _compare(records, probes)
    return 1


def _sizes(result: BatchResult, descriptor_key: str) -> Readings:
    """A number for the descriptor of each of the first four probe graphs, which are simple."""
    key = DescriptorKey(descriptor_key, weighted=False, directed=False)
    return [_size(result.to_store.get(position, {}).get(key)) for position in range(4)]


def _size(value: Any) -> float | None:
    arrays = value if isinstance(value, tuple) else (value,)
    if not all(isinstance(array, np.ndarray) and array.dtype.kind in "biufc" for array in arrays):
        return None
    total = float(sum(np.abs(array).sum() for array in arrays))
    return total if np.isfinite(total) else None


def check_points(records: Records, points: Sequence[Point]) -> Job[int]:
    """Compare a fixed sample of each point with the one first stored."""
    try:
        all_readings, version = yield Call(_probe_points, Pickled(points), ())
    except WorkerDied:  # sampling will meet the same fault, and report it
        return len(points)
    # NumPy may change its random streams between releases, which is no fault of a plugin.
    release = ".".join(version.split(".")[:2])
    probes = {
        f"{point.key}:numpy-{release}": (f"ensemble {point.ensemble.name}", readings)
        for point, readings in zip(points, all_readings, strict=True)
    }
    _compare(records, probes)
    return len(points)


def _probe_points(points: Sequence[Point]) -> tuple[list[Readings], str]:
    """A few readings of each point's fixed sample, and the version of NumPy that drew them."""

    def read(point: Point) -> Readings:
        try:
            graph = point.sample(_PROBE_SEED, 0)
        except Exception:
            return []
        return [*graph.as_unweighted().key[:4], float(graph.edge_weights.sum())]

    return [read(point) for point in points], np.__version__


def _compare(records: Records, probes: dict[str, tuple[str, Readings]]) -> None:
    taken = {
        key: readings
        for key, (_, readings) in probes.items()
        if any(reading is not None for reading in readings)
    }
    for key, first in records.first_readings(taken).items():
        if not agree(first, taken[key]):
            raise stale_plugin(probes[key][0], records.database.name)


def edited_keys(records: Records, distances: Sequence[BoundDistance]) -> set[str]:
    """Record whose code uses each key, and return the keys that other code has used too.

    The fixed probes miss an edit that changes only other graphs, so what is stored under these
    keys is not taken on trust. An object that is passed directly has its code in its key.
    """
    registry = current_registry()

    def code_of(parts: Iterable[FunctionPart]) -> list[tuple[str, str | None]]:
        owned = [part for part in parts if part in registry.owners]
        outside = [part for part in owned if not registry.owners[part].built_in]
        return [(registry.owners[part].code, fingerprint(*part.functions)) for part in outside]

    hashes = {}
    for distance in (distance for distance in distances if distance.stable):
        hashes[distance.key] = code_of(distance.outside_parts)
        for descriptor in distance.descriptors:
            if descriptor.definition.keep:
                hashes[descriptor.key] = code_of(link.definition for link in descriptor.chain())
    codes = {key: key_of(found) for key, found in hashes.items() if found}
    return {key for key, code in codes.items() if _codes_of(records, key, code) != {code}}


def _codes_of(records: Records, key: str, code: str) -> set[str]:
    from netspace.store.schema import probes

    query = probes.select().where(probes.c.key.startswith(key))
    rows = {row.key: row.readings for row in records.database.rows(query)}
    used = {readings[0] for name, readings in rows.items() if name.endswith(":code")}
    if key in rows and not used:  # stored before netspace recorded whose code it was
        used.add("unknown")
    used.add(code)
    records.first_readings({f"{key}:{each}:code": [each] for each in used})
    return used
