"""What evaluating gives: for each pair and distance, a value or the reason that there is none."""

from __future__ import annotations

import math
import pickle
import traceback
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from netspace.common.arrays import Array, Floats
from netspace.common.errors import Failed, NoValue, TooLarge, Undefined, describe_fault, one_line

RESOLUTION = 2
"""An estimate tells two graphs apart when it is more than this many times its noise."""

_ERRORS = {error.status: error for error in (Undefined, TooLarge, Failed)}
_VERBS = {
    Undefined.status: "is undefined",
    TooLarge.status: "is past its limit",
    Failed.status: "failed",
}


class Estimate(float):
    """An approximate distance: a float that knows the typical size of its error.

    Parameters
    ----------
    value : float
        The estimate.
    noise : float, default 0
        The typical size of its error, which stays available as the attribute `noise`.
    """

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
class Missing:
    """Why a value is missing. Unlike an exception, it always pickles."""

    status: str
    note: str
    cause: BaseException | None = field(default=None, compare=False, repr=False)
    """What a plugin raised, if it failed in this run."""

    @classmethod
    def from_error(cls, error: BaseException, plugin: str) -> Missing:
        """What an exception means, given the plugin that raised it, as in "the metric jsd"."""
        if isinstance(error, Undefined | TooLarge):
            return cls(error.status, one_line(error))
        if isinstance(error, MemoryError):
            return cls(TooLarge.status, f"{plugin} ran out of memory")
        return cls(Failed.status, f"{plugin} raised {describe_fault(error)}", error)

    def error(self, label: str) -> NoValue:
        """The exception for a caller that needs the value of the distance with this label."""
        error = _ERRORS[self.status](f"{label} {_VERBS[self.status]}: {self.note}")
        error.__cause__ = self.cause
        return error

    def __reduce__(self) -> tuple[Any, ...]:
        return Missing, (self.status, self.note, self.cause and _portable(self.cause))


def _portable(error: BaseException) -> BaseException:
    """A copy of an exception that pickles, with its traceback, which does not, as a note."""
    if error.__traceback__ is None:  # it is such a copy
        return error
    try:
        copy: BaseException = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(one_line(error))
    copy.add_note("It was raised on a worker:\n" + "".join(traceback.format_exception(error)))
    return copy


@dataclass(frozen=True)
class Outcomes:
    """Arrays with a row for each pair and a column for each distance."""

    values: Floats
    """NaN where the value is missing, or where nothing has been evaluated."""
    noises: Floats
    """NaN for exact values."""
    missing: Array
    """A `Missing` or None."""

    @classmethod
    def empty(cls, pairs: int, distances: int) -> Outcomes:
        shape = pairs, distances
        return cls(np.full(shape, np.nan), np.full(shape, np.nan), np.empty(shape, dtype=object))

    def __getitem__(self, cells: Any) -> Outcomes:
        return Outcomes(self.values[cells], self.noises[cells], self.missing[cells])

    def __setitem__(self, cells: Any, other: Outcomes) -> None:
        self.values[cells] = other.values
        self.noises[cells] = other.noises
        self.missing[cells] = other.missing

    def having(self, status: str) -> Array:
        """Which cells lack a value, with this status."""
        found = np.isnan(self.values)
        found[found] = self.missing[found].astype(bool)
        found[found] = [reason.status == status for reason in self.missing[found]]
        return found

    def readings(self) -> list[float | None]:
        """For `agree`. Undefined reads as -1. A failure says nothing, since it may be mended."""
        numbers = np.where(self.having(Undefined.status), -1, self.values).ravel().tolist()
        return [None if math.isnan(number) else number for number in numbers]

    @property
    def final(self) -> Array:
        """Which cells never need evaluating again: those with a value, and the undefined."""
        final: Array = ~np.isnan(self.values) | self.having(Undefined.status)
        return final


def agree(first: Sequence[float | None], second: Sequence[float | None]) -> bool:
    """Whether two lists of readings are the same up to rounding. None agrees with anything."""
    return len(first) == len(second) and all(
        a is None or b is None or math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-7)
        for a, b in zip(first, second, strict=True)
    )
