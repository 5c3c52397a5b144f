"""How far apart two ensembles, or two sets of networks, are, and which distances can tell."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netspace.api.cohort import PERMUTATIONS
from netspace.api.compare import caveats, command_text
from netspace.api.defaults import default_distances, meaningful
from netspace.api.groups import Group, SideLike, two_sides
from netspace.api.models import UNSEEN, graphs_a_round, labelling_generator, with_labels_of
from netspace.api.observations import (
    note_repeats,
    note_shared_subjects,
    refuse_copies,
    require_one_kind,
    require_within_limit,
)
from netspace.api.subjects import match_subjects
from netspace.api.symmetry import require_symmetry
from netspace.common.arrays import batches
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import require
from netspace.common.outcomes import Outcomes
from netspace.engine.backends import ExecutorLike
from netspace.engine.progress import progress_bar
from netspace.engine.runner import Runner, StoreLike, running
from netspace.graph.alignment import Nodes
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.options import Option, Range
from netspace.plugins.points import SEED, Point
from netspace.plugins.selection import Distances, resolve_distances
from netspace.stats.energy import PermutationTest
from netspace.stats.matrices import all_pairs
from netspace.stats.significance import LEVEL, holm

COLUMNS = [
    "distance",
    "within_a",
    "within_b",
    "between",
    "energy",
    "energy_sem",
    "effect",
    "effect_low",
    "effect_high",
    "p_value",
    "p_adjusted",
    "graphs_a",
    "graphs_b",
    "aligned",
    "status",
    "note",
]

_SAMPLES = Option("samples", int, allowed=Range(2, 10_000))

log = logging.getLogger("netspace")


@shared_parameters
def between(
    a: SideLike,
    b: SideLike | None = None,
    distances: Distances = None,
    *,
    by: str | None = None,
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
    """Test whether two groups of graphs differ, and rank the distances by how well they tell.

    Parameters
    ----------
    a, b : str, path, list, dict, graph or (ensemble, dict)
        An ensemble, as ``"ws n=200 k=8 p=0.1"`` or ``("ws", {"n": 200, ...})``; or graphs, as a
        list, a dictionary, a folder or a collection. One side may hold a range, and then each of
        its points is tested. Without `b`, `a` is a collection with two classes. Weights or
        direction that only one side has are ignored.
    $distances
        Where a side is given as graphs, the aligned ones are left out of it unless the two sides'
        nodes correspond. For signed or nearly complete weighted graphs it also has ``"COR"``.
    by : str, optional
        A column of the dataset `a` that has two values, which then make the two sides.
    samples : int, default 30
        The number of graphs to draw from an ensemble.
    permutations : int, default 9999
        The number of permutations of the graphs behind each p-value.
    paired : bool, default False
        Both sides hold the same subjects. They are matched on the part of their names that varies
        within a side, or in order if they have no names. One without a partner is left out.
    $seed $nodes $approximate
    reading : dict, optional
        Keywords of `read_set`, for a side that is a path.
    $db $jobs $executor $max_nodes $progress

    Returns
    -------
    DataFrame
        A row for each distance, sorted by `effect`, whose 95% interval runs from `effect_low` to
        `effect_high`. `energy` is 2·between − within_a − within_b. `p_value` is from permuting the
        graphs, and `p_adjusted` allows for having tried all the distances and all the points of
        a range. `aligned` marks the distances that match nodes by label.

    See Also
    --------
    plot_between : Draw the table.
    against_null : Whether one pair of graphs is closer than chance.

    Examples
    --------
    >>> between("gnp n=30 p=0.1", "gnp n=30 p=0.3", "DJS", permutations=99)[["distance", "p_value"]]
      distance  p_value
    0      DJS     0.01
    """
    samples, seed = _SAMPLES.coerce(samples), SEED.coerce(seed)
    permutations = PERMUTATIONS.coerce(permutations)
    with running("between", db, jobs, executor, progress) as runner:
        first, second = two_sides(a, b, by, **(reading or {}))
        if b is None:
            log.info(f"A is {first.title}, and B is {second.title}")
        if paired:
            partners = match_subjects(first, second)
            first, second = first.only(partners), second.only(partners.values())
        else:
            note_shared_subjects(first.graphs, second.graphs)
        real = [*first.graphs.values(), *second.graphs.values()]
        wanted = default_distances(real) if distances is None else distances
        chosen = resolve_distances(wanted, approximate=approximate, max_nodes=max_nodes)
        # A range goes last, so that the other side's own pairs serve several of its points.
        swapped = len(first.points) > 1
        fixed, moving = (second, first) if swapped else (first, second)
        sizes = len(fixed.graphs) or samples, len(moving.graphs) or samples
        _check(first, second, sum(sizes))
        require_within_limit(sum(sizes), len(chosen))
        note_repeats(real)
        test = PermutationTest(*sizes, paired, permutations, seed)
        _note_reach(test, len(moving.points))

        tables: list[pd.DataFrame] = []
        attrs: dict[Any, Any] = {"a": first.title, "b": second.title}
        if distances is not None:
            runner.reword("between", command_text("between", chosen))
        for sides in _rounds(fixed, moving, samples, runner, seed):
            is_first = not tables
            ours, *groups = _on_equal_terms(sides, tell=is_first)
            if is_first:
                if distances is None and real:
                    chosen = meaningful(chosen, ours, groups[0], nodes)
                named = [*_named(fixed, ours), *_named(moving, groups[0])]
                require_symmetry(runner, named, chosen, nodes)
            evaluated = _evaluate(ours, groups, chosen, runner, nodes)
            for group, outcomes in zip(groups, evaluated, strict=True):
                with progress_bar("permutations", permutations, runner.progress) as advance:
                    rows = test.rows(outcomes, advance)
                table = _table(rows, chosen, [*ours, *group], swapped)
                tables.append(table)
                if not moving.varying and table["effect"].notna().any():
                    best = table.index[0]
                    points = test.plane(outcomes[:, best])
                    attrs["map"] = {"distance": chosen[best].label, "points": points}
    table = _stacked(tables, moving)
    table.attrs = attrs
    return table


def _named(side: Group, graphs: list[Graph]) -> list[tuple[str, Graph]]:
    names = list(side.graphs) or [f"sample {number}" for number in range(len(graphs))]
    return [(f"{name} of {side.title}", graph) for name, graph in zip(names, graphs, strict=True)]


def _check(first: Group, second: Group, graphs: int) -> None:
    require(min(len(first.points), len(second.points)) <= 1, "only one side may be a range")
    require(graphs > 2, "one graph against one is no test: use compare, with a null model")
    for side in (first, second):
        require_one_kind(side.graphs)
        refuse_copies(side.graphs, f"keep one of each in {side.title}")


def _note_reach(test: PermutationTest, points: int) -> None:
    """A test that cannot be significant must not be read as showing that the sides are alike."""
    if (least := test.least_p_value * max(points, 1)) > LEVEL:
        remedy = "graphs or `samples=`" if test.splits <= test.permutations else "`permutations=`"
        log.warning(
            f"no difference could be significant, since no adjusted p-value can be much below "
            f"{min(least, 1):.2g}: that takes more {remedy}"
        )


def _rounds(
    fixed: Group, moving: Group, samples: int, runner: Runner, seed: int
) -> Iterator[list[list[Graph]]]:
    """The fixed side's graphs, then those of as many of the other's points as memory allows."""
    real = [*fixed.graphs.values(), *moving.graphs.values()]
    if fixed.graphs:
        ours = list(fixed.graphs.values())
    else:
        ours = _drawn(fixed.points[0], range(samples), real, runner, seed)
    if moving.graphs:
        yield [ours, list(moving.graphs.values())]
        return

    def draw(point: Point) -> list[Graph]:
        # A point that is on both sides gives the second side the samples after the first's.
        start = samples if any(point.key == other.key for other in fixed.points) else 0
        return _drawn(point, range(start, start + samples), real, runner, seed)

    most_nodes = max(point.likely_size[0] for point in moving.points)
    points_a_round = max(1, graphs_a_round(most_nodes) // max(samples, len(ours)))
    for points in batches(moving.points, points_a_round):
        yield [ours, *map(draw, points)]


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


def _on_equal_terms(sides: list[list[Graph]], *, tell: bool) -> list[list[Graph]]:
    """Without any weights or direction that a side lacks: those alone would tell it apart."""
    for trait, lost, without in (
        ("weighted", "the weights are", Graph.as_unweighted),
        ("directed", "direction is", Graph.as_undirected),
    ):
        having = [any(getattr(graph, trait) for graph in side) for side in sides]
        if any(having) and not all(having):
            sides = [list(map(without, side)) for side in sides]
            if tell:
                log.warning(f"only one side is {trait}, so {lost} ignored")
    return sides


def _evaluate(
    ours: list[Graph],
    groups: list[list[Graph]],
    distances: Sequence[BoundDistance],
    runner: Runner,
    nodes: Nodes,
) -> Iterator[Outcomes]:
    """For each group, the outcomes on `all_pairs` of our graphs and its own together."""
    if nodes != "same" and len(groups) > 1:  # one point's nodes must not bear on another's
        for group in groups:
            yield from _evaluate(ours, [group], distances, runner, nodes)
        return
    size = len(groups[0])
    pairs = all_pairs(len(ours) + size)
    among_ours = pairs[:, 1] < len(ours)
    shared, mixed = pairs[among_ours], pairs[~among_ours]
    # The pairs among our graphs are evaluated once, and the others again for each group.
    by_group = [
        np.where(mixed < len(ours), mixed, mixed + number * size) for number in range(len(groups))
    ]
    graphs = [*ours, *(graph for group in groups for graph in group)]
    outcomes = runner.evaluate(graphs, np.concatenate([shared, *by_group]), distances, nodes)
    for number in range(len(groups)):
        rows = np.empty(len(pairs), dtype=np.int64)
        rows[among_ours] = np.arange(len(shared))
        rows[~among_ours] = len(shared) + number * len(mixed) + np.arange(len(mixed))
        yield outcomes[rows]


def _table(
    rows: list[dict[str, Any]],
    distances: Sequence[BoundDistance],
    graphs: list[Graph],
    swapped: bool,
) -> pd.DataFrame:
    """The rows from the largest effect down, indexed by the distances' positions."""
    for row, distance in zip(rows, distances, strict=True):
        notes = [row["note"], *(caveats(graphs, distance) if row["status"] == "ok" else [])]
        row["note"] = "; ".join(filter(None, notes))
        row |= {"distance": distance.label, "aligned": distance.aligned}
    table = pd.DataFrame(rows, columns=COLUMNS)
    if swapped:
        for of_a, of_b in (("within_a", "within_b"), ("graphs_a", "graphs_b")):
            table[[of_a, of_b]] = table[[of_b, of_a]].to_numpy()
    return table.sort_values("effect", ascending=False, kind="stable")


def _stacked(tables: list[pd.DataFrame], moving: Group) -> pd.DataFrame:
    """One table, led by the parameters that vary, and adjusted for the number of points."""
    by_point = np.array([table["p_adjusted"].sort_index() for table in tables], dtype=float)
    # A point counts under every distance, even under one that has no value there.
    adjusted = np.where(np.isnan(by_point), np.nan, holm(np.nan_to_num(by_point, nan=1)))
    for table, by_distance in zip(tables, adjusted, strict=True):
        table["p_adjusted"] = by_distance[table.index]
    table = pd.concat(tables, ignore_index=True)
    for position, name in enumerate(moving.varying):
        values = pd.Series([point.values[name] for point in moving.points])
        table.insert(position, name, values.repeat(len(tables[0])).to_numpy())
    return table
