"""Sweeps against the means that Hartle et al. published, at their sizes."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

agreement = SimpleNamespace(
    **runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "agreement.py"))
)
Curve = agreement.Curve


@pytest.fixture(scope="module")
def published(shared):
    """Without GDD, whose published values its own definition does not give."""
    return pd.read_csv(shared / "reference" / "published.csv").query("distance != 'GDD'")


@pytest.mark.parametrize(
    ("curve", "left_out"),
    [
        (Curve(1, "gnp", {"n": 300}, "p", [0.1], 12), []),
        # Nodes with the same neighbours repeat an eigenvalue, where the published POD is wrong.
        (Curve(1, "rgg", {"n": 300}, "p", [0.1], 12), ["POD"]),
        (Curve(2, "gnk", {"n": 500}, "k", [10.687532], 8), []),
        (Curve(3, "ws", {"n": 800, "k": 8}, "p", [0.048461], 5), []),
        (Curve(5, "pa", {"n": 500, "m": 2}, "alpha", [1], 8), []),
        (Curve(6, "gnp", {"p": 0.1}, "n", [109], 40), []),
        (Curve(6, "gnk", {"k": 6}, "n", [58], 40), []),
    ],
    ids=lambda value: getattr(value, "ensemble", ""),
)
def test_means_agree(published, curve, left_out):
    cells = agreement.compare(curve, published[~published.distance.isin(left_out)], jobs=0)
    assert len(cells) == 17 - len(left_out)
    assert cells.distance[~cells.agrees].tolist() == []


def test_nbd_agrees_where_most_eigenvalues_tie(published):
    """Equal masses for all that tie would be far too high at alpha = 2, and too low at 3."""
    curve = Curve(5, "pa", {"n": 500, "m": 2}, "alpha", [2, 3], 0, slow_pairs=40)
    cells = agreement.compare(curve, published[published.distance == "NBD"], jobs=0)
    assert cells.agrees.tolist() == [True, True]


def test_the_comparison_notices_a_wrong_parameter(published):
    cells = agreement.compare(Curve(6, "gnk", {"k": 7}, "n", [58], 40), published, jobs=0)
    assert {"HAM", "FRO", "LGJ"} <= set(cells.distance[~cells.agrees])


def test_scm_has_the_published_shape(published):
    """The authors rounded expected degrees down, so only the shape is comparable."""
    labels, gammas = ["DJS", "POR", "DCN"], [2.51, 6.01]
    curve = Curve(4, "scm", {"n": 1000, "k": 12}, "gamma", gammas, 8)
    cells = agreement.compare(curve, published[published.distance.isin(labels)], jobs=0)
    for column in ("mean", "mean_published"):
        means = cells.pivot(index="distance", columns="value", values=column)
        assert means.idxmax(axis=1).to_dict() == {"DJS": 2.51, "POR": 2.51, "DCN": 6.01}
