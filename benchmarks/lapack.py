"""The bare LAPACK and BLAS calls that each cubic distance needs for a pair."""

from collections import Counter
from functools import cache

import networkx as nx
import numpy as np
import scipy
from harness import timed
from inputs import Pair

import netspace as ns

CALLS = {
    "HIM": Counter(eigvalsh=2),
    "POD": Counter(gemm=2, syrk=4),
    "QJS": Counter(eigh=2, syrk=2, eigvalsh=1),
    "CSE": Counter(eigh=2, syrk=2),
    "GDD": Counter(eigh=2, gemm=1),
    "SGD": Counter(eigh=2),
    **dict.fromkeys(["LSD", "LGJ", "LLE", "IPM"], Counter(eigvalsh=2)),  # noqa: RUF024
    **dict.fromkeys(["REP", "RRP", "DCN"], Counter(potri=2)),  # noqa: RUF024
    **dict.fromkeys(["NBD", "DNB"], Counter(geev=2)),  # noqa: RUF024
}
ALL_18 = Counter(eigh=4, eigvalsh=3, potri=4, syrk=8, gemm=3)
"""With the decompositions shared."""


def seconds(calls: Counter[str], pair: Pair) -> float:
    return sum(count * _one(call, pair[0]) for call, count in calls.items())


@cache
def _one(call: str, graph: ns.Graph) -> float:
    if call == "geev":
        a = nx.to_numpy_array(nx.k_core(graph.to_networkx(), 2))
        one = np.eye(len(a))
        matrix = np.block([[0 * a, np.diag(a.sum(axis=1)) - one], [-one, a]])
        return timed(lambda: np.linalg.eigvals(matrix), 1)
    matrix = np.diag(graph.degrees + 1.0) - graph.dense()
    other = matrix.copy()
    work = {
        "eigh": lambda: np.linalg.eigh(matrix),
        "eigvalsh": lambda: np.linalg.eigvalsh(matrix),
        "potri": lambda: scipy.linalg.lapack.dpotri(scipy.linalg.lapack.dpotrf(matrix.T)[0]),
        "gemm": lambda: matrix @ other,
        "syrk": lambda: matrix @ matrix.T,
    }
    return timed(work[call])
