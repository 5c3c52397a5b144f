"""What a test needs of its graphs: one kind, each a separate observation, and not too many."""

from __future__ import annotations

import logging
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from netspace.common.errors import require
from netspace.common.notation import some_of
from netspace.graph.graph import Graph
from netspace.stats.matrices import MAX_PAIRS

SUBJECT_HEADING = re.compile(
    r"(?i)(participant|subj(ect)?|sub|animal|mouse|rat|patient|person|individual|donor)[\W_]*(id)?"
    r"|id"
)
_UP_TO_SUBJECT = re.compile(r"(?i)(.*[\W_])?(sub-[a-z0-9]+|sub(j|ject)?[-_]?\d+)")
"""A name as far as its subject, as in `site1/sub-01` of `site1/sub-01_ses-2`."""
_LEAST_CHANCE = 1e-6
_TELLING_WEIGHTS = 10
"""Two graphs that agree in this many different weights do not do so by chance."""

log = logging.getLogger("netspace")


def require_within_limit(graphs: int, distances: int) -> None:
    """A test holds every distance's value on every pair of graphs."""
    results = graphs * (graphs - 1) // 2 * distances
    require(
        results <= MAX_PAIRS,
        f"that is {results:,} results, and the limit is {MAX_PAIRS:,}: choose fewer distances",
    )


def require_one_kind(graphs: Mapping[Any, Graph]) -> None:
    """Refuse a set of which only some have weights or direction: a test would find just that."""
    for trait, remedy in (("weighted", "`unweighted=True`"), ("directed", "`directed=False`")):
        having = sum(getattr(graph, trait) for graph in graphs.values())
        names = lacking(trait, graphs)
        require(
            not names,
            f"only {having:,} of {len(graphs):,} graphs are {trait}, which alone sets them apart "
            f"from {some_of(names)}: mend the files, or give {remedy}",
        )


def lacking(trait: str, graphs: Mapping[Any, Graph]) -> list[Any]:
    """The graphs that are not "weighted", or not "directed", though others are.

    A small one may lack either by chance, as when all its counts happen to be 1, and is not named.
    """
    having = [graph for graph in graphs.values() if getattr(graph, trait)]
    if len(having) in (0, len(graphs)):
        return []
    chance_an_edge = max(map(_share_of_ones if trait == "weighted" else _share_both_ways, having))
    return [
        name
        for name, graph in graphs.items()
        if not getattr(graph, trait) and chance_an_edge**graph.m < _LEAST_CHANCE
    ]


def _share_of_ones(graph: Graph) -> float:
    return float(np.mean(graph.edge_weights == 1)) if graph.m else 0.0


def _share_both_ways(graph: Graph) -> float:
    """The share of the joined pairs of nodes that have the same weight in both directions."""
    arcs = graph.sparse
    unequal, joined = arcs - arcs.T, abs(arcs) + abs(arcs.T)
    return 1 - unequal.count_nonzero() / joined.count_nonzero() if graph.m else 0.0


def refuse_copies(graphs: Mapping[Any, Graph], remedy: str) -> None:
    """One measurement that is counted twice makes a difference look surer than it is."""
    first_names: dict[Graph, Any] = {}
    copies = []
    for name, graph in graphs.items():
        if graph in first_names and len(np.unique(graph.edge_weights)) >= _TELLING_WEIGHTS:
            copies.append(f"{name} of {first_names[graph]}")
        first_names.setdefault(graph, name)
    require(
        not copies or len(first_names) <= 2,  # one or two, over and over, are a made-up example
        f"some graphs are copies, weight for weight ({some_of(copies)}): {remedy}",
    )


def note_repeats(graphs: Collection[Graph]) -> None:
    """Small or regular graphs can be equal by chance, so only the user can tell a copy."""
    if repeats := len(graphs) - len(set(graphs)):
        log.warning(
            f"{repeats:,} of the {len(graphs):,} graphs repeat another exactly: "
            "the test takes each as a separate observation"
        )


def repeated_subjects(facts: pd.DataFrame) -> tuple[str | None, int] | None:
    """If graphs share subjects: the column that shows it, or None for the names, and how many."""
    for name in filter(SUBJECT_HEADING.fullmatch, map(str, facts.columns)):
        ids = facts[name].dropna()
        if 2 < ids.nunique() < len(ids):
            return name, ids.nunique()
    in_names = _subjects_in(facts.index)
    return (None, len(set(in_names))) if 2 < len(set(in_names)) < len(in_names) else None


def note_shared_subjects(ours: Iterable[Any], theirs: Iterable[Any]) -> None:
    """Ids may start again in each group, so only the user can tell whether sides are paired."""
    if (shared := len(set(_subjects_in(ours)) & set(_subjects_in(theirs)))) > 2:
        log.warning(
            f"by their names, {shared:,} subjects are on both sides, and the test takes them as "
            "different ones: give `paired=True` if they are the same"
        )


def _subjects_in(names: Iterable[Any]) -> list[str]:
    return [found[0] for name in names if (found := _UP_TO_SUBJECT.match(str(name)))]
