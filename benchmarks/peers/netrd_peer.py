"""Time netrd on pairs of graphs. Runs in the peers' environment, and prints JSON.

Arguments: a JSON file of pairs, the labels joined by commas, and the seconds to spend repeating a
quick call. The result has, for each pair, each label's seconds, or null where netrd raised.
"""

import contextlib
import json
import sys
import time
from pathlib import Path

import networkx as nx
from netrd import distance as d

DISTANCES = {
    "JAC": (d.JaccardDistance, {}),
    "HAM": (d.Hamming, {}),
    "HIM": (d.HammingIpsenMikhailov, {}),
    "FRO": (d.Frobenius, {}),
    "POD": (d.PolynomialDissimilarity, {}),
    "DJS": (d.DegreeDivergence, {}),
    "POR": (d.PortraitDivergence, {}),
    "QJS": (d.QuantumJSD, {}),
    "CSE": (d.CommunicabilityJSD, {}),
    "GDD": (d.GraphDiffusion, {}),
    "REP": (d.ResistancePerturbation, {}),
    "LSD": (d.NetLSD, {}),
    "LGJ": (d.LaplacianSpectral, {"kernel": "normal", "measure": "jensen-shannon"}),
    "LLE": (d.LaplacianSpectral, {"kernel": "lorentzian", "measure": "euclidean"}),
    "IPM": (d.IpsenMikhailov, {}),
    "NBD": (d.NonBacktrackingSpectral, {}),
    "DNB": (d.DistributionalNBD, {}),
    "DMD": (d.DMeasure, {}),
    "DCN": (d.DeltaCon, {}),
    "NES": (d.NetSimile, {}),
    "DKS": (d.dkSeries, {}),
    "OND": (d.OnionDivergence, {}),
}


def build(nodes, edges):
    graph = nx.empty_graph(nodes)
    graph.add_edges_from(edges)
    return graph


def best_time(label, g, h, budget):
    method, options = DISTANCES[label]
    times = []
    while not times or (sum(times) < budget and len(times) < 200):
        started = time.perf_counter()
        try:
            method().dist(g, h, **options)
        except Exception:
            return None
        times.append(time.perf_counter() - started)
    return min(times)


def main(path, labels, budget):
    labels = [label for label in labels.split(",") if label in DISTANCES]
    found = []
    with contextlib.redirect_stdout(sys.stderr):
        for label in labels:  # so that no first call pays for imports
            best_time(label, nx.wheel_graph(8), nx.ladder_graph(4), 0)
        for pair in json.loads(Path(path).read_text()):
            g, h = (build(*graph) for graph in pair)
            found.append({label: best_time(label, g, h, float(budget)) for label in labels})
    print(json.dumps(found))


if __name__ == "__main__":
    main(*sys.argv[1:])
