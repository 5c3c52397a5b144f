"""Workbooks, Parquet files and DataFrames as delimited text, so that all tables meet one reader."""

from __future__ import annotations

import csv
import datetime
import io
from typing import TYPE_CHECKING, Any

from netspace.common.errors import InputError, one_line, require
from netspace.graph.columns import named_ends
from netspace.plugins.readers import ReadOptions

if TYPE_CHECKING:
    import pandas as pd

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


def is_workbook(data: bytes, suffix: str) -> bool:
    """Some programs give plain text the suffix .xls."""
    return suffix in WORKBOOK_SUFFIXES and data.startswith((b"PK", b"\xd0\xcf\x11\xe0"))


def workbook_texts(data: bytes, options: ReadOptions) -> dict[str, bytes]:
    """Each sheet that is not empty, or the one that was asked for."""
    import pandas as pd

    try:
        workbook = pd.ExcelFile(io.BytesIO(data), engine="calamine")
    except Exception as error:
        raise InputError(f"its workbook is damaged or locked: {one_line(error)}") from None
    texts = {}
    with workbook:
        for name in options.chosen(dict.fromkeys(map(str, workbook.sheet_names))):
            sheet = pd.read_excel(workbook, name, header=None, dtype=object, na_filter=False)
            # A sheet's table may start anywhere, and its rows keep their numbers.
            sheet = sheet.loc[:, sheet.ne("").any()].map(_written)
            if sheet.size:
                texts[name] = _csv(sheet, index=False, header=False)
    require(texts, "its sheets are empty")
    return texts


def _written(cell: Any) -> Any:
    return str(cell) if isinstance(cell, datetime.date | datetime.time) else cell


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
    return _csv(frame, index=index, header=header), header or (None if words_on_top else False)


def _csv(frame: pd.DataFrame, *, index: bool, header: bool) -> bytes:
    return frame.to_csv(index=index, header=header, quoting=csv.QUOTE_NONNUMERIC).encode()
