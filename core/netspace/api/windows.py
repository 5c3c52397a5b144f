"""The windows of a temporal network: how long they are, and when each begins."""

import logging
import math
import re
from dataclasses import replace
from datetime import date, timedelta
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from netspace.common.arrays import Floats, Ints
from netspace.common.durations import UNITS, Window, date_text, seconds_in, unit_seconds
from netspace.common.errors import InputError, require
from netspace.graph.labels import sort_labels
from netspace.io.contacts import Contacts
from netspace.stats.periods import MAX_STEPS

WindowLike = str | float | timedelta | np.timedelta64
TimeLike = str | float | date | np.datetime64

_TERM = re.compile(r"(\d*\.?\d+(?:e[-+]?\d+)?)\s*([a-zA-Zµ]*)\s*")
_ISO_DATE = re.compile(r"\d{4}(-\d\d(-\d\d([ T].+)?)?)?")
_MONTH_SPELLINGS = {1: "mo mon month months", 3: "q quarter quarters", 12: "y yr yrs year years"}
_MONTHS = {word: count for count, words in _MONTH_SPELLINGS.items() for word in words.split()}
_CALENDAR_WORDS = "hour", "day", "week", "month", "quarter", "year"
_A_MONDAY = 4 * UNITS["day"]
"""The fifth of January 1970."""
_UNIX_SECONDS = 1e8, 4.2e9
"""1973 to 2103. A count of seconds since a study began is smaller."""
_NO_LONGER_SECONDS = 1e11
"""The year 5138 in seconds since 1970, and 1973 in milliseconds."""
_SPREADSHEET_DAYS = 25_569, 62_094
"""1970 to 2070, as spreadsheets count."""
_TWENTY_YEARS = 7305
_STRAY_SHARE = 0.01

log = logging.getLogger("netspace")


def parse_window(given: WindowLike) -> Window:
    """A window from `1h`, `1h30min`, `2 days`, `month`, a `timedelta` or a bare number.

    >>> parse_window("1h 30min").length, parse_window("quarter").text()
    (5400.0, '3 months')
    """
    if isinstance(given, np.timedelta64) and np.datetime_data(given.dtype)[0] in ("M", "Y"):
        window = _written_window(str(given))
    elif isinstance(given, timedelta | np.timedelta64):
        window = Window(seconds_in(pd.Timedelta(given)), timed=True)
    elif isinstance(given, Real):
        window = Window(float(given), timed=False)
    else:
        window = _written_window(str(given).strip())
    require(0 < window.length < math.inf, f"`window=` must be finite and above 0, not {given}")
    return window


def _written_window(text: str) -> Window:
    """`pd.Timedelta` is not given the text, since it reads 1,5h as 15 hours and 1 2h as 12."""
    if text.lower() in _CALENDAR_WORDS:
        return replace(_written_window(f"1 {text}"), calendar=True)
    terms = [(count, "month" if unit == "M" else unit) for count, unit in _TERM.findall(text)]
    units = [unit.lower() for _, unit in terms]
    is_bare = units == [""]
    require(
        terms and not _TERM.sub("", text) and (is_bare or all(units)),
        f"`window=` is a length of time such as 20s, 15min, 1h, 7d or month, not {text!r}",
    )
    if is_bare:
        return Window(float(text), timed=False)
    if _MONTHS.keys().isdisjoint(units):
        return Window(sum(float(count) * unit_seconds(unit) for count, unit in terms), timed=True)
    months = sum(float(count) * _MONTHS.get(unit.lower(), math.nan) for count, unit in terms)
    require(months % 1 == 0, f"months vary in length, so `window=` takes whole ones: {text!r}")
    return Window(months, timed=False, unit="month", calendar=True)


def fitted(window: Window, contacts: Contacts) -> Window:
    """The window in seconds, if it is a bare number and the unit of the times is known."""
    if window.timed or window.calendar:
        if not contacts.unit:
            _check_seconds(contacts.times[0], contacts.times[-1])
        require(
            has_dates(contacts) or not window.calendar,
            "calendar windows need dates or Unix times: give `window=` as a length, such as 30d",
        )
        return window
    require(not contacts.dated, "the times are dates, so `window=` needs a unit, as in 1h")
    return Window(window.length * contacts.unit, timed=True) if contacts.unit else window


def _check_seconds(first: float, last: float) -> None:
    """Numbers count as seconds, unless they look like another common way to write a date."""
    require(
        last < _NO_LONGER_SECONDS,
        f"times such as {last:.0f} are too large for seconds: give `time_unit='ms'`, us or ns",
    )
    earliest, latest = _SPREADSHEET_DAYS
    require(
        not (earliest <= first <= last <= min(latest, first + _TWENTY_YEARS)),
        f"times such as {first:.10g} may be a spreadsheet's dates: "
        "give `date_format='excel'` or `time_unit='s'`",
    )


def has_dates(contacts: Contacts) -> bool:
    """Whether the times were dates, or are numbers that look like Unix times."""
    unit, (earliest, latest) = contacts.unit or 1, _UNIX_SECONDS
    middle, last = contacts.times[[len(contacts) // 2, -1]] * unit
    return contacts.dated or bool(unit <= 1 and earliest <= middle <= last <= latest)


def as_dates(times: Floats, contacts: Contacts) -> Any:
    """Times in the contacts' own units, as dates."""
    microseconds = times * (contacts.unit or 1) * 1e6
    return pd.to_datetime(microseconds.round().astype(np.int64), unit="us")


def own_time(given: TimeLike | None, keyword: str, contacts: Contacts) -> float | None:
    """A date or a number, in the contacts' own units."""
    if given is None:
        return None
    text, dated = str(given).strip(), has_dates(contacts)
    try:
        if dated and _ISO_DATE.fullmatch(text):
            moment = pd.to_datetime(text, format="ISO8601", utc=True)
            return moment.timestamp() / (contacts.unit or 1)
        # Among Unix times, a small number such as 20010501 is hardly meant as one.
        least = _UNIX_SECONDS[0] / (contacts.unit or 1) if dated else -math.inf
        if least < float(text) < math.inf and not contacts.dated:
            return float(text)
    except ValueError:
        pass
    expected = "a date such as 2024-01-31" if dated else "a number, as the contacts' times are"
    raise InputError(f"`{keyword}=` must be {expected}, not {text!r}")


def between(contacts: Contacts, start: float | None, end: float | None) -> Contacts:
    """The contacts from `start` to before `end`, and their nodes."""
    if start is None and end is None:
        _point_out_strays(contacts)
        return contacts
    bounds = -math.inf if start is None else start, math.inf if end is None else end
    kept = slice(*contacts.times.searchsorted(bounds))
    require(
        kept.start < kept.stop,
        "no contact is between `start=` and `end=`: they run from "
        f"{_time_text(contacts, 0)} to {_time_text(contacts, -1)}",
    )
    log.info(f"contacts between `start=` and `end=`: {kept.stop - kept.start:,}")
    active, ends = np.unique(contacts.ends[:, kept], return_inverse=True)
    labels, (ends,) = sort_labels(contacts.labels[active], ends.reshape(2, -1))
    weights = None if contacts.weights is None else contacts.weights[kept]
    return replace(contacts, labels=labels, times=contacts.times[kept], ends=ends, weights=weights)


def _time_text(contacts: Contacts, position: int) -> str:
    time = contacts.times[[position]]
    return date_text((as_dates(time, contacts) if has_dates(contacts) else time)[0])


def _point_out_strays(contacts: Contacts) -> None:
    """A few false dates would stretch the time axis, and decide where the windows begin."""
    gaps = np.diff(contacts.times)
    if not len(gaps) or 2 * gaps.max() <= gaps.sum():
        return
    before = int(gaps.argmax()) + 1
    after, few = len(contacts) - before, _STRAY_SHARE * len(contacts)
    if before <= few:
        log.warning(
            f"all but {before:,} of the contacts are from {_time_text(contacts, before)} on: "
            "if the earlier times are false, leave them out with `start=`"
        )
    elif after <= few:
        log.warning(
            f"all but {after:,} of the contacts are over by {_time_text(contacts, before - 1)}: "
            "if the later times are false, leave them out with `end=`"
        )


def assign_windows(contacts: Contacts, window: Window, start: float | None) -> tuple[Ints, Floats]:
    """Each contact's window, and the windows' bounds in the contacts' own units.

    Windows are half-open, and numbered from 0 at `start` or else at the first contact.
    """
    times, unit = contacts.times, contacts.unit or 1
    origin = times[0] if start is None else start
    if window.unit == "month":
        bounds = _month_bounds(origin * unit, times[-1] * unit, int(window.length), start is None)
        bounds /= unit
        numbers = bounds.searchsorted(times, side="right") - 1
        return numbers, bounds[: numbers[-1] + 2]
    length = window.length / unit
    if window.calendar:
        origin -= (origin - _A_MONDAY / unit) % length
    largest = np.abs([origin, times[-1]]).max()
    # A contact on a boundary, such as 0.3 in windows of 0.1, must not be rounded to before it.
    places = (times - origin + min(4 * np.spacing(largest), length / 4)) / length
    require(
        places[-1] < MAX_STEPS,
        f"that makes {places[-1] // 1 + 1:,.10g} windows of {window.text()}, and the limit is "
        f"{MAX_STEPS:,}: give a longer `window=`, or `start=` and `end=`",
    )
    return places.astype(np.int64), origin + np.arange(int(places[-1]) + 2) * length


def _month_bounds(first: float, last: float, months: int, from_january: bool) -> Floats:
    """In seconds since 1970. Quarters and years follow the calendar's, unless a start is given."""
    low, high = np.floor([first, last]).astype("datetime64[s]").astype("datetime64[M]").astype(int)
    if from_january:
        low -= low % math.gcd(months, 12)
    bounds = np.arange(low, high + months + 1, months).astype("datetime64[M]")
    return bounds.astype("datetime64[s]").astype(float)
