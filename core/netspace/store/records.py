"""What a run reads and writes while it works. Every method is one short transaction."""

import getpass
import os
import socket
import uuid
from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from netspace.common.arrays import Ints
from netspace.common.outcomes import Missing, Outcomes
from netspace.graph.packing import PackedGraph
from netspace.store import schema
from netspace.store.database import Database
from netspace.store.schema import descriptors, graphs, pairings, results, samples
from netspace.store.statements import Row, ensure, insert_new, select_in


class StoredGraph(NamedTuple):
    """A graph in the store, without its edges."""

    id: int
    key: bytes
    nodes: int


def current_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # containers often run under a uid that has no name
        return str(os.getuid())


class Records:
    """One run's use of a store. When two writers race, the first row stays and both use it."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self.run_id: int | None = None

    def begin_run(self, command: str, versions: Mapping[str, str]) -> None:
        row = {
            "key": uuid.uuid4().hex,
            "started": datetime.now(UTC),
            "author": current_user(),
            "host": socket.gethostname(),
            "command": command,
            "versions": versions,
        }
        (self.run_id,) = self.register(schema.runs, [row])

    def update_run(self, **columns: Any) -> None:
        update = sa.update(schema.runs).where(schema.runs.c.id == self.run_id).values(columns)
        self.database.write(lambda connection: connection.execute(update))

    def finish_run(self) -> None:
        self.update_run(finished=datetime.now(UTC))

    def register(self, table: sa.Table, rows: Sequence[Row]) -> list[int]:
        """The ids of keyed rows, which are stored if they are new."""
        return self.database.write(lambda connection: ensure(connection, table, rows))

    def known_ids(self, table: sa.Table, keys: Collection[str]) -> dict[str, int]:
        return dict(self._select_in(sa.select(table.c.key, table.c.id), table.c.key, keys))

    def discard_distances(self, ids: Sequence[int]) -> None:
        def delete(connection: sa.Connection) -> None:
            connection.execute(sa.delete(results).where(results.c.distance_id.in_(ids)))
            connection.execute(sa.delete(schema.distances).where(schema.distances.c.id.in_(ids)))

        self.database.write(delete)

    def first_readings(self, readings: Mapping[str, Any]) -> dict[str, Any]:
        """Keep the readings of probes that are new, and return each probe's first."""

        def record(connection: sa.Connection) -> dict[str, Any]:
            rows = [{"key": key, "readings": its} for key, its in readings.items()]
            insert_new(connection, schema.probes, rows)
            return dict(
                select_in(connection, sa.select(schema.probes), schema.probes.c.key, readings)
            )

        return self.database.write(record)

    def samples(self, point: int, seed: int, numbers: Collection[int]) -> dict[int, StoredGraph]:
        """Those of these samples that are stored."""
        query = (
            sa.select(samples.c.number, graphs.c.id, graphs.c.key, graphs.c.nodes)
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
        return [StoredGraph(id_, it.key, it.nodes) for id_, it in zip(ids, packed, strict=True)]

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
        query = sa.select(descriptors.c.graph_id, descriptors.c.key, descriptors.c.data)
        query = query.where(descriptors.c.name.in_(names))
        return self._select_in(query, descriptors.c.graph_id, ids) if names else []

    def outcomes(self, pairs: Ints, distances: Sequence[int]) -> Outcomes:
        """What is stored for distinct pairs, but for other runs' failures, which are retried."""
        query = sa.select(*results.c["pair", "distance_id", "value", "noise", "status", "note"])
        query = query.where(among(results.c.distance_id, distances))
        query = query.where((results.c.status != schema.FAILED) | (results.c.run_id == self.run_id))
        rows = {pair: row for row, pair in enumerate(pairs.tolist())}
        columns = {distance: column for column, distance in enumerate(distances)}
        found = Outcomes.empty(len(rows), len(columns))
        for pair, distance, value, noise, status, note in self._select_in(
            query, results.c.pair, rows
        ):
            cell = rows[pair], columns[distance]
            if status == schema.OK:
                found.values[cell], found.noises[cell] = value, noise
            else:
                found.missing[cell] = Missing(schema.STATUSES[status], note)
        return found

    def save_descriptors(self, rows: Sequence[Row]) -> None:
        if rows:
            self.database.write(lambda connection: insert_new(connection, descriptors, rows))

    def save(
        self, pairs: Ints, distances: Sequence[int], outcomes: Outcomes, described: Sequence[Row]
    ) -> None:
        """Store every outcome but those that were too large, with the descriptors worth keeping."""
        rows = []
        cells = (it.tolist() for it in (pairs, outcomes.values, outcomes.noises, outcomes.missing))
        for pair, *its_cells in zip(*cells, strict=True):
            for distance, value, noise, gap in zip(distances, *its_cells, strict=True):
                if value == value or (gap and gap.status in schema.STATUSES):
                    rows.append({
                        "pair": pair,
                        "distance_id": distance,
                        "run_id": self.run_id,
                        "value": None if gap else value,
                        "noise": noise if noise == noise else None,
                        "status": schema.STATUSES.index(gap.status) if gap else schema.OK,
                        "note": gap.note if gap else None,
                    })  # fmt: skip

        def add(connection: sa.Connection) -> None:
            insert_new(connection, descriptors, described)
            insert_new(connection, results, rows)

        self.database.write(add)

    def _select_in(self, query: Any, column: Any, values: Collection[Any]) -> list[Any]:
        return self.database.read(lambda connection: select_in(connection, query, column, values))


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
