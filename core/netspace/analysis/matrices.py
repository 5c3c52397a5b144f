"""Accept any square table as a distance matrix, or say why it is not one."""

from typing import Any

import numpy as np
import pandas as pd

from netspace.arrays import Array, Floats
from netspace.comparing.sets import graphs_at_fault, some_of
from netspace.errors import InputError, require

_ROUNDING = 1e-6
"""The asymmetry that is put down to rounding, as a share of the largest distance."""


def distance_matrix(matrix: Any, *, empty_rows: bool = False) -> tuple[pd.DataFrame, Array]:
    """The matrix, exactly symmetric, and the positions that its rows had.

    With `empty_rows`, a row that has no distance to any other is left out.
    """
    names, cells = _square(matrix)
    gaps = np.isnan(cells)
    kept = np.arange(len(cells))
    if empty_rows and gaps.any():
        kept = np.flatnonzero((~gaps).sum(axis=1) > ~gaps.diagonal())
        names, cells, gaps = names[kept], cells[np.ix_(kept, kept)], gaps[np.ix_(kept, kept)]
    if gaps.any():
        culprits = names[sorted(graphs_at_fault(len(cells), np.argwhere(gaps)))]
        raise InputError(
            f"the matrix has empty cells, and this analysis needs them all. At fault: "
            f"{some_of(list(culprits))}. --undefined drop leaves them out (undefined= in Python)"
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
    return matrix.columns if rows == numbered != columns else matrix.index, cells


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
