"""Results on users' own graphs, under the graphs' names.

A result knows only the two graphs that its distance saw. Their names come from a dataset, or
from what the run that computed it had read. A graph without a name goes by its key.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from netspace.common.arrays import Ints, distinct
from netspace.common.errors import unknown
from netspace.store import schema
from netspace.store.database import Database
from netspace.store.records import Row, among, positions_in, select_in
from netspace.store.schema import results

_ROWS_A_PAGE = 50_000
_IDS_SKIPPED = 20
"""It is quicker to read past the results of this many other graphs than to ask again."""
_PLAIN = 0
"""In place of a distance's id: the graph as every distance that ignores attributes sees it."""
_IDS = sa.literal_column(str(1 << schema.PAIR_SHIFT), sa.BigInteger)
_LOWER_ID, _HIGHER_ID = results.c.pair // _IDS, results.c.pair % _IDS
_FIELDS: dict[str, Any] = {
    "pair": np.int64,
    "distance_id": np.int64,
    "run_id": np.int64,
    "value": float,
    "noise": float,
    "status": np.int64,
    "note": object,
}


@dataclass(frozen=True)
class NamedSelection:
    """A dataset's results or, with no `dataset`, all that are not the pairs of a sweep."""

    database: Database
    distances: Sequence[Row]
    dataset: Row | None = None
    runs: Sequence[int] | None = None
    graphs: Sequence[str] = ()
    """If any are given, only the pairs that have one of them."""
    with_itself: bool = True
    """Whether to include the diagonal of a matrix."""

    def raw_chunks(self) -> Iterator[pd.DataFrame]:
        """A row for each pair of names and distance, in pieces with the same columns and types."""
        for page in self._pages():
            if len(chunk := self._table(page, self._named_pairs(page))):
                yield chunk

    def raw(self) -> pd.DataFrame:
        if chunks := list(self.raw_chunks()):
            return pd.concat(chunks, ignore_index=True)
        nothing = _page([])
        return self._table(nothing, self._named_pairs(nothing))

    @cached_property
    def _names(self) -> pd.DataFrame:
        """Each `name` that a graph `id` has within a `scope`, as a `viewer` saw it on some `nodes`.

        The scope is the id of a run, or 0 where all the names apply to every result.
        """
        members, inputs, forms = map(
            self.database.readable, (schema.members, schema.inputs, schema.forms)
        )
        if self.dataset:
            origin: list[Any] = [sa.literal(0), sa.literal(0), sa.literal("")]
            listed = sa.select(*origin).where(members.c.set_id == self.dataset["set_id"])
        else:
            listed = sa.select(*inputs.c["run_id", "number", "source"])
            listed = listed.where(members.c.set_id == inputs.c.set_id)
            if self.runs is not None and not self.graphs:
                listed = listed.where(inputs.c.run_id.in_(self.runs))
        graphs = schema.graphs
        listed = listed.add_columns(*members.c["position", "name", "graph_key"], graphs.c.id)
        plain = listed.add_columns(sa.literal(_PLAIN), sa.literal(schema.SAME_NODES))
        plain = plain.where(graphs.c.key == members.c.plain_key)
        other = listed.add_columns(forms.c.distance_id, forms.c.nodes)
        other = other.where(forms.c.graph_key == members.c.graph_key)
        other = other.where(graphs.c.key == forms.c.seen_key)
        other = other.where(among(forms.c.distance_id, [row["id"] for row in self.distances]))
        columns = ["scope", "input", "source", "position", "name", "key", "id", "viewer", "nodes"]
        rows = [*self.database.tuples(plain), *self.database.tuples(other)]
        names = pd.DataFrame(rows, columns=columns, dtype=object)
        names = names.astype(
            dict.fromkeys(["scope", "input", "position", "id", "viewer"], np.int64)
        )
        names = names.sort_values(["scope", "input", "position"], kind="stable")
        names["own_name"] = names["name"]
        # Two folders of one run may each have a sub-01.
        shared = names.groupby(["scope", "name"])["key"].transform("nunique") > 1
        sources = names["source"].where(names["source"] != "", names["input"].astype(str))
        names["name"] = names["name"].where(~shared, sources + "/" + names["name"])
        if self.graphs:  # any run may have computed what another read under the wanted name
            names["scope"] = 0
        names = names.drop_duplicates(["scope", "name", "id", "viewer", "nodes"], ignore_index=True)
        # Numbers join far faster than text. Those of the names rise in the order of reading.
        names["member"] = names.groupby(["scope", "name", "key"], sort=False).ngroup()
        names["frame"] = pd.factorize(names["nodes"])[0]
        return names

    @cached_property
    def _wanted_ids(self) -> Ints:
        """The graphs that have one of the wanted names or keys."""
        names, ids = self._names, []
        for wanted in map(schema.storable, self.graphs):
            found = names["id"][(names["name"] == wanted) | (names["own_name"] == wanted)].tolist()
            if not found and not self.dataset:
                found = self._ids_of_key(wanted)
            if not found:
                raise unknown("compared graph", wanted, names["name"].unique())
            ids += found
        return np.array(ids, dtype=np.int64)

    def _ids_of_key(self, text: str) -> list[int]:
        try:
            key = bytes.fromhex(text)
        except ValueError:
            return []
        query = sa.select(schema.graphs.c.id).where(schema.graphs.c.key == key)
        return [row.id for row in self.database.rows(query)]

    def _pages(self) -> Iterator[pd.DataFrame]:
        """The results that may belong, a short transaction at a time."""
        query = sa.select(*results.c[tuple(_FIELDS)])
        query = query.where(among(results.c.distance_id, [row["id"] for row in self.distances]))
        if self.runs is not None:
            query = query.where(results.c.run_id.in_(self.runs))
        if self.graphs:
            wanted = distinct(self._wanted_ids).tolist()
            query = query.where(_LOWER_ID.in_(wanted) | _HIGHER_ID.in_(wanted))
        if not self.dataset:
            sampled = sa.exists().where(schema.pairings.c.pair == results.c.pair)
            if self.database.is_current:
                query = query.where(~sampled | is_between_named_graphs())
            elif self.database.is_postgres:
                query = query.where(~sampled)
            else:  # without the index on pairings, SQLite would scan them all for each result
                query = query.where(results.c.pair.not_in(sa.select(schema.pairings.c.pair)))
        key = results.c.pair, results.c.distance_id
        query = query.order_by(*key).limit(_ROWS_A_PAGE)
        rows: list[Any] = []
        for first, last in self._pair_ranges():
            after = first, 0
            while True:
                bounds = sa.tuple_(*key) > after, results.c.pair <= last
                found = self.database.tuples(query.where(*bounds))
                rows += found
                if len(rows) >= _ROWS_A_PAGE:
                    yield _page(rows)
                    rows = []
                if len(found) < _ROWS_A_PAGE:
                    break
                after = found[-1][:2]
        yield _page(rows)

    def _pair_ranges(self) -> list[tuple[int, int]]:
        """The stretches of `results` to read, which is in the order of each pair's lower id."""
        if not self.dataset:
            return [(0, 2**63 - 1)]
        ids = distinct(self._names["id"].to_numpy())
        stretches = np.split(ids, np.flatnonzero(np.diff(ids) > _IDS_SKIPPED) + 1)
        return [
            (int(schema.pair_id(part[0], part[0])), int(schema.pair_id(part[-1], ids[-1])))
            for part in stretches
            if len(part)
        ]

    def _named_pairs(self, page: pd.DataFrame) -> pd.DataFrame:
        """For each `row` of a page, every pair `a`, `b` of rows of `_names` that it stands for."""
        lower, higher = schema.pair_ends(page["pair"].to_numpy())
        scopes = 0 if self.dataset or self.graphs else page["run_id"]
        ends = pd.DataFrame({"row": page.index, "scope": scopes, "id_a": lower, "id_b": higher})
        names = self._names[self._names["scope"].isin(ends["scope"].unique())]
        names = names[["scope", "viewer", "frame", "id", "member"]].reset_index()
        blind = [row["id"] for row in self.distances if not row["sees_attributes"]]
        viewers = page["distance_id"]
        pairs = pd.concat(
            [
                ends[viewers.isin(blind)].assign(viewer=_PLAIN),
                ends.assign(viewer=viewers)[viewers.isin(names["viewer"].unique())],
            ]
        )
        for end, shared in (("a", []), ("b", ["frame"])):
            side = names.rename(
                columns={"index": end, "id": f"id_{end}", "member": f"member_{end}"}
            )
            pairs = pairs.merge(side, on=["scope", "viewer", f"id_{end}", *shared])
        # Equal graphs under two names would otherwise give their pair in both orders.
        return pairs[(pairs["id_a"] != pairs["id_b"]) | (pairs["member_a"] <= pairs["member_b"])]

    def _table(self, page: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
        unnamed = np.array([], dtype=np.int64)
        if not self.dataset:
            unnamed = np.flatnonzero(~page.index.isin(pairs["row"]))
        if not self.with_itself:
            pairs = pairs[pairs["member_a"] != pairs["member_b"]]
        members = np.sort(pairs[["member_a", "member_b"]].to_numpy(), axis=1)
        pairs = pairs.iloc[np.lexsort((pairs["row"], members[:, 1], members[:, 0]))]
        in_order = (pairs["member_a"] <= pairs["member_b"]).to_numpy()
        first, second = pairs["a"].to_numpy(), pairs["b"].to_numpy()
        first, second = np.where(in_order, first, second), np.where(in_order, second, first)
        lower, higher = schema.pair_ends(page["pair"].to_numpy()[unnamed])
        names, nodes = self._names["name"].to_numpy(), self._names["nodes"].to_numpy()
        a = np.concatenate([names[first], self._any_names(lower)])
        b = np.concatenate([names[second], self._any_names(higher)])
        rows = page.iloc[np.concatenate([pairs["row"], unnamed])].reset_index(drop=True)
        ids = [row["id"] for row in self.distances]
        distances = self._distances.iloc[positions_in(ids, rows["distance_id"].to_numpy())]
        distances = distances.reset_index(drop=True)
        columns = {
            "a": a,
            "b": b,
            "distance": distances["distance"],
            "value": rows["value"],
            "status": pd.Index(schema.STATUSES).take(rows["status"].to_numpy()),
            "noise": rows["noise"],
            "note": rows["note"].astype("string"),
            "run": rows["run_id"],
            "nodes": np.concatenate([nodes[first], np.full(len(unnamed), "", dtype=object)]),
        }
        table = pd.DataFrame(columns).join(distances.drop(columns="distance"))
        if self.graphs:  # a graph that is equal to a wanted one has its id, but another name
            wanted = [schema.storable(name) for name in self.graphs]
            wanted += self._names["name"][self._names["own_name"].isin(wanted)].tolist()
            table = table[table["a"].isin(wanted) | table["b"].isin(wanted)]
        return table

    @cached_property
    def _distances(self) -> pd.DataFrame:
        rows = [
            (row["label"], row["version"], row["key"][:8], row["latest"]) for row in self.distances
        ]
        table = pd.DataFrame(rows, columns=["distance", "version", "key", "latest"])
        return table.drop(columns="latest") if table["latest"].all() else table

    def _any_names(self, ids: Ints) -> Any:
        """For graphs whose pair has no names: a name that the one graph has, or else its key."""
        if not len(ids):
            return np.array([], dtype=object)
        graphs, present = schema.graphs, distinct(ids).tolist()
        query = sa.select(graphs.c.id, graphs.c.key)
        keys = self.database.read(
            lambda connection: select_in(connection, query, graphs.c.id, present)
        )
        by_id = {graph_id: key.hex() for graph_id, key in keys}
        named = self._names[self._names["id"].isin(present)]
        if not self.graphs or not set(self.graphs) & set(by_id.values()):
            # The last entry for an id wins, so the wanted names go last.
            named = named.iloc[np.argsort(named["own_name"].isin(self.graphs), kind="stable")]
            by_id |= dict(zip(named["id"], named["name"], strict=True))
        return np.array([by_id[graph_id] for graph_id in ids.tolist()], dtype=object)


def _page(rows: list[Any]) -> pd.DataFrame:
    return pd.DataFrame(np.array(rows, dtype=list(_FIELDS.items())))


def is_between_named_graphs() -> sa.ColumnElement[bool]:
    """Whether a result's run read graphs, and both its graphs have names. Samples may be such."""
    graphs = schema.graphs
    named = sa.select(graphs.c.id).where(graphs.c.key.in_(sa.select(schema.members.c.plain_key)))
    read_graphs = results.c.run_id.in_(sa.select(schema.inputs.c.run_id))
    return read_graphs & _LOWER_ID.in_(named) & _HIGHER_ID.in_(named)
