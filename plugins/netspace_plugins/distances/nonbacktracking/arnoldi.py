"""The leading non-backtracking eigenvalues of a large sparse 2-core, by ARPACK.

One run of ARPACK misses copies of a repeated eigenvalue, and cannot know whether a tie goes on past
its last. So what each run finds is projected out, until a run finds nothing to keep. The runs are
on a power of the matrix, which spreads crowded moduli apart.
"""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import scipy

import netspace as ns
from netspace.numerics import Sparse

Choice: TypeAlias = Callable[[ns.Array], ns.Array]

ACCURACY = 1e-7
"""The largest residual that a kept eigenvalue may have, relative to the largest modulus."""

_SPARE = 8
_MAX_TIES = 400
_MAX_RESTARTS = 100
_MAX_SPREAD = 1e6
"""Between the powers of the largest modulus and of the last one wanted. Rounding grows with it."""


def leading(core: ns.Graph, count: int, choose: Choice, seed: int) -> ns.Array:
    """What `choose` keeps of the spectrum, which it is given by descending modulus."""
    large = (np.bincount(core.components) > _MAX_TIES + count)[core.components]
    small = core.on_nodes(core.labels[~large])
    known = np.empty(0, complex)
    if small.n:
        known = ns.describe(small, "nonbacktracking-spectrum", max_nodes=small.n)
    if not large.any():
        return choose(known)
    try:
        return _search(core.on_nodes(core.labels[large]), known, count, choose, seed)
    except (ns.Failed, ns.TooLarge):
        with suppress(ns.TooLarge):  # within the exact route's limit there is still a value
            return choose(ns.describe(core, "nonbacktracking-spectrum"))
        raise


def _search(core: ns.Graph, known: ns.Array, count: int, choose: Choice, seed: int) -> ns.Array:
    matrix, power, rng = _companion(core), _power(core, count), np.random.default_rng(seed)
    basis, wanted = np.empty((2 * core.n, 0)), count + _SPARE
    while basis.shape[1] <= count + _MAX_TIES:
        modulus, found = _run(matrix, power, basis, wanted, rng)
        basis = np.hstack([basis, found])
        values, residuals = _ritz_values(matrix, basis)
        spectrum = np.concatenate([known, values])
        kept = choose(spectrum[np.argsort(-np.abs(spectrum), kind="stable")])
        if modulus < (1 - ACCURACY) * abs(kept[-1]):
            if (residuals[np.isin(values, kept)] > ACCURACY * abs(kept[0])).any():
                raise ns.Failed("ARPACK's eigenvalues are not accurate enough")
            return kept
        wanted = max(_SPARE, basis.shape[1] - count - _SPARE)
    raise ns.TooLarge(f"over {count + _MAX_TIES} eigenvalues would be kept, which is the limit")


def _companion(core: ns.Graph) -> Sparse:
    excess, identity = scipy.sparse.diags_array(core.degrees - 1.0), scipy.sparse.eye_array(core.n)
    blocks: Any = [[None, excess], [-identity, core.sparse]]
    return scipy.sparse.block_array(blocks, format="csr", dtype=np.float64)


def _power(core: ns.Graph, count: int) -> int:
    """A large prime merges no eigenvalues, as an even power would a bipartite graph's ±z."""
    bound = math.sqrt((core.sparse @ core.degrees).max())
    last = math.sqrt(np.sort(core.degrees)[-count] - 1)  # a node of degree k gives about √(k - 1)
    return max(it for it in (1, 3, 5, 7, 11, 13, 19) if (bound / last) ** (it - 1) <= _MAX_SPREAD)


def _run(
    matrix: Sparse, power: int, basis: ns.Floats, wanted: int, rng: np.random.Generator
) -> tuple[float, ns.Floats]:
    """The largest modulus outside an invariant subspace, and orthonormal columns that extend it."""

    def outside(vectors: ns.Floats) -> ns.Floats:
        return vectors - basis @ (basis.T @ vectors)

    def apply(vector: ns.Floats) -> ns.Floats:
        for _ in range(power):
            vector = np.asarray(matrix @ vector)
        return outside(vector)

    solve = scipy.sparse.linalg.eigs
    # Since SciPy 1.17 ARPACK draws any further starting vectors from a generator.
    seeding: dict[str, Any] = {"rng": rng} if "rng" in inspect.signature(solve).parameters else {}
    operator = scipy.sparse.linalg.LinearOperator(matrix.shape, apply, dtype=float)
    start = outside(rng.standard_normal(len(basis)))
    try:
        values, vectors = solve(
            operator, wanted, v0=start, ncv=2 * wanted + 60, maxiter=_MAX_RESTARTS, tol=1e-11,
            **seeding,
        )  # fmt: skip
    except scipy.sparse.linalg.ArpackError:
        raise ns.Failed("ARPACK did not converge, as when many moduli are nearly equal") from None
    spanned = scipy.linalg.orth(outside(np.hstack([vectors.real, vectors.imag])), rcond=1e-8)
    return np.abs(values).max() ** (1 / power), np.linalg.qr(outside(spanned))[0]


def _ritz_values(matrix: Sparse, basis: ns.Floats) -> tuple[ns.Array, ns.Floats]:
    """The matrix's eigenvalues within a subspace, and how far each is from being a true one."""
    image = np.asarray(matrix @ basis)
    within = basis.T @ image
    values, vectors = np.linalg.eig(within)
    return values, np.linalg.norm((image - basis @ within) @ vectors, axis=0)
