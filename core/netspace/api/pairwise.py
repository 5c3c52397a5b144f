"""A distance between all pairs of a set of graphs or of two sets, and the nearest among them."""

from __future__ import annotations

import logging
import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Literal, cast, get_args, overload

import numpy as np
import pandas as pd

from netspace.api.compare import caveats, command_text
from netspace.api.defaults import default_distance
from netspace.api.inputs import GraphLike, Graphs, is_one_graph, load_dataset, named_graphs
from netspace.api.symmetry import require_symmetry
from netspace.common.arrays import Array, Floats
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import Failed, require, unknown
from netspace.common.machine import total_memory
from netspace.common.notation import some_of, split_names
from netspace.common.outcomes import RESOLUTION
from netspace.engine.backends import ExecutorLike
from netspace.engine.pair_sets import Matrix
from netspace.engine.runner import StoreLike, running
from netspace.graph.alignment import Nodes
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.selection import (
    DistanceLike,
    Distances,
    is_group,
    resolve_distance,
    resolve_distances,
)
from netspace.stats.matrices import DistanceTable, check_size, graphs_at_fault

WhenUndefined = Literal["raise", "drop", "empty"]

_BYTES_A_CELL = 9
"""A value, and the mark that it is still wanted."""

log = logging.getLogger("netspace")


@overload
def pairwise(
    graphs: Graphs, distance: DistanceLike | None = ..., others: Graphs | None = ..., **options: Any
) -> pd.DataFrame: ...
@overload
def pairwise(
    graphs: Graphs, distance: Iterable[DistanceLike], others: Graphs | None = ..., **options: Any
) -> dict[str, pd.DataFrame]: ...
@shared_parameters
def pairwise(
    graphs: Graphs,
    distance: Distances = None,
    others: Graphs | None = None,
    *,
    nodes: Nodes = "same",
    undefined: WhenUndefined = "raise",
    db: StoreLike | None = None,
    jobs: int | None = None,
    executor: ExecutorLike | None = None,
    max_nodes: int | None = None,
    progress: bool = False,
    **options: Any,
) -> pd.DataFrame | dict[str, pd.DataFrame]:
    """Compute a distance between every two graphs. Each graph is described once.

    Parameters
    ----------
    graphs : list, dict or path
        Graphs in a list or by name, or the path of a folder or a collection.
    distance : str, Distance, function or a list of those, optional
        A name or label such as ``"POR"``, an `ns.Distance`, or a symmetric function of two networkx
        graphs. Several share their descriptors. The default is chosen for the graphs, and logged:
        ``"JAC"`` if their nodes correspond, ``"COR"`` for correlation matrices, or else ``"LPD"``.
    others : list, dict or path, optional
        A second set, for the columns.
    $nodes
    undefined : {"raise", "drop", "empty"}, default "raise"
        What to do if cells have no value: name the graphs at fault in an error, leave those
        graphs out, or leave the cells empty.
    $db $jobs $executor $max_nodes $progress $options

    Returns
    -------
    DataFrame or dict of str to DataFrame
        With the graphs' names on its rows and columns. Without `others` it is exactly symmetric,
        with a zero diagonal. A list of distances, or a text that names several, gives a table for
        each by its label.

    See Also
    --------
    map_networks : A tree and a map of such a table.

    Examples
    --------
    >>> pairwise({"path": nx.path_graph(4), "star": nx.star_graph(3)}, "JAC")
          path  star
    path   0.0   0.8
    star   0.8   0.0
    >>> list(pairwise([nx.path_graph(4), nx.star_graph(3)], ["JAC", "POR"]))
    ['JAC', 'POR']
    """
    if undefined not in get_args(WhenUndefined):
        raise unknown("choice for undefined cells", undefined, get_args(WhenUndefined))
    with running("matrix", db, jobs, executor, progress) as runner:
        rows = named_graphs(graphs)
        columns = {} if others is None else named_graphs(others)
        named = [*rows.items(), *columns.items()]
        check_size(len(rows) * len(columns) or math.comb(len(rows), 2))
        if distance is None:
            default, reason = default_distance(rows.values(), columns.values(), nodes)
            chosen = _with_shared_options(default, max_nodes, options)
            log.info(f"the distance is {chosen[0].label}, since {reason}")
        elif _names_several(distance):
            chosen = _with_shared_options(distance, max_nodes, options)
        else:
            chosen = [
                resolve_distance(cast(DistanceLike, distance), max_nodes=max_nodes, **options)
            ]
        runner.reword("matrix", command_text(f"matrix of {len(named):,} graphs", chosen))
        require_symmetry(runner, named, chosen, nodes)
        _check_memory(len(rows) * len(columns or rows), len(chosen))
        matrices = runner.evaluate_matrices([*rows.values()], [*columns.values()], chosen, nodes)
    layout = _Layout(rows, columns, nodes)
    tables = {
        bound.label: _table(layout, bound, matrix, undefined)
        for bound, matrix in zip(chosen, matrices, strict=True)
    }
    return tables if _names_several(distance) else tables[chosen[0].label]


@shared_parameters
def suitable_distance(graphs: Graphs, *, nodes: Nodes = "same") -> str:
    """Name the distance that `pairwise` takes for these graphs by default, and log the reason.

    Parameters
    ----------
    graphs : list, dict or path
        Graphs in a list or by name, or the path of a folder or a collection.
    $nodes

    Returns
    -------
    str
        The distance's label.

    Examples
    --------
    >>> suitable_distance([nx.path_graph(9), nx.cycle_graph(9)])
    'JAC'
    """
    default, reason = default_distance(load_dataset(graphs).values(), (), nodes)
    log.info(f"the distance is {default.label}, since {reason}")
    return default.label


@dataclass(frozen=True)
class _Layout:
    """The graphs of a table. A square table has no `columns`."""

    rows: dict[Hashable, Graph]
    columns: dict[Hashable, Graph]
    nodes: Nodes


def _check_memory(cells: int, distances: int) -> None:
    needed = _BYTES_A_CELL * cells * distances
    require(
        needed <= total_memory(),
        f"{distances} such matrices need {needed / 1e9:,.1f} GB, which is more than there is here: "
        "ask for fewer distances at a time",
    )


def _names_several(distance: Distances) -> bool:
    if isinstance(distance, str):
        return is_group(distance) or len(split_names(distance)) > 1
    return isinstance(distance, Iterable)


def _with_shared_options(
    distances: Distances, max_nodes: int | None, options: dict[str, Any]
) -> list[BoundDistance]:
    """`approximate` is the only option that suits whatever distances there are."""
    own = [name for name in options if name != "approximate"]
    require(
        not own,
        f'{some_of(own)}: give an option with the name of its distance, as in "NAME:option=value"',
    )
    return resolve_distances(distances, max_nodes=max_nodes, **options)


def _table(
    layout: _Layout, distance: BoundDistance, matrix: Matrix, undefined: WhenUndefined
) -> pd.DataFrame:
    """One distance's table, with a line in the log for anything that its reader should know."""
    rows, columns, cells = layout.rows, layout.columns or layout.rows, matrix.values
    if notes := caveats([*rows.values(), *layout.columns.values()], distance):
        log.info(f"{distance.label}: {'; '.join(notes)}")
    if distance.approximate and matrix.estimates:
        _report_noise(distance.label, *np.concatenate(matrix.estimates, axis=1))

    if not layout.columns:
        np.fill_diagonal(cells, np.where(np.isnan(cells.diagonal()), np.nan, 0))
    table = pd.DataFrame(cells, index=list(rows), columns=list(columns), copy=False)
    if matrix.reasons:
        kept = _graphs_to_keep(layout, distance.label, matrix, undefined)
        table = table.loc[kept[: len(rows)], kept[-len(columns) :]]
    table = DistanceTable(table)
    failed = (count for reason, count in matrix.reasons.items() if reason.status == Failed.status)
    table.attrs = {"distance": distance.label, "failed": sum(failed)}
    return table


def _graphs_to_keep(layout: _Layout, label: str, matrix: Matrix, choice: WhenUndefined) -> Array:
    """Name the graphs that cause empty cells, and act on the user's choice."""
    names = [*layout.rows, *layout.columns]
    empty = np.isnan(matrix.values)
    if layout.columns:
        gaps = np.argwhere(empty) + np.array([0, len(layout.rows)])
    else:
        gaps = np.argwhere(np.triu(empty))
    at_fault = sorted(graphs_at_fault(len(names), gaps))
    sound = ~np.isin(np.arange(len(names)), at_fault)
    reason = matrix.main_reason

    def error(ending: str) -> Exception:
        return replace(reason, note=f"{reason.note}. {ending}").error(label)

    named = f"At fault: {some_of([names[position] for position in at_fault])}"
    if choice == "raise":
        sets = np.split(sound, [len(layout.rows)]) if layout.columns else [sound]
        if any(in_set.mean() < 0.5 for in_set in sets):
            raise error(f"That concerns most of the graphs. {_other_ways(layout, label)}")
        ways = '`undefined="drop"` leaves them out, and `undefined="empty"` leaves the cells empty'
        raise error(f"{named}. {ways}")
    if choice == "drop" and not sound.any():
        raise error("That leaves no graph")
    done = "They are left out" if choice == "drop" else "Their cells are empty"
    log.warning(error(f"{named}. {done}"))
    return sound if choice == "drop" else np.ones_like(sound)


def _other_ways(layout: _Layout, label: str) -> str:
    """What to do where leaving out the graphs at fault would leave too little."""
    default, _ = default_distance(layout.rows.values(), layout.columns.values(), layout.nodes)
    example = "" if default.label == label else f', such as `distance="{default.label}"`'
    return f'Choose another distance{example}, or leave the cells empty with `undefined="empty"`'


def _report_noise(label: str, values: Floats, noises: Floats) -> None:
    unresolved = int((values <= RESOLUTION * noises).sum())
    log.warning(
        f"{label}: the median noise is {np.median(noises):.2g}, and "
        f"{unresolved:,} of {len(values):,} pairs cannot be told apart"
    )


@shared_parameters
def nearest(
    graphs: Graphs | GraphLike,
    against: Graphs,
    distance: DistanceLike | None = None,
    count: int = 5,
    *,
    nodes: Nodes = "same",
    undefined: WhenUndefined = "raise",
    db: StoreLike | None = None,
    jobs: int | None = None,
    executor: ExecutorLike | None = None,
    max_nodes: int | None = None,
    progress: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Find each graph's nearest neighbours in a collection, reusing any stored descriptors.

    Parameters
    ----------
    graphs : graph-like, list, dict or path
        One graph, or anything that `load_dataset` takes.
    against : list, dict, path or str
        The collection, such as ``"@NAME"``.
    distance : str, Distance or function, optional
        One distance, with the default of `pairwise`.
    count : int, default 5
        How many neighbours to give for each graph. Ties are in the collection's order.
    $nodes
    undefined : {"raise", "drop", "empty"}, default "raise"
        As in `pairwise`. A pair without a value is never a neighbour.
    $db $jobs $executor $max_nodes $progress $options

    Returns
    -------
    DataFrame
        `graph`, `rank`, `neighbour`, `distance` and `value`, then the neighbour's annotations.

    Examples
    --------
    >>> known = {"star": nx.star_graph(5), "ring": nx.cycle_graph(6)}
    >>> nearest(nx.path_graph(6), known, "DJS", 1)["neighbour"].tolist()
    ['ring']
    """
    require(isinstance(count, Integral) and count > 0, f"ask for 1 neighbour or more, not {count}")
    new: Any = [graphs] if is_one_graph(graphs) or getattr(graphs, "ndim", None) == 2 else graphs
    with running("", db, jobs, executor, progress):
        collection = load_dataset(against)
        matrix = pairwise(
            new,
            distance,
            collection,
            nodes=nodes,
            undefined=undefined,
            max_nodes=max_nodes,
            **options,
        )
    require(isinstance(matrix, pd.DataFrame), "neighbours are found by one distance, not several")
    values = matrix.to_numpy()
    order = np.argsort(values, axis=1, kind="stable")  # which puts empty cells last
    ranked = np.take_along_axis(values, order[:, : count + 1], axis=1)
    if ranked.shape[1] > count and (ranked[:, count - 1] == ranked[:, count]).any():
        log.info("more graphs are exactly as near as the last neighbour that is listed")
    rows, ranks = np.nonzero(~np.isnan(ranked[:, :count]))
    neighbours = matrix.columns[order[rows, ranks]]
    table = pd.DataFrame(
        {
            "graph": matrix.index[rows],
            "rank": ranks + 1,
            "neighbour": neighbours,
            "distance": matrix.attrs["distance"],
            "value": ranked[rows, ranks],
        }
    )
    about = pd.DataFrame(collection.annotations, index=list(collection)).loc[neighbours]
    for column, cells in about.items():
        table[f"{column}_" if column in table else column] = cells.to_numpy()
    table.attrs = matrix.attrs
    return table
