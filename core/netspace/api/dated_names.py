"""The dates in the names of snapshots."""

from __future__ import annotations

import re
from itertools import groupby

import pandas as pd

_YEAR_FIRST = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_/]?(0[1-9]|1[0-2])(?:[-_/]?(\d\d))?"
    r"(?:[-_ T]?(\d\d)(?:[-_:]?(\d\d))?(?:[-_:]?(\d\d))?)?(?!\d)"
)
"""A year and a month, and perhaps a day, an hour, a minute and a second."""
_ISO_WEEK = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_]?W(\d\d)(?!\d)")
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_OF = {month[:length]: month[:3] for month in _MONTHS for length in (3, 4, None)}
_MONTH_OF |= {"q1": "jan", "q2": "apr", "q3": "jul", "q4": "oct"}
_WORD = re.compile(r"q[1-4](?!\d)|\d+|[^\W\d_]+")
_FORMATS = ("%b %Y", "%Y %b", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %m %Y", "%m %d %Y")
_MONTH_AND_YEAR = re.compile(r"\d\d \d{4}")
"""With one digit, the first number may as well count waves or terms."""


def dates_in(names: list[str]) -> pd.DatetimeIndex | None:
    """The date in each name, if all have one and there is only one way to read them.

    >>> dates_in(["mail_Dec2023", "mail_Jan2024"]).strftime("%Y-%m").tolist()
    ['2023-12', '2024-01']
    >>> dates_in(["01-02-2024", "01-03-2024"]) is None
    True
    """
    texts = pd.Series(names)
    parts = texts.str.extract(_YEAR_FIRST).fillna({2: "01", 3: "00", 4: "00", 5: "00"})
    weeks, words = texts.str.extract(_ISO_WEEK).fillna("?"), texts.map(_date_words)
    formats = ("%m %Y",) if words.str.fullmatch(_MONTH_AND_YEAR).all() else _FORMATS
    readings = (
        _readings(parts.fillna("?").agg("".join, axis=1), "%Y%m%d%H%M%S")
        or _readings(weeks[0] + " " + weeks[1] + " 1", "%G %V %u")
        or _readings(words, *formats)
    )
    return readings[0] if readings and readings[0].equals(readings[-1]) else None


def _date_words(name: str) -> str:
    """A name's numbers and months, if they stand together. A quarter is its first month."""
    words = _WORD.findall(name.casefold())
    runs = [list(run) for is_date, run in groupby(words, _is_date_word) if is_date]
    return " ".join(_MONTH_OF.get(word, word) for word in runs[0]) if len(runs) == 1 else "?"


def _is_date_word(word: str) -> bool:
    return word.isdigit() or word in _MONTH_OF


def _readings(texts: pd.Series[str], *formats: str) -> list[pd.DatetimeIndex]:
    """The dates under each format that fits all the texts."""
    tried = (pd.to_datetime(texts, format=format, errors="coerce") for format in formats)
    return [pd.DatetimeIndex(dates) for dates in tried if dates.notna().all()]
