"""Batched statements that are safe to repeat and to run beside other writers."""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from netspace.common.arrays import Array, Ints, batches
from netspace.store import schema
from netspace.store.database import plain_rows

Row = dict[str, Any]

_VALUES_A_STATEMENT = 10_000

# Results come by the million, so they bypass SQLAlchemy's work on each row. SQLite stores NaN as
# NULL by itself.
_ADD_RESULTS = f"""
INSERT INTO results (pair, distance_id, run_id, value, noise, status, note) {{rows}}
ON CONFLICT (pair, distance_id) DO UPDATE SET run_id = excluded.run_id, value = excluded.value,
  noise = excluded.noise, status = excluded.status, note = excluded.note
WHERE results.status = {schema.FAILED}"""
_SQLITE_ROWS = "VALUES (?, ?, ?, ?, ?, ?, ?)"
_POSTGRES_ROWS = """
SELECT pair, distance, run, NULLIF(value, 'NaN'), NULLIF(noise, 'NaN'), status, note
FROM unnest(%b::int8[], %b::int4[], %b::int4[], %b::float8[], %b::float8[], %b::int2[], %s::text[])
  AS new (pair, distance, run, value, noise, status, note)"""
# The sum keeps the distance off the index: one scan a pair beats a search for each distance.
_FIND_RESULTS = f"""
SELECT pair, distance_id, value, noise, status, note FROM results
WHERE pair {{pairs}} AND distance_id + 0 IN ({{distances}})
  AND (status <> {schema.FAILED} OR run_id = {{run:d}})"""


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
    lists = tuple(column.tolist() for column in columns)
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(_ADD_RESULTS.format(rows=_POSTGRES_ROWS), lists)
    else:
        rows = list(zip(*lists, strict=True))
        connection.exec_driver_sql(_ADD_RESULTS.format(rows=_SQLITE_ROWS), rows)


def find_results(
    connection: sa.Connection, pairs: Ints, distances: Sequence[int], run: int
) -> list[Any]:
    """The rows for these pairs and distances, without the failures of any other run."""
    rows: list[Any] = []
    listed = ", ".join(f"{distance:d}" for distance in distances)
    for start in range(0, len(pairs), _VALUES_A_STATEMENT):
        batch = pairs[start : start + _VALUES_A_STATEMENT].tolist()
        if connection.dialect.name == "postgresql":
            among, values = "= ANY(%b::int8[])", (batch,)
        else:
            among, values = f"IN ({', '.join('?' for _ in batch)})", tuple(batch)
        statement = _FIND_RESULTS.format(pairs=among, distances=listed, run=run)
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
