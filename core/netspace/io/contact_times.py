"""What the cells of a contact list's time column mean."""

import re

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from netspace.common.arrays import Array, Floats
from netspace.common.errors import InputError, require

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_YEAR_FIRST = r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d{8}T\d"
_YEAR_LAST = re.compile(r"(\d\d?)([-/.])(\d\d?)\2 ?(\d{4}|(?<!-)\d\d)(?!\d)(.*)")
_HAS_DAY = r"(?=.*(?<!:)\b\d\d?(?:st|nd|rd|th)?\b(?!:))"
_WORDED = rf"(?i:(?=.*\b{_MONTH}\b){_HAS_DAY}.*\b\d{{4}}\b|\d\d?[- /]{_MONTH}[- /]\d\d\b)"
DATE = re.compile(rf"{_YEAR_FIRST}|\d\d?([-/.])\d\d?\1 ?\d\d(\d\d)?(?![\d.])|{_WORDED}")
CLOCK = re.compile(r"(?i)\d\d?:\d\d|[ap]m$")

_SECOND = np.timedelta64(1, "s")
_SERIAL_ORIGIN = np.datetime64("1899-12-30")
_BAD_MONTH = re.compile(r"\d{4}\D(1[3-9]|[2-9]\d)")
_NAMED_OFFSET = re.compile(r" ?\(?(?:GMT|UTC) ?([-+])(\d\d?):?(\d\d)?\)?(?: \(.*\))?$")
_SHORT_YEAR = re.compile(rf"(?i)^(\d\d?[- /]{_MONTH}[- /])(\d\d)(?![\d:])")
_ZONE = re.compile(r"(?i):\d\d\S*?(?: [ap]m)?(Z| ?[-+]\d\d| UTC| GMT)")


def parse_dates(cells: Array, date_format: str | None) -> Floats:
    """Seconds since 1970, or NaN where a cell is no date. Dates without a zone count as UTC."""
    positions, spellings = pd.factorize(cells)
    if date_format is None or date_format in ("dmy", "mdy"):
        texts = _with_year_first(list(map(_unmistakable, spellings.tolist())), date_format)
        return _parse_any(texts)[positions]
    require("%" in date_format, "`date_format=` is dmy, mdy, excel or a pattern such as %Y%m%d")
    return _parse(spellings.tolist(), date_format)[positions]


def serial_date_texts(days: Floats) -> Array:
    """A spreadsheet's counts of days as ISO dates, to the second: 02:00 is saved as .08333."""
    seconds = np.round(days * 86_400).astype("timedelta64[s]")
    return np.array(np.datetime_as_string(_SERIAL_ORIGIN + seconds, unit="auto"), dtype=object)


def _unmistakable(text: str) -> str:
    """The general parser takes GMT+1 for an hour behind, and 75 for whichever year is nearer."""
    text = _NAMED_OFFSET.sub(lambda zone: f" {zone[1]}{zone[2]:0>2}:{zone[3] or '00'}", text)
    return _SHORT_YEAR.sub(lambda date: date[1] + _full_year(date[2]), text)


def _parse_any(texts: list[str]) -> Floats:
    """The general parser comes last. It is slow, and would make a date of nearly anything."""
    left = np.flatnonzero([_is_whole_date(text) for text in texts])
    by_zone = {bool(_ZONE.search(texts[i])): texts[i] for i in left}
    if len(by_zone) > 1:
        raise InputError(f"{by_zone[True]!r} has a time zone, and {by_zone[False]!r} has none")
    dates = np.full(len(texts), np.nan)
    for format in ("ISO8601", None, "mixed"):
        if len(left) and (format := format or guess_datetime_format(texts[left[0]])):
            dates[left] = _parse([texts[i] for i in left], format)
            left = left[np.isnan(dates[left])]
    for i in left:  # pandas 2 parses dates before 1677 only one at a time
        try:
            dates[i] = pd.Timestamp(texts[i]).timestamp()
        except ValueError:
            break
    return dates


def _parse(texts: list[str], format: str) -> Floats:
    try:
        dates = pd.to_datetime(texts, format=format, errors="coerce", utc=True)
    except (ValueError, re.error) as error:
        raise InputError(f"the dates cannot be read as {format}: {error}") from None
    # In the dates' own unit, since nanoseconds reach back only to 1677.
    return np.array((dates.tz_localize(None).to_numpy() - np.datetime64(0, "s")) / _SECOND)


def _is_whole_date(text: str) -> bool:
    """The general parser would fill in a missing year, or swap the day with a 13th month."""
    return bool(DATE.match(text)) and not _BAD_MONTH.match(text)


def _with_year_first(texts: list[str], order: str | None) -> list[str]:
    matches = [_YEAR_LAST.match(text) for text in texts]
    if not any(matches):
        return texts
    day, month = (1, 3) if (order or _evident_order(matches)) == "dmy" else (3, 1)
    return [
        f"{_full_year(date[4])}-{date[month]:0>2}-{date[day]:0>2}{date[5]}" if date else text
        for text, date in zip(texts, matches, strict=True)
    ]


def _full_year(year: str) -> str:
    """Two digits are read as POSIX says."""
    return year if len(year) == 4 else ("19" if year >= "69" else "20") + year


def _evident_order(matches: list[re.Match[str] | None]) -> str:
    dates = [match for match in matches if match]
    day_first, month_first = (
        next((date[0] for date in dates if int(date[i]) > 12), "") for i in (1, 3)
    )
    require(
        not (day_first and month_first),
        f"{day_first!r} has the day first, and {month_first!r} the month: write all dates alike",
    )
    doubtful = next((date[0] for date in dates if int(date[1]) != int(date[3])), "")
    require(
        day_first or month_first or not doubtful,
        f"{doubtful!r} may have the day or the month first: "
        'give `date_format="dmy"` or `date_format="mdy"`',
    )
    return "mdy" if month_first else "dmy"
