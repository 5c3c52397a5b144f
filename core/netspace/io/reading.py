"""Read graphs from files, through whichever reader fits, and say what was read."""

import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath

from netspace.common.errors import InputError, require
from netspace.graph.dataset import GraphSet, numbered_apart, short_names
from netspace.graph.graph import Graph
from netspace.graph.preparation import Preparation
from netspace.io.sources import Source, blaming, sources
from netspace.plugins.readers import Reader, ReadOptions
from netspace.plugins.registry import current_registry

PathLike = str | os.PathLike[str]

log = logging.getLogger("netspace")


def read(
    path: PathLike,
    *,
    format: str | None = None,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | None = None,
    header: bool | None = None,
    directed: bool | None = None,
    unweighted: bool = False,
    largest_component: bool = False,
    weights: str = "raw",
    threshold: float | None = None,
    density: float | None = None,
    negative: str | None = None,
) -> Graph:
    """The graph in a file, which may be compressed. Raises `InputError` rather than guess.

    `format` names a reader. `source`, `target` and `weight` name a column, or give its number
    from 1, and `weight` may name an attribute. `header` says whether a table's first row holds
    names. `directed=True` makes arcs of the rows of a file that declares no direction.
    The rest are as in `prepare`.
    """
    steps = Preparation(
        directed, unweighted, largest_component, weights, threshold, density, negative
    )
    options = ReadOptions(source, target, weight, header, directed, steps.ignores_weights)
    files = _read_files([path], format, options, steps)
    graphs = [graph for file in files for graph in file.graphs.values()]
    require(
        len(graphs) == 1,
        f"{path}: it holds {len(graphs)} graphs, not one: use `netspace matrix` or ns.read_set",
    )
    _report(str(path), files)
    return graphs[0]


def read_set(
    paths: PathLike | Iterable[PathLike],
    *,
    format: str | None = None,
    source: str | int | None = None,
    target: str | int | None = None,
    weight: str | int | None = None,
    header: bool | None = None,
    directed: bool | None = None,
    unweighted: bool = False,
    largest_component: bool = False,
    weights: str = "raw",
    threshold: float | None = None,
    density: float | None = None,
    negative: str | None = None,
) -> GraphSet:
    """Every graph in some files, folders, archives and collections, with the options of `read`.

    The paths keep their order, and a folder's files are sorted naturally: day2 before day10.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    require(given, "no files were given")
    steps = Preparation(
        directed, unweighted, largest_component, weights, threshold, density, negative
    )
    options = ReadOptions(source, target, weight, header, directed, steps.ignores_weights)
    files = _read_files(given, format, options, steps)
    _report(str(given[0]) if len(given) == 1 else f"{len(files)} files", files)
    return _gather(files)


@dataclass(frozen=True)
class _File:
    """What one file gave. A lone graph has the name ""."""

    path: PurePath
    graphs: GraphSet
    notes: list[str]


def _read_files(
    paths: Sequence[PathLike], format: str | None, options: ReadOptions, steps: Preparation
) -> list[_File]:
    registry = current_registry()
    readers: list[Reader] = registry.all("reader")
    chosen: Reader | None = registry.choose("reader", format) if format else None
    files = []
    for source in _without_companions([it for path in paths for it in sources(path)], readers):
        source = replace(source, notes=[])  # a copy, so that its decoded text is freed in turn
        with blaming(source.path):
            require(source.data, "the file is empty")
            found = _as_set((chosen or _reader_of(source, readers)).read(source, options))
            prepared = {name: steps.apply(graph) for name, graph in found.items()}
        files.append(_File(source.path, GraphSet(prepared, found.classes), source.notes))
    return files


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

    return [file for file in files if not (owners and is_companion(file.path))]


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
        names = "|".join(reader.name for reader in candidates or readers)
        raise InputError(f"its format is not clear: give --input-format {names}")
    return candidates[0]


def _as_set(found: Graph | Sequence[Graph] | Mapping[str, Graph]) -> GraphSet:
    if isinstance(found, Graph):
        found = [found]
    if not isinstance(found, Mapping):
        found = {str(i + 1) if len(found) > 1 else "": graph for i, graph in enumerate(found)}
    require(any(graph.n for graph in found.values()), "it holds no nodes")
    return found if isinstance(found, GraphSet) else GraphSet(found)


def _gather(files: list[_File]) -> GraphSet:
    entries = [
        (f"{stem}/{name}" if name else stem, graph, (file.graphs.classes or {}).get(name))
        for file, stem in zip(files, short_names([file.path for file in files]), strict=True)
        for name, graph in file.graphs.items()
    ]
    wanted, graphs, classes = zip(*entries, strict=True)
    names = numbered_apart(wanted)
    return GraphSet(
        dict(zip(names, graphs, strict=True)),
        None if None in classes else dict(zip(names, classes, strict=True)),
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
    log.info("%s: %s", subject, "; ".join([", ".join(facts), *notes[:3]]))


def _count(counts: list[int], noun: str) -> str:
    low, high = min(counts), max(counts)
    return f"{low:,} to " * (low < high) + f"{high:,} {noun}" + "s" * (high != 1)


def _trait(holds: list[bool], trait: str) -> str:
    return trait if all(holds) else f"{sum(holds)} {trait}" if any(holds) else f"un{trait}"
