"""How far apart two graphs are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from netspace.api.defaults import default_distances
from netspace.api.inputs import GraphLike, as_graph
from netspace.api.observations import lacking
from netspace.api.symmetry import require_symmetry_to_store
from netspace.common.docstrings import shared_parameters
from netspace.common.outcomes import Estimate, Outcomes
from netspace.engine.batches import Batch, compare_batch
from netspace.engine.runner import running
from netspace.graph.alignment import Nodes, align
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.selection import (
    DistanceLike,
    Distances,
    resolve_distance,
    resolve_distances,
)

if TYPE_CHECKING:
    import pandas as pd

    from netspace.engine.backends import ExecutorLike
    from netspace.engine.runner import StoreLike

_ONE_PAIR = np.array([[0, 1]])


@shared_parameters
def distance(
    g: GraphLike,
    h: GraphLike,
    distance: DistanceLike,
    *,
    nodes: Nodes = "same",
    max_nodes: int | None = None,
    **options: Any,
) -> float:
    """Compute one distance between two graphs, in this process.

    Parameters
    ----------
    g, h : graph-like
        Anything that `as_graph` takes.
    $distance $nodes $max_nodes $options

    Returns
    -------
    float
        With ``approximate=True`` among the options it is an `Estimate`, which has a `noise`.

    Raises
    ------
    Undefined, TooLarge, Failed
        With the reason, where there is no value.

    See Also
    --------
    compare : Many distances on one pair.
    pairwise : Many pairs.

    Examples
    --------
    >>> distance(nx.path_graph(4), nx.star_graph(3), "jaccard")
    0.8
    """
    bound = resolve_distance(distance, max_nodes=max_nodes, **options)
    seen = [bound.with_own_attributes(as_graph(graph)) for graph in (g, h)]
    graphs = align(seen, nodes, needed=bound.aligned)
    outcomes = compare_batch((bound,), Batch(graphs, _ONE_PAIR, np.array([[True]]))).outcomes
    if missing := outcomes.missing[0, 0]:
        raise missing.error(bound.label)
    value, noise = outcomes.values.item(), outcomes.noises.item()
    return Estimate(value, noise) if bound.approximate else value


@shared_parameters
def compare(
    g: GraphLike,
    h: GraphLike,
    distances: Distances = None,
    *,
    nodes: Nodes = "same",
    approximate: bool = False,
    db: StoreLike | None = None,
    jobs: int | None = None,
    executor: ExecutorLike | None = None,
    max_nodes: int | None = None,
    progress: bool = False,
) -> pd.DataFrame:
    """Compute several distances between two graphs, sharing their descriptors.

    Parameters
    ----------
    g, h : graph-like
        Anything that `as_graph` takes.
    $distances
        For graphs that are signed, or weighted and nearly complete, it also has ``"COR"``.
    $nodes $approximate $db $jobs $executor $max_nodes $progress

    Returns
    -------
    DataFrame
        A row for each `distance`, with its `value`, its `status` and a `note`. The note says why
        there is no value, or what the distance left out. Approximations add the column `noise`.

    See Also
    --------
    against_null : Whether these distances are larger or smaller than chance.

    Examples
    --------
    >>> compare(nx.path_graph(4), nx.star_graph(3), ["JAC", "NBD"])[["distance", "value", "status"]]
      distance  value     status
    0      JAC    0.8         ok
    1      NBD    NaN  undefined
    """
    with running("compare", db, jobs, executor, progress) as runner:
        graphs = [as_graph(g), as_graph(h)]
        if distances is None:
            distances = default_distances(graphs)
        chosen = resolve_distances(distances, approximate=approximate, max_nodes=max_nodes)
        runner.reword("compare", command_text("compare", chosen))
        require_symmetry_to_store(runner, chosen)
        outcomes = runner.evaluate(graphs, _ONE_PAIR, chosen, nodes)
    return comparison_table(graphs, chosen, outcomes[0])


def command_text(command: str, distances: Sequence[BoundDistance]) -> str:
    """A command with its distances, for the store's history."""
    return f"{command} -d {','.join(distance.label for distance in distances)}"


def comparison_table(
    graphs: Sequence[Graph], distances: Sequence[BoundDistance], outcomes: Outcomes
) -> pd.DataFrame:
    """The table of one pair's outcomes."""
    import pandas as pd

    notes = []
    for column, bound in enumerate(distances):
        if missing := outcomes.missing[column]:
            notes.append(missing.note)
        else:
            noise_notes = _noise_notes(outcomes.values[column], outcomes.noises[column])
            notes.append("; ".join([*noise_notes, *caveats(graphs, bound)]))
    columns = {
        "distance": [bound.label for bound in distances],
        "value": outcomes.values,
        "status": [missing.status if missing else "ok" for missing in outcomes.missing],
        "note": notes,
    }
    if any(bound.approximate for bound in distances):
        columns["noise"] = outcomes.noises
    return pd.DataFrame(columns)


def _noise_notes(value: float, noise: float) -> list[str]:
    if np.isnan(noise):
        return []
    note = f"approximate, noise {noise:.2g}"
    if noise > 0 and not Estimate(value, noise).resolved:
        note += ": it cannot tell these graphs apart"
    return [note]


def caveats(graphs: Sequence[Graph], distance: BoundDistance) -> list[str]:
    """What a distance leaves out of these graphs, or assumes of them."""
    notes = []
    weighted = sum(graph.weighted for graph in graphs)
    if weighted and not distance.definition.weights:
        notes.append("weights ignored")
    elif weighted and _some_lack_weights(graphs):
        which = "one graph is" if weighted == 1 else f"{weighted:,} of {len(graphs):,} graphs are"
        notes.append(f"only {which} weighted: `unweighted=True` compares the edges alone")
    if not distance.definition.direction and any(graph.directed for graph in graphs):
        notes.append("direction ignored")
    if distance.aligned and any(graph.positional for graph in graphs):
        notes.append("unlabelled nodes matched by position")
    return notes


def _some_lack_weights(graphs: Sequence[Graph]) -> bool:
    """In a set of counts, those of a small graph may all be 1, which is no lack of weights."""
    if len(graphs) > 2:
        return bool(lacking("weighted", dict(enumerate(graphs))))
    return any(graph.m and not graph.weighted for graph in graphs)
