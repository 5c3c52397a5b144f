"""Regression on a matrix of distances (McArdle and Anderson 2001).

The residuals of the model without a term are permuted (Freedman and Lane 1983).
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy

from netspace.common.arrays import Array, Floats
from netspace.stats.design import Design, Model, Scheme, Term, explained, f_ratio, group_means
from netspace.stats.edges import EdgeModel
from netspace.stats.geometry import centred, classical_scaling
from netspace.stats.significance import Advance, p_values, unwatched

_TIES = 1e-9
_OUTLYING_Z, _OUTLYING_RATIO = 4, 1.5


@dataclass(frozen=True)
class TermTest:
    """One term under one distance."""

    df: int
    r2: float
    f: float
    """NaN if the other terms leave nothing to explain."""
    statistics: Floats
    """Two rows: the plain test, and one that allows for unequal noise. Column 0 is observed."""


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
        among_units = model.units(model.units(products).T)
        residual = _without(among_units, model.basis)
        negligible = _TIES * total
        fits = [_TermFit(among_units, model, term, negligible) for term in own_terms]
        drawn = [
            _statistics(residual, model, fits, scheme, permutations, seed, advance)
            for scheme in _schemes(model)
        ]
        for number, term in enumerate(own_terms):
            df, (own, _) = model.df(term), plain.split(term)
            statistics = np.array([drawn[0][number, 0], drawn[-1][number, 1]])
            f = float(f_ratio(statistics[0, 0], df, model.residual_df))
            if abs(np.trace(residual) + fits[number].squares) <= negligible:
                f, statistics = np.nan, np.zeros_like(statistics)
            r2 = np.vdot(own, products @ own) / total
            tests[term.name] = TermTest(df, r2 if abs(r2) > _TIES else 0.0, f, statistics)
    return tests


def rounds(design: Design, terms: Sequence[Term]) -> int:
    """How many times `fit_terms` goes through its permutations."""
    return sum(len(_schemes(model)) for model, _ in _models(design, terms))


def _models(design: Design, terms: Sequence[Term]) -> list[tuple[Model, list[Term]]]:
    """Each stratum's model, with the terms that it can test."""
    found = []
    for stratum in dict.fromkeys(map(design.stratum, terms)):
        model = Model(design, stratum)
        own = [term for term in terms if design.stratum(term) == stratum and model.df(term)]
        if own and model.residual_df > 0:
            found.append((model, own))
    return found


def _schemes(model: Model) -> list[Scheme]:
    return ["permute", "flip"] if model.has_series else ["permute"]


class _TermFit:
    """The residuals of the model without one term, as a correction to those of the whole model.

    Their inner products are E + TBᵀ + BTᵀ, where E has those of the whole model's residuals, T the
    term's own columns and B is `cross`. So one product with E, the costly step, serves every term.
    """

    def __init__(self, products: Floats, model: Model, term: Term, negligible: float):
        own, basis = model.split(term)[0], model.basis
        reach = products @ own
        cross = reach - basis @ (basis.T @ reach) + own @ (own.T @ reach) / 2
        self.left, self.right = np.hstack([own, cross]), np.hstack([cross, own])
        self.squares, self.negligible = np.vdot(own, reach), negligible
        self.diagonal = (self.left * self.right).sum(axis=1)
        self.in_basis = basis.T @ own
        self.weights = model.noise_weights(own)
        self.weighted_basis = basis.T @ (self.weights[:, None] * basis)

    def statistics(self, moved: Floats, product: Floats, diagonal: Floats, orders: Array) -> Floats:
        """For each draw of the basis Q, given QᵀE and E's diagonal, the plain and weighted test."""
        rows = moved.reshape(-1, moved.shape[-1])
        product = product + ((rows @ self.left) @ self.right.T).reshape(moved.shape)
        diagonal, weights = diagonal + self.diagonal, self.weights[orders]
        fitted = product @ moved.mT
        term = (fitted * (self.in_basis @ self.in_basis.T)).sum(axis=(1, 2))
        residual = diagonal.sum() - np.trace(fitted, axis1=1, axis2=2)
        # The weighted sum of the squared residuals, expanded as (y - ŷ)² = y² - 2yŷ + ŷ².
        weighted = (
            weights @ diagonal
            - 2 * np.einsum("dcu,dcu,du->d", product, moved, weights)
            + (fitted * self.weighted_basis).sum(axis=(1, 2))
        )
        return explained(term, np.array([residual, weighted]), self.negligible)


def _statistics(
    residual: Floats,
    model: Model,
    fits: Sequence[_TermFit],
    scheme: Scheme,
    permutations: int,
    seed: int,
    advance: Advance,
) -> Floats:
    """An array of terms by the two tests by draws."""
    batches, basis = [], model.basis
    for orders, signs in model.draws(scheme, permutations, seed, basis.size, advance):
        moved = np.ascontiguousarray(basis[orders].mT) * signs[:, None]
        product = (moved.reshape(-1, len(basis)) @ residual).reshape(moved.shape)
        batches.append(
            [fit.statistics(moved, product, residual.diagonal(), orders) for fit in fits]
        )
    return np.concatenate(batches, axis=-1)


def term_p_values(tests: Sequence[TermTest]) -> tuple[Floats, Floats, Floats]:
    """For one term under several distances: p-values, the same adjusted, and those of F alone.

    F alone takes a small group that is merely more varied for one that lies elsewhere, so a finding
    has to pass the weighted test too.
    """
    both = np.stack([test.statistics for test in tests], axis=-1)
    plain, weighted = (p_values(statistics, np.full(len(tests), _TIES)) for statistics in both)
    alone, adjusted = np.maximum(plain, weighted)
    return alone, adjusted, plain[0]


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
        scale = scipy.stats.median_abs_deviation(lengths, scale="normal")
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
