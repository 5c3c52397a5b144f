"""Quantum Jensen-Shannon: √(S((ρ+ρ′)/2) - (S(ρ)+S(ρ′))/2), with ρ = exp(-beta·L)/trace.

S is the Rényi entropy of order q in bits, which for q = 1 is von Neumann's. The value is tiny on
dense graphs, and depends strongly on the units of any weights. It is undefined when those units
leave ρ all but blind to the edges of both graphs, or when weighted graphs differ by less than
rounding. So it is when all of ρ but its constant part underflows in both graphs, or when q makes
the radicand negative.

>>> round(ns.distance(nx.path_graph(4), nx.star_graph(3), "quantum"), 4)
0.076

Source: De Domenico and Biamonte, Phys. Rev. X 6 (2016); Hartle et al. (2020), SI B7.
"""

import math
from typing import NamedTuple

import numpy as np

import netspace as ns
from netspace.numerics import unsuitable_units

_COLDEST = math.log(1e10)
"""Units that add this much to beta·λ shrink that eigenvalue's share of ρ by a factor of 1e10."""
_HOTTEST = 1e-4
"""If no beta·λ is larger, ρ is within this share of I/n."""
_ROUNDING = 1e-12
"""A smaller divergence, as a share of the entropy, has fewer than three digits left."""


class DensityMatrix(NamedTuple):
    """ρ without the constant eigenvector, which all graphs share and which would drown the rest."""

    rest: ns.Floats
    eigenvalues: ns.Floats
    weighted: bool
    flattened: bool
    """Whether the units of the weights alone leave ρ all but blind to the edges."""


@ns.descriptor(
    "density-matrix", kind="density-matrix", needs=["laplacian-eigensystem", "graph"], version=2
)
def density_matrix(
    eigensystem: tuple[ns.Floats, ns.Floats], graph: ns.Graph, *, beta: ns.Positive = 0.1
) -> DensityMatrix:
    """exp(-beta·L)/trace and its eigenvalues, both without the constant eigenvector's term."""
    values, vectors = eigensystem
    weights = np.exp(-beta * values)
    weights /= weights.sum()
    # Only in a connected graph is the constant vector a column of its own.
    columns = slice(1, None) if graph.connected else slice(None)
    factor = vectors[:, columns] * np.sqrt(weights[columns])
    rest = factor @ factor.T
    if not graph.connected:
        rest -= weights[0] / len(values)
    flattened = graph.weighted and _flattened(beta * values[values > 0], graph.edge_weights.mean())
    return DensityMatrix(rest, weights[1:], graph.weighted, flattened)


def _flattened(exponents: ns.Floats, mean_weight: float) -> bool:
    """Whether ρ is at one of its limits, and would be far from it if the mean weight were 1."""
    too_large = exponents[0] - exponents[0] / mean_weight > _COLDEST
    too_small = exponents[-1] < _HOTTEST and mean_weight < 0.01
    return bool(too_large or too_small)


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
    if a.flattened and b.flattened:
        raise unsuitable_units("exp(-beta·L) is nearly the same whatever the edges")
    if max(a.eigenvalues[0], b.eigenvalues[0]) < np.finfo(float).tiny:
        raise ns.Undefined("exp(-beta·L) underflows in both graphs: lower beta or the weights")
    if np.array_equal(a.rest, b.rest):
        return 0.0
    mixed = _entropy(np.linalg.eigvalsh(a.rest + b.rest)[1:] / 2, q)
    divergence = mixed - (_entropy(a.eigenvalues, q) + _entropy(b.eigenvalues, q)) / 2
    if q != 1 and divergence < -_ROUNDING * mixed:
        raise ns.Undefined(f"the divergence is negative at Rényi order {q:g}")
    if (a.weighted or b.weighted) and divergence < _ROUNDING * mixed:
        raise ns.Undefined("the two density matrices differ by less than rounding")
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
