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
"""From here on, one pair of graphs repays starting numba."""


def products_with(matrix: Sparse) -> Products:
    """The route that suits a matrix of this size."""
    return (CompiledProducts if matrix.nnz >= _ENTRIES_TO_COMPILE else Products)(matrix)


class Products:
    """What the recurrences need of a matrix M, on columns of probes."""

    probes_at_once = 64

    def __init__(self, matrix: Sparse) -> None:
        self.matrix = matrix
        self._single = matrix.astype(np.float32)
        self._runs = [slice(row, row + _SLAB_ROWS) for row in range(0, matrix.shape[0], _SLAB_ROWS)]

    @cached_property
    def _slabs(self) -> list[Sparse]:
        return [self._single[rows] for rows in self._runs]

    def advance(
        self, current: ns.Array, previous: ns.Array, gains: ns.Array, losses: ns.Array
    ) -> ns.Floats:
        """Overwrite `previous` with gain·M·current - loss·previous, column by column.

        The two rows returned are each current column's product with itself and with its new one.
        """
        sums = np.zeros((2, current.shape[1]))
        for rows, slab in zip(self._runs, self._slabs, strict=True):
            product, following = np.asarray(slab @ current), previous[rows]
            product *= gains.astype(np.float32)
            following *= losses.astype(np.float32)
            np.subtract(product, following, out=following)
            sums[0] += np.einsum("ij,ij->j", current[rows], current[rows])
            sums[1] += np.einsum("ij,ij->j", current[rows], following)
        return sums

    def higher_traces(self) -> tuple[float, float]:
        """The traces of M³ and M⁴, from the rows of M²."""
        third = fourth = 0.0
        for rows in self._runs:
            square = self.matrix[rows] @ self.matrix
            third += square.multiply(self.matrix[rows]).data.sum()
            fourth += float(square.data @ square.data)
        return third, fourth


class CompiledProducts(Products):
    """The same by numba, and the further step that Lanczos's recurrence takes."""

    probes_at_once = 32

    def __init__(self, matrix: Sparse) -> None:
        from netspace_plugins.descriptors.spectral_estimates import loops

        super().__init__(matrix)
        self._loops = loops

    def advance(
        self, current: ns.Array, previous: ns.Array, gains: ns.Array, losses: ns.Array
    ) -> ns.Floats:
        step = compiled(self._loops.advance, reorder=True)
        factors = gains.astype(np.float32), losses.astype(np.float32)
        return np.asarray(step(_arrays(self._single), current, previous, *factors))

    def subtract(self, vectors: ns.Array, others: ns.Array, multiples: ns.Array) -> ns.Floats:
        """Take a multiple of the other column from each vector, and give its squared length."""
        step = compiled(self._loops.subtract, reorder=True)
        return np.asarray(step(vectors, others, multiples.astype(np.float32)))

    def higher_traces(self) -> tuple[float, float]:
        third, fourth = compiled(self._loops.higher_traces)(_arrays(self.matrix))
        return third, fourth


def _arrays(matrix: Sparse) -> tuple[ns.Array, ns.Array, ns.Array]:
    """Unsigned positions spare numba the test for negative ones."""
    unsigned = f"u{matrix.indices.itemsize}"
    return matrix.indptr.view(unsigned), matrix.indices.view(unsigned), matrix.data
