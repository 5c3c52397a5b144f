"""n = 5,000, where netrd would take hours: beside the bare LAPACK calls, on every core."""

import time
from collections.abc import Iterator

import lapack
from alone import LABELS
from harness import Row, cli, timed
from inputs import as_files, kinds
from together import WITHOUT_NB

import netspace as ns


def rows() -> Iterator[Row]:
    pairs = kinds(5000)
    pair = pairs["heavy-tailed"]
    for label in LABELS:
        if label not in ("NBD", "DNB"):
            ours = timed(lambda it=label: ns.distance(*pair, it))
            bare = lapack.seconds(lapack.CALLS[label], pair) if label in lapack.CALLS else None
            yield Row(label, "n=5,000, heavy-tailed", "Python", ours, "LAPACK" * bool(bare), bare)
    bare = lapack.seconds(lapack.ALL_18, pair)
    for kind in sorted(pairs.keys() - {"heavy-tailed"}):
        command = cli("compare", *as_files(pairs[kind]), "-d", ",".join(WITHOUT_NB))
        yield Row(
            "The 18", f"n≈5,000, {kind}", "CLI", command.seconds, "LAPACK", bare, command.memory
        )
    pair, started = pairs["disconnected"], time.perf_counter()
    ns.compare(*pair, "NBD,DNB")
    ours, bare = time.perf_counter() - started, lapack.seconds(lapack.CALLS["NBD"], pair)
    yield Row("NBD and DNB", "n=5,000, disconnected", "Python", ours, "LAPACK", bare)
