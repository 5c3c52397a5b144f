"""The weighted distances straight from their definitions, in arithmetic of 200 digits.

Once eigenvalues are known, smooth functions of them are summed in floating point.
"""

from decimal import Decimal, localcontext
from functools import cached_property
from itertools import combinations

import numpy as np
import scipy

_DIGITS = 200


def distance(label, a, b):
    """The value between two `Precise` graphs, or NaN where the definition gives none."""
    with localcontext(prec=_DIGITS, Emin=-(10**17)):
        return float(DEFINITIONS[label](a, b))


class Precise:
    """A connected graph, from its adjacency matrix."""

    def __init__(self, matrix):
        self.n = len(matrix)
        self.adjacency = np.vectorize(Decimal)(matrix)
        self.pairs = self.adjacency[np.triu_indices(self.n, 1)]
        self.identity = _identity(self.n)

    @cached_property
    def strengths(self):
        return self.adjacency.sum(axis=1)

    @cached_property
    def laplacian(self):
        return np.diag(self.strengths) - self.adjacency

    @cached_property
    def eigensystem(self):
        values, vectors = _jacobi(self.laplacian)
        values[0] = Decimal(0)
        return values, vectors

    @cached_property
    def normalized_spectrum(self):
        roots = np.sqrt(self.strengths)
        return _jacobi(self.laplacian / np.outer(roots, roots))[0].astype(float)

    @cached_property
    def resistances(self):
        values, vectors = self.eigensystem
        inverse = (vectors[:, 1:] / values[1:]) @ vectors[:, 1:].T
        return np.add.outer(inverse.diagonal(), inverse.diagonal()) - 2 * inverse


def _identity(n):
    return np.vectorize(Decimal)(np.eye(n))


def _jacobi(matrix):
    """Ascending eigenvalues and eigenvectors, by rotating until no entry is off the diagonal."""
    matrix, rows = matrix.copy(), _identity(len(matrix))
    negligible = abs(matrix).max().scaleb(10 - _DIGITS)
    while abs(np.triu(matrix, 1)).max() > negligible:
        for i, j in combinations(range(len(matrix)), 2):
            if abs(matrix[i, j]) > negligible:
                slope = (matrix[j, j] - matrix[i, i]) / (2 * matrix[i, j])
                tangent = 1 / (slope + (1 + slope**2).sqrt().copy_sign(slope))
                rotation = np.array([[1, -tangent], [tangent, 1]]) / (1 + tangent**2).sqrt()
                for array in (matrix, matrix.T, rows):
                    array[[i, j]] = rotation @ array[[i, j]]
    order = np.argsort(matrix.diagonal())
    return matrix.diagonal()[order], rows[order].T


def _norm(array):
    return (array**2).sum().sqrt()


def _correlation(a, b):
    x, y = (graph.pairs - graph.pairs.sum() / len(graph.pairs) for graph in (a, b))
    return 1 - x @ y / (_norm(x) * _norm(y))


def _polynomial(graph):
    powers = (np.linalg.matrix_power(graph.adjacency, j + 1) / (graph.n - 1) ** j for j in range(5))
    return sum(powers) / graph.n**2


def _quantum(a, b):
    def density(graph):
        values, vectors = graph.eigensystem
        weights = np.exp(-values / 10)
        weights /= weights.sum()
        return weights, (vectors * weights) @ vectors.T

    def entropy(weights):
        return -sum(weight * weight.ln() for weight in weights if weight > 0) / Decimal(2).ln()

    (p, rho), (q, other) = density(a), density(b)
    divergence = entropy(_jacobi((rho + other) / 2)[0]) - (entropy(p) + entropy(q)) / 2
    return max(divergence, Decimal(0)).sqrt()


def _diffusion(a, b):
    systems = [[array.astype(float) for array in graph.eigensystem] for graph in (a, b)]

    def gap(log_time):
        first, second = (
            (vectors * np.exp(-np.exp(log_time) * values)) @ vectors.T
            for values, vectors in systems
        )
        return np.linalg.norm(first - second)

    start = -np.log(100 * max(values[-1] for values, _ in systems))
    end = -np.log(min(values[1] for values, _ in systems))
    for _ in range(3):
        grid = np.linspace(start, end, 200 + int(20 * (end - start)))
        best = np.argmax([gap(log_time) for log_time in grid])
        start, end = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    return gap(grid[best])


def _root_affinities(graph):
    epsilon = 1 / (1 + graph.strengths.max())
    system = graph.identity + epsilon**2 * np.diag(graph.strengths) - epsilon * graph.adjacency
    values, vectors = _jacobi(system)
    return np.sqrt(abs((vectors / values) @ vectors.T))


def _netlsd(a, b):
    times = np.geomspace(0.01, 100, 256)[:, None]
    gaps = np.exp(-times * a.normalized_spectrum) - np.exp(-times * b.normalized_spectrum)
    return np.linalg.norm(gaps.sum(axis=1))


_GRID = np.linspace(0, 2, 20_001)


def _densities(peak, *graphs):
    for graph in graphs:
        density = peak(_GRID[:, None] - graph.normalized_spectrum).sum(axis=1)
        yield density / scipy.integrate.simpson(density, x=_GRID)


def _gaussian(a, b):
    p, q = _densities(lambda x: np.exp(-np.minimum((x / 0.01) ** 2 / 2, 600)), a, b)
    terms = scipy.special.kl_div(p, (p + q) / 2) + scipy.special.kl_div(q, (p + q) / 2)
    return np.sqrt(max(scipy.integrate.simpson(terms / 2, x=_GRID), 0))


def _lorentzian(a, b):
    p, q = _densities(lambda x: 1 / (x**2 + 0.011775**2), a, b)
    return np.sqrt(scipy.integrate.simpson((p - q) ** 2, x=_GRID))


def _ipsen_mikhailov(a, b, width=0.08):
    peaks = [np.sqrt(graph.eigensystem[0][1:]).astype(float) for graph in (a, b)]
    steps = width * np.geomspace(0.1, 1e9, 60)
    edges = np.unique(np.add.outer(np.concatenate(peaks), [*-steps, 0, *steps]).clip(min=0))
    nodes, weights = np.polynomial.legendre.leggauss(6)
    halves = np.diff(edges)[:, None] / 2
    at = (edges[:-1, None] + halves * (1 + nodes))[..., None]
    first, second = (
        (width / ((at - centres) ** 2 + width**2)).sum(axis=-1)
        / (np.pi / 2 + np.arctan(centres / width)).sum()
        for centres in peaks
    )
    return np.sqrt(((first - second) ** 2 * halves * weights).sum())


def _geodesic(a, b):
    (values, vectors), (others, _) = (_jacobi(graph.adjacency + graph.identity) for graph in (a, b))
    if min(values[0], others[0]) < 1e-10:
        return np.nan
    whitening = vectors / np.sqrt(values)
    ratios, _ = _jacobi(whitening.T @ (b.adjacency + b.identity) @ whitening)
    return _norm(np.array([ratio.ln() for ratio in ratios]))


DEFINITIONS = {
    "JAC": lambda a, b: 1 - np.minimum(a.pairs, b.pairs).sum() / np.maximum(a.pairs, b.pairs).sum(),
    "HAM": lambda a, b: abs(a.pairs - b.pairs).sum() / len(a.pairs),
    "FRO": lambda a, b: _norm(a.adjacency - b.adjacency),
    "COR": _correlation,
    "POD": lambda a, b: _norm(_polynomial(a) - _polynomial(b)),
    "QJS": _quantum,
    "GDD": _diffusion,
    "REP": lambda a, b: _norm(a.resistances - b.resistances),
    "RRP": lambda a, b: _norm(1 / (1 + a.resistances) - 1 / (1 + b.resistances)),
    "DCN": lambda a, b: _norm(_root_affinities(a) - _root_affinities(b)),
    "LSD": _netlsd,
    "LGJ": _gaussian,
    "LLE": _lorentzian,
    "IPM": _ipsen_mikhailov,
    "GEO": _geodesic,
    "ADJ": lambda a, b: _norm(_jacobi(a.adjacency)[0] - _jacobi(b.adjacency)[0]),
}
