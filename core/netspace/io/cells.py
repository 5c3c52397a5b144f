"""What the text of a table's cells means, as numbers or as node labels."""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal

import numpy as np

from netspace.common.arrays import Array, Ints

_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?")
_WHOLE = re.compile(r"-?(0|[1-9]\d*)(\.0+)?|-?\d(\.\d+)?[eE]\+\d\d", re.ASCII)

MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "-nan", "null", "none", "<na>", "\\n", "?", "."}
"""How programs and people write that there is no value, in lower case."""
SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!")
NO_NAMES = {"", "-", "N/A", "n/a", "<NA>", "NaN", "\\N", *SPREADSHEET_ERRORS}
"""The ways to write no value that are no one's name either."""
CONSTANTS = {
    "true": 1,
    "yes": 1,
    "false": 0,
    "no": 0,
    "inf": np.inf,
    "-inf": -np.inf,
    "infinity": np.inf,
}


def is_number(cell: str) -> bool:
    """Whether a cell is a finite number, with a decimal point or a decimal comma.

    Parameters
    ----------
    cell : str
    """
    return cell.isdecimal() or _NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_entry(cell: str) -> bool:
    """Whether a cell may stand in a matrix."""
    return is_number(cell) or is_missing(cell) or cell.lower() in CONSTANTS


def as_number(cell: str) -> float:
    """The value of a cell that `is_number`."""
    return float(cell.replace(",", ".").replace("−", "-"))


def is_fraction(cell: str) -> bool:
    return not cell.isdecimal() and is_number(cell) and as_number(cell) % 1 != 0


def mostly(test: Callable[[str], object], cells: Sequence[str]) -> bool:
    """Whether at least half of some cells pass a test. The others may be mistakes."""
    return 2 * sum(map(bool, map(test, cells))) >= max(len(cells), 1)


def counts_rows(cells: Sequence[str]) -> bool:
    """Whether cells count up from 0 or 1, as the default labels of pandas and R do."""
    return any(list(cells) == [str(start + i) for i in range(len(cells))] for start in (0, 1))


def may_be_thousands(cells: Iterable[str], mark: str) -> bool:
    """Whether `mark` occurs, and only as in 1,234, where it need not be a decimal mark."""
    grouped = re.compile(rf"-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+")
    marked = [cell for cell in cells if mark in cell]
    return bool(marked) and all(map(grouped.fullmatch, marked))


def has_padded_number(data: bytes) -> bool:
    """Whether a cell starts like 007 or +7: labels that parsing them as integers would change."""
    if re.match(rb"0\d", data):
        return True
    characters = np.frombuffer(data, np.uint8)
    for start in range(0, len(characters), 2**18):  # blocks that stay in the cache
        block = characters[start : start + 2**18 + 2]
        before, first, second = block[:-2], block[1:-1], block[2:]
        starts = (before <= ord(",")) | (before == ord(";")) | (before == ord("|"))
        if (starts & (first == ord("0")) & (second - np.uint8(ord("0")) < 10)).any():
            return True
    return b"+" in data and re.search(rb"\+(?<![eE]\+)\d", data) is not None


def number_integers(ids: Ints) -> tuple[Array, Ints]:
    """The distinct ids, and the position of each given one among them. Overwrites `ids`."""
    low, high = int(ids.min()), int(ids.max())
    if low < 0 or high > 8 * len(ids):
        import pandas as pd

        positions, labels = pd.factorize(ids)
        return labels, positions
    used = np.zeros(high + 1, dtype=bool)
    used[ids] = True
    labels = np.flatnonzero(used)
    if len(labels) == high + 1 - low:
        return labels, np.subtract(ids, low, out=ids)
    return labels, (np.cumsum(used) - 1).take(ids, out=ids, mode="clip")  # "raise" would copy


def as_labels(spellings: list[str], positions: Ints) -> tuple[list[str], Ints]:
    """Merge the spellings that differ only in the spaces around them or in a number's form."""
    labels = list(map(str.strip, spellings))
    if all(_WHOLE.fullmatch(label) or is_missing(label) for label in labels):
        labels = list(map(_as_integer, labels))
    if labels == spellings:
        return labels, positions
    places = {label: i for i, label in enumerate(dict.fromkeys(labels))}
    return list(places), np.array([places[label] for label in labels])[positions]


def _as_integer(label: str) -> str:
    """NumPy, pandas and R write ids as 7.0 or 1e+05."""
    if is_missing(label) or (value := Decimal(label)) != int(value):
        return label
    return str(int(value))
