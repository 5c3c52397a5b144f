"""Orbit counts, EMD, WLD and LPD: their speed beside their peers', and their accuracy."""

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from harness import DATA, Row, ask_peer, timed
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import netspace as ns
from netspace.studies.files import Source
from netspace.studies.tasks import Models, family_tasks

COUNTED = [
    ("gnk", {"n": 1000, "k": 10}),
    ("pa", {"n": 1000, "m": 5, "alpha": 1}),
    ("cube", {"n": 1000, "k": 16}),
    ("gnp", {"n": 300, "p": 0.5}),
    ("pa", {"n": 20_000, "m": 4, "alpha": 1}),
]
LARGE = [("gnk", {"k": 10}), ("pa", {"m": 5, "alpha": 1}), ("pa", {"m": 5, "alpha": 1.5})]
HELD_OUT = [
    (601, [200, 400], [8, 16]),
    (602, [250, 500], [8, 16]),
    (603, [160, 900], [10, 20]),
    (604, [700, 1500], [6, 12]),
    (605, [80, 160], [8, 16]),
]
"""Seeds, nodes and mean degrees. LPD's weights were chosen on other seeds, and on none of these
sizes but the first."""


def _name(ensemble: str, parameters: dict) -> str:
    return " ".join([ensemble, *(f"{name}={value}" for name, value in parameters.items())])


def _peer(name: str, graphs: list[ns.Graph]) -> tuple[float, np.ndarray]:
    saved = [
        {
            "n": graph.n,
            "edges": np.transpose(graph.ends).tolist(),
            "kinds": np.asarray(graph.attributes.get("kind", [])).tolist(),
        }
        for graph in graphs
    ]
    Path("graphs.json").write_text(json.dumps(saved))
    return ask_peer("subgraph_peers.py", name, "graphs.json", one_core=True), np.load("peer.npy")


def _orbit_rows() -> Iterator[Row]:
    for ensemble, parameters in COUNTED:
        graph = ns.sample(ensemble, **parameters)
        count = partial(ns.describe, graph.to_networkx(), "orbit-counts", raw=True)
        theirs, expected = _peer("orbit-count", [graph])
        note = "equal counts" if np.array_equal(count(), expected) else "THE COUNTS DIFFER"
        name = _name(ensemble, parameters)
        yield Row("orbit counts", name, "Python", timed(count), "orbit-count", theirs, note)


def _netemd_rows() -> Iterator[Row]:
    for name, sizes in ("n=200 or 400", [200, 400] * 100), ("n=200 to 399", range(200, 400)):
        graphs = [ns.sample("gnk", n=n, k=8, index=index) for index, n in enumerate(sizes)]
        whole = timed(partial(ns.pairwise, graphs, "EMD", jobs=0))
        some = list(zip(graphs[:100], graphs[:99:-1], strict=True))
        loop = timed(lambda some=some: [ns.distance(g, h, "EMD") for g, h in some])
        loop *= len(graphs) * (len(graphs) - 1) / 2 / len(some)
        note = "the loop is scaled up from 100 pairs"
        yield Row("matrix EMD", f"200 of gnk k=8, {name}", "Python", whole, "a loop", loop, note)


def _molecule_rows() -> Iterator[Row]:
    if not (path := DATA / "collections/NCI1.tar.xz").exists():
        return
    molecules = ns.read_set(path)
    matrix = partial(ns.pairwise, molecules, "WLD", jobs=0)
    kernel = 1 - matrix().to_numpy() ** 2 / 2
    theirs, expected = _peer("grakel", list(molecules.values()))
    classes = [molecules.classes[name] for name in molecules]
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    accuracy = cross_val_score(SVC(kernel="precomputed", C=10), kernel, classes, cv=folds).mean()
    note = f"kernels within {abs(kernel - expected).max():.0e}; an SVM (C = 10) gets {accuracy:.1%}"
    yield Row("matrix WLD", "NCI1, 4,110 graphs", "Python", timed(matrix), "GraKeL", theirs, note)


def _profile_rows() -> Iterator[Row]:
    for ensemble, parameters in LARGE:
        g, h = (ns.sample(ensemble, n=100_000, index=index, **parameters) for index in (0, 1))
        name = _name(ensemble, {"n": "100,000", **parameters})
        note = f"largest degree {g.degrees.max():,}"
        yield Row("LPD", name, "Python", timed(partial(ns.distance, g, h, "LPD")), note=note)
    settings = Source.built_in("tasks").parse()
    for seed, nodes, degrees in HELD_OUT:
        scale = settings["families"] | {"nodes": nodes, "degrees": degrees}
        task, _ = family_tasks(Models(settings["models"], seed), 5, scale)
        matrix = partial(ns.pairwise, task.graphs, "LPD", jobs=0)
        score, _ = task.score(matrix().to_numpy()[tuple(task.pairs.T)])
        name = f"seven families, n={nodes} k={degrees}"
        yield Row("matrix LPD", name, "Python", timed(matrix), note=f"precision {score:.3f}")


def rows() -> Iterator[Row]:
    with threadpool_limits(1):
        for section in (_orbit_rows, _netemd_rows, _molecule_rows, _profile_rows):
            yield from section()
