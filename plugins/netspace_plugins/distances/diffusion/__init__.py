"""Graph diffusion: the largest ‖exp(-tL) - exp(-tL′)‖ for t from 0 to 1/λ.

λ is the smallest non-zero eigenvalue of either Laplacian; on nearly empty graphs the end of that
window sets the value. Two edgeless graphs are 0 apart. It sees only the moment of greatest
difference, and depends strongly on the relative units of any weights.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "diffusion"), 4)
0.6651

Source: Hammond, Gur and Johnson, IEEE GlobalSIP (2013); Hartle et al. (2020), SI B9.
"""

import math

import numpy as np

import netspace as ns

Eigensystem = tuple[ns.Floats, ns.Floats]

_SCAN_STEP = 0.25
"""In log t. Every term of the norm changes smoothly on that scale."""
_ZOOM = np.linspace(-1, 1, 17)


@ns.metric("diffusion-gap", kinds=["eigensystem"])
def diffusion_gap(a: Eigensystem, b: Eigensystem) -> float:
    """The largest Frobenius distance between two heat kernels."""
    (values, vectors), (other_values, other_vectors) = a, b
    if len(values) != len(other_values):
        raise ns.Undefined("the graphs have different numbers of nodes")
    if np.array_equal(values, other_values) and np.array_equal(vectors, other_vectors):
        return 0.0
    overlaps = np.square(vectors.T @ other_vectors)

    def heat(rates: ns.Floats, log_times: ns.Floats) -> ns.Floats:
        return np.exp(np.maximum(-np.exp(log_times)[:, None] * rates, -200))  # underflow is slow

    def squared_norms(log_times: ns.Floats) -> ns.Floats:
        x, y = heat(values, log_times), heat(other_values, log_times)
        norms: ns.Floats = np.vecdot(x, x) + np.vecdot(y, y) - 2 * np.vecdot(x @ overlaps, y)
        return norms

    def exact_norm(log_time: float) -> float:
        """From the unexpanded sum, which does not cancel."""
        at = np.array([log_time])
        gaps = heat(values, at).T - heat(other_values, at)
        return math.sqrt(np.vdot(overlaps, np.square(gaps, out=gaps)))

    rates = np.concatenate([values, other_values])
    end = -math.log(rates[rates > 0].min())
    start = math.log(0.05 / rates.max())
    scan = end - _SCAN_STEP * np.arange(math.ceil((end - start) / _SCAN_STEP), -1, -1)
    best = 0.0
    for peak in scan[_peaks(squared_norms(scan))]:
        for width in _SCAN_STEP / 8.0 ** np.arange(4):
            nearby = np.minimum(peak + width * _ZOOM, end)
            peak = nearby[squared_norms(nearby).argmax()]
        best = max(best, exact_norm(peak))
    return best


def _peaks(curve: ns.Floats) -> ns.Ints:
    """The local maxima that refining could make the highest."""
    padded = np.concatenate([[-np.inf], curve, [-np.inf]])
    high = curve >= curve.max() - 0.05 * abs(curve.max())
    return np.flatnonzero(high & (curve > padded[:-2]) & (curve >= padded[2:]))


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
