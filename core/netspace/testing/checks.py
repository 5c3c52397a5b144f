"""What every distance and every ensemble must do.

A check raises `Broken` if it finds a fault, and otherwise returns whether it had any value to
look at.
"""

import inspect
import math
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np

import netspace as ns
from netspace.common.errors import one_line
from netspace.testing.examples import (
    Broken,
    Pair,
    irregular_graph,
    pairs_by_case,
    relabelled,
    with_declared_attributes,
)

_NOISES = 6
"""Relabelling gives an approximation other random numbers, and may move it this many noises."""
_SAMPLES = 6
_CELL_STRIDE = 53
"""One in this many of a matrix's cells is also computed alone."""


def _value(distance: ns.BoundDistance, g: ns.Graph, h: ns.Graph) -> float | None:
    """The value, or None where it is undefined."""
    try:
        return ns.distance(g, h, distance)
    except ns.Undefined:
        return None
    except ns.NoValue as error:
        raise Broken(str(error), g=g, h=h) from None


def _pairs(distance: ns.BoundDistance, case: str) -> list[Pair]:
    return [
        (with_declared_attributes(g, distance), with_declared_attributes(h, distance))
        for g, h in pairs_by_case()[case]
    ]


def _outcomes(distance: ns.BoundDistance) -> dict[Pair, float | None]:
    """Every pair that does not fail, so that a failure is reported once, by its own check."""
    outcomes = {}
    for case in pairs_by_case():
        for g, h in _pairs(distance, case):
            with suppress(Broken):
                outcomes[g, h] = _value(distance, g, h)
    return outcomes


def _any_value(*values: float | None) -> bool:
    return any(value is not None for value in values)


def _same(a: float | None, b: float | None, relative: float = 1e-6, absolute: float = 1e-7) -> bool:
    if a is None or b is None:
        return a is b
    return math.isclose(a, b, rel_tol=relative, abs_tol=absolute)


def _text(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.10g}"


def _handles(case: str, distance: ns.BoundDistance) -> bool:
    pairs = _pairs(distance, case)
    values = [_value(distance, g, h) for g, h in pairs]
    if case == "ordinary" and not any(values) and not _is_for_weights(distance):
        g, h = pairs[0]
        raise Broken(f"it tells no ordinary graphs apart: d(g, h) = {_text(values[0])}", g=g, h=h)
    return _any_value(*values)


def _is_for_weights(distance: ns.BoundDistance) -> bool:
    """Whether it is undefined on all the ordinary pairs, but tells weighted graphs apart."""
    ordinary, weighted = (
        [_value(distance, g, h) for g, h in _pairs(distance, case)]
        for case in ("ordinary", "weighted")
    )
    return not _any_value(*ordinary) and any(weighted)


def _identity(distance: ns.BoundDistance) -> bool:
    values = []
    for g, _ in _outcomes(distance):
        for copy in (g, g.as_directed()):
            value = _value(distance, g, copy)
            if value is not None and not _same(value, 0):
                raise Broken(f"d(g, h) = {_text(value)}, not 0, for one network", g=g, h=copy)
            values.append(value)
    return _any_value(*values)


def _symmetry(distance: ns.BoundDistance) -> bool:
    outcomes = _outcomes(distance)
    for (g, h), value in outcomes.items():
        back = _value(distance, h, g)
        if not _same(value, back):
            raise Broken(f"d(g, h) = {_text(value)}, but d(h, g) = {_text(back)}", g=g, h=h)
    return _any_value(*outcomes.values())


def _relabelling(distance: ns.BoundDistance) -> bool:
    """An aligned distance survives one relabelling of both graphs, and any other one of either."""
    outcomes = _outcomes(distance)
    for (g, h), value in outcomes.items():
        for seed, as_text in ((1, True), (2, False)):
            g2 = relabelled(g, seed, as_text=as_text)
            h2 = relabelled(h, seed if distance.aligned else seed + 2, as_text=as_text)
            moved = _value(distance, g2, h2)
            noise = getattr(value, "noise", 0) + getattr(moved, "noise", 0)
            if not _same(value, moved, absolute=1e-7 + _NOISES * noise):
                finding = f"d(g, h) = {_text(value)}, but relabelled d(g2, h2) = {_text(moved)}"
                if not distance.aligned:
                    finding += ": if it matches nodes, declare aligned=True"
                raise Broken(finding, g=g, h=h, g2=g2, h2=h2)
    return _any_value(*outcomes.values())


def _determinism(distance: ns.BoundDistance) -> bool:
    outcomes = _outcomes(distance)
    for (g, h), value in outcomes.items():
        again = _value(distance, g, h)
        if not _same(value, again, relative=1e-12, absolute=0):
            raise Broken(f"d(g, h) = {value}, and then {again}: seed any randomness", g=g, h=h)
    return _any_value(*outcomes.values())


def _many_pairs_at_once(distance: ns.BoundDistance) -> bool:
    sizes = [9, 9, 9, 9, 9, 9, 9, 10]
    shapes = [irregular_graph(n, 20 + 5 * i, f"bulk {i}") for i, n in enumerate(sizes)]
    graphs = [
        with_declared_attributes(relabelled(shape, 2 * i), distance)
        for i, shape in enumerate(shapes * 6)
    ]
    try:
        matrix = ns.pairwise(graphs, distance, undefined="empty", jobs=0).to_numpy()
    except ns.InputError as error:
        raise Broken(f"a matrix is refused: {error}", g=graphs[0], h=graphs[1]) from None
    values = []
    for row, column in list(combinations(range(len(graphs)), 2))[::_CELL_STRIDE]:
        g, h = graphs[row], graphs[column]
        alone = _value(distance, g, h)
        among = None if np.isnan(matrix[row, column]) else matrix[row, column]
        if not _same(alone, among):
            raise Broken(f"d(g, h) = {_text(alone)}, but {_text(among)} in a matrix", g=g, h=h)
        values.append(alone)
    return _any_value(*values)


def _distance_through_store(distance: ns.BoundDistance) -> bool:
    """A pair is computed and read back, and then a new pair uses the first's descriptors."""
    valued = [pair for pair, value in _outcomes(distance).items() if value is not None]
    if not valued:
        return False
    g, first = valued[0]
    with tempfile.TemporaryDirectory() as folder:
        for h in (first, first, relabelled(first, 2)):
            with ns.Runner(Path(folder) / "check.db", jobs=0) as runner:
                row = ns.compare(g, h, distance).iloc[0]
            if row["status"] == ns.Failed.status:
                raise Broken(row["note"], g=g, h=h)
            fresh, stored = _value(distance, g, h), row["value"] if row["status"] == "ok" else None
            if not _same(fresh, stored):
                finding = f"d(g, h) = {_text(fresh)}, but {_text(stored)} with a store"
                raise Broken(finding, g=g, h=h)
    kept = [each.definition.name for each in distance.descriptors if each.definition.keep]
    reused = runner.counts["descriptors_reused"]
    if reused < len(kept):
        raise Broken(
            f"keep=True is set on {', '.join(kept)}, but the store reused {reused} of "
            f"{len(kept)}: return arrays of numbers from a named function, or leave out keep",
            g=g,
        )
    return True


def _draw(plan: ns.SweepPlan, index: int) -> ns.Graph:
    (point,) = plan.points
    try:
        return ns.sample(plan.ensemble, index=index, **point.parameters)
    except Exception as error:
        finding = f"sample {index} of {point} raised {one_line(error)}"
        code = getattr(inspect.unwrap(plan.ensemble.function), "__code__", None)
        for frame in reversed(traceback.extract_tb(error.__traceback__)):
            if code and frame.filename == code.co_filename:
                finding += f" ({frame.filename}, line {frame.lineno})"
                break
        raise Broken(finding) from None


def _samples_vary(plan: ns.SweepPlan) -> bool:
    graphs = {_draw(plan, index) for index in range(5 * _SAMPLES)}
    if len(graphs) == 1:
        finding = f"every sample of {plan.points[0]} is g: draw from the rng given"
        raise Broken(finding, g=graphs.pop())
    return True


def _seed_decides(plan: ns.SweepPlan) -> bool:
    """Neither the global generators nor the samples drawn before may matter."""
    first = [_draw(plan, index) for index in range(_SAMPLES)]
    for index in reversed(range(_SAMPLES)):
        again = _draw(plan, index)
        if again != first[index]:
            finding = f"sample {index} of {plan.points[0]} was g, and then h"
            raise Broken(f"{finding}: use only the rng given", g=first[index], h=again)
    return True


def _size_as_stated(plan: ns.SweepPlan) -> bool:
    (point,) = plan.points
    if point.size is None:
        return False
    graphs = [_draw(plan, index) for index in range(_SAMPLES)]
    found = np.mean([(graph.n, graph.m) for graph in graphs], axis=0)
    if (found > 2 * np.array(point.size) + 10).any():
        finding = f"{point} states {point.size} nodes and edges, but has about {found.round()}"
        raise Broken(finding, g=graphs[0])
    return True


def _sample_through_store(plan: ns.SweepPlan) -> bool:
    graph = _draw(plan, 0)
    with ns.Runner(jobs=0) as runner:  # a runner packs its samples as a store does
        (stored,) = runner.sample(plan.points[0], 0, [0])
    if stored != graph:
        raise Broken("g is read back as h: build it with ns.Graph.from_edges", g=graph, h=stored)
    rebuilt = graph.with_edges(*graph.ends, graph.weights)
    if rebuilt != graph:
        raise Broken("g is not in standard form, h: use ns.Graph.from_edges", g=graph, h=rebuilt)
    return True


DISTANCE_CHECKS: dict[str, Callable[[ns.BoundDistance], bool]] = {
    **{f"{case} graphs": partial(_handles, case) for case in pairs_by_case()},
    "identity": _identity,
    "symmetry": _symmetry,
    "relabelling": _relabelling,
    "determinism": _determinism,
    "many pairs at once": _many_pairs_at_once,
    "store round trip": _distance_through_store,
}
ENSEMBLE_CHECKS: dict[str, Callable[[ns.SweepPlan], bool]] = {
    "samples vary": _samples_vary,
    "the seed decides": _seed_decides,
    "size as stated": _size_as_stated,
    "store round trip": _sample_through_store,
}
