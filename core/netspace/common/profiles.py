"""A distribution as a few numbers, which mean the same whatever the number of its values."""

import numpy as np

from netspace.common.arrays import Array, Floats, read_only

_BANDS = read_only(np.array([0, 1, 3, 10, 20, 35, 50, 65, 80, 90, 97, 99, 100]) / 100)
"""The quantiles between which a profile takes its means. The tails get the narrowest bands."""
PERCENTILES = read_only(50 * (_BANDS[:-1] + _BANDS[1:]))
"""The middle of each band."""


def profile(values: Array, masses: Array | None = None) -> Floats:
    """The mean of the values in each of 12 bands, from the lowest 1% to the highest 1%.

    Unlike quantiles, these means change smoothly even where the values are whole numbers.

    Parameters
    ----------
    values : array
        In any order.
    masses : array, optional
        How much each value counts. By default all count the same.

    Returns
    -------
    array of shape (12,)

    Examples
    --------
    >>> profile(np.array([4, 2])).round(9)
    array([2., 2., 2., 2., 2., 2., 4., 4., 4., 4., 4., 4.])
    """
    order = np.argsort(values)
    shares = np.full(len(values), 1 / len(values)) if masses is None else masses / masses.sum()
    shares_so_far = np.concatenate([[0], shares[order].cumsum()])
    sums_so_far = np.concatenate([[0], (values * shares)[order].cumsum()])
    sums = np.diff(np.interp(_BANDS, shares_so_far, sums_so_far))
    return np.asarray(sums / np.diff(_BANDS))
