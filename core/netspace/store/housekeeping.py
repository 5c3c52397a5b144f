"""What a store holds, and the removal of what is no longer wanted."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import sqlalchemy as sa

from netspace.common.errors import require
from netspace.store import schema
from netspace.store.database import Database
from netspace.store.filters import matching_distances
from netspace.store.records import current_user
from netspace.store.schema import descriptors, distances, results, runs


@dataclass(frozen=True)
class Status:
    """A store at a glance."""

    bytes: int
    tables: pd.DataFrame
    """The rows in each table."""
    ensembles: pd.DataFrame
    distances: pd.DataFrame
    runs: pd.DataFrame

    def __repr__(self) -> str:
        return f"<Status: {self.bytes:,} bytes; see .tables, .ensembles, .distances and .runs>"


def status(database: Database) -> Status:
    def frame(query: Any) -> pd.DataFrame:
        return pd.DataFrame(database.rows(query), columns=list(query.selected_columns.keys()))

    count = sa.func.count
    by = results.c.distance_id, results.c.run_id
    made = frame(sa.select(*by, count().label("results")).group_by(*by))

    def with_results(table: pd.DataFrame, column: str) -> pd.DataFrame:
        totals = made.groupby(column)["results"].sum()
        return table.assign(results=totals.reindex(table["id"], fill_value=0).to_numpy())

    points, series = schema.points, schema.series
    ensembles = (
        sa.select(*points.c["ensemble", "version"], count(points.c.id.distinct()).label("points"))
        .add_columns(count(series.c.seed.distinct()).label("seeds"), count().label("pairs"))
        .select_from(points.join(series).join(schema.pairings))
        .group_by(*points.c["ensemble", "version"])
        .order_by(*points.c["ensemble", "version"])
    )
    named = sa.select(distances.c.id, distances.c.label.label("distance"), distances.c.version)
    history = frame(sa.select(*(it for it in runs.c if it.name != "key")).order_by(runs.c.id))
    for moment in ("started", "finished"):
        history[moment] = pd.to_datetime(history[moment], utc=True).dt.floor("s")
    history["versions"] = [", ".join(map(" ".join, it.items())) for it in history["versions"]]
    sizes = [
        (table.name, database.rows(sa.select(count()).select_from(table))[0][0])
        for table in (points, schema.graphs, schema.samples, schema.pairings, descriptors)
    ]
    return Status(
        bytes=_bytes(database),
        tables=pd.DataFrame(
            [*sizes, ("results", made["results"].sum())], columns=["table", "rows"]
        ),
        ensembles=frame(ensembles),
        distances=with_results(
            frame(named.where(~distances.c.transient).order_by(distances.c.id)), "distance_id"
        ).drop(columns="id"),
        runs=with_results(history, "run_id").rename(columns={"id": "run"}),
    )


def _bytes(database: Database) -> int:
    if database.path:
        return database.path.stat().st_size
    sizes = (
        sa.func.pg_total_relation_size(sa.text(f"'{name}'")) for name in schema.metadata.tables
    )
    return int(sum(database.rows(sa.select(*sizes))[0]))


@dataclass(frozen=True)
class Pruning:
    """A removal that has not happened yet."""

    database: Database
    removes: dict[str, int]
    """How many rows of each sort would go."""
    deletions: list[sa.Delete]

    def __repr__(self) -> str:
        return f"<Pruning that would remove {self.removes}>"

    def apply(self) -> None:
        self.database.write(lambda connection: [*map(connection.execute, self.deletions)])
        if not self.database.is_postgres:  # Postgres reuses the space, and vacuums by itself
            self.database.outside_transaction("VACUUM")


def plan_pruning(
    database: Database, wanted: str | Iterable[str] | None, of_descriptors: bool, everyone: bool
) -> Pruning:
    require(wanted or of_descriptors, "say what to prune: `descriptors=True`, or `distances=`")
    removes: dict[str, int] = {}
    deletions = []
    if of_descriptors:
        query: Any = sa.select(descriptors.c.name, sa.func.count()).group_by(descriptors.c.name)
        removes |= {f"cached {name}": rows for name, rows in sorted(database.rows(query))}
        deletions.append(sa.delete(descriptors))
    if wanted:
        chosen = [distance["id"] for distance in matching_distances(database, wanted)]
        # Only runs that exist now, so that nothing goes that the plan did not mention.
        latest = database.rows(sa.select(sa.func.max(runs.c.id)))[0][0] or 0
        its_runs = sa.select(runs.c.id).where(runs.c.id <= latest)
        its_runs = its_runs if everyone else its_runs.where(runs.c.author == current_user())
        doomed = results.c.distance_id.in_(chosen) & results.c.run_id.in_(its_runs)
        by = distances.c.label, runs.c.author
        query = sa.select(*by, sa.func.count()).select_from(results.join(distances).join(runs))
        for label, author, rows in sorted(database.rows(query.where(doomed).group_by(*by))):
            removes[f"{label} results by {author}"] = rows
        deletions.append(sa.delete(results).where(doomed))
        # With no result left to protect, a distance's tripwire would only be in the way.
        unused = sa.select(distances.c.key).where(
            distances.c.id.in_(chosen),
            distances.c.id.not_in(sa.select(results.c.distance_id).distinct()),
        )
        deletions.append(sa.delete(schema.probes).where(schema.probes.c.key.in_(unused)))
    return Pruning(database, removes, deletions)
