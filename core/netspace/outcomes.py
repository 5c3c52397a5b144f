"""What evaluating gives: for each pair and distance, a value or the reason that there is none."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from netspace.arrays import Array, Floats
from netspace.errors import Failed, NoValue, TooLarge, Undefined, one_line

_ERRORS = {error.status: error for error in (Undefined, TooLarge, Failed)}


class Estimate(NamedTuple):
    """What an approximate metric returns: a value and the size of its random error."""

    value: float
    noise: float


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
