"""Refuse a distance that depends on the order of its graphs, before its values are mirrored."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from netspace.common.errors import InputError, Undefined
from netspace.common.outcomes import RESOLUTION, Missing, Outcomes
from netspace.engine.batches import Batch
from netspace.engine.evaluator import Evaluator
from netspace.engine.pool import Job
from netspace.engine.runner import Runner
from netspace.engine.worker import Pickled
from netspace.graph.alignment import Nodes, align
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.registry import current_registry

_CHECKED_GRAPHS = 5
_RELATIVE_ROUNDING, _ABSOLUTE_ROUNDING = 1e-6, 1e-12


def require_symmetry(
    runner: Runner,
    graphs: Iterable[tuple[Hashable, Graph]],
    distances: Sequence[BoundDistance],
    nodes: Nodes,
) -> None:
    """Evaluate a few pairs of these named graphs both ways, unless the metric is built in."""
    unproven = [distance for distance in distances if not _has_built_in_metrics(distance)]
    if not unproven:
        return
    names, members = _of_all_sizes(graphs)
    if len(members) < 2:
        return
    for distance in unproven:
        pairs = list(combinations(range(len(members)), 2))
        both_ways = [*pairs, *((second, first) for first, second in pairs)]
        outcomes = _evaluate(runner, members, both_ways, distance, nodes)
        there, back = outcomes[: len(pairs)], outcomes[len(pairs) :]
        for row in _disagreements(there, back):
            first, second = (names[position] for position in pairs[row])
            raise InputError(
                f"{distance.label} is not symmetric: from {first} to {second} it "
                f"{_reading(there, row)}, and the other way it {_reading(back, row)}. "
                "Each pair is evaluated one way only, so make it the mean of the two ways, "
                "and seed anything random in it"
            )


def require_symmetry_to_store(runner: Runner, distances: Sequence[BoundDistance]) -> None:
    """A store answers a pair with the value of its reverse, so it needs symmetry for one pair too.

    The check is on small graphs: on the user's it would recompute what the store is there to spare.
    """
    if runner.address is not None:
        stored = [distance for distance in distances if distance.stable]
        require_symmetry(runner, _fans(), stored, "same")


def _fans() -> Iterator[tuple[str, Graph]]:
    """Paths whose first node is also joined to the next few, two of them on the same nodes."""
    for n, chords in ((9, 2), (9, 5), (12, 3)):
        sources = [*range(n - 1), *[0] * chords]
        targets = [*range(1, n), *range(2, 2 + chords)]
        graph = Graph.from_edges(n, sources, targets)
        yield f"a test graph of {graph.n} nodes and {graph.m} edges", graph


def _has_built_in_metrics(distance: BoundDistance) -> bool:
    """A descriptor sees one graph at a time, so only a metric can favour one of the two."""
    owner = current_registry().owners.get(distance.metric)
    return bool(owner and owner.built_in) and all(map(_has_built_in_metrics, distance.parts))


def _of_all_sizes(graphs: Iterable[tuple[Hashable, Graph]]) -> tuple[list[Hashable], list[Graph]]:
    """A few distinct graphs from the smallest to the largest, where order is likeliest to show."""
    distinct = {graph.full_key: (name, graph) for name, graph in graphs}
    ranked = sorted(distinct.values(), key=lambda named: (named[1].n, named[1].m))
    places = np.unique(np.linspace(0, len(ranked) - 1, _CHECKED_GRAPHS).round().astype(int))
    return [ranked[place][0] for place in places], [ranked[place][1] for place in places]


def _evaluate(
    runner: Runner,
    graphs: list[Graph],
    pairs: list[tuple[int, int]],
    distance: BoundDistance,
    nodes: Nodes,
) -> Outcomes:
    """Past the store and `Runner.evaluate`, to both of which a pair has no order."""
    seen = align(list(map(distance.with_own_attributes, graphs)), nodes, needed=distance.aligned)
    batch = Batch(seen, np.array(pairs), np.ones((len(pairs), 1), dtype=bool))
    outcomes = Outcomes.empty(len(pairs), 1)

    def job() -> Job[int]:
        outcomes[:] = (yield from Evaluator([distance]).compare(batch)).outcomes
        return 1

    runner.pool.check(Pickled([distance]))
    runner.drive("checking symmetry", 1, [job()], start_here=not distance.third_party)
    return outcomes[:, 0]


def _disagreements(there: Outcomes, back: Outcomes) -> list[int]:
    """The rows that have a value one way only, or two that rounding and noise cannot explain."""
    rounding = _RELATIVE_ROUNDING * np.nanmax(there.values, initial=0) + _ABSOLUTE_ROUNDING
    noise = RESOLUTION * np.nan_to_num(there.noises + back.noises)
    unequal = np.abs(there.values - back.values) > rounding + noise
    one_way = np.flatnonzero(np.isnan(there.values) != np.isnan(back.values)).tolist()
    answered = [row for row in one_way if _is_an_answer(there.missing[row] or back.missing[row])]
    return [*np.flatnonzero(unequal).tolist(), *answered]


def _is_an_answer(missing: Missing) -> bool:
    """Undefined, or a value such as -1. A crash is no evidence, and the run reports it."""
    return missing.status == Undefined.status or " returned " in missing.note


def _reading(outcomes: Outcomes, row: int) -> str:
    if missing := outcomes.missing[row]:
        return f"has no value ({missing.note})"
    return f"is {outcomes.values[row]:.8g}"
