"""What users give as a graph or a set of graphs, paths included, turned into graphs."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from netspace.common.errors import require
from netspace.common.output import replacing
from netspace.graph.convert import GraphObject, from_object
from netspace.graph.graph import Graph
from netspace.graph.preparation import Negative, Preparation, Scale
from netspace.plugins.parts import Ensemble
from netspace.plugins.points import graph_parameters

GraphLike: TypeAlias = "GraphObject | str | os.PathLike[str]"
Graphs: TypeAlias = "Iterable[GraphLike] | Mapping[Any, GraphLike] | str | os.PathLike[str]"


def as_graph(source: GraphLike) -> Graph:
    """Convert any accepted form of a graph, without changing it.

    Parameters
    ----------
    source : Graph, networkx or igraph graph, adjacency matrix, or path
        A matrix may be NumPy's, SciPy's or pandas'. A file is read with the default options.

    Returns
    -------
    Graph

    See Also
    --------
    read : Read a file with options.

    Examples
    --------
    >>> as_graph(nx.path_graph(3))
    <Graph: 3 nodes, 2 edges>
    """
    if isinstance(source, str | os.PathLike):
        from netspace.io.reading import read

        return read(source)
    return from_object(source)


def prepare(
    graph: GraphLike,
    *,
    directed: bool | None = None,
    unweighted: bool = False,
    largest_component: bool = False,
    weights: Scale = "raw",
    threshold: float | None = None,
    density: float | None = None,
    negative: Negative | None = None,
) -> Graph:
    """Make a new graph with other direction, weights or extent.

    The steps apply in the order in which they are listed here.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    negative : {"drop", "abs"}, optional
        Remove the edges of negative weight, or remove their sign.
    directed : bool, optional
        False merges arcs into edges, and True makes two arcs of each edge.
    threshold : float, optional
        Keep the edges of at least this weight.
    density : float, optional
        Keep the heaviest edges, as this share of all node pairs, and any that tie with the last.
    largest_component : bool, default False
        Keep only the largest component.
    weights : {"raw", "mean", "max", "log"}, default "raw"
        Divide by the mean or the largest absolute weight, or take log₂(1 + w). An unweighted
        graph stays as it is.
    unweighted : bool, default False
        Discard the weights.

    Returns
    -------
    Graph

    Examples
    --------
    >>> matrix = np.array([[0, 4, -1], [4, 0, 2], [-1, 2, 0]])
    >>> prepare(matrix, negative="drop", weights="max").weights
    array([1. , 0.5])
    """
    preparation = Preparation(
        directed, unweighted, largest_component, weights, threshold, density, negative
    )
    return preparation.apply(as_graph(graph))


def is_one_graph(given: object) -> bool:
    """Whether something is a graph object, which may be iterable and yet no set of graphs."""
    return isinstance(given, Graph) or hasattr(given, "is_directed")


def named_graphs(graphs: Graphs) -> dict[Hashable, Graph]:
    """A set of graphs by name: the keys of a mapping, the names of files, or else positions."""
    if isinstance(graphs, str | os.PathLike):
        graphs = [graphs]
    require(
        isinstance(graphs, Iterable) and not is_one_graph(graphs),
        "give a list or a dictionary of graphs",
    )
    if isinstance(graphs, Mapping):
        by_name: Mapping[Any, Any] = graphs
    elif (given := list(graphs)) and all(isinstance(item, str | os.PathLike) for item in given):
        from netspace.io.reading import read_set

        by_name = read_set(given)  # type: ignore[arg-type]
    else:
        by_name = dict(enumerate(given))
    require(by_name, "there are no graphs to compare")
    return {name: as_graph(graph) for name, graph in by_name.items()}


def with_graphs_read(
    ensemble: Ensemble, parameters: Mapping[str, Any], **reading: Any
) -> dict[str, Any]:
    """An ensemble's parameters, with the graph in place of any path that stands for one."""
    loaded = dict(parameters)
    for name in graph_parameters(ensemble):
        if isinstance(loaded.get(name), str | os.PathLike):
            from netspace.io.reading import read

            loaded[name] = read(loaded[name], **reading)
    return loaded


def save_graph(graph: GraphLike, path: str | os.PathLike[str]) -> None:
    """Write a graph as GraphML.

    Parameters
    ----------
    graph : graph-like
        Anything that `as_graph` takes.
    path : str or path
        A file there is replaced only once the new one is whole.
    """
    import networkx

    with replacing(Path(path)) as draft:
        networkx.write_graphml(as_graph(graph).to_networkx(), draft)
