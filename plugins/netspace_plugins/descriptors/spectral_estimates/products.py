"""Products with a sparse symmetric matrix, by SciPy or, if the matrix is large, by compiled loops.

The two routes round differently, so the size alone chooses between them.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

import netspace as ns
from netspace.numerics import Sparse, compiled

_SLAB_ROWS = 2048
"""Few enough to stay in the cache, and to be summed in single precision."""
_ENTRIES_TO_COMPILE = 500_000
"""From here on, one estimate repays starting numba."""
_ROWS_FETCHED = 16
_CACHE_LINE = 16
"""In single-precision numbers."""


def slabs(n: int) -> list[slice]:
    """The rows, in runs that are worked on together."""
    return [slice(start, start + _SLAB_ROWS) for start in range(0, n, _SLAB_ROWS)]


def zeros(rows: int, columns: int) -> ns.Array:
    """Single-precision vectors that start on a cache line, so that a row spans the fewest."""
    spare = np.zeros(rows * columns + _CACHE_LINE, np.float32)
    start = (-spare.ctypes.data // spare.itemsize) % _CACHE_LINE
    return spare[start : start + rows * columns].reshape(rows, columns)


class Recurrence:
    """The step that Chebyshev's and Lanczos's recurrences share, for a matrix M."""

    def __init__(self, matrix: Sparse) -> None:
        self._matrix = matrix.astype(np.float32)

    @cached_property
    def _slabs(self) -> list[tuple[slice, Sparse]]:
        return [(rows, self._matrix[rows]) for rows in slabs(self._matrix.shape[0])]

    def advance(
        self, current: ns.Array, previous: ns.Array, gain: ns.Array | float, loss: ns.Array | float
    ) -> ns.Floats:
        """Overwrite `previous` with gain·M·current - loss·previous, column by column.

        The two rows returned are each current column's product with itself and with its new one.
        """
        gains, losses = (np.full(current.shape[1], factor, np.float32) for factor in (gain, loss))
        sums = np.zeros((2, current.shape[1]))
        if self._matrix.nnz >= _ENTRIES_TO_COMPILE:
            step = compiled(_advance, reorder=True)
            step(*_arrays(self._matrix), current, previous, gains, losses, sums)
            return sums
        for rows, slab in self._slabs:
            product, following = np.asarray(slab @ current), previous[rows]
            product *= gains
            following *= losses
            np.subtract(product, following, out=following)
            sums[0] += np.einsum("ij,ij->j", current[rows], current[rows])
            sums[1] += np.einsum("ij,ij->j", current[rows], following)
        return sums


def cube_and_fourth_traces(matrix: Sparse) -> tuple[float, float]:
    """The traces of M³ and M⁴, from the rows of M²."""
    if matrix.nnz >= _ENTRIES_TO_COMPILE:
        traces: tuple[float, float] = compiled(_cube_and_fourth_traces)(*_arrays(matrix))
        return traces
    third = fourth = 0.0
    for rows in slabs(matrix.shape[0]):
        square = matrix[rows] @ matrix
        third += square.multiply(matrix[rows]).data.sum()
        fourth += float(square.data @ square.data)
    return third, fourth


def _arrays(matrix: Sparse) -> tuple[ns.Array, ns.Array, ns.Array]:
    """Unsigned positions spare numba the test for negative ones."""
    unsigned = f"u{matrix.indices.itemsize}"
    return matrix.indptr.view(unsigned), matrix.indices.view(unsigned), matrix.data


def _advance(
    starts: ns.Array,
    columns: ns.Array,
    entries: ns.Array,
    current: ns.Array,
    previous: ns.Array,
    gains: ns.Array,
    losses: ns.Array,
    sums: ns.Floats,
) -> float:
    """`Recurrence.advance`. The result means nothing, but keeps the compiler from skipping reads.

    Waiting for memory is the cost. Reading ahead for several rows lets those waits overlap.
    """
    n, width = current.shape
    product = np.empty(width, np.float32)
    fetched = np.float32(0)
    for first in range(0, n, _ROWS_FETCHED):
        last = min(first + _ROWS_FETCHED, n)
        for entry in range(starts[first], starts[last]):
            for probe in range(0, width, _CACHE_LINE):
                fetched += current[columns[entry], probe]
        for row in range(first, last):
            product[:] = 0
            for entry in range(starts[row], starts[row + 1]):
                column, value = columns[entry], entries[entry]
                for probe in range(width):
                    product[probe] += value * current[column, probe]
            for probe in range(width):
                following = gains[probe] * product[probe] - losses[probe] * previous[row, probe]
                previous[row, probe] = following
            for probe in range(width):
                sums[0, probe] += current[row, probe] * current[row, probe]
            for probe in range(width):
                sums[1, probe] += current[row, probe] * previous[row, probe]
    return float(fetched)


def _cube_and_fourth_traces(
    starts: ns.Array, columns: ns.Array, entries: ns.Floats
) -> tuple[float, float]:
    square = np.zeros(len(starts) - 1)  # one row of it at a time
    third = fourth = 0.0
    for row in range(len(square)):
        own = range(starts[row], starts[row + 1])
        for entry in own:
            for onward in range(starts[columns[entry]], starts[columns[entry] + 1]):
                square[columns[onward]] += entries[entry] * entries[onward]
        for entry in own:
            third += entries[entry] * square[columns[entry]]
        for entry in own:
            for onward in range(starts[columns[entry]], starts[columns[entry] + 1]):
                fourth += square[columns[onward]] ** 2
                square[columns[onward]] = 0
    return third, fourth
