"""Which distances suit some graphs, for when the user names none.

The built-in distances say which graphs they are the default for, with `Distance.default_for`.
"""

from __future__ import annotations

import logging
from collections.abc import Collection
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from netspace.api.inputs import Graphs, load_dataset
from netspace.common.arrays import Ints
from netspace.common.docstrings import shared_parameters
from netspace.engine.metrics import NEARLY_COMPLETE
from netspace.engine.runner import Runner
from netspace.graph.alignment import Nodes
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.parts import Distance, Situation
from netspace.plugins.registry import current_registry
from netspace.plugins.selection import resolve_distance, resolve_distances

_LEAST_CORRELATION = 0.2
"""Connectomes have 0.6 to 0.9, growing networks up to 0.14, and relabelled graphs 0."""
_SAMPLED_PAIRS = 101

log = logging.getLogger("netspace")


@dataclass(frozen=True)
class Correspondence:
    """Whether a label stands for the same node in every graph, to judge by the edges."""

    one_node_set: bool
    correlation: float = np.nan
    """The median over pairs of graphs of the correlation between their weights."""

    @property
    def holds(self) -> bool:
        return self.correlation >= _LEAST_CORRELATION

    def __str__(self) -> str:
        if not self.one_node_set:
            return (
                "the node sets differ "
                '(if a label means the same node in every graph, use `nodes="union"`)'
            )
        if np.isnan(self.correlation):
            return "nothing shows that the nodes correspond"
        verdict = "correspond" if self.holds else "do not correspond"
        return f"the nodes {verdict} (the edges' median correlation is {self.correlation:z.2f})"


def correspondence(
    graphs: Collection[Graph], others: Collection[Graph] = (), nodes: Nodes = "same"
) -> Correspondence:
    """Judge by a sample of the pairs among `graphs`, or of those that join them to `others`."""
    if nodes == "same" and len({graph.label_bytes for graph in (*graphs, *others)}) > 1:
        return Correspondence(one_node_set=False)
    pairs = _some_pairs(len(graphs), len(others))
    if not len(pairs):
        return Correspondence(one_node_set=True)
    # In the order of their keys, so that the order of the files cannot change the sample.
    members = [graph for side in (graphs, others) for graph in sorted(side, key=lambda g: g.key)]
    with Runner(jobs=0) as runner:  # of its own, to keep these values out of the user's store
        distance = resolve_distance(_default_for("correlations"))
        values = runner.evaluate(members, pairs, [distance], nodes).values
    correlations = 1 - values[~np.isnan(values)]
    return Correspondence(True, float(np.median(correlations)) if len(correlations) else np.nan)


def default_distance(
    graphs: Collection[Graph], others: Collection[Graph] = (), nodes: Nodes = "same"
) -> tuple[Distance, str]:
    """The one distance for a matrix of these graphs, and the reason for it."""
    found, members = correspondence(graphs, others, nodes), [*graphs, *others]
    if found.holds and _signed(members):
        return _default_for("correlations"), f"{found} and weights are signed"
    # Without their weights such graphs are all alike, so the default for others has no value.
    if found.one_node_set and _nearly_complete(members):
        return _default_for("correlations"), f"nearly all pairs of nodes have a weight; {found}"
    return _default_for("corresponding" if found.holds else "unrelated"), str(found)


def aligned_default(graphs: Collection[Graph]) -> tuple[Distance, str]:
    """The same for a user who says that the nodes correspond, by asking about them."""
    if _signed(graphs):
        return _default_for("correlations"), "it is aligned and weights are signed"
    return _default_for("corresponding"), "it is aligned"


def period_default() -> Distance:
    """The distance that a period is tested with."""
    return _default_for("periods")


def default_distances(graphs: Collection[Graph]) -> list[Distance]:
    """The paper's distances, and one for correlation matrices if the graphs look like those."""
    chosen = [distance for distance in built_in_distances() if distance.paper]
    if _signed(graphs) or _nearly_complete(graphs):
        chosen.append(_default_for("correlations"))
    return chosen


def meaningful(
    distances: list[BoundDistance],
    graphs: Collection[Graph],
    others: Collection[Graph] = (),
    nodes: Nodes = "same",
) -> list[BoundDistance]:
    """Those of some distances that can say something about these graphs.

    Where the nodes do not correspond, an aligned one would compare only their labels.
    """
    found = correspondence(graphs, others, nodes)
    if found.holds:
        log.info(f"aligned distances are included, since {found}")
    else:
        log.info(f"aligned distances are left out, since {found}")
        distances = [distance for distance in distances if not distance.aligned]
    return _taking_these_weights(distances, [*graphs, *others])


def _taking_these_weights(
    distances: list[BoundDistance], graphs: Collection[Graph]
) -> list[BoundDistance]:
    """Most distances are undefined on correlation matrices, which is slow to find pair by pair."""
    signed = all(_signed([graph]) for graph in graphs)
    dense = all(_nearly_complete([graph]) for graph in graphs)

    def is_undefined(traits: Distance) -> bool:
        return (signed and not traits.signed) if traits.weights else dense

    undefined = [distance for distance in distances if is_undefined(distance.definition)]
    if len(undefined) in (0, len(distances)):  # if none is left, their rows should say why
        return distances
    labels = ", ".join(distance.label for distance in undefined)
    log.info(f"left out, as undefined on signed or nearly complete weights: {labels}")
    return [distance for distance in distances if distance not in undefined]


@shared_parameters
def suitable_distances(graphs: Graphs, *, nodes: Nodes = "same") -> list[str]:
    """Name the built-in distances that mean something on these graphs.

    Aligned ones are left out unless the nodes correspond. So are any that are undefined because
    every graph is signed, or is weighted and nearly complete.

    Parameters
    ----------
    graphs : list, dict or path
        Graphs in a list or by name, or the path of a folder or a collection.
    $nodes

    Returns
    -------
    list of str
        The distances' labels.

    See Also
    --------
    suitable_distance : The one to use if only one is wanted.

    Examples
    --------
    >>> "JAC" in suitable_distances([nx.path_graph(9), nx.path_graph(12)])
    False
    """
    members = load_dataset(graphs).values()
    suitable = meaningful(resolve_distances(built_in_distances()), members, nodes=nodes)
    return [distance.label for distance in suitable]


def built_in_distances() -> list[Distance]:
    """Other people's plugins have no say, so that installing one changes no default."""
    registry = current_registry()
    return [each for each in registry.all("distance") if registry.owners[each].built_in]


def _default_for(situation: Situation) -> Distance:
    (distance,) = (each for each in built_in_distances() if each.default_for == situation)
    return distance


def _signed(graphs: Collection[Graph]) -> bool:
    return any(graph.weights is not None and (graph.weights < 0).any() for graph in graphs)


def _nearly_complete(graphs: Collection[Graph]) -> bool:
    """Whether most of the graphs join nearly all pairs of nodes, and so differ by their weights."""
    dense = [graph for graph in graphs if graph.density >= NEARLY_COMPLETE]
    return 2 * len(dense) > len(graphs) and any(graph.weighted for graph in dense)


def _some_pairs(count: int, others: int) -> Ints:
    """Distinct pairs of positions: all of them if they are few, or else a fixed random sample."""
    rng = np.random.default_rng(0)
    if others:
        cells = rng.choice(count * others, min(count * others, _SAMPLED_PAIRS), replace=False)
        rows, columns = np.divmod(cells, others)
        return np.column_stack([rows, count + columns])
    members = rng.choice(count, min(count, _SAMPLED_PAIRS), replace=False)
    pairs = np.array(list(combinations(np.sort(members), 2)), dtype=np.int64)
    return rng.permutation(pairs)[:_SAMPLED_PAIRS]
