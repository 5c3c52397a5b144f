"""The report on a store."""

from __future__ import annotations

import pandas as pd

import netspace as ns
from netspace.reports.contents import Contents, counted, in_words

_MOST_FIGURES, _MOST_PANELS = 12, 20
_MOST_RUNS, _MOST_POINTS = 1_000, 200


def lab(store: ns.Store) -> Contents:
    status = store.status()
    contents = Contents(f"The store {store.name}")
    runs, results = status.runs, int(status.distances["results"].sum())
    if not len(runs):
        contents.findings.append("Nothing has been run with this store.")
        return contents
    runs = runs.map(lambda cell: ns.redact(cell) if isinstance(cell, str) else cell)
    days = pd.to_datetime(runs["started"]).dt.strftime("%Y-%m-%d")
    period = f"on {days.min()}" if days.nunique() == 1 else f"from {days.min()} to {days.max()}"
    authors = runs.groupby("author").agg(
        runs=("run", "size"), results=("results", "sum"), latest=("started", "max")
    )
    authors = authors.sort_values("results", ascending=False)
    contents.findings.append(
        f"It holds {counted(results, 'result')} of {counted(len(status.distances), 'distance')}, "
        f"from {counted(len(runs), 'run')} by {in_words(authors.index)} {period}."
    )
    with contents.section("Who ran what") as section:
        section.table(authors.reset_index(), "Each author.")
        section.table(runs.iloc[::-1], "Each run, the latest first.", most=_MOST_RUNS)
        section.table(status.distances, "The results of each distance.")
    contents.distances += list(status.distances["distance"])
    if len(status.datasets):
        names = status.datasets.iloc[:, 0]
        contents.findings.append(f"It has {counted(len(names), 'dataset')}: {in_words(names)}.")
        with contents.section("Datasets") as section:
            section.table(status.datasets, "Each can be given as @NAME wherever graphs are taken.")
    ensembles = list(status.ensembles["ensemble"].unique())
    if ensembles:
        contents.findings.append(f"It has sweeps of {in_words(ensembles, _MOST_FIGURES)}.")
        contents.methods.append(
            "A curve is the mean distance between pairs of samples of one ensemble, within its "
            "standard error, and the dashed line is the standard deviation (Hartle et al. 2020)."
        )
    for ensemble in ensembles:
        _sweeps(contents, store, ensemble)
    contents.methods.append("Everything was read from the store, and nothing was computed.")
    return contents


def _sweeps(contents: Contents, store: ns.Store, ensemble: str) -> None:
    """A figure for each set of points that differ in one parameter alone, the largest first."""
    with contents.section(f"Sweeps of {ensemble}", optional=True) as section:
        table = store.results(ensemble)
        ns.require(len(table), "none of its pairs has been evaluated")
        parameters = list(table.columns[1 : list(table.columns).index("distance")])
        left = table
        for _ in range(_MOST_FIGURES):
            curves = [
                (axis, rows)
                for axis in left[parameters].select_dtypes("number")
                for _, rows in left.groupby(
                    ["design", *(name for name in parameters if name != axis)], dropna=False
                )
                if rows[axis].nunique() > 1
            ]
            if not curves:
                break
            axis, rows = max(curves, key=lambda curve: len(curve[1]))
            left = left.drop(rows.index)
            drawn = rows[rows["distance"].isin(rows["distance"].unique()[:_MOST_PANELS])]
            section.figure(ns.plot(drawn, x=str(axis)), f"Distances within {ensemble}, by {axis}.")
        section.table(table.drop(columns=["ensemble", "key"]), "Each point.", most=_MOST_POINTS)
