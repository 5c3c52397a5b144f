"""Where two graphs differ, or which parts of a cohort's graphs go with a column."""

from __future__ import annotations

import logging
import os
from pathlib import Path
from typing import Any, cast

import numpy as np
import pandas as pd

from netspace.api.cohort import TableLike
from netspace.api.compare import caveats, command_text
from netspace.api.defaults import aligned_default, correspondence, default_distance
from netspace.api.explain_cohort import Level, explain_cohort
from netspace.api.inputs import GraphLike, Graphs, as_graph
from netspace.api.shares import EdgeChanges, entry_shares, node_shares, pair_shares
from netspace.common.arrays import Array, Floats, Ints
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import Undefined, require, unknown
from netspace.engine.backends import ExecutorLike
from netspace.engine.runner import Runner, StoreLike, running
from netspace.graph.alignment import Nodes, align
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.selection import DistanceLike, resolve_distance

_DRAWN_NODES, _DRAWN_EDGES = 300, 700

log = logging.getLogger("netspace")


@shared_parameters
def explain(
    g: GraphLike | Graphs,
    h: GraphLike | None = None,
    distance: DistanceLike | None = None,
    *,
    table: TableLike = None,
    by: str | None = None,
    level: Level | None = None,
    nodes: Nodes = "same",
    db: StoreLike | None = None,
    jobs: int | None = None,
    executor: ExecutorLike | None = None,
    max_nodes: int | None = None,
    progress: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Find where two graphs differ, or which parts of many go with a column of a table.

    Parameters
    ----------
    g, h : graph-like
        Anything that `as_graph` takes. With `by`, `g` is a set of graphs, and there is no `h`.
    $distance
        The default is that of `pairwise`, or an aligned one if `level` is given.
    table : DataFrame or path, optional
        For a set: a row for each graph.
    by : str, optional
        For a set: the column of interest. `explain_cohort` lists the other options of a set.
    level : {"nodes", "edges", "subnetworks"}, optional
        What an aligned distance is split among, or what is tested. The default is the nodes.
    $nodes $db $jobs $executor $max_nodes $progress $options

    Returns
    -------
    DataFrame
        A row for each `node`, or for each `source` and `target`, with its `share` of the distance.
        For a distance that is not aligned, a row for each entry of the two descriptors. The shares
        add up to 1, and the largest come first.

    Raises
    ------
    Undefined
        If the distance has no value, or is 0.

    See Also
    --------
    plot_explanation : Draw the table.

    Examples
    --------
    >>> explain(nx.path_graph(4), nx.cycle_graph(4), "JAC", level="edges")
       source  target    a    b  change  share
    0       0       3  0.0  1.0  gained    1.0
    """
    if by is not None:
        require(
            h is None and distance is None,
            "with `by=`, give one set of graphs and no distance: the edges' own weights are tested",
        )
        shared: dict[str, Any] = {"nodes": nodes, "db": db, "progress": progress, **options}
        return explain_cohort(cast(Graphs, g), table, by=by, level=level or "nodes", **shared)
    require(h is not None and table is None, "give two graphs, or a set of them and `by=`")
    if level not in (None, "nodes", "edges"):
        raise unknown("level for two graphs", str(level), ["nodes", "edges"])
    graphs = [as_graph(g), as_graph(h)]
    if distance is None:
        distance, reason = aligned_default(graphs) if level else default_distance(graphs, (), nodes)
        log.info(f"the distance is {distance.label}, since {reason}")
    bound = resolve_distance(distance, max_nodes=max_nodes, **options)
    require(not bound.approximate, "an estimate cannot be explained: leave out `approximate=True`")
    require(
        bound.aligned or not level,
        f"{bound.label} does not match nodes by label, so {level} have no share of it: leave out "
        "`level=` to see its descriptors, or choose an aligned distance",
    )
    command = command_text("explain", [bound])
    # The shares need the descriptors that the value came from.
    with running(command, db, jobs, executor, progress, remember=True) as runner:
        found = _explain_pair(runner, graphs, bound, level, nodes)
    found.attrs["names"] = [_name(given, side) for given, side in ((g, "A"), (h, "B"))]
    return found


def _explain_pair(
    runner: Runner, graphs: list[Graph], distance: BoundDistance, level: str | None, nodes: Nodes
) -> pd.DataFrame:
    outcomes = runner.evaluate(graphs, np.array([[0, 1]]), [distance], nodes)
    if missing := outcomes.missing[0, 0]:
        raise missing.error(distance.label)
    if not outcomes.values.item():
        raise Undefined(f"{distance.label} is 0 between these graphs: there is nothing to explain")
    if notes := caveats(graphs, distance):
        log.info(f"{distance.label}: {'; '.join(notes)}")

    g, h = align(graphs, nodes)
    changes = EdgeChanges.seen_by(distance, g, h) if g.label_bytes == h.label_bytes else None
    by_node: Floats | None = None
    if changes is None or not distance.aligned:
        table = entry_shares(runner, distance, *graphs)
    elif level == "edges":
        codes, shares = pair_shares(runner, distance, changes)
        table = _edge_table(changes, codes, shares)
        ends = np.concatenate(np.divmod(codes[codes >= 0], g.n))
        by_node = np.bincount(ends, np.tile(shares[codes >= 0], 2) / 2, g.n).astype(float)
    else:
        by_node = node_shares(runner, distance, changes)
        table = _node_table(changes, by_node)
    table = table.sort_values("share", ascending=False, kind="stable", ignore_index=True)
    table.attrs |= {"distance": distance.label, "value": outcomes.values.item()}
    if changes and (distance.aligned or correspondence([g, h]).holds):
        table.attrs["drawing"] = _drawing(changes, by_node)
    return table


def _kinds_of_change(a: Floats, b: Floats) -> Array:
    cases = {
        "none": (a == 0) & (b == 0),
        "gained": a == 0,
        "lost": b == 0,
        "higher": b > a,
        "lower": b < a,
    }
    return np.select(list(cases.values()), list(cases), "kept")


def _node_table(changes: EdgeChanges, shares: Floats) -> pd.DataFrame:
    kinds = _kinds_of_change(changes.a, changes.b)
    counts = {kind: changes.at_nodes(kinds == kind).astype(int) for kind in ("gained", "lost")}
    kept = changes.at_nodes((changes.a != 0) & (changes.b != 0)).astype(int)
    return pd.DataFrame({"node": changes.graphs[0].labels, **counts, "kept": kept, "share": shares})


def _edge_table(changes: EdgeChanges, codes: Ints, shares: Floats) -> pd.DataFrame:
    labels = pd.Series(changes.graphs[0].labels, dtype=object if -1 in codes else None)
    sources, targets = (
        labels.reindex(np.where(codes < 0, -1, end)).to_numpy() for end in divmod(codes, changes.n)
    )
    weights = pd.DataFrame({"a": changes.a, "b": changes.b}, index=changes.codes)
    a, b = weights.reindex(codes, fill_value=0).to_numpy().T
    columns = {"a": a, "b": b, "change": _kinds_of_change(a, b), "share": shares}
    return pd.DataFrame({"source": sources, "target": targets, **columns})


def _drawing(changes: EdgeChanges, shares: Floats | None) -> dict[str, Any]:
    """As much of the two graphs as a figure can show: the nodes and edges that changed most."""
    gaps = np.abs(changes.a - changes.b)
    importance = changes.at_nodes(gaps) if shares is None else shares
    sources, targets = changes.ends
    beside = np.maximum(importance[sources], importance[targets])
    # Among nodes that did not change, the neighbours of those that did give the most context.
    order = np.lexsort((-changes.at_nodes(beside), -importance))[:_DRAWN_NODES]
    places = np.full(changes.n, -1)
    places[order] = np.arange(len(order))
    inside = np.flatnonzero((places[sources] >= 0) & (places[targets] >= 0))
    pairs = inside[np.lexsort((-beside[inside], -gaps[inside]))[:_DRAWN_EDGES]]
    if 0 < len(pairs) < len(changes.codes):  # or nodes would look isolated that are not
        order = order[np.isin(order, [sources[pairs], targets[pairs]])]
        places[order] = np.arange(len(order))
    return {
        "nodes": changes.graphs[0].labels[order].tolist(),
        "importance": importance[order].tolist(),
        "sources": places[sources[pairs]].tolist(),
        "targets": places[targets[pairs]].tolist(),
        "changes": _kinds_of_change(changes.a[pairs], changes.b[pairs]).tolist(),
        "whole": (changes.n, len(changes.codes)),
    }


def _name(given: object, side: str) -> str:
    return Path(given).name if isinstance(given, str | os.PathLike) else side
