"""A table as an adjacency matrix, with or without labels, or as an incidence matrix."""

import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from functools import cached_property
from itertools import starmap

import numpy as np

from netspace.common.arrays import Array, Floats
from netspace.common.errors import require
from netspace.graph.columns import words
from netspace.graph.convert import lacks_a_triangle
from netspace.graph.graph import Graph
from netspace.io.cells import as_labels, counts_rows, is_entry, is_fraction, is_missing, is_number
from netspace.io.layout import commented_header
from netspace.io.tables import Row, Table, lacks_corner
from netspace.plugins.readers import ReadOptions

_WIDEST_BARE_LIST = 6
"""Past this many columns of numbers, an edge list would throw most of them away."""


@dataclass(frozen=True)
class Matrix:
    """A table whose cells, past the labels, make a square."""

    table: Table
    labels: Row | None
    columns: list[int]
    """The table's column for each row."""
    matched: bool = False
    """Whether the same labels are on both the rows and the columns."""

    @cached_property
    def entries(self) -> Floats:
        return self.table.numbers(self.columns)

    @property
    def description(self) -> str:
        where = "with" if self.table.names else "without"
        options = f'`format="adjacency"`, `header={bool(self.table.names)}`'
        return f"a matrix {where} a row of labels ({options})"

    @property
    def regular(self) -> bool:
        """Whether it is symmetric, binary or of one value on the diagonal, as lists seldom are."""
        entries = np.nan_to_num(self.entries)
        diagonal = entries.diagonal()
        constant = not diagonal.any() or (len(entries) > 2 and not np.ptp(diagonal))
        symmetric = len(entries) > 2 and np.allclose(entries, entries.T)
        return bool(constant or symmetric or np.isin(entries, (0, 1)).all())

    @property
    def likely(self) -> bool:
        if self.matched or len(self.columns) > _WIDEST_BARE_LIST:
            return True
        return self.regular or bool((np.nan_to_num(self.entries[:, :2], posinf=0) % 1).any())

    def build(self, options: ReadOptions) -> Graph:
        entries, table = self.entries, self.table
        _refuse_totals((self.labels or [""])[-1])
        gaps = np.isnan(entries) & ~np.eye(len(entries), dtype=bool)
        if gaps.any():
            blank = _check_gaps(table, self.columns, entries)
            written = table.written_widths()
            if lacks_a_triangle(gaps):
                require(
                    self.labels or (self.regular_diagonal and max(written) == table.width),
                    "it is a triangle that may lack its diagonal: write the whole matrix",
                )
            elif min(written) < table.width:
                row = int(np.argmax(gaps[:, -1]))
                raise table.fault(row, self.columns[-1], "ends a short row: is it truncated?")
            elif _blank_is_zero(entries, gaps, blank):
                entries = np.where(gaps, 0, entries)
        return options.from_matrix(entries, self.labels)

    @property
    def regular_diagonal(self) -> bool:
        return not np.ptp(np.nan_to_num(self.entries.diagonal()))


def matrices(table: Table, header: bool | None) -> list[Matrix]:
    """The readings of a table as a square matrix that its shape and its labels allow."""
    if len(table.head) > table.width + 1:
        return []
    top, *rest = table.head
    only_entries = is_number(top[0]) and any(map(is_fraction, top)) and len(top) == table.width
    ways = []
    if rest and (header or (header is None and not only_entries)):
        ways.append(table.with_header())
    names = commented_header(table) if header is not False else None
    if (names or not header) and 2 * sum(map(is_entry, top)) >= len(top) - 1:
        ways.append(replace(table, names=names))
    found = [matrix for way in ways if (matrix := _square(way, header))]
    return _with_or_without_labels(table, *found) if len(found) == 2 else found


def _with_or_without_labels(table: Table, labelled: Matrix, bare: Matrix) -> list[Matrix]:
    """Where all cells are numbers, the first row and column may be labels or a node's entries."""
    corner, labels = table.head[0][0], labelled.labels or []
    corner_fits = is_number(corner) or np.isnan(bare.entries.diagonal()).all()
    are_words = not corner and not any(map(is_number, labels))
    if not corner_fits or are_words or lacks_corner(table.head[0], table.head[1:]):
        return [labelled]
    if not all(map(str.isdecimal, labels)):
        return [bare]
    ascending = labels == sorted(labels, key=int)
    entries = np.nan_to_num(labelled.entries, posinf=0)
    unlike_entries = len(labels) > 3 and (entries.max() <= 1 or (entries % 1).any())
    in_order = (len(labels) > 2 and counts_rows(labels)) or (len(labels) > 6 and ascending)
    written_as_labels = not corner and all(map(str.isdecimal, table.head[0][1:]))  # not as 1.0
    if written_as_labels and (unlike_entries or in_order):
        return [labelled]
    may_be_labels = not corner or unlike_entries or (ascending and len(labels) > 2)
    return [labelled, bare] if may_be_labels else [bare]


def _holds_entries(rows: list[Row], first: int) -> bool:
    """Anything may stand on the diagonal. A few words elsewhere are typos, to be pointed out."""
    cells = [
        cell
        for i, row in enumerate(rows[:20])
        for j, cell in enumerate(row[first:])
        if i != j or len(rows) < 3
    ]
    return 10 * sum(not is_entry(cell) for cell in cells) <= len(cells)


def _square(table: Table, header: bool | None) -> Matrix | None:
    if max(map(len, table.head)) > table.width:
        return None
    first = table.width - len(table)
    # A table that was loaded and saved again has row numbers before its labels.
    saved_twice = first == 2 and table.names and counts_rows(table.sample(0))
    if not (first in (0, 1) or saved_twice) or len(table) < 2:
        return None
    columns = list(range(first, table.width))
    top = _labels(table.names[first:]) if table.names else None
    side = _labels(table.texts(first - 1).tolist()) if first else None
    if not (top and top == side) and not _holds_entries(table.head, first):
        return None
    for given in filter(None, (top, side)):
        if "" in given or (len(set(given)) < len(given) and all(map(is_entry, given))):
            return None
    if top and side:
        both = _with_both_labels(table, top, side, columns)
        return both if both and (both.matched or not saved_twice) else None
    labels = top or side
    if not labels:
        words_on_top = not all(map(is_entry, table.head[0]))
        return None if words_on_top else Matrix(table, None, columns)
    matrix = Matrix(table, labels, columns)
    if header is not None or counts_rows(labels) or not all(map(is_entry, labels)):
        return matrix
    # Other numbers may as well be entries of a matrix that has lost a row or a column.
    return matrix if matrix.regular and not any(map(is_fraction, labels)) else None


def _labels(cells: Row) -> Row:
    labels, positions = as_labels(cells, np.arange(len(cells)))
    return [labels[position] for position in positions]


def _with_both_labels(table: Table, top: Row, side: Row, in_order: list[int]) -> Matrix | None:
    """Match columns to rows by label, or by position where the labels allow nothing else."""
    if top == side:
        return Matrix(table, side, in_order, matched=True)
    for spelling in (str, _plain):
        places = {spelling(label): i for i, label in zip(in_order, top, strict=True)}
        found = [places.get(spelling(label), 0) for label in side]
        if sorted(found) == in_order:
            return Matrix(table, side, found, matched=True)
    differing = [pair for pair in zip(top, side, strict=True) if len(set(map(_plain, pair))) > 1]
    if len(differing) == found.count(0) <= len(side) / 2 and all(starmap(_is_typo, differing)):
        table.notes.append(f"{len(differing)} labels differ between rows and columns")
        return Matrix(table, side, in_order, matched=True)
    # pandas and R number the side that was given no labels.
    if counts_rows([re.sub(r"^(V|X|Var)(?=\d)", "", label) for label in top]):
        matrix = Matrix(table, side, in_order)
        return matrix if counts_rows(side) or matrix.regular else None
    matrix = Matrix(table, top, in_order)
    return matrix if counts_rows(side) and matrix.regular else None


def _plain(label: str) -> str:
    """R turns the column label `1 a` into `X1.a`."""
    return re.sub(r"^x(?=\d)", "", "".join(filter(str.isalnum, label.casefold())))


def _is_typo(one: str, other: str) -> bool:
    """Whether two labels are one name, and not two nodes, as a pivot table may have them."""
    same_numbers = re.findall(r"\d+", one) == re.findall(r"\d+", other)
    return same_numbers and SequenceMatcher(None, _plain(one), _plain(other)).ratio() > 0.7


def _check_gaps(table: Table, columns: list[int], entries: Floats) -> bool:
    """Refuse any cell that is neither a number nor a missing value. True if the gaps are blank."""
    blank = True
    for place in np.flatnonzero(np.isnan(entries).any(axis=0)).tolist():
        texts = table.texts(columns[place])
        for row in np.flatnonzero(np.isnan(entries[:, place]) & (texts != "")).tolist():
            if row != place and not is_missing(texts[row]):
                raise table.fault(row, columns[place], "is not a number")
            blank = blank and row == place
    return blank


def _blank_is_zero(entries: Floats, gaps: Array, blank: bool) -> bool:
    """Blanks stand for 0 where none is written and they are many, and not just whole nodes'."""
    off_diagonal = ~np.eye(len(entries), dtype=bool)
    if not blank or (entries[off_diagonal] == 0).any():
        return False
    if (entries[off_diagonal & ~gaps] == 1).all():
        return True
    has_data = (off_diagonal & ~(gaps & gaps.T)).any(axis=0)
    return bool(gaps[np.ix_(has_data, has_data)].mean() > 0.1)


def _refuse_totals(label: object) -> None:
    is_total = re.fullmatch(r"(?i:(grand )?totals?)|Sum|All", str(label))
    require(not is_total, f"it ends in a row or column of totals, {label!r}: remove that")


def incidence_graph(table: Table, options: ReadOptions) -> Graph:
    """The bipartite graph that joins a table's rows to its columns."""
    top = table.head[0]
    labelled = not top[0] or not all(map(is_entry, top)) or (len(top) > 2 and counts_rows(top))
    if options.header or (options.header is None and labelled):
        table = table.with_header()
    side = table.sample(0)
    has_side = not all(map(is_entry, side))
    if table.names and not is_number(corner := table.names[0]):
        numbers_rows = len(side) > 2 and counts_rows(side)
        has_side |= not corner or "id" in words(corner) or is_number(table.names[1]) or numbers_rows
    columns = list(range(1 if has_side else 0, table.width))
    entries = table.numbers(columns)
    blank = _check_gaps(table, columns, entries)
    require(
        options.missing or not np.isnan(entries).any() or (blank and entries.all()),
        'some of its cells have no value: give `missing="absent"` if they are no edges',
    )
    left = table.texts(0).tolist() if has_side else list(range(1, len(table) + 1))
    right = table.names[columns[0] :] if table.names else list(range(1, len(columns) + 1))
    _refuse_totals(left[-1])
    _refuse_totals(right[-1])
    nodes = [*left, *right]
    if not has_side or not table.names or set(left) & set(right):
        nodes = [f"left {node}" for node in left] + [f"right {node}" for node in right]
    sources, targets = np.nonzero(np.nan_to_num(entries))
    return options.from_edges(nodes, sources, targets + len(left), entries[sources, targets])
