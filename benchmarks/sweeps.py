"""Sweeps: their rate, the store's share of the time, and how they scale."""

from collections.abc import Iterator
from functools import partial
from itertools import count

from harness import Row, cli, timed

import netspace as ns

CHEAP = "JAC,HAM,FRO,DJS"
WS = {"n": 500, "k": 8, "p": 0.1}


def rows() -> Iterator[Row]:
    stores = (f"{i}.db" for i in count())
    name = "ws n=500 k=8 p=0.1"

    def command(point: str, pairs: int, *options: object):
        return cli("sweep", *point.split(), "--pairs", pairs, "--db", next(stores), *options)

    for pairs in (3_000, 30_000):
        done = command(name, pairs, "-d", CHEAP)
        note = f"{pairs / done.seconds:,.0f} pairs/s; {done.memory}"
        yield Row(f"sweep {CHEAP}", f"{name}, {pairs:,} pairs", "CLI", done.seconds, note=note)
    ours = timed(partial(ns.sweep, "ws", **WS, pairs=10_000, distances=CHEAP, db=next(stores)))
    yield Row(
        f"sweep {CHEAP}",
        f"{name}, 10,000 pairs",
        "Python",
        ours,
        note=f"{10_000 / ours:,.0f} pairs/s",
    )

    one, two = (command(name, 100, "--jobs", jobs).seconds for jobs in (1, 2))
    yield Row("sweep, all 20, 2 workers", f"{name}, 100 pairs", "CLI", two, "1 worker", one)
    ns.sweep("ws", **WS, pairs=2)  # so that all of the next find their workers started
    turns = [  # short ones, so that a slow minute of the machine's falls on both
        [timed(partial(ns.sweep, "ws", **WS, pairs=20, db=db)) for db in (None, next(stores))]
        for _ in range(4)
    ]
    unstored, stored = map(min, zip(*turns, strict=True))
    yield Row("sweep, all 20, stored", f"{name}, 20 pairs", "Python", stored, "unstored", unstored)

    for point, pairs, distances in (
        ("ws n=30 k=4 p=0.1", 2000, "paper"),
        ("ws n=5000 k=8 p=0.1", 20, "POR,NES"),
    ):
        done = command(point, pairs, "-d", distances)
        yield Row(
            f"sweep {distances}", f"{point}, {pairs:,} pairs", "CLI", done.seconds, note=done.memory
        )
    done = command("ws n=500 k=8 p=log:1e-4:1:9", 10, "--plot", "ws.png")
    yield Row("sweep, all 20, and its figure", "ws n=500, 9 points, 10 pairs", "CLI", done.seconds)
