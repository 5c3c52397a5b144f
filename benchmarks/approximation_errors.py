"""Print the error tables of docs/evidence/accuracy.md.

    python benchmarks/approximation_errors.py exact.db [LABEL…]

The exact values take a while, and are kept in the store that is named.
"""

import sys
from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd
import scipy
from harness import DATA

import netspace as ns

LABELS = ["LSD", "LGJ", "LLE", "IPM", "HIM", "DCN", "REP", "RRP", "NBD"]
SEEDS = 5
UNSEEDED = ("HIM", "NBD")


def rewired(graph: ns.Graph, count: int) -> ns.Graph:
    """Move edges to random node pairs, sparing a spanning forest so that nothing falls apart."""
    rng = np.random.default_rng(0)
    forest = scipy.sparse.csgraph.minimum_spanning_tree(graph.sparse).tocoo()
    spared = np.isin(graph.codes, graph.with_edges(forest.row, forest.col).codes)
    ends = np.array(graph.ends)
    moved = rng.choice(np.flatnonzero(~spared), count, replace=False)
    ends[:, moved] = rng.integers(graph.n, size=(2, count))
    return graph.with_edges(*ends)


@cache
def pairs() -> dict[str, dict[str, tuple[ns.Graph, ns.Graph]]]:
    power, grqc, yeast = (
        ns.read(DATA / "networks" / name) for name in ("power.gml", "CA-GrQc.txt", "Yeast.paj")
    )
    yeast = yeast.on_nodes(yeast.labels[yeast.components == np.bincount(yeast.components).argmax()])
    gnk, other_gnk = (ns.sample("gnk", n=2000, k=10, seed=seed) for seed in (0, 1))
    ws, pa = ns.sample("ws", n=2000, k=10, p=0.1), ns.sample("pa", n=2000, m=5, alpha=1)
    return {
        "different": {
            "power, GrQc": (power, grqc),
            "power, yeast": (power, yeast),
            "yeast, pa": (yeast, pa),
            "gnk, ws": (gnk, ws),
            "gnk, pa": (gnk, pa),
            "ws, pa": (ws, pa),
        },
        "similar": {
            "power, 1% moved": (power, rewired(power, power.m // 100)),
            "GrQc, 1% moved": (grqc, rewired(grqc, grqc.m // 100)),
            "yeast, 10% moved": (yeast, rewired(yeast, yeast.m // 10)),
            "yeast, 1% moved": (yeast, rewired(yeast, yeast.m // 100)),
            "yeast, 1 edge moved": (yeast, rewired(yeast, 1)),
            "gnk, another gnk": (gnk, other_gnk),
        },
    }


def exact_values(labels: list[str], db: str) -> Iterator[tuple[str, str, str, float]]:
    for kind, by_name in pairs().items():
        for name, graphs in by_name.items():
            values = ns.compare(*graphs, labels, db=db, jobs=1).set_index("distance").value
            yield from ((kind, name, label, value) for label, value in values.dropna().items())


def measurements(labels: list[str], db: str) -> pd.DataFrame:
    rows = []
    for kind, name, label, exact in exact_values(labels, db):
        for options in [{}] if label in UNSEEDED else [{"seed": seed} for seed in range(SEEDS)]:
            found = ns.distance(*pairs()[kind][name], label, approximate=True, **options)
            rows.append((kind, name, label, exact, found - exact, found.noise, found.resolved))
    columns = ["kind", "pair", "label", "exact", "error", "noise", "resolved"]
    return pd.DataFrame(rows, columns=columns)


def root_mean_square(values: pd.Series) -> float:
    return float(np.sqrt((values**2).mean()))


def percent(share: float) -> str:
    return "<0.01%" if share < 1e-4 else f"{float(f'{100 * share:.2g}'):g}%"


def error_cell(runs: pd.DataFrame) -> str:
    """The typical error, marked if most runs said that they could not tell the graphs apart."""
    mark = " †" if runs.resolved.mean() < 0.5 else ""
    return percent(root_mean_square(runs.error / runs.exact)) + mark


def calibration(runs: pd.DataFrame) -> pd.Series:
    ratios = (runs.error / runs.noise).abs()
    different = runs[runs.kind == "different"]
    return pd.Series(
        {
            "Runs": str(len(runs)),
            "Typical error / noise": f"{root_mean_square(ratios):.2f}",
            "Within 2 × noise": percent((ratios <= 2).mean()),
            "Largest error / noise": f"{ratios.max():.2f}",
            "Largest error, different networks": percent(
                (different.error / different.exact).abs().max()
            ),
        }
    )


def print_table(table: pd.DataFrame, corner: str) -> None:
    header = [corner, *table.columns]
    for cells in [header, ["---"] * len(header), *table.fillna("–").itertuples()]:
        print(f"| {' | '.join(cells)} |")
    print()


def main(db: str, *chosen: str) -> None:
    labels = list(chosen or LABELS)
    runs = measurements(labels, db)
    for kind, of_kind in runs.groupby("kind"):
        cells = of_kind.groupby(["pair", "label"]).apply(error_cell).unstack()
        print_table(
            cells.reindex(index=list(pairs()[kind]), columns=labels), f"{kind.title()} networks"
        )
    print_table(runs.groupby("label").apply(calibration).loc[labels], "Distance")


if __name__ == "__main__":
    main(*sys.argv[1:])
