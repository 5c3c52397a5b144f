"""What evaluating gives: for each pair and distance, a value or the reason that there is none."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from netspace.arrays import Array, Floats
from netspace.errors import Failed, NoValue, TooLarge, Undefined, one_line

_ERRORS = {error.status: error for error in (Undefined, TooLarge, Failed)}


RESOLUTION = 2
"""An estimate tells two graphs apart when it is more than this many times its noise."""


class Estimate(float):
    """An approximate distance, with the typical size of its error as `noise`."""

    noise: float

    def __new__(cls, value: float, noise: float = 0.0) -> Estimate:
        estimate = super().__new__(cls, value)
        estimate.noise = float(noise)
        return estimate

    @property
    def resolved(self) -> bool:
        """Whether it stands clear of its noise, and so tells the graphs apart."""
        return self > RESOLUTION * self.noise


@dataclass(frozen=True)
class Gap:
    """Why there is no value. Unlike an exception it holds no frames, and always pickles."""

    status: str
    note: str

    @classmethod
    def of(cls, error: BaseException, culprit: str) -> Gap:
        """The gap that an exception from a plugin leaves."""
        if isinstance(error, NoValue):
            return cls(error.status, one_line(error))
        if isinstance(error, MemoryError):
            return cls(TooLarge.status, f"{culprit} ran out of memory")
        return cls(Failed.status, f"{culprit} raised {one_line(error)}")

    def error(self, label: str) -> NoValue:
        state = {Undefined.status: "is undefined", TooLarge.status: "is past its limit"}
        return _ERRORS[self.status](f"{label} {state.get(self.status, 'failed')}: {self.note}")


@dataclass(frozen=True)
class Outcomes:
    """Arrays with a row for each pair and a column for each distance."""

    values: Floats
    """NaN where there is a gap, or where nothing has been evaluated."""
    noises: Floats
    """NaN for exact values."""
    gaps: Array
    """A `Gap` or None."""

    @classmethod
    def empty(cls, pairs: int, distances: int) -> Outcomes:
        shape = pairs, distances
        return cls(np.full(shape, np.nan), np.full(shape, np.nan), np.empty(shape, dtype=object))

    def __getitem__(self, cells: Any) -> Outcomes:
        return Outcomes(self.values[cells], self.noises[cells], self.gaps[cells])

    def __setitem__(self, cells: Any, other: Outcomes) -> None:
        self.values[cells], self.noises[cells] = other.values, other.noises
        self.gaps[cells] = other.gaps

    def having(self, status: str) -> Array:
        """Which cells have a gap with this status."""
        found = np.isnan(self.values)
        found[found] = [gap is not None and gap.status == status for gap in self.gaps[found]]
        return found

    @property
    def settled(self) -> Array:
        """Which cells are final: those with a value, and the undefined."""
        settled: Array = ~np.isnan(self.values) | self.having(Undefined.status)
        return settled


def agree(first: Sequence[float | None], second: Sequence[float | None]) -> bool:
    """Whether two lists of readings are the same up to rounding. None agrees with anything."""
    return len(first) == len(second) and all(
        a is None or b is None or math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-7)
        for a, b in zip(first, second, strict=True)
    )
