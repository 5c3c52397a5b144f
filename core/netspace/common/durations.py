"""Units and lengths of time."""

from dataclasses import dataclass
from typing import Literal

import pandas as pd

from netspace.common.errors import unknown

_SPELLINGS = {
    pd.Timedelta(nanoseconds=1): "ns nanosecond nanoseconds",
    pd.Timedelta(microseconds=1): "us µs microsecond microseconds",
    pd.Timedelta(milliseconds=1): "ms millisecond milliseconds",
    pd.Timedelta(seconds=1): "s sec secs second seconds",
    pd.Timedelta(minutes=1): "m min mins minute minutes",
    pd.Timedelta(hours=1): "h hr hrs hour hours",
    pd.Timedelta(days=1): "d day days",
    pd.Timedelta(weeks=1): "w week weeks",
}


def seconds_in(length: pd.Timedelta) -> float:
    """Unlike `total_seconds`, this keeps nanoseconds."""
    return length / pd.Timedelta(seconds=1)


UNITS = {word: seconds_in(unit) for unit, words in _SPELLINGS.items() for word in words.split()}
"""Seconds by unit. Months and years have no fixed length."""


def unit_seconds(unit: str) -> float:
    """The seconds in a unit, however it is spelled."""
    if unit.lower() not in UNITS:
        raise unknown("unit of time", unit, ["ns", "us", "ms", "s", "min", "h", "days", "weeks"])
    return UNITS[unit.lower()]


def _counted(count: float, unit: str) -> str:
    return f"1 {unit}" if count == 1 else f"{count:,.10g} {unit}s"


def duration_text(seconds: float) -> str:
    """In the largest unit that divides it, up to hours for as long as people count in those.

    >>> duration_text(86_400), duration_text(5400), duration_text(604_800)
    ('24 hours', '90 minutes', '7 days')
    """
    units = ["day", "hour", "minute"] if seconds > 2 * UNITS["day"] else ["hour", "minute"]
    for unit in units:
        if seconds >= 1 and round(seconds, 6) % UNITS[unit] == 0:
            return _counted(seconds / UNITS[unit], unit)
    return _counted(seconds, "second")


@dataclass(frozen=True)
class Window:
    """A length of time: in seconds if it is `timed`, and otherwise a count of its `unit`."""

    length: float
    timed: bool
    unit: Literal["time unit", "month", "snapshot"] = "time unit"
    calendar: bool = False
    """Windows begin where the calendar's do, such as at midnight, and not at the first contact."""

    def text(self, count: int = 1) -> str:
        """The length of so many windows, in words."""
        length = count * self.length
        if self.unit == "month" and length % 12 == 0:
            return _counted(length / 12, "year")
        return duration_text(length) if self.timed else _counted(length, self.unit)


def date_text(time: object) -> str:
    """A time without the zeros that end it, or a snapshot's name.

    >>> date_text(pd.Timestamp("2024-05-01")), date_text(pd.Timestamp("2024-05-01 09:30"))
    ('2024-05-01', '2024-05-01 09:30')
    """
    if isinstance(time, pd.Timestamp):
        return str(time).removesuffix(":00").removesuffix(" 00:00")
    return f"{time:.15g}" if isinstance(time, float) else str(time)
