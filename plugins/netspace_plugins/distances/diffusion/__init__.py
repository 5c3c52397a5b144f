"""Graph diffusion: the largest ‖exp(-tL) - exp(-tL′)‖ for t from 0 to 1/λ.

λ is the smallest non-zero eigenvalue of either Laplacian; on nearly empty graphs the end of that
window sets the value. Two edgeless graphs are 0 apart. It sees only the moment of greatest
difference, and depends strongly on the relative units of any weights.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "diffusion"), 4)
0.6651

Source: Hammond, Gur and Johnson, IEEE GlobalSIP (2013); Hartle et al. (2020), SI B9.
"""

import math
from collections.abc import Callable

import numpy as np

import netspace as ns

Eigensystem = tuple[ns.Floats, ns.Floats]

_SCAN_STEP = 0.25
"""In log t. Every term of the norm changes smoothly on that scale."""
_REFINING_STEPS = (_SCAN_STEP, 0.08, 0.02, 0.004)
_CANCELLED = 1e-9
"""For each node. Below this, rounding in the expanded square would misplace the maximum."""
_MOST_PEAKS = 8
"""Rounding makes many on a plateau, as lies between the time scales of very unequal weights."""


@ns.metric("diffusion-gap", kinds=["eigensystem"], version=2)
def diffusion_gap(a: Eigensystem, b: Eigensystem) -> float:
    """The largest Frobenius distance between two heat kernels."""
    if _comes_first(b, a):  # so that both ways round alike
        a, b = b, a
    (values, vectors), (other_values, other_vectors) = a, b
    if len(values) != len(other_values):
        raise ns.Undefined("the graphs have different numbers of nodes")
    if np.array_equal(values, other_values) and np.array_equal(vectors, other_vectors):
        return 0.0
    overlaps = np.square(vectors.T @ other_vectors)

    def expanded_squares(log_times: ns.Floats) -> ns.Floats:
        x, y = _heat(values, log_times), _heat(other_values, log_times)
        squares: ns.Floats = np.vecdot(x, x) + np.vecdot(y, y) - 2 * np.vecdot(x @ overlaps, y)
        return squares

    def exact_squares(log_times: ns.Floats) -> ns.Floats:
        """Many times slower, but nothing cancels."""
        kernels = zip(_heat(values, log_times), _heat(other_values, log_times), strict=True)
        return np.array([np.vdot(overlaps, np.square(x[:, None] - y)) for x, y in kernels])

    rates = np.concatenate([values, other_values])
    end = -math.log(rates[rates > 0].min())
    start = math.log(0.05 / rates.max())
    scan = end - _SCAN_STEP * np.arange(math.ceil((end - start) / _SCAN_STEP), -1, -1)
    squares, curve = expanded_squares, expanded_squares(scan)
    if curve.max() < _CANCELLED * len(values):
        squares, curve = exact_squares, exact_squares(scan)
    peaks = [_refined(squares, peak, end) for peak in scan[_peaks(curve)]]
    return math.sqrt(exact_squares(np.array(peaks)).max())


def _comes_first(a: Eigensystem, b: Eigensystem) -> bool:
    """An arbitrary order that is always the same: that of the first entries to differ."""
    for first, second in zip(a, b, strict=True):
        differs = first != second
        if differs.any():
            place = differs.argmax()
            return bool(first.flat[place] < second.flat[place])
    return False


def _refined(curve: Callable[[ns.Floats], ns.Floats], peak: float, end: float) -> float:
    """Move to the top of a parabola through three points, ever closer together."""
    for step in _REFINING_STEPS:
        before, here, after = curve(peak + step * np.array([-1, 0, 1])).tolist()
        slope, bend = (after - before) / 2, 2 * here - before - after
        shift = slope / bend if bend > abs(slope) else math.copysign(1, slope)
        peak = min(peak + step * shift, end)
    return peak


def _heat(rates: ns.Floats, log_times: ns.Floats) -> ns.Floats:
    """exp(-t·rate), with a row for each time."""
    with np.errstate(over="ignore"):
        exponents = np.outer(-np.exp(log_times), rates)
    return np.exp(np.maximum(exponents, -200))  # underflow is slow


def _peaks(curve: ns.Floats) -> ns.Ints:
    """The local maxima that refining could make the highest."""
    padded = np.concatenate([[-np.inf], curve, [-np.inf]])
    high = curve >= curve.max() - 0.05 * abs(curve.max())
    peaks = np.flatnonzero(high & (curve > padded[:-2]) & (curve >= padded[2:]))
    return peaks[np.argsort(curve[peaks])[-_MOST_PEAKS:]]


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "diffusion",
            label="GDD",
            paper=10,
            descriptor="laplacian-eigensystem",
            metric=diffusion_gap,
            aligned=True,
            weights=True,
            doc=__doc__,
        )
    ]
