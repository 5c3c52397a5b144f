"""Random graphs, saved in every usual way, are read back right or refused with advice that works.

NETSPACE_ROUND_TRIPS sets the number of graphs, and `pytest -s` shows the counts.
"""

import os
import re
from ast import literal_eval
from collections import Counter

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

import netspace as ns
from file_writers import WRITERS, Network

WORDS = re.split(
    " ", "ann bo cy dee eli fay gus hal ida jo kim lee max ned oz pat quin roy sam tom"
)
NAMES = {
    "from 0": lambda i: i,
    "from 1": lambda i: i + 1,
    "atlas codes": lambda i: 1001 + 7 * i,
    "scattered numbers": lambda i: (37 * i + 11) % 101,
    "padded": lambda i: f"{i + 1:03}",
    "series": lambda i: f"ROI_{i + 1}",
    "R's": lambda i: f"V{i + 1}",
    "letters": lambda i: chr(ord("A") + i % 26) * (i // 26 + 1),
    "words": lambda i: WORDS[i % 20] + "a" * (i // 20),
    "hyphens": lambda i: f"{'LR'[i % 2]}-area-{i // 2}",
    "accents": lambda i: f"Zoé{WORDS[i % 20]}東{'京' * (i // 20)}",
    "spaces": lambda i: f"{WORDS[i % 20].title()} van {WORDS[i // 20].title()}",
    "commas": lambda i: f"{WORDS[i % 20].title()}, {'AB'[i // 20]}.",
    "like values": lambda i: ["NA", "null", "TRUE", "to", "1e3"][i] if i < 5 else f"gene{i}",
}
WEIGHTS = {
    "none": lambda rng, shape: np.ones(shape, dtype=int),
    "counts": lambda rng, shape: rng.integers(1, 6, shape),
    "large counts": lambda rng, shape: rng.integers(1, 50_000, shape),
    "shares": lambda rng, shape: rng.integers(1, 1000, shape) / 1000,
    "signed": lambda rng, shape: rng.integers(1, 100, shape) * rng.choice([-1, 1], shape) / 100,
}


def random_network(seed):
    rng = np.random.default_rng(seed)
    n, directed = int(rng.choice([3, 4, 5, 6, 8, 10, 14, 20, 30])), bool(rng.random() < 0.3)
    naming, weighting = rng.choice(list(NAMES)), rng.choice(list(WEIGHTS))
    joined = rng.random((n, n)) < rng.choice([0.15, 0.5, 1])
    # An array of two edges, and one triangle of a matrix, are always refused.
    joined[0, 1] = joined[1, 2] = joined[0, 2] = joined[2, 0] = True
    matrix = WEIGHTS[weighting](rng, (n, n)) * joined * (1 - np.eye(n, dtype=int))
    matrix = matrix if directed else np.triu(matrix) + np.triu(matrix).T
    return Network([NAMES[naming](i) for i in range(n)], matrix + 0, directed, weighting != "none")


def advice_in(error):
    """Each set of options that an error offers, with the user's knowledge of the columns."""
    offers = []
    for offer in re.split(r" or |\. ", str(error)):
        given = re.findall(r"`(\w+)=([^`]+)`", offer)
        offers.append({name: literal_eval(value) for name, value in given})
    if "`source=` and `target=`" in str(error):
        offers += [{"source": first, "target": first + 1} for first in (1, 2)]
    return [offer for offer in offers if offer]


def outcome(path, expected, tries=2, **options):
    try:
        graph = ns.read(path, **options)
    except ns.InputError as error:
        offers = advice_in(error) if tries else []
        followed = (outcome(path, expected, tries - 1, **options | offer) for offer in offers)
        return "read on advice" if {"read", "read on advice"} & set(followed) else f"stuck: {error}"
    same = graph.as_unweighted() == expected.as_unweighted()
    return "read" if same and np.allclose(graph.edge_weights, expected.edge_weights) else "wrong"


def outcomes(network, folder):
    text = "".join(map(str, network.names))
    unfit = {
        "needs-words": bool(re.search("[ ,]", text)),
        "needs-ascii": not text.isascii(),
        "needs-own-names": network.names[0] in (0, "V1"),  # which say no more than row numbers
    }
    for name, (kept, write) in WRITERS.items():
        if not any(map(unfit.get, kept.split())):
            write(network, folder / name)
            yield name, outcome(folder / name, network.expected(kept))


def test_no_saved_graph_is_misread(tmp_path):
    counts, failures = Counter(), []

    @settings(
        max_examples=int(os.environ.get("NETSPACE_ROUND_TRIPS", "10")),
        derandomize=True,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.integers(0, 2**32).map(random_network))
    def round_trip(network):
        for name, result in outcomes(network, tmp_path):
            counts[result] += 1
            if result not in ("read", "read on advice"):
                failures.append((name, result, network))

    round_trip()
    print(dict(counts))
    assert failures == []
    assert counts["read"] >= 0.95 * counts.total()
