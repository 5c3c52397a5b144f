"""Units and lengths of time."""

from dataclasses import dataclass

from netspace.common.errors import unknown

_SPELLINGS = {
    1e-9: "ns nanosecond",
    1e-6: "us µs microsecond",
    1e-3: "ms millisecond",
    1.0: "s sec second",
    60.0: "m min minute",
    3600.0: "h hr hour",
    86_400.0: "d day",
    604_800.0: "w week",
}
UNITS = {
    spelling: seconds
    for seconds, words in _SPELLINGS.items()
    for word in words.split()
    for spelling in (word, f"{word}s" if len(word) > 2 else word)
}
"""Seconds by unit. Months and years have no fixed length."""


def unit_seconds(unit: str) -> float:
    if unit.lower() not in UNITS:
        raise unknown("unit of time", unit, ["ns", "us", "ms", "s", "min", "h", "days", "weeks"])
    return UNITS[unit.lower()]


def duration_text(seconds: float) -> str:
    """In the largest unit that divides it, up to hours for as long as people count in those.

    >>> duration_text(86_400), duration_text(5400), duration_text(604_800)
    ('24 hours', '90 minutes', '7 days')
    """
    units = ["day"] * (seconds > 2 * UNITS["day"]) + ["hour", "minute"]
    unit = next(
        (it for it in units if round(seconds, 6) % UNITS[it] == 0 < round(seconds)), "second"
    )
    count = seconds / UNITS[unit]
    return f"{count:,.10g} {unit}" + "s" * (count != 1)


@dataclass(frozen=True)
class Window:
    """A length of time: in seconds if it is `timed`, and otherwise in the contacts' own units."""

    length: float
    timed: bool

    def text(self, count: int = 1) -> str:
        """The length of so many windows, in words."""
        length = count * self.length
        return (
            duration_text(length)
            if self.timed
            else f"{length:,.10g} time unit" + "s" * (length != 1)
        )
