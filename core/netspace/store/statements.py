"""Batched statements that are safe to repeat and to run beside other writers."""

from collections.abc import Iterable, Sequence
from operator import itemgetter
from typing import Any

import sqlalchemy as sa

from netspace.common.arrays import batches
from netspace.store import schema

Row = dict[str, Any]

_VALUES_A_STATEMENT = 10_000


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


def ensure(connection: sa.Connection, table: sa.Table, rows: Sequence[Row]) -> list[int]:
    """The id of each keyed row, inserted if it is new."""
    query, by_key = sa.select(table.c.key, table.c.id), {row["key"]: row for row in rows}
    ids = dict(select_in(connection, query, table.c.key, by_key))
    new = [key for key in by_key if key not in ids]
    insert_new(connection, table, [by_key[key] for key in new])
    ids.update(select_in(connection, query, table.c.key, new))
    return [ids[row["key"]] for row in rows]
