"""A dataset's table: which row belongs to which graph, and which rows meet a condition."""

import logging
import operator
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from netspace.common.arrays import Array
from netspace.common.errors import InputError, require, unknown
from netspace.common.notation import some_of, spell

_WORD = re.compile(r"[^\W_]+")
_NUMBER_AFTER_LETTERS = re.compile(r"(?<=[^\W\d_])[0-9]+(?![^\W_])")
_MOST_NAMED = 30
_CONDITION = re.compile(r"(.+?)(<=|>=|!=|==|=|<|>)(.+)", re.DOTALL)
_AND = re.compile(r"\s+and\s+(?=[^=<>]+[=<>])")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}

log = logging.getLogger("netspace")


@dataclass(frozen=True)
class _Match:
    """How the graphs fit one column."""

    column: str
    ids: list[str]
    rows: list[set[int]]
    """For each graph, the rows that could be its own."""
    exact: int
    """How many graphs have an id as their whole name."""

    @property
    def strength(self) -> tuple[int, int, int]:
        """Distinct ids come first, since a 1 in any column fits every name that has `ses-1`."""
        used = {self.ids[row] for rows in self.rows for row in rows}
        return len(used), sum(map(bool, self.rows)), self.exact


def joined_columns(
    names: Sequence[Any],
    paths: Mapping[str, PurePath],
    table: pd.DataFrame,
    on: str | Sequence[str],
) -> dict[str, list[Any]]:
    """The table's columns in the order of the graphs, with None for an empty cell."""
    columns = _columns(table)
    spellings = [_spellings(str(name), paths.get(name)) for name in names]
    chosen = [on] if isinstance(on, str) else list(on)
    if chosen and chosen[0] not in columns and len(chosen) == 1:
        chosen = [column.strip() for column in chosen[0].split(",")]
    for column in chosen:
        if column not in columns:
            raise unknown("column", column, columns)
    matches = [_match(column, columns[column], spellings) for column in chosen or columns]
    if not chosen:
        matches = _best(matches)
    rows = [set.intersection(*each) for each in zip(*(m.rows for m in matches), strict=True)]
    require(
        any(rows),
        f"no row of the table matches a graph: a column must hold the graphs' names "
        f"({some_of(names, 3)}), or ids that those contain",
    )
    _refuse_unclear(names, rows, matches)
    _report_leftovers(names, rows, matches)
    joined = {
        column: [cells[min(own)] if own else None for own in rows]
        for column, cells in columns.items()
    }
    if joined.get("graph") == list(names):  # tables are written with the names under this heading
        del joined["graph"]
    return joined


def _columns(table: pd.DataFrame) -> dict[str, list[Any]]:
    require(isinstance(table, pd.DataFrame), "the table must be a DataFrame")
    table = table.dropna(how="all") if len(table.columns) else table
    names = [str(name) for name in table.columns]
    repeated = sorted({name for name in names if names.count(name) > 1})
    require(not repeated, f"the table has several columns called {some_of(repeated)}")
    columns = {name: table.iloc[:, position] for position, name in enumerate(names)}
    for level, name in enumerate(table.index.names):
        labels = table.index.get_level_values(level)
        if name is not None or labels.dtype.kind not in "iu":
            columns.setdefault("graph" if name is None else str(name), pd.Series(labels))
    return {
        name: cells.astype(object).where(cells.notna(), None).tolist()
        for name, cells in columns.items()
    }


def _spellings(name: str, path: PurePath | None) -> list[str]:
    """A graph's name, then what else it may be called: its file, with more or fewer folders."""
    parts = PurePath(path).parts if path else ()
    files = [PurePath(*parts[start:]) for start in range(len(parts))]
    stems = [file.parent / file.stem for file in files]
    return [name, *(file.as_posix() for file in files + stems)]


def _match(column: str, cells: Sequence[Any], spellings: Sequence[list[str]]) -> _Match:
    ids = [_id_text(cell) for cell in cells]
    by_text, by_words = defaultdict(set), defaultdict(set)
    for row, (cell, text) in enumerate(zip(cells, ids, strict=True)):
        if text:
            by_text[text].add(row)
        # A measurement such as 1.5 is no id, though `sub-1_5` has its digits.
        if text and not (isinstance(cell, float) and not cell.is_integer()):
            by_words[_words(text)].add(row)
    lengths = {len(words) for words in by_words if words}
    rows, exact = [], 0
    for name, *files in spellings:
        found = next((by_text[text] for text in (name, *files) if text in by_text), set())
        exact += bool(found)
        words = _WORD.findall(name)
        runs = [words[start : start + size] for size in lengths for start in range(len(words))]
        for pieces in (map(" ".join, runs), _NUMBER_AFTER_LETTERS.findall(name)):
            found = found or {row for piece in pieces for row in by_words.get(_words(piece), ())}
        rows.append(found)
    return _Match(column, ids, rows, exact)


def _id_text(cell: Any) -> str:
    if isinstance(cell, float) and cell.is_integer():  # one empty cell turns whole ids into floats
        cell = int(cell)
    return "" if cell is None else str(cell).strip()


def _words(text: str) -> tuple[str, ...]:
    """Whole words, so that `sub-1` is not in `sub-10`. Spreadsheets drop a number's first zeros."""
    return (text.lstrip("0") or "0",) if text.isdecimal() else tuple(_WORD.findall(text))


def _best(matches: Sequence[_Match]) -> list[_Match]:
    """The column that fits best, if the table has any, and one that tells its repeats apart."""
    ranked = sorted(matches, key=lambda match: match.strength, reverse=True)
    if second := next((other for other in ranked[1:] if _settles(ranked[0], other)), None):
        return [ranked[0], second]
    for rival in ranked[1:]:
        if rival.strength == ranked[0].strength and rival.rows != ranked[0].rows:
            raise InputError(
                f"the columns {ranked[0].column!r} and {rival.column!r} both match the graphs' "
                "names, in different ways: choose the column of ids with `on=`"
            )
    return ranked[:1]


def _settles(best: _Match, other: _Match) -> bool:
    """As `ses-1` does for a subject's several rows. A bare number may be in a name by chance."""
    left = [len(ours & theirs) for ours, theirs in zip(best.rows, other.rows, strict=True) if ours]
    is_needed = any(len(rows) > 1 for rows in best.rows)
    return is_needed and set(left) == {1} and not any(map(str.isdecimal, best.ids + other.ids))


def _row_name(row: int, matches: Sequence[_Match]) -> str:
    return " ".join(match.ids[row] for match in matches).strip() or f"row {row + 1}"


def _refuse_unclear(
    names: Sequence[Any], rows: Sequence[set[int]], matches: Sequence[_Match]
) -> None:
    columns = " and ".join(repr(match.column) for match in matches)
    for name, own in zip(names, rows, strict=True):
        if len(own) > 1:
            ids = some_of([_row_name(row, matches) for row in sorted(own)], 4)
            raise InputError(
                f"the graph {name} matches {len(own)} rows by {columns} ({ids}): write the ids in "
                'full, or give the columns that identify a row, as in `on="subject,session"`'
            )
    used = [min(own) for own in rows if own]
    only = _row_name(used[0], matches)
    require(
        len(used) == 1 or len(set(used)) > 1 or len(matches[0].ids) == 1 or not only.isdecimal(),
        f"by {columns}, only the number {only} is in the graphs' names, and it is in "
        f"{len(used):,} of them: write the ids in full",
    )


def _report_leftovers(
    names: Sequence[Any], rows: Sequence[set[int]], matches: Sequence[_Match]
) -> None:
    if alone := [name for name, own in zip(names, rows, strict=True) if not own]:
        log.warning(f"graphs with no row in the table: {some_of(alone, _MOST_NAMED)}")
    if unused := sorted(set(range(len(matches[0].ids))).difference(*rows)):
        ids = [_row_name(row, matches) for row in unused]
        log.warning(f"rows of the table with no graph: {some_of(ids, _MOST_NAMED)}")


def rows_meeting(table: pd.DataFrame, texts: Sequence[str], values: Mapping[str, Any]) -> Array:
    """Which rows meet every written condition, and have these values in these columns."""
    conditions = [_parse(part) for text in texts for part in _AND.split(text)]
    conditions += [(column, "=", value) for column, value in values.items()]
    kept = np.ones(len(table), dtype=bool)
    for column, sign, wanted in conditions:
        if column not in table:
            raise unknown("column", column, table.columns)
        cells = table[column]
        if sign in _ORDERS:
            meets = _ORDERS[sign](_numbers(cells), _number(wanted, column))
        elif sign == "!=":
            meets = ~_among(cells, wanted)
        else:
            meets = _among(cells, wanted)
        kept &= meets & cells.notna().to_numpy()
    written = " and ".join(f"{column}{sign}{wanted}" for column, sign, wanted in conditions)
    require(kept.any(), f"no graph has {written}")
    return kept


def _parse(text: str) -> tuple[str, str, str]:
    if not (found := _CONDITION.fullmatch(text)):
        raise InputError(f"{text!r} is not a condition such as sex=F, age>=10 or age=8..12")
    return found[1].strip(), found[2], found[3].strip()


def _among(cells: "pd.Series[Any]", wanted: Any) -> Array:
    column, texts = str(cells.name), cells.dropna().map(spell)
    known = set(texts)
    if isinstance(wanted, str) and wanted not in known:
        items = [item.strip().strip("'\"") for item in wanted.split(",")]
    else:
        items = list(wanted) if pd.api.types.is_list_like(wanted) else [wanted]
    found = np.zeros(len(cells), dtype=bool)
    for item in items:
        if cells.dtype.kind not in "iuf":
            text = spell(item)
            if known <= {"true", "false"}:
                text = text.lower()
            if text not in known:  # a slip of the hand must not silently keep or drop a group
                raise unknown(column, text, sorted(known))
            found[cells.notna().to_numpy()] |= (texts == text).to_numpy()
        elif isinstance(item, str) and ".." in item:
            low, high = item.split("..", 1)
            limits = _number(low or "-inf", column), _number(high or "inf", column)
            found |= cells.between(*limits).to_numpy()
        else:
            found |= _numbers(cells) == _number(item, column)
    return found


def _numbers(cells: "pd.Series[Any]") -> Array:
    numbers = pd.to_numeric(cells, errors="coerce")
    if len(others := cells[numbers.isna() & cells.notna()]):
        raise InputError(f"the column {cells.name!r} holds {others.iloc[0]!r}, which is no number")
    return numbers.to_numpy(float)


def _number(given: Any, column: str) -> float:
    try:
        return float(given)
    except (TypeError, ValueError):
        raise InputError(f"{column} must be compared with a number, not {given!r}") from None
