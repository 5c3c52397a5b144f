"""The graphs and parameters that the checks use, and how a failure shows them."""

from collections.abc import Mapping
from functools import cache
from itertools import islice, product
from typing import Any

import numpy as np

import netspace as ns
from netspace.common.keys import digest

Pair = tuple[ns.Graph, ns.Graph]

_EDGES_SHOWN = 200
_POINTS_TRIED = 1000
_SMALL_VALUES: dict[type, list[Any]] = {int: [4, 2, 30], float: [3.0, 0.3, 1.0], bool: [False]}


class Broken(Exception):
    """A check failed. The message has what is needed to repeat it."""

    def __init__(self, finding: str, **graphs: ns.Graph) -> None:
        shown = (f"  {name} = {_as_code(graph)}" for name, graph in graphs.items())
        super().__init__("\n".join([finding, *shown]))


def _as_code(graph: ns.Graph) -> str:
    if graph.m > _EDGES_SHOWN:
        return repr(graph)
    labels = graph.labels.tolist()
    arguments = [repr(graph.n if labels == list(range(graph.n)) else labels)]
    arguments += [repr(ends.tolist()) for ends in graph.ends]
    if graph.weights is not None:
        arguments.append(repr(graph.weights.tolist()))
    if graph.directed:
        arguments.append("directed=True")
    if graph.attributes:
        attributes = {name: values.tolist() for name, values in graph.attributes.items()}
        arguments.append(f"attributes={attributes}")
    return f"ns.Graph.from_edges({', '.join(arguments)})"


def irregular_graph(n: int, share: int, name: str, *, weighted_arcs: bool = False) -> ns.Graph:
    """A ring with `share`/256 of all other arcs, which is the same with any version of NumPy."""
    rolls = np.array([[digest(f"{name} {i} {j}".encode())[0] for j in range(n)] for i in range(n)])
    ring = np.roll(np.eye(n, dtype=bool), 1, axis=1)
    sources, targets = np.nonzero(ring | (rolls < share))
    weights = 1 + rolls[sources, targets] / 64 if weighted_arcs else None
    return ns.Graph.from_edges(n, sources, targets, weights, directed=weighted_arcs)


@cache
def pairs_by_case() -> dict[str, list[Pair]]:
    """Pairs by what is special about them. They are small, so that evidence can be read."""
    n = 9
    sparse = irregular_graph(n, 20, "a")
    medium = irregular_graph(n, 45, "b")
    dense = irregular_graph(n, 70, "c")
    larger = irregular_graph(24, 12, "f"), irregular_graph(24, 25, "g")
    empty = ns.Graph.from_edges(n, [], [])
    complete = ns.Graph.from_edges(n, *np.triu_indices(n, 1))
    star = ns.Graph.from_edges(n, [0] * (n - 1), range(1, n))
    pieces = ns.Graph.from_edges(n, [0, 1, 2, 3, 4, 6], [1, 2, 0, 4, 5, 7])
    one_node = ns.Graph.from_edges(1, [], [])
    two_nodes = ns.Graph.from_edges(2, [], [])
    one_edge = ns.Graph.from_edges(2, [0], [1])
    arcs = irregular_graph(n, 40, "d", weighted_arcs=True)
    other_arcs = irregular_graph(n, 40, "e", weighted_arcs=True)
    weighted = arcs.as_undirected()
    # Weights as small as correlations, so that with a unit diagonal they are positive definite.
    faint, other_faint = (
        graph.with_edges(*graph.ends, graph.edge_weights / 16)
        for graph in (weighted, other_arcs.as_undirected())
    )
    return {
        "ordinary": [(sparse, medium), (medium, dense), larger],
        "empty": [(empty, sparse), (empty, complete)],
        "complete": [(complete, sparse)],
        "star": [(star, sparse), (star, complete)],
        "disconnected": [(pieces, sparse), (pieces, empty)],
        "tiny": [(one_edge, two_nodes), (one_edge, sparse), (one_node, one_edge)],
        "unequal": [(sparse, irregular_graph(14, 30, "h"))],
        "weighted": [
            (weighted, other_arcs.as_undirected()),
            (weighted, sparse),
            (faint, other_faint),
        ],
        "directed": [(arcs, other_arcs), (arcs.as_unweighted(), sparse)],
    }


def with_declared_attributes(graph: ns.Graph, distance: ns.BoundDistance) -> ns.Graph:
    """The graph with values from 1 to 3, which serve as numbers and as categories alike."""
    names = ["kind"] if distance.attributes is None else sorted(distance.attributes)
    return graph.with_attributes(
        {
            name: [1 + digest(graph.key, f"{name} {i}".encode())[0] % 3 for i in range(graph.n)]
            for name in names
        }
    )


def relabelled(graph: ns.Graph, seed: int, *, as_text: bool = False) -> ns.Graph:
    """The same network under shuffled labels. Each node keeps its attributes."""
    numbers = np.random.default_rng(seed).permutation(graph.n)
    labels = [f"v{number}" for number in numbers] if as_text else numbers
    return ns.Graph.from_edges(
        labels, *graph.ends, graph.weights, directed=graph.directed, attributes=graph.attributes
    )


def small_plan(ensemble: str | ns.Ensemble, given: Mapping[str, Any]) -> ns.SweepPlan:
    """One point, with the given parameters and small values that are accepted for the rest."""
    model = ns.find_plugin("ensemble", ensemble) if isinstance(ensemble, str) else ensemble
    ns.require(isinstance(model, ns.Ensemble), f"{model!r} is not an ensemble")
    candidates = {
        name: _small_values(option)
        for name, option in model.options.items()
        if option.required and name not in given
    }
    refusals = []
    for values in islice(product(*candidates.values()), _POINTS_TRIED):
        try:
            plan = ns.SweepPlan(model, **dict(zip(candidates, values, strict=True)), **given)
        except ns.InputError as error:
            refusals.append(error)
            continue
        ns.require(len(plan.points) == 1, "give one value for each parameter, and not a grid")
        return plan
    raise ns.InputError(f"{refusals[0]}. Give values for {model.name}'s parameters, as NAME=VALUE")


def _small_values(option: Any) -> list[Any]:
    if option.entry:
        return [[value, value] for value in _small_values(option.entry)]
    if isinstance(option.allowed, tuple):
        return list(option.allowed)
    if option.name == "n":
        return [30]
    if option.type is ns.Graph:
        return [irregular_graph(20, 20, "given")]
    return _SMALL_VALUES.get(option.type, [""])
