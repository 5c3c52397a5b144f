"""What every distance must do."""

import math
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import combinations
from pathlib import Path

import numpy as np

from netspace.api.compare import distance
from netspace.api.describe import describe
from netspace.common.errors import Failed, NoValue, Undefined
from netspace.common.outcomes import Outcomes
from netspace.engine.probes import fixed_graph
from netspace.engine.runner import Runner
from netspace.graph.graph import Graph
from netspace.graph.packing import pack_descriptor
from netspace.plugins.binding import BoundDistance
from netspace.testing.evidence import Broken

Pair = tuple[Graph, Graph]

_NOISES = 6
"""Relabelling gives an approximation other random numbers, and may move it this many noises."""


@cache
def _cases() -> dict[str, list[Pair]]:
    """Pairs by what is special about them. They are small, so that evidence can be read."""
    n = 9
    a, b, c = (fixed_graph(n, share, name) for share, name in ((20, "a"), (45, "b"), (70, "c")))
    empty = Graph.from_edges(n, [], [])
    complete = Graph.from_edges(n, *np.triu_indices(n, 1))
    star = Graph.from_edges(n, [0] * (n - 1), range(1, n))
    pieces = Graph.from_edges(n, [0, 1, 2, 3, 4, 6], [1, 2, 0, 4, 5, 7])
    point, edge, no_edge = (
        Graph.from_edges(*it) for it in ((1, [], []), (2, [0], [1]), (2, [], []))
    )
    arcs, other_arcs = (fixed_graph(n, 40, name, rich=True) for name in "de")
    return {
        "ordinary": [(a, b), (b, c), (fixed_graph(24, 12, "f"), fixed_graph(24, 25, "g"))],
        "empty": [(empty, a), (empty, complete)],
        "complete": [(complete, a)],
        "star": [(star, a), (star, complete)],
        "disconnected": [(pieces, a), (pieces, empty)],
        "tiny": [(edge, no_edge), (edge, a), (point, edge)],
        "unequal": [(a, fixed_graph(14, 30, "h"))],
        "weighted": [(arcs.as_undirected(), other_arcs.as_undirected()), (arcs.as_undirected(), a)],
        "directed": [(arcs, other_arcs), (arcs.as_unweighted(), a)],
    }


def _value(measure: BoundDistance, g: Graph, h: Graph) -> float | None:
    """The value, or None where it is undefined."""
    try:
        return distance(g, h, measure)
    except Undefined:
        return None
    except NoValue as error:
        raise Broken(str(error), g=g, h=h) from None


def _valued_pairs(measure: BoundDistance) -> Iterator[tuple[Graph, Graph, float | None]]:
    """Every pair that does not fail, so that a failure is reported once, by its own check."""
    for g, h in (pair for pairs in _cases().values() for pair in pairs):
        try:
            yield g, h, _value(measure, g, h)
        except Broken:
            continue


def _same(a: float | None, b: float | None, slack: float = 0) -> bool:
    if a is None or b is None:
        return a is b
    return math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-7 + slack)


def _text(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.10g}"


def _handles(case: str, measure: BoundDistance) -> None:
    values = [_value(measure, g, h) for g, h in _cases()[case]]
    if case == "ordinary" and not any(values):
        g, h = _cases()[case][0]
        raise Broken(f"it tells no ordinary graphs apart: d(g, h) = {_text(values[0])}", g=g, h=h)


def _identity(measure: BoundDistance) -> None:
    for g, _, _ in _valued_pairs(measure):
        for copy in (g, g.as_directed()):
            if not _same((value := _value(measure, g, copy)) or 0, 0):
                raise Broken(f"d(g, h) = {_text(value)}, not 0, for one network", g=g, h=copy)


def _symmetry(measure: BoundDistance) -> None:
    for g, h, value in _valued_pairs(measure):
        if not _same(value, back := _value(measure, h, g)):
            raise Broken(f"d(g, h) = {_text(value)}, but d(h, g) = {_text(back)}", g=g, h=h)


def _relabelled(graph: Graph, seed: int) -> Graph:
    labels = np.random.default_rng(seed).permutation(graph.n)
    names = [f"v{label}" for label in labels] if seed % 2 else labels
    return Graph.from_edges(names, *graph.ends, graph.weights, directed=graph.directed)


def _relabelling(measure: BoundDistance) -> None:
    """An aligned distance survives one relabelling of both graphs, and any other one of either."""
    for g, h, value in _valued_pairs(measure):
        for seed in (1, 2):
            g2, h2 = _relabelled(g, seed), _relabelled(h, seed if measure.aligned else seed + 2)
            moved = _value(measure, g2, h2)
            noise = sum(getattr(it, "noise", 0) for it in (value, moved))
            if not _same(value, moved, _NOISES * noise):
                advice = "" if measure.aligned else ": if it matches nodes, declare aligned=True"
                finding = f"d(g, h) = {_text(value)}, but relabelled d(g2, h2) = {_text(moved)}"
                raise Broken(finding + advice, g=g, h=h, g2=g2, h2=h2)


def _determinism(measure: BoundDistance) -> None:
    for g, h, value in list(_valued_pairs(measure)):
        again = _value(measure, g, h)
        if value != again and not (value and again and math.isclose(value, again, rel_tol=1e-12)):
            finding = f"d(g, h) = {value}, and then {again}: seed any randomness"
            raise Broken(finding, g=g, h=h)


def _of(outcomes: Outcomes, row: int) -> float | None:
    if (gap := outcomes.missing[row, 0]) and gap.status == Failed.status:
        raise Broken(gap.note)
    return None if gap else float(outcomes.values[row, 0])


def _in_bulk(measure: BoundDistance) -> None:
    graphs = [fixed_graph(9 + i // 7, 20 + 5 * i, f"bulk {i}") for i in range(8)] * 6
    graphs = [_relabelled(graph, 2 * i) for i, graph in enumerate(graphs)]
    pairs = np.array(list(combinations(range(len(graphs)), 2)))
    with Runner(jobs=0) as runner:
        outcomes = runner.evaluate(graphs, pairs, [measure])
    for row in range(0, len(pairs), 53):
        g, h = (graphs[i] for i in pairs[row])
        if not _same(alone := _value(measure, g, h), among := _of(outcomes, row)):
            raise Broken(f"d(g, h) = {_text(alone)}, but {_text(among)} in a matrix", g=g, h=h)


def _store_round_trip(measure: BoundDistance) -> None:
    """Computed, read back, and computed again from stored descriptors."""
    (a, b), (_, c), _ = _cases()["ordinary"]
    for step in (step for step in measure.descriptors if step.definition.keep):
        with suppress(Undefined):
            if pack_descriptor(describe(a, step.definition, **step.options), b"") is None:
                name = step.definition.name
                raise Broken(f"{name} has keep=True, but is no array or plain tuple of arrays", g=a)
    with tempfile.TemporaryDirectory() as folder:
        for g, h in ((a, b), (a, b), (a, c)):
            with Runner(Path(folder) / "check.db", jobs=0) as runner:
                stored = _of(runner.evaluate([g, h], np.array([[0, 1]]), [measure]), 0)
            if not _same(fresh := _value(measure, g, h), stored):
                raise Broken(
                    f"d(g, h) = {_text(fresh)}, but {_text(stored)} with a store", g=g, h=h
                )


CHECKS: dict[str, Callable[[BoundDistance], None]] = {
    **{f"{case} graphs": partial(_handles, case) for case in _cases()},
    "identity": _identity,
    "symmetry": _symmetry,
    "relabelling": _relabelling,
    "determinism": _determinism,
    "many pairs at once": _in_bulk,
    "store round trip": _store_round_trip,
}
