"""Conditions on a table's rows, as `sex=F`, `age>=10` or `age=8..12`. None is run as code."""

import operator
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from netspace.common.arrays import Array
from netspace.common.errors import InputError, require, unknown
from netspace.common.notation import spell

_CONDITION = re.compile(r"(.+?)(<=|>=|!=|==|=|<|>)(.+)", re.DOTALL)
_AND = re.compile(r"\s+and\s+(?=[^=<>]+[=<>])")
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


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
