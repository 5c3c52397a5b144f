"""Write files safely: users' text stays text, and a failed write leaves the old file whole."""

from __future__ import annotations

import os
import re
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

from netspace.common.errors import require

if TYPE_CHECKING:
    import pandas as pd

FIGURE_FORMATS = (".png", ".svg", ".pdf")

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"-[0-9.]+")
_SQLITE_HEADER = b"SQLite format 3\0"
_NEVER_READ = (*FIGURE_FORMATS, ".html", ".htm")
"""Reading a folder skips these, so they may be written into one that is an input."""
_ADVICE = "write to another path"

_guarded_outputs: ContextVar[Sequence[Path]] = ContextVar("guarded_outputs")


def parameter_columns(table: pd.DataFrame) -> list[str]:
    """The columns of a summary, or of raw results, that are an ensemble's parameters."""
    names = list(table.columns)
    return names[1 : names.index("seed" if "seed" in names else "distance")]


def _inert(cell: Any) -> Any:
    """Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first."""
    risky = isinstance(cell, str) and _FORMULA.match(cell) and not _NUMBER.fullmatch(cell)
    return f"'{cell}" if risky else cell


def open_csv(path: Path) -> TextIO:
    """Open a file for `write_csv`."""
    return path.open("w", encoding="utf-8", errors="backslashreplace", newline="")


def write_csv(table: pd.DataFrame, file: TextIO, *, header: bool = True) -> None:
    """A table as CSV, without its index."""
    safe = table.copy(deep=False)
    for i, dtype in enumerate(table.dtypes):
        if dtype.kind != "O":
            continue
        column = table.iloc[:, i]
        if any(_inert(cell) is not cell for cell in column.unique()):
            safe.isetitem(i, column.map(_inert).to_numpy())
    names = [str(_inert(name)) for name in table.columns]
    safe.to_csv(file, index=False, header=names if header else False, lineterminator="\n")


def save_table(table: pd.DataFrame, target: str | os.PathLike[str] | TextIO) -> None:
    """Write a table as CSV, without its index, and with no cell that a spreadsheet would run.

    Parameters
    ----------
    table : DataFrame
        Any table.
    target : path or open text file
        A file at that path is replaced only once the new one is whole, and never if it is a store.
    """
    if not isinstance(target, str | os.PathLike):
        write_csv(table, target)
        return
    with replacing(Path(target)) as draft, open_csv(draft) as file:
        write_csv(table, file)


def check_output(path: str | os.PathLike[str], suffixes: tuple[str, ...] = ()) -> None:
    """Refuse a file that cannot or must not be written, before the work that would fill it.

    Parameters
    ----------
    path : str or path
        The file to write. A symbolic link stands for the file that it leads to.
    suffixes : tuple of str, optional
        The endings that are allowed, such as ``(".png", ".svg")``. By default any is.

    Raises
    ------
    InputError
        If the ending is wrong, the folder cannot be written to, or the file is a SQLite database.
    """
    allowed = not suffixes or Path(path).suffix.lower() in suffixes
    require(allowed, f"{path} must end in {' or '.join(suffixes)}")
    target = _real(path)
    require(not target.is_dir(), f"{path} is a folder")
    require(target.is_file() or not os.path.lexists(target), f"{path} is not a regular file")
    require(target.parent.is_dir(), f"the folder of {path} does not exist")
    require(os.access(target.parent, os.W_OK), f"the folder of {path} cannot be written to")
    require(not _is_sqlite(target), f"{path} is a store or another database: {_ADVICE}")


@contextmanager
def guard_outputs(
    outputs: Sequence[Path],
    inputs: Sequence[Path] = (),
    stores: Sequence[str] = (),
    streams: Sequence[TextIO] = (),
) -> Iterator[None]:
    """Refuse outputs that would land on an input, a store or each other, however they are spelled.

    Inside the ``with`` block netspace also refuses to read a network from any of the outputs,
    which covers the files that a folder, a pattern or another file leads to.

    Parameters
    ----------
    outputs : sequence of Path
        The files or folders that are going to be written.
    inputs : sequence of Path, optional
        The files and folders that are going to be read.
    stores : sequence of str, optional
        The addresses of stores, which need not exist yet.
    streams : sequence of open files, optional
        What else is being written, such as standard output.

    Raises
    ------
    InputError
        Naming the output and what it would replace.
    """
    files = [output for output in outputs if not output.is_dir()]
    for position, output in enumerate(files):
        for other in files[:position]:
            require(not _same_file(output, other), f"two outputs would both be written to {output}")
        for stream in streams:
            require(not _is_open_as(output, stream), f"{output} is also where this command prints")
        for store in stores:
            taken = any(_same_file(output, file) for file in _files_of_store(store))
            require(not taken, f"{output} is a store: {_ADVICE}")
        for source in inputs:
            _check_apart(output, source)
    token = _guarded_outputs.set(files)
    try:
        yield
    finally:
        _guarded_outputs.reset(token)


def check_input(file: Path) -> None:
    """Refuse to read a file that a guarded output is about to replace."""
    for output in _guarded_outputs.get(()):
        _check_apart(output, file)


def _check_apart(output: Path, source: Path) -> None:
    require(not _same_file(output, source), f"{output} is an input too: {_ADVICE}")
    inside = _real(source) in _real(output).parents
    require(
        not inside or output.suffix.lower() in _NEVER_READ,
        f"{output} is in the input folder {source}, where it counts as data: {_ADVICE}",
    )


def _real(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(path))


def _same_file(a: Path, b: Path) -> bool:
    """Through symbolic and hard links, and for files that do not exist yet."""
    try:
        return a.samefile(b)
    except OSError:
        return _real(a) == _real(b)


def _is_open_as(path: Path, stream: TextIO) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(stream.fileno()))
    except OSError:  # there is no such file yet, or the stream is not a file
        return False


def _files_of_store(address: str) -> list[Path]:
    path = os.path.expanduser(re.sub(r"^sqlite[+\w]*:///", "", address))  # noqa: PTH111
    return [Path(path + ending) for ending in ("", "-journal")]


def _is_sqlite(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A file to write, which takes the place of `path` only once it is whole.

    The file that is replaced hands on its mode, and a symbolic link to it stays a link.
    """
    check_output(path)
    target = _real(path)
    draft = target.with_name(f".{secrets.token_hex(8)}{path.suffix}")
    try:
        if target.exists():
            draft.touch(mode=0o600)  # the old file may be private
        yield draft
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
