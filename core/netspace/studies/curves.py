"""A distance's mean along one parameter, and which differences along it are real."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from netspace.common.arrays import Array, Floats
from netspace.plugins.points import DESIGNS

Window = tuple[float, float]

MARGIN = 0.1
"""The share of a curve's range below which a difference is too small to matter."""
_FALSE_ALARMS = 0.01
"""The chance that noise alone makes any two points of a curve differ."""
_FEWEST_BLOCKS = 5


@dataclass(frozen=True)
class Curve:
    """The points that have enough pairs, in ascending order of `x`."""

    axis: str
    x: Floats
    mean: Floats
    sd: Floats
    sem: Floats
    noise: Floats
    """How far chance could move each mean: about four standard errors."""
    margin: float

    @classmethod
    def of(cls, summary: pd.DataFrame, axis: str) -> Curve:
        """From one distance's rows of a summary."""
        blocks = summary["pairs"] // summary["design"].map(lambda name: DESIGNS[name].block)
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
