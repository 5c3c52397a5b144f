"""A store as its users see it: queries and housekeeping, none of which needs a plugin."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from os import PathLike
from typing import Any, cast

import pandas as pd
import sqlalchemy as sa

from netspace.common.errors import require
from netspace.common.notation import spread
from netspace.graph.dataset import Dataset
from netspace.graph.graph import Graph
from netspace.graph.packing import unpack_graph
from netspace.store import datasets, filters, housekeeping, merging, schema
from netspace.store.database import Address, Database
from netspace.store.named import NamedSelection
from netspace.store.records import Records, in_series
from netspace.store.results import Selection
from netspace.store.versions import open_database, prepare_to_write, upgrade

log = logging.getLogger("netspace")


class Store:
    """The datasets and results in a SQLite file or a Postgres database.

    Parameters
    ----------
    db : str or path
        The file, or a Postgres URL.
    create : bool, default False
        Make the store if there is none.

    See Also
    --------
    Runner : Share one store, and one run, among several calls.

    Examples
    --------
    >>> with Store("example.db", create=True) as store:  # doctest: +SKIP
    ...     store.add_dataset("shapes", {"path": nx.path_graph(4), "star": nx.star_graph(3)})
    ...     matrix = ns.pairwise("@shapes", "JAC", db=store)
    ...     pairs = store.results("@shapes")
    """

    def __init__(self, db: Address, *, create: bool = False) -> None:
        self.address = db
        self.database = open_database(db, create=create)

    def __enter__(self) -> Store:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Store({self.database.name!r})"

    @property
    def name(self) -> str:
        """The store's address, without any password."""
        return self.database.name

    @staticmethod
    def upgrade(db: Address) -> tuple[str | None, str]:
        """Create a store's schema or bring it up to date, in one transaction.

        Parameters
        ----------
        db : str or path
            The file, or a Postgres URL.

        Returns
        -------
        before : str or None
        after : str
            The schema's revisions.
        """
        with closing(Database(db, create=True)) as database:
            return upgrade(database)

    def close(self) -> None:
        """Release the connections, as the end of a ``with`` block does."""
        self.database.close()

    def add_dataset(
        self,
        name: str,
        graphs: Dataset | Mapping[Any, Any] | Iterable[Any],
        table: pd.DataFrame | None = None,
        *,
        note: str | None = None,
    ) -> bool:
        """Keep graphs and their table under a name, which then stands for them as ``"@NAME"``.

        Parameters
        ----------
        name : str
            If a different dataset has it already, nothing is changed and `InputError` is raised.
        graphs : Dataset, mapping or list
            `load_dataset` makes a dataset from files.
        table : DataFrame, optional
            It is joined as in `Dataset.with_table`.
        note : str, optional
            Your own words about the dataset.

        Returns
        -------
        bool
            False if the store had this very dataset already.
        """
        require(not isinstance(graphs, str | PathLike), "read the files with ns.load_dataset first")
        dataset = graphs if isinstance(graphs, Dataset) else Dataset(graphs)
        if table is not None:
            dataset = dataset.with_table(table)
        prepare_to_write(self.database)
        return datasets.add_dataset(self.database, name, dataset, note)

    def dataset(self, name: str) -> Dataset:
        """A stored dataset, with its table.

        Parameters
        ----------
        name : str
            With or without its ``@``. ``"NAME/GRAPH"`` gives a dataset of that one graph.

        Returns
        -------
        Dataset
        """
        return datasets.load_dataset(self.database, name)

    def datasets(self) -> pd.DataFrame:
        """List the stored datasets.

        Returns
        -------
        DataFrame
            With `name`, `graphs`, `author`, `added`, `source` and `note`.
        """
        return housekeeping.dataset_table(self.database)

    def remove_dataset(self, name: str, *, everyone: bool = False) -> None:
        """Remove a dataset's name and table. Its graphs and their results stay.

        Parameters
        ----------
        name : str
            With or without its ``@``.
        everyone : bool, default False
            Remove it even if someone else added it or has used it.
        """
        datasets.remove_dataset(self.database, name, everyone)

    def results(
        self,
        source: str | None = None,
        /,
        *,
        distances: str | Iterable[str] | None = None,
        distance: str | None = None,
        seed: Any = None,
        run: int | None = None,
        author: str | None = None,
        design: str | None = None,
        graphs: str | Iterable[str] = (),
        own: bool | None = None,
        raw: bool = False,
        quantiles: Iterable[float] | str = (),
        **parameters: Any,
    ) -> pd.DataFrame:
        """The stored results that match: a summary of sweeps, or pairs of your own graphs.

        Parameters
        ----------
        source : str, optional
            An ensemble's name, or ``"@NAME"`` for the pairs of a dataset.
        distances, distance : str or list of str, optional
            A name or label takes every stored variant, and options narrow that.
        seed : int, list or str, optional
            By default all seeds are combined. Versions, options, parameters and designs never are.
        run : int, optional
            Only what this run computed. `status` lists the runs.
        author : str, optional
            Only what the runs of this login name computed.
        design : str, optional
            Only the pairs of this design.
        graphs : str or list of str, optional
            Only the pairs that have a graph with one of these names.
        own : bool, optional
            True for results on your own graphs, and False for those of sweeps. By default it is
            sweeps, unless the other filters leave none.
        raw : bool, default False
            Give each pair of a sweep. For your own graphs, add each graph's pair with itself.
        quantiles : list of float, optional
            Add these quantiles to a summary.
        **parameters
            An ensemble's parameters: a value, a list, or a range such as ``"0.1..0.5"``.

        Returns
        -------
        DataFrame
            For sweeps it is as `sweep` gives. Otherwise it has `a`, `b`, `distance`, `value`,
            `status` and more. If a plugin has several variants, `latest` marks the newest.
        """
        levels = list(dict.fromkeys(map(filters.number, spread(quantiles))))
        require(all(0 <= level <= 1 for level in levels), "quantiles must lie from 0 to 1")
        require(not (levels and raw), "quantiles belong to the summary, not to raw results")
        sampled, named = self._select(
            source,
            distances=distances,
            distance=distance,
            seed=seed,
            run=run,
            author=author,
            design=design,
            graphs=graphs,
            own=own,
            **parameters,
        )
        if named:
            named = replace(named, with_itself=raw)
        if sampled:
            table = sampled.raw() if raw else _summary(sampled, levels)
            if named and not levels:
                if table.empty and len(pairs := named.raw()):
                    table = pairs
                elif next(named.raw_chunks(), None) is not None:
                    log.info("these are sweeps: `own=True` gives the results on your own graphs")
        else:
            require(not levels, "quantiles belong to the summary of a sweep")
            table = cast(NamedSelection, named).raw()
        all_latest = "latest" in table and table["latest"].all()
        return table.drop(columns="latest") if all_latest else table

    def _select(
        self,
        source: str | None,
        /,
        *,
        distances: str | Iterable[str] | None = None,
        distance: str | None = None,
        seed: Any = None,
        run: int | None = None,
        author: str | None = None,
        design: str | None = None,
        graphs: str | Iterable[str] = (),
        own: bool | None = None,
        **parameters: Any,
    ) -> tuple[Selection | None, NamedSelection | None]:
        """The sampled pairs and the named ones, or None for a sort that the filters rule out."""
        database, distances = self.database, distances or distance
        names = [str(name) for name in (graphs if pd.api.types.is_list_like(graphs) else [graphs])]
        dataset = (
            datasets.find_dataset(database, source) if source and source.startswith("@") else None
        )
        ensemble = None if dataset else source
        only_named = dataset or names or own
        only_sampled = ensemble or parameters or design or seed is not None or own is False
        require(
            not (only_named and only_sampled),
            "an ensemble, parameters, a seed and a design belong to sweeps, not to your own graphs",
        )
        runs = filters.matching_runs(database, run, author)
        sampled = named = None
        if not only_named:
            sampled = filters.select(database, ensemble, parameters, distances, seed, runs, design)
        if not only_sampled:
            chosen = filters.matching_distances(database, distances)
            named = NamedSelection(database, chosen, dataset, runs, names)
        return sampled, named

    def graphs(
        self,
        ensemble: str,
        /,
        *,
        pair: int,
        seed: int = 0,
        design: str | None = None,
        **parameters: Any,
    ) -> tuple[Graph, Graph]:
        """The two graphs behind a row of a sweep's raw results.

        Parameters
        ----------
        ensemble : str
            The ensemble's name.
        pair : int
            The pair's number.
        seed : int, default 0
            The sweep's seed.
        design : str, optional
            The pair's design, if the point has several.
        **parameters
            As many of the ensemble's parameters as single out one point.

        Returns
        -------
        tuple of Graph
        """
        groups = filters.select(
            self.database, ensemble, parameters, None, seed, None, design
        ).groups
        require(groups, f"nothing is stored for that point of {ensemble} with seed {seed}")
        require(
            len(groups) == 1, f"{len(groups)} points match: give every parameter, and the design"
        )
        pairings = schema.pairings
        query = sa.select(pairings.c.sample_a, pairings.c.sample_b)
        rows = self.database.rows(
            query.where(in_series(groups[0].series[0].id, range(pair, pair + 1)))
        )
        require(rows, f"pair {pair} of that point is not stored")
        records = Records(self.database)
        samples = records.samples(groups[0].point["id"], seed, rows[0])
        data = records.graph_data([graph.id for graph in samples.values()])
        a, b = (unpack_graph(data[samples[number].id]) for number in rows[0])
        return a, b

    def status(self) -> housekeeping.Status:
        """Describe what the store holds, and who ran what.

        Returns
        -------
        Status
            With its size in `bytes`, and the DataFrames `tables`, `ensembles`, `distances`,
            `runs` and `datasets`.
        """
        return housekeeping.status(self.database)

    def merge(self, source: Address | Store) -> merging.MergeReport:
        """Add what another store has and this one lacks. Where they disagree, this one stands.

        Parameters
        ----------
        source : str, path or Store
            It is not changed.

        Returns
        -------
        MergeReport
            With counts of what was `added`, and of the `disagreements`.
        """
        with Store(source.address if isinstance(source, Store) else source) as other:
            prepare_to_write(self.database)
            return merging.merge(other.database, self.database)

    def export(self, path: Address, source: str | None = None, /, **which: Any) -> int:
        """Write results to one file, in bounded memory. By default that is every one stored.

        Parameters
        ----------
        path : str or path
            A .csv or .parquet file.
        source : str, optional
            An ensemble's name, or ``"@NAME"``.
        **which
            The filters of `results`.

        Returns
        -------
        int
            The number of rows.
        """
        return housekeeping.export(
            [selection for selection in self._select(source, **which) if selection], path
        )

    def prune(
        self,
        distances: str | Iterable[str] | None = None,
        *,
        descriptors: bool = False,
        ensemble: str | None = None,
        outdated: bool = False,
        everyone: bool = False,
    ) -> housekeeping.Pruning:
        """Plan a removal. Nothing is removed until the plan's `apply()` is called.

        Parameters
        ----------
        distances : str or list of str, optional
            Remove these distances' results.
        descriptors : bool, default False
            Remove the cached descriptors.
        ensemble : str, optional
            Remove this ensemble's samples, and the results on them.
        outdated : bool, default False
            Spare the latest variant of each. Given alone, it applies to every distance.
        everyone : bool, default False
            Remove the results of everyone's runs, not only your own.

        Returns
        -------
        Pruning
            Its `removes` has the number of rows of each sort.
        """
        return housekeeping.plan_pruning(
            self.database,
            distances,
            of_descriptors=descriptors,
            ensemble=ensemble,
            outdated=outdated,
            everyone=everyone,
        )


def _summary(selection: Selection, levels: list[float]) -> pd.DataFrame:
    """The summary, without the rows that have no outcome."""
    summary = selection.summary(levels)
    has_outcomes = summary[["pairs", "undefined", "failed"]].any(axis=1)
    return summary[has_outcomes].reset_index(drop=True)
