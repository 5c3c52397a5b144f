"""One pair of graphs, or one graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from netspace.comparing.alignment import Nodes, align
from netspace.convert import GraphLike, as_graph
from netspace.evaluation.limits import node_limit
from netspace.evaluation.subjects import Subject
from netspace.evaluation.tasks import Task, evaluate
from netspace.graph import Graph
from netspace.outcomes import Estimate, Gap, Outcomes
from netspace.plugins.measures import Measure
from netspace.plugins.parts import Descriptor
from netspace.plugins.selection import (
    DistanceLike,
    Distances,
    select,
    select_descriptor,
    select_one,
)

if TYPE_CHECKING:
    import pandas as pd

PAIR = np.array([[0, 1]])
_WANTED = np.ones((1, 1), dtype=bool)


def distance(
    g: GraphLike,
    h: GraphLike,
    distance: DistanceLike,
    *,
    nodes: Nodes = "same",
    max_nodes: int | None = None,
    **options: Any,
) -> float:
    """One distance between two graphs, with its options as keywords.

    Raises `Undefined`, `TooLarge` or `Failed`, with the reason, when there is no value. An
    approximate distance gives an `Estimate`, which is a float with a `noise`.

    >>> distance(nx.path_graph(4), nx.star_graph(3), "jaccard")
    0.8
    """
    measure = select_one(distance, **options)
    graphs = align([as_graph(g), as_graph(h)], nodes, needed=measure.aligned)
    task = Task(graphs, PAIR, _WANTED, [node_limit(measure, max_nodes)])
    outcomes = evaluate((measure,), task).outcomes
    if gap := outcomes.gaps[0, 0]:
        raise gap.error(measure.label)
    value, noise = outcomes.values.item(), outcomes.noises.item()
    return Estimate(value, noise) if measure.approximate else value


def describe(
    g: GraphLike, descriptor: str | Descriptor, *, max_nodes: int | None = None, **options: Any
) -> Any:
    """A graph's descriptor, as the distances that use it see it. Nodes are in label order.

    >>> describe(nx.complete_graph(3), "laplacian-spectrum").round(6)
    array([0., 3., 3.])
    """
    measure = select_descriptor(descriptor, **options)
    subject = Subject(as_graph(g), {})
    found = subject.objection(measure, node_limit(measure, max_nodes))
    found = found or subject.describe(measure.final_steps[0], subject.view(measure.distance))
    if isinstance(found, Gap):
        raise found.error(measure.label)
    return found


def compare(
    g: GraphLike,
    h: GraphLike,
    distances: Distances = None,
    *,
    nodes: Nodes = "same",
    approximate: bool = False,
    db: Any = None,
    jobs: int | None = None,
    executor: Any = None,
    max_nodes: int | None = None,
) -> pd.DataFrame:
    """A row for each distance, the paper's 20 by default: its `value`, `status` and `note`.

    `nodes="union"` or `"common"` gives aligned distances one node set to work on.

    >>> compare(nx.path_graph(4), nx.star_graph(3), ["JAC", "NBD"])[["distance", "value", "status"]]
      distance  value     status
    0      JAC    0.8         ok
    1      NBD    NaN  undefined
    """
    from netspace.comparing.engine import Settings, evaluate_pairs

    measures = select(distances, approximate=approximate)
    graphs = [as_graph(g), as_graph(h)]
    settings = Settings(db, jobs, executor, max_nodes)
    outcomes = evaluate_pairs(graphs, PAIR, measures, settings, nodes=nodes)
    return comparison_table(graphs, measures, outcomes[0])


def comparison_table(
    graphs: list[Graph], measures: list[Measure], outcomes: Outcomes
) -> pd.DataFrame:
    import pandas as pd

    cells = zip(measures, outcomes.values, outcomes.noises, outcomes.gaps, strict=True)
    columns = {
        "distance": [measure.label for measure in measures],
        "value": outcomes.values,
        "status": [gap.status if gap else "ok" for gap in outcomes.gaps],
        "note": [
            gap.note if gap else "; ".join([*_doubts(value, noise), *caveats(graphs, measure)])
            for measure, value, noise, gap in cells
        ],
    }
    noisy = any(measure.approximate for measure in measures)
    return pd.DataFrame(columns | ({"noise": outcomes.noises} if noisy else {}))


def _doubts(value: float, noise: float) -> list[str]:
    if np.isnan(noise):
        return []
    drowned = noise > 0 and not Estimate(value, noise).resolved
    return [f"approximate, noise {noise:.2g}" + ": it cannot tell these graphs apart" * drowned]


def caveats(graphs: Sequence[Graph], measure: Measure) -> list[str]:
    """What a measure leaves out of these graphs, or assumes of them."""
    distance = measure.distance
    applies = {
        "weights ignored": not distance.weights and any(it.weighted for it in graphs),
        "direction ignored": not distance.direction and any(it.directed for it in graphs),
        "unlabelled nodes matched by position": measure.aligned
        and any(it.positional for it in graphs),
    }
    return [caveat for caveat, holds in applies.items() if holds]
