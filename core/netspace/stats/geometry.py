"""Whether distances behave as those between points do (Shimada et al., section III)."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from netspace.common.arrays import Floats

MAX_IN_TRIANGLES = 1500
"""The triangles of this many graphs take seconds. Of a larger set, a sample is checked."""

_ROUNDING = 1e-9
_CELLS_A_BLOCK = 1 << 16
"""Rows are taken in blocks that stay in the cache."""
_DENSE_UP_TO = 200


@dataclass(frozen=True)
class Triangles:
    """The check of the triangle inequality."""

    checked: int
    violated: int
    sampled: bool
    """Whether only the triangles among a random part of the graphs were checked."""

    def __str__(self) -> str:
        which = f" (those of {MAX_IN_TRIANGLES:,} graphs drawn at random)" if self.sampled else ""
        verdict = f"fails in {self.violated:,} of" if self.violated else "holds in all"
        return f"the triangle inequality {verdict} {self.checked:,} triangles{which}"


def check_triangles(distances: Floats) -> Triangles:
    """Count the triples in which one side is longer than the other two together."""
    if sampled := len(distances) > MAX_IN_TRIANGLES:
        chosen = np.random.default_rng(0).choice(len(distances), MAX_IN_TRIANGLES, replace=False)
        distances = distances[np.ix_(chosen, chosen)]
    slack = _ROUNDING * distances.max()
    violated = sum(
        int(np.count_nonzero(row + distances[i + 1 :] < row[i + 1 :, None] - slack))
        for i, row in enumerate(distances)
    )
    return Triangles(math.comb(len(distances), 3), violated, sampled)


def euclidean_correction(distances: Floats) -> float:
    """κ of Eq. S3: the largest eigenvalue of PDP, or 0 if that is only rounding."""
    largest = float(scipy.linalg.eigvalsh(centred(distances).T, overwrite_a=True)[-1])
    return largest if largest > _ROUNDING * distances.max() else 0.0


def centred(matrix: Floats) -> Floats:
    """PMP, where P is the centring matrix of Eq. S2."""
    result: Floats = matrix - matrix.mean(axis=0)
    result -= result.mean(axis=1, keepdims=True)
    return result


def scale(distances: Floats) -> tuple[Floats, float]:
    """The points that descent on the stress reaches from the classical ones, and their stress."""
    if not distances.any():
        return np.zeros((len(distances), 2)), 0.0
    unit = distances.max()
    target = distances / unit
    found = scipy.optimize.minimize(
        _misfit,
        classical_scaling(target).ravel(),
        args=(target,),
        jac=True,
        method="L-BFGS-B",
        options={"ftol": 1e-10, "gtol": 1e-12, "maxiter": 1000},
    )
    stress = math.sqrt(found.fun / np.vdot(target, target))
    return unit * _upright(found.x.reshape(-1, 2)), stress


def classical_scaling(distances: Floats) -> Floats:
    """Torgerson's solution, shaken a little: descent cannot part points that start as one."""
    rng = np.random.default_rng(0)
    products = centred(-0.5 * distances**2)
    if len(products) <= _DENSE_UP_TO:
        values, vectors = np.linalg.eigh(products)
    else:
        start = rng.normal(size=len(products))
        values, vectors = scipy.sparse.linalg.eigsh(products, 2, which="LA", v0=start, tol=1e-9)
    points: Floats = vectors[:, -2:] * np.sqrt(values[-2:].clip(0))
    return points + rng.normal(scale=1e-9, size=points.shape)


def _misfit(flat: Floats, target: Floats) -> tuple[float, Floats]:
    """The sum of squared errors over ordered pairs, and its gradient."""
    points = flat.reshape(-1, 2)
    total, gradient = 0.0, np.empty_like(points)
    step = max(1, _CELLS_A_BLOCK // len(points))
    for start in range(0, len(points), step):
        rows = slice(start, start + step)
        apart = scipy.spatial.distance.cdist(points[rows], points)
        errors = apart - target[rows]
        total += np.vdot(errors, errors)
        pulls = np.divide(errors, apart, out=apart, where=apart > 0)
        gradient[rows] = 4 * (pulls.sum(axis=1, keepdims=True) * points[rows] - pulls @ points)
    return total, gradient.ravel()


def _upright(points: Floats) -> Floats:
    """Centred, widest along x, and with each axis's longer tail on its positive side."""
    points = points - points.mean(axis=0)
    turned: Floats = points @ np.linalg.eigh(points.T @ points)[1][:, ::-1]
    turned[:, (turned**3).sum(axis=0) < 0] *= -1
    return turned
