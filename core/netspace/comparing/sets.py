"""All pairs of a set of graphs, or of two sets."""

from __future__ import annotations

import logging
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from netspace.arrays import Array, Floats, Ints
from netspace.comparing.alignment import Nodes
from netspace.comparing.engine import Settings, evaluate_pairs
from netspace.comparing.one_pair import caveats
from netspace.convert import as_graph
from netspace.errors import Failed, require, unknown
from netspace.graph import Graph
from netspace.machine import total_memory
from netspace.outcomes import RESOLUTION, Gap, Outcomes
from netspace.plugins.measures import Measure
from netspace.plugins.selection import DistanceLike, select_one

OnGaps = Literal["raise", "drop", "empty"]

MAX_PAIRS = 200_000_000
"""Those among 20,000 graphs."""
_BYTES_A_PAIR = 80

log = logging.getLogger("netspace")


def pairwise(
    graphs: Any,
    distance: DistanceLike,
    others: Any = None,
    *,
    nodes: Nodes = "same",
    undefined: OnGaps = "raise",
    db: Any = None,
    jobs: int | None = None,
    executor: Any = None,
    max_nodes: int | None = None,
    progress: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """One distance between every two graphs, as a symmetric table with a zero diagonal.

    `graphs` is a list, a dictionary by name, or a path to a folder or a collection. With `others`,
    the rows are `graphs` and the columns `others`. Where cells have no value, `undefined` says
    whether to raise and name the graphs at fault, `"drop"` those, or leave the cells `"empty"`.

    >>> pairwise({"path": nx.path_graph(4), "star": nx.star_graph(3)}, "JAC")
          path  star
    path   0.0   0.8
    star   0.8   0.0
    """
    if undefined not in get_args(OnGaps):
        raise unknown("choice for undefined cells", undefined, get_args(OnGaps))
    measure = select_one(distance, **options)
    rows = named_graphs(graphs)
    columns = rows if others is None else named_graphs(others)
    members = [*rows.values(), *(() if others is None else columns.values())]
    pairs = all_pairs(len(rows)) if others is None else cross_pairs(len(rows), len(columns))
    settings = Settings(db, jobs, executor, max_nodes, progress)
    command = f"matrix of {len(members):,} graphs"
    outcomes = evaluate_pairs(members, pairs, [measure], settings, nodes=nodes, command=command)[
        :, 0
    ]
    if notes := caveats(members, measure):
        log.info(f"{measure.label}: {'; '.join(notes)}")

    def table(cells: Floats) -> pd.DataFrame:
        matrix = square(len(rows), pairs, cells) if others is None else cells.reshape(len(rows), -1)
        return pd.DataFrame(matrix, index=list(rows), columns=list(columns), copy=False)

    found = table(outcomes.values)
    if measure.approximate:
        _report_noise(measure, outcomes[pairs[:, 0] != pairs[:, 1]])
    if np.isnan(outcomes.values).any():
        names = [*rows, *(() if others is None else columns)]
        kept = _handle_gaps(measure, names, pairs, outcomes, undefined)
        found = found.loc[kept[: len(rows)], kept[-len(columns) :]]
    found.attrs = {"distance": measure.label, "failed": int(outcomes.having(Failed.status).sum())}
    return found


def named_graphs(graphs: Any) -> dict[Any, Graph]:
    """A set of graphs by name: the keys of a mapping, the names of files, or else positions."""
    is_path = isinstance(graphs, str | os.PathLike)
    if not (is_path or isinstance(graphs, Mapping)):
        one = isinstance(graphs, Graph) or hasattr(graphs, "is_directed")
        require(isinstance(graphs, Iterable) and not one, "give a list or a dictionary of graphs")
        graphs = list(graphs)
        is_path = bool(graphs) and all(isinstance(it, str | os.PathLike) for it in graphs)
    if is_path:
        from netspace.files.reading import read_set

        graphs = read_set(graphs)
    require(len(graphs), "there are no graphs to compare")
    items = graphs.items() if isinstance(graphs, Mapping) else enumerate(graphs)
    return {name: as_graph(graph) for name, graph in items}


def all_pairs(count: int) -> Ints:
    """The pairs i ≤ j. A graph's pair with itself shows whether it has a value at all."""
    _check_size(count * (count - 1) // 2)
    return np.column_stack(np.triu_indices(count))


def cross_pairs(rows: int, columns: int) -> Ints:
    _check_size(rows * columns)
    return np.column_stack(
        [np.arange(rows).repeat(columns), rows + np.tile(np.arange(columns), rows)]
    )


def _check_size(pairs: int) -> None:
    limit = min(MAX_PAIRS, total_memory() // _BYTES_A_PAIR)
    require(pairs <= limit, f"that is {pairs:,} pairs, and the limit here is {limit:,}")


def square(count: int, pairs: Ints, values: Floats) -> Floats:
    """The symmetric matrix of the values of `all_pairs`, with exact zeros on its diagonal."""
    matrix = np.empty((count, count))
    matrix[pairs[:, 0], pairs[:, 1]] = matrix[pairs[:, 1], pairs[:, 0]] = values
    np.fill_diagonal(matrix, 0 * matrix.diagonal())
    return matrix


def graphs_at_fault(count: int, gapped: Ints) -> list[int]:
    """A few graphs whose removal leaves none of these pairs: the worst first, again and again."""
    culprits = sorted(set(gapped[gapped[:, 0] == gapped[:, 1], 0].tolist()))
    gapped = gapped[~np.isin(gapped, culprits).any(axis=1)]
    if not len(gapped):
        return culprits
    clashes = np.zeros((count, count), dtype=bool)
    clashes[gapped[:, 0], gapped[:, 1]] = clashes[gapped[:, 1], gapped[:, 0]] = True
    faults = clashes.sum(axis=1)
    while faults.max() > 0:
        culprits.append(worst := count - 1 - int(faults[::-1].argmax()))
        faults -= clashes[worst]
        faults[worst] = 0
    return culprits


def some_of(names: Sequence[Any], most: int = 8) -> str:
    shown = ", ".join(map(str, names[:most]))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def _handle_gaps(
    measure: Measure, names: list[Any], pairs: Ints, outcomes: Outcomes, choice: OnGaps
) -> Array:
    """Name the graphs that cause the gaps, and return which graphs to keep."""
    empty = np.isnan(outcomes.values)
    culprits = sorted(graphs_at_fault(len(names), pairs[empty]))
    gaps: Counter[Gap] = Counter(outcomes.gaps[empty].tolist())
    gap = next((it for it in gaps if it.status == Failed.status), gaps.most_common(1)[0][0])
    fault = f"{gap.note}. At fault: {some_of([names[i] for i in culprits])}"
    if choice == "raise":
        ways = "--undefined drop leaves them out, and --undefined empty leaves the cells empty"
        raise Gap(gap.status, f"{fault}. {ways} (undefined= in Python)").error(measure.label)
    done = "They are left out" if choice == "drop" else "Their cells are empty"
    log.warning(f"{Gap(gap.status, fault).error(measure.label)}. {done}")
    kept = ~np.isin(np.arange(len(names)), culprits if choice == "drop" else [])
    if not kept.any():
        raise Gap(gap.status, f"{gap.note}. That leaves no graph").error(measure.label)
    return kept


def _report_noise(measure: Measure, outcomes: Outcomes) -> None:
    noisy = outcomes[outcomes.noises > 0]
    if len(noisy.values):
        drowned = int((noisy.values <= RESOLUTION * noisy.noises).sum())
        log.warning(
            f"{measure.label}: the median noise is {np.median(noisy.noises):.2g}, and "
            f"{drowned:,} of {len(noisy.values):,} pairs cannot be told apart"
        )
