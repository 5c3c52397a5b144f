"""Sweeps' results as tidy tables: a summary for each point and distance, or a row for each pair."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from netspace.common.arrays import Floats, Ints
from netspace.common.keys import key_of
from netspace.store import schema
from netspace.store.database import Database
from netspace.store.records import Row, among, in_series, positions_in
from netspace.store.schema import FAILED, UNDEFINED, pairings, results

SUMMARY = ["distance", "mean", "sd", "sem", "pairs", "undefined", "failed", "too_large"]
RAW = ["seed", "pair", "distance", "value", "status", "noise", "note", "run"]
IDENTITY = ["version", "design", "key"]
"""What tells apart rows that must never be averaged together."""

_OUTCOME = [name for name in RAW if name != "distance"]
_STATUSES = dict(enumerate(schema.STATUSES))
_RAW_TYPES: Any = {"value": float, "noise": float, "note": "string"}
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
    runs: Sequence[int] | None = None

    def summary(self, quantiles: Sequence[float] = ()) -> pd.DataFrame:
        """A row for each point and distance, including those with no outcome at all."""
        rows = []
        for group in self.groups:
            running = RunningSummary(len(self.distances), keep_values=bool(quantiles))
            for series in group.series:
                for numbers in _windows(series, group.block):
                    running.add(self._cells(series, numbers), group.block)
            columns = running.statistics() | (running.quantiles([*quantiles]) if quantiles else {})
            for position, names in enumerate(self._names(group)):
                cells = {name: values[position] for name, values in columns.items()}
                rows.append(names | {"too_large": 0} | cells)
        return self._frame(rows, [*SUMMARY, *IDENTITY, *(f"q{level:g}" for level in quantiles)])

    def raw(self) -> pd.DataFrame:
        """A row for each pair and distance that has an outcome."""
        chunks = list(self.raw_chunks())
        return pd.concat(chunks, ignore_index=True) if chunks else self._frame([], RAW + IDENTITY)

    def raw_chunks(self) -> Iterator[pd.DataFrame]:
        """`raw` in pieces of bounded size, all with the same columns and types."""
        for group, names in zip(self.groups, self._name_tables(), strict=True):
            for series in group.series:
                for numbers in _windows(series, group.block):
                    if len(found := self._outcomes(series, numbers)):
                        named = names.iloc[found["column"]].reset_index(drop=True)
                        yield named.assign(**found[_OUTCOME])[self._columns(RAW + IDENTITY)]

    def _name_tables(self) -> Iterator[pd.DataFrame]:
        """For each group, what names each distance's rows. All the tables have the same types."""
        rows = [row for group in self.groups for row in self._names(group)]
        names, size = self._frame(rows, ["distance", *IDENTITY]), len(self.distances)
        return (names.iloc[place * size : (place + 1) * size] for place in range(len(self.groups)))

    def _outcomes(self, series: StoredSeries, numbers: range) -> pd.DataFrame:
        """The outcomes of some pairs, each with its distance's position as `column`."""
        rows = self._fetch(
            series, numbers, *results.c["value", "status", "noise", "note", "run_id"]
        )
        found = pd.DataFrame(
            rows, columns=["pair", "column", "value", "status", "noise", "note", "run"]
        )
        found["column"] = self._positions(found["column"].to_numpy(np.int64))
        found = found[found["pair"] < series.counts[found["column"]]]
        found = found.sort_values(["pair", "column"], ignore_index=True).astype(_RAW_TYPES)
        return found.assign(seed=series.seed, status=found["status"].map(_STATUSES))

    @cached_property
    def _parameters(self) -> list[str]:
        return list(dict.fromkeys(chain(*(group.point["parameters"] for group in self.groups))))

    @cached_property
    def _has_variants(self) -> bool:
        chosen = [*self.distances, *(group.point for group in self.groups)]
        return not all(row.get("latest", True) for row in chosen)

    def _columns(self, own: list[str]) -> list[str]:
        return ["ensemble", *self._parameters, *own, *(["latest"] if self._has_variants else [])]

    def _frame(self, rows: list[Row], columns: list[str]) -> pd.DataFrame:
        frame = pd.DataFrame(rows, columns=self._columns(columns))
        for name in self._parameters:  # another ensemble's rows must not turn n into a float
            if frame[name].hasnans:
                frame[name] = pd.array([row.get(name) for row in rows])
        return frame

    def _names(self, group: Group) -> Iterator[Row]:
        point = group.point
        for distance in self.distances:
            key = key_of(point["ensemble"], point["version"], point["source"], distance["key"])
            names = {
                "ensemble": point["ensemble"],
                **point["parameters"],
                "distance": distance["label"],
                "version": distance["version"] + point["version"] - 1,
                "design": group.design,
                "key": key[:8],
            }
            if self._has_variants:
                names["latest"] = point["latest"] and distance["latest"]
            yield names

    def _positions(self, ids: Ints) -> Ints:
        return positions_in([distance["id"] for distance in self.distances], ids)

    def _fetch(self, series: StoredSeries, numbers: range, *fields: Any) -> Sequence[Any]:
        query = (
            sa.select(pairings.c.number, results.c.distance_id, *fields)
            .join(results, results.c.pair == pairings.c.pair)
            .where(in_series(series.id, numbers))
            .where(among(results.c.distance_id, [distance["id"] for distance in self.distances]))
        )
        if self.runs is not None:
            query = query.where(results.c.run_id.in_(self.runs))
        return self.database.tuples(query)

    def _cells(self, series: StoredSeries, numbers: range) -> Floats:
        """A row for each pair and a column for each distance, as `RunningSummary` takes them."""
        rows = self._fetch(series, numbers, sa.func.coalesce(results.c.value, -results.c.status))
        number, distance, cell = np.fromiter(chain.from_iterable(rows), float).reshape(-1, 3).T
        cells = np.full((len(numbers), len(self.distances)), np.nan)
        cells[number.astype(int) - numbers.start, self._positions(distance.astype(int))] = cell
        cells[np.array(numbers)[:, None] >= series.counts] = np.nan
        return cells


def _windows(series: StoredSeries, block: int) -> Iterator[range]:
    stop, size = int(series.counts.max(initial=0)), _BLOCKS_A_READ * block
    return (range(start, min(start + size, stop)) for start in range(0, stop, size))


class RunningSummary:
    """Statistics for several distances at one point.

    Pairs come in independent blocks, of one pair or more. The standard error is taken from the
    blocks' totals, and for blocks of one it is the usual sd/√pairs.
    """

    def __init__(self, distances: int, *, keep_values: bool = False) -> None:
        self._origin = np.full(distances, np.nan)
        self._sums: dict[str, Floats] = defaultdict(lambda: np.zeros(distances))
        self._chunks: list[Floats] | None = [] if keep_values else None

    def add(self, cells: Floats, block: int) -> None:
        """Add whole blocks of pairs: a value, minus a status's code, or NaN for each distance."""
        valued = cells >= 0
        # Sums are taken about one of the values, since raw squares would lose near-constant ones.
        firsts = np.where(valued, cells, np.nan)[valued.argmax(axis=0), np.arange(cells.shape[1])]
        self._origin = np.where(np.isnan(self._origin), firsts, self._origin)
        offsets = np.where(valued, cells - self._origin, 0)
        starts = np.arange(0, len(cells), block)
        totals, sizes = np.add.reduceat(offsets, starts), np.add.reduceat(1.0 * valued, starts)
        terms = {
            "pairs": sizes,
            "offsets": totals,
            "offsets²": offsets**2,
            "blocks": sizes > 0,
            "totals²": totals**2,
            "totals·sizes": totals * sizes,
            "sizes²": sizes**2,
            "undefined": cells == -UNDEFINED,
            "failed": cells == -FAILED,
        }
        for name, term in terms.items():
            self._sums[name] += term.sum(axis=0)
        if self._chunks is not None:
            self._chunks.append(np.where(valued, cells, np.nan))

    def statistics(self) -> dict[str, Any]:
        """An array for each column of the summary, NaN where there are too few values."""
        sums = self._sums
        n, blocks = sums["pairs"], sums["blocks"]
        with np.errstate(all="ignore"):
            shift = sums["offsets"] / n
            variance = np.maximum(sums["offsets²"] - n * shift**2, 0) / (n - 1)
            # Σ (total − shift·size)² over the blocks
            scatter = sums["totals²"] - 2 * shift * sums["totals·sizes"] + shift**2 * sums["sizes²"]
            sem = np.sqrt(np.maximum(scatter, 0) * blocks / (blocks - 1)) / n
        return {
            "mean": self._origin + shift,
            "sd": np.where(n > 1, np.sqrt(variance), np.nan),
            "sem": np.where(blocks > 1, sem, np.nan),
            "pairs": n.astype(int),
            "undefined": sums["undefined"].astype(int),
            "failed": sums["failed"].astype(int),
        }

    def quantiles(self, levels: list[float]) -> dict[str, Floats]:
        found = np.full((len(levels), len(self._origin)), np.nan)
        if self._chunks:
            some = ~np.isnan(self._origin)
            found[:, some] = np.nanquantile(np.concatenate(self._chunks)[:, some], levels, axis=0)
        return {f"q{level:g}": row for level, row in zip(levels, found, strict=True)}
