"""Regression on a matrix of distances (McArdle and Anderson 2001).

The residuals of the model without a term are permuted (Freedman and Lane 1983).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from netspace.common.arrays import Array, Floats
from netspace.stats.design import (
    Design,
    Model,
    Scheme,
    Squares,
    Term,
    curves_matter,
    explained,
    f_ratio,
    group_means,
)
from netspace.stats.edges import EdgeModel
from netspace.stats.geometry import centred, classical_scaling
from netspace.stats.significance import Advance, p_values, unwatched

TESTS = ("chance", "uneven noise", "uneven noise", "a curved effect of the other columns")
"""What each test of a term rules out. They permute F; permute an F that weighs each unit's noise as
Welch's test does; flip signs under that F; and permute it with curves for numeric covariates."""
_PLAIN, _WEIGHTED, _CURVED = 0, 1, 3

_TIES = 1e-9
_TOLERATED_INFLATION = 1.1
_OUTLYING_Z, _OUTLYING_RATIO = 4, 1.5
_DEVIATIONS_A_MAD = 1.4826
"""A normal law's standard deviation over its median absolute deviation."""


@dataclass(frozen=True)
class TermTest:
    """One term under one distance."""

    df: int
    r2: float
    f: float
    """NaN if the other terms leave nothing to explain."""
    statistics: Floats
    """A row for each of the `TESTS`, and a column for each draw. The first is observed."""


def inner_products(distances: Floats) -> Floats:
    """Gower's matrix G, in units of the largest distance so that no square overflows."""
    return centred(-0.5 * (distances / distances.max()) ** 2)


def among(products: Floats, kept: Array) -> Floats:
    """G for some of the graphs."""
    return centred(products[np.ix_(kept, kept)])


def _without(products: Floats, basis: Floats) -> Floats:
    """The inner products of the residuals from some orthonormal columns."""
    half = products - basis @ (basis.T @ products)
    half -= (half @ basis) @ basis.T
    return half


def fit_terms(
    products: Floats,
    design: Design,
    terms: Sequence[Term],
    permutations: int,
    seed: int,
    advance: Advance = unwatched,
) -> dict[str, TermTest]:
    """Test some of a design's terms, each given all the others. Those that cannot be are absent."""
    plain, tests = Model(design, "graphs"), {}
    total = max(np.trace(products), _TIES)  # two groups may hold nothing but one graph
    for model, own_terms in _models(design, terms):
        fit = _Fit(products, model, _TIES * total)
        drawn = fit.draw(own_terms, permutations, seed, advance)
        for term, statistics in zip(own_terms, drawn, strict=True):
            own = plain.split(term)[0]
            r2 = float(np.vdot(own, products @ own) / total)
            if with_curves := design.curved(term):
                curved = _Fit(products, with_curves.model(term), fit.negligible)
                if curves_matter(fit.squares(term), curved.squares(term)):
                    (redrawn,) = curved.draw([term], permutations, seed, advance)
                    statistics[_CURVED] = redrawn[_WEIGHTED]
                else:
                    advance(permutations)
            tests[term.name] = TermTest(
                model.df(term), r2 * (abs(r2) > _TIES), fit.f(term), statistics
            )
    return tests


def rounds(design: Design, terms: Sequence[Term]) -> int:
    """How many times `fit_terms` advances by its permutations."""
    models = _models(design, terms)
    return len(models) + sum(bool(design.curved(term)) for _, own in models for term in own)


def _models(design: Design, terms: Sequence[Term]) -> list[tuple[Model, list[Term]]]:
    """Each stratum's model, with the terms that it can test."""
    found = []
    for stratum in dict.fromkeys(map(design.stratum, terms)):
        model = Model(design, stratum)
        own = [term for term in terms if design.stratum(term) == stratum and model.df(term)]
        if own and model.residual_df > 0:
            found.append((model, own))
    return found


class _Fit:
    """A whole model, fitted to the inner products of its units."""

    def __init__(self, products: Floats, model: Model, negligible: float):
        self.model, self.negligible = model, negligible
        self.products = model.units(model.units(products).T)
        self.residual = _without(self.products, model.basis)
        self.residual_squares = np.trace(self.residual)

    def squares(self, term: Term) -> Squares:
        own = self.model.split(term)[0]
        noise = self.residual_squares / self.model.residual_df
        return Squares(float(np.vdot(own, self.products @ own)), noise)

    def f(self, term: Term) -> float:
        """NaN if the other terms leave nothing to explain."""
        squares = self.squares(term).term
        if abs(squares) + abs(self.residual_squares) <= self.negligible:
            return np.nan
        share = explained(np.array(squares), self.residual_squares, self.negligible)
        return float(f_ratio(share, self.model.df(term), self.model.residual_df))

    def needs_flips(self, term: Term) -> bool:
        """Whether the units are too unlike to be exchanged, even under the weighted statistic."""
        if self.model.stratum == "within subjects":
            return self.model.has_series
        bearing = self.model.noise_weights(self.model.split(term)[0]) @ self.residual.diagonal()
        return bool(bearing > _TOLERATED_INFLATION * self.residual_squares + self.negligible)

    def draw(
        self, terms: Sequence[Term], permutations: int, seed: int, advance: Advance
    ) -> list[Floats]:
        """Each term's `TermTest.statistics`. A test that is not needed repeats another."""
        flipped = [term for term in terms if self.needs_flips(term)]
        # The two kinds of draw go in step, so that one progress bar follows both.
        streams = [self._batches(terms, "permute", permutations, seed, advance)]
        if flipped:
            streams.append(self._batches(flipped, "flip", permutations, seed, unwatched))
        steps = list(zip(*streams, strict=True))
        permuted, *flips = (np.concatenate(each, axis=-1) for each in zip(*steps, strict=True))
        found = []
        for term, (plain, weighted) in zip(terms, permuted, strict=True):
            third = flips[0][flipped.index(term), _WEIGHTED] if term in flipped else weighted
            statistics = np.array([plain, weighted, third, plain])
            found.append(np.zeros_like(statistics) if np.isnan(self.f(term)) else statistics)
        return found

    def _batches(
        self, terms: Sequence[Term], scheme: Scheme, permutations: int, seed: int, advance: Advance
    ) -> Iterator[Floats]:
        """Arrays of terms, by the plain and the weighted statistic, by draws."""
        model = self.model
        basis = model.refitted(model.basis, scheme)
        reduced = [_Reduced(self, term, basis) for term in terms]
        for orders, signs in model.draws(scheme, permutations, seed, model.basis.size, advance):
            moved = np.ascontiguousarray(basis[orders].mT) * signs[:, None]
            product = (moved.reshape(-1, len(basis)) @ self.residual).reshape(moved.shape)
            yield np.array([each.statistics(moved, product, orders) for each in reduced])


class _Reduced:
    """The residuals of the model without one term, as a correction to those of the whole model.

    Their inner products are E + TBᵀ + BTᵀ, where E has those of the whole model's residuals, T the
    term's own columns and B is `cross`. So one product with E, the costly step, serves every term.
    """

    def __init__(self, fit: _Fit, term: Term, basis: Floats):
        own = fit.model.split(term)[0]
        reach = fit.products @ own
        cross = reach - basis @ (basis.T @ reach) + own @ (own.T @ reach) / 2
        self.left, self.right = np.hstack([own, cross]), np.hstack([cross, own])
        self.diagonal = fit.residual.diagonal() + (self.left * self.right).sum(axis=1)
        self.own_in_basis = (basis.T @ own) @ (own.T @ basis)
        self.weights, self.negligible = fit.model.noise_weights(own), fit.negligible
        self.weighted_basis = basis.T @ (self.weights[:, None] * basis)

    def statistics(self, moved: Floats, product: Floats, orders: Array) -> Floats:
        """The plain and the weighted statistic, from each draw's basis Qᵀ and its QᵀE.

        Moving the basis's rows is as good as moving the residuals. Axes: draws, columns, units.
        """
        correction = (moved.reshape(-1, len(self.left)) @ self.left) @ self.right.T
        product, weights = product + correction.reshape(moved.shape), self.weights[orders]
        fitted = product @ moved.mT
        term = (fitted * self.own_in_basis).sum(axis=(1, 2))
        residual = self.diagonal.sum() - np.trace(fitted, axis1=1, axis2=2)
        # The weighted sum of the squared residuals, expanded as (y - ŷ)² = y² - 2yŷ + ŷ².
        weighted = (
            weights @ self.diagonal
            - 2 * np.einsum("dcu,dcu,du->d", product, moved, weights)
            + (fitted * self.weighted_basis).sum(axis=(1, 2))
        )
        return explained(term, np.array([residual, weighted]), self.negligible)


def term_p_values(tests: Sequence[TermTest]) -> tuple[Floats, Floats]:
    """For one term under several distances: each of the `TESTS`' p-values, and the same adjusted.

    A finding has to pass them all, so its p-value is the largest in its column.
    """
    by_test = np.stack([test.statistics for test in tests], axis=-1)
    found = np.array([p_values(statistics, np.full(len(tests), _TIES)) for statistics in by_test])
    return found[:, 0], found[:, 1]


def spread(
    products: Floats, design: Design, term: Term, permutations: int, seed: int
) -> tuple[float, float, dict[str, float]]:
    """Whether a factor's groups differ in their graphs' distances to the centroid (Anderson 2006).

    Gives F, its p-value and each group's mean distance. A small group lies nearer to its own
    centroid, which all but F allow for.
    """
    alone = Design((term,), design.subjects)
    present, group = np.unique(term.values, return_inverse=True)
    radii = _residual_lengths(products, Model(alone, "graphs"))
    subjects = np.arange(len(design)) if design.subjects is None else design.subjects
    sizes = np.array([len(set(subjects[group == each])) for each in range(len(present))])
    if sizes.min() < 3:  # two graphs are always equally far from their centroid
        return np.nan, np.nan, {}
    unbiased = radii * np.sqrt(sizes / (sizes - 1))[group]
    fit = EdgeModel(np.column_stack([radii, unbiased]), alone, permutations, seed)
    if not fit.tested.all() or np.ptp(radii) < np.sqrt(_TIES) or fit.model.residual_df < 1:
        return np.nan, np.nan, {}
    means = group_means(unbiased, group).tolist()
    by_level = {term.levels[level]: mean for level, mean in zip(present, means, strict=True)}
    return fit.f[0], fit.edge_p_values()[0][1], by_level


def _residual_lengths(products: Floats, model: Model) -> Floats:
    return np.asarray(np.sqrt(_without(products, model.basis).diagonal().clip(0)))


def outliers(products: Floats, design: Design) -> Array:
    """Which graphs lie far from where the model puts them, by a robust z and by the ratio."""
    model = Model(design, "graphs")
    free = model.freedom > 0
    lengths = _residual_lengths(products, model)[free] / np.sqrt(model.freedom[free])
    far = np.zeros(len(design), dtype=bool)
    if free.any() and (typical := np.median(lengths)) > np.sqrt(_TIES):
        scale = _DEVIATIONS_A_MAD * np.median(np.abs(lengths - typical))
        far[free] = lengths > max(typical + _OUTLYING_Z * scale, _OUTLYING_RATIO * typical)
    return far


def adjusted_map(products: Floats, design: Design) -> tuple[Floats, Floats]:
    """The graphs in the plane once the covariates are taken out, and each axis's share of the rest.

    For a term that varies within subjects, the subjects' own means are taken out too.
    """
    by = design.terms[0]
    model = design.model(by)
    if model.stratum == "between subjects":
        model = replace(model, stratum="graphs")
    adjusted = _without(model.units(model.units(products).T), model.split(by)[1])
    if np.trace(adjusted) <= _TIES * np.trace(products):
        return np.zeros((len(design), 2)), np.zeros(2)
    lengths = adjusted.diagonal()
    apart = np.sqrt((lengths[:, None] + lengths - 2 * adjusted).clip(0))
    points = classical_scaling(apart)[:, ::-1]
    return points, (points**2).sum(axis=0) / np.trace(adjusted)
