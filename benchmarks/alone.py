"""Each distance by `ns.distance` on networkx graphs, each side free to use every core.

A row shows the kind of graph on which netspace is least ahead of netrd.
"""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from statistics import median

import lapack
from harness import Row, cli, timed
from inputs import as_files, kinds, netrd_seconds

import netspace as ns

LABELS = [distance.label for distance in ns.resolve_distances("all")]


def rows() -> Iterator[Row]:
    for n in (30, 500):
        pairs = kinds(n)
        theirs = dict(
            zip(pairs, netrd_seconds([*pairs.values()], LABELS, one_core=False), strict=True)
        )
        objects = {kind: [graph.to_networkx() for graph in pair] for kind, pair in pairs.items()}
        files, ratios, times = as_files(pairs["sparse"]), [], []
        for label in LABELS:
            ours = {}
            for kind, (g, h) in objects.items():
                with suppress(ns.Undefined):
                    ns.distance(g, h, label)
                    ours[kind] = timed(partial(ns.distance, g, h, label), 0.3)
            if not ours:  # GEO needs correlation matrices
                continue
            ahead = {
                kind: theirs[kind][label] / ours[kind] for kind in ours if theirs[kind].get(label)
            }
            kind = min(ahead, key=ahead.get) if ahead else max(ours, key=ours.get)
            notes = [f"median {median(ahead.values()):.3g}×"] if ahead else []
            if n > 30 and label in lapack.CALLS:
                bare = lapack.seconds(lapack.CALLS[label], pairs[kind])
                notes.append(f"{ours[kind] / bare:.2f}× LAPACK")
            notes.append(f"CLI {cli('compare', *files, '-d', label).seconds:.2f} s")
            peer = theirs[kind].get(label)
            yield Row(
                label,
                f"n≈{n}, {kind}",
                "Python",
                ours[kind],
                "netrd" if peer else "",
                peer,
                "; ".join(notes),
            )
            if ahead:
                ratios.append(median(ahead.values()))
                times.append(median(ours.values()))
        note = f"the median over distances is {median(ratios):.3g}× netrd"
        yield Row("Median", f"n≈{n}", "Python", median(times), note=note)
