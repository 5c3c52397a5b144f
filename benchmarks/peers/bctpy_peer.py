"""bctpy's seconds for one permutation of the network-based statistic, which has no covariates."""

import contextlib
import json
import sys
import time

import bct
import numpy as np

saved, permutations = np.load(sys.argv[1]), int(sys.argv[2])
matrices, first = saved["matrices"].transpose(1, 2, 0), saved["first"]
started = time.process_time()
with contextlib.redirect_stdout(sys.stderr):
    bct.nbs_bct(matrices[..., first], matrices[..., ~first], 3, k=permutations, seed=0)
print(json.dumps((time.process_time() - started) / (permutations + 1)))
