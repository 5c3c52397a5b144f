"""A descriptor's value on one graph, or on many."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from netspace.api.inputs import GraphLike, Graphs, as_graph, named_graphs
from netspace.common.docstrings import shared_parameters
from netspace.common.outcomes import Missing
from netspace.engine.runner import Runner, running
from netspace.plugins.parts import Descriptor
from netspace.plugins.selection import resolve_descriptor

if TYPE_CHECKING:
    from netspace.engine.backends import ExecutorLike
    from netspace.engine.runner import StoreLike


@shared_parameters
def describe(
    g: GraphLike, descriptor: str | Descriptor, *, max_nodes: int | None = None, **options: Any
) -> Any:
    """Compute a graph's descriptor, as the distances that use it see it.

    Parameters
    ----------
    g : graph-like
        Anything that `as_graph` takes.
    descriptor : str or Descriptor
        A descriptor, its name, or the name of a distance that uses it.
    $max_nodes $options

    Returns
    -------
    array or tuple of arrays
        It is read-only. Any rows for nodes are in the order of their labels.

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
    """
    bound = resolve_descriptor(descriptor, max_nodes=max_nodes, **options)
    with Runner(jobs=0) as runner:
        (value,) = runner.describe([as_graph(g)], bound)
    if isinstance(value, Missing):
        raise value.error(bound.label)
    return value


@shared_parameters
def describe_many(
    graphs: Graphs,
    descriptor: str | Descriptor,
    *,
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
    return values
