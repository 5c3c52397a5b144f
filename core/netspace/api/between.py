"""How far apart two ensembles, or two sets of networks, are, and which distances can tell."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netspace.api.compare import caveats, command_text
from netspace.api.groups import Group, match_subjects, two_sides
from netspace.api.models import UNSEEN, graphs_a_round, labelling_generator, with_labels_of
from netspace.common.arrays import batches
from netspace.common.errors import require
from netspace.common.outcomes import Outcomes
from netspace.engine.backends import ExecutorLike
from netspace.engine.runner import Runner, StoreLike, running
from netspace.graph.alignment import Nodes
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.options import Option, Range
from netspace.plugins.points import SEED, Point
from netspace.plugins.selection import Distances, resolve_distances
from netspace.stats.energy import PermutationTest
from netspace.stats.matrices import MAX_PAIRS, all_pairs

COLUMNS = [
    "distance", "within_a", "within_b", "between", "energy", "effect", "p_value", "p_adjusted",
    "graphs_a", "graphs_b", "status", "note",
]  # fmt: skip

_SAMPLES = Option("samples", int, allowed=Range(2, 10_000))
_PERMUTATIONS = Option("permutations", int, allowed=Range(1, 1_000_000))

log = logging.getLogger("netspace")


def between(
    a: Any,
    b: Any = None,
    distances: Distances = None,
    *,
    samples: int = 30,
    permutations: int = 9_999,
    paired: bool = False,
    seed: int = 0,
    nodes: Nodes = "same",
    approximate: bool = False,
    reading: Mapping[str, Any] | None = None,
    db: StoreLike | None = None,
    jobs: int | None = None,
    executor: ExecutorLike | None = None,
    max_nodes: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """A row for each distance, ranked by how well it tells two groups of graphs apart.

    A side is an ensemble, as `"ws n=200 k=8 p=0.1"` or `("ws", {"n": 200, ...})`, from which
    `samples` graphs are drawn; or graphs, as a list, a dictionary, a folder or a collection. One
    side may hold a range, and then each of its points is tested. Without `b`, `a` is a collection
    with two classes. With `paired`, both sides hold the same subjects.

    `energy` is 2·between − within_a − within_b. `p_value` is from permuting the graphs, and
    `p_adjusted` allows for having tried all the distances.

    >>> between("gnp n=30 p=0.1", "gnp n=30 p=0.3", "DJS", permutations=99)[["distance", "p_value"]]
      distance  p_value
    0      DJS     0.01
    """
    measures = resolve_distances(distances, approximate=approximate, max_nodes=max_nodes)
    samples, seed = _SAMPLES.coerce(samples), SEED.coerce(seed)
    permutations = _PERMUTATIONS.coerce(permutations)
    with running(command_text("between", measures), db, jobs, executor, progress) as runner:
        first, second = two_sides(a, b, **(reading or {}))
        if b is None:
            log.info(f"A is {first.title}, and B is {second.title}")
        second = _in_order_of(first, second) if paired else second
        sizes = len(first.graphs) or samples, len(second.graphs) or samples
        _check(first, second, sum(sizes), len(measures))
        # A range goes last, so that the other side's own pairs serve several of its points.
        turned = len(first.points) > 1
        fixed, moving = (second, first) if turned else (first, second)
        test = PermutationTest(*(sizes[::-1] if turned else sizes), paired, permutations, seed)

        tables: list[pd.DataFrame] = []
        for ours, theirs in _rounds(fixed, moving, samples, runner, seed):
            if not tables:
                _warn(ours, theirs[0], [*fixed.graphs.values(), *moving.graphs.values()])
            found = _evaluate(ours, theirs, measures, runner, nodes)
            for group, outcomes in zip(theirs, found, strict=True):
                tables.append(_table(test.rows(outcomes), measures, [*ours, *group], turned))
    table = _stacked(tables, moving)
    table.attrs = {"a": first.title, "b": second.title}
    return table


def _in_order_of(first: Group, second: Group) -> Group:
    partners = match_subjects(first, second)
    if partners.keys() != second.graphs.keys():
        log.warning("paired in order: {} with {}, and so on".format(*next(iter(partners.items()))))
    return Group(second.title, graphs={name: second.graphs[name] for name in partners.values()})


def _check(first: Group, second: Group, graphs: int, distances: int) -> None:
    require(min(len(first.points), len(second.points)) <= 1, "only one side may be a range")
    require(graphs > 2, "one graph against one is no test: use compare, with a null model")
    results = graphs * (graphs - 1) // 2 * distances
    require(
        results <= MAX_PAIRS,
        f"that is {results:,} results, and the limit is {MAX_PAIRS:,}: choose fewer distances",
    )


def _rounds(
    fixed: Group, moving: Group, samples: int, runner: Runner, seed: int
) -> Iterator[tuple[list[Graph], list[list[Graph]]]]:
    """The fixed side's graphs, with those of as many of the other's points as memory allows."""
    real = [*fixed.graphs.values(), *moving.graphs.values()]
    ours = list(fixed.graphs.values()) or _drawn(
        fixed.points[0], range(samples), real, runner, seed
    )
    if moving.graphs:
        yield ours, [list(moving.graphs.values())]
        return
    # A point that is on both sides gives the second side the samples after the first's.
    numbers = {point.key: range(samples, 2 * samples) for point in fixed.points}
    nodes = max(point.likely_size[0] for point in moving.points)
    for points in batches(moving.points, max(1, graphs_a_round(nodes) // max(samples, len(ours)))):
        yield (
            ours,
            [_drawn(it, numbers.get(it.key, range(samples)), real, runner, seed) for it in points],
        )


def _drawn(
    point: Point, numbers: range, real: list[Graph], runner: Runner, seed: int
) -> list[Graph]:
    """Samples to set against any real graphs, under their labels if they all share those."""
    # Files may hold a sweep's samples. Avoiding those only when they show up would bias the test.
    graphs = runner.sample(point, seed, range(UNSEEN, UNSEEN + len(numbers)) if real else numbers)
    if len({graph.label_bytes for graph in real}) != 1:
        return graphs
    rng = labelling_generator(seed)
    return [with_labels_of(real[0], graph, rng) for graph in graphs]


def _warn(ours: list[Graph], theirs: list[Graph], real: list[Graph]) -> None:
    """Say what would make the answer mislead."""
    for trait, remedy in (("weighted", "`unweighted=True`"), ("directed", "`directed=False`")):
        if len({any(getattr(it, trait) for it in side) for side in (ours, theirs)}) == 2:
            log.warning(f"only one side is {trait}, which alone tells them apart: see {remedy}")
    if repeats := len(real) - len(set(real)):
        log.warning(
            f"{repeats:,} of the {len(real):,} networks repeat another exactly: "
            "the test takes each as a separate observation"
        )


def _evaluate(
    ours: list[Graph],
    theirs: list[list[Graph]],
    measures: Sequence[BoundDistance],
    runner: Runner,
    nodes: Nodes,
) -> Iterator[Outcomes]:
    """For each of their groups, the outcomes on `all_pairs` of ours and it together."""
    if nodes != "same" and len(theirs) > 1:  # one point's nodes must not bear on another's
        for group in theirs:
            yield from _evaluate(ours, [group], measures, runner, nodes)
        return
    graphs = [*ours, *(graph for group in theirs for graph in group)]
    template = all_pairs(len(ours) + len(theirs[0]))
    own = template[:, 1] < len(ours)
    mixed = template[~own]
    shifted = (mixed + (mixed >= len(ours)) * i * len(theirs[0]) for i in range(len(theirs)))
    pairs = np.concatenate([template[own], *shifted])
    found = runner.evaluate(graphs, pairs, measures, nodes)
    rows = np.argsort(np.argsort(~own, kind="stable"))
    for i in range(len(theirs)):
        yield found[rows + ~own * i * len(mixed)]


def _table(
    rows: list[dict[str, Any]], measures: Sequence[BoundDistance], graphs: list[Graph], turned: bool
) -> pd.DataFrame:
    for row, measure in zip(rows, measures, strict=True):
        notes = [row["note"], *(caveats(graphs, measure) if row["status"] == "ok" else [])]
        row |= {"distance": measure.label, "note": "; ".join(filter(None, notes))}
    table = pd.DataFrame(rows, columns=COLUMNS)
    for ends in (["within_a", "within_b"], ["graphs_a", "graphs_b"]) if turned else ():
        table[ends] = table[ends[::-1]].to_numpy()
    return table.sort_values("effect", ascending=False, kind="stable")


def _stacked(tables: list[pd.DataFrame], moving: Group) -> pd.DataFrame:
    """One table, led by the parameters that vary."""
    table, varying = pd.concat(tables, ignore_index=True), moving.varying
    for i, name in enumerate(varying):
        values = pd.Series([point.values[name] for point in moving.points])
        table.insert(i, name, values.repeat(len(tables[0])).to_numpy())
    return table
