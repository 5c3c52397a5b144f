"""Distance matrices: their pairs, and whether a square table is one."""

from typing import Any

import numpy as np
import pandas as pd

from netspace.common.arrays import Array, Floats, Ints
from netspace.common.errors import InputError, require
from netspace.common.machine import total_memory
from netspace.common.notation import some_of

MAX_PAIRS = 200_000_000
"""Those among 20,000 graphs."""
_BYTES_A_PAIR = 80
_ROUNDING = 1e-6
"""The asymmetry that is put down to rounding, as a share of the largest distance."""


class DistanceTable(pd.DataFrame):
    """A DataFrame that scikit-learn can cut into folds, which it does as ``X[np.ix_(…)]``."""

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, tuple) and all(isinstance(part, np.ndarray) for part in key):
            return self.to_numpy()[key]
        return super().__getitem__(key)


def distance_matrix(matrix: Any, *, empty_rows: bool = False) -> tuple[pd.DataFrame, Array]:
    """The matrix, exactly symmetric, and the positions that its rows had.

    With `empty_rows`, a row that has no distance to any other is left out.
    """
    names, cells = _square(matrix)
    gaps = np.isnan(cells)
    kept = np.arange(len(cells))
    if empty_rows and gaps.any():
        to_others = ~gaps & ~np.eye(len(cells), dtype=bool)
        kept = np.flatnonzero(to_others.any(axis=1))
        names, cells, gaps = names[kept], cells[np.ix_(kept, kept)], gaps[np.ix_(kept, kept)]
    if gaps.any():
        culprits = names[sorted(graphs_at_fault(len(cells), np.argwhere(gaps)))]
        problem = "the matrix has empty cells, and this analysis needs them all"
        require(
            2 * len(culprits) <= len(cells),
            f"{problem}. That concerns most of the graphs: choose another distance",
        )
        raise InputError(
            f'{problem}. At fault: {some_of(list(culprits))}. `undefined="drop"` leaves them out'
        )
    _check_cells(names, cells)
    even = cells + cells.T
    even /= 2
    np.fill_diagonal(even, 0)
    return pd.DataFrame(even, index=names, columns=names, copy=False), kept


def _square(matrix: Any) -> tuple["pd.Index[Any]", Floats]:
    labelled = isinstance(matrix, pd.DataFrame)
    try:
        cells = matrix.to_numpy(float, na_value=np.nan) if labelled else np.asarray(matrix, float)
    except (TypeError, ValueError):
        raise InputError("a distance matrix holds only numbers, with names as its index") from None
    require(
        cells.ndim == 2 and len(cells) == cells.shape[1] > 0,
        f"a distance matrix is square and not empty, and this has the shape {cells.shape}",
    )
    if not labelled:
        return pd.RangeIndex(len(cells)), cells
    rows, columns = list(map(str, matrix.index)), list(map(str, matrix.columns))
    numbered = [str(i) for i in range(len(cells))]
    require(
        rows == columns or numbered in (rows, columns),
        "the matrix's rows and columns must have the same names, in the same order",
    )
    only_columns_named = rows == numbered and columns != numbered
    return matrix.columns if only_columns_named else matrix.index, cells


def _check_cells(names: "pd.Index[Any]", cells: Floats) -> None:
    def refuse(wrong: Array, problem: str) -> None:
        if wrong.any():
            i, j = divmod(int(wrong.argmax()), len(wrong))
            raise InputError(
                f"the distance from {names[i]} to {names[j]}, {cells[i, j]:g}, {problem}"
            )

    refuse(np.isinf(cells), "is not finite")
    slack = _ROUNDING * cells.max(initial=0)
    refuse(cells < 0, "is negative")
    refuse(np.diag(cells.diagonal() > slack), "is not 0: are these similarities?")
    refuse(cells - cells.T > slack, "differs from the distance back")


def all_pairs(count: int) -> Ints:
    """The pairs i ≤ j. A graph's pair with itself shows whether it has a value at all."""
    check_size(count * (count - 1) // 2)
    return np.column_stack(np.triu_indices(count))


def cross_pairs(rows: int, columns: int) -> Ints:
    """Each of the first `rows` positions with each of the `columns` that follow them."""
    check_size(rows * columns)
    return np.column_stack(
        [np.arange(rows).repeat(columns), rows + np.tile(np.arange(columns), rows)]
    )


def check_size(pairs: int) -> None:
    limit = min(MAX_PAIRS, total_memory() // _BYTES_A_PAIR)
    require(pairs <= limit, f"that is {pairs:,} pairs, and the limit here is {limit:,}")


def square(count: int, pairs: Ints, values: Floats) -> Floats:
    """The symmetric matrix of the values of `all_pairs`, with exact zeros on its diagonal."""
    matrix = np.empty((count, count))
    matrix[pairs[:, 0], pairs[:, 1]] = matrix[pairs[:, 1], pairs[:, 0]] = values
    np.fill_diagonal(matrix, np.where(np.isnan(matrix.diagonal()), np.nan, 0))
    return matrix


def graphs_at_fault(count: int, gapped: Ints) -> list[int]:
    """A few graphs whose removal leaves none of these pairs: the worst first, again and again."""
    culprits = sorted(set(gapped[gapped[:, 0] == gapped[:, 1], 0].tolist()))
    gapped = gapped[~np.isin(gapped, culprits).any(axis=1)]
    if not len(gapped):
        return culprits
    clashes = np.zeros((count, count), dtype=bool)
    clashes[gapped[:, 0], gapped[:, 1]] = clashes[gapped[:, 1], gapped[:, 0]] = True
    faults = clashes.sum(axis=1)
    while faults.max() > 0:
        worst = int(np.flatnonzero(faults == faults.max())[-1])
        culprits.append(worst)
        faults -= clashes[worst]
        faults[worst] = 0
    return culprits
