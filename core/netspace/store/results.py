"""Stored results as tidy tables: a summary for each point and distance, or a row for each pair."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from netspace.common.arrays import Floats, Ints
from netspace.common.errors import InputError, require
from netspace.common.keys import key_of
from netspace.common.output import replacing, write_csv
from netspace.store import schema
from netspace.store.database import Address, Database
from netspace.store.records import among, in_series
from netspace.store.schema import pairings, results
from netspace.store.statements import Row
from netspace.store.summary import RunningSummary

SUMMARY = ["distance", "mean", "sd", "sem", "pairs", "undefined", "failed", "too_large"]
RAW = ["seed", "pair", "distance", "value", "status", "noise", "note", "run"]
IDENTITY = ["version", "design", "key"]
"""What tells apart rows that must never be averaged together."""

_BLOCKS_A_READ = 2_000


@dataclass(frozen=True)
class StoredSeries:
    """The first pairs of one point, seed and design."""

    id: int
    seed: int
    counts: Ints
    """How many pairs to read, for each distance."""


@dataclass(frozen=True)
class Group:
    """The series of one point and design, whose pairs may be pooled."""

    point: Row
    design: str
    block: int
    series: list[StoredSeries]


@dataclass(frozen=True)
class Selection:
    """A part of a store's results."""

    database: Database
    groups: Sequence[Group]
    distances: Sequence[Row]
    run: int | None = None

    def summary(self, quantiles: Sequence[float] = ()) -> pd.DataFrame:
        """A row for each point and distance, including those with no outcome at all."""
        rows = []
        for group in self.groups:
            tally = RunningSummary(len(self.distances), keep_values=bool(quantiles))
            for series in group.series:
                for numbers in _windows(series, group.block):
                    tally.add(self._cells(series, numbers), group.block)
            columns = tally.statistics() | (tally.quantiles([*quantiles]) if quantiles else {})
            for i, names in enumerate(self._names(group)):
                rows.append(names | {"too_large": 0} | {k: it[i] for k, it in columns.items()})
        return self._frame(rows, [*SUMMARY, *IDENTITY, *(f"q{level:g}" for level in quantiles)])

    def raw(self) -> pd.DataFrame:
        """A row for each pair and distance that has an outcome."""
        chunks = list(self.raw_chunks())
        return pd.concat(chunks, ignore_index=True) if chunks else self._frame([], RAW + IDENTITY)

    def raw_chunks(self) -> Iterator[pd.DataFrame]:
        """`raw` in pieces of bounded size, all with the same columns and types."""
        fields = results.c["value", "status", "noise", "note", "run_id"]
        names = self._frame([row for group in self.groups for row in self._names(group)], None)
        for g, group in enumerate(self.groups):
            for series in group.series:
                for numbers in _windows(series, group.block):
                    rows = self._fetch(series, numbers, *fields)
                    found = pd.DataFrame(rows, columns=["pair", "id", "value", *RAW[4:]])
                    found["id"] = self._columns(found["id"].to_numpy(np.int64))
                    found = found[found["pair"] < series.counts[found["id"]]]
                    found = found.sort_values(["pair", "id"], ignore_index=True).assign(
                        seed=series.seed, status=lambda it: it["status"].map(_STATUSES)
                    )
                    if len(found):
                        its = names.iloc[g * len(self.distances) + found["id"]]
                        whole = its.reset_index(drop=True).join(found.astype(_RAW_TYPES))
                        yield whole[["ensemble", *self._parameters, *RAW, *IDENTITY]]

    @property
    def _parameters(self) -> list[str]:
        return list(dict.fromkeys(chain(*(group.point["parameters"] for group in self.groups))))

    def _frame(self, rows: list[Row], columns: list[str] | None) -> pd.DataFrame:
        wanted = ["ensemble", *self._parameters, *(columns or ["distance", *IDENTITY])]
        frame = pd.DataFrame(rows, columns=wanted)
        for name in self._parameters:  # another ensemble's rows must not turn n into a float
            if frame[name].hasnans:
                frame[name] = pd.array([row.get(name) for row in rows])
        return frame

    def _names(self, group: Group) -> Iterator[Row]:
        point = group.point
        for distance in self.distances:
            key = key_of(point["ensemble"], point["version"], point["source"], distance["key"])
            yield {
                "ensemble": point["ensemble"],
                **point["parameters"],
                "distance": distance["label"],
                "version": distance["version"] + point["version"] - 1,
                "design": group.design,
                "key": key[:8],
            }

    def _columns(self, ids: Ints) -> Ints:
        own = np.array([distance["id"] for distance in self.distances])
        order = np.argsort(own)
        return order[own[order].searchsorted(ids)]

    def _fetch(self, series: StoredSeries, numbers: range, *fields: Any) -> Sequence[Any]:
        query = (
            sa.select(pairings.c.number, results.c.distance_id, *fields)
            .join(results, results.c.pair == pairings.c.pair)
            .where(in_series(series.id, numbers))
            .where(among(results.c.distance_id, [distance["id"] for distance in self.distances]))
        )
        if self.run is not None:
            query = query.where(results.c.run_id == self.run)
        return self.database.tuples(query)

    def _cells(self, series: StoredSeries, numbers: range) -> Floats:
        """A row for each pair and a column for each distance, as `RunningSummary` takes them."""
        rows = self._fetch(series, numbers, sa.func.coalesce(results.c.value, -results.c.status))
        number, distance, cell = np.fromiter(chain.from_iterable(rows), float).reshape(-1, 3).T
        cells = np.full((len(numbers), len(self.distances)), np.nan)
        cells[number.astype(int) - numbers.start, self._columns(distance.astype(int))] = cell
        cells[np.array(numbers)[:, None] >= series.counts] = np.nan
        return cells


_STATUSES = dict(enumerate(schema.STATUSES))
_RAW_TYPES: Any = {"value": float, "noise": float, "note": "string"}


def _windows(series: StoredSeries, block: int) -> Iterator[range]:
    stop, size = int(series.counts.max(initial=0)), _BLOCKS_A_READ * block
    return (range(start, min(start + size, stop)) for start in range(0, stop, size))


def export(selection: Selection, target: Address) -> int:
    path = Path(target)
    require(path.suffix.lower() in (".csv", ".parquet"), f"{path} must end in .csv or .parquet")
    rows = 0

    def chunks() -> Iterator[pd.DataFrame]:
        nonlocal rows
        for chunk in selection.raw_chunks():
            rows += len(chunk)
            yield chunk
        if not rows:
            yield selection.raw()

    with replacing(path) as draft:
        (_write_csv if path.suffix.lower() == ".csv" else _write_parquet)(chunks(), draft)
    return rows


def _write_csv(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for i, chunk in enumerate(chunks):
            write_csv(chunk, file, header=not i)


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
