"""The pairs to evaluate, and where their outcomes go: a list of pairs, or the cells of a matrix.

Either has a numbered slot for each pair. A matrix works out its pairs a tile at a time, since a
list of them all would take several times the memory of its values.
"""

import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Protocol

import numpy as np

from netspace.common.arrays import Array, Floats, Ints, occurring, rows_where, split_runs
from netspace.common.errors import Failed
from netspace.common.outcomes import Missing, Outcomes

_PAIRS_A_SORT = 2_000_000


class PairSet(Protocol):
    """Pairs of positions among some distinct graphs. No pair is wanted in two slots."""

    wanted: Array
    """For each slot and distance, whether it is to be evaluated."""

    def ends(self, slots: Ints) -> Ints:
        """The pair in each of these slots."""

    def graphs_of(self, chosen: Array) -> Ints:
        """The positions of the graphs in the slots that a mask has chosen."""

    def tiles(self, chosen: Array, side: int) -> Iterator[Ints]:
        """The chosen slots, in groups that have at most `side` first ends and as many second ones.

        The groups are shuffled, or those of a graph that kills workers would make a row of deaths.
        """

    def keep(self, slots: Ints, cells: Array, outcomes: Outcomes) -> None:
        """Take in the outcomes that `cells` marks. Both have a row for each of the slots."""


class PairList:
    """A `PairSet` of any distinct pairs, with a row of `outcomes` for each."""

    def __init__(self, pairs: Ints, distances: int) -> None:
        self._pairs = pairs
        self.wanted: Array = np.ones((len(pairs), distances), dtype=bool)
        self.outcomes = Outcomes.empty(len(pairs), distances)

    def ends(self, slots: Ints) -> Ints:
        return self._pairs.take(slots, axis=0)

    def graphs_of(self, chosen: Array) -> Ints:
        return occurring(rows_where(self._pairs, chosen))

    def tiles(self, chosen: Array, side: int) -> Iterator[Ints]:
        for slots in in_pieces(chosen, _PAIRS_A_SORT):
            tile_rows, tile_columns = (self.ends(slots) // side).T
            tile_numbers = tile_rows * (tile_columns.max() + 1) + tile_columns
            order = np.argsort(tile_numbers, kind="stable")
            tiles = split_runs(slots[order], tile_numbers[order])
            random.Random(0).shuffle(tiles)
            yield from tiles

    def keep(self, slots: Ints, cells: Array, outcomes: Outcomes) -> None:
        for column in np.flatnonzero(cells.any(axis=0)):
            done = cells[:, column]
            self.outcomes[slots[done], column] = outcomes[done, column]


@dataclass
class Matrix:
    """One distance's outcomes between some graphs and others."""

    values: Floats
    """NaN where there is no value."""
    reasons: Counter[Missing] = field(default_factory=Counter)
    """How many distinct pairs have no value, for each reason."""
    estimates: list[Floats] = field(default_factory=list)
    """The pairs of unequal graphs that have noise, in pieces: a row of values and one of noises."""

    @property
    def main_reason(self) -> Missing:
        """The commonest failure, or else the commonest reason, in whatever order they arrived."""
        failures = [reason for reason in self.reasons if reason.status == Failed.status]
        candidates = sorted(failures or self.reasons, key=lambda reason: reason.note)
        return max(candidates, key=self.reasons.__getitem__)


class PairGrid:
    """A `PairSet` of each of some graphs with each of others. Its slots are a matrix's cells.

    A graph may be in several rows and columns. Each pair is then wanted in just one of its cells,
    and is copied to the others at the end.
    """

    def __init__(self, rows: Ints, columns: Ints, distances: int) -> None:
        self._rows, self._columns = rows, columns
        self._shape = len(rows), len(columns)
        self._matrices = [Matrix(np.full(self._shape, np.nan)) for _ in range(distances)]
        # A pair that is also there the other way round is taken with the lower position first.
        wanted = rows[:, None] <= columns
        wanted[~np.isin(rows, columns)] = True
        wanted[:, ~np.isin(columns, rows)] = True
        wanted[_repeats(rows)[0]] = False
        wanted[:, _repeats(columns)[0]] = False
        self.wanted: Array = np.tile(wanted.ravel(), (distances, 1)).T

    def ends(self, slots: Ints) -> Ints:
        rows = slots // len(self._columns)
        columns = slots - rows * len(self._columns)
        return np.array([self._rows[rows], self._columns[columns]]).T  # each end is contiguous

    def graphs_of(self, chosen: Array) -> Ints:
        cells = chosen.reshape(self._shape)
        ends = self._rows[cells.any(axis=1)], self._columns[cells.any(axis=0)]
        return occurring(np.concatenate(ends))

    def tiles(self, chosen: Array, side: int) -> Iterator[Ints]:
        height, width = self._shape
        cells = chosen.reshape(self._shape)
        corners = list(product(range(0, height, side), range(0, width, side)))
        random.Random(0).shuffle(corners)
        for top, left in corners:
            tile = cells[top : top + side, left : left + side]
            if tile.any():
                rows, columns = top + np.arange(tile.shape[0]), left + np.arange(tile.shape[1])
                yield (rows[:, None] * width + columns)[tile]

    def keep(self, slots: Ints, cells: Array, outcomes: Outcomes) -> None:
        for column in np.flatnonzero(cells.any(axis=0)):
            matrix, done, found = self._matrices[column], cells[:, column], outcomes[:, column]
            matrix.values.ravel()[rows_where(slots, done)] = rows_where(found.values, done)
            matrix.reasons.update(found.missing[done & np.isnan(found.values)].tolist())
            noisy = np.flatnonzero(done & (found.noises > 0))
            noisy = noisy[np.not_equal(*self.ends(slots[noisy]).T)]
            if len(noisy):
                matrix.estimates.append(np.array([found.values[noisy], found.noises[noisy]]))

    def matrices(self) -> list[Matrix]:
        """Each distance's matrix, with the cells that were not wanted filled in from the others."""
        _, rows, columns = np.intersect1d(self._rows, self._columns, return_indices=True)
        for matrix in self._matrices:
            values = matrix.values
            for rank, (row, column) in enumerate(zip(rows, columns, strict=True)):
                values[row][columns[:rank]] = values[:, column][rows[:rank]]
            for lines, graphs in ((values, self._rows), (values.T, self._columns)):
                for repeat, first in zip(*_repeats(graphs), strict=True):
                    lines[repeat] = lines[first]
        return self._matrices


def in_pieces(chosen: Array, size: int) -> Iterator[Ints]:
    """The slots that a mask has chosen, at most this many at a time."""
    for start in range(0, len(chosen), size):
        if len(found := np.flatnonzero(chosen[start : start + size])):
            yield start + found


def _repeats(graphs: Ints) -> tuple[Ints, Ints]:
    """The places at which a graph appears again, and for each of those where it first appeared."""
    _, firsts, which = np.unique(graphs, return_index=True, return_inverse=True)
    repeats = np.flatnonzero(firsts[which] != np.arange(len(graphs)))
    return repeats, firsts[which[repeats]]
