"""How well nearest neighbours predict a column, left out one subject at a time, and how surely."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy

from netspace.common.arrays import Floats, Ints
from netspace.stats.design import Term
from netspace.stats.significance import Advance, batch_sizes, shuffles

_VOTERS = 5
_KEPT = 60
"""Enough neighbours that the voters are still among them when a fold is taken away."""
_FOLDS, _SPLITS = 10, 5
_Z = float(scipy.special.ndtri(0.975))


@dataclass(frozen=True, eq=False)
class Prediction:
    """A column to predict, for graphs in a random order, so that ties favour no value.

    A graph's score is 1 or 0 for a category, and 1 less its squared error over the variance for a
    number. Accuracy is the mean score, with every category counting the same.
    """

    target: Term
    subjects: Ints
    """Numbered from 0, without gaps. A graph's own subject never votes on it."""

    @cached_property
    def _subjects_of_level(self) -> Ints:
        pairs = np.unique(np.column_stack([self.target.values, self.subjects]), axis=0)
        return np.bincount(pairs[:, 0])

    @cached_property
    def predictable(self) -> Ints:
        """The categories that at least two subjects have."""
        return np.flatnonzero(self._subjects_of_level > 1)

    @cached_property
    def voters(self) -> int:
        """Fewer than the usual five where the smallest category could not outvote the rest."""
        if not self.target.levels:
            return int(min(_VOTERS, self.subjects.max()))
        return int(min(_VOTERS, self._subjects_of_level[self.predictable].min() - 1))

    @property
    def chance(self) -> float:
        """The accuracy of guessing without a look at the graphs."""
        return 1 / len(self.predictable) if self.target.levels else 0.0

    def nearest(self, matrix: Floats) -> Ints:
        """Each graph's nearest graphs of other subjects, in order."""
        count = min(_KEPT, len(matrix) - np.bincount(self.subjects).max())
        matrix = np.where(self.subjects[:, None] == self.subjects, np.inf, matrix)
        near = np.argpartition(matrix, count - 1, axis=1)[:, :count]
        order = np.argsort(np.take_along_axis(matrix, near, axis=1), axis=1)
        return np.take_along_axis(near, order, axis=1)

    @cached_property
    def weights(self) -> Floats:
        """Each graph's weight in the accuracy."""
        return np.asarray(self._weights(self.target.values[None])[0])

    def scores(self, nearest: Ints) -> Floats:
        """Each graph's score."""
        return np.asarray(self._scores(nearest, self.target.values[None])[0])

    def purity(self, nearest: Ints) -> float:
        """How alike the wider neighbourhoods are, which ranks distances of equal accuracy."""
        values, near = self.target.values[:, None], self.target.values[nearest]
        unlike = near != values if self.target.levels else np.abs(near - values)
        return -float(self.weights @ unlike @ (1 / np.arange(1, nearest.shape[1] + 1)))

    def shuffled(
        self, nearests: list[Ints], permutations: int, rng: np.random.Generator, advance: Advance
    ) -> tuple[Floats, float]:
        """The accuracies with the column shuffled, a row for each shuffle, and the *inflation*.

        Neighbours vote on each other, and subjects may repeat, so scores are not independent. The
        inflation is how many times more an accuracy varies than if they were.
        """
        accuracies, variances = [], []
        entries = len(self.subjects) * self.voters * len(nearests)
        for count in batch_sizes(permutations, entries, advance):
            values = self._shuffles(count, rng)
            weights = self._weights(values)
            scores = np.array([self._scores(nearest, values) for nearest in nearests])
            means = np.vecdot(scores, weights)
            accuracies.append(means.T)
            variances.append(np.vecdot((scores - means[..., None]) ** 2, weights**2).T)
        drawn, independent = np.concatenate(accuracies), np.concatenate(variances).mean()
        return drawn, max(1.0, drawn.var(axis=0).mean() / independent) if independent else 1.0

    def error(self, scores: Floats, inflation: float) -> float:
        """The standard error of the weighted mean of some scores, or of their differences."""
        terms = self.weights * (scores - self.weights @ scores)
        by_subject = np.bincount(self.subjects, terms)
        return float(np.sqrt(max(inflation * terms @ terms, by_subject @ by_subject)))

    def interval(self, scores: Floats, inflation: float) -> tuple[float, float]:
        """A 95% interval for the accuracy. Wilson's has a width even when every graph is right."""
        accuracy, error = float(self.weights @ scores), self.error(scores, inflation)
        if not self.target.levels:
            return accuracy - _Z * error, min(1, accuracy + _Z * error)
        by_subject = np.bincount(self.subjects, self.weights)
        trials = 1 / max(inflation * self.weights @ self.weights, by_subject @ by_subject)
        centre = accuracy + _Z**2 / (2 * trials)
        half = _Z * np.sqrt(max(accuracy * (1 - accuracy), 0) / trials + (_Z / (2 * trials)) ** 2)
        scale = 1 + _Z**2 / trials
        return max(0, (centre - half) / scale), min(1, (centre + half) / scale)

    def leads(self, ahead: Floats, behind: Floats, inflation: float) -> bool:
        """Whether the first scores are the higher beyond noise.

        The test is two-sided, which keeps its level when the first was picked for being ahead.
        """
        return bool(self.weights @ (ahead - behind) > _Z * self.error(ahead - behind, inflation))

    def accuracy_of_picking(self, nearests: list[Ints], rng: np.random.Generator) -> float:
        """The accuracy when each fold is scored under the distance that wins without it."""
        return float(np.mean([self._in_folds(nearests, rng) for _ in range(_SPLITS)]))

    def _in_folds(self, nearests: list[Ints], rng: np.random.Generator) -> float:
        folds = (rng.permutation(self.subjects.max() + 1) % _FOLDS)[self.subjects]
        scores = np.array([self.scores(nearest) for nearest in nearests])
        picked = np.zeros(len(folds))
        for fold in np.unique(folds):
            held = folds == fold
            inner = []
            for nearest in nearests:
                held_last = np.argsort(held[nearest], axis=1, kind="stable")
                without = self.scores(np.take_along_axis(nearest, held_last, axis=1))
                inner.append(self.weights[~held] @ without[~held])
            winners = np.isclose(inner, max(inner), rtol=0, atol=1e-12)
            picked[held] = scores[winners][:, held].mean(axis=0)
        return float(self.weights @ picked)

    def _shuffles(self, count: int, rng: np.random.Generator) -> Ints:
        """By whole subjects, unless the column varies within them."""
        values = self.target.values
        of_subject = values[np.unique(self.subjects, return_index=True)[1]]
        if (of_subject[self.subjects] != values).any():
            return np.asarray(values[shuffles(self.subjects, count, rng)])
        orders = shuffles(np.zeros(len(of_subject), dtype=np.int64), count, rng)
        return np.asarray(of_subject[orders][:, self.subjects])

    def _sizes(self, values: Ints) -> Ints:
        """For each graph in each row, how many graphs have its category."""
        cells = values + len(self.target.levels) * np.arange(len(values))[:, None]
        return np.asarray(np.bincount(cells.ravel())[cells])

    def _weights(self, values: Ints) -> Floats:
        if not self.target.levels:
            return np.full(values.shape, 1 / values.shape[1])
        weights = np.isin(values, self.predictable) / self._sizes(values)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def _scores(self, nearest: Ints, values: Ints) -> Floats:
        voters = nearest[:, : self.voters].T
        if not self.target.levels:
            errors = values[:, voters].mean(axis=1) - values
            return np.asarray(1 - errors**2 / self.target.values.var())
        # A large category must not win by its size. A tie goes to the nearest voter.
        votes, sizes = values[:, voters], self._sizes(values)[:, voters]
        support = (votes[:, None] == votes[:, :, None]).sum(axis=1) / sizes
        guesses = np.take_along_axis(votes, support.argmax(axis=1)[:, None], axis=1)[:, 0]
        return np.asarray(guesses == values, dtype=float)
