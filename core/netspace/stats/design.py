"""A study's design: its terms, whether they can be told apart, and how each may be permuted."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import scipy

from netspace.common.arrays import Array, Floats, Ints
from netspace.common.errors import InputError, require
from netspace.common.notation import some_of
from netspace.stats.significance import Advance, batch_sizes, shuffles

Stratum = Literal["graphs", "between subjects", "within subjects"]
Scheme = Literal["permute", "flip", "rescale"]
"""How residuals are redrawn: in a new order; with new signs; or in a new order, each with the
spread of its new place. The last two serve where the units' noise differs."""

_COLLINEAR = 1e-7
"""A column of length 1 adds nothing to a model if less than this lies outside it, as in R."""
_KNOTS = (0.05, 0.35, 0.65, 0.95)
"""As quantiles. These are Harrell's for a restricted cubic spline."""
_KEPT_EFFECT = 0.95
_SUBJECTS_TO_FLIP = 8
"""The signs of fewer subjects cannot give a p-value below 0.01."""


@dataclass(frozen=True, eq=False)
class Term:
    """A column of the table: a number for each graph, or its position among `levels`."""

    name: str
    values: Array
    levels: tuple[str, ...] = ()

    @cached_property
    def columns(self) -> Floats:
        """Its part of the design matrix, centred and of length 1. The first level has no column."""
        if self.levels:
            raw = self.values[:, None] == np.unique(self.values)[1:]
        else:
            raw = self.values[:, None] if np.ptp(self.values) else np.empty((len(self.values), 0))
        centred = raw - raw.mean(axis=0)
        return np.asarray(centred / np.linalg.norm(centred, axis=0), dtype=float)


@dataclass(frozen=True, eq=False)
class Design:
    """The terms of a linear model, of which the first is the one of interest."""

    terms: tuple[Term, ...]
    subjects: Ints | None = None
    """A number for each graph's subject, if subjects have several graphs."""

    def __len__(self) -> int:
        return len(self.terms[0].values)

    def only(self, kept: Array) -> Design:
        """The design of some of the graphs."""
        terms = tuple(replace(term, values=term.values[kept]) for term in self.terms)
        return Design(terms, None if self.subjects is None else self.subjects[kept])

    def curved(self, tested: Term) -> Design | None:
        """With a smooth curve for each other numeric term, if there is one and there is room."""
        numeric = [term for term in self.terms if term is not tested and not term.levels]
        if not (bends := [bend for term in numeric for bend in _bends(term)]):
            return None
        design = replace(self, terms=(*self.terms, *bends))
        model, straight = design.model(tested), self.model(tested)
        is_richer = model.residual_df < straight.residual_df <= 2 * model.residual_df
        return design if is_richer and model.df(tested) else None

    def varying_subjects(self, term: Term) -> int:
        """The number of subjects whose graphs differ in a term."""
        if self.subjects is None:
            return 0
        _, first, subject = np.unique(self.subjects, return_index=True, return_inverse=True)
        differs = (np.abs(term.columns - term.columns[first[subject]]) > _COLLINEAR).any(axis=1)
        return len(np.unique(subject[differs]))

    def stratum(self, term: Term) -> Stratum:
        """Among what a term is tested."""
        if self.subjects is None:
            return "graphs"
        return "within subjects" if self.varying_subjects(term) else "between subjects"

    def model(self, term: Term) -> Model:
        """The model in which a term is tested."""
        return Model(self, self.stratum(term))

    def require_estimable(self) -> None:
        """Refuse terms that are constant, too many, or not to be told from one another."""
        for term in self.terms:
            require(
                term.columns.size,
                f"the column {term.name!r} has the same value for all {len(self):,} graphs",
            )
        widest = max(self.terms, key=lambda term: term.columns.shape[1])
        require(
            len(self) > 1 + sum(term.columns.shape[1] for term in self.terms),
            f"{len(self):,} graphs are too few to estimate {_names(self.terms)}"
            + (f": {widest.name!r} has {len(widest.levels):,} categories" if widest.levels else ""),
        )
        plain = Model(self, "graphs")
        if tangled := [term for term in self.terms if plain.df(term) < term.columns.shape[1]]:
            raise InputError(
                f"the columns {_names(tangled)} cannot be told apart, since one follows from the "
                "rest, wholly or for some of its categories: leave one out"
            )
        by, model = self.terms[0], self.model(self.terms[0])
        if not model.df(by):
            others = self.terms[1:]
            rivals = [term for term in others if _without(model, term).df(by)] or others
            raise InputError(
                f"{model.stratum}, {by.name!r} cannot be told apart from {_names(rivals)}"
            )
        require(
            model.residual_df > 0,
            f"{model.stratum}, nothing is left to test {by.name!r} against: there are too few "
            f"subjects for {_names(self.terms)}",
        )


def _bends(term: Term) -> list[Term]:
    """What a natural cubic spline adds to a straight line."""
    knots = np.unique(np.quantile(term.values, _KNOTS))
    if len(knots) < 3:
        return []
    cubes = (term.values - knots[:, None]).clip(0) ** 3
    pieces = (cubes[:-1] - cubes[-1]) / (knots[-1] - knots[:-1, None])
    return [Term(f"{term.name} bend", piece - pieces[-1]) for piece in pieces[:-1]]


def _names(terms: Sequence[Term]) -> str:
    return some_of([repr(term.name) for term in terms])


def _without(model: Model, term: Term) -> Model:
    rest = tuple(other for other in model.design.terms if other is not term)
    return Model(replace(model.design, terms=rest), model.stratum)


def _span(columns: Floats) -> Floats:
    """An orthonormal basis of what the columns span."""
    vectors, lengths, _ = np.linalg.svd(columns, full_matrices=False)
    return vectors[:, lengths > _COLLINEAR]


@dataclass(frozen=True, eq=False)
class Model:
    """A design among the units that may change places under the null hypothesis.

    Between subjects, a unit is the mean of a subject's graphs, so that subjects with more graphs
    and with fewer can be exchanged. Otherwise it is a graph. Units are centred on their block,
    which within subjects is their subject: that stands for the intercepts, which have no columns.
    """

    design: Design
    stratum: Stratum
    _splits: dict[Term, tuple[Floats, Floats]] = field(default_factory=dict, init=False)

    @cached_property
    def _subjects(self) -> Ints:
        assert self.design.subjects is not None
        return np.unique(self.design.subjects, return_inverse=True)[1].astype(np.int64)

    @cached_property
    def blocks(self) -> Ints:
        """For each unit, the block inside which it may move."""
        if self.stratum == "within subjects":
            return self._subjects
        units = len(self.design) if self.stratum == "graphs" else self._subjects.max() + 1
        return np.zeros(units, dtype=np.int64)

    def units(self, values: Floats) -> Floats:
        """From a row for each graph to a centred row for each unit."""
        if self.stratum == "between subjects":
            values = group_means(values, self._subjects)
        if self.stratum == "within subjects":
            return np.asarray(values - group_means(values, self.blocks)[self.blocks])
        return np.asarray(values - values.mean(axis=0))

    def _basis_of(self, terms: Sequence[Term]) -> Floats:
        columns = [np.empty((len(self.design), 0)), *(term.columns for term in terms)]
        return _span(self.units(np.hstack(columns)))

    @cached_property
    def basis(self) -> Floats:
        """Orthonormal columns for all the terms."""
        return self._basis_of(self.design.terms)

    def split(self, term: Term) -> tuple[Floats, Floats]:
        """Orthonormal columns for what a term adds to the others, and for the others."""
        if term not in self._splits:
            others = self._basis_of([other for other in self.design.terms if other is not term])
            own = self.units(term.columns)
            self._splits[term] = _span(own - others @ (others.T @ own)), others
        return self._splits[term]

    def df(self, term: Term) -> int:
        return int(self.split(term)[0].shape[1])

    @property
    def residual_df(self) -> int:
        return int(len(self.blocks) - (self.blocks.max() + 1) - self.basis.shape[1])

    @cached_property
    def freedom(self) -> Floats:
        """The share of each unit's noise that stays in its residual: 1 less its leverage."""
        left = 1 - 1 / np.bincount(self.blocks)[self.blocks] - (self.basis**2).sum(axis=1)
        return np.where(left > _COLLINEAR, left, 0)

    def noise_weights(self, own: Floats) -> Floats:
        """Weights for the squared residuals, whose sum is the noise that bears on a term.

        The plain sum counts all units alike, though the term rests most on those of a small group.
        These are the weights of Welch's test and of HC2, scaled so that with equal spread both sums
        have one mean. A unit that is fitted exactly is taken to have the common spread.
        """
        influence, free = (own**2).sum(axis=1) / own.shape[1], self.freedom > 0
        weights = np.divide(influence, self.freedom, out=np.zeros(len(own)), where=free)
        return np.asarray(weights * self.residual_df + influence[~free].sum())

    @property
    def has_series(self) -> bool:
        """Whether subjects may each have a trend of their own, and are enough to allow for that."""
        sizes = np.bincount(self.blocks)
        return bool((sizes > 1).sum() >= _SUBJECTS_TO_FLIP and sizes.max() > 2)

    def refitted(self, columns: Floats, scheme: Scheme) -> Floats:
        """The columns to fit to a draw: also the intercept, if it is no longer centred."""
        if scheme == "permute" or self.stratum == "within subjects":
            return columns
        return np.column_stack([columns, np.full(len(columns), len(columns) ** -0.5)])

    def draws(
        self, scheme: Scheme, permutations: int, seed: int, entries: int, advance: Advance
    ) -> Iterator[tuple[Ints, Floats]]:
        """Batches of orders and signs for the units, a row each. The first is the one observed.

        Flipping keeps each unit in its place, and so keeps its own spread. Within subjects, a
        subject's graphs flip together. A draw takes `entries` array entries to evaluate.
        """
        rng, unmoved = np.random.default_rng(seed), np.arange(len(self.blocks))
        together = self.blocks if self.stratum == "within subjects" else unmoved
        yield unmoved[None], np.ones((1, len(unmoved)))
        for count in batch_sizes(permutations, entries, advance):
            if scheme != "flip":
                yield shuffles(self.blocks, count, rng), np.ones((count, len(unmoved)))
            else:
                heads = rng.random((count, together.max() + 1)) < 0.5
                yield np.tile(unmoved, (count, 1)), np.where(heads, 1.0, -1.0)[:, together]


def group_means(values: Floats, groups: Ints) -> Floats:
    """The mean row of each group. Groups are numbered from 0, without gaps."""
    shares = 1 / np.bincount(groups)[groups]
    return np.asarray(scipy.sparse.csr_array((shares, (groups, np.arange(len(groups))))) @ values)


def explained(term: Floats, residual: Floats, negligible: Floats | float) -> Floats:
    """A term's share of its own and the residual sum of squares: the statistic that is permuted.

    It rises with F, and unlike F it is finite for a perfect fit. Distances that are not Euclidean
    can make either sum negative.
    """
    share: Floats = term / np.maximum(np.abs(term) + np.maximum(residual, 0), negligible)
    return share


class Squares(NamedTuple):
    """A term's sum of squares, and the residual mean square."""

    term: Floats | float
    noise: Floats | float


def curves_matter(straight: Squares, curved: Squares) -> Array:
    """Whether curves for the covariates fit better than chance and take some of the effect."""
    fit_better = curved.noise < straight.noise
    return np.asarray(fit_better & (curved.term < _KEPT_EFFECT * straight.term))


def f_ratio(share: Floats, df: int, residual_df: int) -> Floats:
    """The F of a share from `explained`. A fit that is perfect but for rounding has infinity."""
    rest = 1 - np.abs(share)
    with np.errstate(divide="ignore"):
        return np.asarray(share / np.where(rest > 1e-12, rest, 0) * residual_df / df)
