"""Datasets in a store, and the sets of named graphs that they and runs refer to."""

import math
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any

import numpy as np
import sqlalchemy as sa

from netspace.common.arrays import batches
from netspace.common.errors import InputError, require, unknown
from netspace.common.keys import key_of
from netspace.graph.dataset import Dataset
from netspace.graph.packing import pack_graph, unpack_graph
from netspace.store import schema
from netspace.store.database import Database
from netspace.store.records import Records, Row, current_user, ensure, insert_new
from netspace.store.schema import annotations, datasets, graphs, members, sets, storable

_GRAPHS_A_WRITE = 200


def ensure_set(connection: sa.Connection, rows: Sequence[Row]) -> int:
    """The id of the set with these members, which is added whole if it is new."""
    key = _set_key(rows)
    if known := connection.scalar(sa.select(sets.c.id).where(sets.c.key == key)):
        return int(known)
    (set_id,) = ensure(connection, sets, [{"key": key}])
    insert_new(connection, members, [row | {"set_id": set_id} for row in rows])
    return set_id


def add_input(records: Records, dataset: Dataset, numbers: dict[str, int]) -> None:
    """Record the names of graphs that a run read, and how. `numbers` has its earlier inputs."""
    member_rows, origin = _member_rows(dataset), _origin(dataset)
    if (key := key_of(_set_key(member_rows), origin)) in numbers:
        return
    numbers[key] = len(numbers)

    def add(connection: sa.Connection) -> None:
        set_id = ensure_set(connection, member_rows)
        row = {"run_id": records.run_id, "number": numbers[key], "set_id": set_id, **origin}
        insert_new(connection, schema.inputs, [row])

    records.keep(add)


def add_dataset(database: Database, name: str, dataset: Dataset, note: str | None) -> bool:
    """Store a dataset, and say whether it is new. Its name appears only once it is whole."""
    name = storable(name.removeprefix("@"))
    require(name.strip() and "/" not in name, "a dataset needs a name, with no / in it")
    require(len(dataset), "a dataset needs at least one graph")
    require(database.writable, f"{database.name} is read-only for you")
    member_rows, columns = _member_rows(dataset), dataset.annotations
    names = {row["name"] for row in member_rows}
    require(len(names) == len(dataset), "two graphs have names that are the same as text")
    cells = [
        {storable(column): _json_value(values[position]) for column, values in columns.items()}
        for position in range(len(dataset))
    ]
    key = key_of(name, _set_key(member_rows), cells)
    if taken := database.rows(sa.select(datasets).where(datasets.c.name == name)):
        _require_same(taken[0]._asdict(), key)
        return False
    for batch in batches(dataset.values(), _GRAPHS_A_WRITE):
        Records(database).add_graphs([pack_graph(graph) for graph in batch])
    row = {"key": key, "name": name, "added": datetime.now(UTC), "author": current_user()}
    row |= {"note": note, **_origin(dataset)}
    annotation_rows = [
        {"position": position, "positional": graph.positional, "cells": cells[position]}
        for position, graph in enumerate(dataset.values())
    ]

    def add(connection: sa.Connection) -> None:
        set_id = ensure_set(connection, member_rows)
        _require_same(claim_name(connection, row | {"set_id": set_id}, annotation_rows), key)

    database.write(add)
    return True


def claim_name(connection: sa.Connection, row: Row, annotation_rows: Sequence[Row]) -> Row:
    """Add a dataset unless its name is taken, and return the one that has the name."""
    insert_new(connection, datasets, [row])
    query = sa.select(*datasets.c["key", "name", "author"]).where(datasets.c.name == row["name"])
    holder = connection.execute(query).one()
    if holder.key == row["key"]:
        rows = [each | {"dataset_key": row["key"]} for each in annotation_rows]
        insert_new(connection, annotations, rows)
    return holder._asdict()


def _require_same(holder: Row, key: str) -> None:
    require(
        holder["key"] == key,
        f"the dataset {holder['name']!r}, added by {holder['author']}, has other graphs or another "
        "table: choose a new name, or run `netspace datasets remove` first",
    )


def stored_datasets(database: Database) -> list[Row]:
    """The rows of `datasets`, each with its number of `graphs`."""
    if not database.is_current:
        return []
    size = sa.select(sa.func.count()).where(members.c.set_id == datasets.c.set_id)
    query = sa.select(datasets, size.scalar_subquery().label("graphs"))
    return sorted((row._asdict() for row in database.rows(query)), key=lambda row: row["name"])


def find_dataset(database: Database, name: str) -> Row:
    by_name = {row["name"]: row for row in stored_datasets(database)}
    if (name := storable(name.removeprefix("@"))) not in by_name:
        raise unknown("dataset", name, by_name)
    return by_name[name]


def load_dataset(database: Database, name: str) -> Dataset:
    """The dataset `NAME`, or as `NAME/GRAPH` just one of its graphs."""
    name, _, member = name.partition("/")
    stored = find_dataset(database, name)
    query = (
        sa.select(members.c.name, graphs.c.data, annotations.c.positional, annotations.c.cells)
        .join_from(members, graphs, graphs.c.key == members.c.graph_key)
        .join(annotations, annotations.c.position == members.c.position)
        .where(members.c.set_id == stored["set_id"], annotations.c.dataset_key == stored["key"])
        .order_by(members.c.position)
    )
    rows = database.rows(query.where(members.c.name == member) if member else query)
    if member and not rows:
        names = database.rows(query.with_only_columns(members.c.name))
        raise unknown(f"graph of @{stored['name']}", member, [row.name for row in names])
    require(rows, f"the dataset {stored['name']!r} has just been removed")
    if not member and len(rows) != stored["graphs"]:
        raise database.damaged(f"@{stored['name']} lacks some of its graphs")
    by_name = {row.name: unpack_graph(row.data, positional=row.positional) for row in rows}
    columns = {column: [row.cells[column] for row in rows] for column in rows[0].cells}
    dataset = Dataset(by_name, reading=stored["reading"]).with_columns(columns)
    dataset.source = f"@{stored['name']}/{member}" if member else f"@{stored['name']}"
    return dataset


def remove_dataset(database: Database, name: str, everyone: bool) -> None:
    stored = find_dataset(database, name)
    if not everyone:
        runs, inputs = schema.runs, schema.inputs
        source = f"@{stored['name']}"
        read_it = (inputs.c.source + "/").startswith(f"{source}/", autoescape=True)
        query = sa.select(runs.c.author).join(inputs).where(read_it).distinct()
        people = {stored["author"], *(row.author for row in database.rows(query))}
        if others := sorted(people - {storable(current_user())}):
            raise InputError(
                f"{source} was added or used by {', '.join(others)}: "
                "`everyone=True` removes it all the same"
            )
    removal = sa.delete(datasets).where(datasets.c.key == stored["key"])
    database.write(lambda connection: connection.execute(removal))


def _member_rows(dataset: Dataset) -> list[Row]:
    return [
        {
            "position": position,
            "name": storable(str(name)),
            "graph_key": graph.full_key,
            "plain_key": graph.key,
        }
        for position, (name, graph) in enumerate(dataset.items())
    ]


def _set_key(rows: Sequence[Row]) -> str:
    return key_of([(row["name"], row["graph_key"].hex()) for row in rows])


def _origin(dataset: Dataset) -> Row:
    return {"source": dataset.source, "reading": _json_value(dataset.reading)}


def _json_value(value: Any) -> Any:
    """A value as both databases can hold it in JSON, where dates and infinities are text."""
    if isinstance(value, np.number | np.bool_):
        value = value.item()
    if isinstance(value, Mapping):
        return {storable(str(name)): _json_value(item) for name, item in value.items()}
    if isinstance(value, float) and not math.isinf(value):
        return None if math.isnan(value) else value
    return value if value is None or isinstance(value, int) else storable(str(value))
