"""Inference from simulations: which model, which parameters, and whether it fits at all.

Each graph is a row of features. Whatever is learnt from the samples is calibrated on samples that
it did not see, so that a network from the model is treated as any of them is.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy

from netspace.common.arrays import Floats, Ints
from netspace.stats.significance import p_values, rounding

_TREES = 120
_PENALTIES = np.logspace(-4, 1, 11)
_SMALLEST_ERROR = 0.4
"""No estimate is trusted to err by less than this share of the mean error."""
_NEAREST_SHARE = 0.3
"""Of the samples, which give a parameter's distribution."""
_WEIGHT_OF_OTHERS, _WEIGHT_OF_ERROR = 0.4, 3
"""In choosing those, the other estimates and the likely error count so much beside its estimate."""
_FOLDS = 5
_SMALLEST_SPREAD = 1e-3
"""Of a feature that a model holds nearly constant, so that a trifle does not reject it."""
_SMALLEST_VARIANCE = 0.3
"""Added in every direction before standardised features are decorrelated."""
_LINEAR_UP_TO = 6
"""Standard deviations, past which a residual grows as a logarithm. So no feature decides alone."""
_DENSITY_SCALE = 0.25
"""A change in log density that counts as much as a standard deviation of a parameter."""


class Classifier:
    """A forest of extremely randomised trees, with its out-of-bag votes made probabilities.

    The votes between two models that coincide are noise. A logistic regression learns to ignore
    them, so those models share their probability. `weights` has one for each sample of a model.
    """

    def __init__(self, features: Sequence[Floats], weights: Sequence[float], seed: int) -> None:
        self._count = len(features)
        if self._count == 1:
            return
        from sklearn.ensemble import ExtraTreesClassifier
        from sklearn.linear_model import LogisticRegression

        models = np.arange(self._count).repeat([len(rows) for rows in features])
        self._forest = ExtraTreesClassifier(
            _TREES, bootstrap=True, oob_score=True, random_state=seed % 2**32
        ).fit(np.vstack(features), models)
        each = np.array(weights)[models]
        self._calibration = LogisticRegression(C=10, max_iter=1000).fit(
            np.sqrt(self._forest.oob_decision_function_), models, each / each.mean()
        )

    def probabilities(self, features: Floats) -> Floats:
        """Each model's probability, given one graph's features."""
        if self._count == 1:
            return np.ones(1)
        votes = self._forest.predict_proba(features[None])
        return np.asarray(self._calibration.predict_proba(np.sqrt(votes))[0])


class _Regression(NamedTuple):
    """Of each column of some targets. `left_out` predicts each sample's from the other samples."""

    centre: Floats
    coefficients: Floats
    left_out: Floats

    def predict(self, kernel_row: Floats) -> Floats:
        return np.asarray(self.centre + kernel_row @ self.coefficients)


def _regress(eigenvalues: Floats, eigenvectors: Floats, targets: Floats) -> _Regression:
    """Ridge regression on a kernel with this eigensystem, under each column's best penalty."""
    found = _Regression(targets.mean(axis=0), np.zeros_like(targets), targets.copy())
    shrinkage = 1 / (eigenvalues[:, None] + _PENALTIES)
    diagonals = eigenvectors**2 @ shrinkage
    for column, target in enumerate((targets - found.centre).T):
        coefficients = eigenvectors @ (shrinkage * (target @ eigenvectors)[:, None])
        errors = coefficients / diagonals  # the closed form of leaving each sample out
        best = (errors**2).sum(axis=0).argmin()
        found.coefficients[:, column] = coefficients[:, best]
        found.left_out[:, column] -= errors[:, best]
    return found


class Estimator:
    """Kernel ridge regression of a model's parameters on the normal scores of its features.

    `parameters` has a row for each sample. `left_out` has the estimates of each from the others.
    A second regression tells how far an estimate is likely to err.
    """

    def __init__(self, features: Floats, parameters: Floats) -> None:
        self._sorted, self._parameters = np.sort(features.T), parameters
        self._scores = self._normal_scores(features)
        system = np.linalg.eigh(self._kernel(self._scores))
        self._estimates = _regress(*system, parameters)
        self.left_out = self._estimates.left_out
        self._errors = _regress(*system, np.abs(parameters - self.left_out))

    def estimate(self, features: Floats) -> tuple[Floats, list[Floats]]:
        """One graph's parameters, and for each some draws from its distribution.

        Those are its values in the samples whose estimates and likely errors are most like this
        graph's, moved along their trend to its estimates and scaled to its likely error.
        """
        (kernel_row,) = self._kernel(self._normal_scores(features[None]))
        estimates = self._estimates.predict(kernel_row)
        least = _SMALLEST_ERROR * self._errors.centre + 1e-12
        own_errors = np.maximum(self._errors.predict(kernel_row), least)
        errors = np.maximum(self._errors.left_out, least)
        spreads = self.left_out.std(axis=0) + 1e-12
        offsets = (self.left_out - estimates) / spreads
        error_offsets = (errors - own_errors) / spreads
        count = max(20, round(_NEAREST_SHARE * len(offsets)))
        draws = []
        for column in range(len(estimates)):
            weights = np.where(np.arange(len(estimates)) == column, 1, _WEIGHT_OF_OTHERS)
            unlike = np.column_stack(
                [weights * offsets, _WEIGHT_OF_ERROR * error_offsets[:, column]]
            )
            nearest = np.argsort((unlike**2).sum(axis=1), kind="stable")[:count]
            moved = along_trend(self._parameters[nearest, column], offsets[nearest])
            scales = own_errors[column] / errors[nearest, column]
            draws.append(moved.mean() + (moved - moved.mean()) * scales)
        return estimates, draws

    def _normal_scores(self, features: Floats) -> Floats:
        doubled_ranks = [
            known.searchsorted(column) + known.searchsorted(column, side="right") + 1
            for known, column in zip(self._sorted, features.T, strict=True)
        ]
        shares = np.transpose(doubled_ranks) / (2 * self._sorted.shape[1] + 2)
        return np.asarray(scipy.special.ndtri(shares))

    def _kernel(self, scores: Floats) -> Floats:
        """A constant, a linear and a Gaussian term."""
        products = scores @ self._scores.T / scores.shape[1]
        squares = (scores**2).mean(axis=1)[:, None] + (self._scores**2).mean(axis=1) - 2 * products
        return np.asarray(1 + products + np.exp(-squares / 2))


def along_trend(values: Floats, offsets: Floats) -> Floats:
    """Values, each with its row of `offsets` from a place, moved there along a linear trend."""
    slopes = np.linalg.lstsq(offsets - offsets.mean(axis=0), values - values.mean(), rcond=1e-6)[0]
    return np.asarray(values - offsets @ slopes)


def interval(draws: Floats, *, discrete: bool) -> tuple[float, float]:
    """Ends between which a further draw falls 90% of the time.

    Equal tails would make a range of a few whole numbers far too wide, so that takes the shortest.

    >>> interval(np.array([2.0] * 36 + [3, 3, 4]), discrete=True)
    (2.0, 2.0)
    """
    if not discrete:
        low, high = np.quantile(draws, [0.05, 0.95], method="weibull")
        return float(low), float(high)
    ordered = np.sort(draws)
    span = min(math.ceil(0.9 * (len(draws) + 1)), len(draws)) - 1
    start = int((ordered[span:] - ordered[: len(draws) - span]).argmin())
    return float(ordered[start]), float(ordered[start + span])


class Misfit(NamedTuple):
    """For each group of features and then for all together, how far a graph is from a model."""

    distances: Floats
    """From the model's samples, as a multiple of theirs from each other."""
    p_values: Floats
    """Adjusted for there being several groups."""
    band: Floats
    """Two rows of features, between which 90% of the fitted model's samples lie."""


class FitTest:
    """Whether a graph is further from a fitted model's samples than those are from each other.

    `places` has each sample's log density and then its estimated parameters. The fitted model's
    samples are those nearest in place, moved along their trend to the graph's own. Each sample is
    measured against its neighbours in just that way, which gives the test its level.
    """

    def __init__(self, features: Floats, places: Floats, groups: Sequence[slice]) -> None:
        self._scales = np.append(_DENSITY_SCALE, places[:, 1:].std(axis=0) + 1e-9)
        self._features, self._places = features, places / self._scales
        self._groups = [*groups, slice(None)]
        self._count = int(np.clip(len(features) // 4, 15, 35))

        apart = self._squared_distances(self._places)
        np.fill_diagonal(apart, np.inf)
        residuals, _ = self._residuals(features, self._places, apart)
        folds = np.arange(len(features)) % _FOLDS
        self._scores = np.empty((len(features), len(self._groups)))
        for fold in range(_FOLDS):  # a graph under test counts as one of the last fold
            self._whitening = self._whitening_from(residuals[folds != fold])
            self._scores[folds == fold] = self._score(residuals[folds == fold])

    def misfit(self, features: Floats, place: Floats) -> Misfit:
        """Test one graph."""
        places = place[None] / self._scales
        residuals, samples = self._residuals(
            features[None], places, self._squared_distances(places)
        )
        scores = np.vstack([self._score(residuals), self._scores])
        _, adjusted = p_values(scores, np.full(len(self._groups), rounding(scores)))
        distances = np.sqrt((1 + scores[0] ** 2) / (1 + (self._scores**2).mean(axis=0)))
        band = np.quantile(samples[0], [0.05, 0.95], axis=0)
        # A trend must not carry a share past 1, or a count below 0.
        band = band.clip(self._features.min(axis=0), self._features.max(axis=0))
        return Misfit(distances, adjusted, band)

    def _squared_distances(self, places: Floats) -> Floats:
        return np.asarray(
            sum((a[:, None] - b) ** 2 for a, b in zip(places.T, self._places.T, strict=True))
        )

    def _residuals(self, features: Floats, places: Floats, apart: Floats) -> tuple[Floats, Floats]:
        """Each graph's features in the standard deviations of its fitted samples, and those."""
        nearest: Ints = np.argsort(apart, kind="stable")[:, : self._count]
        near_places, near_features = self._places[nearest], self._features[nearest]
        within_reach = np.clip(places, near_places.min(axis=1), near_places.max(axis=1))
        centred = near_places - near_places.mean(axis=1, keepdims=True)
        ridge = 1e-3 * np.eye(places.shape[1])
        trends = np.linalg.solve(centred.mT @ centred + ridge, centred.mT) @ near_features
        samples = near_features + (within_reach[:, None] - near_places) @ trends
        spreads = np.sqrt(samples.var(axis=1) + _SMALLEST_SPREAD**2)
        residuals = (features - samples.mean(axis=1)) / spreads
        return _LINEAR_UP_TO * np.arcsinh(residuals / _LINEAR_UP_TO), samples

    def _whitening_from(self, residuals: Floats) -> list[Floats]:
        """For each group, the map that decorrelates its features and turns them least."""
        covariance = residuals.T @ residuals / len(residuals)
        systems = (np.linalg.eigh(covariance[group, group]) for group in self._groups)
        return [
            vectors / np.sqrt(values + _SMALLEST_VARIANCE) @ vectors.T
            for values, vectors in systems
        ]

    def _score(self, residuals: Floats) -> Floats:
        """For each graph and group, the root mean square of its decorrelated residuals."""
        scores = [
            np.sqrt(((residuals[:, group] @ whitening) ** 2).mean(axis=1))
            for group, whitening in zip(self._groups, self._whitening, strict=True)
        ]
        return np.transpose(scores)
