"""Quantum Jensen-Shannon: √(S((ρ+ρ′)/2) - (S(ρ)+S(ρ′))/2), with ρ = exp(-beta·L)/trace.

S is the Rényi entropy of order q in bits, which for q = 1 is von Neumann's. The value is tiny on
dense graphs, and depends strongly on the units of any weights. It is undefined when all of ρ but
its constant part underflows in both graphs, or when q makes the radicand negative.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "quantum"), 4)
0.076

Source: De Domenico and Biamonte, Phys. Rev. X 6 (2016); Hartle et al. (2020), SI B7.
"""

import math
from typing import NamedTuple

import numpy as np

import netspace as ns


class DensityMatrix(NamedTuple):
    """ρ without the constant eigenvector, which all graphs share and which would drown the rest."""

    rest: ns.Floats
    eigenvalues: ns.Floats


@ns.descriptor("density-matrix", kind="density-matrix", needs=["laplacian-eigensystem"])
def density_matrix(
    eigensystem: tuple[ns.Floats, ns.Floats], *, beta: ns.Positive = 0.1
) -> DensityMatrix:
    """exp(-beta·L)/trace and its eigenvalues, both without the constant eigenvector's term."""
    values, vectors = eigensystem
    weights = np.exp(-beta * values)
    weights /= weights.sum()
    connected = int(values[1] > 0)
    factor = vectors[:, connected:] * np.sqrt(weights[connected:])
    rest = factor @ factor.T
    if not connected:  # the constant vector is not a column of its own
        rest -= weights[0] / len(values)
    return DensityMatrix(rest, weights[1:])


def _entropy(rest: ns.Floats, q: float) -> float:
    """The entropy of these eigenvalues together with the one that makes their sum 1."""
    rest = rest[rest > 0]
    share = float(rest.sum())
    if q == 1:
        return -((1 - share) * math.log1p(-share) + float(rest @ np.log(rest))) / math.log(2)
    # The constant vector's eigenvalue is the largest, so it is safe to factor out.
    ratios = float(((rest / (1 - share)) ** q).sum())
    return (q * math.log1p(-share) + math.log1p(ratios)) / ((1 - q) * math.log(2))


@ns.metric("quantum-jsd", kinds=["density-matrix"])
def quantum_jsd(a: DensityMatrix, b: DensityMatrix, *, q: ns.Positive = 1) -> float:
    """The root of the quantum Jensen-Shannon divergence, with Rényi entropies of order q."""
    if max(a.eigenvalues[0], b.eigenvalues[0]) < np.finfo(float).tiny:
        raise ns.Undefined("exp(-beta·L) underflows in both graphs: lower beta or the weights")
    if np.array_equal(a.rest, b.rest):
        return 0.0
    mixed = _entropy(np.linalg.eigvalsh(a.rest + b.rest)[1:] / 2, q)
    divergence = mixed - (_entropy(a.eigenvalues, q) + _entropy(b.eigenvalues, q)) / 2
    if q != 1 and divergence < -1e-12 * mixed:
        raise ns.Undefined(f"the divergence is negative at Rényi order {q:g}")
    return math.sqrt(max(divergence, 0))


@ns.hookimpl
def netspace_distances() -> list[ns.Distance]:
    return [
        ns.Distance(
            "quantum",
            label="QJS",
            paper=8,
            descriptor=density_matrix,
            metric=quantum_jsd,
            aligned=True,
            weights=True,
            doc=__doc__,
        )
    ]
