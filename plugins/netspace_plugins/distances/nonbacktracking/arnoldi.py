"""The leading non-backtracking eigenvalues of a large sparse 2-core, by ARPACK.

One run of ARPACK misses copies of a repeated eigenvalue, and cannot know whether a tie goes on past
its last. So what each run finds is projected out, until nothing to keep is left. The runs are
on a power of the matrix, which spreads crowded moduli apart.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import Sparse

Cut: TypeAlias = Callable[[ns.Array], float]

ACCURACY = 1e-7
"""The largest residual that a kept eigenvalue may have, relative to the largest modulus."""

_SPARE = 8
_MAX_TIES = 400
_MAX_RESTARTS = 100
_DECAY_STEPS = 300
_NO_CONVERGENCE = "ARPACK did not converge, as when many moduli are nearly equal"
_MAX_SPREAD = 1e6
"""Between the powers of the largest modulus and of the last one wanted. Rounding grows with it."""


def leading(core: ns.Graph, count: int, cut_of: Cut, seed: int) -> ns.Array:
    """Eigenvalues by descending modulus, with none missing down to the cut that they call for."""
    large = (np.bincount(core.components) > _MAX_TIES + count)[core.components]
    small = core.on_nodes(core.labels[~large])
    known = np.empty(0, complex)
    if small.n:
        known = ns.describe(small, "nonbacktracking-spectrum", max_nodes=small.n)
    if not large.any():
        return known
    from threadpoolctl import threadpool_limits

    try:
        # Each step calls both NumPy's BLAS and SciPy's, whose idle threads starve each other.
        with threadpool_limits(1):
            return _search(core.on_nodes(core.labels[large]), known, count, cut_of, seed)
    except (ns.Failed, ns.TooLarge):
        with suppress(ns.TooLarge):  # within the exact route's limit there is still a value
            return np.asarray(ns.describe(core, "nonbacktracking-spectrum"))
        raise


def _search(core: ns.Graph, known: ns.Array, count: int, cut_of: Cut, seed: int) -> ns.Array:
    rest = _Deflated(_companion(core), _power(core, count), np.empty((2 * core.n, 0)))
    rng, wanted = np.random.default_rng(seed), count + _SPARE
    while rest.basis.shape[1] <= count + _MAX_TIES:
        modulus, vectors = rest.largest(wanted, rng)
        rest = rest.without(vectors)
        values, residuals = rest.removed()
        spectrum = np.concatenate([known, values])
        if modulus == math.inf and len(spectrum) < count:
            raise ns.Failed(_NO_CONVERGENCE)
        spectrum = spectrum[np.argsort(-np.abs(spectrum), kind="stable")]
        cut = (1 - ACCURACY) * cut_of(spectrum)
        if modulus < cut or rest.decays_within(cut, rng):
            if (residuals[np.abs(values) >= cut] > ACCURACY * abs(spectrum[0])).any():
                raise ns.Failed("ARPACK's eigenvalues are not accurate enough")
            return spectrum
        if modulus == math.inf:
            raise ns.Failed(_NO_CONVERGENCE)
        wanted = max(_SPARE, rest.basis.shape[1] - count - _SPARE)
    raise ns.TooLarge(f"over {count + _MAX_TIES} eigenvalues would be kept, which is the limit")


def _companion(core: ns.Graph) -> Sparse:
    excess, identity = scipy.sparse.diags_array(core.degrees - 1.0), scipy.sparse.eye_array(core.n)
    blocks: Any = [[None, excess], [-identity, core.sparse]]
    return scipy.sparse.block_array(blocks, format="csr", dtype=np.float64)


def _power(core: ns.Graph, count: int) -> int:
    """A large prime merges no eigenvalues, as an even power would a bipartite graph's ±z."""
    bound = math.sqrt((core.sparse @ core.degrees).max())
    last = math.sqrt(np.sort(core.degrees)[-count] - 1)  # a node of degree k gives about √(k - 1)
    powers = (1, 3, 5, 7, 11, 13, 19)
    return max(power for power in powers if (bound / last) ** (power - 1) <= _MAX_SPREAD)


@dataclass(frozen=True)
class _Deflated:
    """A power of a matrix, outside the invariant subspace that orthonormal columns span."""

    matrix: Sparse
    power: int
    basis: ns.Floats

    def _outside(self, vectors: ns.Floats) -> ns.Floats:
        return vectors - self.basis @ (self.basis.T @ vectors)

    def _apply(self, vector: ns.Floats) -> ns.Floats:
        for _ in range(self.power):
            vector = np.asarray(self.matrix @ vector)
        return self._outside(vector)

    def largest(self, wanted: int, rng: np.random.Generator) -> tuple[float, ns.Array]:
        """The largest modulus left, or infinity if ARPACK gives up, and the eigenvectors found."""
        solve = scipy.sparse.linalg.eigs
        options: dict[str, Any] = {"ncv": 2 * wanted + 60, "maxiter": _MAX_RESTARTS, "tol": 1e-11}
        if "rng" in inspect.signature(solve).parameters:  # for restarts, from SciPy 1.17 on
            options["rng"] = rng
        operator = scipy.sparse.linalg.LinearOperator(self.matrix.shape, self._apply, dtype=float)
        start = self._outside(rng.standard_normal(len(self.basis)))
        try:
            values, vectors = solve(operator, wanted, v0=start, **options)
        except scipy.sparse.linalg.ArpackError as error:
            return math.inf, getattr(error, "eigenvectors", self.basis[:, :0])
        return np.abs(values).max() ** (1 / self.power), vectors

    def without(self, vectors: ns.Array) -> _Deflated:
        parts = self._outside(np.hstack([vectors.real, vectors.imag]))
        columns = np.linalg.qr(self._outside(scipy.linalg.orth(parts, rcond=1e-8)))[0]
        return replace(self, basis=np.hstack([self.basis, columns]))

    def removed(self) -> tuple[ns.Array, ns.Floats]:
        """The matrix's eigenvalues within the subspace, and how far each is from a true one."""
        image = np.asarray(self.matrix @ self.basis)
        within = self.basis.T @ image
        values, vectors = np.linalg.eig(within)
        return values, np.linalg.norm((image - self.basis @ within) @ vectors, axis=0)

    def decays_within(self, radius: float, rng: np.random.Generator) -> bool:
        """Whether all moduli left are plainly below this, however crowded they are.

        A larger one would keep its share of a random vector, which is all but surely above 1e-9.
        """
        vector = rng.standard_normal(len(self.basis))
        for _ in range(_DECAY_STEPS):
            vector = self._apply(vector) / radius**self.power
            if not 1e-9 < (size := np.linalg.norm(vector)) < 1e30:
                break
        return bool(size <= 1e-9)
