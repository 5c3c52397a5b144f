import networkx as nx
import numpy as np


def barbell(bridge, without=None):
    matrix = nx.to_numpy_array(nx.barbell_graph(10, 0))
    matrix[9, 10] = matrix[10, 9] = bridge
    if without:
        matrix[without] = matrix[without[::-1]] = 0
    return matrix


def gaussian_kernel(seed, apart, clusters=2):
    points = np.random.default_rng(seed).normal(0, 0.5, (18, 2))
    points[:, 0] += apart * (np.arange(18) % clusters)
    return np.exp(-np.square(points[:, None] - points).sum(axis=2)) * (1 - np.eye(18))


def scattered(seed, lowest, density):
    """Weights from 10^lowest to 30 orders of magnitude more, on a ring with random chords."""
    rng = np.random.default_rng(seed)
    edges = (rng.random((14, 14)) < density) | (nx.to_numpy_array(nx.cycle_graph(14)) > 0)
    upper = np.triu(edges * 10 ** rng.uniform(lowest, lowest + 30, (14, 14)), 1)
    return upper + upper.T


PAIRS = {
    "barbell 1e-6": (barbell(1e-6), barbell(1e-6, without=(0, 1))),
    "barbell 1e-14": (barbell(1e-14), barbell(1e-14, without=(0, 1))),
    "barbell 1e-30": (barbell(1e-30), barbell(1e-30, without=(0, 1))),
    "kernel 5": (gaussian_kernel(0, 5), gaussian_kernel(1, 5)),
    "kernel 7": (gaussian_kernel(0, 7), gaussian_kernel(1, 7)),
    "kernel 14": (gaussian_kernel(0, 14), gaussian_kernel(1, 14)),
    "three kernels": (gaussian_kernel(0, 9, 3), gaussian_kernel(1, 9, 3)),
    "small sparse": (scattered(0, -30, 0.1), scattered(1, -30, 0.1)),
    "small dense": (scattered(0, -30, 1), scattered(1, -30, 1)),
    "middling sparse": (scattered(2, -15, 0.1), scattered(3, -15, 0.1)),
    "middling dense": (scattered(2, -15, 1), scattered(3, -15, 1)),
    "large sparse": (scattered(4, 0, 0.1), scattered(5, 0, 0.1)),
}
