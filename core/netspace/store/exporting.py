"""Write a store's results to one file, a chunk at a time."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from netspace.errors import InputError, require
from netspace.output import replacing, write_csv
from netspace.store.database import Address
from netspace.store.tables import Selection


def export(selection: Selection, target: Address) -> int:
    path = Path(target)
    require(path.suffix.lower() in (".csv", ".parquet"), f"{path} must end in .csv or .parquet")
    rows = 0

    def chunks() -> Iterator[pd.DataFrame]:
        nonlocal rows
        for chunk in selection.raw_chunks():
            rows += len(chunk)
            yield chunk
        if not rows:
            yield selection.raw()

    with replacing(path) as draft:
        (_write_csv if path.suffix.lower() == ".csv" else _write_parquet)(chunks(), draft)
    return rows


def _write_csv(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        for i, chunk in enumerate(chunks):
            write_csv(chunk, file, header=not i)


def _write_parquet(chunks: Iterator[pd.DataFrame], path: Path) -> None:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        raise InputError("Parquet needs pyarrow: install netspace's extra `parquet`") from None
    first = pyarrow.Table.from_pandas(next(chunks), preserve_index=False)
    with pyarrow.parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for chunk in chunks:
            writer.write_table(pyarrow.Table.from_pandas(chunk, first.schema, preserve_index=False))
