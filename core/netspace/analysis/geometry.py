"""Whether distances behave as those between points do (Shimada et al., section III)."""

import math
from dataclasses import dataclass

import numpy as np
import scipy

from netspace.arrays import Floats

MAX_IN_TRIANGLES = 1500
"""The triangles of this many graphs take seconds. Of a larger set, a sample is checked."""

_ROUNDING = 1e-9


@dataclass(frozen=True)
class Triangles:
    """The check of the triangle inequality."""

    checked: int
    violated: int
    sampled: bool
    """Whether only the triangles among a random part of the graphs were checked."""

    def __str__(self) -> str:
        which = f" (those of {MAX_IN_TRIANGLES:,} graphs drawn at random)" * self.sampled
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
