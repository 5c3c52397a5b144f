"""Read graphs from files, through whichever reader fits, and say what was read."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from netspace.common.errors import InputError, require
from netspace.common.notation import readable_name, some_of
from netspace.graph.dataset import Dataset, numbered_apart, short_names
from netspace.graph.graph import Graph
from netspace.graph.preparation import Preparation
from netspace.io.frames import NodeTable
from netspace.io.sources import Source, blaming, sources
from netspace.plugins.readers import Reader, ReadOptions
from netspace.plugins.registry import current_registry

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]

log = logging.getLogger("netspace")


def read(
    path: PathLike | pd.DataFrame,
    *,
    format: str | None = None,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | None = None,
    layer: str | int | None = None,
    header: bool | None = None,
    variable: str | None = None,
    encoding: str | None = None,
    missing: str | None = None,
    node_table: PathLike | pd.DataFrame | None = None,
    directed: bool | None = None,
    unweighted: bool = False,
    largest_component: bool = False,
    weights: str = "raw",
    threshold: float | None = None,
    density: float | None = None,
    negative: str | None = None,
    ties: str | None = None,
) -> Graph:
    """Read the graph in a file, or say which option would settle what the file leaves in doubt.

    Parameters
    ----------
    path : str, path or pandas.DataFrame
        A file, which may be compressed. A DataFrame is read as a table in a file would be.
    format : str, optional
        A reader's name, such as "edgelist", "adjacency" or "incidence".
    source, target, weight : str or int, optional
        A column, by its name or its number from 1. `weight` may also name an edge attribute.
    layer : str or int, optional
        The column or edge attribute whose values part the edges into several graphs.
    header : bool, optional
        Whether a table's first row holds names.
    variable : str, optional
        The array, sheet, relation or layer to read from a file that has several.
    encoding : str, optional
        That of a text that is not UTF-8, such as "cp1252".
    missing : {"absent"}, optional
        Take a missing value for no edge. By default it is an error.
    node_table : str, path or pandas.DataFrame, optional
        Node attributes, with a row for each node and a column of the nodes' labels.
    directed : bool, optional
        As in `prepare`. True also makes arcs of the rows of a file that declares no direction.
    unweighted, largest_component, weights, threshold, density, negative, ties
        As in `prepare`.

    Returns
    -------
    Graph

    Raises
    ------
    InputError
        If the file is bad, or could be read in two ways.

    See Also
    --------
    read_set : Read several graphs.
    """
    keywords = dict(locals())
    del keywords["path"]
    if isinstance(path, str | os.PathLike):
        subject, found = str(path), sources(path, encoding)
    else:
        require(hasattr(path, "to_csv"), f"give a path or a DataFrame, not a {type(path).__name__}")
        subject, found = "the table", [Source.of_frame(path)]
    files = _read_files(found, keywords)
    names = [name for file in files for name in file.graphs]
    choice = f", or give `variable=` one of {some_of(names)}" if len(files) == 1 else ""
    require(
        len(names) == 1,
        f"{subject}: it holds {len(names)} graphs, not one: "
        f"use `netspace matrix` or ns.read_set{choice}",
    )
    _report(subject, files)
    file_name = readable_name(files[0].path.name) if isinstance(path, str | os.PathLike) else ""
    return replace(files[0].graphs[names[0]], file_name=file_name)


def read_set(
    paths: PathLike | Iterable[PathLike],
    *,
    exclude: Iterable[PathLike] = (),
    format: str | None = None,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | None = None,
    layer: str | int | None = None,
    header: bool | None = None,
    variable: str | None = None,
    encoding: str | None = None,
    missing: str | None = None,
    node_table: PathLike | pd.DataFrame | None = None,
    directed: bool | None = None,
    unweighted: bool = False,
    largest_component: bool = False,
    weights: str = "raw",
    threshold: float | None = None,
    density: float | None = None,
    negative: str | None = None,
    ties: str | None = None,
) -> Dataset:
    """Read every graph in some files, folders, archives and collections.

    Parameters
    ----------
    paths : str, path or a list of those
        They keep their order, and a folder's files are sorted naturally: day2 before day10.
    exclude : list of paths, optional
        Files to leave out, such as a table about the graphs that lies among them.
    format, source, target, weight, layer, header, variable, encoding, missing, node_table
        As in `read`.
    directed, unweighted, largest_component, weights, threshold, density, negative, ties
        As in `prepare`.

    Returns
    -------
    Dataset
        The graphs, named after their files.
    """
    keywords = dict(locals())
    del keywords["paths"], keywords["exclude"]
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    require(given, "no files were given")
    found = [file for path in given for file in sources(path, encoding)]
    files = _read_files(found, keywords, exclude)
    _report(str(given[0]) if len(given) == 1 else f"{len(files)} files", files)
    return _gather(files, changed_options(keywords))


@dataclass(frozen=True)
class _File:
    """What one file gave. A lone graph has the name ""."""

    path: PurePath
    graphs: Dataset
    notes: list[str]


def _read_files(
    found: list[Source], keywords: Mapping[str, Any], exclude: Iterable[PathLike] = ()
) -> list[_File]:
    def own(kind: type) -> dict[str, Any]:
        return {field.name: keywords[field.name] for field in fields(kind)}

    steps = Preparation(**own(Preparation))
    options = replace(ReadOptions(**own(ReadOptions)), unweighted=steps.ignores_weights)
    registry = current_registry()
    readers: list[Reader] = registry.all("reader")
    chosen: Reader | None = None
    if keywords["format"]:
        chosen = registry.choose("reader", keywords["format"])
    nodes, node_table = None, keywords["node_table"]
    if node_table is not None:
        nodes = NodeTable.load(node_table, keywords["encoding"])
    tables = [path for path in (*exclude, node_table) if isinstance(path, str | os.PathLike)]
    if places := {os.path.realpath(Path(path).expanduser()) for path in tables}:
        found = [file for file in found if os.path.realpath(file.path) not in places]
        require(found, "there are no files of graphs, only the table about them")

    def finished(name: str, graph: Graph, notes: list[str]) -> Graph:
        try:
            if nodes:
                graph = nodes.annotate(graph, notes, allow_missing=bool(options.missing))
            return steps.apply(graph)
        except InputError as error:
            raise InputError(f"graph {name}: {error}" if name else str(error)) from None

    files = []
    for source in _without_companions(found, readers):
        source = replace(source, notes=[])  # a copy, so that its decoded text is freed in turn
        with blaming(source.path):
            require(source.data, "the file is empty")
            graphs = _as_set((chosen or _reader_of(source, readers)).read(source, options))
            prepared = {
                name: finished(name, graph, source.notes)
                for name, graph in _wanted(graphs, options).items()
            }
        classes = graphs.classes and {name: graphs.classes[name] for name in prepared}
        files.append(_File(source.path, Dataset(prepared, classes), source.notes))
    return files


def _wanted(graphs: Dataset, options: ReadOptions) -> Mapping[str, Graph]:
    """Those that `variable` names, unless the reader has chosen an array or a sheet by it."""
    prefix = f"{options.variable}/".casefold()
    chose = len(graphs) == 1 or all(name.casefold().startswith(prefix) for name in graphs)
    return graphs if chose else options.chosen(graphs)


def changed_options(keywords: Mapping[str, Any]) -> dict[str, object]:
    """The options of `read_set` that are not at their defaults, as plain values."""
    defaults, given = read_set.__kwdefaults__ or {}, dict(keywords)
    if (table := given.get("node_table")) is not None:
        given["node_table"] = str(table) if isinstance(table, str | os.PathLike) else "a DataFrame"
    return {name: value for name, value in given.items() if value != defaults.get(name)}


def _without_companions(files: list[Source], readers: list[Reader]) -> list[Source]:
    owners = {
        (file.path.parent, start): file.path
        for file in files
        for reader in readers
        for start in reader.companions(file)
    }

    def is_companion(path: PurePath) -> bool:
        starts = (path.name[: end + 1] for end in range(len(path.name)))
        return any(owners.get((path.parent, start), path) != path for start in starts)

    companions = {file.path for file in files if owners and is_companion(file.path)}
    if companions:
        log.info("no graphs of their own: %s", ", ".join(sorted(path.name for path in companions)))
    return [file for file in files if file.path not in companions]


def _reader_of(source: Source, readers: list[Reader]) -> Reader:
    """By suffix, then by content. The content also decides between readers of one suffix."""
    by_suffix = [reader for reader in readers if source.suffix in reader.suffixes]
    candidates = (
        [reader for reader in by_suffix if reader.recognises(source)]
        or by_suffix
        or [reader for reader in readers if reader.recognises(source)]
        or [reader for reader in readers if reader.fallback]
    )
    if len(candidates) != 1:
        names = ", ".join(reader.name for reader in candidates or readers)
        raise InputError(f"its format is not clear: give `format=` one of {names}")
    return candidates[0]


def _as_set(found: Graph | Sequence[Graph] | Mapping[str, Graph]) -> Dataset:
    if isinstance(found, Graph):
        found = [found]
    if not isinstance(found, Mapping):
        found = {str(i + 1) if len(found) > 1 else "": graph for i, graph in enumerate(found)}
    require(any(graph.n for graph in found.values()), "it holds no nodes")
    return found if isinstance(found, Dataset) else Dataset(found)


def _gather(files: list[_File], reading: Mapping[str, object]) -> Dataset:
    wanted, graphs, classes, paths = [], [], [], []
    for file, stem in zip(files, short_names([file.path for file in files]), strict=True):
        for name, graph in file.graphs.items():
            wanted.append(f"{stem}/{name}" if name else stem)
            graphs.append(graph)
            paths.append(file.path)
            if file.graphs.classes:
                classes.append(file.graphs.classes[name])
    names = numbered_apart(wanted)
    return Dataset(
        dict(zip(names, graphs, strict=True)),
        dict(zip(names, classes, strict=True)) if len(classes) == len(names) else None,
        paths=dict(zip(names, paths, strict=True)),
        reading=reading,
    )


def _report(subject: str, files: list[_File]) -> None:
    graphs = [graph for file in files for graph in file.graphs.values()]
    facts = [_count([len(graphs)], "graph")] if len(graphs) > 1 else []
    facts += [
        _count([graph.n for graph in graphs], "node"),
        _count([graph.m for graph in graphs], "edge"),
        _trait([graph.weighted for graph in graphs], "weighted"),
        _trait([graph.directed for graph in graphs], "directed"),
    ]
    if loops := sum(graph.loops for graph in graphs):
        facts.append(f"{_count([loops], 'loop')} dropped")
    notes = list(dict.fromkeys(note for file in files for note in file.notes))
    log.info("%s: %s", subject, "; ".join([", ".join(facts), *notes[:5]]))


def _count(counts: list[int], noun: str) -> str:
    low, high = min(counts), max(counts)
    span = f"{low:,} to {high:,}" if low < high else f"{high:,}"
    return f"{span} {noun}" if high == 1 else f"{span} {noun}s"


def _trait(holds: list[bool], trait: str) -> str:
    if all(holds):
        return trait
    return f"{sum(holds)} {trait}" if any(holds) else f"un{trait}"
