"""Take values from TOML tables, refusing a misspelt key or a value of the wrong kind."""

import math
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from netspace.common.errors import InputError, require, unknown

Table = dict[str, Any]


class Kind(NamedTuple):
    """What a value must be, in words and as a test."""

    words: str
    fits: Callable[[Any], bool]

    def one_or_more(self, words: str) -> "Kind":
        return Kind(words, lambda value: all(map(self.fits, listed(value))))


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


TEXT = Kind("text in quotes", lambda it: isinstance(it, str))
NUMBER = Kind("a number", lambda it: type(it) in (int, float) and -math.inf < it < math.inf)
TABLE = Kind("a table", lambda it: isinstance(it, dict))
TEXTS = TEXT.one_or_more("a list of names in quotes")
NUMBERS = NUMBER.one_or_more("a list of numbers")
TABLES = TABLE.one_or_more("one or more tables")
VALUES = Kind("", lambda it: isinstance(it, str | int | float)).one_or_more(
    "a value, a list of values, or a range in quotes"
)

_REQUIRED: Any = object()


def field(table: Table, key: str, kind: Kind, default: Any = _REQUIRED) -> Any:
    if key not in table:
        require(default is not _REQUIRED, f"{key} is missing: give {kind.words}")
        return default
    require(kind.fits(table[key]), f"{key} must be {kind.words}, not {table[key]!r:.60}")
    return table[key]


def allow_only(table: Table, keys: Collection[str]) -> None:
    for key in table:
        if key not in keys:
            raise unknown("key", key, keys)


def preset(table: Table, full: bool) -> Table:
    """A table as it is written, or with the values under its key `full` in place of its own."""
    larger = field(table, "full", TABLE, {})
    return {key: it for key, it in table.items() if key != "full"} | (larger if full else {})


@contextmanager
def within(place: str) -> Iterator[None]:
    """Say where in a file bad input was found."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
