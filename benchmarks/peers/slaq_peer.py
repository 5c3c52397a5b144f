"""SLaQ's estimate of a saved adjacency matrix's heat trace, written from its paper.

It is stochastic Lanczos quadrature with 100 single-precision vectors and 10 steps (Tsitsulin,
Munkhoeva and Perozzi, WWW 2020). So few steps need no reorthogonalisation, and none is charged.
"""

import json
import sys
import time

import numpy as np
import scipy.sparse

VECTORS, STEPS = 100, 10


def heat_trace(adjacency, times, seed=0):
    n = adjacency.shape[0]
    degrees = np.asarray(adjacency.sum(axis=1)).ravel()
    scaling = scipy.sparse.diags(np.maximum(degrees, 1) ** -0.5)
    laplacian = scipy.sparse.diags(np.sign(degrees)) - scaling @ adjacency @ scaling
    laplacian = laplacian.tocsr().astype(np.float32)

    current = np.random.default_rng(seed).standard_normal((n, VECTORS), dtype=np.float32)
    current /= np.sqrt(np.einsum("ij,ij->j", current, current))
    previous, beta = np.zeros_like(current), np.zeros(VECTORS, np.float32)
    tridiagonal = np.zeros((VECTORS, STEPS, STEPS))
    for step in range(STEPS):
        following = laplacian @ current
        alpha = tridiagonal[:, step, step] = np.einsum("ij,ij->j", following, current)
        if step + 1 < STEPS:
            following -= np.multiply(previous, beta, out=previous)
            following -= np.multiply(current, alpha, out=previous)
            beta = np.sqrt(np.einsum("ij,ij->j", following, following))
            tridiagonal[:, step + 1, step] = beta
            following /= beta
            previous, current = current, following
    nodes, vectors = np.linalg.eigh(tridiagonal)
    return n / VECTORS * np.exp(-np.outer(times, nodes)) @ np.square(vectors[:, 0]).ravel()


if __name__ == "__main__":
    adjacency = scipy.sparse.csr_matrix(scipy.sparse.load_npz(sys.argv[1]))
    seconds = []
    for _ in range(3):
        started = time.perf_counter()
        signature = heat_trace(adjacency, np.geomspace(0.01, 100, 256))
        seconds.append(time.perf_counter() - started)
    print(json.dumps({"seconds": min(seconds), "signature": signature.tolist()}))
