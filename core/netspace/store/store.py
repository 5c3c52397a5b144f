"""A store as its users see it: queries and housekeeping, none of which needs a plugin."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import closing
from typing import Any

import pandas as pd
import sqlalchemy as sa

from netspace.common.errors import require
from netspace.common.notation import spread
from netspace.graph.graph import Graph
from netspace.graph.packing import unpack_graph
from netspace.store import filters, housekeeping, merging, schema
from netspace.store.database import Address, Database
from netspace.store.records import Records, in_series
from netspace.store.results import export
from netspace.store.versions import open_database, upgrade


class Store:
    """A SQLite file or a Postgres URL. It must exist, unless `create` is set."""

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
        """Create or update a store's schema. Returns the revisions before and after."""
        with closing(Database(db, create=True)) as database:
            return upgrade(database)

    def close(self) -> None:
        self.database.close()

    def results(
        self,
        ensemble: str | None = None,
        /,
        *,
        distances: str | Iterable[str] | None = None,
        distance: str | None = None,
        seed: Any = None,
        run: int | None = None,
        design: str | None = None,
        raw: bool = False,
        quantiles: Iterable[float] | str = (),
        **parameters: Any,
    ) -> pd.DataFrame:
        """A summary of every stored pair that matches, or with `raw` the pairs themselves.

        A parameter or a seed may be a value, a list, or a range such as `"0.1..0.5"`. Seeds are
        pooled; versions, options, parameters and designs never are.
        """
        levels = list(dict.fromkeys(map(filters.number, spread(quantiles))))
        require(all(0 <= level <= 1 for level in levels), "quantiles must lie from 0 to 1")
        require(not (levels and raw), "quantiles belong to the summary, not to raw results")
        wanted = distances or distance
        selection = filters.select(self.database, ensemble, parameters, wanted, seed, run, design)
        if raw:
            return selection.raw()
        summary = selection.summary(levels)
        some = summary[["pairs", "undefined", "failed"]].any(axis=1)
        return summary[some].reset_index(drop=True)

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
        """The two graphs behind a row of the raw results."""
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
        """What is here, how big it is, and who ran what."""
        return housekeeping.status(self.database)

    def merge(self, source: Address | Store) -> merging.MergeReport:
        """Add what another store has and this one lacks. Where they disagree, this one stands."""
        with Store(source.address if isinstance(source, Store) else source) as other:
            return merging.merge(other.database, self.database)

    def export(self, path: Address) -> int:
        """Write every sampled pair's results to a CSV or Parquet file, and return their number."""
        return export(filters.select(self.database), path)

    def prune(
        self,
        distances: str | Iterable[str] | None = None,
        *,
        descriptors: bool = False,
        everyone: bool = False,
    ) -> housekeeping.Pruning:
        """Plan the removal of cached descriptors, or of distances' results from one's own runs.

        Nothing is removed until the plan's `apply()` is called.
        """
        return housekeeping.plan_pruning(self.database, distances, descriptors, everyone)
