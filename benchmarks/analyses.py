"""`explain`, `choose`, the transformers and `report`, at a usual size and at ten times that."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import DATA, Row, cli, timed
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import netspace as ns
from netspace.learn import KernelTransformer

MICE = DATA / "cohorts" / "mice"


def _explanations() -> Iterator[Row]:
    for n in (2_000, 20_000):
        g = ns.sample("ws", n=n, k=8, p=0.1, seed=71)
        h = ns.sample("rewire", graph=g, share=0.05, seed=71)
        for name, graph in (("a.txt", g), ("b.txt", h)):
            Path(name).write_text("".join(f"{i} {j}\n" for i, j in zip(*graph.ends, strict=True)))
        for distance in ("JAC", "LPD"):
            row = partial(Row, f"explain {distance}", f"ws n={n:,} k=8, and a rewired copy")
            yield row("Python", timed(partial(ns.explain, g, h, distance)))
            done = cli("explain", "a.txt", "b.txt", "-d", distance, "--plot", "changes.png")
            yield row("CLI", done.seconds, note="with its figure")


def _sets() -> Iterator[Row]:
    for count in (60, 600):
        kinds = [index % 2 for index in range(count)]
        graphs = [
            ns.sample("holme-kim", n=60, m=3, triads=0.2 + 0.2 * kind, seed=71, index=index)
            for index, kind in enumerate(kinds)
        ]
        data, name = ns.Dataset(graphs).with_columns({"kind": kinds}), f"{count} graphs, n=60"
        with ns.Store("sets.db", create=True) as store:
            store.add_dataset(f"set{count}", data)
        yield Row("choose", name, "Python", timed(partial(ns.choose, data, by="kind")))
        done = cli("choose", f"@set{count}", "--by", "kind", "--db", "sets.db")
        yield Row("choose, stored", name, "CLI", done.seconds, note=done.memory)
        model, started = make_pipeline(KernelTransformer(), SVC(kernel="precomputed")), time.time()
        cross_val_score(model, graphs, kinds)
        yield Row("KernelTransformer and an SVM, five folds", name, "Python", time.time() - started)
        yield Row("report --by", name, "Python", timed(partial(ns.report, data, by="kind")))


def _reports() -> Iterator[Row]:
    cohort = [MICE / "edgelists.tar.xz", "--table", MICE / "participants.csv", "--by", "genotype"]
    pair = [DATA / "networks" / name for name in ("dolphins.gml", "lesmis.gml")]
    for name, arguments in (("mice, by genotype", cohort), ("dolphins and lesmis", pair)):
        done = cli("report", *arguments, "-o", "report.html")
        size = Path("report.html").stat().st_size
        yield Row("report", name, "CLI", done.seconds, note=f"a page of {size / 1e6:.1f} MB")


def rows() -> Iterator[Row]:
    yield from _explanations()
    if MICE.exists():
        yield from _reports()
    yield from _sets()
