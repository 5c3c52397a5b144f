"""A descriptor's value on one graph, or on many."""

from __future__ import annotations

import inspect
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from netspace.api.inputs import GraphLike, Graphs, as_graph, named_graphs
from netspace.common.docstrings import shared_parameters
from netspace.common.outcomes import Missing
from netspace.engine.descriptors import DescribedGraph
from netspace.engine.runner import Runner, running
from netspace.graph.graph import Graph
from netspace.plugins.binding import BoundDistance
from netspace.plugins.parts import Columns, Descriptor
from netspace.plugins.selection import resolve_descriptor

if TYPE_CHECKING:
    from netspace.engine.backends import ExecutorLike
    from netspace.engine.runner import StoreLike


@shared_parameters
def describe(
    g: GraphLike,
    descriptor: str | Descriptor,
    *,
    raw: bool = False,
    max_nodes: int | None = None,
    **options: Any,
) -> Any:
    """Compute a graph's descriptor, as the distances that use it see it.

    Parameters
    ----------
    g : graph-like
        Anything that `as_graph` takes.
    descriptor : str or Descriptor
        A descriptor, its name, or the name of a distance that uses it.
    raw : bool, default False
        Return exactly what a metric is given, without names for the entries.
    $max_nodes $options

    Returns
    -------
    Series, DataFrame or array
        A distribution, a curve or a set of features has an index that names its entries. Anything
        else is a read-only array, with any rows for nodes in the order of their labels.

    Raises
    ------
    Undefined, TooLarge, Failed
        With the reason, where there is no value.

    See Also
    --------
    describe_many : The same for a set of graphs, on workers and through a store.

    Examples
    --------
    >>> describe(nx.complete_graph(3), "laplacian-spectrum").round(6)
    array([0., 3., 3.])
    >>> describe(nx.star_graph(3), "degree-distribution").to_dict()
    {1: 0.75, 3: 0.25}
    """
    bound = resolve_descriptor(descriptor, max_nodes=max_nodes, **options)
    graph = as_graph(g)
    with Runner(jobs=0) as runner:
        (value,) = runner.describe([graph], bound)
    if isinstance(value, Missing):
        raise value.error(bound.label)
    return value if raw else _for_people(bound, value, graph)


@shared_parameters
def describe_many(
    graphs: Graphs,
    descriptor: str | Descriptor,
    *,
    raw: bool = False,
    db: StoreLike | None = None,
    jobs: int | None = None,
    executor: ExecutorLike | None = None,
    max_nodes: int | None = None,
    progress: bool = False,
    **options: Any,
) -> dict[Hashable, Any]:
    """Compute a descriptor for each graph of a set. Equal graphs are described once.

    Parameters
    ----------
    graphs : list, dict or path
        Graphs in a list or by name, or the path of a folder or a collection.
    descriptor : str or Descriptor
        A descriptor, its name, or the name of a distance that uses it.
    raw : bool, default False
        Return exactly what a metric is given, without names for the entries.
    $db $jobs $executor $max_nodes $progress $options

    Returns
    -------
    dict
        What `describe` gives for each graph, by its name or its position in a list.

    Raises
    ------
    Undefined, TooLarge, Failed
        With the reason and the graph's name, if a graph has no value.

    Examples
    --------
    >>> spectra = describe_many([nx.path_graph(2), nx.complete_graph(3)], "laplacian-spectrum")
    >>> spectra[0].round(6), spectra[1].round(6)
    (array([0., 2.]), array([0., 3., 3.]))
    """
    bound = resolve_descriptor(descriptor, max_nodes=max_nodes, **options)
    with running(f"describe with {bound.label}", db, jobs, executor, progress) as runner:
        by_name = named_graphs(graphs)
        values = dict(zip(by_name, runner.describe(list(by_name.values()), bound), strict=True))
    for name, value in values.items():
        if isinstance(value, Missing):
            raise value.error(f"{bound.label} of the graph {name}")
    if raw:
        return values
    return {name: _for_people(bound, value, by_name[name]) for name, value in values.items()}


def readable(distance: BoundDistance, value: Any, graph: Graph) -> tuple[Columns, Columns] | None:
    """The columns that name a descriptor's entries and those that hold them, if it offers any."""
    assert distance.descriptor
    definition, options = distance.descriptor.definition, distance.descriptor.options
    if definition.readable is None:
        return None
    named = inspect.signature(definition.readable).parameters
    view = DescribedGraph(distance.with_own_attributes(graph), {}).view(distance.definition)
    try:
        return definition.readable(
            value, view, **{name: given for name, given in options.items() if name in named}
        )
    except Exception as error:
        fault = Missing.from_error(error, f"`readable` of the descriptor {definition.name}")
        raise fault.error(distance.label) from error


def _for_people(descriptor: BoundDistance, value: Any, graph: Graph) -> Any:
    if not (columns := readable(descriptor, value, graph)):
        return value
    import pandas as pd

    names, entries = columns
    table = pd.DataFrame(names | entries).set_index(list(names))
    return table.squeeze("columns")
