"""Which column of a contact list holds the time."""

import re
from dataclasses import dataclass, replace

from netspace.common.errors import require
from netspace.graph.columns import named_ends, weight_name, words
from netspace.io.cells import as_number, is_number, mostly
from netspace.io.columns import (
    Column,
    are_partners,
    data_columns,
    find_ends,
    overlap,
    spread,
    with_header_settled,
)
from netspace.io.contact_times import CLOCK, DATE
from netspace.io.tables import Table

_TIME_WORDS = {
    *("t", "ts", "time", "timestamp", "date", "datetime", "unixtime", "epoch", "when", "onset"),
    *("start", "seconds", "ms", "minute", "hour", "day", "week", "year", "step", "timestep"),
}
_DATE_WORDS = {"date", "datetime"}
_LENGTH_WORDS = {"duration", "length", "end", "stop", "spent"}
_AMOUNT_WORDS = {"w", "count", "score", "strength", "amount", "duration", "length"}
_TOO_FEW = "a contact needs a time and two nodes, and there are too few columns"
_UNIX_SINCE = 1e8
"""1973, in seconds."""
_SERIAL_DATES = 10_000, 73_050
"""1927 to 2099, as spreadsheets count days. A smaller number may be a year."""


@dataclass(frozen=True)
class Columns:
    """What the user said, by name or by number from 1."""

    time: Column = None
    source: Column = None
    target: Column = None


def holds(table: Table, column: int, pattern: re.Pattern[str]) -> bool:
    """Whether a column is meant to hold dates or clock times, though some cells may be wrong."""
    return mostly(pattern.match, table.sample(column))


def holds_serial_dates(table: Table, column: int) -> bool:
    """Whether a column is headed as dates, and holds a spreadsheet's numbers for them."""
    heading = words(table.names[column]) if table.names else []
    if _DATE_WORDS.isdisjoint(heading):
        return False
    earliest, latest = _SERIAL_DATES
    return mostly(
        lambda cell: is_number(cell) and earliest <= as_number(cell) <= latest, table.sample(column)
    )


def with_names(table: Table, header: bool | None, given: Columns) -> Table:
    """The table with its header. A first row without a time is one."""
    first = table.head[0]
    if header is None and not any(is_number(cell) or DATE.match(cell) for cell in first):
        dates_follow = any(holds(table, i, DATE) for i in range(table.width))
        header = True if dates_follow or len(table.head) == 1 else None
    table = with_header_settled(table, header, (given.time, given.source, given.target))
    # Spaces cut a date from its time of day, where the header has one name for both.
    names, width = table.names, len(table.head[0])
    date = next((i for i in range(width) if holds(table, i, DATE)), None)
    if not names or date is None or width - len(names) != len(time_columns(table, date)) - 1:
        return table
    repeats = [names[date]] * (width - len(names))
    return replace(table, names=[*names[:date], *repeats, *names[date:]])


def time_candidates(table: Table, given: Columns) -> list[int]:
    """The columns that may hold the time, once the header and the cells have had their say."""
    if given.time is not None:
        return [table.column(given.time, "`time=`")]
    asked = {"`source=`": given.source, "`target=`": given.target}
    ends = [table.column(name, option) for option, name in asked.items() if name is not None]
    columns = data_columns(table) if table.names else range(table.width)
    free = [i for i in columns if i not in ends]
    dated = [i for i in free if _holds_dates(table, i)]
    numeric = [i for i in free if table.is_numeric(i)]
    named = [i for i in range(table.width) if i not in ends and _names_time(table, i)]
    for found in (set(named) & set(dated), dated, set(named) & set(numeric)):
        if found:
            return sorted(found)
    require(
        not any(holds(table, i, CLOCK) for i in free),
        'its times of day have no date: add one, or give `time=` and `date_format="%H:%M:%S"`',
    )
    if named:  # its cells are wrong, which is no reason to take another column for it
        return named
    ends += named_ends(table.names or []) or ()
    numeric = [i for i in numeric if i not in ends and not _names_amount(table, i)]
    require(numeric, "no column holds times: give `time=`, and `date_format=` for unusual dates")
    require(table.width > 2, _TOO_FEW)
    if len(numeric) > 1 and not ends:
        numeric = _by_layout(table, numeric)
    unix = [i for i in numeric if _is_unix(table, i)]
    return unix if len(unix) == 1 and not _is_unix(table, 1) else numeric


def time_columns(table: Table, time: int) -> list[int]:
    """The time's column, followed by any that hold its date's clock time and AM or PM."""
    if holds(table, time, CLOCK) and time and _holds_dates(table, time - 1):
        time -= 1
    columns = [time]
    while _holds_dates(table, time) and len(columns) < 3 and holds(table, columns[-1] + 1, CLOCK):
        last, following = (table.sample(columns[-1] + step)[0] for step in (0, 1))
        if ":" in last and ":" in following:  # when the contact ended
            break
        columns.append(columns[-1] + 1)
    return columns


def node_columns(table: Table, given: Columns, time: list[int]) -> tuple[int, int]:
    """The columns of the two nodes, which are found as those of an edge list are."""
    require(
        (given.source is None) == (given.target is None),
        "give both `source=` and `target=`, or neither",
    )
    free = [i for i in data_columns(table) if i not in time and not _holds_dates(table, i)]
    require(len(free) >= 2, _TOO_FEW)
    ends = find_ends(table, given.source, given.target, free)
    require(set(ends).isdisjoint(time), "`time=`, `source=` and `target=` must differ")
    return ends


def _holds_dates(table: Table, column: int) -> bool:
    return holds(table, column, DATE) or holds_serial_dates(table, column)


def _names_time(table: Table, column: int) -> bool:
    heading = set(words(table.names[column])) if table.names else set()
    return bool(heading & _TIME_WORDS) and not heading & _LENGTH_WORDS


def _names_amount(table: Table, column: int) -> bool:
    heading = words(table.names[column]) if table.names else []
    return bool(weight_name(heading) or _AMOUNT_WORDS.intersection(heading))


def _is_unix(table: Table, column: int) -> bool:
    numbers = map(as_number, filter(is_number, table.sample(column)))
    return table.is_numeric(column) and min(numbers) >= _UNIX_SINCE


def _by_layout(table: Table, numeric: list[int]) -> list[int]:
    """`t i j …` or `i j … t`: the second column holds nodes in both, and so does one beside it."""
    later = [i for i in numeric if i > 1]
    if 0 not in numeric:
        return later
    if not {1, 2} & set(numeric):
        return [0]
    first, second, third = (spread(table, column) for column in range(3))
    before, after = overlap(first, second), overlap(second, third)
    if {1, 2} <= set(numeric):
        if after > 3 * before and are_partners(second, third):
            return [0]
        if before > 3 * after and are_partners(first, second):
            return later
    elif 1 in numeric and before:
        return later or [0]
    return [0, *later]
