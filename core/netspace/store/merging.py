"""Copy one store into another by content keys. A repeat, or a resume, adds only what is missing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter

import sqlalchemy as sa

from netspace.common.outcomes import agree
from netspace.store import schema
from netspace.store.database import Database
from netspace.store.datasets import claim_name, ensure_set, stored_datasets
from netspace.store.records import Records, Row, ensure, insert_new, select_in

_ROWS_A_PAGE = 5_000
_BLOBS_A_PAGE = 200
_REFERENCES = {
    "point_id": "points",
    "graph_id": "graphs",
    "series_id": "series",
    "distance_id": "distances",
    "run_id": "runs",
    "set_id": "graph_sets",
}


@dataclass
class MergeReport:
    """What a merge added, by table, and how many times the two stores disagreed on each thing."""

    added: Counter[str] = field(default_factory=Counter)
    disagreements: Counter[str] = field(default_factory=Counter)

    def __repr__(self) -> str:
        added, disagreements = dict(+self.added), dict(self.disagreements)
        return (
            f"<MergeReport: added {added or 'nothing'}; disagreed on {disagreements or 'nothing'}>"
        )


def merge(source: Database, target: Database) -> MergeReport:
    return _Merger(source, target).run()


def _mends_failure(ours: Row, theirs: Row) -> bool:
    return ours.get("status") == schema.FAILED and bool(theirs["status"] != schema.FAILED)


def _reading(result: Row) -> float:
    """A result's value or, if it has none, a negative number that stands for its status."""
    return float(-result["status"] if result["value"] is None else result["value"])


class _Merger:
    def __init__(self, source: Database, target: Database) -> None:
        self.source, self.target = source, target
        self.report = MergeReport()
        self.ids: dict[str, dict[int, int]] = {name: {} for name in _REFERENCES.values()}
        """Each source id's id in the target. A row that refers to any other is left behind."""
        self.rows: dict[str, dict[int, Row]] = {"points": {}, "distances": {}, "series": {}}
        self.suspect: set[str] = set()
        """Keys that mean different code in the two stores."""

    def run(self) -> MergeReport:
        self._mark_unknown_code()
        self._copy(schema.probes, self._compare_probes)
        self._copy_sets()  # first, so that a dataset added meanwhile cannot come without its graphs
        for table in (schema.runs, schema.points, schema.distances, schema.series, schema.graphs):
            self._copy_keyed(table)
        self._copy(schema.samples, self._compare_samples)
        self._copy(schema.pairings)
        self._copy(schema.descriptors)
        self._copy_datasets()
        for table in (schema.inputs, schema.uses, schema.forms):
            self._copy(table)
        self._copy(schema.results, self._compare_results)
        return self.report

    def _mark_unknown_code(self) -> None:
        """The first schema kept no fingerprints, and the other store's must not vouch for it."""
        keys = sa.select(schema.probes.c.key)
        probed, fingerprinted = [], []
        for database in (self.source, self.target):
            probed.append({row.key for row in database.rows(keys)})
            fingerprinted.append({key.split(":")[0] for key in probed[-1] if key.endswith(":code")})
        unknown = (probed[0] - fingerprinted[0]) & fingerprinted[1]
        unknown |= (probed[1] - fingerprinted[1]) & fingerprinted[0]
        rows = [{"key": f"{key}:unknown:code", "readings": ["unknown"]} for key in unknown]
        self.target.write(partial(insert_new, table=schema.probes, rows=rows))

    def _pages(self, table: sa.Table) -> Iterator[list[Row]]:
        """The source's rows in the target's ids, a short transaction at a time."""
        stored = self.source.readable(table)
        key = [stored.c[column.name] for column in table.primary_key]
        size = _BLOBS_A_PAGE if "data" in table.c else _ROWS_A_PAGE
        query = first = sa.select(stored).order_by(*key).limit(size)
        while page := [row._asdict() for row in self.source.rows(query)]:
            last = (sa.literal(page[-1][column.name], column.type) for column in key)
            query = first.where(sa.tuple_(*key) > sa.tuple_(*last))
            yield [row for row in page if self._translate(table, row)]

    def _translate(self, table: sa.Table, row: Row) -> bool:
        try:
            for column in row.keys() & _REFERENCES:
                row[column] = self.ids[_REFERENCES[column]][row[column]]
            if table is schema.results:
                ends = (self.ids["graphs"][end] for end in schema.pair_ends(row["pair"]))
                row["pair"] = int(schema.pair_id(*ends))
        except KeyError:
            return False
        stem = row["key"].partition(":")[0] if isinstance(row.get("key"), str) else None
        if table is schema.distances:  # the first schema lacks the column
            row["sees_attributes"] = bool(row["sees_attributes"])
        if stem in self.suspect and table not in (schema.probes, schema.uses):
            what = row.get("label") or row.get("name") or row["ensemble"]
            self.report.disagreements[f"{what} behaves differently, so its rows were left out"] += 1
            return False
        return not row.get("transient")

    def _copy_keyed(self, table: sa.Table) -> None:
        for page in self._pages(table):
            ids = [row.pop("id") for row in page]
            known = Records(self.target).known_ids(table, [row["key"] for row in page])
            new_ids = self.target.write(partial(ensure, table=table, rows=page))
            self.ids[table.name].update(zip(ids, new_ids, strict=True))
            self.report.added[table.name] += len(page) - len(known)
            if table.name in self.rows:
                self.rows[table.name].update(zip(new_ids, page, strict=True))

    def _copy_sets(self) -> None:
        """Each in one transaction, since a set that exists is taken to be whole."""
        members = schema.members
        for page in self._pages(schema.sets):
            known = Records(self.target).known_ids(schema.sets, [row["key"] for row in page])
            for row in page:
                if row["key"] not in known:
                    rows = self._source_rows(members, members.c.set_id == row["id"])
                    known[row["key"]] = self.target.write(partial(ensure_set, rows=rows))
                self.ids[schema.sets.name][row["id"]] = known[row["key"]]

    def _copy_datasets(self) -> None:
        annotations = schema.annotations
        known = {row["key"] for row in stored_datasets(self.target)}
        for page in self._pages(schema.datasets):
            for row in page:
                rows = self._source_rows(annotations, annotations.c.dataset_key == row["key"])
                if row["key"] in known or not rows:
                    continue
                holder = self.target.write(partial(claim_name, row=row, annotation_rows=rows))
                if holder["key"] == row["key"]:
                    self.report.added["datasets"] += 1
                else:
                    self.report.disagreements[f"the dataset {row['name']} is another one"] += 1

    def _source_rows(self, table: sa.Table, condition: sa.ColumnElement[bool]) -> list[Row]:
        query = sa.select(table).where(condition).order_by(table.c.position)
        return [row._asdict() for row in self.source.rows(query)]

    def _copy(self, table: sa.Table, compare: Callable[[Row, Row], None] | None = None) -> None:
        key = itemgetter(*(column.name for column in table.primary_key))
        for page in self._pages(table):
            if table is schema.pairings:
                page = self._paired_in_target(page)
            present = {key(row): row for row in self._present(table, page)}
            new = []
            for row in page:
                ours = present.get(key(row))
                if ours is None or _mends_failure(ours, row):
                    new.append(row)
                elif compare:
                    compare(ours, row)
            self.target.write(partial(insert_new, table=table, rows=new))
            self.report.added[table.name] += len(new)

    def _present(self, table: sa.Table, page: Sequence[Row]) -> list[Row]:
        """The target's rows that may have the keys of these."""
        key = list(table.primary_key)
        finest, *others = key[::-1] if "number" in table.c else key
        query = sa.select(table)
        for column in others:
            query = query.where(column.in_({row[column.name] for row in page}))
        values = {row[finest.name] for row in page}
        found = self.target.read(lambda connection: select_in(connection, query, finest, values))
        return [row._asdict() for row in found]

    def _paired_in_target(self, page: list[Row]) -> list[Row]:
        """Pairings take the target's graphs, so that its samples and results still agree."""
        paired = []
        for series_id in {row["series_id"] for row in page}:
            series = self.rows["series"][series_id]
            rows = [row for row in page if row["series_id"] == series_id]
            numbers = {row[end] for row in rows for end in ("sample_a", "sample_b")}
            graphs = Records(self.target).samples(series["point_id"], series["seed"], numbers)
            for row in rows:
                a, b = graphs.get(row["sample_a"]), graphs.get(row["sample_b"])
                if a and b:
                    paired.append(row | {"pair": int(schema.pair_id(a.id, b.id))})
        return paired

    def _compare_probes(self, ours: Row, theirs: Row) -> None:
        # Code may differ and still give the same values, so fingerprints prove nothing.
        is_fingerprint = theirs["key"].endswith(":code")
        if not is_fingerprint and not agree(ours["readings"], theirs["readings"]):
            self.suspect.add(theirs["key"].partition(":")[0])

    def _compare_samples(self, ours: Row, theirs: Row) -> None:
        if ours["graph_id"] != theirs["graph_id"]:
            point = self.rows["points"][ours["point_id"]]
            settings = " ".join(f"{name}={value}" for name, value in point["parameters"].items())
            where = f"{point['ensemble']} {settings}, seed {ours['seed']}"
            self.report.disagreements[f"a sample of {where} is another graph"] += 1

    def _compare_results(self, ours: Row, theirs: Row) -> None:
        if theirs["status"] != schema.FAILED and not agree([_reading(ours)], [_reading(theirs)]):
            label = self.rows["distances"][ours["distance_id"]]["label"]
            self.report.disagreements[f"a value of {label} differs"] += 1
