"""Inference on Gaussian features, where the right answers are known."""

import numpy as np
import pytest
import scipy

from netspace.stats.inference import Classifier, Estimator, FitTest, interval

GROUPS = [slice(0, 4), slice(4, 8)]


def simulate(rng, count):
    """Eight features that each show a parameter through noise of standard deviation 0.1."""
    parameters = rng.random((count, 1))
    return parameters + 0.1 * rng.standard_normal((count, 8)), parameters


def test_probabilities_follow_bayes_rule():
    rng = np.random.default_rng(0)
    features = [rng.standard_normal((600, 4)) + shift for shift in (0, 1)]
    classifier = Classifier(features, [1, 1], seed=0)
    tests = rng.standard_normal((30, 4)) + 0.5
    found = np.array([classifier.probabilities(each)[1] for each in tests])
    assert np.abs(found - scipy.special.expit(tests.sum(axis=1) - 2)).mean() < 0.1


def test_intervals_cover_and_are_nearly_as_narrow_as_can_be():
    rng = np.random.default_rng(1)
    estimator = Estimator(*simulate(rng, 400))
    features, truths = simulate(rng, 400)
    draws = [estimator.estimate(each)[1][0] for each in features]
    low, high = np.transpose([interval(each, discrete=False) for each in draws])
    assert ((low <= truths[:, 0]) & (truths[:, 0] <= high)).mean() == pytest.approx(0.9, abs=0.05)
    assert np.mean(high - low) == pytest.approx(2 * 1.645 * 0.1 / np.sqrt(8), rel=0.15)


def test_the_test_holds_its_level_and_names_the_group_that_differs():
    rng = np.random.default_rng(2)
    features, parameters = simulate(rng, 400)
    estimator = Estimator(features, parameters)
    test = FitTest(features, np.column_stack([np.zeros(400), estimator.left_out]), GROUPS)

    def p_values(rows):
        return np.array(
            [test.misfit(row, np.append(0, estimator.estimate(row)[0]))[1] for row in rows]
        )

    assert 0.02 < (p_values(simulate(rng, 500)[0]).min(axis=1) <= 0.05).mean() < 0.08
    bent = simulate(rng, 40)[0] + [0, 0, 0, 0, 0.4, -0.4, 0.4, -0.4]
    first, second, _ = (p_values(bent) <= 0.05).mean(axis=0)
    assert first < 0.15
    assert second > 0.9
