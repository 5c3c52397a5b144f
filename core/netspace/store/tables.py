"""Stored results as tidy tables: a summary for each point and distance, or a row for each pair."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from netspace.arrays import Floats, Ints
from netspace.keys import key_of
from netspace.store import schema
from netspace.store.database import Database
from netspace.store.ledger import among, in_series
from netspace.store.schema import pairings, results
from netspace.store.statements import Row
from netspace.store.tally import Tally

SUMMARY = ["distance", "mean", "sd", "sem", "pairs", "undefined", "failed", "too_large"]
RAW = ["seed", "pair", "distance", "value", "status", "noise", "note", "run"]
IDENTITY = ["version", "design", "key"]
"""What tells apart rows that must never be averaged together."""

_BLOCKS_A_READ = 2_000


@dataclass(frozen=True)
class Series:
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
    series: list[Series]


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
            tally = Tally(len(self.distances), keep_values=bool(quantiles))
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

    def _fetch(self, series: Series, numbers: range, *fields: Any) -> Sequence[Any]:
        query = (
            sa.select(pairings.c.number, results.c.distance_id, *fields)
            .join(results, results.c.pair == pairings.c.pair)
            .where(in_series(series.id, numbers))
            .where(among(results.c.distance_id, [distance["id"] for distance in self.distances]))
        )
        if self.run is not None:
            query = query.where(results.c.run_id == self.run)
        return self.database.tuples(query)

    def _cells(self, series: Series, numbers: range) -> Floats:
        """A row for each pair and a column for each distance, as `Tally` takes them."""
        rows = self._fetch(series, numbers, sa.func.coalesce(results.c.value, -results.c.status))
        number, distance, cell = np.fromiter(chain.from_iterable(rows), float).reshape(-1, 3).T
        cells = np.full((len(numbers), len(self.distances)), np.nan)
        cells[number.astype(int) - numbers.start, self._columns(distance.astype(int))] = cell
        cells[np.array(numbers)[:, None] >= series.counts] = np.nan
        return cells


_STATUSES = dict(enumerate(schema.STATUSES))
_RAW_TYPES: Any = {"value": float, "noise": float, "note": "string"}


def _windows(series: Series, block: int) -> Iterator[range]:
    stop, size = int(series.counts.max(initial=0)), _BLOCKS_A_READ * block
    return (range(start, min(start + size, stop)) for start in range(0, stop, size))
