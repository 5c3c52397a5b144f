"""Read contact lists: who met whom, and when."""

from __future__ import annotations

import csv
import logging
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from netspace.common.arrays import Array, Floats, Ints
from netspace.common.durations import UNITS, unit_seconds
from netspace.common.errors import InputError, require
from netspace.graph.labels import sort_labels
from netspace.io import contact_columns as columns
from netspace.io.contact_columns import Column, Columns
from netspace.io.contact_times import DATE, parse_dates
from netspace.io.sources import Source, blaming, sources
from netspace.io.tables import Table

_PACKED_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\d{4}|\d{6})?")

log = logging.getLogger("netspace")


@dataclass(frozen=True, eq=False)
class Contacts:
    """Contacts in order of time. `read_contacts` makes them."""

    labels: Array = field(repr=False)
    """Every node, in the order of a `Graph`'s labels."""
    times: Floats = field(repr=False)
    ends: Ints = field(repr=False)
    """Two rows: the position in `labels` of each contact's source, and of its target."""
    unit: float | None = None
    """The seconds in a unit of `times`, if the file or the user said."""
    dated: bool = False
    """The times were dates, and are now seconds since 1970."""

    def __len__(self) -> int:
        return len(self.times)

    def __repr__(self) -> str:
        return f"<Contacts: {len(self)} among {len(self.labels)} nodes>"


def read_contacts(
    paths: Any,
    *,
    time: Column = None,
    source: Column = None,
    target: Column = None,
    header: bool | None = None,
    time_unit: str | None = None,
    date_format: str | None = None,
) -> Contacts:
    """The contacts in files, folders and archives, or in a DataFrame or a list of rows.

    A row is `t i j …` or `i j … t`. Where the header and the cells leave a doubt, an `InputError`
    asks for `time`, `source` and `target` (a column's name, or its number from 1), or for
    `date_format` ("dmy", "mdy" or a `strptime` pattern). `time_unit` is that of numeric times.

    >>> read_contacts([("ann", "bo", "2024-05-01 09:30"), ("bo", "cy", "2024-05-01 09:00")])
    <Contacts: 2 among 3 nodes>
    """
    require(not (time_unit and date_format), "give --time-unit or --date-format, not both")
    unit = unit_seconds(time_unit) if time_unit else None
    files = _sources(paths)
    lists = _lay_out(files, header, Columns(time, source, target))
    if dated := bool(date_format) or any(it.dated for it in lists):
        require(not unit, "the times are dates, so --time-unit does not apply")
        times, unit = _dates(lists, date_format), 1.0
    else:
        times = np.concatenate([it.numbers(unit_known=bool(unit)) for it in lists])
        unit = unit or _declared_unit(lists)
    labels, ends = _nodes(lists)
    order = np.argsort(times, kind="stable")
    contacts = Contacts(labels, times[order], ends[:, order], unit, dated)
    _report(files, lists, contacts)
    return contacts


@dataclass(frozen=True)
class _List:
    """One file's table, and the part that each column plays."""

    path: PurePath
    table: Table
    time: list[int]
    nodes: tuple[int, int]

    @property
    def dated(self) -> bool:
        return columns.holds(self.table, self.time[0], DATE)

    def numbers(self, unit_known: bool) -> Floats:
        sample = self.table.sample(self.time[0])
        with blaming(self.path):
            if sample and not unit_known and all(map(_PACKED_DATE.fullmatch, sample)):
                pattern = "%Y%m%d%H%M%S"[: len(sample[0]) - 2]
                raise InputError(
                    f"{sample[0]} may be a date or a number: "
                    f"give --date-format {pattern} or --time-unit s"
                )
            return self.table.finite_numbers(self.time[0])

    def date_cells(self) -> Array:
        with blaming(self.path):
            cells, *clock = (self.table.texts(column) for column in self.time)
        for part in clock:
            cells = cells + " " + part
        return cells


def _sources(given: Any) -> list[Source]:
    if not isinstance(given, pd.DataFrame):
        given = [given] if isinstance(given, str | os.PathLike) else given
        require(isinstance(given, Iterable), "give paths, a DataFrame or a list of rows")
        given = list(given)
        if given and all(isinstance(it, str | os.PathLike) for it in given):
            return [file for path in given for file in sources(path)]
    require(len(given), "there are no contacts")
    # As text, a table in memory meets exactly the rules that a file does.
    frame = pd.DataFrame(given)
    for name in frame.select_dtypes("timedelta"):
        frame = frame.assign(**{str(name): frame[name].dt.total_seconds()})
    named = any(isinstance(name, str) for name in frame.columns)
    text = frame.to_csv(index=False, header=named, quoting=csv.QUOTE_NONNUMERIC)
    return [Source(PurePath("the table"), text.encode())]


def _lay_out(files: list[Source], header: bool | None, given: Columns) -> list[_List]:
    """A file too short to show which column is the time follows the files that do show it."""
    tables, candidates = [], []
    for file in files:
        with blaming(file.path):
            table = replace(file).table(header)  # a copy, whose decoded text is not kept
            table = table if header is False else columns.with_any_header(table)
            tables.append(columns.with_clock_named(table))
            candidates.append(columns.time_candidates(tables[-1], given))
    shown = {found[0] for found in candidates if len(found) == 1}
    lists = []
    for file, table, found in zip(files, tables, candidates, strict=True):
        with blaming(file.path):
            found = list(shown) if len(shown) == 1 and shown <= set(found) else found
            options = " or ".join(_title(table, column) for column in found)
            require(len(found) == 1, f"the time may be in column {options}: give --time")
            time = columns.time_columns(table, found[0])
            lists.append(_List(file.path, table, time, columns.node_columns(table, given, time)))
    return lists


def _dates(lists: list[_List], date_format: str | None) -> Floats:
    """All files are read together, since one day's file cannot show whether the day is first."""
    cells = [it.date_cells() for it in lists]
    times = parse_dates(np.concatenate(cells), date_format)
    for it, own in zip(lists, np.split(times, np.cumsum(list(map(len, cells)))), strict=False):
        if np.isnan(own).any():
            problem = f"is not a valid date{f' as {date_format}' if date_format else ''}"
            with blaming(it.path):
                raise it.table.fault(int(np.isnan(own).argmax()), it.time[0], problem)
    return times


def _declared_unit(lists: list[_List]) -> float | None:
    """The unit in a heading such as `day` or `time_ms`."""
    headings = [it.table.names[it.time[0]] for it in lists if it.table.names]
    units = {UNITS[word] for name in headings for word in columns.words(name) if word in UNITS}
    require(len(units) < 2, "the time's headings name different units: give --time-unit")
    return units.pop() if units else None


def _nodes(lists: list[_List]) -> tuple[Array, Ints]:
    texts: list[str] = []
    ends = []
    for it in lists:
        with blaming(it.path):
            labels, positions = it.table.nodes(*it.nodes)
        ends.append(positions + len(texts))
        texts += map(str, labels.tolist())
    merged, distinct = pd.factorize(np.array(texts, dtype=object))
    labels, (places,) = sort_labels(distinct, merged)
    return labels, places[np.hstack(ends)]


def _title(table: Table, column: int) -> str:
    return repr(table.names[column]) if table.names else str(column + 1)


def _report(files: list[Source], lists: list[_List], contacts: Contacts) -> None:
    facts = [f"{len(contacts):,} contacts among {len(contacts.labels):,} nodes"]
    if loops := int(np.sum(contacts.ends[0] == contacts.ends[1])):
        facts[0] += f", {loops:,} of them loops that make no edge"
    for it in lists:
        time, source, target = (_title(it.table, column) for column in (it.time[0], *it.nodes))
        facts.append(f"time in column {time}, nodes in {source} and {target}")
    facts += [note for file in files for note in file.notes]
    subject = files[0].path if len(files) == 1 else f"{len(files)} files"
    log.info("%s: %s", subject, "; ".join(list(dict.fromkeys(facts))[:5]))
