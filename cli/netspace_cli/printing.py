"""Data goes to standard output and notices to standard error, both as plain text.

While a command runs, `print` leads to standard error, since plugins use it. A command's own data
goes through `print_table`, `print_rows`, `print_page` or `print_text`.
"""

from __future__ import annotations

import json
import math
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any, Literal, TextIO

import netspace as ns
from netspace_cli import layout
from netspace_cli.flags import as_flags
from netspace_cli.layout import Column, harmless

if TYPE_CHECKING:
    import pandas as pd

Format = Literal["table", "csv", "json", "markdown", "latex"]

_USUAL_WIDTH = 80
_data_stream: ContextVar[TextIO] = ContextVar("data_stream")


@contextmanager
def reserve_standard_output() -> Iterator[None]:
    """Make `sys.stdout` the only way to standard output, for the rest of the process's life.

    C code and child processes write to descriptor 1, some only at exit. That now leads to standard
    error.
    """
    with (
        os.fdopen(os.dup(1), "w", encoding="utf-8", errors="backslashreplace") as stream,
        redirect_stdout(stream),
    ):
        os.dup2(2, 1)
        with _until_closed(stream):
            yield


@contextmanager
def data_only() -> Iterator[None]:
    """Keep standard output for this module's functions, and send `print` to standard error."""
    token = _data_stream.set(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _data_stream.reset(token)


@contextmanager
def _until_closed(stream: TextIO) -> Iterator[TextIO]:
    """A reader that has seen enough, such as `head`, is no reason to stop or to complain."""
    try:
        yield stream
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def notice(message: str) -> None:
    """Tell the user something, in one line on standard error."""
    with _until_closed(sys.stderr):
        print(harmless(as_flags(ns.redact(message))), file=sys.stderr)


def debug_notice(text: str) -> None:
    """Show a text such as a traceback on standard error, with its line breaks."""
    with _until_closed(sys.stderr):
        print(*map(harmless, ns.redact(text).rstrip().split("\n")), sep="\n", file=sys.stderr)


def print_text(text: str = "", end: str = "\n") -> None:
    """Print a text as it is, on standard output."""
    with _until_closed(_data_stream.get(sys.stdout)) as stream:
        print(text, end=end, file=stream)


def print_page(text: str) -> None:
    """Print paragraphs, wrapped if a terminal is too narrow for them."""
    width = terminal_width()
    print_text("\n".join(layout.reflowed(text, width)) if width else text)


def terminal_width() -> int | None:
    """The columns of the terminal that shows the data, or None if it is redirected."""
    stream = _data_stream.get(sys.stdout)
    if not stream.isatty():
        return None
    asked = os.environ.get("COLUMNS", "")
    width = int(asked) if asked.isdecimal() else os.get_terminal_size(stream.fileno()).columns
    return width or _USUAL_WIDTH


def print_table(table: pd.DataFrame, format: Format = "table") -> None:
    """Print a table without its index. Only a terminal gets less than every column and cell."""
    if "note" in table and table["note"].dtype.kind == "O":
        table = table.assign(note=table["note"].map(as_flags, na_action="ignore"))
    if format == "csv":
        with _until_closed(_data_stream.get(sys.stdout)) as stream:
            ns.save_table(table, stream)
    elif format == "json":
        print_text(_json(table))
    elif format == "table" and (width := terminal_width()):
        from netspace_cli.terminal import for_terminal

        print_text("\n".join(for_terminal(table, width)))
    else:
        lay_out = {"table": layout.aligned, "markdown": layout.markdown, "latex": layout.latex}
        print_text("\n".join(lay_out[format](layout.columns_of(table))))


def _json(table: pd.DataFrame) -> str:
    names = [str(name) for name in table.columns]
    rows = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    records = (dict(zip(names, map(_json_cell, row), strict=True)) for row in rows)
    return "[" + ",\n ".join(json.dumps(record, default=str) for record in records) + "]"


def _json_cell(value: Any) -> Any:
    """JSON has no infinite number. This text is the one that most languages convert to one."""
    return json.dumps(value) if isinstance(value, float) and math.isinf(value) else value


def print_rows(
    names: Sequence[str], rows: Sequence[Sequence[Any]], numeric: Sequence[bool] = ()
) -> None:
    """Print aligned columns, without loading pandas. On a terminal, long texts are wrapped."""
    columns = [
        Column.of(name, [row[i] for row in rows], numeric=bool(numeric) and numeric[i])
        for i, name in enumerate(names)
    ]
    width = terminal_width()
    print_text("\n".join(layout.fitted(columns, width) if width else layout.aligned(columns)))


def in_units(amount: float, units: dict[str, float]) -> str:
    """An amount in the largest unit that it fills. The units go from small to large."""
    filled = [name for name, size in units.items() if size <= amount]
    name = filled[-1] if filled else next(iter(units))
    two_digits = float(f"{amount / units[name]:.2g}")
    return f"{two_digits:,g} {name}"


def size_text(size: float) -> str:
    return in_units(size, {"bytes": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12})


def duration_text(seconds: float) -> str:
    return in_units(seconds, {"s": 1, "min": 60, "h": 3600, "days": 86_400})
