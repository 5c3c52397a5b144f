"""What users give as a graph or a set of graphs, paths included, turned into graphs."""

from __future__ import annotations

import logging
import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeGuard

import numpy as np

from netspace.common.errors import InputError, require
from netspace.common.notation import readable_name, some_of
from netspace.common.output import replacing
from netspace.engine.runner import StoreLike, current_runner
from netspace.graph.convert import GraphObject, from_object, is_edge_table, matrices_of
from netspace.graph.dataset import Dataset, numbered_apart, short_names
from netspace.graph.graph import Graph
from netspace.graph.preparation import Negative, Preparation, Scale, Ties
from netspace.plugins.parts import Ensemble
from netspace.plugins.points import graph_parameters

if TYPE_CHECKING:
    import pandas as pd

GraphLike: TypeAlias = "GraphObject | str | os.PathLike[str]"
Graphs: TypeAlias = "Iterable[GraphLike] | Mapping[Any, GraphLike] | str | os.PathLike[str]"

log = logging.getLogger("netspace")


def as_graph(source: GraphLike) -> Graph:
    """Convert any accepted form of a graph, without changing it.

    Parameters
    ----------
    source : Graph, networkx or igraph graph, adjacency matrix, edges, or path
        A matrix may be NumPy's, SciPy's or pandas'. Edges are a DataFrame, a list of pairs or an
        `edge_index` array. A file is read with the default options.
        Inside a `Runner` with a store, ``"@NAME/GRAPH"`` is a graph of a stored dataset.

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
    return load_graph(source)


def load_graph(source: GraphLike, /, **reading: Any) -> Graph:
    """Read one graph from a file or a store. The store of an enclosing `Runner` records its name.

    Parameters
    ----------
    source : path, str or graph-like
        A file, or ``"@NAME/GRAPH"`` for a graph of a dataset in the runner's store.
    **reading
        The options of `read`.

    Returns
    -------
    Graph
    """
    if not _is_text(source):
        if is_edge_table(source):
            return _read_file(source, reading)
        graph = from_object(source, reading.get("directed"))
        return _prepared(Dataset([graph]), reading)[0] if reading else graph
    if _is_stored(source):
        dataset = _stored_dataset(os.fspath(source), None, reading)
        example = f"{dataset.source}/{next(iter(dataset))}"
        require(len(dataset) == 1, f"{source} has {len(dataset):,} graphs: name one, as {example}")
    else:
        (name,) = short_names([Path(source)])
        dataset = Dataset({name: _read_file(source, reading)}, reading=_changed(reading))
        dataset.source = os.fspath(source)
    note_input(dataset)
    return dataset[0]


def load_dataset(
    graphs: Graphs,
    table: pd.DataFrame | str | os.PathLike[str] | None = None,
    *,
    on: str | Sequence[str] = (),
    where: str | Iterable[str] = (),
    db: StoreLike | None = None,
    **reading: Any,
) -> Dataset:
    """Gather graphs from files, a store or objects, with a table about them.

    Parameters
    ----------
    graphs : path, str, list, dict or Dataset
        Files, folders, archives and collections; ``"@NAME"`` for a stored dataset; or graphs.
    table : DataFrame or path, optional
        A row for each graph, matched as in `Dataset.with_table`.
    on : str or list of str, optional
        The table's column of ids, if that is unclear.
    where : str or list of str, optional
        Keep the graphs that meet these conditions, as in `Dataset.where`.
    db : str, path or Store, optional
        The store that has ``"@NAME"``. The default is that of the enclosing `Runner`.
    **reading
        The options of `read_set`. Those of `prepare` also apply to stored graphs and objects.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> list(load_dataset({"a": nx.path_graph(3), "b": nx.path_graph(9)}, where="nodes>5"))
    ['b']
    """
    dataset = _gathered(graphs, db, reading, [table] if _is_text(table) else [])
    require(len(dataset), "there are no graphs to compare")
    require(table is not None or not on, "`on=` names a column of `table=`, which is not given")
    if table is not None:
        from netspace.io.frames import read_table

        encoding = reading.get("encoding")
        rows = (
            read_table(table, encoding=encoding) if isinstance(table, str | os.PathLike) else table
        )
        dataset = dataset.with_table(rows, on)
    if conditions := [where] if isinstance(where, str) else list(where):
        dataset = dataset.where(*conditions)
        dataset.reading = dataset.reading | {"where": " and ".join(conditions)}
    if _is_text(table):
        dataset.reading = dataset.reading | {"table": os.fspath(table)}
    return dataset


def named_graphs(graphs: Graphs, **reading: Any) -> dict[Hashable, Graph]:
    """A set of graphs by name: the keys of a mapping, the names of files, or else positions.

    Call it inside `running`, whose store resolves ``"@NAME"`` and records what was read.
    """
    dataset = load_dataset(graphs, **reading)
    note_input(dataset)
    return dict(dataset.items())


def _gathered(
    graphs: Graphs,
    db: StoreLike | None,
    reading: Mapping[str, Any],
    exclude: Sequence[str | os.PathLike[str]],
) -> Dataset:
    if isinstance(graphs, Dataset):
        return _prepared(graphs, reading)
    if isinstance(graphs, str | os.PathLike):
        graphs = [graphs]
    elif isinstance(graphs, np.ndarray) and graphs.ndim == 3:
        graphs = matrices_of(graphs)
    require(
        isinstance(graphs, Iterable) and not is_one_graph(graphs),
        "give a list or a dictionary of graphs",
    )
    given: dict[Any, Any] = dict(graphs if isinstance(graphs, Mapping) else enumerate(graphs))
    if isinstance(graphs, Mapping) or not given or not all(map(_is_text, given.values())):
        directed = reading.get("directed")
        loaded = {name: _unprepared(each, directed) for name, each in given.items()}
        return _prepared(Dataset(loaded), reading)
    texts = [os.fspath(text) for text in given.values()]
    if not any(map(_is_stored, texts)):
        return _read_files(texts, reading, exclude)
    return _combined(
        [
            _stored_dataset(text, db, reading) if _is_stored(text) else _read_files([text], reading)
            for text in texts
        ]
    )


def _unprepared(source: GraphLike, directed: bool | None) -> Graph:
    """A graph for `Preparation`. `directed` first settles a list's pairs or a lone triangle."""
    if not _is_text(source) and not is_edge_table(source):
        return from_object(source, directed)
    return load_graph(source, directed=directed)


def _is_text(given: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(given, str | os.PathLike)


def _is_stored(text: str | os.PathLike[str]) -> bool:
    """Whether this names a dataset. A file whose name starts with @ is still a file."""
    return os.fspath(text).startswith("@") and not os.path.lexists(text)


def _read_file(source: str | os.PathLike[str] | pd.DataFrame, reading: Mapping[str, Any]) -> Graph:
    from netspace.io.reading import read

    return read(source, **reading)


def _read_files(
    paths: Sequence[str], reading: Mapping[str, Any], exclude: Sequence[str | os.PathLike[str]] = ()
) -> Dataset:
    from netspace.io.reading import read_set

    dataset = read_set(paths, exclude=exclude, **reading)
    dataset.source = some_of(paths)
    return dataset


def _stored_dataset(text: str, db: StoreLike | None, reading: Mapping[str, Any]) -> Dataset:
    from netspace.store import datasets  # SQLAlchemy is slow to import
    from netspace.store.versions import open_database

    if db is None and (runner := current_runner()):
        db = runner.address
    if db is None:
        raise InputError(f"there is no file {text}, and a stored dataset needs its store: `db=`")
    address = db if isinstance(db, str | os.PathLike) else db.address
    with closing(open_database(address)) as database:
        return _prepared(datasets.load_dataset(database, text), reading)


def _changed(reading: Mapping[str, Any]) -> dict[str, Any]:
    """The options of reading that are not at their defaults."""
    if not reading:
        return {}
    from netspace.io.reading import changed_options

    return changed_options(reading)


def _prepared(dataset: Dataset, reading: Mapping[str, Any]) -> Dataset:
    """Graphs that were read earlier, after those options of reading that can still apply."""
    if not (changed := _changed(reading)):
        return dataset
    graphs, for_steps = dict(dataset.items()), dict(changed)
    if for_steps.pop("node_table", None) is not None:
        from netspace.io.frames import NodeTable

        table = NodeTable.load(reading["node_table"], for_steps.pop("encoding", None))
        notes: list[str] = []
        lenient = bool(for_steps.pop("missing", None))
        graphs = {
            name: table.annotate(graph, notes, allow_missing=lenient)
            for name, graph in graphs.items()
        }
        for note in dict.fromkeys(notes):
            log.info(note)
    if for_files := for_steps.keys() - {step.name for step in fields(Preparation)}:
        name = min(for_files)
        raise InputError(f"`{name}=` says how to read files, and these graphs are read already")
    steps = Preparation(**for_steps)
    graphs = {name: steps.apply(graph) for name, graph in graphs.items()}
    prepared = Dataset(graphs, paths=dataset.paths, reading=dataset.reading | changed)
    prepared.source = dataset.source
    return prepared.with_columns(dataset.annotations)


def _combined(parts: Sequence[Dataset]) -> Dataset:
    """Several datasets as one, with the column `source` to tell them apart."""
    if len(parts) == 1:
        return parts[0]
    names = numbered_apart([name for part in parts for name in part])
    graphs = [graph for part in parts for graph in part.values()]
    tables = [part.annotations | {"source": [part.source] * len(part)} for part in parts]
    columns: dict[str, list[Any]] = {column: [] for table in tables for column in table}
    for part, table in zip(parts, tables, strict=True):
        for column, cells in columns.items():
            cells += table.get(column, [None] * len(part))
    reading = {name: value for part in parts for name, value in part.reading.items()}
    combined = Dataset(dict(zip(names, graphs, strict=True)), reading=reading)
    combined.source = some_of([part.source for part in parts])
    return combined.with_columns(columns)


def note_input(dataset: Dataset) -> None:
    """Have the store of the enclosing runner record these graphs' names."""
    if (runner := current_runner()) and runner.address is not None:
        runner.inputs.append(dataset)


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
    ties: Ties | None = None,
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
        False merges arcs into edges, and True makes two arcs of each undirected edge, or one of
        each row of a list. Either settles a matrix of which only one triangle is filled.
    threshold : float, optional
        Keep the edges of at least this weight.
    density : float, optional
        Keep the heaviest edges, as this share of all node pairs. A miss of over 5% is refused.
    ties : {"keep", "drop", "random"}, optional
        What becomes of the edges of equal weight among which `density` falls.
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
        directed, unweighted, largest_component, weights, threshold, density, negative, ties
    )
    return preparation.apply(_unprepared(graph, directed))


def is_one_graph(given: object) -> bool:
    """Whether something is a graph object, which may be iterable and yet no set of graphs."""
    return isinstance(given, Graph) or hasattr(given, "is_directed")


def file_name(source: object) -> str:
    """The name of a path's file, or of the one that a graph was read from, or else ""."""
    if _is_text(source):
        return readable_name(Path(source).name)
    return source.file_name if isinstance(source, Graph) else ""


def with_graphs_read(
    ensemble: Ensemble, parameters: Mapping[str, Any], **reading: Any
) -> dict[str, Any]:
    """An ensemble's parameters, with the graph in place of any path that stands for one."""
    loaded = dict(parameters)
    for name in graph_parameters(ensemble):
        if _is_text(loaded.get(name)):
            loaded[name] = load_graph(loaded[name], **reading)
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
