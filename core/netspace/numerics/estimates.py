"""What approximations share: their options, and how random probes give a value and its noise."""

import math
from typing import Annotated, Protocol

import numpy as np

from netspace.common.arrays import Floats
from netspace.common.outcomes import RESOLUTION, Estimate
from netspace.plugins.options import Range

REPLICATES = 16
"""How many groups an approximation's random probes fall into. Their scatter gives its noise."""

Probes = Annotated[int, Range(2 * REPLICATES, 4096)]
"""The type of an option that counts random probes."""

Seed = Annotated[int, Range(0)]
"""The type of an option that seeds random probes."""


def estimate_from_square(square: float, error: float) -> Estimate:
    """Turn an estimate of a squared distance into one of the distance.

    Parameters
    ----------
    square : float
        It counts as 0 if it is negative.
    error : float
        Its standard error.

    Returns
    -------
    Estimate
        It is resolved exactly when the square is. Its noise spans the interval below the value,
        which the root makes the wider side.
    """
    value, margin = math.sqrt(max(square, 0)), RESOLUTION * error
    if square <= margin:
        return Estimate(value, math.sqrt(margin) / RESOLUTION)
    return Estimate(value, margin / (value + math.sqrt(square - margin)) / RESOLUTION)


def jackknife(whole: float, left_out: Floats, bias: float = 0) -> Estimate:
    """Estimate a distance and its noise by leaving out each group of probes in turn.

    Noise in two descriptors only ever adds to their squared distance, and adds more with fewer
    probes. That shows how much to take off.

    Parameters
    ----------
    whole : float
        The squared distance by all probes.
    left_out : array of float, shape (groups,)
        The squared distance by all but each group.
    bias : float, default 0
        A further error in the square, which adds to the noise.

    Returns
    -------
    Estimate
    """
    others = len(left_out) - 1
    square = whole - others * float((left_out - whole).mean())
    return estimate_from_square(square, math.sqrt(others * left_out.var() + bias**2))


class SpectrumEstimate(Protocol):
    """The value of the descriptors `laplacian-estimate` and `normalized-laplacian-estimate`."""

    @property
    def top(self) -> float:
        """A bound on the eigenvalues that are estimated, or 0 if all are known."""

    def quadrature(self, degree: int, *, decaying: bool = False) -> tuple[Floats, Floats]:
        """Give points and masses that sum a smooth function as the eigenvalues do.

        Parameters
        ----------
        degree : int
            On [0, top], the function must be close to a polynomial of this degree.
        decaying : bool, default False
            Whether the function is exp(-tλ), or a mean of such. Probing may then stop as soon as
            its sum is known to single precision, and the result suits no other function.

        Returns
        -------
        points : array of float, shape (points,)
            Ascending, with the first at 0.
        masses : array of float, shape (2 + REPLICATES, points)
            They may be negative. Treat each row alike, and give the distances between two
            graphs' rows to `spectral_estimate`.
        """


def spectral_estimate(distances: Floats, floor: float = 0) -> Estimate:
    """Make one estimate of the distances between the rows of two estimated spectra.

    Parameters
    ----------
    distances : array of float, shape (2 + REPLICATES,)
        By all probes, by a lower degree, and by all but each group of probes.
    floor : float, default 0
        An error in the square that those do not show. It is left out if both spectra are exact.

    Returns
    -------
    Estimate
    """
    squares = distances**2
    bias = abs(squares[1] - squares[0])
    if np.ptp(distances) > 1e-12:  # the rows of exact spectra are all alike
        bias += floor
    return jackknife(squares[0], squares[2:], bias)
