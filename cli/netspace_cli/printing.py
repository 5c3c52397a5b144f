"""Data goes to standard output and notices to standard error, both as plain text."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Literal, TextIO

import netspace as ns

if TYPE_CHECKING:
    import pandas as pd

Format = Literal["table", "csv", "json"]

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_KEYWORD = re.compile(r"`([a-z_]+)=([^`]*)`")
_RENAMED_FLAGS = {"format": "--input-format", "executor": "--scheduler", "distances": "-d"}
_FLAGS_FOR_FALSE = {"directed": "--undirected"}


def _harmless(text: str) -> str:
    """A name in a file must not be able to steer the terminal."""
    return _CONTROLS.sub(lambda match: repr(match[0])[1:-1], text)


def as_flags(message: str) -> str:
    """A message of the library's, with each keyword that it advises written as its flag.

    >>> as_flags('use `nodes="union"`, `max_nodes=` or `directed=False`')
    'use --nodes union, --max-nodes or --undirected'
    """

    def flag(keyword: re.Match[str]) -> str:
        name, value = keyword[1], keyword[2].strip("\"'")
        if value == "False":
            return _FLAGS_FOR_FALSE.get(name, f"--no-{name}")
        option = _RENAMED_FLAGS.get(name, f"--{name.replace('_', '-')}")
        return option if value in ("", "True") else f"{option} {value}"

    return _KEYWORD.sub(flag, message)


def notice(message: str) -> None:
    with _while_read(sys.stderr):
        print(_harmless(as_flags(ns.redact(message))), file=sys.stderr)


@contextmanager
def _while_read(stream: TextIO | None = None) -> Iterator[None]:
    """A reader that has seen enough, such as `head`, is no reason to stop or to complain."""
    stream = stream or sys.stdout
    try:
        yield
        stream.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@_while_read()
def print_table(table: pd.DataFrame, format: Format = "table") -> None:
    if "note" in table and table["note"].dtype.kind == "O":
        table = table.assign(note=table["note"].map(as_flags, na_action="ignore"))
    if format == "csv":
        ns.save_table(table, sys.stdout)
        return
    if format == "table":
        table = table.drop(columns=_needless(table))
    cells = table.astype(object).where(table.notna(), None).to_numpy().tolist()
    names = [str(name) for name in table.columns]
    if format == "json":
        records = (json.dumps(dict(zip(names, row, strict=True)), default=str) for row in cells)
        print("[" + ",\n ".join(records) + "]")
    else:
        print_rows(names, cells, [dtype.kind in "iuf" for dtype in table.dtypes])


def _needless(table: pd.DataFrame) -> list[str]:
    """The columns that only tell rows apart, where there is nothing to tell apart."""
    if not {"ensemble", "distance", "design", "key"} <= set(table.columns):
        return []
    empty = [name for name in ("noise", "note") if name in table and table[name].isna().all()]
    usual = (table["design"] == "independent").all()
    unique = (table.groupby(["ensemble", "distance", "version"])["key"].nunique() == 1).all()
    return [*empty, *["design"] * int(usual), *["key"] * int(unique)]


@_while_read()
def print_rows(
    names: Sequence[str], rows: Sequence[Sequence[Any]], numeric: Sequence[bool] = ()
) -> None:
    """Aligned columns. No line is wrapped or cut, so the output suits grep and awk."""
    lines = [[_harmless(_text(cell)) for cell in row] for row in (names, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    sides = [str.rjust if right else str.ljust for right in numeric or [False] * len(names)]
    for line in lines:
        cells = zip(sides, line, widths, strict=True)
        print("  ".join(side(cell, width) for side, cell, width in cells).rstrip())


def _text(cell: Any) -> str:
    return "" if cell is None else f"{cell:.6g}" if isinstance(cell, float) else str(cell)


def in_units(amount: float, units: dict[str, float]) -> str:
    """An amount in the largest unit that it fills."""
    name = max(units, key=lambda unit: (units[unit] <= amount) * units[unit])
    return f"{float(f'{amount / units[name]:.2g}'):,g} {name}"


def size_text(size: float) -> str:
    return in_units(size, {"bytes": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12})


def duration_text(seconds: float) -> str:
    return in_units(seconds, {"s": 1, "min": 60, "h": 3600, "days": 86_400})
