"""The edges, nodes and subnetworks of a cohort that go with a column of its table."""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from netspace.api.cohort import PERMUTATIONS, ColumnNames, TableLike, about, load_cohort
from netspace.api.defaults import correspondence
from netspace.api.inputs import Graphs
from netspace.common.arrays import Floats, Ints, distinct
from netspace.common.docstrings import shared_parameters
from netspace.common.errors import InputError, require, unknown
from netspace.common.machine import total_memory
from netspace.common.notation import some_of
from netspace.common.output import replacing
from netspace.engine.progress import progress_bar
from netspace.engine.runner import StoreLike, running
from netspace.graph.alignment import Nodes, align
from netspace.graph.dataset import Dataset
from netspace.graph.graph import Graph
from netspace.plugins.options import Option, Range
from netspace.plugins.points import SEED
from netspace.stats.design import Design
from netspace.stats.edges import EdgeModel
from netspace.stats.findings import edges_of, ends_of
from netspace.stats.significance import Advance

Level = Literal["nodes", "edges", "subnetworks"]

_T_THRESHOLD = Option("t_threshold", float, allowed=Range(0.5, 100))
_BYTES_A_VALUE = 48
"""The weights, their residuals and the temporary copies of those."""
_MOST_GROUPS_CHECKED = 12
_MOST_SYSTEMS = 20
_NAME_HEADINGS = ("name", "label", "region", "structure")
_SYSTEM_HEADINGS = ("system", "network", "module", "community", "lobe", "macrostructure")

log = logging.getLogger("netspace")


@shared_parameters
def explain_cohort(
    graphs: Graphs,
    table: TableLike = None,
    *,
    by: str,
    adjust: ColumnNames = (),
    subject: str | None = None,
    level: Level = "nodes",
    t_threshold: float = 3.0,
    node_table: TableLike = None,
    node_name: str | None = None,
    node_system: str | None = None,
    categorical: ColumnNames = (),
    numeric: ColumnNames = (),
    permutations: int = 4_999,
    seed: int = 0,
    nodes: Nodes = "same",
    trust_labels: bool = False,
    reading: Mapping[str, Any] | None = None,
    db: StoreLike | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Find the nodes, edges or subnetworks whose weights go with a column of a table.

    Parameters
    ----------
    graphs : list, dict, Dataset, path or "@NAME"
        Graphs whose nodes correspond. A missing edge has the weight 0.
    table, by, adjust, subject
        As in `regress`.
    level : {"nodes", "edges", "subnetworks"}, default "nodes"
        What a row of the result is. A subnetwork is a component of the edges past `t_threshold`.
    t_threshold : float, default 3
        The |t| that an edge of a subnetwork exceeds. With more than two groups, its F is as rare.
    node_table : DataFrame or path, optional
        A row for each node, with its label. The graphs' own node attributes serve without one.
    node_name, node_system : str, optional
        Its columns of names and of systems, if they are not the ones that get picked.
    categorical, numeric
        As in `regress`.
    permutations : int, default 4999
        The number of permutations behind each p-value.
    $seed
    nodes : {"same", "union", "common"}, default "same"
        Where the graphs' nodes differ: refuse them, take missing nodes as isolated, or keep those
        that all have.
    trust_labels : bool, default False
        Take a label to mean one node in every graph, though the graphs share too little to show it.
    reading : dict, optional
        Keywords of `load_dataset`, such as `where` and the options for files.
    db : str, path or Store, optional
        The store that has ``"@NAME"``.
    $progress

    Returns
    -------
    DataFrame
        The strongest first: by `node`, by `source` and `target`, or by `subnetwork` with its number
        of `edges`. `share` is the row's part of the column's sum of squares, and `p_adjusted`
        holds the chance of any false finding among all the rows.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> usual, ill = rng.random((6, 6)), np.arange(20) % 2
    >>> scans = usual + rng.normal(0, 0.05, (20, 6, 6))
    >>> scans[:, 2, 4] += ill
    >>> data = ns.Dataset(scans + scans.mT).with_columns({"ill": ill})
    >>> explain_cohort(data, by="ill", level="edges")[["source", "target", "p_adjusted"]].head(1)
       source  target  p_adjusted
    0       2       4      0.0002
    """
    if level not in get_args(Level):
        raise unknown("level", str(level), get_args(Level))
    permutations, seed = PERMUTATIONS.coerce(permutations), SEED.coerce(seed)
    t_threshold = _T_THRESHOLD.coerce(t_threshold)
    with running("explain", db, None, None, progress) as runner:
        dataset, design = load_cohort(
            graphs, table, by, adjust, subject, categorical, numeric, reading
        )
        shown = runner.progress
    members = _on_one_node_set(dataset, nodes)
    if not trust_labels:
        _require_correspondence(members, design)
    known = _node_facts(members, node_table, node_name, node_system)
    if level == "nodes":
        _require_room(permutations * len(known), f"{permutations:,} permutations of every node")
    codes, weights = _edge_weights(members)
    fit = EdgeModel(weights, design, permutations, seed)
    _report(fit)
    ends = np.column_stack(np.divmod(codes[fit.tested], len(known)))

    with progress_bar("permutations", permutations * fit.rounds, shown) as advance:
        if level == "nodes":
            found = _node_rows(fit, ends, known, advance)
        elif level == "edges":
            found = _edge_rows(fit, ends, known, advance)
        else:
            found = _subnetwork_rows(fit, ends, known, t_threshold, advance)
    found.attrs |= about(design)
    found.attrs |= {"level": level, "effect": _effect(fit), "directed": members[0].directed}
    return found


def _on_one_node_set(dataset: Dataset, nodes: Nodes) -> Sequence[Graph]:
    names, members = list(dataset), align(list(dataset.values()), nodes)
    for name, graph in zip(names, members, strict=True):
        if graph.label_bytes != members[0].label_bytes:
            labels = [set(map(str, each.labels.tolist())) for each in (graph, members[0])]
            raise InputError(
                f"the nodes do not correspond: only one of {names[0]} and {name} has "
                f"{some_of(sorted(labels[0] ^ labels[1]), 4)}. If a label means the same node in "
                'every graph, use `nodes="union"` or `nodes="common"`'
            )
        require(
            graph.directed == members[0].directed,
            f"only one of {names[0]} and {name} is directed: see `directed=False`",
        )
    return members


def _require_correspondence(graphs: Sequence[Graph], design: Design) -> None:
    """Also across groups: one with its nodes in another order would differ everywhere."""
    remedy = "If a label does mean the same node in every graph, give `trust_labels=True`"
    found, by = correspondence(graphs), design.terms[0]
    require(found.holds, f"{found}, so no edge can be followed from graph to graph. {remedy}")
    if not 2 <= len(by.levels) <= _MOST_GROUPS_CHECKED:
        return
    against_rest = {}
    for number, name in enumerate(by.levels):
        sides = (np.flatnonzero(side) for side in (by.values == number, by.values != number))
        ours, theirs = ([graphs[position] for position in side.tolist()] for side in sides)
        against_rest[name] = correspondence(ours, theirs)
    worst = min(against_rest, key=lambda name: against_rest[name].correlation)
    require(
        against_rest[worst].holds,
        f"between {by.name}={worst} and the other graphs, {against_rest[worst]}. {remedy}",
    )


def _require_room(values: int, what: str) -> None:
    needed, limit = values * _BYTES_A_VALUE, total_memory()
    require(needed <= limit, f"{what} need {needed / 1e9:,.0f} GB, of {limit / 1e9:,.0f} GB here")


def _edge_weights(graphs: Sequence[Graph]) -> tuple[Ints, Floats]:
    """The edges that any graph has, and each graph's weights on them."""
    codes = distinct(np.concatenate([graph.codes for graph in graphs]), reuse=True)
    _require_room(len(graphs) * len(codes), f"{len(graphs):,} graphs on {len(codes):,} edges")
    weights = np.zeros((len(graphs), len(codes)))
    for row, graph in zip(weights, graphs, strict=True):
        row[np.searchsorted(codes, graph.codes)] = graph.edge_weights
    return codes, weights


def _node_facts(
    graphs: Sequence[Graph], node_table: TableLike, name: str | None, system: str | None
) -> pd.DataFrame:
    """A row for each node: its label as `node`, and its `name` and `system` where known."""
    if node_table is not None:
        from netspace.io.frames import NodeTable

        notes: list[str] = []
        bare = graphs[0].with_attributes({})
        graphs = [NodeTable.load(node_table, None).annotate(bare, notes, allow_missing=False)]
        for note in notes:
            log.info(note)
    attributes = pd.DataFrame(index=range(graphs[0].n))
    for graph in graphs:  # on the union of the nodes, each graph knows only its own
        if graph.attributes and (attributes.empty or attributes.isna().any(axis=None)):
            attributes = attributes.combine_first(pd.DataFrame(dict(graph.attributes)))
    counts = attributes.select_dtypes(exclude="number").nunique().sort_values(kind="stable")[::-1]
    like_names = counts[2 * counts >= len(attributes)]
    like_systems = counts[counts.between(2, min(_MOST_SYSTEMS, (len(attributes) - 1) // 2))]
    picked = {
        "name": name or _pick(attributes, _NAME_HEADINGS, like_names),
        "system": system or _pick(attributes, _SYSTEM_HEADINGS, like_systems),
    }
    facts = pd.DataFrame({"node": graphs[0].labels})
    for role, column in picked.items():
        if column is not None:
            if column not in attributes:
                raise unknown("column of the node table", column, attributes.columns)
            facts[role] = attributes[column]
            if column != role and column not in (name, system):
                log.info(f"the nodes' {role}s are from {column!r}: `node_{role}=` picks another")
    return facts


def _pick(attributes: pd.DataFrame, usual: Sequence[str], fitting: pd.Series[int]) -> str | None:
    """The column with one of the usual headings, or else the first of those that would fit."""
    headings = {heading.casefold(): heading for heading in attributes.columns}
    candidates = [*(headings[each] for each in usual if each in headings), *fitting.index]
    return candidates[0] if candidates else None


def _report(fit: EdgeModel) -> None:
    reason = "vary only as the other columns do" if fit.others.size else "do not vary"
    if fit.model.stratum != "graphs":
        reason += f" {fit.model.stratum}"
    require(fit.tested.any(), f"there is nothing to test: the edges' weights {reason}")
    if idle := int((~fit.tested).sum()):
        log.info(f"{idle:,} of {len(fit.tested):,} edges are left out, since they {reason}")
    if fit.df == 1:
        log.info(f"an effect is {_effect(fit)}")
    if "flip" in fit.schemes and fit.model.stratum != "within subjects":
        log.info(
            f"the graphs that weigh most in {fit.term.name} are the noisier ones, which makes F "
            f"{fit.inflation:.2f} times too large: the p-values allow for that"
        )


def _effect(fit: EdgeModel) -> str:
    levels = fit.term.levels
    if len(levels) > 2:
        return ""
    if levels and levels[0].lstrip("-").isdigit():  # or "1 − 0" would read as a sum
        levels = tuple(f"{fit.term.name} {level}" for level in levels)
    return f"{levels[1]} − {levels[0]}" if levels else f"the change for a unit of {fit.term.name}"


def _ranked(rows: pd.DataFrame, strength: Floats) -> pd.DataFrame:
    """By falling strength, and among perfect fits by share."""
    return rows.iloc[np.lexsort((-rows["share"], -strength))].reset_index(drop=True)


def _node_rows(fit: EdgeModel, ends: Ints, known: pd.DataFrame, advance: Advance) -> pd.DataFrame:
    positions, shares, f, (alone, adjusted) = fit.node_tests(ends, advance)
    rows = known.iloc[positions].assign(share=shares, f=f, p_value=alone, p_adjusted=adjusted)
    return _ranked(rows, shares)


def _edge_facts(fit: EdgeModel, ends: Ints, known: pd.DataFrame) -> pd.DataFrame:
    columns = {}
    for fact, values in known.items():
        for end, positions in zip(("source", "target"), ends.T, strict=True):
            columns[end if fact == "node" else f"{end}_{fact}"] = values.to_numpy()[positions]
    columns["share"] = fit.shares
    if _effect(fit):
        columns |= {"effect": fit.effects, "t": np.sign(fit.effects) * np.sqrt(fit.f)}
    else:
        columns["f"] = fit.f
    return pd.DataFrame(columns)


def _edge_rows(fit: EdgeModel, ends: Ints, known: pd.DataFrame, advance: Advance) -> pd.DataFrame:
    alone, adjusted = fit.edge_p_values(advance)
    return _ranked(_edge_facts(fit, ends, known).assign(p_value=alone, p_adjusted=adjusted), fit.f)


def _subnetwork_rows(
    fit: EdgeModel, ends: Ints, known: pd.DataFrame, t_threshold: float, advance: Advance
) -> pd.DataFrame:
    membership, adjusted = fit.subnetworks(ends, t_threshold, advance)
    edges = _edge_facts(fit, ends, known).assign(subnetwork=membership + 1)[membership >= 0]
    if edges.empty:
        log.warning(f"no edge has |t| above the threshold of {t_threshold:g}")
    names = known["node"].astype(str)
    if "name" in known:
        names = (known["name"].dropna().astype(str) + " (" + names + ")").fillna(names)
    rows = []
    for number, own in edges.groupby("subnetwork"):
        degrees = pd.Series(ends[own.index].ravel()).value_counts()
        rows.append(
            {
                "subnetwork": number,
                "edges": len(own),
                "nodes": len(degrees),
                "share": own["share"].sum(),
                "positive": (own["t"] > 0).sum() if "t" in own else None,
                "hubs": some_of(names.iloc[degrees.index].tolist(), 3),
            }
        )
    columns = ["subnetwork", "edges", "nodes", "share", *(["positive"] if "t" in edges else [])]
    found = pd.DataFrame(rows, columns=[*columns, "hubs"])
    found.insert(len(columns), "p_adjusted", adjusted)
    strongest_first = _ranked(edges, fit.f[membership >= 0])
    found.attrs = {"edges": strongest_first.to_dict("list"), "t_threshold": t_threshold}
    return found


def save_cohort_graphml(found: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write the rows of a cohort's explanation as GraphML, with their columns as attributes.

    Parameters
    ----------
    found : DataFrame
        As `explain` returns it for a cohort, or some of its rows. Subnetworks are written as their
        edges, and nodes without edges.
    path : str or path
        A file there is replaced only once the new one is whole.
    """
    import networkx

    require("p_adjusted" in found and "level" in found.attrs, "give a table from `explain`")
    graph = networkx.DiGraph() if found.attrs["directed"] else networkx.Graph()
    graph.graph |= {"by": found.attrs["by"], "adjust": ", ".join(found.attrs["adjust"])}
    if "node" in found:
        node_rows = pd.DataFrame(found)
    else:
        edges = edges_of(found)
        node_rows = ends_of(edges)
        own = edges.drop(columns=edges.filter(regex="^(source|target)_").columns)
        graph.add_edges_from((row.pop("source"), row.pop("target"), row) for row in _records(own))
    graph.add_nodes_from((row.pop("node"), row) for row in _records(node_rows))
    with replacing(Path(path)) as draft:
        networkx.write_graphml(graph, draft)


def _records(rows: pd.DataFrame) -> list[dict[Any, Any]]:
    """GraphML has no empty value."""
    records = rows.to_dict("records")
    return [{name: cell for name, cell in row.items() if pd.notna(cell)} for row in records]
