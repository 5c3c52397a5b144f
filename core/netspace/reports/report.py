"""One self-contained page on two networks, a set of them, or a store."""

from __future__ import annotations

import os
import platform
from collections.abc import Callable, Iterable, Mapping
from contextlib import nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Any

import netspace as ns
from netspace.common.docstrings import shared_parameters
from netspace.reports.contents import Contents, listening
from netspace.reports.lab import lab
from netspace.reports.many_networks import many_networks
from netspace.reports.pages import PAGE_FORMATS, write_page
from netspace.reports.two_networks import two_networks

_LIBRARIES = ("netspace", "numpy", "scipy", "pandas", "scikit-learn")


@shared_parameters
def report(
    graphs: ns.GraphLike | ns.Graphs | None = None,
    other: ns.GraphLike | None = None,
    *,
    path: str | os.PathLike[str] = "report.html",
    table: ns.TableLike = None,
    by: str | None = None,
    adjust: str | Iterable[str] = (),
    subject: str | None = None,
    categorical: str | Iterable[str] = (),
    numeric: str | Iterable[str] = (),
    reading: Mapping[str, Any] | None = None,
    nodes: ns.Nodes = "same",
    seed: int = 0,
    db: ns.StoreLike | None = None,
    jobs: int | None = None,
    executor: ns.ExecutorLike | None = None,
    progress: bool = False,
    command: str | None = None,
    reword: Callable[[str], str] = str,
) -> list[str]:
    """Write a page of findings, figures, tables and methods that needs no other file.

    Parameters
    ----------
    graphs : graph-like, list, dict, Dataset, path or "@NAME", optional
        A set of graphs, or the first of two. Without any, the report is on the store `db`.
    other : graph-like, optional
        The second of two graphs.
    path : str or path, default "report.html"
        The page to write.
    table, by, adjust, subject, categorical, numeric
        For a set, as in `regress`. With `by` the page has the tests, the best distance, and the
        nodes and subnetworks that go with that column.
    reading : dict, optional
        Keywords of `load_dataset`, such as `where` and the options for files.
    $nodes $seed $db $jobs $executor $progress
    command : str, optional
        What the page gives as the way to make it again. The default is this call.
    reword : callable, optional
        It rewrites the page's sentences, as the command line does to turn keywords into flags.

    Returns
    -------
    list of str
        The findings with which the page opens.
    """
    ns.check_output(Path(path), PAGE_FORMATS)
    columns = {"adjust": adjust, "subject": subject, "categorical": categorical, "numeric": numeric}
    design = {name: value for name, value in {"by": by, **columns}.items() if value}
    ns.require(by or not design, "the other columns of a test need `by=`")
    notices: list[str] = []
    if graphs is None:
        if db is None:
            raise ns.InputError("give two networks, a set of them, or a store as `db=`")
        ns.require(table is None and not design, "`table=` and `by=` need a set of networks")
        with nullcontext(db) if isinstance(db, ns.Store) else ns.Store(db) as store:
            contents = lab(store)
    else:
        with ns.Runner.join(db, jobs, executor, progress, remember=True):
            with listening(notices):
                given: Any = graphs if other is None else [graphs, other]
                dataset = ns.load_dataset(given, table, **(reading or {}))
            contents = _on_graphs(dataset, design, nodes, seed)
        contents.sections[0].notices[:0] = notices
        contents.methods.append(f"Everything random was drawn from the seed {seed}.")
    settings = {"table": table, **design, "reading": reading, "db": db, "seed": seed}
    command = command or _call([graphs, other], settings | {"nodes": nodes})
    write_page(
        Path(path),
        "report.html",
        contents=contents,
        sources=contents.sources(),
        versions={"Python": platform.python_version()}
        | {name: version(name) for name in _LIBRARIES},
        command=ns.redact(command),
        reword=reword,
    )
    return contents.findings


def _on_graphs(dataset: ns.Dataset, design: dict[str, Any], nodes: ns.Nodes, seed: int) -> Contents:
    ns.require(len(dataset) > 1, "a report needs two networks or more: `fit` takes one")
    if len(dataset) > 2 or design:
        return many_networks(dataset, design, nodes, seed)
    if not any(isinstance(name, str) for name in dataset):
        dataset = ns.Dataset({"A": dataset[0], "B": dataset[1]})
    return two_networks(dataset, nodes, seed)


def _call(inputs: list[Any], settings: Mapping[str, Any]) -> str:
    """The call in Python. What was an object in memory stands as a variable's name."""

    def written(value: Any, variable: str) -> str:
        if isinstance(value, ns.Store):
            return repr(value.name)
        if isinstance(value, os.PathLike):
            return repr(os.fspath(value))
        if isinstance(value, dict) and variable == "reading":
            return "{" + ", ".join(f"{key!r}: {written(v, key)}" for key, v in value.items()) + "}"
        texts = isinstance(value, list | tuple) and all(isinstance(each, str) for each in value)
        return repr(value) if texts or isinstance(value, str | int | float) else variable

    named = zip(inputs, ("graphs", "other"), strict=True)
    words = [written(value, name) for value, name in named if value is not None]
    words += [
        f"{key}={written(value, key)}" for key, value in settings.items() if value is not None
    ]
    return f"ns.report({', '.join(words)})"
