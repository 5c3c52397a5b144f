"""The test for a jump within one stretch of a series, from its distances alone.

Minus the distances act as inner products of points. A jump then adds a multiple of the outer
product of a step with itself. What depends only on the lag (persistence, a steady drift) or on one
snapshot (its size) is regressed out first, so that neither can pass for a jump.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from netspace.common.arrays import Floats, Ints

SHORTEST_SIDE = 3
"""The snapshots that a jump needs on either side."""

_JUMP_SHARE, _LONG_STRETCH = 0.1, 40
"""A transition that takes this share of a long stretch is still a jump, as seen from that far."""
_RAMP_SHARES = 0.45, 0.7
_SHORTEST_RAMP = 6
_MARGIN = 1.6
"""The standard errors by which a jump must fit better than every gradual transition."""
_LEAST_Z = 2.5
"""No smaller score survives the adjustment for many tests, so the rest of the work is skipped."""
_PERSISTENCES = 0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.99
"""Those that are tried for the snapshots' course along one line."""


@dataclass(frozen=True)
class Jump:
    """The first snapshot after a jump, by its position in the stretch, and the plain p-value."""

    position: int
    p_value: float


def best_jump(
    distances: Floats, intervals: Floats, persistence: float, rounding: float
) -> Jump | None:
    """The likeliest jump, unless it is weak, near an end, or no better than a gradual change.

    `intervals` are the times between successive snapshots, in units of the usual one.
    """
    length = len(distances)
    residuals, by_lag = _regress(whitened(-distances, persistence))
    jumps = _shapes(length, persistence, jump_width(length))
    position = jumps.best(residuals)
    if min(position, length - position) < max(SHORTEST_SIDE, length // 6):
        return None

    pattern, pattern_by_lag = _regress(jumps.pattern(position))
    size = np.vdot(pattern, residuals)
    noise = residuals - size * pattern
    error = max(_standard_error(pattern, noise), rounding)
    covariance = _centred(by_lag - size * pattern_by_lag)
    # Rows add up to more where the noise has a slow part that is not a matter of the lag.
    error_by_rows = np.sqrt(2) * np.linalg.norm((pattern * noise).sum(axis=1))
    z = size / max(error * _inflation(pattern, covariance, error), error_by_rows)
    if z < _LEAST_Z:
        return None

    with_jump = covariance + size * jumps.pattern(position)
    for share in _RAMP_SHARES:
        ramps = _shapes(length, persistence, max(share * length, _SHORTEST_RAMP))
        for middle in {position, ramps.best(residuals)}:
            contrast = pattern - _regress(ramps.pattern(middle))[0]
            contrast /= np.linalg.norm(contrast)
            if np.vdot(contrast, residuals) < _MARGIN * error * _inflation(
                contrast, with_jump, error
            ):
                return None
    steps = _shapes(length, persistence, 0)
    if steps.fits(residuals).max() > size:
        position = steps.best(residuals)
    along = _p_value_along_jump(distances, intervals, position)
    return Jump(position, max(_p_value(z, noise), along))


def jump_width(length: int) -> float:
    """The snapshots over which a jump may be spread in a stretch of this length."""
    return _JUMP_SHARE * length if length >= _LONG_STRETCH else 0


def whitened(products: Floats, persistence: float) -> Floats:
    """The inner products of what is new in each snapshot."""
    return _news(_news(products, persistence).T, persistence)


def _news(rows: Floats, persistence: float) -> Floats:
    """Each entry less a share of the one before it. The first stands in for its own."""
    return rows - persistence * np.column_stack([rows[:, 0], rows[:, :-1]])


@dataclass(frozen=True)
class _Shapes:
    """A whitened transition at each position, scaled so that its regressed pattern has norm 1."""

    rows: Floats

    def pattern(self, position: int) -> Floats:
        return np.outer(self.rows[position], self.rows[position])

    def fits(self, residuals: Floats) -> Floats:
        return np.asarray(((self.rows @ residuals) * self.rows).sum(axis=1))

    def best(self, residuals: Floats) -> int:
        return int(self.fits(residuals).argmax())


@lru_cache(maxsize=512)
def _shapes(length: int, persistence: float, width: float) -> _Shapes:
    """Linear transitions of this width, or steps for a width of 0.

    Where edges persist, a new law shows only as they turn over, so the shapes lag a little.
    """
    since = np.arange(length) - np.arange(length)[:, None] + 1
    delay = min(persistence, 0.6)
    if width:
        levels = np.clip((since - 0.5 - delay) / width, -0.5, 0.5)
    else:
        levels = 1 - (0.7 * delay) ** since.clip(0)
    rows = _news(levels, persistence)
    rows -= rows.mean(axis=1, keepdims=True)
    norms = np.array([np.linalg.norm(_regress(np.outer(row, row))[0]) for row in rows])
    norms[[0, 1, -1]] = np.inf  # a side with one snapshot has no pair to compare with
    return _Shapes(rows / np.sqrt(norms)[:, None])


def _regress(products: Floats) -> tuple[Floats, Floats]:
    """Fit an effect for each lag and each snapshot. Returns the residuals and the lags' part."""
    lags, counts, meetings, inverse = _design(len(products))
    by_lag = np.bincount(lags.ravel(), products.ravel()) / counts
    by_snapshot = inverse @ (products.sum(axis=1) - products.diagonal() - meetings @ by_lag)
    by_lag -= 2 * (by_snapshot @ meetings) / counts
    by_lag[0] -= 2 * by_snapshot.mean()
    fitted = by_lag[lags]
    residuals = products - fitted - by_snapshot - by_snapshot[:, None]
    np.fill_diagonal(residuals, 0)
    return residuals, fitted


@lru_cache(maxsize=128)
def _design(length: int) -> tuple[Ints, Ints, Floats, Floats]:
    """The normal equations of `_regress`, with the lags' effects eliminated.

    `meetings` counts each snapshot's pairs at each lag.
    """
    lags = np.abs(np.arange(length) - np.arange(length)[:, None])
    counts = np.bincount(lags.ravel())
    meetings = np.array([np.bincount(row, minlength=length) for row in lags], dtype=float)
    meetings[:, 0] = 0
    normal = (length - 2) * np.eye(length) + 1 - 2 * (meetings / counts) @ meetings.T
    return lags, counts, meetings, np.linalg.pinv(normal, 1e-9, hermitian=True)


def _centred(products: Floats) -> Floats:
    columns = products - products.mean(axis=0)
    return np.asarray(columns - columns.mean(axis=1, keepdims=True))


def _degrees_of_freedom(length: int) -> int:
    """The pairs, less the effects of the lags and the snapshots, and the jump."""
    return length * (length - 1) // 2 - 2 * length + 2


def _standard_error(pattern: Floats, noise: Floats) -> float:
    """For uncorrelated cells. Those that the pattern weighs most may be noisier than the rest."""
    cells, squares = len(noise) * (len(noise) - 1), noise**2
    variance = max(np.vdot(pattern**2, squares), squares.sum() / cells)
    return float(np.sqrt(variance * cells / _degrees_of_freedom(len(noise))))


def _inflation(pattern: Floats, covariance: Floats, error: float) -> float:
    """How much the dependence that whitening leaves, such as a drift, adds to a standard error."""
    product = pattern @ covariance
    level = max(np.trace(covariance) / (len(covariance) - 1), error)
    return float(np.sqrt(max(1, np.vdot(product, product.T) / level**2)))


def _p_value(z: float, noise: Floats) -> float:
    """The score is normal if snapshots vary in many ways at once, and like χ² if in only a few.

    The third moment of the noise tells how many, though a short stretch cannot show that it is 0.
    """
    length = len(noise)
    skew = np.vdot(noise @ noise, noise) / (np.linalg.norm(noise) ** 3 or 1)
    ways = 1 / np.clip(skew, 3 / length, 1) ** 2
    skewed = scipy.special.fdtrc(ways, ways * (length - 3), 1 + z * np.sqrt(2 / ways))
    return float(max(skewed, scipy.special.stdtr(_degrees_of_freedom(length), -z)))


def _p_value_along_jump(distances: Floats, intervals: Floats, position: int) -> float:
    """The F test of the jump against an autoregression, on the line that joins its two sides.

    A series that wanders in only a few ways lingers on each side of a level that it has crossed,
    which leaves blocks as a jump does. Its course along that line shows the difference.
    """
    length, squares = len(distances), distances**2
    course = squares[:, :position].mean(axis=1) - squares[:, position:].mean(axis=1)
    since = np.arange(length) - position + 0.5
    jumps = [np.clip(since / width, -0.5, 0.5) for width in {1, jump_width(length) or 1}]
    drift = [np.ones(length), np.append(0, intervals.cumsum())]
    without = _misfit(course, drift, intervals)
    with_jump = min(_misfit(course, [*drift, jump], intervals) for jump in jumps)
    freedom = length - 4
    f = freedom * max(0, without - with_jump) / (with_jump or np.finfo(float).eps)
    return float(scipy.special.fdtrc(1, freedom, f))


def _misfit(course: Floats, terms: list[Floats], intervals: Floats) -> float:
    """The sum of squares that the terms leave, under the likeliest autoregressive noise."""
    columns = np.column_stack([*terms, course])
    misfits = []
    for persistence in _PERSISTENCES:
        kept = np.append(0, persistence**intervals)[:, None]
        spreads = np.sqrt(1 - kept**2).clip(1e-6)
        news = (columns - kept * np.roll(columns, 1, axis=0)) / spreads
        residual = np.linalg.qr(news).R[-1, -1]  # of the last column, given the others
        # The likelihood charges for a wide spread, which makes any residual look small.
        misfits.append((residual * np.exp(np.log(spreads).mean())) ** 2)
    return float(min(misfits))
