"""The netlsd package's default approximation of a saved adjacency matrix's heat trace."""

import json
import sys
import time

import netlsd
import numpy as np
import scipy.sparse

adjacency = scipy.sparse.csr_matrix(scipy.sparse.load_npz(sys.argv[1]))
times = []
for _ in range(3):
    started = time.perf_counter()
    signature = netlsd.heat(adjacency, np.geomspace(0.01, 100, 256), normalization=None)
    times.append(time.perf_counter() - started)
print(json.dumps({"seconds": min(times), "signature": signature.tolist()}))
