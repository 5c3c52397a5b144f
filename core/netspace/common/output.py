"""Write files safely: users' text stays text, and a failed write leaves the old file whole."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from netspace.common.errors import require

if TYPE_CHECKING:
    import pandas as pd

FIGURE_FORMATS = (".png", ".svg", ".pdf")

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"-[0-9.]+")


def parameter_columns(table: pd.DataFrame) -> list[str]:
    """The columns of a summary, or of raw results, that are an ensemble's parameters."""
    names = list(table.columns)
    return names[1 : names.index("seed" if "seed" in names else "distance")]


def _inert(cell: Any) -> Any:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def write_csv(table: pd.DataFrame, file: TextIO, *, header: bool = True) -> None:
    """A table as CSV, without its index."""
    safe = table.copy(deep=False)
    for i, dtype in enumerate(table.dtypes):
        if dtype.kind == "O" and any(_inert(it) is not it for it in table.iloc[:, i].unique()):
            safe.isetitem(i, table.iloc[:, i].map(_inert).to_numpy())
    names = [str(_inert(name)) for name in table.columns]
    safe.to_csv(file, index=False, header=header and names, lineterminator="\n")


def save_table(table: pd.DataFrame, target: str | os.PathLike[str] | TextIO) -> None:
    """Write a table as CSV, without its index, and with no cell that a spreadsheet would run.

    Parameters
    ----------
    table : DataFrame
        Any table.
    target : path or open text file
        A file at that path is replaced only once the new one is whole.
    """
    if not isinstance(target, str | os.PathLike):
        write_csv(table, target)
        return
    with replacing(Path(target)) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        write_csv(table, file)


def check_output(path: Path, suffixes: tuple[str, ...] = ()) -> None:
    """Refuse a bad target before the work that would fill it."""
    allowed = not suffixes or path.suffix.lower() in suffixes
    require(allowed, f"{path} must end in {' or '.join(suffixes)}")
    require(path.parent.is_dir(), f"the folder of {path} does not exist")
    require(not path.is_dir(), f"{path} is a folder")
    require(os.access(path.parent, os.W_OK), f"the folder of {path} cannot be written to")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only once it is whole."""
    check_output(path)
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
