"""Tables for a person at a terminal: what is shared is said once, and the rest fits the width.

The rules go by the names and contents of columns, so they serve any command's table.
"""

import math
import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

import netspace as ns
from netspace_cli.layout import (
    Column,
    cell_text,
    columns_of,
    fits,
    fitted,
    harmless,
    spaced,
    wrapped,
)

_DIGITS = 4
_NO_VALUE = ["undefined", "failed", "too_large"]
_IDENTITY = ["version", "design", "key"]
_SUMMARY = ["distance", "mean", "sd", "sem", "pairs", *_NO_VALUE, *_IDENTITY]
_GRID_VALUES_ACROSS = 12
"""A finer grid than this runs down the page, if it has more values than there are distances."""
_GRAPHS_LISTED = 50


def for_terminal(table: pd.DataFrame, width: int) -> list[str]:
    """The lines that show a table within a width."""
    if not len(table):
        return wrapped(harmless("  ".join(map(str, table.columns))), width)
    if _is_matrix(table):
        return _matrix(table, width)
    if not table.columns.is_unique:
        return fitted(columns_of(table, _DIGITS), width)
    table = _with_file_names(table).reset_index(drop=True)
    if "ensemble" in _leading(table) and table["ensemble"].nunique() > 1:
        blocks = []  # each ensemble has parameters of its own
        for _, rows in table.groupby("ensemble", sort=False):
            others = [name for name in _leading(rows) if rows[name].isna().all()]
            blocks.append(for_terminal(rows.drop(columns=others), width))
        return spaced(blocks)
    if _is_sweep(table):
        return _sweep(table, width)
    return _plain(table, width)


def _with_file_names(table: pd.DataFrame) -> pd.DataFrame:
    """A graph that is an ensemble's parameter goes by its file's name, not by its hash."""
    names = table.attrs.get("file_names")
    return table.replace(names) if names else table


def _page(heading: list[str], body: list[str], footer: list[str], width: int) -> list[str]:
    """The parts that there are, with blank lines between them."""

    def paragraph(texts: list[str]) -> list[str]:
        return [line for text in texts if text for line in wrapped(harmless(text), width)]

    return spaced([paragraph(heading), body, paragraph(footer)])


def _leading(table: pd.DataFrame) -> list[str]:
    """The columns before `distance`, which say what was measured, such as a point's parameters."""
    names = list(table.columns)
    return names[: names.index("distance")] if "distance" in names else []


def _is_constant(values: pd.Series) -> bool:
    return values.astype(str).nunique(dropna=False) == 1


def _settings(table: pd.DataFrame, names: list[str]) -> str:
    """The values of constant columns, as in `ws n=500 k=8`."""
    texts = {name: cell_text(table[name].iloc[0]) for name in names}
    return " ".join(
        text if name == "ensemble" else f"{name}={text}" for name, text in texts.items()
    )


def _uninformative(table: pd.DataFrame) -> list[str]:
    """The columns that are empty, or say only that all is as usual."""
    names = [name for name, cells in table.items() if cells.dropna().astype(str).eq("").all()]
    usual = dict.fromkeys(_NO_VALUE, 0) | {"status": "ok", "design": "independent"}
    names += [
        name
        for name, value in usual.items()
        if name in table and table[name].astype(str).eq(str(value)).all()
    ]
    if {"ensemble", "distance", *_IDENTITY} <= set(table.columns):
        kinds = table.groupby(["ensemble", "distance"])[["version", "key"]].nunique().max()
        names += kinds.index[kinds == 1].tolist()
    return list(dict.fromkeys(map(str, names)))


def _plain(table: pd.DataFrame, width: int) -> list[str]:
    table = table.drop(columns=[name for name in _uninformative(table) if name in table])
    leading = _leading(table)
    shared = [name for name in table.columns if name != "note" and _is_constant(table[name])]
    if len(table) == 1 or len(shared) == table.shape[1]:
        shared = [name for name in shared if name in leading]
    # A measure that happens to be constant, such as a p-value, stays in view while there is room.
    settings = [name for name in shared if name in leading or table[name].dtype.kind != "f"]
    if fits(columns_of(table.drop(columns=[*settings, "note"], errors="ignore"), _DIGITS), width):
        shared = settings
    heading = _settings(table, shared)
    labels = table["distance"] if "distance" in table else pd.Series([], dtype=str)
    remarks = [name for name in ("status", "note") if name in table]
    table = table[[*table.columns.drop(remarks), *remarks]].drop(columns=shared)

    footer: list[str] = []
    if "note" in table and table.shape[1] > 1:
        table, footer = _with_footnotes(table, width)
    keys = len(_leading(table)) + 1 + ("term" in table)  # the columns that name a row
    columns = [
        *columns_of(table.iloc[:, : keys - 1]),
        *columns_of(table.iloc[:, keys - 1 :], _DIGITS),
    ]
    columns, legend = _with_distance_names(columns, labels, width)
    if len(table) == 1 and not fits(columns, width):
        names = Column("", [column.name for column in columns])
        body = fitted([names, Column("", [column.cells[0] for column in columns])], width)[1:]
    else:
        body = fitted(columns, width, keys)
    return _page([heading], body, [*footer, legend], width)


def _with_footnotes(table: pd.DataFrame, width: int) -> tuple[pd.DataFrame, list[str]]:
    """Notes that repeat or do not fit go below the table, and their rows get their numbers."""
    notes = [list(filter(None, str(note).split("; "))) for note in table["note"].fillna("")]
    counts = Counter(remark for remarks in notes for remark in set(remarks))
    if max(counts.values(), default=0) <= 1 and fits(columns_of(table, _DIGITS), width):
        return table, []
    everywhere = [remark for remark in notes[0] if counts[remark] == len(table)]
    numbers: dict[str, int] = {}
    marks = []
    for remarks in notes:
        own = [remark for remark in remarks if remark not in everywhere]
        marks.append("".join(f"[{numbers.setdefault(text, len(numbers) + 1)}]" for text in own))
    footer = [f"Every row: {remark}" if len(table) > 1 else remark for remark in everywhere]
    footer += [f"[{number}] {remark}" for remark, number in numbers.items()]
    return (table.assign(note=marks) if numbers else table.drop(columns="note")), footer


def _distance_names(labels: pd.Series) -> dict[str, str]:
    """The name behind each label, such as portrait for POR, if its plugin is installed."""
    if not len(labels):
        return {}
    known = {row["label"]: row["name"] for row in ns.list_plugins()["distance"]}
    stems = {label: re.split("[:~ ]", str(label))[0] for label in labels.unique()}
    return {label: known[stem] for label, stem in stems.items() if known.get(stem, stem) != stem}


def _with_distance_names(
    columns: list[Column], labels: pd.Series, width: int
) -> tuple[list[Column], str]:
    """The distances' names, beside their labels if there is room and otherwise in a legend."""
    names, headings = _distance_names(labels), [column.name for column in columns]
    if "name" in headings or not names:
        return columns, ""
    if "distance" in headings:
        after = headings.index("distance") + 1
        beside = Column.of("name", map(names.get, columns[after - 1].cells), numeric=False)
        widened = [*columns[:after], beside, *columns[after:]]
        if fits(widened, width):
            return widened, ""
    return columns, ", ".join(f"{label}={name}" for label, name in names.items())


def _is_sweep(table: pd.DataFrame) -> bool:
    """A summary with nothing added, along a parameter that varies."""
    leading = _leading(table)
    return list(table.columns) == [*leading, *_SUMMARY] and any(
        table[name].nunique() > 1 and table[name].notna().all() for name in leading[1:]
    )


def _sweep(table: pd.DataFrame, width: int) -> list[str]:
    """Distances by the values of the most varied parameter, with mean ± error in each cell."""
    unneeded, parameters = _uninformative(table), _leading(table)
    complete = [name for name in parameters[1:] if table[name].notna().all()]
    axis = max(complete, key=lambda name: table[name].nunique())
    naming = [name for name in [*parameters, *_IDENTITY] if name != axis and name not in unneeded]
    shared = [name for name in naming if _is_constant(table[name])]
    keys = [name for name in naming if name not in shared]

    across, down = axis, "distance"
    if table[axis].nunique() > max(_GRID_VALUES_ACROSS, table["distance"].nunique()):
        across, down = down, across
    texts = {column.name: column.cells for column in columns_of(table[[*keys, "distance"]], 12)}
    texts[axis] = _grid_texts(table[axis])
    rows = zip(*(texts[name] for name in [*keys, down]), strict=True)
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for row, value, result in zip(rows, texts[across], table.to_dict("records"), strict=True):
        cells.setdefault(row, {})[value] = _summary_cell(result)
    columns = [Column(name, [row[i] for row in cells]) for i, name in enumerate([*keys, down])]
    for value in dict.fromkeys(texts[across]):
        name = f"{axis}={value}" if across == axis else value
        columns.append(Column(name, [row.get(value, "") for row in cells.values()], numeric=True))
    columns, legend = _with_distance_names(columns, table["distance"], width)

    sampled = table[["pairs", *_NO_VALUE]].sum(axis=1)
    pairs = " to ".join(f"{count:,}" for count in sorted({sampled.min(), sampled.max()}))
    heading = f"{_settings(table, shared)}: mean ± standard error over {pairs} pairs".lstrip(": ")
    footer = [*_missing_pairs(table), legend, "--format csv gives every column and digit."]
    return _page([heading], fitted(columns, width, len(keys) + 1), footer, width)


def _grid_texts(values: pd.Series) -> list[str]:
    """A parameter's values with few digits, but enough to tell them apart."""
    for digits in range(_DIGITS, 18):
        texts = [cell_text(value, digits) for value in values.tolist()]
        if len(set(texts)) == values.nunique():
            break
    return texts


def _summary_cell(result: dict[Any, Any]) -> str:
    reasons = [reason.replace("_", " ") for reason in _NO_VALUE if result[reason]]
    if not result["pairs"]:
        return ", ".join(reasons)
    text = with_error(result["mean"], result["sem"])
    return f"*{text}" if reasons else text


def with_error(mean: float, error: float) -> str:
    """A mean to the second digit of its error.

    >>> with_error(0.123456, 0.00234), with_error(1234.5, 56.7), with_error(1.234e-7, 5e-9)
    ('0.1235 ± 0.0023', '1234 ± 57', '(1.234 ± 0.050)e-7')
    """
    if not math.isfinite(error):
        return cell_text(mean, _DIGITS)
    if error <= 1e-9 * abs(mean):
        return f"{cell_text(mean, _DIGITS)} ± 0"
    power = math.floor(math.log10(max(abs(mean), error)))
    if not -3 <= power <= 5:
        return f"({with_error(mean / 10**power, error / 10**power)})e{power}"
    decimals = max(0, 1 - math.floor(math.log10(error)))
    return f"{mean:.{decimals}f} ± {error:.{decimals}f}"


def _missing_pairs(table: pd.DataFrame) -> list[str]:
    partial = table[(table["pairs"] > 0) & table[_NO_VALUE].any(axis=1)]
    lines = []
    for label, rows in partial.groupby("distance", sort=False):
        counts = rows[_NO_VALUE].sum()
        reasons = ", ".join(f"{n:,} {why}".replace("_", " ") for why, n in counts.items() if n)
        total = counts.sum() + rows["pairs"].sum()
        lines.append(f"* {label} has no value on some of these {total:,} pairs: {reasons}")
    return lines


def _is_matrix(table: pd.DataFrame) -> bool:
    """The first column holds the names of the other columns."""
    square = table.shape[1] == len(table) + 1
    return square and list(map(str, table.iloc[:, 0])) == list(map(str, table.columns[1:]))


def _matrix(table: pd.DataFrame, width: int) -> list[str]:
    """In full if it fits, with numbers for headings if that helps, and otherwise summarised."""
    if len(table) < width // 3:
        names, *columns = columns_of(table, _DIGITS)
        numbers = [str(number) for number in range(1, len(table) + 1)]
        numbered = [
            Column(number, column.cells, numeric=True)
            for number, column in zip(numbers, columns, strict=True)
        ]
        for attempt in ([names, *columns], [Column("", numbers, numeric=True), names, *numbered]):
            if fits(attempt, width):
                return fitted(attempt, width)
    return _matrix_summary(table, width)


def _matrix_summary(table: pd.DataFrame, width: int) -> list[str]:
    names, values = table.iloc[:, 0].to_numpy(object), table.iloc[:, 1:].to_numpy(float, copy=True)
    np.fill_diagonal(values, np.nan)
    known = ~np.isnan(values)
    heading = [f"The {len(table):,} × {len(table):,} matrix is too wide to show."]
    footer = ["To save all of it, add: --format csv > matrix.csv"]
    if empty := (values.size - len(values) - known.sum()) // 2:
        heading.append(f"Pairs with no value: {empty:,}.")
    rows = np.flatnonzero(known.any(axis=1))
    if not len(rows):
        return _page(heading, [], footer, width)
    heading.append(f"Median distance: {cell_text(np.nanmedian(values), _DIGITS)}")
    for which, place in (("Closest", np.nanargmin(values)), ("Furthest", np.nanargmax(values))):
        a, b = divmod(place, len(values))
        heading.append(f"{which}: {cell_text(values[a, b], _DIGITS)}, {names[a]} and {names[b]}")
    if len(rows) > _GRAPHS_LISTED:
        return _page(heading, [], footer, width)
    columns = [
        Column.of(table.columns[0], names[rows], numeric=False),
        Column.of("nearest", names[np.nanargmin(values[rows], axis=1)], numeric=False),
        Column.of("at", np.nanmin(values[rows], axis=1), numeric=True, digits=_DIGITS),
        Column.of(
            "median to all", np.nanmedian(values[rows], axis=1), numeric=True, digits=_DIGITS
        ),
    ]
    return _page(heading, fitted(columns, width), footer, width)
