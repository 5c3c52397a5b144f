"""The two sides of `between`: points of an ensemble, or a user's own networks."""

from __future__ import annotations

import glob
import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeAlias, TypeGuard

import pandas as pd

from netspace.api.inputs import (
    GraphLike,
    Graphs,
    as_graph,
    is_one_graph,
    load_dataset,
    named_graphs,
    note_input,
    with_graphs_read,
)
from netspace.api.models import ModelLike, is_model, model_title, parse_model
from netspace.api.observations import repeated_subjects
from netspace.common.errors import InputError, require, unknown
from netspace.common.notation import readable_name, some_of, spell
from netspace.graph.dataset import Dataset
from netspace.graph.graph import Graph
from netspace.plugins.points import Point, grid, varying_parameters

SideLike: TypeAlias = "ModelLike | Graphs | GraphLike"

log = logging.getLogger("netspace")


@dataclass(frozen=True)
class Group:
    """Either points, each of which is tested in turn, or graphs by name."""

    title: str
    points: list[Point] = field(default_factory=list)
    graphs: dict[Any, Graph] = field(default_factory=dict)
    named: bool = True
    """False where the graphs have only their positions, in a list or in one file."""

    @property
    def varying(self) -> list[str]:
        """The parameters that differ among the points."""
        return varying_parameters(self.points)

    def only(self, names: Iterable[Any]) -> Group:
        """The group with just these graphs, in this order."""
        return replace(self, graphs={name: self.graphs[name] for name in names})


def two_sides(
    a: SideLike, b: SideLike | None, by: str | None, /, **reading: Any
) -> tuple[Group, Group]:
    """What a user gave, as sides. Without `b` they are the two classes of the collection `a`."""
    require(b is None or by is None, "`by=` divides one set of graphs, so give no second side")
    if b is not None:
        first, second = _side(a, reading), _side(b, reading)
        if first.title == second.title and _is_path(a) and _is_path(b):
            first = replace(first, title=_file_title(a, parts=2))
            second = replace(second, title=_file_title(b, parts=2))
        for side in (first, second):
            _refuse_repeats(side.title, pd.DataFrame(index=list(side.graphs)))
        return first, second
    collection: Any = a
    if isinstance(a, str | os.PathLike):
        require(_files(a), f"{a} is not a collection, so a second side is needed")
        collection = load_dataset(_files(a), **reading)
    if by is not None:
        return _divided(load_dataset(collection), by)
    classes = _classes(collection, "with one side only and no `by=`, it")
    require(
        len(classes) == 2,
        f'the classes are {some_of(list(classes))}: choose two sides, as "PATH class=NAME"',
    )
    first, second = (Group(f"class {name}", graphs=graphs) for name, graphs in classes.items())
    return first, second


def _divided(dataset: Dataset, column: str) -> tuple[Group, Group]:
    """The graphs with each of a column's two values."""
    cells = dataset.column(column)
    values = sorted(set(cells.dropna()), key=spell)
    require(
        len(values) == 2,
        f"{column} has {len(values):,} values ({some_of(values)}), and two are needed: "
        f"keep two with the condition {column}=A,B in `where=`",
    )
    if empty := list(cells.index[cells.isna()]):
        log.warning(f"graphs with no {column} are left out: {some_of(empty)}")
    note_input(dataset)
    sides = {f"{column} {spell(value)}": dict(dataset[cells.isin([value])]) for value in values}
    facts = dataset.table.drop(columns=column)
    for title, graphs in sides.items():
        _refuse_repeats(title, facts.loc[list(graphs)])
    first, second = (Group(title, graphs=graphs) for title, graphs in sides.items())
    return first, second


def _refuse_repeats(title: str, facts: pd.DataFrame) -> None:
    """A subject's graphs, taken as independent, make any difference between subjects look real."""
    if found := repeated_subjects(facts):
        raise InputError(
            f"the {len(facts):,} graphs of {title} are of {found[1]:,} subjects, and this test "
            "needs one graph of each: keep one, or use `regress`, which allows for repeats"
        )


def _side(given: Any, reading: Mapping[str, Any]) -> Group:
    if isinstance(given, str | os.PathLike):
        return _written_side(os.fspath(given), reading)
    if is_model(given):
        return _model_side(given, reading)
    is_matrix = getattr(given, "ndim", None) == 2
    if is_matrix or is_one_graph(given):
        given = [as_graph(given)]
    graphs = named_graphs(given)
    title = f"{len(graphs):,} graphs" if len(graphs) > 1 else "one graph"
    if source := getattr(given, "source", ""):
        title = _file_title(source)
    is_list = not isinstance(given, Mapping) and list(graphs) == list(range(len(graphs)))
    return Group(title, graphs=graphs, named=not is_list and _have_names(graphs))


def _have_names(graphs: Mapping[Any, Graph]) -> bool:
    """The graphs of a file that names none are called FILE/1, FILE/2 and so on."""
    return not all(str(name).endswith(f"/{number}") for number, name in enumerate(graphs, 1))


def _written_side(text: str, reading: Mapping[str, Any]) -> Group:
    if files := _files(text):
        graphs = named_graphs(files, **reading)
        # A pattern such as *.csv says little without its folder.
        title = _file_title(text, parts=1 if _is_path(text) else 2)
        return Group(title, graphs=graphs, named=_have_names(graphs))
    path, has_class, name = text.rpartition(" class=")
    if has_class and (files := _files(path.strip())):
        classes = _classes(load_dataset(files, **reading), path)
        if name not in classes:
            raise unknown("class", name, classes)
        return Group(f"{_file_title(path.strip())} class={name}", graphs=classes[name])
    try:
        return _model_side(text, reading)
    except InputError as error:
        if "=" in text:
            raise
        raise InputError(f"there is no file or folder {text!r}, and {error}") from None


def _is_path(given: object) -> TypeGuard[str | os.PathLike[str]]:
    return isinstance(given, str | os.PathLike) and os.path.exists(given)  # noqa: PTH110


def _file_title(path: str | os.PathLike[str], parts: int = 1) -> str:
    """The end of a path, which is all that a figure has room for."""
    if not _is_path(path) and os.fspath(path).startswith("@"):
        return os.fspath(path)
    whole = Path(os.path.normpath(Path(path).absolute()))
    return readable_name(Path(*whole.parts[-parts:]).as_posix())


def _files(path: str | os.PathLike[str]) -> list[str]:
    """A path that exists, or the files that a pattern matches."""
    text = os.fspath(path)
    is_dataset = text.startswith("@") and " class=" not in text
    return [text] if is_dataset or _is_path(text) else sorted(glob.glob(text))  # noqa: PTH207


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
    varying = varying_parameters(points)
    fixed = {name: points[0].values[name] for name in given if name not in varying}
    return Group(model_title(ensemble, fixed, given), points=points)
