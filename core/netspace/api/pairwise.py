"""A distance between all pairs of a set of graphs, or of two sets."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Hashable
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from netspace.api.compare import caveats, command_text
from netspace.api.inputs import Graphs, named_graphs
from netspace.common.arrays import Array, Ints
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import Failed, unknown
from netspace.common.notation import some_of
from netspace.common.outcomes import RESOLUTION, Missing, Outcomes
from netspace.engine.backends import ExecutorLike
from netspace.engine.runner import StoreLike, running
from netspace.graph.alignment import Nodes
from netspace.plugins.selection import DistanceLike, resolve_distance
from netspace.stats.matrices import all_pairs, cross_pairs, graphs_at_fault, square

WhenUndefined = Literal["raise", "drop", "empty"]

log = logging.getLogger("netspace")


@shared_parameters
def pairwise(
    graphs: Graphs,
    distance: DistanceLike,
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
) -> pd.DataFrame:
    """Compute one distance between every two graphs. Each graph is described once.

    Parameters
    ----------
    graphs : list, dict or path
        Graphs in a list or by name, or the path of a folder or a collection.
    $distance
    others : list, dict or path, optional
        A second set, for the columns.
    $nodes
    undefined : {"raise", "drop", "empty"}, default "raise"
        What to do if cells have no value: name the graphs at fault in an error, leave those
        graphs out, or leave the cells empty.
    $db $jobs $executor $max_nodes $progress $options

    Returns
    -------
    DataFrame
        With the graphs' names on its rows and columns. Without `others` it is exactly symmetric,
        with a zero diagonal.

    See Also
    --------
    map_networks : A tree and a map of such a table.

    Examples
    --------
    >>> pairwise({"path": nx.path_graph(4), "star": nx.star_graph(3)}, "JAC")
          path  star
    path   0.0   0.8
    star   0.8   0.0
    """
    if undefined not in get_args(WhenUndefined):
        raise unknown("choice for undefined cells", undefined, get_args(WhenUndefined))
    bound = resolve_distance(distance, max_nodes=max_nodes, **options)
    with running(command_text("matrix", [bound]), db, jobs, executor, progress) as runner:
        rows = named_graphs(graphs)
        if others is None:
            columns, names, members = rows, list(rows), list(rows.values())
            pairs = all_pairs(len(rows))
        else:
            columns = named_graphs(others)
            names, members = [*rows, *columns], [*rows.values(), *columns.values()]
            pairs = cross_pairs(len(rows), len(columns))
        outcomes = runner.evaluate(members, pairs, [bound], nodes)[:, 0]
    if notes := caveats(members, bound):
        log.info(f"{bound.label}: {'; '.join(notes)}")
    if bound.approximate:
        _report_noise(bound.label, outcomes[pairs[:, 0] != pairs[:, 1]])

    values = outcomes.values
    cells = square(len(rows), pairs, values) if others is None else values.reshape(len(rows), -1)
    table = pd.DataFrame(cells, index=list(rows), columns=list(columns), copy=False)
    if np.isnan(values).any():
        kept = _graphs_to_keep(bound.label, names, pairs, outcomes, undefined)
        table = table.loc[kept[: len(rows)], kept[-len(columns) :]]
    table.attrs = {"distance": bound.label, "failed": int(outcomes.having(Failed.status).sum())}
    return table


def _graphs_to_keep(
    label: str, names: list[Hashable], pairs: Ints, outcomes: Outcomes, choice: WhenUndefined
) -> Array:
    """Name the graphs that cause empty cells, and act on the user's choice."""
    empty = np.isnan(outcomes.values)
    at_fault = sorted(graphs_at_fault(len(names), pairs[empty]))
    reasons: Counter[Missing] = Counter(outcomes.missing[empty].tolist())
    failures = [reason for reason in reasons if reason.status == Failed.status]
    reason = failures[0] if failures else reasons.most_common(1)[0][0]

    def error(ending: str) -> Exception:
        return Missing(reason.status, f"{reason.note}. {ending}").error(label)

    named = f"At fault: {some_of([names[position] for position in at_fault])}"
    if choice == "raise":
        ways = '`undefined="drop"` leaves them out, and `undefined="empty"` leaves the cells empty'
        raise error(f"{named}. {ways}")
    done = "They are left out" if choice == "drop" else "Their cells are empty"
    log.warning(error(f"{named}. {done}"))
    kept = ~np.isin(np.arange(len(names)), at_fault if choice == "drop" else [])
    if not kept.any():
        raise error("That leaves no graph")
    return kept


def _report_noise(label: str, outcomes: Outcomes) -> None:
    noisy = outcomes[outcomes.noises > 0]
    if len(noisy.values):
        unresolved = int((noisy.values <= RESOLUTION * noisy.noises).sum())
        log.warning(
            f"{label}: the median noise is {np.median(noisy.noises):.2g}, and "
            f"{unresolved:,} of {len(noisy.values):,} pairs cannot be told apart"
        )
