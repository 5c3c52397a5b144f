"""Sizes at which netrd would take hours: beside the bare LAPACK calls, on every core."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

import lapack
from alone import LABELS
from harness import Row, cli, timed
from inputs import Pair, as_files, kinds
from together import WITHOUT_NB

import netspace as ns

NODES, MOST_NODES = 2500, 5000
"""The second takes eight times as long, so it gets one pair."""


def rows() -> Iterator[Row]:
    pairs = kinds(NODES)
    heavy = pairs.pop("heavy-tailed")
    for label in LABELS:
        if label not in ("NBD", "DNB"):
            with suppress(ns.Undefined):  # GEO is for correlation matrices
                ours = timed(partial(ns.distance, *heavy, label))
                bare = lapack.seconds(lapack.CALLS[label], heavy) if label in lapack.CALLS else None
                name = f"n={NODES:,}, heavy-tailed"
                yield Row(label, name, "Python", ours, "LAPACK" if bare else "", bare)
    for kind, pair in pairs.items():
        yield _the_18(pair, kind, lapack.seconds(lapack.ALL_18, heavy))

    pair = pairs["disconnected"]
    ours = timed(partial(ns.compare, *pair, "NBD,DNB"))
    bare = lapack.seconds(lapack.CALLS["NBD"], pair)
    yield Row("NBD and DNB", f"n={NODES:,}, disconnected", "Python", ours, "LAPACK", bare)

    pair = kinds(MOST_NODES)["dense"]
    yield _the_18(pair, "dense", lapack.seconds(lapack.ALL_18, pair))


def _the_18(pair: Pair, kind: str, bare: float) -> Row:
    command = cli("compare", *as_files(pair), "-d", ",".join(WITHOUT_NB))
    name = f"n={pair[0].n:,}, {kind}"
    return Row("The 18", name, "CLI", command.seconds, "LAPACK", bare, command.memory)
