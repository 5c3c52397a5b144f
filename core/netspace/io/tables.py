"""A table of delimited text, whose columns are parsed as labels, numbers or text on demand."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

from netspace.common.arrays import Array, Floats, Ints
from netspace.common.errors import InputError, require, unknown
from netspace.graph.columns import named_ends
from netspace.io import cells
from netspace.io.byte_cells import PlainCells

if TYPE_CHECKING:
    import pandas as pd

Row = list[str]
SPACES = " "
"""As a delimiter, any run of spaces and tabs."""
WIDEST_LIST = 30
"""A wider table is far more likely a matrix."""
SKIP_ROWS = '`missing="absent"` to leave out such rows'
_NEEDS_QUOTES = "a cell that holds the delimiter needs quotes"


def written_cells(line: str, delimiter: str) -> Row:
    """A line's cells, without the spaces around them."""
    if delimiter == SPACES:
        line = line.replace("\t", " ").strip()
    if line and '"' not in line:
        written = line.split(delimiter)
        return list(map(str.strip, filter(None, written) if delimiter == SPACES else written))
    reader = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    return [cell.strip() for cell in next(reader)]


def split(line: str, delimiter: str) -> Row:
    """A line's cells, without the empty ones at its end."""
    row = written_cells(line, delimiter)
    while row and not row[-1]:
        row.pop()
    return row


def lacks_corner(row: Row, below: list[Row]) -> bool:
    """Whether a row is a header as R writes it, with no cell above the row names."""
    if not len(row) == len(below[0]) - 1 > 1:
        return False
    side = [other[0] for other in below]
    distinct_numbers = all(map(str.isdecimal, side)) and len(set(side)) == len(side)
    ends_follow = named_ends(row) or not cells.is_number(below[0][1])
    from_one = side[0] == "1" and cells.counts_rows(side)
    numbered = distinct_numbers and (ends_follow or from_one) and not cells.is_number(row[0])
    square = len(below) == len(set(row)) > 2 and all(len(other) > len(row) for other in below)
    return numbered or square or row[: len(side)] == side


@dataclass(frozen=True, eq=False)
class Table:
    """What `Source.table` returns. Columns and rows count from 0, and errors name the line.

    Attributes
    ----------
    text, start : str, int
        The file with blank lines for comments, and where its rows begin, past any title and header.
    delimiter : str
    head : list of rows
        The first rows, to judge the columns by without parsing them all.
    names, comments, notes : list of str
        The header if there is one, the file's comments, and the notes of the `Source`.
    """

    text: str = field(repr=False)
    start: int
    delimiter: str
    head: list[Row] = field(repr=False)
    comments: list[str]
    names: Row | None = None
    notes: list[str] = field(default_factory=list, repr=False)

    is_number = staticmethod(cells.is_number)

    def with_header(self) -> Table:
        """The table with its first row as the columns' names."""
        names, *head = self.head
        require(head, "it has a header and no rows")
        if lacks_corner(names, head):
            names = ["", *names]
        elif not names[-1].startswith("#"):
            names = [names[0].lstrip("#%"), *names[1:]]
        return replace(self, start=self._line(0).end() + 1, head=head, names=names)

    @cached_property
    def width(self) -> int:
        """The number of columns."""
        return len(self.names) if self.names else max(map(len, self.head))

    def __len__(self) -> int:
        return self._plain.rows if self._plain else len(self._cells)

    def title(self, column: int) -> str:
        """A column as a user would give it: by its name if it has one, or by its number.

        Parameters
        ----------
        column : int
        """
        return repr(self.names[column]) if self.names and self.names[column] else str(column + 1)

    def written_widths(self) -> set[int]:
        """How many cells the rows have, with the empty ones at their ends."""
        lines = self._filled_lines()
        return {len(written_cells(line[0], self.delimiter)) for line in lines}

    def sample(self, column: int) -> list[str]:
        """A column's filled cells in the first rows.

        Parameters
        ----------
        column : int
        """
        return list(self._samples[column]) if column < len(self._samples) else []

    def is_numeric(self, column: int) -> bool:
        """Whether a column is meant to hold numbers, though some cells may be wrong.

        Parameters
        ----------
        column : int
        """
        return cells.mostly(cells.is_number, self.sample(column))

    def column(self, given: str | int, option: str) -> int:
        """The column that a user gave to an option, by its name in any case or its number from 1.

        Parameters
        ----------
        given : str or int
        option : str
            The keyword to name in an error.
        """
        names, text = [name.casefold() for name in self.names or []], str(given).strip()
        if isinstance(given, str) and text.casefold() in names:
            return names.index(text.casefold())
        if text.isdecimal():
            require(1 <= int(text) <= self.width, f"{option} must be from 1 to {self.width}")
            return int(text) - 1
        require(names, f"it has no header, so give {option} a column's number, not {text!r}")
        raise unknown(f"{option} column", text, self.names or [])

    def texts(self, column: int) -> Array:
        """A column as strings, without the spaces around them.

        Parameters
        ----------
        column : int
        """
        spellings, positions = self._spellings([column])
        return np.array(list(map(str.strip, spellings)), dtype=object)[positions]

    def values(self, column: int) -> Array:
        """A column as numbers if it holds nothing else, and otherwise as strings.

        Parameters
        ----------
        column : int
        """
        if column in self._types and self._cells[column].dtype.kind in "if":
            return self._cells[column].to_numpy()
        return self.texts(column)

    def nodes(self, *columns: int, allow_missing: bool = False) -> tuple[Array, Ints]:
        """The distinct labels in some columns, and for each column its cells' positions in them.

        A blank, a dash or #N/A names no node, nor does NA among numbers. If allowed, they are -1.

        Parameters
        ----------
        *columns : int
        allow_missing : bool, default False
        """
        if all(self._types.get(column) is np.int64 for column in columns):
            given = [self._cells[column].to_numpy() for column in columns]
            if given[0].dtype == np.int64 and not cells.has_padded_number(self._data):
                ids, positions = cells.number_integers(np.concatenate(given))
                return ids, positions.reshape(len(columns), -1)
        labels, positions = cells.as_labels(*self._spellings(columns))
        gaps = self._gaps_among(labels)
        faults = dict.fromkeys(gaps, "names no node: mend it, or give " + SKIP_ROWS)
        if not self._plain:
            broken = (label for label in labels if "\n" in label)
            faults |= dict.fromkeys(broken, "has a line break or an unclosed quote")
        for label in sorted(set(faults).intersection(labels)):
            found = labels.index(label)
            if not (allow_missing and label in gaps):
                place, row = divmod(int(np.argmax(positions == found)), len(self))
                raise self.fault(row, columns[place], faults[label])
            del labels[found]
            positions = np.where(positions == found, -1, positions - (positions > found))
        return np.array(labels, dtype=object), positions.reshape(len(columns), -1)

    def numbers(self, columns: Sequence[int]) -> Floats:
        """Some columns as an array with a row a row. A cell that is no number is NaN.

        Parameters
        ----------
        columns : list of int
        """
        if all(column in self._types for column in columns):
            frame = self._cells[list(columns)]
            kinds = {dtype.kind for dtype in frame.dtypes}
            if kinds <= ({"i"} if self.delimiter == ";" else {"i", "f"}):
                return frame.to_numpy(np.float64)
        spellings, positions = self._spellings(columns)
        texts = self._with_decimal_points([spelling.strip() for spelling in spellings])
        values = [
            float(text)
            if cells.is_number(text) and "," not in text
            else cells.CONSTANTS.get(text.lower(), np.nan)
            for text in texts
        ]
        return np.array(values, dtype=np.float64)[positions].reshape(len(columns), -1).T

    def finite_numbers(self, column: int) -> Floats:
        """A column in which every cell must be a number.

        Parameters
        ----------
        column : int
        """
        values = self.numbers([column])[:, 0]
        if not (finite := np.isfinite(values)).all():
            raise self.fault(int(np.argmin(finite)), column, "is not a number")
        return values

    def fault(self, row: int, column: int, problem: str) -> InputError:
        """The error for one cell.

        Parameters
        ----------
        row, column : int
        problem : str
            What follows the cell's text, such as "is not a number".
        """
        line = self.text.count("\n", 0, self._line(row).start()) + 1
        text = self.texts(column)[row]
        cell = repr(text[:40]) if text else "the empty cell"
        return InputError(f"line {line}, column {column + 1}: {cell} {problem}")

    def _gaps_among(self, labels: list[str]) -> set[str]:
        """The spellings that name no node. NA is a name among names, unless R left it unquoted."""
        gaps = cells.NO_NAMES.intersection(labels)
        written = (label for label in labels if label not in gaps and not cells.is_missing(label))
        if all(map(cells.is_number, written)) and any(map(cells.is_number, labels)):
            gaps.update(filter(cells.is_missing, labels))
        quotes_all_names = self.text.startswith('"') and '"NA"' not in self.text
        return gaps | {"NA"} if quotes_all_names else gaps

    def _spellings(self, columns: Sequence[int]) -> tuple[list[str], Ints]:
        """The distinct cells of some columns, and each cell's position, column after column."""
        if self._plain and (numbered := self._plain.numbered(columns)):
            return numbered
        import pandas as pd

        were_text = not self._plain and self._types.keys().isdisjoint(columns)
        frame = self._cells if were_text else self._texts
        positions, distinct = pd.factorize(frame[list(columns)].to_numpy().ravel("F"))
        return distinct.tolist(), positions

    def _filled_lines(self) -> Iterator[re.Match[str]]:
        filled = re.compile(rf'(?m)^.*?[^\s"{re.escape(self.delimiter)}].*')
        return filled.finditer(self.text, self.start)

    def _line(self, row: int) -> re.Match[str]:
        return next(islice(self._filled_lines(), row, None))

    def _with_decimal_points(self, texts: list[str]) -> list[str]:
        doubtful = "." if self.delimiter == ";" else ","
        if cells.may_be_thousands(texts, doubtful):
            raise InputError(
                f"in {next(text for text in texts if doubtful in text)!r}, {doubtful!r} may mark "
                "decimals or thousands: save the numbers without separators of thousands"
            )
        mark = "." if any("." in text for text in texts) else ","
        return [text.replace("−", "-").replace(mark, ".") for text in texts]

    @cached_property
    def _samples(self) -> list[list[str]]:
        return [list(filter(None, column)) for column in zip_longest(*self.head)]

    @cached_property
    def _data(self) -> bytes:
        return self.text.encode()

    @cached_property
    def _plain(self) -> PlainCells | None:
        """The cells of a long table with text, which pandas is slow to read."""
        if self.width > WIDEST_LIST or len(self._types) == self.width:
            return None
        start = len(self.text[: self.start].encode())
        return PlainCells.find(self._data, start, self.delimiter, self.width)

    @cached_property
    def _types(self) -> dict[int, type]:
        """The type of each column whose first rows hold only numbers."""
        types: dict[int, type] = {}
        for column in range(self.width):
            sample = set(self.sample(column))
            if sample and all(cells.is_number(cell) and "," not in cell for cell in sample):
                whole = all(cell.lstrip("-").isdecimal() for cell in sample)
                types[column] = np.int64 if whole else np.float64
        return types

    @cached_property
    def _cells(self) -> pd.DataFrame:
        """The columns in the types that the first rows suggest, which is many times faster."""
        if self._types:
            with suppress(ValueError, OverflowError), np.errstate(invalid="ignore"):
                if self._plain:
                    return self._parse(self._types, usecols=list(self._types))
                return self._parse(dict.fromkeys(range(self.width), object) | self._types)
        return self._texts

    @cached_property
    def _texts(self) -> pd.DataFrame:
        return self._parse(object)

    def _parse(self, types: Any, **options: Any) -> pd.DataFrame:
        import pandas as pd

        if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):
            options["float_precision"] = "round_trip"  # or long decimals are cut short
        width = max(self.width, self._first_width)
        preamble, stream = self.text[: self.start], io.BytesIO(self._data)
        stream.seek(len(preamble.encode()))
        try:
            frame: pd.DataFrame = pd.read_csv(
                stream,
                sep=r"\s+" if self.delimiter == SPACES else self.delimiter,
                names=range(width),
                dtype=types,
                na_filter=False,
                skipinitialspace=True,
                **options,
            )
        except pd.errors.ParserError as error:
            raise InputError(_explain(str(error), preamble.count("\n"))) from None
        if width > self.width and frame.iloc[:, self.width :].ne("").any(axis=None):
            raise InputError(
                f"a row has more than the {self.width} cells of the header: {_NEEDS_QUOTES}"
            )
        if 0 not in frame or frame[0].dtype.kind != "O":
            return frame
        blank = frame[frame[0].eq("")].eq("").all(axis=1)
        return frame.drop(blank.index[blank]) if blank.any() else frame

    @property
    def _first_width(self) -> int:
        """With fewer names than the first row has cells, pandas would make an index of them."""
        line = re.compile(r".*\S.*").search(self.text, self.start)
        return len(written_cells(line[0], self.delimiter)) if line else 0


def _explain(error: str, skipped_lines: int) -> str:
    if found := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", error):
        line = int(found[2]) + skipped_lines
        return f"line {line} has {found[3]} cells, not {found[1]}: {_NEEDS_QUOTES}"
    return "a quote is never closed" if "EOF inside string" in error else error
