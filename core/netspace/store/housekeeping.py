"""Looking after a store: its status, exports, and the removal of what is no longer wanted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import pandas as pd
import sqlalchemy as sa

from netspace.common.arrays import batches
from netspace.common.errors import InputError, require
from netspace.common.notation import spell
from netspace.common.output import open_csv, replacing, write_csv
from netspace.store import schema
from netspace.store.database import Address, Database
from netspace.store.datasets import stored_datasets
from netspace.store.filters import matching_distances, matching_points, stored_distances
from netspace.store.named import NamedSelection, is_between_named_graphs
from netspace.store.records import Row, current_user
from netspace.store.results import Selection
from netspace.store.schema import (
    descriptors,
    distances,
    pairings,
    points,
    probes,
    results,
    runs,
    series,
)

_KEY_LENGTH = 32
_PROBED = sa.func.substr(probes.c.key, 1, _KEY_LENGTH)
"""The key of the distance, descriptor or point that a probe guards. A suffix may follow it."""
_IDS_A_STATEMENT = 5_000
_NULLABLE_TYPES = {"b": "boolean", "i": "Int64", "f": "float64"}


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


def export(selections: Sequence[Selection | NamedSelection], target: Address) -> int:
    """Write the selections' rows under the columns of all that have any, and count the rows."""
    rows = 0

    def counted() -> Iterator[pd.DataFrame]:
        nonlocal rows
        for chunk in _chunks(selections):
            rows += len(chunk)
            yield chunk

    path = Path(target)
    require(path.suffix.lower() in (".csv", ".parquet"), f"{path} must end in .csv or .parquet")
    with replacing(path) as draft:
        if path.suffix.lower() == ".parquet":
            _write_parquet(counted(), draft)
        else:
            with open_csv(draft) as file:
                for number, chunk in enumerate(counted()):
                    write_csv(chunk, file, header=number == 0)
    return rows


def _chunks(selections: Sequence[Selection | NamedSelection]) -> Iterator[pd.DataFrame]:
    """At least one piece, all with the same columns and types."""
    streams = [selection.raw_chunks() for selection in selections]
    started = [(first, rest) for rest in streams if (first := next(rest, None)) is not None]
    if not started:
        yield selections[0].raw()
    elif len(started) == 1:
        yield started[0][0]
        yield from started[0][1]
    else:
        (sampled, _), (named, _) = started
        # An ensemble's parameter may be called `a`, and must not share the names' column.
        clashes = {name: f"{name}_parameter" for name in ("a", "b", "nodes") if name in sampled}
        # Types that allow empty cells, or the other rows would turn whole numbers into floats.
        types = {
            name: _NULLABLE_TYPES.get(dtype.kind, "string")
            for first in (sampled.rename(columns=clashes), named)
            for name, dtype in first.dtypes.items()
        }
        for (first, rest), renamed in zip(started, (clashes, {}), strict=True):
            for chunk in chain([first], rest):
                yield chunk.rename(columns=renamed).reindex(columns=list(types)).astype(types)


def _write_parquet(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError("Parquet needs pyarrow: install netspace's extra `parquet`") from None
    first = pyarrow.Table.from_pandas(next(chunks), preserve_index=False)
    with pyarrow.parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for chunk in chunks:
            writer.write_table(pyarrow.Table.from_pandas(chunk, first.schema, preserve_index=False))


@dataclass(frozen=True)
class Pruning:
    """A removal that has not happened yet. `apply` carries it out."""

    database: Database
    removes: dict[str, int] = field(default_factory=Counter)
    """How many rows of each sort would go."""
    deletions: list[sa.Delete] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Pruning that would remove {dict(self.removes)}>"

    def apply(self) -> None:
        """Remove it all, in one transaction."""

        def delete(connection: sa.Connection) -> None:
            for deletion in self.deletions:
                connection.execute(deletion)

        self.database.write(delete)
        if not self.database.is_postgres:  # Postgres reuses the space, and vacuums by itself
            self.database.outside_transaction("VACUUM")


def plan_pruning(
    database: Database,
    wanted: str | Iterable[str] | None,
    *,
    of_descriptors: bool,
    ensemble: str | None,
    outdated: bool,
    everyone: bool,
) -> Pruning:
    require(
        wanted or of_descriptors or ensemble or outdated,
        "say what to prune: `descriptors=True`, `distances=`, `ensemble=` or `outdated=True`",
    )
    require(not (wanted and ensemble), "prune a distance or an ensemble, not both at once")
    plan = Pruning(database)
    # Only runs that exist now, so that nothing goes that the plan did not mention.
    last_run = database.rows(sa.select(sa.func.max(runs.c.id)))[0][0] or 0
    own_runs = sa.select(runs.c.id).where(runs.c.id <= last_run)
    if not everyone:
        own_runs = own_runs.where(runs.c.author == current_user())
    is_own = results.c.run_id.in_(own_runs)
    if of_descriptors:
        query: Any = sa.select(descriptors.c.name, sa.func.count()).group_by(descriptors.c.name)
        for name, rows in sorted(database.rows(query)):
            plan.removes[f"cached {name}"] += rows
        plan.deletions.append(sa.delete(descriptors))
    if ensemble:
        chosen = matching_points(database, ensemble, {})
        ids = [point["id"] for point in chosen if not (outdated and point["latest"])]
        for batch in batches(ids, _IDS_A_STATEMENT):
            _plan_points(plan, batch, is_own)
    elif wanted or outdated:
        chosen = matching_distances(database, wanted)
        ids = [distance["id"] for distance in chosen if not (outdated and distance["latest"])]
        _plan_distances(plan, ids, is_own)
    _plan_descriptor_probes(plan, of_descriptors)
    return plan


def _plan_results(plan: Pruning, doomed: sa.ColumnElement[bool]) -> None:
    by = distances.c.label, runs.c.author
    query = sa.select(*by, sa.func.count()).select_from(results.join(distances).join(runs))
    for label, author, rows in sorted(plan.database.rows(query.where(doomed).group_by(*by))):
        plan.removes[f"{label} results by {author}"] += rows
    plan.deletions.append(sa.delete(results).where(doomed))


def _plan_rows(
    plan: Pruning, what: str, table: sa.Table, doomed: Any, counted: Any | None = None
) -> None:
    """`counted` finds the doomed rows as things stand, before the plan's earlier deletions."""
    query = sa.select(sa.func.count()).select_from(table)
    if rows := plan.database.rows(query.where(doomed if counted is None else counted))[0][0]:
        plan.removes[what] += rows
    plan.deletions.append(sa.delete(table).where(doomed))


def _plan_distances(plan: Pruning, ids: list[int], is_own: sa.ColumnElement[bool]) -> None:
    _plan_results(plan, results.c.distance_id.in_(ids) & is_own)

    def guards_none_of(kept: Any) -> Any:
        used = sa.select(results.c.distance_id).where(kept).distinct()
        unused = distances.c.id.in_(ids) & distances.c.id.not_in(used)
        return _PROBED.in_(sa.select(distances.c.key).where(unused))

    # With no result left to protect, a probe would only refuse the edited plugin.
    _plan_rows(plan, "reference values", probes, guards_none_of(sa.true()), guards_none_of(~is_own))


def _plan_descriptor_probes(plan: Pruning, of_descriptors: bool) -> None:
    cached = sa.select(sa.func.substr(descriptors.c.key, 1, _KEY_LENGTH))
    is_descriptor = sa.and_(
        _PROBED.not_in(sa.select(distances.c.key)),
        _PROBED.not_in(sa.select(points.c.key)),
        ~probes.c.key.contains(":numpy-"),  # a point is probed before it is stored
    )
    unused = is_descriptor & _PROBED.not_in(cached)
    _plan_rows(
        plan, "reference values", probes, unused, is_descriptor if of_descriptors else unused
    )


def _plan_points(plan: Pruning, ids: list[int], is_own: sa.ColumnElement[bool]) -> None:
    """All that was drawn from these points, but the graphs, which others may share.

    The points stay too: SQLite would give their ids to new ones, while a sweep may hold them.
    """
    samples = schema.samples
    in_series = pairings.c.series_id.in_(sa.select(series.c.id).where(series.c.point_id.in_(ids)))
    paired = results.c.pair.in_(sa.select(pairings.c.pair).where(in_series))
    others = sa.select(runs.c.author).join(results).where(paired, ~is_own).distinct()
    authors = sorted(row.author for row in plan.database.rows(others))
    require(not authors, f"{', '.join(authors)} used these samples: that needs `everyone=True`")
    needed: sa.ColumnElement[bool]
    needed = results.c.pair.in_(sa.select(pairings.c.pair).where(~in_series))
    if plan.database.is_current:
        needed |= is_between_named_graphs()
    _plan_results(plan, paired & is_own & ~needed)
    _plan_rows(plan, "pairings", pairings, in_series)
    _plan_rows(plan, "samples", samples, samples.c.point_id.in_(ids))
    keys = sa.select(points.c.key).where(points.c.id.in_(ids))
    _plan_rows(plan, "reference values", probes, _PROBED.in_(keys))
