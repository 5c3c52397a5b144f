"""Write results to one file, a piece at a time."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TextIO

import pandas as pd

from netspace.common.errors import InputError, require
from netspace.common.output import replacing, write_csv
from netspace.store.database import Address
from netspace.store.named import NamedSelection
from netspace.store.results import Selection


def export(selections: Sequence[Selection | NamedSelection], target: Address | TextIO) -> int:
    """Write the selections' rows under the columns of all that have any, and count the rows."""
    rows = 0

    def counted() -> Iterator[pd.DataFrame]:
        nonlocal rows
        for chunk in _chunks(selections):
            rows += len(chunk)
            yield chunk

    if not isinstance(target, str | Path) and hasattr(target, "write"):
        _write_csv(counted(), target)  # type: ignore[arg-type]
        return rows
    path = Path(target)
    require(path.suffix.lower() in (".csv", ".parquet"), f"{path} must end in .csv or .parquet")
    with replacing(path) as draft:
        if path.suffix.lower() == ".parquet":
            _write_parquet(counted(), draft)
        else:
            with draft.open("w", encoding="utf-8", newline="") as file:
                _write_csv(counted(), file)
    return rows


def _chunks(selections: Sequence[Selection | NamedSelection]) -> Iterator[pd.DataFrame]:
    """At least one piece, all with the same columns and types."""
    streams = [selection.raw_chunks() for selection in selections]
    started = [(first, rest) for rest in streams if (first := next(rest, None)) is not None]
    if not started:
        yield selections[0].raw()
    elif len(started) == 1:
        yield started[0][0]
        yield from started[0][1]
    else:
        # Types that allow empty cells, or the other rows would turn whole numbers into floats.
        types = {
            name: first[name].head(1).convert_dtypes(convert_integer=kind.kind != "f").dtype
            for first, _ in started
            for name, kind in first.dtypes.items()
        }
        (sampled, _), _ = started
        # An ensemble's parameter may be called `a`, and must not share the names' column.
        clashes = {name: f"{name}_parameter" for name in ("a", "b", "nodes") if name in sampled}
        for old, new in clashes.items():
            types[new] = sampled[old].convert_dtypes().dtype
        for (first, rest), renamed in zip(started, (clashes, {}), strict=True):
            for chunk in chain([first], rest):
                yield chunk.rename(columns=renamed).reindex(columns=list(types)).astype(types)


def _write_csv(chunks: Iterable[pd.DataFrame], file: TextIO) -> None:
    for number, chunk in enumerate(chunks):
        write_csv(chunk, file, header=number == 0)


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
