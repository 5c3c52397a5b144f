"""One linear model on every edge, with the family-wise error held over edges, nodes or components.

The residuals of the model without the term are permuted (Freedman and Lane 1983).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

import numpy as np
import scipy

from netspace.common.arrays import Array, Floats, Ints
from netspace.stats.design import Design, Scheme, Squares, curves_matter, explained, f_ratio
from netspace.stats.significance import Advance, p_values, unwatched

Sums = Iterator[tuple[Floats, Floats]]
"""Batches of the term's and the residual sums of squares: a row a draw, and a column an edge."""
PValues = tuple[Floats, Floats]
"""Each test alone, and adjusted for the others."""

_TIES = 1e-9
_ROUNDING = 1e-11
"""Residuals this much smaller than the values themselves are rounding errors."""
_TOLERATED_INFLATION = 1.02
_LEAST_VARIANCE = 0.1
"""As a share of the mean: a straight line through the variances can fall below 0."""
_MOST_EDGES_COUNTED = 1 << 15
"""Batches shrink no further, or their products would spend the time reading the values."""


class EdgeModel:
    """The first term of a design, fitted to each column of a graphs-by-edges array.

    Only the columns that are `tested` appear in any result. The others do not vary, or vary only
    as the covariates do. A finding must also hold in the `curved` model, which has a spline for
    each numeric covariate. That one is given the `straight` model, whose columns it tests.
    """

    def __init__(
        self,
        values: Floats,
        design: Design,
        permutations: int,
        seed: int,
        straight: EdgeModel | None = None,
    ):
        self.term, self.permutations, self.seed = design.terms[0], permutations, seed
        self.model = design.model(self.term)
        self.own, self.others = self.model.split(self.term)
        self.df = self.own.shape[1]
        reduced = self.model.units(values)
        reduced -= self.others @ (self.others.T @ reduced)
        totals = _squares(reduced)
        varies = totals > _ROUNDING**2 * _squares(values)
        self.tested: Array = straight.tested if straight else varies
        self.reduced, self.totals = reduced.compress(self.tested, axis=1), totals[self.tested]
        del reduced  # to make room for the curved model's
        self.negligible: Floats = straight.negligible if straight else _TIES * self.totals
        self.term_squares = _squares(self.own.T @ self.reduced)
        self.residual_squares = self.totals - self.term_squares
        self.curved: EdgeModel | None = None
        if not straight and (with_curves := design.curved(self.term)):
            self.curved = EdgeModel(values, with_curves, permutations, seed, self)

    @property
    def rounds(self) -> int:
        """How many times a test advances by its permutations."""
        return len(self.schemes) + (self.curved.rounds if self.curved else 0)

    @property
    def f(self) -> Floats:
        return self._f(self.term_squares, self.residual_squares, self.negligible)

    @property
    def shares(self) -> Floats:
        """Each edge's part of the term's sum of squares."""
        return self.term_squares / (self.term_squares.sum() or 1)

    @cached_property
    def effects(self) -> Floats:
        """The slope on a number, or for two levels the second less the first."""
        column = self.model.units(self.term.values[:, None].astype(float))
        return np.asarray(self.own[:, 0] @ self.reduced / (self.own[:, 0] @ column))

    @cached_property
    def _noise(self) -> Floats:
        """Each unit's share of an edge's residual sum of squares, as a mean over the edges."""
        residuals = self.reduced - self.own @ (self.own.T @ self.reduced)
        residuals **= 2
        noisy = self.residual_squares > _TIES * self.totals
        scales = np.divide(1, self.residual_squares, out=np.zeros(len(noisy)), where=noisy)
        return np.asarray(residuals @ scales / max(noisy.sum(), 1))

    @property
    def inflation(self) -> float:
        """How many times too large F is, for resting most on the noisiest units."""
        return float(self.model.noise_weights(self.own) @ self._noise)

    @property
    def schemes(self) -> list[Scheme]:
        """Where permuting would raise false alarms, a finding must survive other draws too.

        Flipping suits any pattern of spread but not skew, and rescaling the reverse.
        """
        if self.model.stratum == "within subjects":
            return ["permute", "flip"] if self.model.has_series else ["permute"]
        uneven = self.inflation > _TOLERATED_INFLATION
        return ["permute", "flip", "rescale"] if uneven else ["permute"]

    def _spreads(self) -> Floats:
        """Each unit's standard deviation, up to a factor, as far as the terms predict it."""
        freedom, basis = self.model.freedom, self.model.basis
        variances = np.full(len(freedom), 1 / self.model.residual_df)
        np.divide(self._noise, freedom, out=variances, where=freedom > 0)
        fitted = variances.mean() + basis @ (basis.T @ variances)
        return np.asarray(np.sqrt(fitted.clip(_LEAST_VARIANCE * variances.mean())))

    def edge_p_values(self, advance: Advance = unwatched) -> PValues:
        """Adjusted by the largest statistic over the edges."""
        bars = self._explained(self.term_squares, self.residual_squares) - _TIES

        def test(sums: Sums) -> PValues:
            reached, maxima = np.zeros(len(bars)), []
            for term, residual in sums:
                shares = self._explained(term, residual)
                reached += np.count_nonzero(shares >= bars, axis=0)
                maxima.append(shares.max(axis=1))
            return reached / (self.permutations + 1), _share_reaching(np.concatenate(maxima), bars)

        found = self._cautious(test, advance)
        return _larger(found, self.curved.edge_p_values(advance)) if self.curved else found

    def node_tests(
        self, ends: Ints, advance: Advance = unwatched
    ) -> tuple[Ints, Floats, Floats, PValues]:
        """The nodes of the tested edges, with their shares, F and p-values.

        A node's sums of squares are those of its edges together, which is the regression on the
        Euclidean distances between its rows. `ends` has a row for each tested edge.
        """
        nodes, places = np.unique(ends, return_inverse=True)
        edges = np.arange(len(ends)).repeat(2)
        incidence = scipy.sparse.csr_array((np.ones(len(edges)), (places.ravel(), edges)))

        def by_node(squares: Iterable[Floats]) -> Floats:
            return np.array([incidence @ row for row in squares])

        observed = self.term_squares, self.residual_squares, self.negligible, self.shares / 2
        term, residual, negligible, node_shares = by_node(observed)

        def test(sums: Sums) -> PValues:
            shares = [explained(by_node(a), by_node(b), negligible) for a, b in sums]
            return p_values(np.concatenate(shares), np.full(len(nodes), _TIES))

        found = self._cautious(test, advance)
        if self.curved:
            found = _larger(found, self.curved._cautious(test, advance))
        return nodes, node_shares, self._f(term, residual, negligible), found

    def subnetworks(
        self, ends: Ints, t_threshold: float, advance: Advance = unwatched
    ) -> tuple[Ints, Floats]:
        """The components of the edges past a threshold, against the largest under permutation.

        Gives each edge's component, numbered from 0 by falling size or -1 for none, and each
        component's adjusted p-value (Zalesky et al. 2010). With several degrees of freedom, the
        threshold is the F that is as rare as that |t|.
        """
        chosen = self._past(t_threshold, self.term_squares, self.residual_squares)
        if curved := self.curved:
            doubted = curves_matter(self._edge_squares, curved._edge_squares)
            chosen &= ~doubted | curved._past(
                t_threshold, curved.term_squares, curved.residual_squares
            )
        _, edges, found = _components(chosen[None], ends)
        _, found, sizes = np.unique(found, return_inverse=True, return_counts=True)
        largest_first = np.argsort(-sizes, kind="stable")
        membership = np.full(len(ends), -1)
        membership[edges] = np.argsort(largest_first)[found]
        if not len(sizes):
            return membership, np.empty(0)
        return membership, self._size_p_values(sizes[largest_first], ends, t_threshold, advance)

    def _size_p_values(
        self, sizes: Ints, ends: Ints, t_threshold: float, advance: Advance
    ) -> Floats:
        def test(sums: Sums) -> PValues:
            maxima = []
            for term, residual in sums:
                draws, _, labels = _components(self._past(t_threshold, term, residual), ends)
                largest = np.zeros(len(term))
                np.maximum.at(largest, draws, np.bincount(labels)[labels])
                maxima.append(largest)
            maxima[0][0] = sizes.max()  # as observed: curves may have added or removed edges
            adjusted = _share_reaching(np.concatenate(maxima), sizes)
            return adjusted, adjusted

        found = self._cautious(test, advance)[1]
        if not self.curved:
            return found
        return np.maximum(found, self.curved._size_p_values(sizes, ends, t_threshold, advance))

    def _past(self, t_threshold: float, term: Floats, residual: Floats) -> Array:
        residual_df = self.model.residual_df
        rarity = 2 * scipy.special.stdtr(residual_df, -t_threshold)
        bar = scipy.special.betainccinv(self.df / 2, residual_df / 2, rarity) + _TIES
        return np.asarray(self._explained(term, residual) > bar)

    @property
    def _edge_squares(self) -> Squares:
        return Squares(self.term_squares, self.residual_squares / self.model.residual_df)

    def _explained(self, term: Floats, residual: Floats) -> Floats:
        return explained(term, residual, self.negligible)

    def _f(self, term: Floats, residual: Floats, negligible: Floats) -> Floats:
        return f_ratio(explained(term, residual, negligible), self.df, self.model.residual_df)

    def _cautious(self, test: Callable[[Sums], PValues], advance: Advance) -> PValues:
        """The largest p-values that any of the schemes gives."""
        return _larger(*(test(self._sums(scheme, advance)) for scheme in self.schemes))

    def _sums(self, scheme: Scheme, advance: Advance = unwatched) -> Sums:
        """Moving the model's rows is as good as moving the residuals, and they are far fewer."""
        basis = self.model.refitted(np.hstack([self.own, self.others]), scheme)
        (units, width), values, totals = basis.shape, self.reduced, self.totals
        if scheme == "rescale":
            spreads = self._spreads()
            values = values / spreads[:, None]
            # A small group's spread is the least certain, so err on the wide side, as HC3 does.
            spreads /= np.sqrt(self.model.freedom.clip(0.5))
            basis, squared = basis * spreads[:, None], values**2
        entries = width * max(units, min(len(totals), _MOST_EDGES_COUNTED))
        draws = self.model.draws(scheme, self.permutations, self.seed, entries, advance)
        for orders, signs in draws:
            moved = basis.T[:, orders] * signs
            fitted = (moved.reshape(-1, units) @ values).reshape(width, len(orders), -1)
            if scheme == "rescale":
                totals = spreads[orders] ** 2 @ squared
            term = _squares(fitted[: self.df])
            residual = totals - term
            if width > self.df:
                residual -= _squares(fitted[self.df :])
            yield term, residual


def _squares(values: Floats) -> Floats:
    """The sums of squares along the first axis."""
    return np.asarray(np.einsum("i...,i...->...", values, values))


def _larger(*found: PValues) -> PValues:
    alone, adjusted = np.max(found, axis=0)
    return alone, adjusted


def _share_reaching(maxima: Floats, bars: Array) -> Floats:
    return np.asarray((len(maxima) - np.searchsorted(np.sort(maxima), bars)) / len(maxima))


def _components(chosen: Array, ends: Ints) -> tuple[Ints, Ints, Ints]:
    """The draw, the position and the component of each chosen edge in a draws-by-edges mask.

    The draws are laid side by side as one graph, so that one search serves them all.
    """
    draws, edges = np.divmod(np.flatnonzero(chosen), chosen.shape[1])
    nodes = int(ends.max()) + 1
    sources, targets = ends[edges].T + nodes * draws
    size = nodes * len(chosen)
    together = scipy.sparse.csr_array((np.ones(len(edges)), (sources, targets)), (size, size))
    labels = scipy.sparse.csgraph.connected_components(together, directed=False)[1]
    return draws, edges, labels[sources].astype(np.int64)
