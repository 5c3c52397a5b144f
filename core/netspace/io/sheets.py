"""Workbooks, Parquet files and DataFrames as delimited text, so that all tables meet one reader."""

from __future__ import annotations

import csv
import io
from typing import TYPE_CHECKING

from netspace.common.errors import InputError, one_line, require
from netspace.graph.columns import named_ends
from netspace.plugins.readers import ReadOptions

if TYPE_CHECKING:
    import pandas as pd
    from python_calamine import CalamineSheet

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def is_workbook(data: bytes, suffix: str) -> bool:
    """Some programs give plain text the suffix .xls."""
    return suffix in WORKBOOK_SUFFIXES and data.startswith((b"PK", b"\xd0\xcf\x11\xe0"))


def workbook_texts(data: bytes, options: ReadOptions, notes: list[str]) -> dict[str, bytes]:
    """Each sheet that has a table, or the one that was asked for."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        names = options.chosen(dict.fromkeys(workbook.sheet_names))
        merges = b"opendocument" not in data[:200]  # calamine does not read those of .ods
        sheets = (workbook.get_sheet_by_name(name, load_merged_cells=merges) for name in names)
        texts = {sheet.name: _sheet_text(sheet, merges) for sheet in sheets}
    except CalamineError as error:
        raise InputError(f"its workbook is damaged or locked: {one_line(error)}") from None
    require(any(texts.values()), "no sheet has a table of two columns or more")
    if skipped := [name for name, text in texts.items() if not text]:
        notes.append(f"skipped the sheets {', '.join(skipped)}")
    return {name: text for name, text in texts.items() if text}


def _sheet_text(sheet: CalamineSheet, merges: bool) -> bytes:
    """A sheet's table may start anywhere, and its rows keep their numbers."""
    rows = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, last) in sheet.merged_cell_ranges if merges else []:
        if column == last and rows[top:] and rows[top][column:]:  # one value for several rows
            for row in rows[top : bottom + 1]:
                row[column] = rows[top][column]
    filled = [column for column in zip(*rows, strict=True) if set(column) != {""}]
    if len(filled) < 2:  # remarks, or nothing
        return b""
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_written, row) for row in zip(*filled, strict=True))
    return text.getvalue().encode()


def _written(cell: object) -> object:
    """A workbook holds every number as a float."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def parquet_frame(data: bytes) -> pd.DataFrame:
    import pandas as pd

    try:
        return pd.read_parquet(io.BytesIO(data))
    except ImportError:
        raise InputError("Parquet needs pyarrow, which the extra `parquet` installs") from None


def frame_text(frame: pd.DataFrame, *, row_labels: bool) -> tuple[bytes, bool | None]:
    """A frame with those of its labels that say something, and whether that makes a header."""
    require(frame.size, "it is empty")
    frame = frame.copy(deep=False)
    for name in frame.select_dtypes("timedelta"):
        frame[name] = frame[name].dt.total_seconds()
    names = [str(name) for name in frame.columns]
    # A MultiIndex may hold the ends, and any other index matters only to a matrix.
    is_matrix = frame.index.dtype.kind == "O" or set(map(str, frame.index[:99])) <= set(names)
    numeric = all(dtype.kind in "biuf" for dtype in frame.dtypes)
    labelled = is_matrix and numeric and (len(frame) == len(names) or not named_ends(names))
    index = row_labels and (frame.index.nlevels > 1 or labelled)
    header = index or names != [str(i) for i in range(len(names))]
    words_on_top = all(isinstance(cell, str) for cell in frame.iloc[0])
    text = frame.to_csv(index=index, header=header, quoting=csv.QUOTE_NONNUMERIC)
    return text.encode(), header or (None if words_on_top else False)
