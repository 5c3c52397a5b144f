"""The non-backtracking eigenvalues that have a closed form."""

import numpy as np

import netspace as ns


def quadratic_roots(values: ns.Array, excess: ns.Floats) -> ns.Array:
    """Both roots of z² - value·z + excess, for eigenvectors of A on nodes of one degree."""
    discriminant = values**2 - 4 * excess
    discriminant[np.abs(discriminant) < 1e-12 * excess] = 0  # the root would magnify rounding
    spread = np.sqrt(discriminant.astype(complex))
    return np.concatenate([(values + spread) / 2, (values - spread) / 2])
