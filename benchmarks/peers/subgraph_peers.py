"""The seconds that orbit-count or GraKeL takes on saved graphs. Its result is saved beside them."""

import json
import sys
import time
from pathlib import Path

import networkx as nx
import numpy as np

peer, path = sys.argv[1:]
saved = json.loads(Path(path).read_text())
graphs = [nx.empty_graph(each["n"]) for each in saved]
for graph, each in zip(graphs, saved, strict=True):
    graph.add_edges_from(each["edges"])

if peer == "orbit-count":
    import orbit_count

    def work():
        return orbit_count.node_orbit_counts(graphs[0], 4).T
else:
    from grakel import WeisfeilerLehman

    molecules = [
        [nx.to_dict_of_lists(graph), dict(enumerate(each["kinds"]))]
        for graph, each in zip(graphs, saved, strict=True)
    ]

    def work():
        return WeisfeilerLehman(n_iter=5, normalize=True).fit_transform(molecules)


times = []
while sum(times) < 0.5:
    started = time.perf_counter()
    result = work()
    times.append(time.perf_counter() - started)
np.save("peer.npy", result)
print(json.dumps(min(times)))
