"""The rules that turn a curve into a verdict. docs/guides/scorecard.md states each in words."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from netspace.common.arrays import Array, Floats

Verdict = Literal["yes", "weak", "no", "not enough data"]
Window = tuple[float, float]

MARGIN = 0.1
"""The share of a curve's range below which a difference is too small to matter."""
_FALSE_ALARMS = 0.01
"""The chance that noise alone makes any two points of a curve differ."""
_FEWEST_BLOCKS = 5
_FEWEST_POINTS = 5


@dataclass(frozen=True)
class Curve:
    """A distance's mean along one parameter, ascending, at the points that have enough pairs."""

    axis: str
    x: Floats
    mean: Floats
    sd: Floats
    sem: Floats
    noise: Floats
    """How far chance could move each mean: about four standard errors."""
    margin: float

    @classmethod
    def of(cls, summary: pd.DataFrame, axis: str, block: int) -> Curve:
        """From one distance's rows of a summary, whose pairs come in independent blocks."""
        blocks = summary["pairs"] // block
        rows = summary.assign(blocks=blocks)[blocks >= _FEWEST_BLOCKS].sort_values(axis)
        x, mean, sd, sem = (rows[name].to_numpy(float) for name in (axis, "mean", "sd", "sem"))
        # Rules pick the highest and lowest points, so the chance is shared among all pairs of them.
        errors = -stdtrit(rows["blocks"].to_numpy(float) - 1, _FALSE_ALARMS / max(len(x), 1) ** 2)
        span = float(np.ptp(mean)) if len(x) else 0.0
        return cls(axis, x, mean, sd, sem, errors * sem + 1e-9 * span, MARGIN * span)

    @cached_property
    def above(self) -> Array:
        """Whether point i is above point j by more than their noise."""
        return np.asarray(self._gaps > np.hypot.outer(self.noise, self.noise))

    @cached_property
    def clearly_above(self) -> Array:
        """Whether point i is above point j by more than their noise, and by the margin."""
        return np.asarray(self.above & (self._gaps > self.margin))

    @property
    def _gaps(self) -> Floats:
        return np.subtract.outer(self.mean, self.mean)

    def among(self, window: Window) -> Array:
        """Which points lie in a window, its ends included."""
        return (window[0] <= self.x) & (self.x <= window[1])

    def highest(self, window: Window = (-np.inf, np.inf)) -> int:
        return int(np.where(self.among(window), self.mean, -np.inf).argmax())

    def place(self, point: int) -> str:
        return f"{self.axis} = {self.x[point]:.3g}"

    def of_spread(self) -> Curve:
        """The standard deviation as a curve, with the mean's margin and noise."""
        return replace(self, mean=self.sd)

    def upside_down(self) -> Curve:
        return replace(self, mean=-self.mean)


class Finding(NamedTuple):
    verdict: Verdict
    evidence: str
    trend: str = ""


def judge(curve: Curve, rule: str, **settings: Any) -> Finding:
    """Apply a rule, if the curve has a shape to judge and points in each of the rule's windows."""
    if len(curve.x) < _FEWEST_POINTS:
        return Finding("not enough data", f"only {len(curve.x)} points have enough pairs")
    for low, high in windows(settings):
        if not curve.among((low, high)).any():
            span = f"{curve.axis} = {low:g} to {high:g}"
            return Finding("not enough data", f"no point from {span} has enough pairs")
    if np.ptp(curve.mean) <= MARGIN * curve.mean.max():
        return Finding("no", "the curve is flat")
    if not curve.clearly_above.any():
        return Finding("not enough data", "the curve is lost in its noise")
    return RULES[rule](curve, **settings)


def windows(settings: dict[str, Any]) -> list[Window]:
    """The stretches of the axis that a rule is about."""
    return [settings[name] for name in ("within", "against") if name in settings]


def symmetry(curve: Curve, about: float) -> Finding:
    """Whether the curve matches its mirror image."""
    mirror = 2 * about - curve.x
    both = (curve.x[0] - 1e-9 <= mirror) & (mirror <= curve.x[-1] + 1e-9)
    if both.sum() < _FEWEST_POINTS:
        return Finding("not enough data", f"too few points on both sides of {about:g}")
    # Both are measured in margins.
    gaps = np.abs(curve.mean - np.interp(mirror, curve.x, curve.mean))[both] / curve.margin
    noise = np.hypot(curve.noise, np.interp(mirror, curve.x, curve.noise))[both] / curve.margin
    evidence = f"it is off its mirror image by up to {gaps.max() * MARGIN:.0%} of its range"
    largest_real_gap = gaps[gaps > noise].max(initial=0)
    if largest_real_gap > 1:
        return Finding("no" if largest_real_gap > 2 else "weak", evidence)
    if np.median(noise) > 2 or gaps.max() > 2:
        return Finding("not enough data", "the noise could hide an asymmetry")
    return Finding("yes", evidence)


def trend(curve: Curve) -> Finding:
    """Whether the curve moves one way."""
    rises, falls = np.tril(curve.clearly_above).any(), np.triu(curve.clearly_above).any()
    ends = f"from {curve.mean[0]:.3g} to {curve.mean[-1]:.3g}"
    if rises and falls:
        return Finding("weak", f"it both rises and falls, {ends}", "both ways")
    way = "rises" if rises else "falls"
    return Finding("yes", f"it {way} {ends}", way)


def peak(curve: Curve, within: Window, around: Window) -> Finding:
    """Whether the maximum is `within` a window, and stands above all that is not `around` it."""
    top, best = curve.highest(), curve.highest(within)
    evidence = f"the maximum is at {curve.place(top)}"
    if curve.above[top, best]:
        return Finding("no", evidence)
    over_distant = curve.above[best, ~curve.among(around)]
    if top == best and over_distant.all():
        return Finding("yes", evidence)
    if 2 * over_distant.sum() > len(over_distant):
        rival = "a distant point" if top == best else curve.place(best)
        return Finding("weak", f"{evidence}, but {rival} is as high")
    verdict: Verdict = "no" if curve.noise[best] < curve.margin else "not enough data"
    return Finding(verdict, f"{curve.place(best)} does not stand out from the rest")


def landmark(curve: Curve, within: Window, around: Window) -> Finding:
    """Whether the curve peaks at a transition, or else shows some other sign of it."""
    maximum = peak(curve, within, around)
    if maximum.verdict in ("yes", "weak"):
        return maximum
    turns = {
        "a local maximum": curve,
        "a local minimum": curve.upside_down(),
        "a peak in the standard deviation": curve.of_spread(),
    }
    for sign, turned in turns.items():
        best = turned.highest(within)
        if _is_summit(turned, best, around):
            return Finding("weak", f"{sign} at {curve.place(best)}")
    first, last = np.flatnonzero(curve.among(within))[[0, -1]]
    drop = (curve.mean[first] - curve.mean[last]) / curve.margin
    if curve.above[first, last] and drop > 2:
        return Finding("weak", f"it falls by {drop * MARGIN:.0%} of its range there")
    return maximum


def _is_summit(curve: Curve, point: int, around: Window) -> bool:
    """Whether the curve clearly falls on each side of a point, nearby, before it climbs higher."""
    lower = curve.clearly_above[point] & curve.among(around)
    for outward in (range(point - 1, -1, -1), range(point + 1, len(curve.x))):
        before_climb = takewhile(lambda other: curve.mean[other] <= curve.mean[point], outward)
        if not any(lower[other] for other in before_climb):
            return False
    return True


def decay(curve: Curve, within: Window) -> Finding:
    """Whether the curve only falls, from its start or from a maximum `within` a window."""
    highest, top = curve.highest(), curve.highest(within)
    if curve.above[highest, top]:
        return Finding("no", f"the maximum is at {curve.place(highest)}")
    rises = np.tril(curve.clearly_above)
    if rises[top:, top:].any() or curve.mean[top] - curve.mean[-1] <= curve.margin:
        return Finding("no", f"it does not keep falling after {curve.place(top)}")
    if highest != top or not curve.above[top, -1]:
        return Finding("not enough data", f"its fall after {curve.place(top)} is within the noise")
    if rises.any():
        return Finding("weak", f"it falls only after a maximum at {curve.place(top)}")
    return Finding("yes", f"it falls from {curve.mean[top]:.3g} to {curve.mean[-1]:.3g}")


def excess(curve: Curve, within: Window, against: Window) -> Finding:
    """Whether the curve reaches higher `within` one window than in another."""
    high, low = curve.highest(within), curve.highest(against)
    evidence = " against ".join(
        f"{curve.mean[point]:.3g} at {curve.place(point)}" for point in (high, low)
    )
    if curve.above[high, low]:
        return Finding("yes" if curve.clearly_above[high, low] else "weak", evidence)
    if curve.mean[high] - curve.mean[low] > curve.margin:
        return Finding("not enough data", f"{evidence} is within the noise")
    return Finding("no", evidence)


RULES: dict[str, Callable[..., Finding]] = {
    rule.__name__: rule for rule in (symmetry, trend, peak, landmark, decay, excess)
}
