"""What a run reads and writes while it works, in statements that are safe beside other writers."""

import getpass
import os
import socket
import uuid
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from netspace.common.arrays import Array, Ints, batches
from netspace.common.outcomes import Missing, Outcomes
from netspace.graph.packing import PackedGraph
from netspace.store import schema
from netspace.store.database import Database, plain_rows
from netspace.store.schema import descriptors, graphs, pairings, results, samples

Row = dict[str, Any]

_HIGHEST_ID = 2**31 - 1
_VALUES_A_STATEMENT = 10_000
_SQLITE_ROWS_A_STATEMENT = 500

# Results come by the million, so they bypass SQLAlchemy's work on each row. SQLite stores NaN as
# NULL by itself, and its driver is far slower to pass None than an empty note.
_ADD_RESULTS = f"""
INSERT INTO results (pair, distance_id, run_id, value, noise, status, note) {{rows}}
ON CONFLICT (pair, distance_id) DO UPDATE SET run_id = excluded.run_id, value = excluded.value,
  noise = excluded.noise, status = excluded.status, note = excluded.note
WHERE results.status = {schema.FAILED}"""
_SQLITE_ROW = "(?, ?, ?, ?, ?, ?, NULLIF(?, ''))"
_POSTGRES_ROWS = """
SELECT pair, distance, run, NULLIF(value, 'NaN'), NULLIF(noise, 'NaN'), status, NULLIF(note, '')
FROM unnest(%b::int8[], %b::int4[], %b::int4[], %b::float8[], %b::float8[], %b::int2[], %s::text[])
  AS new (pair, distance, run, value, noise, status, note)"""
# The sum keeps the distance off the index: one scan a pair beats a search for each distance.
_FIND_RESULTS = f"""
SELECT pair, distance_id, value, noise, status, note FROM results
WHERE pair {{pairs}} AND distance_id + 0 IN ({{distances}})
  AND (status <> {schema.FAILED} OR run_id = {{run:d}})"""
_FOUND_FIELDS = [
    ("pair", np.int64),
    ("distance", np.int64),
    ("value", float),
    ("noise", float),
    ("status", np.int64),
    ("note", object),
]
# Built once, since it is asked for every few graphs.
_FIND_DESCRIPTORS = sa.select(*descriptors.c["graph_id", "key", "data"]).where(
    descriptors.c.graph_id.in_(sa.bindparam("ids", expanding=True)),
    descriptors.c.name.in_(sa.bindparam("names", expanding=True)),
)


class StoredGraph(NamedTuple):
    """A graph in the store, without its data."""

    id: int
    key: bytes
    nodes: int
    edges: int


def current_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # containers often run under a uid that has no name
        return str(os.getuid())


class Records:
    """One run's use of a store. When two writers race, the first row stays and both use it.

    A user who may only read gets what is stored, and what they compute is not kept. Samples are
    the exception: they are used from the store, so the database refuses to add them.
    """

    def __init__(self, database: Database) -> None:
        self.database = database
        self.run_id: int | None = None
        self._unstored_ids: dict[str | bytes, int] = {}

    def begin_run(self, command: str, versions: Mapping[str, str], note: str | None = None) -> None:
        row = {
            "key": uuid.uuid4().hex,
            "started": datetime.now(UTC),
            "author": current_user(),
            "host": socket.gethostname(),
            "command": command,
            "versions": versions,
            "note": note,
        }
        (self.run_id,) = self.register(schema.runs, [row])

    def update_run(self, **columns: Any) -> None:
        update = sa.update(schema.runs).where(schema.runs.c.id == self.run_id).values(columns)
        self.keep(lambda connection: connection.execute(update))

    def keep(self, work: Callable[[sa.Connection], object]) -> None:
        """Write something that a run can do without, if this user may."""
        if self.database.writable:
            self.database.write(work)

    def keep_rows(self, table: sa.Table, rows: Sequence[Row]) -> None:
        if rows:
            self.keep(lambda connection: insert_new(connection, table, rows))

    def finish_run(self) -> None:
        self.update_run(finished=datetime.now(UTC))

    def register(self, table: sa.Table, rows: Sequence[Row]) -> list[int]:
        """The ids of keyed rows, which are stored if they are new."""
        if self.database.writable or table in (schema.points, schema.series):
            return self.database.write(lambda connection: ensure(connection, table, rows))
        ids = self.known_ids(table, [row["key"] for row in rows])
        unstored = self._unstored_ids  # counted down from the top, where no stored row is
        return [
            ids.get(row["key"]) or unstored.setdefault(row["key"], _HIGHEST_ID - len(unstored))
            for row in rows
        ]

    def known_ids(self, table: sa.Table, keys: Collection[Any]) -> dict[Any, int]:
        return dict(self._select_in(sa.select(table.c.key, table.c.id), table.c.key, keys))

    def discard_distances(self, ids: Sequence[int]) -> None:
        def delete(connection: sa.Connection) -> None:
            connection.execute(sa.delete(results).where(results.c.distance_id.in_(ids)))
            connection.execute(sa.delete(schema.distances).where(schema.distances.c.id.in_(ids)))

        self.keep(delete)

    def first_readings(self, readings: Mapping[str, Any]) -> dict[str, Any]:
        """Keep the readings of probes that are new, and return each probe's first."""
        probes = schema.probes
        self.keep_rows(probes, [{"key": key, "readings": new} for key, new in readings.items()])
        return dict(self._select_in(sa.select(probes), probes.c.key, readings))

    def samples(self, point: int, seed: int, numbers: Collection[int]) -> dict[int, StoredGraph]:
        """Those of these samples that are stored."""
        query = (
            sa.select(samples.c.number, graphs.c.id, graphs.c.key, graphs.c.nodes, graphs.c.edges)
            .join(graphs)
            .where(samples.c.point_id == point, samples.c.seed == seed)
        )
        rows = self._select_in(query, samples.c.number, numbers)
        return {number: StoredGraph(*graph) for number, *graph in rows}

    def add_samples(self, point: int, seed: int, drawn: Mapping[int, PackedGraph]) -> None:
        def add(connection: sa.Connection) -> None:
            ids = ensure(connection, graphs, [graph._asdict() for graph in drawn.values()])
            rows = [
                {"point_id": point, "seed": seed, "number": number, "graph_id": graph}
                for number, graph in zip(drawn, ids, strict=True)
            ]
            insert_new(connection, samples, rows)

        self.database.write(add)

    def add_graphs(self, packed: Sequence[PackedGraph]) -> list[StoredGraph]:
        ids = self.register(graphs, [graph._asdict() for graph in packed])
        return [
            StoredGraph(graph_id, graph.key, graph.nodes, graph.edges)
            for graph_id, graph in zip(ids, packed, strict=True)
        ]

    def add_pairings(self, series: int, numbers: Ints, members: Ints, pairs: Ints) -> None:
        rows = [
            {"series_id": series, "number": number, "sample_a": a, "sample_b": b, "pair": pair}
            for number, a, b, pair in np.column_stack([numbers, members, pairs]).tolist()
        ]
        self.database.write(lambda connection: insert_new(connection, pairings, rows))

    def final_counts(self, series: int, numbers: range, distances: Sequence[int]) -> Ints:
        """For each of these pairs of a series, how many of the distances have a final outcome."""
        query = _count_final(pairings.c.number, series, numbers)
        query = query.where(among(results.c.distance_id, distances))
        counts = np.zeros(len(numbers), dtype=np.int64)
        for number, count in self.database.rows(query):
            counts[number - numbers.start] = count
        return counts

    def final_totals(self, series: int, pairs: int) -> dict[int, int]:
        """For each distance, how many of a series' first pairs have a final outcome."""
        return dict(self.database.rows(_count_final(results.c.distance_id, series, range(pairs))))

    def sample_count(self, point: int, seed: int) -> int:
        query = sa.select(sa.func.count()).where(
            samples.c.point_id == point, samples.c.seed == seed
        )
        return int(self.database.rows(query)[0][0])

    def graph_data(self, ids: Collection[int]) -> dict[int, bytes]:
        return dict(self._select_in(sa.select(graphs.c.id, graphs.c.data), graphs.c.id, ids))

    def descriptors(self, ids: Collection[int], names: Collection[str]) -> list[Any]:
        """Rows of (graph id, key, data)."""
        if not names:
            return []

        def find(connection: sa.Connection) -> list[Any]:
            rows: list[Any] = []
            for batch in batches(ids, _VALUES_A_STATEMENT):
                wanted = {"ids": batch, "names": list(names)}
                rows += plain_rows(connection.execute(_FIND_DESCRIPTORS, wanted))
            return rows

        return self.database.read(find)

    def outcomes(self, pairs: Ints, distances: Sequence[int]) -> Outcomes:
        """What is stored for distinct pairs, but for other runs' failures, which are retried."""
        found = Outcomes.empty(len(pairs), len(distances))
        stored = len(distances) and self.database.read(
            lambda connection: find_results(connection, pairs, distances, self.run_id or 0)
        )
        if not stored:
            return found
        fields = np.array(stored, dtype=_FOUND_FIELDS)
        rows = positions_in(pairs, fields["pair"])
        columns = positions_in(distances, fields["distance"])
        found.values[rows, columns], found.noises[rows, columns] = fields["value"], fields["noise"]
        lacking = fields["status"] != schema.OK
        found.missing[rows[lacking], columns[lacking]] = [
            Missing(schema.STATUSES[status], note or "")
            for status, note in fields[["status", "note"]][lacking].tolist()
        ]
        return found

    def save(
        self, pairs: Ints, distances: Sequence[int], outcomes: Outcomes, described: Sequence[Row]
    ) -> None:
        """Store every outcome but those that were too large, with the descriptors worth keeping."""
        statuses = np.where(np.isnan(outcomes.values), -1, schema.OK)
        for code in (schema.UNDEFINED, schema.FAILED):
            statuses[outcomes.having(schema.STATUSES[code])] = code
        rows, columns = np.nonzero(statuses >= 0)
        distance_ids = np.array(distances, dtype=np.int64)
        order = np.lexsort((distance_ids[columns], pairs[rows]))
        cells = rows[order], columns[order]
        kept, notes = outcomes[cells], np.full(len(order), "", dtype=object)
        lacking = np.isnan(kept.values)
        notes[lacking] = [schema.storable(missing.note) for missing in kept.missing[lacking]]
        keys = pairs[cells[0]], distance_ids[cells[1]], np.full(len(order), self.run_id)

        def add(connection: sa.Connection) -> None:
            insert_new(connection, descriptors, described)
            insert_results(connection, [*keys, kept.values, kept.noises, statuses[cells], notes])

        self.keep(add)

    def _select_in(self, query: Any, column: Any, values: Collection[Any]) -> list[Any]:
        return self.database.read(lambda connection: select_in(connection, query, column, values))


def positions_in(ids: Ints | Sequence[int], wanted: Ints | Sequence[int]) -> Ints:
    """The position of each wanted id among distinct `ids`, which hold them all."""
    order = np.argsort(ids)
    return order[np.asarray(ids)[order].searchsorted(wanted)]


def _count_final(by: sa.Column[Any], series: int, numbers: range) -> Any:
    joined = pairings.join(results, results.c.pair == pairings.c.pair)
    query = sa.select(by, sa.func.count()).select_from(joined).group_by(by)
    return query.where(in_series(series, numbers), results.c.status != schema.FAILED)


def in_series(series: int, numbers: range) -> sa.ColumnElement[bool]:
    """The condition on `pairings` for a run of a series' pairs."""
    within = pairings.c.number.between(numbers.start, numbers.stop - 1)
    return (pairings.c.series_id == series) & within


def among(column: sa.ColumnElement[Any], ids: Sequence[int]) -> sa.ColumnElement[bool]:
    """A filter on ids. The sum keeps it off the index: one scan a pair beats a search an id."""
    return (column + sa.literal_column("0")).in_(ids)


def select_in(
    connection: sa.Connection, query: Any, column: sa.ColumnElement[Any], values: Iterable[Any]
) -> list[Any]:
    """The rows of a query for which a column has one of any number of values."""
    query = query.where(column.in_(sa.bindparam("among", expanding=True)))
    return [
        row
        for batch in batches(values, _VALUES_A_STATEMENT)
        for row in connection.execute(query, {"among": batch}).all()
    ]


def insert_new(connection: sa.Connection, table: sa.Table, rows: Sequence[Row]) -> None:
    """Insert the rows that are new. A failed result or a descriptor gives way to its successor."""
    if not rows:
        return
    dialect: Any = getattr(sa.dialects, connection.dialect.name)
    statement = dialect.insert(table)
    unique = ["key"] if "id" in table.c else [column.name for column in table.primary_key]
    if table in (schema.results, schema.descriptors):
        statement = statement.on_conflict_do_update(
            index_elements=unique,
            set_={name: statement.excluded[name] for name in rows[0] if name not in unique},
            where=table.c.status == schema.FAILED if table is schema.results else None,
        )
    else:
        statement = statement.on_conflict_do_nothing()
    # Overlapping batches deadlock on Postgres unless every writer goes in the same order.
    connection.execute(statement, sorted(rows, key=itemgetter(*unique)))


def insert_results(connection: sa.Connection, columns: Sequence[Array]) -> None:
    """As `insert_new`, for the columns of `results` in order, with rows sorted by their key."""
    if not len(columns[0]):
        return
    if connection.dialect.name == "postgresql":
        lists = tuple(column.tolist() for column in columns)
        connection.exec_driver_sql(_ADD_RESULTS.format(rows=_POSTGRES_ROWS), lists)
        return
    for start in range(0, len(columns[0]), _SQLITE_ROWS_A_STATEMENT):
        some = slice(start, start + _SQLITE_ROWS_A_STATEMENT)
        rows = np.column_stack([column[some].astype(object) for column in columns])
        statement = _ADD_RESULTS.format(rows=f"VALUES {', '.join([_SQLITE_ROW] * len(rows))}")
        connection.exec_driver_sql(statement, tuple(rows.ravel().tolist()))


def find_results(
    connection: sa.Connection, pairs: Ints, distances: Sequence[int], run: int
) -> list[Any]:
    """The rows for these pairs and distances, without the failures of any other run."""
    rows: list[Any] = []
    listed = ", ".join(f"{distance:d}" for distance in distances)
    for start in range(0, len(pairs), _VALUES_A_STATEMENT):
        batch = pairs[start : start + _VALUES_A_STATEMENT].tolist()
        if connection.dialect.name == "postgresql":
            condition, values = "= ANY(%b::int8[])", (batch,)
        else:
            condition, values = f"IN ({', '.join('?' for _ in batch)})", tuple(batch)
        statement = _FIND_RESULTS.format(pairs=condition, distances=listed, run=run)
        rows += plain_rows(connection.exec_driver_sql(statement, values))
    return rows


def ensure(connection: sa.Connection, table: sa.Table, rows: Sequence[Row]) -> list[int]:
    """The id of each keyed row, inserted if it is new."""
    query, by_key = sa.select(table.c.key, table.c.id), {row["key"]: row for row in rows}
    ids = dict(select_in(connection, query, table.c.key, by_key))
    new = [key for key in by_key if key not in ids]
    insert_new(connection, table, [by_key[key] for key in new])
    ids.update(select_in(connection, query, table.c.key, new))
    return [ids[row["key"]] for row in rows]
