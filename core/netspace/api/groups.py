"""The two sides of `between`: points of an ensemble, or a user's own networks."""

from __future__ import annotations

import glob
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from netspace.api.inputs import (
    as_graph,
    is_one_graph,
    load_dataset,
    named_graphs,
    note_input,
    with_graphs_read,
)
from netspace.api.models import is_model, parse_model
from netspace.common.errors import InputError, require, unknown
from netspace.common.notation import some_of, spell
from netspace.graph.graph import Graph
from netspace.plugins.points import Point, graph_parameters, grid, varying_parameters


@dataclass(frozen=True)
class Group:
    """Either points, each of which is tested in turn, or graphs by name."""

    title: str
    points: list[Point] = field(default_factory=list)
    graphs: dict[Any, Graph] = field(default_factory=dict)

    @property
    def varying(self) -> list[str]:
        """The parameters that differ among the points."""
        return varying_parameters(self.points)


def two_sides(a: Any, b: Any, **reading: Any) -> tuple[Group, Group]:
    """What a user gave, as sides. Without `b` they are the two classes of the collection `a`."""
    if b is not None:
        return _side(a, reading), _side(b, reading)
    is_path = isinstance(a, str | os.PathLike)
    require(not is_path or _files(a), f"{a} is not a collection, so a second side is needed")
    collection = load_dataset(_files(a), **reading) if is_path else a
    classes = _classes(collection, "with one side only, it")
    require(
        len(classes) == 2,
        f'the classes are {some_of(list(classes))}: choose two sides, as "PATH class=NAME"',
    )
    first, second = (Group(f"class {name}", graphs=it) for name, it in classes.items())
    return first, second


def _side(given: Any, reading: Mapping[str, Any]) -> Group:
    if isinstance(given, str | os.PathLike):
        return _written_side(os.fspath(given), reading)
    if is_model(given):
        return _model_side(given, reading)
    is_matrix = getattr(given, "ndim", None) == 2
    if is_matrix or is_one_graph(given):
        given = [as_graph(given)]
    graphs = named_graphs(given)
    return Group(f"{len(graphs):,} graphs" if len(graphs) > 1 else "one graph", graphs=graphs)


def _written_side(text: str, reading: Mapping[str, Any]) -> Group:
    if files := _files(text):
        return Group(text, graphs=named_graphs(files, **reading))
    path, chosen, name = text.rpartition(" class=")
    if chosen and (files := _files(path.strip())):
        classes = _classes(load_dataset(files, **reading), path)
        if name not in classes:
            raise unknown("class", name, classes)
        return Group(text, graphs=classes[name])
    try:
        return _model_side(text, reading)
    except InputError as error:
        if "=" in text:
            raise
        raise InputError(f"there is no file or folder {text!r}, and {error}") from None


def _files(path: str | os.PathLike[str]) -> list[str]:
    """A path that exists, or the files that a pattern matches."""
    text = os.fspath(path)
    is_dataset = text.startswith("@") and " class=" not in text
    return [text] if is_dataset or os.path.exists(text) else sorted(glob.glob(text))  # noqa: PTH110, PTH207


def _classes(collection: Any, subject: str) -> dict[str, dict[Any, Graph]]:
    class_of = getattr(collection, "classes", None) or {}
    require(class_of, f"{subject} must be a collection whose graphs have classes")
    note_input(load_dataset(collection))
    classes: dict[str, dict[Any, Graph]] = {name: {} for name in sorted(set(class_of.values()))}
    for name, graph in collection.items():
        classes[class_of[name]][name] = graph
    return classes


def _model_side(model: Any, reading: Mapping[str, Any]) -> Group:
    ensemble, given = parse_model(model)
    points = grid(ensemble, with_graphs_read(ensemble, given, **reading))
    hidden = {*varying_parameters(points), *graph_parameters(ensemble)}
    fixed = (f"{name}={spell(points[0].values[name])}" for name in given if name not in hidden)
    return Group(" ".join([ensemble.name, *fixed]), points=points)


def match_subjects(a: Group, b: Group) -> dict[Any, Any]:
    """Each of A's names with the same subject's in B: by name, or in order if none is shared."""
    require(
        a.graphs and b.graphs, "`paired=True` needs two sets of networks: samples have no partners"
    )
    if a.graphs.keys() == b.graphs.keys():
        return {name: name for name in a.graphs}
    require(
        len(a.graphs) == len(b.graphs),
        f"`paired=True` needs sides of one size, not {len(a.graphs):,} and {len(b.graphs):,}",
    )
    alone = sorted(map(str, a.graphs.keys() ^ b.graphs.keys()))
    require(
        a.graphs.keys().isdisjoint(b.graphs),
        f"`paired=True` matches graphs by name, and these have no partner: {some_of(alone)}",
    )
    return dict(zip(a.graphs, b.graphs, strict=True))
