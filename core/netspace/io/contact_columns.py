"""Which columns of a contact list hold the time and the two nodes."""

import re
from dataclasses import dataclass, replace

import numpy as np

from netspace.common.arrays import Floats
from netspace.common.errors import require
from netspace.io.contact_times import CLOCK, DATE
from netspace.io.tables import Table

Column = str | int | None

_TIME_WORDS = {
    *("t", "ts", "time", "timestamp", "date", "datetime", "unixtime", "epoch", "when", "onset"),
    *("start", "seconds", "ms", "minute", "hour", "day", "week", "year", "step", "timestep"),
}
_LENGTH_WORDS = {"duration", "length", "end", "stop", "spent"}
_END_WORDS = (
    {"source", "src", "from", "sender", "ego", "i", "u", "1", "a"},
    {"target", "dst", "dest", "to", "receiver", "recipient", "alter", "j", "v", "2", "b"},
)
_UNIX_SINCE = 5e8
"""1985, in seconds."""


@dataclass(frozen=True)
class Columns:
    """What the user said, by name or by number from 1."""

    time: Column = None
    source: Column = None
    target: Column = None


def words(name: str) -> list[str]:
    """The words of a heading such as `startTime (ms)` or `node_1`."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+", name)]


def holds(table: Table, column: int, pattern: re.Pattern[str]) -> bool:
    """Whether a column is meant to hold dates or clock times, though some cells may be wrong."""
    sample = table.sample(column)
    return 2 * sum(bool(pattern.match(cell)) for cell in sample) >= max(len(sample), 1)


def with_any_header(table: Table) -> Table:
    """A first row without a time, whose words name no node below, is a header."""
    first, *rest = table.head
    if table.names or any(table.is_number(cell) or DATE.match(cell) for cell in first):
        return table
    nodes_below = {cell for row in rest for cell in row}
    return table.with_header() if nodes_below.isdisjoint(first) else table


def with_clock_named(table: Table) -> Table:
    """Spaces cut a date from its time of day, where the header has one name for both."""
    names, width = table.names, len(table.head[0])
    date = next((i for i in range(width) if holds(table, i, DATE)), None)
    if not names or date is None or width - len(names) != len(time_columns(table, date)) - 1:
        return table
    return replace(
        table, names=[*names[:date], *[names[date]] * (width - len(names)), *names[date:]]
    )


def time_candidates(table: Table, given: Columns) -> list[int]:
    """The columns that may hold the time, once the header and the cells have had their say."""
    if given.time is not None:
        return [table.column(given.time, "--time")]
    ends = _given_ends(table, given)
    free = [i for i in _real_columns(table) if i not in ends]
    dated = [i for i in free if holds(table, i, DATE)]
    numeric = [i for i in free if table.is_numeric(i)]
    named = [i for i in range(table.width) if i not in ends and _names_time(table, i)]
    for found in (set(named) & set(dated), dated, set(named) & set(numeric)):
        if found:
            return sorted(found)
    require(
        not any(holds(table, i, CLOCK) for i in free),
        "its times of day have no date: add one, or give --time and --date-format %H:%M:%S",
    )
    if named:  # its cells are wrong, which is no reason to take another column for it
        return named
    named_ends = _named_ends(table, free) or ()
    numeric = [i for i in numeric if i not in named_ends]
    require(numeric, "no column holds times: give --time, and --date-format for unusual dates")
    if len(numeric) > 1 and ends == [None, None] and not named_ends:
        numeric = _by_layout(table, numeric)
    unix = [i for i in numeric if _is_unix(table, i)]
    return unix if len(unix) == 1 and not _is_unix(table, 1) else numeric


def time_columns(table: Table, time: int) -> list[int]:
    """The time's column, followed by any that hold its date's clock time and AM or PM."""
    if holds(table, time, CLOCK) and time and holds(table, time - 1, DATE):
        time -= 1
    columns = [time]
    while holds(table, time, DATE) and len(columns) < 3 and holds(table, columns[-1] + 1, CLOCK):
        last, following = (table.sample(columns[-1] + step)[0] for step in (0, 1))
        if ":" in last and ":" in following:  # when the contact ended
            break
        columns.append(columns[-1] + 1)
    return columns


def node_columns(table: Table, given: Columns, time: list[int]) -> tuple[int, int]:
    """Those given, those named, or else the first two that are not the time's."""
    source, target = _given_ends(table, given)
    require((source is None) == (target is None), "give both --source and --target, or neither")
    if source is not None and target is not None:
        require(
            len({source, target, *time}) == 2 + len(time),
            "--time, --source and --target must differ",
        )
        return source, target
    free = [i for i in _real_columns(table) if i not in time and not holds(table, i, DATE)]
    require(len(free) >= 2, "a contact needs a time and two nodes, and there are too few columns")
    if named := _named_ends(table, free):
        return named
    usual = not table.names and (time[0] in (0, 2) or free[:2] == [0, 1])
    require(
        len(free) == 2
        or _share_nodes(table, *free[:2])
        or (usual and not _share_nodes(table, *free[1:3])),
        "it is not clear which columns hold the nodes: give --source and --target",
    )
    return free[0], free[1]


def _given_ends(table: Table, given: Columns) -> list[int | None]:
    asked = {"--source": given.source, "--target": given.target}
    return [None if it is None else table.column(it, flag) for flag, it in asked.items()]


def _real_columns(table: Table) -> list[int]:
    """Without the empty ones, and the row numbers that pandas and R write under no name."""
    return [
        i for i in range(table.width) if table.sample(i) and (not table.names or table.names[i])
    ]


def _names_time(table: Table, column: int) -> bool:
    heading = set(words(table.names[column])) if table.names else set()
    return bool(heading & _TIME_WORDS) and not heading & _LENGTH_WORDS


def _named_ends(table: Table, free: list[int]) -> tuple[int, int] | None:
    if not (names := table.names):
        return None
    sources, targets = ([i for i in free if usual & set(words(names[i]))] for usual in _END_WORDS)
    found = len(sources) == len(targets) == 1 and sources != targets
    return (sources[0], targets[0]) if found else None


def _share_nodes(table: Table, a: int, b: int) -> bool:
    return not set(table.sample(a)).isdisjoint(table.sample(b)) or not set(
        table.texts(a)
    ).isdisjoint(table.texts(b))


def _is_unix(table: Table, column: int) -> bool:
    sample = table.sample(column)
    return table.is_numeric(column) and all(
        float(cell.replace(",", ".").replace("−", "-")) >= _UNIX_SINCE
        for cell in sample
        if table.is_number(cell)
    )


def _by_layout(table: Table, numeric: list[int]) -> list[int]:
    """`t i j …` or `i j … t`: the second column holds nodes in both, and so does one beside it."""
    later = [i for i in numeric if i > 1]
    if 0 not in numeric:
        return later
    if not {1, 2} & set(numeric):
        return [0]
    if {1, 2} <= set(numeric):
        first, second, third = table.numbers([0, 1, 2]).T
        before, after = _overlap(first, second), _overlap(second, third)
        if after > 3 * before and _avoid_each_other(second, third):
            return [0]
        if before > 3 * after and _avoid_each_other(first, second):
            return later
    elif 1 in numeric and _share_nodes(table, 0, 1):
        return later or [0]
    return [0, *later]


def _overlap(a: Floats, b: Floats) -> float:
    return len(np.intersect1d(a, b)) / len(np.union1d(a, b))


def _avoid_each_other(a: Floats, b: Floats) -> bool:
    """A time may equal a node's number by chance, while a node seldom meets itself."""
    (in_a, counts_a), (in_b, counts_b) = (np.unique(it, return_counts=True) for it in (a, b))
    _, i, j = np.intersect1d(in_a, in_b, return_indices=True)
    return bool(np.sum(a == b) < counts_a[i] @ counts_b[j] / len(a) / 2)
