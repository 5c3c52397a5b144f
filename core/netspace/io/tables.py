"""A table of delimited text, whose columns are parsed as labels, numbers or text on demand."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from netspace.common.arrays import Array, Floats, Ints
from netspace.common.errors import InputError, require, unknown
from netspace.io import cells

if TYPE_CHECKING:
    import pandas as pd

Row = list[str]
SPACES = " "
"""As a delimiter, any run of spaces and tabs."""


def split(line: str, delimiter: str) -> Row:
    """A line's cells, without the spaces around them or the empty ones at its end."""
    line = line.replace("\t", " ").strip() if delimiter == SPACES else line
    reader = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    row = [cell.strip() for cell in next(reader)]
    while row and not row[-1]:
        row.pop()
    return row


def lacks_corner(row: Row, below: list[Row]) -> bool:
    """Whether a row is a header as R writes it, with no cell above the row names."""
    names = [it[0] for it in below]
    numbered = names == [str(i + 1) for i in range(len(names))] and not cells.is_number(row[0])
    return len(row) == len(below[0]) - 1 > 1 and (numbered or row[: len(names)] == names)


@dataclass(frozen=True, eq=False)
class Table:
    """What `Source.table` returns. Columns and rows count from 0, and errors name the line."""

    text: str = field(repr=False)
    """The file, with blank lines in place of comments."""
    start: int
    """Where the rows begin in `text`, past any title and header."""
    delimiter: str
    head: list[Row] = field(repr=False)
    """The first rows, to judge the columns by without parsing them all."""
    comments: list[str]
    names: Row | None = None

    is_number = staticmethod(cells.is_number)

    def with_header(self) -> Table:
        """The table with its first row as the columns' names."""
        names, *head = self.head
        require(head, "it has a header and no rows")
        if lacks_corner(names, head):
            names = ["", *names]
        return replace(self, start=self._line(0).end() + 1, head=head, names=names)

    @cached_property
    def width(self) -> int:
        return len(self.names) if self.names else max(map(len, self.head))

    def __len__(self) -> int:
        return len(self._cells)

    def sample(self, column: int) -> list[str]:
        """A column's filled cells in the first rows."""
        return [row[column] for row in self.head if column < len(row) and row[column]]

    def is_numeric(self, column: int) -> bool:
        """Whether a column is meant to hold numbers, though some cells may be wrong."""
        sample = self.sample(column)
        return 2 * sum(map(cells.is_number, sample)) >= max(len(sample), 1)

    def column(self, given: str | int, flag: str) -> int:
        """The column that a user gave to `flag`, by its name in any case or its number from 1."""
        names, text = [name.casefold() for name in self.names or []], str(given).strip()
        if isinstance(given, str) and text.casefold() in names:
            return names.index(text.casefold())
        if text.isdecimal():
            require(1 <= int(text) <= self.width, f"{flag} must be from 1 to {self.width}")
            return int(text) - 1
        require(names, f"it has no header, so give {flag} a column's number, not {text!r}")
        raise unknown(f"{flag} column", text, self.names or [])

    def texts(self, column: int) -> Array:
        """A column as strings, without the spaces around them."""
        return np.array([cell.strip() for cell in self._as_text(column).tolist()], dtype=object)

    def nodes(self, *columns: int) -> tuple[Array, Ints]:
        """The distinct labels in some columns, and for each column its cells' positions in them."""
        import pandas as pd

        given = [self._cells[column] for column in columns]
        if all(ids.dtype == np.int64 for ids in given) and not cells.has_padded_number(self._data):
            labels, positions = cells.number_integers(np.concatenate(given))
            return labels, positions.reshape(len(columns), -1)
        spellings = pd.concat(map(self._as_text, columns), ignore_index=True)
        labels, positions = cells.number_texts(spellings)
        for i, label in enumerate(labels.tolist()):
            if not label or "\n" in label:
                place, row = divmod(int(np.argmax(positions == i)), len(self))
                problem = "has a line break or an unclosed quote" if label else "names no node"
                raise self.fault(row, columns[place], problem)
        return labels, positions.reshape(len(columns), -1)

    def numbers(self, columns: Sequence[int]) -> Floats:
        """Some columns as an array with a row a row. A cell that is no number is NaN."""
        frame = self._cells[list(columns)]
        kinds = {dtype.kind for dtype in frame.dtypes}
        if kinds <= ({"i"} if self.delimiter == ";" else {"i", "f"}):
            return frame.to_numpy(np.float64)
        positions, spellings = _factorize(self._texts[list(columns)].to_numpy().ravel())
        texts = self._with_decimal_points([spelling.strip() for spelling in spellings])
        values = [
            float(text) if cells.is_number(text) and "," not in text else np.nan for text in texts
        ]
        return np.array(values)[positions].reshape(frame.shape)

    def finite_numbers(self, column: int) -> Floats:
        """A column in which every cell must be a number."""
        values = self.numbers([column])[:, 0]
        if not (finite := np.isfinite(values)).all():
            raise self.fault(int(np.argmin(finite)), column, "is not a number")
        return values

    def fault(self, row: int, column: int, problem: str) -> InputError:
        """The error for one cell."""
        line = self.text.count("\n", 0, self._line(row).start()) + 1
        text = self._texts[column].iloc[row].strip()
        cell = repr(text[:40]) if text else "the empty cell"
        return InputError(f"line {line}, column {column + 1}: {cell} {problem}")

    def _as_text(self, column: int) -> pd.Series[str]:
        """Only a column that was taken for something else needs the file parsed again."""
        parsed = self._cells[column]
        return parsed if parsed.dtype.kind == "O" else self._texts[column]

    def _line(self, row: int) -> re.Match[str]:
        filled = re.compile(rf'(?m)^.*?[^\s"{re.escape(self.delimiter)}].*')
        return next(islice(filled.finditer(self.text, self.start), row, None))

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
    def _data(self) -> bytes:
        return self.text.encode()

    @cached_property
    def _cells(self) -> pd.DataFrame:
        """The columns in the types that the first rows suggest, which is many times faster."""
        types = {column: it for column in range(self.width) if (it := _type(self.sample(column)))}
        with suppress(ValueError, OverflowError), np.errstate(invalid="ignore"):
            return self._parse(types)
        return self._texts

    @cached_property
    def _texts(self) -> pd.DataFrame:
        return self._parse(object)

    def _parse(self, types: Any) -> pd.DataFrame:
        import pandas as pd

        spare = self.width  # takes a delimiter that ends a line, and shows a cell too many
        preamble, stream = self.text[: self.start], io.BytesIO(self._data)
        stream.seek(len(preamble.encode()))
        try:
            frame = pd.read_csv(
                stream,
                sep=r"\s+" if self.delimiter == SPACES else self.delimiter,
                names=range(max(spare, self._first_width)),
                dtype=types,
                na_filter=False,
                skipinitialspace=True,
                low_memory=types is object or len(types) == self.width,  # or types vary by chunk
            )
        except pd.errors.ParserError as error:
            raise InputError(_explain(str(error), preamble.count("\n"))) from None
        if frame.iloc[:, spare:].ne("").any(axis=None):
            raise InputError(f"a row has more than the {spare} cells of the header: {_QUOTE}")
        if frame[0].dtype.kind != "O":
            return frame
        blank = frame[frame[0].eq("")].eq("").all(axis=1)
        return frame.drop(blank.index[blank]) if blank.any() else frame

    @property
    def _first_width(self) -> int:
        """With fewer names than the first row has cells, pandas would make an index of them."""
        line = re.compile(r".*\S.*").search(self.text, self.start)
        if self.delimiter == SPACES or not line:
            return len(self.head[0])
        return len(next(csv.reader([line[0]], delimiter=self.delimiter, skipinitialspace=True)))


_QUOTE = "a cell that holds the delimiter needs quotes"


def _explain(error: str, skipped_lines: int) -> str:
    if found := re.search(r"Expected (\d+) fields in line (\d+), saw (\d+)", error):
        line = int(found[2]) + skipped_lines
        return f"line {line} has {found[3]} cells, not {found[1]}: {_QUOTE}"
    return "a quote is never closed" if "EOF inside string" in error else error


def _type(sample: list[str]) -> type | None:
    """None for text, which pandas reads fastest when it is left to see that for itself."""
    if not sample or not all(cells.is_number(cell) and "," not in cell for cell in sample):
        return None
    return np.int64 if all(cell.lstrip("-").isdecimal() for cell in sample) else np.float64


def _factorize(values: Array) -> tuple[Ints, list[str]]:
    import pandas as pd

    positions, distinct = pd.factorize(values)
    return positions, distinct.tolist()
