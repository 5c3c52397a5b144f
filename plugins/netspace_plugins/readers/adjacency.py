"""Adjacency matrices as delimited text, with labels on the rows, the columns, both or neither."""

from collections.abc import Sequence

import numpy as np

import netspace as ns


def read(file: ns.Source, options: ns.ReadOptions) -> ns.Graph:
    return from_table(file, file.table(options.header))


def from_table(file: ns.Source, table: ns.Table) -> ns.Graph:
    table = _with_labels_on_top(table)
    first = table.width - len(table)
    ns.require(
        first == 0 or (first == 1 and _has_row_labels(table)),
        f"its {len(table)} rows and {table.width} columns are no square matrix: is it truncated?",
    )
    columns = table.names[first:] if table.names else None
    rows = table.texts(0).tolist() if first else columns
    order = _row_order(file, rows, columns) if rows and columns else range(len(table))
    return ns.from_matrix(_entries(table, [first + i for i in order]), rows)


def is_square(table: ns.Table) -> bool:
    """Whether the cells past any labels are numbers, in as many rows as columns."""
    table = _with_labels_on_top(table)
    numeric = all(table.is_numeric(i) or not table.sample(i) for i in range(1, table.width))
    return numeric and table.width - _has_row_labels(table) <= len(table) <= table.width


def _has_row_labels(table: ns.Table) -> bool:
    if not table.names:
        return not table.is_numeric(0)
    labels = table.sample(0)
    return not table.names[0] or not table.is_numeric(0) or labels == table.names[1:][: len(labels)]


def _with_labels_on_top(table: ns.Table) -> ns.Table:
    """Labels that are numbers do not look like a header, but they repeat down the side."""
    top, *rest = table.head
    if table.names or table.width < 4 or not rest:
        return table
    counting = top in ([str(i + start) for i in range(len(top))] for start in (0, 1))
    if counting and len(table) == table.width + 1:
        return table.with_header()
    side = [row[0] for row in rest]
    repeated = top[1:][: len(side)] == side and len(set(top[1:])) == len(top) - 1
    # Any symmetric matrix repeats its first row so, but its corner is a number.
    return table.with_header() if repeated and top[0][0].isalpha() else table


def _entries(table: ns.Table, columns: list[int]) -> ns.Floats:
    """The matrix. Its diagonal is dropped anyway, so it may be blank or NaN."""
    matrix = table.numbers(columns)
    unknown = ~np.isfinite(matrix)
    if len(faults := np.argwhere(unknown & ~np.eye(len(matrix), dtype=bool))):
        row, place = faults[0].tolist()
        raise table.fault(row, columns[place], "is not a number: write 0 for no edge")
    return np.where(unknown, 0, matrix)


def _row_order(file: ns.Source, rows: list[str], columns: list[str]) -> Sequence[int]:
    """Each row's column: by label, or by position where only some spellings differ."""
    if sorted(rows) == sorted(columns):
        return list(map({label: i for i, label in enumerate(columns)}.__getitem__, rows))
    places = {_plain(label): i for i, label in enumerate(columns)}
    found = [places.get(_plain(label)) for label in rows]
    if len(set(found) - {None}) == len(rows):
        return [places[_plain(label)] for label in rows]
    in_place = sum(place == i for i, place in enumerate(found))
    ns.require(
        2 * in_place >= len(rows) and in_place + found.count(None) == len(rows),
        "its rows and columns have different labels, so it is no adjacency matrix",
    )
    file.notes.append(f"{found.count(None)} labels differ between rows and columns")
    return range(len(rows))


def _plain(label: str) -> str:
    """R turns the column label `1 a` into `X1.a`."""
    plain = "".join(filter(str.isalnum, label.casefold()))
    return plain[1:] if plain[:1] == "x" and plain[1:2].isdecimal() else plain


READER = ns.Reader("adjacency", read, "A square matrix as delimited text, with or without labels.")
