"""What a store holds."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import pandas as pd
import sqlalchemy as sa

from netspace.common.notation import spell
from netspace.store import schema
from netspace.store.database import Database
from netspace.store.datasets import stored_datasets
from netspace.store.schema import points, results, series
from netspace.store.statements import Row
from netspace.store.variants import stored_distances


@dataclass(frozen=True)
class Status:
    """A store at a glance."""

    bytes: int
    tables: pd.DataFrame
    """The rows in each table."""
    ensembles: pd.DataFrame
    distances: pd.DataFrame
    runs: pd.DataFrame
    datasets: pd.DataFrame

    def __repr__(self) -> str:
        tables = ".tables, .ensembles, .distances, .runs and .datasets"
        return f"<Status: {self.bytes:,} bytes; see {tables}>"


def status(database: Database) -> Status:
    by = results.c.distance_id, results.c.run_id
    made = _frame(database, sa.select(*by, sa.func.count().label("results")).group_by(*by))

    def with_results(table: pd.DataFrame, column: str) -> pd.DataFrame:
        totals = made.groupby(column)["results"].sum()
        return table.assign(results=totals.reindex(table["id"], fill_value=0).to_numpy())

    sizes = [
        (table.name, database.rows(sa.select(sa.func.count()).select_from(table))[0][0])
        for table in (points, schema.graphs, schema.samples, schema.pairings, schema.descriptors)
    ]
    sizes.append(("results", made["results"].sum()))
    distances = pd.DataFrame(
        stored_distances(database), columns=["id", "label", "version", "latest"]
    )
    distances = distances.sort_values("id", ignore_index=True).rename(columns={"label": "distance"})
    return Status(
        bytes=_bytes(database),
        tables=pd.DataFrame(sizes, columns=["table", "rows"]),
        ensembles=_ensembles(database),
        distances=with_results(distances, "distance_id").drop(columns="id"),
        runs=with_results(_runs(database), "run_id").rename(columns={"id": "run"}),
        datasets=dataset_table(database),
    )


def dataset_table(database: Database) -> pd.DataFrame:
    rows = [row | {"source": _origin(row)} for row in stored_datasets(database)]
    table = pd.DataFrame(rows, columns=["name", "graphs", "author", "added", "source", "note"])
    return table.assign(added=_seconds(table["added"]))


def _frame(database: Database, query: Any) -> pd.DataFrame:
    return pd.DataFrame(database.rows(query), columns=list(query.selected_columns.keys()))


def _seconds(moments: "pd.Series[Any]") -> "pd.Series[Any]":
    return pd.to_datetime(moments, utc=True).dt.floor("s")


def _origin(row: Row) -> str:
    """Where some graphs were read from, and with which options."""
    options = (f"{name}={spell(value)}" for name, value in row["reading"].items())
    return " ".join([row["source"] or "graphs from Python", *options])


def _ensembles(database: Database) -> pd.DataFrame:
    count, by = sa.func.count, points.c["ensemble", "version"]
    query = (
        sa.select(*by, count(points.c.id.distinct()).label("points"))
        .add_columns(count(series.c.seed.distinct()).label("seeds"), count().label("pairs"))
        .select_from(points.join(series).join(schema.pairings))
    )
    return _frame(database, query.group_by(*by).order_by(*by))


def _runs(database: Database) -> pd.DataFrame:
    runs, inputs = database.readable(schema.runs), database.readable(schema.inputs)
    table = _frame(database, sa.select(runs).order_by(runs.c.id)).drop(columns="key")
    read: dict[int, dict[str, None]] = defaultdict(dict)
    for row in database.rows(sa.select(inputs).order_by(inputs.c.number)):
        read[row.run_id][_origin(row._asdict())] = None
    return table.assign(
        started=_seconds(table["started"]),
        finished=_seconds(table["finished"]),
        versions=[", ".join(map(" ".join, versions.items())) for versions in table["versions"]],
        inputs=["; ".join(read[run]) for run in table["id"]],
    )


def _bytes(database: Database) -> int:
    if database.path:
        return database.path.stat().st_size
    sizes = (
        sa.func.pg_total_relation_size(sa.func.to_regclass(name)) for name in schema.metadata.tables
    )
    return int(sum(size or 0 for size in database.rows(sa.select(*sizes))[0]))
