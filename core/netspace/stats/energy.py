"""The energy statistic of two groups, as they are and with their graphs permuted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from netspace.common.arrays import Array, Floats
from netspace.common.errors import Failed
from netspace.common.outcomes import Missing, Outcomes
from netspace.stats.matrices import all_pairs, square
from netspace.stats.significance import p_values, rounding

_ENTRIES_A_BATCH = 1 << 20


def contrast(matrix: Floats, in_a: Array, paired: bool) -> dict[str, float]:
    """The mean distances within and between two groups, their energy and its effect size.

    The effect is the correlation between a pair's distance and its being a between pair, with
    those weighing as much as the others and the two groups alike, whatever their sizes.
    """
    across = matrix[np.ix_(in_a, ~in_a)]
    kinds = [_off_diagonal(matrix[np.ix_(side, side)]) for side in (in_a, ~in_a)]
    # A subject is near itself, and the pairs within a group have no such advantage.
    kinds.append(_off_diagonal(across) if paired else across.ravel())
    within_a, within_b, between = (it.mean() if len(it) else np.nan for it in kinds)
    within = [it for it in kinds[:2] if len(it)]
    gap = between - np.mean([it.mean() for it in within])
    scatter = np.mean([((it - between + gap / 2) ** 2).mean() for it in within])
    variance = (scatter + kinds[2].var() + gap**2 / 4) / 2
    return {
        "within_a": within_a,
        "within_b": within_b,
        "between": between,
        "energy": 2 * between - np.nansum([within_a, within_b]),
        "effect": gap / (2 * np.sqrt(variance)) if variance else np.nan,
    }


def _off_diagonal(matrix: Floats) -> Floats:
    return matrix[~np.eye(len(matrix), dtype=bool)]


def shuffles(count: int, permutations: int, seed: int, paired: bool) -> Iterator[Array]:
    """Orders of the graphs, a row each, in batches. The first is the one observed.

    With `paired`, only the i-th graph of the first half and that of the second may change places.
    """
    rng, half, observed = np.random.default_rng(seed), count // 2, np.arange(count)
    yield observed[None]
    step = max(1, _ENTRIES_A_BATCH // count)
    for start in range(0, permutations, step):
        rows = min(step, permutations - start)
        if paired:
            swapped = np.tile(rng.random((rows, half)) < 0.5, 2)
            yield np.where(swapped, np.roll(observed, half), observed)
        else:
            yield rng.permuted(np.tile(observed, (rows, 1)), axis=1)


def memberships(orders: Array, kept: Array, size_a: int) -> Floats:
    """For each order, which of the kept graphs are in A: the first `size_a` of them in it."""
    places = (np.cumsum(kept) - 1)[orders[kept[orders]]].reshape(len(orders), -1)
    members = np.zeros(places.shape)
    np.put_along_axis(members, places[:, :size_a], 1, axis=1)
    return members


def energies(matrix: Floats, members: Floats) -> Floats:
    """The energy for each row of memberships, from one matrix product.

    It counts a subject's two graphs as a between pair, which changes no paired energy's rank.
    """
    size_a = members[0].sum()
    size_b = len(matrix) - size_a
    sum_a = np.einsum("ij,ij->i", members @ matrix, members)
    across = members @ matrix.sum(axis=1) - sum_a
    sum_b = matrix.sum() - 2 * across - sum_a
    found: Floats = 2 * across / (size_a * size_b)
    for total, size in ((sum_a, size_a), (sum_b, size_b)):
        if size > 1:
            found -= total / (size * (size - 1))
    return found


@dataclass(frozen=True)
class _Column:
    """One distance among the graphs that it keeps, and why any are left out."""

    matrix: Floats
    kept: Array
    gap: Missing | None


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
        fatal = outcomes.missing[outcomes.having(Failed.status)].tolist()
        fatal += outcomes.missing[empty & kept[pairs].all(axis=1)].tolist()
        gap = next(iter(fatal or outcomes.missing[empty]), None)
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
