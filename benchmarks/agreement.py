"""Sweep at the published sizes, and print how far the means are from Hartle et al.'s.

python benchmarks/agreement.py PUBLISHED.csv [--db STORE] [--jobs N] [--cells FILE.csv]
"""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import netspace as ns

SLOW = ["NBD", "DNB"]
ERRORS, SHARE = 4, 0.01
"""Two means agree within this many combined standard errors, or within this share."""


@dataclass(frozen=True)
class Curve:
    """Points of one published curve, and the pairs to spend on each."""

    figure: int
    ensemble: str
    fixed: dict[str, Any]
    axis: str
    values: list[float]
    pairs: int
    slow_pairs: int = 0


CURVES = [
    Curve(1, "gnp", {"n": 300}, "p", [0.1, 0.4, 0.8], 40, 10),
    Curve(1, "rgg", {"n": 300}, "p", [0.1, 0.4, 0.8], 40, 10),
    Curve(2, "gnk", {"n": 500}, "k", [0.4937407, 1.9697869, 10.687532], 40, 10),
    Curve(3, "ws", {"n": 800, "k": 8}, "p", [0.0023485, 0.048461, 0.5103462], 20, 5),
    Curve(4, "scm", {"n": 1000, "k": 12}, "gamma", [2.21, 3.01, 5.01], 12, 3),
    Curve(5, "pa", {"n": 500, "m": 2}, "alpha", [-2, 1, 2], 40, 8),
    Curve(6, "gnp", {"p": 0.1}, "n", [58, 109, 251], 40, 20),
    Curve(6, "gnk", {"k": 6}, "n", [58, 109, 251], 40, 20),
]


def compare(curve: Curve, published: pd.DataFrame, **running: Any) -> pd.DataFrame:
    """A row for each point and distance that has a mean on both sides."""
    theirs = published[(published.figure == curve.figure) & (published.ensemble == curve.ensemble)]
    fast = [label for label in theirs.distance.unique() if label not in SLOW]
    slow = [label for label in theirs.distance.unique() if label in SLOW]
    grid = {**curve.fixed, curve.axis: curve.values}
    ours = pd.concat(
        ns.sweep(curve.ensemble, distances=labels, pairs=pairs, **grid, **running)
        for labels, pairs in ((fast, curve.pairs), (slow, curve.slow_pairs))
        if labels and pairs
    )
    ours = ours.assign(value=ours[curve.axis].astype(float))
    cells = ours[["value", "distance", "mean", "sd", "pairs"]].merge(
        theirs, on=["value", "distance"], suffixes=("", "_published")
    )
    cells = cells[cells.pairs > 1]
    gap = cells["mean"] - cells.mean_published
    errors, share = gap / _combined_error(cells), gap / cells.mean_published
    agrees = (errors.abs() <= ERRORS) | (share.abs() <= SHARE)
    return cells.assign(errors=errors, share=share, agrees=agrees)


def _combined_error(cells: pd.DataFrame) -> pd.Series:
    """From the pooled variance, since a few pairs say little about their own spread."""
    ours, theirs = cells.pairs, cells.pairs_published
    squares = (ours - 1) * cells.sd**2 + (theirs - 1) * cells.sd_published**2
    return np.sqrt(squares / (ours + theirs - 2) * (1 / ours + 1 / theirs))


def _entry(cells: pd.DataFrame) -> str:
    """The differences along a curve in percent, in bold where the means do not agree."""
    texts = []
    for cell in cells.itertuples():
        percent = round(100 * cell.share)
        text = f"{percent:+}".replace("-", "−") if percent else "0"
        texts.append(text if cell.agrees else f"**{text}**")
    return " ".join(texts)


def markdown(cells: pd.DataFrame) -> str:
    curves = cells.groupby(["figure", "ensemble"], sort=False)
    rows = [["", *(f"{figure} `{ensemble}`" for (figure, ensemble), _ in curves)]]
    rows.append(["---"] * len(rows[0]))
    for label in sorted(cells.distance.unique()):
        rows.append([label, *(_entry(curve[curve.distance == label]) for _, curve in curves)])
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("published", type=Path, help="the authors' means, as CSV")
    parser.add_argument("--db", help="a store, so that a second run computes nothing")
    parser.add_argument("--jobs", type=int, help="worker processes")
    parser.add_argument("--cells", type=Path, help="write every comparison to this CSV")
    given = parser.parse_args()
    published = pd.read_csv(given.published)
    cells = pd.concat(compare(curve, published, db=given.db, jobs=given.jobs) for curve in CURVES)
    if given.cells:
        cells.to_csv(given.cells, index=False)
    print(markdown(cells))
    print(f"\n{cells.agrees.sum()} of {len(cells)} means agree.")


if __name__ == "__main__":
    main()
