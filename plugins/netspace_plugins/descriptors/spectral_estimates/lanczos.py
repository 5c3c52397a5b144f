"""Lanczos quadrature, which for decaying functions can tell when it has taken enough steps.

After s steps, Gauss's rule errs on exp(-tλ) by at most 1/p(0)² of the total mass, whatever t is.
Here p is the orthonormal polynomial of degree s: the rule's error is the integral of p² times a
divided difference, which is largest at λ = 0. Where few eigenvalues are near 0, p(0) grows fast.
"""

import numpy as np

import netspace as ns
from netspace.numerics import aligned_zeros
from netspace_plugins.descriptors.spectral_estimates.products import CompiledProducts

_TOLERANCE = float(np.finfo(np.float32).eps)
"""The products round by as much."""
_SHORTEST = 1e-10
"""A vector that shrinks to this has no direction left, and the rule is already exact."""


def moments(products: CompiledProducts, probes: ns.Array, degree: int) -> ns.Floats:
    """A stand-in for `chebyshev.moments` that gives the same sums of exp(-tλ). λ = 0 is at -1."""
    masses, tridiagonals = _tridiagonals(products, probes, degree // 2 + 1)
    nodes, vectors = np.linalg.eigh(tridiagonals)
    polynomials = np.polynomial.chebyshev.chebvander(nodes, degree // 2 * 2 + 1)
    found: ns.Floats = np.einsum("pnk,pn,p->kp", polynomials, np.square(vectors[:, 0]), masses)
    return found


def _tridiagonals(
    products: CompiledProducts, current: ns.Array, steps: int
) -> tuple[ns.Floats, ns.Floats]:
    """Each probe's squared length, and the lower half of its Lanczos matrix."""
    count = current.shape[1]
    previous = aligned_zeros(current.shape, np.float32)
    tridiagonals = np.zeros((count, steps + 1, steps + 1))
    masses = products.subtract(current, previous, np.zeros(count))
    # The vectors are left at these lengths, since scaling them would take another pass.
    lengths, previous_lengths = np.maximum(np.sqrt(masses), _SHORTEST), np.ones(count)
    beta, at_zero, previous_at_zero = np.zeros(count), np.ones(count), np.zeros(count)
    for step in range(steps):
        _, crosses = products.advance(current, previous, 1 / lengths, beta / previous_lengths)
        alpha = crosses / lengths
        squares = products.subtract(previous, current, alpha / lengths)
        next_beta = np.maximum(np.sqrt(squares), _SHORTEST)
        tridiagonals[:, step, step], tridiagonals[:, step + 1, step] = alpha, next_beta
        next_at_zero = ((-1 - alpha) * at_zero - beta * previous_at_zero) / next_beta
        # The cap prevents overflow, in a probe that settled long before the rest.
        previous_at_zero, at_zero = at_zero, next_at_zero.clip(-1e100, 1e100)
        if np.abs(at_zero).min() ** 2 * _TOLERANCE > 1:
            break
        previous, current = current, previous
        previous_lengths, lengths, beta = lengths, next_beta, next_beta
    return masses, tridiagonals[:, : step + 1, : step + 1]
