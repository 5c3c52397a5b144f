"""Each edit of a plugin is stored apart, as a variant. Which of a plugin's variants is the latest?

It is the one with the highest version and, among those, the one that was run last. So undoing an
edit makes the earlier variant the latest again.
"""

from collections.abc import Callable, Hashable
from typing import Any

import sqlalchemy as sa

from netspace.common.keys import key_of
from netspace.store import schema
from netspace.store.database import Database
from netspace.store.statements import Row


def ensemble_key(point: Row) -> str:
    """What the points of one variant of an ensemble have in common."""
    return key_of(point["ensemble"], point["version"], point["source"])


def stored_distances(database: Database) -> list[Row]:
    """The rows of `distances`, each with `latest`. Other options make another distance."""
    table = database.readable(schema.distances)
    rows = [row._asdict() for row in database.rows(sa.select(table).where(~table.c.transient))]

    def plugin(row: Row) -> Hashable:
        return row["name"], row["label"], bool(row["options"].get("approximate"))

    return _marked(database, rows, plugin, variant=lambda row: row["key"])


def stored_points(database: Database) -> list[Row]:
    """The rows of `points`, each with `latest`."""
    rows = [row._asdict() for row in database.rows(sa.select(schema.points))]
    return _marked(database, rows, plugin=lambda row: row["ensemble"], variant=ensemble_key)


def _marked(
    database: Database,
    rows: list[Row],
    plugin: Callable[[Row], Hashable],
    variant: Callable[[Row], str],
) -> list[Row]:
    uses, runs = database.readable(schema.uses), schema.runs
    query = sa.select(uses.c.key, sa.func.max(runs.c.started)).group_by(uses.c.key)
    last_run = dict(database.rows(query.join_from(uses, runs, runs.c.id == uses.c.run_id)))
    keys = {row["id"]: variant(row) for row in rows}

    def recency(row: Row) -> tuple[Any, ...]:
        started = last_run.get(keys[row["id"]])  # the first schema recorded no uses
        return row["version"], started is not None, started or 0, row["id"]

    latest = {plugin(row): keys[row["id"]] for row in sorted(rows, key=recency)}
    return [row | {"latest": latest[plugin(row)] == keys[row["id"]]} for row in rows]
