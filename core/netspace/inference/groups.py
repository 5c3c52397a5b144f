"""Test two groups of graphs against each other, given the distances among them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from netspace.arrays import Array, Floats
from netspace.comparing.sets import all_pairs, square
from netspace.errors import Failed
from netspace.inference.energy import contrast, energies, memberships, shuffles
from netspace.inference.significance import p_values, rounding
from netspace.outcomes import Gap, Outcomes


@dataclass(frozen=True)
class _Column:
    """One distance among the graphs that it keeps, and why any are left out."""

    matrix: Floats
    kept: Array
    gap: Gap | None


@dataclass(frozen=True)
class PermutationTest:
    """A test of the first `size_a` graphs against the `size_b` that follow."""

    size_a: int
    size_b: int
    paired: bool
    permutations: int
    seed: int

    @property
    def in_a(self) -> Array:
        return np.arange(self.size_a + self.size_b) < self.size_a

    def can_run_on(self, kept: Array) -> bool:
        """Each side needs a graph, and one of them a pair."""
        return bool(kept[self.in_a].any() and kept[~self.in_a].any() and kept.sum() > 2)

    def rows(self, outcomes: Outcomes) -> list[dict[str, Any]]:
        """A row for each distance, from its outcomes on `all_pairs` of the graphs."""
        columns = [self._column(outcomes[:, i]) for i in range(outcomes.values.shape[1])]
        ties = np.array([rounding(it.matrix) for it in columns])
        alone, adjusted = p_values(self._energies(columns), ties)
        return [
            self._row(column) | {"p_value": p, "p_adjusted": q}
            for column, p, q in zip(columns, alone, adjusted, strict=True)
        ]

    def _column(self, outcomes: Outcomes) -> _Column:
        """Leave out the graphs that have no value whatever their partner.

        A gap that depends on the partner has no culprit that could be chosen fairly.
        """
        pairs = all_pairs(len(self.in_a))
        matrix = square(len(self.in_a), pairs, outcomes.values)
        kept = ~np.isnan(matrix.diagonal())
        if self.paired:
            kept &= np.roll(kept, self.size_a)
        empty = np.isnan(outcomes.values)
        fatal = outcomes.gaps[outcomes.having(Failed.status)].tolist()
        fatal += outcomes.gaps[empty & kept[pairs].all(axis=1)].tolist()
        gap = next(iter(fatal or outcomes.gaps[empty]), None)
        if fatal or not self.can_run_on(kept):
            kept[:] = False
        return _Column(matrix[np.ix_(kept, kept)], kept, gap)

    def _energies(self, columns: Sequence[_Column]) -> Floats:
        """A row for the groups as they are, and one for each permutation."""
        alike: dict[bytes, list[int]] = {}
        for i, column in enumerate(columns):
            if column.kept.any():
                alike.setdefault(column.kept.tobytes(), []).append(i)
        batches = []
        for orders in shuffles(len(self.in_a), self.permutations, self.seed, self.paired):
            batches.append(np.full((len(orders), len(columns)), np.nan))
            for numbers in alike.values():
                kept = columns[numbers[0]].kept
                members = memberships(orders, kept, int(kept[self.in_a].sum()))
                for i in numbers:
                    batches[-1][:, i] = energies(columns[i].matrix, members)
        return np.concatenate(batches)

    def _row(self, column: _Column) -> dict[str, Any]:
        kept, gap, in_a = column.kept, column.gap, self.in_a[column.kept]
        row: dict[str, Any] = {"graphs_a": int(in_a.sum()), "graphs_b": int((~in_a).sum())}
        if gap and not kept.any():
            return row | {"status": gap.status, "note": gap.note}
        row |= contrast(column.matrix, in_a, self.paired) | {"status": "ok", "note": ""}
        if gap:
            row["note"] = f"{(~kept).sum():,} of {len(kept):,} graphs left out: {gap.note}"
        elif np.ptp(column.matrix[np.triu_indices(len(kept), 1)]) <= rounding(column.matrix):
            row |= {"effect": np.nan, "note": "the distance is constant"}
        return row
