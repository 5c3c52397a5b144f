"""Notice a plugin that has changed while its version has not, before its old values are reused."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from netspace.errors import InputError, Undefined
from netspace.evaluation.tasks import Answer, Task
from netspace.graph import Graph
from netspace.keys import digest
from netspace.outcomes import agree
from netspace.plugins.points import Point
from netspace.running.drawing import draw_probes
from netspace.running.evaluator import Evaluator
from netspace.store.ledger import Ledger
from netspace.workers.parcels import Parcel
from netspace.workers.pool import Call, Job, WorkerDied

Readings = list[float | None]

_PAIRS = np.array([[0, 1], [2, 3], [1, 2], [4, 5], [0, 6]])


def fixed_graph(n: int, share: int, name: str, *, rich: bool = False, ring: bool = True) -> Graph:
    """An irregular graph that hangs on no random generator: a ring, and `share`/256 of all arcs.

    A `rich` one has weights and direction.
    """
    dice = {(i, j): digest(f"{name} {i} {j}".encode())[0] for i in range(n) for j in range(n)}
    edges = [pair for pair, roll in dice.items() if roll < share]
    edges += [(i, (i + 1) % n) for i in range(n if ring else 0)]
    weights = [1 + dice[edge] / 64 for edge in edges] if rich else None
    sources, targets = np.array(edges).T
    return Graph.from_edges(n, sources, targets, weights, directed=rich)


@cache
def _probe_graphs() -> list[Graph]:
    """Changing these would trip the wire in every existing store."""
    plain = [
        fixed_graph(*it) for it in ((12, 30, "a"), (12, 70, "b"), (31, 12, "c"), (31, 20, "d"))
    ]
    rich = [fixed_graph(10, 50, name, rich=True) for name in "ef"]
    return [*plain, *rich, fixed_graph(12, 18, "g", ring=False)]


def check_measures(ledger: Ledger, evaluator: Evaluator) -> Job[None]:
    """Compare each measure's values, and each kept descriptor's, with those first stored."""
    stable = np.array([measure.stable for measure in evaluator.measures])
    wanted = np.tile(stable, (len(_PAIRS), 1))
    task = Task(_probe_graphs(), _PAIRS, wanted, [100] * len(stable))
    answer = yield from evaluator.evaluate(task)
    probes: dict[str, tuple[str, Readings]] = {}
    for column in np.flatnonzero(stable).tolist():
        measure = evaluator.measures[column]
        probes[measure.key] = f"distance {measure.label}", _values(answer, column)
        for step in measure.steps:
            if step.descriptor.keep:
                probes[step.key] = f"descriptor {step.descriptor.name}", _sizes(answer, step.key)
    _compare(ledger, probes)


def _values(answer: Answer, column: int) -> Readings:
    """Undefined reads as -1. A failure says nothing, since it may be mended under one version."""
    outcomes = answer.outcomes[:, column]
    readings = np.where(outcomes.having(Undefined.status), -1, outcomes.values)
    return [None if np.isnan(reading) else reading for reading in readings.tolist()]


def _sizes(answer: Answer, key: str) -> Readings:
    """A number for the descriptor of each simple probe graph."""
    values = (answer.worth_keeping.get(i, {}).get((key, False, False)) for i in range(4))
    return [_size(value) for value in values]


def _size(value: Any) -> float | None:
    arrays = value if isinstance(value, tuple) else (value,)
    if not all(isinstance(it, np.ndarray) and it.dtype.kind in "biufc" for it in arrays):
        return None
    total = float(sum(np.abs(array).sum() for array in arrays))
    return total if np.isfinite(total) else None


def check_points(ledger: Ledger, points: Sequence[Point]) -> Job[None]:
    """Compare a fixed sample of each point with the one first stored."""
    try:
        readings, version = yield Call(draw_probes, Parcel(points), ())
    except WorkerDied:  # sampling will meet the same fault, and report it
        return
    # NumPy may change its random streams between releases, which is no fault of a plugin.
    release = ".".join(version.split(".")[:2])
    probes = {
        f"{point.key}:numpy-{release}": (f"ensemble {point.ensemble.name}", its)
        for point, its in zip(points, readings, strict=True)
    }
    _compare(ledger, probes)


def _compare(ledger: Ledger, probes: dict[str, tuple[str, Readings]]) -> None:
    taken = {key: its for key, (_, its) in probes.items() if any(it is not None for it in its)}
    for key, first in ledger.first_readings(taken).items():
        if not agree(first, taken[key]):
            raise InputError(
                f"the {probes[key][0]} behaves differently from the one in {ledger.database.name} "
                "with its name and version: raise its version, or rename it if it is another one"
            )
