"""Read contact lists: who met whom, and when."""

from __future__ import annotations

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
from netspace.graph.columns import words
from netspace.graph.labels import sort_labels
from netspace.io import contact_columns as columns
from netspace.io.columns import Column
from netspace.io.contact_columns import Columns
from netspace.io.contact_times import DATE, parse_dates, serial_date_texts
from netspace.io.contact_weights import WeightColumn, weight_column
from netspace.io.edge_lists import lookalikes
from netspace.io.sources import Source, blaming, sources
from netspace.io.tables import Table
from netspace.plugins.readers import ReadOptions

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
    weights: Floats | None = field(default=None, repr=False)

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
    weight: Column = None,
    unweighted: bool = False,
    header: bool | None = None,
    time_unit: str | None = None,
    date_format: str | None = None,
    variable: str | None = None,
    encoding: str | None = None,
) -> Contacts:
    """Read who met whom, and when. A row is `t i j …` or `i j … t`.

    Parameters
    ----------
    paths : str, path, a list of those, pandas.DataFrame or a list of rows
        Files, folders and archives, or a table in memory.
    time, source, target, weight : str or int, optional
        A column, by its name or its number from 1, where the header and the cells leave a doubt.
    unweighted : bool, default False
        Ignore any weights.
    header : bool, optional
        Whether the first row holds names.
    time_unit : str, optional
        The unit of numeric times, such as "ms" or "d".
    date_format : str, optional
        "dmy", "mdy", a `strptime` pattern, or "excel" for a spreadsheet's counts of days.
    variable : str, optional
        The one sheet to read from a workbook.
    encoding : str, optional
        That of a text that is not UTF-8.

    Returns
    -------
    Contacts

    Examples
    --------
    >>> read_contacts([("ann", "bo", "2024-05-01 09:30"), ("bo", "cy", "2024-05-01 09:00")])
    <Contacts: 2 among 3 nodes>
    """
    require(not (time_unit and date_format), "give `time_unit=` or `date_format=`, not both")
    require(weight is None or not unweighted, "give `weight=` or `unweighted=True`, not both")
    unit = unit_seconds(time_unit) if time_unit else None
    files: list[Source] = []
    for file in _sources(paths, encoding):
        with blaming(file.path):
            files += file.sheets(ReadOptions(variable=variable)).values()
    lists = _lay_out(files, header, Columns(time, source, target))
    serial = not unit and any(listed.serial for listed in lists)
    if dated := bool(date_format) or serial or any(listed.dated for listed in lists):
        require(not unit, "the times are dates, so `time_unit=` does not apply")
        times, unit = _dates(lists, date_format), 1.0
    else:
        times = np.concatenate([listed.numbers(unit_known=bool(unit)) for listed in lists])
        unit = unit or _declared_unit(lists)
    labels, ends = _nodes(lists)
    order = np.argsort(times, kind="stable")
    contacts = Contacts(labels, times[order], ends[:, order], unit, dated)
    if not unweighted and (weights := _weights(lists, weight)) is not None:
        contacts = replace(contacts, weights=weights[order])
    _report(files, lists, contacts)
    return contacts


@dataclass(frozen=True)
class _ContactList:
    """One file's table, and the part that each column plays."""

    path: PurePath
    table: Table
    time: list[int]
    nodes: tuple[int, int]

    @property
    def dated(self) -> bool:
        return columns.holds(self.table, self.time[0], DATE)

    @property
    def serial(self) -> bool:
        return columns.holds_serial_dates(self.table, self.time[0])

    def numbers(self, unit_known: bool) -> Floats:
        sample = self.table.sample(self.time[0])
        with blaming(self.path):
            if sample and not unit_known and all(map(_PACKED_DATE.fullmatch, sample)):
                pattern = "%Y%m%d%H%M%S"[: len(sample[0]) - 2]
                raise InputError(
                    f"{sample[0]} may be a date or a number: "
                    f'give `date_format="{pattern}"` or `time_unit="s"`'
                )
            return self.table.finite_numbers(self.time[0])

    def date_cells(self, date_format: str | None) -> Array:
        promised = date_format == "excel" and not self.dated
        with blaming(self.path):
            cells, *clock = (self.table.texts(column) for column in self.time)
            if promised or (self.serial and "%" not in (date_format or "")):
                cells = serial_date_texts(self.table.finite_numbers(self.time[0]))
        for part in clock:
            cells = cells + " " + part
        return cells


def _sources(given: Any, encoding: str | None) -> list[Source]:
    if not isinstance(given, pd.DataFrame):
        given = [given] if isinstance(given, str | os.PathLike) else given
        require(isinstance(given, Iterable), "give paths, a DataFrame or a list of rows")
        given = list(given)
        if given and all(isinstance(path, str | os.PathLike) for path in given):
            return [file for path in given for file in sources(path, encoding)]
    require(len(given), "there are no contacts")
    return [Source.of_frame(pd.DataFrame(given), row_labels=False)]


def _lay_out(files: list[Source], header: bool | None, given: Columns) -> list[_ContactList]:
    """A file too short to show which column is the time follows the files that do."""
    tables, candidates = [], []
    for file in files:
        with blaming(file.path):
            table = replace(file).table(header=False)  # a copy, whose decoded text is not kept
            has_header = file.header if header is None else header
            tables.append(columns.with_names(table, has_header, given))
            candidates.append(columns.time_candidates(tables[-1], given))
    shown = {found[0] for found in candidates if len(found) == 1}
    lists = []
    for file, table, found in zip(files, tables, candidates, strict=True):
        with blaming(file.path):
            found = list(shown) if len(shown) == 1 and shown <= set(found) else found
            options = " or ".join(table.title(column) for column in found)
            require(len(found) == 1, f"the time may be in column {options}: give `time=`")
            time = columns.time_columns(table, found[0])
            lists.append(
                _ContactList(file.path, table, time, columns.node_columns(table, given, time))
            )
    return lists


def _dates(lists: list[_ContactList], date_format: str | None) -> Floats:
    """All files are read together, since one day's file cannot show whether the day is first."""
    cells = [listed.date_cells(date_format) for listed in lists]
    times = parse_dates(np.concatenate(cells), None if date_format == "excel" else date_format)
    for listed, own in zip(lists, np.split(times, np.cumsum(list(map(len, cells)))), strict=False):
        if np.isnan(own).any():
            problem = f"is not a valid date{f' as {date_format}' if date_format else ''}"
            with blaming(listed.path):
                raise listed.table.fault(int(np.isnan(own).argmax()), listed.time[0], problem)
    return times


def _declared_unit(lists: list[_ContactList]) -> float | None:
    """The unit in a heading such as `day` or `time_ms`."""
    headings = [listed.table.names[listed.time[0]] for listed in lists if listed.table.names]
    units = {UNITS[word] for name in headings for word in words(name) if word in UNITS}
    require(len(units) < 2, "the time's headings name different units: give `time_unit=`")
    return units.pop() if units else None


def _nodes(lists: list[_ContactList]) -> tuple[Array, Ints]:
    texts: list[str] = []
    ends = []
    for listed in lists:
        with blaming(listed.path):
            labels, positions = listed.table.nodes(*listed.nodes)
        ends.append(positions + len(texts))
        texts += map(str, labels.tolist())
    merged, distinct = pd.factorize(np.array(texts, dtype=object))
    labels, (places,) = sort_labels(distinct, merged)
    return labels, places[np.hstack(ends)]


def _weights(lists: list[_ContactList], given: Column) -> Floats | None:
    """A column with one value throughout says nothing, and is no weight unless it is given."""
    found: list[tuple[_ContactList, WeightColumn]] = []
    values = []
    for listed in lists:
        with blaming(listed.path):
            if column := weight_column(listed.table, given, listed.time, listed.nodes):
                found.append((listed, column))
                try:
                    values.append(listed.table.finite_numbers(column.position))
                except InputError as error:
                    raise InputError(f"{error}: mend it, or give `unweighted=True`") from None
    if not found or (given is None and not np.ptp(np.concatenate(values))):
        return None
    for listed, column in found:
        title = listed.table.title(column.position)
        with blaming(listed.path):
            require(
                len(found) == len(lists), "only some files have weights: give `unweighted=True`"
            )
            advice = f"give `weight={title}` or `unweighted=True`"
            require(column.certain, f"column {title} may hold weights: {advice}")
        listed.table.notes.append(f"weights in column {title}")
    return np.concatenate(values)


def _report(files: list[Source], lists: list[_ContactList], contacts: Contacts) -> None:
    facts = [f"{len(contacts):,} contacts among {len(contacts.labels):,} nodes"]
    if loops := int(np.sum(contacts.ends[0] == contacts.ends[1])):
        facts[0] += f", {loops:,} of them loops that make no edge"
    for listed in lists:
        time, source, target = map(listed.table.title, (listed.time[0], *listed.nodes))
        facts.append(f"time in column {time}, nodes in {source} and {target}")
    facts += lookalikes(contacts.labels)
    facts += [note for file in files for note in file.notes]
    subject = files[0].path if len(files) == 1 else f"{len(files)} files"
    log.info("%s: %s", subject, "; ".join(list(dict.fromkeys(facts))[:5]))
