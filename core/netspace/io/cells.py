"""What the text of a table's cells means, as numbers or as node labels."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import TYPE_CHECKING

import numpy as np

from netspace.common.arrays import Array, Ints

if TYPE_CHECKING:
    import pandas as pd

_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,3})?")
_WHOLE = re.compile(r"-?(0|[1-9]\d*)(\.0+)?|-?\d(\.\d+)?[eE]\+\d\d", re.ASCII)


def is_number(cell: str) -> bool:
    """Whether a cell is a finite number, with a decimal point or a decimal comma."""
    return _NUMBER.fullmatch(cell) is not None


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


def number_texts(cells: "pd.Series[str]") -> tuple[Array, Ints]:
    """The distinct labels, without the spaces around them, and each cell's position among them."""
    import pandas as pd

    positions, found = pd.factorize(cells)
    spellings = found.to_numpy(object)
    labels = [spelling.strip() for spelling in spellings.tolist()]
    if all(map(_WHOLE.fullmatch, labels)):  # NumPy, pandas and R write ids as 7.0 or 1e+05
        values = list(map(Decimal, labels))
        if all(value == int(value) for value in values):
            labels = [str(int(value)) for value in values]
    if labels == spellings.tolist():
        return spellings, positions
    merged, distinct = pd.factorize(np.array(labels, dtype=object))
    return distinct, merged[positions]
