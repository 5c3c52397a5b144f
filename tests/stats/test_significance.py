import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from netspace.stats.significance import p_values


@given(
    arrays(float, (20, 4), elements=st.sampled_from([0, 1, 2, 3.5, 90, np.nan]), fill=st.nothing())
)
def test_whichever_row_is_observed_few_are_significant(statistics):
    """The exact level: under the null hypothesis each row is as likely to be the observed one."""
    found = [p_values(np.roll(statistics, i, axis=0), np.full(4, 1e-9)) for i in range(20)]
    alone, adjusted = np.swapaxes(found, 0, 1)
    for level in (0.05, 0.1, 0.25, 0.5):
        assert ((alone <= level).sum(axis=0) <= level * np.isfinite(alone).sum(axis=0)).all()
        assert (adjusted <= level).any(axis=1).mean() <= level


def test_the_adjustment_ignores_units_and_does_not_charge_for_a_copy():
    statistics = np.random.default_rng(0).normal(size=(500, 3))
    statistics[0] = 2
    ties = np.full(3, 1e-12)
    alone, adjusted = p_values(statistics, ties)
    assert (adjusted > 1.5 * alone).all()
    scales = np.array([1e-9, 1, 1e6])
    assert (p_values(statistics * scales + scales, 1e-12 * scales)[1] == adjusted).all()
    assert (p_values(statistics[:, [0, 0, 0]], ties)[1] == alone[0]).all()


def test_rounding_is_no_evidence():
    statistics = np.array([[0.1 + 0.2], *[[0.3]] * 99])
    assert np.array(p_values(statistics, np.array([1e-12]))).tolist() == [[1], [1]]
