from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from gcd11_netspace import GCD
from gcd11_netspace.orbits import count_orbits

import netspace as ns
from netspace.testing import check_distance

# Up to four nodes, a connected graph is known by its degrees, and a node's orbit by its own.
ORBITS = {
    (1, 1): {1: 0},
    (1, 1, 2): {1: 1, 2: 2},
    (2, 2, 2): {2: 3},
    (1, 1, 2, 2): {1: 4, 2: 5},
    (1, 1, 1, 3): {1: 6, 3: 7},
    (2, 2, 2, 2): {2: 8},
    (1, 2, 2, 3): {1: 9, 2: 10, 3: 11},
    (2, 2, 3, 3): {2: 12, 3: 13},
    (3, 3, 3, 3): {3: 14},
}


def brute_force(graph):
    counts = np.zeros((15, len(graph)))
    for size in (2, 3, 4):
        for nodes in combinations(graph, size):
            degrees = dict(graph.subgraph(nodes).degree)
            if orbits := ORBITS.get(tuple(sorted(degrees.values()))):
                for node, degree in degrees.items():
                    counts[orbits[degree], node] += 1
    return counts


@pytest.mark.parametrize("p", [0, 0.15, 0.3, 0.5, 0.8, 1])
def test_orbit_counts_match_brute_force(p):
    graph = nx.gnp_random_graph(13, p, seed=1)
    assert (count_orbits(nx.to_numpy_array(graph)) == brute_force(graph)).all()


def test_conforms():
    check_distance(GCD)


def test_tells_models_apart():
    random, other = (ns.sample("gnp", n=150, p=0.06, seed=seed) for seed in (0, 1))
    geometric = ns.sample("rgg", n=150, p=0.06)
    assert ns.distance(random, geometric, GCD) > 3 * ns.distance(random, other, GCD)
