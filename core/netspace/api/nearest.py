"""Which networks of a collection are most like a new one."""

from __future__ import annotations

import logging
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from netspace.api.inputs import GraphLike, Graphs, is_one_graph, load_dataset
from netspace.api.pairwise import WhenUndefined, pairwise
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import require
from netspace.engine.backends import ExecutorLike
from netspace.engine.runner import StoreLike, running
from netspace.graph.alignment import Nodes
from netspace.plugins.selection import DistanceLike

log = logging.getLogger("netspace")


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
    table = table.join(about.reset_index(drop=True), rsuffix="_")
    table.attrs = matrix.attrs
    return table
