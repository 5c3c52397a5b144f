"""The energy statistic of two groups, as they are and with their graphs permuted."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from netspace.common.arrays import Array, Floats
from netspace.common.errors import Failed
from netspace.common.outcomes import Missing, Outcomes
from netspace.stats.geometry import classical_scaling
from netspace.stats.matrices import all_pairs, square
from netspace.stats.significance import (
    Advance,
    batch_sizes,
    is_constant,
    p_values,
    rounding,
    shuffles,
    unwatched,
)

_DRAWN_A_SIDE = 300


def contrast(matrix: Floats, in_a: Array, paired: bool) -> dict[str, float]:
    """The mean distances within and between two groups, their energy and its effect size.

    The effect is the correlation between a pair's distance and its being a between pair, with
    those weighing as much as the others and the two groups alike, whatever their sizes. Errors are
    from the jackknife over graphs, or over subjects: pairs that share a graph are not independent.
    """
    counted = ~np.eye(len(matrix), dtype=bool)
    if paired:  # a subject is near itself, and the pairs within a group have no such advantage
        counted &= np.roll(counted, len(matrix) // 2, axis=1)
    # The effect is from centred distances, so that nearly constant ones keep their digits.
    plain = _sums_by_graph(matrix, counted, in_a)
    centred = _sums_by_graph(matrix - matrix[counted].mean(), counted, in_a)
    with np.errstate(invalid="ignore", divide="ignore"):
        within_a, within_b, between = _moments(plain.sum(axis=0))[0]
        energy, effect = float(_energy(plain.sum(axis=0))), float(_effect(centred.sum(axis=0)))
        energy_sem = _jackknife(_energy, plain, in_a, paired)
        effect_sem = _jackknife(_effect, centred, in_a, paired)
        # On Fisher's scale, so that the interval stays between -1 and 1.
        quantile = scipy.special.stdtrit(min(in_a.sum(), (~in_a).sum()) - 1, 0.975)
        reach = quantile * effect_sem / (1 - effect**2) if abs(effect) < 1 else effect_sem
        low, high = np.tanh(np.arctanh(effect) + np.array([-reach, reach]))
    return {
        "within_a": within_a,
        "within_b": within_b,
        "between": between,
        "energy": energy,
        "effect": effect,
        "energy_sem": energy_sem,
        "effect_low": low,
        "effect_high": high,
    }


def _sums_by_graph(matrix: Floats, counted: Array, in_a: Array) -> Floats:
    """For each graph, the number of its pairs, the sum of their distances and of their squares.

    The last axis has the kinds of pair: within A, within B, and between.
    """
    values = np.where(counted, matrix, 0)
    powers = counted, values, values**2
    to_a = np.column_stack([power[:, in_a].sum(axis=1) for power in powers])
    to_b = np.column_stack([power[:, ~in_a].sum(axis=1) for power in powers])
    is_a = in_a[:, None]
    kinds = np.where(is_a, to_a, 0), np.where(is_a, 0, to_b), np.where(is_a, to_b, to_a)
    return np.stack(kinds, axis=-1)


def _moments(sums: Floats) -> tuple[Floats, Floats]:
    """The mean and the mean square of each kind of pair, or NaN where there is no such pair."""
    counts, totals, squares = np.moveaxis(sums, -2, 0)
    return totals / counts, squares / counts


def _within_and_between(by_kind: Floats) -> tuple[Floats, Floats]:
    return np.nanmean(by_kind[..., :2], axis=-1), by_kind[..., 2]


def _energy(sums: Floats) -> Floats:
    means, _ = _moments(sums)
    energy: Floats = 2 * means[..., 2] - np.nansum(means[..., :2], axis=-1)
    return energy


def _effect(sums: Floats) -> Floats:
    means, squares = _moments(sums)
    within, between = _within_and_between(means)
    within_square, between_square = _within_and_between(squares)
    variance = (within_square + between_square) / 2 - ((within + between) / 2) ** 2
    effect: Floats = np.clip((between - within) / (2 * np.sqrt(variance)), -1, 1)
    return effect


def _jackknife(
    statistic: Callable[[Floats], Floats], sums: Floats, in_a: Array, paired: bool
) -> float:
    """A statistic's standard error, from leaving out each graph or subject in turn."""
    if min(in_a.sum(), (~in_a).sum()) < 3:
        return np.nan
    samples = [sums[in_a] + sums[~in_a]] if paired else [sums[in_a], sums[~in_a]]
    total = sums.sum(axis=0)  # which has each pair twice, once for each of its graphs
    variances = [(len(own) - 1) * statistic(total - 2 * own).var() for own in samples]
    return float(np.sqrt(sum(variances)))


def memberships(orders: Array, kept: Array, size_a: int) -> Floats:
    """For each order, which of the kept graphs are in A: the first `size_a` of them in it."""
    kept_in_order = orders[kept[orders]].reshape(len(orders), -1)
    place_among_kept = np.cumsum(kept) - 1
    places = place_among_kept[kept_in_order]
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


def usable_graphs(
    outcomes: Outcomes, count: int, *, paired: bool = False
) -> tuple[Floats, Array, Missing | None]:
    """From one distance's outcomes on `all_pairs`: a full matrix, its graphs, and why any are not.

    The graphs that have no value whatever their partner are left out. A gap that depends on the
    partner has no culprit that could be chosen fairly, and leaves no graph.
    """
    pairs = all_pairs(count)
    matrix = square(count, pairs, outcomes.values)
    kept = ~np.isnan(matrix.diagonal())
    if paired:
        kept &= np.roll(kept, count // 2)
    empty = np.isnan(outcomes.values)
    failures = outcomes.missing[outcomes.having(Failed.status)].tolist()
    among_kept = outcomes.missing[empty & kept[pairs].all(axis=1)].tolist()
    fatal = failures or among_kept
    if fatal:
        kept[:] = False
    return matrix[np.ix_(kept, kept)], kept, next(iter(fatal or outcomes.missing[empty]), None)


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

    @property
    def splits(self) -> int:
        """The ways to divide the graphs. A division and its mirror image have one energy."""
        if self.paired:
            return 1 << (self.size_a - 1)
        ways = math.comb(self.size_a + self.size_b, self.size_a)
        return ways // 2 if self.size_a == self.size_b else ways

    @property
    def least_p_value(self) -> float:
        return 1 / min(self.splits, self.permutations + 1)

    def can_run_on(self, kept: Array) -> bool:
        """Each side needs a graph, and one of them a pair."""
        return bool(kept[self.in_a].any() and kept[~self.in_a].any() and kept.sum() > 2)

    def rows(self, outcomes: Outcomes, advance: Advance = unwatched) -> list[dict[str, Any]]:
        """A row for each distance, from its outcomes on `all_pairs` of the graphs."""
        columns = [self._column(outcomes[:, i]) for i in range(outcomes.values.shape[1])]
        ties = np.array([rounding(column.matrix) for column in columns])
        alone, adjusted = p_values(self._energies(columns, advance), ties)
        return [
            self._row(column) | {"p_value": p, "p_adjusted": q}
            for column, p, q in zip(columns, alone, adjusted, strict=True)
        ]

    def plane(self, outcomes: Outcomes) -> list[list[tuple[float, float]]]:
        """Each side's graphs as points, from one distance's outcomes. A large side is sampled."""
        column = self._column(outcomes)
        in_a, rng = self.in_a[column.kept], np.random.default_rng(self.seed)
        a, b = (rng.permutation(np.flatnonzero(side))[:_DRAWN_A_SIDE] for side in (in_a, ~in_a))
        drawn = np.concatenate([a, b])
        matrix = column.matrix[np.ix_(drawn, drawn)]
        unit = matrix.max()
        points = unit * classical_scaling(matrix / unit) if unit else np.zeros((len(drawn), 2))
        widest_first = [(x, y) for y, x in points.tolist()]
        return [widest_first[: len(a)], widest_first[len(a) :]]

    def _column(self, outcomes: Outcomes) -> _Column:
        matrix, kept, gap = usable_graphs(outcomes, len(self.in_a), paired=self.paired)
        if not self.can_run_on(kept):
            return _Column(np.empty((0, 0)), np.zeros_like(kept), gap)
        return _Column(matrix, kept, gap)

    def _orders(self, advance: Advance) -> Iterator[Array]:
        """Orders of the graphs, a row each, in batches. The first is the one observed."""
        rng, observed = np.random.default_rng(self.seed), np.arange(len(self.in_a))
        subjects = observed % self.size_a if self.paired else np.zeros_like(observed)
        yield observed[None]
        for count in batch_sizes(self.permutations, len(observed), advance):
            yield shuffles(subjects, count, rng)

    def _energies(self, columns: Sequence[_Column], advance: Advance) -> Floats:
        """A row for the groups as they are, and one for each permutation."""
        columns_keeping: dict[bytes, list[int]] = {}
        for number, column in enumerate(columns):
            if column.kept.any():
                columns_keeping.setdefault(column.kept.tobytes(), []).append(number)
        batches = []
        for orders in self._orders(advance):
            batch = np.full((len(orders), len(columns)), np.nan)
            for numbers in columns_keeping.values():
                kept = columns[numbers[0]].kept
                members = memberships(orders, kept, int(kept[self.in_a].sum()))
                for number in numbers:
                    batch[:, number] = energies(columns[number].matrix, members)
            batches.append(batch)
        return np.concatenate(batches)

    def _row(self, column: _Column) -> dict[str, Any]:
        kept, gap, in_a = column.kept, column.gap, self.in_a[column.kept]
        row: dict[str, Any] = {"graphs_a": int(in_a.sum()), "graphs_b": int((~in_a).sum())}
        if gap and not kept.any():
            return row | {"status": gap.status, "note": gap.note}
        row |= contrast(column.matrix, in_a, self.paired) | {"status": "ok", "note": ""}
        if gap:
            row["note"] = f"{(~kept).sum():,} of {len(kept):,} graphs left out: {gap.note}"
        elif is_constant(column.matrix):
            row |= dict.fromkeys(["effect", "effect_low", "effect_high"], np.nan)
            row["note"] = "the distance is constant"
        return row
