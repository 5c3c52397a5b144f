"""What one run reads from a store and writes to it, with a count of what it could reuse."""

from __future__ import annotations

import logging
import platform
from collections import Counter
from collections.abc import Sequence

import numpy as np
import scipy

from netspace.common.arrays import Ints
from netspace.common.errors import Failed
from netspace.common.keys import digest
from netspace.common.outcomes import Outcomes
from netspace.engine.descriptors import DescriptorKey, DescriptorValues
from netspace.graph.alignment import Nodes
from netspace.graph.dataset import Dataset
from netspace.graph.graph import Graph
from netspace.graph.packing import pack_descriptor, pack_graph, unpack_descriptor
from netspace.plugins.binding import BoundDistance
from netspace.plugins.points import Point
from netspace.plugins.registry import installed_registry
from netspace.store import schema
from netspace.store.database import Address
from netspace.store.datasets import add_input
from netspace.store.filters import ensemble_key
from netspace.store.records import Records, Row, StoredGraph
from netspace.store.versions import open_database

log = logging.getLogger("netspace")


class RunStorage:
    """Translates between what workers compute and the store's rows.

    Without an address the store is a temporary one, which keeps no descriptors.
    """

    def __init__(self, address: Address | None, counts: Counter[str], note: str | None) -> None:
        self.records = Records(open_database(address, create=True))
        self.lasting = address is not None
        self.counts, self.note = counts, note
        self._distances: dict[str, Row] = {}
        self._commands: list[str] = []
        self._input_numbers: dict[str, int] = {}

    def record(self, command: str) -> None:
        """Begin the run or add to its description."""
        if command not in self._commands:
            self._commands.append(command)
            if self.records.run_id is None:
                self.records.begin_run(command, _package_versions(), self.note)
            else:
                self.records.update_run(command="; ".join(self._commands))

    def record_input(self, dataset: Dataset) -> None:
        """Keep the names of graphs that the run has read."""
        add_input(self.records, dataset, self._input_numbers)

    def record_forms(
        self,
        distances: Sequence[BoundDistance],
        given: Sequence[Graph],
        seen: Sequence[Graph],
        nodes: Nodes,
    ) -> None:
        """Keep the way from graphs to what distances saw of them, if that is no plain graph."""
        aligned = any(a.n != b.n for a, b in zip(given, seen, strict=True))
        frame = schema.SAME_NODES
        if aligned:
            frame = f"{nodes} {seen[0].n} #{digest(seen[0].label_bytes).hex()[:8]}"
        rows = [
            {
                "graph_key": graph.full_key,
                "distance_id": distance["id"],
                "nodes": frame,
                "seen_key": form.full_key,
            }
            for distance in self.distance_rows(distances)
            if (aligned or distance["sees_attributes"]) and not distance["transient"]
            for graph, form in zip(given, seen, strict=True)
        ]
        self.records.keep_rows(schema.forms, rows)

    def discard_transient(self) -> None:
        """Remove the results of the distances that have no lasting identity."""
        if keys := [key for key, row in self._distances.items() if row["transient"]]:
            self.records.discard_distances([self._distances.pop(key)["id"] for key in keys])

    def close(self, *, finished: bool) -> None:
        try:
            self.discard_transient()
            if finished:
                self.records.finish_run()
            if (computed := self.counts["results_computed"]) and not self.records.database.writable:
                name = self.records.database.name
                log.warning(f"{name} is read-only for you, so {computed:,} results were not stored")
        finally:
            self.records.database.close()

    def distance_rows(self, distances: Sequence[BoundDistance]) -> list[Row]:
        """The store's row for each distance, which is added if it is new."""
        new = [distance for distance in distances if distance.key not in self._distances]
        if rows := [_distance_row(distance) for distance in new]:
            ids = self.records.register(schema.distances, rows)
            for row, distance_id in zip(rows, ids, strict=True):
                self._distances[row["key"]] = row | {"id": distance_id}
            self._record_use({row["key"] for row in rows if not row["transient"]})
        return [self._distances[distance.key] for distance in distances]

    def distance_ids(self, distances: Sequence[BoundDistance]) -> list[int]:
        return [row["id"] for row in self.distance_rows(distances)]

    def point_ids(self, points: Sequence[Point]) -> list[int]:
        rows = [point_row(point) for point in points]
        ids = self.records.register(schema.points, rows)
        self._record_use({ensemble_key(row) for row in rows})
        return ids

    def stored_graphs(self, graphs: Sequence[Graph]) -> list[StoredGraph]:
        """The graphs as the store has them. Only those that are new to it are packed and added."""
        ids = self.records.known_ids(schema.graphs, [graph.full_key for graph in graphs])
        if new := [pack_graph(graph) for graph in graphs if graph.full_key not in ids]:
            ids |= {graph.key: graph.id for graph in self.records.add_graphs(new)}
        return [
            StoredGraph(ids[graph.full_key], graph.full_key, graph.n, graph.m) for graph in graphs
        ]

    def outcomes(
        self, distances: Sequence[BoundDistance], graphs: Sequence[StoredGraph], pairs: Ints
    ) -> Outcomes:
        """What is stored for distinct pairs of positions in `graphs`."""
        return self.records.outcomes(pair_ids(graphs, pairs), self.distance_ids(distances))

    def descriptors(
        self, distances: Sequence[BoundDistance], graphs: Sequence[StoredGraph]
    ) -> dict[int, DescriptorValues]:
        """The stored descriptors that these distances can use, by position, if undamaged."""
        names = self._kept_descriptors(distances)
        positions = {graph.id: position for position, graph in enumerate(graphs)}
        known: dict[int, DescriptorValues] = {}
        for graph_id, stored_key, data in self.records.descriptors(positions, {*names.values()}):
            descriptor, _, view = stored_key.partition(":")
            if descriptor not in names:
                continue
            position = positions[graph_id]
            value = unpack_descriptor(data, graphs[position].key + stored_key.encode())
            self.counts["descriptors_damaged" if value is None else "descriptors_reused"] += 1
            if value is not None:
                key = DescriptorKey(descriptor, weighted="w" in view, directed="d" in view)
                known.setdefault(position, {})[key] = value
        return known

    def save(
        self,
        distances: Sequence[BoundDistance],
        graphs: Sequence[StoredGraph],
        described: dict[int, DescriptorValues],
        compared: tuple[Ints, Outcomes] | None = None,
    ) -> None:
        """Store descriptors, and any pairs with their outcomes, in one transaction."""
        names, rows = self._kept_descriptors(distances), []
        for position, values in described.items():
            graph = graphs[position]
            for key, value in values.items():
                view = ("w" if key.weighted else "") + ("d" if key.directed else "")
                stored_key, name = f"{key.descriptor}:{view}", names.get(key.descriptor)
                if name and (data := pack_descriptor(value, graph.key + stored_key.encode())):
                    rows.append(
                        {"graph_id": graph.id, "key": stored_key, "name": name, "data": data}
                    )
        if compared is None:
            self.records.keep_rows(schema.descriptors, rows)
            return
        pairs, outcomes = compared
        self.records.save(pair_ids(graphs, pairs), self.distance_ids(distances), outcomes, rows)
        computed = outcomes.final | outcomes.having(Failed.status)
        self.counts["results_computed"] += int(computed.sum())

    def _record_use(self, keys: set[str]) -> None:
        rows = [{"run_id": self.records.run_id, "key": key} for key in keys]
        self.records.keep_rows(schema.uses, rows)

    def _kept_descriptors(self, distances: Sequence[BoundDistance]) -> dict[str, str]:
        """The names, by key, of those descriptors that this store keeps."""
        return {
            descriptor.key: descriptor.definition.name
            for distance in distances
            for descriptor in distance.descriptors
            if descriptor.definition.keep and self.lasting
        }


def pair_ids(graphs: Sequence[StoredGraph], pairs: Ints) -> Ints:
    """The store's id of each pair of positions in `graphs`."""
    graph_ids = np.array([graph.id for graph in graphs], dtype=np.int64)
    ids: Ints = schema.pair_id(graph_ids[pairs[:, 0]], graph_ids[pairs[:, 1]])
    return ids


def point_row(point: Point) -> Row:
    name, version, source = point.identity
    return {
        "key": point.key,
        "ensemble": name,
        "version": version,
        "source": source,
        "parameters": point.values,
    }


def _distance_row(distance: BoundDistance) -> Row:
    return {
        "key": distance.key,
        "name": distance.definition.name,
        "label": distance.label,
        "version": distance.version,
        "options": distance.options | ({"approximate": True} if distance.approximate else {}),
        "paper": distance.definition.paper,
        "transient": not distance.stable,
        "sees_attributes": distance.attributes != frozenset(),
    }


def _package_versions() -> dict[str, str]:
    packages = sorted({owner.package for owner in installed_registry().owners.values()})
    return dict(package.split() for package in packages) | {
        "python": platform.python_version(),
        "numpy": np.__version__,
        "scipy": scipy.__version__,
    }
